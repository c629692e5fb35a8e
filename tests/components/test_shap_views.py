"""The /shap page without a browser."""

import base64
import json
import re
from itertools import product
from urllib.parse import urlencode

import numpy as np
import pandas as pd
import pytest

from whybox.components.own.visitor import Visitor
from whybox.components.pages.shap import PAGE, TABS
from whybox.components.query import Query
from whybox.datasets.reading.fitted import fitted_scenario

PUBLISHED = {"∅": 0.49622315331, "{x1}": 0.29960897746, "{x2}": 0.81710454612}


class Shown:
    def __init__(self, own=None, **params):
        values = {name: json.dumps(each) if isinstance(each, dict) else each for name, each in params.items()}
        pieces = PAGE.render(Query(urlencode(values), Visitor(own)))
        self.pieces = {name: json.loads(body) for name, (_, body) in pieces.items()}
        self.problems = json.dumps(self.pieces["slot:problems"], ensure_ascii=False).strip("[]")
        self.frames = self.pieces["story:player"]["frames"]

    def text(self, name, step=-1):
        text = self.frames[step]["text"].get(name, self.pieces.get(f"text:{name}"))
        return "".join(piece if isinstance(piece, str) else piece[0] for piece in text)

    def mark(self, name, step=-1):
        return self.pieces[f"mark:{name}"] | self.frames[step]["marks"].get(name, {})

    def array(self, value):
        if isinstance(value, list):
            return np.array(value)
        stored = self.pieces[f"array:{value['$array']}"]
        return np.frombuffer(base64.b64decode(stored["base64"]), stored["dtype"])

    @property
    def levels(self):
        """The base value and the prediction."""
        return self.pieces["bars:waterfall"]["guides"]

    @property
    def values(self):
        steps = self.pieces["bars:waterfall"]["rows"][1:-1]
        return {
            row["label"].split(" = ")[0]: row["spans"][0]["end"] - row["spans"][0]["start"] for row in steps
        }

    def assert_whole(self):
        """No problem, no stray value, and every frame changes only what is on the page."""
        assert not self.problems
        slots = json.dumps([piece for name, piece in self.pieces.items() if name.startswith("slot:")])
        ids = set(re.findall(r'"id": "([^"]+)"', slots))
        for frame in self.frames:
            assert {f"mark:{name}" for name in frame["marks"]} <= set(self.pieces)
            assert {*frame["text"], *frame["bars"]} <= ids
            assert frame["caption"]
            assert not re.search(r"\b(nan|inf|None)\b", json.dumps([frame["caption"], frame["text"]]))


def numbers(text):
    return [float(each) for each in re.findall(r"-?\d+\.?\d*", text.replace("−", "-").replace(",", ""))]


def summing(columns, rows=40, **options):
    """A regression that weighs column i by i + 1, so that φᵢ = (i + 1) · (xᵢ − its mean)."""
    data = pd.DataFrame(np.random.default_rng(0).normal(size=(rows, len(columns))), columns=columns)
    return fitted_scenario(lambda table: table.to_numpy() @ np.arange(1.0, len(columns) + 1), data, **options)


@pytest.mark.parametrize("tab", TABS)
@pytest.mark.parametrize("dataset", ["sine", "step", "moons", "penguins", "cancer", "diabetes"])
def test_every_tab_renders(dataset, tab):
    model = {"model": "linear"} if dataset in ("penguins", "cancer", "diabetes") else {}
    Shown(dataset=dataset, shap_tab=tab, **model).assert_whole()


@pytest.mark.parametrize("background", ["all", "sample", "kmeans", "class", "row"])
def test_every_background_serves_every_tab(background):
    for tab, scale in product(TABS, ["output", "log-odds"]):
        Shown(dataset="iris", shap_tab=tab, background=background, shap_scale=scale).assert_whole()


def test_moons_opens_on_the_published_example():
    shown = Shown()
    assert "all 3,500 rows" in shown.text("shap-sentence")
    assert shown.values == pytest.approx({"x1": -0.05289198605, "x2": 0.46460358262}, abs=0.002)
    for mark, (name, published) in zip(["worth", "worth-x", "worth-y"], PUBLISHED.items(), strict=True):
        label, number = shown.mark(mark)["text"].split(" = ")
        assert (label, float(number)) == (f"v({name})", pytest.approx(published, abs=0.002))
    assert np.allclose(shown.array(shown.mark("projected-x")["x"]), 1.08398577)
    assert np.allclose(shown.array(shown.mark("projected-y")["y"]), -0.24761931)


@pytest.mark.parametrize("change", [{"row": 11}, {"background": "sample"}, {"shap_class": "Negative"}])
def test_published_numbers_show_only_for_the_published_choices(change):
    assert "Published" in json.dumps(Shown(shap_tab="lattice").pieces["slot:results"])
    assert "Published" not in json.dumps(Shown(shap_tab="lattice", **change).pieces["slot:results"])


def test_step_draws_the_function_less_its_average():
    shown = Shown(dataset="step")
    base, curve = shown.levels[0], shown.mark("phi-1")
    assert base == pytest.approx((np.random.default_rng(0).uniform(-10, 10, 600)[100:] > 0).mean())
    assert shown.mark("phi-0")["y"] == [base, base]
    assert np.allclose(shown.array(curve["y"]), (shown.array(curve["x"]) > 0) - base)


def test_the_table_holds_real_hybrids_and_their_answers():
    own = summing(list("abc"), rows=5)
    shown = Shown(own, row=2, shap_tab="hybrids", coalition={"b": 1})
    hybrids = np.where([False, True, False], own.codes[2], own.codes)
    for row, hybrid in enumerate(hybrids):
        cells = [numbers(shown.text(f"cell-{row}-{column}"))[0] for column in range(3)]
        assert cells == pytest.approx(hybrid, abs=1e-3)
        assert numbers(shown.text(f"answer-{row}")) == pytest.approx([hybrid @ [1, 2, 3]], abs=5e-3)
    assert numbers(shown.text("answer-mean")) == pytest.approx([hybrids.mean(axis=0) @ [1, 2, 3]], abs=5e-3)


def test_hybrids_of_correlated_features_are_marked_far():
    chosen = {"dataset": "iris", "background": "class", "background_class": "Setosa"}
    assert Shown(**chosen, coalition={}).text("far-share").endswith("known, 100%")
    shown = Shown(**chosen, coalition={"petal width (cm)": 1})
    assert shown.text("far-share").endswith("known, 100%")
    assert shown.array(shown.mark("far")["size"]).all()


def test_a_new_point_sends_only_its_own_hybrids_to_the_model_and_once():
    data, calls = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 2)), columns=["a", "b"]), []
    own = fitted_scenario(lambda table: calls.append(len(table)) or table["a"] * table["b"], data)
    Shown(own, row=0)
    calls.clear()
    for change in [{}, {"coalition": {"a": 1}}, {"shap_tab": "hybrids"}, {"shap_tab": "lattice"}]:
        Shown(own, row=1, **change)
    assert [rows for rows in calls if rows > 1] == [2 * 40]


def test_the_bar_of_the_others_names_them():
    own = summing(list("abcdefg"))
    others = Shown(own, row=0).pieces["bars:waterfall"]["rows"][-2]
    values = (own.codes[0] - own.codes.mean(axis=0)) * np.arange(1, 8)
    assert others["label"] == "2 others"
    assert numbers(others["hint"]) == pytest.approx(sorted(values, key=abs)[1::-1], abs=5e-3)


def test_the_formula_on_screen_adds_up():
    shown = Shown(dataset="iris", shap_tab="lattice", player="petal length (cm)")
    terms = re.findall(r"1/(\d+)\s×\s\((.*?)\)", shown.text("formula"))
    assert [(int(ways), len(numbers(gains))) for ways, gains in terms] == [(4, 1), (12, 3), (12, 3), (4, 1)]
    total = sum(sum(numbers(gains)) / int(ways) for ways, gains in terms)
    assert total == pytest.approx(shown.values["petal length (cm)"], abs=1e-3)


def test_an_ordering_of_many_features_keeps_the_one_followed_and_ends_at_the_prediction():
    own = summing([f"f{number}" for number in range(70)])
    shown = Shown(own, row=0, shap_tab="lattice", player="f0", ordering=3)
    walk = shown.frames[-1]["bars"]["walk"]
    (lit,) = (row for row in walk["rows"] if row["state"] == "lit")
    assert lit["label"].startswith("f0 = ")
    assert lit["spans"][0]["end"] - lit["spans"][0]["start"] == pytest.approx(
        own.codes[0, 0] - own.codes[:, 0].mean()
    )
    assert len(walk["rows"]) <= 15
    assert walk["guides"] == pytest.approx(shown.levels)


def test_a_group_is_one_player():
    own = summing(list("abcd"))
    shown = Shown(own, row=1, shap_groups={"1": ["a", "d"]}, coalition={"a + d": 1, "a": 1})
    a, b, c, d = (own.codes[1] - own.codes.mean(axis=0)) * [1, 2, 3, 4]
    shown.assert_whole()
    assert shown.values == pytest.approx({"a + d": a + d, "b": b, "c": c})


def test_two_classes_get_opposite_values():
    positive, negative = (Shown(shap_class=name).values for name in ("Positive", "Negative"))
    assert negative == pytest.approx({name: -value for name, value in positive.items()})


def test_axioms_follow_an_edited_game():
    # The glove game: A holds the left glove, B and C a right one each.
    gloves = {"A": 0, "B": 0, "C": 0, "BC": 0, "AB": 6, "AC": 6, "ABC": 6}
    shown = Shown(shap_tab="axioms", game_v=gloves, game_w={"C": 3})
    assert [shown.text(f"efficiency-1-{column}") for column in (1, 2, 3, 4)] == ["4", "1", "1", "6"]
    assert shown.text("symmetry-verdict") == "✓ B and C are alike, and each gets 1"
    assert "nothing is promised" in shown.text("null-player-verdict")
    assert shown.text("linearity-verdict").startswith("✓")
    assert [shown.text(f"order-6-{column}") for column in (1, 2, 3)] == ["4", "1", "1"]


def test_the_race_closes_in_on_exact_values():
    shown = Shown(dataset="diabetes", model="tree", shap_tab="kernel", kernel_draws=1024)
    assert "exact" in shown.mark("truth-label")["text"]
    for name in ("textbook", "paired"):
        first, last = (numbers(shown.text(f"{name}-error", step))[0] for step in (2, -1))
        assert last < first / 2


def test_the_kernel_is_drawn_for_any_size():
    lime, shapley = Shown(shap_tab="kernel", kernel_features=4).pieces["figure:kernel"]["data"]
    assert 10 ** np.array(shapley["y"]) == pytest.approx([1 / 4, 1 / 8, 1 / 4])
    assert 10 ** np.array(lime["y"]) == pytest.approx(np.exp(-np.array([3, 2, 1]) / (2 * 0.75**2 * 4)))
    _, shapley = Shown(shap_tab="kernel", kernel_features=100_000).pieces["figure:kernel"]["data"]
    assert len(shapley["y"]) <= 300
    assert min(shapley["y"]) == pytest.approx(-100_000 * np.log10(2), rel=1e-3)


@pytest.mark.parametrize("tab", TABS)
def test_awkward_games_render(tab):
    flat = fitted_scenario(lambda table: np.zeros(len(table)), pd.DataFrame(np.eye(4), columns=list("abcd")))
    Shown(flat, shap_tab=tab).assert_whole()
    Shown(flat, shap_tab=tab, row=0, background="row", background_row=0).assert_whole()
    Shown(summing(list("abc")), shap_tab=tab, shap_groups={"1": list("abc")}).assert_whole()
    Shown(summing(["<b>x</b>", "$x$", "=1+1"], rows=2), shap_tab=tab).assert_whole()
    Shown(dataset="iris", shap_tab=tab, shap_budget=1000, background="all").assert_whole()


@pytest.mark.parametrize(
    ("tab", "name", "value"),
    [
        ("marginal", "shap_budget", 10**12),
        ("marginal", "shap_class", "Daisy"),
        ("marginal", "shap_scale", "cubic"),
        ("marginal", "background", "everything"),
        ("marginal", "coalition", "[1]"),
        ("marginal", "coalition", {"colour": 1}),
        ("marginal", "shap_groups", {"1": 7}),
        ("marginal", "shap_groups", {"1": [["a"], {}]}),
        ("marginal", "shap_groups", {"1": ["petal width (cm)"], "2": ["petal width (cm)"]}),
        ("lattice", "player", "colour"),
        ("axioms", "game_v", {"A": "six"}),
        ("axioms", "game_v", '{"A": NaN}'),
        ("axioms", "game_w", {"D": 1}),
        ("kernel", "kernel_features", 10**9),
        ("kernel", "kernel_draws", 10**9),
    ],
)
def test_a_bad_value_gets_a_message_and_a_page(tab, name, value):
    shown = Shown(dataset="iris", shap_tab=tab, **{name: value})
    assert f"The link's {name} " in shown.problems
    assert shown.pieces["slot:results"]
