"""The tables that the functions return. Each is a DataFrame that also knows what it was made from.

Whatever pandas derives from one is a plain DataFrame. The extras are not in `attrs`, since pandas copies those in
every operation and writes them into Parquet files.
"""

from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
import pandas as pd
from msgspec import structs

from weatherbp.api.advice import in_python
from weatherbp.config import override
from weatherbp.errors import UsageError
from weatherbp.models.forecast import quantile_suffix
from weatherbp.products.issuing import Issued
from weatherbp.products.outlook import RESOLUTION_STEPS
from weatherbp.reports import charts
from weatherbp.reports.outputs import forecast_frame
from weatherbp.settings import Settings
from weatherbp.stations import Record
from weatherbp.verification.evaluation import Evaluation
from weatherbp.verification.pairs import OURS, MatchedPairs

if TYPE_CHECKING:
    from weatherbp.verification import comparison
    from weatherbp.verification.tuning import Tuning

METEOGRAM_PAST = pd.Timedelta(days=14)  # Beyond the length of its horizon, a meteogram needs no more history.


def with_notices(table: pd.DataFrame, notices: Iterable[str]) -> pd.DataFrame:
    table.attrs["notices"] = [in_python(notice) for notice in dict.fromkeys(notices)]
    return table


class Result(pd.DataFrame):
    """A table that `plot` can draw."""

    _metadata: ClassVar = ["_sources"]  # pandas keeps these attributes in a pickle.

    @classmethod
    def _of(cls, table: pd.DataFrame, notices: Iterable[str], *sources: object) -> Self:
        result = with_notices(cls(table), notices)
        result._sources = sources
        return result

    def _figures(self, changes: dict[str, Any]) -> dict[str, charts.Figure]:
        """Its figures by name, with the main one first. `changes` are to the units or the language."""
        raise NotImplementedError


class Forecast(Result):
    """The rows of the forecast CSV."""

    _sources: tuple[Issued | None]

    @classmethod
    def of(cls, issued: Issued, *, daily: bool) -> Self:
        drawn = _for_meteogram(issued) if len(issued.forecast) == 1 else None
        return cls._of(forecast_frame(issued, daily=daily), issued.notices, drawn)

    def _figures(self, changes: dict[str, Any]) -> dict[str, charts.Figure]:
        from weatherbp.reports.outputs.meteogram import meteogram
        from weatherbp.reports.outputs.view import ForecastView

        [issued] = self._sources
        if issued is None:
            raise UsageError("A meteogram shows one forecast; make it with at=, or plot what verify makes of these.")
        return {"meteogram": meteogram(ForecastView(replace(issued, settings=override(issued.settings, changes))))}


class Scores(Result):
    """The rows of `scores.csv`: a row for each fold, method, variable and lead."""

    _sources: tuple[Evaluation, Record, Settings]

    @classmethod
    def of(cls, evaluation: Evaluation, record: Record, settings: Settings) -> Self:
        from weatherbp.reports.scorecard import alarms

        notices = [*alarms(evaluation), *record.notices, *evaluation.notices]
        return cls._of(evaluation.frame(), notices, evaluation, record, settings)

    @property
    def events(self) -> pd.DataFrame:
        """The Brier scores of frost, rain and the user's events, with a row for each event and day ahead."""
        tables = {event.name: event.by_day() for event in self._sources[0].events}
        return pd.concat(tables, names=["event"]).reset_index(0).reset_index(drop=True) if tables else pd.DataFrame()

    def _figures(self, changes: dict[str, Any]) -> dict[str, charts.Figure]:
        from weatherbp.reports.scorecard import print_figures

        evaluation, record, settings = self._sources
        return print_figures(evaluation, record, override(settings, changes))


class CrossValidation(Scores):
    """The rows of `scores.csv`, with the `predictions` that were scored and the `importance` of the inputs."""

    @property
    def predictions(self) -> pd.DataFrame:
        """A row for each value that was scored, in metric units, with a column for each method and quantile."""
        pairs = self._sources[0].pairs
        quantiles = {OURS + quantile_suffix(level): cube for level, cube in pairs.quantiles.items()}
        return _predictions(pairs, {OURS: pairs.forecasts[OURS]} | quantiles | pairs.forecasts)

    @property
    def importance(self) -> pd.DataFrame:
        """For each variable and group of inputs, the share by which shuffling the group raises the first day's MAE."""
        rows = [
            (variable, group, rise)
            for variable, rises in self._sources[0].importance.items()
            for group, rise in rises.items()
        ]
        return pd.DataFrame(rows, columns=["variable", "inputs", "importance"])


class Verification(Scores):
    """The rows of `scores.csv`, with how the forecasts did against their `rivals` and how the `alerts` would have."""

    @property
    def rivals(self) -> pd.DataFrame:
        """For each rival and variable, both scores on the values that both forecast, and the skill with its bounds."""
        matches = self._sources[0].head_to_heads
        return pd.DataFrame(matches).assign(beyond_chance=[match.beyond_chance for match in matches])

    @property
    def alerts(self) -> pd.DataFrame:
        """For each event that can be warned of, the hits, misses, false alarms and correct negatives."""
        return pd.DataFrame(self._sources[0].alerts)


class Comparison(Result):
    """The rows of `comparison.csv`: for each variable, the entries from best to worst."""

    _sources: "tuple[comparison.Comparison]"

    @classmethod
    def of(cls, found: "comparison.Comparison") -> Self:
        from weatherbp.reports.comparison import notices

        return cls._of(found.table.copy(), [*notices(found), *found.record.notices], found)

    @property
    def differences(self) -> pd.DataFrame:
        """The rows of `differences.csv`: the test of every pair of entries, over all leads and at each."""
        return self._sources[0].differences.copy()

    @property
    def scores(self) -> pd.DataFrame:
        """The rows of `scores.csv`: a row for each fold, entry, variable and lead."""
        return self._sources[0].scores()

    @property
    def predictions(self) -> pd.DataFrame:
        """A row for each value that was scored, in metric units, with a column for each entry."""
        [found] = self._sources
        cubes = {label: result.evaluation.pairs.forecasts[OURS] for label, result in found.results.items()}
        return _predictions(found.pairs, cubes)

    def _figures(self, changes: dict[str, Any]) -> dict[str, charts.Figure]:
        from weatherbp.reports.comparison import report

        [found] = self._sources
        return report(replace(found, settings=override(found.settings, changes))).figures()


class Trials(Result):
    """The rows of `trials.csv`, with the winner's `settings`."""

    _sources: "tuple[Tuning, Record, dict[str, Any]]"

    @classmethod
    def of(cls, tuning: "Tuning", record: Record, keywords: dict[str, Any]) -> Self:
        return cls._of(tuning.trials(), record.notices, tuning, record, keywords)

    @property
    def settings(self) -> dict[str, Any]:
        """The keywords with which `train` fits the winner, those that `tune` was given among them."""
        return dict(self._sources[2])

    def _figures(self, changes: dict[str, Any]) -> dict[str, charts.Figure]:
        from weatherbp.reports.tuning import report

        tuning, record, _ = self._sources
        return report(replace(tuning, settings=override(tuning.settings, changes)), record).figures()


def _predictions(pairs: MatchedPairs, forecasts: dict[str, np.ndarray]) -> pd.DataFrame:
    """Forecasts (case, lead, variable) as columns, beside each value that was observed."""
    scored = ~np.isnan(pairs.observed)
    case, lead, variable = np.nonzero(scored)
    columns = {
        "fold": pairs.folds[case],
        "issued": pairs.issued[case],
        "time": pairs.issued[case] + (lead + 1) * pairs.step.to_numpy(),
        "lead_hours": pairs.lead_hours[lead],
        "variable": pd.Categorical.from_codes(variable, pairs.variables),
        "observed": pairs.observed[scored],
    }
    return pd.DataFrame(columns | {name: cube[scored] for name, cube in forecasts.items()})


def _for_meteogram(issued: Issued) -> Issued:
    """One forecast without its model's weights and its record's early rows, so that a program can keep thousands."""
    record = issued.record
    kept = slice(-max(RESOLUTION_STEPS, METEOGRAM_PAST // record.step) - len(issued.forecast.leads), None)
    recent = replace(
        record,
        table=record.table[kept].copy(),
        reported=record.reported[kept].copy(),
        between=None if record.between is None else record.between[kept].copy(),
    )
    forecaster = structs.replace(issued.model.forecaster, members=[], rain=[], direction=[], pretrained=None)
    return replace(
        issued,
        record=recent,
        forecast=replace(issued.forecast, rows=np.array([len(recent.table) - 1])),
        model=structs.replace(issued.model, forecaster=forecaster, other_steps=[]),
    )
