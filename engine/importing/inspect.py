"""Says what import would make of each file."""

from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from sonocadx.engine.core.jobs import Job, Progress, in_parallel
from sonocadx.engine.importing.find_files import File, Listing
from sonocadx.engine.importing.pair_masks import sort_files
from sonocadx.engine.importing.read_files import examine
from sonocadx.engine.tables.pathology import Sheet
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
    masks = {
        str(mask.file.path): {"warning": f"taken as the mask of {scan.path.name}"}
        for scan in scans
        for mask in scan.masks
    }
    roles: dict[str, dict[str, Any]] = {
        **masks,
        **{path: {"usable": False, "reason": why} for path, why in unused},
    }
    with closing(in_parallel(_inspect, listing.files)) as results:
        for file in results:
            inspected.append(file._replace(**roles.get(file.path, {})) if file.usable else file)
            yield Progress("Reading", len(inspected), len(listing.files))
    return inspected + [Inspected(path, reason=reason) for path, reason in listing.skipped]


def _inspect(file: File) -> Inspected:
    try:
        first, _, doppler, calipers = examine(file.content)
    except ImageError as error:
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
