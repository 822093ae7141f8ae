"""How well the chances of frost, rain and other events were forecast."""

import numpy as np
import pandas as pd

from weatherbp.reports.scorecard.charts import Axis, Chart, Section
from weatherbp.reports.scorecard.measures import lead
from weatherbp.reports.scorecard.tables import Table, titled
from weatherbp.text import number, percent
from weatherbp.verification.evaluation import Evaluation
from weatherbp.verification.events import EventPairs
from weatherbp.verification.pairs import OURS

SHOWN_DAYS = 7


def _judged(evaluation: Evaluation) -> list[EventPairs]:
    """An event that always or never happened, such as frost in the tropics, has no skill to show."""
    return [pairs for pairs in evaluation.events if 0 < pairs.outcome.mean() < 1]


def _shown(days: pd.DataFrame) -> pd.DataFrame:
    """Without a last day that the horizon covers only from a few hours of issue."""
    return days[days.n >= days.n.max() / 4].head(SHOWN_DAYS)


def brier_tables(evaluation: Evaluation) -> list[Table]:
    rows = [
        [
            f"{pairs.name}, {lead(24 * day.days_ahead, hourly=False)}",
            f"{day.n:,}",
            percent(day.frequency),
            number(day.brier, ".3f"),
            percent(day.skill, "+"),
            number(day.brier_climatology, ".3f"),
        ]
        for pairs in _judged(evaluation)
        for day in _shown(pairs.by_day()).itertuples()
    ]
    groups = [("observed", 2), (OURS, 2), ("climatology", 1)]
    header = ["event, ahead", "n", "happened", "Brier", "skill", "Brier"]
    return [Table(titled("Probabilities by day", evaluation), groups, header, rows)] if rows else []


def reliability_sections(evaluation: Evaluation) -> list[Section]:
    charts, axis = [], Axis(0, 1, [(share, percent(share)) for share in np.linspace(0, 1, 5)])
    for pairs in _judged(evaluation):
        first = next(pairs.by_day().itertuples())
        bins = pairs.reliability(first.days_ahead)
        when = "tomorrow" if first.days_ahead == 1 else f"in {first.days_ahead} days"
        title = f"{pairs.name.replace('_', ' ').capitalize()} {when}"
        chart = Chart(title, axis, axis, f"Brier skill {percent(first.skill, '+')}")
        chart.line("target", [0, 1], [0, 1])
        chart.line(OURS, bins.probability, bins.frequency)
        for one in bins.itertuples():
            tooltip = (
                f"{one.n:,} forecasts of about {percent(one.probability)}; it happened in {percent(one.frequency)}"
            )
            chart.dot("bin", one.probability, one.frequency, 2.5 + 5 * np.sqrt(one.n / bins.n.max()), tooltip)
        charts.append(chart)
    caption = (
        "A reliability diagram: how often the event happened (up), against the probability that was forecast (across). "
        "On the diagonal, 30% means 30%. A larger dot stands for more forecasts. Brier skill is the share of squared "
        "error that is avoided, against always forecasting the month's frequency."
    )
    legend = {OURS: "observed", "target": "perfectly reliable"}
    return [Section("Do the probabilities hold?", caption, charts, legend)] if charts else []
