"""Runs the product on the public scans, always with networks that never saw the patient.

Outlines and answers are kept under build/, so that a second benchmark on the same weights is quick.
"""

from collections.abc import Sequence
from functools import cache
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from joblib import Memory
from public_scans import BREAST_USG, BUS_BRA, PublicView, breast_usg, bus_bra

from sonocadx.imaging.geometry import Mask
from sonocadx.imaging.networks import SHIPPED, weights_digest
from sonocadx.imaging.opinion.crop import CLOSE, Lesion
from sonocadx.imaging.opinion.members import ask_members, members_without
from sonocadx.imaging.opinion.refusal import refusal_of
from sonocadx.imaging.segmentation import learned
from sonocadx.imaging.segmentation.horsch import Segmentation
from sonocadx.imaging.segmentation.sampling import Floats

KEPT = Memory(Path(__file__).parents[1] / "build" / "benchmarks", compress=1, verbose=0)


class Answers(NamedTuple):
    """These are the ensemble's raw answers about one view."""

    log_odds: Floats
    """Members × targets."""
    depth_to_width: float
    refusal: str


@cache
def views_of(data_set: str) -> list[PublicView]:
    return {BREAST_USG: breast_usg, BUS_BRA: bus_bra}[data_set]()


def unseen_outline(view: PublicView) -> Segmentation:
    return learned.outline_lesion(view.scan, view.click, [learned.fold_of(view.patient)])


def outlines_of(data_set: str) -> list[Segmentation]:
    return _outlines(data_set, weights_digest("outline"))


def ask(view: PublicView, outline: Mask, members: Sequence[int], folder: Traversable = SHIPPED) -> Answers:
    scan = view.scan
    lesion = Lesion(scan, outline)
    log_odds = ask_members(lesion.patch(CLOSE), members, folder).mean(axis=(1, 2), dtype=np.float64)
    return Answers(log_odds, lesion.depth_to_width, refusal_of(scan, lesion))


def answers_of(data_set: str) -> list[Answers]:
    return _answers(data_set, weights_digest("outline"), weights_digest("opinion"))


@KEPT.cache
def _outlines(data_set: str, *_weights: str) -> list[Segmentation]:
    return [unseen_outline(view) for view in views_of(data_set)]


@KEPT.cache
def _answers(data_set: str, *_weights: str) -> list[Answers]:
    pairs = zip(views_of(data_set), outlines_of(data_set), strict=True)
    return [ask(view, outline.mask, members_without(view.patient)) for view, outline in pairs]
