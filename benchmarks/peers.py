"""What a practitioner would build with scikit-learn or LightGBM, to compare weatherbp with.

    python benchmarks/peers.py lightgbm station.csv

trains one on a whole file of hourly rows with a `time` column, as `timing.py` does. No settings were searched.
"""

import sys
from collections.abc import Callable

import numpy as np
import pandas as pd

VARIABLES = ["temperature_c", "humidity_pct", "pressure_hpa"]
LEADS = np.arange(1, 73)
BANDS = {"1-6 h": LEADS[:6], "7-24 h": LEADS[6:24], "25-72 h": LEADS[24:]}


class Problem:
    """Departures from a climatology that is fitted on the first `cut` rows, and inputs made of them."""

    def __init__(self, table: pd.DataFrame, cut: int) -> None:
        from sklearn.linear_model import Ridge

        values, hours = table[VARIABLES].reset_index(drop=True), np.arange(len(table) + len(LEADS))
        day, year = (_waves(hours / length, order) for length, order in ((24, 4), (8766, 2)))
        terms = np.einsum("ti,tj->tij", day, year).reshape(len(hours), -1)
        known = values[:cut].dropna()
        self.normal = Ridge().fit(terms[known.index], known).predict(terms)
        departure = values - self.normal[: len(values)]
        self.filled = filled = departure.ffill().fillna(0)
        others = table.filter(["wind_speed_ms", "precipitation_mm"]).reset_index(drop=True)
        inputs = [filled, *(filled.diff(lag) for lag in (1, 2, 3, 4, 6, 9, 12, 15, 18, 21, 24)), values.ffill(), others]
        inputs += [part.rolling(24 * days, min_periods=1).mean() for days in (1, 3, 7, 30) for part in (filled, others)]
        inputs += [values.rolling(24, min_periods=1).max() - values.rolling(24, min_periods=1).min()]
        calendar = [day[: len(values), 1:], year[: len(values), 1:]]
        self.inputs = np.nan_to_num(np.column_stack([*inputs, *calendar])).astype(np.float32)
        self.rows = np.arange(48, cut - len(LEADS))
        self.targets = departure.to_numpy(np.float32)[self.rows[:, None] + LEADS]


def _waves(turns: np.ndarray, order: int) -> np.ndarray:
    angles = 2 * np.pi * turns[:, None] * np.arange(1, order + 1)
    return np.column_stack([np.ones(len(turns)), np.sin(angles), np.cos(angles)])


def _all_leads(problem: Problem, issues: np.ndarray, regressor: object) -> np.ndarray:
    from sklearn.compose import TransformedTargetRegressor
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    model = TransformedTargetRegressor(make_pipeline(StandardScaler(), regressor), transformer=StandardScaler())
    targets = pd.DataFrame(problem.targets.reshape(len(problem.rows), -1))
    usable = targets.notna().mean(axis=1) > 0.8
    model.fit(problem.inputs[problem.rows[usable]], targets[usable].ffill(limit=3).fillna(0))
    return model.predict(problem.inputs[issues]).reshape(len(issues), len(LEADS), -1)


def ridge(problem: Problem, issues: np.ndarray) -> np.ndarray:
    from sklearn.linear_model import Ridge

    return _all_leads(problem, issues, Ridge(100))


def mlp(problem: Problem, issues: np.ndarray) -> np.ndarray:
    from sklearn.neural_network import MLPRegressor

    return _all_leads(problem, issues, MLPRegressor(hidden_layer_sizes=(128,), max_iter=10, alpha=1, random_state=0))


def lightgbm(problem: Problem, issues: np.ndarray) -> np.ndarray:
    """Boosted trees for each variable and band of leads, stopped on every sixth month. The lead is an input."""
    from lightgbm import LGBMRegressor, early_stopping

    rng, filled = np.random.default_rng(0), problem.filled.to_numpy()
    result = np.empty((len(issues), len(LEADS), len(VARIABLES)))

    def design(rows: np.ndarray, leads: np.ndarray) -> np.ndarray:
        return np.column_stack([problem.inputs[rows], leads, (rows + leads) % 24, filled[rows - -leads % 24]])

    for variable in range(len(VARIABLES)):
        for band in BANDS.values():
            start = filled[:, variable] if band[0] == 1 else np.zeros(len(filled))
            cases = np.tile(np.arange(len(problem.rows)), 4)
            leads = rng.choice(band, len(cases))
            targets = problem.targets[cases, leads - 1, variable] - start[problem.rows[cases]]
            rows, leads, targets = (part[~np.isnan(targets)] for part in (problem.rows[cases], leads, targets))
            inputs, watched = design(rows, leads), rows // 730 % 6 == 2
            trees = LGBMRegressor(objective="huber", n_estimators=1000, learning_rate=0.08, num_leaves=63, verbose=-1)
            trees.set_params(min_child_samples=200, colsample_bytree=0.4, max_bin=127, extra_trees=True, random_state=0)
            stop = [early_stopping(30, verbose=False)]
            trees.fit(
                inputs[~watched], targets[~watched], eval_set=[(inputs[watched], targets[watched])], callbacks=stop
            )
            for lead in band:
                change = trees.booster_.predict(design(issues, np.full(len(issues), lead)))
                result[:, lead - 1, variable] = start[issues] + change
    return result


PEERS: dict[str, Callable[[Problem, np.ndarray], np.ndarray]] = {"ridge": ridge, "mlp": mlp, "lightgbm": lightgbm}


def forecast(name: str, table: pd.DataFrame, cut: int, issues: np.ndarray) -> np.ndarray:
    """(issue, lead, variable) from the rows `issues`, by a peer that is trained on the first `cut` rows."""
    problem = Problem(table, cut)
    result = PEERS[name](problem, issues) + problem.normal[issues[:, None] + LEADS]
    result[..., 1] = result[..., 1].clip(0, 100)
    return result


if __name__ == "__main__":
    whole = pd.read_csv(sys.argv[2], parse_dates=["time"], index_col="time").asfreq("h")
    forecast(sys.argv[1], whole, len(whole), np.array([len(whole) - 1]))
