import numpy as np
import pytest
from scipy import ndimage
from skimage.draw import polygon2mask
from skimage.measure import perimeter_crofton
from support.shapes import speckled

from sonocadx.imaging.geometry import Point, Spacing, dice
from sonocadx.imaging.scan import Scan
from sonocadx.imaging.segmentation.horsch import BRIGHT, OFF_CENTRE, WEAK_MARGIN, outline_lesion
from sonocadx.imaging.segmentation.raster import fill_polygon, one_piece
from sonocadx.imaging.segmentation.sampling import Sampler, block_means
from sonocadx.imaging.segmentation.tone import standard_tone

SHAPE = 300, 400
CENTRE = Point(150, 200)


def ellipse(depth_radius, width_radius, centre=CENTRE, shape=SHAPE):
    rows, columns = np.ogrid[: shape[0], : shape[1]]
    return ((rows - centre[0]) / depth_radius) ** 2 + ((columns - centre[1]) / width_radius) ** 2 <= 1


def assert_one_filled_region(mask, shape):
    assert mask.dtype == bool
    assert mask.shape == shape
    assert ndimage.label(mask)[1] == 1
    assert np.array_equal(ndimage.binary_fill_holes(mask), mask)


@pytest.mark.parametrize("radii", [(12, 12), (30, 50), (60, 35), (20, 70), (120, 170)])
def test_finds_a_dark_ellipse_of_any_size(radii):
    lesion = ellipse(*radii)
    mask, doubts = outline_lesion(Scan.whole(speckled(lesion)), CENTRE)
    assert dice(mask, lesion) > 0.9
    assert doubts == ()
    assert_one_filled_region(mask, SHAPE)


def test_follows_lobes():
    rows, columns = np.indices(SHAPE) - np.reshape(CENTRE, (2, 1, 1))
    lesion = np.hypot(rows, columns) < 60 + 15 * np.cos(5 * np.arctan2(rows, columns))
    mask = outline_lesion(Scan.whole(speckled(lesion)), CENTRE).mask
    assert dice(mask, lesion) > 0.93 > dice(ellipse(60, 60), lesion)


def test_border_is_smooth():
    mask = outline_lesion(Scan.whole(speckled(ellipse(100, 100))), CENTRE).mask
    assert perimeter_crofton(mask) ** 2 / (4 * np.pi * mask.sum()) < 1.03


def test_finds_a_bright_lesion_and_says_so():
    lesion = ellipse(35, 50)
    mask, doubts = outline_lesion(Scan.whole(speckled(lesion, inside=190, outside=90)), CENTRE)
    assert dice(mask, lesion) > 0.9
    assert doubts == (BRIGHT,)


def test_a_caliper_under_the_click_is_not_the_lesion():
    lesion = ellipse(40, 60)
    pixels = speckled(lesion)
    pixels[149:151, 193:207] = pixels[143:157, 199:201] = 255
    assert dice(outline_lesion(Scan.whole(pixels), CENTRE).mask, lesion) > 0.9


def test_a_click_off_the_centre_finds_the_lesion_but_is_doubted():
    lesion = ellipse(40, 60)
    mask, doubts = outline_lesion(Scan.whole(speckled(lesion)), Point(160, 222))
    assert dice(mask, lesion) > 0.9
    assert doubts == (OFF_CENTRE,)


def test_plain_tissue_is_doubted():
    assert WEAK_MARGIN in outline_lesion(Scan.whole(speckled(ellipse(40, 60), inside=110)), CENTRE).doubts


def test_a_large_picture_gives_the_same_outline():
    pixels = speckled(ellipse(40, 60))
    small = outline_lesion(Scan.whole(pixels), CENTRE).mask
    large = outline_lesion(Scan.whole(pixels.repeat(7, 0).repeat(7, 1)), Point(1053, 1403)).mask
    assert dice(large[3::7, 3::7], small) > 0.98


def test_tone_undoes_gain_and_gamma():
    grey = np.random.default_rng(2).uniform(30, 200, (81, 81)).astype(np.float32)
    assert standard_tone(0.6 * 255 * (grey / 255) ** 1.2) == pytest.approx(standard_tone(grey), rel=1e-3)


def test_sampler_averages_large_cells_and_interpolates_small_ones():
    picture = np.random.default_rng(3).uniform(0, 255, (12, 15)).astype(np.float32)
    blocks = picture.reshape(4, 3, 5, 3).mean(axis=(1, 3))
    assert Sampler(picture).grid(np.arange(1.0, 12, 3), np.arange(1.0, 15, 3), (3, 3)) == pytest.approx(
        blocks
    )
    assert block_means(picture, 3) == pytest.approx(blocks)
    rows, columns = np.array([-2, 0.3, 7.5, 20]), np.array([1.25, 14])
    linear = ndimage.map_coordinates(
        picture, np.meshgrid(rows, columns, indexing="ij"), order=1, mode="nearest"
    )
    assert Sampler(picture).grid(rows, columns, (0.2, 1)) == pytest.approx(linear)


def test_polygon_fill_matches_scikit_image():
    points = np.random.default_rng(4).uniform(-10, 60, (9, 2))
    assert np.array_equal(fill_polygon(points, (40, 50)), polygon2mask((40, 50), points))


def test_one_piece_keeps_the_largest_and_fills_it():
    disc = ellipse(30, 30)
    assert np.array_equal(one_piece(disc & ~ellipse(9, 9) | ellipse(5, 5, (10, 10))), disc)


@pytest.mark.parametrize(("depth_radius", "top_row"), [(40, 10), (15, 0)])
def test_the_skin_is_left_out_unless_the_click_is_that_shallow(depth_radius, top_row):
    click = Point(depth_radius - 3, 200)
    scan = Scan.whole(speckled(ellipse(depth_radius, 50, click)), Spacing(0.1, 0.1))
    assert np.flatnonzero(outline_lesion(scan, click).mask.any(axis=1))[0] == top_row
