"""`PerceptronRegressor` against scikit-learn's `MLPRegressor`: the table in docs/python.md.

    python benchmarks/estimator.py [STATION.csv ...] [--hidden 128 96] [--seeds 3]

Both get the same layers and one thread, fit the first three quarters of each data set, and are scored on the rest.
`MLPRegressor` gets standardised float32 inputs and targets, and that scaling is not timed. It is run in each of the
ways in PEERS. The perceptron gets the raw table and its defaults. Figures are medians over seeds. Times are CPU.

- "default" is `MLPRegressor` as it comes, and "best" is whichever way had the lowest held-out error.
- "race" compares the least time in which each can come within 2% of the higher of "best" and the perceptron's error.
  `MLPRegressor` may use any of its ways and stop at any epoch, and the perceptron may use any number in EPOCHS.
"""

import argparse
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn import datasets
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPRegressor
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

import weatherbp
from weatherbp.config import packaged

PEERS = [{}, {"early_stopping": True}, {"early_stopping": True, "learning_rate_init": 0.01}]
EPOCHS = [1, 2, 3, 4, 6, 8, 12, 16]
SAME_ERROR = 1.02
Table = tuple[np.ndarray, np.ndarray]


class WatchedMLP(MLPRegressor):
    """Notes the CPU time and the held-out error after each epoch. The noting is left out of the time."""

    def watch(self, fitted: Table, held_out: Table) -> pd.DataFrame:
        self.held_out = held_out
        self.epochs = []
        self.start = time.process_time()
        self.fit(fitted[0], fitted[1].squeeze())
        self.note()  # Early stopping has now restored the best weights.
        return pd.DataFrame(self.epochs, columns=["seconds", "error"])

    def note(self) -> None:
        now = time.process_time()
        self.epochs.append((now - self.start, rmse(self.predict(self.held_out[0]), self.held_out[1])))
        self.start += time.process_time() - now

    def _update_no_improvement_count(self, *arguments: object) -> None:
        self.note()
        super()._update_no_improvement_count(*arguments)


def rmse(outputs: np.ndarray, targets: np.ndarray) -> float:
    return float(np.sqrt(np.mean((outputs.reshape(targets.shape) - targets) ** 2)))


def weather(path: Path, leads: list[int], every: int = 1, **settings: str) -> Table:
    """The temperature at these leads, from earlier readings and the calendar."""
    table = weatherbp.read(path, **settings).filter(regex="temperature|humidity|pressure|wind_speed")
    table = table.dropna(axis=1, thresh=len(table) // 2)
    angles = 2 * np.pi * np.column_stack([table.index.day_of_year / 365.25, table.index.hour / 24])
    inputs = np.column_stack([*(table.shift(lag) for lag in (0, 1, 2, 3, 6, 12, 24)), np.sin(angles), np.cos(angles)])
    targets = np.column_stack([table.iloc[:, 0].shift(-lead) for lead in leads])
    whole = np.isfinite(np.hstack([inputs, targets])).all(axis=1)
    return inputs[whole][::every], targets[whole][::every]


def data_sets(stations: list[Path]) -> dict[str, Table]:
    """Those with a star were among the ones that the perceptron's defaults were chosen on."""
    beijing = packaged("data/beijing.csv.gz")
    new_york = packaged("data/new_york_airports.csv.gz")
    cancer = datasets.load_breast_cancer().data
    pixels = datasets.load_digits().data
    return {
        "Beijing, 6 h ahead*": weather(beijing, [6]),
        "Beijing, one row a day*": weather(beijing, [24], every=24),
        "diabetes*": datasets.load_diabetes(return_X_y=True),
        "Friedman 1*": datasets.make_friedman1(2000, noise=1, random_state=0),
        "JFK, 1 to 24 h ahead": weather(new_york, list(range(1, 25)), station="JFK"),
        "breast cancer, worst from mean": (cancer[:, :10], cancer[:, 20:]),
        "digits, lower half from upper*": (pixels[:, :32], pixels[:, 32:]),
        "sparse uncorrelated": datasets.make_sparse_uncorrelated(200, random_state=0),
        "Friedman 3": datasets.make_friedman3(100_000, noise=0.1, random_state=0),
        **{f"{path.name.partition('.')[0]}, 3 steps ahead": weather(path, [3]) for path in stations},
    }


def measure(table: Table, hidden: list[int], seed: int) -> dict[str, float]:
    """Errors are RMSE, in standard deviations of the targets."""
    inputs = table[0]
    targets = table[1].reshape(len(inputs), -1)
    cut = len(inputs) * 3 // 4
    target_scaler = StandardScaler().fit(targets[:cut])
    scaled_inputs = StandardScaler().fit(inputs[:cut]).transform(inputs).astype(np.float32)
    scaled_targets = target_scaler.transform(targets).astype(np.float32)

    def perceptron(epochs: int | None) -> tuple[float, float]:
        start = time.process_time()
        ours = weatherbp.PerceptronRegressor(hidden, epochs=epochs, random_state=seed).fit(inputs[:cut], targets[:cut])
        seconds = time.process_time() - start
        return seconds, rmse(target_scaler.transform(ours.predict(inputs[cut:])), scaled_targets[cut:])

    seconds, error = perceptron(None)
    runs = [
        WatchedMLP(hidden_layer_sizes=hidden, random_state=seed, **way).watch(
            (scaled_inputs[:cut], scaled_targets[:cut]), (scaled_inputs[cut:], scaled_targets[cut:])
        )
        for way in PEERS
    ]
    default = runs[0].iloc[-1]
    best = min((run.iloc[-1] for run in runs), key=lambda end: end.error)
    goal = SAME_ERROR * max(error, best.error)
    their_least = pd.concat(runs).query(f"error <= {goal}").seconds.min()
    our_least = next((taken for taken, reached in map(perceptron, EPOCHS) if reached <= goal), seconds)
    return {
        "rows": cut,
        "error": error,
        "ms": 1000 * seconds,
        "default error": default.error,
        "default time ×": default.seconds / seconds,
        "best error": best.error,
        "best time ×": best.seconds / seconds,
        "race ×": their_least / our_least,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("stations", nargs="*", type=Path)
    parser.add_argument("--hidden", nargs="+", type=int, default=[100])
    parser.add_argument("--seeds", type=int, default=3)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", ConvergenceWarning)
    with threadpool_limits(1):
        rows = {
            name: pd.DataFrame(measure(table, arguments.hidden, seed) for seed in range(arguments.seeds)).median()
            for name, table in data_sets(arguments.stations).items()
        }
    print(pd.DataFrame(rows).T.round(3).to_string())


if __name__ == "__main__":
    main()
