import csv

import numpy as np
import pytest
from pydicom import dcmread

from sonocadx.imaging.geometry import Box, Point
from sonocadx.imaging.io.read import read_image
from sonocadx.imaging.scan import ImageError

pytestmark = pytest.mark.filterwarnings("ignore:::pydicom")

RESIZED = "us/examples_ybr_color.dcm"


@pytest.fixture(scope="module")
def ultrasound_rows(dicom_files):
    with (dicom_files / "manifest.csv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if row["file"].startswith("us/")]
    assert len(rows) == 18
    return rows


def test_inspect_agrees_with_the_manifest(cli, dicom_files, ultrasound_rows):
    files = {file["path"]: file for file in cli.json("inspect", dicom_files / "us")["files"]}
    for row in ultrasound_rows:
        name, seen = row["file"], files[str(dicom_files / row["file"])]
        for key in ("rows", "columns", "frames"):
            assert seen[key] == int(row[key]), name
        for key in ("spacing_x_mm", "spacing_y_mm"):
            expected = pytest.approx(float(row[key]), abs=1e-6) if row[key] and name != RESIZED else None
            assert seen[key] == expected, name
        assert (seen["usable"], seen["has_colour"]) == (True, row["has_colour"] == "yes"), name
        assert seen["grey_mean"] == pytest.approx(float(row["grey_mean"]), abs=0.5), name
        assert bool(seen["warning"]) == (name == RESIZED)
        # Model-labelled.
        assert seen["has_calipers"] == name.startswith(
            ("us/OBXXXX1A", "us/examples_palette", "us/JPGLoss")
        ), name


def test_a_shared_uid_does_not_make_two_images_the_same(cli, dicom_files, tmp_path):
    names = ["OBXXXX1A", "OBXXXX1A_expb", "OBXXXX1A_rle_2frame", "examples_palette"]
    result = cli.json("import", tmp_path / "S.sonocadx", *(dicom_files / f"us/{name}.dcm" for name in names))
    assert result["views"] == 3
    assert [file["path"].endswith("expb.dcm") for file in result["skipped"]] == [True]


def test_a_dicomdir_leads_to_its_files(cli, dicom_files):
    files = cli.json("inspect", dicom_files / "dicomdir/DICOMDIR")["files"]
    assert sum("not an ultrasound" in file["reason"] for file in files) == 31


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


def test_every_file_with_true_regions_and_no_admitted_text_counts_as_blanked(dicom_files, ultrasound_rows):
    for row in ultrasound_rows:
        header = dcmread(dicom_files / row["file"], stop_before_pixels=True, force=True)
        expected = (
            row["regions"] != "0" and row["file"] != RESIZED and header.get("BurnedInAnnotation") != "YES"
        )
        assert read_image(dicom_files / row["file"]).blanked == expected, row["file"]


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
