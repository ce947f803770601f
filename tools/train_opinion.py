"""Trains the opinion's ensemble into resources/models. See docs/methods/opinion-model.md.

Beside it, three members that see BUS-BRA alone go into WORK/outside, to be tested on BrEaST.
"""

from argparse import ArgumentParser
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import torch
from augmentation import draw, inked, rescanned
from bank import DEVICE, Bank, on_device
from onnx_export import MODELS, export
from opinion_examples import answer, plain_patches, varied_patches
from opinion_network import PRETRAINED, Judge, rate_by_depth
from packed_scans import BUS_BRA, PUBLIC, read_scans
from torch import Tensor, nn
from torch.nn import functional
from training import low_precision, train

from sonocadx.imaging.opinion.crop import CLOSE
from sonocadx.imaging.opinion.embedding import EMBEDDING_MEMBERS, NAMES
from sonocadx.imaging.opinion.members import FOLDS, MEMBERS, members_without
from sonocadx.imaging.opinion.targets import TARGETS

STEPS, RATE, RATE_DECAY = 1200, 5e-4, 0.9
GROUPS = 27
"""Patients whose numbers differ by a multiple of this train the same members. A step takes one of each."""
STRENGTH = 0.8
MASK_WEIGHT = 0.5
WEIGHTS = on_device([{"pathology": 1, "category": 0.25}.get(subject, 0.15) for subject, _ in TARGETS])


class Seat(NamedTuple):
    """Says which patients a network may learn from."""

    member: int
    bus_bra_only: bool


SEATS = [Seat(member, False) for member in MEMBERS] + [Seat(member, True) for member in MEMBERS[:FOLDS]]


def errors_of(maps: Tensor, mask: Tensor, answers: Tensor, lesion: Tensor) -> Tensor:
    """Returns each patch's loss, over the answers that are known and the radiologist's outline."""
    entropy = functional.binary_cross_entropy_with_logits
    wrong = entropy(maps.float().mean((1, 2)), 0.02 + 0.96 * answers.nan_to_num(), reduction="none")
    astray = entropy(mask.float(), functional.adaptive_avg_pool2d(lesion, mask.shape[2:]), reduction="none")
    return wrong.masked_fill(answers.isnan(), 0) @ WEIGHTS + MASK_WEIGHT * astray.mean((1, 2, 3))


def train_judges(bank: Bank, work: Path, steps: int) -> nn.Module:
    """All learn side by side, so that a patch is made, and put through the frozen stages, only once."""
    judges = nn.ModuleList(Judge(work / PRETRAINED, len(TARGETS), skipped=0.08) for _ in SEATS)
    pools = [
        bank.pool(lambda labels, group=group: labels.patient % GROUPS == group) for group in range(GROUPS)
    ]
    answers = on_device([[answer(labels, *target) for target in TARGETS] for labels in bank.labels])
    in_bus_bra = on_device([labels.data_set == BUS_BRA for labels in bank.labels])

    def loss() -> Tensor:
        chosen, truths = torch.cat([draw(pool, 1) for pool in pools]), bank.truths
        layers = varied_patches(bank, chosen, truths.middles[chosen], truths.extents[chosen], CLOSE, STRENGTH)
        patches = inked(rescanned(layers.grey, STRENGTH) * layers.tissue, layers.ink, share=0.5)
        with low_precision():
            early = judges[0].early(patches)
        losses = []
        for judge, seat in zip(judges, SEATS, strict=True):
            rows = [group for group in range(GROUPS) if seat.member not in members_without(group)]
            with low_precision():
                maps, _, mask = judge.late(early[rows])
            errors = errors_of(maps, mask, answers[chosen[rows]], layers.lesion[rows])
            losses.append((errors * in_bus_bra[chosen[rows]] if seat.bus_bra_only else errors).mean())
        return torch.stack(losses).mean()

    return train(judges, loss, lambda name: rate_by_depth(name, RATE, RATE_DECAY), steps, work / "opinion.pt")


class Member(nn.Module):
    """Gives the maps of log odds, and this member's part of the embedding."""

    def __init__(self, judge: Judge) -> None:
        super().__init__()
        self.judge, self.projection = judge, nn.Linear(judge.answers.in_features, len(NAMES))
        nn.init.zeros_(self.projection.weight)
        nn.init.zeros_(self.projection.bias)

    def forward(self, patch: Tensor) -> tuple[Tensor, Tensor]:
        maps, features, _ = self.judge(patch)
        return maps, self.projection(features)


@torch.no_grad()
def fit_embedding(members: Sequence[Member], bank: Bank) -> None:
    """Makes the members' parts add up to the first principal components of all their features."""
    batches = torch.arange(0, len(bank.labels), 2, device=DEVICE).split(32)
    patches = [plain_patches(bank, chosen, CLOSE).grey for chosen in batches]
    with low_precision():
        early = [members[0].judge.early(batch) for batch in patches]
        features = [
            torch.cat([member.judge.late(maps)[1] for maps in early]).float().cpu() for member in members
        ]
    joined = torch.cat(features, 1)
    _, sizes, axes = torch.linalg.svd(joined - joined.mean(0), full_matrices=False)
    weights = axes[: len(NAMES)] * len(joined) ** 0.5 / sizes[: len(NAMES), None]
    for member, own, part in zip(members, features, weights.chunk(len(members), 1), strict=True):
        member.projection.weight.copy_(part)
        member.projection.bias.copy_(-part @ own.mean(0))


def write_members(judges: nn.Module, bank: Bank, out: Path, outside: Path) -> None:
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
    write_members(
        train_judges(bank, options.work, options.steps), bank, options.out, options.work / "outside"
    )


if __name__ == "__main__":
    main()
