"""The choices that define the game, read from the URL and shown in the settings card."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import dash_mantine_components as dmc
import numpy as np

from ....datasets.scenario import Scenario
from ....explainers.shapley import Background, ShapleyValues, shapley_values
from ....explainers.shapley.explain import explain_game
from ....explainers.shapley.hybrids import Scale
from ....explainers.shapley.recall import RecallingGame
from ... import controls
from ...choices import seed_control
from ...query import mapping_param, text_param, whole_param
from ...subject import Subject
from ...view import View
from .terms import explained

MOST_BACKGROUND_ROWS = 50_000
DEFAULT_BUDGET = 100_000
BUDGETS = (1_000, 10_000, DEFAULT_BUDGET, 500_000)
GROUP_KEYS = ("1", "2", "3")
#: Joins the features of a group into its name.
JOIN = " + "

BACKGROUND = text_param("background")
SAMPLE_ROWS = whole_param("background_rows", 1, 5_000)
CLUSTERS = whole_param("background_centres", 1, 100)
BACKGROUND_CLASS = text_param("background_class", "dataset")
BACKGROUND_ROW = whole_param("background_row", 0, 10**9, "dataset")
CLASS = text_param("shap_class", "dataset")
SCALE = text_param("shap_scale", "dataset")
BUDGET = whole_param("shap_budget", BUDGETS[0], BUDGETS[-1])
GROUPS = mapping_param("shap_groups", "dataset")

BACKGROUNDS = {
    "auto": "As many rows as fit",
    "all": "All training rows",
    "sample": "A random sample",
    "kmeans": "k-means centres",
    "class": "One class",
    "row": "One row",
}


@dataclass(frozen=True)
class Setup:
    """Hashable, so that a change of tab or coalition does not explain the point again."""

    subject: Subject
    background: str
    #: The number of rows or centres, the class's position, or the row, as `background` needs.
    detail: int
    label: Hashable | None
    scale: Scale
    groups: tuple[tuple[str, ...], ...]
    budget: int

    @property
    def options(self) -> dict[str, Any]:
        """What `shapley_values` and `HybridGame` both take."""
        groups = {JOIN.join(members): members for members in self.groups}
        return {"target": self.label, "scale": self.scale, "groups": groups}

    def explain(self, background: Background | None, budget: int, **options: Any) -> ShapleyValues:
        options = {"seed": self.subject.seed, **self.options, **options}
        return shapley_values(self.subject.box, self.subject.frame, background, budget, **options)

    def game(self, background: Background | None) -> RecallingGame:
        return RecallingGame(self.subject.box, self.subject.frame, background, **self.options)


@lru_cache(maxsize=32)
def played(setup: Setup) -> tuple[ShapleyValues, RecallingGame]:
    """The result, and its game against the background that it used."""
    seed = setup.subject.seed
    chosen = _background(setup.subject.scenario, setup.background, setup.detail, seed)
    game = setup.game(chosen and chosen.at_most(MOST_BACKGROUND_ROWS, seed))
    (result,) = explain_game(game, chosen is None, setup.budget, seed)
    return result, game if game.background is result.background else game.against(result.background)


def explain(setup: Setup) -> ShapleyValues:
    return played(setup)[0]


@lru_cache(maxsize=16)
def _background(scenario: Scenario, kind: str, detail: int, seed: int) -> Background | None:
    box = scenario.box
    match kind:
        case "all":
            return Background.all_rows(box)
        case "sample":
            return Background.sample(box, detail, seed)
        case "kmeans":
            return Background.kmeans(box, detail, seed)
        case "class":
            return Background.one_class(box, box.classes[detail])
        case "row":
            return Background.of(f"row {detail:,}", scenario.codes[[detail]], box=box)
    return None


def configure(view: View, subject: Subject) -> Setup:
    """Fill the settings card, and return what it says."""
    classes = {str(label): label for label in subject.box.classes}
    kinds = {key: text for key, text in BACKGROUNDS.items() if classes or key != "class"}
    kind = view.query.read(BACKGROUND, "auto", BACKGROUNDS)
    kind = kind if kind in kinds else "auto"
    detail, detail_control = _detail(view, subject, kind)
    shown = [controls.select(BACKGROUND, explained("Background"), kind, kinds), detail_control]

    label, scale = None, "output"
    if classes:
        name = view.query.read(CLASS, str(subject.target.label), classes)
        label = classes[name]
        shown.append(
            controls.select(CLASS, explained("Class explained", "class"), name, _as_options(classes))
        )
    # A line draws φ on the axis of the model's own output.
    if subject.target.unit in ("probability", "vote") and len(subject.point) > 1:
        scales = {"output": subject.target.unit.capitalize(), "log-odds": "Log-odds"}
        scale = view.query.read(SCALE, scale, scales)
        shown.append(controls.segmented(SCALE, explained("Scale"), scale, scales))
    view.slot("settings", *shown)

    budget = view.query.read(BUDGET, DEFAULT_BUDGET)
    budgets = {str(rows): f"{rows:,} model rows" for rows in sorted({*BUDGETS, budget})}
    groups = _groups(view, subject)
    view.slot(
        "more-settings",
        controls.select(BUDGET, explained("Budget"), str(budget), budgets, size="xs"),
        _group_controls(subject, groups) if len(subject.point) > 2 else None,
        seed_control(subject),
    )
    view.flush()
    joined = tuple(members for members in groups if len(members) > 1)
    return Setup(
        subject, kind, detail, label, "log-odds" if scale == "log-odds" else "output", joined, budget
    )


def _as_options(names: Any) -> dict[str, str]:
    return {name: name for name in names}


def _detail(view: View, subject: Subject, kind: str) -> tuple[int, Any]:
    """What this kind of background needs to know, and its control."""
    chosen = subject.scenario
    if kind in ("sample", "kmeans"):
        param, label, default, most = (
            (SAMPLE_ROWS, "Rows", 100, 5_000) if kind == "sample" else (CLUSTERS, "Centres", 10, 100)
        )
        count = view.query.read(param, default)
        return count, controls.number(param, label, count, min=1, max=most, allowDecimal=False)
    if kind not in ("class", "row"):
        return 0, None
    # By default a contrast: the first row of another class, or the one predicted most differently.
    gaps = np.abs(chosen.answers - (subject.target.index if chosen.box.classes else subject.target.value))
    unlike = int(np.argmax(gaps > 0 if chosen.box.classes else gaps))
    if kind == "row":
        row = view.query.read(BACKGROUND_ROW, unlike, range(len(chosen.codes)))
        return row, controls.number(BACKGROUND_ROW, "Row", row, min=0, max=len(gaps) - 1, allowDecimal=False)
    names = [str(label) for label in chosen.box.classes]
    name = view.query.read(BACKGROUND_CLASS, names[chosen.answers[unlike]], names)
    control = controls.select(BACKGROUND_CLASS, "Rows predicted as", name, _as_options(names), size="xs")
    return names.index(name), control


def _groups(view: View, subject: Subject) -> list[tuple[str, ...]]:
    """The members under each of `GROUP_KEYS`."""
    asked, free = view.query.read(GROUPS, {}), list(subject.box.schema.names)
    groups = []
    for key in GROUP_KEYS:
        members = asked.get(key) or []
        if not isinstance(members, list) or any(member not in free for member in members):
            view.query.reject(GROUPS, "must list this dataset's features, each in one group only")
            members = members if isinstance(members, list) else []
        groups.append(tuple(dict.fromkeys(member for member in members if member in free)))
        free = [name for name in free if name not in groups[-1]]
    view.base(GROUPS, {key: members for key, members in zip(GROUP_KEYS, groups, strict=True) if members})
    return groups


def _group_controls(subject: Subject, groups: list[tuple[str, ...]]) -> Any:
    names = subject.box.schema.names
    fields = [
        dmc.MultiSelect(
            id=controls.control_id(GROUPS, key),
            value=list(members),
            data=names,
            placeholder=f"Group {key}",
            size="xs",
            searchable=True,
            comboboxProps={"shadow": "md", "keepMounted": False},
            **controls.named(f"Group {key}"),
        )
        for key, members in list(zip(GROUP_KEYS, groups, strict=True))[: len(names) // 2]
    ]
    return controls.field(explained("Grouped features", "groups"), *fields)
