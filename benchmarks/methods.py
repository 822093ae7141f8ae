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
HOURS = (1, 6, 12, 24, 72)
HEADER = ["Method", *(f"°C, {hours} h" for hours in HOURS), "°C, all", "Q², all", "%, all", "hPa, all", "Training, s"]
REFERENCES = ["persistence", "trend", "yesterday", "climatology", "analog", "linear"]
TIMED_YEARS = 4
# A config and changes to it. The last run's references are shown, so that `linear` has the default inputs.
NETWORKS = {
    "textbook network": ("textbook", {}),
    "Bayesian network": ("bayesian", {}),
    "self-organising map": ("som", {}),
    "Hopfield, discrete": ("hopfield", {"hopfield.form": "discrete"}),
    "Hopfield, continuous": ("hopfield", {}),
    "Elman": ("recurrent", {"recurrent.cell": "elman"}),
    "GRU": ("recurrent", {}),
    "default network, one member": (None, {"network.members": 1}),
    "default network, the ensemble": (None, {}),
}


def row(label: str, evaluation: Evaluation, method: str, seconds: float | None = None) -> list[str]:
    mae = evaluation.pooled("mae", method)
    index = evaluation.pairs.variables.index
    temperature, humidity, pressure = (mae[:, index(column)] for column in (TEMPERATURE, HUMIDITY, PRESSURE))
    return [
        label,
        *(f"{temperature[hours - 1]:.2f}" for hours in HOURS),
        f"{np.mean(temperature):.2f}",
        f"{evaluation.pooled('q2', method)[:, index(TEMPERATURE)].mean():.3f}",
        f"{humidity.mean():.1f}",
        f"{pressure.mean():.2f}",
        "" if seconds is None else f"{seconds:.1f}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("--years", type=int, choices=range(1, 6), default=5)
    choice.add_argument("--write", action="store_true")
    arguments = parser.parse_args()
    whole = pipeline.gather([packaged("data/beijing.csv.gz")], load_settings())
    record, timed = (
        whole.until(f"{whole.table.index[0].year + years - 1}-12-31T23:00")
        for years in (arguments.years, min(arguments.years, TIMED_YEARS))
    )

    rows = []
    for label, (config, changes) in NETWORKS.items():
        # Without the built-in model, every method learns from this record's other folds alone.
        settings = load_settings(config, changes | {"features.builtin": False, "jobs": 1})
        start = time.process_time()
        pipeline.train(timed, settings)
        seconds = time.process_time() - start
        evaluation = crossval(record, settings)
        rows.append(row(label, evaluation, OURS, seconds))
        print(*rows[-1], file=sys.stderr)
    rows = [HEADER, ["---", *["---:"] * (len(HEADER) - 1)], *(row(f"`{n}`", evaluation, n) for n in REFERENCES), *rows]
    table = "".join(f"| {' | '.join(cells)} |\n" for cells in rows)
    print(table, end="")
    if arguments.write:
        PAGE.write_text(re.sub(r"\| Method \| °C.*\n(\|.*\n)*", table, PAGE.read_text("utf-8")), "utf-8")


if __name__ == "__main__":
    main()
