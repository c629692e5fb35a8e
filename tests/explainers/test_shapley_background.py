"""A background belongs to one box's data, and holds only what that data holds."""

import pickle

import numpy as np
import pandas as pd
import pytest

from whybox import Background, BlackBox, InputError, explain_many, shapley_values
from whybox.explainers.shapley import HybridGame

RNG = np.random.default_rng(0)
DATA = pd.DataFrame(
    {
        "age": RNG.integers(18, 70, 200),
        "income": RNG.lognormal(10, 1, 200),
        "term": RNG.choice([12, 36, 60], 200),
        "town": RNG.choice(["Bern", "Chur"], 200),
    }
)
MAKERS = [
    Background.all_rows,
    Background.sample,
    Background.kmeans,
    lambda box: Background.one_row(box, 3),
    lambda box: Background.one_class(box, 12, DATA.term),
    lambda box: shapley_values(box, DATA.iloc[0], DATA.iloc[:5]).background,
]


def model(rows):
    return 0.01 * rows.age + rows.town.map({"Bern": 0, "Chur": 1, "Sion": 10, "Zug": 100}).astype(float)


@pytest.mark.parametrize("make", MAKERS)
@pytest.mark.parametrize(
    "other", [DATA[["income", "age", "term", "town"]], DATA.assign(age=DATA.age / 70), DATA.iloc[:150]]
)
def test_a_background_made_for_other_data_is_refused(make, other):
    background, box = make(BlackBox(model, DATA)), BlackBox(model, other)
    for use in (
        shapley_values,
        explain_many,
        lambda *given, background: HybridGame(*given).against(background),
    ):
        with pytest.raises(InputError, match="made for another box"):
            use(box, other.iloc[:1], background=background)


@pytest.mark.parametrize("make", MAKERS)
def test_forks_copies_and_other_models_on_the_same_data_share_a_background(make):
    box = BlackBox(model, DATA)
    background = pickle.loads(pickle.dumps(make(box)))
    expected = 0.01 * (DATA.age[0] - background.weights @ background.to_frame().age)
    for each in (box, box.fork(), BlackBox(lambda rows: model(rows) + 5, DATA.copy())):
        assert shapley_values(each, DATA.iloc[0], background).values["age"] == pytest.approx(expected)


def test_a_category_that_only_a_background_has_keeps_its_meaning():
    box = BlackBox(model, DATA)
    background = shapley_values(box, DATA.iloc[0], DATA.iloc[:2].assign(town="Sion")).background
    result = shapley_values(box, DATA.iloc[:1].assign(town="Zug"), background)
    assert result.values["town"] == pytest.approx(90)


def test_hybrids_of_k_means_centres_hold_only_values_of_the_data():
    data = DATA.assign(
        day=pd.Timestamp("2024-01-01") + pd.to_timedelta(7 * RNG.integers(0, 9, 200), "D"),
        kids=pd.array(RNG.choice([0, 2, 5, None], 200), "Int64"),
    )
    asked = []
    box = BlackBox(lambda rows: asked.append(rows) or model(rows), data)
    shapley_values(box, data.iloc[:1], Background.kmeans(box, 5))
    for name, column in pd.concat(asked).items():
        assert column.dtype == data[name].dtype
        assert column.dropna().isin(data[name].dropna()).all()
