"""The two torch networks for MNIST. Both take (images, 1, 28, 28) in [−1, 1] and return ten logits."""

from pathlib import Path

import numpy as np
import torch
from torch import nn

DATA = Path(__file__).parent / "data"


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
