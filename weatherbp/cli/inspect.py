"""`weatherbp inspect`."""

from dataclasses import replace
from functools import partial

import click
from msgspec import structs

from weatherbp import files
from weatherbp.cli.options import Run, shared
from weatherbp.errors import UsageError
from weatherbp.reports.records import details, observations_csv
from weatherbp.stations import Record, input_paths, read_record, read_rows, to_record, zone_notices


@click.command()
@shared("station")
@click.option("--native", is_flag=True, help="Write the rows as read, before checks and resampling.")
@click.option("-o", "--output", metavar="FILE", help="Write the observations to this CSV file.")
def inspect(run: Run, native: bool, output: str | None) -> None:
    """Show what was understood of a station's files.

    Example: weatherbp inspect station.csv --output clean.csv
    """
    settings = run.settings
    if settings.station == "all":
        if output or native:
            raise UsageError("--output and --native are for one station; name it with --station.")
        return _inspect_all(run)
    if output:
        files.refuse_overwrite([output], [*input_paths(settings.data), *filter(None, [run.config])])
    rows = read_rows(settings.data, settings)
    record = None if native else to_record(rows, settings)
    run.tell([*record.notices, *zone_notices(record, settings)] if record else rows.notices)
    if output:
        files.write_text(output, observations_csv(record.table if record else rows.frame()))
    if record:
        run.say("\n".join(details(record, settings.units)))
    elif not output:
        click.echo(observations_csv(rows.frame()), nl=False)


def _inspect_all(run: Run) -> None:
    from weatherbp.cli.networks.batch import Batch

    settings = structs.replace(run.settings, scheduler=None, guidance=None, nearby=[])
    batch = Batch(replace(run, settings=settings), settings, strict=False)

    def show(name: str, record: Record) -> None:
        batch.tell(name, [*record.notices, *zone_notices(record, settings)])
        run.say("\n".join([*details(record, settings.units), ""]))

    batch.work("Reading", lambda name: partial(read_record, batch.stations[name](), settings), show, here=True)
    batch.finish()
