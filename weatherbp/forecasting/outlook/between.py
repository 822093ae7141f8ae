"""How far the true extreme lies beyond the most extreme step."""

import numpy as np
import pandas as pd


def overshoot(values: np.ndarray, rows: np.ndarray, step: pd.Timedelta) -> np.ndarray:
    return np.zeros(len(rows))
