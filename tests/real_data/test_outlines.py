"""One click at the centroid of each of the BrEaST radiologists' 252 outlines."""

import numpy as np
import openpyxl
import pytest
from PIL import Image
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.model_selection import RepeatedStratifiedKFold, cross_val_score

from sonocadx.imaging.features.classic import measure
from sonocadx.imaging.geometry import Spacing, centroid, dice
from sonocadx.imaging.scan import Scan
from sonocadx.imaging.segmentation import learned
from sonocadx.imaging.segmentation.horsch import outline_lesion


def lesions(folder):
    header, *rows = openpyxl.load_workbook(folder / "clinical-data.xlsx").active.values
    for row in (dict(zip(header, row, strict=True)) for row in rows):
        if row["Classification"] != "normal":
            pixels = np.asarray(Image.open(folder / "images" / row["Image_filename"]).convert("L"))
            truth = np.asarray(Image.open(folder / "images" / row["Mask_tumor_filename"]).convert("L")) > 0
            yield row, pixels, truth


@pytest.fixture(scope="module", params=["calibrated", "spacing withheld"])
def outlined(request, breast_usg):
    """Dice, whether doubted, features and whether malignant: an array of each."""
    results = []
    for row, pixels, truth in lesions(breast_usg):
        millimetres = 10 * row["Pixel_size"]
        scan = Scan.whole(
            pixels, Spacing(millimetres, millimetres) if request.param == "calibrated" else None
        )
        mask, doubts = outline_lesion(scan, centroid(truth))
        malignant = row["Classification"] == "malignant"
        results.append((dice(mask, truth), bool(doubts), measure(scan, mask).values, malignant))
    assert len(results) == 252
    return [np.array(column) for column in zip(*results, strict=True)]


def test_outlines_match_the_radiologists(outlined):
    scores = outlined[0]
    intersection_over_union = scores / (2 - scores)
    assert scores.mean() >= 0.80
    assert np.median(scores) >= 0.86
    assert np.mean(intersection_over_union >= 0.40) >= 0.90


def test_doubts_are_few_and_mark_the_poor_outlines(outlined):
    scores, doubted, _, _ = outlined
    assert doubted.mean() <= 0.20
    assert scores[doubted].mean() < scores[~doubted].mean() - 0.10


def test_features_separate_the_classes(outlined):
    _, _, features, malignant = outlined
    folds = RepeatedStratifiedKFold(n_splits=5, n_repeats=10, random_state=0)
    areas = cross_val_score(LinearDiscriminantAnalysis(), features, malignant, scoring="roc_auc", cv=folds)
    assert areas.mean() >= 0.76


def test_learned_outlines_match_for_patients_left_out_of_training(breast_usg):
    results = []
    for row, pixels, truth in lesions(breast_usg):
        members = [learned.fold_of(row["CaseID"])]
        mask, doubts = learned.outline_lesion(Scan.whole(pixels), centroid(truth), members)
        results.append((dice(mask, truth), bool(doubts)))
    scores, doubted = map(np.array, zip(*results, strict=True))
    assert len(scores) == 252
    assert scores.mean() >= 0.88
    assert 0 < doubted.mean() <= 0.15
    assert scores[doubted].mean() < scores[~doubted].mean() - 0.05
