"""This module decides what is kept of a file: an allowed list of tags, and the pixels that hold tissue."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

import numpy as np
from pydicom import Dataset, uid
from pydicom.multival import MultiValue

from sonocadx.imaging.geometry import Box
from sonocadx.imaging.io.identity import OLDEST_KEPT, Identity
from sonocadx.imaging.scan import Pixels

USUAL_FRAME_MS = 40.0
# A banner holds a line of text at least. Those of the public files take 3.6 % of the height or more.
LEAST_BANNER_ROWS, LEAST_BANNER_SHARE = 12, 0.035
_LOSSY_SYNTAXES = (uid.JPEGBaseline8Bit, uid.JPEGExtended12Bit, uid.JPEGLSNearLossless)
_NAMES = (
    "OtherPatientNames",
    "PatientBirthName",
    "PatientMotherBirthName",
    "ResponsiblePerson",
    "ReferringPhysicianName",
    "RequestingPhysician",
    "PerformingPhysicianName",
    "PhysiciansOfRecord",
    "NameOfPhysiciansReadingStudy",
    "OperatorsName",
)
_NUMBERS = ("OtherPatientIDs", "PatientBirthDate")


class Tags(NamedTuple):
    """These tags are all that is kept of a header, apart from the size and scale of the pixels."""

    scanner: str = ""
    side: str = ""
    """It is L, R or empty."""
    age: float | None = None
    frame_ms: float = USUAL_FRAME_MS
    lossy: bool = False
    """This says whether the pixels have ever been through lossy compression."""


def _texts(dataset: Dataset, keyword: str) -> list[str]:
    value = dataset.get(keyword) or ""
    return [str(item).strip() for item in (value if isinstance(value, MultiValue) else [value])]


def _text(dataset: Dataset, *keywords: str) -> str:
    """Give the text of the first attribute that has any."""
    return next(filter(None, (" ".join(_texts(dataset, keyword)) for keyword in keywords)), "")


def identity(dataset: Dataset) -> Identity:
    others = [text for keyword in (*_NAMES, *_NUMBERS) for text in _texts(dataset, keyword)]
    others += [_text(item, "PatientID") for item in dataset.get("OtherPatientIDsSequence") or []]
    return Identity(
        patient_id=_text(dataset, "PatientID"),
        patient_name=_text(dataset, "PatientName"),
        accession=_text(dataset, "AccessionNumber"),
        series=_text(dataset, "SeriesInstanceUID"),
        laterality=_text(dataset, "ImageLaterality", "Laterality"),
        others=tuple(filter(None, others)),
        issuer=_text(dataset, "IssuerOfPatientID"),
        birth_date=_text(dataset, "PatientBirthDate"),
        instance=_text(dataset, "SOPInstanceUID"),
    )


def allowed_tags(dataset: Dataset) -> Tags:
    make = f"{_text(dataset, 'Manufacturer')} {_text(dataset, 'ManufacturerModelName')}"
    side = _text(dataset, "ImageLaterality", "Laterality")
    return Tags(
        scanner=" ".join(make.split()),
        side=side if side in ("L", "R") else "",
        age=_age(dataset),
        frame_ms=_frame_ms(dataset),
        lossy=_text(dataset, "LossyImageCompression") == "01"
        or dataset.file_meta.TransferSyntaxUID in _LOSSY_SYNTAXES,
    )


def _age(dataset: Dataset) -> float | None:
    years = -1
    if stated := re.fullmatch(r"(\d{1,3})Y", _text(dataset, "PatientAge")):
        years = int(stated[1])
    if years <= 0:
        with suppress(ValueError):
            born, seen = (
                datetime.strptime(_text(dataset, *keywords).replace(".", ""), "%Y%m%d")
                for keywords in (["PatientBirthDate"], ["StudyDate", "ContentDate", "AcquisitionDate"])
            )
            years = seen.year - born.year - ((seen.month, seen.day) < (born.month, born.day))
    # Anonymisers fill in 0, or a birth in 1900.
    return min(years, OLDEST_KEPT) if 0 < years <= 110 else None


def _frame_ms(dataset: Dataset) -> float:
    for keyword in ("FrameTime", "FrameTimeVector", "RecommendedDisplayFrameRate", "CineRate"):
        with suppress(ValueError, ZeroDivisionError):
            value = float(np.median([float(text) for text in _texts(dataset, keyword)[-50:]]))
            if 1 <= (duration := value if keyword.startswith("Frame") else 1000 / value) <= 5000:
                return duration
    return USUAL_FRAME_MS


def leaves_out_banner(boxes: Iterable[Box], rows: int) -> bool:
    """Say whether the band above all the boxes is tall enough for a banner. If not, one may hold the name."""
    return min(box.top for box in boxes) >= max(LEAST_BANNER_ROWS, LEAST_BANNER_SHARE * rows)


def blank_outside(pixels: Pixels, boxes: Iterable[Box]) -> Pixels:
    """Make a copy that is black outside the boxes. Text inside them stays."""
    kept = np.zeros(pixels.shape, np.uint8)
    for box in boxes:
        kept[box.slices] = pixels[box.slices]
    return kept


def blank_inside(pixels: Pixels, boxes: Iterable[Box]) -> Pixels:
    kept = pixels.copy()
    for box in boxes:
        kept[box.slices] = 0
    return kept
