"""What an evaluation comes to, in plain words."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np

from weatherbp.reports.language import Phrases
from weatherbp.reports.scorecard.tables import ScoredVariable, scorecard_words
from weatherbp.settings import Language, Settings
from weatherbp.text import capitalised
from weatherbp.verification.drift import TOLERANCE
from weatherbp.verification.evaluation import Evaluation
from weatherbp.verification.pairs import OURS
from weatherbp.verification.scores import ratio

LEAST_SKILL = 0.02  # A smaller gain over climatology is too slight to claim.
LEAST_DAYS = 7  # With forecasts from fewer days, one spell of weather decides, so methods are not compared.
FEW_DAYS = 30  # With forecasts from fewer days, a handful of spells decide, so the scores are called rough.


@dataclass(frozen=True)
class Verdict:
    """How one variable fared. The scores are for `lead`, the one nearest to a day, and `error` is in the shown unit."""

    variable: ScoredVariable
    lead: str
    is_tomorrow: bool  # whether that lead is exactly a day
    only_lead: bool  # whether no other lead was scored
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
        variable = self.variable
        words = variable.words
        subject = words("tomorrows" if self.is_tomorrow else "ahead", label=variable.label, lead=self.lead)
        text = words(f"typical_{variable.score}", subject=subject, amount=variable.amount(self.error))
        if self.too_early:
            return words("too_early", text=text)
        gain = self.skill_persistence
        if abs(gain) >= 0.005:  # A smaller one would be written as 0%.
            text = words("better" if gain > 0 else "worse", text=text, share=words.percent(abs(gain)))
        if self.skilful_throughout:
            return words("beats" if self.only_lead else "beats_throughout", text=text, lead=self.skilful_lead)
        rest = words("may_be_chance" if self.unproven_gain else "no_better")
        return words("beyond" if self.skilful_hours else "never", text=text, lead=self.skilful_lead, rest=rest)

    @property
    def skilful_span(self) -> str:
        """The leads at which it beats climatology, in a few words."""
        words = self.variable.words
        if self.too_early:
            return words("span_unknown")
        if not self.skilful_hours:
            return words("span_none")
        return (
            words("span_all", lead=self.skilful_lead)
            if self.skilful_throughout and not self.only_lead
            else self.skilful_lead
        )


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
        lead=variable.words.lead(hours[tomorrow], pairs.hourly),
        is_tomorrow=bool(hours[tomorrow] == 24),
        only_lead=len(hours) == 1,
        error=float(scores[variable.score][tomorrow]) / variable.unit.factor,
        skill_persistence=float(scores["skill_persistence"][tomorrow]),
        skill_climatology=float(skill[tomorrow]),
        coverage=float(scores["coverage"][tomorrow]) if pairs.band else np.nan,
        brier_skill=float(brier_skill),
        skilful_hours=skilful_hours,
        skilful_lead=variable.words.lead(skilful_hours, pairs.hourly),
        skilful_throughout=skilful_count == len(hours),
        unproven_gain=bool(well_ahead_later.sum() > len(well_ahead_later) / 2),
        too_early=_issue_days(evaluation) < LEAST_DAYS,
    )


def _issue_days(evaluation: Evaluation) -> int:
    return len(np.unique(evaluation.tomorrow.issued.tz_localize(None).normalize()))


def design(evaluation: Evaluation, words: Phrases) -> str:
    """Where the scored forecasts came from."""
    folds = len(evaluation.folds) - 1
    kind = evaluation.scheme or evaluation.command
    if kind == "train" and folds == 1:
        kind = "train_one_fold"
    return words(f"design_{kind}", folds=folds)


def alarms(evaluation: Evaluation, language: Language = "en") -> list[str]:
    """A warning that random folds flatter, or one for each variable that has drifted, naming its worst period."""
    words = scorecard_words(language)
    if evaluation.scheme == "random":
        return [words("optimistic_alarm")]
    drifted = [drift for drift in evaluation.drift if drift.drifted]
    drifted.sort(key=lambda drift: drift.ratio)
    worst = {drift.variable: drift for drift in drifted}  # A later, larger ratio replaces an earlier one.
    found = []
    for variable, drift in worst.items():
        figures = {name: words.number(getattr(drift, name), ".1f") for name in ("ratio", "low", "high")}
        period = words.translated(drift.period)
        found.append(capitalised(words("drifted", label=words.label(variable), period=period, **figures)))
    return found


def remarks(evaluation: Evaluation, words: Phrases) -> list[str]:
    """What goes with the verdict, the alarms aside."""
    found = _against_expected_mae(evaluation, words)
    days = _issue_days(evaluation)
    if days < FEW_DAYS:
        found.append(words("rough", days=words.counted(days, "day")))
    return found


def _against_expected_mae(evaluation: Evaluation, words: Phrases) -> list[str]:
    """How the errors compare with the MAE expected from training, when no alarm is raised."""
    if not evaluation.drift or alarms(evaluation):
        return []
    whole_period = [drift for drift in evaluation.drift if drift.period == evaluation.drift[0].period]
    ratios = words("comma").join(f"{words.label(drift.variable)} {words.number(drift.ratio)}" for drift in whole_period)
    if all(np.isnan(drift.low) for drift in whole_period):
        return [words("expected_unjudged", ratios=ratios)]
    close = all(drift.ratio <= TOLERANCE for drift in evaluation.drift)
    return [words("expected_in_line" if close else "expected_within_noise", ratios=ratios)]


def training_remarks(evaluation: Evaluation, settings: Settings, words: Phrases) -> list[str]:
    """Which rule stopped each network, and what the first network's log has to add."""
    logs = evaluation.logs or evaluation.rain_logs
    training = settings.training
    if not logs:
        return [] if evaluation.command == "verify" else [words("the_method", method=settings.method)]
    unusual = [_translated_remark(remark, words) for remark in logs[0].remarks()]
    if not (training.stop_error or training.stop_gradient or training.patience):
        return [words("ran_to_limit", epochs=len(logs[0].training_error) - 1), *unusual]
    parts = []
    for rule, count in Counter(log.stopped_by for log in logs).most_common():
        epochs = sorted({len(log.training_error) - 1 for log in logs if log.stopped_by == rule})
        span = words.counted(epochs[-1], "epoch")
        if len(epochs) > 1:
            span = words("from_to", first=epochs[0], last=span)
        part = words("by_rule", rule=words.term("stopping_rules", rule), span=span)
        parts.append(words("of_networks", part=part, count=count, total=len(logs)) if len(logs) > 1 else part)
    return [words("stopped", parts=words("and_then").join(parts)), *unusual]


def _translated_remark(remark: str, words: Phrases) -> str:
    """The remark of the evidence has a varying number of sentences, which are translated one by one."""
    if remark.startswith("The evidence"):
        return " ".join(map(words.translated, re.split(r"(?<=\.) ", remark)))
    return words.translated(remark)
