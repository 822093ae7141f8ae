"""The bulletin: a few sentences on the last 24 hours and the coming days."""

from datetime import date

import numpy as np
import pandas as pd

from weatherbp.events import limits, variable_of
from weatherbp.products.condition import CONDITION
from weatherbp.products.thresholds import FROST, HEAVY_RAIN, WET
from weatherbp.products.windows import Windows, observed, require_local_days, steps_per_day
from weatherbp.reports.outputs.view import ForecastView, Night, Prospect
from weatherbp.reports.outputs.wording import LIKELIHOOD_STEPS, NEGLIGIBLE, rounded_chance
from weatherbp.settings import Event
from weatherbp.text import capitalised, with_symbol
from weatherbp.variables import MAXIMUM, MINIMUM, PRESSURE, RAIN, TEMPERATURE, WIND_DIRECTION, WIND_GUST, WIND_SPEED

# The least chance that is worth a mention. A dry day is news, but a day without frost is not.
LEAST_MENTIONED = {FROST: NEGLIGIBLE, WET: 0.0}
AMOUNT_MENTIONED = LIKELIHOOD_STEPS[0]  # Where rain is unlikely, its expected amount is one that will hardly fall.
STEADY_PRESSURE = 2.0  # hPa in a day, which is less than the typical change at a mid-latitude station


def bulletin(view: ForecastView) -> str:
    coming = coming_lines(view)
    paragraphs = ["\n".join([view.title, view.dateline, *view.warnings]), past_sentence(view)]
    if coming:
        definitions = [definition(view, event) for event in view.events if _goes_by_name(event)]
        paragraphs += ["\n".join(coming), "\n".join(definitions)]
        paragraphs.append(" ".join(filter(None, [frost_definition(view), view.words("band", share=view.coverage)])))
    return "\n\n".join(filter(None, [*paragraphs, *view.credits])) + "\n"


def coming_lines(view: ForecastView) -> list[str]:
    """A line for the coming night, and one for each day that is not over."""
    require_local_days(view.record, view.settings, "the bulletin")
    dated = [(view.night.date, night_sentence(view))] if view.night else []
    dated += [(day["date"], _day_line(view, row, day)) for row, day in view.days.iterrows()]
    dated.sort(key=lambda item: item[0])  # The sort is stable, so a night stays ahead of the day on which it ends.
    return [line for _, line in dated if line]


def past_sentence(view: ForecastView) -> str:
    """The day up to the issue time, from the sensors that had enough readings. It is empty if none had."""
    words = view.words
    record = view.record
    daily = view.outlook.daily
    steps = steps_per_day(record.step)
    stop = np.array([len(record.table)])
    last_day = Windows(stop - steps, stop)
    facts = []

    (low,), (enough,) = last_day.extreme(record, MINIMUM if daily else TEMPERATURE, lowest=True)
    (high,), _ = last_day.extreme(record, MAXIMUM if daily else TEMPERATURE, lowest=False)
    if enough and np.isfinite(high):
        extent = with_symbol(words.range(TEMPERATURE, low, high), words.symbol(TEMPERATURE))
        facts.append(words("past_temperature", range=extent))

    amounts, (enough,) = last_day.readings(observed(record, RAIN))
    if enough:
        total = np.nansum(amounts)
        facts.append(words("past_rain", amount=words.amount(RAIN, total)) if total > 0 else words("past_dry"))

    (strongest,), (enough,) = last_day.extreme(record, WIND_SPEED, lowest=False)
    if enough and not daily:
        facts.append(words("past_wind", amount=words.amount(WIND_SPEED, strongest, whole=True)))

    pressure = observed(record, PRESSURE)
    change = pressure[-1] - pressure[-1 - steps] if len(pressure) > steps else np.nan
    if abs(change) < STEADY_PRESSURE:
        facts.append(words("past_steady"))
    elif np.isfinite(change):
        amount = words.amount(PRESSURE, abs(change), whole=True, difference=True)
        facts.append(words("past_rise" if change > 0 else "past_fall", amount=amount))

    if not facts:
        return ""
    return words("past_day" if daily else "past", date=words.day(view.time), facts=", ".join(facts))


def night_sentence(view: ForecastView) -> str:
    """The coming night's minimum and chance of frost. It is empty if the forecast does not cover that night."""
    words = view.words
    night = view.night
    if night is None:
        return ""
    sentence = f"{night_name(view, night)}: {words.estimate(MINIMUM, *night.minimum)}."
    if view.is_frosty_night:
        start = f"{night.frost_start:%H:%M}" if night.frost_start > view.time else ""
        sentence += " " + words.chance(words(FROST), night.frost_probability, start)
    return sentence


def night_name(view: ForecastView, night: Night) -> str:
    """Only a current forecast says tonight."""
    return view.words("night", date=view.words.day(night.date)) if view.now is None else view.words("tonight")


def frost_definition(view: ForecastView) -> str:
    """The threshold of frost. It is empty where frost is not mentioned."""
    threshold = view.words.amount(TEMPERATURE, view.settings.frost_below)
    return view.words("frost_means", value=threshold) if view.has_frost_risk else ""


def definition(view: ForecastView, event: Event) -> str:
    return f"{event.name}: {view.words.event(event)}."


def _day_line(view: ForecastView, row: int, day: pd.Series) -> str:
    """The line for one row of the outlook. It is empty for a day that is over, which `past_sentence` tells of."""
    words = view.words
    outlook = view.outlook
    if not outlook.pending(outlook.days)[row]:
        return ""
    opening = list(filter(None, [*_estimates(view, day, view.day_temperatures), words.condition(day.get(CONDITION))]))
    sentences = [", ".join(opening) + "."] if opening else []
    if view.has_frozen(row):
        sentences.append(words("had_frost"))
    elif day.get(f"{FROST}_probability", np.nan) >= LEAST_MENTIONED[FROST]:
        sentences.append(words.chance(words(FROST), day[f"{FROST}_probability"]))
    sentences += _rain_sentences(view, row, day)
    sentences += other_sentences(view, day)
    if not day["complete"]:
        sentences.append(words("incomplete"))
    events = event_sentences(view, day)
    return "\n  ".join([f"{day_name(view, day['date'])}: {' '.join(sentences)}", *events]) if sentences else ""


def _estimates(view: ForecastView, day: pd.Series, columns: list[str]) -> list[str]:
    return [view.words.estimate(one, *day[view.with_band(one)]) for one in columns if not np.isnan(day[one])]


def _rain_sentences(view: ForecastView, row: int, day: pd.Series) -> list[str]:
    words = view.words
    settings = view.settings
    chance = day.get(f"{WET}_probability", np.nan)
    sentences = []
    if view.outlook.already_wet(settings.rain_at_least)[row]:
        sentences.append(words("had_rain"))
    elif chance >= LEAST_MENTIONED[WET]:
        sentences.append(words.chance(words(WET), chance))
    if RAIN not in day or np.isnan(chance):
        return sentences
    if rounded_chance(chance) >= AMOUNT_MENTIONED:
        expected, low, high = day[view.with_band(RAIN)]
        # A small chance of more rain puts the mean above a range that holds only what has already fallen.
        if high > low:
            amount = words.amount(RAIN, expected)
            sentences.append(words("rain_total", amount=amount, range=words.range(RAIN, low, high)))
    heavy = words(HEAVY_RAIN, amount=words.amount(RAIN, settings.heavy_rain_at_least))
    if view.outlook.already_wet(settings.heavy_rain_at_least)[row]:
        sentences.append(words("recorded", subject=heavy))
    elif view.has_heavy_rain and day[f"{HEAVY_RAIN}_probability"] >= NEGLIGIBLE:
        sentences.append(words.chance(heavy, day[f"{HEAVY_RAIN}_probability"]))
    return sentences


def other_sentences(view: ForecastView, day: pd.Series) -> list[str]:
    """A sentence for the wind, and one for each other variable."""
    words = view.words
    others = dict(view.day_others)
    wind = _estimates(view, day, [*others.pop(WIND_SPEED, []), *others.pop(WIND_GUST, [])])
    if not np.isnan(day.get(WIND_DIRECTION, np.nan)):
        wind = [*(wind or [words("wind")]), words("wind_from", point=words.compass(day[WIND_DIRECTION]))]
    sentences = [capitalised(", ".join(wind))]
    for columns in others.values():
        text = ", ".join(_estimates(view, day, columns))
        sentences.append(text if text.startswith(tuple(view.units.own)) else capitalised(text))
    return [f"{sentence}." for sentence in sentences if sentence]


def event_sentences(view: ForecastView, day: pd.Series) -> list[str]:
    """A sentence for each of the user's events whose window on this day is still open."""
    return [
        _event_sentence(view, event, prospect)
        for event in view.events
        for prospect in view.prospects(event)
        if prospect.date == day["date"]
    ]


def _event_sentence(view: ForecastView, event: Event, prospect: Prospect) -> str:
    words = view.words
    subject = event.name.replace("_", " ") if _goes_by_name(event) else words.event(event)
    start = words.start(prospect.start, prospect.date, view.record.step)
    if prospect.has_happened and _goes_by_name(event):
        return words("met_from" if start else "met", subject=subject, start=start)
    if prospect.has_happened:
        return words("recorded_from" if start else "recorded", subject=capitalised(subject), start=start)
    return words.chance(subject, prospect.probability, start)


def _goes_by_name(event: Event) -> bool:
    """Whether it is too long to spell out every day, or would start a sentence with the user's own header."""
    first, *rest = limits(event)
    return bool(rest or event.lasting) or variable_of(first.column).use == "own"


def day_name(view: ForecastView, day: date) -> str:
    """Only a current forecast says today and tomorrow."""
    name = view.words.day(day)
    if view.now is None:
        return name
    phrase = {0: "today", 1: "tomorrow"}.get((day - view.now.date()).days)
    return view.words(phrase, date=name) if phrase else name
