"""Bringing a provider's runs into the store: the newest when it is due, and past ones on request."""

import time
from collections.abc import Callable
from typing import NamedTuple

from weatherbp.errors import ConfigError, RetryError, UsageError
from weatherbp.files import locked
from weatherbp.guidance.providers import PROVIDERS, open_meteo
from weatherbp.guidance.providers.client import LONGEST_WAIT, Client, Session
from weatherbp.guidance.providers.reply import Place, ProviderError, clock
from weatherbp.guidance.store import Store
from weatherbp.settings import Settings
from weatherbp.variables import DAY

TIME_LIMIT = 8.0  # Seconds for all of one fetch. With the store's own waits, a dead provider costs under ten.
# Open-Meteo allows an address 600 calls a minute, 5,000 an hour and 10,000 a day. These leave some for other uses.
PAUSE = 0.8
DAILY_CALLS = 9000
_PAST_TIME_LIMIT = 60.0  # Seconds for one past run. Open-Meteo says that its archive is slower than its live service.
_FAILURES_IN_A_ROW = 3  # After so many, the provider is taken to be down.
_SETTLED = 2 * DAY  # A run that is still absent at this age is taken to be lost, and is not asked for again.


class Fetched(NamedTuple):
    """How many runs were added to the store, and what the user should know."""

    added: int
    notices: tuple[str, ...] = ()


def fetch_newest(settings: Settings) -> Fetched:
    """Store the provider's newest run if one is due. RetryError means that it could not be had, now or last time."""
    store = _store(settings)
    provider = PROVIDERS[str(settings.provider)]
    deadline = time.monotonic() + TIME_LIMIT
    fetched = Fetched(0)
    session = store.session()
    if _is_due(session):
        with locked(store.path, wait=TIME_LIMIT):
            session = store.session()  # Another run may have fetched meanwhile.
            if _is_due(session):
                fetched = _ask(Client(settings, session, deadline), store)
    if session.failure:
        raise RetryError(f"No new run could be had from {provider.TITLE}: {session.failure}.")
    return fetched


def fetch_past(settings: Settings, first: int, last: int, progress: Callable[[int, int], None] | None) -> Fetched:
    """Store the runs that serve issue times from `first` to `last`, newest first. Those already there are skipped."""
    store = _store(settings)
    if PROVIDERS[str(settings.provider)] is not open_meteo:
        raise UsageError(f"The provider {settings.provider} has no past runs; only open-meteo has.")
    cycle = open_meteo.CYCLE
    newest = int(min(last, clock()) - open_meteo.LONGEST_DELAY) // cycle * cycle
    oldest = max((first - open_meteo.LONGEST_DELAY) // cycle * cycle, open_meteo.FIRST_RUN)
    if newest < oldest:
        raise UsageError("Open-Meteo's runs begin on 2024-03-14, after the record ends; give a later record.")
    # This lock is not that of the newest run, so that forecasts go on meanwhile.
    with locked(store.path.with_suffix(".past")):
        known = store.issue_times()
        wanted = [start for start in range(newest, oldest - 1, -cycle) if start not in known]
        allowed = max(DAILY_CALLS - sum(one.count_fetched(clock() - DAY) for one in store.of_every_place()), 0)
        added, failure = _ask_past(settings, store, wanted[:allowed], progress)
    if failure or len(wanted) > allowed:
        raise RetryError(
            f"Stored {added:,} of {len(wanted):,} past runs from Open-Meteo, but "
            f"{failure or 'its limit for a day is reached'}. Run this again later for the rest."
        )
    lacking = len(wanted) - added
    return Fetched(added, (f"Open-Meteo lacks {lacking:,} of the {len(wanted):,} past runs.",) if lacking else ())


def require_provider(settings: Settings) -> None:
    if settings.provider is None:
        raise ConfigError(
            f"No provider is set; set provider to one of {', '.join(PROVIDERS)}, with the station's place."
        )


def _store(settings: Settings) -> Store:
    require_provider(settings)
    return Store(settings)


def _is_due(session: Session) -> bool:
    return not 0 < session.due - clock() <= LONGEST_WAIT


def _ask(client: Client, store: Store) -> Fetched:
    """Ask the provider, and record the outcome in the client's session and in the store."""
    session = client.session
    place = Place.of(client.settings)
    store.save(session, None, clock())  # A store that cannot be written could not remember when to ask again.
    last_good = (session.url, session.last_modified)
    run = None
    try:
        run = PROVIDERS[str(client.settings.provider)].newest(client, place, store)
        session.failure = None
    except ProviderError as error:
        session.failure = str(error)
        session.url, session.last_modified = last_good  # A bad reply must not be confirmed by a 304.
    is_new = run is not None and run.issued not in store
    store.save(session, run, clock())
    return Fetched(int(is_new), tuple(client.notices))


def _ask_past(
    settings: Settings, store: Store, starts: list[int], progress: Callable[[int, int], None] | None
) -> tuple[int, str | None]:
    """The number of runs stored, and why the last one to fail did so."""
    place = Place.of(settings)
    added = 0
    failure = None
    failures_in_a_row = 0
    for done, start in enumerate(starts, 1):
        began = time.monotonic()
        try:
            run = open_meteo.past(Client(settings, Session(), began + _PAST_TIME_LIMIT), place, start)
            if run:
                added += 1
            if run or start < clock() - _SETTLED:
                store.add(start, run, clock())
            failures_in_a_row = 0
        except ProviderError as error:
            failure = str(error)
            failures_in_a_row += 1
            if error.status in (403, 429) or failures_in_a_row == _FAILURES_IN_A_ROW:
                break
        if progress:
            progress(done, len(starts))
        time.sleep(max(began + PAUSE - time.monotonic(), 0))
    return added, failure
