"""The BrEaST lesions. SONOCADX_DATA names the folder that holds breast-usg (default: ../shared)."""

import os
from pathlib import Path
from typing import NamedTuple

import numpy as np
import openpyxl
from PIL import Image

from sonocadx.imaging.geometry import Mask, Point, Spacing, centroid
from sonocadx.imaging.scan import Pixels


class Case(NamedTuple):
    number: int
    pixels: Pixels
    spacing: Spacing | None
    truth: Mask
    click: Point
    malignant: bool


def load_cases() -> list[Case]:
    """The 252 lesions, one to a patient, each clicked at the centroid of the radiologist's mask."""
    folder = Path(os.environ.get("SONOCADX_DATA", Path(__file__).parents[2] / "shared")) / "breast-usg"
    header, *rows = openpyxl.load_workbook(folder / "clinical-data.xlsx").active.values
    cases = []
    for row in (dict(zip(header, row, strict=True)) for row in rows):
        if row["Classification"] == "normal":
            continue
        pixels = np.asarray(Image.open(folder / "images" / row["Image_filename"]).convert("L"))
        truth = np.asarray(Image.open(folder / "images" / row["Mask_tumor_filename"]).convert("L")) > 0
        spacing = Spacing(10 * row["Pixel_size"], 10 * row["Pixel_size"])
        malignant = row["Classification"] == "malignant"
        cases.append(Case(row["CaseID"], pixels, spacing, truth, centroid(truth), malignant))
    return cases
