"""What alerts say of a station, in the settings' language and units."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from msgspec import structs

from weatherbp.errors import ConfigError
from weatherbp.products import alerts, freshness, thresholds
from weatherbp.products.alerts import Risk
from weatherbp.products.freshness import LastReading
from weatherbp.products.issuing import Issued
from weatherbp.reports.language import Phrasebook
from weatherbp.reports.outputs.units import OutputUnits
from weatherbp.reports.outputs.view import ForecastView
from weatherbp.reports.outputs.wording import Words
from weatherbp.settings import Settings
from weatherbp.text import capitalised, percent, printable
from weatherbp.variables import MINIMUM, RAIN, TEMPERATURE


@dataclass(frozen=True)
class Message:
    title: str
    body: str
    urgent: bool  # Good news is not.


@dataclass(frozen=True)
class WordedRisk:
    """`start` and `end` are the window's, in seconds since 1970. `when` names it in a title, as in `Mon night`."""

    start: float
    end: float
    chance: float
    happened: bool
    when: str
    text: str


@dataclass(frozen=True)
class Status:
    """All that alerts need of one station's live forecast. It is small, so that a worker can return it.

    - `risks` are by an alert's event. They are None where the forecast cannot give that event.
    - `footer` says when the forecast was issued, with its caveats and its credit.
    """

    reading: LastReading
    risks: dict[str, list[WordedRisk] | None] = field(default_factory=dict)
    footer: str = ""


def status(issued: Issued) -> Status | ConfigError:
    """The error is for a station whose clock is unknown. It is returned, so that it holds up no output."""
    view = ForecastView(issued)
    settings = issued.settings
    if issued.age is None or not view.has_days:
        return ConfigError(
            f"Alerts need the zone of {view.station}, which the data does not state; "
            "set timezone to a name such as Europe/Berlin."
        )
    chances = view.outlook.chances(settings)
    risks: dict[str, list[WordedRisk] | None] = dict.fromkeys(alert.event for alert in settings.alerts)
    for event in risks:
        name = alerts.event_name(event, issued)
        if name in chances:
            found = alerts.risks(name, chances[name], view.outlook, issued)
            risks[event] = [_worded(view, event, risk) for risk in found]
    footer = "\n".join([*(view.warnings if view.urgent else []), view.dateline, *view.credits])
    reading = freshness.last_reading(issued.record, issued.model.forecaster.spec.targets, settings.max_age)
    return Status(reading, risks, footer)


def risk_message(
    change: alerts.Change, event: str, least: float, risk: WordedRisk, status: Status, settings: Settings
) -> Message:
    """`least` is the chance that the alert is set for.

    A phone may show only the title, and news of two nights can come in one evening. So the title names its window.
    """
    own = Phrasebook(settings.language, "alerts")
    title = own.phrases["titles"][_title_key(change, risk, _is_own(event, settings))].format(
        station=printable(status.reading.station),
        name=_name(event, settings),
        when=risk.when,
        share=Words(settings.language, OutputUnits(settings.units)).share(risk.chance),
    )
    body = "\n".join([risk.text, own("least", share=percent(least)), status.footer])
    return Message(title, body, urgent=change != "passed")


def station_message(kind: str, reading: LastReading, settings: Settings, event: str = "") -> Message:
    """That a station is `silent`, `failing` or has `resumed`, or that its forecast is `lacking` an event."""
    own = Phrasebook(settings.language, "alerts")
    words = Words(settings.language, OutputUnits(settings.units))
    fields = {
        "station": printable(reading.station),
        "name": _name(event, settings),
        "moment": words.moment(pd.Timestamp(reading.time), pd.Timedelta(seconds=reading.step_seconds)),
    }
    return Message(own.phrases["titles"][kind].format(**fields), own(kind, **fields), urgent=kind != "resumed")


def _is_own(event: str, settings: Settings) -> bool:
    return event not in Phrasebook(settings.language, "alerts").phrases["names"]


def _title_key(change: alerts.Change, risk: WordedRisk, is_own: bool) -> str:
    """The user's own event may be a welcome one, such as a window for spraying, so it is never called a warning."""
    if risk.happened:
        return "met" if is_own else "recorded"
    return "new_own" if change == "new" and is_own else change


def _worded(view: ForecastView, event: str, risk: Risk) -> WordedRisk:
    when = view.words.weekday(risk.start)
    if risk.event and risk.event.passes_midnight:
        when = Phrasebook(view.settings.language, "alerts")("night", weekday=when)
    text = _text(view, event, risk)
    return WordedRisk(risk.start.timestamp(), risk.end.timestamp(), risk.chance, risk.happened, when, text)


def _name(event: str, settings: Settings) -> str:
    return str(Phrasebook(settings.language, "alerts").phrases["names"].get(event, event.replace("_", " ")))


def _text(view: ForecastView, event: str, risk: Risk) -> str:
    """When, what and how likely, with the threshold."""
    words = view.words
    own = Phrasebook(view.settings.language, "alerts")
    if risk.event:
        threshold = words.event(structs.replace(risk.event, start="00:00", end="24:00"))  # The hours are said apart.
    else:
        threshold = own("rain_from", amount=words.amount(RAIN, risk.rain_from))
    subject = own("defined", name=_name(event, view.settings), threshold=threshold)
    day = view.outlook.dates[risk.row].item()
    start = words.start(view.outlook.start(risk.event)[risk.row], day, view.record.step) if risk.event else ""
    if not risk.happened:
        sentences = [words.chance(subject, risk.chance, start)]
    elif _is_own(event, view.settings):
        sentences = [words("met_from" if start else "met", subject=subject, start=start)]
    else:
        sentences = [words("recorded", subject=capitalised(subject))]
    if risk.event and risk.event.name in (thresholds.FROST, thresholds.NIGHT_FROST):
        column = MINIMUM if view.outlook.daily else TEMPERATURE
        minima = view.outlook.extremes(column, view.outlook.windows(risk.event), lowest=True)[risk.row]
        sentences.append(capitalised(words.estimate(MINIMUM, *np.quantile(minima, [0.5, *view.band]))) + ".")
    return f"{_when(words, own, risk)}: {' '.join(sentences)}"


def _when(words: Words, own: Phrasebook, risk: Risk) -> str:
    """A message may be read the next day, so it names dates and never says tonight."""
    day = words.day(risk.start)
    event = risk.event
    if event is None or event.all_day:
        return day
    if event.passes_midnight:
        return own("window", first_day=day, start=event.start, last_day=words.day(risk.end), end=event.end)
    return own("hours", day=day, start=event.start, end=event.end)
