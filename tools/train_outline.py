"""Trains release 0.1.0's outline networks further, on both public data sets, into resources/models.

Each member leaves out a fifth of the patients, as it did then. See docs/methods/outline-model.md.
"""

import math
from argparse import ArgumentParser
from pathlib import Path

import numpy as np
import torch
from augmentation import draw
from bank import Bank, on_device
from onnx_export import MODELS, export, loaded
from outline_examples import outline_examples
from outline_network import Member, Trunk, WholeMember
from packed_scans import PUBLIC, SIMULATED, read_scans
from torch import Tensor
from torch.nn import functional
from training import Lesson, low_precision, train

from sonocadx.imaging.segmentation.learned import MEMBERS, fold_of
from sonocadx.imaging.segmentation.patch import CELLS, WIDTHS

STEPS = 5000
REAL, MADE_UP = 30, 2
"""A step has this many patches of real and of simulated scans."""
TRUNK_SHARE = 0.3
WEIGHT_RATE, BIAS_RATE = 0.007, 0.001
"""The first is a share of each layer's typical weight, since no layer is normalised."""
AREAS = on_device(np.outer(WIDTHS, WIDTHS))
BLUR = on_device(np.tril(np.triu(np.ones((CELLS, CELLS)), -6), 6) / 13)


def loss_of(logits: Tensor, truth: Tensor) -> Tensor:
    """Adds Dice by area to a cross-entropy that counts most at the margin, and there at spicules."""
    chances = logits.sigmoid()
    shared, both = ((maps * AREAS).sum((1, 2, 3)) for maps in (chances * truth, chances + truth))
    around = BLUR @ truth @ BLUR
    entropy = functional.binary_cross_entropy_with_logits(logits, truth, 1 + 8 * (around - truth).abs())
    return 1 - (2 * shared / (both + 1e-6)).mean() + entropy


def lesson_of(bank: Bank, fold: int, start: Path, work: Path) -> Lesson:
    network = WholeMember(
        loaded(Trunk(), start / "outline-trunk.onnx"), loaded(Member(), start / f"outline-member-{fold}.onnx")
    )
    real = bank.pool(lambda labels: labels.data_set in PUBLIC and fold_of(labels.patient) != fold)
    simulated = bank.pool(lambda labels: labels.data_set == SIMULATED)

    def loss() -> Tensor:
        patches, truth = outline_examples(bank, torch.cat([draw(real, REAL), draw(simulated, MADE_UP)]))
        with low_precision():
            logits = network(patches.contiguous(memory_format=torch.channels_last))
        return loss_of(logits.float(), truth)

    def rate_of(name: str) -> float:
        weights = network.get_parameter(name).detach()
        rate = WEIGHT_RATE * weights.std().item() if weights.ndim > 1 else BIAS_RATE
        # Layers with the same rate are stepped together.
        return 2.0 ** round(math.log2(rate * (TRUNK_SHARE if name.startswith("trunk") else 1)))

    return Lesson(network, loss, rate_of, work / f"outline-{fold}.pt")


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, help="the folder that pack_scans.py filled")
    parser.add_argument("start", type=Path, help="the folder resources/models of release 0.1.0")
    parser.add_argument("--steps", type=int, default=STEPS)
    parser.add_argument("--out", type=Path, default=MODELS, help="a folder for the ONNX files")
    options = parser.parse_args()
    torch.manual_seed(0)
    bank = Bank(read_scans(options.work))
    lessons = [lesson_of(bank, fold, options.start, options.work) for fold in MEMBERS]
    for fold, member in enumerate(train(lessons, options.steps)):
        patch = torch.zeros(1, 2, CELLS, CELLS)
        export(member, patch, ["logits"], options.out / f"outline-member-{fold}.onnx")


if __name__ == "__main__":
    main()
