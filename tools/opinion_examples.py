"""Makes the opinion's training patches, and the answers that go with them."""

import math

import torch
from augmentation import Throw, blur_widths, cut_box, moved, places, waves
from bank import DEVICE, Bank, Layers
from packed_scans import BUS_BRA, Labels
from torch import Tensor

from sonocadx.imaging.opinion.crop import Framing

SPARE = 16
"""A patch is read with this many more cells on each side, to be tilted and bent."""


def answer(labels: Labels, subject: str, term: str) -> float:
    """Returns 1 for yes, 0 for no, and NaN where the data set does not say."""
    if subject == "pathology":
        return labels.malignant
    if subject == "category":
        return labels.category >= term
    if subject == "histology":
        return labels.histology == term if labels.data_set == BUS_BRA else math.nan
    return term in labels.descriptors[subject] if labels.descriptors else math.nan


def plain_patches(bank: Bank, chosen: Tensor, framing: Framing) -> Layers:
    """Returns the patches that the product would cut."""
    shapes = bank.shapes[chosen]
    side = (
        framing.lesion_share * bank.truths.extents[chosen].amax(1)
        + framing.picture_share * shapes.prod(1).sqrt()
    )
    box = torch.stack([torch.zeros_like(shapes), shapes], 2)
    centres, widths = _cells(bank.truths.middles[chosen], side[:, None].expand(-1, 2), framing, spare=0)
    return bank.read(chosen, centres, widths, box)


def varied_patches(
    bank: Bank, chosen: Tensor, middles: Tensor, extents: Tensor, framing: Framing, strength: float = 1
) -> Layers:
    """Returns patches of another size, place, aspect and tilt, around outlines of these extents."""
    throw, pairs = Throw(len(chosen), 1), Throw(len(chosen), 2)
    box = cut_box(bank.shapes[chosen], bank.truths, chosen, share=0.15)
    picture = bank.shapes[chosen].prod(1, keepdim=True).sqrt() * throw.normal(0.1, 0.3).exp()
    side = framing.lesion_share * extents.amax(1, keepdim=True) + framing.picture_share * picture
    sides = side * throw.factor(0.1 * strength) * pairs.factor(0.06 * strength)
    centres, widths = _cells(middles + sides * pairs.normal(0, 0.04 * strength), sides, framing, SPARE)
    layers = bank.read(chosen, centres, blur_widths(widths), box)

    throw, (down, across) = Throw(len(chosen), 1, 1, 1), places(framing.cells)
    like = layers.grey[..., : framing.cells, : framing.cells]
    warped = throw.chance(0.7) * strength
    rise, lean = warped * throw.normal(0, 0.15), warped * throw.normal(0, 0.07)
    bend = warped * throw.uniform(0, 0.015 * framing.cells)
    return moved(
        layers,
        down + rise * across + bend * waves(like, 4, 4),
        across + lean * down + bend * waves(like, 4, 4),
    )


def _cells(middles: Tensor, sides: Tensor, framing: Framing, spare: int) -> tuple[Tensor, Tensor]:
    offsets = (torch.arange(-spare, framing.cells + spare, device=DEVICE) + 0.5) / framing.cells - 0.5
    offsets = torch.stack([offsets + framing.drop, offsets])
    centres = middles[..., None] + sides[..., None] * offsets
    return centres, (sides / framing.cells)[..., None].expand_as(centres)
