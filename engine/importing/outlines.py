"""The lesions that a scan's masks outline are read here, and the one that the scan stands for is chosen."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sonocadx.engine.importing.find_files import Skipped
from sonocadx.engine.importing.mask_names import Mask
from sonocadx.engine.storage.image_file import fingerprint
from sonocadx.imaging.geometry import Point, centroid
from sonocadx.imaging.io.masks import read_lesions
from sonocadx.imaging.io.read import ImageFile
from sonocadx.imaging.outlines import from_runs, to_runs
from sonocadx.imaging.scan import ImageError

# Beside a piece this many times its area, another is a satellite and no rival.
_DWARFED = 5
# A colour is named by its strong channels.
_COLOURS = {"r": "red", "g": "green", "b": "blue", "rg": "yellow", "gb": "cyan", "rb": "magenta"}


class Reference(NamedTuple):
    """A reference is one lesion of an imported mask."""

    name: str
    runs: NDArray[np.int32]
    centre: Point
    area: int
    frame: int
    paint: str
    """This is its colour or class in the mask, or empty if that is plain."""
    main: bool
    """This says whether its file is the scan's main mask."""


def read_references(
    masks: Sequence[Mask], image: ImageFile
) -> tuple[tuple[Reference, ...], tuple[str, ...], list[Skipped]]:
    """Return the distinct lesions, the likeliest first; what to know of the masks; and those not used."""
    references: list[Reference] = []
    notes: list[str] = []
    skipped = []
    for file, main in masks:
        try:
            lesions, frame, remarks = read_lesions(file.content, image)
            centres = [centroid(lesion.mask) for lesion in lesions]
            image.scan.pane_at(centres[0])
        except ImageError as error:
            skipped.append(Skipped(str(file.path), str(error)))
            continue
        notes += remarks
        references += [
            Reference(
                name=fingerprint(lesion.mask.astype(np.uint8)),
                runs=to_runs(lesion.mask),
                centre=centre,
                area=int(lesion.mask.sum()),
                frame=frame,
                paint=_paint(lesion.label),
                main=main,
            )
            for lesion, centre in zip(lesions, centres, strict=True)
            if any(pane.box.holds(centre) for pane in image.scan.panes)
        ]
    distinct: dict[str, Reference] = {}
    for reference in sorted(references, key=lambda reference: (not reference.main, -reference.area)):
        distinct.setdefault(reference.name, reference)
    return tuple(distinct.values()), tuple(dict.fromkeys(notes)), skipped


def _paint(label: str) -> str:
    if re.fullmatch("#[0-9a-f]{6}", label):
        levels = bytes.fromhex(label[1:])
        strong = (channel for channel, level in zip("rgb", levels, strict=True) if level > max(levels) / 2)
        return _COLOURS.get("".join(strong), "")
    return "" if label == "255" else label.casefold()


def evident(references: Sequence[Reference], centre: Point | None, shape: tuple[int, int]) -> int | None:
    """Return the place of the lesion that is plainly meant, or None if that is a question."""
    if len(references) == 1:
        return 0
    if centre:
        pixel = min(round(centre.row), shape[0] - 1), min(round(centre.column), shape[1] - 1)
        holding = (at for at, found in enumerate(references) if from_runs(found.runs, shape)[pixel])
        return next(holding, None)
    first, second = references[:2]
    return 0 if first.main != second.main or first.area >= _DWARFED * second.area else None
