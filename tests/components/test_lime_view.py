"""The LIME page's views, without a browser."""

import json

import numpy as np
import pytest

from whybox import fit_lime
from whybox.components.choices import choose
from whybox.components.figures.lime_plane import Plane
from whybox.components.pages.lime import PAGE
from whybox.components.query import Query
from whybox.components.stage import draw_stage
from whybox.components.view import View
from whybox.datasets.scenario import scenario


def render(search):
    pieces = {name: json.loads(body) for name, (_, body) in PAGE.render(Query(search)).items()}
    assert pieces["slot:problems"] == []
    return pieces


def weights(pieces):
    return {row["label"]: row["spans"][0]["end"] for row in pieces["bars:weights"]["rows"] if row["spans"]}


def test_every_control_reaches_the_fit():
    chosen = scenario("iris")
    label = chosen.box.classes[2]
    shown = render(
        f"?dataset=iris&row=3&seed=4&draws=256&noise=0.5&ridge=10&keep=2&labels=hard&lime_class={label}"
        "&kernel=-0.3&per=raw"
    )
    options = {"noise": 0.5, "ridge": 10, "max_features": 2, "hard_labels": True}
    width = 0.75 * np.sqrt(8) * 2**-0.3
    row = chosen.dataset.table.iloc[[3]]
    result = fit_lime(chosen.box, row, "gaussian", 256, label, 4, kernel_width=width, **options)
    assert weights(shown) == pytest.approx(result.raw_weights[result.weights != 0].to_dict())


def test_a_new_width_ridge_or_check_asks_the_model_nothing(monkeypatch):
    first = render("?dataset=circles&row=1")
    monkeypatch.setattr("whybox.components.pages.lime.runs.fit_lime", None)
    assert weights(render("?dataset=circles&row=1&kernel=1&ridge=10&keep=1&trust=errors")) != weights(first)


@pytest.mark.parametrize(
    ("search", "words"),
    [
        ("?dataset=moons&draws=32&kernel=-2", "Too few samples"),
        ("?dataset=moons&kernel=-1.5", "The ridge outweighs"),
        ('?dataset=xor&point={"x1":0,"x2":0}', "Poor fit"),
        ('?dataset=step&noise=0.05&point={"x":9}', "same answer"),
    ],
)
def test_a_doubt_takes_the_findings_place(search, words):
    shown = render(search)
    assert words in shown["text:caveat"]
    assert shown["text:finding"] == ""


def test_the_fan_is_the_next_seeds():
    fanned = render("?dataset=moons&draws=64&trust=seeds")["mark:fan-2"]
    assert fanned["y"] == pytest.approx(render("?dataset=moons&draws=64&seed=3")["mark:boundary"]["y"])


@pytest.mark.parametrize("sampler", ["gaussian", "quartile"])
@pytest.mark.parametrize(
    "axes",
    [
        "x=bill length (mm)&y=bill depth (mm)",
        "x=island&y=bill length (mm)",
        "x=bill length (mm)&y=island",
        'x=bill length (mm)&y=island&point={"bill length (mm)":null}',
    ],
)
def test_the_boundary_parts_the_stage_as_the_surrogate_does(sampler, axes):
    view = View(Query(f"?dataset=penguins&{axes}"))
    subject = choose(view)
    result = fit_lime(subject.box, subject.frame, sampler, 512)
    stage = draw_stage(view, subject)
    rng = np.random.default_rng(0)
    first = [axis.low if np.isnan(subject.point[axis.index]) else axis.start for axis in (stage.x, stage.y)]
    places = rng.uniform(first, [stage.x.high, stage.y.high], (300, 2))
    codes = np.tile(subject.point, (300, 1))
    for axis, positions in zip((stage.x, stage.y), places.T, strict=True):
        codes[:, axis.index] = axis.code(positions)
    values = result.predict(subject.box.schema.to_frame(codes))
    level = (values.min() + values.max()) / 2 + 1e-6
    line = np.column_stack(Plane.of(stage, result).outline(result.surrogate, level))

    def left_of(start, end, point):
        (ax, ay), (bx, by) = (end - start).T, (point - start).T
        return np.sign(ax * by - ay * bx)

    # A walk between two places crosses the boundary an odd number of times if they lie on opposite sides.
    a, b = line[:-1], line[1:]
    for start, end, opposite in zip(places[:-1], places[1:], np.diff(values > level), strict=True):
        straddles = left_of(a, b, start) * left_of(a, b, end) < 0
        crossings = straddles & (left_of(start, end, a) * left_of(start, end, b) < 0)
        assert crossings.sum() % 2 == opposite


@pytest.mark.parametrize("check", ["kernel", "widths", "errors", "seeds"])
@pytest.mark.parametrize(
    "search", ["sine&sampler=quartile", "step", "diabetes&model=linear", "penguins&keep=1"]
)
def test_frames_and_stops_move_only_marks_that_the_view_has(search, check):
    shown = render(f"?dataset={search}&draws=32&trust={check}")
    moments = [*shown["story:player"]["frames"], *shown["tool:kernel"]["stops"]]
    assert {f"mark:{name}" for moment in moments for name in moment["marks"]} <= set(shown)
