"""Writes and reads the training scans as one archive."""

import io
import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple
from zipfile import ZipFile

import numpy as np
from PIL import Image

from sonocadx.imaging.geometry import Mask
from sonocadx.imaging.scan import Pixels

BREAST_USG, BUS_BRA, SIMULATED, NOT_BREAST = "BrEaST", "BUS-BRA", "simulated", "not breast"
PUBLIC = BREAST_USG, BUS_BRA
CANVAS = 512
"""A picture with a longer side is reduced to this."""
QUALITY = 90


class Labels(NamedTuple):
    data_set: str
    patient: int
    name: str
    malignant: bool = False
    category: str = ""
    histology: str = ""
    scanner: str = ""
    descriptors: Mapping[str, Sequence[str]] = {}


class PackedScan(NamedTuple):
    labels: Labels
    pixels: Pixels
    truth: Mask


def write_scans(work: Path, scans: Sequence[PackedScan]) -> None:
    with ZipFile(work / "scans.zip", "w") as archive:
        archive.writestr("labels.json", json.dumps([scan.labels._asdict() for scan in scans]))
        for index, scan in enumerate(scans):
            picture, truth = Image.fromarray(scan.pixels), Image.fromarray(scan.truth * np.uint8(255))
            picture.thumbnail((CANVAS, CANVAS), Image.Resampling.LANCZOS)
            truth = truth.resize(picture.size, Image.Resampling.BILINEAR)
            with archive.open(f"{index}.jpg", "w") as file:
                picture.save(file, "JPEG", quality=QUALITY, optimize=True)
            with archive.open(f"{index}.png", "w") as file:
                truth.convert("1", dither=Image.Dither.NONE).save(file, "PNG")


def read_scans(work: Path) -> list[PackedScan]:
    with ZipFile(work / "scans.zip") as archive:

        def picture(name: str) -> np.ndarray:
            return np.array(Image.open(io.BytesIO(archive.read(name))))

        return [
            PackedScan(
                Labels(**labels), picture(f"{index}.jpg"), picture(f"{index}.png").astype(np.uint8) > 0
            )
            for index, labels in enumerate(json.loads(archive.read("labels.json")))
        ]
