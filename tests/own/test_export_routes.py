"""Who can export an upload's numbers, and what the GIF route takes."""

import io
import json

import numpy as np
import pytest
from PIL import Image, ImageSequence

from whybox.components.export.gif import LONGEST_SIDE, MOST_FRAMES, MOST_UPLOAD_BYTES


def exported(visitor, kind, search):
    form, headers = {"kind": kind, "path": "/shap", "search": search}, {"X-Viewer": visitor.viewer}
    while (answer := visitor.client.post("/export/numbers", data=form, headers=headers)).status_code == 202:
        pass
    return answer


def test_an_upload_is_exported_to_its_browser_alone_by_any_worker(
    new_app, visit, ann, loans, home, tmp_path, monkeypatch
):
    link = ann.train(upload=ann.send(loans).json["id"], types={"branch": "category"})
    search = f"dataset={link['dataset']}&model=linear&row=7"
    values = json.loads(exported(ann, "json", search).text)["results"]["shap"]["values"]
    assert max(values, key=lambda name: abs(values[name])) == "zanzibar salary"

    other_worker = new_app()
    refusal = exported(visit(other_worker), "json", search)
    assert "zanzibar" not in refusal.text
    assert "an upload that is not here" in json.loads(refusal.text)["about"]["warning"]
    script = exported(visit(other_worker, ann.cookie), "py", search).text
    assert not [
        path for path in (home / "views").rglob("*") if path.is_file() and b"zanzibar" in path.read_bytes()
    ]

    monkeypatch.chdir(tmp_path)
    (tmp_path / "loans.csv").write_bytes(loans)
    exec(script, scope := {})
    assert scope["shap"].values.to_dict() == pytest.approx(values)
    assert "Give its path here" in script


def png(pixels):
    file = io.BytesIO()
    Image.fromarray(np.asarray(pixels, np.uint8)).save(file, "PNG")
    return file.getvalue()


def send_frames(visitor, frames, ms):
    form = {"frame": [(io.BytesIO(each), "frame.png") for each in frames], "ms": ms}
    return visitor.client.post("/export/gif", data=form, headers={"X-Viewer": visitor.viewer})


def test_a_gif_keeps_its_frames_timing_and_pale_shades(ann):
    pale = np.broadcast_to(np.arange(225, 256)[None, :, None], (8, 31, 3))
    frames = [pale, pale[:, ::-1], np.broadcast_to([103, 65, 217], pale.shape)]
    gif = Image.open(io.BytesIO(send_frames(ann, map(png, frames), [80, 1600, 3000]).data))
    shown = [(np.asarray(each.convert("RGB")), each.info["duration"]) for each in ImageSequence.Iterator(gif)]
    assert [ms for _, ms in shown] == [80, 1600, 3000]
    np.testing.assert_array_equal([pixels for pixels, _ in shown], frames)
    assert gif.info["loop"] == 0


def test_bad_requests_are_refused_in_words(ann):
    dot = png(np.zeros((2, 2, 3)))
    for frames, ms, reason in [
        ([], [], "1 to 60 frames"),
        ([dot] * (MOST_FRAMES + 1), [100] * (MOST_FRAMES + 1), "1 to 60 frames"),
        ([dot], ["soon"], "a duration for each"),
        ([dot], [10**9], "must last"),
        ([dot[:45]], [100], "whole PNG"),
        ([dot, png(np.zeros((3, 2, 3)))], [100, 100], "of one size"),
        ([png(np.zeros((1, LONGEST_SIDE + 1, 3)))], [100], "pixels a side"),
        ([bytes(MOST_UPLOAD_BYTES)], [100], "too much"),
    ]:
        assert reason in send_frames(ann, frames, ms).json["error"]
    assert "X-Viewer" in ann.client.post("/export/gif").json["error"]
    assert "csv, json, py, html" in exported(ann, "exe", "").json["error"]
