"""Imports images, masks and a pathology sheet: wholly, or not at all."""

from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import NamedTuple

from sonocadx.engine.errors import InputError
from sonocadx.engine.jobs import Job, Progress, in_parallel
from sonocadx.engine.storage.image_file import fingerprint
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.records import Pathology
from sonocadx.engine.tables.key import Key, default_key_path, is_code
from sonocadx.engine.tables.pathology import Sheet, read_sheet
from sonocadx.engine.wording import count_of, some
from sonocadx.engine.workflows.grouping import Grouping, Stored
from sonocadx.engine.workflows.sources import RowMatcher, Skipped, Source, list_files, sort_files
from sonocadx.imaging.geometry import Mask, Point, centroid
from sonocadx.imaging.reading import read_frames, read_image, read_mask
from sonocadx.imaging.scan import ImageError, Scan


class Totals(NamedTuple):
    lesions: int
    malignant: int
    benign: int
    views: int

    @classmethod
    def of(cls, project: Project) -> "Totals":
        counts = Counter(project.truth_of(name).pathology for name in project.study.lesions)
        lesions = counts.total() - counts[Pathology.NORMAL]
        return cls(lesions, counts[Pathology.MALIGNANT], counts[Pathology.BENIGN], len(project.study.views))

    def __str__(self) -> str:
        unknown = self.lesions - self.malignant - self.benign
        classes = f"{self.malignant} malignant, {self.benign} benign" + f", {unknown} unknown" * (unknown > 0)
        return f"{count_of(self.lesions, 'lesion')} ({classes}) in {count_of(self.views, 'view')}"


class Imported(NamedTuple):
    totals: Totals
    skipped: list[Skipped]
    notes: list[str]


def import_files(
    project: Project,
    paths: Sequence[Path],
    table: Path | None = None,
    key_path: Path | None = None,
    recode: bool = False,
) -> Job[Imported]:
    project.require_writable()
    yield Progress("Listing files", 0, 0)
    sheet = read_sheet(table) if table else Sheet()
    key, notes = _open_key(project, key_path or default_key_path(project.path), sheet)
    leave = [path.resolve() for path in (project.path, table, key.path) if path]
    sources, skipped = sort_files(list_files(paths, leave), sheet)
    scans: list[Stored] = []
    try:
        with closing(
            in_parallel(partial(_store, project, sheet, RowMatcher(sheet, sources)), sources)
        ) as results:
            for done, (scan, problems) in enumerate(results, 1):
                scans += [scan] if scan else []
                skipped += problems
                yield Progress("Importing", done, len(sources))
        if paths and not scans:
            first = f" {skipped[0].path}: {skipped[0].reason}." if skipped else ""
            raise InputError(f"No usable image was found in {some(paths)}.{first}")
        grouping = Grouping(project, scans, sheet, key, recode)
        if not paths and len(grouping.rows_without_image) == len(sheet.entries):
            raise InputError(f"{table}: no row names a lesion of the project. Give the images as well.")
        key.save()
        project.commit(grouping.study, grouping.truth)
    finally:
        project.remove_unused_images()
    notes += _notes(project, scans, sheet, grouping, key)
    return Imported(Totals.of(project), sorted(skipped + grouping.skipped), notes)


def _open_key(project: Project, path: Path, sheet: Sheet) -> tuple[Key, list[str]]:
    if path.resolve().is_relative_to(project.path.resolve()):
        raise InputError(f"{path}: the key holds identifiers, so it must be kept outside the project.")
    used = [name for lesion in project.study.lesions.values() for name in (lesion.name, lesion.patient)]
    lost = not path.exists() and not project.study.simulated and any(map(is_code, used))
    note = f"The key {path} was not found, so patients from earlier imports cannot be recognised."
    return Key(path, [*used, *sheet.truth]), [note] * lost


def _store(
    project: Project, sheet: Sheet, match: RowMatcher, source: Source
) -> tuple[Stored | None, list[Skipped]]:
    try:
        file = read_image(source.path)
        entry = match(source, file.identity)
    except ImageError as error:
        orphan = [Skipped(str(source.mask), "a mask whose image was skipped")] if source.mask else []
        return None, [Skipped(str(source.path), str(error)), *orphan]
    scan, centre, reference, problems = file.scan, None, "", []
    if source.mask:
        try:
            mask, centre = _read_reference(source.mask, scan)
            reference = project.add_mask(mask)
        except ImageError as error:
            problems.append(Skipped(str(source.mask), str(error)))
    if entry and entry.centre:
        try:
            scan.pane_at(centre := entry.centre)
        except ImageError as error:
            raise InputError(f"{sheet.path}, row {entry.row}: {error} of {source.path}.") from None
    image = ""
    for frame in read_frames(source.path):
        image = fingerprint(frame.scan.pixels, image)
    for index, frame in enumerate(read_frames(source.path)):
        project.add_frame(image, index, frame.scan)
    stored = Stored(
        source,
        entry,
        file.identity,
        image,
        reference,
        centre,
        scan.calibrated,
        file.frames,
        file.simulated,
        file.tags.frame_ms,
    )
    return stored, problems


def _read_reference(path: Path, scan: Scan) -> tuple[Mask, Point]:
    mask = read_mask(path)
    if mask.shape != scan.shape:
        sizes = [f"{columns} × {rows}" for rows, columns in (mask.shape, scan.shape)]
        raise ImageError(f"the mask is {sizes[0]} pixels but its image is {sizes[1]}")
    if not mask.any():
        raise ImageError("the mask is empty")
    scan.pane_at(centre := centroid(mask))
    return mask, centre


def _notes(
    project: Project, scans: Sequence[Stored], sheet: Sheet, grouping: Grouping, key: Key
) -> list[str]:
    scaled = {view.image for view in project.study.views if view.spacing}
    kept = [scan for scan in scans if not scan.entry or scan.entry.truth.pathology is not Pathology.NORMAL]
    lists: dict[str, Sequence[object]] = {
        "Rows whose image was not imported": grouping.rows_without_image,
        "Images without a row, imported with unknown pathology": [
            scan.source.path for scan in kept if sheet.entries and not scan.entry
        ],
        "Images without a scale, taken as 0.1 mm a pixel (a 'spacing_mm' column gives one)": [
            scan.source.path for scan in kept if not scan.calibrated and scan.image not in scaled
        ],
        "Lesions whose pathology this table changed": grouping.changed_pathology,
        "Columns that were not used": sheet.unused_columns,
    }
    notes = [f"{title}: {some(items)}." for title, items in lists.items() if items]
    return (
        notes
        + [f"The key to the study codes is {key.path}. It identifies patients: keep it safe."] * key.changed
    )
