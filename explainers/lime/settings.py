"""The choices that define one LIME run."""

from dataclasses import dataclass
from typing import Literal

from ..errors import require_choice, require_number

Sampler = Literal["gaussian", "quartile"]
Spread = Literal["sd", "range"]
Units = Literal["sd", "raw"]
#: "distances" is the standard deviation of the samples' distances; None is the neighbourhood's own default.
KernelWidth = float | Literal["distances"] | None

MIN_SAMPLES = 16
MAX_SAMPLES = 1_000_000


@dataclass(frozen=True, kw_only=True)
class FitSettings:
    """What can change once the model has answered."""

    kernel_width: KernelWidth = None
    ridge: float = 1.0
    #: None keeps every feature.
    max_features: int | None = None
    control_variates: bool = True

    def __post_init__(self) -> None:
        if self.kernel_width not in (None, "distances"):
            require_number("kernel_width", self.kernel_width, 1e-100, 1e100)
        require_number("ridge", self.ridge, 0)
        require_choice("control_variates", self.control_variates, [False, True])
        if self.max_features is not None:
            require_number("max_features", self.max_features, 1, whole=True)


@dataclass(frozen=True, kw_only=True)
class LimeSettings(FitSettings):
    """A run on a table. `fit_lime` says what each setting means."""

    sampler: Sampler = "gaussian"
    samples: int = 4096
    noise: float = 1.0
    spread: Spread = "sd"
    units: Units = "sd"
    hard_labels: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        require_choice("sampler", self.sampler, ["gaussian", "quartile"])
        require_number("samples", self.samples, MIN_SAMPLES, MAX_SAMPLES, whole=True)
        require_number("noise", self.noise, 1e-6, 1000)
        require_choice("spread", self.spread, ["sd", "range"])
        require_choice("units", self.units, ["sd", "raw"])
        require_choice("hard_labels", self.hard_labels, [False, True])


#: The settings with which the course explains `blobs`: `fit_lime(box, row, **asdict(COURSE))`.
COURSE = LimeSettings(
    samples=500, noise=0.1, spread="range", units="raw", kernel_width="distances", hard_labels=True
)
