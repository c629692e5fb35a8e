import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import ensemble
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.svm import SVC, LinearSVC

from whybox import BlackBox, InputError, ModelError
from whybox.explainers.progress import watching
from whybox.explainers.result import plain


def mixed_table(rows=40, seed=0):
    rng = np.random.default_rng(seed)
    blank = rng.random(rows) < 0.2
    return pd.DataFrame(
        {
            "height": np.where(blank, np.nan, rng.normal(size=rows)),
            "single": rng.normal(size=rows).astype("float32"),
            "children": rng.integers(0, 4, rows),
            "pets": pd.Series(rng.integers(0, 3, rows), dtype="Int64").mask(blank),
            "member": rng.random(rows) < 0.5,
            "asked": pd.Series(rng.random(rows) < 0.5, dtype="boolean").mask(blank),
            "town": pd.Series(rng.choice(["Ayr", "Bude"], rows), dtype="str").mask(blank),
            "note": pd.Series(rng.choice(["x", "y"], rows), dtype=object).mask(blank),
            "size": pd.Categorical(rng.choice(["S", "L"], rows), ["S", "M", "L"], ordered=True),
        }
    )


def test_each_column_gets_its_kind():
    kinds = [feature.kind for feature in BlackBox(len, mixed_table()).features]
    assert kinds == ["numeric"] * 2 + ["integer"] * 2 + ["boolean"] * 2 + ["category"] * 3


@settings(max_examples=15, derandomize=True, deadline=None)
@given(st.integers(0, 1000), st.integers(5, 30))
def test_codes_decode_to_the_same_table(seed, rows):
    table = mixed_table(rows, seed)
    box = BlackBox(len, table)
    pd.testing.assert_frame_equal(box.schema.decode(box.reference), table)


def test_a_row_is_the_same_in_every_form():
    table = mixed_table()
    box = BlackBox(len, table)
    row = table.iloc[3]
    for form in (row, row[::-1], table.iloc[[3]], row.to_numpy(), list(row), row.to_dict()):
        np.testing.assert_array_equal(box.schema.encode_row(form), box.reference[3])


def test_a_pipeline_gets_its_columns_by_name():
    table = mixed_table()[["height", "town"]]
    steps = make_column_transformer((SimpleImputer(), ["height"]), (OneHotEncoder(), ["town"]))
    model = make_pipeline(steps, LogisticRegression()).fit(table, np.where(table.height > 0, "yes", "no"))
    box = BlackBox(model, table.assign(extra=1)[["extra", "town", "height"]])
    assert box.classes == ("no", "yes")
    np.testing.assert_allclose(box.scores(box.reference), model.predict_proba(table))
    with pytest.raises(InputError, match="'town'"):
        BlackBox(model, table[["height"]])


def test_a_fraction_in_an_integer_column_is_not_truncated():
    for data in (np.zeros((3, 2), dtype=int), pd.DataFrame({"a": [0], "b": pd.array([0], dtype="Int64")})):
        box = BlackBox(lambda rows: rows.sum(axis=1), data)
        assert box.scores(box.schema.encode([0.9, 0.5]))[0, 0] == pytest.approx(1.4)


def test_a_new_category_reaches_the_model_and_leaves_the_box_alone():
    box = BlackBox(lambda rows: rows.town == "Cork", pd.DataFrame({"town": ["Ayr", "Bude"]}))
    fork = box.fork({"town": "Cork"})
    assert fork.target(fork.schema.encode_row({"town": "Cork"})).label is True
    assert box.features[0].categories == ("Ayr", "Bude")


def test_dummies_count_as_one_feature():
    table = pd.get_dummies(pd.DataFrame({"n": [1, 2, 3], "c": ["r", "g", "b"]}), dtype=int)
    box = BlackBox(len, table, one_hot={"colour": ["c_r", "c_g", "c_b"]})
    assert box.schema.names == ["n", "colour"]
    assert box.schema.values(box.reference[1]) == {"n": 2, "colour": "c_g"}
    pd.testing.assert_frame_equal(box.schema.decode(box.reference), table)


@pytest.mark.parametrize(
    ("model", "unit"), [(LinearSVC(), "score"), (SVC(decision_function_shape="ovo"), "vote")]
)
def test_a_classifier_without_probabilities_names_its_output(model, unit):
    data = np.arange(-5.0, 5)[:, None]
    box = BlackBox(model.fit(data, data[:, 0] > 0), data)
    assert box.output.unit == unit
    np.testing.assert_array_equal(box.scores(box.reference).argmax(axis=1), model.predict(data))


def test_a_tuned_threshold_decides_the_class():
    data = np.arange(-5.0, 5)[:, None]
    model = FixedThresholdClassifier(LogisticRegression(), threshold=0.99).fit(data, data[:, 0] > 0)
    target = BlackBox(model, data).target(np.array([2.0]))
    assert target.label is False
    assert target.value < 0.5


@pytest.mark.parametrize(
    ("function", "options", "scores"),
    [
        (lambda rows: rows[:, 0], {}, [0.25]),
        (lambda rows: rows[:, 0], {"task": "classification"}, [0.75, 0.25]),
        (lambda rows: rows[:, 0] > 0, {}, [0, 1]),
        (lambda rows: np.full(len(rows), 2), {"class_names": ["a", "b", "c"]}, [0, 0, 1]),
        (lambda rows: np.full(len(rows), "b"), {"class_names": ["a", "b", "c"]}, [0, 1, 0]),
    ],
)
def test_a_function_with_one_output(function, options, scores):
    box = BlackBox(function, np.array([[0.25]]), **options)
    assert box.scores(box.reference).tolist() == [scores]


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        (lambda rows: 1 / 0, "ZeroDivisionError"),
        (lambda rows: rows[:, 0] * np.nan, "NaN"),
        (lambda rows: rows[:1, 0], "wrong length"),
        (LinearRegression(), "not fitted"),
    ],
)
def test_a_broken_model_names_the_cause(model, cause):
    box = BlackBox(model, np.ones((3, 2)))
    with pytest.raises(ModelError, match=cause):
        box.scores(box.reference)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (np.ones(3), "rows by columns"),
        (np.ones((0, 3)), "empty"),
        (np.array([[np.inf]]), "infinite"),
        (pd.DataFrame([[1, 2]], columns=["a", "a"]), "More than one column"),
    ],
)
def test_bad_data_names_the_cause(data, cause):
    with pytest.raises(InputError, match=cause):
        BlackBox(len, data)


def test_rows_are_batched_counted_and_watched():
    sizes, beats = [], []
    box = BlackBox(lambda rows: sizes.append(len(rows)) or rows[:, 0], np.ones((25, 2)), batch_rows=10)
    with watching(lambda *note: beats.append(note)):
        box.scores(box.reference)
    assert (sizes, box.model_rows, len(beats), box.fork().model_rows) == ([10, 10, 5], 25, 3, 0)


def test_a_model_that_writes_on_its_input_changes_nothing():
    def scribble(rows):
        rows[:] = 7
        return rows[:, 0]

    codes = np.zeros((2, 2))
    BlackBox(scribble, np.full((2, 2), 0.5)).scores(codes)
    assert not codes.any()


def test_plain_values_are_strict_json():
    value = {"a": np.array([1.0, np.inf]), "b": pd.Series({"x": np.nan})}
    assert json.dumps(plain(value), allow_nan=False) == '{"a": [1.0, null], "b": {"x": null}}'


@pytest.mark.parametrize("kind", ["RandomForest", "ExtraTrees"])
def test_a_forest_asked_through_its_trees_answers_exactly_as_it_does_itself(kind):
    rng = np.random.default_rng(0)
    data = pd.DataFrame(
        {"a": rng.normal(size=300), "b": rng.integers(5, size=300), "c": rng.random(300) > 0.5}
    )
    # Extra trees take blanks only from scikit-learn 1.6 on.
    if kind == "RandomForest":
        data.loc[::7, "a"] = np.nan
    labels = rng.choice(["x", "y", "z"], 300)
    classifier = getattr(ensemble, f"{kind}Classifier")(4, random_state=0).fit(data[:150], labels[:150])
    regressor = getattr(ensemble, f"{kind}Regressor")(4, random_state=0).fit(data[:150], rng.random(150))
    box = BlackBox(classifier, data)
    np.testing.assert_array_equal(box.scores(box.reference), classifier.predict_proba(data))
    # With four trees many rows are ties.
    np.testing.assert_array_equal(
        np.array(box.classes)[box.decisions(box.reference)], classifier.predict(data)
    )
    np.testing.assert_array_equal(
        BlackBox(regressor, data).scores(box.reference)[:, 0], regressor.predict(data)
    )
    unnamed = classifier.fit(np.eye(3), labels[:3])
    with pytest.raises(ModelError, match="2 features"):
        BlackBox(unnamed, np.eye(2)).scores(np.eye(2))
