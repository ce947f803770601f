"""The margin's features are set against what the BrEaST radiologists said of the same margins."""

import numpy as np
import openpyxl
from PIL import Image
from sklearn.metrics import roc_auc_score

from sonocadx.imaging.features.extended import Added, measure_added
from sonocadx.imaging.geometry import Spacing
from sonocadx.imaging.scan import Scan


def test_each_margin_feature_runs_the_way_of_the_term_it_is_named_for(breast_usg):
    header, *rows = openpyxl.load_workbook(breast_usg / "clinical-data.xlsx").active.values
    lesions = [dict(zip(header, row, strict=True)) for row in rows[::2]]
    lesions = [row for row in lesions if row["Classification"] != "normal"]

    def measured(row):
        pixels, mask = (
            np.asarray(Image.open(breast_usg / "images" / row[name]).convert("L"))
            for name in ("Image_filename", "Mask_tumor_filename")
        )
        return measure_added(Scan.whole(pixels, Spacing(*[10 * row["Pixel_size"]] * 2)), mask > 0)

    features = Added(*np.transpose([measured(row) for row in lesions]))

    def auc(term, values):
        return roc_auc_score([term in row["Margin"] for row in lesions], values)

    assert auc("not circumscribed", -features.circumscription) > 0.8
    assert auc("indistinct", -features.margin_sharpness) > 0.75
    assert auc("spiculated", features.spiculation) > 0.7
    assert auc("microlobulated", features.lobulation) > 0.7
