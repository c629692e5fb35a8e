"""Who can reach an upload, what the server keeps of it, and what it refuses."""

import gzip
import http.client
import io
import json
import pickle
import time
import weakref
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
import pandas as pd
import pytest

from whybox.components.jobs import Status
from whybox.components.own import uploads
from whybox.components.own.recipe import Recipe, forget_tables, read_upload
from whybox.components.server import Dashboard
from whybox.components.store import MemoryStore
from whybox.datasets.reading.fitted import fitted_scenario
from whybox.datasets.reading.limits import LIMITS

GONE = "an upload that is not here"


def on_disk(home, text):
    files = (path for path in home.rglob("*") if path.is_file())
    return sorted(path.name for path in files if text in path.read_bytes().lower())


def test_another_browser_reaches_nothing_of_an_upload(new_app, visit, loans):
    app = new_app()
    ann, bob, eve = visit(app), visit(app), visit(app)
    eve.send(b"a,b\n1,2\n3,4\n")
    link = ann.train(upload=ann.send(loans).json["id"])
    rows = {
        "output": "..row-table-body.children...row-page.total...row-page.value...row-number.error..",
        "outputs": [
            {"id": "row-table-body", "property": "children"},
            {"id": "row-page", "property": "total"},
            {"id": "row-page", "property": "value"},
            {"id": "row-number", "property": "error"},
        ],
        "inputs": [
            {"id": "row-table-query", "property": "data", "value": {"search": f"dataset={link['dataset']}"}},
            {"id": "row-page", "property": "value"},
            {"id": "row-number", "property": "value"},
        ],
        "state": [{"id": "row-table", "property": "opened", "value": True}],
    }
    assert "zanzibar" in ann.client.post("/_dash-update-component", json=rows).text
    for path in ("/lime", "/data"):
        assert "zanzibar" in str(ann.view(path, **link))
        for other in (bob, eve):
            pieces = other.view(path, **link)
            assert GONE in pieces["slot:problems"]
            assert "zanzibar" not in str(pieces).lower()
    for other in (bob, eve):
        answer = other.client.post("/_dash-update-component", json=rows)
        assert answer.status_code == 200
        assert "zanzibar" not in answer.text
        assert other.client.delete(f"/uploads/{link['upload']}").status_code == 404
    assert ann.view("/lime", **link)["slot:problems"] == "[]"


def test_another_worker_or_a_restart_shows_the_same_view(new_app, visit, ann, loans):
    link = ann.train(upload=ann.send(loans).json["id"], types={"branch": "category"}, plan={})
    before = ann.view("/lime", dataset=link["dataset"])
    forget_tables()
    assert visit(new_app(), ann.cookie).view("/lime", dataset=link["dataset"]) == before


def test_removal_leaves_nothing_and_links_say_so(new_app, visit, ann, loans, home):
    link = ann.train(upload=ann.send(loans).json["id"]) | {"row": 99}
    elsewhere = visit(new_app(), ann.cookie)
    for worker in (ann, elsewhere):
        assert "zanzibar" in str(worker.view("/lime", **link))
    assert [name.partition(".")[2] for name in on_disk(home, b"zanzibar")] in (
        ["recipe.json", ""],
        ["", "recipe.json"],
    )
    assert ann.client.delete(f"/uploads/{link['upload']}").status_code == 200
    for worker in (ann, elsewhere):
        for path in ("/lime", "/data"):
            pieces = worker.view(path, **link)
            assert [GONE in each["props"]["children"][0] for each in json.loads(pieces["slot:problems"])] == [
                True
            ]
            assert "zanzibar" not in str(pieces).lower()
    assert on_disk(home, b"zanzibar") == []


@pytest.mark.parametrize("by_another_worker", [False, True])
def test_a_removed_upload_is_freed_from_memory(ann, loans, by_another_worker):
    link = ann.train(upload=ann.send(loans).json["id"])
    for path in ("/data", "/", "/anchors", "/lime", "/shap", "/study"):
        assert ann.view(path, **link)["slot:problems"] == "[]"
    upload = uploads.Uploads(ann.cookie).get(link["upload"])
    recipe = Recipe.of(upload, *upload.recipes().values())
    chosen = recipe.scenario("tree")
    tables = [read_upload(upload, recipe.reading).table, chosen.dataset.table, chosen.codes, chosen.box.model]
    held = [weakref.ref(each) for each in tables]
    del chosen, tables
    if by_another_worker:
        uploads.Uploads(ann.cookie).remove(upload.id)
        ann.client.get("/")
    else:
        ann.client.delete(f"/uploads/{upload.id}")
    assert [each() is None for each in held] == [True] * 4


def test_an_upload_that_is_cut_short_is_refused(ann, loans, home):
    half = loans[: loans.index(b"\n", len(loans) // 2) + 1]
    for server in ({}, {"wsgi.input_terminated": True}):
        sent = {"CONTENT_LENGTH": str(len(loans)), "wsgi.input": io.BytesIO(half), **server}
        answer = ann.client.post("/uploads", headers={"X-File-Name": "a.csv"}, environ_overrides=sent)
        assert (answer.status_code, "cut short" in answer.json["error"]) == (400, True)
    assert on_disk(home, b"zanzibar") == []
    link = ann.train(upload=ann.send(loans).json["id"])
    next(home.rglob("original")).write_bytes(half)
    forget_tables()
    for path in ("/data", "/lime"):
        assert "cut short" in ann.view(path, **link)["slot:problems"]


@pytest.mark.parametrize(("name", "pack"), [("a.csv", bytes), ("a.csv.gz", gzip.compress)])
def test_an_upload_of_the_first_release_keeps_the_names_that_its_recipes_use(home, name, pack):
    rows = [f"{n % 30}x,2024-{n % 12 + 1:02}-01,{n % 2}" for n in range(90)]
    content = pack("\n".join(["город,day,y", *rows]).encode("cp1251"))
    store = uploads.Uploads("abc")
    new = store.add(name, io.BytesIO(content), len(content))
    record = {"reading": {}, "types": {}, "target": "y", "task": "classification"}
    assert len(Recipe.of(new, {**record, "features": ["город", "day"]}).scenario("tree").dataset.table) == 90
    stored = {"format": 1, "name": name, "size": len(content), "sent": time.time()}
    (new.folder / "upload.json").write_text(json.dumps(stored))
    for _ in ("migrating", "migrated"):
        old = Recipe.of(store.get(new.id), {**record, "features": ["ãîðîä", "day"]})
        assert old.scenario("tree").dataset.table.shape == (90, 2)
        assert old.record()["reading"] == {"dates": True}
        assert json.loads((new.folder / "upload.json").read_text()) == {**stored, "encoding": "cp1252"}


def test_under_a_prefix_the_cookie_goes_to_no_other_app(new_app, loans, monkeypatch):
    monkeypatch.setenv("DASH_URL_BASE_PATHNAME", "/lab/whybox/")
    client = new_app().server.test_client()
    client.get("/lab/whybox/data")
    assert client.post("/lab/whybox/uploads", data=loans, headers={"X-File-Name": "a.csv"}).status_code == 201
    assert not client.get("/lab/other").request.cookies


def test_the_stored_format_is_the_documented_one(new_app, visit, loans, home):
    """Written out here, so that a change to it cannot pass unnoticed."""
    digest_of_abc = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"
    folder = home / "uploads" / digest_of_abc / "0123456789abcdef"
    folder.mkdir(parents=True)
    (folder / "original").write_bytes(loans)
    upload = {"format": 1, "name": "old.csv", "size": len(loans), "sent": time.time()}
    recipe = {"format": 1, "reading": {}, "types": {}, "target": "approved", "features": ["zanzibar salary"]}
    (folder / "upload.json").write_text(json.dumps(upload))
    (folder / "any.recipe.json").write_text(json.dumps({**recipe, "task": "classification", "saved": 1}))
    owner = visit(new_app(), "abc")
    assert "yes" in owner.view("/lime", dataset="upload-any", row=99)["slot:answer"]
    (folder / "upload.json").write_text(json.dumps({**upload, "format": 2}))
    assert GONE in owner.view("/lime", dataset="upload-any", row=99)["slot:problems"]


def test_an_old_upload_is_deleted(new_app, ann, loans, home, monkeypatch):
    upload = ann.send(loans).json["id"]
    monkeypatch.setattr(uploads, "KEPT_DAYS", 0)
    assert GONE in ann.view("/data", upload=upload)["slot:problems"]
    new_app()
    assert on_disk(home, b"zanzibar") == []


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


@pytest.mark.parametrize("suffix", [".pkl", ".joblib", ".csv", ".parquet", ".xlsx"])
def test_a_pickle_is_never_loaded(ann, tmp_path, suffix):
    answer = ann.send(pickle.dumps(Trap(tmp_path / "ran")), f"model{suffix}")
    if suffix in (".pkl", ".joblib"):
        assert (answer.status_code, "--model" in answer.json["error"]) == (400, True)
    else:
        assert "could not be read" in ann.view("/data", upload=answer.json["id"])["slot:problems"]
    assert not (tmp_path / "ran").exists()


def test_nothing_that_the_browser_sends_is_a_path(new_app, visit, loans, home, tmp_path):
    (tmp_path / "private.csv").write_bytes(loans)
    path, user = str(tmp_path / "private.csv"), visit(new_app(), "../../cookie")
    upload = user.send(b"a,b\n1,2\n3,4\n", "../../../named.csv").json["id"]
    assert [each.parent.parent.parent for each in home.rglob("original")] == [home / "uploads"]
    assert not [*tmp_path.rglob("named.csv"), *tmp_path.rglob("cookie")]
    named = user.send(path.encode() + b"\n", path).json["id"]
    links = [
        {"upload": path},
        {"upload": f"../{upload}"},
        {"dataset": path, "model": path},
        {"upload": named},
    ]
    for link in [*links, {"upload": upload, "reading": {"sheet": path, "encoding": path}}]:
        assert "zanzibar" not in str([user.view(page, **link) for page in ("/lime", "/data")]).lower()


def test_limits_and_forms_are_refused_in_words(new_app, ann, loans, monkeypatch):
    claimed = {"CONTENT_LENGTH": str(LIMITS.file_bytes + 1)}
    answer = ann.client.post("/uploads", headers={"X-File-Name": "a.csv"}, environ_overrides=claimed)
    assert (answer.status_code, "1,000 MB" in answer.json["error"]) == (413, True)
    assert ann.client.post("/uploads", data={"name": "a.csv"}).status_code == 400
    assert "cookie" in new_app().server.test_client().post("/uploads", data=loans).json["error"]
    assert "empty" in ann.send(b"").json["error"]
    assert ann.send(loans * 1000).status_code == 201
    wide = ann.send(("\n".join([",".join(["1"] * 5001)] * 3)).encode()).json["id"]
    assert "the limit is 5,000" in ann.view("/data", upload=wide)["slot:problems"]
    monkeypatch.setattr(uploads, "MOST_STORED_BYTES", len(loans) * 1000)
    assert "is full" in ann.send(loans).json["error"]
    monkeypatch.setattr(uploads, "MOST_UPLOADS", 2)
    assert "Remove one" in ann.send(loans).json["error"]


def test_each_run_sees_its_own_model_and_writes_no_view(new_app, visit, home):
    table = pd.DataFrame({"zanzibar": np.arange(20.0)})
    runs = [
        visit(new_app(own=fitted_scenario(lambda rows, by=by: by * rows["zanzibar"], table)))
        for by in (100, 300)
    ]
    assert [run.prediction("/lime", row=7) for run in runs] == [700, 2100]
    assert on_disk(home, b"zanzibar") == []
    assert "zanzibar" not in str(visit(new_app()).view("/lime", dataset="own", row=7))


def test_the_server_refuses_foreign_names_and_long_bodies_on_their_headers(home):
    dashboard = Dashboard("127.0.0.1", 0)
    dashboard.start()
    port = urlsplit(dashboard.url).port

    def status(path, method="GET", **headers):
        connection = http.client.HTTPConnection("127.0.0.1", port, timeout=30)
        connection.request(method, path, headers=headers)
        with connection.getresponse() as response:
            return response.status

    try:
        assert [status("/", Host=f"{name}:{port}") for name in ("localhost", "127.0.0.1", "[::1]")] == [
            200
        ] * 3
        for name in ("other.test", "localhost.other.test", "other.test@localhost", "192.0.2.1", ""):
            assert {status(path, Host=name) for path in ("/", "/_dash-layout", "/assets/base.css")} == {400}
        assert status("/uploads", "POST", **{"Content-Length": LIMITS.file_bytes + 1}) == 413
    finally:
        dashboard.close()
    with pytest.raises(ConnectionRefusedError):
        status("/")


def test_a_wide_server_answers_to_addresses_and_listed_names_only(new_app, monkeypatch):
    monkeypatch.setenv("WHYBOX_HOSTS", "class.test, Lab.test")
    client = new_app(any_address=True).server.test_client()
    expected = {"192.0.2.1:8050": 200, "[2001:db8::1]": 200, "lab.test:80": 200, "other.test": 400}
    assert {name: client.get("/", headers={"Host": name}).status_code for name in expected} == expected


def test_memory_for_private_views_is_bounded():
    store = MemoryStore(most_bytes=25_000)
    for key in "abc":
        store.set(key, Status("done", {"piece": ("digest", bytes(10_000))}), 60)
    assert [store.get(key) is not None for key in "abc"] == [False, True, True]
    store.set("expired", 1, -1)
    assert store.get("expired") is None
