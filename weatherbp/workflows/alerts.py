"""Sending the alerts of a live forecast, and remembering what was sent so that nothing is told twice.

A message is noted only once it has gone, so a failure or a kill can repeat one but never lose one.
"""

import hashlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import msgspec

from weatherbp.errors import ConfigError, WeatherbpError, WriteError, raise_together
from weatherbp.files import PATIENCE, locked, replacing, writing
from weatherbp.products import freshness
from weatherbp.products.alerts import change
from weatherbp.products.freshness import LastReading, StaleError
from weatherbp.reports.alerts import Message, Status, risk_message, station_message
from weatherbp.settings import Alert, Secret
from weatherbp.stations import station_key
from weatherbp.workflows import destinations, overwrite
from weatherbp.workflows.run import Run


class _Told(msgspec.Struct, frozen=True):
    """A message that stands. One on a risk has its chance, and is forgotten at the `end` of its window."""

    chance: float | None = None
    end: float | None = None


class _Station(msgspec.Struct):
    """`updated` is when the run that gave `reading` began. `told` is by a message's topic."""

    reading: LastReading
    updated: float
    told: dict[str, _Told] = {}


class _State(msgspec.Struct, tag_field="format", tag=overwrite.ALERT_STATE_FORMAT):
    """`valid` holds the digests of destinations that apprise has taken. `stations` are by data, then by id."""

    valid: set[str] = set()
    stations: dict[str, dict[str, _Station]] = {}


class _News(NamedTuple):
    """A message, and what then stands on its topic. None takes back what stood."""

    message: Message
    topic: str
    told: _Told | None


class Watch:
    """Collects each station's status during a run, and sends what is news when the run ends, even by an error."""

    def __init__(self, run: Run) -> None:
        self.run = run
        self.path = Path(run.alert_state)
        self.began = freshness.clock()
        self.statuses: dict[str, Status] = {}
        self.failures: list[WeatherbpError] = []
        self.unreachable: set[str] = set()  # the digests of destinations that have failed in this run
        overwrite.check(run, overwrite.ALERT_STATE, [self.path])

    def add(self, station: str | None, status: Status | ConfigError) -> None:
        """Note a station's status, or why its forecast has none."""
        if isinstance(status, ConfigError):
            self.failures.append(status)
        else:
            self.statuses[station_key(station or "")] = status

    def add_failure(self, station: str | None, error: WeatherbpError) -> None:
        """Note the error that took the place of a station's forecast. One of old data tells when the readings end."""
        if isinstance(error, StaleError) and error.reading:
            self.add(station, Status(error.reading))

    def __enter__(self) -> "Watch":
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if error is not None and not isinstance(error, WeatherbpError):
            return
        if error is not None and not self.run.all_stations:
            self.add_failure(self.run.settings.station, error)
        try:
            with locked(self.path, wait=PATIENCE):
                self._deliver(self._load())
        except WeatherbpError as failure:
            self.failures.append(failure)
        if self.failures:
            raise_together([error, *self.failures] if error else self.failures)

    def _deliver(self, state: _State) -> None:
        settings = self.run.settings
        self._check_destinations(state)
        data = (self.run.config_settings.data if not self.run.has_other_data else None) or settings.data
        stations = state.stations.setdefault(str(Path(data[0]).absolute()) if data else "", {})
        for key, status in self.statuses.items():
            stations.setdefault(key, _Station(status.reading, self.began))
        now = freshness.clock()
        for key, station in stations.items():
            is_ours = self.run.all_stations or key == station_key(settings.station or "")
            has_newer_run = self.began < station.updated <= now
            if not is_ours or has_newer_run:
                continue
            if key in self.statuses:
                station.reading = self.statuses[key].reading
                station.updated = self.began
            station.told = {topic: told for topic, told in station.told.items() if not told.end or told.end > now}
            for alert, label in self._alerts():
                for news in self._news(alert, station, self.statuses.get(key), now):
                    if self._send(news.message, alert.to, label):
                        station.told.pop(news.topic, None)
                        station.told |= {news.topic: news.told} if news.told else {}
                        with suppress(WriteError):  # A full disk must not hold up the other warnings.
                            self._save(state)
        self._save(state)

    def _alerts(self) -> Iterator[tuple[Alert, str]]:
        """Each alert, with what an error calls it."""
        for number, alert in enumerate(self.run.settings.alerts, 1):
            yield alert, f"alert {number} ({alert.event})"

    def _check_destinations(self, state: _State) -> None:
        """Find a wrong destination now, and not on the first night of frost. Loading apprise is slow, so only once."""
        for alert, label in self._alerts():
            digest = _digest(alert.to)
            try:
                destinations.require_ready(alert.to, label)
                if digest not in state.valid:
                    destinations.require_valid(alert.to, label)
                    state.valid.add(digest)
            except WeatherbpError as error:
                self.unreachable.add(digest)
                self.failures.append(error)

    def _news(self, alert: Alert, station: _Station, status: Status | None, now: float) -> Iterator[_News]:
        """What an alert's destination has not been told. `status` is None where this run has no word of the station."""
        settings = self.run.settings
        digest = _digest(alert.to)
        topic = f"{digest} silence"
        is_silent = now > station.reading.overdue_at
        if is_silent and topic not in station.told:
            yield _News(station_message("silent" if status else "failing", station.reading, settings), topic, _Told())
        elif status and not is_silent and topic in station.told:
            yield _News(station_message("resumed", station.reading, settings), topic, None)
        if status is None or alert.event not in status.risks:
            return

        topic = f"{digest} {alert.event} lacking"
        risks = status.risks[alert.event]
        if risks is None:
            if topic not in station.told:
                yield _News(station_message("lacking", station.reading, settings, alert.event), topic, _Told())
            return
        station.told.pop(topic, None)

        for risk in risks:
            if not risk.start - alert.within.total_seconds() <= now < risk.end:
                continue
            topic = f"{digest} {alert.event} {alert.chance:g} {risk.end:.0f}"
            kind = change(risk.chance, station.told.get(topic, _Told()).chance, alert.chance)
            if kind:
                message = risk_message(kind, alert.event, alert.chance, risk, status, settings)
                yield _News(message, topic, None if kind == "passed" else _Told(risk.chance, risk.end))

    def _send(self, message: Message, destination: Secret, label: str) -> bool:
        """Whether it went. A destination that has failed is left for the next run, since each try may take long."""
        digest = _digest(destination)
        if digest in self.unreachable:
            return False
        try:
            destinations.send(message, destination, label)
        except WeatherbpError as error:
            self.unreachable.add(digest)
            self.failures.append(error)
            return False
        self.run.console.notify(f"Sent {label}: {message.title}")
        return True

    def _load(self) -> _State:
        with writing(self.path):
            content = self.path.read_bytes() if self.path.is_file() else b""
        try:
            return msgspec.json.decode(content, type=_State) if content.strip() else _State()
        except (msgspec.DecodeError, UnicodeDecodeError):
            self.run.console.alarm(f"{self.path} is damaged and is begun afresh, so an alert may come twice.")
            return _State()

    def _save(self, state: _State) -> None:
        with replacing(self.path) as file:
            file.write(msgspec.json.encode(state) + b"\n")


def _digest(destination: Secret) -> str:
    """A short name for a destination as it is written, so that no part of it comes from the environment."""
    return hashlib.sha256(destination.reveal().encode(errors="replace")).hexdigest()[:8]
