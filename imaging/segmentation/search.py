"""Searches over lesion sizes, and takes a vote among the candidates."""

from typing import NamedTuple

import numpy as np
from scipy import ndimage

from sonocadx.imaging.geometry import Mask, Point
from sonocadx.imaging.segmentation.candidates import HALF, OFFSETS, RADIUS, Candidates, find_candidates
from sonocadx.imaging.segmentation.sampling import Floats, Sampler

SIZE_RATIO = 1.5
"""From one window to the next."""
WIDTH_TO_DEPTH = 1.5
"""Of a window and its Gaussian, in the tissue: most lesions lie along the skin."""
VOTE_POWER = 5
"""A candidate's vote is its merit to this power, so only those close to the best count."""
BRIGHT_HANDICAP = 3
"""Bright lesions are rare and bright flecks are not: one must beat the best dark region by this factor."""
LEAST_BRIGHT_CELLS = 150


class Consensus(NamedTuple):
    """Says where the best candidates put the lesion."""

    votes: Floats
    """From 0 to 1, on a square grid centred on the click."""
    click: Point
    cell: Floats
    """Depth and width of the grid's cells, in pixels."""
    bright: bool
    merit: float
    """That of the best candidate."""

    def at(self, positions: Floats) -> Floats:
        """Returns the votes at positions in pixels, whose last axis is row and column."""
        cells = (positions - self.click) / self.cell + len(self.votes) // 2
        votes: Floats = ndimage.map_coordinates(self.votes, np.moveaxis(cells, -1, 0), order=1)
        return votes

    def majority(self) -> Floats:
        """Returns row and column, in pixels, of each cell with over half the votes."""
        positions: Floats = (np.argwhere(self.votes > 0.5) - len(self.votes) // 2) * self.cell + self.click
        return positions


class _Trial(NamedTuple):
    cell: Floats
    candidates: Candidates


def search_sizes(picture: Sampler, click: Point, pixel_aspect: float) -> Consensus:
    """Try windows from 41 pixels deep to the whole picture. `pixel_aspect` is width over depth."""
    dark, bright = [], []
    for cell in _cells(picture.shape, pixel_aspect):
        rows, columns = click.row + OFFSETS * cell[0], click.column + OFFSETS * cell[1]
        tissue = picture.holds(rows[:, None], columns)
        window = ndimage.median_filter(picture.grid(rows, columns, (cell[0], cell[1])), 3)
        dark.append(_Trial(cell, find_candidates(window, tissue)))
        # In a window deeper than the picture, the whole sector would pass for a bright lesion on black.
        fits = rows[-1] - rows[0] < picture.shape[0]
        if fits and np.median(window[RADIUS < 5]) > np.percentile(window[tissue], 60):
            bright.append(_Trial(cell, _bright_candidates(window, tissue)))
    is_bright = _best(bright) > BRIGHT_HANDICAP * _best(dark)
    trials = bright if is_bright else dark
    votes, cell = _vote(trials)
    return Consensus(votes, click, cell, is_bright, _best(trials))


def _bright_candidates(window: Floats, tissue: Mask) -> Candidates:
    """Returns the candidates of the negative picture. Small ones (calipers, calcifications) get no merit."""
    regions, merits = find_candidates(window.max() - window, tissue)
    return Candidates(regions, np.where(regions.sum(axis=(1, 2)) >= LEAST_BRIGHT_CELLS, merits, 0))


def _cells(shape: tuple[int, int], pixel_aspect: float) -> list[Floats]:
    """Returns depth and width in pixels of each window's cells, smallest first."""
    cells = [np.array([1, WIDTH_TO_DEPTH / pixel_aspect]) * min(pixel_aspect, 1)]
    while np.any(2 * HALF * cells[-1] < shape):
        cells.append(cells[-1] * SIZE_RATIO)
    return cells


def _best(trials: list[_Trial]) -> float:
    return max((float(trial.candidates.merits.max()) for trial in trials), default=0.0)


def _vote(trials: list[_Trial]) -> tuple[Floats, Floats]:
    """Returns the weighted share of the candidates that hold each cell of one grid, and a cell's size."""
    weights = np.array([trial.candidates.merits for trial in trials]) ** VOTE_POWER
    voters = np.flatnonzero(weights.sum(axis=1) > 0.02 * weights.sum())
    cell = trials[voters[-1]].cell / 2
    offsets = np.arange(-2 * HALF, 2 * HALF + 1)
    votes = np.zeros((len(offsets), len(offsets)))
    for index in voters:
        trial = trials[index]
        interpolate = np.maximum(1 - np.abs(offsets[:, None] * cell[0] / trial.cell[0] - OFFSETS), 0)
        votes += interpolate @ np.tensordot(weights[index], trial.candidates.regions, 1) @ interpolate.T
    return votes / votes.max(), cell
