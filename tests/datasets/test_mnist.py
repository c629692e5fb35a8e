"""The shipped digits and networks, and drawings made to look like them."""

import numpy as np
import pytest
from scipy.ndimage import center_of_mass

from whybox import InputError
from whybox.datasets.image_scenario import ImageScenario
from whybox.datasets.mnist import MNIST_MODELS, mnist, scaled
from whybox.datasets.mnist_drawing import Stroke, draw_digit, parse_strokes

DIGITS = {
    0: [(32, 10), (22, 20), (20, 42), (30, 54), (42, 44), (44, 20), (32, 10)],
    1: [(34, 10), (30, 54)],
    2: [(18, 18), (30, 10), (42, 18), (36, 36), (18, 52), (48, 50)],
    3: [(20, 12), (40, 12), (42, 22), (28, 30), (44, 38), (40, 52), (18, 52)],
    7: [(16, 14), (46, 14), (28, 56)],
}


def drawn(points, scale=1.0, shift=0):
    return draw_digit((Stroke(False, tuple((int(x * scale) + shift, int(y * scale)) for x, y in points)),))


def test_the_digits_are_the_first_of_the_test_set():
    digits = mnist()
    assert digits.box.images.shape == (2_000, 1, 28, 28)
    assert (digits.box.images.min(), digits.box.images.max()) == (-1, 1)
    assert digits.truth[:10].tolist() == [7, 2, 1, 0, 4, 1, 4, 9, 5, 9]


# The first 2,000 test digits are harder than the rest; benchmarks/bench_images.py can score all 10,000.
@pytest.mark.parametrize(("model", "least"), [("dense", 0.9), ("conv", 0.98)])
def test_the_shipped_networks_are_accurate(model, least):
    assert np.mean(mnist(model).predicted == mnist(model).truth) >= least


@pytest.mark.parametrize("model", MNIST_MODELS)
def test_numpy_answers_as_the_torch_network_that_was_trained(model):
    torch = pytest.importorskip("torch")
    from whybox.datasets.mnist_training import trained

    box = mnist(model).box
    expected = trained(model)(torch.tensor(box.images[:600])).detach().numpy()
    np.testing.assert_allclose(box.scores(box.reference[:600]), expected, atol=1e-4)
    np.testing.assert_allclose(box.scores(box.reference[:1]), expected[:1], atol=1e-4)


@pytest.mark.parametrize(("scale", "shift"), [(1, 0), (0.6, 0), (0.6, 30)])
@pytest.mark.parametrize("label", DIGITS)
def test_a_drawing_anywhere_is_framed_as_mnist_is_and_read_right(label, scale, shift):
    digit = drawn(DIGITS[label], scale, shift)
    assert max(np.ptp(places) + 1 for places in np.nonzero(digit)) == 20
    assert center_of_mass(digit) == pytest.approx((14, 14), abs=0.51)
    assert mnist("conv").box.decisions(scaled(digit).reshape(1, -1)) == [label]


def test_mnists_own_digits_are_centred_there():
    centres = [center_of_mass(image[0] + 1) for image in mnist().box.images[:100]]
    np.testing.assert_allclose(centres, 14, atol=0.51)


def test_strokes_are_read_and_the_eraser_takes_them_back():
    strokes = parse_strokes(".AB_a*AB_a")
    assert strokes == (Stroke(False, ((0, 1), (63, 26))), Stroke(True, ((0, 1), (63, 26))))
    assert draw_digit(strokes[:1]).any()
    assert not draw_digit(strokes).any()


@pytest.mark.parametrize("text", ["AB", ".A", ".", ".é1", "." + "AB" * 2_000])
def test_other_text_is_not_strokes(text):
    with pytest.raises(ValueError, match="must be strokes"):
        parse_strokes(text)


def test_own_labels_are_names_or_positions():
    def fitted(labels):
        images = np.zeros((3, 5, 5))
        return ImageScenario.fitted(lambda batch: batch[:, 0, :2], images, labels, class_names=["cat", "dog"])

    assert fitted(["dog", "cat", "dog"]).truth.tolist() == fitted([1, 0, 1]).truth.tolist() == [1, 0, 1]
    with pytest.raises(InputError, match="no class 'cow'"):
        fitted(["dog", "cow", "dog"])
    with pytest.raises(InputError, match="as many labels"):
        fitted([0])
