"""The numbers of the Images page."""

from typing import Any

from ...datasets.image_scenario import ImageScenario
from ...datasets.mnist import mnist
from ...datasets.mnist_drawing import parse_strokes
from ...explainers.errors import InputError
from ...explainers.images import ImageBox, image_anchor, image_lime, image_shapley_by_class
from ..pages.images import TABS, anchors, lime, settings, shap
from ..pages.images.layout import TAB
from ..pages.images.subject import (
    INK,
    OWN,
    VERSUS,
    ImageSubject,
    model_options,
    read_class,
    read_model,
    read_subject,
)
from ..query import Query
from .methods import LIME_SUMMARY, SHAPLEY_COLUMNS, SHAPLEY_SUMMARY
from .record import Numbers, finding_of
from .script import Code
from .sources import SUPPLY_MODEL

IMAGE, SEGMENTS = Code("subject.image"), Code("subject.segments")


def images(numbers: Numbers, query: Query) -> None:
    tab = query.read(TAB, "shap", TABS)
    if tab not in METHODS:
        raise InputError("Numbers are exported for one method at a time: choose SHAP, LIME or Anchors.")
    subject, model, script = read_subject(query), read_model(query), numbers.script
    numbers.about |= {
        "model": model_options(query)[model],
        "image": subject.number,
        "drawn on": bool(subject.strokes),
        "predicted class": subject.label(subject.predicted),
        "seed": subject.seed,
    }
    if model == OWN:
        script.add(*SUPPLY_MODEL)
        script.assign("chosen", ImageScenario.fitted, Code("model"), Code("examples"), None)
    else:
        script.assign("chosen", mnist, model)
    strokes = script.call(parse_strokes, query.values[INK.name]) if subject.strokes else Code("()")
    picked: dict[str, Any] = {"number": subject.number, "strokes": strokes, "patches": subject.patches}
    script.assign("subject", ImageSubject, Code("chosen"), **picked, seed=subject.seed)
    script.add("")
    METHODS[tab](numbers, query, subject)


def _box(subject: ImageSubject, box: ImageBox) -> Code:
    return Code("chosen.box" if box is subject.box else "chosen.probabilities")


def _shap(numbers: Numbers, query: Query, subject: ImageSubject) -> None:
    plan, target = shap.read_plan(query, subject)[0], settings.read_target(query, subject)[0]
    results = shap.explain(subject, plan, tuple(subject.shown_classes))
    box = _box(subject, plan.box)
    numbers.script.assign(
        "by_class",
        image_shapley_by_class,
        box,
        IMAGE,
        background={"sample": None, "five": Code(f"{box}.images[:5]")}.get(plan.background, plan.background),
        budget=plan.budget,
        classes=[subject.label(index) for index in subject.shown_classes],
        segments="pixels" if plan.by_pixel else SEGMENTS,
        checkpoints=shap.CHECKPOINTS,
        seed=subject.seed,
    )
    versus = read_class(query, subject, VERSUS, target)
    for name, index in {"shap": target, **({"rival": versus} if versus != target else {})}.items():
        result, title = results[index], f"Shapley values of {subject.name(index)}"
        numbers.script.add(f"{name} = by_class[{box}.classes[{index}]]")
        words = f"Compared with {result.background}."
        numbers.report(name, finding_of(title, result, SHAPLEY_SUMMARY, words, **SHAPLEY_COLUMNS))


def _lime(numbers: Numbers, query: Query, subject: ImageSubject) -> None:
    plan, target = lime.read_plan(query, subject)[0], settings.read_target(query, subject)[0]
    result = lime.explain(subject, plan, target)
    numbers.script.assign(
        "lime",
        image_lime,
        _box(subject, plan.box),
        IMAGE,
        segments=SEGMENTS,
        samples=plan.samples,
        target=subject.label(target),
        fill=plan.fill,
        kernel_width=plan.width,
        seed=subject.seed,
    )
    words = " ".join(result.caveats)
    numbers.report("lime", finding_of("LIME", result, LIME_SUMMARY, words, weight="weights", stderr="stderr"))


def _anchors(numbers: Numbers, query: Query, subject: ImageSubject) -> None:
    plan = anchors.read_plan(query, subject)[0]
    result, box = anchors.explain(subject, plan), _box(subject, subject.box)
    numbers.script.assign(
        "anchor", image_anchor, box, IMAGE, segments=SEGMENTS, **vars(plan), seed=subject.seed
    )
    summary = "patches precision precision_lower certified area"
    numbers.report("anchor", finding_of("Anchor", result, summary, repr(result)))


METHODS = {"shap": _shap, "lime": _lime, "anchors": _anchors}
