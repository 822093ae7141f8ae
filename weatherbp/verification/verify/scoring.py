"""Forecasts, their rivals and the references to an evaluation, with a few weeks of pairs in memory at a time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count, pairwise
from typing import Any

import numpy as np
import pandas as pd
from msgspec import structs

from weatherbp.errors import DataError
from weatherbp.features.spec import LEAST_DAYS
from weatherbp.models.forecast import in_hours, quantile_suffix
from weatherbp.models.methods import METHODS
from weatherbp.models.model import Model
from weatherbp.products.probabilities import STEP_RAIN, Probability
from weatherbp.products.windows import has_local_days, is_daily, local_record, require_local_days
from weatherbp.settings import Settings
from weatherbp.splits import subsample
from weatherbp.stations import Record, stem
from weatherbp.text import printable
from weatherbp.variables import DAY, MAXIMUM, MINIMUM, RAIN, TEMPERATURE, VARIABLES
from weatherbp.verification import drift
from weatherbp.verification.bootstrap import block_starts
from weatherbp.verification.evaluation import Evaluation
from weatherbp.verification.holdout import scored_targets
from weatherbp.verification.pairs import BASELINES, GUIDANCE, OURS, MatchedPairs, outcomes
from weatherbp.verification.totals import Totals
from weatherbp.verification.verify import chances
from weatherbp.verification.verify.days import daily_record, summaries
from weatherbp.verification.verify.files import without_quantile
from weatherbp.verification.verify.forecasts import Forecasts
from weatherbp.verification.verify.foreign import not_forecasts
from weatherbp.verification.verify.grid import Placed
from weatherbp.verification.verify.guidance import RawGuidance
from weatherbp.verification.verify.references import FittedReferences

PART_STEPS = 1000  # A part has the blocks that start within so many of the record's steps. Its pairs take some 30 MB.
NOTABLE_HOURS = 2  # A forecast that is so much newer than another has an advantage worth a notice.
SAMPLE_VALUES = 100_000  # The charts by hour, by season and of examples are drawn from so many cases times leads.


@dataclass(frozen=True)
class _Sources:
    """All that makes the pairs. `step_chance` is the header of the chance of a wet step, if that is scored."""

    ours: Placed
    rivals: dict[str, Placed]
    guidance: RawGuidance | None
    references: FittedReferences
    variables: list[str]
    step_chance: str | None

    def pairs(self, cases: slice) -> MatchedPairs:
        ours = self.ours[cases]
        grid = ours.grid
        variables = self.variables
        references = self.references.at(grid, variables)
        rivals = {GUIDANCE: self.guidance.values(grid, variables)} if self.guidance else {}
        rivals |= {name: placed[cases].values(variables) for name, placed in self.rivals.items()}
        forecast = ours.values(variables)
        wet_chances = {}
        if self.step_chance:
            wet_chances = {OURS: ours.values([self.step_chance])[..., 0]} | references.wet_chances
        return MatchedPairs(
            issued=grid.issued,
            rows=grid.rows,
            folds=np.zeros(len(grid.rows), int),
            step=grid.scored.step,
            lead_hours=in_hours(np.arange(1, grid.leads + 1), grid.scored.step),
            variables=variables,
            observed=outcomes(grid.scored.table, variables, grid.rows, forecast),
            forecasts={OURS: forecast} | references.forecasts | rivals,
            quantiles={
                level: ours.values([one + quantile_suffix(level) for one in variables]) for level in self._levels()
            },
            wet_chances=wet_chances,
            wet_from=self.references.wet_from,
            rivals=tuple(rivals),
        )

    def _levels(self) -> list[float]:
        """The level of each quantile that is given, rising. Those of steps say nothing of a day's."""
        forecasts = self.ours.forecasts
        columns = list(forecasts.days) if self.ours.grid.is_summarised else forecasts.columns
        named = map(without_quantile, columns)
        return sorted({level / 100 for median, level in named if level and median in self.variables})


def score(
    subject: Forecasts,
    rivals: Sequence[Forecasts],
    guidance: Any,
    record: Record,
    settings: Settings,
    model: Model | None,
    *,
    daily: bool,
) -> tuple[Evaluation, Record]:
    """One station's forecasts scored, without those marked in-sample, and the record that they were scored on."""
    notices = [notice for one in (subject, *rivals) for notice in one.notices]
    _note_in_sample(subject, notices)
    record = local_record(record, settings)
    by_day = not is_daily(record.step) and (daily or any(not len(one.steps) for one in (subject, *rivals)))
    if by_day:
        require_local_days(record, settings, "scores by day")
    scored = daily_record(record, _daily_columns(subject, rivals, notices)) if by_day else record
    every_issue = Placed.as_subject(subject, record, scored)
    variables = _variables(subject, scored, by_day=by_day, notices=notices)
    ours = _due(every_issue, variables, notices)

    wet_from = model.wet_from if model else settings.rain_at_least
    step_chance = _newest_step_chance(subject, wet_from) if RAIN in variables and not by_day else None
    of_steps = structs.replace(settings, rain_at_least=step_chance[1]) if step_chance else settings
    references = FittedReferences.fit(ours.grid, variables, of_steps, model, notices)
    sources = _Sources(
        ours,
        rivals={name: Placed.as_rival(one, ours.grid) for name, one in _named(rivals, subject).items()},
        guidance=RawGuidance.of(guidance, ours, settings, model, notices),
        references=references,
        variables=[column for column in variables if column in references.spec.targets],
        step_chance=step_chance[0] if step_chance and RAIN in references.spec.targets else None,
    )
    has_expected_mae = bool(model and model.origin and "mae" in model.skill)
    can_drift = subject.is_own and not by_day
    if can_drift and not has_expected_mae:
        notices.append("Drift was not judged, since that needs the station's trained model; name it with --model.")
    evaluation = _in_parts(sources, model if can_drift and has_expected_mae else None, settings.seed)
    if not subject.is_own:
        _refuse_observations(evaluation, subject, record)
    if has_local_days(record, settings):
        evaluation = _with_chances(evaluation, sources, every_issue, settings, wet_from, notices)
    whose = OURS if subject.is_own else next(iter(_named([subject])))
    provider = sources.guidance.provider if sources.guidance else None
    evaluation = replace(evaluation, subject=whose, provider=provider, by_day=by_day)
    notices += _rival_notices(evaluation, sources)
    return replace(evaluation, notices=tuple(dict.fromkeys(notices))), scored


def _in_parts(sources: _Sources, model: Model | None, seed: int) -> Evaluation:
    """The scores of the variables. With a `model`, drift is judged."""
    grid = sources.ours.grid
    starts = block_starts(grid.rows, grid.leads, pd.Timedelta(days=1) / grid.scored.step)
    in_sample = np.zeros(len(grid.rows), bool)
    in_sample[subsample(np.arange(len(in_sample)), SAMPLE_VALUES // grid.leads)] = True
    totals = None
    samples = []
    relative_errors = []
    for cases in _parts(grid.steps, starts):
        pairs = sources.pairs(cases)
        part = Totals.of(pairs, starts[(starts >= cases.start) & (starts < cases.stop)] - cases.start)
        totals = totals.followed_by(part) if totals else part
        samples.append(pairs.take(in_sample[cases], slice(None), [OURS, *BASELINES]))
        if model:
            relative_errors.append(drift.relative_errors(pairs, model.skill, scored_targets(model)))
    assert totals
    drifts = []
    if model:
        drifts = drift.measure(
            np.hstack(relative_errors), totals.tomorrow, min(grid.leads, len(model.skill["mae"])), seed
        )
    skill, by_lead = totals.skill_intervals(seed)
    sample = MatchedPairs.join(samples, sources.variables)
    return Evaluation("verify", sample, skill=skill, skill_by_lead=by_lead, drift=drifts, known_totals=totals)


def _parts(steps: np.ndarray, starts: np.ndarray) -> Iterator[slice]:
    """Runs of cases, which are issued at `steps`, that each begin at one of `starts`."""
    firsts = starts[np.unique(steps[starts] // PART_STEPS, return_index=True)[1]]
    return (slice(first, stop) for first, stop in pairwise([*firsts.tolist(), len(steps)]))


def _with_chances(
    evaluation: Evaluation,
    sources: _Sources,
    every_issue: Placed,
    settings: Settings,
    wet_from: float,
    notices: list[str],
) -> Evaluation:
    """The evaluation with the scores of the probabilities by day, and their comparisons with the rivals'."""
    steps = every_issue.grid.steps
    inside = every_issue[(steps >= 0) & (steps < len(every_issue.grid.record.table))]
    issued = chances.issued_chances(inside, settings, wet_from, notices)
    totals = evaluation.totals
    by_day = list(totals.by_day)
    for name, rival in sources.rivals.items():
        theirs = chances.issued_chances(Placed.as_rival(rival.forecasts, inside.grid), settings, wet_from, notices)
        by_day += chances.losses_by_day(name, issued, theirs, inside)
    return replace(
        evaluation,
        events=chances.event_pairs(issued, inside),
        alerts=chances.alert_scores(issued, inside, settings),
        known_totals=replace(totals, by_day=by_day),
    )


def _refuse_observations(evaluation: Evaluation, forecasts: Forecasts, record: Record) -> None:
    """A table of readings looks like one of forecasts with no issue times, until it turns out to have no error."""
    if (evaluation.overall("q2")[0] > 1 - 1e-6).any():
        raise not_forecasts(forecasts.name, f"it holds the very readings of {record.name}")


def _note_in_sample(forecasts: Forecasts, notices: list[str]) -> None:
    in_sample = forecasts.issues.in_sample
    if in_sample.all():
        raise DataError(
            "Every forecast is in-sample, so the model has seen what followed and its errors would flatter it; "
            "train with --until, and make the hindcast from after that time."
        )
    if in_sample.any():
        notices.append(f"{_count(int(in_sample.sum()))} in-sample, and left out.")


def _count(number: int) -> str:
    return "1 forecast is" if number == 1 else f"{number:,} forecasts are"


def _daily_columns(subject: Forecasts, rivals: Sequence[Forecasts], notices: list[str]) -> list[str]:
    """What is scored of each day: all that daily rows have, or from steps the usual three and what a rival has."""
    if not len(subject.steps):
        return sorted(subject.days, key=lambda column: column not in (MINIMUM, MAXIMUM))
    kept = subject.days.reindex(columns=["issue", MINIMUM]).dropna().issue.nunique()
    if subject.is_own and TEMPERATURE in subject.steps and kept < len(subject.issues):
        notices.append(
            f"{_count(len(subject.issues) - kept)} without a day's minimum and maximum, so those of the steps' medians "
            "stand in. They understate the day's range; 'weatherbp forecast --daily' gives the real ones."
        )
    possible = summaries(subject.steps)
    wanted = [MINIMUM, MAXIMUM, RAIN, *(column for one in rivals for column in one.days)]
    return [column for column in wanted if column in possible] or list(subject.steps)


def _variables(forecasts: Forecasts, scored: Record, *, by_day: bool, notices: list[str]) -> list[str]:
    """What is forecast, and has been observed for long enough to fit the references on."""
    table = scored.table
    offered = forecasts.columns if is_daily(scored.step) else list(forecasts.steps)
    observed = list(table) if by_day else [column for column in offered if column in table]
    banded = {median for median, level in map(without_quantile, offered) if level}
    unread = [column for column in offered if column in banded and column not in (*observed, *VARIABLES)]
    if unread and not (by_day and len(forecasts.steps)):
        notices.append(f"Not scored, since the data has no such column: {', '.join(unread)}.")
    if not observed:
        raise DataError(f"{scored.name} has none of the variables that {forecasts.name} forecasts; give other data.")
    enough = [column for column in observed if table[column].count() * scored.origin.step_seconds >= LEAST_DAYS * DAY]
    if not enough:
        raise DataError(
            f"{scored.name} has under {LEAST_DAYS} days of readings, and the references need that; wait for more."
        )
    return enough


def _due(placed: Placed, variables: list[str], notices: list[str]) -> Placed:
    """The cases that have an observation to be scored on, with the leads up to the last that has one."""
    grid = placed.grid
    table = grid.scored.table
    is_due = np.zeros((len(grid.rows), grid.leads), bool)
    for cases in _parts(grid.steps, np.arange(len(grid.steps))):
        observed = outcomes(table, variables, grid.rows[cases], placed[cases].values(variables))
        is_due[cases] = ~np.isnan(observed).all(axis=2)
    is_due[grid.rows < (1 if grid.is_summarised else 0)] = False  # The references need a reading from before it.
    if not is_due.any():
        index = grid.record.table.index
        later_day = " on a day after that of issue" if is_daily(grid.scored.step) else ""
        raise DataError(
            f"The forecasts were issued from {grid.issued[0]:%Y-%m-%d %H:%M} to {grid.issued[-1]:%Y-%m-%d %H:%M}, and "
            f"{grid.record.name} ({index[0]:%Y-%m-%d %H:%M} to {index[-1]:%Y-%m-%d %H:%M}) has no observation to score "
            f"them on{later_day}; give data that covers that period, or wait for more."
        )
    due = placed[np.flatnonzero(is_due.any(axis=1))]
    if waiting := len(placed.issues) - len(due.issues):
        notices.append(f"{_count(waiting)} not scored, since the data does not cover the time.")
    return replace(due, grid=replace(due.grid, leads=int(np.flatnonzero(is_due.any(axis=0))[-1]) + 1))


def _newest_step_chance(forecasts: Forecasts, wet_from: float) -> tuple[str, float] | None:
    """Of the chances of a wet step, the header and the threshold of that which was issued last."""
    steps = forecasts.steps
    last_lines = {}
    for header in steps:
        one = Probability.of_header(header, wet_from)
        if one and one.name == STEP_RAIN and isinstance(one.definition, float) and steps[header].notna().any():
            last_lines[header, one.definition] = len(steps) - steps[header].notna().to_numpy()[::-1].argmax()
    return max(last_lines, key=last_lines.__getitem__, default=None)


def _named(sources: Sequence[Forecasts], subject: Forecasts | None = None) -> dict[str, Forecasts]:
    """Each source under its file's name, with a number where that is some other method's."""
    taken = {OURS, GUIDANCE, *METHODS, *(_named([subject]) if subject else ())}
    named = {}
    for one in sources:
        name = printable(stem(one.name)).removeprefix("the ").strip("*? ")[:40] or "other"
        free = next(each for number in count(1) if (each := name if number == 1 else f"{name} {number}") not in taken)
        taken.add(free)
        named[free] = one
    return named


def _rival_notices(evaluation: Evaluation, sources: _Sources) -> Iterator[str]:
    compared = {one.rival for one in evaluation.head_to_heads}
    if sources.guidance and GUIDANCE not in compared:
        yield "The guidance is not compared, since no scored forecast had a run that covers it."
    for name, rival in sources.rivals.items():
        if name not in compared:
            yield (
                f"{rival.forecasts.name} is not compared, since it has no forecast that was issued on the same date as "
                "a scored one, of the same variable and for the same later time."
            )
        elif not is_daily(rival.grid.record.step) and (rival.issues >= 0).any():
            hours = rival.hours_later()
            if abs(hours) >= NOTABLE_HOURS:
                later, earlier = (name, evaluation.subject) if hours > 0 else (evaluation.subject, name)
                yield (
                    f"Of two compared forecasts, that of {later} was usually {abs(hours):.0f} hours newer than that "
                    f"of {earlier}."
                )
