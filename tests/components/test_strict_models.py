"""Models that fail on a value which their data never held must still open on every page."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, PowerTransformer
from sweep import PATHS, inspect

from whybox.components.axes import distinctly_shortened
from whybox.components.dashboard import create_app
from whybox.components.own.visitor import Visitor
from whybox.datasets.reading.fitted import fitted_scenario

RNG = np.random.default_rng(0)
LOANS = pd.DataFrame(
    {
        "income": RNG.lognormal(7, 1.5, 300),
        "term": RNG.choice([12, 36, 60], 300),
        "debt": RNG.lognormal(5, 2, 300).round(),
        "opened": pd.Timestamp("2024-01-01") + pd.to_timedelta(RNG.integers(0, 200, 300), "D"),
    }
)
REFUSED = (LOANS.income < 900) | (LOANS.term == 60)


def pipeline():
    steps = make_column_transformer(
        (PowerTransformer("box-cox"), ["income"]),
        (OneHotEncoder(), ["term"]),
        (FunctionTransformer(np.log1p), ["debt"]),
    )
    return make_pipeline(steps, LogisticRegression()).fit(LOANS, REFUSED)


def hidden_pipeline():
    """As a function it tells nothing of its encoder."""
    model = pipeline()

    def score(rows):
        assert rows.opened.between(LOANS.opened.min(), LOANS.opened.max()).all()
        return model.predict_proba(rows)

    return score


@pytest.fixture(scope="module", autouse=True)
def app():
    return create_app()


@pytest.fixture(scope="module", params=[pipeline, hidden_pipeline])
def visitor(request):
    return Visitor(fitted_scenario(request.param(), LOANS, REFUSED * 1))


@pytest.mark.parametrize("path", PATHS)
def test_a_page_asks_only_what_the_columns_can_hold(visitor, path):
    faults, props, _ = inspect(path, {"row": int(LOANS.income.argmin())}, visitor)
    assert faults == []
    assert "No shading" not in json.dumps(props)


def test_the_explanation_shows_where_only_the_shading_fails():
    data = pd.DataFrame({"a": np.linspace(0, 1, 40), "b": np.linspace(0, 1, 40) ** 2})

    def few_at_a_time(rows):
        if rows.a.nunique() > 40 and rows.duplicated("a").any():
            raise MemoryError("the grid is too large")
        return rows.a + rows.b

    faults, props, _ = inspect("/shap", {}, Visitor(fitted_scenario(few_at_a_time, data)))
    assert faults == []
    assert "the grid is too large" in json.dumps(props)


def test_shortened_ticks_stay_apart():
    names = [f"Department of {field} and allied studies, northern campus" for field in ("Law", "Art", "Lace")]
    assert len(set(distinctly_shortened(names, 14))) == 3
    assert max(map(len, distinctly_shortened(names, 14))) <= 14
