"""Time weatherbp as whole processes, side by side with LightGBM and with pandas reading the same file.

    python benchmarks/timing.py [DATA ...]    the main jobs, on the first four years of a station
    python benchmarks/timing.py --sizes       every command, format and function, on records of many sizes

The default station is the packaged Beijing record. --sizes repeats it, or fills it in, to make its records. Run it on a
quiet machine.
"""

import argparse
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from costs import WEATHERBP, Cost, measure

import weatherbp
from weatherbp.config import packaged

LOAD = [sys.executable, "-c", "import pandas; pandas.read_csv('station.csv', parse_dates=['time'])"]
SIZES = [("1h", 30), ("1h", 1826), ("1h", 14610), ("1D", 1826), ("1D", 14610), ("1min", 30), ("1min", 1826)]  # days
JOBS = {
    "inspect": "inspect station.csv",
    "train": "train station.csv",
    "crossval": "crossval station.csv",
    "compare": "compare station.csv -c default -c som",
    "tune": "tune station.csv",
    "forecast, table": "forecast station.csv",
    "forecast, daily": "forecast station.csv --daily",
    **{f"forecast, {form}": f"forecast station.csv --format {form} -o out" for form in ("csv", "json", "text", "png")},
    **{f"forecast, {form}": f"forecast station.csv --format {form} -o out" for form in ("html", "home-assistant")},
    "ten hindcasts": "forecast station.csv -m builtin --from 2025-12-21 --every 1d -o hindcast.csv",
    "verify of those": "verify hindcast.csv station.csv -m builtin",
}
CALLS = {
    "Python: train": "weatherbp.train(table)",
    "Python: crossval": "weatherbp.crossval(table)",
    "Python: forecast": "weatherbp.forecast(table, 'model.npz')",
}


def python(statement: str) -> list[str]:
    return [sys.executable, "-c", f"import pandas, weatherbp; table = pandas.read_csv('station.csv'); {statement}"]


def main_jobs(table: pd.DataFrame, home: Path) -> None:
    table = table[: 4 * 8766]
    table.to_csv(home / "station.csv")
    year = {"start": table.index[-8766].isoformat(), "every": "1h"}
    jobs = {  # the command, and the job that it is compared with
        "LightGBM": ([sys.executable, Path(__file__).with_name("peers.py"), "lightgbm", "station.csv"], "LightGBM"),
        "pandas reads the file": (LOAD, "pandas reads the file"),
        "train": ("train station.csv", "LightGBM"),
        "crossval": ("crossval station.csv", "train"),
        "forecast": ("forecast station.csv", "pandas reads the file"),
        "forecast to CSV": ("forecast station.csv -o out.csv", "pandas reads the file"),
        "forecast, built-in": ("forecast station.csv -m builtin", "forecast"),
        "a year of hourly hindcasts, unwritten": (
            python(f"weatherbp.forecast(table, 'model.npz', **{year})"),
            "forecast",
        ),
        "the same to CSV": (f"forecast station.csv --from {year['start']} --every 1h -o out.csv", "forecast"),
    }
    costs: dict[str, Cost] = {}
    print("| Job | Seconds | Ratio | To | Peak MB |\n|---|--:|--:|---|--:|")
    for name, (command, base) in jobs.items():
        repeats = {"LightGBM": 1, "crossval": 1, "train": 3}.get(name, 9)
        words = WEATHERBP + command.split() if isinstance(command, str) else command
        cost = costs[name] = measure(words, home, repeats=repeats)
        compared = f"{cost.wall / costs[base].wall:.2f} | {base}" if base != name else " | "
        print(f"| {name} | {cost.wall:.2f} | {compared} | {cost.megabytes:.0f} |", flush=True)


def resized(table: pd.DataFrame, step: str, days: int) -> pd.DataFrame:
    hours = table.iloc[np.arange(24 * days) % len(table)]
    hours = hours.set_axis(pd.date_range(end="2025-12-31 23:00", periods=len(hours), freq="h", name="time"))
    regular = hours.resample(step).mean().interpolate()
    return (regular + np.random.default_rng(0).normal(0, 0.05, regular.shape)).clip(upper=[60, 100, 1100]).round(1)


def sizes(table: pd.DataFrame, home: Path) -> None:
    commands = {"pandas reads the file": LOAD} | {name: WEATHERBP + line.split() for name, line in JOBS.items()}
    commands |= {name: python(statement) for name, statement in CALLS.items()}
    columns = []
    for step, days in SIZES:
        resized(table.iloc[:, :3], step, days).to_csv(home / "station.csv")
        for name in ("model.npz", "best.yaml", "hindcast.csv", "out"):
            (home / name).unlink(missing_ok=True)
        columns.append([measure(command, home) for command in commands.values()])
    print("| Seconds (peak MB) |", *(f"{step}, {days:,} days |" for step, days in SIZES))
    print("|---|" + "--:|" * len(SIZES))
    for name, row in zip(commands, zip(*columns, strict=True), strict=True):
        print(f"| {name} |", *(f"{cost.wall:.1f} ({cost.megabytes:.0f}) |" for cost in row))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", nargs="*", default=[packaged("data/beijing.csv.gz")])
    parser.add_argument("--sizes", action="store_true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        (sizes if options.sizes else main_jobs)(weatherbp.read(options.data), Path(folder))
