"""A record together with what is known from outside the station: guidance, and other stations."""

from dataclasses import dataclass

from weatherbp.guidance.runs import Guidance
from weatherbp.stations import Neighbour, Record


@dataclass(frozen=True)
class Surrounded(Record):
    """Guidance and neighbours are looked up by time, so they stay right when the table is cut or masked."""

    guidance: Guidance | None = None
    nearby: tuple[Neighbour, ...] = ()

    @classmethod
    def of(cls, record: Record) -> "Surrounded":
        return record if isinstance(record, cls) else cls(**vars(record))
