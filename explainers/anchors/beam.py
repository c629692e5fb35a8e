"""Beam search (Ribeiro, Singh and Guestrin, 2018): grow rules a condition at a time, keeping the B best."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..arrays import Bools
from ..progress import report
from .bounds import binomial_lower
from .lucb import most_pulls, race
from .rule import Rule
from .sampler import Sampler, Samples, Vocabulary
from .settings import BeamSettings
from .steps import Candidate, Count, Kept, Proposed, Screened, Started

#: Screening tries every candidate on this many of its parent's misses, then the better ones on more.
SCREENING_MISSES = (8, 40)
#: A rule this close to the goal gets a full panel of samples, to tell whether it is there.
NEAR_GOAL = 0.05


@dataclass(frozen=True)
class Node:
    """A rule in the beam, with its samples and the verdicts on the first of them."""

    candidate: Candidate
    samples: Samples
    agrees: Bools

    @property
    def count(self) -> Count:
        return Count(int(self.agrees.sum()), len(self.agrees))


class BeamSearch:
    def __init__(
        self, sampler: Sampler, vocabulary: Vocabulary, settings: BeamSettings, trace: list[Any]
    ) -> None:
        self._sampler = sampler
        self._vocabulary = vocabulary
        self._settings = settings
        self._trace = trace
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
        (node,) = self._measure([(root, self._sampler.draw(start, self.panel), self.panel)])
        self._trace.append(Started(node.count.hits, node.count.samples, root, goal))
        beam = self._set_aside_anchors([node], goal)
        while beam:
            self._depth += 1
            report(None, f"Trying rules of {len(beam[0].candidate.rule.conditions) + 1} conditions")
            candidates = self._propose(beam)
            if not candidates:
                break
            candidates = self._screen(candidates, {node.candidate.id: node for node in beam})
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
        longest = self._settings.max_conditions or np.inf
        for parent in (node.candidate for node in beam):
            for condition in self._vocabulary.tighter(parent.rule):
                rule = parent.rule.where(condition)
                if len(rule.conditions) <= longest and self._sampler.supports(rule):
                    coverage = self._vocabulary.coverage(rule)
                    found.setdefault(rule, Candidate(next(self._ids), parent.id, rule, condition, coverage))
        to_beat = _coverage(self.anchor) if self.anchor else -1
        too_narrow = tuple(each.id for each in found.values() if each.coverage <= to_beat)
        if found:
            self._trace.append(Proposed(self._depth, tuple(found.values()), too_narrow))
        return [each for each in found.values() if each.coverage > to_beat]

    def _screen(self, candidates: list[Candidate], parents: dict[Any, Node]) -> list[Candidate]:
        """Shortlist the candidates that put right the most of their parent's misses.

        Only a miss can be put right, so a few of them rank the candidates as well as many plain samples.
        """
        if self._settings.shortlist is None:
            return candidates
        shortlist = max(self._settings.shortlist, self._settings.beam + 1)
        missed = {id: np.flatnonzero(~node.agrees) for id, node in parents.items()}
        precision = {id: node.count.precision for id, node in parents.items()}
        mended = {each.id: Count(0, 0) for each in candidates}

        def promise(candidate: Candidate) -> tuple[float, float]:
            before, count = precision[candidate.parent], mended[candidate.id]
            # With nothing else to go by, the narrower rule is the likelier to be precise.
            return before + (1 - before) * count.hits / max(count.samples, 1), -candidate.coverage

        start = 0
        for stop, keep in zip(SCREENING_MISSES, (4 * shortlist, shortlist), strict=True):
            if len(candidates) <= keep:
                continue
            misses = {id: node.samples[missed[id][start:stop]] for id, node in parents.items()}
            tries = [self._sampler.adapt(misses[each.parent], each.rule) for each in candidates]
            for each, agrees in zip(candidates, self._sampler.agree(tries), strict=True):
                before = mended[each.id]
                mended[each.id] = Count(before.hits + int(agrees.sum()), before.samples + len(agrees))
            tried = {each.id: mended[each.id] for each in candidates}
            candidates, start = sorted(candidates, key=promise, reverse=True)[:keep], stop
            self._trace.append(Screened(self._depth, tried, tuple(each.id for each in candidates)))
        return candidates

    def _race(self, candidates: list[Candidate], parents: list[Node], goal: float) -> list[Node]:
        # Siblings start from the same new draws: the model sees a row that they share only once.
        length = max(most_pulls(self._settings), self.panel)
        draws: dict[int | None, Samples] = {
            node.candidate.id: self._sampler.draw(node.candidate.rule, length) for node in parents
        }
        by_id = {each.id: each for each in sorted(candidates, key=lambda each: -each.coverage)}
        streams = {id: self._sampler.adapt(draws[each.parent], each.rule) for id, each in by_id.items()}
        for step in race(self._sampler, streams, self._settings, self._depth):
            self._trace.append(step)
        top, rest = step.arms[: self._settings.beam], step.arms[self._settings.beam :]
        sizes = [max(arm.samples, self.panel * (arm.precision >= goal - NEAR_GOAL)) for arm in top]
        nodes = self._measure([(by_id[a.id], streams[a.id], n) for a, n in zip(top, sizes, strict=True)])
        kept = {node.candidate.id: node.count for node in nodes}
        anchors = tuple(id for id, count in kept.items() if count.precision >= goal)
        self._trace.append(Kept(self._depth, kept, tuple(arm.id for arm in rest), anchors))
        return nodes

    def _measure(self, wanted: Sequence[tuple[Candidate, Samples, int]]) -> list[Node]:
        verdicts = self._sampler.agree([samples[:size] for _, samples, size in wanted])
        return [
            Node(each, samples, agrees) for (each, samples, _), agrees in zip(wanted, verdicts, strict=True)
        ]


def _coverage(node: Node) -> float:
    return node.candidate.coverage


def _lower_bound(node: Node) -> float:
    return binomial_lower(node.count.hits, node.count.samples, 0.05)
