import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from skimage.morphology import convex_hull_image
from support.shapes import speckled

from sonocadx.imaging.geometry import Point, Spacing, centroid, dice
from sonocadx.imaging.phantom.simulate import plan_lesions, render
from sonocadx.imaging.scan import Scan
from sonocadx.imaging.segmentation.learned import UNCERTAIN, outline_lesion
from sonocadx.imaging.segmentation.patch import CELLS, Patch
from sonocadx.imaging.segmentation.sampling import Sampler

SHAPE = 300, 400
CENTRE = Point(150, 200)
DOWN, ACROSS = np.indices(SHAPE) - np.reshape(CENTRE, (2, 1, 1))


def ellipse(depth_radius, width_radius):
    return np.hypot(DOWN / depth_radius, ACROSS / width_radius) <= 1


@pytest.mark.parametrize("radii", [(12, 12), (30, 50), (60, 35), (20, 70), (120, 170)])
def test_finds_a_dark_ellipse_of_any_size(radii):
    lesion = ellipse(*radii)
    mask, doubts = outline_lesion(Scan.whole(speckled(lesion)), CENTRE)
    assert dice(mask, lesion) > 0.9
    assert doubts == ()


def test_finds_a_lesion_a_twentieth_of_the_picture_wide():
    mask = outline_lesion(Scan.whole(speckled(ellipse(8, 10))), CENTRE).mask
    assert mask[ellipse(6, 8)].all()
    assert not mask[~ellipse(10, 13)].any()


def test_plain_tissue_is_doubted():
    assert outline_lesion(Scan.whole(speckled(ellipse(40, 60), inside=110)), CENTRE).doubts == (UNCERTAIN,)


def test_follows_the_spicules_of_a_star_and_the_notches_between():
    angle = np.arctan2(DOWN, ACROSS)
    star = np.hypot(DOWN, ACROSS) < 45 + 35 * np.abs((angle * 7 / np.pi) % 2 - 1) ** 2
    mask = outline_lesion(Scan.whole(speckled(star)), CENTRE).mask
    assert mask[star & ~ellipse(55, 55)].mean() > 0.75
    assert mask[convex_hull_image(star) & ~star].mean() < 0.25


def test_a_click_off_the_centre_gives_the_same_outline():
    scan = Scan.whole(speckled(ellipse(40, 60)))
    assert dice(outline_lesion(scan, Point(162, 216)).mask, outline_lesion(scan, CENTRE).mask) > 0.97


def test_of_two_lesions_the_clicked_one_is_outlined():
    left, right = np.roll(ellipse(30, 40), -55, 1), np.roll(ellipse(40, 45), 55, 1)
    scan = Scan.whole(speckled(left | right))
    for lesion in left, right:
        assert dice(outline_lesion(scan, centroid(lesion)).mask, lesion) > 0.9


def test_outlines_simulated_lesions_that_it_never_saw():
    views = [render(replace(phantom, spiculation=1), 0) for phantom in plan_lesions(3, 6)]
    assert np.mean([dice(outline_lesion(scan, centroid(truth)).mask, truth) for scan, truth in views]) > 0.9


def test_neither_the_scale_nor_the_zoom_matters():
    pixels = speckled(ellipse(40, 60))
    small = outline_lesion(Scan.whole(pixels), CENTRE).mask
    assert dice(outline_lesion(Scan.whole(pixels, Spacing(0.03, 0.03)), CENTRE).mask, small) > 0.999
    large = outline_lesion(Scan.whole(pixels.repeat(7, 0).repeat(7, 1)), Point(1053, 1403)).mask
    assert dice(large[3::7, 3::7], small) > 0.98


def test_a_shape_keeps_its_place_and_its_radii_through_a_patch():
    lesion, patch = ellipse(40, 60), Patch(Point(140, 215), np.array([50.0, 45.0]))
    cells = patch.read(Sampler(lesion))
    assert cells.shape == (CELLS, CELLS)
    assert np.ravel(patch.moments(cells > 0.5)) == pytest.approx([*CENTRE, 40 / 2, 60 / 2], abs=0.3)
    assert dice(patch.spread(cells, *map(np.arange, SHAPE)) > 0.5, lesion) > 0.995


def test_the_runtime_loads_at_the_first_outline_with_telemetry_off():
    script = """
import os, sys, numpy
os.environ.pop("ORT_DISABLE_TELEMETRY", None)
from sonocadx.imaging.segmentation.learned import Point, Scan, outline_lesion
print("onnxruntime" in sys.modules)
outline_lesion(Scan.whole(numpy.zeros((9, 9), "uint8")), Point(4, 4), [0])
print(os.environ["ORT_DISABLE_TELEMETRY"])
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == ["False", "1"]
