"""Rebuilds the MNIST files in data/, with torch: `python -m whybox.datasets.mnist_training FOLDER`."""

import argparse
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn

from .mnist_networks import DATA

SHIPPED_IMAGES = 2_000
BATCH = 64
EPOCHS = 5


def untrained(key: str) -> nn.Sequential:
    if key == "dense":
        return nn.Sequential(
            nn.Flatten(), nn.Linear(784, 128), nn.ReLU(), nn.Linear(128, 64), nn.ReLU(), nn.Linear(64, 10)
        )
    # Strides in place of pooling: an explanation asks about tens of thousands of images.
    return nn.Sequential(
        nn.Conv2d(1, 12, 5, stride=2, padding=1),
        nn.ReLU(),
        nn.Conv2d(12, 24, 3, stride=2),
        nn.ReLU(),
        nn.Flatten(),
        nn.Linear(24 * 6 * 6, 48),
        nn.ReLU(),
        nn.Linear(48, 10),
    )


def save(network: nn.Module, key: str) -> None:
    """As plain half-precision arrays: small, and reading them runs no code, as unpickling would."""
    weights = {name: tensor.half().numpy() for name, tensor in network.state_dict().items()}
    np.savez_compressed(DATA / f"mnist-{key}.npz", allow_pickle=False, **weights)


def trained(key: str) -> nn.Module:
    # On the meta device nothing is initialised, so torch's global generator is left alone.
    with torch.device("meta"):
        network = untrained(key)
    with np.load(DATA / f"mnist-{key}.npz", allow_pickle=False) as saved:
        network.load_state_dict({name: torch.from_numpy(saved[name]).float() for name in saved}, assign=True)
    return network.eval()


def read_idx(folder: Path, part: str) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
    images = np.fromfile(folder / f"{part}-images-idx3-ubyte", np.uint8, offset=16).reshape(-1, 28, 28)
    return images, np.fromfile(folder / f"{part}-labels-idx1-ubyte", np.uint8, offset=8)


def tensors(images: NDArray[np.uint8], labels: NDArray[np.uint8]) -> tuple[torch.Tensor, torch.Tensor]:
    return torch.from_numpy(images[:, None] / np.float32(127.5) - 1), torch.from_numpy(labels).long()


def train(key: str, inputs: torch.Tensor, labels: torch.Tensor) -> nn.Module:
    """The dense network follows the course's recipe to the letter."""
    torch.manual_seed(0)
    network = untrained(key)
    optimizer = torch.optim.Adam(network.parameters(), 1e-3, weight_decay=0.01 if key == "dense" else 0)
    steps = EPOCHS * -(-len(inputs) // BATCH)
    schedule = None if key == "dense" else torch.optim.lr_scheduler.OneCycleLR(optimizer, 6e-3, steps)
    for _ in range(EPOCHS):
        for batch in torch.split(torch.randperm(len(inputs)), BATCH):
            optimizer.zero_grad()
            torch.autograd.backward(nn.functional.cross_entropy(network(inputs[batch]), labels[batch]))
            optimizer.step()
            if schedule:
                schedule.step()
    return network


def main() -> None:
    parser = argparse.ArgumentParser(description="Train both MNIST networks and save the shipped images.")
    parser.add_argument("folder", type=Path, help="holds MNIST's four idx files, unzipped")
    folder = parser.parse_args().folder
    # Weight decay drives unused weights into the denormal range, where arithmetic is many times slower.
    torch.set_flush_denormal(True)
    images, labels = read_idx(folder, "t10k")
    np.savez_compressed(DATA / "mnist.npz", images=images[:SHIPPED_IMAGES], labels=labels[:SHIPPED_IMAGES])
    training, (inputs, truth) = tensors(*read_idx(folder, "train")), tensors(images, labels)
    for key in ("dense", "conv"):
        save(train(key, *training), key)
        with torch.no_grad():
            right = int((trained(key)(inputs).argmax(1) == truth).sum())
        print(f"{key}: {right:,} of {len(truth):,} test images right, with the weights as saved", flush=True)


if __name__ == "__main__":
    main()
