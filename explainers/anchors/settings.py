"""What each search was asked to do, checked at the door."""

from dataclasses import dataclass
from typing import Literal, get_args

from ..errors import InputError, require_choice, require_number
from .pools import DISTRIBUTIONS, Distribution

Pick = Literal["widest", "precise"]
Policy = Literal["ucb", "epsilon", "softmax"]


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
    stride: int = 1

    def __post_init__(self) -> None:
        super().__post_init__()
        require_number("beam", self.beam, 1, 20, whole=True)
        require_number("epsilon", self.epsilon, 0.01, 1)
        require_number("stride", self.stride, 1, 20, whole=True)
        require_number("batch", self.batch, 1, 10_000, whole=True)
        for name in ("shortlist", "max_conditions"):
            if getattr(self, name) is not None:
                require_number(name, getattr(self, name), 1, whole=True)


@dataclass(frozen=True, kw_only=True)
class BoxSettings(Settings):
    features: tuple[str, ...]
    #: The most cuts on one feature.
    cuts: int

    def __post_init__(self) -> None:
        super().__post_init__()
        require_number("cuts", self.cuts, 1, 2_000, whole=True)
        if self.distribution == "forced":
            raise InputError(
                "A box search counts one pool of samples, and forced samples differ for every box. "
                "Choose the distribution 'grid', 'around' or 'rows'."
            )


@dataclass(frozen=True, kw_only=True)
class SweepSettings(BoxSettings):
    pick: Pick
    min_samples: int

    def __post_init__(self) -> None:
        super().__post_init__()
        require_choice("pick", self.pick, get_args(Pick))
        require_number("min_samples", self.min_samples, 1, whole=True)


@dataclass(frozen=True, kw_only=True)
class BanditSettings(BoxSettings):
    policy: Policy
    games: int
    rounds: int
    floor: float
    explore: float
    temperature: float

    def __post_init__(self) -> None:
        super().__post_init__()
        require_choice("policy", self.policy, get_args(Policy))
        require_number("games", self.games, 1, 50, whole=True)
        require_number("rounds", self.rounds, 1, 1_000, whole=True)
        require_number("floor", self.floor, 0, 1)
        require_number("explore", self.explore, 0, 1)
        require_number("temperature", self.temperature, 1e-6)
