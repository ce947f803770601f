"""Holds all training scans on the device, and reads batches of patches from them."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from burned_in import draw_ink
from packed_scans import BREAST_USG, CANVAS, Labels, PackedScan
from scipy import ndimage
from torch import Tensor

from sonocadx.imaging.geometry import Mask, bounding_box

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
BFLOAT16 = DEVICE.type == "cuda" or torch.cpu._is_avx512_bf16_supported()
"""Where the processor has this type, it is several times faster."""
READING = torch.float16 if DEVICE.type == "cuda" else torch.bfloat16 if BFLOAT16 else torch.float32
INKS = 3
"""Each scan has this many sets of calipers and text."""
BREAST_USG_WEIGHT = 2
"""The smaller set has the newer scanners, and the only descriptors."""


class Regions(NamedTuple):
    """Holds the outline of each scan. Pairs are depth and width, in pixels."""

    masks: Tensor
    middles: Tensor
    extents: Tensor
    centroids: Tensor
    deviations: Tensor
    inscribed: Tensor


class Layers(NamedTuple):
    """Holds a batch of patches, each layer from 0 to 1."""

    grey: Tensor
    lesion: Tensor
    ink: Tensor
    tissue: Tensor


class Bank:
    def __init__(self, scans: Sequence[PackedScan]) -> None:
        random = np.random.default_rng(0)
        self.labels = [scan.labels for scan in scans]
        self.shapes = on_device([scan.pixels.shape for scan in scans])
        self.pictures = _stacked([scan.pixels for scan in scans])
        # A picture with no lesion is marked at its middle.
        truths = [scan.truth if scan.truth.any() else _middle_third(scan.truth) for scan in scans]
        self.truths = _regions_of(truths)
        points = (np.argwhere(truth[::2, ::2])[:, ::-1] * 2.0 for truth in truths)
        self.inks = _stacked(
            [
                draw_ink(truth.shape, lesion, random)
                for truth, lesion in zip(truths, points, strict=True)
                for _ in range(INKS)
            ]
        )

    def pool(self, allowed: Callable[[Labels], bool]) -> Tensor:
        """Returns the scans to draw from, repeated so that a lesion with two views counts as one."""
        views = Counter((labels.data_set, labels.patient) for labels in self.labels)
        pool = []
        for index, labels in enumerate(self.labels):
            if allowed(labels):
                weight = BREAST_USG_WEIGHT if labels.data_set == BREAST_USG else 1
                if views[labels.data_set, labels.patient] == 1:
                    weight *= 2
                pool += [index] * weight
        return torch.tensor(pool, device=DEVICE)

    def read(self, chosen: Tensor, centres: Tensor, widths: Tensor, box: Tensor) -> Layers:
        """Averages each cell's pixels, as the product's Sampler does.

        `centres` and `widths` are batch × axis × cell. `box` is batch × axis × (start, stop): the part of
        the picture that is kept.
        """
        inks = self.inks[chosen * INKS + torch.randint_like(chosen, INKS)]
        layers = torch.stack([self.pictures[chosen], self.truths.masks[chosen], inks], 1)
        start, stop = box[..., :1], box[..., 1:]
        middles = torch.minimum(torch.maximum(centres + 0.5, start + 0.5), stop - 0.5)
        half = widths.clamp(min=1) / 2
        starts, stops = torch.maximum(middles - half, start), torch.minimum(middles + half, stop)
        edges = torch.arange(CANVAS, device=DEVICE)
        shares = (stops[..., None] - edges).clamp(0, 1) - (starts[..., None] - edges).clamp(0, 1)
        weights = (shares / (stops - starts)[..., None]).to(READING)
        cells = (weights[:, :1] @ layers.to(READING) @ weights[:, 1:].mT).float() / 255
        tissue = inside(centres, box)
        return Layers(*(cells * tissue).split(1, 1), tissue)


def inside(centres: Tensor, box: Tensor) -> Tensor:
    """Returns 1 for each cell whose centre lies in the box."""
    held = (centres + 0.5 >= box[..., :1]) & (centres + 0.5 < box[..., 1:])
    return (held[:, :1, :, None] & held[:, 1:, None, :]).float()


def _regions_of(masks: Sequence[Mask]) -> Regions:
    rows = []
    for mask in masks:
        box = bounding_box(mask)
        corner, lesion = np.array([box.top, box.left]), mask[box.slices]
        points, extent = np.argwhere(lesion) + corner, np.array(lesion.shape)
        inscribed = ndimage.distance_transform_edt(np.pad(lesion, 1)).max()
        rows.append((corner + (extent - 1) / 2, extent, points.mean(axis=0), points.std(axis=0), [inscribed]))
    columns = (on_device(column) for column in zip(*rows, strict=True))
    return Regions(_stacked([mask * np.uint8(255) for mask in masks]), *columns)


def on_device(values: object) -> Tensor:
    return torch.tensor(np.array(values), dtype=torch.float32, device=DEVICE)


def _stacked(pictures: Sequence[np.ndarray]) -> Tensor:
    stack = np.zeros((len(pictures), CANVAS, CANVAS), np.uint8)
    for canvas, picture in zip(stack, pictures, strict=True):
        canvas[: picture.shape[0], : picture.shape[1]] = picture
    return torch.from_numpy(stack).to(DEVICE)


def _middle_third(empty: Mask) -> Mask:
    mask = np.zeros_like(empty)
    mask[tuple(slice(side // 3, 2 * side // 3) for side in empty.shape)] = True
    return mask
