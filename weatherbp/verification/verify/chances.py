"""The chances of frost, rain and the user's events that were issued: how well they held, and what alerts they gave."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from weatherbp.products import thresholds
from weatherbp.products.probabilities import RAIN_24H, Probability
from weatherbp.products.thresholds import FROST, HEAVY_RAIN, NIGHT_FROST, WET
from weatherbp.products.windows import WHOLE_DAY, Windows, steps_per_day
from weatherbp.settings import Alert, Event, Secret, Settings
from weatherbp.verification import events, rivals, scores
from weatherbp.verification.events import AlertScore, EventPairs
from weatherbp.verification.verify.grid import Placed


class Chances(NamedTuple):
    """One event's chances, each with its case in the grid and the date that it is for."""

    event: Probability
    case: np.ndarray
    dates: np.ndarray
    values: np.ndarray


def issued_chances(placed: Placed, settings: Settings, wet_from: float, notices: list[str]) -> list[Chances]:
    """Every chance by day. An archive's headers define them, and those of other files are taken from the settings."""
    days = placed.forecasts.days
    case_of_issue = np.full(len(placed.forecasts.issues), -1)
    case_of_issue[placed.issues[placed.issues >= 0]] = np.flatnonzero(placed.issues >= 0)
    case = case_of_issue[days.issue.to_numpy()]
    named: dict[str, Event | float] = {WET: settings.rain_at_least, HEAVY_RAIN: settings.heavy_rain_at_least}
    named |= {one.name: one for one in (thresholds.frost(settings), thresholds.night_frost(settings), *settings.events)}
    by_header = {f"{name.lower()}_probability": Probability(name, definition) for name, definition in named.items()}
    found = []
    for header in (header for header in days if "_probability" in header and header not in placed.forecasts.steps):
        event = by_header.get(header) or Probability.of_header(header, wet_from)
        if event is None:
            name = header.removesuffix("_probability")
            notices.append(f"The chance of {name} is not scored, since the settings' events have none of that name.")
            continue
        given = (case >= 0) & days[header].notna().to_numpy()
        dates = days.date.to_numpy()[given].astype("M8[D]")
        found.append(Chances(event, case[given], dates, days[header].to_numpy()[given]))
    if not any(one.event.is_rain(WET) for one in found):
        found += _wet_days(placed, wet_from)
    return found


def _wet_days(placed: Placed, wet_from: float) -> list[Chances]:
    """A hindcast has no chances by day, but its chance of rain in the 24 hours up to a day's end is that day's."""
    found = []
    grid = placed.grid
    for header in placed.forecasts.steps:
        event = Probability.of_header(header, wet_from)
        if event and event.is_rain(RAIN_24H):
            a_day = max(steps_per_day(grid.record.step), 1)
            days = grid.leads if grid.is_summarised else grid.leads // a_day + 1
            case = np.arange(len(grid.steps)).repeat(days)
            dates = (grid.dates[:, None] + np.arange(1, days + 1)).ravel()
            lead = Windows.of_rain(dates, grid.record).stop - 1 - grid.steps[case]
            values = placed.by_steps([header], lead.max())[case, lead - 1, 0]
            given = ~np.isnan(values)
            found.append(Chances(event._replace(name=WET), case[given], dates[given], values[given]))
    return found


def event_pairs(chances: list[Chances], placed: Placed) -> list[EventPairs]:
    """The chances beside what happened, each judged as it was defined when it was issued."""
    grid = placed.grid
    record = grid.record
    before = replace(record, table=record.table.iloc[: grid.steps.min() + 1].reindex(record.table.index))
    found = []
    for event, case, dates, values in chances:
        days_ahead = (dates - grid.dates[case]).astype(int)
        ahead = days_ahead > 0
        found.append(events.pair(event, values[ahead], dates[ahead], days_ahead[ahead], record, before))
    return events.join([found])


def alert_scores(chances: list[Chances], placed: Placed, settings: Settings) -> list[AlertScore]:
    """For each event, what each of its alerts would have told, or without one what an alert with the defaults would."""
    found = []
    for name in dict.fromkeys(one.event.name for one in chances):
        watched = FROST if name == NIGHT_FROST else name
        configured = [alert for alert in settings.alerts if alert.event == watched]
        for chance, within in dict.fromkeys((one.chance, one.within) for one in configured or [Alert(name, Secret())]):
            windows = pd.concat([_highest(one, placed, within) for one in chances if one.event.name == name]).dropna()
            warned = windows.chance.to_numpy(np.float32) >= np.float32(chance)  # That is how a chance was kept.
            happened = windows.happened.to_numpy() == 1
            cells = (warned & happened, ~warned & happened, warned & ~happened, ~warned & ~happened)
            if len(windows):
                found.append(AlertScore(name, chance, within, bool(configured), *(int(cell.sum()) for cell in cells)))
    return found


def _highest(chances: Chances, placed: Placed, within: pd.Timedelta) -> pd.DataFrame:
    """By date, the highest `chance` that was issued `within` so long before its window, and whether it `happened`."""
    record = placed.grid.record
    definition = chances.event.definition
    hours = (definition.start, definition.end) if isinstance(definition, Event) else WHOLE_DAY
    calendar, day = np.unique(chances.dates, return_inverse=True)
    if not len(calendar):
        return pd.DataFrame({"chance": [], "happened": []})
    steps_ahead = Windows.on(calendar, record, hours).first[day] - placed.grid.steps[chances.case]
    in_time = (steps_ahead > 0) & (steps_ahead <= max(within / record.step, 1))
    highest = pd.Series(chances.values[in_time]).groupby(day[in_time]).max().reindex(range(len(calendar)))
    return pd.DataFrame({"chance": highest, "happened": thresholds.outcomes(definition, calendar, record)})


def losses_by_day(rival: str, ours: list[Chances], theirs: list[Chances], placed: Placed) -> list[pd.DataFrame]:
    """`rivals.sum_by_day` of the Brier losses, for each event that both gave a chance. Ours defines the event."""
    found = []
    for own in ours:
        for other in (other for other in theirs if other.event.name == own.event.name):
            both = _frame(own).merge(_frame(other), on=["case", "date"], suffixes=("", "_rival"))
            dates = both.date.to_numpy().astype("M8[D]")
            ahead = dates > placed.grid.dates[both.case.to_numpy()]
            if ahead.any():
                happened = thresholds.outcomes(own.event.definition, dates[ahead], placed.grid.record)
                our_chance, their_chance = both[["chance", "chance_rival"]].to_numpy()[ahead].T
                losses = scores.brier_loss(our_chance, happened), scores.brier_loss(their_chance, happened)
                days = dates[ahead].astype(int)
                found.append(rivals.sum_by_day(rival, own.event.name, "brier", days, *losses, their_chance - happened))
    return found


def _frame(chances: Chances) -> pd.DataFrame:
    return pd.DataFrame({"case": chances.case, "date": chances.dates, "chance": chances.values})
