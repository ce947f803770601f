"""Turns the candidates' coarse consensus into a smooth margin that follows the radial derivative."""

import numpy as np
from scipy import ndimage

from sonocadx.imaging.segmentation.sampling import Floats, Sampler
from sonocadx.imaging.segmentation.search import Consensus

RAYS = 72
STEP = 0.03
LOG_RADII = np.arange(-24, 17) * STEP
"""Samples along a ray, from half to 1.6 times the radius of the consensus's ellipse."""
CELLS_PER_RADIUS = 24
"""Speckle is averaged in cells of this size, so the smoothing grows with the lesion."""

EDGE_WEIGHT = 20
"""The reward for the radial derivative at the margin, in units of the lesion's contrast per sample."""
VOTE_WEIGHT = 0.3
"""The reward for each enclosed sample, times its share of the votes less a half."""
OUTSIDE_COST = 0.5
"""The cost of each enclosed sample that lies outside the pane."""
STIFFNESS = 0.5
"""The cost of moving one sample in or out between neighbouring rays."""
OUTWARD = 0.02
"""Radiologists draw around an edge, not along its middle: move out by this share, plus one SD."""


def trace_margin(picture: Sampler, consensus: Consensus) -> Floats:
    """Returns the margin as a polygon of (row, column) in pixels, a point on each ray from the centre.

    Each point should lie on an edge, enclose the votes, and keep close to its neighbours.
    """
    centre, rays = _ellipse(consensus)
    positions = centre + rays[:, None] * np.exp(LOG_RADII)[:, None]
    tissue = picture.holds(positions[..., 0], positions[..., 1])
    votes = consensus.at(positions)
    grey = _read(picture, positions, centre, np.abs(rays).max(axis=0) / CELLS_PER_RADIUS)
    if consensus.bright:
        grey = -grey
    contrast = _mean(grey, (1 - votes) * tissue) - _mean(grey, votes * tissue)
    slope = ndimage.gaussian_filter(grey, (0.7, 1.5), order=(0, 1), mode=("wrap", "nearest"))
    enclosed = np.cumsum(np.where(tissue, VOTE_WEIGHT * (votes - 0.5), -OUTSIDE_COST), axis=1)
    chances = _chances(EDGE_WEIGHT * slope / max(contrast, 1) + enclosed)
    expected = chances @ LOG_RADII
    spread = np.sqrt(np.maximum(chances @ LOG_RADII**2 - expected**2, 0))
    radii = np.exp(ndimage.gaussian_filter1d(expected + OUTWARD + spread, 1, mode="wrap"))
    points: Floats = centre + rays * radii[:, None]
    return points


def _ellipse(consensus: Consensus) -> tuple[Floats, Floats]:
    """Returns the centre of the ellipse with the majority's moments, and a vector to its rim for each ray."""
    positions = consensus.majority()
    covariance = np.cov(positions.T, bias=True) + np.diag(consensus.cell**2 / 4)
    variances, axes = np.linalg.eigh(covariance)
    angles = np.linspace(0, 2 * np.pi, RAYS, endpoint=False)
    circle = np.column_stack([np.sin(angles), np.cos(angles)])
    return positions.mean(axis=0), circle @ (axes * 2 * np.sqrt(variances)) @ axes.T


def _read(picture: Sampler, positions: Floats, centre: Floats, cell: Floats) -> Floats:
    """Returns grey levels at the positions, averaged over cells of that depth and width."""
    half = int(CELLS_PER_RADIUS * np.exp(LOG_RADII[-1])) + 1
    offsets = np.arange(-half, half + 1)
    patch = picture.grid(centre[0] + offsets * cell[0], centre[1] + offsets * cell[1], (cell[0], cell[1]))
    cells = np.moveaxis((positions - centre) / cell + half, -1, 0)
    grey: Floats = ndimage.map_coordinates(patch, cells, order=1)
    return grey


def _mean(values: Floats, weights: Floats) -> float:
    return float(np.average(values, weights=weights + 1e-9))


def _chances(scores: Floats) -> Floats:
    """Returns the share of all margins that pass each ray at each radius, weighted by exp(their score).

    This is the forward-backward algorithm. Unlike the one best path, the mean over paths does not
    jump when two edges nearly tie.
    """
    samples = np.arange(scores.shape[1])
    moves = np.exp(-STIFFNESS * np.abs(samples[:, None] - samples))
    own = np.exp(scores - scores.max(axis=1, keepdims=True))
    chances: Floats = own * _carried(own, moves) * _carried(own[::-1], moves)[::-1]
    chances /= chances.sum(axis=1, keepdims=True)
    return chances


def _carried(own: Floats, moves: Floats) -> Floats:
    """Returns what the earlier rays say about each ray's radius. A quarter turn's run-up closes the loop."""
    carried = np.empty_like(own)
    belief = np.ones(own.shape[1])
    for ray in range(-len(own) // 4, len(own)):
        carried[ray] = belief
        belief = moves @ (belief * own[ray])
        belief /= belief.sum()
    return carried
