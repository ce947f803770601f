"""This module marks a simulated scan as such, in its pixels and in the tags of its DICOM file."""

from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont
from pydicom import Dataset, uid
from pydicom.dataset import FileMetaDataset

from sonocadx.imaging.io.calibration import CENTIMETRES, FORMAT_2D, TISSUE
from sonocadx.imaging.io.dicom import SIMULATOR
from sonocadx.imaging.scan import Pane, Pixels, Scan

# The standard requires these to be present, and allows them to be empty.
EMPTY_ATTRIBUTES = (
    "AccessionNumber",
    "Laterality",
    "PatientBirthDate",
    "PatientOrientation",
    "PatientSex",
    "ReferringPhysicianName",
    "SeriesNumber",
    "StudyDate",
    "StudyID",
    "StudyTime",
)


def burn_label(pixels: Pixels) -> Pixels:
    """Write SIMULATED on a copy, in its bottom right corner, which is tissue and so is never blanked."""
    labelled, label = pixels.copy(), _label()
    corner = labelled[-label.shape[0] :, -label.shape[1] :]
    np.maximum(corner, label, out=corner)
    return labelled


def write_dicom(path: Path, scan: Scan, patient_id: str, series: str, number: int) -> None:
    """Write a grey scan as Ultrasound Image Storage. `series` is any name that a lesion's views share."""
    dataset = Dataset()
    dataset.file_meta = FileMetaDataset()
    for keyword in EMPTY_ATTRIBUTES:
        setattr(dataset, keyword, None)
    dataset.SpecificCharacterSet = "ISO_IR 192"
    dataset.SOPClassUID = uid.UltrasoundImageStorage
    dataset.StudyInstanceUID = _uid(patient_id)
    dataset.SeriesInstanceUID = _uid(patient_id, series)
    dataset.SOPInstanceUID = _uid(patient_id, series, number)
    dataset.PatientID, dataset.PatientName = patient_id, f"Simulated^{patient_id}"
    dataset.Modality, dataset.BodyPartExamined, dataset.InstanceNumber = "US", "BREAST", number
    dataset.Manufacturer, dataset.ManufacturerModelName = "sonocadx", SIMULATOR
    dataset.ImageType = ["DERIVED", "SECONDARY", "BREAST", "0001"]
    dataset.DerivationDescription = "Simulated. No patient was scanned."
    dataset.SequenceOfUltrasoundRegions = [ultrasound_region(pane) for pane in scan.panes]
    dataset.set_pixel_data(scan.pixels, "MONOCHROME2", 8, generate_instance_uid=False)
    dataset.save_as(path, enforce_file_format=True)


@cache
def _label() -> Pixels:
    label = Image.new("L", (72, 16))
    ImageDraw.Draw(label).text((2, 0), "SIMULATED", fill=215, font=ImageFont.load_default(11))
    return np.asarray(label)


def _uid(*parts: str | int) -> uid.UID:
    return uid.generate_uid(entropy_srcs=[SIMULATOR, repr(parts)])


def ultrasound_region(pane: Pane) -> Dataset:
    item = Dataset()
    item.RegionSpatialFormat, item.RegionDataType, item.RegionFlags = FORMAT_2D, TISSUE, 0
    item.RegionLocationMinY0, item.RegionLocationMinX0 = pane.box.top, pane.box.left
    item.RegionLocationMaxY1, item.RegionLocationMaxX1 = pane.box.bottom - 1, pane.box.right - 1
    item.PhysicalUnitsYDirection = item.PhysicalUnitsXDirection = CENTIMETRES
    item.PhysicalDeltaY, item.PhysicalDeltaX = pane.spacing.depth_mm / 10, pane.spacing.width_mm / 10
    return item
