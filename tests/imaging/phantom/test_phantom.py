from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from pydicom import dcmread, uid
from scipy import ndimage
from skimage.measure import regionprops

from sonocadx.imaging.geometry import bounding_box, centroid
from sonocadx.imaging.io.read import read_image
from sonocadx.imaging.phantom.beam import FAT_GREY, GREY_PER_DB, LINES, ROWS, form_image
from sonocadx.imaging.phantom.simulate import plan_lesions, render, write_dicom

STUDY = plan_lesions(0)
OVAL = replace(
    STUDY[0],
    diameter_mm=10,
    depth_to_width=0.6,
    lobulation=0,
    spiculation=0,
    margin_mm=0.2,
    echo_db=-6,
    posterior_db=0,
    calcifications=0,
)


def grey_behind(phantom):
    scan, mask = render(phantom, 0)
    bottom, middle = bounding_box(mask).bottom, round(centroid(mask).column)
    return scan.grey[bottom + 5 : bottom + 45, middle - 20 : middle + 20].mean()


def test_a_seed_fixes_the_study():
    assert plan_lesions(0) == STUDY != plan_lesions(1)


@pytest.mark.parametrize("count", [0, 1, 7])
def test_small_studies(count):
    assert len(plan_lesions(3, count)) == count


def test_the_make_up_of_the_study():
    views = [lesion.views for lesion in STUDY]
    lesions_of_patient = Counter(lesion.patient for lesion in STUDY)
    assert (len(STUDY), sum(lesion.malignant for lesion in STUDY)) == (120, 46)
    assert set(views) == {1, 2, 3, 4}
    assert np.mean(views) == pytest.approx(2.3, abs=0.15)
    assert set(lesions_of_patient.values()) == {1, 2}
    assert len({(lesion.patient, lesion.age) for lesion in STUDY}) == len(lesions_of_patient) > 105
    assert {lesion.malignant for lesion in STUDY if lesion.cyst} == {False}


@pytest.mark.parametrize(
    ("trait", "sign"),
    [("age", 1), ("depth_to_width", 1), ("lobulation", 1), ("margin_mm", 1), ("posterior_db", -1)],
)
def test_the_classes_differ_but_overlap(trait, sign):
    values = sign * np.array([getattr(lesion, trait) for lesion in STUDY])
    malignant = np.array([lesion.malignant for lesion in STUDY])
    assert 0.65 < np.mean(values[malignant, None] > values[~malignant]) < 0.93


def test_a_view_is_the_same_on_any_thread_and_unlike_the_other_views():
    with ThreadPoolExecutor(4) as pool:
        scans = list(pool.map(lambda view: render(OVAL, view)[0].pixels, [0, 1, 0, 1]))
    assert np.array_equal(scans[0], scans[2])
    assert np.array_equal(scans[1], render(OVAL, 1)[0].pixels)
    assert np.mean(scans[0] == scans[1]) < 0.1


def test_a_mass_is_one_dark_piece_around_its_centroid_clear_of_the_edges():
    for lesion in STUDY[:30]:
        scan, mask = render(lesion, 0)
        row, column = centroid(mask)
        around = ndimage.binary_dilation(mask, iterations=12) & ~mask
        assert mask[round(row), round(column)]
        assert ndimage.label(mask)[1] == 1
        assert mask[15:-30, 15:-15].sum() == mask.sum()
        assert scan.grey[mask].mean() < scan.grey[around].mean() - 10


def test_the_outline_has_the_planned_size_and_proportions():
    scan, mask = render(OVAL, 0)
    top, left, bottom, right = bounding_box(mask)
    assert 2 * np.sqrt(mask.sum() * np.prod(scan.panes[0].spacing) / np.pi) == pytest.approx(10, abs=1)
    assert (bottom - top) / (right - left) == pytest.approx(0.6, abs=0.15)


def test_spicules_make_the_outline_concave():
    oval, spiculated = (render(replace(OVAL, spiculation=amount), 0)[1] for amount in (0, 1))
    assert regionprops(oval.astype(int))[0].solidity > 0.97
    assert regionprops(spiculated.astype(int))[0].solidity < 0.9


def test_enhancement_is_brighter_and_a_shadow_darker_behind_the_mass():
    shadow, neither, enhanced = (grey_behind(replace(OVAL, posterior_db=db)) for db in (-10, 0, 6))
    assert (neither - shadow) / GREY_PER_DB == pytest.approx(10, abs=2)
    assert (enhanced - neither) / GREY_PER_DB == pytest.approx(6, abs=1.5)


def test_a_cyst_is_almost_black():
    scan, mask = render(next(lesion for lesion in STUDY if lesion.cyst), 0)
    assert np.median(scan.grey[mask]) < 25


def test_speckle_is_wider_than_deep_and_widens_away_from_the_focus():
    grey = form_image(np.zeros((ROWS, LINES), np.float32), np.random.default_rng(0)).astype(float)
    focus, deep = (band - band.mean(axis=1, keepdims=True) for band in (grey[110:160], grey[310:360]))

    def correlation(band, axis):
        return np.mean(band * np.roll(band, 2, axis)) / band.var()

    assert correlation(focus, 0) < correlation(focus, 1) < correlation(deep, 1)
    assert grey[:60].mean() == pytest.approx(FAT_GREY, abs=10)
    assert grey[-60:].mean() < grey[:60].mean() - 10


def test_dicom_round_trip_keeps_pixels_label_and_scale(tmp_path):
    scan, _ = render(OVAL, 0)
    write_dicom(tmp_path / "view", scan, "P001", "L001", 1)
    image = read_image(tmp_path / "view")
    assert np.array_equal(image.scan.pixels, scan.pixels)
    assert np.sum(image.scan.pixels[-16:, -72:] > 150) > 50
    assert image.scan.panes[0].spacing == pytest.approx((0.09, 0.09))
    assert (image.simulated, image.scan.calibrated, image.identity.patient_id) == (True, True, "P001")


def test_uids_follow_from_the_arguments(tmp_path):
    scan, _ = render(OVAL, 0)
    files = []
    for arguments in [
        ("P1", "L1", 11),
        ("P1", "L1", 2),
        ("P1", "L11", 1),
        ("P2", "L1", 11),
        ("P1", "L1", 11),
    ]:
        write_dicom(tmp_path / "view", scan, *arguments)
        files.append(dcmread(tmp_path / "view"))
    assert files[0] == files[-1]
    assert files[0].SOPClassUID == uid.UltrasoundImageStorage
    for level, distinct in {"Study": 2, "Series": 3, "SOP": 4}.items():
        assert len({file[f"{level}InstanceUID"].value for file in files}) == distinct
