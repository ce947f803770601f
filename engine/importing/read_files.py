"""Reads every file of an import through, and writes nothing."""

from collections.abc import Sequence
from contextlib import closing
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sonocadx.engine.core.jobs import Job, Progress, in_parallel
from sonocadx.engine.importing.find_files import Skipped
from sonocadx.engine.importing.pair_masks import Source
from sonocadx.engine.storage.image_file import fingerprint
from sonocadx.engine.study.identifiers import Identifiers
from sonocadx.engine.tables.pathology import Entry
from sonocadx.imaging.geometry import Point, centroid
from sonocadx.imaging.io.deidentify import Identity, Tags
from sonocadx.imaging.io.masks import read_mask
from sonocadx.imaging.io.overlays import has_calipers, has_flow
from sonocadx.imaging.io.read import ImageFile, Readable, read_frames
from sonocadx.imaging.outlines import to_runs
from sonocadx.imaging.scan import ImageError, Pane, Pixels, Scan
from sonocadx.imaging.thumbnails import thumbnail

THUMBNAIL = 96, 128
# Decoded stills are kept for the import, up to this. The rest are read again.
_KEPT_BYTES = 200_000_000


class Examined(NamedTuple):
    first: ImageFile
    fingerprint: str
    doppler: bool
    calipers: bool


class Reference(NamedTuple):
    name: str
    runs: NDArray[np.int32]
    centre: Point


class Found(NamedTuple):
    """What the import needs to know of a usable file."""

    source: Source
    identity: Identity
    tags: Tags
    fingerprint: str
    shape: tuple[int, int] = (0, 0)
    panes: tuple[Pane, ...] = ()
    calibrated: bool = False
    frames: int = 1
    blanked: bool = False
    simulated: bool = False
    doppler: bool = False
    calipers: bool = False
    reference: Reference | None = None
    thumbnail: Pixels | None = None
    scan: Scan | None = None
    entry: Entry | None = None
    """Its row."""

    @property
    def recalled(self) -> bool:
        """Known from the key of an earlier import, and not read now."""
        return self.thumbnail is None


def examine(content: Readable) -> Examined:
    """Decodes every frame, so that a loop with a bad one is refused."""
    with closing(read_frames(content)) as frames:
        first = next(frames)
        name, doppler = fingerprint(first.scan.pixels), has_flow(first.scan, first.flow_boxes)
        for frame in frames:
            name = fingerprint(frame.scan.pixels, name)
            # Flow comes and goes with the pulse.
            doppler = doppler or has_flow(frame.scan, frame.flow_boxes)
    return Examined(first, name, doppler, has_calipers(first.scan))


def survey(sources: Sequence[Source]) -> Job[tuple[list[Found], list[Skipped]]]:
    found: list[Found] = []
    skipped: list[Skipped] = []
    held = 0
    with closing(in_parallel(_look_at, sources)) as results:
        for done, (one, problems) in enumerate(results, 1):
            if one:
                held += one.scan.pixels.nbytes if one.scan else 0
                found.append(one if held <= _KEPT_BYTES else one._replace(scan=None))
            skipped += problems
            yield Progress("Reading", done, len(sources))
    return found, skipped


def _look_at(source: Source) -> tuple[Found | None, list[Skipped]]:
    try:
        file, name, doppler, calipers = examine(source.content)
    except ImageError as error:
        orphan = [Skipped(str(source.mask.path), "a mask whose image was skipped")] if source.mask else []
        return None, [Skipped(str(source.path), str(error)), *orphan]
    scan, reference, problems = file.scan, None, []
    if source.mask:
        try:
            reference = _read_reference(source.mask.content, scan)
        except ImageError as error:
            problems.append(Skipped(str(source.mask.path), str(error)))
    found = Found(
        source,
        file.identity,
        file.tags._replace(scanner=_scanner(file)),
        name,
        scan.shape,
        scan.panes,
        scan.calibrated,
        file.frames,
        file.blanked,
        file.simulated,
        doppler,
        calipers,
        reference,
        thumbnail(scan.pixels, scan.panes[0].spacing, THUMBNAIL),
        scan if file.frames == 1 else None,
    )
    return found, problems


def _scanner(file: ImageFile) -> str:
    rows, columns = file.scan.shape
    make = Identifiers([file.identity]).scrub(file.tags.scanner[:100])
    return f"{make or 'Unknown scanner'}, {columns} × {rows}"


def _read_reference(content: Readable, scan: Scan) -> Reference:
    mask = read_mask(content)
    if mask.shape != scan.shape:
        sizes = [f"{columns} × {rows}" for rows, columns in (mask.shape, scan.shape)]
        raise ImageError(f"the mask is {sizes[0]} pixels but its image is {sizes[1]}")
    if not mask.any():
        raise ImageError("the mask is empty")
    scan.pane_at(centre := centroid(mask))
    return Reference(fingerprint(mask.astype(np.uint8)), to_runs(mask), centre)
