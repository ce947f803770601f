"""Trains release 0.1.0's outline networks further, on both public data sets, into resources/models.

Each member leaves out a fifth of the patients, as it did then. See docs/methods/outline-model.md.
"""

from argparse import ArgumentParser
from pathlib import Path

import numpy as np
import torch
from augmentation import draw
from bank import DEVICE, Bank, on_device
from onnx_export import MODELS, export, loaded
from outline_examples import outline_examples
from outline_network import Member, Trunk, WholeMember
from packed_scans import PUBLIC, SIMULATED, read_scans
from torch import Tensor, nn
from torch.nn import functional
from training import low_precision, train

from sonocadx.imaging.segmentation.learned import MEMBERS, fold_of
from sonocadx.imaging.segmentation.patch import CELLS, WIDTHS

STEPS = 600
PER_FOLD = 3
"""A step has this many patches from each fold, and one from the simulated scans."""
WEIGHT_RATE, BIAS_RATE = 0.007, 0.002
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


def train_members(trunk: nn.Module, members: nn.ModuleList, work: Path, steps: int) -> nn.Module:
    """All members learn side by side, so that a patch is made, and put through the trunk, only once."""
    bank = Bank(read_scans(work))
    folds = [
        bank.pool(lambda labels, fold=fold: labels.data_set in PUBLIC and fold_of(labels.patient) == fold)
        for fold in MEMBERS
    ]
    simulated = bank.pool(lambda labels: labels.data_set == SIMULATED)
    fold_by_row = torch.arange(PER_FOLD * len(folds) + 1, device=DEVICE) // PER_FOLD

    def loss() -> Tensor:
        chosen = torch.cat([*(draw(fold, PER_FOLD) for fold in folds), draw(simulated, 1)])
        patches, truth = outline_examples(bank, chosen)
        with low_precision():
            inputs = patches, *trunk(patches)
        losses = []
        for fold, member in enumerate(members):
            allowed = fold_by_row != fold
            with low_precision():
                logits = member(
                    *(maps[allowed].contiguous(memory_format=torch.channels_last) for maps in inputs)
                )
            losses.append(loss_of(logits.float(), truth[allowed]))
        return torch.stack(losses).mean()

    def rate_of(name: str) -> float:
        weights = members.get_parameter(name).detach()
        return WEIGHT_RATE * weights.std().item() if weights.ndim > 1 else BIAS_RATE

    trunk.to(DEVICE, memory_format=torch.channels_last)
    return train(members, loss, rate_of, steps, work / "outline.pt")


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, help="the folder that pack_scans.py filled")
    parser.add_argument("start", type=Path, help="the folder resources/models of release 0.1.0")
    parser.add_argument("--steps", type=int, default=STEPS)
    parser.add_argument("--out", type=Path, default=MODELS, help="a folder for the ONNX files")
    options = parser.parse_args()
    trunk = loaded(Trunk(), options.start / "outline-trunk.onnx")
    members = nn.ModuleList(
        loaded(Member(), options.start / f"outline-member-{fold}.onnx") for fold in MEMBERS
    )
    for fold, member in enumerate(train_members(trunk, members, options.work, options.steps)):
        patch = torch.zeros(1, 2, CELLS, CELLS)
        export(WholeMember(trunk, member), patch, ["logits"], options.out / f"outline-member-{fold}.onnx")


if __name__ == "__main__":
    main()
