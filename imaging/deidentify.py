"""Removing the text that scanners burn in around the picture."""

from collections.abc import Iterable

import numpy as np

from sonocadx.imaging.geometry import Box
from sonocadx.imaging.scan import Pixels


def blank_outside(pixels: Pixels, boxes: Iterable[Box]) -> Pixels:
    """A copy that is black outside the boxes. Text inside them stays."""
    kept = np.zeros(pixels.shape, np.uint8)
    for box in boxes:
        kept[box.slices] = pixels[box.slices]
    return kept
