"""Makes the outline's training patches: each lesion as another scanner and another click might give it."""

import math

import torch
from augmentation import Throw, blur_widths, cut_box, inked, moved, places, rescanned, smoothed, waves
from bank import DEVICE, Bank, Layers, inside, on_device
from torch import Tensor
from torch.nn import functional

from sonocadx.imaging.segmentation import patch
from sonocadx.imaging.segmentation.patch import CELLS, LEAST_RADIUS, STRETCH

FIRST_LOOK_SHARE = 0.25
CAREFUL_CLICK, QUICK_CLICK = 0.15, 0.55
"""The SD of a click from the centroid, in radii of the largest circle inside the lesion."""
OFFSETS, WIDTHS, FIRST_RADII = map(on_device, (patch.OFFSETS, patch.WIDTHS, patch.FIRST_RADII))


def outline_examples(bank: Bank, chosen: Tensor) -> tuple[Tensor, Tensor]:
    """Returns the network's input for one click on each scan, and the share of each cell in the lesion."""
    batch = len(chosen)
    box = cut_box(bank.shapes[chosen], bank.truths, chosen, share=0.3)
    rim = Throw(batch, 2, 2).uniform(0, 120) * Throw(batch, 1, 1).chance(0.15)
    framed = torch.stack([box[..., 0] - rim[..., 0], box[..., 1] + rim[..., 1]], 2)
    click, radii = _look(bank, chosen, framed)
    centres, widths = click[..., None] + OFFSETS * radii[..., None], WIDTHS * radii[..., None]
    layers = bank.read(chosen, centres, blur_widths(widths), box)
    # A black frame passes for tissue, as it does in a picture file.
    layers = _deformed(layers._replace(tissue=inside(centres, framed)))
    grey = inked(rescanned(_with_other_echoes(layers.grey, layers.lesion)), layers.ink, share=0.25)
    return _standardised(255 * grey, layers.tissue), layers.lesion * layers.tissue


def _look(bank: Bank, chosen: Tensor, box: Tensor) -> tuple[Tensor, Tensor]:
    """Returns a click and the radii of a patch, as the product's Patch would set them."""
    throw, truths = Throw(len(chosen), 1), bank.truths
    deviation = CAREFUL_CLICK + (QUICK_CLICK - CAREFUL_CLICK) * throw.chance(0.5)
    miss = (deviation * throw.normal(0, 1)).clamp(-1.2, 1.2) * truths.inscribed[chosen]
    angle = throw.uniform(0, 2 * math.pi)
    offset = miss * torch.cat([angle.sin(), angle.cos()], 1)
    lengths = (2 * torch.hypot(truths.deviations[chosen], offset)).clamp(min=LEAST_RADIUS)
    fitted = lengths**STRETCH * lengths.prod(1, keepdim=True).sqrt() ** (1 - STRETCH)
    first = FIRST_RADII * (box[..., 1] - box[..., 0]).prod(1, keepdim=True).sqrt()
    radii = torch.lerp(fitted, first * throw.uniform(0.45, 1.3), throw.chance(FIRST_LOOK_SHARE))
    # Were the patch always the lesion's size, the network would repeat its first guess and never mend it.
    error = throw.normal(-0.05, 0.24).exp() * Throw(len(chosen), 2).factor(0.12)
    return truths.centroids[chosen] + offset, radii * error


def _deformed(layers: Layers) -> Layers:
    """Tilts and bends the patches, and draws some out into spicules, which few real outlines show."""
    throw, (down, across) = Throw(len(layers.grey), 1, 1, 1), places(CELLS)
    corners = torch.randn(len(layers.grey), 1, 26, device=DEVICE)
    heights = functional.interpolate(corners, 360, mode="linear")[:, 0]
    degrees = (torch.atan2(down, across).rad2deg().long() + 180) % 360
    spikes = (heights[:, degrees][:, None] * throw.uniform(0.04, 0.14)).clamp(-0.3, 0.2)
    stretch = 1 + throw.chance(0.15) * spikes * (-((torch.hypot(down, across) / 55) ** 4)).exp()
    bend = throw.chance(0.5) * throw.uniform(0, 2.8)
    # A shear tilts the lesion and the layers, and leaves shadows running along the beam.
    rise = throw.chance(0.5) * throw.normal(0, 0.16)
    return moved(
        layers,
        down * stretch + rise * across + bend * waves(layers.grey, 7, 7),
        across * stretch + bend * waves(layers.grey, 7, 7),
    )


def _with_other_echoes(grey: Tensor, lesion: Tensor) -> Tensor:
    """Changes the echo of some lesions, and gives others pockets of fluid, a shadow or enhancement."""
    throw = Throw(len(grey), 1, 1, 1)
    echo = throw.chance(0.25) * throw.normal(-0.05, 0.33) * smoothed(lesion, 7)
    fluid = throw.chance(0.07) * throw.uniform(0.5, 0.95) * (3 * waves(grey, 11, 11) - 2).clamp(0, 1)
    path = lesion.cumsum(2)
    behind = (
        throw.chance(0.25) * throw.normal(-0.2, 0.45) * (path / (path.amax((2, 3), keepdim=True) + 1)) ** 2
    )
    return grey * (echo + behind).exp() * (1 - fluid * lesion)


def _standardised(grey: Tensor, tissue: Tensor) -> Tensor:
    """This is the product's `network_input`, for a batch."""
    shares = tissue / tissue.sum((2, 3), keepdim=True).clamp(min=1)
    centred = grey - (grey * shares).sum((2, 3), keepdim=True)
    deviation = (centred**2 * shares).sum((2, 3), keepdim=True).sqrt()
    return torch.cat([centred / (deviation + 1) * tissue, tissue], 1)
