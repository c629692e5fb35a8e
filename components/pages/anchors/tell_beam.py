"""The story of KL-LUCB with beam search."""

from dataclasses import replace
from typing import Any

from ....explainers.anchors import Anchor, Rule
from ....explainers.anchors.steps import (
    Certificate,
    Combined,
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
from .beam_tree import Tree
from .board import Board
from .link import entries_of
from .telling import Telling, quoted

PSEUDOCODE = [
    "Add one condition to each kept rule",
    "Sample until the best stand apart",
    "Keep the best; repeat until one is precise",
    "Drop or loosen what it does not need",
]
#: The rows that fit in the card of arms: beside a chart, and on a slice, which has none.
ARM_ROWS, SLICE_ARM_ROWS = 4, 8
#: The titles of the lists whose bars are not precisions, so that the target is no guide to them.
SHARES = OFFERED, COMBINED, MENDED = (
    "What the candidates cover",
    "What the combinations cover",
    "Misses put right",
)


def tell_beam(board: Board, anchor: Anchor, panel: str) -> Telling:
    teller = _Teller(board, anchor, panel)
    for step in anchor.trace[:-1]:
        teller.tell(step)
    return teller.finish()


class _Teller:
    """Walks the trace, keeping the tree as it stood at each step."""

    def __init__(self, board: Board, anchor: Anchor, panel: str) -> None:
        self.panel = panel
        self.board, self.anchor, self.telling = board, anchor, Telling(PSEUDOCODE)
        self.room = SLICE_ARM_ROWS if board.stage.is_slice else ARM_ROWS
        self.tree = Tree()
        self.rule, self.goal = Rule(), 1.0
        self.count: Count | None = None
        #: The bar of the latest attempt's loosest rule, if it has one.
        self.loosened: list[Bar] = []

    def tell(self, step: Any) -> None:
        match step:
            case Started():
                self._started(step)
            case Combined():
                self._combined(step)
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
                    "The search tries again, and aims higher."
                )
                self._add(caption, 4, "The test on fresh samples", [_tested(step, holds=False)], "test")

    def finish(self) -> Telling:
        telling, tree = self.telling, self.tree.marks()
        telling.marks |= {
            "tree-edges": Line(**tree["tree-edges"], width=1, color=ACCENT_SOFT, z=2),
            "tree-pruned": Dots(**tree["tree-pruned"], size=3, color=MUTED, hollow=True, z=3),
            "tree-kept": Dots(**tree["tree-kept"], size=3, color=ACCENT, z=4),
        }
        rules = [entries_of(self.tree.candidates[id].rule) for id in self.tree.counts]
        telling.picks = {name: {"rules": rules} for name in ("tree-kept", "tree-pruned")}
        tested = _tested(self.anchor.certificate, self.anchor.holds)
        rows = [*self.tree.lineage(), *self.loosened, tested][-self.room :]
        telling.bars = self._lists(rows, True)
        telling.text = {"arms-title": "Precision along the way"}
        return telling

    def _started(self, step: Started) -> None:
        root = step.root
        self.tree.offer(root)
        self.tree.counts[root.id], self.goal = step, step.goal
        self.rule, self.count, self.loosened = root.rule, step, []
        start = "Starting again from here" if root.rule.conditions else "With no condition at all"
        caption = (
            f"{start}, {percent(step.precision)} of {step.samples:,} samples get this point's answer. "
            f"The search aims over the target, at {percent(step.goal)}, to pass the final test."
        )
        self._add(caption, 0, "The base rate", [self.tree.row(root.id)], "start", 3)

    def _proposed(self, step: Proposed) -> None:
        for each in step.candidates:
            self.tree.offer(each)
        narrow = f" {len(step.too_narrow)} cover less than an anchor already found, and are dropped."
        caption = (
            f"Each kept rule gets one more condition that the point meets: {len(step.candidates)} candidates."
        )
        caption += narrow * bool(step.too_narrow)
        self._add(caption, 0, OFFERED, self._offered(step), f"level {step.depth}")

    def _combined(self, step: Combined) -> None:
        for each in step.candidates:
            self.tree.offer(each)
        caption = "The most promising conditions are also tried together, so that one level can add several."
        self._add(caption, 0, COMBINED, self._offered(step), f"level {step.depth}")

    def _offered(self, step: Proposed) -> list[Bar]:
        rows = {
            each.id: Bar(
                self.tree.label(each.id),
                [Span(0, each.coverage, FAINT)],
                percent(each.coverage),
                hint=f"{each.rule:,}",
            )
            for each in step.candidates[: self.room]
        }
        return self.tree.rivals(rows)

    def _screened(self, step: Screened) -> None:
        rows = {
            id: Bar(
                self.tree.label(id),
                [Span(0, count.hits / max(count.samples, 1))],
                f"{count.hits} of {count.samples}",
            )
            for id, count in ((id, step.mended[id]) for id in step.kept)
        }
        self.rule, self.count = self.tree.candidates[step.kept[0]].rule, None
        caption = (
            f"A cheap trial: {len(step.mended)} candidates are tried on a few samples, most of them misses, "
            f"and the {len(step.kept)} that sway the model most go on."
        )
        self._add(caption, 1, MENDED, self.tree.rivals(rows), f"level {step.depth} · trial")

    def _pulled(self, step: Pulled) -> None:
        self.tree.counts |= {arm.id: arm for arm in step.arms}
        contested = (step.weakest, step.challenger)
        places = sorted(range(len(step.arms)), key=lambda at: step.arms[at].id not in contested)[: self.room]
        rows = {
            arm.id: replace(
                self.tree.row(arm.id),
                spans=[Span(arm.lower, arm.upper, ACCENT_SOFT if arm.id in contested else FAINT)],
                dot=arm.precision,
                state="lit" if arm.id in contested and step.challenger is not None else "",
            )
            # By id, so that a rule keeps its row while its interval narrows.
            for arm in sorted((step.arms[at] for at in places), key=lambda arm: arm.id)
        }
        self.rule, self.count = self.tree.candidates[step.weakest].rule, self.tree.counts[step.weakest]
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
        seconds = 2 if step.round == 1 else 0.7
        self._add(caption, 1, "Which rule is the most precise?", self.tree.rivals(rows), label, seconds)

    def _kept(self, step: Kept) -> None:
        self.tree.counts |= step.kept
        self.tree.pruned |= set(step.pruned)
        self.tree.anchors |= set(step.anchors)
        best = self.tree.widest(step.anchors, next(iter(step.kept)))
        self.rule, self.count = self.tree.candidates[best].rule, step.kept[best]
        outcome = "which reaches the aim" if step.anchors else f"still short of {percent(self.goal)}"
        caption = (
            f"The beam keeps {len(step.kept)} and prunes {len(step.pruned)}. Adding "
            f"{quoted(self.tree.added(best))} gives {percent(self.count.precision)} on "
            f"{self.count.samples:,} samples, {outcome}."
        )
        rows = self.tree.rivals({id: self.tree.row(id) for id in (*step.kept, *step.pruned)[: self.room]})
        self._add(caption, 2, "Kept and pruned", rows, f"level {step.depth} · kept", 2.5)

    def _loosened(self, step: Loosened) -> None:
        self.rule, self.count = step.rule, step
        spans, hint = [Span(0, step.precision)], f"{step.rule:,}: {step.hits:,} of {step.samples:,}"
        self.loosened = [Bar("loosened", spans, percent(step.precision), hint=hint)]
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
        marks = self.tree.marks() if self.panel == "search" and not self.board.stage.is_slice else {}
        details: dict[str, Any] = {
            "marks": marks,
            "text": {"arms-title": title},
            "bars": self._lists(rows, title not in SHARES),
        }
        frame = self.board.frame(
            caption, line, self.rule, self.count, label=label, seconds=seconds, **details
        )
        self.telling.frames.append(frame)

    def _lists(self, rows: list[Bar], of_precision: bool) -> dict[str, Bars]:
        """Only the list that is on screen: a frame repeats all of it."""
        if self.panel == "detail":
            return {"tree": self._bars(self.tree.rows(), 0.66)}
        return {"arms": self._bars(rows[: self.room], guided=of_precision)} if self.panel == "search" else {}

    def _bars(self, rows: list[Bar], label_share: float = 0.5, guided: bool = True) -> Bars:
        return Bars(rows, guides=[self.board.options.tau] * guided, low=0, high=1, label_share=label_share)


def _tested(test: Certificate, holds: bool) -> Bar:
    precision = test.hits / max(test.samples, 1)
    hint = f"{test.hits:,} of {test.samples:,} agree, so precision is at least {percent(test.lower)}."
    spans = [Span(0, precision, GOOD if holds else WARNING)]
    label = "the final count" if test.exact else "on fresh samples"
    return Bar(label, spans, percent(test.precision), state="strong", hint=hint)
