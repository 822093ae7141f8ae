"""What every output must say of a forecast, beside its numbers."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from weatherbp.variables import VARIABLES


@dataclass(frozen=True)
class Caveat:
    """`kind` is both its code for programs and the key of its sentence in `reports/phrases/forecast.yaml`.

    - `subject` is the column or the name that it is about, if any.
    - `notice` says it on standard error, with the remedy.
    - `urgent` makes it stand out on a chart or a page.
    - `times` are the issue times that it holds for, or None for all.
    """

    kind: str
    subject: str = ""
    notice: str = ""
    urgent: bool = False
    times: pd.DatetimeIndex | None = None

    @property
    def code(self) -> str:
        """Such as `old_data` or `silent:humidity`."""
        name = "_".join(VARIABLES[self.subject].name.split())  # A CSV has spaces between its codes.
        return f"{self.kind}:{name}" if name else self.kind

    def holds(self, times: pd.DatetimeIndex) -> np.ndarray:
        return np.ones(len(times), bool) if self.times is None else times.isin(self.times)
