"""Brings all scanners to one grey scale."""

import numpy as np

from sonocadx.imaging.segmentation.sampling import Greys

BLACK = 3
"""Grey levels up to this are the frame around the sector, or fluid: they say nothing about the gain."""
HIGHLIGHT = 200


def standard_tone(grey: Greys) -> Greys:
    """Undo gain and gamma: the 98th percentile goes to 200, the median towards 100 (gamma 0.5–1.5)."""
    sample = grey[::4, ::4]
    echoes = sample[sample > BLACK]
    if not echoes.size:
        return grey
    median, highlight = map(float, np.percentile(echoes, [50, 98]))
    gamma = float(np.clip(np.log(0.5) / np.log(min(median / highlight, 0.99)), 0.5, 1.5))
    toned: Greys = HIGHLIGHT * (grey / highlight) ** gamma
    return toned
