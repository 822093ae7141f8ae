"""The real WeeWX writes its database as fast as its simulator can, while weatherbp reads it and forecasts from it.

usage: pip install weewx, then python benchmarks/live_weewx.py [folder with weectl and weewxd]

WeeWX runs with no reports and no uploads, so it makes no connection. The script fails if WeeWX meets a lock or leaves
a gap, or if weatherbp fails or reads other values than the database holds.
"""

import io
import json
import re
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing, suppress
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
import pandas as pd
from costs import WEATHERBP

INTERVAL = 1800  # Seconds between records. WeeWX writes only about ten a second, so five minutes would take long.
DAYS_BEFORE_READING = 4  # The built-in model needs three.
ROUNDS = 10
# Only the services that fill the archive are kept.
CHANGES = {
    "mode": "generator\n    start = {start:%Y-%m-%dT00:00}",
    "archive_interval": str(INTERVAL),
    "loop_interval": "150",
    "restful_services": ",",
    "report_services": ",",
}
LOG_TO_CONSOLE = "\n[Logging]\n    [[root]]\n        handlers = console,\n"


def configure(programs: Path, folder: Path) -> Path:
    create = [programs / "weectl", "station", "create", folder, "--no-prompt", "--register=n"]
    subprocess.run(create, check=True, capture_output=True)
    config = folder / "weewx.conf"
    text = config.read_text("utf-8")
    for key, value in CHANGES.items():
        line = f"{key} = {value.format(start=datetime.now() - timedelta(days=1000))}"
        text, count = re.subn(rf"(?m)^( +){key} = .*$", rf"\g<1>{line}", text)
        if count != 1:
            sys.exit(f"This WeeWX has {count} settings named {key}, where one was expected.")
    config.write_text(text + LOG_TO_CONSOLE, "utf-8")
    return config


def archive(database: Path) -> pd.DataFrame:
    with closing(sqlite3.connect(f"{database.as_uri()}?mode=ro", uri=True, timeout=30)) as connection:
        return pd.read_sql("SELECT dateTime, outTemp FROM archive", connection, index_col="dateTime")


def wait_for_days(database: Path, weewx: subprocess.Popen) -> None:
    while weewx.poll() is None:
        time.sleep(1)
        with suppress(sqlite3.Error, pd.errors.DatabaseError):
            if len(archive(database)) * INTERVAL > DAYS_BEFORE_READING * 86400:
                return
    sys.exit("WeeWX stopped before it had written enough.")


def weatherbp(*words: str | Path) -> str:
    run = subprocess.run([*WEATHERBP, *words, "--set=timezone=UTC"], capture_output=True, text=True)
    if run.returncode:
        sys.exit(f"weatherbp {words[0]} failed:\n{run.stderr}")
    return run.stdout


def main(programs: Path, folder: Path) -> None:
    database = folder / "archive/weewx.sdb"
    log = folder / "weewx.log"
    command = [programs / "weewxd", configure(programs, folder)]
    issued = []
    # WeeWX ends by signalling its whole process group, so it gets one of its own.
    with log.open("w") as output, subprocess.Popen(command, stdout=output, stderr=output, process_group=0) as weewx:
        try:
            wait_for_days(database, weewx)
            for _ in range(ROUNDS):
                rows = pd.read_csv(io.StringIO(weatherbp("inspect", database, "--native")), parse_dates=["time"])
                issued.append(json.loads(weatherbp("forecast", database, "-m", "builtin", "--format=json"))["issued"])
            was_running = weewx.poll() is None
        finally:
            weewx.terminate()
    written = archive(database)
    seconds = pd.DatetimeIndex(rows["time"]).as_unit("s").asi8
    expected = (written["outTemp"][seconds] - 32) / 1.8
    checks = {
        "WeeWX ran throughout": was_running,
        "WeeWX met no lock": "locked" not in log.read_text("utf-8"),
        f"WeeWX wrote {len(written):,} records with no gap": (np.diff(written.index) == INTERVAL).all(),
        f"each of {ROUNDS} forecasts started later than the one before": issued == sorted(set(issued)),
        f"the {len(rows):,} rows last read equal the database": np.allclose(rows["temperature_c"], expected, atol=1e-3),
    }
    for claim, holds in checks.items():
        print("ok    " if holds else "FAILED", claim)
    sys.exit(not all(checks.values()))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(sys.argv[1]) if sys.argv[1:] else Path(sys.executable).parent, Path(name))
