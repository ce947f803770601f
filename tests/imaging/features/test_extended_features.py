"""The extended features are measured on pictures whose answers follow from geometry."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.special import erf

from sonocadx.imaging.features.classic import FEATURE_NAMES, measure
from sonocadx.imaging.features.extended import Added, measure_added
from sonocadx.imaging.features.sets import FEATURE_SETS, FEATURES, measure_set
from sonocadx.imaging.geometry import Box, Spacing
from sonocadx.imaging.scan import ImageError, Pane, Scan

TENTH = Spacing(0.1, 0.1)


def grid(spacing=TENTH):
    """Give depth and width in mm from the middle of a picture 30 mm square."""
    return np.meshgrid(*(np.arange(-15, 15, step) + step / 2 for step in spacing), indexing="ij")


Y, X = grid()
R, ANGLE = np.hypot(Y, X), np.arctan2(Y, X)
DISC = R <= 6


def added(outline, grey=None, spacing=TENTH):
    grey = np.where(outline, 40, 140) if grey is None else grey
    return measure_added(Scan.whole(np.round(grey).astype(np.uint8), spacing), outline)


def test_a_dark_disc_has_a_size_and_an_echo_level_and_little_else():
    disc = added(DISC)
    assert disc.size == pytest.approx(12, abs=0.01)
    assert disc.echo_level == pytest.approx(np.log(50 / 150), abs=0.01)
    for name in ("orientation", "lobulation", "halo", "heterogeneity", "spiculation"):
        assert getattr(disc, name) == pytest.approx(0, abs=0.01), name
    assert disc.angularity < 0.05


@pytest.mark.parametrize("degrees", [0, 30, 90])
def test_an_oval_is_neither_angular_nor_lobulated_however_it_lies(degrees):
    turned = ANGLE - np.radians(degrees)
    oval = added(np.hypot(R * np.cos(turned) / 8, R * np.sin(turned) / 4) <= 1)
    assert oval.orientation == pytest.approx(
        -(64 - 16) / (64 + 16) * np.cos(np.radians(2 * degrees)), abs=0.01
    )
    assert oval.angularity < 0.1  # The steps of its pixels.
    assert oval.lobulation == 0


def polygon(sides):
    return R * np.cos(ANGLE % (2 * np.pi / sides) - np.pi / sides) <= 4


@pytest.mark.parametrize("sides", [3, 4, 6])
def test_a_polygon_turns_only_at_its_corners(sides):
    """Each corner is a Gaussian of curvature, of the smoothing's σ, whose effective length is 2√π σ."""
    perimeter = 8 * sides * np.tan(np.pi / sides)
    sigma = np.hypot(0.25, 0.008 * perimeter)
    shape = added(polygon(sides))
    assert shape.angularity == pytest.approx(1 - sides * 2 * np.sqrt(np.pi) * sigma / perimeter, abs=0.1)
    assert shape.lobulation < 0.05


def test_lobulation_adds_up_the_angles_of_the_notches():
    cross = (np.minimum(abs(X), abs(Y)) < 3) & (np.maximum(abs(X), abs(Y)) < 8)
    assert added(cross).lobulation == pytest.approx(4 * 90 / 360, abs=0.02)
    # Two circles whose centres are one radius apart meet at 60°, twice.
    assert added(np.hypot(Y, abs(X) - 2.5) <= 5).lobulation == pytest.approx(2 * 60 / 360, abs=0.13)


def test_spokes_and_rings_are_told_apart_under_the_same_smooth_outline():
    assert added(DISC, 120 + 60 * np.sin(24 * ANGLE)).spiculation > 0.95
    assert added(DISC, 120 + 60 * np.sin(4 * R)).spiculation < 0.02
    speckle = np.random.default_rng(0).uniform(60, 180, DISC.shape)
    assert added(DISC, speckle).spiculation == pytest.approx(0.5, abs=0.04)


def test_a_shadow_is_not_taken_for_spicules():
    shadowed = np.where(DISC, 40, np.where((Y > 0) & (abs(X) < 5), 20, 140))
    assert added(DISC, shadowed).spiculation == pytest.approx(added(DISC).spiculation, abs=0.001)


@pytest.mark.parametrize("blur_mm", [0.3, 0.6, 1.2])
@pytest.mark.parametrize("step", [100, -100])
def test_sharpness_is_the_slope_of_a_blurred_edge(blur_mm, step):
    grey = 120 + step / 2 * erf((R - 6) / blur_mm / np.sqrt(2))
    slope = 100 / np.sqrt(2 * np.pi * (blur_mm**2 + 0.15**2))
    assert added(DISC, grey).margin_sharpness == pytest.approx(slope / 130, rel=0.05)
    assert added(R <= 6.5, grey).margin_sharpness == pytest.approx(slope / 130, rel=0.2)


def test_a_thick_rim_is_a_halo_and_a_thin_one_is_not():
    thick = added(DISC, np.where((R > 6) & (R < 9.5), 190, 90))
    assert thick.halo == pytest.approx(np.log(200 / 100), abs=0.01)
    thin = added(DISC, 90 + 100 * np.exp(-((R - 6.2) ** 2) / (2 * 0.2**2)))
    assert thin.halo == pytest.approx(0, abs=0.01)


def test_a_margin_is_less_circumscribed_the_more_speckle_hides_it():
    speckle = np.random.default_rng(0).uniform(-40, 40, DISC.shape)
    clean, faint, none = (
        added(DISC, 120 - step * DISC + noise).circumscription
        for step, noise in ((80, 0), (25, speckle), (0, speckle))
    )
    assert clean == pytest.approx(1, abs=0.03)
    assert none < 0.3 < faint < 0.7
    assert added(DISC, np.full(DISC.shape, 90)).circumscription == pytest.approx(0, abs=1e-6)


def test_the_echoes_inside():
    layers = added(DISC, 90 + 50 * np.sin(2 * Y))
    assert layers.heterogeneity == pytest.approx(50 / np.sqrt(2) * np.exp(-(0.6**2) / 2) / 100, rel=0.05)
    assert layers.echo_level == pytest.approx(0, abs=0.03)
    assert layers.echo_direction == pytest.approx(0, abs=0.01)
    assert added(DISC, 90 + 50 * np.sin(2 * X)).echo_direction == pytest.approx(1, abs=0.02)
    assert added(DISC, 90 + 50 * np.sin(X + Y)).echo_direction == pytest.approx(0.5, abs=0.02)


@pytest.mark.parametrize("spacing", [Spacing(0.04, 0.04), Spacing(0.15, 0.15), Spacing(0.06, 0.13)])
def test_zoom_and_pixel_shape_change_nothing(spacing):
    def drawn(spacing):
        y, x = grid(spacing)
        beyond = np.hypot(y * 1.3, x) - 6 - 0.8 * np.cos(5 * np.arctan2(y, x))
        grey = 90 + 50 * np.tanh(beyond * 2) + 20 * np.sin(3 * y) + 10 * np.sin(2 * x)
        return added(beyond <= 0, grey, spacing)

    assert drawn(spacing) == pytest.approx(drawn(TENTH), rel=0.06, abs=0.01)


def test_only_the_pane_that_holds_the_lesion_is_looked_at():
    grey = np.where(DISC, 40, 140).astype(np.uint8)
    banner = np.where(Y < -7, 255, grey).astype(np.uint8)
    panes = (Pane(Box(80, 0, 300, 300), TENTH),)
    assert measure_added(Scan(banner, panes, True), DISC) == measure_added(Scan(grey, panes, True), DISC)


def test_a_lesion_cut_by_the_border_is_judged_by_the_margin_that_shows():
    grey = 120 + 50 * erf((R - 6) / 0.6)
    whole, half = added(DISC, grey), added(DISC[:, :150], grey[:, :150])
    assert half.margin_sharpness == pytest.approx(whole.margin_sharpness, rel=0.15)
    assert half.halo == pytest.approx(0, abs=0.01)


def test_the_extended_set_starts_with_the_classic_four_and_keeps_their_flags():
    scan = Scan.whole(np.where(DISC, 40, 140).astype(np.uint8))
    values, flags = measure_set(scan, DISC, "extended")
    assert measure_set(scan, DISC, "classic") == measure(scan, DISC) == (values[:4], ("uncalibrated",))
    assert (values[4:], flags) == (added(DISC), ("uncalibrated",))
    assert tuple(FEATURES) == FEATURE_SETS["extended"] == FEATURE_NAMES + Added._fields
    with pytest.raises(ImageError, match="empty"):
        measure_set(scan, ~np.ones_like(DISC), "extended")


@settings(max_examples=60)
@given(st.data(), st.tuples(*[st.sampled_from([1e-4, 0.02, 0.1, 0.7, 50])] * 2))
@pytest.mark.filterwarnings("error")
def test_any_outline_of_any_picture_has_finite_features(data, spacing):
    shape = data.draw(st.tuples(st.integers(1, 12), st.integers(1, 12)))
    outline = data.draw(arrays(bool, shape).filter(np.any))
    assert np.isfinite(added(outline, data.draw(arrays(np.uint8, shape)), Spacing(*spacing))).all()
