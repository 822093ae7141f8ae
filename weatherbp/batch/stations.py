"""The stations of a batch: finding them, loading each one's inputs, running its task and collecting the failures."""

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Self

from msgspec import structs
from threadpoolctl import threadpool_limits

from weatherbp import pipeline
from weatherbp.batch.notices import Notices
from weatherbp.batch.workers import Cluster, Processes, Result, Workers, can_fork, run_tasks, without_traceback
from weatherbp.config import override
from weatherbp.errors import ConfigError, DataError, NotFoundError, RetryError, WeatherbpError
from weatherbp.models.model import Model
from weatherbp.parallel import usable_cores
from weatherbp.settings import Settings
from weatherbp.stations import (
    File,
    Record,
    StationSource,
    find_stations,
    load_file,
    station_key,
    stem,
)
from weatherbp.stations.places import read_places
from weatherbp.text import first_few, printable
from weatherbp.workflows.run import Run

_FEW_FILES = 4  # A fork takes about as long as looking into so many files.


@dataclass(frozen=True)
class StationInputs:
    """All that one station's task reads. It can be sent to a worker."""

    load_data: Callable[[], StationSource]
    guidance: list[File] | None
    nearby: list[list[StationSource]]

    @cached_property
    def data(self) -> StationSource:
        return self.load_data()

    def gather(
        self, settings: Settings, model: Model | None = None, until: str | None = None, *, live: bool = False
    ) -> Record:
        without_paths = structs.replace(settings, guidance=None, nearby=[])
        return pipeline.gather(
            self.data, without_paths, model, guidance=self.guidance, nearby=self.nearby, until=until, live=live
        )


class Batch:
    """One run over all stations. Unless it is `strict`, it does without guidance or neighbours that it cannot read."""

    def __init__(self, run: Run, settings: Settings, *, strict: bool) -> None:
        self.run = run
        self.strict = strict
        if settings.provider and settings.scheduler:
            raise ConfigError(
                "A provider's runs are stored on this machine, where a Dask cluster cannot read them; "
                "leave out --scheduler, or set provider to null."
            )
        self.cores = settings.jobs or usable_cores()
        self.places = read_places(settings.places) if settings.places else {}
        # By name, a function that loads the station's data.
        self.stations = find_stations(settings.data, settings, self._map_files)
        self.notices = Notices()
        self.failures: dict[str, WeatherbpError] = {}
        self.guidance = self._find_guidance(settings)
        self.nearby = self._load_nearby(settings)
        self.processes = min(self.cores, len(self.stations))
        self.threads = 1 if settings.scheduler else self.cores // self.processes

    @classmethod
    def of_data_alone(cls, run: Run) -> Self:
        """A batch on this machine that reads neither guidance nor neighbours."""
        settings = structs.replace(run.settings, scheduler=None, guidance=None, nearby=[])
        return cls(replace(run, settings=settings), settings, strict=True)

    def inputs(self, station: str) -> StationInputs:
        guidance = None
        if self.guidance:
            with self._optional("The guidance", station):
                if not self.guidance[station]:
                    source = self.run.settings.guidance
                    raise NotFoundError(f"{source} has files for other stations only; add this one's.")
                guidance = [load_file(path) for path in self.guidance[station]]
        return StationInputs(self.for_worker(self.stations[station]), guidance, self.nearby)

    def for_worker(self, load: Callable[[], Result]) -> Callable[[], Result]:
        """A worker on this machine reads a file itself. A cluster shares no disk, so for that it is read now."""
        return partial(_already_loaded, load()) if self.run.settings.scheduler else load

    def overrides(self, station: str) -> dict[str, Any]:
        """The settings that turn this run into one station's."""
        place = self.places.get(station_key(station), {})
        if self.run.settings.provider and not place:  # The config's own latitude, if any, is no one station's.
            self.notify(station, [f"The provider is not used, since {self.run.settings.places} has no row for it."])
            place = {"provider": None}
        return {"station": station, "jobs": self.threads, "scheduler": None, **place}

    def settings_of(self, station: str) -> Settings:
        return override(self.run.settings, self.overrides(station))

    def execute(
        self,
        label: str,
        make_task: Callable[[str], Callable[[], Result]],
        on_result: Callable[[str, Result], None],
        *,
        quick: bool = False,
    ) -> None:
        """Run each station's task on a worker, and `on_result` here. Work that is `quick` starts no processes."""
        workers = Workers()
        if self.run.settings.scheduler:
            workers = Cluster(self.run.settings.scheduler)
        elif self.processes > 1 and not quick:
            workers = Processes(self.processes)
        # BLAS has one thread here as in every worker, so that no digit depends on where a station ran.
        with closing(workers), threadpool_limits(1):
            workers.start()
            try:
                self._collect(label, run_tasks(self.stations, make_task, workers), on_result)
            finally:
                self.run.console.notify(*self.notices.lines(len(self.stations)))
                self.notices = Notices()

    def notify(self, station: str, messages: Iterable[str]) -> None:
        """Keep a station's notices until `execute` ends, when each is said once."""
        self.notices.add(station, messages)

    def raise_failures(self) -> None:
        """Raise if a station failed, with the lowest of their exit codes, and "try again" only if all have that."""
        if self.failures:
            worst = min(self.failures.values(), key=lambda error: (isinstance(error, RetryError), error.exit_code))
            names = first_few([printable(station) for station in sorted(self.failures)], 20)
            raise type(worst)(f"{len(self.failures):,} of {len(self.stations):,} stations failed: {names}.")

    def _collect(
        self, label: str, results: Iterable[tuple[str, Any]], on_result: Callable[[str, Result], None]
    ) -> None:
        with self.run.console.progress(label) as progress:
            for done, (station, result) in enumerate(results, 1):
                try:
                    if isinstance(result, WeatherbpError):
                        raise result
                    on_result(station, result)
                except WeatherbpError as error:
                    self.failures[station] = without_traceback(error)
                    self.run.console.alarm(f"{printable(station)} failed: {error}")
                if progress:
                    progress(done, len(self.stations))

    def _map_files(self, look_into: Callable[[Any], Any], files: Iterable[Any]) -> list[Any]:
        """A `map` over the data's files, on every core if they are many. A share that fails there is tried here."""
        first, *others = files
        results = [look_into(first)]  # Forks then start with the tables of names and formats loaded.
        count = min(self.cores, len(others) // _FEW_FILES) if can_fork() else 0
        if count < 2:
            return results + _map(look_into, others)
        size = math.ceil(len(others) / count)
        tasks = {str(at): partial(_map, look_into, others[at : at + size]) for at in range(0, len(others), size)}
        with closing(Processes(count)) as workers:
            done = dict(run_tasks(tasks, tasks.__getitem__, workers))
        for name, task in tasks.items():
            share = done[name]
            results += task() if isinstance(share, WeatherbpError) else share
        return results

    def _find_guidance(self, settings: Settings) -> dict[str, list[Path]]:
        """Each station's files: those named after it, or all of them if none is named after any station."""
        paths: list[Path] = []
        if settings.guidance:
            from weatherbp.guidance.saved import guidance_files

            with self._optional("The guidance"):
                paths = list(guidance_files(settings.guidance))
        if not paths:
            return {}
        by_name: dict[str, list[Path]] = {}
        for path in paths:
            by_name.setdefault(station_key(stem(path)), []).append(path)
        named = {station: by_name.get(station_key(station), []) for station in self.stations}
        return named if any(named.values()) else dict.fromkeys(self.stations, paths)

    def _load_nearby(self, settings: Settings) -> list[list[StationSource]]:
        nearby = []
        for source in settings.nearby:
            from weatherbp.stations.nearby import nearby_stations

            with self._optional("A nearby station"):
                nearby.append(nearby_stations(source, settings))
        return nearby

    @contextmanager
    def _optional(self, what: str, station: str | None = None) -> Iterator[None]:
        try:
            yield
        except (NotFoundError, DataError) as error:
            if self.strict:
                raise
            notice = f"{what} is left out. {error}"
            if station:
                self.notify(station, [notice])
            else:
                self.run.console.notify(notice)


def _map(function: Callable[[Any], Result], items: list[Any]) -> list[Result]:
    return [function(item) for item in items]


def _already_loaded(content: Result) -> Result:
    return content
