import csv

import numpy as np
import pytest

from sonocadx.imaging.geometry import Box, Point
from sonocadx.imaging.reading import read_image
from sonocadx.imaging.scan import ImageError, Scan

pytestmark = pytest.mark.filterwarnings("ignore:::pydicom")

RESIZED = "us/examples_ybr_color.dcm"


@pytest.fixture(scope="module")
def ultrasound_rows(dicom_files):
    with (dicom_files / "manifest.csv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if row["file"].startswith("us/")]
    assert len(rows) == 18
    return rows


def test_size_frames_and_spacing_match_the_manifest(dicom_files, ultrasound_rows):
    for row in ultrasound_rows:
        name, image = row["file"], read_image(dicom_files / row["file"])
        assert image.scan.shape == (int(row["rows"]), int(row["columns"])), name
        assert (image.frames, image.simulated) == (int(row["frames"]), False), name
        assert image.scan.calibrated == (row["spacing_x_mm"] != "" and name != RESIZED), name
        if image.scan.calibrated:
            expected = float(row["spacing_y_mm"]), float(row["spacing_x_mm"])
            assert image.scan.panes[0].spacing == pytest.approx(expected, abs=1e-6), name


def test_grey_means_match_the_manifest(dicom_files, ultrasound_rows):
    for row in ultrasound_rows:
        grey = Scan.whole(read_image(dicom_files / row["file"]).unblanked).grey
        assert grey.mean() == pytest.approx(float(row["grey_mean"]), abs=0.5), row["file"]


def test_the_scale_reproduces_the_scanners_calipers(dicom_files):
    start, end = Point(290.5, 459.5), Point(301.5, 498.5)
    spacing = read_image(dicom_files / "us/OBXXXX1A.dcm").scan.pane_at(start).spacing
    assert np.hypot(*(np.subtract(end, start) * spacing)) == pytest.approx(10.6, abs=0.05)


def test_a_split_screen_has_two_panes_and_its_grey_bar_is_not_one(dicom_files):
    panes = read_image(dicom_files / "us/gdcm-US-ALOKA-16.dcm").scan.panes
    assert [pane.box for pane in panes] == [Box(24, 32, 416, 336), Box(24, 336, 416, 640)]


def test_the_banner_is_blanked(dicom_files):
    path = dicom_files / "us/GREYSCALE_IMAGE.dcm"
    assert read_image(path).unblanked[:38].any()
    assert not read_image(path).scan.pixels[:38].any()


def test_tall_pixels_stretch_the_assumed_spacing(dicom_files):
    assert read_image(dicom_files / "us/color-px.dcm").scan.panes[0].spacing == pytest.approx((0.4 / 3, 0.1))


def test_every_file_is_refused_when_cut_short(dicom_files, ultrasound_rows, tmp_path):
    for row in ultrasound_rows:
        whole = (dicom_files / row["file"]).read_bytes()
        (tmp_path / "cut").write_bytes(whole[: len(whole) * 9 // 10])
        with pytest.raises(ImageError, match="truncated"):
            read_image(tmp_path / "cut")


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("charset/chrH31.dcm", "not an ultrasound"),
        ("other/test-SR.dcm", "no pixel data"),
        ("dicomdir/DICOMDIR", "no pixel data"),
    ],
)
def test_other_dicom_is_refused(dicom_files, name, cause):
    with pytest.raises(ImageError, match=cause):
        read_image(dicom_files / name)
