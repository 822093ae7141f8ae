"""A few sentences on the last 24 hours and the coming days."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from weatherbp.products import thresholds
from weatherbp.products.issuing import Issued
from weatherbp.products.thresholds import FROST, WET
from weatherbp.products.windows import DAY, Windows, observed
from weatherbp.reports.outputs.briefing import Briefing
from weatherbp.reports.outputs.wording import Words, capital
from weatherbp.text import percent
from weatherbp.variables import MAXIMUM, MINIMUM, PRESSURE, RAIN, TEMPERATURE

REMOTE, POSSIBLE, LIKELY = 0.05, 0.3, 0.6  # where one phrase for a chance gives way to the next
NEAR_FROST = 5.0  # °C above the threshold. On warmer nights, that no frost is expected goes without saying
STEADY = 2.0  # hPa in a day


def bulletin(issued: Issued, daily: bool) -> str:
    briefing = Briefing(issued)
    dated = [(briefing.night.date, coming_night(briefing))] if briefing.night else []
    dated += [(row["date"], _day(briefing, row)) for _, row in briefing.days.iterrows()]
    coming = [line for _, line in sorted(dated, key=lambda pair: pair[0]) if line]
    parts = [
        [briefing.title, briefing.dateline, *briefing.warnings],
        past(briefing),
        coming,
        [briefing.words("band", share=briefing.share)] if coming else [],
    ]
    return "\n\n".join("\n".join(lines) for lines in parts if lines) + "\n"


def past(briefing: Briefing) -> list[str]:
    """A sentence on the day up to the issue time, from the sensors that had enough readings."""
    words, record, daily = briefing.words, briefing.record, briefing.outlook.daily
    stop, steps = np.array([len(record.table)]), DAY // record.step
    window, facts = Windows(stop - steps, stop), []
    (low,), (enough,) = window.extreme(record, MINIMUM if daily else TEMPERATURE, lowest=True)
    (high,), _ = window.extreme(record, MAXIMUM if daily else TEMPERATURE, lowest=False)
    if enough and np.isfinite(high):
        extent = words.with_unit(TEMPERATURE, words.range(TEMPERATURE, low, high))
        facts.append(words("past_temperature", range=extent))
    amounts, (enough,) = window.readings(observed(record, RAIN))
    if enough:
        total = np.nansum(amounts)
        facts.append(words("past_rain", amount=words.amount(RAIN, total)) if total > 0 else words("past_dry"))
    pressure = observed(record, PRESSURE)
    change = pressure[-1] - pressure[-1 - steps] if len(pressure) > steps else np.nan
    if np.isfinite(change):
        key = "past_steady" if abs(change) < STEADY else "past_rise" if change > 0 else "past_fall"
        facts.append(words(key, amount=words.amount(PRESSURE, abs(change), rough=True, change=True)))
    sentence = words("past_day" if daily else "past", date=words.day(briefing.time), facts=", ".join(facts))
    return [sentence] if facts else []


def coming_night(briefing: Briefing) -> str:
    words, night = briefing.words, briefing.night
    if night is None:
        return ""
    sentence = f"{briefing.night_name(night)}: {_ranged(words, MINIMUM, night.lows)}."
    matters = night.frost >= REMOTE or night.lows[0] < briefing.settings.frost_below + NEAR_FROST
    return f"{sentence} {chance(words, words('frost'), night.frost)}" if matters else sentence


def chance(words: Words, subject: str, probability: float) -> str:
    """To the nearest 5%, and never as a certainty."""
    rounded = round(probability * 20) / 20
    if probability < REMOTE:
        level, share = 0, words("under", share=percent(REMOTE))
    elif probability > 1 - REMOTE:
        level, share = -1, words("over", share=percent(1 - REMOTE))
    else:
        level, share = 1 + int(rounded >= POSSIBLE) + int(rounded >= LIKELY), percent(rounded)
    return words("chance", subject=capital(subject), likelihood=words.phrases["likelihood"][level], share=share)


def _day(briefing: Briefing, row: pd.Series) -> str:
    """Nothing for a day whose every step has been observed, since `past` tells of it."""
    words, outlook, record, place = briefing.words, briefing.outlook, briefing.record, row.name
    if not outlook.pending(outlook.days)[place]:
        return ""
    values = ", ".join(_ranged(words, column, briefing.spread(row, column)) for column in briefing.day_columns)
    sentences = [f"{values}."] if values else []
    lowest = outlook.days.extreme(record, TEMPERATURE, outlook.now, lowest=True)[0][place]
    had = {
        FROST: thresholds.crosses(thresholds.frosts(briefing.settings)[0], lowest),
        WET: outlook.fallen(briefing.issued.model.wet_from)[place],
    }
    for name, recorded in had.items():
        probability = row.get(f"{name}_probability", np.nan)
        if recorded:
            sentences.append(words(f"had_{name}"))
        elif probability >= (REMOTE if name == FROST else 0):
            sentences.append(chance(words, words(name), probability))
    for event in briefing.settings.events:
        probability = row.get(f"{event.name}_probability", np.nan)
        if probability >= 0 and outlook.pending(outlook.windows(event))[place]:
            sentences.append(chance(words, words.event(event), probability))
    if not row["complete"]:
        sentences.append(words("incomplete"))
    return f"{briefing.day_name(row['date'])}: {' '.join(sentences)}" if sentences else ""


def _ranged(words: Words, column: str, spread: Iterable[float]) -> str:
    """A value with its range, unless that has closed, as it does once a day's extreme has passed."""
    median, low, high = spread
    closed = words.number(column, low, rough=True) == words.number(column, high, rough=True)
    value, extent = words.amount(column, median, rough=True), words.range(column, low, high, rough=True)
    return words("value" if closed else "ranged", label=words.label(column), value=value, range=extent)
