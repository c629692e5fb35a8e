"""The steps of a LIME run, in the order that they happen."""

from dataclasses import dataclass

from .neighbourhood import Neighbourhood
from .surrogate import Line, Surrogate


@dataclass(frozen=True)
class Perturbed:
    """One more block of samples was drawn, making `samples` in all."""

    samples: int


@dataclass(frozen=True)
class Asked:
    """The model answered every sample."""

    samples: int
    lowest: float
    highest: float


@dataclass(frozen=True)
class Weighed:
    kernel_width: float
    effective_samples: float


@dataclass(frozen=True)
class Steadied:
    """Control variates took sampling noise out of the weights."""

    controls: int


@dataclass(frozen=True)
class Scored:
    """The surrogate was scored on samples left out of its fit."""

    r2: float


Step = Perturbed | Asked | Weighed | Line | Steadied | Scored


def trace_of(near: Neighbourhood, surrogate: Surrogate) -> tuple[Step, ...]:
    return (
        *(Perturbed(int(end)) for end in near.block_ends),
        Asked(len(near.answers), float(near.answers.min()), float(near.answers.max())),
        Weighed(surrogate.width, surrogate.effective_samples),
        *surrogate.path,
        *([Steadied(surrogate.controls)] if surrogate.controls else []),
        Scored(surrogate.r2),
    )
