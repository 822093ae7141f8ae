"""What an evaluation comes to, in plain words."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from weatherbp.reports.scorecard.tables import ScoredVariable, counted, lead_text
from weatherbp.settings import Settings
from weatherbp.text import capitalised, percent
from weatherbp.variables import VARIABLES
from weatherbp.verification.drift import TOLERANCE
from weatherbp.verification.evaluation import Evaluation
from weatherbp.verification.pairs import GUIDANCE, OURS
from weatherbp.verification.scores import mean, ratio

LEAST_SKILL = 0.02  # A smaller gain over climatology is too slight to claim.
LEAST_DAYS = 7  # With forecasts from fewer days, one spell of weather decides, so methods are not compared.
FEW_DAYS = 30  # With forecasts from fewer days, a handful of spells decide, so the scores are called rough.
OPTIMISTIC = (
    "Optimistic: with random folds each scored time's neighbours were in the training data, so real forecasts "
    "will do worse than these figures. Use the blocked scheme to judge a model."
)
_DESIGNS = {
    "train": "Out-of-sample scores: each forecast is from the one ensemble member that was not fitted on its stretch "
    "of the record. The whole ensemble usually does a little better.",
    "train_one_fold": "Out-of-sample scores: the model was fitted without a quarter of the record, and these are "
    "its forecasts for that quarter. crossval scores the whole record.",
    "blocked": "Blocked cross-validation in {folds} folds: each stretch of the record was forecast by a model fitted "
    "without it and without a gap on each side.",
    "rolling": "Rolling cross-validation in {folds} folds: each stretch of the record was forecast by a model fitted "
    "only on what came before it.",
    "random": "Random cross-validation in {folds} folds (optimistic): issue times were assigned to folds at random.",
    "verify": "Forecasts as they were issued, scored against what was then observed.",
}


@dataclass(frozen=True)
class Verdict:
    """How one variable fared. The scores are for `lead`, the one nearest to a day, and `error` is in the shown unit."""

    variable: ScoredVariable
    lead: str
    error: float
    skill_persistence: float
    skill_climatology: float
    coverage: float
    brier_skill: float  # that of the chance of a wet step, against climatology
    skilful_hours: float  # the lead up to which it beats climatology
    skilful_lead: str  # the same lead in words
    skilful_throughout: bool
    unproven_gain: bool  # whether it is well ahead beyond that lead, but on too little data to tell
    too_early: bool  # whether there are too few days to compare methods at all

    @property
    def sentence(self) -> str:
        label = self.variable.label
        subject = f"Tomorrow's {label}" if self.lead in ("24 hours", "1 day") else f"{self.lead} ahead, {label}"
        amount = self.variable.amount(self.error)
        text = f"{subject} is typically within {amount}"
        if self.variable.score == "rmse":
            text = f"{subject} amount has an RMSE per step of {amount}"
        if self.too_early:
            return f"{text} so far; it is too early to compare it with other methods."
        gain = self.skill_persistence
        if abs(gain) >= 0.005:  # A smaller one would be written as 0%.
            text += f", {percent(abs(gain))} {'better' if gain > 0 else 'worse'} than assuming it repeats"
        if self.skilful_throughout:
            return f"{text}; it beats climatology all the way to {self.skilful_lead}."
        rest = "its gain over climatology may be chance" if self.unproven_gain else "it is no better than climatology"
        return f"{text}; beyond {self.skilful_lead} {rest}." if self.skilful_hours else f"{text}; {rest}."


def verdicts(evaluation: Evaluation, variables: list[ScoredVariable]) -> list[Verdict]:
    """One for each variable that had anything to score."""
    counts = evaluation.pooled("n")
    return [_verdict(evaluation, variable) for variable in variables if counts[:, variable.index].any()]


def _verdict(evaluation: Evaluation, variable: ScoredVariable) -> Verdict:
    pairs = evaluation.pairs
    scored = evaluation.pooled("n")[:, variable.index] > 0
    hours = pairs.lead_hours[scored]
    scores = {name: evaluation.pooled(name)[scored, variable.index] for name in evaluation.scores[OURS]}
    tomorrow = np.abs(hours - 24).argmin()

    skill = scores["skill_climatology"]
    wins = skill >= LEAST_SKILL
    if evaluation.skill_by_lead:
        may_be_chance = evaluation.skill_by_lead.low[scored, variable.index] <= 0
        wins &= ~may_be_chance
    # The skilful leads end where wins are furthest ahead of losses, so that one stray lead does not move the end.
    running_balance = np.cumsum([0, *np.where(wins, 1, -1)])
    skilful_count = int(running_balance.argmax())
    skilful_hours = float(hours[skilful_count - 1]) if skilful_count else 0.0
    well_ahead_later = skill[skilful_count:] >= 2 * LEAST_SKILL

    brier_skill = np.nan
    if pairs.wet_chances:
        usual_brier = evaluation.pooled("brier", "climatology")[scored, variable.index]
        brier_skill = 1 - ratio(scores["brier"], usual_brier)[tomorrow]

    return Verdict(
        variable,
        lead=lead_text(hours[tomorrow], pairs.hourly),
        error=float(scores[variable.score][tomorrow]) / variable.unit.factor,
        skill_persistence=float(scores["skill_persistence"][tomorrow]),
        skill_climatology=float(skill[tomorrow]),
        coverage=float(scores["coverage"][tomorrow]) if pairs.band else np.nan,
        brier_skill=float(brier_skill),
        skilful_hours=skilful_hours,
        skilful_lead=lead_text(skilful_hours, pairs.hourly),
        skilful_throughout=skilful_count == len(hours),
        unproven_gain=bool(well_ahead_later.sum() > len(well_ahead_later) / 2),
        too_early=_issue_days(evaluation) < LEAST_DAYS,
    )


def _issue_days(evaluation: Evaluation) -> int:
    return len(np.unique(evaluation.pairs.issued.tz_localize(None).normalize()))


def design(evaluation: Evaluation) -> str:
    """Where the scored forecasts came from."""
    folds = len(evaluation.folds) - 1
    kind = evaluation.scheme or evaluation.command
    if kind == "train" and folds == 1:
        kind = "train_one_fold"
    return _DESIGNS[kind].format(folds=folds)


def alarms(evaluation: Evaluation) -> list[str]:
    """A warning that random folds flatter, or one for each variable that has drifted, naming its worst period."""
    if evaluation.scheme == "random":
        return [OPTIMISTIC]
    drifted = [drift for drift in evaluation.drift if drift.drifted]
    drifted.sort(key=lambda drift: drift.ratio)
    worst = {drift.variable: drift for drift in drifted}  # A later, larger ratio replaces an earlier one.
    return [
        f"{capitalised(VARIABLES[variable].label)} errors have drifted: over {drift.period} they were "
        f"{drift.ratio:.1f} times the expected MAE (99% interval {drift.low:.1f} to {drift.high:.1f}). "
        "Unless the weather was unusual, check the sensor and its siting, then train again."
        for variable, drift in worst.items()
    ]


def remarks(evaluation: Evaluation, variables: list[ScoredVariable]) -> list[str]:
    """What goes with the verdict, the alarms aside."""
    found = [*_against_guidance(evaluation, variables), *_against_expected_mae(evaluation)]
    days = _issue_days(evaluation)
    if days < FEW_DAYS:
        found.append(f"These scores are rough, since the forecasts were issued on only {counted(days, 'day')}.")
    return found


def _against_guidance(evaluation: Evaluation, variables: list[ScoredVariable]) -> list[str]:
    """How weatherbp fared against raw guidance, on the values that both forecast."""
    pairs = evaluation.pairs
    if GUIDANCE not in pairs.forecasts:
        return []
    our_mae = mean(pairs.guided_losses(OURS).reshape(-1, len(pairs.variables)))
    raw_mae = mean(pairs.guided_losses(GUIDANCE).reshape(-1, len(pairs.variables)))
    parts = [
        f"{variable.label} {variable.format(variable.errors(our_mae))} "
        f"against {variable.format(variable.errors(raw_mae))} {variable.unit.symbol}".strip()
        for variable in variables
        if np.isfinite(raw_mae[variable.index])
    ]
    return [f"Mean error beside that of the raw guidance, where there was some: {'; '.join(parts)}."] if parts else []


def _against_expected_mae(evaluation: Evaluation) -> list[str]:
    """How the errors compare with the MAE expected from training, when no alarm is raised."""
    if not evaluation.drift or alarms(evaluation):
        return []
    whole_period = [drift for drift in evaluation.drift if drift.period == evaluation.drift[0].period]
    ratios = ", ".join(f"{VARIABLES[drift.variable].label} {drift.ratio:.2f}" for drift in whole_period)
    if all(np.isnan(drift.low) for drift in whole_period):
        return [f"Errors as a multiple of the expected MAE: {ratios}. The period is too short to judge them."]
    close = all(drift.ratio <= TOLERANCE for drift in evaluation.drift)
    judgement = "in line with" if close else "within sampling noise of"
    return [f"Errors are {judgement} the expected MAE; as a multiple of it: {ratios}."]


def training_remarks(evaluation: Evaluation, settings: Settings) -> list[str]:
    """Which rule stopped each network, and what the first network's log has to add."""
    logs = evaluation.logs
    training = settings.training
    if not logs:
        return [] if evaluation.command == "verify" else [f"The method is {settings.method}."]
    if not (training.stop_error or training.stop_gradient or training.patience):
        return [f"Training ran to the epoch limit of {training.epochs}, as planned.", *logs[0].remarks()]
    parts = []
    for rule, count in Counter(log.stopped_by for log in logs).most_common():
        epochs = sorted({len(log.training_error) - 1 for log in logs if log.stopped_by == rule})
        span = f"{epochs[0]} to {epochs[-1]}" if len(epochs) > 1 else str(epochs[0])
        share = f" ({count} of {len(logs)} networks)" if len(logs) > 1 else ""
        parts.append(f"by the {rule} after {span} epoch{'' if span == '1' else 's'}{share}")
    return [f"Training was stopped {', and '.join(parts)}.", *logs[0].remarks()]
