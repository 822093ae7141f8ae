"""Showing what was understood of a station's files."""

from weatherbp.files import write_text
from weatherbp.reports.language import Phrases
from weatherbp.reports.records import details, observations_csv, unused
from weatherbp.stations import read_merged, read_record, zone_notices
from weatherbp.workflows import overwrite
from weatherbp.workflows.run import Run


def inspect(run: Run, output: str | None, *, native: bool) -> None:
    """Describe the checked record and write it to `output`. With `native`, give the rows as read instead."""
    settings = run.settings
    if output:
        overwrite.check(run, overwrite.OBSERVATIONS, [output])
    if native:
        rows = read_merged(settings.data, settings)
        run.console.notify(*rows.notices, *filter(None, unused(rows.unused)))
        text = observations_csv(rows.frame())
        if output:
            write_text(output, text)
        else:
            run.console.write([text.encode("utf-8", "replace")])
        return
    record = read_record(settings.data, settings)
    run.console.notify(*Phrases(settings.language).notices([*record.notices, *zone_notices(record, settings)]))
    if output:
        write_text(output, observations_csv(record.table))
    run.console.result("\n".join(details(record, settings.units, settings.language)))
