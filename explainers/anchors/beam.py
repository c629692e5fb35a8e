"""Beam search (Ribeiro, Singh and Guestrin, 2018): grow rules a condition at a time, keeping the B best."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..arrays import Bools, Floats
from ..progress import report
from .bounds import binomial_lower
from .lucb import most_pulls, race
from .pools import PoolSampler
from .rule import Rule
from .sampler import Leanings, Sampler, Samples, Vocabulary
from .settings import BeamSettings
from .steps import Candidate, Combined, Count, Kept, Proposed, Screened, Started

#: Screening tries every candidate on this many of its parent's misses and hits. Misses show what a condition
#: mends; without hits, one that merely stirs the samples would look as good.
SCREENING_MISSES, SCREENING_HITS = 24, 16
#: A condition joins a stride only if its gain is this share of the best one's.
LEAST_JOINING_GAIN = 0.25
#: A rule this close to the goal gets a full panel of samples, to tell whether it is there.
NEAR_GOAL = 0.05


@dataclass(frozen=True)
class Node:
    """A rule in the beam, with its samples and the verdicts on the first of them."""

    candidate: Candidate
    samples: Samples
    agrees: Bools
    #: Those verdicts, counted; or all of a pool's samples inside the rule, which cost nothing more.
    count: Count

    @property
    def trial(self) -> Samples:
        misses, hits = np.flatnonzero(~self.agrees), np.flatnonzero(self.agrees)
        return self.samples[np.append(misses[:SCREENING_MISSES], hits[:SCREENING_HITS])]


class BeamSearch:
    def __init__(
        self,
        sampler: Sampler,
        vocabulary: Vocabulary,
        settings: BeamSettings,
        trace: list[Any],
        leanings: Leanings | None,
    ) -> None:
        self._sampler = sampler
        self._vocabulary = vocabulary
        self._settings = settings
        self._trace = trace
        self._leanings = leanings or self._verdicts_as_leanings
        self._ids = itertools.count()
        self._depth = 0
        #: Samples on which a rule is held against the goal: about 30 of them miss at τ.
        self.panel = min(
            int(np.clip(30 / max(1 - settings.threshold, 1e-9), 600, 6_000)), settings.budget // 4
        )
        #: The widest rule that has reached the goal in the latest `grow`.
        self.anchor: Node | None = None
        self._seen: list[Node] = []

    @property
    def most_precise(self) -> Rule | None:
        """The rule to show if none reaches the goal."""
        best = max(self._seen, key=_lower_bound, default=None)
        return best.candidate.rule if best else None

    def grow(self, start: Rule, goal: float) -> Node | None:
        """The widest extension of `start` whose measured precision reaches `goal`, if there is one."""
        self.anchor = None
        root = Candidate(next(self._ids), None, start, None, self._vocabulary.coverage(start))
        samples = self._sampler.draw(start, self.panel)
        (node,) = self._measure([(root, samples, self.panel // 3)])
        if start.conditions or node.count.precision >= goal - 2 * NEAR_GOAL:
            (node,) = self._measure([(root, samples, self.panel)])
        self._trace.append(Started(node.count.hits, node.count.samples, root, goal))
        beam = self._set_aside_anchors([node], goal)
        while beam:
            self._depth += 1
            report(None, f"Trying rules of {len(beam[0].candidate.rule.conditions) + 1} conditions")
            candidates = self._propose(beam)
            if not candidates:
                break
            if self._settings.shortlist is not None:
                candidates = self._screen(
                    candidates, beam, max(self._settings.shortlist, self._settings.beam + 1)
                )
            beam = self._set_aside_anchors(self._race(candidates, beam, goal), goal)
        return self.anchor

    def _set_aside_anchors(self, nodes: list[Node], goal: float) -> list[Node]:
        """Note the widest anchor. Returns the rules that are left to extend, as they could still beat it."""
        self._seen += nodes
        anchors = [node for node in nodes if node.count.precision >= goal]
        self.anchor = max(filter(None, [self.anchor, *anchors]), key=_coverage, default=None)
        return [node for node in nodes if self.anchor is None or _coverage(node) > _coverage(self.anchor)]

    def _propose(self, beam: list[Node]) -> list[Candidate]:
        found: dict[Rule, Candidate] = {}
        for parent in (node.candidate for node in beam):
            for condition in self._vocabulary.tighter(parent.rule):
                rule = parent.rule.where(condition)
                if self._allows(rule):
                    coverage = self._vocabulary.coverage(rule)
                    found.setdefault(rule, Candidate(next(self._ids), parent.id, rule, condition, coverage))
        to_beat = _coverage(self.anchor) if self.anchor else -1
        too_narrow = tuple(each.id for each in found.values() if each.coverage <= to_beat)
        if found:
            self._trace.append(Proposed(self._depth, tuple(found.values()), too_narrow))
        return [each for each in found.values() if each.coverage > to_beat]

    def _allows(self, rule: Rule) -> bool:
        longest = self._settings.max_conditions
        return (longest is None or len(rule.conditions) <= longest) and self._sampler.supports(rule)

    def _screen(self, candidates: list[Candidate], beam: list[Node], shortlist: int) -> list[Candidate]:
        """Shortlist the candidates that move the model most towards the point's answer."""
        if len(candidates) <= shortlist:
            return candidates
        trials: dict[int | None, Samples] = {node.candidate.id: node.trial for node in beam}
        adapted = [self._sampler.adapt(trials[each.parent], each.rule) for each in candidates]
        leanings = self._leanings([*trials.values(), *adapted])
        parents = dict(zip(trials, leanings, strict=False))
        gains, mended = {}, {}
        for each, after in zip(candidates, leanings[len(trials) :], strict=True):
            before = parents[each.parent]
            gains[each.id] = float((after - before).mean())
            mended[each.id] = Count(int((after[before <= 0] > 0).sum()), int((before <= 0).sum()))
        ranked = [self._rank(node.candidate, candidates, gains) for node in beam]
        # The parents take turns: gains on different samples do not compare.
        kept = [each for row in itertools.zip_longest(*ranked) for each in row if each][:shortlist]
        self._trace.append(Screened(self._depth, mended, tuple(each.id for each in kept), gains))
        combined = [each for children in ranked if children for each in self._combine(children, gains)]
        if combined:
            self._trace.append(Combined(self._depth, tuple(combined), ()))
        return kept + combined

    def _rank(
        self, parent: Candidate, candidates: list[Candidate], gains: dict[int, float]
    ) -> list[Candidate]:
        """A parent's children by gain, discounted for the coverage that they give up."""
        width = self._vocabulary.width

        def merit(child: Candidate) -> tuple[float, float]:
            narrowing = math.log(width(parent.rule) / width(child.rule))
            # With no gain to go by, the narrower rule is the likelier to be precise.
            return gains[child.id] / (1 + narrowing), narrowing

        return sorted((each for each in candidates if each.parent == parent.id), key=merit, reverse=True)

    def _combine(self, ranked: list[Candidate], gains: dict[int, float]) -> Iterator[Candidate]:
        """The best of some siblings with the second's condition too, then the third's, up to the stride."""
        last, used = ranked[0], {each.feature for each in [ranked[0].added] if each}
        for each in ranked[1:]:
            if (
                len(used) == self._settings.stride
                or gains[each.id] <= LEAST_JOINING_GAIN * gains[ranked[0].id]
            ):
                return
            if (
                each.added
                and each.added.feature not in used
                and self._allows(rule := last.rule.where(each.added))
            ):
                used.add(each.added.feature)
                last = Candidate(next(self._ids), last.id, rule, each.added, self._vocabulary.coverage(rule))
                yield last

    def _verdicts_as_leanings(self, batches: Sequence[Samples]) -> list[Floats]:
        return [np.where(agrees, 1.0, -1.0) for agrees in self._sampler.agree(batches)]

    def _race(self, candidates: list[Candidate], parents: list[Node], goal: float) -> list[Node]:
        # Siblings start from the same new draws: the model sees a row that they share only once.
        length = max(most_pulls(self._settings), self.panel)
        draws: dict[int | None, Samples] = {
            node.candidate.id: self._sampler.draw(node.candidate.rule, length) for node in parents
        }
        for each in candidates:
            draws[each.id] = self._sampler.adapt(draws[each.parent], each.rule)
        by_id = {each.id: each for each in sorted(candidates, key=lambda each: -each.coverage)}
        streams = {id: draws[id] for id in by_id}
        for step in race(self._sampler, streams, self._settings, self._depth):
            self._trace.append(step)
        top, rest = step.arms[: self._settings.beam], step.arms[self._settings.beam :]
        sizes = [max(arm.samples, self.panel * (arm.precision >= goal - NEAR_GOAL)) for arm in top]
        nodes = self._measure([(by_id[a.id], streams[a.id], n) for a, n in zip(top, sizes, strict=True)])
        kept = {node.candidate.id: node.count for node in nodes}
        anchors = tuple(id for id, count in kept.items() if count.precision >= goal)
        lineage: set[int | None] = set(kept)
        for each in reversed(candidates):
            if each.id in lineage:
                lineage.add(each.parent)
        self._trace.append(
            Kept(self._depth, kept, tuple(arm.id for arm in rest if arm.id not in lineage), anchors)
        )
        return nodes

    def _measure(self, wanted: Sequence[tuple[Candidate, Samples, int]]) -> list[Node]:
        verdicts = self._sampler.agree([samples[:size] for _, samples, size in wanted])
        return [
            Node(each, samples, agrees, self._count(each.rule, agrees))
            for (each, samples, _), agrees in zip(wanted, verdicts, strict=True)
        ]

    def _count(self, rule: Rule, agrees: Bools) -> Count:
        if isinstance(self._sampler, PoolSampler):
            return self._sampler.pool.count(rule)
        return Count(int(agrees.sum()), len(agrees))


def _coverage(node: Node) -> float:
    return node.candidate.coverage


def _lower_bound(node: Node) -> float:
    return binomial_lower(node.count.hits, node.count.samples, 0.05)
