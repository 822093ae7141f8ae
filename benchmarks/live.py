"""What a live forecast costs from five years of five-minute rows, beside two months, as CSV and as a WeeWX database.

usage: python benchmarks/live.py
"""

import multiprocessing
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from costs import WEATHERBP, measure

DAYS = {"two months": 61, "five years": 1825}
SPARE_COLUMNS = 100  # WeeWX's schema has about this many that a station leaves empty.


def write_logs(folder: Path) -> None:
    """The Beijing sample, with noise between its hours."""
    import numpy as np
    import pandas as pd

    hourly = pd.read_csv(Path(__file__).parents[1] / "data/beijing.csv.gz", index_col="time", parse_dates=True)
    table = hourly[["temperature_c", "humidity_pct", "pressure_hpa"]].resample("5min").interpolate()
    table = (table + np.random.default_rng(0).normal(0, 0.1, table.shape)).round(1)
    for name, days in DAYS.items():
        rows = table[-288 * days :]
        rows.to_csv(folder / f"{name}.csv")
        archive = rows.set_axis(["outTemp", "outHumidity", "barometer"], axis=1).assign(usUnits=17)
        archive = archive.set_axis(rows.index.as_unit("s").asi8).rename_axis("dateTime")
        spare = "".join(f", spare{number} REAL" for number in range(SPARE_COLUMNS))
        with closing(sqlite3.connect(folder / f"{name}.sdb")) as connection:
            names = "usUnits INTEGER, outTemp REAL, outHumidity REAL, barometer REAL"
            connection.execute(f"CREATE TABLE archive (dateTime INTEGER NOT NULL UNIQUE PRIMARY KEY, {names}{spare})")
            archive.to_sql("archive", connection, if_exists="append")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        # A child starts with its parent's peak memory, so this process must stay small.
        writer = multiprocessing.Process(target=write_logs, args=[folder])
        writer.start()
        writer.join()
        zone = "--set=timezone=Asia/Shanghai"
        for suffix in ("csv", "sdb"):
            measure([*WEATHERBP, "train", f"two months.{suffix}", zone, "-m", f"{suffix}.npz"], folder)
            for span in DAYS:
                cost = measure([*WEATHERBP, "forecast", f"{span}.{suffix}", "-m", f"{suffix}.npz"], folder, repeats=7)
                print(f"{span}.{suffix}  {cost.cpu:5.2f} s of CPU, {cost.megabytes:4.0f} MB at most")
