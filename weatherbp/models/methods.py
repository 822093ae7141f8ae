"""The table of forecasting methods, by the name that the `method` setting uses."""

from weatherbp.models import analog, learner, references
from weatherbp.models.analog import Analog
from weatherbp.models.learner import Learner
from weatherbp.models.method import Fitter, Method
from weatherbp.models.references import Climatology, Persistence, Trend, Yesterday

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
