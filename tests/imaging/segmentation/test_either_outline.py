"""These test what the classical and the learned outline both promise."""

from concurrent.futures import ThreadPoolExecutor
from itertools import product

import numpy as np
import pytest
from scipy import ndimage
from support.shapes import speckled

from sonocadx.imaging.geometry import Box, Point, Spacing, dice
from sonocadx.imaging.scan import ImageError, Pane, Scan
from sonocadx.imaging.segmentation import horsch, learned

SHAPE = 300, 400
CENTRE = Point(150, 200)


@pytest.fixture(params=[horsch, learned], ids=["horsch", "learned"])
def outline_lesion(request):
    return request.param.outline_lesion


def ellipse(*radii):
    return np.hypot(*(np.indices(SHAPE).T - CENTRE).T / np.reshape(radii, (2, 1, 1))) <= 1


@pytest.mark.parametrize(
    ("radii", "spacing"), [((90, 25), Spacing(0.05, 0.2)), ((20, 120), Spacing(0.2, 0.05))]
)
def test_pixels_need_not_be_square(outline_lesion, radii, spacing):
    lesion = ellipse(*radii)
    assert dice(outline_lesion(Scan.whole(speckled(lesion), spacing), CENTRE).mask, lesion) > 0.92


def test_stays_in_the_clicked_pane(outline_lesion):
    lesion = ellipse(40, 60)
    spacing = Spacing(0.1, 0.1)
    panes = Pane(Box(0, 0, 300, 170), spacing), Pane(Box(20, 170, 300, 400), spacing)
    mask = outline_lesion(Scan(speckled(lesion), panes, True), Point(150, 210)).mask
    lesion[:, :170] = False
    assert not mask[:, :170].any()
    assert dice(mask, lesion) > 0.9


def test_refuses_a_click_outside_the_tissue(outline_lesion):
    with pytest.raises(ImageError, match="outside the tissue"):
        outline_lesion(Scan.whole(np.zeros(SHAPE, np.uint8)), Point(-5, 10))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("shape", [(1, 1), (1, 50), (3, 2), (40, 60), (2500, 2), (30, 30, 3)])
@pytest.mark.parametrize("levels", [(0, 0), (255, 255), (0, 255)])
def test_any_picture_and_any_corner_give_one_region(outline_lesion, shape, levels):
    scan = Scan.whole(np.random.default_rng(1).choice(np.array(levels, np.uint8), shape))
    for click in product((-0.5, shape[0] - 0.51), (-0.5, shape[1] - 0.51)):
        mask = outline_lesion(scan, Point(*click)).mask
        assert (mask.dtype, mask.shape, ndimage.label(mask)[1]) == (bool, shape[:2], 1)
        assert np.array_equal(ndimage.binary_fill_holes(mask), mask)


def test_threads_agree_to_the_pixel(outline_lesion):
    scan = Scan.whole(speckled(ellipse(30, 50)))
    expected = outline_lesion(scan, CENTRE).mask
    with ThreadPoolExecutor(2) as pool:
        for result in pool.map(outline_lesion, [scan] * 4, [CENTRE] * 4):
            assert np.array_equal(result.mask, expected)
