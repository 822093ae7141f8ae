"""The types of the settings. Their defaults and meanings are in configs/default.yaml."""

import re
from datetime import timedelta
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

_SECONDS = {"d": 86400, "h": 3600, "min": 60, "s": 1}
_DAY = timedelta(days=1)
LONGEST_SPELL = timedelta(days=14)  # This is about as far as any forecast reaches.


class Duration(timedelta):
    """A span of time, written as a number and a unit, such as `72h`."""

    @classmethod
    def parse(cls, text: object) -> "Duration":
        if isinstance(text, timedelta):
            return cls(seconds=text.total_seconds())
        match = re.fullmatch(r"(\d{1,6}(?:\.\d+)?) *(d|h|min|s)(?:ays?|ours?|utes?)?", str(text).strip().lower())
        if not match:
            raise ValueError("Expected a number and a unit, such as 30min, 72h or 7d")
        return cls(seconds=float(match[1]) * _SECONDS[match[2]])

    def __str__(self) -> str:
        seconds = round(self.total_seconds())
        unit = next(unit for unit, size in _SECONDS.items() if seconds % size == 0)
        return f"{seconds // _SECONDS[unit]}{unit}"


class Secret:
    """Text that is hidden wherever it is shown, and that stays behind when settings are sent to a worker."""

    def __init__(self, text: object = "") -> None:
        if not isinstance(text, str):
            raise ValueError("Expected one URL or $VARIABLE")
        self._text = text.strip()

    def reveal(self) -> str:
        return self._text

    def __repr__(self) -> str:
        return "(hidden)"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Secret) and self.reveal() == other.reveal()

    def __reduce__(self) -> tuple[type["Secret"], tuple[()]]:
        return Secret, ()


# The upper limits are far above any sensible value. They catch a slip before it exhausts memory or time.
Count = Annotated[int, Meta(ge=1, le=1_000_000)]
Width = Annotated[int, Meta(ge=1, le=4096)]
Folds = Annotated[int, Meta(ge=2, le=100)]
Positive = Annotated[float, Meta(gt=0, le=1e9)]
NonNegative = Annotated[float, Meta(ge=0, le=1e9)]
Share = Annotated[float, Meta(ge=0, lt=1)]
Threshold = Annotated[float, Meta(ge=-1e15, le=1e15)]
Names = Annotated[list[str], Meta(max_length=50)]
Choices = Annotated[list[Any], Meta(min_length=1)]
ClockTime = Annotated[str, Meta(pattern=r"^(([01]?\d|2[0-3]):[0-5]\d|24:00)$")]
Activation = Literal[
    "relu", "sigmoid", "bipolar", "tanh", "arctan", "gaussian", "identity", "saturating", "step", "sign"
]
Scheme = Literal["blocked", "rolling", "random"]
Format = Literal["table", "csv", "json", "text", "home-assistant", "png", "svg", "html"]
FigureFormat = Literal["png", "svg", "pdf"]
Units = Literal["metric", "imperial"]
Language = Literal["en", "vi"]


class Section(Struct, frozen=True, forbid_unknown_fields=True):
    """A group of settings."""


class Reading(Section, frozen=True):
    format: str | None
    columns: dict[str, str | list[str]]
    units: dict[str, str]
    time_format: str | None
    timezone: str | None
    missing: list[str]
    separator: str | None
    decimal: Literal[".", ","] | None
    encoding: str | None
    pressure: Literal["station", "sea_level", "altimeter"] | None
    rain: Literal["amount", "total"] | None
    checks: bool


class Features(Section, frozen=True):
    lags: Annotated[list[Count], Meta(max_length=200)]
    windows: Annotated[list[Duration], Meta(max_length=20)]
    anomalies: bool
    annual_harmonics: Annotated[int, Meta(ge=0, le=6)]
    daily_harmonics: Annotated[int, Meta(ge=0, le=8)]
    builtin: bool


class Architecture(Section, frozen=True):
    hidden: Annotated[list[Width], Meta(max_length=16)]
    activation: Activation
    output_activation: Activation
    slope: Positive
    init_range: Positive | None
    skip: bool
    dropout: Share
    input_dropout: Share
    members: Annotated[int, Meta(ge=1, le=32)]


class Training(Section, frozen=True):
    loss: Literal["huber", "squared", "absolute"]
    lead_weight: Annotated[float, Meta(ge=0, le=4)]
    optimiser: Literal["adamw", "sgd"]
    rate: Positive
    schedule: Literal["decay", "constant"]
    momentum: Share
    weight_decay: NonNegative
    evidence: bool
    batch: Count
    epochs: Count
    stop_error: Positive | None
    stop_gradient: Positive | None
    patience: Count | None


class Recurrent(Section, frozen=True):
    cell: Literal["gru", "elman"]
    neurons: Annotated[int, Meta(ge=1, le=512)]
    steps: Annotated[int, Meta(ge=1, le=168)]
    clip: Positive


class Som(Section, frozen=True):
    neurons: Annotated[int, Meta(ge=1, le=400)]
    initial_rate: Annotated[float, Meta(gt=0, le=1)]
    initial_radius: Annotated[float, Meta(ge=0.01, le=100)] | None
    presentations: Annotated[int, Meta(ge=1, le=10_000)]


class Hopfield(Section, frozen=True):
    form: Literal["continuous", "discrete"]
    patterns: Annotated[int, Meta(ge=1, le=8192)]
    beta: Positive
    neurons: Annotated[int, Meta(ge=8, le=4096)]


class Crossval(Section, frozen=True):
    folds: Folds
    scheme: Scheme
    gap: Duration | None


class Tune(Section, frozen=True):
    hidden: Annotated[list[Width], Meta(min_length=1)]
    tolerance: NonNegative
    folds: Folds
    target: str | None
    lead: Duration | None
    search: dict[str, Choices | dict[str, Choices]]


class Criterion(Section, frozen=True):
    """A variable below a threshold, above one, or between two. `events` has the names and the units."""

    variable: str = "temperature"
    below: Threshold | None = None
    above: Threshold | None = None

    def __post_init__(self) -> None:
        if self.below is not None and self.above is not None and self.above >= self.below:
            raise ValueError("Expected `above` to be less than `below`, since both must hold")


class Event(Section, frozen=True):
    """Criteria that may all hold between two local clock times, on each day: its own, and those in `when`."""

    name: Annotated[str, Meta(pattern=r"^[A-Za-z][A-Za-z0-9_]*$")]
    variable: str = "temperature"
    below: Threshold | None = None
    above: Threshold | None = None
    start: ClockTime = "00:00"
    end: ClockTime = "24:00"
    when: Annotated[list[Criterion], Meta(max_length=20)] = []
    lasting: Duration | None = None

    def __post_init__(self) -> None:
        own = Criterion(self.variable, self.below, self.above)
        criteria = self.when if self.when and own == Criterion() else [own, *self.when]
        if any(one.below is None and one.above is None for one in criteria):
            raise ValueError("Expected `below` or `above` for each variable")
        longest = LONGEST_SPELL if self.all_day else (_clock(self.end) - _clock(self.start)) % _DAY or _DAY
        if self.lasting and self.lasting > longest:
            raise ValueError(f"Expected `lasting` to be at most {Duration.parse(longest)}")

    @property
    def all_day(self) -> bool:
        return not _clock(self.start) and not _clock(self.end) % _DAY

    @property
    def passes_midnight(self) -> bool:
        return _clock(self.start) >= (_clock(self.end) or _DAY)


def _clock(time: str) -> timedelta:
    hours, minutes = time.split(":")
    return timedelta(hours=int(hours), minutes=int(minutes))


class Output(Section, frozen=True):
    """A file that `forecast` writes. What is unset follows the extension and the top-level settings."""

    path: str
    format: Format | None = None
    daily: bool = False
    units: Units | None = None
    language: Language | None = None


class Alert(Section, frozen=True):
    """A message goes `to` a destination when an event has this `chance`, in a window that starts `within` so long."""

    event: str
    to: Secret
    chance: Annotated[float, Meta(gt=0, le=1)] = 0.3
    within: Duration = Duration(days=1)  # With a day, even one run a day sees every window before it starts.


class Settings(Section, frozen=True):
    data: list[str]
    station: str | None
    timezone: str | None
    latitude: Annotated[float, Meta(ge=-90, le=90)] | None
    longitude: Annotated[float, Meta(ge=-180, le=180)] | None
    elevation: Annotated[float, Meta(ge=-500, le=9000)] | None
    model: str | None
    report: str | None
    figures: Annotated[list[FigureFormat], Meta(max_length=3)]
    step: Duration | None
    horizon: Duration | None
    targets: Names
    inputs: Names
    method: str  # A key of `models.methods.METHODS`, which checks it.
    quantiles: Annotated[list[Annotated[float, Meta(ge=0.001, le=0.999)]], Meta(min_length=1, max_length=99)]
    seed: Annotated[int, Meta(ge=0)]
    jobs: Annotated[int, Meta(ge=1, le=1024)] | None
    scheduler: str | None
    read: Reading
    features: Features
    network: Architecture
    training: Training
    recurrent: Recurrent
    som: Som
    hopfield: Hopfield
    crossval: Crossval
    tune: Tune
    provider: Literal["open-meteo", "met-norway", "nws"] | None
    provider_url: str | None
    provider_contact: str | None
    store: str | None
    guidance: str | None
    guidance_delay: Duration | None
    nearby: list[str]
    places: str | None
    frost_below: Threshold
    rain_at_least: Positive
    heavy_rain_at_least: Positive
    events: list[Event]
    units: Units
    language: Language
    outputs: list[Output]
    archive: str | None
    max_age: Duration | None
    alerts: Annotated[list[Alert], Meta(max_length=50)]
    alert_state: str | None

    def __post_init__(self) -> None:
        usable_names = {event.name for event in self.events} - {"frost", "night_frost", "rain"}
        if len(usable_names) < len(self.events):
            # The ending is msgspec's way to give a place, from which `config` takes the setting's name.
            raise ValueError("Expected a different name for each, and not frost, night_frost or rain - at `$.events`")
