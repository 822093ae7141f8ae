"""A report's scores can be worked out from its own files, and it says where they came from."""

from pathlib import Path

import pandas as pd
import pytest

from tests.verification.weather import COLUMNS, FLAGS, weather


@pytest.mark.parametrize("command", ["train", "crossval --folds 2"])
def test_the_pairs_give_the_reported_scores(cli, command):
    frame = weather(40, hours=3, tz="UTC")
    frame.loc[100:130, "humidity_pct"] = None
    frame.to_csv("station.csv", index=False)
    cli(f"{command} station.csv {FLAGS} --report out")
    pairs, scores = pd.read_csv("out/pairs.csv"), pd.read_csv("out/scores.csv", dtype={"fold": str})
    scores = scores.query("fold == 'all' and method == 'weatherbp' and lead_hours == 24").set_index("variable")
    due = pd.to_datetime(pairs.issued) + pd.to_timedelta(pairs.lead_hours, "h")
    for name in COLUMNS:
        y, forecast = pairs[f"{name}_observed"], pairs[f"{name}_forecast"]
        assert y.tolist() == pytest.approx(frame.set_index("time")[name][due].tolist(), nan_ok=True)
        assert y.count() == scores.n[name]
        assert 1 - ((y - forecast) ** 2).sum() / ((y - y.mean()) ** 2).sum() == pytest.approx(scores.q2[name], abs=1e-3)


def test_a_single_network_is_not_called_an_ensemble(cli):
    weather(40, hours=3).to_csv("station.csv", index=False)
    printed = cli(f"train station.csv {FLAGS} --set network.members=1 --report out").stdout
    assert "without a quarter of the record" in printed and "ensemble" not in printed
    assert "set on these same errors" in Path("out/report.html").read_text("utf-8")


@pytest.mark.parametrize("anomalies", [True, False])
def test_the_season_is_said_to_count_for_little_only_where_the_baseline_holds_it(cli, anomalies):
    weather(40, hours=6).to_csv("station.csv", index=False)
    cli(f"crossval station.csv {FLAGS} --folds 2 --set features.anomalies={anomalies} --report out")
    assert ("count for little" in Path("out/report.html").read_text("utf-8")) == anomalies
