"""A scan and its outline are written as DICOM files, built afresh so that no original tag can be in them."""

import hashlib
import re
import warnings
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

import numpy as np
from pydicom import Dataset, uid
from pydicom.dataset import FileMetaDataset

from sonocadx.imaging.geometry import Mask
from sonocadx.imaging.io.dicom import SIMULATOR
from sonocadx.imaging.io.simulated_mark import EMPTY_ATTRIBUTES, ultrasound_region
from sonocadx.imaging.scan import Scan

# A study code is rightly a name of one part.
warnings.filterwarnings("ignore", message="The string .* is unlikely to represent the intended person name")


class Label(NamedTuple):
    """A label is all that a file says of whose it is."""

    patient: str
    study: str
    """This is anything that the patient's views share, and no others do."""
    lesion: str
    side: str
    age: float | None
    simulated: bool
    signed_off: bool
    """This says whether someone has looked at the pixels and seen no identifier."""
    lossy: bool


def write_pair(folder: Path, stem: str, scan: Scan, label: Label, outline: Mask, automatic: bool) -> None:
    """Write the image, and beside it the outline."""
    image = image_dataset(scan, label)
    image.save_as(folder / f"{stem}.dcm", enforce_file_format=True)
    segmentation(image, outline, automatic).save_as(folder / f"{stem}_seg.dcm", enforce_file_format=True)


def image_dataset(scan: Scan, label: Label) -> Dataset:
    """Describe a scan as Ultrasound Image Storage."""
    dataset = Dataset()
    dataset.file_meta = FileMetaDataset()
    for keyword in EMPTY_ATTRIBUTES:
        setattr(dataset, keyword, None)
    dataset.SpecificCharacterSet = "ISO_IR 192"
    dataset.SOPClassUID, dataset.Modality = uid.UltrasoundImageStorage, "US"
    dataset.StudyInstanceUID = _uid(label.study)
    dataset.SeriesInstanceUID = _uid(label.study, label.lesion, label.side)
    dataset.SOPInstanceUID = _uid(
        label, scan.panes, scan.calibrated, hashlib.sha256(scan.pixels.tobytes()).digest()
    )
    dataset.PatientID, dataset.PatientName = _plain(label.patient), f"{_plain(label.patient)}^"
    dataset.SeriesDescription = _plain(f"Simulated {label.lesion}" if label.simulated else label.lesion)
    dataset.BodyPartExamined, dataset.Laterality, dataset.InstanceNumber = "BREAST", label.side, None
    dataset.Manufacturer, dataset.ImageType = "sonocadx", ["DERIVED", "SECONDARY", "BREAST", "0001"]
    dataset.PatientIdentityRemoved = "YES" if label.signed_off else "NO"
    dataset.DeidentificationMethod = "sonocadx: allowed tags only; no dates; new UIDs"
    dataset.LongitudinalTemporalInformationModified = "REMOVED"
    if label.age is not None:
        dataset.PatientAge = f"{int(label.age):03d}Y"
    if label.signed_off:
        dataset.BurnedInAnnotation = "NO"
    if label.lossy:
        dataset.LossyImageCompression = "01"
    if label.simulated:
        dataset.ManufacturerModelName = SIMULATOR
    depth_mm, width_mm = scan.panes[0].spacing
    if scan.calibrated:
        dataset.SequenceOfUltrasoundRegions = [ultrasound_region(pane) for pane in scan.panes]
    if depth_mm != width_mm:
        dataset.PixelAspectRatio = [round(10_000 * depth_mm / width_mm), 10_000]
    colour = "MONOCHROME2" if scan.pixels.ndim == 2 else "RGB"
    dataset.set_pixel_data(scan.pixels, colour, 8, generate_instance_uid=False)
    return dataset


def segmentation(image: Dataset, outline: Mask, automatic: bool) -> Dataset:
    """`automatic` outlines start from a person's click, which DICOM calls semi-automatic."""
    # Loading these holds the GIL for a third of a second, so only the process that writes does it.
    import highdicom
    from pydicom.sr.coding import Code

    release, family = version("sonocadx"), Code("123103", "DCM", "Edge Detection")
    algorithm = highdicom.AlgorithmIdentificationSequence("sonocadx", family, release)
    segment = highdicom.seg.SegmentDescription(
        segment_number=1,
        segment_label=image.SeriesDescription,
        segmented_property_category=Code("49755003", "SCT", "Morphologically Abnormal Structure"),
        segmented_property_type=Code("4147007", "SCT", "Mass"),
        algorithm_type="SEMIAUTOMATIC" if automatic else "MANUAL",
        algorithm_identification=algorithm if automatic else None,
        anatomic_regions=[Code("76752008", "SCT", "Breast")],
    )
    drawn = hashlib.sha256(outline.tobytes()).digest()
    dataset = highdicom.seg.Segmentation(
        source_images=[image],
        pixel_array=outline[np.newaxis],
        segmentation_type="BINARY",
        segment_descriptions=[segment],
        series_instance_uid=_uid(image.SOPInstanceUID, drawn, "series"),
        series_number=1,
        sop_instance_uid=_uid(image.SOPInstanceUID, drawn),
        instance_number=1,
        manufacturer="sonocadx",
        manufacturer_model_name=image.get("ManufacturerModelName", "sonocadx"),
        software_versions=release,
        device_serial_number="0",
        series_description=image.SeriesDescription,
        specific_character_set="ISO_IR 192",
    )
    dataset.PatientOrientation = None  # The standard requires it where there is no frame of reference.
    return dataset


def _uid(*parts: object) -> uid.UID:
    return uid.generate_uid(entropy_srcs=[repr(parts)])


def _plain(text: str) -> str:
    """Make a text short enough for DICOM, and drop its separators."""
    return re.sub(r"[\\^=\x00-\x1f]", "_", text).encode()[:50].decode(errors="ignore")
