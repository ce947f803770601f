"""A lesion is clicked again here, and each click gives an outline and its features."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from sonocadx.engine.core.arrays import Floats
from sonocadx.engine.core.jobs import in_parallel
from sonocadx.engine.outlining.one_click import outline_by
from sonocadx.engine.stats.resampling import iteration_keys, uniforms
from sonocadx.engine.storage.click_cache import CachedClicks, clicks_key
from sonocadx.engine.storage.observer_files import read_sessions
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.answers import Reading
from sonocadx.engine.study.marks import Method
from sonocadx.engine.study.records import View
from sonocadx.engine.study.sessions import TEACHING
from sonocadx.imaging.features.sets import FEATURE_SETS, measure_set
from sonocadx.imaging.geometry import Point, dice
from sonocadx.imaging.outlines import Curve, to_curves
from sonocadx.imaging.scan import Scan

MARKED = "marked centre"
CLICK_COLOURS = (
    *("#f0e442", "#56b4e9", "#e69f00", "#2fbf96", "#dc8fbb", "#ffffff"),
    *("#ff4d4d", "#9d7bff", "#9be564", "#3d7bff", "#00ffff", "#ff4dff"),
)
"""Over a scan, which is dark whatever the theme."""
_TRIES = 20


class Click(NamedTuple):
    by: str
    point: Point


class Repeated(NamedTuple):
    view: View
    clicks: Sequence[Click]
    values: Floats
    """Clicks × features."""
    overlaps: Sequence[float]
    """The Dice of each pair of outlines."""


class Overlay(NamedTuple):
    view: View
    scan: Scan
    clicks: Sequence[Click]
    outlines: Sequence[list[Curve]]


def readers_clicks(project: Project) -> dict[int, list[Click]]:
    """Give the clicks in each view, from each reading's last answer. Teaching cases are not readings."""
    clicks = defaultdict(list)
    for session in sorted(read_sessions(project), key=lambda read: (read.reader, len(read.name), read.name)):
        for answer in session.latest.values() if session.name != TEACHING else ():
            for place, point in answer.response.clicks.items():
                by = str(Reading(session.reader, session.name))
                clicks[session.cases[answer.place][place]].append(Click(by, point))
    return dict(clicks)


def jittered(scan: Scan, centre: Point, distance_mm: float, count: int, stream: str) -> list[Click]:
    """Place clicks at this distance from the centre, in independent directions that stay in its pane."""
    box, spacing = scan.pane_at(centre)
    angles = 2 * np.pi * uniforms(iteration_keys(stream, 1), _TRIES * count)[0]
    points = centre + distance_mm * np.column_stack([np.sin(angles), np.cos(angles)]) / spacing
    inside = [point for point in map(Point._make, points.round(2).tolist()) if box.holds(point)]
    return [Click(f"click {number}", point) for number, point in enumerate(inside[:count], 1)]


def in_tissue(scan: Scan, clicks: Sequence[Click]) -> list[Click]:
    return [click for click in clicks if any(pane.box.holds(click.point) for pane in scan.panes)]


def repeat_clicks(
    view: View,
    scan: Scan,
    clicks: Sequence[Click],
    method: Method,
    feature_set: str,
    cached: dict[int, CachedClicks],
) -> Repeated:
    """Outline and measure each click, unless `cached` has these very clicks. It has them afterwards."""
    key = clicks_key(view, [click.point for click in clicks], method, feature_set)
    if view.id not in cached or cached[view.id].key != key:
        outlines = [outline_by(method, scan, click.point, compare=False).mask for click in clicks]
        features = [measure_set(scan, outline, feature_set).values for outline in outlines]
        overlaps = [dice(*pair) for pair in combinations(outlines, 2)]
        cached[view.id] = CachedClicks(key, np.append(features, overlaps))
    numbers, split = cached[view.id].numbers, len(clicks) * len(FEATURE_SETS[feature_set])
    return Repeated(view, clicks, numbers[:split].reshape(len(clicks), -1), numbers[split:].tolist())


def overlay(
    project: Project, view: View, clicks: Sequence[Click], method: Method, n_jobs: int | None
) -> Overlay:
    """The outlines are made again, since the same click always gives the same one."""
    scan = project.scan(view)

    def outline(click: Click) -> list[Curve]:
        return to_curves(outline_by(method, scan, click.point, compare=False).mask)

    clicks = in_tissue(scan, clicks)
    return Overlay(view, scan, clicks, list(in_parallel(outline, clicks, n_jobs)))
