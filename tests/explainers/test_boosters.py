"""Whatever the table looks like, a booster answers through whybox as it does by itself."""

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.pipeline import make_pipeline

from whybox import BlackBox, InputError, find_anchor, shapley_values
from whybox.datasets.reading.fitted import fitted_scenario
from whybox.datasets.reading.model_files import load_model

SMALL = {"n_estimators": 20, "max_depth": 3, "n_jobs": 1}
TOWNS = [
    ["Basel", "Bern", "Zürich"],
    ["Lima", "São Paulo", "Quito", "Bogotá"],
    ["北京", "上海", "広島", "Oslo"],
    ["Zürich", "Züric", "Åre"],
    ["Genève", "Luzern", "Sion"],
]


def scores(model, data):
    box = BlackBox(model, data)
    return box.scores(box.reference)


@pytest.fixture
def catboost():
    return pytest.importorskip("catboost")


@pytest.fixture
def xgboost():
    return pytest.importorskip("xgboost", "3.1")


@pytest.fixture
def lightgbm():
    return pytest.importorskip("lightgbm")


def cat(kind, **options):
    return kind(iterations=25, depth=3, verbose=0, allow_writing_files=False, thread_count=1, **options)


@pytest.fixture
def abc():
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {"a": rng.normal(size=400), "b": rng.choice([10, 20, 30], 400), "c": rng.normal(size=400)}
    )


def test_catboost_gets_its_columns_by_name(catboost, abc):
    model = cat(catboost.CatBoostClassifier).fit(abc, np.where(abc.a > 0, "up", "down"))
    box = BlackBox(model, abc[["c", "b", "a"]])
    np.testing.assert_allclose(box.scores(box.reference), model.predict_proba(abc))
    anchor = find_anchor(box, {"c": -2.0, "b": 10, "a": 2.0})
    assert anchor.target.label == "up"
    assert [each.feature for each in anchor.rule.conditions] == ["a"]


@pytest.mark.parametrize("name", [None, "model.cbm", "model.json"])
@pytest.mark.parametrize("kind", ["binary", "multiclass", "RMSE", "Poisson"])
def test_catboost_with_integer_categories_answers_as_it_did(catboost, abc, tmp_path, name, kind):
    level = (abc.b == 20) * 1 + (abc.a > 0)
    if kind in ("binary", "multiclass"):
        model = cat(catboost.CatBoostClassifier, cat_features=["b"])
        expected = model.fit(abc, level if kind == "multiclass" else (level > 0) * 1).predict_proba(abc)
    else:
        model = cat(catboost.CatBoostRegressor, cat_features=["b"], loss_function=kind)
        expected = model.fit(abc, level).predict(abc)[:, None]
    if name:
        model.save_model(str(tmp_path / name), name.partition(".")[2], pool=catboost.Pool(abc, None, ["b"]))
        model = load_model(tmp_path / name)
    box = fitted_scenario(model, abc[["c", "b", "a"]].astype(float)).box
    np.testing.assert_allclose(box.scores(box.reference), expected, rtol=1e-6)
    assert box.features[box.schema.index("b")].categories == (10, 20, 30)
    assert shapley_values(box, abc.iloc[0]).values.abs().idxmin() == "c"


def test_catboost_takes_text_alone_or_in_a_pipeline(catboost, abc):
    table = abc.assign(b=abc.b.map({10: "Åre", 20: "Bern", 30: "京"}))
    alone = cat(catboost.CatBoostClassifier, cat_features=["b"]).fit(table, table.b == "京")
    picker = make_column_transformer(("passthrough", ["b", "a"])).set_output(transform="pandas")
    piped = make_pipeline(picker, cat(catboost.CatBoostClassifier, cat_features=[0]))
    for model in (alone, piped.fit(table, (table.b == "京") * 1)):
        np.testing.assert_allclose(scores(model, table.iloc[:, ::-1]), model.predict_proba(table))


def test_a_truncated_catboost_file_names_the_cause(catboost, abc, tmp_path):
    path = tmp_path / "m.cbm"
    cat(catboost.CatBoostRegressor).fit(abc, abc.a).save_model(str(path))
    path.write_bytes(path.read_bytes()[:-200])
    with pytest.raises(InputError, match=r"m\.cbm is cut short"):
        load_model(path)


@pytest.mark.parametrize("towns", TOWNS, ids=lambda towns: ascii(towns[-1]))
def test_xgboost_knows_categories_beyond_ascii(xgboost, tmp_path, towns):
    rng = np.random.default_rng(0)
    text = pd.DataFrame({"town": rng.choice(towns, 300), "x": rng.normal(size=300)})
    table = text.astype({"town": "category"})
    model = xgboost.XGBRegressor(enable_categorical=True, **SMALL).fit(table, table.town.cat.codes)
    model.save_model(tmp_path / "m.json")
    expected, some = model.predict(table), (text.town != table.town.cat.categories[0]).to_numpy()
    for given in (model, load_model(tmp_path / "m.json")):
        for data in (table, text, table[["x", "town"]]):
            np.testing.assert_allclose(scores(given, data)[:, 0], expected, atol=1e-6)
        np.testing.assert_allclose(scores(given, table[some])[:, 0], expected[some], atol=1e-6)


def test_xgboost_on_part_of_its_towns_is_right_or_refused(xgboost):
    rng = np.random.default_rng(0)
    for towns in TOWNS:
        text = pd.DataFrame({"town": rng.choice(towns, 200)})
        table = text.astype("category")
        model = xgboost.XGBRegressor(enable_categorical=True, **SMALL).fit(table, table.town.cat.codes)
        for absent in towns:
            rows = (text.town != absent).to_numpy()
            try:
                found = scores(model, text[rows])[:, 0]
            except InputError as error:
                assert "category dtype" in str(error)  # noqa: PT017
            else:
                np.testing.assert_allclose(found, model.predict(table)[rows], atol=1e-6)


def test_xgboost_knows_a_town_that_only_the_explained_row_has(xgboost):
    table = pd.DataFrame({"town": pd.Categorical(TOWNS[0] * 50)})
    model = xgboost.XGBRegressor(enable_categorical=True, **SMALL).fit(table, table.town.cat.codes)
    box = BlackBox(model, table[table.town != "Zürich"])
    assert shapley_values(box, {"town": "Zürich"}).prediction == pytest.approx(model.predict(table)[2])


@pytest.mark.parametrize("ordered", [False, True])
@pytest.mark.parametrize("kids", [[1, 2], [1, 2, 3], [2]])
def test_lightgbm_gives_its_levels_to_the_column_that_had_them(lightgbm, tmp_path, kids, ordered):
    rng = np.random.default_rng(0)
    plain = pd.DataFrame({"kids": rng.choice(kids, 400), "pclass": rng.choice([1, 2, 3], 400)})
    table = plain.assign(pclass=pd.Categorical(plain.pclass, [3, 1, 2], ordered))
    model = lightgbm.LGBMClassifier(verbose=-1, **SMALL).fit(table, plain.pclass == 1)
    model.booster_.save_model(tmp_path / "m.txt")
    for given in (model, load_model(tmp_path / "m.txt")):
        np.testing.assert_allclose(scores(given, table), model.predict_proba(table))
        if ordered and 3 not in kids:
            # An ordered category is not declared, and either column could hold its codes.
            with pytest.raises(InputError, match="which of 'kids', 'pclass' were categories"):
                scores(given, plain)
        else:
            np.testing.assert_allclose(scores(given, plain), model.predict_proba(table))
