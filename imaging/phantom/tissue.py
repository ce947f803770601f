"""This simulates the layers of a breast, from skin to chest wall, in decibels above subcutaneous fat."""

import numpy as np
from numpy.random import Generator

from sonocadx.imaging.phantom.beam import (
    ACROSS_MM,
    DEPTH_MM,
    LINE_MM,
    LINES,
    PIXEL_MM,
    ROWS,
    Field,
    smooth_noise,
    step,
    wander,
)
from sonocadx.imaging.phantom.mass import Section
from sonocadx.imaging.phantom.traits import Phantom

SKIN_MM = 1.5


def breast_tissue(phantom: Phantom, section: Section, random: Generator) -> Field:
    """Layers are laid flat, then bent around the place of the mass."""
    top_mm, bottom_mm = section.depth_mm - section.half_depth_mm, section.depth_mm + section.half_depth_mm
    lobules = _arches(random)
    gland_mm = np.maximum(top_mm - 2.2 + 2.6 * lobules + 0.6 * wander(random, 12), SKIN_MM + 0.8)
    muscle_mm = bottom_mm + random.uniform(3, 6) + 0.5 * wander(random, 14)
    wall_mm = muscle_mm + random.uniform(6, 9) + 0.6 * wander(random, 12)
    fibres = 0.8 * smooth_noise(random, 0.3, 2.4) + 0.6 * smooth_noise(random, 0.25, 0.8)

    echo_db = _fat(fibres, random)
    in_gland = step((DEPTH_MM - gland_mm) / 0.35 + 0.6 * fibres) * step((muscle_mm - 1.2 - DEPTH_MM) + fibres)
    echo_db += in_gland * (_gland(phantom.gland_db, fibres, random) - echo_db)
    echo_db += step((DEPTH_MM - muscle_mm) / 0.2) * (_muscle(fibres, random) - echo_db)
    _add_ligaments(echo_db, gland_mm, random)
    for fascia_mm in (muscle_mm, muscle_mm + 0.6 + 0.2 * wander(random, 5)):
        _add_sheet(echo_db, fascia_mm, 10 + 3 * wander(random, 4))
    _add_chest_wall(echo_db, wall_mm, random)
    echo_db = _bend(echo_db, phantom, section, random)
    _add_skin(echo_db, random)
    # Ligaments and uneven contact cast faint streaks down the picture.
    return echo_db + (0.7 * wander(random, 2) + wander(random, 8)) * step(DEPTH_MM / 4 - 1.5)


def _arches(random: Generator) -> Field:
    """Return the floor of a row of fat lobules: 0 at the cusps where they meet, 1 at their deepest."""
    phase = ACROSS_MM / random.uniform(12, 22) + 0.12 * wander(random, 10) + random.random()
    return np.abs(np.sin(np.pi * phase))


def _fat(fibres: Field, random: Generator) -> Field:
    """Fat is even and dark, with a few short bright septa."""
    patches = smooth_noise(random, 2.5, 5)
    return np.asarray(1.4 * patches + 0.8 * fibres + 6 * np.maximum(fibres + 0.4 * patches - 1.1, 0))


def _gland(level_db: float, fibres: Field, random: Generator) -> Field:
    """The gland is bright stroma, threaded with darker ducts and islands of fat."""
    ducts, islands = smooth_noise(random, 0.6, 1.9), smooth_noise(random, 1.9, 4.5)
    dark = step(1.1 * (0.7 * ducts + 0.75 * islands - random.uniform(0.1, 0.8)))
    return np.asarray(level_db * (1.1 - 0.95 * dark) + 1.8 * fibres - 0.8 * islands)


def _muscle(fibres: Field, random: Generator) -> Field:
    """Muscle is dark bundles between long bright striations."""
    striations = 0.9 * smooth_noise(random, 0.35, 6) + 0.5 * fibres
    return 1.5 * striations + 5.5 * np.maximum(striations - 0.3, 0) - 1.5


def _add_ligaments(echo_db: Field, gland_mm: Field, random: Generator) -> None:
    """Cooper's ligaments line the floors of the lobules and climb between them to the skin."""
    _add_sheet(echo_db, gland_mm, 8 + 3 * wander(random, 4))
    for _ in range(2):
        height = random.uniform(0.1, 0.3) + random.uniform(0.3, 0.65) * _arches(random)
        strength_db = np.maximum(8 + 8 * wander(random, 7) + 2 * wander(random, 0.8), 0)
        _add_sheet(echo_db, SKIN_MM + height * (gland_mm - SKIN_MM), strength_db)


def _add_chest_wall(echo_db: Field, wall_mm: Field, random: Generator) -> None:
    """Return a rib's arc and the pleura beside it, with little echo from behind either."""
    from_rib = (ACROSS_MM - random.uniform(-5, 45)) / random.uniform(6, 8)
    rib = np.exp(-np.minimum(from_rib**2, 9))
    surface_mm = wall_mm + 2.2 * (1 - rib)
    behind = step((DEPTH_MM - surface_mm) / 1.2 - 1)
    echo_db -= behind * (0.5 * echo_db + 3 + 9 * step(5 * rib - 2))
    _add_sheet(echo_db, surface_mm, 13 + 3 * wander(random, 3), thickness_mm=0.4)


def _add_skin(echo_db: Field, random: Generator) -> None:
    dermis_mm = SKIN_MM + random.uniform(-0.3, 0.3) + 0.1 * wander(random, 6)
    echo_db += step((dermis_mm - DEPTH_MM) / 0.15) * (7 + 1.2 * wander(random, 5) - 0.2 * echo_db)
    _add_sheet(echo_db, 0.2 + 0.02 * wander(random, 6), 18 + wander(random, 5))
    _add_sheet(echo_db, dermis_mm, 12 + 3 * wander(random, 4))


def _add_sheet(echo_db: Field, depth_mm: Field, strength_db: Field, thickness_mm: float = 0.17) -> None:
    """Return a thin reflector at a depth for each line. It is brightest where it faces the beam."""
    rows = (depth_mm / PIXEL_MM).astype(np.intp) + np.arange(-8, 9)[:, None]
    rows = rows.clip(0, ROWS - 1)
    facing = 1 / (1 + (np.gradient(depth_mm) / LINE_MM) ** 2)
    profile = np.exp(-(((DEPTH_MM[rows, 0] - depth_mm) / thickness_mm) ** 2))
    echo_db[rows, np.arange(LINES)] += strength_db * facing * profile


def _bend(echo_db: Field, phantom: Phantom, section: Section, random: Generator) -> Field:
    """Ripple and slope the layers. A smooth mass pushes them aside; a spiculated one grows through them."""
    below = (DEPTH_MM - section.depth_mm) / section.half_depth_mm
    beside = (ACROSS_MM - section.across_mm) / section.half_width_mm
    push_mm = 0.9 * (1 - phantom.spiculation) * section.half_depth_mm
    pushed_mm = push_mm * below * np.exp(-0.45 * below**2) * np.exp(-0.8 * beside**2)
    slope_mm = random.normal(0, 0.003) * (ACROSS_MM - section.across_mm) * DEPTH_MM
    ripple_mm = 0.24 * smooth_noise(random, 3.5, 5) * np.minimum(DEPTH_MM / 6, 1)
    source = ((DEPTH_MM - pushed_mm + slope_mm + ripple_mm) / PIXEL_MM - 0.5).clip(0, ROWS - 1.01)
    row = np.floor(source)
    index = row.astype(np.intp) * LINES + np.arange(LINES)
    above, under = echo_db.take(index), echo_db.take(index + LINES)
    bent: Field = above + (source - row) * (under - above)
    return bent
