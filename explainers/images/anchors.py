"""An anchor of an image: the patches that suffice for the model's answer, whatever replaces the rest."""

from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np

from ..anchors.budget import Budget
from ..anchors.find import STRIDE, search
from ..anchors.rule import Rule
from ..anchors.settings import BeamSettings
from ..anchors.steps import Certificate
from ..anchors.verdict import Judged, Piece, Verdict, claim, judge, percent
from ..arrays import Bools, Floats, Ints
from ..errors import InputError, require_number
from ..result import INTERNAL
from .box import ImageBox
from .layout import Pixels
from .patchwork import ImageExplanation, Patchwork, require_seed
from .sampler import PatchSampler, PatchSamples, PatchVocabulary

SMALL_BUDGET, LARGE_BUDGET = 100_000, 10_000
MOST_PATCHES = 200


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class ImageAnchor(ImageExplanation, Judged):
    method: ClassVar[str] = "anchor"

    rule: Rule
    #: The numbers of the patches that the rule keeps, in the order found.
    patches: tuple[int, ...]
    settings: BeamSettings
    #: The chance that each other patch is replaced.
    replace: float
    #: On fresh samples: the share that keep the image's class, and its exact binomial lower bound.
    precision: float
    precision_lower: float
    certified: bool
    certificate: Certificate
    #: The share of all subsets of the patches that hold the anchor, ½ to the power of its length.
    coverage: float
    #: The share of the pixels that it keeps.
    area: float

    vocabulary: PatchVocabulary = field(metadata=INTERNAL)
    fills: Pixels = field(metadata=INTERNAL)
    #: The certificate's samples, and the class that the model gave each, as a position in its classes.
    tested: PatchSamples = field(metadata=INTERNAL)
    tested_classes: Ints = field(metadata=INTERNAL)

    @property
    def mask(self) -> Bools:
        """Shape (H, W): the pixels that the anchor keeps."""
        return np.isin(self.segments.labels, self.patches)

    @property
    def heatmap(self) -> Floats:
        """Shape (H, W): 0 outside the anchor; inside it, highest on the patch that was found first."""
        values = np.zeros(len(self.segments))
        values[list(self.patches)] = np.linspace(1, 0, len(self.patches), endpoint=False)
        return self.segments.spread(values)

    def examples(self, count: int = 10, *, agreeing: bool = True) -> tuple[Pixels, Ints]:
        """Up to `count` of the certificate's images that kept the class, or lost it, and their classes."""
        chosen = np.flatnonzero((self.tested_classes == self.target.index) == agreeing)[:count]
        samples = self.tested[chosen]
        images = self.patchwork.images(samples.kept, self.fills, samples.donors)
        return images.reshape(-1, *self.patchwork.run.layout.shape), self.tested_classes[chosen]

    @property
    def pieces(self) -> list[Piece]:
        one = len(self.patches) == 1
        kept = f"patch{'' if one else 'es'} {', '.join(map(str, self.patches))} stay{'s' * one}"
        return self.pieces_for(kept)

    def pieces_for(self, kept: str) -> list[Piece]:
        """The claim, with other words for the patches."""
        conditions = [kept] if self.patches else []
        return claim(conditions, str(self.target.label), self.status, self.certificate, "perturbed images")

    @property
    def verdict(self) -> str:
        """How far the anchor can be trusted, and the count behind that."""
        return f"{self.judgement} {self.certificate.hits:,} of {self.certificate.samples:,} images agree."

    def __repr__(self) -> str:
        numbers = f"Precision {percent(self.precision)}, with {self.area:.0%} of the image kept."
        return f"{self.claim}\n{numbers} {self.verdict}"


def image_anchor(
    box: ImageBox,
    image: Any,
    threshold: float = 0.95,
    seed: int = 0,
    *,
    segments: Any = None,
    fill: Any = None,
    replace: float = 0.5,
    delta: float = 0.05,
    budget: int | None = None,
    beam: int = 1,
    max_conditions: int | None = None,
) -> ImageAnchor:
    """Few patches that, while they stay, keep the model's class in `threshold` of the perturbed images.

    A perturbed image has each other patch replaced, with probability `replace`, by the same part of one of
    the box's other images, or of `fill` ("mean", "black", a colour or an image). Images larger than 32 × 32
    are costly to ask about, so candidates get fewer samples, and a level may add several patches.
    """
    settings = BeamSettings(
        threshold=threshold,
        delta=delta,
        distribution="forced",
        budget=(SMALL_BUDGET if box.is_small else LARGE_BUDGET) if budget is None else budget,
        beam=beam,
        epsilon=0.15 if box.is_small else 0.7,
        batched=True,
        batch=100 if box.is_small else 40,
        shortlist=4 if box.is_small else 2,
        stride=1 if box.is_small else 2 * STRIDE,
        loosen=True,
        max_conditions=max_conditions,
    )
    require_number("replace", replace, 0.01, 1)
    require_seed(seed)
    patchwork = Patchwork(box, image, segments)
    if len(patchwork.segments) > MOST_PATCHES:
        raise InputError(f"An anchor takes at most {MOST_PATCHES} patches, not {len(patchwork.segments):,}.")
    limit = Budget(patchwork.run, settings.budget)
    target = patchwork.run.target(patchwork.image)
    if target.label is None:
        raise InputError("An anchor of an image needs a classifier, but the model is a regression.")
    fills = patchwork.fills.others() if fill is None else patchwork.fills.one(fill)[None]
    sampler = PatchSampler(patchwork, fills, replace, target.index, limit, seed)
    leanings = None if box.is_small else sampler.leanings
    trace = search(sampler, sampler.vocabulary, Rule(), settings, limit, leanings)
    certificate: Certificate = trace[-1]
    patches = sampler.vocabulary.patches(certificate.rule)
    verdict = judge(settings, trace, certificate)
    if (fills[0] == patchwork.image).all():
        verdict = Verdict("unknown", "Unknown.", "The fill is the image itself, so nothing was replaced.")
    return ImageAnchor(
        status=verdict.status,
        judgement=verdict,
        **patchwork.record(seed),
        target=target,
        trace=tuple(trace),
        rule=certificate.rule,
        patches=tuple(patches),
        settings=settings,
        replace=replace,
        precision=certificate.precision,
        precision_lower=certificate.lower,
        certified=verdict.status == "certified",
        certificate=certificate,
        coverage=sampler.vocabulary.coverage(certificate.rule),
        area=float(patchwork.segments.sizes[patches].sum() / patchwork.segments.labels.size),
        vocabulary=sampler.vocabulary,
        fills=fills,
        tested=sampler.tested[0],
        tested_classes=sampler.tested[1],
    )
