"""CPU time and peak memory of `weatherbp inspect` on ten years of one-minute rows, beside a bare `read_csv`.

usage: python benchmarks/reading.py
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from costs import WEATHERBP, measure

BARE = "import pandas, sys; pandas.read_csv(sys.argv[1], parse_dates=['time'])"


def write_log(path: Path) -> None:
    random = np.random.default_rng(0)
    for year in range(2010, 2020):
        minutes = np.arange(f"{year}", f"{year + 1}", dtype="M8[m]")
        cycle, noise = np.sin(2 * np.pi * minutes.astype(float) / 1440), random.normal(size=(3, len(minutes)))
        table = {
            "time": np.datetime_as_string(minutes, "s"),
            "temperature_c": (10 + 6 * cycle + 0.2 * noise[0]).round(1),
            "humidity_pct": (65 - 15 * cycle + noise[1]).round().astype(int),
            "pressure_hpa": (1008 + 2 * cycle + 0.1 * noise[2]).round(1),
        }
        pd.DataFrame(table).to_csv(path, mode="a", header=not path.exists(), index=False)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder) / "minutes.csv"
        write_log(log)
        commands = {"read_csv": [sys.executable, "-c", BARE], "inspect": [*WEATHERBP, "inspect"]}
        for name, command in commands.items():
            cost = measure([*command, log], log.parent)
            print(f"{name:9} {cost.cpu:5.2f} s of CPU, {cost.megabytes:5.0f} MB at most")
