"""Reads the two public data sets. SONOCADX_DATA names the folder that holds them (default: ../shared)."""

import csv
import os
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np
import openpyxl
from PIL import Image

from sonocadx.imaging.geometry import Mask, Point, Spacing, centroid
from sonocadx.imaging.scan import Pixels, Scan

DATA = Path(os.environ.get("SONOCADX_DATA", Path(__file__).parents[2] / "shared"))
BREAST_USG, BUS_BRA = "BrEaST", "BUS-BRA"


class PublicView(NamedTuple):
    """One picture of a lesion, clicked at the centroid of the radiologist's outline."""

    data_set: str
    patient: int
    """Each patient has one lesion."""
    name: str
    pixels: Pixels
    spacing: Spacing | None
    truth: Mask
    click: Point
    malignant: bool
    category: str
    histology: str = ""
    scanner: str = ""
    descriptors: Mapping[str, tuple[str, ...]] = {}
    """In the terms of the 5th edition's lexicon."""

    @property
    def scan(self) -> Scan:
        return Scan.whole(self.pixels, self.spacing)


def breast_usg() -> list[PublicView]:
    """Returns the 252 lesions of BrEaST, each in one view."""
    folder = DATA / "breast-usg"
    header, *rows = openpyxl.load_workbook(folder / "clinical-data.xlsx").active.values
    views = []
    for row in (dict(zip(header, row, strict=True)) for row in rows):
        if row["Classification"] == "normal":
            continue
        truth = _grey(folder / "images" / row["Mask_tumor_filename"]) > 0
        view = PublicView(
            data_set=BREAST_USG,
            patient=row["CaseID"],
            name=row["Image_filename"],
            pixels=_grey(folder / "images" / row["Image_filename"]),
            spacing=Spacing(10 * row["Pixel_size"], 10 * row["Pixel_size"]),
            truth=truth,
            click=centroid(truth),
            malignant=row["Classification"] == "malignant",
            category=str(row["BIRADS"]),
            histology=row["Diagnosis"].lower(),
            descriptors={
                "shape": (row["Shape"],),
                "margin": tuple(row["Margin"].removeprefix("not circumscribed - ").split("&")),
                "echo_pattern": (row["Echogenicity"].replace("/", " and "),),
                "posterior": ("none" if row["Posterior_features"] == "no" else row["Posterior_features"],),
            },
        )
        views.append(view)
    return views


def bus_bra() -> list[PublicView]:
    """Returns the 1,875 views of the 1,064 lesions of BUS-BRA."""
    folder = DATA / "bus-bra"
    views = []
    for row in csv.DictReader((folder / "bus_data.csv").read_text("utf-8").splitlines()):
        name = f"{row['ID']}.png"
        truth = _grey(folder / "Masks" / name.replace("bus", "mask")) > 0
        view = PublicView(
            data_set=BUS_BRA,
            patient=int(row["Case"]),
            name=name,
            pixels=_grey(folder / "Images" / name),
            spacing=None,
            truth=truth,
            click=centroid(truth),
            malignant=row["Pathology"] == "malignant",
            category=row["BIRADS"],
            histology=row["Histology"],
            scanner=row["Device"].split(" @")[0],
        )
        views.append(view)
    return views


def _grey(path: Path) -> Pixels:
    return np.asarray(Image.open(path).convert("L"))
