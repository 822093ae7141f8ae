"""What tuning found, as text and as a report."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from weatherbp.models.rain import chosen_method
from weatherbp.reports.charts import Axis, Chart, Style, Text
from weatherbp.reports.experiments import Part, Report, error_text
from weatherbp.reports.language import Phrases
from weatherbp.reports.scorecard.drawing import HELD_OUT_LINE, TRAINING_LINE
from weatherbp.reports.scorecard.section import Section
from weatherbp.reports.scorecard.tables import brier_scores, scored_variables, varying_events
from weatherbp.reports.tables import Column, Table
from weatherbp.stations import Record
from weatherbp.text import ABSENT
from weatherbp.variables import HOUR, RAIN, WIND_DIRECTION
from weatherbp.verification import scores
from weatherbp.verification.entries import as_pairs, as_written
from weatherbp.verification.tuning import GIVEN, HIDDEN, WINNER, Candidate, Score, Tuning

TRIALS = "trials.csv"
MOST_TICKS = 8  # More labels would overlap on a phone's screen.

Named = Sequence[tuple[str, Candidate]]


class _Writer:
    """The sentences, tables and charts of one search, in the language and the units of its settings."""

    def __init__(self, tuning: Tuning) -> None:
        settings = tuning.settings
        self.tuning = tuning
        self.words = Phrases(settings.language, "scorecard", "tuning")
        self.variables = scored_variables(tuning.variables, settings.units, settings.language)
        self.main = self.variables[tuning.aim.variable or 0]
        self.is_of_one = tuning.aim.variable is not None or len(self.variables) == 1  # Q² is then `main`'s alone.
        self.error_name = self.main.score.upper()

    def name(self, key: str) -> str:
        """What a setting is called."""
        return self.words.term("settings", key)

    def error(self, score: Score) -> str:
        return error_text(score.error[self.main.index], self.main)

    def lead(self) -> str:
        """The lead that is aimed at, or nothing."""
        lead = self.tuning.settings.tune.lead
        if lead is None:
            return ""
        return self.words("at_lead", lead=self.words.lead(lead.total_seconds() / HOUR, hourly=bool(lead.seconds)))

    def design(self) -> list[str]:
        tuning = self.tuning
        words = self.words
        leads = self.lead() or words("mean_of_leads")
        in_unit = words("in_unit", unit=self.main.unit.symbol) if self.main.unit.symbol else ""
        lines = [
            words("design", folds=tuning.settings.tune.folds, date=words.date(tuning.test_span[0]), leads=leads),
            words(
                "of_one" if self.is_of_one else "of_all",
                score=self.error_name,
                variable=self.main.label + in_unit,
            ),
        ]
        if self.main.column == WIND_DIRECTION:
            lines.append(words("fixed_direction"))
        elif self.main.column == RAIN and not chosen_method(self.tuning.given_settings):
            lines.append(words("own_rain_network"))
        return lines

    def candidate_table(self, title: str, named: Named, notes: Sequence[str] = ()) -> Table:
        words = self.words
        rows = []
        failures = []
        for name, candidate in named:
            if candidate.training and candidate.held_out:
                both = (candidate.training, candidate.held_out)
                q2s = [words.number(score.q2, "z.4f") for score in both]
                mark = words("best") if self.tuning.is_winner(candidate) else ""
                rows.append([name, *map(self.error, both), *q2s, words.number(candidate.seconds), mark])
            else:
                rows.append([name, *[ABSENT] * 5, words("failed")])
                failures.append(words("why_failed", name=name, reason=candidate.failure))
        scored = [words(part, score=score) for score in (self.error_name, "Q²") for part in ("training", "held_out")]
        return replace(Table.from_rows([title, *scored, "s", ""], rows), notes=[*failures, *notes])

    def sweep_table(self, key: str) -> Table:
        named = [(self.value_text(candidate, key), candidate) for candidate in self.tuning.sweeps[key]]
        notes = [self.why_growth_ended(key)] if key == self.tuning.size_key else []
        return self.candidate_table(self.name(key), named, notes)

    def search_table(self) -> Table:
        named = [(as_pairs(candidate.changes), candidate) for candidate in self.tuning.searched]
        return self.candidate_table(self.words("search"), named)

    def reference_table(self) -> Table:
        named = [(GIVEN, self.tuning.given), *self.tuning.baselines.items()]
        return self.candidate_table(self.words("references"), [(self.role(name), one) for name, one in named])

    def role(self, name: str) -> str:
        return self.words.term("roles" if name in (WINNER, GIVEN) else "methods", name)

    def value_text(self, candidate: Candidate, key: str) -> str:
        value = self.tuning.value(candidate, key)
        return self.words.number(value, "g") if isinstance(value, float) else as_written(value)

    def why_growth_ended(self, size_key: str) -> str:
        if self.tuning.levelled_off:
            key = "levelled_off" if self.tuning.aim.is_all else "levelled_off_share"
            return self.words(key, tolerance=self.words.number(self.tuning.settings.tune.tolerance, "g"))
        return self.words("growth_failed" if self.tuning.sweeps[size_key][-1].failure else "still_rising")

    def test_tables(self) -> dict[str, Table]:
        words = self.words
        tested = {name: candidate.held_out for name, candidate in self.tuning.test.items() if candidate.held_out}
        with_rain = not math.isnan(tested[WINNER].brier)
        titles = ["Q²", *(f"{variable.title} {variable.score.upper()}" for variable in self.variables)]
        columns = [Column("", [*titles, f"{words('wet_chance')}, Brier"] if with_rain else titles)]
        for name, score in tested.items():
            errors = [error_text(score.error[variable.index], variable) for variable in self.variables]
            brier = [words.number(score.brier, ".4f")] if with_rain else []
            columns.append(Column(self.role(name), [words.number(score.q2, "z.4f"), *errors, *brier]))
        events = varying_events(self.tuning.test[WINNER].events)
        return {"test": Table(columns)} | ({"events": brier_scores(events, words.language)} if events else {})

    def choice(self) -> str:
        changes = self.tuning.winner.changes
        return self.words("choice", changes=as_pairs(changes)) if changes else self.words("no_change")

    def test_period(self) -> str:
        first, last = map(self.words.date, self.tuning.test_span)
        return self.words("tested", first=first, last=last)

    def skill(self) -> str:
        errors = {name: one.held_out.error for name, one in self.tuning.test.items() if one.held_out}
        skills = {name: scores.skill(errors[WINNER], errors[name])[self.main.index] for name in self.tuning.baselines}
        shares = {name: self.words.percent(skill) for name, skill in skills.items()}
        return self.words("skill", variable=self.main.label, **shares)

    def charts(self, key: str, candidates: Sequence[Candidate]) -> dict[str, Chart]:
        """Q² and the error against one setting, by the best of the `candidates` at each of its values."""
        at_value: dict[str, Candidate] = {}
        for candidate in candidates:
            value = self.value_text(candidate, key).strip("[]") or "0"
            at_value[value] = max(at_value.get(value, candidate), candidate, key=lambda one: one.q2)
        if len(at_value) < 2:
            return {}
        ticks = list(enumerate(at_value))[:: -(-len(at_value) // MOST_TICKS)]
        x = Axis(-0.5, len(at_value) - 0.5, ticks)
        is_ordered = not isinstance(self.tuning.value(candidates[0], key), str | bool)

        def chart(title: str, y_label: str, measure: Callable[[Score], float]) -> Chart:
            lines = {
                TRAINING_LINE: [measure(one.training) if one.training else np.nan for one in at_value.values()],
                HELD_OUT_LINE: [measure(one.held_out) if one.held_out else np.nan for one in at_value.values()],
            }
            drawn = Chart(
                f"{title} {self.lead()}".strip(),
                x,
                Axis.tight(list(lines.values()), most_steps=7),
                height=200,
                x_label=self.name(key),
                y_label=y_label,
            )
            for style, values in lines.items():
                if is_ordered:
                    drawn.line(range(len(values)), values, style)
                for place, height in enumerate(values):
                    drawn.dot(place, height, 4, style.colour)
            for place, (value, one) in enumerate(at_value.items()):
                if self.tuning.is_winner(one):
                    drawn.dot(place, lines[HELD_OUT_LINE][place], 6, HELD_OUT_LINE.colour, Style("ink", 2))
                    drawn.note = f"{self.words('best')}: {value}"
                if one.failure:
                    drawn.texts.append(Text(place, drawn.y.low, self.words("failed"), dy=-8))
            return drawn

        name = key.rpartition(".")[2]
        q2_title = self.main.name if self.is_of_one else self.words("all_variables")
        return {
            f"q2-by-{name}": chart(q2_title, "Q²", lambda score: score.q2),
            f"error-by-{name}": chart(
                self.main.name, self.main.error_label, lambda score: self.main.errors(score.error)
            ),
        }

    def parts(self) -> Iterator[Part]:
        tuning = self.tuning
        words = self.words
        legend = [(words("training_line"), TRAINING_LINE), (words("held_out_line"), HELD_OUT_LINE)]
        for key, sweep in tuning.sweeps.items():
            tables = {key.rpartition(".")[2]: self.sweep_table(key)}
            kind = "size" if key == tuning.size_key and key != HIDDEN else key
            title = words.term("sweeps", kind)
            yield Part(Section(title, words.term("sweep_captions", kind), self.charts(key, sweep), legend), tables)
        if tuning.searched:
            charts: dict[str, Chart] = {}
            for key in tuning.searched[0].changes:
                charts |= self.charts(key, tuning.searched)
            search = Section(words("search"), words("search_caption"), charts, legend)
            yield Part(search, {"search": self.search_table()})
        references = Section(words("references"), words("references_caption"), {})
        yield Part(references, {"references": self.reference_table()})
        yield Part(Section(words("test"), self.test_period(), {}), self.test_tables())


def summary(tuning: Tuning) -> str:
    """Training against held-out error for all that was tried, then the winner's score on the test period."""
    writer = _Writer(tuning)
    *choosing, test = writer.parts()
    paragraphs = [writer.design(), *(table.lines() for part in choosing for table in part.tables.values())]
    first, *others = (table.lines() for table in test.tables.values())
    paragraphs += [[writer.choice(), test.section.caption, *first], *others, [writer.skill()]]
    return "\n\n".join("\n".join(lines) for lines in paragraphs)


def report(tuning: Tuning, record: Record) -> Report:
    writer = _Writer(tuning)
    return Report(
        kind=writer.words("kind"),
        record=record,
        settings=tuning.settings,
        words=writer.words,
        verdicts=[writer.choice(), f"{writer.test_period()} {writer.skill()}"],
        design=" ".join(writer.design()),
        notices=[],
        parts=list(writer.parts()),
        frames={TRIALS: tuning.trials()},
    )
