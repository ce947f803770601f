"""Recognises the pictures that the networks were trained on."""

import tomllib
from functools import cache
from typing import NamedTuple

import numpy as np
from PIL import Image
from scipy.fft import dctn

from sonocadx.imaging.networks import SHIPPED
from sonocadx.imaging.scan import Scan
from sonocadx.imaging.segmentation.sampling import Greys

WAVES = 16
MOST_DIFFERENCES = 40
"""Of 256 bits. Unrelated scans differ in about half."""


class TrainingImage(NamedTuple):
    data_set: str
    members: tuple[int, ...]
    """These members of the ensemble never saw its patient."""


def picture_hash(grey: Greys) -> int:
    """Returns the signs of a picture's coarsest waves, which survive resizing, compression and gain."""
    small = np.asarray(Image.fromarray(grey).resize((4 * WAVES, 4 * WAVES), Image.Resampling.BOX))
    # The first row and column are left out: all scans are alike in how they fade with depth.
    signs = dctn(small)[1 : WAVES + 1, 1 : WAVES + 1] > 0
    return int.from_bytes(np.packbits(signs).tobytes())


def find_training_image(scan: Scan) -> TrainingImage | None:
    """Finds a picture that is whole, mirrored or not. A cropped one is not recognised."""
    known = _training_images()
    for grey in scan.grey, scan.grey[:, ::-1]:
        own = picture_hash(grey)
        differences, nearest = min(((own ^ other).bit_count(), other) for other in known)
        if differences <= MOST_DIFFERENCES:
            return known[nearest]
    return None


@cache
def _training_images() -> dict[int, TrainingImage]:
    data_sets = tomllib.loads((SHIPPED / "opinion-training.toml").read_text("utf-8"))
    return {
        int(digits, 16): TrainingImage(data_set, tuple(members))
        for data_set, images in data_sets.items()
        for digits, members in images.items()
    }
