"""A model is given the type of table that the user gave, with the values that it had."""

import datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import TransformedTargetRegressor, make_column_transformer
from sklearn.ensemble import RandomForestClassifier, VotingClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import OneHotEncoder

from whybox import BlackBox, InputError, explain_many, fit_lime, shapley_values
from whybox.explainers.domain import Domain


@pytest.fixture
def polars():
    return pytest.importorskip("polars")


def test_a_polars_frame_is_matched_by_name(polars):
    rng = np.random.default_rng(0)
    table = polars.DataFrame({"a": rng.random(50), "b": rng.random(50)})
    model = LinearRegression().fit(table, 2 * table["a"])
    if not hasattr(model, "feature_names_in_"):
        pytest.skip("An old scikit-learn does not see the column names of polars 2.")
    box = BlackBox(model, table.select("b", "a"))
    np.testing.assert_allclose(box.scores(box.reference)[:, 0], 2 * table["a"])
    for row in (table[3], table.select("b", "a")[3], table.row(3, named=True), table.row(3)[::-1]):
        result = shapley_values(box, row)
        assert result.target.value == pytest.approx(2 * table["a"][3])
        assert result.values["b"] == pytest.approx(0, abs=1e-9)
    many = explain_many(box, table.select("b", "a")[:2], method="shap")
    np.testing.assert_allclose(many["values[a]"], 2 * (table["a"][:2] - table["a"].mean()))


@pytest.mark.parametrize("columns", [["b", "a"], ["id", "b", "a"]])
def test_rows_without_names_follow_the_order_of_the_data(columns):
    table = pd.DataFrame(np.random.default_rng(0).normal([0, 5, 9], size=(50, 3)), columns=["a", "b", "id"])
    box = BlackBox(LinearRegression().fit(table[["a", "b"]], 2 * table["a"]), table[columns])
    for rows in (table[columns].to_numpy(), table[["b", "a"]].to_numpy()):
        result = shapley_values(box, rows[3], rows)
        assert result.prediction == pytest.approx(2 * table["a"][3])
        assert result.base_value == pytest.approx(2 * table["a"].mean())


def test_a_function_gets_the_polars_frame_that_it_was_written_for(polars):
    table = polars.DataFrame(
        {
            "n": polars.Series([1, None, 3], dtype=polars.Int16),
            "x": polars.Series([0.5, 1.5, None], dtype=polars.Float32),
            "size": polars.Series(["S", "L", None], dtype=polars.Enum(["S", "M", "L"])),
            "town": ["Ayr", None, "Bude"],
            "member": [True, False, None],
            "day": [datetime.date(2024, 1, 1), None, datetime.date(2024, 3, 1)],
        }
    )
    seen = []
    box = BlackBox(lambda rows: seen.append(rows) or rows["n"].fill_null(0) * 1.5, table)
    assert box.scores(box.reference)[:, 0].tolist() == [1.5, 0, 4.5]
    assert seen[-1].schema == table.schema
    assert seen[-1].equals(table)
    with pytest.raises(InputError, match="lazy"):
        BlackBox(len, table.lazy())


def test_a_function_gets_an_arrow_table():
    import pyarrow

    box = BlackBox(lambda rows: rows.column("a").to_numpy() * 2.0, pyarrow.table({"a": [1.5, 2.5]}))
    assert box.scores(box.reference)[:, 0].tolist() == [3, 5]


@pytest.mark.parametrize("kind", [sparse.csr_matrix, sparse.csc_array, sparse.coo_matrix])
def test_sparse_data_stays_sparse(kind):
    dense = np.random.default_rng(0).integers(0, 3, (40, 4)) * 0.5
    box = BlackBox(lambda rows: rows.toarray() @ [1.0, 2, 3, 4], kind(dense))
    result = shapley_values(box, sparse.csr_matrix(dense)[5])
    np.testing.assert_allclose(result.values, (dense[5] - dense.mean(axis=0)) * [1, 2, 3, 4])


def test_a_huge_sparse_matrix_is_refused_by_name():
    with pytest.raises(InputError, match="sparse matrix"):
        BlackBox(len, sparse.csr_matrix((100_000, 100_000)))


def test_a_forest_takes_nullable_integers_with_blanks():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"n": rng.integers(0, 5, 80), "m": rng.random(80) < 0.5}).convert_dtypes()
    table = table.mask(rng.random((80, 2)) < 0.2)
    model = RandomForestClassifier(5, random_state=0).fit(table, table.n.isna())
    box = BlackBox(model, table)
    np.testing.assert_array_equal(box.scores(box.reference), model.predict_proba(table))


@pytest.mark.parametrize("blank", [None, np.nan])
def test_an_encoder_gets_the_blank_that_it_learnt(blank):
    table = pd.DataFrame({"town": pd.Series(["Ayr", "Bude", blank] * 10, dtype=object)})
    model = make_pipeline(OneHotEncoder(), LogisticRegression()).fit(table, table.town.isna())
    box = BlackBox(model, table)
    np.testing.assert_allclose(box.scores(box.reference), model.predict_proba(table))


DAYS = pd.date_range("2024-03-25", periods=12, freq="D")


@pytest.mark.parametrize(
    "column",
    [
        DAYS,
        DAYS.as_unit("s") + pd.Timedelta(minutes=90),
        DAYS.tz_localize("Europe/London"),
        (DAYS + pd.Timedelta(hours=9)).tz_localize("Europe/London"),
        DAYS.to_period("D"),
        pd.period_range("2024-01", periods=12, freq="M"),
        DAYS.date,
        DAYS - DAYS[0] + pd.Timedelta(seconds=1),
        [Decimal(n) / 10 for n in range(12)],
    ],
)
def test_dates_and_their_kin_are_ordered_and_come_back_as_they_were(column):
    table = pd.DataFrame({"when": column})
    table = table.mask(table.index.to_numpy()[:, None] == 4)
    box = BlackBox(len, table)
    assert not box.features[0].is_categorical
    assert (np.diff(np.delete(box.reference[:, 0], 4)) > 0).all()
    pd.testing.assert_frame_equal(box.schema.decode(box.reference), table)


def test_a_model_that_reads_the_index_is_refused():
    table = pd.DataFrame({"x": np.arange(5.0)}, index=pd.date_range("2024-01-01", periods=5))
    with pytest.raises(InputError, match="reset_index"):
        BlackBox(lambda rows: rows.x + rows.index.dayofweek, table)
    assert BlackBox(lambda rows: rows.x * 2, table).target(np.array([2.0])).value == 4


def test_a_model_that_tells_a_rebuilt_column_from_its_own_is_refused():
    table = pd.DataFrame({"account": np.array([2**60 + 1, 2**60 + 2, 2**60 + 3])})
    with pytest.raises(InputError, match=r"faithfully.*'account'"):
        BlackBox(lambda rows: rows.account % 2 * 1.0, table)


def test_a_number_that_an_encoder_takes_is_a_category():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"term": rng.choice([12, 36, 60], 200), "rate": rng.random(200)})
    steps = make_column_transformer((OneHotEncoder(), ["term"]), remainder="passthrough")
    box = BlackBox(make_pipeline(steps, LogisticRegression()).fit(table, table.term == 36), table)
    assert box.features[0].categories == (12, 36, 60)
    assert fit_lime(box, table.iloc[0]).weights.abs().idxmax() == "term"


@pytest.mark.parametrize(
    "wrap",
    [
        lambda steps: CalibratedClassifierCV(make_pipeline(steps, LogisticRegression()), ensemble=False),
        lambda steps: VotingClassifier([("one", make_pipeline(steps, LogisticRegression()))]),
        lambda steps: FixedThresholdClassifier(make_pipeline(steps, LogisticRegression())),
        lambda steps: TransformedTargetRegressor(make_pipeline(steps, LinearRegression())),
        lambda steps: make_pipeline(make_union(steps), LogisticRegression()),
    ],
    ids=["calibrated", "vote", "threshold", "target", "union"],
)
def test_an_encoder_is_found_within_any_wrapper(wrap):
    table = pd.DataFrame({"term": [12, 36, 60] * 30, "rate": np.arange(90) / 90})
    steps = make_column_transformer((OneHotEncoder(), ["term"]), remainder="passthrough")
    # Three rows do not show that nothing lies between their terms.
    box = BlackBox(wrap(steps).fit(table, (table.term == 36) * 1), table[:3])
    assert box.features[0].categories == (12, 36, 60)
    assert fit_lime(box, table.iloc[1]).weights["term"] > 0.1


def test_a_domain_holds_the_range_or_the_levels_that_the_data_shows():
    terms = Domain.of(np.array([12.0, 36, 60] * 50), whole=True)
    assert terms.nearest(np.array([-5, 13, 50, 99.0])).tolist() == [12, 12, 60, 60]
    ages = Domain.of(np.arange(20.0, 80, 3), whole=True)
    assert ages.nearest(np.array([3, 21.4, 99.0])).tolist() == [20, 21, 77]
    assert np.isnan(terms.nearest(np.array([np.nan]))).all()
