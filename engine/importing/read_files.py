"""Every file of an import is read through here, and nothing is written."""

from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from sonocadx.engine.core.jobs import Job, Progress, in_parallel
from sonocadx.engine.importing.find_files import Skipped
from sonocadx.engine.importing.mask_names import ORPHAN, Mask
from sonocadx.engine.importing.outlines import Reference, read_references
from sonocadx.engine.importing.pair_masks import Source
from sonocadx.engine.storage.image_file import fingerprint
from sonocadx.engine.study.identifiers import Identifiers
from sonocadx.engine.tables.pathology import Entry
from sonocadx.engine.tables.vocabulary import is_placeholder
from sonocadx.imaging.io.deidentify import Tags
from sonocadx.imaging.io.identity import Identity
from sonocadx.imaging.io.masks import mask_link
from sonocadx.imaging.io.overlays import has_calipers, has_flow
from sonocadx.imaging.io.read import ImageFile, Readable, read_frames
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


class Found(NamedTuple):
    """This is what the import needs to know of a usable file."""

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
    anonymous: bool = False
    """This says whether its patient ID stood for nobody, and was dropped."""
    references: tuple[Reference, ...] = ()
    """These are the lesions that its masks outline, the likeliest first."""
    mask_notes: tuple[str, ...] = ()
    thumbnail: Pixels | None = None
    scan: Scan | None = None
    entry: Entry | None = None

    @property
    def path(self) -> Path:
        return self.source.path

    @property
    def recalled(self) -> bool:
        """Say whether it is known from the key of an earlier import, and was not read now."""
        return self.thumbnail is None


def examine(content: Readable) -> Examined:
    """Decode every frame, so that a loop with a bad one is refused."""
    with closing(read_frames(content)) as frames:
        first = next(frames)
        name, doppler = fingerprint(first.scan.pixels), has_flow(first.scan, first.flow_boxes)
        for frame in frames:
            name = fingerprint(frame.scan.pixels, name)
            # Flow comes and goes with the pulse.
            doppler = doppler or has_flow(frame.scan, frame.flow_boxes)
    return Examined(first, name, doppler, has_calipers(first.scan))


def survey(sources: Sequence[Source]) -> Job[tuple[list[Found], list[Skipped]]]:
    """Read the sources. One that turns out to be a mask goes to the scan that it names within."""
    found, skipped = yield from _read_all(sources)
    linked, orphans = _link([source for source in sources if source.path not in found], found)
    found_again, skipped_again = yield from _read_all(linked)
    for path in orphans:
        skipped[path] = [Skipped(str(path), ORPHAN)]
    for source in linked:
        skipped |= {mask.file.path: [] for mask in source.masks}
    problems = [problem for problems in (skipped | skipped_again).values() for problem in problems]
    return list((found | found_again).values()), problems


def _read_all(sources: Sequence[Source]) -> Job[tuple[dict[Path, Found], dict[Path, list[Skipped]]]]:
    found: dict[Path, Found] = {}
    skipped: dict[Path, list[Skipped]] = {}
    held = 0
    with closing(in_parallel(_look_at, sources)) as results:
        for source, (scan, problems) in zip(sources, results, strict=True):
            if scan:
                held += scan.scan.pixels.nbytes if scan.scan else 0
                found[source.path] = scan if held <= _KEPT_BYTES else scan._replace(scan=None)
            skipped[source.path] = problems
            yield Progress("Reading", len(skipped), len(sources))
    return found, skipped


def _link(unread: Sequence[Source], found: dict[Path, Found]) -> tuple[list[Source], list[Path]]:
    """Return the sources that gain a mask from among the unread files, and the masks that fit none."""
    by_instance = {scan.identity.instance: path for path, scan in found.items()}
    linked: dict[Path, Source] = {}
    orphans = []
    for source in unread:
        if not (link := mask_link(source.content)):
            continue
        named = [*map(by_instance.get, link.image_uids), source.path.parent / link.image_name]
        if path := next((path for path in named if path in found), None):
            scan = linked.get(path, found[path].source)
            linked[path] = scan._replace(masks=(*scan.masks, Mask(source.file, main=True)))
        else:
            orphans.append(source.path)
    return list(linked.values()), orphans


def _look_at(source: Source) -> tuple[Found | None, list[Skipped]]:
    try:
        file, name, doppler, calipers = examine(source.content)
    except ImageError as error:
        orphans = [Skipped(str(mask.file.path), "a mask whose image was skipped") for mask in source.masks]
        return None, [Skipped(str(source.path), str(error)), *orphans]
    scan, identity = file.scan, file.identity
    references, notes, problems = read_references(source.masks, file)
    anonymous = bool(identity.patient_id) and is_placeholder(identity.patient_id)
    found = Found(
        source=source,
        identity=identity._replace(patient_id="") if anonymous else identity,
        tags=file.tags._replace(scanner=_scanner(file)),
        fingerprint=name,
        shape=scan.shape,
        panes=scan.panes,
        calibrated=scan.calibrated,
        frames=file.frames,
        blanked=file.blanked,
        simulated=file.simulated,
        doppler=doppler,
        calipers=calipers,
        anonymous=anonymous,
        references=references,
        mask_notes=notes,
        thumbnail=thumbnail(scan.pixels, scan.panes[0].spacing, THUMBNAIL),
        scan=scan if file.frames == 1 else None,
    )
    return found, problems


def _scanner(file: ImageFile) -> str:
    rows, columns = file.scan.shape
    make = Identifiers([file.identity]).scrub(file.tags.scanner[:100])
    return f"{make or 'Unknown scanner'}, {columns} × {rows}"
