"""HTTP as the providers' terms want it, within a limit of time and size. Nothing else in weatherbp asks a provider."""

import json
import re
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from urllib.parse import urljoin, urlsplit

from msgspec import Struct

from weatherbp.guidance.providers.reply import ProviderError, clock, parsing
from weatherbp.settings import Settings
from weatherbp.text import printable
from weatherbp.variables import DAY

MAX_BYTES = 5_000_000  # Once unpacked. The largest real replies, those of the NWS, are a few hundred kB.
LONGEST_WAIT = DAY  # A longer wait is taken for a wrong clock, here or at the provider.
_USUAL_WAIT = 1800  # Seconds for which a reply is fresh if it does not say. It is what MET Norway's replies give.
_THROTTLED_WAIT = 600  # Seconds to stay away after a 429 that names no time, so that a frequent cron job backs off.
_MAX_REDIRECTS = 3


class Session(Struct):
    """What is remembered from one fetch to the next. Times are seconds since 1970."""

    due: float = 0  # Nothing is asked before this.
    failure: str | None = None  # Why the last fetch failed.
    url: str | None = None  # The address that `last_modified` is for.
    last_modified: str | None = None
    link: str | None = None  # An address that the provider gave for the place,
    linked: float = 0  # and when it did.


class _Response(NamedTuple):
    status: int
    headers: Mapping[str, str]
    body: bytes


@dataclass
class Client:
    """Makes the requests of one fetch, which all end by `deadline` on the monotonic clock. It updates `session`."""

    settings: Settings
    session: Session
    deadline: float
    notices: list[str] = field(default_factory=list)

    def get(self, url: str) -> Any:
        """The JSON document at `url`."""
        return self._document(self._follow(url, {}))

    def get_if_changed(self, url: str) -> Any:
        """The JSON document at `url`, or None if it is as it was last time. The next fetch is due when it expires."""
        session = self.session
        since = session.last_modified if session.url == url else None
        response = self._follow(url, {"If-Modified-Since": since} if since else {})
        document = None if since and response.status == 304 else self._document(response)
        session.due = clock() + _freshness(response.headers)
        session.url = url
        session.last_modified = response.headers.get("Last-Modified", since if document is None else None)
        return document

    def _document(self, response: _Response) -> Any:
        if response.status == 203:
            self.notices.append("The provider says that this version of its service will end soon; upgrade weatherbp.")
        elif response.status != 200:
            wait = _retry_after(response.headers) or (_THROTTLED_WAIT if response.status == 429 else 0)
            self.session.due = clock() + wait
            raise ProviderError(f"it answered {response.status}{_reason(response.body)}", response.status)
        with parsing():
            document = json.loads(response.body)
            if document.get("error"):
                raise ProviderError(f"it answered with an error{_reason(response.body)}")
        return document

    def _follow(self, url: str, headers: dict[str, str]) -> _Response:
        """The response at the end of any redirects. They too go to `provider_url`, and never to plain HTTP."""
        for _ in range(_MAX_REDIRECTS + 1):
            with parsing():
                parts = urlsplit(url)
            if self.settings.provider_url:
                own = urlsplit(self.settings.provider_url)
                url = parts._replace(scheme=own.scheme, netloc=own.netloc).geturl()
            elif parts.scheme != "https":
                raise ProviderError("it redirected to an address that is not HTTPS")
            response = self._request_in_time(url, headers)
            if response.status not in (301, 302, 303, 307, 308) or "Location" not in response.headers:
                return response
            with parsing():
                url = urljoin(url, response.headers["Location"])
        raise ProviderError("it redirected too often")

    def _request_in_time(self, url: str, headers: dict[str, str]) -> _Response:
        """A socket's timeout bounds neither the look-up of a name nor a reply that drips, so a thread is timed."""
        outcome: list[_Response | Exception] = []

        def work() -> None:
            try:
                outcome.append(self._request(url, headers))
            except Exception as error:
                outcome.append(error)

        thread = threading.Thread(target=work, daemon=True)
        thread.start()
        thread.join(self.deadline - time.monotonic())
        result = outcome[0] if outcome else TimeoutError()
        if isinstance(result, _Response):
            return result
        if isinstance(result, ProviderError):
            raise result
        if time.monotonic() >= self.deadline or not outcome:
            raise ProviderError("it did not answer in time")
        cause = result.__cause__ or result
        raise ProviderError(f"the connection failed ({printable(str(cause))[:120]})")

    def _request(self, url: str, headers: dict[str, str]) -> _Response:
        from importlib.metadata import version
        from urllib.request import getproxies, proxy_bypass

        import urllib3

        agent = " ".join(filter(None, [f"weatherbp/{version('weatherbp')}", self.settings.provider_contact]))
        headers = headers | {"User-Agent": agent, "Accept-Encoding": "gzip, deflate"}
        is_direct = self.settings.provider_url or proxy_bypass(urlsplit(url).netloc)
        proxy = None if is_direct else getproxies().get("https")
        with urllib3.ProxyManager(proxy) if proxy else urllib3.PoolManager() as pool:
            timeout = self.deadline - time.monotonic()
            response = pool.request(
                "GET", url, headers=headers, timeout=timeout, retries=False, redirect=False, preload_content=False
            )
            with response:
                body = bytearray()
                while block := response.read1(1 << 16):
                    body += block
                    if len(body) > MAX_BYTES:
                        raise ProviderError(f"the reply is over {MAX_BYTES:,} bytes")
                    if time.monotonic() > self.deadline:
                        raise TimeoutError
            return _Response(response.status, response.headers, bytes(body))


def _reason(body: bytes) -> str:
    """The explanation in an error of Open-Meteo or the NWS, in brackets, or nothing."""
    with suppress(ProviderError), parsing():
        document = json.loads(body)
        return f" ({printable(document.get('reason') or document['title'])[:120]})"
    return ""


def _freshness(headers: Mapping[str, str]) -> float:
    """The seconds for which a response must not be asked for again."""
    max_age = re.search(r"\bmax-age=(\d{1,9})", headers.get("Cache-Control", ""))
    stated = [_until(headers.get("Expires", ""), headers), int(max_age[1]) if max_age else None]
    return min(max((wait for wait in stated if wait is not None), default=_USUAL_WAIT), LONGEST_WAIT)


def _retry_after(headers: Mapping[str, str]) -> float:
    text = headers.get("Retry-After", "").strip()
    return min(int(text) if re.fullmatch(r"[0-9]{1,9}", text) else _until(text, headers) or 0, LONGEST_WAIT)


def _until(date: str, headers: Mapping[str, str]) -> float | None:
    """The seconds until an HTTP date, by the server's own clock where it gives that, or None if it is no date."""
    from email.utils import parsedate_to_datetime

    now = clock()
    with suppress(ValueError, OverflowError):
        now = parsedate_to_datetime(headers.get("Date", "")).timestamp()
    with suppress(ValueError, OverflowError):
        return parsedate_to_datetime(date).timestamp() - now
    return None
