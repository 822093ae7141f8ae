"""What was understood of a station's files, in words."""

from weatherbp.stations import Record


def describe(record: Record) -> list[str]:
    """The few lines that `train` prints."""
    index = record.table.index
    return [f"{record.name}: {len(index):,} steps from {index[0]:%Y-%m-%d} to {index[-1]:%Y-%m-%d}"]
