"""Shows which parts of a picture moved its score."""

from typing import NamedTuple

import numpy as np

from sonocadx.imaging.opinion.crop import Square
from sonocadx.imaging.segmentation.sampling import Floats, Greys


class Evidence(NamedTuple):
    """Each part of the square has log odds, and their mean is the view's. Above 0 is towards malignant.

    They are counted from the training prevalence, so a part that says nothing has 0.
    """

    log_odds: Floats
    square: Square

    def on(self, shape: tuple[int, int]) -> Greys:
        """Returns the map at the scan's pixels. It is smooth, and fades to 0 at the edge of the square."""
        down, across = (self._weights(axis, count) for axis, count in enumerate(shape))
        picture, pane = np.zeros(shape, np.float32), self.square.pane.slices
        picture[pane] = down[pane[0]] @ self.log_odds @ across[pane[1]].T
        return picture

    def _weights(self, axis: int, count: int) -> Floats:
        """Returns the weight of each part at each pixel along an axis."""
        parts = self.log_odds.shape[axis]
        places = ((np.arange(count) - self.square.centre[axis]) / self.square.sides[axis] + 0.5) * parts
        nearness = np.exp(-2 * (places.clip(0, parts)[:, None] - np.arange(parts) - 0.5) ** 2)
        fade = (2 * np.minimum(places, parts - places)).clip(0, 1)
        weights: Floats = nearness * (fade / nearness.sum(axis=1))[:, None]
        return weights
