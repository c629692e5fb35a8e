"""The view cache is only a cache: whatever befalls it, every view is the same."""

import errno
import shutil
from pathlib import Path

import pytest

from whybox.components.store import BLOCK_BYTES, DiskStore


def rewrite(change):
    def damage(home, patch):
        for path in list(home.glob("views/*.view")):
            path.write_bytes(change(path.read_bytes()))

    return damage


def refuse(method, number):
    """By hand, because root may write anywhere."""

    def refused(*arguments, **options):
        raise OSError(number, errno.errorcode[number])

    return lambda home, patch: patch.setattr(Path, method, refused)


def replace_by_a_file(home, patch):
    home.rename(home.with_name("gone"))
    home.write_text("not a folder")


MISHAPS = {
    "emptied": rewrite(lambda content: b""),
    "truncated": rewrite(lambda content: content[: len(content) // 2]),
    "altered": rewrite(lambda content: content.replace(b"className", b"classGame")),
    "deleted": lambda home, patch: shutil.rmtree(home, ignore_errors=True),
    "a file": replace_by_a_file,
    "read-only": refuse("mkdir", errno.EROFS),
    "full": refuse("write_bytes", errno.ENOSPC),
}


@pytest.mark.parametrize("mishap", MISHAPS.values(), ids=MISHAPS)
def test_a_running_server_and_the_next_carry_on(new_app, visit, home, monkeypatch, mishap):
    app, asked = new_app(), {"dataset": "xor", "model": "tree"}
    user = visit(app)
    before = user.view("/shap", **asked, row=1)
    while app.server.extensions["jobs"]._jobs:
        user.view("/shap", **asked, row=1)
    assert list(home.glob("views/*.view"))
    mishap(home, monkeypatch)
    for each in (user, visit(new_app())):
        assert each.view("/shap", **asked, row=1) == before
        assert each.view("/shap", **asked, row=2)["pin:row"] == "2"


def test_what_the_disk_refuses_is_kept_in_memory_until_it_recovers(tmp_path, caplog):
    (folder := tmp_path / "views").write_text("in the way")
    store = DiskStore(folder)
    for key in "ab":
        store.set(key, 1, 60)
    assert (store.get("a"), len(caplog.records)) == (1, 1)
    folder.unlink()
    store.set("a", 2, 60)
    assert store.get("a") == DiskStore(folder).get("a") == 2


def test_it_keeps_to_its_size_and_removes_only_its_own_files(tmp_path):
    (tmp_path / "index.html").write_text("somebody else's")
    store = DiskStore(tmp_path, most_bytes=100 * BLOCK_BYTES)
    for number in range(300):
        store.set(number, bytes(BLOCK_BYTES), 600 + number)
        assert sum(path.stat().st_size for path in tmp_path.iterdir()) <= 100 * BLOCK_BYTES
    assert [bool(store.get(number)) for number in (0, 280, 299)] == [False, True, True]
    assert (tmp_path / "index.html").exists()
    store.set("expired", 1, -1)
    assert store.get("expired") is None
