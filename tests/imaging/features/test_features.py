import numpy as np
import pytest
from scipy import ndimage
from scipy.spatial.distance import pdist

from sonocadx.imaging.features.classic import (
    FEATURE_NAMES,
    NOTHING_BEHIND,
    NOTHING_BESIDE,
    OUTSIDE_TISSUE,
    UNCALIBRATED,
    measure,
)
from sonocadx.imaging.features.size import lesion_size
from sonocadx.imaging.geometry import Box, Spacing
from sonocadx.imaging.scan import ImageError, Pane, Scan

SHAPE = 120, 160
COMMON = Spacing(0.1, 0.1)
NOISE = np.random.default_rng(0).integers(0, 256, SHAPE, dtype=np.uint8)


def rectangle(top, left, bottom, right):
    mask = np.zeros(SHAPE, bool)
    mask[top:bottom, left:right] = True
    return mask


def ellipse(depth_radius, width_radius):
    rows, columns = np.indices(SHAPE)
    return np.hypot((rows - 45) / depth_radius, (columns - 80) / width_radius) <= 1


def feature(name, pixels, outline, spacing=COMMON):
    return measure(Scan.whole(pixels.astype(np.uint8), spacing), outline).values[FEATURE_NAMES.index(name)]


def test_depth_to_width_is_in_millimetres():
    outline = rectangle(10, 20, 40, 80)
    assert feature("depth_to_width", NOISE, outline) == pytest.approx(0.5)
    assert feature("depth_to_width", NOISE, outline, Spacing(0.3, 0.1)) == pytest.approx(1.5)


@pytest.mark.parametrize(("inside", "expected"), [(20, 1), (120, 0), (220, -1)])
def test_radial_gradient_of_a_disc(inside, expected):
    disc = ellipse(25, 25)
    assert feature("radial_gradient", np.where(disc, inside, 120), disc) == pytest.approx(expected, abs=0.02)


def test_radial_gradient_matches_a_plain_loop():
    outline = ellipse(12, 20)
    kernel = np.outer([-1, -2, 0, 2, 1], [1, 4, 6, 4, 1])
    centre = np.argwhere(outline).mean(axis=0)
    radial = total = 0
    for y, x in np.argwhere(outline & ~ndimage.binary_erosion(outline)):
        window = NOISE[y - 2 : y + 3, x - 2 : x + 3]
        gradient = np.array([(window * kernel).sum(), (window * kernel.T).sum()])
        radial += gradient @ ((y, x) - centre) / np.linalg.norm((y, x) - centre)
        total += np.linalg.norm(gradient)
    assert feature("radial_gradient", NOISE, outline) == pytest.approx(radial / total)


def test_autocorrelation_matches_a_plain_loop():
    grey = NOISE[39:52, 71:90].astype(float)
    lags = [
        sum(grey[y, x] ** 2 * grey[y + lag, x] ** 2 for y in range(13 - lag) for x in range(19))
        for lag in range(13)
    ]
    assert feature("depth_autocorrelation", NOISE, ellipse(6, 9)) == pytest.approx(sum(lags) / lags[0])


@pytest.mark.parametrize("level", [0, 77])
def test_autocorrelation_of_a_uniform_rectangle(level):
    assert feature(
        "depth_autocorrelation", np.full(SHAPE, level), rectangle(10, 20, 41, 80)
    ) == pytest.approx(16)


@pytest.mark.parametrize(("behind", "expected"), [(30, -90), (200, 80)])
def test_side_difference_reads_only_its_three_regions(behind, expected):
    pixels = NOISE.copy()
    pixels[50:80, 60:100], pixels[50:80, 10:50], pixels[50:80, 110:150] = behind, 100, 120
    assert feature("side_difference", pixels, rectangle(20, 50, 50, 110)) == pytest.approx(expected)


def test_one_side_is_enough():
    pixels = np.where(rectangle(50, 0, 120, 60), 40, 100).astype(np.uint8)
    values, flags = measure(Scan.whole(pixels, COMMON), rectangle(20, 0, 50, 60))
    assert (values[3], flags) == (-60, ())


def test_with_no_side_all_tissue_at_those_depths_is_compared():
    pixels = np.where(rectangle(50, 27, 120, 133), 40, 200).astype(np.uint8)
    values, flags = measure(Scan.whole(pixels, COMMON), rectangle(20, 0, 50, 160))
    assert values[3] == pytest.approx(40 - (106 * 40 + 54 * 200) / 160)
    assert flags == (NOTHING_BESIDE,)


def test_with_nothing_behind_the_difference_is_zero():
    values, flags = measure(Scan.whole(NOISE, COMMON), rectangle(90, 50, 120, 110))
    assert (values[3], flags) == (0, (NOTHING_BEHIND,))


def test_an_uncalibrated_scan_is_taken_at_a_tenth_of_a_millimetre():
    outline = ellipse(12, 20)
    assert measure(Scan.whole(NOISE), outline) == (
        measure(Scan.whole(NOISE, COMMON), outline).values,
        (UNCALIBRATED,),
    )


def drawn_at(spacing):
    """Draw the same 24 × 32 mm with a shadowing lesion, at any spacing. No edge is sharper than a pixel."""
    y = np.arange(spacing.depth_mm / 2, 24, spacing.depth_mm)[:, None]
    x = np.arange(spacing.width_mm / 2, 32, spacing.width_mm)
    radius = np.hypot((y - 9) / 4, (x - 16) / 6)
    shadow = 1 - 0.5 * np.exp(-(((x - 16) / 4) ** 2)) * (1 + np.tanh(y - 13)) / 2
    grey = (80 + 50 * np.tanh(5 * (radius - 1)) + 20 * np.sin(3 * y) * np.cos(2 * x)) * shadow
    return Scan.whole(grey.round().astype(np.uint8), spacing), radius < 1


@pytest.mark.parametrize("spacing", [Spacing(0.04, 0.04), Spacing(0.07, 0.07), Spacing(0.2, 0.05)])
def test_zoom_changes_no_feature(spacing):
    assert measure(*drawn_at(spacing)).values == pytest.approx(measure(*drawn_at(COMMON)).values, rel=0.03)


def test_only_the_pane_with_most_of_the_outline_is_measured():
    spacing = Spacing(0.2, 0.1)
    scan = Scan(NOISE, (Pane(Box(0, 0, 120, 70), COMMON), Pane(Box(10, 70, 100, 160), spacing)), True)
    outline = ellipse(12, 20)
    alone = Scan.whole(NOISE[10:100, 70:], spacing), outline[10:100, 70:]
    assert measure(scan, outline) == (measure(*alone).values, (OUTSIDE_TISSUE,))
    assert lesion_size(scan, outline) == lesion_size(*alone)


def test_an_outline_in_no_pane_is_measured_and_flagged():
    scan = Scan(NOISE, (Pane(Box(100, 0, 120, 20), COMMON),), True)
    outline = ellipse(12, 20)
    assert measure(scan, outline) == (measure(Scan.whole(NOISE), outline).values, (OUTSIDE_TISSUE,))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("spacing", [COMMON, Spacing(0.001, 0.03), Spacing(40, 0.1)])
@pytest.mark.parametrize(
    "outline",
    [
        rectangle(0, 0, 1, 1),
        rectangle(119, 159, 120, 160),
        rectangle(0, 0, *SHAPE),
        rectangle(5, 5, 6, 6) | rectangle(90, 140, 91, 141),
        np.eye(*SHAPE, dtype=bool),
    ],
)
def test_any_outline_gives_finite_values(outline, spacing):
    for pixels in NOISE, np.zeros(SHAPE, np.uint8):
        assert np.isfinite(measure(Scan.whole(pixels, spacing), outline).values).all()
    assert min(lesion_size(Scan.whole(NOISE, spacing), outline)) > 0


@pytest.mark.parametrize(
    ("outline", "cause"), [(np.zeros(SHAPE, bool), "empty"), (np.ones((3, 3), bool), "shape")]
)
def test_refuses_what_is_not_an_outline_of_this_scan(outline, cause):
    with pytest.raises(ImageError, match=cause):
        measure(Scan.whole(NOISE), outline)


def test_size_of_a_rectangle():
    size = lesion_size(Scan.whole(NOISE, Spacing(0.2, 0.1)), rectangle(10, 20, 40, 100))
    assert size == pytest.approx((8, 6, size.longest_mm, 48))
    assert size.longest_mm == pytest.approx(10, abs=0.1)


def test_longest_diameter_is_the_farthest_pair_plus_a_pixel():
    outline = NOISE > 253
    longest = lesion_size(Scan.whole(NOISE, COMMON), outline).longest_mm
    assert longest == pytest.approx(0.1 * (pdist(np.argwhere(outline)).max() + 1), rel=1e-4)
