import numpy as np
import pandas as pd
import pytest

from whybox import BlackBox
from whybox.explainers.flip import nearest_flip


def flip_of(model, data, row):
    box = BlackBox(model, data)
    point = box.schema.encode_row(row)
    answer = box.decisions(point[None])[0]
    return box, nearest_flip(box, point, lambda codes: box.decisions(codes) != answer)


@pytest.mark.parametrize("seed", range(8))
def test_for_a_linear_model_it_is_the_strongest_feature_alone(seed):
    rng = np.random.default_rng(seed)
    data, weights = rng.normal(size=(500, 6)), rng.normal(size=6)
    row = rng.normal(size=6) / 3
    _, flip = flip_of(lambda rows: rows @ weights > 0, data, row)
    least = abs(row @ weights) / np.abs(weights * data.std(axis=0)).max()
    assert least <= flip.distance <= 1.05 * least + 0.02
    assert (flip.codes @ weights > 0) != (row @ weights > 0)


def test_two_features_change_where_neither_is_enough():
    rng = np.random.default_rng(0)
    data = pd.DataFrame({"age": rng.integers(18, 80, 400), "town": rng.choice(list("abc"), 400)})
    data["noise"] = np.where(rng.random(400) < 0.2, np.nan, rng.random(400))
    box, flip = flip_of(lambda rows: (rows.age > 50) & (rows.town == "c"), data, [30, "a", np.nan])
    assert box.schema.values(flip.codes) == {"age": 51, "town": "c", "noise": None}
    assert flip.changed == (0, 1)


def test_a_constant_model_has_none():
    assert flip_of(lambda rows: rows[:, 0] > 9, np.eye(3), [0, 0, 0])[1] is None
