"""What an evaluation comes to, in plain words."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from weatherbp.reports.scorecard.measures import Measure, lead
from weatherbp.settings import Settings
from weatherbp.text import percent
from weatherbp.variables import VARIABLES
from weatherbp.verification.drift import TOLERANCE
from weatherbp.verification.evaluation import Evaluation
from weatherbp.verification.pairs import GUIDANCE, OURS
from weatherbp.verification.scores import mean

LEAST_SKILL = 0.02  # that counts as beating climatology
LEAST_DAYS = 7  # with forecasts, under which no method is said to beat another
FEW_DAYS = 30  # with forecasts, under which a handful of spells of weather decide the scores
OPTIMISTIC = (
    "Optimistic: with random folds each scored time's neighbours were in the training data, so real forecasts "
    "will do worse than these figures. Use the blocked scheme to judge a model."
)
_BASIS = {
    "train": "Out-of-sample scores: each forecast is from the one ensemble member that was not fitted on its stretch "
    "of the record. The whole ensemble usually does a little better.",
    "alone": "Out-of-sample scores: the model was fitted without a quarter of the record, and these are its forecasts "
    "for that quarter. crossval scores the whole record.",
    "blocked": "Blocked cross-validation in {folds} folds: each stretch of the record was forecast by a model fitted "
    "without it and without a gap on each side.",
    "rolling": "Rolling cross-validation in {folds} folds: each stretch of the record was forecast by a model fitted "
    "only on what came before it.",
    "random": "Random cross-validation in {folds} folds (optimistic): issue times were dealt to the folds at random.",
    "verify": "Forecasts as they were issued, scored against what was then observed.",
}


@dataclass(frozen=True)
class Finding:
    """How one variable fared. Figures are for the lead nearest to a day; `reach` is how far it beats climatology."""

    measure: Measure
    when: str
    error: float
    against_persistence: float
    against_climatology: float
    coverage: float
    reach_hours: float
    reach: str
    throughout: bool
    unproven: bool  # whether it is well ahead beyond that, but on too little data to tell
    judged: bool  # whether there are enough days to compare methods at all

    @property
    def sentence(self) -> str:
        label, gain = self.measure.label, self.against_persistence
        subject = f"Tomorrow's {label}" if self.when in ("24 hours", "1 day") else f"{self.when} ahead, {label}"
        text = f"{subject} is typically within {self.measure.amount(self.error)}"
        if not self.judged:
            return f"{text} so far; it is too early to compare it with other methods."
        if abs(gain) >= 0.005:
            text += f", {percent(abs(gain))} {'better' if gain > 0 else 'worse'} than assuming it repeats"
        if self.throughout:
            return f"{text}; it beats climatology all the way to {self.reach}."
        rest = "its gain over climatology may be chance" if self.unproven else "it is no better than climatology"
        return f"{text}; beyond {self.reach} {rest}." if self.reach_hours else f"{text}; {rest}."


def findings(evaluation: Evaluation, shown: list[Measure]) -> list[Finding]:
    """One for each variable that had anything to score."""
    pairs, found = evaluation.pairs, []
    scores = {name: values[0] for name, values in evaluation.scores[OURS].items()}
    better = scores["skill_climatology"] >= LEAST_SKILL
    if evaluation.skill_by_lead:
        better &= ~(evaluation.skill_by_lead.low <= 0)
    for measure in shown:
        scored = np.flatnonzero(scores["n"][:, measure.index])
        if not len(scored):
            continue
        at = scored[np.abs(pairs.lead_hours[scored] - 24).argmin()]
        cell = {name: float(values[at, measure.index]) for name, values in scores.items()}
        # The lead that best divides wins from losses, so that one stray lead does not move it.
        reach = int(np.argmax(np.cumsum([0, *np.where(better[scored, measure.index], 1, -1)])))
        hours = float(pairs.lead_hours[scored[reach - 1]]) if reach else 0.0
        found.append(
            Finding(
                measure,
                when=lead(pairs.lead_hours[at], pairs.hourly),
                error=cell["mae"] / measure.unit.factor,
                against_persistence=cell["skill_persistence"],
                against_climatology=cell["skill_climatology"],
                coverage=cell.get("coverage", np.nan),
                reach_hours=hours,
                reach=lead(hours, pairs.hourly),
                judged=_days(evaluation) >= LEAST_DAYS,
                throughout=reach == len(scored),
                unproven=bool(
                    mean(scores["skill_climatology"][scored[reach:], measure.index] >= 2 * LEAST_SKILL) > 0.5
                ),
            )
        )
    return found


def _days(evaluation: Evaluation) -> int:
    return len(np.unique(evaluation.pairs.issued.tz_localize(None).normalize()))


def basis(evaluation: Evaluation) -> str:
    """Where the scored forecasts came from."""
    folds, kind = len(evaluation.folds) - 1, evaluation.scheme or evaluation.command
    return _BASIS["alone" if (kind, folds) == ("train", 1) else kind].format(folds=folds)


def remarks(evaluation: Evaluation, shown: list[Measure]) -> list[str]:
    """What goes with the verdict, the alarms aside."""
    days = _days(evaluation)
    found = [*_beside_guidance(evaluation, shown), *_reassurance(evaluation)]
    if days < FEW_DAYS:
        found.append(f"These scores are rough, since the forecasts were issued on only {lead(24 * days, False)}.")
    return found


def _beside_guidance(evaluation: Evaluation, shown: list[Measure]) -> list[str]:
    """How weatherbp fared against raw guidance, on the values that both forecast."""
    pairs, parts = evaluation.pairs, []
    if GUIDANCE not in pairs.medians:
        return []
    raw, ours = (mean(pairs.guided_errors(method).reshape(-1, len(pairs.variables))) for method in (GUIDANCE, OURS))
    for measure in (measure for measure in shown if np.isfinite(raw[measure.index])):
        errors = (measure.cell(measure.errors(error)) for error in (ours, raw))
        parts.append(f"{measure.label} {' against '.join(errors)} {measure.unit.symbol}")
    return [f"Mean error beside that of the raw guidance, where there was some: {'; '.join(parts)}."] if parts else []


def alarms(evaluation: Evaluation) -> list[str]:
    """That random folds flatter, or for each variable whose errors have drifted, the period in which they did most."""
    if evaluation.scheme == "random":
        return [OPTIMISTIC]
    drifts = sorted((drift for drift in evaluation.drift if drift.drifted), key=lambda drift: drift.ratio)
    return [
        f"{VARIABLES[drift.variable].label.capitalize()} errors have drifted: over {drift.period} they were "
        f"{drift.ratio:.1f} times what training promised (99% interval {drift.low:.1f} to {drift.high:.1f}). "
        "Unless the weather was unusual, check the sensor and its siting, then train again."
        for drift in {drift.variable: drift for drift in drifts}.values()
    ]


def _reassurance(evaluation: Evaluation) -> list[str]:
    """What can be said of the promise when no alarm is raised."""
    if not evaluation.drift or alarms(evaluation):
        return []
    whole = [drift for drift in evaluation.drift if drift.period == evaluation.drift[0].period]
    ratios = ", ".join(f"{VARIABLES[drift.variable].label} {drift.ratio:.2f}" for drift in whole)
    if all(np.isnan(drift.low) for drift in whole):
        return [f"Errors as a multiple of what training promised: {ratios}. The period is too short to judge them."]
    close = all(drift.ratio <= TOLERANCE for drift in evaluation.drift)
    judgement = "in line with" if close else "within sampling noise of"
    return [f"Errors are {judgement} what training promised; as a multiple of it: {ratios}."]


def training_remarks(evaluation: Evaluation, settings: Settings) -> list[str]:
    """Which rule stopped each network, and what the first of them has to add."""
    logs = evaluation.logs
    if not logs:
        return [f"The method is {settings.method}."] if evaluation.command != "verify" else []
    if not (settings.training.stop_error or settings.training.stop_gradient or settings.training.patience):
        return [f"Training ran to the epoch limit of {settings.training.epochs}, as planned.", *logs[0].remarks()]
    parts = []
    for rule, networks in Counter(log.stopped_by for log in logs).most_common():
        epochs = sorted({len(log.training_error) - 1 for log in logs if log.stopped_by == rule})
        span = f"{epochs[0]} to {epochs[-1]}" if len(epochs) > 1 else str(epochs[0])
        which = f" ({networks} of {len(logs)} networks)" if len(logs) > 1 else ""
        parts.append(f"by the {rule} after {span} epoch{'' if span == '1' else 's'}{which}")
    return [f"Training was stopped {', and '.join(parts)}.", *logs[0].remarks()]
