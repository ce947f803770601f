"""This module says what import would make of each file."""

from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sonocadx.engine.core.jobs import Job, Progress, in_parallel
from sonocadx.engine.importing.find_files import File, Listing
from sonocadx.engine.importing.pair_masks import sort_files
from sonocadx.engine.importing.read_files import examine
from sonocadx.engine.tables.pathology import Sheet
from sonocadx.imaging.io.masks import mask_link
from sonocadx.imaging.scan import ImageError, Scan


class Inspected(NamedTuple):
    path: str
    usable: bool = False
    reason: str | None = None
    rows: int | None = None
    columns: int | None = None
    frames: int | None = None
    spacing_x_mm: float | None = None
    spacing_y_mm: float | None = None
    has_colour: bool | None = None
    grey_mean: float | None = None
    has_calipers: bool | None = None
    warning: str | None = None


def inspect_files(paths: Sequence[Path]) -> Job[list[Inspected]]:
    yield Progress("Listing files", 0, 0)
    listing, inspected = Listing(paths), []
    scans, unused = sort_files(listing.files, Sheet())
    scan_of = {str(mask.file.path): scan.path.name for scan in scans for mask in scan.masks}
    why_unused = dict(unused)
    with closing(in_parallel(_inspect, listing.files)) as results:
        for file in results:
            if file.path in why_unused and file.usable:
                file = file._replace(usable=False, reason=why_unused[file.path])
            elif file.path in scan_of and file.usable:
                file = file._replace(warning=f"taken as the mask of {scan_of[file.path]}")
            inspected.append(file)
            yield Progress("Reading", len(inspected), len(listing.files))
    return inspected + [Inspected(path, reason=reason) for path, reason in listing.skipped]


def _inspect(file: File) -> Inspected:
    try:
        first, _, doppler, calipers = examine(file.content)
    except ImageError as error:
        if mask_link(file.content) is not None:
            return Inspected(str(file.path), usable=True)
        return Inspected(str(file.path), reason=str(error))
    scan = first.scan
    depth_mm, width_mm = scan.panes[0].spacing if scan.calibrated else (None, None)
    return Inspected(
        str(file.path),
        usable=True,
        rows=scan.shape[0],
        columns=scan.shape[1],
        frames=first.frames,
        spacing_x_mm=width_mm,
        spacing_y_mm=depth_mm,
        has_colour=doppler,
        grey_mean=float(Scan.whole(first.unblanked).grey.mean(dtype=np.float64)),
        has_calipers=calipers,
        warning=first.warning or None,
    )
