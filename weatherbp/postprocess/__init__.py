"""The second stage: a forecast from history is corrected by nearby stations, and then by guidance.

Both learn from the first stage's held-out forecasts, so they serve any method and leave its own forecast to fall
back on. Their code is imported only for a model or a record that has them.
"""

from dataclasses import replace

import numpy as np

from weatherbp.features.spec import FeatureSpec
from weatherbp.models.fitting import Fitting
from weatherbp.models.forecast import Forecast
from weatherbp.postprocess.learnt import Numerical, Synoptic
from weatherbp.postprocess.sources import Surrounded
from weatherbp.stations import Record


def fit_corrections(
    fitting: Fitting, record: Record, rows: np.ndarray | None
) -> tuple[Fitting, Synoptic | None, Numerical | None]:
    """The corrections that `record` has data for, and `fitting` with its held-out forecasts corrected out of sample."""
    if not isinstance(record, Surrounded):
        return fitting, None, None
    from weatherbp.postprocess.training import fit_both

    return fit_both(fitting, record, rows)


def correct(
    forecast: Forecast, record: Record, spec: FeatureSpec, synoptic: Synoptic | None, numerical: Numerical | None
) -> Forecast:
    """`forecast` corrected as far as the model and `record` allow, with a notice of whatever either lacks."""
    record, notices = Surrounded.of(record), list[str]()
    if synoptic:
        from weatherbp.postprocess.synoptic import with_neighbours

        forecast, notices = with_neighbours(synoptic, forecast, record.table, record.nearby, spec)
    elif record.nearby:
        notices.append("The model was trained without nearby stations, so they are not used; train it with --nearby.")
    if numerical and record.guidance:
        from weatherbp.postprocess.numerical import with_guidance

        forecast, lapses = with_guidance(numerical, forecast, record.table, record.guidance, spec)
        notices += lapses
    elif numerical:
        notices.append(
            "The model was trained with guidance and has none now, so the forecast falls back on history, with wider "
            "intervals; give it with --guidance."
        )
    elif record.guidance:
        forecast = replace(forecast, guidance=np.full_like(forecast.median, np.nan))
        notices.append(
            f"The model was trained without guidance, so {record.guidance.name} is not used; train it with --guidance."
        )
    return replace(forecast, notices=(*forecast.notices, *notices))
