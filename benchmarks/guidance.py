"""What guidance and nearby stations add: train before a time, then forecast from every observation after it.

python benchmarks/guidance.py station.csv --split 2019-01-01 --guidance runs.csv
python benchmarks/guidance.py station.csv --split 2014-01-01 --to 2014-12-31 --nearby upwind.csv
"""

import argparse
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from msgspec import structs

from weatherbp import pipeline
from weatherbp.config import load_settings
from weatherbp.features.history import values_at
from weatherbp.models.forecast import Forecast
from weatherbp.postprocess import ExtendedRecord
from weatherbp.splits import subsample
from weatherbp.stations import parse_time

HEADER = ["Variable", "Lead, h", "Values", "History", "Raw guidance", "weatherbp", "Gain", "In the 80% interval"]
BANDS = [(0, 6), (6, 24), (24, np.inf)]  # hours
MOST_ISSUES = 3000


def lines(history: Forecast, ours: Forecast, observed: np.ndarray) -> Iterator[list[str]]:
    """Mean absolute errors by variable and lead. Where there is guidance, all are scored on the values that it has."""
    raw = np.full_like(ours.median, np.nan) if ours.guidance is None else ours.guidance
    inside = (observed >= ours.quantile(0.1)) & (observed <= ours.quantile(0.9))
    cubes = np.array([*(np.abs(median - observed) for median in (history.median, raw, ours.median)), inside])
    hours = ours.lead_hours
    spans = [hours == hour for hour in hours] if len(hours) <= 10 else [(hours > a) & (hours <= b) for a, b in BANDS]
    for index, variable in enumerate(ours.variables):
        seen, guided = ~np.isnan(cubes[[0, 1], ..., index])
        for span in [*spans, hours > 0]:
            cells = (guided if (guided & span).any() else seen) & span
            if cells.any():
                before, run, after, covered = cubes[..., index][:, cells].mean(1)
                leads = "–".join(map(str, np.unique(hours[cells.any(0)][[0, -1]])))
                errors = [f"{error:.3f}".replace("nan", "") for error in (before, run, after)]
                yield [variable, leads, f"{cells.sum():,}", *errors, f"{1 - after / before:.1%}", f"{covered:.1%}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", nargs="+")
    parser.add_argument("--split", required=True, metavar="TIME", help="the first issue time that is scored")
    parser.add_argument("--to", metavar="TIME", help="leave out everything after this time")
    parser.add_argument("--guidance", metavar="FILE")
    parser.add_argument("--nearby", metavar="FILE", action="append", default=[])
    parser.add_argument("--set", metavar="KEY=VALUE", action="append", default=[])
    arguments = parser.parse_args()
    changes = dict(pair.split("=", 1) for pair in arguments.set)
    settings = load_settings(None, changes | {"guidance": arguments.guidance, "nearby": arguments.nearby})
    record = pipeline.gather(arguments.data, settings)
    record = record.until(arguments.to) if arguments.to else record
    table = record.table
    first = table.index.searchsorted(parse_time(arguments.split, table.index.tz))

    model = pipeline.train(record.until(table.index[first - 1]), settings).model
    rows = subsample(first + np.flatnonzero(record.reported[first:]), MOST_ISSUES)
    alone = structs.replace(model, neighbour_correction=None, guidance_fit=None)
    history = pipeline.forecast(alone, replace(ExtendedRecord.of(record), guidance=None, nearby=()), rows)
    ours = pipeline.forecast(model, record, rows)
    body = list(lines(history, ours, values_at(table[ours.variables].to_numpy(), rows, ours.leads)))
    for cells in (HEADER, ["---", *["---:"] * (len(HEADER) - 1)], *body):
        print(f"| {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
