"""The table of forecasting methods, by the name that the `method` setting uses."""

from weatherbp.forecasting import analog, learner, references
from weatherbp.forecasting.analog import Analog
from weatherbp.forecasting.learner import Learner
from weatherbp.forecasting.method import Fitter, Method
from weatherbp.forecasting.references import Climatology, Persistence, Trend, Yesterday

AnyMethod = Learner | Analog | Climatology | Trend | Yesterday | Persistence


def _unfitted(method: Method) -> Fitter:
    return lambda cases, settings: lambda split: method


FITTERS: dict[str, Fitter] = {
    "network": learner.fitter,
    "linear": learner.linear_fitter,
    "analog": analog.fitter,
    "climatology": references.climatology,
    "trend": _unfitted(Trend()),
    "yesterday": _unfitted(Yesterday()),
    "persistence": _unfitted(Persistence()),
}
