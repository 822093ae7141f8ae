"""The forecast as a web page: now, the coming night and the days, and then the chart and the tables."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from weatherbp.events import FEELS_LIKE
from weatherbp.products.condition import CONDITION
from weatherbp.products.thresholds import FROST, HEAVY_RAIN, WET
from weatherbp.reports import fill_template
from weatherbp.reports.outputs import bulletin
from weatherbp.reports.outputs.meteogram import PHONE, meteogram
from weatherbp.reports.outputs.terminal import NOTICEABLE, day_tables
from weatherbp.reports.outputs.view import ForecastView
from weatherbp.reports.outputs.wording import LIKELIHOOD_STEPS, NEGLIGIBLE, rounded_chance
from weatherbp.reports.painters import PAGE_COLOURS, svg
from weatherbp.text import capitalised
from weatherbp.variables import HUMIDITY, RAIN, TEMPERATURE, WIND_DIRECTION, WIND_SPEED

STANDING_DAYS = 14  # A verdict is called old once a weekly `verify` has missed a turn.


class Chance(NamedTuple):
    """A few words that stand out if the event is `notable`, which is to say more than unlikely."""

    text: str
    notable: bool


class Card(NamedTuple):
    """`figure` is in large type, and `note` says what it is."""

    title: str
    figure: str
    note: str
    chances: list[Chance]
    details: list[str]


def html_page(view: ForecastView) -> str:
    """One page that needs no other file."""
    pending = view.outlook.pending(view.outlook.days)
    phone = meteogram(view, PHONE, with_heading=False)
    return fill_template(
        "forecast.html",
        view=view,
        leading=[card for card in (_now(view), _night(view)) if card],
        days=[_day(view, row, day) for row, day in view.days.iterrows() if pending[row]],
        frost_definition=bulletin.frost_definition(view),
        past=bulletin.past_sentence(view),
        standing=_standing(view),
        wide_chart=svg(meteogram(view, with_heading=False), PAGE_COLOURS),
        phone_chart=svg(phone._replace(legend=()), PAGE_COLOURS),  # The page has a legend that wraps.
        legend=phone.legend,
        tables=day_tables(view, with_frost=view.has_frost_risk),
    )


def _standing(view: ForecastView) -> str:
    """How the station's forecasts did against the raw guidance when `verify` last scored its archive, if it has."""
    if not (view.issued.live and view.settings.archive):
        return ""
    from weatherbp.reports import rivals
    from weatherbp.reports.language import Phrases
    from weatherbp.verification.standing import load

    standing = load(view.settings.archive, view.record)
    if standing is None:
        return ""
    words = Phrases(view.settings.language, "rivals")
    found = standing.head_to_head
    ours, theirs = (view.words.amount(found.variable, error, difference=True) for error in (found.ours, found.theirs))
    sentence = rivals.sentence(found, standing.provider, words.label(found.variable), (ours, theirs), words)
    is_old = (view.time.date() - found.last).days > STANDING_DAYS
    last = view.words("full_date", date=view.words.day(found.last), year=found.last.year)
    return words("old_standing" if is_old else "standing", sentence=sentence, last=last)


def _now(view: ForecastView) -> Card | None:
    """The latest readings. They are called "now" only if the data is known to be current."""
    words = view.words
    latest = view.latest
    lead = next((column for column in (TEMPERATURE, *view.forecast.variables) if column in latest), None)
    if view.outlook.daily or lead is None:
        return None
    shown = [column for column in (HUMIDITY, WIND_SPEED) if column in latest and column != lead]
    if abs(latest.get(FEELS_LIKE, np.nan) - latest[lead]) >= NOTICEABLE:
        shown.insert(0, FEELS_LIKE)
    facts = [words("value", label=words.label(one), value=words.amount(one, latest[one], whole=True)) for one in shown]
    if WIND_SPEED in shown and latest[WIND_SPEED] and WIND_DIRECTION in latest:
        facts[-1] += f" ({words.compass(latest[WIND_DIRECTION])})"
    title = words("latest" if view.now is None else "now", time=f"{view.time:%H:%M}")
    note = "" if lead == TEMPERATURE else words.label(lead)
    return Card(title, words.amount(lead, latest[lead]), note, [], list(map(capitalised, facts)))


def _night(view: ForecastView) -> Card | None:
    words = view.words
    night = view.night
    if night is None:
        return None
    median, low, high = night.minimum
    note = f"{words('night_low')} ({words.range(TEMPERATURE, low, high, whole=True)})"
    chances = [_chance(view, words(FROST), night.frost_probability)] if view.is_frosty_night else []
    has_start = night.frost_probability >= NEGLIGIBLE and night.frost_start > view.time
    details = [words("starts", start=f"{night.frost_start:%H:%M}")] if has_start else []
    return Card(bulletin.night_name(view, night), words.amount(TEMPERATURE, median, whole=True), note, chances, details)


def _day(view: ForecastView, row: int, day: pd.Series) -> Card:
    words = view.words
    temperatures = [day[column] for column in reversed(view.day_temperatures) if not np.isnan(day[column])]
    figure = " / ".join(f"{words.number(TEMPERATURE, value, whole=True)}°" for value in temperatures)
    chances = []
    if day.get(f"{FROST}_probability", np.nan) >= NEGLIGIBLE:
        chances.append(_chance(view, words(FROST), day[f"{FROST}_probability"], view.has_frozen(row)))
    wet = day.get(f"{WET}_probability", np.nan)
    if not np.isnan(wet):
        has_rained = view.outlook.already_wet(view.settings.rain_at_least)[row]
        rain = _chance(view, words(WET), wet, has_rained)
        if rain.notable and RAIN in day:
            amount = words.amount(RAIN, day[RAIN])
            # The total includes what is still to fall, and must not be taken for what was recorded.
            rain = rain._replace(text=f"{rain.text} · {words('in_all', amount=amount) if has_rained else amount}")
        chances.append(rain)
    if view.has_heavy_rain and day[f"{HEAVY_RAIN}_probability"] >= NEGLIGIBLE:
        name = f"≥ {words.amount(RAIN, view.settings.heavy_rain_at_least)}:"
        has_poured = view.outlook.already_wet(view.settings.heavy_rain_at_least)[row]
        chances.append(_chance(view, name, day[f"{HEAVY_RAIN}_probability"], has_poured))
    details = [*bulletin.other_sentences(view, day), *bulletin.event_sentences(view, day)]
    if not day["complete"]:
        details.append(words("incomplete"))
    return Card(bulletin.day_name(view, day["date"]), figure, words.condition(day.get(CONDITION)), chances, details)


def _chance(view: ForecastView, name: str, probability: float, has_happened: bool = False) -> Chance:
    share = view.words("seen") if has_happened else view.words.share(probability)
    return Chance(f"{name} {share}", rounded_chance(probability) >= LIKELIHOOD_STEPS[0])
