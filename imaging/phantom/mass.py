"""This simulates a mass: its shape in one plane, its echoes, and what it does to the beam behind it."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from scipy import ndimage

from sonocadx.imaging.geometry import Mask
from sonocadx.imaging.phantom.beam import (
    ACROSS_MM,
    COLUMNS,
    DEPTH_MM,
    LINE_MM,
    PIXEL_MM,
    ROWS,
    Field,
    smooth_noise,
    step,
)
from sonocadx.imaging.phantom.traits import Phantom

ANGLES: Field = np.linspace(-np.pi, np.pi, 361, dtype=np.float32)


class Section(NamedTuple):
    """The mass in one plane is a tilted ellipse whose radius is scaled by `radii` at each of `ANGLES`."""

    depth_mm: float
    across_mm: float
    half_depth_mm: float
    half_width_mm: float
    tilt: float
    radii: Field


def cut_mass(phantom: Phantom, random: Generator) -> Section:
    """The lesion's size and character are the same in every plane; its contour and place are not."""
    radius_mm = phantom.diameter_mm / 2 * random.uniform(0.9, 1.08)
    stretch = (phantom.depth_to_width * random.lognormal(0, 0.09)) ** 0.5
    half_depth_mm = radius_mm * stretch
    cover_mm = np.random.default_rng(phantom.seed).uniform(5.5, 10) + random.uniform(-0.7, 0.7)
    return Section(
        depth_mm=cover_mm + half_depth_mm,
        across_mm=COLUMNS * PIXEL_MM / 2 + random.uniform(-3.5, 3.5),
        half_depth_mm=half_depth_mm,
        half_width_mm=radius_mm / stretch,
        tilt=random.normal(0, 0.08 + 0.15 * phantom.lobulation),
        radii=_contour(phantom, random),
    )


def true_outline(section: Section) -> Mask:
    across_mm = (np.arange(COLUMNS, dtype=np.float32) + 0.5) * PIXEL_MM
    reach_mm = max(section.half_depth_mm, section.half_width_mm) * section.radii.max()
    rows = np.abs(DEPTH_MM[:, 0] - section.depth_mm) <= reach_mm
    columns = np.abs(across_mm - section.across_mm) <= reach_mm
    inside = _polar(section, DEPTH_MM[rows], across_mm[columns])[0] < 0
    # The tip of a spicule may be thinner than a pixel, and so come apart from the rest.
    parts, _ = ndimage.label(inside)
    mask = np.zeros((ROWS, COLUMNS), bool)
    mask[np.ix_(rows, columns)] = parts == np.bincount(parts[inside]).argmax()
    return mask


def embed_mass(tissue_db: Field, phantom: Phantom, section: Section, random: Generator) -> Field:
    outside_mm, angle = _polar(section, DEPTH_MM, ACROSS_MM)
    fraying = 0.45 * phantom.margin_mm**2 * smooth_noise(random, 0.8, 2.0)
    # Walls that lie along the beam are seen less sharply than those that face it.
    facing = np.sin(angle) ** 2
    share = step((fraying - outside_mm) / (phantom.margin_mm * (1.3 - 0.6 * facing)))
    around_db = tissue_db + _rim(phantom, outside_mm, angle, random)
    around_db += _capsule(phantom, outside_mm, facing)
    echo_db = around_db + share * (_interior(phantom, outside_mm, random) - around_db)
    return echo_db + _posterior(phantom, share, random)


def _contour(phantom: Phantom, random: Generator) -> Field:
    """Slow waves make the shape uneven, rounded lobes meet in clefts, and spicules are sharp peaks."""
    orders = np.arange(2, 9)[:, None]
    waves = np.cos(orders * ANGLES + random.uniform(0, 2 * np.pi, orders.shape))
    uneven = (random.uniform(0.3, 1, orders.shape) / orders * waves).sum(axis=0)
    lobes = np.abs(np.sin(random.integers(4, 8) * (ANGLES + 0.8 * uneven) / 2 + random.uniform(0, np.pi)))
    radii = 1 + phantom.lobulation * (0.42 * uneven + 0.2 * (lobes - 0.64))
    radii += phantom.spiculation * (0.38 * _peaks(random, 9, 0.16) - 0.05)
    return np.asarray(radii.clip(0.6, 1.45), np.float32)


def _peaks(random: Generator, count: int, half_width: float) -> Field:
    """Return triangles of height up to 1 at random `ANGLES`; the width is in radians."""
    apart = np.abs((ANGLES - random.uniform(0, 2 * np.pi, (count, 1))) % (2 * np.pi) - np.pi)
    peaks = random.uniform(0.4, 1, (count, 1)) * np.maximum(1 - apart / half_width, 0)
    return np.asarray(peaks.max(axis=0), np.float32)


def _polar(section: Section, depth_mm: Field, across_mm: Field) -> tuple[Field, Field]:
    """Return how far each point lies outside the contour along a radius, in mm, and that radius's angle."""
    down, right = depth_mm - section.depth_mm, across_mm - section.across_mm
    cosine, sine = float(np.cos(section.tilt)), float(np.sin(section.tilt))
    minor = (cosine * down - sine * right) / section.half_depth_mm
    major = (cosine * right + sine * down) / section.half_width_mm
    angle = np.arctan2(minor, major)
    radius = np.sqrt(minor**2 + major**2) + 1e-6
    mm_per_radius = (np.sqrt(down**2 + right**2) + 1e-6) / radius
    return (radius - _at_angle(section.radii, angle)) * mm_per_radius, angle


def _at_angle(values: Field, angle: Field) -> Field:
    return values.take((np.rad2deg(angle) + 180.5).astype(np.intp))


def _rim(phantom: Phantom, outside_mm: Field, angle: Field, random: Generator) -> Field:
    """Return the echogenic halo, crossed by dark strands that run outward."""
    halo = phantom.halo_db * np.exp(-np.minimum(((outside_mm - 1) / 1.4) ** 2, 20))
    strands = _at_angle(_peaks(random, 14, 0.09), angle) * step(2 - 0.8 * outside_mm)
    return halo - 11 * phantom.spiculation * strands


def _capsule(phantom: Phantom, outside_mm: Field, facing: Field) -> Field:
    """A smooth wall mirrors the beam where it faces it."""
    smoothness = max(0, 1 - phantom.margin_mm)
    return np.asarray(
        12 * smoothness * facing**2 * np.exp(-np.minimum(((outside_mm - 0.25) / 0.25) ** 2, 20))
    )


def _interior(phantom: Phantom, outside_mm: Field, random: Generator) -> Field:
    mottling = 0.7 * smooth_noise(random, 1.6, 2.2) + 0.8 * smooth_noise(random, 0.3, 1.4)
    echo_db = phantom.echo_db + phantom.mottling_db * mottling
    if phantom.cyst:
        # The beam has a thickness, so the walls spill a haze into the fluid.
        echo_db += 10 * np.exp(np.minimum(outside_mm, 0) / 1.3)
    for row, line in random.choice(np.argwhere(outside_mm < -0.8), phantom.calcifications):
        echo_db[row : row + 3, line : line + 2] = random.uniform(3, 13)
    return echo_db


def _posterior(phantom: Phantom, share: Field, random: Generator) -> Field:
    """Each line gains or loses in proportion to its path through the mass. Smooth walls refract a shadow."""
    path = np.cumsum(share, axis=0)
    path /= path[-1].max()
    # A shadow builds up within the mass and hides its far wall; enhancement shows only behind it.
    through = path**2 / np.sqrt(path[-1] + 0.02) * (1 - share if phantom.posterior_db > 0 else 1)
    crossed = np.flatnonzero(path[-1] > 0.15)
    to_edge_mm = np.minimum(*(np.abs(ACROSS_MM - ACROSS_MM[line]) for line in crossed[[0, -1]]))
    below_equator = step((DEPTH_MM - DEPTH_MM[share.sum(axis=1).argmax()] - 1) / 1.5)
    edges = random.uniform(2, 7) * (1 - phantom.lobulation) * step(1.2 - 2 * to_edge_mm) * below_equator
    change_db = (phantom.posterior_db + random.normal(0, 1.2)) * through - edges
    return np.asarray(ndimage.uniform_filter1d(change_db, round(1.3 / LINE_MM), axis=1))
