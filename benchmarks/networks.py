"""Time `--station all` on many stations made from the packaged records.

    python benchmarks/networks.py [--stations 100] [--one-file] [--set KEY=VALUE ...]

Each station is a year of hourly readings from one of the three New York airports or from a year of Beijing, with a
seeded offset and noise of its own. So they cost what real stations do, but their scores mean nothing.
Every command is a fresh process held to one or two cores, which takes Linux. Run it on a quiet machine.
"""

import argparse
import os
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from costs import WEATHERBP, Cost, measure

from weatherbp.config import packaged

# The targets that the results are printed beside.
LEAST_SPEEDUP = 1.7
MOST_FORECASTS = 15


def years() -> list[pd.DataFrame]:
    airports = pd.read_csv(packaged("data/new_york_airports.csv.gz"))
    beijing = pd.read_csv(packaged("data/beijing.csv.gz"))
    return [
        *(rows.drop(columns="station") for _, rows in airports.groupby("station")),
        *(rows for _, rows in beijing.groupby(beijing.time.str[:4])),
    ]


def build(folder: Path, count: int, one_file: bool) -> None:
    """One file has one set of columns, so it is made from the airports alone."""
    folder.mkdir()
    sources = years()[:3] if one_file else years()
    random = np.random.default_rng(0)
    for index in range(count):
        name = f"S{index:03}"
        table = sources[index % len(sources)].copy()
        for column in table.filter(regex="^(temperature|pressure)"):
            table[column] = (table[column] + random.uniform(0, 2) + random.normal(0, 0.1, len(table))).round(1)
        if one_file:
            table.assign(station=name).to_csv(folder / "all.csv", index=False, mode="a", header=not index)
        else:
            table.to_csv(folder / f"{name}.csv", index=False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--stations", type=int, default=100)
    parser.add_argument("--one-file", action="store_true", help="one file with a station column, not a file each")
    parser.add_argument("--repeats", type=int, default=5, help="runs of each forecast, of which the median counts")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help="a setting for training")
    options = parser.parse_args()
    if len(os.sched_getaffinity(0)) < 2:
        sys.exit("This benchmark needs two cores.")
    count = options.stations
    costs: dict[str, Cost] = {}
    with tempfile.TemporaryDirectory() as name:
        home = Path(name)
        build(home / "data", count, options.one_file)
        build(home / "first", 1, options.one_file)

        def run(label: str, command: str, cores: int = 2, repeats: int = 1) -> None:
            cost = measure([*WEATHERBP, *command.split(), "-q"], home, cores=cores, repeats=repeats)
            costs[label] = cost
            print(f"| {label} | {cost.wall:.2f} | {cost.cpu:.2f} | {cost.megabytes:.0f} |", flush=True)

        train = " ".join(["train data --station all", *(f"--set {pair}" for pair in options.set)])
        print("| Command | Clock (s) | CPU (s) | Largest process (MB) |\n|---|--:|--:|--:|")
        run("train, one core", f"{train} -m slow --report slow", cores=1)
        run("train, two cores", train)
        run("train again, nothing changed", train)
        run("forecast one", "forecast first -m models/S000.npz -o one.csv", repeats=options.repeats)
        run("forecast all", "forecast data --station all -o all.csv", repeats=options.repeats)
        if pd.read_csv(home / "all.csv").station.nunique() != count:
            sys.exit("The table of forecasts lacks stations.")
    slow, fast, _, one, every = (cost.wall for cost in costs.values())
    print(f"\n{count} stations: {3600 * count / slow:,.0f} an hour on one core and {3600 * count / fast:,.0f} on two.")
    print(f"Two cores are {slow / fast:.2f} times as fast as one (target: at least {LEAST_SPEEDUP}).")
    print(f"Forecasts for all take {every / one:.1f} times one forecast (target for 100: at most {MOST_FORECASTS}).")


if __name__ == "__main__":
    main()
