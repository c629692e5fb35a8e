"""The beam search's tree of rules, as it stands at one step of the trace."""

from dataclasses import dataclass, field, replace
from typing import Any

from ....explainers.anchors import Rule
from ....explainers.anchors.steps import Candidate, Count
from ...bars import Bar, Span
from ...figures.anchor_words import percent, told_apart
from ...theme import ACCENT, FAINT, GOOD

#: The list shows at most this many of the tree's rules, the latest.
MOST_ROWS = 40


@dataclass
class Tree:
    candidates: dict[int, Candidate] = field(default_factory=dict)
    #: The candidates that were measured, in the order that they joined the tree, with their latest counts.
    counts: dict[int, Count] = field(default_factory=dict)
    pruned: set[int] = field(default_factory=set)
    anchors: set[int] = field(default_factory=set)

    def offer(self, candidate: Candidate) -> None:
        """A combination builds on a candidate that may yet be pruned, so it hangs from the rule above."""
        parent = candidate.parent
        if parent is not None and parent not in self.counts:
            parent = self.candidates[parent].parent
        self.candidates[candidate.id] = replace(candidate, parent=parent)

    def added(self, id: int) -> Rule:
        """What a rule adds to the one that it hangs from."""
        rule, parent = self.candidates[id].rule, self.candidates[id].parent
        inherited = () if parent is None else self.candidates[parent].rule.conditions
        return Rule(tuple(each for each in rule.conditions if each not in inherited))

    def label(self, id: int) -> str:
        added = self.added(id)
        if self.candidates[id].parent is None:
            return "the rule so far" if added.conditions else "no condition"
        return f"{added:,}"

    def rivals(self, rows: dict[int, Bar]) -> list[Bar]:
        """Rows by id that are listed side by side, without their parents."""
        return told_apart([*rows.values()], [self.candidates[id].rule for id in rows], "{:,}".format)

    def widest(self, ids: list[int] | tuple[int, ...], default: int) -> int:
        return max(ids, key=lambda id: self.candidates[id].coverage, default=default)

    def row(self, id: int) -> Bar:
        candidate, count, is_pruned = self.candidates[id], self.counts[id], id in self.pruned
        color = GOOD if id in self.anchors else FAINT if is_pruned else ACCENT
        hint = (
            f"{candidate.rule:,}: {count.hits:,} of {count.samples:,}; covers {percent(candidate.coverage)}"
        )
        spans, value = [Span(0, count.precision, color)], percent(count.precision)
        return Bar(self.label(id), spans, value, state="struck" if is_pruned else "", hint=hint)

    def lineage(self) -> list[Bar]:
        """From the empty rule to the last attempt's widest that reached the aim, or its most precise."""
        kept = [id for id in self.counts if id not in self.pruned]
        if not kept:
            return []
        root = max(id for id in kept if self.candidates[id].parent is None)
        best = max((id for id in kept if id >= root), key=lambda id: self.counts[id].precision)
        id: int | None = self.widest([id for id in self.anchors if id > root], best)
        rows: list[Bar] = []
        while id is not None:
            rule, parent = self.candidates[id].rule, self.candidates[id].parent
            # A retry starts from a rule of the attempt before, and has that rule's history.
            twins = [each for each in kept if each < id and self.candidates[each].rule == rule]
            if parent is None and twins:
                id = twins[0]
                continue
            rows.insert(0, self.row(id))
            id = parent
        return rows

    def rows(self) -> list[Bar]:
        """Each rule under its parent, the pruned ones first."""
        shown = list(self.counts)[-MOST_ROWS:]
        children: dict[int | None, list[int]] = {}
        for id in sorted(shown, key=lambda id: id not in self.pruned):
            parent = self.candidates[id].parent
            children.setdefault(parent if parent in shown else None, []).append(id)

        def branch(parent: int | None, depth: int) -> list[Bar]:
            below = (
                [replace(self.row(id), indent=depth), *branch(id, depth + 1)]
                for id in children.get(parent, ())
            )
            return [row for rows in below for row in rows]

        return branch(None, 0)

    def marks(self) -> dict[str, dict[str, Any]]:
        """The tree on the precision–coverage chart, as a frame's overrides."""
        places = {
            id: (_short(count.precision), _short(self.candidates[id].coverage))
            for id, count in self.counts.items()
        }
        parents = {id: self.candidates[id].parent for id in places}
        ends = [
            end
            for id, parent in parents.items()
            if parent is not None
            for end in (places[parent], places[id], None)
        ]
        nodes = {name: [place[at] for place in places.values()] for at, name in enumerate("xy")}
        return {
            "tree-edges": {name: [end and end[at] for end in ends] for at, name in enumerate("xy")},
            "tree-kept": nodes | {"only": [int(id not in self.pruned) for id in places]},
            "tree-pruned": nodes | {"only": [int(id in self.pruned) for id in places]},
        }


def _short(share: float) -> float:
    """Rounded down, to no more digits than are ever shown: every frame repeats the tree."""
    return int(1000 * share + 1e-9) / 1000
