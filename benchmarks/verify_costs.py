"""The time and memory of `verify` on four years of archive: a forecast every hour, with 72 leads.

    python benchmarks/verify_costs.py [--keep FOLDER]

The readings are the packaged Beijing record's, of which the first year comes before the archive, so every reference is
fitted. Issuing 35,000 forecasts would take hours, so they are those readings plus noise, in the archive's layout.
"""

import argparse
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from costs import WEATHERBP, measure

from weatherbp.config import load_settings
from weatherbp.guidance.providers.client import Session
from weatherbp.guidance.providers.reply import Run
from weatherbp.guidance.store import Store
from weatherbp.products import thresholds
from weatherbp.products.archive import DAY_EXTREMES, FORMAT, FORMAT_COLUMN
from weatherbp.products.probabilities import RAIN_24H, STEP_RAIN, Probability
from weatherbp.reports.outputs.frames import csv_rows
from weatherbp.stations import read_record
from weatherbp.variables import (
    HOUR,
    HUMIDITY,
    PRESSURE,
    RAIN,
    TEMPERATURE,
    VARIABLES,
    WIND_DIRECTION,
    WIND_GUST,
    WIND_SPEED,
)

RECORD = Path(__file__).parents[1] / "data/beijing.csv.gz"
PLACE = {"timezone": "Asia/Shanghai", "latitude": 40.1, "longitude": 116.6}
FORECASTS = 4 * 8766
LEADS = 72
RUN_HOURS = 240  # A run of the provider is ten days long, and there are four a day.
WIND_AND_RAIN = [TEMPERATURE, HUMIDITY, PRESSURE, WIND_SPEED, WIND_GUST, WIND_DIRECTION, RAIN]
DECIMALS = {WIND_DIRECTION: 0, RAIN: 3}
CASES = {
    "temperature, humidity and pressure": ["three.csv"],
    "with wind and rain": ["seven.csv"],
    "with wind and rain, by day": ["seven.csv", "--daily"],
    "with wind and rain, beside a provider": ["seven.csv", "--set", "provider=open-meteo"],
}


def readings() -> pd.DataFrame:
    """The record, with wind and rain that are made up."""
    table = read_record(RECORD, load_settings(None, PLACE)).table.interpolate().bfill()
    generator = np.random.default_rng(0)
    speed = generator.gamma(3, size=len(table))
    wind = {WIND_SPEED: speed, WIND_GUST: 1.6 * speed, WIND_DIRECTION: generator.uniform(0, 360, len(table))}
    rain = (generator.normal(size=len(table)) - 1.5).clip(0)
    return table.assign(**wind, **{RAIN: rain})[WIND_AND_RAIN].round(1)


def write_archive(path: Path, table: pd.DataFrame, variables: list[str]) -> None:
    settings = load_settings(None, {})
    by_day = [Probability(one.name, one) for one in (thresholds.frost(settings), thresholds.night_frost(settings))]
    by_step = []
    if RAIN in variables:
        by_step = [Probability(name, settings.rain_at_least) for name in (STEP_RAIN, RAIN_24H)]
        by_day += [Probability(thresholds.WET, settings.rain_at_least), Probability(thresholds.HEAVY_RAIN, 25.0)]
    generator = np.random.default_rng(0)
    with path.open("wb") as file:
        for issues in np.array_split(np.arange(len(table) - FORECASTS - 1, len(table) - 1), 50):
            rows = issues.repeat(LEADS)
            leads = np.tile(np.arange(1, LEADS + 1), len(issues))
            issued = table.index[rows]
            times = issued + pd.to_timedelta(leads, "h")
            frame = pd.DataFrame({"issued": issued, "time": times, "lead_hours": leads, FORMAT_COLUMN: FORMAT})
            for column in variables:
                truth = table[column].to_numpy().take(rows + leads, mode="clip")
                frame[column] = (truth + generator.normal(size=len(rows))).round(DECIMALS.get(column, 2))
                frame[column] = frame[column].clip(*VARIABLES[column].bounds)
                if column not in (WIND_DIRECTION, RAIN):
                    frame[f"{column}_q10"] = (frame[column] - 1.28).round(2)
                    frame[f"{column}_q90"] = (frame[column] + 1.28).round(2)
            starts_day = (leads == 1) | (times.hour == 0)
            for one in by_step + by_day:
                chances = pd.Series(generator.random(len(rows)).round(3))
                frame[one.header] = chances.where(starts_day) if one in by_day else chances
            for header in DAY_EXTREMES:
                frame[header] = frame[TEMPERATURE].where(starts_day)
            frame["in_sample"] = False
            if not file.tell():
                file.write(frame[:0].to_csv(index=False).encode())
            file.write(csv_rows(frame))


def write_store(folder: Path, table: pd.DataFrame) -> None:
    store = Store(load_settings(None, PLACE | {"provider": "open-meteo", "store": str(folder)}))
    seconds = table.index.as_unit("s").asi8
    generator = np.random.default_rng(1)
    for row in range(len(table) - FORECASTS - 24, len(table) - RUN_HOURS, 6):
        span = slice(row, row + RUN_HOURS)
        values = {one: table[one].to_numpy()[span] + generator.normal(0, 1.2, RUN_HOURS) for one in table}
        issued = int(seconds[row])
        store.save(Session(), Run(issued, issued + 6 * HOUR, seconds[span], values), issued + 6 * HOUR)


def prepare(home: Path) -> None:
    table = readings()
    write_archive(home / "three.csv", table, WIND_AND_RAIN[:3])
    write_archive(home / "seven.csv", table, WIND_AND_RAIN)
    write_store(home / "store", table)
    table.to_csv(home / "station.csv")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--keep", type=Path, help="a folder for the files, which a later run then uses again")
    parser.add_argument("--prepare", action="store_true", help="only write the files")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        home = (arguments.keep or Path(temporary)).absolute()
        home.mkdir(exist_ok=True)
        if arguments.prepare:
            prepare(home)
            return
        if not (home / "station.csv").exists():
            # A process inherits the peak memory of the one that starts it, so this one stays small.
            measure([sys.executable, Path(__file__).absolute(), "--keep", home, "--prepare"], home)
        flags = [word for key, value in (PLACE | {"store": "store"}).items() for word in ("--set", f"{key}={value}")]
        print(f"{'archive':40}{'file, MB':>10}{'clock, s':>10}{'CPU, s':>8}{'peak, MB':>10}")
        for name, (archive, *options) in CASES.items():
            cost = measure([*WEATHERBP, "verify", archive, "station.csv", *flags, *options], home)
            size = (home / archive).stat().st_size / 1e6
            print(f"{name:40}{size:10.0f}{cost.wall:10.1f}{cost.cpu:8.1f}{cost.megabytes:10.0f}", flush=True)


if __name__ == "__main__":
    main()
