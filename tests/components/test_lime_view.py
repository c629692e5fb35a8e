"""The LIME page's views, without a browser."""

import json

import numpy as np
import pandas as pd
import pytest

from whybox import fit_lime
from whybox.components.choices import choose
from whybox.components.figures.lime_plane import Plane
from whybox.components.own.visitor import Visitor
from whybox.components.pages.lime import PAGE
from whybox.components.query import Query
from whybox.components.stage import draw_stage
from whybox.components.view import View
from whybox.datasets.reading.fitted import fitted_scenario
from whybox.datasets.scenario import scenario


def render(search, visitor=None):
    pieces = {name: json.loads(body) for name, (_, body) in PAGE.render(Query(search, visitor)).items()}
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
        ("?dataset=moons&kernel=-1.5&ridge=1", "The ridge outweighs"),
        ('?dataset=xor&point={"x1":0,"x2":0}', "Poor fit"),
        ('?dataset=step&noise=0.05&point={"x":9}', "same answer"),
    ],
)
def test_a_doubt_takes_the_findings_place(search, words):
    shown = render(search)
    assert words in shown["text:caveat"]
    assert shown["text:finding"] == ""
    named = "on the prediction" if "step" in search else "on the probability of "
    assert named in json.dumps(shown["slot:results"])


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
        held = axis.code(positions)
        # The surrogate's line runs on between the values that a column holds.
        codes[:, axis.index] = np.where(np.isnan(held) | axis.is_discrete, held, positions)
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


def words(pieces, element_id):
    return "".join(piece if isinstance(piece, str) else piece[0] for piece in pieces[f"text:{element_id}"])


@pytest.fixture(scope="module")
def loans():
    """A user's model that fails on any value which its columns do not hold."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        {
            "income": rng.lognormal(7, 2, 600),
            "term": rng.choice([12, 36, 60], 600),
            "opened": pd.date_range("2024-01-01", periods=600),
        }
    )

    def price(rows):
        assert (rows.income > 0).all()
        assert rows.term.isin([12, 36, 60]).all()
        return 165_800 + 2e-5 * rows.income + 20 * rows.term + 5 * (rows.opened - table.opened[0]).dt.days

    return Visitor(fitted_scenario(price, table, None))


@pytest.mark.parametrize("check", ["kernel", "widths", "errors", "seeds"])
@pytest.mark.parametrize("more", ["x=income&y=term", "x=opened&y=term&sampler=quartile&noise=3"])
def test_the_stage_and_every_check_ask_only_what_a_column_holds(loans, check, more):
    shown = render(f"?row=300&draws=128&trust={check}&{more}", loans)
    assert "No shading" not in json.dumps(shown["slot:legend"])
    assert "e+0" not in json.dumps([piece for name, piece in shown.items() if name.startswith("text:")])


def test_raw_weights_have_their_own_digits_and_a_unit(loans):
    shown = render("?row=300&per=raw&ridge=0", loans)
    values = {row["label"]: row["value"] for row in shown["bars:weights"]["rows"]}
    assert values == {"opened": "+5.00 / day", "term": "+20.0 / unit", "income": "+0.0000200 / unit"}
    assert words(shown, "finding").startswith("Near this point, a later opened raises the prediction by 866 ")


@pytest.mark.parametrize(("check", "chart"), [("widths", "weights-chart"), ("seeds", "seeds-chart")])
def test_a_check_names_the_bin_that_a_weight_is_of(check, chart):
    shown = render(f"?dataset=adult&sampler=quartile&draws=500&trust={check}")
    layout = shown[f"figure:{chart}"]["layout"]
    labels = [each["text"] for each in layout.get("annotations", [])] or layout["yaxis"]["ticktext"]
    assert "capital gain ≤ 0" in labels
    assert [label.replace("<br>", " ") for label in labels[:2]] == list(weights(shown))[:2]


def test_the_last_caption_holds_at_every_width():
    captions = [render(f"?dataset=moons&kernel={zoom}")["story:player"]["frames"][-1] for zoom in (0, 2)]
    assert captions[0]["caption"] == captions[1]["caption"]
