"""The story of KL-LUCB with beam search."""

from dataclasses import replace
from typing import Any

import numpy as np

from ....explainers.anchors import Anchor, Rule
from ....explainers.anchors.steps import (
    Candidate,
    Certificate,
    Count,
    Kept,
    Loosened,
    Proposed,
    Pulled,
    Screened,
    Started,
    Stopped,
)
from ...bars import Bar, Bars, Span
from ...figures.anchor_words import percent
from ...marks import Dots, Line
from ...theme import ACCENT, ACCENT_SOFT, FAINT, GOOD, MUTED, WARNING
from .board import Board
from .link import entries_of
from .telling import Telling, quoted

PSEUDOCODE = [
    "Add one condition to each kept rule",
    "Sample until the best stand apart",
    "Keep the best; repeat until one is precise",
    "Drop or loosen what it does not need",
    "Test it on fresh samples",
]
#: The rows that fit in the card of arms.
ARM_ROWS = 4
#: The tree shows at most this many of its rules, the latest.
TREE_ROWS = 40


def tell_beam(board: Board, anchor: Anchor) -> Telling:
    teller = _Teller(board, anchor)
    for step in anchor.trace[:-1]:
        teller.tell(step)
    return teller.finish()


class _Teller:
    """Walks the trace, keeping the tree as it stood at each step."""

    def __init__(self, board: Board, anchor: Anchor) -> None:
        self.board, self.anchor, self.telling = board, anchor, Telling(PSEUDOCODE)
        self.candidates: dict[int, Candidate] = {}
        #: The rules of the tree, in the order that they joined it, with their latest counts.
        self.counts: dict[int, Count] = {}
        self.pruned: set[int] = set()
        self.anchors: set[int] = set()
        self.rule, self.goal = Rule(), 1.0
        self.count: Count | None = None

    def tell(self, step: Any) -> None:
        match step:
            case Started():
                self._started(step)
            case Proposed():
                self._proposed(step)
            case Screened():
                self._screened(step)
            case Pulled():
                self._pulled(step)
            case Kept():
                self._kept(step)
            case Loosened():
                self._loosened(step)
            case Stopped(reason="budget"):
                self._add("The budget of model rows is spent, so the search stops here.", 2, "Stopped", [])
            case Stopped():
                self._add("No condition is left to add, so the search stops here.", 2, "Stopped", [])
            case Certificate():
                self.rule, self.count = step.rule, step
                caption = (
                    f"{step.samples:,} fresh samples vouch for only {percent(step.lower)}: too little. "
                    "The search goes on from this rule, and aims higher."
                )
                self._add(caption, 4, "The test on fresh samples", [_tested(step)], "test")

    def finish(self) -> Telling:
        telling, tree = self.telling, self._tree_marks()
        telling.marks |= {
            "tree-edges": Line(**tree["tree-edges"], width=1, color=ACCENT_SOFT, z=2),
            "tree-pruned": Dots(**tree["tree-pruned"], size=3, color=MUTED, hollow=True, z=3),
            "tree-kept": Dots(**tree["tree-kept"], size=3, color=ACCENT, z=4),
        }
        rules = [entries_of(self.candidates[id].rule) for id in self.counts]
        telling.picks = {"tree-kept": rules, "tree-pruned": rules}
        rows = [*self._lineage()[-(ARM_ROWS - 1) :], _tested(self.anchor.certificate)]
        telling.bars = {"arms": self._bars(rows), "tree": self._tree_bars()}
        telling.text = {"arms-title": "How precision grew"}
        return telling

    def _started(self, step: Started) -> None:
        root = self.candidates[step.root.id] = step.root
        self.counts[root.id], self.goal = step, step.goal
        self.rule, self.count = root.rule, step
        start = "From the rule that failed" if root.rule.conditions else "With no condition at all"
        caption = (
            f"{start}, {percent(step.precision)} of {step.samples:,} samples get this point's answer. "
            f"The search aims at {percent(step.goal)}, a little over the target, to pass the final test."
        )
        self._add(caption, 0, "The base rate", [self._row(root.id, step)], "start", 3)

    def _proposed(self, step: Proposed) -> None:
        self.candidates |= {each.id: each for each in step.candidates}
        narrow = f" {len(step.too_narrow)} cover less than an anchor already found, and are dropped."
        caption = (
            f"Each kept rule gets one more condition that the point meets: {len(step.candidates)} candidates."
        )
        rows = [
            Bar(str(each.added), value=f"covers {percent(each.coverage)}", hint=str(each.rule))
            for each in step.candidates
        ]
        self._add(caption + narrow * bool(step.too_narrow), 0, "The candidates", rows, f"level {step.depth}")

    def _screened(self, step: Screened) -> None:
        rows = [
            replace(self._row(id, count), value=f"{count.hits} of {count.samples}")
            for id in step.kept
            for count in [step.mended[id]]
        ]
        self.rule, self.count = self.candidates[step.kept[0]].rule, None
        caption = (
            f"A cheap trial: {len(step.mended)} candidates get samples that their parent got wrong, "
            f"and the {len(step.kept)} that put the most right go on."
        )
        self._add(caption, 1, "Misses put right", rows, f"level {step.depth} · trial")

    def _pulled(self, step: Pulled) -> None:
        self.counts |= {arm.id: arm for arm in step.arms}
        contested = (step.weakest, step.challenger)
        places = sorted(range(len(step.arms)), key=lambda at: step.arms[at].id not in contested)[:ARM_ROWS]
        rows = [
            replace(
                self._row(arm.id, arm),
                spans=[Span(arm.lower, arm.upper, ACCENT_SOFT if arm.id in contested else FAINT)],
                dot=arm.precision,
                state="lit" if arm.id in contested and step.challenger is not None else "",
            )
            # By id, so that a rule keeps its row while its interval narrows.
            for arm in sorted((step.arms[at] for at in places), key=lambda arm: arm.id)
        ]
        self.rule, self.count = self.candidates[step.weakest].rule, self.counts[step.weakest]
        epsilon = self.board.options.epsilon
        caption = f"{len(step.pulled)} of the candidates are sampled. "
        if step.challenger is None:
            caption += "The beam has room for them all, so there is no contest."
        else:
            apart = "no longer overlap" if step.overlap <= 0 else f"overlap by {step.overlap:.2f}"
            settled = (
                "that settles it" if step.overlap <= epsilon else f"more than ε = {epsilon:g}, so on we go"
            )
            caption += (
                f"The intervals of the weakest leader and its best challenger (lit) {apart}: {settled}."
            )
        label = f"level {step.depth} · round {step.round}"
        self._add(caption, 1, "Which rule is the most precise?", rows, label, 2 if step.round == 1 else 0.7)

    def _kept(self, step: Kept) -> None:
        self.counts |= step.kept
        self.pruned |= set(step.pruned)
        self.anchors |= set(step.anchors)
        best = max(step.anchors, key=lambda id: self.candidates[id].coverage, default=next(iter(step.kept)))
        self.rule, self.count = self.candidates[best].rule, step.kept[best]
        outcome = "which reaches the aim" if step.anchors else f"still short of {percent(self.goal)}"
        caption = (
            f"The beam keeps {len(step.kept)} and prunes {len(step.pruned)}. Adding "
            f"{quoted(self.candidates[best].added)} gives {percent(self.count.precision)}, {outcome}."
        )
        rows = [self._row(id, self.counts[id]) for id in (*step.kept, *step.pruned)]
        self._add(caption, 2, "Kept and pruned", rows, f"level {step.depth} · kept", 2.5)

    def _loosened(self, step: Loosened) -> None:
        self.rule, self.count = step.rule, step
        change = f"is widened to {quoted(step.after)}" if step.after else "is not needed, and is dropped"
        caption = (
            f"{quoted(step.before)} {change}. Coverage rises to {percent(step.coverage)}, "
            f"and precision holds at {percent(step.precision)}."
        )
        rows = [
            Bar("Precision", [Span(0, step.precision)], percent(step.precision)),
            Bar("Coverage", [Span(0, step.coverage, FAINT)], percent(step.coverage)),
        ]
        self._add(caption, 3, "Loosening the rule", rows, "loosening")

    def _add(
        self, caption: str, line: int, title: str, rows: list[Bar], label: str = "", seconds: float = 1.8
    ) -> None:
        bars = {"arms": self._bars(rows[:ARM_ROWS]), "tree": self._tree_bars()}
        details: dict[str, Any] = {"marks": self._tree_marks(), "text": {"arms-title": title}, "bars": bars}
        frame = self.board.frame(
            caption, line, self.rule, self.count, label=label, seconds=seconds, **details
        )
        self.telling.frames.append(frame)

    def _bars(self, rows: list[Bar], label_share: float = 0.5) -> Bars:
        return Bars(rows, guides=[self.board.options.tau], low=0, high=1, label_share=label_share)

    def _row(self, id: int, count: Count) -> Bar:
        candidate, is_pruned = self.candidates[id], id in self.pruned
        label = str(candidate.added or ("the failed rule" if candidate.rule.conditions else "no condition"))
        color = GOOD if id in self.anchors else FAINT if is_pruned else ACCENT
        hint = f"{candidate.rule}: {count.hits:,} of {count.samples:,}; covers {percent(candidate.coverage)}"
        spans = [Span(0, count.hits / max(count.samples, 1), color)]
        return Bar(label, spans, percent(count.precision), state="struck" if is_pruned else "", hint=hint)

    def _lineage(self) -> list[Bar]:
        """From a root to the widest rule that reached the aim, or else to the last one kept."""
        kept = [id for id in self.counts if id not in self.pruned]
        latest_root = max((id for id in kept if self.candidates[id].parent is None), default=None)
        if latest_root is None:
            return []
        reached = [id for id in self.anchors if id > latest_root]
        id: int | None = max(reached, key=lambda id: self.candidates[id].coverage, default=kept[-1])
        rows: list[Bar] = []
        while id is not None:
            rows.insert(0, self._row(id, self.counts[id]))
            id = self.candidates[id].parent
        return rows

    def _tree_bars(self) -> Bars:
        def branch(parent: int | None, depth: int) -> list[Bar]:
            children = [id for id in list(self.counts)[-TREE_ROWS:] if self._shown_parent(id) == parent]
            rows = []
            for id in sorted(children, key=lambda id: id not in self.pruned):
                rows += [replace(self._row(id, self.counts[id]), indent=depth), *branch(id, depth + 1)]
            return rows

        return self._bars(branch(None, 0), 0.66)

    def _shown_parent(self, id: int) -> int | None:
        parent = self.candidates[id].parent
        return parent if parent in list(self.counts)[-TREE_ROWS:] else None

    def _tree_marks(self) -> dict[str, dict[str, Any]]:
        places = {id: (count.precision, self.candidates[id].coverage) for id, count in self.counts.items()}
        links = [
            (places[parent], places[id])
            for id in places
            if (parent := self.candidates[id].parent) is not None
        ]
        nodes = {name: [place[at] for place in places.values()] for at, name in enumerate("xy")}
        edges = {
            name: [end and end[at] for link in links for end in (*link, None)] for at, name in enumerate("xy")
        }
        pruned = np.array([id in self.pruned for id in places], dtype=bool)
        return {
            "tree-edges": edges,
            "tree-kept": nodes | {"only": (~pruned).tolist()},
            "tree-pruned": nodes | {"only": pruned.tolist()},
        }


def _tested(test: Certificate) -> Bar:
    precision = test.hits / max(test.samples, 1)
    hint = f"{test.hits:,} of {test.samples:,} agree, so precision is at least {percent(test.lower)}."
    spans = [Span(0, precision, GOOD if test.passed else WARNING)]
    label = "the final count" if test.exact else "on fresh samples"
    return Bar(label, spans, percent(test.precision), state="strong", hint=hint)
