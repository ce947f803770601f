"""A lesion's outline from one click, after Horsch, Giger, Venta and Vyborny, Med Phys 28:1652 (2001)."""

from typing import NamedTuple

import numpy as np
from scipy import ndimage

from sonocadx.imaging.geometry import Mask, Point
from sonocadx.imaging.scan import Scan
from sonocadx.imaging.segmentation.sampling import Sampler


class Segmentation(NamedTuple):
    mask: Mask
    doubts: tuple[str, ...]
    """Reasons to review the outline; empty if it looks sound."""


def outline_lesion(scan: Scan, click: Point) -> Segmentation:
    """One filled region around the click, inside its pane. Raises ImageError outside the tissue."""
    box = scan.pane_at(click).box
    sampler = Sampler(scan.grey[box.slices])
    row, column = click.row - box.top, click.column - box.left
    steps = np.arange(-32.0, 33.0)
    y, x = steps[:, None], steps[None, :]
    best = -np.inf, 1.0, np.hypot(y, x) < 3
    for sigma in (30, 54, 96, 168):
        step = sigma / 14
        patch = ndimage.median_filter(
            sampler.grid(row + steps * step, column + steps * step * 1.5, (step, step * 1.5)), 3
        )
        weighted = (1 - patch / (patch.max() + 1)) * np.exp(-(y**2 + x**2) / (2 * 14**2))
        down, across = np.gradient(weighted)
        radial = -(down * y + across * x) / np.maximum(np.hypot(y, x), 1) / step
        for level in np.linspace(0.35, 0.97, 22):
            labels, _ = ndimage.label(weighted >= level * weighted[32, 32])
            region = ndimage.binary_fill_holes(labels == labels[32, 32])
            score = radial[region & ~ndimage.binary_erosion(region)].mean() * (region.sum() * step**2) ** 0.12
            if score > best[0]:
                best = score, step, region
    _, step, region = best
    rows, columns = np.arange(sampler.shape[0]) - row, np.arange(sampler.shape[1]) - column
    smooth = Sampler(ndimage.gaussian_filter(region.astype(float), 1))
    inside = smooth.grid(rows / step + 32, columns / step / 1.5 + 32, (1, 1)) > 0.5
    seed = int(row + 0.5), int(column + 0.5)
    inside[seed] = True
    labels, _ = ndimage.label(inside)
    mask = np.zeros(scan.shape, bool)
    mask[box.slices] = labels == labels[seed]
    return Segmentation(mask, ())
