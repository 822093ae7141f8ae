"""Each Python function against its command, in seconds of CPU with one job: the table in docs/python.md.

    python benchmarks/twins.py [STATION.csv]

Both are timed as new processes. "Again" is the same call made a second time, as in a notebook.
"""

import argparse
import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

import weatherbp
from weatherbp.config import packaged

# The command's arguments and the call. They run in this order, since some read what the commands before them wrote.
TWINS = {
    "train": ("train DATA --until {middle} --set jobs=1", "train(DATA, until='{middle}', jobs=1)"),
    "forecast": ("forecast DATA -o next.csv", "forecast(DATA, 'model.npz')"),
    "meteogram": (
        "forecast DATA -o next.png",
        "plot(weatherbp.forecast(DATA, 'model.npz')).savefig('own.png', dpi=130)",
    ),
    "hindcast": (
        "forecast DATA --from {middle} --every 25h -o past.csv",
        "forecast(DATA, 'model.npz', start='{middle}', every='25h')",
    ),
    "verify": ("verify past.csv DATA", "verify('past.csv', DATA, 'model.npz')"),
    "crossval": ("crossval DATA --set step=1d --set jobs=1", "crossval(DATA, step='1d', jobs=1)"),
    "compare": (
        "compare DATA -c default -c linear --set step=1d --set jobs=1",
        "compare(DATA, ['default', 'linear'], step='1d', jobs=1)",
    ),
    "tune": (
        "tune DATA --set step=1d --set targets=temperature --set jobs=1",
        "tune(DATA, step='1d', targets='temperature', jobs=1)",
    ),
}
TWICE = "import time, weatherbp; DATA = {data!r}\nfor _ in range(2): weatherbp.{call}; print(time.process_time())"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", nargs="?", type=Path, default=packaged("data/beijing.csv.gz"))
    data = str(parser.parse_args().data.absolute())
    times = weatherbp.read(data).index
    middle = times[len(times) // 2].date()
    print("| | Command | Python | Again |\n|---|---:|---:|---:|")
    with tempfile.TemporaryDirectory() as folder:
        options = {"cwd": folder, "env": os.environ | {"OPENBLAS_NUM_THREADS": "1"}, "capture_output": True}
        for name, (command, call) in TWINS.items():
            words = [data if word == "DATA" else word for word in shlex.split(command.format(middle=middle))]
            before = os.times()
            subprocess.run([sys.executable, "-m", "weatherbp", *words], check=True, **options)
            after = os.times()
            seconds = after.children_user + after.children_system - before.children_user - before.children_system
            code = TWICE.format(data=data, call=call.format(middle=middle))
            first, both = map(float, subprocess.run([sys.executable, "-c", code], check=True, **options).stdout.split())
            print(f"| {name} | {seconds:.2f} | {first:.2f} | {both - first:.2f} |")


if __name__ == "__main__":
    main()
