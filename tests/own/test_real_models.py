"""Pages on a model that keeps state, fails for a while or hangs."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

from whybox.components.turns import Turns
from whybox.datasets.reading.fitted import fitted_scenario

TABLE = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 3)).round(2), columns=list("abc"))


def steady(rows):
    return 2 * rows["a"].to_numpy() - rows["b"].to_numpy()


class Service:
    """`steady`, after whatever `before` does."""

    def __init__(self):
        self.before = lambda: None

    def __call__(self, rows):
        self.before()
        return steady(rows)


def explanation(pieces):
    return {name: body for name, body in pieces.items() if name.startswith(("bars:", "mark:", "slot:answer"))}


def test_two_views_of_a_model_that_reuses_its_buffer_are_right(new_app, visit):
    buffer = np.empty(1_000_000)

    def reusing(rows):
        buffer[: len(rows)] = steady(rows)
        time.sleep(0.01)
        return buffer[: len(rows)]

    app = new_app(own=fitted_scenario(reusing, TABLE))
    # So that the views run at once, and not one after the other as quick ones do.
    app.server.extensions["private_jobs"]._turns = Turns(quick_at_once=9)
    asked = [("/shap", 1), ("/shap", 2), ("/lime", 3), ("/anchors", 4)]
    with ThreadPoolExecutor() as pool:
        views = list(pool.map(lambda each: visit(app).view(each[0], row=each[1]), asked))
    alone = visit(new_app(own=fitted_scenario(steady, TABLE)))
    for (path, row), pieces in zip(asked, views, strict=True):
        assert explanation(pieces) == explanation(alone.view(path, row=row)) != {}


@pytest.mark.parametrize("path", ["/", "/anchors", "/lime", "/shap", "/study"])
@pytest.mark.parametrize("failing", [0, 1, 2])
def test_a_passing_error_is_gone_when_the_page_is_asked_for_again(new_app, visit, path, failing):
    service, calls = Service(), iter(range(10**9))
    truth = steady(TABLE) > 0

    def fail_once():
        if next(calls) == failing:
            raise ConnectionError("the service is restarting")

    def page(model):
        own = fitted_scenario(lambda rows: 1 / (1 + np.exp(-model(rows))), TABLE, truth)
        user = visit(new_app(own=own))
        return lambda: user.view(path, row=5, explained=2)

    view = page(service)
    service.before = fail_once
    assert "the service is restarting" in "".join(view().values())
    again = view()
    assert "restarting" not in "".join(again.values())
    assert explanation(again) == explanation(page(steady)())


@pytest.mark.parametrize("thread_safe", [False, True])
def test_a_hung_call_holds_up_only_those_who_need_that_model(new_app, visit, thread_safe):
    service, hung, freed = Service(), threading.Event(), threading.Event()
    app = new_app(own=fitted_scenario(service, TABLE, thread_safe=thread_safe))
    ann, bob = visit(app), visit(app)

    def hang():
        service.before = lambda: None
        hung.set()
        assert freed.wait(120)

    def doing(user, row):
        request = {"viewer": user.viewer, "path": "/shap", "search": f"row={row}", "have": []}
        return user.post("/view", request)["doing"]

    service.before = hang
    try:
        doing(ann, 1)
        assert hung.wait(30)
        for path in ("/", "/anchors", "/lime", "/shap"):
            assert bob.view(path, dataset="xor", model="tree")["slot:problems"] == "[]"
        if thread_safe:
            assert bob.view("/shap", row=2)["slot:problems"] == "[]"
        else:
            assert any(doing(bob, 2) == "Waiting for the model" for _ in range(50))
    finally:
        freed.set()
    assert ann.view("/shap", row=1)["slot:problems"] == bob.view("/shap", row=2)["slot:problems"] == "[]"
