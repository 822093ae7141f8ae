"""The questions of `init`. Each is asked only at a terminal, and only if neither the data nor a flag answers it."""

import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from weatherbp import config
from weatherbp.errors import ConfigError, UsageError, WeatherbpError
from weatherbp.settings import Alert, Secret, Settings
from weatherbp.stations import Record, read_record
from weatherbp.workflows import destinations, init

NONE = "none"
# What a user must know before accepting each provider. docs/providers.md has the rest.
TERMS = {
    "open-meteo": "Worldwide. The free service forbids commercial use, which includes sites with adverts or "
    "subscriptions. Its data is under CC BY 4.0. https://open-meteo.com/en/terms",
    "met-norway": "Worldwide. Commercial use is allowed, under CC BY 4.0. You must give a contact address. Its terms "
    "forbid AI-generated code that no human has checked against them, and a model wrote this client, so check it "
    "first (docs/providers.md). https://api.met.no/doc/TermsOfService",
    "nws": "United States only. Its data is in the public domain. It asks for a contact address. "
    "https://www.weather.gov/documentation/services-web-api",
}
WHAT_IS_SENT = "A provider gets the station's place and your IP address, and never a reading. You accept its terms:"
WANT_CONTACT = ("met-norway", "nws")


class Interview:
    """`changes` are the settings so far, by dotted key. One that is None has been answered with "none"."""

    def __init__(self, changes: dict[str, Any], *, interactive: bool) -> None:
        self.changes = changes
        self.interactive = interactive

    @property
    def settings(self) -> Settings:
        return config.override(config.defaults(), self.changes)

    def data(self) -> Record:
        if self.settings.station == "all":
            raise UsageError("init sets up one station; name it with --station. docs/networks.md is for many.")
        self._ask("data", "The station's file, folder or database", self._readable)
        if not self.settings.data:
            raise UsageError("init needs the station's data, as in: weatherbp init station.csv")
        return read_record(self.settings.data, self.settings)

    def zone(self, record: Record) -> Record:
        """The record as it reads in the zone."""
        if init.knows_zone(record, self.settings):
            return record
        question = "The station's time zone, such as Europe/Berlin"
        self._ask("timezone", question, lambda name: {"timezone": name}, _computer_zone())
        if self.settings.timezone:
            return read_record(self.settings.data, self.settings)
        click.echo("The data does not say the station's zone; set timezone in the config.", err=True)
        return record

    def place(self) -> None:
        self._ask("latitude", "Its latitude and longitude, such as 52.46, 9.68", _coordinates, NONE)

    def provider(self) -> None:
        has_place = self.settings.latitude is not None and self.settings.longitude is not None
        if self.settings.provider and not has_place:
            raise UsageError("A provider needs the station's place; give --latitude and --longitude.")
        if self.settings.provider:
            _state_terms([self.settings.provider])
        elif has_place and self.interactive and "provider" not in self.changes:
            click.echo("\nA weather service's forecast, corrected for your station, beats history alone.", err=True)
            _state_terms(list(TERMS))
            self._ask("provider", f"Provider ({', '.join(TERMS)})", lambda name: {"provider": name}, NONE)
        if self.settings.provider in WANT_CONTACT:
            self._ask("provider_contact", "Your email or web address", lambda text: {"provider_contact": text})
            if not self.settings.provider_contact:
                raise UsageError(f"{self.settings.provider} asks who is calling; give --contact an email address.")

    def alerts(self, record: Record, events: tuple[str, ...], to: str | None) -> None:
        """`events` and `to` are the flags' answers."""
        choices = init.possible_alerts(record, self.settings)
        can_ask = self.interactive and "alerts" not in self.changes and init.knows_zone(record, self.settings)
        if not events and choices and can_ask:
            question = f"What to be warned of, with commas between ({', '.join(choices)})"
            events = _prompt(question, lambda text: _chosen(text, choices), NONE) or ()
        if events in ((), (NONE,)):
            if to and not events:
                raise UsageError(f"--to needs something to warn of; give --alert one of {', '.join(choices)}.")
            return
        if not to and not self.interactive:
            raise UsageError("--alert needs a destination; give --to an apprise URL, or '$NAME' of a variable.")
        question = "Where to send it: an apprise URL such as ntfys://ntfy.sh/TOPIC, or $NAME (typing is hidden)"
        destination = Secret(to) if to else _prompt(question, _destination, hidden=True)
        if destination:
            chance = Alert(events[0], destination).chance
            self.changes["alerts"] = [{"event": event, "chance": chance, "to": destination} for event in events]

    def _ask(self, key: str, question: str, parse: Callable[[str], dict[str, Any]], default: str | None = None) -> None:
        """Unless `key` has an answer, take the settings that `parse` makes of one."""

        def checked(text: str) -> dict[str, Any]:
            answer = parse(text)
            config.override(self.settings, answer)
            return answer

        if self.interactive and key not in self.changes:
            self.changes |= _prompt(question, checked, default) or {}

    def _readable(self, name: str) -> dict[str, Any]:
        path = os.path.expanduser(name.strip("'\""))  # noqa: PTH111
        read_record([path], self.settings)
        return {"data": [path]}


def _prompt(question: str, parse: Callable[[str], Any], default: str | None = None, *, hidden: bool = False) -> Any:
    """Ask until `parse` takes the answer. The answer "none" gives None."""
    while True:
        text = click.prompt(question, default, hide_input=hidden, err=True).strip()
        try:
            return None if text.lower() == NONE else parse(text)
        except WeatherbpError as error:
            click.echo(f"{error}\nTry again, or answer {NONE}.", err=True)


def _state_terms(providers: list[str]) -> None:
    click.echo(WHAT_IS_SENT, err=True)
    for name in providers:
        click.echo(click.wrap_text(f"{name}: {TERMS[name]}", initial_indent="  ", subsequent_indent="    "), err=True)


def _coordinates(text: str) -> dict[str, Any]:
    """Decimal degrees as maps give them: 33.9 S, 151.2 E is the same as -33.9, 151.2."""
    angle = r"([-+]?\d+(?:\.\d+)?)°? ?"
    found = re.fullmatch(rf"{angle}([NS]?)[,; ]+{angle}([EW]?)", text.upper().replace("−", "-"))
    if not found:
        raise ConfigError("Write two numbers of degrees, with a point for decimals and a minus for south and west.")
    return {
        "latitude": -abs(float(found[1])) if found[2] == "S" else float(found[1]),
        "longitude": -abs(float(found[3])) if found[4] == "W" else float(found[3]),
    }


def _chosen(text: str, choices: list[str]) -> tuple[str, ...]:
    names = tuple(dict.fromkeys("_".join(name.split()) for name in text.split(",") if name.strip()))
    if not set(names) <= set(choices):
        raise ConfigError(f"Choose from {', '.join(choices)}.")
    return names


def _destination(text: str) -> Secret:
    destinations.require_valid(Secret(text), "the alerts")
    return Secret(text)


def _computer_zone() -> str | None:
    """This computer's zone, where it is a place. Servers are often on UTC wherever they stand."""
    name = os.environ.get("TZ") or str(Path("/etc/localtime").resolve()).partition("zoneinfo/")[2]
    return name if "/" in name and not name.startswith(("Etc/", ":", "/")) else None
