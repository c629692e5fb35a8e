"""A small part of tests/sweep.py: one dataset of each shape, on every page."""

import pytest
from dash import html
from sweep import PATHS, inspect

from whybox.components.dashboard import create_app
from whybox.components.pages.registry import PAGES
from whybox.components.query import Query
from whybox.components.view import View
from whybox.datasets.catalog import DATASETS


@pytest.fixture(scope="module", autouse=True)
def app():
    return create_app()


@pytest.mark.parametrize("path", PATHS)
@pytest.mark.parametrize("dataset", ["sine", "step", "xor", "penguins", "diabetes"])
def test_the_page_opens_with_no_error_and_no_empty_panel(path, dataset):
    assert inspect(path, {"dataset": dataset, "model": "tree"})[0] == []


@pytest.mark.parametrize("model", DATASETS["penguins"].models)
def test_every_kind_of_model_is_explained(model):
    assert inspect("/shap", {"dataset": "penguins", "model": model})[0] == []


@pytest.mark.parametrize(
    "page", [page for page in PAGES if page.path not in PATHS], ids=lambda page: page.name
)
def test_a_page_without_a_dataset_opens_with_no_error(page):
    pieces = page.render(Query(""))
    assert (pieces.pop("slot:problems")[1], bool(pieces)) == (b"[]", True)


def test_the_sweep_notices_a_fault():
    assert "“nothing”" in inspect("/", {"dataset": "nothing"})[0][0]


def test_a_digest_does_not_depend_on_the_order_of_props():
    first, second = View(Query("")), View(Query(""))
    for view, names in [(first, ["data-a", "data-b"]), (second, ["data-b", "data-a"])]:
        button = html.Button("Go")
        for name in names:
            setattr(button, name, "1")
        view.slot("here", button)
    assert first.pieces == second.pieces
