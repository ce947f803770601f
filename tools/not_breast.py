"""Makes up pictures that the gate must refuse: fan-shaped scans, as of a heart, and drawings."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.random import Generator
from packed_scans import NOT_BREAST, Labels, PackedScan
from PIL import Image, ImageDraw
from scipy import ndimage

SHAPE = 360, 480
FANS, DRAWINGS = 150, 100


def made_up_pictures(scans: Sequence[PackedScan]) -> Iterator[PackedScan]:
    random, blank = np.random.default_rng(0), np.zeros(SHAPE, bool)
    for number in range(FANS):
        fan = _fan(scans[random.integers(len(scans))].pixels, random)
        yield PackedScan(Labels(NOT_BREAST, number, "fan"), fan.clip(0, 255).astype(np.uint8), blank)
    for number in range(DRAWINGS):
        drawing = _drawing(random)
        yield PackedScan(Labels(NOT_BREAST, number, "drawing"), drawing.clip(0, 255).astype(np.uint8), blank)


def _fan(pixels: np.ndarray, random: Generator) -> np.ndarray:
    """Spreads a scan over the sector of a phased or curved probe, with that probe's coarse beam."""
    near, half_angle = random.uniform(0, 0.3) * SHAPE[0], np.radians(random.uniform(30, 48))
    down, across = np.indices(SHAPE) + np.reshape([0.8 * near - 15, -SHAPE[1] / 2], (2, 1, 1))
    depth = (np.hypot(down, across) - near) / (SHAPE[0] * random.uniform(0.75, 0.95))
    angle = (np.arctan2(across, down) / half_angle + 1) / 2
    coarse = ndimage.gaussian_filter(pixels.astype(float), random.uniform((0.5, 1.5), (1.5, 4)))
    coarse = 255 * (coarse / 255) ** random.uniform(1, 2)
    return ndimage.map_coordinates(coarse, [depth * pixels.shape[0], angle * pixels.shape[1]], order=1)


def _drawing(random: Generator) -> np.ndarray:
    """Draws flat shapes on a flat ground, and adds blur, clouds or noise."""
    picture = Image.new("L", SHAPE[::-1], int(random.choice([0, 255, random.integers(256)])))
    pen = ImageDraw.Draw(picture)
    for _ in range(random.integers(10)):
        corners = np.sort(random.uniform(0, SHAPE[::-1], (2, 2)), axis=0).ravel().tolist()
        (pen.ellipse if random.random() < 0.7 else pen.rectangle)(corners, int(random.integers(256)))
    drawing = ndimage.gaussian_filter(np.asarray(picture, float), random.uniform(0, 4))
    clouds = ndimage.gaussian_filter(random.normal(size=SHAPE), random.choice([0, 0, 3, 10]))
    return drawing + random.choice([0, 8, 30, 70]) * clouds / clouds.std()
