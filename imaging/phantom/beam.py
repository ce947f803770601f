"""This module simulates a linear array, which turns a map of echo strength into a B-mode picture.

Maps have one row for each pixel in depth and one column for each scan line, which is two pixels wide.
"""

from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from PIL import Image

from sonocadx.imaging.geometry import Spacing
from sonocadx.imaging.scan import Pixels

# Held as float32 for speed, which NumPy's type stubs cannot follow through arithmetic with Python floats.
Field = NDArray[np.floating[Any]]

ROWS, COLUMNS, LINES = 384, 448, 224
PIXEL_MM = 0.09
LINE_MM = PIXEL_MM * COLUMNS / LINES
SPACING = Spacing(PIXEL_MM, PIXEL_MM)
DEPTH_MM: Field = (np.arange(ROWS, dtype=np.float32)[:, None] + 0.5) * PIXEL_MM
ACROSS_MM: Field = (np.arange(LINES, dtype=np.float32) + 0.5) * LINE_MM

LOOKS = 3
FOCUS_MM = 12.0
NOISE_DB = -19.0
FAT_GREY, GREY_PER_DB = 84.0, 4.6


def smooth_noise(
    random: Generator, depth_mm: float, across_mm: float, shape: tuple[int, int] = (ROWS, LINES)
) -> Field:
    """Return a random map with mean 0 and SD near 1, whose blobs have the given size."""
    rows, lines = shape[0] * PIXEL_MM / depth_mm, shape[1] * LINE_MM / across_mm
    knots = random.standard_normal((int(rows) + 3, int(lines) + 3), np.float32)
    box = (1, 1, 1 + lines, 1 + rows)
    return np.asarray(Image.fromarray(1.2 * knots).resize(shape[::-1], Image.Resampling.BICUBIC, box))


def wander(random: Generator, across_mm: float) -> Field:
    """Return a random value for each scan line (mean 0, SD near 1) that changes over this distance."""
    profile: Field = smooth_noise(random, 1, across_mm, (1, LINES))[0]
    return profile


def step(distance: Field) -> Field:
    """Return a soft step from 0 to 1, most of which lies between distances of −1 and 1."""
    return 0.5 + 0.5 * np.tanh(distance)


def form_image(echo_db: Field, random: Generator) -> Pixels:
    """Attenuate, add speckle and receiver noise, compress logarithmically and interpolate between lines."""
    # Time-gain compensation makes up for most of the attenuation, but not for the deepest tissue's.
    loss_db = random.uniform(0.005, 0.012) * np.maximum(DEPTH_MM - 6, 0) ** 2
    amplitude = np.exp((echo_db - loss_db) * (float(np.log(10)) / 20))
    power = sum(_look(amplitude, random) for _ in range(LOOKS)) / LOOKS
    noise = 10 ** (NOISE_DB / 10) * (0.6 + 0.8 * random.random((ROWS, LINES), np.float32))
    level_db = 10 * np.log10(power + noise) + random.normal(0, 0.8)
    # Scanners smooth along each line as they decimate it.
    level_db[1:-1] = 0.6 * level_db[1:-1] + 0.2 * (level_db[2:] + level_db[:-2])
    lines = Image.fromarray(FAT_GREY + GREY_PER_DB * level_db)
    grey = np.asarray(lines.resize((COLUMNS, ROWS), Image.Resampling.BICUBIC))
    return grey.clip(0, 255).astype(np.uint8)


def _look(amplitude: Field, random: Generator) -> Field:
    """Return the echo power from one set of random scatterers. Compounding averages several such looks."""
    scatterers = (random.random((2, ROWS, LINES), np.float32) - 0.5) * (6**0.5 * amplitude)
    # The beam is narrowest at its focus; the pulse has one length at every depth.
    lateral = np.minimum(0.3 + 0.03 * np.abs(DEPTH_MM - FOCUS_MM), 1)
    in_phase, quadrature = _spread(_spread(scatterers, 0.4, axis=1), lateral, axis=2)
    power: Field = in_phase**2 + quadrature**2
    return power


def _spread(signal: Field, side: Field | float, axis: int) -> Field:
    """Convolve with the taps (side, 1, side), scaled so that the mean power stays as it is."""
    spread = signal.copy()
    target, source = spread.swapaxes(0, axis), (side * signal).swapaxes(0, axis)
    target[1:] += source[:-1]
    target[:-1] += source[1:]
    spread /= (1 + 2 * side**2) ** 0.5
    return spread
