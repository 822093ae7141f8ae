"""Results as matplotlib figures: those that the commands save."""

import io
from functools import partial
from typing import TYPE_CHECKING, Any

from weatherbp.api.advice import with_python_advice
from weatherbp.api.results import Result
from weatherbp.errors import UsageError
from weatherbp.models.model import Model
from weatherbp.reports import charts
from weatherbp.settings import Language, Units

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@with_python_advice
def plot(
    result: Result | Model, name: str = "", *, units: Units | None = None, language: Language | None = None
) -> "Figure":
    """One figure of a model, or of what `forecast`, `crossval`, `compare`, `tune` or `verify` gave.

    It is the main one, or else the first whose name has `name` in it. A notebook shows it, and `savefig` saves it.
    Unless they are given, the units and the language are those that the result was made with.
    """
    described = _described(result, units, language)
    if not described:
        raise UsageError("This result has no figure, since no setting in it took more than one value.")
    matching = [key for key in described if name in key]
    if not matching:
        raise UsageError(f"There is no figure {name!r}. The figures are {', '.join(described)}.")
    return _drawn(described[name if name in described else matching[0]])


@with_python_advice
def figures(
    result: Result | Model, *, units: Units | None = None, language: Language | None = None
) -> "dict[str, Figure]":
    """Every figure that `plot` can draw of a result, by name."""
    return {name: _drawn(figure) for name, figure in _described(result, units, language).items()}


def _described(result: object, units: Units | None, language: Language | None) -> dict[str, charts.Figure]:
    changes = {name: value for name, value in (("units", units), ("language", language)) if value}
    if isinstance(result, Model):
        return _of_model(result, changes)
    if not isinstance(result, Result):
        raise UsageError(
            f"Cannot plot a {type(result).__name__}; give a model, or a table just as forecast, crossval, compare, "
            "tune or verify returned it, before any selection or copy."
        )
    return result._figures(changes)


def _of_model(model: Model, changes: dict[str, Any]) -> dict[str, charts.Figure]:
    from weatherbp.reports.scorecard.model import model_figures

    if not (model.origin and model.skill):
        raise UsageError("This model has no scores at one station; plot its forecast, or verify a hindcast from it.")
    of_training = {name: model.settings[name] for name in ("units", "language") if name in model.settings}
    settings = model.settings_with(of_training | changes)
    return model_figures(model, settings.units, settings.language)


def _drawn(figure: charts.Figure) -> "Figure":
    from weatherbp.reports.painters import matplotlib_figure

    drawn = matplotlib_figure(figure)
    # IPython shows a figure by itself only once pyplot has been used. It shows any object that has this method.
    vars(drawn)["_repr_png_"] = partial(_png, drawn)
    return drawn


def _png(figure: "Figure") -> bytes:
    content = io.BytesIO()
    figure.savefig(content, format="png")
    return content.getvalue()
