"""Trains the gate, which tells a B-mode breast scan from other pictures, into resources/models."""

from argparse import ArgumentParser
from pathlib import Path

import torch
from augmentation import Throw, draw, inked, rescanned
from bank import Bank
from not_breast import made_up_pictures
from onnx_export import MODELS, export
from opinion_examples import varied_patches
from opinion_network import ATTO, Judge
from packed_scans import BUS_BRA, NOT_BREAST, read_scans
from torch import Tensor, nn
from torch.nn import functional
from training import Lesson, low_precision, train

from sonocadx.imaging.opinion.crop import WIDE

STEPS = 1000
BREASTS, OTHERS = 20, 6
"""A batch holds this many breast scans, and this many each of real and of made-up other pictures."""
MADE_UP = "fan", "drawing"


class Gate(nn.Module):
    """Gives the log odds that a patch shows a breast."""

    def __init__(self, work: Path) -> None:
        super().__init__()
        self.judge = Judge(ATTO, work, questions=1, stages=(1, 2))
        self.judge.outliner.requires_grad_(False)

    def forward(self, patch: Tensor) -> Tensor:
        return self.judge(patch).maps.mean((1, 2, 3))


def train_gate(bank: Bank, work: Path, steps: int) -> nn.Module:
    gate = Gate(work)
    breasts = bank.pool(lambda labels: labels.data_set != NOT_BREAST)
    real = bank.pool(lambda labels: labels.data_set == NOT_BREAST and labels.name not in MADE_UP)
    made_up = bank.pool(lambda labels: labels.name in MADE_UP)

    def loss() -> Tensor:
        lesions, others = draw(breasts, BREASTS), torch.cat([draw(real, OTHERS), draw(made_up, OTHERS)])
        # The other pictures are clicked anywhere, and give an outline of any size.
        shapes = bank.shapes[others]
        middles = torch.cat(
            [bank.truths.middles[lesions], shapes * Throw(len(others), 2).uniform(0.15, 0.85)]
        )
        extents = torch.cat([bank.truths.extents[lesions], shapes * Throw(len(others), 1).uniform(0.03, 0.6)])
        layers = varied_patches(bank, torch.cat([lesions, others]), middles, extents, WIDE, strength=1.5)
        patches = inked(rescanned(layers.grey, strength=1.3) * layers.tissue, layers.ink, share=0.5)
        with low_precision():
            logits = gate(patches)
        truth = torch.cat([torch.ones_like(lesions), torch.zeros_like(others)])
        return functional.binary_cross_entropy_with_logits(logits.float(), 0.005 + 0.99 * truth)

    return train([Lesson(gate, loss, gate.judge.rate_of, work / "gate.pt")], steps)[0]


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, help="the folder that pack_scans.py filled")
    parser.add_argument("--steps", type=int, default=STEPS)
    parser.add_argument("--out", type=Path, default=MODELS, help="a folder for the ONNX file")
    options = parser.parse_args()
    torch.manual_seed(0)
    scans = read_scans(options.work)
    bank = Bank([*scans, *made_up_pictures([scan for scan in scans if scan.labels.data_set == BUS_BRA])])
    gate = train_gate(bank, options.work, options.steps)
    export(gate, torch.zeros(1, 1, WIDE.cells, WIDE.cells), ["breast"], options.out / "opinion-gate.onnx")


if __name__ == "__main__":
    main()
