"""Says what one of the opinion's networks learns from, and how its errors count."""

from pathlib import Path
from typing import NamedTuple

from augmentation import draw, inked, rescanned
from bank import Bank, on_device
from opinion_examples import answer, varied_patches
from opinion_network import ATTO, EFFICIENT, Backbone, Judge
from packed_scans import BUS_BRA, PUBLIC, Labels
from torch import Tensor
from torch.nn import functional
from training import Lesson, low_precision

from sonocadx.imaging.opinion.crop import CLOSE
from sonocadx.imaging.opinion.members import FOLDS, members_without
from sonocadx.imaging.opinion.targets import TARGETS

BATCH = 32
MASK_WEIGHT = 0.5
WEIGHTS = on_device([{"pathology": 1, "category": 0.25}.get(subject, 0.15) for subject, _ in TARGETS])

entropy = functional.binary_cross_entropy_with_logits


class Seat(NamedTuple):
    """Says which patients a network may learn from."""

    member: int
    bus_bra_only: bool

    @property
    def name(self) -> str:
        return f"{self.member}-outside" if self.bus_bra_only else str(self.member)

    @property
    def backbone(self) -> Backbone:
        """A third of the members are of another design, whose errors differ."""
        return EFFICIENT if self.member % FOLDS == 1 else ATTO

    def allows(self, labels: Labels) -> bool:
        data_sets = (BUS_BRA,) if self.bus_bra_only else PUBLIC
        return labels.data_set in data_sets and self.member not in members_without(labels.patient)


def lesson_of(bank: Bank, seat: Seat, work: Path) -> Lesson:
    judge = Judge(seat.backbone, work, len(TARGETS))
    pool, truths = bank.pool(seat.allows), bank.truths
    answers = on_device([[answer(labels, *target) for target in TARGETS] for labels in bank.labels])

    def loss() -> Tensor:
        chosen = draw(pool, BATCH)
        layers = varied_patches(bank, chosen, truths.middles[chosen], truths.extents[chosen], CLOSE)
        patches = inked(rescanned(layers.grey) * layers.tissue, layers.ink, share=0.5)
        with low_precision():
            maps, _, mask = judge(patches)
        wrong = _errors(maps.float().mean((1, 2)), answers[chosen]).mean()
        lesion = functional.adaptive_avg_pool2d(layers.lesion, mask.shape[2:])
        return wrong + MASK_WEIGHT * entropy(mask.float(), lesion)

    return Lesson(judge, loss, judge.rate_of, work / f"opinion-{seat.name}.pt")


def _errors(logits: Tensor, answers: Tensor) -> Tensor:
    """Returns each patch's loss, over the answers that are known."""
    wrong = entropy(logits, 0.02 + 0.96 * answers.nan_to_num(), reduction="none")
    return wrong.masked_fill(answers.isnan(), 0) @ WEIGHTS
