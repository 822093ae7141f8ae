"""Post-processing: a forecast from history is corrected by nearby stations, and then by guidance.

Both come after the first stage, so they serve any method, and leave its own forecast to fall back on. That by nearby
stations is trained on held-out forecasts. That by guidance, which starts in `guided`, learns as it goes.
"""

from dataclasses import dataclass

from weatherbp.guidance.runs import Guidance
from weatherbp.stations import Neighbour, Record


@dataclass(frozen=True)
class ExtendedRecord(Record):
    """A record with what is known from outside the station.

    Guidance and neighbours are looked up by time, so they stay right when the table is cut or masked.
    """

    guidance: Guidance | None = None
    nearby: tuple[Neighbour, ...] = ()
    fetch_failed: bool = False  # whether the provider's newest run was due and could not be had

    @classmethod
    def of(cls, record: Record) -> "ExtendedRecord":
        return record if isinstance(record, cls) else cls(**vars(record))
