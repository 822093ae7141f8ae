"""The schema of model format 3: the JSON metadata of a model file, in which an array is the name of an `.npz` entry.

Each record is converted to and from the class of the same name, which says what its fields mean. The keys are the
format, and the classes are free to change. When a class renames an attribute, rename it here and keep its key, as in
`new_name: int = field(name="old_name")`. Any other change needs a new VERSION and a step in `migrations`.
"""

from typing import Any

from msgspec import Struct
from numpy import ndarray

VERSION = 3


class Record(Struct, frozen=True, forbid_unknown_fields=True):
    """Every key is required, so that no default in the code can change a stored model."""


class Scaling(Record, frozen=True):
    centre: ndarray
    size: ndarray


class Perceptron(Record, frozen=True):
    widths: list[int]
    activation: str
    output_activation: str
    slope: float
    parameters: ndarray


class Evidence(Record, frozen=True):
    alpha: float
    beta: float
    effective_weights: float
    weights: int
    effective_targets: float
    targets: int
    coverage: float | None


class Log(Record, frozen=True):
    training_error: list[float]
    held_out_error: list[float]
    stopped_by: str
    evidence: Evidence | None
    straight_through: bool
    trouble: str | None


class Regressor(Record, frozen=True):
    shape: tuple[int, int]
    input_scaling: Scaling
    skip: ndarray | None
    network: Perceptron | None
    output_scaling: Scaling | None
    input_span: Scaling | None
    log: Log | None
    soft_limit: float
    hard_limit: float


class FeatureSpec(Record, frozen=True):
    step_seconds: int
    horizon: int
    variables: list[str]
    primary: int
    other_targets: list[str]
    series: list[str]
    covariates: dict[str, str]
    blocks: list[str]
    absolute: list[str]
    lags: list[int]
    windows: list[int]
    anomalies: bool
    normalised: bool
    annual_harmonics: int
    daily_harmonics: int
    utc_offset: int | None
    latitude: float | None
    typical_change: dict[str, tuple[float, float]]
    constants: dict[str, Any]


class Parameters(Record, frozen=True):
    numbers: dict[str, float]
    arrays: dict[str, ndarray]
    regressors: dict[str, Regressor]


class Method(Record, frozen=True):
    name: str
    parameters: Parameters


class Climatology(Record, frozen=True):
    weights: ndarray
    recent: bool


class Width(Record, frozen=True):
    usual: ndarray
    regressor: Regressor
    shrinkage: float
    side_mixing: float


class RainShape(Record, frozen=True):
    threshold: float
    step_shape: float
    day_shape: float
    ranks: ndarray


class ErrorShape(Record, frozen=True):
    quantiles: ndarray
    ranks: ndarray
    levels: ndarray
    minimum_shift: ndarray | None
    rain: RainShape | None


class Spread(Record, frozen=True):
    members: list[Width]
    factor: ndarray
    shape: ErrorShape
    outage_widening: float


class RainNetwork(Record, frozen=True):
    base: ndarray
    seasons: ndarray | None
    regressor: Regressor | None
    method: Method | None
    shrinkage: ndarray


class DirectionNetwork(Record, frozen=True):
    regressor: Regressor


class Forecaster(Record, frozen=True):
    spec: FeatureSpec
    members: list[Method]
    spread: Spread
    climatology: Climatology | None
    rain: list[RainNetwork]
    direction: list[DirectionNetwork]
    pretrained: "Forecaster | None"
    pretrained_shares: dict[str, ndarray]


class Origin(Record, frozen=True):
    step_seconds: int
    format: str
    station: str | None
    timezone: str | None
    pressure: str | None
    columns: dict[str, str]
    units: dict[str, str]
    date_order: str | None
    rain: str | None
    summarised: bool
    delay_seconds: int


class KnownNeighbour(Record, frozen=True):
    name: str
    origin: Origin
    columns: list[str]
    fingerprint: ndarray
    scaling: Scaling
    expected: ndarray


class NeighbourMember(Record, frozen=True):
    coefficients: ndarray
    network: Regressor


class NeighbourCorrection(Record, frozen=True):
    columns: list[str]
    scaling: Scaling
    seasonal: bool
    neighbours: list[KnownNeighbour]
    precision: ndarray
    components: ndarray
    members: list[NeighbourMember]
    share: ndarray
    narrowing: ndarray


class GuidanceOrigin(Record, frozen=True):
    units: dict[str, str]
    pressure: str | None
    assumed: str | None


class LeadRegression(Record, frozen=True):
    scaling: Scaling
    coefficients: ndarray


class MosEquations(Record, frozen=True):
    median: LeadRegression
    width: LeadRegression
    sides: ndarray
    mae: ndarray
    used: ndarray


class RunStatistics(Record, frozen=True):
    offset: float
    usual_age: ndarray
    oldest: ndarray
    expected: ndarray


class Mos(Record, frozen=True):
    origin: GuidanceOrigin
    seasonal: bool
    runs: dict[str, RunStatistics]
    equations: dict[str, dict[str, MosEquations]]


class StationBias(Record, frozen=True):
    coefficients: dict[str, ndarray]
    size: float
    days: float


class GuidanceFit(Record, frozen=True):
    origin: GuidanceOrigin
    biases: dict[str, StationBias]
    shares: dict[str, ndarray]


class Model(Record, frozen=True):
    forecaster: Forecaster
    name: str
    settings: dict[str, Any]
    origin: Origin | None
    start: str | None
    end: str | None
    ranges: dict[str, tuple[float, float]]
    skill: dict[str, ndarray]
    other_steps: list[Forecaster]
    neighbour_correction: NeighbourCorrection | None
    mos: Mos | None
    guidance_fit: GuidanceFit | None
