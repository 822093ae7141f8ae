"""The shape of errors for the variables and leads that guidance adds to a forecast from history."""

import numpy as np
from msgspec import structs

from weatherbp.models.forecast import ErrorShape, Forecast, RainShape
from weatherbp.models.spread import logistic_quantiles
from weatherbp.variables import RAIN, VARIABLES, WIND_GUST, WIND_SPEED

# An added variable's errors are a sum of two parts. Each has a share of the variance, and the hours in which its
# correlation falls to 1/e. They are in round figures those of the bias filter.
USUAL_PARTS = ((0.55, 4), (0.45, 24))
PARTS = {WIND_SPEED: ((0.7, 1.5), (0.3, 12)), RAIN: ((0.6, 2), (0.4, 10))}


def extended_shape(history: Forecast, forecast: Forecast, wet_from: float) -> ErrorShape:
    """The shape of `history`'s errors, with the variables, the rain and the leads of `forecast`.

    History's own ranks are kept, since they hold how real errors go together. Beyond its horizon they run backwards.
    """
    shape = history.shape
    scenarios, reach, _ = shape.ranks.shape
    turn = np.arange(len(forecast.leads)) % max(2 * reach - 2, 1)
    places = np.minimum(turn, 2 * reach - 2 - turn)
    logistic = logistic_quantiles(shape.levels)

    def ranks(variable: str) -> np.ndarray:
        if variable in history.variables:
            return shape.ranks[:, places, history.variables.index(variable)]
        return ranks(WIND_SPEED) if variable == WIND_GUST else _drawn_ranks(variable, scenarios, forecast.lead_hours)

    quantiles = [
        shape.quantiles[:, history.variables.index(variable)] if variable in history.variables else logistic
        for variable in forecast.variables
    ]
    rain = shape.rain and structs.replace(shape.rain, ranks=shape.rain.ranks[:, places])
    if rain is None and forecast.rain_step_chance is not None:
        rain = RainShape(wet_from, RainShape.USUAL_SHAPE, RainShape.USUAL_SHAPE, ranks(RAIN))
    by_variable = np.array([ranks(variable) for variable in forecast.variables], np.uint8)
    return structs.replace(
        shape,
        quantiles=np.reshape(quantiles, (-1, len(shape.levels))).T,
        ranks=by_variable.reshape(-1, scenarios, len(places)).transpose(1, 2, 0),
        rain=rain,
    )


def _drawn_ranks(variable: str, scenarios: int, hours: np.ndarray) -> np.ndarray:
    """The ranks (scenario, lead) of a Gaussian process. The first leads are the same whatever the horizon."""
    apart = np.abs(hours[:, None] - hours)
    covariance = sum(share * np.exp(-apart / span) for share, span in PARTS.get(variable, USUAL_PARTS))
    noise = np.random.default_rng(list(VARIABLES).index(variable)).normal(size=(len(hours), scenarios))
    return (np.linalg.cholesky(covariance) @ noise).T.argsort(0).argsort(0).astype(np.uint8)
