"""Raw guidance on the grid: at each issue time, the newest run that there was, with no correction and no screening."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from weatherbp.guidance.runs import Guidance, LateRuns, step_numbers
from weatherbp.models.model import Model
from weatherbp.products.archive import SECONDS_LATE
from weatherbp.settings import Settings
from weatherbp.stations import NoTableError
from weatherbp.verification.verify.grid import Grid, Placed


@dataclass(frozen=True)
class RawGuidance:
    """The runs of a file, or else those in the provider's store, which are read a few weeks at a time."""

    settings: Settings
    from_file: Guidance | None
    late: LateRuns

    @classmethod
    def of(cls, source: Any, ours: Placed, settings: Settings, model: Model | None, notices: list[str]) -> Self | None:
        """The runs in `source`, or in what the settings name, or None if they name nothing. Nothing is fetched."""
        source = settings.guidance if source is None else source
        record = ours.grid.record
        if source is None and settings.provider:
            from weatherbp.guidance.stored import require_zone

            require_zone(record, settings)
            return cls(settings, None, _late_runs(ours))
        if source is None:
            return None
        from weatherbp.guidance.reading import read_guidance

        late = _late_runs(ours)
        try:
            guidance = read_guidance(source, record, settings, model.guidance_origin if model else None, late=late)
        except NoTableError as error:
            notices.append(f"The guidance is left out. {error}")
            return None
        notices += guidance.notices
        return cls(settings, guidance, late)

    @property
    def provider(self) -> str | None:
        """The provider's name, if the runs are from its store."""
        if self.from_file:
            return None
        from weatherbp.guidance.providers import PROVIDERS

        return str(PROVIDERS[str(self.settings.provider)].TITLE).removeprefix("the ")

    def values(self, grid: Grid, names: list[str]) -> np.ndarray:
        """(case, lead, name), with NaN where no run said anything."""
        guidance = self.from_file or self._stored(grid)
        runs = guidance.runs if guidance else {}
        issued = _step_numbers(grid)[:, None]

        def by_steps(columns: list[str], steps: int) -> np.ndarray:
            cube = np.full((len(issued), steps, len(columns)), np.nan, np.float32)
            for index, column in enumerate(columns):
                if column in runs:
                    cube[..., index] = runs[column].at(issued, np.arange(1, steps + 1)).value
            return cube

        return grid.from_steps(by_steps, list(runs), names)

    def _stored(self, grid: Grid) -> Guidance | None:
        from weatherbp.guidance.stored import stored_guidance

        period = replace(grid.record, table=grid.record.table.iloc[grid.steps[0] : grid.steps[-1] + 1])
        return stored_guidance(period, self.settings, None, self.late)


def _step_numbers(grid: Grid) -> np.ndarray:
    return step_numbers(grid.record.table.index[:1], grid.record.origin.step_seconds) + grid.steps


def _late_runs(ours: Placed) -> LateRuns:
    """The live forecasts that had a run from after their issue time, as the archive notes it."""
    days = ours.forecasts.days.reindex(columns=["issue", SECONDS_LATE])
    seconds = days.groupby("issue")[SECONDS_LATE].max().reindex(ours.issues).to_numpy()
    is_late = seconds > 0
    return LateRuns(_step_numbers(ours.grid)[is_late], seconds[is_late].astype(np.int64))
