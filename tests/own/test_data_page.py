"""The views of /data, without a browser."""

import io
import json

import numpy as np
import pandas as pd
import pytest

from whybox.components.own.painting import DIGITS, decode, painted_scenario


def painting(*points):
    return "".join(
        DIGITS[(group << 16 | x << 8 | y) >> by & 63] for group, x, y in points for by in (12, 6, 0)
    )


def fields(pieces):
    """The point editor's control for each feature."""
    controls = [(each["props"], each["type"]) for each in json.loads(pieces["slot:point-editor"])]
    return {
        props.get("label") or props["children"][0]["props"]["children"]: props.get("className", kind)
        for props, kind in controls
    }


def test_the_defaults_learn_the_rule_and_say_what_is_left_out(ann, loans):
    pieces = ann.view("/data", **ann.train(upload=ann.send(loans).json["id"], plan={}))
    assert "100 rows and 5 columns, of which 2 are left out" in pieces["text:hint"]
    assert "Left out: it is an id" in pieces["slot:stage-cover"]
    assert "Left out: it has the same value" in pieces["slot:stage-cover"]
    assert (pieces["text:own-score"], pieces["text:own-baseline"]) == ('"100.0%"', '"60.0%"')
    counts = json.loads(pieces["bars:class-counts"])["rows"]
    assert [(row["label"], row["value"]) for row in counts] == [("no", "40"), ("yes", "60")]


def test_choices_reach_the_model_and_an_earlier_link_keeps_its_meaning(ann, loans):
    upload = ann.send(loans).json["id"]
    first = ann.train(upload=upload)
    second = ann.train(
        upload=upload,
        types={"branch": "category"},
        use={"id": True, "approved": False},
        plan={"target": "zanzibar salary", "model": "linear"},
    )
    assert second["model"] == "linear"
    assert fields(ann.view("/lime", **second)) == {"id": "number", "branch": "Select"}
    assert "R²" in ann.view("/lime", **second)["slot:score"]
    assert fields(ann.view("/lime", **first)) == {"branch": "number", "zanzibar salary": "number"}


def test_a_later_visit_opens_on_the_choices_last_trained(ann, loans):
    link = ann.train(upload=ann.send(loans).json["id"], plan={"target": "branch", "model": "tree"})
    changes = json.loads(ann.view("/data", dataset="iris")["tool:adopt"])["changes"]
    assert changes == {"upload": link["upload"], "plan": json.dumps(link["plan"])}


@pytest.mark.parametrize(
    ("link", "said"),
    [
        ({"types": {"approved": "number"}}, "cannot be a number"),
        ({"types": {"branch": ["x"]}}, "not on offer"),
        ({"plan": {"target": "absent", "model": {}}}, "not on offer"),
        ({"reading": {"encoding": "zlib", "separator": 4, "sheet": [1]}}, "not on offer"),
        ({"use": "[1"}, "must be a JSON object"),
        ({"use": {"branch": False, "zanzibar salary": False}}, "No column is left"),
    ],
)
def test_a_bad_choice_is_named_and_can_be_undone(ann, loans, link, said):
    pieces = ann.view("/data", upload=ann.send(loans).json["id"], **link)
    assert said in pieces["slot:problems"] + pieces["slot:results"]
    assert "Type of approved" in pieces["slot:stage-cover"]


def test_a_failed_training_is_said_in_place_and_never_offered(ann, loans):
    link = {"upload": ann.send(loans).json["id"], "plan": {"target": "bank"}}
    pieces = ann.view("/data", **link, **ann.press(ann.view("/data", **link), "Train the model"))
    assert "needs two classes" in pieces["slot:results"]
    assert "tool:adopt" not in pieces
    assert "loans.csv" not in ann.view("/lime")["slot:choice"]


def test_looking_at_an_old_training_does_not_make_it_the_latest(ann, loans):
    link = {"upload": ann.send(loans).json["id"], "plan": {"model": "tree"}}
    pressed = ann.press(ann.view("/data", **link), "Train the model")
    old = ann.train(**link)
    new = ann.train(upload=link["upload"], plan={"target": "branch", "model": "linear"})
    ann.send(b"a,b\n1,2\n3,4\n")
    changes = json.loads(ann.view("/data", dataset=old["dataset"], model="svm")["tool:adopt"])["changes"]
    assert changes == {"upload": link["upload"], "plan": '{"model": "svm"}'}
    for visited in (old, link | pressed):
        assert "text:own-score" in ann.view("/data", **visited)
    offered = ann.view("/lime")["slot:choice"]
    assert (old["dataset"] in offered, new["dataset"] in offered) == (False, True)


def test_the_dataset_list_opens_the_model_last_trained(ann, loans):
    upload = ann.send(loans).json["id"]
    for model in ("linear", "tree"):
        link = ann.train(upload=upload, plan={"model": model})
        choice = json.loads(ann.view("/lime", dataset=link["dataset"])["slot:choice"])
        assert choice[1]["props"]["value"] == model


def test_a_correction_with_two_readings_is_asked_about(ann):
    link = {"upload": ann.send(b"pay;n\n89.593;1\nk.A.;2\n41.200;1\n").json["id"], "types": {"pay": "number"}}
    pieces = ann.view("/data", **link, **ann.press(ann.view("/data", **link), "89593"))
    assert "41,200 to 89,593" in pieces["slot:stage-cover"]


def test_an_ambiguous_file_is_asked_about(ann):
    upload = ann.send(b"day,sold\n01/02/2020,1\n03/04/2020,2\n05/06/2020,4\n").json["id"]
    pieces = ann.view(
        "/data", upload=upload, **ann.press(ann.view("/data", upload=upload), "1 February 2020")
    )
    assert "2020-02-01 to 2020-06-05" in pieces["slot:stage-cover"]
    assert "day first" in pieces["slot:source-more"]


def test_every_kind_of_column_can_be_previewed_page_by_page(ann):
    odd = {
        "huge": [1.7e308, -1.7e308, np.inf, 0],
        "blank": [np.nan] * 4,
        "flag": [True, False, None, True],
        "when": pd.to_datetime(["2020-01-01", None, "2021-01-01", "2022-01-01"], utc=True),
    }
    file = io.BytesIO()
    pd.DataFrame(odd | {f"c{number}": [1, 2, 2, number] for number in range(40)}).to_parquet(file)
    upload = ann.send(file.getvalue(), "wide.parquet").json["id"]
    for preview in ("columns", "rows"):
        first = ann.view("/data", upload=upload, preview=preview)
        later = ann.view("/data", upload=upload, preview=preview, **ann.press(first, "Later ›"))
        assert ['"c39"' in each["slot:stage-cover"] for each in (first, later)] == [False, True]
        assert "Columns 31 to 44 of 44" in later["slot:columns-foot"]


def test_a_painting_is_read_exactly():
    assert [each.tolist() for each in decode(painting((0, 0, 250), (2, 125, 1)))] == [
        [0, 5],
        [10, 0.04],
        [0, 2],
    ]
    for bad in ("AA", "A A", painting((3, 0, 0)), painting((0, 251, 0)), "AAA" * 601):
        with pytest.raises(ValueError, match=r"painting|plane"):
            decode(bad)


@pytest.mark.parametrize("used", [(0, 1), (0, 2), (1, 2), (0, 1, 2)])
def test_a_painted_class_keeps_its_colour_whichever_are_used(used):
    points = [(group, 100 * group + step, 20 * step) for group in used for step in range(10)]
    chosen = painted_scenario(painting(*points), "tree")
    assert chosen.answers.tolist() == chosen.truth.tolist() == [group for group, _, _ in points]
    assert [chosen.box.classes[group] for group in used] == ["ABC"[group] for group in used]


def test_a_painting_is_explained(ann):
    points = [(group, 200 * group + step, 20 * step) for group in (0, 1) for step in range(10)]
    pieces = ann.view("/shap", paint=painting(*points), dataset="painted", model="tree", row=19)
    assert ("Your painting" in pieces["slot:choice"], '" B"' in pieces["slot:answer"]) == (True, True)


def test_a_visit_changes_neither_a_paintings_model_nor_the_dataset(ann):
    points = [(group, 200 * group + step, 20 * step) for group in (0, 1) for step in range(10)]
    link = {"source": "paint", "paint": painting(*points), "plan": {"model": "linear"}}
    pieces = ann.view("/data", **link, dataset="painted", model="tree")
    assert ("tool:adopt" in pieces, '"value":"tree"' in pieces["slot:results"]) == (False, True)
    pieces = ann.view("/data", **link, dataset="iris")
    assert "tool:adopt" not in pieces
    chosen = {"dataset": "painted", "model": "linear", "train": None}
    assert ann.press(pieces, "Explain this painting") == chosen
    assert (
        json.loads(ann.view("/data", **link, dataset="iris", train="painted")["tool:adopt"])["changes"]
        == chosen
    )


def test_one_class_is_not_enough(ann):
    pieces = ann.view("/data", source="paint", paint=painting(*[(0, 1, 1)] * 9), dataset="painted")
    assert "use two or three" in pieces["slot:results"]
    assert json.loads(pieces["tool:adopt"])["changes"]["dataset"] is None
