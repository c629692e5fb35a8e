"""The three methods on images, against models whose right answers are known."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image
from scipy.stats import kurtosis, sem
from sklearn.linear_model import Ridge

from whybox import (
    BlackBox,
    InputError,
    deletion_curve,
    find_anchor,
    fit_lime,
    random_deletion,
    shapley_values,
    shapley_values_by_class,
)

HEIGHT, WIDTH = 6, 8
#: Twelve patches of 2 × 2 pixels, numbered along the rows.
PATCHES = np.arange(12).reshape(3, 4).repeat(2, axis=0).repeat(2, axis=1)
#: A shape, and the axis of its channels.
LAYOUTS = [
    ((HEIGHT, WIDTH), ()),
    ((1, HEIGHT, WIDTH), 0),
    ((HEIGHT, WIDTH, 1), 2),
    ((3, HEIGHT, WIDTH), 0),
    ((HEIGHT, WIDTH, 3), 2),
]
every_layout = pytest.mark.parametrize(("shape", "channels"), LAYOUTS)


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


def linear(shape, count=4):
    """A box of three linear scores, their coefficients, and an image that is not among the box's."""
    rng = np.random.default_rng(0)
    slopes, images = rng.normal(size=(3, *shape)), rng.random((count + 1, *shape))
    box = BlackBox(lambda batch: batch.reshape(len(batch), -1) @ slopes.reshape(3, -1).T, images[1:])
    return box, slopes, images[0]


def by_patch(pixels):
    return np.bincount(PATCHES.ravel(), pixels.ravel())


def both_corners(batch):
    """Class 1 only if the first patch and the last are bright."""
    bright = (batch[:, :2, :2].mean(axis=(1, 2)) > 0.8) & (batch[:, -2:, -2:].mean(axis=(1, 2)) > 0.8)
    return np.eye(2)[bright.astype(int)]


@every_layout
def test_a_linear_models_pixel_values_are_exact(shape, channels):
    box, slopes, image = linear(shape)
    results = shapley_values_by_class(box, image, budget=2_000)
    for label, result in results.items():
        expected = (slopes[label] * (image - box.images.mean(axis=0))).sum(axis=channels)
        np.testing.assert_allclose(result.heatmap, expected, atol=1e-9)
        assert result.values["pixel 1,7"] == pytest.approx(expected[1, 7])
        assert result.base_value + result.values.sum() == pytest.approx((slopes[label] * image).sum())


def test_pixel_values_are_exact_at_a_digits_size():
    box, slopes, image = linear((28, 28), count=1)
    expected = slopes[1] * (image - box.images.mean(axis=0))
    np.testing.assert_allclose(shapley_values(box, image, None, 4_000, 1).heatmap, expected, atol=1e-8)


def test_a_sampled_background_leaves_out_the_image_and_states_its_error():
    box, slopes, _ = linear((HEIGHT, WIDTH), count=12)
    image = box.images[0]
    for seed in range(6):
        result = shapley_values(box, image, budget=1_000, target=0, seed=seed)
        assert result.background == "a sample of 5 of the 12 images"
        assert (result.fills != image.ravel()).any(axis=1).all()
    by_fill = slopes[0].ravel() * (image.ravel() - result.fills)
    np.testing.assert_allclose(result.values, by_fill.mean(axis=0), atol=1e-9)
    # Wider only for a pixel whose values are heavy-tailed.
    widening = result.background_stderr / (sem(by_fill) * np.sqrt(7 / 12))
    np.testing.assert_allclose(widening[kurtosis(by_fill) <= 0], 1, atol=1e-5)
    assert widening[kurtosis(by_fill) > 0].between(1, 1.1).all()


@pytest.mark.parametrize("estimator", ["paired", "kernel"])
def test_this_and_not_that_is_the_difference_of_two_classes(estimator):
    box, slopes, image = linear((HEIGHT, WIDTH))
    result = shapley_values(box, image, 0, 500, 2, versus=1, segments=PATCHES, estimator=estimator)
    np.testing.assert_allclose(result.values, by_patch((slopes[2] - slopes[1]) * image), atol=1e-9)
    assert result.heatmap.sum() == pytest.approx(result.prediction - result.base_value)


def test_two_patches_that_only_work_together_share_the_credit():
    box = BlackBox(both_corners, np.zeros((1, HEIGHT, WIDTH)))
    result = shapley_values(box, np.ones((HEIGHT, WIDTH)), segments=PATCHES)
    assert result.exact
    np.testing.assert_allclose(result.values, [0.5, *[0] * 10, 0.5], atol=1e-12)


@every_layout
def test_lime_recovers_a_linear_models_effect_of_each_patch(shape, channels):
    box, slopes, image = linear(shape)
    result = fit_lime(box, image, samples=256, target=0, segments=PATCHES, ridge=0)
    expected = by_patch((slopes[0] * (image - box.images.mean(axis=0))).sum(axis=channels))
    np.testing.assert_allclose(result.weights, expected, atol=1e-8)
    assert result.r2 == pytest.approx(1)


def test_lime_is_a_ridge_on_the_images_sent_under_the_cosine_kernel():
    sent = []

    def model(batch):
        sent.append(batch.copy())
        return both_corners(batch)

    box = BlackBox(model, np.zeros((1, HEIGHT, WIDTH)))
    result = fit_lime(box, np.ones((HEIGHT, WIDTH)), samples=256, segments=PATCHES)
    images = np.concatenate(sent)[-256:]
    on = images[:, ::2, ::2].reshape(256, 12)
    cosine = np.sqrt(on.sum(axis=1) / 12)
    kernel = np.sqrt(np.exp(-np.square(1 - cosine) / 0.25**2))
    oracle = Ridge(alpha=1).fit(on, both_corners(images)[:, 1], kernel)
    np.testing.assert_allclose(result.weights, oracle.coef_, atol=1e-9)
    np.testing.assert_array_equal(result.samples(np.arange(256)), images)


def test_the_anchor_is_the_two_patches_that_decide():
    images = [np.ones((HEIGHT, WIDTH)), np.zeros((HEIGHT, WIDTH))]
    result = find_anchor(BlackBox(both_corners, images), images[0], segments=PATCHES)
    assert result.trace[0].precision == pytest.approx(0.25, abs=0.1)
    assert sorted(result.patches) == [0, 11]
    assert (result.precision, result.coverage, result.certified) == (1, 0.25, True)
    assert result.area == pytest.approx(1 / 6)
    examples, classes = result.examples(5)
    assert (examples[:, result.mask] == 1).all()
    assert (examples < 1).any()
    assert classes.tolist() == [1] * 5


def test_an_anchors_bound_holds_on_samples_drawn_elsewhere():
    box, _, image = linear((HEIGHT, WIDTH), count=30)
    result = find_anchor(box, image, 0.9, segments=PATCHES)
    rng = np.random.default_rng(1)
    kept = (rng.random((20_000, 12)) < 0.5)[:, PATCHES] | result.mask
    answers = box.model(np.where(kept, image, rng.choice(box.images, 20_000))).argmax(axis=1)
    assert result.certified
    assert 0 < len(result.patches) < 12
    assert 0.9 <= result.precision_lower <= np.mean(answers == result.target.label)


def test_a_photographs_anchor_of_many_patches_is_found_on_a_small_budget():
    patches = np.arange(36).reshape(6, 6).repeat(8, axis=0).repeat(8, axis=1)

    def model(batch):
        lit = batch[:, 8:24:8, 8:40:8].sum(axis=(1, 2))
        return np.column_stack([np.full(len(batch), 7.5), lit])

    box = BlackBox(model, np.zeros((1, 48, 48)))
    result = find_anchor(box, np.ones((48, 48)), segments=patches, budget=5_000)
    assert sorted(result.patches) == [7, 8, 9, 10, 13, 14, 15, 16]
    assert result.certified


def test_deletion_takes_the_highest_first_and_random_orders_fall_evenly():
    image = np.arange(HEIGHT * WIDTH, dtype=float).reshape(HEIGHT, WIDTH)
    box = BlackBox(lambda batch: batch.sum(axis=(1, 2)), np.zeros((1, HEIGHT, WIDTH)))
    curve = deletion_curve(box, image, image, steps=4)
    assert curve.shares.tolist() == [0, 0.25, 0.5, 0.75, 1]
    assert curve.outputs.tolist() == [sum(range(left)) for left in (48, 36, 24, 12, 0)]
    assert random_deletion(box, image, orders=50).area == pytest.approx(image.sum() / 2, rel=0.03)
    led = random_deletion(box, image, ahead=image - 35, steps=4)
    assert led.outputs[1] == curve.outputs[1]
    assert led.outputs[2] > curve.outputs[2]


@pytest.mark.parametrize(
    ("explain", "options"),
    [(shapley_values, {"budget": 1_000}), (fit_lime, {"samples": 64}), (find_anchor, {"budget": 1_000})],
)
def test_rows_are_counted_and_a_model_that_scribbles_harms_nothing(explain, options):
    plain, _, image = linear((HEIGHT, WIDTH, 3))
    batches = []

    def scribbling(batch):
        batches.append(len(batch))
        scores = plain.model(batch)
        batch[:] = 0
        return scores

    result = explain(BlackBox(scribbling, plain.images, batch_rows=50), image, **options)
    assert result.model_rows == sum(batches) <= 1_000
    assert max(batches) <= 50
    np.testing.assert_allclose(result.heatmap, explain(plain, image, **options).heatmap, atol=1e-9)
    assert json.loads(json.dumps(result.to_dict(trace=True)))["model_rows"] == result.model_rows


def test_bytes_stay_bytes_and_pillow_images_are_taken():
    pixels = np.random.default_rng(0).integers(256, size=(3, HEIGHT, WIDTH, 3), dtype=np.uint8)
    pictures = [Image.fromarray(each) for each in pixels]

    def redness(batch):
        assert batch.dtype == np.uint8
        return batch[..., 0].sum(axis=(1, 2), dtype=float)

    result = shapley_values(BlackBox(redness, pictures), pictures[0], (10, 0, 0), 2_000)
    np.testing.assert_allclose(result.heatmap, pixels[0, ..., 0] - 10.0, atol=1e-6)


def test_an_estimator_fitted_on_flat_pixels_gets_them_flat():
    images = np.random.default_rng(0).random((9, HEIGHT, WIDTH))
    model = Ridge().fit(images.reshape(9, -1), np.arange(9))
    result = shapley_values(BlackBox(model, images), images[0], "mean", 1_000)
    np.testing.assert_allclose(result.values, model.coef_ * (images[0] - images.mean(0)).ravel(), atol=1e-9)


@pytest.mark.parametrize("as_function", [False, True])
def test_a_torch_model_gets_tensors_and_is_left_in_its_mode(as_function, torch):
    images = torch.from_numpy(np.random.default_rng(0).random((3, 3, HEIGHT, WIDTH)))
    layer = torch.nn.Linear(images[0].numel(), 2).double()
    module = torch.nn.Sequential(torch.nn.Flatten(), torch.nn.Dropout(), layer)
    box = BlackBox((lambda batch: layer(batch.flatten(1))) if as_function else module, images)
    result = shapley_values(box, images[0], images[1:], 2_000, target=1)
    expected = layer.weight[1].reshape(images[0].shape) * (images[0] - images[1:].mean(0))
    np.testing.assert_allclose(result.heatmap, expected.sum(0).detach(), atol=1e-9)
    assert module.training


@pytest.mark.parametrize("as_tensor", [False, True])
def test_batches_go_to_the_device_and_dtype_of_the_module(as_tensor, torch):
    data = torch.zeros(1, 3, 4, 4) if as_tensor else np.zeros((1, 3, 4, 4), np.float32)

    class Elsewhere(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.register_buffer("weight", torch.empty(1, device="meta", dtype=torch.float16))
            self.seen = set()

        def forward(self, batch):
            self.seen.add((batch.device.type, batch.dtype))
            return torch.zeros(len(batch), 2)

    module = Elsewhere()
    fit_lime(BlackBox(module, data, channels="first"), data[0], samples=16)
    assert module.seen == {("meta", torch.float16)}


def test_an_image_that_equals_its_background_has_nothing_to_explain():
    blank = np.zeros((HEIGHT, WIDTH))
    box = BlackBox(both_corners, blank[None])
    assert not shapley_values(box, blank).values.any()
    assert "same answer" in fit_lime(box, blank, samples=64).caveats[0]
    anchor = find_anchor(box, blank)
    assert (anchor.patches, anchor.precision) == ((), 1)


def test_a_photograph_is_explained_by_patches_that_follow_its_edges():
    image = np.zeros((96, 96, 3))
    image[20:53, 30:71] = 1, 0.2, 0
    box = BlackBox(lambda batch: batch[..., 0].sum(axis=(1, 2)), np.zeros((1, 96, 96, 3)))
    result = shapley_values(box, image, budget=300)
    assert 25 <= len(result.segments) <= 60
    np.testing.assert_allclose(result.heatmap, image[..., 0], atol=1e-8)


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (np.zeros((2, 3, 8, 3)), "channels='first'"),
        (np.zeros((32, 32, 3)), r"image\[None\]"),
        (np.zeros((3, 32, 32, 3, 1)), "must have shape"),
        ([np.zeros((4, 4)), np.zeros((5, 5))], "differ in size"),
        (np.full((1, 5, 5), np.nan), "NaN"),
    ],
)
def test_bad_images_are_named(data, words):
    with pytest.raises(InputError, match=words):
        BlackBox(both_corners, data)


@pytest.mark.parametrize(
    ("explain", "options", "words"),
    [
        (shapley_values, {"segments": np.zeros((2, 2), int)}, "whole number for each pixel"),
        (shapley_values, {"background": np.zeros((2, 5, 5))}, "must have shape"),
        (shapley_values, {"versus": 7}, "no class 7"),
        (fit_lime, {"fill": "grey"}, "A fill is"),
        (fit_lime, {"sampler": "quartile"}, "On images, fit_lime .*sampler"),
        (find_anchor, {"replace": 0}, "replace"),
    ],
)
def test_bad_options_are_named(explain, options, words):
    box, _, image = linear((HEIGHT, WIDTH))
    with pytest.raises(InputError, match=words):
        explain(box, image, **options)


def spot(batch):
    return np.eye(2)[(batch[:, 2:4, 2:4].mean(axis=(1, 2, 3)) > 127).astype(int)]


def dark_spot(batch):
    return spot(255 - batch)


def reddish(batch):
    return np.eye(2)[(batch[..., 0].mean(axis=(1, 2)) > batch[..., 2].mean(axis=(1, 2)) + 99).astype(int)]


@pytest.mark.parametrize("copies", [1, 3])
@pytest.mark.parametrize("model", [spot, dark_spot, reddish])
def test_one_photo_is_not_its_own_fill(model, copies):
    photo = np.where(PATCHES[..., None] == 5, 200, np.zeros(3)).astype(np.uint8)
    photo = {spot: photo, dark_spot: 255 - photo, reddish: photo // 9 + np.uint8([200, 0, 0])}[model]
    box = BlackBox(model, [photo] * copies)
    shap, lime, anchor = (
        each(box, photo, segments=PATCHES) for each in (shapley_values, fit_lime, find_anchor)
    )
    assert (shap.base_value, shap.prediction, shap.background) == (0, 1, "a plain colour")
    assert deletion_curve(box, photo, lime.heatmap).outputs[-1] == 0
    assert (anchor.holds, lime.weights.sum() > 0.9) == (True, True)
    if model is reddish:
        assert len(anchor.patches) > 1
    else:
        assert anchor.patches == (5,)
        np.testing.assert_allclose([shap.values, lime.weights], [np.eye(12)[5]] * 2, atol=0.02)


def test_the_mean_of_a_few_images_leaves_out_the_one_explained():
    box, _, _ = linear((HEIGHT, WIDTH), count=3)
    np.testing.assert_allclose(fit_lime(box, box.images[0], samples=16).fill, box.reference[1:].mean(axis=0))


def test_an_anchor_whose_fill_hides_nothing_does_not_hold():
    box, _, image = linear((HEIGHT, WIDTH))
    anchor = find_anchor(box, image, fill=image)
    assert (anchor.holds, anchor.certified) == (False, False)
    assert "nothing was replaced" in repr(anchor)


@pytest.mark.parametrize("as_function", [False, True])
@pytest.mark.parametrize(
    ("ending", "options"),
    [
        (lambda logits: logits.squeeze(), {}),
        (lambda logits: {"logits": logits, "loss": None}, {}),
        (lambda logits: SimpleNamespace(logits=logits), {}),
        (lambda logits: {"aux": -logits, "out": logits}, {"output": "out"}),
        (lambda logits: (-logits, logits), {"output": 1}),
    ],
)
def test_a_network_may_wrap_its_logits(ending, options, as_function, torch):
    class Network(torch.nn.Linear):
        def forward(self, batch):
            assert not torch.is_grad_enabled()
            return ending(super().forward(batch.flatten(1)))

    images = torch.from_numpy(np.random.default_rng(0).random((2, HEIGHT, WIDTH)))
    network = Network(HEIGHT * WIDTH, 2).double()
    model = network.forward if as_function else network
    box = BlackBox(model, images, class_names={1: "dog", 0: "cat"}, **options)
    expected = network.weight[1].detach().reshape(HEIGHT, WIDTH) * (images[0] - images[1])
    for target in ("dog", 1):
        np.testing.assert_allclose(shapley_values(box, images[0], images[1:], 600, target).heatmap, expected)
    assert (box.name, box.with_softmax().name) == ("forward" if as_function else "Network",) * 2
    assert box.with_softmax().output.position(1) == 1


@pytest.mark.parametrize("thread_safe", [False, True])
def test_calls_overlap_only_if_the_model_is_thread_safe(thread_safe):
    both_in = threading.Barrier(2)

    def model(batch):
        with suppress(threading.BrokenBarrierError):
            both_in.wait(30 if thread_safe else 0.1)
        return np.zeros((len(batch), 2))

    box = BlackBox(model, np.zeros((2, HEIGHT, WIDTH)), thread_safe=thread_safe)
    with ThreadPoolExecutor(2) as threads:
        list(threads.map(box.scores, [box.reference] * 2))
    assert both_in.broken != thread_safe


def test_small_effects_on_a_large_output_are_printed():
    box = BlackBox(lambda batch: 1013 + 0.5 * batch[:, 0, 0], np.zeros((1, HEIGHT, WIDTH)))
    printed = repr(shapley_values(box, np.full((HEIGHT, WIDTH), 0.56), segments=PATCHES))
    assert "1,013.000 → 1,013.280" in printed
    assert "+0.280" in printed
