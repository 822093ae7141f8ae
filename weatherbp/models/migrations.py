"""Translating the metadata of an older model file into that of the next format.

A migration works on plain values and imports nothing from the code of today, so what it gives never changes.
"""

from typing import Any

Tree = dict[str, Any]

# Format 1 left these values to the code that read it.
_LOWER_LEVELS_1 = [0.001, 0.005, 0.01, 0.025, 0.05, 0.1, 0.2, 0.3, 0.4]
_TRANSFORMS_1 = {"wind_speed_ms": "sqrt", "wind_direction_deg": "identity", "precipitation_mm": "log"}
_TYPICAL_CHANGE_1 = {
    "temperature_c": (0.5, 2.0),
    "humidity_pct": (3.0, 9.0),
    "pressure_hpa": (0.3, 2.5),
    "dewpoint_c": (0.5, 2.0),
    "temperature_min_c": (0.5, 2.0),
    "temperature_max_c": (0.5, 2.0),
}
_CONSTANTS_1 = {
    "knot_growth": 5,
    "knots_per_day": 6,
    "level_days": 7,
    "memory_days": 30,
    "cycle_days": 25,
    "cycle_decay": 0.93,
    "cycle_coverage_power": 4,
    "cycle_prior": 0.1,
    "cycle_hours": [1, 2, 3, 5, 8, 11, 14, 17, 20, 22],
    "recent_cycle_days": 6,
    "recent_cycle_decay": 0.7,
    "recent_cycle_hours": [2, 5, 9, 14, 19],
    "fade_days": 1.5,
    "step_spread_days": 2,
    "step_spread_prior": 0.1,
    "day_spread_prior_days": 0.5,
    "spread_floor": 0.05,
    "raw_change_hours": 6,
    "range_days": 14,
    "range_floor": 0.1,
    "volatility_hours": 6,
    "volatility_days": 2,
    "volatility_floor": 0.2,
    "covariate_lags": [0, 1, 2],
    "covariate_hours": [6, 12, 24, 72],
    "covariate_least_steps": 3,
    "covariate_fill_steps": 2,
    "network_daily_harmonics": 2,
    "network_annual_harmonics": 1,
    "harmonic_gain": 10.0,
    "intercept_gain": 1000.0,
    "analog_change_hours": [3, 12],
    "regime_hours": 6,
    "regime_days": 3,
    "regime_size_floor": 0.05,
    "regime_correlation_floor": 0.03,
    "basis_decay": 0.96,
    "basis_floor": 0.001,
    "basis_prior": 2,
    "basis_volatility_gain": 3,
    "basis_gain": 0.5,
    "basis_limit": 5,
    "neighbour_lags": [0, 1, 2],
    "neighbour_lag_hours": [1, 3, 6, 12, 18, 24, 48],
    "neighbour_level_days": 14,
    "neighbour_contrast_days": 28,
    "neighbour_contrast_least_days": 5,
    "neighbour_contrast_hours": 12,
    "neighbour_wind_hours": 3,
    "neighbour_harmonic_gain": 3,
    "neighbour_limit": 4.0,
    "guidance_annual_harmonics": 2,
    "guidance_daily_harmonics": 3,
    "guidance_short_hours": 3,
    "guidance_error_days": [1, 3, 30],
    "guidance_week_days": 7,
    "guidance_same_hour_days": 14,
    "guidance_error_size_days": 14,
    "guidance_fade_days": 2,
    "guidance_spread_floor": 0.05,
    "guidance_limit": 6.0,
}


def migrate(model: Tree, version: int) -> Tree:
    """The metadata of a model in format `version`, brought to the newest format."""
    steps = {1: _from_format_1, 2: _from_format_2}
    for number in range(version, len(steps) + 1):
        model = steps[number](model)
    return model


def _from_format_2(model: Tree) -> Tree:
    """Rain had no seasons of its own and no choice of method, and a pooled network's blocks had no gates."""
    forecasters = [model["forecaster"], model["forecaster"]["pretrained"], *model["other_steps"]]
    for forecaster in filter(None, forecasters):
        for rain in forecaster["rain"]:
            rain["seasons"] = None
            rain["method"] = None
        for member in forecaster["members"]:
            if member["name"] == "pooled":
                member["parameters"]["numbers"]["gates"] = 0.0
    return model


def _from_format_1(model: Tree) -> Tree:
    neighbours = model.pop("synoptic", None)
    mos = model.pop("numerical", None)
    return model | {
        "forecaster": _forecaster(model["forecaster"]),
        "other_steps": [],
        "neighbour_correction": neighbours and _neighbour_correction(neighbours),
        "mos": mos and _mos(mos),
        "guidance_fit": None,
    }


def _forecaster(old: Tree) -> Tree:
    spread = old["uncertainty"]
    levels = [*_LOWER_LEVELS_1, 0.5, *(1 - level for level in reversed(_LOWER_LEVELS_1))]
    return {
        "spec": _spec(old["layout"]),
        "members": [_method(member) for member in old["members"]],
        "spread": {
            "members": [_width(member) for member in spread["members"]],
            "factor": spread["factor"],
            "shape": spread["shape"] | {"levels": levels, "minimum_shift": None, "rain": None},
            "outage_widening": 0.0,
        },
        "climatology": old["climatology"] and {"weights": old["climatology"]["weights"], "recent": False},
        "rain": [
            {"base": rain["usual"], "regressor": _regressor(rain["regressor"]), "shrinkage": [rain["trust"]]}
            for rain in old["rain"]
        ],
        "direction": [],
        "pretrained": old["parent"] and _forecaster(old["parent"]),
        "pretrained_shares": {"correction": old["share"]} if old["share"] else {},
    }


def _spec(old: Tree) -> Tree:
    pooled = old.pop("pooled")
    drivers = old.pop("drivers")
    blocks = ["changes", "absolute", "daily_cycle"] if old["anomalies"] else ["values"]
    blocks += ["regime"] if pooled else ["covariates", "calendar"]
    absolute = [
        column for column in old["variables"] if old["annual_harmonics"] or (column == "humidity_pct" and not pooled)
    ]
    return old | {
        "primary": len(old["variables"]),
        "other_targets": [column for column in drivers if column == "precipitation_mm"],
        "series": old["variables"],
        "covariates": {column: _TRANSFORMS_1[column] for column in drivers},
        "blocks": blocks,
        "absolute": absolute,
        "normalised": pooled,
        "latitude": None,
        "typical_change": _TYPICAL_CHANGE_1,
        "constants": _CONSTANTS_1,
    }


def _method(old: Tree) -> Tree:
    name = old.pop("type")
    numbers = {}
    arrays = {}
    regressors = {}
    if name == "network":
        name = "network" if old["regressor"]["network"] else "linear"
        regressors["primary"] = _regressor(old["regressor"])
        if old.get("anchor"):
            arrays["climatology"] = old["anchor"]["climatology"]["weights"]
            numbers["climatology_share"] = old["anchor"]["share"]
    elif name == "climatology":
        numbers["recent"] = 0.0
        arrays = old
    elif name == "trend":
        numbers["damping"] = old["fade"]
    else:
        arrays = old.pop("scaling", {}) | old
    return {"name": name, "parameters": {"numbers": numbers, "arrays": arrays, "regressors": regressors}}


def _width(old: Tree) -> Tree:
    shrunk = old.get("trust") is not None
    return {
        "usual": old["usual"],
        "regressor": _regressor(old["regressor"]),
        "shrinkage": old["trust"] if shrunk else 1.0,
        "side_mixing": 0.25 if shrunk else 0.0,
    }


def _regressor(old: Tree) -> Tree:
    new = _renamed(old, inputs="input_scaling", outputs="output_scaling", ranged="input_span")
    return new | {"soft_limit": 4.0, "hard_limit": 8.0}


def _neighbour_correction(old: Tree) -> Tree:
    return _renamed(old, seasons="seasonal", basis="components", links="neighbours") | {
        "neighbours": [_renamed(link, marks="fingerprint") for link in old["links"]],
        "members": [{"coefficients": weights, "network": _regressor(network)} for weights, network in old["members"]],
    }


def _mos(old: Tree) -> Tree:
    def regression(linear: Tree) -> Tree:
        return {"scaling": {"centre": linear["centre"], "size": linear["size"]}, "coefficients": linear["weights"]}

    def equations(correction: Tree) -> Tree:
        regressions = {key: regression(correction[key]) for key in ("median", "width")}
        return _renamed(correction, miss="mae") | regressions

    return {
        "origin": old["origin"],
        "seasonal": old["seasons"],
        "runs": {variable: _renamed(habit, age="usual_age") for variable, habit in old["habits"].items()},
        "equations": {
            variable: {kind: equations(correction) for kind, correction in kinds.items()}
            for variable, kinds in old["corrections"].items()
        },
    }


def _renamed(tree: Tree, **new_keys: str) -> Tree:
    return {new_keys.get(key, key): value for key, value in tree.items()}
