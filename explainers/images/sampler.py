"""What the beam search needs of an image. A condition keeps a patch; the others are replaced at random."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..anchors.budget import Budget
from ..anchors.rule import Condition, Rule
from ..anchors.steps import Count
from ..arrays import Bools, Floats, Ints
from .layout import Pixels
from .patchwork import Patchwork
from .segments import Segments

#: A score says far more than a verdict, so screening by scores needs only every so many samples.
SCREENING_STEP = 4


class PatchVocabulary:
    def __init__(self, segments: Segments) -> None:
        self._conditions = [Condition(name, categories=("kept",)) for name in segments.names]
        self._number = {name: number for number, name in enumerate(segments.names)}

    def patches(self, rule: Rule) -> list[int]:
        return [self._number[condition.feature] for condition in rule.conditions]

    def flags(self, rule: Rule) -> Bools:
        flags = np.zeros(len(self._conditions), dtype=bool)
        flags[self.patches(rule)] = True
        return flags

    def tighter(self, rule: Rule) -> Sequence[Condition]:
        return [self._conditions[number] for number in np.flatnonzero(~self.flags(rule))]

    def looser(self, condition: Condition) -> Sequence[Condition]:
        return ()

    def coverage(self, rule: Rule) -> float:
        """The share of all subsets of the patches that hold the rule's."""
        return 0.5 ** len(rule.conditions)

    width = coverage


@dataclass(frozen=True)
class PatchSamples:
    #: The patches that the rule keeps, shape (M,), and those that each sample keeps by chance, (n, M).
    held: Bools
    lucky: Bools
    #: The fill that shows through the rest of each sample.
    donors: Ints

    def __getitem__(self, chosen: slice | Ints) -> "PatchSamples":
        return PatchSamples(self.held, self.lucky[chosen], self.donors[chosen])

    @property
    def kept(self) -> Bools:
        return self.lucky | self.held


class PatchSampler:
    finite = False

    def __init__(
        self, patchwork: Patchwork, fills: Pixels, replace: float, answer: int, budget: Budget, seed: int
    ) -> None:
        self.vocabulary = PatchVocabulary(patchwork.segments)
        self._patchwork, self._fills, self._replace = patchwork, fills, replace
        self._answer, self._budget = answer, budget
        self._rng = np.random.default_rng(seed)
        # The search asks about the same samples again and again; the model sees each image once.
        self._classes: dict[bytes, int] = {}
        #: The samples of the latest `test`, and the class that each got.
        self.tested = self.draw(Rule(), 0), np.empty(0, dtype=np.intp)

    def supports(self, rule: Rule) -> bool:
        return True

    def draw(self, rule: Rule, count: int) -> PatchSamples:
        rng = self._rng
        lucky = rng.random((count, len(self._patchwork.segments)), dtype=np.float32) >= self._replace
        return PatchSamples(self.vocabulary.flags(rule), lucky, rng.integers(len(self._fills), size=count))

    def adapt(self, samples: PatchSamples, rule: Rule) -> PatchSamples:
        return PatchSamples(self.vocabulary.flags(rule), samples.lucky, samples.donors)

    def agree(self, batches: Sequence[PatchSamples]) -> list[Bools]:
        kept, donors, starts = _joined(batches)
        return np.split(self._classify(kept, donors) == self._answer, starts)

    def leanings(self, batches: Sequence[PatchSamples]) -> list[Floats]:
        """For some samples of each batch, the answer's score less the best other class's."""
        kept, donors, starts = _joined([batch[::SCREENING_STEP] for batch in batches])
        self._budget.require(len(donors))
        scores = self._patchwork.scores(kept, self._fills, donors)
        return np.split(scores[:, self._answer] - np.delete(scores, self._answer, axis=1).max(axis=1), starts)

    def test(self, rule: Rule, count: int) -> Count:
        samples = self.draw(rule, count)
        classes = self._classify(samples.kept, samples.donors)
        self.tested = samples, classes
        return Count(int((classes == self._answer).sum()), count)

    def _classify(self, kept: Bools, donors: Ints) -> Ints:
        packed = np.hstack([np.packbits(kept, axis=1), donors.astype(np.uint32)[:, None].view(np.uint8)])
        keys: list[bytes] = packed.view(f"V{packed.shape[1]}").ravel().tolist()
        unseen = {key: at for at, key in enumerate(keys) if key not in self._classes}
        self._budget.require(len(unseen))
        asked = np.fromiter(unseen.values(), dtype=np.intp)
        classes = self._patchwork.decisions(kept[asked], self._fills, donors[asked])
        self._classes.update(zip(unseen, classes.tolist(), strict=True))
        return np.array([self._classes[key] for key in keys], dtype=np.intp)


def _joined(batches: Sequence[PatchSamples]) -> tuple[Bools, Ints, Ints]:
    """The flags and donors of all the batches, and where each batch but the first starts."""
    kept, donors = [batch.kept for batch in batches], [batch.donors for batch in batches]
    return np.concatenate(kept), np.concatenate(donors), np.cumsum([len(each) for each in donors])[:-1]
