"""Several entries cross-validated on the same folds, and scored on the same cases beside the baselines.

Each entry is trained just as its settings say, with its own lags, horizon and targets. It is scored on the leads and
targets that all have, and the gap beside a fold is that of the longest horizon.
"""

import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import cached_property, partial
from itertools import combinations, product
from typing import NamedTuple

import numpy as np
import pandas as pd
from msgspec import structs

from weatherbp import pipeline
from weatherbp.errors import ConfigError, DataError, WeatherbpError
from weatherbp.features.spec import FeatureSpec, plan
from weatherbp.models.fitting import Progress
from weatherbp.parallel import usable_cores
from weatherbp.postprocess import ExtendedRecord
from weatherbp.settings import Settings
from weatherbp.stations import Record
from weatherbp.text import first_few
from weatherbp.variables import RAIN, VARIABLES
from weatherbp.verification import bootstrap, folds, scores, significance, trials
from weatherbp.verification.evaluation import Evaluation
from weatherbp.verification.pairs import BASELINES, OURS, MatchedPairs, main_score

BAND = (0.1, 0.9)  # Every entry's band is scored at these levels, whatever quantiles it would write.
ALL_LEADS = "all"
# What `pipeline.gather` goes by, beyond the settings that all entries share.
_READ_BY = ("targets", "inputs", "guidance", "guidance_delay", "nearby", "provider", "store")


class _Fit(NamedTuple):
    """One entry on one fold. Times are those of one core, in seconds."""

    pairs: MatchedPairs
    training_time: float
    forecasting_time: float
    builtin: bool
    remarks: tuple[str, ...]


@dataclass(frozen=True)
class Result:
    """How one entry or baseline did. Its own forecasts go by the name OURS in `evaluation`.

    - `training_seconds` is the median time of a fold's training, and `forecast_ms` that of one forecast among many.
    - `builtin` says whether the built-in model, which has learnt from other stations, is blended in.
    - `outside` names what else it knows: `guidance`, `nearby` or both.
    """

    evaluation: Evaluation
    settings: Settings | None = None
    training_seconds: float = np.nan
    forecast_ms: float = np.nan
    builtin: bool = False
    outside: tuple[str, ...] = ()


@dataclass(frozen=True)
class Comparison:
    """`results` are by label, with the baselines last. `failures` say why an entry could not be trained.

    - `unscored` are the variables that only some entries forecast.
    - `lead` is the position of the one lead that `table` gives, or None for the mean over all.
    """

    record: Record
    settings: Settings
    results: dict[str, Result]
    failures: dict[str, str]
    horizons_differ: bool
    unscored: list[str]
    notices: tuple[str, ...]
    lead: int | None = None

    @property
    def pairs(self) -> MatchedPairs:
        """The cases that all were scored on."""
        return self.results[BASELINES[0]].evaluation.pairs

    @property
    def leads(self) -> slice:
        """The leads that `table` is the mean of."""
        return slice(None) if self.lead is None else slice(self.lead, self.lead + 1)

    @property
    def lead_hours(self) -> float | str:
        """What `table` has in the column of this name."""
        return ALL_LEADS if self.lead is None else self.pairs.lead_hours[self.lead]

    def scores(self) -> pd.DataFrame:
        """One row per fold, entry, variable and lead, with the columns that `crossval` gives."""
        frames = [(label, result.evaluation.frame()) for label, result in self.results.items()]
        return pd.concat([one[one.method == OURS].assign(method=label) for label, one in frames], ignore_index=True)

    @cached_property
    def differences(self) -> pd.DataFrame:
        """The test of every pair of entries, for each variable's main score and rain's Brier score.

        `difference` is the score of `method` minus that of `against`, over all leads and then at each. `p_holm` is
        adjusted for the number of pairs that share a variable, score and lead.
        """
        leads = [ALL_LEADS, *self.pairs.lead_hours]
        matches = list(combinations(self.results, 2))
        frames = []
        for variable, score, counts, sums in self._losses_by_block():
            test = partial(significance.difference, root=score == "rmse")
            overall = [test(sums[a][:, None], sums[b][:, None], counts[:, None]) for a, b in matches]
            by_lead = [test(sums[a][..., None], sums[b][..., None], counts[..., None]) for a, b in matches]
            value, low, high, p = np.concatenate([overall, by_lead], axis=2).swapaxes(0, 1)
            frame = pd.DataFrame(
                [(*match, variable, score, lead) for match, lead in product(matches, leads)],
                columns=["method", "against", "variable", "score", "lead_hours"],
            )
            found = {"difference": value, "low": low, "high": high, "p": p, "p_holm": significance.holm(p)}
            frames.append(frame.assign(**{name: values.ravel() for name, values in found.items()}))
        return pd.concat(frames).dropna(subset="difference").reset_index(drop=True)

    def between(self, variable: str, score: str) -> pd.DataFrame:
        """The `differences` at the lead of `table`, by `method` and `against`, with each pair both ways round."""
        tests = self.differences
        tests = tests[(tests.variable == variable) & (tests.score == score) & (tests.lead_hours == self.lead_hours)]
        turned = tests.rename(columns={"method": "against", "against": "method"})
        turned = turned.assign(difference=-tests.difference, low=-tests.high, high=-tests.low)
        return pd.concat([tests, turned]).set_index(["method", "against"])[["difference", "low", "high", "p", "p_holm"]]

    @cached_property
    def table(self) -> pd.DataFrame:
        """For each variable, the entries from best to worst by its main `score`, and how far each is behind the best.

        Rain is ranked a second time, by the Brier score of a wet step.
        """
        parts = []
        for variable, score in self.differences[["variable", "score"]].drop_duplicates().itertuples(index=False):
            rows = pd.DataFrame([self._row(label, variable, score) for label in self.results])
            rows = rows.dropna(subset=score).sort_values(score, kind="stable")
            if len(rows):  # One lead may have no cases, as in a record of readings every other day.
                behind = self.between(variable, score).xs(rows.method.iloc[0], level="against")
                parts.append(rows.join(behind.rename(columns={"difference": "behind_best"}), on="method"))
        if not parts:
            raise DataError(f"{self.record.name} has no two readings so far apart as this lead; choose another --lead.")
        table = pd.concat(parts, ignore_index=True)
        return table.assign(scheme=self.results[BASELINES[0]].evaluation.scheme_label)

    def _row(self, label: str, variable: str, score: str) -> dict[str, object]:
        result = self.results[label]
        index = self.pairs.variables.index(variable)
        by_lead = {name: values[0, self.leads, index] for name, values in result.evaluation.scores[OURS].items()}
        names = ["mae", "rmse", "bias", "q2", "coverage", "pinball", "brier"]
        means = {name: float(scores.mean(by_lead[name])) if name in by_lead else np.nan for name in names}
        return {
            "method": label,
            "variable": variable,
            "score": score,
            "lead_hours": self.lead_hours,
            "builtin": result.builtin,
            "n": by_lead["n"].sum(),
            **means,
            "training_seconds": result.training_seconds,
            "forecast_ms": result.forecast_ms,
        }

    def _losses_by_block(self) -> Iterator[tuple[str, str, np.ndarray, dict[str, np.ndarray]]]:
        """Each variable and score, with the number of cases and each entry's summed losses, all (block, lead).

        A variable that never changed, such as the rain of a dry spell, has nothing to rank by and is left out.
        """
        pairs = self.pairs
        starts = pairs.block_starts
        own = {label: result.evaluation.pairs for label, result in self.results.items()}
        counts = bootstrap.by_block(~np.isnan(pairs.observed), starts)
        sums = {label: bootstrap.by_block(one.losses(), starts) for label, one in own.items()}
        for index, variable in enumerate(pairs.variables):
            if not _varies(pairs.observed[..., index]):
                continue
            yield variable, main_score(variable), counts[..., index], {name: sums[name][..., index] for name in own}
            if variable == RAIN and all(one.wet_chances for one in own.values()):
                briers = {name: bootstrap.by_block(one.wet_step_losses(), starts) for name, one in own.items()}
                yield variable, "brier", counts[..., index], briers


def gather_each(entries: Mapping[str, Settings], gather: Callable[[Settings], Record]) -> dict[str, Record]:
    """Each entry's record, read once for all that would read it alike."""
    read: dict[str, Record] = {}
    records = {}
    for label, settings in entries.items():
        key = repr([getattr(settings, name) for name in _READ_BY])
        if key not in read:
            read[key] = gather(settings)
        records[label] = read[key]
    return records


def compare(
    entries: Mapping[str, Settings],
    records: Mapping[str, Record],
    lead: timedelta | None = None,
    progress: Progress | None = None,
) -> Comparison:
    """Cross-validate what `entries.labelled_settings` gave, on what `gather_each` gave. `progress` counts the fits."""
    first = next(iter(entries))
    settings = entries[first]
    record = records[first]
    specs = _specs(entries, records)
    scored = _in_common(specs)
    position = None if lead is None else trials.lead_position(lead, scored)
    longest = structs.replace(scored, horizon=max(spec.horizon for spec in specs.values()))
    all_folds = folds.split(record, longest, settings)
    rows = folds.scored_rows(all_folds, record, scored)

    jobs = list(product(entries, range(len(all_folds))))
    tasks = (
        partial(_fit, structs.replace(entries[label], jobs=1), records[label], all_folds[fold], rows[fold], scored)
        for label, fold in jobs
    )
    fits: dict[str, list[_Fit]] = {label: [] for label in entries}
    failures: dict[str, str] = {}
    for done, fit in enumerate(trials.in_processes(tasks, min(settings.jobs or usable_cores(), len(jobs)))):
        label = jobs[done][0]
        if isinstance(fit, str):
            failures.setdefault(label, fit)
        else:
            fits[label].append(fit)
        if progress:
            progress(done + 1, len(jobs))
    fits = {label: own for label, own in fits.items() if label not in failures}
    if not fits:
        raise ConfigError(f"No entry could be trained. {first}: {failures[first]}")

    pairs = {label: MatchedPairs.join([fit.pairs for fit in own], scored.targets) for label, own in fits.items()}
    by_fold = [trials.baseline_pairs(settings, record, *one, scored) for one in zip(all_folds, rows, strict=True)]
    pairs |= {name: MatchedPairs.join([one[name] for one in by_fold], scored.targets) for name in BASELINES}
    results = {label: Result(one) for label, one in _evaluations(pairs, record, settings).items()}
    for label, own in fits.items():
        extended = ExtendedRecord.of(records[label])
        results[label] = replace(
            results[label],
            settings=entries[label],
            training_seconds=float(np.median([fit.training_time for fit in own])),
            forecast_ms=1000 * float(np.median([fit.forecasting_time / len(fit.pairs.rows) for fit in own])),
            builtin=any(fit.builtin for fit in own),
            outside=tuple(name for name in ("guidance", "nearby") if getattr(extended, name)),
        )
    notices = folds.gap_notices(longest, settings)
    for label, own in fits.items():
        notices += [f"{label}: {remark}" for remark in dict.fromkeys(one for fit in own for one in fit.remarks)]
    targets = dict.fromkeys(column for spec in specs.values() for column in spec.targets)
    return Comparison(
        record=record,
        settings=settings,
        results=results,
        failures=failures,
        horizons_differ=longest.horizon > scored.horizon,
        unscored=[column for column in targets if column not in scored.targets],
        notices=tuple(notices),
        lead=position,
    )


def _specs(entries: Mapping[str, Settings], records: Mapping[str, Record]) -> dict[str, FeatureSpec]:
    first = next(iter(records))
    specs = {}
    for label, record in records.items():
        if not record.table.index.equals(records[first].table.index):
            raise DataError(
                f"The columns that {first} and {label} read from {record.name} cover different times, so they cannot "
                "share folds; give both the same columns, as in --set 'inputs=[temperature, humidity]'."
            )
        pipeline.require_enough(record)
        try:
            specs[label] = plan(record.table, record.origin.step_seconds, entries[label])
        except WeatherbpError as error:
            raise type(error)(f"{label}: {error}") from None
    return specs


def _in_common(specs: Mapping[str, FeatureSpec]) -> FeatureSpec:
    """The first specification, cut to the leads and targets that all have."""
    first = next(iter(specs.values()))
    shared = set(first.targets).intersection(*(spec.targets for spec in specs.values()))
    if not shared:
        each = "; ".join(f"{label} has {_names(spec.targets)}" for label, spec in specs.items())
        raise ConfigError(f"No variable is forecast by every entry: {each}. Give all one with --set targets=NAME.")
    return structs.replace(
        first,
        horizon=min(spec.horizon for spec in specs.values()),
        variables=[column for column in first.variables if column in shared],
        other_targets=[column for column in first.other_targets if column in shared],
    )


def _names(columns: list[str]) -> str:
    return first_few([VARIABLES[column].label for column in columns], 8)


def _fit(settings: Settings, record: Record, fold: folds.Fold, rows: np.ndarray, scored: FeatureSpec) -> _Fit | str:
    """An entry's forecasts of one fold, or why its settings cannot be trained."""
    started = time.process_time()
    try:
        trained = fold.train(record, settings)
    except ConfigError as error:
        return str(error)
    training_time = time.process_time() - started
    model = trained.model
    logs = [*model.forecaster.logs, *model.forecaster.rain_logs]
    remarks = (*trained.held_out.notices, *(log.trouble for log in logs if log.trouble))
    del trained  # It holds the training cases, which are large.
    started = time.process_time()
    pairs = trials.model_pairs(model, record, fold, rows, scored, BAND)
    return _Fit(pairs, training_time, time.process_time() - started, model.forecaster.pretrained is not None, remarks)


def _varies(values: np.ndarray) -> bool:
    return bool(np.fmax.reduce(values, axis=None) > np.fmin.reduce(values, axis=None))


def _evaluations(pairs: Mapping[str, MatchedPairs], record: Record, settings: Settings) -> dict[str, Evaluation]:
    """Each one's pairs beside the baselines', without any value that one of them has no forecast for."""
    unscored = np.logical_or.reduce([np.isnan(one.observed) for one in pairs.values()])
    observed = np.where(unscored, np.nan, pairs[BASELINES[0]].observed)
    if not any(map(_varies, observed.T)):
        raise DataError(f"The readings of {record.name} that can be scored never change; check the file and targets.")
    baselines = {name: pairs[name].forecasts[OURS] for name in BASELINES}
    evaluations = {}
    for label, own in pairs.items():
        matched = replace(own, observed=observed, forecasts={OURS: own.forecasts[OURS]} | baselines)
        evaluations[label] = Evaluation("crossval", matched, settings.crossval.scheme)
    return evaluations
