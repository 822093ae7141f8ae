"""What `verify` reads from a file of forecasts, as one table that is easy to compare."""

import pandas as pd

from weatherbp.verification.verify import read_forecasts


def read_rows(source, timezone=None):
    """A row for each issue time and lead."""
    found = read_forecasts(source, timezone)
    rows = found.steps.join(found.issues, on="issue").drop(columns="issue")
    rows = rows.astype(dict.fromkeys(rows.select_dtypes("category"), "float32"))
    return rows.assign(time=rows.issued + pd.to_timedelta(rows.lead_hours.astype(float), "h"))
