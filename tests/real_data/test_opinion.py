"""Tests the built-in opinion on the scans it was trained on, and on other organs."""

import io

import numpy as np
import openpyxl
import pytest
from PIL import Image
from scipy.special import expit
from sklearn.metrics import roc_auc_score

from sonocadx.imaging.geometry import Point
from sonocadx.imaging.io.read import read_image
from sonocadx.imaging.opinion.card import read_card
from sonocadx.imaging.opinion.training_images import TrainingImage, find_training_image
from sonocadx.imaging.opinion.view import judge_view
from sonocadx.imaging.scan import Scan
from sonocadx.imaging.segmentation.learned import outline_lesion


def test_members_that_never_saw_a_lesion_tell_cancers_from_benign_ones(breast_usg):
    header, *rows = openpyxl.load_workbook(breast_usg / "clinical-data.xlsx").active.values
    chances, malignant = [], []
    for row in (dict(zip(header, row, strict=True)) for row in rows[::3]):
        if row["Classification"] != "normal":
            scan = read_image(breast_usg / "images" / row["Image_filename"]).scan
            truth = (
                np.asarray(Image.open(breast_usg / "images" / row["Mask_tumor_filename"]).convert("L")) > 0
            )
            opinion = judge_view(scan, truth)
            assert (opinion.training.data_set, len(opinion.logits), opinion.refusal) == ("BrEaST", 3, "")
            chances.append(expit(np.mean(opinion.logits)))
            malignant.append(row["Classification"] == "malignant")
    assert roc_auc_score(malignant, chances) > 0.85
    assert np.mean(np.array(chances)[malignant] >= read_card().threshold) >= 0.9


def test_both_views_of_a_training_lesion_are_recognised_after_resizing_and_compression(bus_bra):
    for side in "lr":
        picture, file = Image.open(bus_bra / "Images" / f"bus_0005-{side}.png").convert("L"), io.BytesIO()
        picture.resize((200, 260)).transpose(Image.Transpose.FLIP_LEFT_RIGHT).save(file, "JPEG", quality=50)
        assert find_training_image(Scan.whole(np.asarray(Image.open(file)))) == TrainingImage(
            "BUS-BRA", (2, 4, 6)
        )


def test_a_scan_that_was_not_trained_on_is_not_recognised(breast_usg):
    header, *rows = openpyxl.load_workbook(breast_usg / "clinical-data.xlsx").active.values
    normal = [row[header.index("Image_filename")] for row in rows if row[-1] == "normal"]
    assert [find_training_image(read_image(breast_usg / "images" / name).scan) for name in normal] == [
        None
    ] * 4


@pytest.mark.parametrize(
    "name", ["JPGLosslessP14SV1_1s_1f_8b", "examples_ybr_color", "OBXXXX1A", "examples_palette", "US1_UNCR"]
)
@pytest.mark.parametrize("with_scale", [True, False])
def test_a_heart_a_fetus_and_doppler_are_refused(dicom_files, name, with_scale):
    scan = read_image(dicom_files / "us" / f"{name}.dcm").scan
    if not with_scale:
        scan = Scan.whole(scan.pixels)
    outline = outline_lesion(scan, Point(scan.shape[0] / 2, scan.shape[1] / 2)).mask
    assert judge_view(scan, outline, (0,)).refusal
