"""What each search was asked to do, checked at the door."""

from dataclasses import dataclass

from ..errors import require_choice, require_number
from .budget import MIN_BUDGET
from .pools import DISTRIBUTIONS, Distribution


@dataclass(frozen=True, kw_only=True)
class Settings:
    #: τ, the precision asked for.
    threshold: float
    #: δ, the chance allowed for a false certificate.
    delta: float
    distribution: Distribution
    budget: int

    def __post_init__(self) -> None:
        require_number("threshold", self.threshold, 0.01, 1)
        require_number("delta", self.delta, 1e-9, 0.5)
        require_number("budget", self.budget, MIN_BUDGET, whole=True)
        require_choice("distribution", self.distribution, DISTRIBUTIONS)


@dataclass(frozen=True, kw_only=True)
class BeamSettings(Settings):
    beam: int
    epsilon: float
    batched: bool
    batch: int
    shortlist: int | None
    loosen: bool
    max_conditions: int | None

    def __post_init__(self) -> None:
        super().__post_init__()
        require_number("beam", self.beam, 1, 20, whole=True)
        require_number("epsilon", self.epsilon, 0.01, 1)
        require_number("batch", self.batch, 1, 10_000, whole=True)
        for name in ("shortlist", "max_conditions"):
            if getattr(self, name) is not None:
                require_number(name, getattr(self, name), 1, whole=True)
