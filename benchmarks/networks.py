"""Time `--station all`: training on one core and on two, and forecasts for all stations against one.

    python benchmarks/networks.py [DATA ...] [--stations 100] [--trained 16] [--years 5]

DATA is a file for each of some hourly stations, with wind and rain if they are to count. The default is the three New
York airports. Their records take turns, with seeded noise, to make the stations, and are repeated to fill the years.
So the stations cost what real ones do, but their scores mean nothing.

Only the first few are trained, on their last year, and the rest are copies of those, each with a file and a model of
its own. Starting and the last station weigh more among few, so that understates what a second core gains among many.
Every command is a fresh process held to one or two cores, which takes Linux. Run it on a quiet machine.
"""

import argparse
import os
import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from costs import WEATHERBP, Cost, measure

import weatherbp
from weatherbp.config import packaged

# The targets that the results are printed beside.
LEAST_SPEEDUP = 1.8
MOST_FORECASTS = 6
YEAR = 8760  # hours
COLUMNS = ["temperature_c", "humidity_pct", "pressure_hpa", "wind_speed_ms", "wind_direction_deg", "precipitation_mm"]


def records(paths: list[str]) -> list[pd.DataFrame]:
    airports = packaged("data/new_york_airports.csv.gz")
    tables = [weatherbp.read(path) for path in paths]
    return tables or [weatherbp.read(airports, station=name) for name in ("EWR", "JFK", "LGA")]


def made_station(record: pd.DataFrame, years: int, random: np.random.Generator) -> pd.DataFrame:
    """The record's last rows, repeated backwards if they are too few."""
    hours = years * YEAR
    table = record.reindex(columns=COLUMNS).iloc[np.arange(-hours, 0) % len(record)].round(1)
    for column in ("temperature_c", "pressure_hpa"):
        table[column] = (table[column] + random.normal(0, 0.1, hours)).round(1)
    times = pd.date_range(end=record.index[-1].tz_localize(None), periods=hours, freq="h", name="time")
    return table.set_axis(times)


def build(home: Path, sources: list[pd.DataFrame], count: int, trained: int, years: int) -> None:
    """Write `year/` to train on, `folder/` with a file for each station, and `all.csv` with a station column."""
    random = np.random.default_rng(0)
    tables = [made_station(sources[index % len(sources)], years, random) for index in range(trained)]
    texts = [table.to_csv() for table in tables]
    (home / "year").mkdir()
    (home / "folder").mkdir()
    for index, table in enumerate(tables):
        table[-YEAR:].to_csv(home / "year" / f"{name_of(index)}.csv")
    with (home / "all.csv").open("w") as whole:
        whole.write(f"station,time,{','.join(COLUMNS)}\n")
        for index in range(count):
            text = texts[index % trained]
            (home / "folder" / f"{name_of(index)}.csv").write_text(text)
            whole.writelines(f"{name_of(index)},{line}\n" for line in text.splitlines()[1:])


def name_of(index: int) -> str:
    return f"S{index:03}"


def run(home: Path, command: str, cores: int = 2, repeats: int = 1) -> Cost:
    return measure([*WEATHERBP, *command.split()], home, cores=cores, repeats=repeats)


def time_training(home: Path, trained: int) -> None:
    print(f"| Training {trained} stations | Clock (s) | CPU (s) | Largest process (MB) |\n|---|--:|--:|--:|")
    costs = []
    for label, folder, cores in (("one core", "slow", 1), ("two cores", "models", 2), ("nothing changed", "models", 2)):
        cost = run(home, f"train year --station all -m {folder} --report {folder}-report -q", cores)
        print(f"| {label} | {cost.wall:.2f} | {cost.cpu:.2f} | {cost.megabytes:.0f} |", flush=True)
        costs.append(cost.wall)
    slow, fast, _ = costs
    per_hour = 3600 * trained
    print(f"\nThat is {per_hour / slow:,.0f} stations an hour on one core, and {per_hour / fast:,.0f} on two.")
    print(f"Two cores are {slow / fast:.2f} times as fast as one (target: at least {LEAST_SPEEDUP}).\n")


def time_forecasts(home: Path, count: int) -> None:
    """Each is set against the same command for one station, which reads its own file or else the shared one."""
    print(f"| Forecasts | One (s) | All {count} (s) | Ratio | CPU of all (s) | Largest process (MB) |")
    print("|---|--:|--:|--:|--:|--:|")
    first = name_of(0)
    cases = {  # the data of all, that of one, and the options of both
        "a file and a model each, to CSV": ("folder", f"folder/{first}.csv", "-m models -o out.csv"),
        "the same with the built-in model": ("folder", f"folder/{first}.csv", "-m builtin -o out.csv"),
        "one file, a model each, to CSV": ("all.csv", "all.csv", "-m models -o out.csv"),
        "the same with the built-in one": ("all.csv", "all.csv", "-m builtin -o out.csv"),
        "a file and a model each, as a table": ("folder", f"folder/{first}.csv", "-m models"),
        "the same as a page": ("folder", f"folder/{first}.csv", "-m models -o out.html"),
    }
    for label, (data, own_data, options) in cases.items():
        one = run(home, f"forecast {own_data} --station {first} {options}", repeats=3)
        every = run(home, f"forecast {data} --station all {options}", repeats=3)
        if options.endswith(".csv") and pd.read_csv(home / "out.csv").station.nunique() != count:
            sys.exit("The table of forecasts lacks stations.")
        figures = f"{one.wall:.2f} | {every.wall:.2f} | {every.wall / one.wall:.1f} | {every.cpu:.2f}"
        print(f"| {label} | {figures} | {every.megabytes:.0f} |", flush=True)
    print(f"\nThe target for 100 stations is a ratio of at most {MOST_FORECASTS}.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", nargs="*")
    parser.add_argument("--stations", type=int, default=100)
    parser.add_argument("--trained", type=int, default=16, help="how many of them are trained")
    parser.add_argument("--years", type=int, default=5, help="the length of the records that are forecast from")
    options = parser.parse_args()
    if len(os.sched_getaffinity(0)) < 2:
        sys.exit("This benchmark needs two cores.")
    trained = min(options.trained, options.stations)
    with tempfile.TemporaryDirectory() as name:
        home = Path(name)
        build(home, records(options.data), options.stations, trained, options.years)
        time_training(home, trained)
        for index in range(trained, options.stations):
            shutil.copy(home / f"models/{name_of(index % trained)}.npz", home / f"models/{name_of(index)}.npz")
        time_forecasts(home, options.stations)


if __name__ == "__main__":
    main()
