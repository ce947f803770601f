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
from sonocadx.imaging.segmentation.horsch import outline_lesion


@pytest.fixture(scope="module", params=["calibrated", "spacing withheld"])
def outlined(request, breast_usg):
    """Dice, whether doubted, features and whether malignant: an array of each."""
    header, *rows = openpyxl.load_workbook(breast_usg / "clinical-data.xlsx").active.values
    results = []
    for row in (dict(zip(header, row, strict=True)) for row in rows):
        if row["Classification"] == "normal":
            continue
        pixels = np.asarray(Image.open(breast_usg / "images" / row["Image_filename"]).convert("L"))
        truth = np.asarray(Image.open(breast_usg / "images" / row["Mask_tumor_filename"]).convert("L")) > 0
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
