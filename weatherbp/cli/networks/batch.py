"""What the three commands share: the stations, their inputs, the workers, and the failures."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import click
from joblib import cpu_count
from msgspec import structs
from threadpoolctl import threadpool_limits

from weatherbp import pipeline
from weatherbp.cli.options import Run
from weatherbp.cli.scoring import progress_bar
from weatherbp.errors import DataError, NotFoundError, RetryError, WeatherbpError
from weatherbp.models.model import Model
from weatherbp.settings import Settings
from weatherbp.stations import Bundle, File, Record, find_stations, input_paths, load_file, some, station_key, stem
from weatherbp.text import printable
from weatherbp.workers import Processes, Workers, each

Result = TypeVar("Result")


@dataclass(frozen=True)
class Inputs:
    """All that one station's run reads, in memory."""

    data: Bundle
    guidance: list[File] | None
    nearby: list[list[Bundle]]

    def gather(self, settings: Settings, model: Model | None = None, until: str | None = None) -> Record:
        diskless = structs.replace(settings, guidance=None, nearby=[])
        return pipeline.gather(self.data, diskless, model, guidance=self.guidance, nearby=self.nearby, until=until)


class Batch:
    """One run over all stations. One that is not `strict` does without guidance or neighbours that it cannot read."""

    def __init__(self, run: Run, settings: Settings, *, strict: bool) -> None:
        self.run, self.strict = run, strict
        self.stations = find_stations(settings.data, settings)
        self.failures: dict[str, WeatherbpError] = {}
        self.guidance: list[Path] = []
        self.nearby: list[list[Bundle]] = []
        if settings.guidance:
            with self._optional("The guidance"):
                self.guidance = input_paths(settings.guidance)
        for source in settings.nearby:
            from weatherbp.stations.nearby import nearby_stations

            with self._optional("A nearby station"):
                self.nearby.append(nearby_stations(source, settings))
        self.own_guidance: dict[str, list[Path]] = {}
        for path in self.guidance:
            self.own_guidance.setdefault(station_key(stem(path)), []).append(path)
        self.guided_apart = any(station_key(name) in self.own_guidance for name in self.stations)
        cores = settings.jobs or cpu_count()
        self.processes = min(cores, len(self.stations))
        self.threads = 1 if settings.scheduler else cores // self.processes

    def inputs(self, name: str) -> Inputs:
        """Where the guidance has files named after stations, each station gets only its own."""
        guidance = None
        with self._optional(f"{printable(name)}: The guidance"):
            paths = self.own_guidance.get(station_key(name), []) if self.guided_apart else self.guidance
            if self.guidance and not paths:
                raise NotFoundError(f"{self.run.settings.guidance} has files for other stations only; add this one's.")
            guidance = [load_file(path) for path in paths] or None
        return Inputs(self.stations[name](), guidance, self.nearby)

    def own(self, name: str) -> dict[str, Any]:
        """The settings that make a run one station's."""
        return {"station": name, "jobs": self.threads, "scheduler": None}

    def work(
        self,
        label: str,
        prepare: Callable[[str], Callable[[], Result]],
        accept: Callable[[str, Result], None],
        *,
        here: bool = False,
    ) -> None:
        """Run each station's task and `accept` its result. `here` starts no processes, for work that is quick."""
        names, workers = list(self.stations), Workers()
        if address := self.run.settings.scheduler:
            from weatherbp.cluster import Cluster

            workers = Cluster(address)
        elif self.processes > 1 and not here:
            workers = Processes(self.processes)
        # One BLAS thread here as in every worker, so that no digit depends on where a station ran.
        with closing(workers), threadpool_limits(1), progress_bar(self.run, label) as progress:
            for done, (name, outcome) in enumerate(each(names, prepare, workers), 1):
                try:
                    if isinstance(outcome, WeatherbpError):
                        raise outcome
                    accept(name, outcome)
                except WeatherbpError as error:
                    self.failures[name] = type(error)(str(error))
                    click.echo(f"{printable(name)} failed: {error}", err=True)
                if progress:
                    progress(done, len(names))

    def tell(self, name: str, messages: Iterable[str]) -> None:
        self.run.tell(f"{printable(name)}: {message}" for message in messages)

    def finish(self) -> None:
        """Raise if a station failed: the lowest of their exit codes, and the one to try again only if all have it."""
        if self.failures:
            worst = min(self.failures.values(), key=lambda error: (isinstance(error, RetryError), error.exit_code))
            names = some([printable(name) for name in sorted(self.failures)], 20)
            raise type(worst)(f"{len(self.failures):,} of {len(self.stations):,} stations failed: {names}.")

    @contextmanager
    def _optional(self, what: str) -> Iterator[None]:
        try:
            yield
        except (NotFoundError, DataError) as error:
            if self.strict:
                raise
            self.run.tell([f"{what} is left out. {error}"])
