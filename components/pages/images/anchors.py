"""The Anchors tab: the beam search over patches, ending with those that suffice."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from ....explainers.anchors.rule import Rule
from ....explainers.anchors.steps import (
    Candidate,
    Certificate,
    Combined,
    Kept,
    Loosened,
    Proposed,
    Pulled,
    Screened,
    Started,
    Stopped,
)
from ....explainers.images import ImageAnchor, image_anchor
from ... import controls
from ...bars import Bar, Bars, Span
from ...figures.anchor_words import percent, styled, told_apart, verdict
from ...figures.image_paint import LARGE
from ...figures.image_tiles import Tile
from ...query import Query, number_param, whole_param
from ...story import Frame, Story
from ...theme import ACCENT, ACCENT_SOFT
from ...view import View
from ...widgets import algorithm_card, bar_list, card, note, sentence, stat, stats, term
from . import bench, settings
from .layout import LOWER, RESULT, STRIP_TILES, UPPER, overrides, show_tiles
from .settings import FILL
from .subject import ImageSubject

THRESHOLD = number_param("image_tau", 0.5, 0.99)
REPLACE = number_param("image_replace", 0.1, 1)
BEAM = whole_param("image_beam", 1, 4)
BUDGET = whole_param("image_anchor_budget", 1_000, 200_000)
EXCEPTIONS_SHOWN = 3
MOST_BARS = 7
PSEUDOCODE = (
    "Start with no patch held",
    "Extend each rule in the beam by one patch",
    "Screen them on images that the rule got wrong",
    "Race the best by KL-LUCB; keep the winners",
    "Drop any patch that is not needed",
    "Certify the rule on fresh samples",
)


@dataclass(frozen=True)
class Plan:
    threshold: float
    replace: float
    beam: int
    budget: int


def read_plan(query: Query, subject: ImageSubject) -> tuple[Plan, dict[str, Any]]:
    """The plan, and its controls by name."""
    threshold, replace, beam = query.read(THRESHOLD, 0.95), query.read(REPLACE, 0.5), query.read(BEAM, 1)
    limit = term("Budget", "The most images that the model may be asked about.")
    default = 100_000 if subject.box.is_small else 5_000
    budget, budget_control = settings.read_effort(
        query, BUDGET, limit, default, (1_000, 5_000, 20_000, 200_000)
    )
    chance = term(
        "Other patches replaced", "The chance that a patch outside the anchor comes from another image."
    )
    return Plan(threshold, replace, beam, budget), {
        "threshold": controls.slider(
            THRESHOLD, "Precision target", threshold, (0.5, 0.99, 0.01), shown=f"{threshold:.0%}"
        ),
        "replace": controls.slider(REPLACE, chance, replace, (0.1, 1, 0.1), shown=f"{replace:.0%}"),
        "beam": controls.slider(
            BEAM, term("Beam", "How many rules are kept at each length."), beam, (1, 4, 1)
        ),
        "budget": budget_control,
    }


@lru_cache(maxsize=16)
def explain(subject: ImageSubject, plan: Plan) -> ImageAnchor:
    return image_anchor(
        subject.box, subject.image, seed=subject.seed, segments=subject.segments, **vars(plan)
    )


def draw(view: View, subject: ImageSubject) -> None:
    plan, fields = read_plan(view.query, subject)
    view.slot("settings", fields["threshold"], fields["replace"], settings.patches_control(subject))
    fill = FILL.segmented(FILL.read(view.query))
    view.slot("more-settings", fields["beam"], fields["budget"], fill, settings.seed_control(subject))
    precision = term(
        "Precision", "Of the images that hold the anchor, the share that keep the model's class."
    )
    numbers = stats(
        stat(precision, "precision"), stat("Patches", "image-held"), stat("Of the image", "image-area")
    )
    view.slot(
        "results",
        card(None, numbers, sentence(id="image-sentence"), note(id="image-verdict")),
        card("Precision against the target", bar_list("image-race")),
        algorithm_card(),
    )
    if not bench.draw_bench(view, subject):
        return
    result = explain(subject, plan)
    teller = _Teller(subject, result)
    frames = list(teller.frames())
    view.story(Story(PSEUDOCODE, frames))
    show_tiles(view, RESULT, *teller.large(result.rule, "The anchor" if result.holds else "The best found"))
    show_tiles(
        view,
        UPPER,
        [tile for tile, _ in teller.growth][-STRIP_TILES:],
        "The best rule of each length, and its precision",
    )
    show_tiles(view, LOWER, *teller.examples())
    view.bars(
        "image-race", teller.bars([*(bar for _, bar in teller.growth[1 - MOST_BARS :]), teller.tested()])
    )
    view.text("precision", percent(result.precision))
    view.text("image-held", str(len(result.patches)))
    view.text("image-area", f"{result.area:.0%}")
    view.text("image-sentence", _summary(result))
    view.text("image-verdict", verdict(result))
    held = ["in the anchor" * (number in result.patches) for number in range(len(result.segments))]
    bench.offer_patches(view, subject, held)


def _summary(result: ImageAnchor) -> list[Any]:
    rest = f"{result.replace:.0%} of the {'other ' * bool(result.patches)}patches are replaced"
    return [
        *styled(result.pieces_for("the lit patches stay"), ACCENT),
        f"{', even' * result.holds} when {rest}.",
    ]


class _Teller:
    """Retells the trace. Later steps name a candidate by its id."""

    def __init__(self, subject: ImageSubject, result: ImageAnchor) -> None:
        self.subject, self.result = subject, result
        self.candidates: dict[int, Candidate] = {}
        self.rule = Rule()
        #: For a candidate that adds several patches at once, how many.
        self.together: dict[int | None, int] = {}
        #: The leading rule at each length so far.
        self.growth: list[tuple[Tile, Bar]] = []
        self._pictures: dict[Rule, str] = {}

    def frames(self) -> Iterator[Frame]:
        for step in self.result.trace[:-1]:
            yield self._frame(step)
        yield Frame(
            f"The rule is tested on images that the search never saw. {self.result.verdict}", 5, "result"
        )

    def large(self, rule: Rule, title: str) -> tuple[list[Tile], str]:
        lit = self._lit(rule)
        picture = self.subject.painter.spotlight(self.subject.image, lit, LARGE)
        return [Tile(picture, tip=title, outline=bench.outline(self.subject, lit))], title

    def examples(self) -> tuple[list[Tile], str]:
        exceptions = self.result.examples(EXCEPTIONS_SHOWN, agreeing=False)
        usual = self.result.examples(STRIP_TILES - len(exceptions[1]))
        tiles = [
            Tile(
                self.subject.painter.plain(image),
                f"says {name}",
                f"The model says {name}",
                "wrong" if wrong else "",
            )
            for wrong, (images, classes) in enumerate([usual, exceptions])
            for image, name in zip(images, map(self.subject.name, classes), strict=True)
        ]
        rare = ", then some of the exceptions"
        return tiles, "The anchor with the rest replaced" + rare * bool(len(exceptions[1]))

    def bars(self, rows: list[Bar]) -> Bars:
        return Bars(rows[:MOST_BARS], guides=[self.result.settings.threshold], low=0, high=1)

    def tested(self) -> Bar:
        test = self.result.certificate
        bound = (test.lower, test.precision)
        return Bar("Fresh samples", [Span(0, test.precision)], percent(test.precision), bound, state="strong")

    def _frame(self, step: Any) -> Frame:
        label = self.result.target.label
        tiles: list[Tile] = []
        rows = [bar for _, bar in self.growth][-MOST_BARS:]
        title = ""
        if isinstance(step, Started):
            self.rule, self.candidates[step.root.id], line = step.root.rule, step.root, 0
            self._grew(step.root, step.precision)
            caption = (
                f"With {len(self.rule.conditions) or 'no'} patches held, {step.hits:,} of {step.samples:,} "
                f"perturbed images are still taken for {label}. The search aims at {percent(step.goal)}."
            )
        elif isinstance(step, Proposed):
            self.candidates |= {each.id: each for each in step.candidates}
            caption, line = f"One more patch could be held in {len(step.candidates)} ways.", 1
            if isinstance(step, Combined):
                for each in step.candidates:
                    self.together[each.id] = (self.together.get(each.parent, 1)) + 1
                caption, line = "The best of those patches are also tried together.", 2
            tiles, title = [self._tile(each.id) for each in step.candidates[:STRIP_TILES]], "Candidates"
        elif isinstance(step, Screened):
            mended = [(id, step.mended[id]) for id in step.kept]
            tiles = [self._tile(id, f"{count.hits} of {count.samples}") for id, count in mended]
            title, line = "The shortlist, and how many wrong answers each puts right", 2
            caption = (
                f"{len(step.mended)} candidates are tried on images that the rule so far got wrong. "
                f"The {len(step.kept)} that put right the most go on."
            )
        elif isinstance(step, Pulled):
            tiles = [self._tile(arm.id, percent(arm.precision), arm.id in step.pulled) for arm in step.arms]
            rows = told_apart(
                [self._bar(arm.id, arm.precision, (arm.lower, arm.upper)) for arm in step.arms],
                [self.candidates[arm.id].rule for arm in step.arms],
                lambda condition: condition.feature.removeprefix("patch "),
            )
            title, line = "The race: precision so far. Those just sampled are ringed.", 3
            caption = (
                f"Round {step.round}: {len(step.pulled)} candidates get more samples. The leader's interval "
                f"and its challenger's overlap by {max(step.overlap, 0):.2f}; "
                f"{self.result.settings.epsilon} settles it."
            )
        elif isinstance(step, Kept):
            best = max(step.kept, key=lambda id: step.kept[id].precision)
            self.rule = self.candidates[best].rule
            self._grew(self.candidates[best], step.kept[best].precision)
            tiles = [self._tile(id, percent(count.precision), True) for id, count in step.kept.items()]
            tiles += [Tile(self._tile(id).src, "dropped", state="muted") for id in step.pruned]
            rows, title, line = [bar for _, bar in self.growth][-MOST_BARS:], "What stays in the beam", 3
            ending = "That reaches the aim." if step.anchors else "That is not enough yet."
            reached = percent(step.kept[best].precision)
            caption = f"Holding {self._added(best)} brings precision to {reached}. {ending}"
        elif isinstance(step, Loosened):
            self.rule, line = step.rule, 4
            caption = f"Without {step.before.feature}, precision is still {percent(step.precision)}."
        elif isinstance(step, Stopped):
            line = 1
            reason = "its budget is spent" if step.reason == "budget" else "no patch is left to add"
            caption = f"The search stops: {reason}."
        else:
            assert isinstance(step, Certificate)
            line, caption = (
                5,
                f"Fresh samples show only {percent(step.lower)} for certain, so the search goes on.",
            )
        shown = overrides(
            result=self.large(self.rule, "The rule so far"),
            upper=(tiles[:STRIP_TILES], title),
            lower=([], ""),
        )
        seconds = 2.4 if len(self.growth) <= 1 else 0.7
        return Frame(caption, line, bars={"image-race": self.bars(rows)}, seconds=seconds, **shown)

    def _grew(self, candidate: Candidate, precision: float) -> None:
        self.growth.append((self._tile(candidate.id, percent(precision)), self._bar(candidate.id, precision)))

    def _added(self, id: int) -> str:
        candidate = self.candidates[id]
        if candidate.added is None:
            return f"{len(candidate.rule.conditions) or 'No'} patches"
        return f"{self.together[id]} patches" if id in self.together else candidate.added.feature

    def _bar(self, id: int, precision: float, interval: tuple[float, float] | None = None) -> Bar:
        label = "+ " * bool(self.candidates[id].added) + self._added(id)
        if id in self.together:
            numbers = self.result.vocabulary.patches(self.candidates[id].rule)[-self.together[id] :]
            label = f"+ patches {', '.join(map(str, numbers))}"
        return Bar(label, [Span(0, precision, ACCENT_SOFT)], percent(precision), interval)

    def _tile(self, id: int, caption: str = "", lit: bool = False) -> Tile:
        rule = self.candidates[id].rule
        if rule not in self._pictures:
            self._pictures[rule] = self.subject.painter.spotlight(self.subject.image, self._lit(rule))
        return Tile(self._pictures[rule], caption or self._added(id), self._added(id), "lit" if lit else "")

    def _lit(self, rule: Rule) -> Any:
        return self.result.vocabulary.flags(rule)[self.result.segments.labels]
