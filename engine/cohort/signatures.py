"""This module finds pictures that are the same scan, though cropped, resized, compressed or written on.

Coarse descriptors, tried under several crops, propose a few partners for each picture. Each proposed pair is
then laid on top of each other, and its similarity is the correlation of the two pictures' fine detail.
"""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from sonocadx.engine.core.jobs import Job, Progress
from sonocadx.imaging.scan import Pixels, Scan

SIDE = 64
THRESHOLD = 0.8
"""From this similarity, two pictures count as the same scan."""

Singles = NDArray[np.float32]

_CENTRES = (np.arange(SIDE, dtype=np.float32) + 0.5) / SIDE
_SPANS = [(0, 1), (0.05, 0.95), (0.1, 0.9), (0.1, 1), (0, 0.9)]
"""A crop may have kept any of these parts of one axis."""
_CROPS = np.array([(*rows, *columns) for rows, columns in product(_SPANS, repeat=2)], np.float32)
_WAVES = 9
_PARTNERS, _PROPOSED_FROM = 4, 0.75
_ROWS_AT_ONCE = 64


class Match(NamedTuple):
    first: int
    second: int
    similarity: float


def signature(scan: Scan) -> Pixels:
    """Shrink a scan's tissue to 64 × 64 grey pixels, which is all that the search needs."""
    tops, lefts, bottoms, rights = zip(*(pane.box for pane in scan.panes), strict=True)
    tissue = scan.pixels[min(tops) : max(bottoms), min(lefts) : max(rights)]
    return np.asarray(Image.fromarray(tissue).convert("L").resize((SIDE, SIDE), Image.Resampling.BOX))


def matches(
    first: Sequence[Pixels] | Pixels, second: Sequence[Pixels] | Pixels | None = None
) -> Job[list[Match]]:
    """Find the near-copies between two sets of signatures or, given one set, within it. The best is first."""
    ours = np.asarray(first, np.uint8).reshape(-1, SIDE, SIDE)
    theirs = ours if second is None else np.asarray(second, np.uint8).reshape(-1, SIDE, SIDE)
    found: dict[tuple[int, int], float] = {}
    if len(ours) and len(theirs):
        for match in (yield from _cropped_from(ours, theirs)):
            pair = (min(match[:2]), max(match[:2])) if second is None else (match.first, match.second)
            found[pair] = max(match.similarity, found.get(pair, 0))
        if second is not None:
            for match in (yield from _cropped_from(theirs, ours)):
                pair = match.second, match.first
                found[pair] = max(match.similarity, found.get(pair, 0))
    return sorted((Match(*pair, value) for pair, value in found.items()), key=lambda match: -match.similarity)


def _cropped_from(originals: Pixels, copies: Pixels) -> Job[list[Match]]:
    """Find the copies that show the whole of an original, or most of it."""
    parts = range(0, len(copies), _ROWS_AT_ONCE)
    whole = np.concatenate([_descriptors(copies[at : at + _ROWS_AT_ONCE], _CROPS[0]) for at in parts])
    found = []
    for start in range(0, len(originals), _ROWS_AT_ONCE):
        yield Progress("Comparing the pictures", start, len(originals))
        block = originals[start : start + _ROWS_AT_ONCE]
        cropped = np.array([_descriptors(block, crop) for crop in _CROPS])
        best = cropped[0] @ whole.T
        for descriptors in cropped[1:]:
            np.maximum(best, descriptors @ whole.T, out=best)
        if originals is copies:
            np.fill_diagonal(best[:, start:], 0)
        kept = min(_PARTNERS, len(copies))
        rows = np.repeat(np.arange(len(block)), kept)
        partners = np.argpartition(best, -kept, axis=1)[:, -kept:].ravel()
        likely = best[rows, partners] >= _PROPOSED_FROM
        rows, partners = rows[likely], partners[likely]
        if len(rows):
            crops = _CROPS[(cropped[:, rows] * whole[partners]).sum(axis=2).argmax(axis=0)]
            similar = _similarities(
                block[rows].astype(np.float32), copies[partners].astype(np.float32), crops
            )
            for row, partner, similarity in zip(
                rows.tolist(), partners.tolist(), similar.tolist(), strict=True
            ):
                if similarity >= THRESHOLD:
                    found.append(Match(start + row, partner, round(min(similarity, 1), 4)))
    return found


def _descriptors(pictures: Pixels, crop: Singles) -> Singles:
    """Take the lowest cosine waves of a crop, less those that all scans share: the layers of tissue."""
    orders = np.arange(_WAVES, dtype=np.float32)
    waves = np.cos(np.float32(np.pi) * orders[:, None] * _CENTRES)
    down, across = waves @ _resampling(crop[None, :2])[0], waves @ _resampling(crop[None, 2:])[0]
    weights = np.hypot(orders[:, None], orders)
    weights[:, 0] *= 0.25
    return _unit((down @ pictures.astype(np.float32) @ across.T * weights).reshape(len(pictures), -1))


def _similarities(originals: Singles, copies: Singles, crops: Singles) -> Singles:
    """Refine each crop by Gauss-Newton steps, from coarse detail to fine, and correlate what overlaps."""
    for blur, steps in ((2.5, 3), (1.2, 2)):
        moving, fixed = _detail(originals, blur), _detail(copies, blur)
        for _ in range(steps):
            crops = crops + _step(moving, fixed, crops)
    shown, inside = _cropped(originals, crops)
    ours, theirs = (_detail(pictures, 0.8) * inside for pictures in (shown, copies))
    correlations: Singles = (_unit(ours.reshape(len(ours), -1)) * _unit(theirs.reshape(len(ours), -1))).sum(1)
    return np.where(inside.mean(axis=(1, 2)) > 0.5, correlations, np.float32(0))


def _step(moving: Singles, fixed: Singles, crops: Singles) -> Singles:
    shown, inside = _cropped(moving, crops)
    down, across = (slope * inside * SIDE for slope in np.gradient((shown + fixed) / 2, axis=(1, 2)))
    along = _CENTRES[:, None]
    effects = np.stack([down * (1 - along), down * along, across * (1 - along.T), across * along.T], axis=1)
    effects = effects.reshape(len(crops), 4, -1)
    normal = effects @ effects.transpose(0, 2, 1) + np.eye(4, dtype=np.float32)
    step = np.linalg.solve(normal, effects @ (fixed - shown).reshape(len(crops), -1, 1))[..., 0]
    return step.clip(-0.04, 0.04).astype(np.float32)


def _cropped(pictures: Singles, crops: Singles) -> tuple[Singles, Singles]:
    """Return each picture's crop at full size, and 1 wherever that lies within the picture."""
    shown = _resampling(crops[:, :2]) @ pictures @ _resampling(crops[:, 2:]).transpose(0, 2, 1)
    rows, columns = (np.abs(_places(spans) - 0.5) < 0.5 for spans in (crops[:, :2], crops[:, 2:]))
    return shown, (rows[:, :, None] & columns[:, None, :]).astype(np.float32)


def _places(spans: Singles) -> Singles:
    places: Singles = spans[:, :1] + (spans[:, 1:] - spans[:, :1]) * _CENTRES
    return places


def _resampling(spans: Singles) -> Singles:
    """Return, for each span, the matrix that stretches it over a whole axis by linear interpolation."""
    places = _places(spans).clip(_CENTRES[0], _CENTRES[-1])
    weights: Singles = np.maximum(0, 1 - SIDE * np.abs(places[:, :, None] - _CENTRES))
    return weights


def _detail(pictures: Singles, blur: float) -> Singles:
    """Band-pass, then even out the contrast, so that a caliper or a frame weighs no more than tissue."""
    band = _blurred(pictures, blur) - _blurred(pictures, 2.5 * blur)
    evened: Singles = band / (_blurred(np.abs(band), 3 * blur) + np.float32(0.5))
    return evened


def _blurred(pictures: Singles, sigma: float) -> Singles:
    kernel = np.exp(-0.5 * ((_CENTRES[:, None] - _CENTRES) * SIDE / sigma) ** 2, dtype=np.float32)
    kernel[kernel < 1e-4] = 0  # Smaller numbers are slow to multiply.
    kernel /= kernel.sum(axis=1, keepdims=True)
    blurred: Singles = kernel @ pictures @ kernel.T
    return blurred


def _unit(rows: Singles) -> Singles:
    """A flat picture stays near zero, and so is like no other."""
    scaled: Singles = rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1)
    return scaled
