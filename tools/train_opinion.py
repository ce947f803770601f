"""Trains the opinion's ensemble into resources/models. See docs/methods/opinion-model.md.

Beside it, three members that see BUS-BRA alone go into WORK/outside, to be tested on BrEaST.
"""

from argparse import ArgumentParser
from collections.abc import Sequence
from pathlib import Path

import torch
from bank import DEVICE, Bank
from onnx_export import MODELS, export
from opinion_examples import plain_patches
from opinion_lessons import Seat, lesson_of
from opinion_network import Judge
from packed_scans import PUBLIC, read_scans
from torch import Tensor, nn
from training import low_precision, train

from sonocadx.imaging.opinion.crop import CLOSE
from sonocadx.imaging.opinion.embedding import EMBEDDING_MEMBERS, NAMES
from sonocadx.imaging.opinion.members import FOLDS, MEMBERS

STEPS = 1800
SEATS = [Seat(member, False) for member in MEMBERS] + [Seat(member, True) for member in MEMBERS[:FOLDS]]


class Member(nn.Module):
    """Gives the maps of log odds, and this member's part of the embedding."""

    def __init__(self, judge: Judge) -> None:
        super().__init__()
        self.judge, self.projection = judge, nn.Linear(judge.width, len(NAMES))
        nn.init.zeros_(self.projection.weight)
        nn.init.zeros_(self.projection.bias)

    def forward(self, patch: Tensor) -> tuple[Tensor, Tensor]:
        maps, features, _ = self.judge(patch)
        return maps, self.projection(features.mean((1, 2)))


@torch.no_grad()
def fit_embedding(members: Sequence[Member], bank: Bank) -> None:
    """Makes the members' parts add up to the first principal components of all their features."""
    batches = torch.arange(len(bank.labels), device=DEVICE).split(64)
    patches = [plain_patches(bank, chosen, CLOSE).grey for chosen in batches]
    with low_precision():
        features = [
            torch.cat([member.judge(batch).features.float().mean((1, 2)) for batch in patches]).cpu()
            for member in members
        ]
    joined = torch.cat(features, 1)
    _, sizes, axes = torch.linalg.svd(joined - joined.mean(0), full_matrices=False)
    weights = axes[: len(NAMES)] * len(joined) ** 0.5 / sizes[: len(NAMES), None]
    parts = weights.split([member.judge.width for member in members], 1)
    for member, own, part in zip(members, features, parts, strict=True):
        member.projection.weight.copy_(part)
        member.projection.bias.copy_(-part @ own.mean(0))


def write_members(judges: Sequence[Judge], bank: Bank, out: Path, outside: Path) -> None:
    members = [Member(judge) for judge in judges]
    fit_embedding([members[index] for index in EMBEDDING_MEMBERS], bank)
    for member, seat in zip(members, SEATS, strict=True):
        path = (outside if seat.bus_bra_only else out) / f"opinion-member-{seat.member}.onnx"
        export(member, torch.zeros(1, 1, CLOSE.cells, CLOSE.cells), ["maps", "embedding"], path)


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, help="the folder that pack_scans.py filled")
    parser.add_argument("--steps", type=int, default=STEPS)
    parser.add_argument("--out", type=Path, default=MODELS, help="a folder for the ONNX files")
    options = parser.parse_args()
    torch.manual_seed(0)
    bank = Bank([scan for scan in read_scans(options.work) if scan.labels.data_set in PUBLIC])
    judges = train([lesson_of(bank, seat, options.work) for seat in SEATS], options.steps)
    write_members(judges, bank, options.out, options.work / "outside")


if __name__ == "__main__":
    main()
