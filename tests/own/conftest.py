import json
import uuid
from urllib.parse import quote, urlencode
from urllib.request import Request, urlopen

import numpy as np
import pandas as pd
import pytest

from whybox.components.dashboard import create_app


class Visit:
    """One browser, without the browser: it keeps its cookie and asks for views as the page's code does."""

    def __init__(self, app, cookie=None):
        self.client, self.viewer = app.server.test_client(), uuid.uuid4().hex
        if cookie:
            self.client.set_cookie("whybox-browser", cookie)
        self.client.get("/")

    @property
    def cookie(self):
        return self.client.get_cookie("whybox-browser").value

    def send(self, content, name="loans.csv"):
        return self.client.post("/uploads", data=content, headers={"X-File-Name": quote(name)})

    def post(self, path, body):
        return self.client.post(path, json=body).json

    def view(self, path, **params):
        """The pieces by name, each as its JSON."""
        texts = {name: json.dumps(each) if isinstance(each, dict) else each for name, each in params.items()}
        request = {"viewer": self.viewer, "path": path, "search": urlencode(texts), "have": []}
        while True:
            answer = self.post("/view", request)
            if answer["state"] != "working":
                assert answer["state"] == "done", answer["doing"]
                return {name: answer["bodies"][digest] for name, digest in answer["digests"].items()}

    def prediction(self, path, **params):
        """The number that a regression's page gives for its point. The page must have no problem."""
        pieces = self.view(path, **params)
        assert pieces["slot:problems"] == "[]"
        (text,) = json.loads(pieces["slot:answer"])[1]["props"]["children"]
        return float(text.replace(",", "").replace("−", "-"))

    def press(self, pieces, label):
        """The changes to the URL that a button makes."""

        def buttons(node):
            if isinstance(node, dict) and node.get("children") == label and "data-set" in node:
                yield json.loads(node["data-set"])
            for child in node.values() if isinstance(node, dict) else node if isinstance(node, list) else ():
                yield from buttons(child)

        return next(buttons([json.loads(body) for body in pieces.values()]))

    def train(self, **params):
        """Returns the URL's params after the button is pressed."""
        params.setdefault("plan", {"model": "tree"})
        pressed = self.press(self.view("/data", **params), "Train the model")
        changes = json.loads(self.view("/data", **params, **pressed)["tool:adopt"])["changes"]
        return params | {name: value for name, value in changes.items() if value is not None}


class VisitByHttp(Visit):
    """For a server in another process."""

    def __init__(self, url):
        self.url, self.viewer = url, uuid.uuid4().hex

    def post(self, path, body):
        request = Request(self.url + path, json.dumps(body).encode(), {"Content-Type": "application/json"})
        with urlopen(request) as response:
            return json.load(response)


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("WHYBOX_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture
def new_app(home):
    """Each is another worker on the same store, or the server after a restart."""
    apps = []
    yield lambda **options: apps.append(create_app(**options)) or apps[-1]
    for app in apps:
        for name in ("jobs", "private_jobs"):
            app.server.extensions[name].close()


@pytest.fixture
def visit():
    return Visit


@pytest.fixture
def visit_url():
    return VisitByHttp


@pytest.fixture
def ann(new_app):
    return Visit(new_app())


@pytest.fixture
def loans():
    """Approved exactly when the salary is over 50, with a gap around it."""
    rng = np.random.default_rng(0)
    salary = np.r_[rng.uniform(10, 40, 40), rng.uniform(60, 90, 60)].round(1)
    columns = {"id": range(100), "bank": "Zanzibar", "branch": rng.choice([10, 20, 30], 100)}
    table = pd.DataFrame(
        {**columns, "zanzibar salary": salary, "approved": np.where(salary > 50, "yes", "no")}
    )
    return table.to_csv(index=False).encode()
