"""whybox on images beside shap's KernelExplainer and the lime package, on the MNIST preset.

Shapley   the first five test digits, as background and as the images explained; 784 pixels; ten logits.
          shap runs with `l1_reg=False` and 10,000 coalitions. Error is the distance from a reference over
          the reference's length. The reference is a plain mean over orderings, written here, which shares
          no code with either tool; its own small error is measured and taken out. whybox's budget rises
          until its error is no more than shap's.
LIME      the same superpixels, samples, fill and model, every weight kept. The package is run with its
          default batches of 10 and with batches of 1,000; the ratio is against the faster.

Exactness a linear model on the same five digits, against slope × (pixel − its background mean).

Every tool calls the same torch module, on one thread.
"""

import argparse
import io
import time
from contextlib import redirect_stderr
from pathlib import Path

import numpy as np
import shap
import torch
from lime.lime_image import LimeImageExplainer
from threadpoolctl import threadpool_limits

import whybox
from whybox.datasets.mnist import mnist
from whybox.datasets.mnist_training import read_idx, tensors, trained
from whybox.explainers.images import Segments

BUDGETS = (*range(2_500, 8_000, 250), *range(8_000, 50_001, 2_000))


def timed(work, repeats=1):
    """The result, and the median seconds of processor time."""
    seconds = []
    for _ in range(repeats):
        start = time.process_time()
        result = work()
        seconds.append(time.process_time() - start)
    return result, float(np.median(seconds))


def logits(network, images):
    with torch.no_grad():
        return network(torch.as_tensor(images, dtype=torch.float32).reshape(-1, 1, 28, 28)).numpy()


def by_orderings(network, image, background, pairs, rng):
    """Shapley values (784, 10) by the definition: the mean gain as pixels join in a random order."""
    values = np.zeros((784, 10))
    for row in background:
        players = np.flatnonzero(row != image)
        steps = np.arange(len(players) + 1)[:, None]
        for _ in range(pairs if len(players) else 0):
            order = rng.permutation(players)
            for each in (order, order[::-1]):
                joins = np.zeros(784, dtype=int)
                joins[each] = steps[1:, 0]
                values[each] += np.diff(logits(network, np.where(joins <= steps, image, row)), axis=0)
    return values / (2 * pairs * len(background))


def shapley_table(count, pairs):
    network, five = trained("dense"), mnist().box.images[:5].copy()
    box, flat = whybox.BlackBox(network, five), five.reshape(5, -1)
    explainer = shap.KernelExplainer(lambda rows: logits(network, rows), flat)
    print(
        "| Digit | shap error | shap s | whybox error | whybox rows | whybox s "
        "| Sooner | Error at 50,000 rows |"
    )
    print("|---|---|---|---|---|---|---|---|")
    totals, matched = np.zeros(2), True
    for number in range(count):
        halves = [by_orderings(network, flat[number], flat, pairs, np.random.default_rng(n)) for n in (1, 2)]
        reference, noise = np.mean(halves, axis=0), np.square(halves[0] - halves[1]).sum() / 4

        def error(values, reference=reference, noise=noise):
            return np.sqrt(max(np.square(values - reference).sum() - noise, 0)) / np.linalg.norm(reference)

        def ours(budget, image=five[number]):
            results = whybox.shapley_values_by_class(box, image, five, budget)
            return np.column_stack([result.values for result in results.values()])

        np.random.seed(0)  # noqa: NPY002 (shap draws from the global generator)
        theirs, their_seconds = timed(
            lambda row=flat[number]: explainer.shap_values(row, nsamples=10_000, l1_reg=False, silent=True)
        )
        budget = next((each for each in BUDGETS if error(ours(each)) <= error(theirs)), BUDGETS[-1])
        values, seconds = timed(lambda budget=budget: ours(budget), 3)
        totals += their_seconds, seconds
        matched &= error(values) <= error(theirs)
        print(
            f"| {number} | {error(theirs):.2%} | {their_seconds:.2f} | {error(values):.2%} | {budget:,} | "
            f"{seconds:.3f} | {their_seconds / seconds:.1f}× | {error(ours(50_000)):.2%} |",
            flush=True,
        )
    print(f"| All | | {totals[0]:.2f} | | | {totals[1]:.3f} | {totals[0] / totals[1]:.1f}× | |\n")
    sooner = totals[0] / totals[1]
    return verdict(matched and sooner >= 10, f"shap's accuracy at least 10× sooner: {sooner:.1f}×")


def lime_row(model, samples, count):
    network = torch.nn.Sequential(trained(model), torch.nn.Softmax(1))
    box = whybox.BlackBox(network, mnist().box.images)
    seconds, agreement = np.zeros(3), []
    for image in box.images[:count]:
        labels = Segments.of(box, image.ravel(), None).labels
        ours, own = timed(
            lambda image=image, labels=labels: whybox.fit_lime(
                box, image, samples=samples, segments=labels, fill=-1
            ),
            3,
        )

        def package(batch, image=image, labels=labels, label=ours.target.index):
            explanation = LimeImageExplainer(feature_selection="none", random_state=0).explain_instance(
                image[0],
                # The package turns a grey image into three equal channels.
                lambda images: logits(network, images[..., 0]),
                labels=[label],
                top_labels=None,
                hide_color=-1,
                num_samples=samples,
                batch_size=batch,
                segmentation_fn=lambda _: labels,
            )
            return [weight for _, weight in sorted(explanation.local_exp[label])]

        with redirect_stderr(io.StringIO()):  # The package draws progress bars.
            (theirs, default), (_, batched) = timed(lambda: package(10)), timed(lambda: package(1_000))
        seconds += own, default, batched
        agreement.append(np.corrcoef(ours.weights, theirs)[0, 1])
    own, default, batched = 1000 * seconds / count
    print(
        f"| {model} | {samples:,} | {default:.0f} | {batched:.0f} | {own:.1f} | "
        f"{min(default, batched) / own:.1f}× | {np.mean(agreement):.3f} |",
        flush=True,
    )
    return min(default, batched) / own


def lime_table(count):
    print("| Network | Samples | lime ms | lime ms, large batches | whybox ms | Faster | Correlation |")
    print("|---|---|---|---|---|---|---|")
    least = min(lime_row(model, samples, count) for model in ("dense", "conv") for samples in (1_000, 4_096))
    print()
    return verdict(least >= 2, f"image LIME at least 2× faster than lime: {least:.1f}× at the least")


def exactness():
    five = mnist().box.images[:5].astype(float)
    slopes = np.random.default_rng(0).normal(size=784)
    box = whybox.BlackBox(lambda images: images.reshape(-1, 784) @ slopes, five)
    expected = slopes * (five[0] - five.mean(axis=0)).ravel()
    error = np.abs(whybox.shapley_values(box, five[0]).values - expected).max()
    return verdict(error < 1e-8, f"a linear model's pixel values are exact: largest error {error:.0e}")


def accuracy(folder, model, least):
    images, labels = tensors(*read_idx(folder, "t10k"))
    right = np.mean(logits(trained(model), images).argmax(axis=1) == labels.numpy())
    return verdict(right >= least, f"the {model} network gets {least:.0%} of the test set right: {right:.2%}")


def verdict(met, words):
    return f"- {'Met' if met else 'MISSED'}: {words}"


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--images", type=int, default=5, choices=range(1, 6), help="digits to explain")
    parser.add_argument(
        "--pairs", type=int, default=100, help="pairs of orderings in each half of the reference"
    )
    parser.add_argument("--only", choices=["shap", "lime"])
    parser.add_argument("--mnist", type=Path, help="a folder of MNIST's idx files, to score the networks")
    given = parser.parse_args()
    torch.set_num_threads(1)
    with threadpool_limits(1):
        verdicts = []
        if given.only != "lime":
            verdicts += [shapley_table(given.images, given.pairs), exactness()]
        if given.only != "shap":
            verdicts.append(lime_table(given.images))
        if given.mnist:
            verdicts += [accuracy(given.mnist, "dense", 0.92), accuracy(given.mnist, "conv", 0.98)]
    print(*verdicts, sep="\n")


if __name__ == "__main__":
    main()
