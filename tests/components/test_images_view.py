"""The Images page's views, without a browser."""

import json
import subprocess
import sys
from itertools import product

import numpy as np
import pytest

from whybox import shapley_values
from whybox.components.own.visitor import Visitor
from whybox.components.pages.images import PAGE, TABS
from whybox.components.query import Query
from whybox.datasets.image_scenario import ImageScenario
from whybox.datasets.mnist import mnist

QUICK = "image_budget=1000&image_samples=64&image_anchor_budget=5000"


def render(search, own=None):
    query = Query(f"?{QUICK}&{search}", Visitor(images=own))
    pieces = {name: json.loads(body) for name, (_, body) in PAGE.render(query).items()}
    assert pieces["slot:problems"] == []
    return pieces


def words(text):
    return "".join(piece if isinstance(piece, str) else piece[0] for piece in text)


def number(text):
    return float(text.replace("−", "-"))


def chances(pieces):
    return [row["spans"][0]["end"] for row in pieces["bars:image-scores"]["rows"]]


@pytest.fixture(scope="module")
def photographs():
    """Colour images that are neither small nor square, twelve named classes, and no labels."""
    rng = np.random.default_rng(0)
    images = rng.integers(256, size=(3, 6, 9, 3), dtype=np.uint8).repeat(12, axis=1).repeat(12, axis=2)
    slopes = rng.normal(size=(images[0, ::12, ::12].size, 12)) / 500

    def model(batch):
        return (batch[:, ::12, ::12].reshape(len(batch), -1) - 128.0) @ slopes

    return ImageScenario.fitted(model, images, class_names=[f"kind {letter}" for letter in "abcdefghijkl"])


def test_the_dashboard_starts_without_torch():
    code = (
        "import sys; from whybox.components.dashboard import create_app; create_app(); "
        "print({'torch', 'skimage'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@pytest.mark.parametrize(
    ("tab", "image"), [*product(TABS, ["digit", "own"]), *product(["shap", "lime", "anchors"], ["blank"])]
)
def test_every_tab_tells_a_story_with_what_it_has_on_screen(tab, image, photographs):
    search = f"image_tab={tab}{'&image_unit=patches' * (tab == 'grid')}" + "&image=-1" * (image == "blank")
    shown = render(search, photographs if image == "own" else None)
    frames = shown["story:player"]["frames"]
    assert len(frames) > 1
    assert {f"mark:{name}" for frame in frames for name in frame["marks"]} <= set(shown)
    assert "nan" not in words(shown["text:image-sentence"]).split()
    assert ("The image is blank" in json.dumps(shown["slot:answer"])) == (image == "blank")


def test_why_4_and_not_9_is_the_apis_answer():
    box = mnist().box
    result = shapley_values(box, box.images[4], "mean", 1_000, 4, versus=9, segments=28)
    shown = render("image=4&image_versus=9&image_background=mean&image_unit=patches")
    assert shown["text:image-result-title"] == "Why 4 and not 9"
    assert number(shown["text:image-base"]) == round(result.base_value, 2)
    assert number(shown["text:image-full"]) == round(result.prediction, 2)
    by_patch = [number(note.split()[1]) for note in shown["tool:patches"]["notes"]]
    np.testing.assert_allclose(by_patch, result.values, atol=0.05)


def test_the_preset_grid_adds_up_to_each_logit_less_its_mean_on_the_five():
    box = mnist().box
    logits = box.scores(box.reference[:5])
    tiles = np.reshape(render("image_tab=grid&image_unit=patches")["mark:image-grid"]["tiles"], (6, 11))[
        1:, 1:
    ]
    sums = [[number(tile["caption"]) for tile in row] for row in tiles]
    np.testing.assert_allclose(sums, logits - logits.mean(axis=0), atol=0.0051)
    assert [[tile["state"] for tile in row].index("lit") for row in tiles] == [7, 2, 1, 0, 4]


def test_with_every_patch_off_the_model_sees_the_fill():
    patches = render("image_tab=lime")["tool:patches"]
    off = ".".join([patches["stamp"], *map(str, range(len(patches["regions"])))])
    box = mnist().probabilities
    assert chances(render(f"image_tab=lime&image_off={off}")) == pytest.approx(
        box.scores(box.mean_image[None])[0]
    )
    assert chances(render(f"image_tab=lime&image_off={off}&image=0")) == chances(
        render("image_tab=lime&image=0")
    )


def test_the_gallery_lists_a_class_or_the_mistakes():
    def listed(chosen):
        thumbnails = render(f"image_tab=lime&image_gallery={chosen}")["slot:image-gallery"][1]["props"]
        return [json.loads(each["props"]["data-set"])["image"] for each in thumbnails["children"]]

    digits = mnist()
    assert listed("7:1") == np.flatnonzero(digits.truth == 7)[15:30].tolist()
    assert listed("mistakes") == np.flatnonzero(digits.truth != digits.predicted)[:15].tolist()


def test_every_method_deletes_a_digit_sooner_than_chance():
    rows = render("image_tab=compare")["bars:image-areas"]["rows"]
    areas = {row["label"]: row["spans"][0]["end"] for row in rows}
    chance = areas.pop("Random")
    assert len(areas) == 4
    assert max(areas.values()) < chance / 2


def test_a_stroke_in_progress_gets_a_prediction_and_no_explanation():
    shown = render("image=-1&image_tool=draw&image_ink=.iKe2~")
    assert np.argmax(chances(shown)) == 1
    assert "story:player" not in shown


def test_with_patches_off_the_answer_is_that_of_the_bars():
    patches = render("image_tab=lime")["tool:patches"]
    off = ".".join([patches["stamp"], *map(str, range(len(patches["regions"])))])
    shown = render(f"image_tab=lime&image_off={off}")
    label, prediction, remark = (each["props"]["children"] for each in shown["slot:answer"])
    assert label.endswith("patches off, the model says")
    assert prediction[0] == str(np.argmax(chances(shown))) != "4"
    assert "The whole image is what is explained: 4" in words(remark)


@pytest.mark.parametrize("tab", TABS)
def test_one_photo_as_the_data_has_an_explanation(tab):
    photo = np.zeros((1, 40, 40, 3), np.uint8)
    photo[0, 15:25, 15:25] = 255
    own = ImageScenario.fitted(lambda batch: np.eye(2)[1 * (batch[:, 20, 20, 0] > 127)], photo)
    shown = render(f"image_tab={tab}&image_samples=4096", own)
    expected = {"shap": "add 1.00", "lime": "by 1.00", "anchors": "If the lit", "compare": "soonest"}
    assert expected.get(tab, "with a plain colour") in words(shown["text:image-sentence"])


def test_racing_patches_have_labels_of_their_own(photographs):
    for own in (None, photographs):
        for frame in render("image_tab=anchors&image_beam=3", own)["story:player"]["frames"][:-1]:
            labels = [row["label"] for row in frame["bars"]["image-race"]["rows"]]
            assert len(set(labels)) == len(labels)
