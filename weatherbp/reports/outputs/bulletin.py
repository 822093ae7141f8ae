"""The bulletin: a few sentences on the last 24 hours and the coming days."""

from datetime import date

import numpy as np
import pandas as pd

from weatherbp.products import thresholds
from weatherbp.products.thresholds import FROST, WET
from weatherbp.products.windows import Windows, observed, require_local_days, steps_per_day
from weatherbp.reports.outputs.view import ForecastView
from weatherbp.reports.outputs.wording import NEGLIGIBLE
from weatherbp.text import with_symbol
from weatherbp.variables import MAXIMUM, MINIMUM, PRESSURE, RAIN, TEMPERATURE

# The least chance that is worth a mention. A dry day is news, but a day without frost is not.
LEAST_MENTIONED = {FROST: NEGLIGIBLE, WET: 0.0}
NEAR_FROST = 5.0  # °C above the threshold. On a warmer night it goes without saying that no frost is expected.
STEADY_PRESSURE = 2.0  # hPa in a day, which is less than the typical change at a mid-latitude station


def bulletin(view: ForecastView) -> str:
    require_local_days(view.record, view.settings, "the bulletin")
    dated = [(view.night.date, night_sentence(view))] if view.night else []
    dated += [(day["date"], _day_line(view, row, day)) for row, day in view.days.iterrows()]
    dated.sort(key=lambda item: item[0])  # The sort is stable, so a night stays ahead of the day on which it ends.
    coming = [line for _, line in dated if line]
    paragraphs = ["\n".join([view.title, view.dateline, *view.warnings]), past_sentence(view)]
    if coming:
        paragraphs += ["\n".join(coming), view.words("band", share=view.coverage)]
    return "\n\n".join(filter(None, [*paragraphs, *view.credits])) + "\n"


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
    name = words("night", date=words.day(night.date)) if view.now is None else words("tonight")
    sentence = f"{name}: {words.estimate(MINIMUM, *night.minimum)}."
    near_frost = night.minimum[0] < view.settings.frost_below + NEAR_FROST
    if near_frost or night.frost_probability >= LEAST_MENTIONED[FROST]:
        sentence += " " + words.chance(words(FROST), night.frost_probability)
    return sentence


def _day_line(view: ForecastView, row: int, day: pd.Series) -> str:
    """The line for one row of the outlook. It is empty for a day that is over, which `past_sentence` tells of."""
    words = view.words
    outlook = view.outlook
    if not outlook.pending(outlook.days)[row]:
        return ""
    temperatures = [words.estimate(column, *day[view.with_band(column)]) for column in view.day_temperatures]
    sentences = [", ".join(temperatures) + "."] if temperatures else []

    recorded = {
        FROST: outlook.has_happened(thresholds.frost(view.settings))[row],
        WET: outlook.already_wet(view.issued.model.wet_from)[row],
    }
    for name, least in LEAST_MENTIONED.items():
        probability = day.get(f"{name}_probability", np.nan)
        if recorded[name]:
            sentences.append(words(f"had_{name}"))
        elif probability >= least:
            sentences.append(words.chance(words(name), probability))
    for event in view.settings.events:
        probability = day.get(f"{event.name}_probability", np.nan)
        if not np.isnan(probability) and outlook.pending(outlook.windows(event))[row]:
            sentences.append(words.chance(words.event(event), probability))
    if not day["complete"]:
        sentences.append(words("incomplete"))
    return f"{_day_name(view, day['date'])}: {' '.join(sentences)}" if sentences else ""


def _day_name(view: ForecastView, day: date) -> str:
    """Only a current forecast says today and tomorrow."""
    name = view.words.day(day)
    if view.now is None:
        return name
    phrase = {0: "today", 1: "tomorrow"}.get((day - view.now.date()).days)
    return view.words(phrase, date=name) if phrase else name
