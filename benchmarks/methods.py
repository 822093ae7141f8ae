"""Every method on the packaged Beijing record, by blocked cross-validation: the table in docs/methods.md.

python benchmarks/methods.py            print the table
python benchmarks/methods.py --write    and put it in the page
python benchmarks/methods.py --years 2  use only the first two years
"""

import argparse
import re
import sys
import time
from pathlib import Path

import numpy as np

from weatherbp import pipeline
from weatherbp.config import load_settings, packaged
from weatherbp.variables import HUMIDITY, PRESSURE, TEMPERATURE
from weatherbp.verification.crossval import crossval
from weatherbp.verification.evaluation import Evaluation
from weatherbp.verification.pairs import OURS

PAGE = Path(__file__).parents[1] / "docs" / "methods.md"
HEADER = ["Method", "°C, 1–6 h", "°C, 24 h", "°C, 72 h", "°C, all", "Q², all", "%, all", "hPa, all"]
REFERENCES = ["persistence", "trend", "yesterday", "climatology", "analog", "linear"]
# A config and changes to it. The last run's references are shown, so that `linear` has the default inputs.
NETWORKS = {
    "textbook network": ("textbook", {}),
    "Bayesian network": ("bayesian", {}),
    "default network, one member": (None, {"network.members": 1}),
    "default network, the ensemble": (None, {}),
}


def row(label: str, evaluation: Evaluation, method: str) -> list[str]:
    mae, q2, index = evaluation.pooled("mae", method), evaluation.pooled("q2", method), evaluation.pairs.variables.index
    temperature, humidity, pressure = (mae[:, index(column)] for column in (TEMPERATURE, HUMIDITY, PRESSURE))
    errors = [f"{np.mean(part):.2f}" for part in (temperature[:6], temperature[23], temperature[71], temperature)]
    return [
        label,
        *errors,
        f"{q2[:, index(TEMPERATURE)].mean():.3f}",
        f"{humidity.mean():.1f}",
        f"{pressure.mean():.2f}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("--years", type=int, choices=range(1, 6), default=5)
    choice.add_argument("--write", action="store_true")
    arguments = parser.parse_args()
    record = pipeline.gather([packaged("data/beijing.csv.gz")], load_settings())
    record = record.until(f"{record.table.index[0].year + arguments.years - 1}-12-31T23:00")

    rows = []
    for label, (config, changes) in NETWORKS.items():
        start = time.process_time()
        # Without the built-in model, every method learns from this record's other folds alone.
        evaluation = crossval(record, load_settings(config, changes | {"features.builtin": False}))
        rows.append(row(label, evaluation, OURS))
        print(f"{label}: {time.process_time() - start:.0f} s of CPU", file=sys.stderr)
    rows = [HEADER, ["---", *["---:"] * (len(HEADER) - 1)], *(row(f"`{n}`", evaluation, n) for n in REFERENCES), *rows]
    table = "".join(f"| {' | '.join(cells)} |\n" for cells in rows)
    print(table, end="")
    if arguments.write:
        PAGE.write_text(re.sub(r"\| Method \| °C.*\n(\|.*\n)*", table, PAGE.read_text("utf-8")), "utf-8")


if __name__ == "__main__":
    main()
