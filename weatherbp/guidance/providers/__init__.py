"""The services that give forecasts for free. To add one, write a module that is a `Provider` and list it here."""

from collections.abc import Container
from typing import Any, Protocol

from weatherbp.guidance.providers import met_norway, nws, open_meteo
from weatherbp.guidance.providers.client import Client
from weatherbp.guidance.providers.reply import Place, Run


class Provider(Protocol):
    TITLE: str
    CREDIT: str  # It has no comma, since it is a cell of the CSV.

    def recognises(self, document: Any) -> bool:
        """Whether some decoded JSON is one of this provider's forecasts."""

    def parse(self, document: Any) -> Run:
        """The run in a reply. It is called within `reply.parsing`, which catches what a wrong shape raises."""

    def newest(self, client: Client, place: Place, known: Container[int]) -> Run | None:
        """Ask for the newest run, check it, and set when to ask again. None means that it is already `known`."""


# By the value of the setting `provider`.
PROVIDERS: dict[str, Provider] = {"open-meteo": open_meteo, "met-norway": met_norway, "nws": nws}
