import json
import os
from pathlib import Path

import pandas as pd
import pytest

from tests.backyard import TRAINED, contents, install, save, set_clock, weather

HOUR = pd.Timedelta(hours=1)


@pytest.fixture
def table(cli):
    return install()


def run(cli, words, name="out.csv"):
    cli(f"forecast {words} -q --output {name}")
    return pd.read_csv(name)


def test_forecast_starts_from_the_latest_observation(cli, table):
    found = run(cli, "station.csv")
    assert list(found)[:6] == [
        "issued",
        "time",
        "lead_hours",
        "temperature_c",
        "temperature_c_q10",
        "temperature_c_q90",
    ]
    assert set(found.issued) == {table.index[-1].isoformat()}
    assert found.lead_hours.tolist() == list(range(1, 73))


@pytest.mark.parametrize("model", ["model.npz", "builtin"])
def test_a_hindcast_row_equals_at_and_the_file_cut_there(cli, table, model):
    table.iloc[700:705] = None
    table.iloc[810:830, 1] = None
    save(table)
    hindcast = run(cli, f"station.csv -m {model} --from {table.index[620].isoformat()} --every 101h")
    assert hindcast.issued.nunique() == 4
    for issued, rows in hindcast.groupby("issued"):
        save(table[: pd.Timestamp(issued)], "cut.csv")
        at, cut = run(cli, f"station.csv -m {model} --at {issued}"), run(cli, f"cut.csv -m {model}")
        assert cut.pop("caveats").str.startswith("old_data").all()
        at = at.drop(columns="caveats", errors="ignore")
        pd.testing.assert_frame_equal(at, cut, check_exact=True)
        pd.testing.assert_frame_equal(rows[list(at)].reset_index(drop=True), at, check_exact=True)


def test_later_rows_never_change_a_forecast(cli, table):
    words = f"station.csv --at {table.index[700].isoformat()} --daily"
    before = run(cli, words)
    table.iloc[701:] += [9, -20, 80]
    save(table)
    pd.testing.assert_frame_equal(run(cli, words), before, check_exact=True)


def test_a_hindcast_includes_to_and_skips_gaps_without_shifting(cli, table):
    save(table.drop(table.index[625]))
    found = run(cli, "station.csv --from 2023-10-10T00:00 --to 2023-10-13T03:00 --every 25h")
    assert list(found.issued.unique()) == [time.isoformat() for time in table.index[[600, 650, 675]]]


@pytest.mark.parametrize("model", ["model.npz", "builtin"])
def test_a_hindcast_forecasts_from_the_very_first_row(cli, table, model):
    found = run(cli, f"station.csv -m {model} --from 2023-09-14T20:00 --to 2023-09-15T04:00 --every 2h")
    assert list(found.issued.unique()) == [time.isoformat() for time in table.index[[0, 2, 4]]]
    assert found.filter(regex="^(temperature|humidity|pressure)").notna().all(axis=None)


def test_hindcasts_from_before_training_ended_are_marked(cli, table):
    start, end = (table.index[row].isoformat() for row in (TRAINED - 3, TRAINED))
    result = cli(f"forecast station.csv --from {start} --to {end} --every 1h -o out.csv")
    assert "2 of the 4 forecasts are in-sample" in result.stderr
    assert pd.read_csv("out.csv").groupby("issued").in_sample.all().tolist() == [True, True, False, False]


def test_at_in_a_gap_starts_from_the_observation_before(cli, table):
    save(table.drop(table.index[601:610]))
    result = cli("forecast station.csv --at 2023-10-10T05:30 -o out.csv")
    assert "no observation at 2023-10-10T05:30" in result.stderr
    assert set(pd.read_csv("out.csv").issued) == {"2023-10-10T00:00:00+02:00"}


@pytest.mark.parametrize(
    ("words", "code", "message"),
    [
        ("--at 2023-10-10 --from 2023-10-01", 2, "one or the other"),
        ("--from 2023-10-01", 2, "both --from and --every"),
        ("--every 6h", 2, "both --from and --every"),
        ("--from 2023-10-01 --every 0h", 2, "cannot be '0h'"),
        ("--from 2023-10-01 --every often", 2, "cannot be 'often'"),
        ("--from 2023-10-01 --every 90min", 2, "multiple of 1h"),
        ("--from 2023-10-05 --to 2023-10-01 --every 1h", 2, "swap"),
        ("--at yesterday", 2, "not a time"),
        ("--at ''", 2, "not a time"),
        ("--at 2020-01-01", 65, "runs from 2023-09-15"),
        ("--at 2030-01-01", 65, "runs from 2023-09-15"),
        ("--from 2024-01-01 --every 1h", 65, "no observation at any issue time"),
        ("--set horizon=96h", 78, "forecasts 3d ahead"),
        ("-m absent.npz", 66, "absent.npz"),
        ("-m station.csv", 65, "not a weatherbp model"),
        ("-o station.csv/out.csv", 73, "Cannot write"),
    ],
)
def test_a_bad_request_gets_one_sentence(cli, table, words, code, message):
    result = cli(f"forecast station.csv -q {words}", code=code)
    assert message in result.stderr
    assert (result.stdout, result.stderr.count("\n")) == ("", 1)


def test_a_shorter_horizon_cuts_the_forecast(cli, table):
    whole, short = (run(cli, f"station.csv {words}") for words in ("", "--set horizon=24h"))
    pd.testing.assert_frame_equal(short, whole[:24])


def test_the_builtin_model_stands_in_and_says_so(cli):
    save(weather(3).drop(columns="pressure_hpa"))
    assert "built-in model is used" in cli("forecast station.csv -o out.csv").stderr
    assert "built-in model is used" not in cli("forecast station.csv -m builtin -o named.csv").stderr
    assert Path("out.csv").read_text() == Path("named.csv").read_text()
    assert "pressure" not in Path("out.csv").read_text()
    cli("forecast station.csv -m model.npz", code=66)
    Path("model.npz").symlink_to("unmounted/model.npz")
    cli("forecast station.csv", code=66)


def test_the_builtin_model_says_what_it_needs(cli):
    save(weather(2))
    assert "needs 3 days" in cli("forecast station.csv", code=65).stderr
    save(weather()[::4])
    assert "step of 4h" in cli("forecast station.csv", code=65).stderr


def test_results_go_to_standard_output_and_messages_to_standard_error(cli, table):
    result = cli("forecast station.csv --format csv")
    assert result.stdout.startswith("issued,time,lead_hours")
    assert result.stderr.startswith("Old data")
    assert cli("forecast station.csv -q --format csv").output == result.stdout
    assert cli("forecast station.csv -q").output == ""


def test_a_config_writes_each_output_in_its_own_way(cli, table):
    Path("station.yaml").write_text(
        "data: station.csv\noutputs: [a/c.csv, {path: f.csv, units: imperial}, {path: d.csv, daily: true},\n"
        "  {path: j.dat, format: json}, {path: vi.txt, language: vi}, en.txt]"
    )
    assert cli("forecast -c station.yaml -q").output == ""
    metric, imperial = pd.read_csv("a/c.csv"), pd.read_csv("f.csv")
    assert imperial.temperature_f.to_numpy() == pytest.approx(metric.temperature_c * 1.8 + 32, abs=0.2)
    assert "frost_probability" in pd.read_csv("d.csv")
    assert json.loads(Path("j.dat").read_bytes())
    assert Path("vi.txt").read_bytes() != Path("en.txt").read_bytes()


@pytest.mark.parametrize("words", ["--at 2023-10-20", "--from 2023-10-20 --every 2d"])
def test_a_replay_leaves_the_standing_outputs_and_the_archive_alone(cli, table, words):
    Path("station.yaml").write_text("data: station.csv\noutputs: [now.csv]\narchive: all.csv\nmax_age: 1h")
    before = contents()
    assert cli(f"forecast -c station.yaml {words}").stdout
    assert contents() == before


def test_one_output_that_fails_does_not_hold_up_the_others(cli, table):
    Path("taken.csv").mkdir()
    Path("station.yaml").write_text("data: station.csv\noutputs: [a.csv, taken.csv, b.csv]")
    assert "taken.csv" in cli("forecast -c station.yaml -q", code=73).stderr
    assert len(pd.read_csv("a.csv")) == len(pd.read_csv("b.csv")) == 72


@pytest.mark.parametrize(
    "words",
    [
        "-o station.csv",
        "-o ./logs/../station.csv",
        "-o link.csv",
        "-o hard.csv",
        "-o model.npz --format csv",
        "-o station.yaml --format csv",
        "-o runs.csv --guidance runs.csv",
        "-o runs.csv --nearby runs.csv",
        "--set archive=station.csv",
        "-o all.csv --set archive=all.csv --at 2023-10-20",
        "--set 'outputs=[{path: a.csv}, {path: ./a.csv, daily: true}]'",
        "logs -o logs/forecast.csv",
        "'logs/*.csv' -o logs/forecast.csv",
        "'logs/**/*.csv' --set archive=logs/a/b/archive.csv",
    ],
)
def test_an_output_that_names_an_input_is_refused(cli, table, words):
    Path("station.yaml").write_text("data: station.csv")
    Path("logs").mkdir()
    Path("link.csv").symlink_to("station.csv")
    for name in ("hard.csv", "logs/2023.csv"):
        os.link("station.csv", name)
    before = contents()
    cli(f"forecast -c station.yaml {words}", code=2)
    assert contents() == before


def test_max_age_refuses_old_data_and_leaves_the_outputs(cli, table, monkeypatch):
    words = "forecast station.csv -q -o out.csv --set max_age=6h --set archive=all.csv"
    save(table[:-1])
    set_clock(monkeypatch, table.index[-2] + 6 * HOUR)
    cli(words)
    save(table)
    before = contents()
    set_clock(monkeypatch, table.index[-1] + 7 * HOUR)
    assert "7 hours ago, and max_age is 6h" in cli(words, code=75).stderr
    assert contents() == before


def test_a_quiet_run_leaves_its_warnings_in_the_bulletin(cli, table):
    table.iloc[-20:, 0] += list(range(20))
    table.iloc[-20:, 2] = None
    save(table)
    cli("forecast station.csv -q -o bulletin.txt")
    for warning in ("OLD DATA", "pressure sensor", "temperature is far outside"):
        assert warning in Path("bulletin.txt").read_text("utf-8")


def test_only_a_current_forecast_says_tomorrow(cli, table, monkeypatch):
    set_clock(monkeypatch, table.index[-12] + HOUR)
    save(table[:-11])
    assert "tomorrow" in cli("forecast station.csv --format text").stdout.lower()
    assert "tomorrow" not in cli("forecast station.csv --format text --at 2023-10-20T12:00").stdout.lower()
    set_clock(monkeypatch, table.index[-1] + 48 * HOUR)
    assert "tomorrow" not in cli("forecast station.csv --format text").stdout.lower()
