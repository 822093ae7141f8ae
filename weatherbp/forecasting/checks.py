"""Whether a record suits a model. What is provably not the model's own is refused; what is only unusual is noted."""

from weatherbp.errors import DataError
from weatherbp.forecasting.model import Model
from weatherbp.stations import Record


def require_own(model: Model, record: Record) -> None:
    if record.origin.step_seconds != model.forecaster.layout.step_seconds:
        raise DataError("The data has another step than the model; train a model on it.")


def forecastable(model: Model, record: Record, *, live: bool) -> list[str]:
    return [column for column in model.forecaster.layout.variables if column in record.table]


def cautions(model: Model, record: Record, variables: list[str]) -> list[str]:
    return []
