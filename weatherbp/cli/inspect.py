"""`weatherbp inspect`."""

import click

from weatherbp.cli.options import Run, shared
from weatherbp.errors import UsageError


@click.command()
@shared("station")
@click.option("--native", is_flag=True, help="Write the rows as read, before checks and resampling.")
@click.option("-o", "--output", metavar="FILE", help="Write the observations to this CSV file.")
def inspect(run: Run, native: bool, output: str | None) -> None:
    """Show what was understood of a station's files.

    Example: weatherbp inspect station.csv --output clean.csv
    """
    from weatherbp import files
    from weatherbp.reports.records import details, observations_csv
    from weatherbp.stations import input_paths
    from weatherbp.stations.reading import read_rows, to_record

    settings = run.settings
    if settings.station == "all":
        raise UsageError("inspect shows one station at a time; name one with --station, or leave it out for a list.")
    if output:
        files.refuse_overwrite([output], [*input_paths(settings.data), *filter(None, [run.config])])
    rows = read_rows(settings.data, settings)
    record = None if native else to_record(rows, settings)
    run.tell(record.notices if record else rows.notices)
    if output:
        files.write_text(output, observations_csv(record.table if record else rows.frame()))
    if record:
        run.say("\n".join(details(record)))
    elif not output:
        click.echo(observations_csv(rows.frame()), nl=False)
