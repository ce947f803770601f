"""A preview shows what an import would do, for the user to look over and rearrange. Nothing is written."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from sonocadx.engine.core.errors import InputError
from sonocadx.engine.core.jobs import Job, Progress
from sonocadx.engine.core.wording import count_of, some
from sonocadx.engine.importing.choices import Choices, Target
from sonocadx.engine.importing.find_files import Listing, Skipped
from sonocadx.engine.importing.group_lesions import Grouping
from sonocadx.engine.importing.key_file import default_key_path
from sonocadx.engine.importing.match_rows import match_rows
from sonocadx.engine.importing.new_views import Placed
from sonocadx.engine.importing.origin import Origin, kept_apart, origin_of
from sonocadx.engine.importing.pair_masks import Source, sort_files
from sonocadx.engine.importing.pseudonyms import Naming, open_key, recall_unlisted
from sonocadx.engine.importing.read_files import Found, survey
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.ratings import RatingSet
from sonocadx.engine.study.records import Pathology, Study, Truth
from sonocadx.engine.tables.mapping import SheetMapping
from sonocadx.engine.tables.pathology import Entry, Sheet, read_mapped
from sonocadx.engine.tables.ratings import sheet_reading
from sonocadx.imaging.geometry import Box
from sonocadx.imaging.io.deidentify import blank_inside
from sonocadx.imaging.io.read import read_image
from sonocadx.imaging.outlines import from_runs
from sonocadx.imaging.scan import ImageError, Pixels, Scan

# These are the colours of the outlines on a thumbnail.
_CHOSEN, _OTHER = (255, 214, 10), (86, 180, 233)


class Totals(NamedTuple):
    lesions: int
    malignant: int
    benign: int
    views: int

    @classmethod
    def of(cls, project: Project) -> "Totals":
        return cls.of_study(project.study, project.truth)

    @classmethod
    def of_study(cls, study: Study, truth: Mapping[str, Truth]) -> "Totals":
        counts = Counter(truth.get(name, Truth()).pathology for name in study.lesions)
        lesions = counts.total() - counts[Pathology.NORMAL]
        return cls(lesions, counts[Pathology.MALIGNANT], counts[Pathology.BENIGN], len(study.views))

    def __str__(self) -> str:
        unknown = self.lesions - self.malignant - self.benign
        classes = f"{self.malignant:,} malignant, {self.benign:,} benign"
        if unknown:
            classes += f", {unknown:,} unknown"
        return f"{count_of(self.lesions, 'lesion')} ({classes}) in {count_of(self.views, 'view')}"


@dataclass(frozen=True)
class Preview:
    project: Project
    scans: Sequence[Found]
    unusable: Sequence[Skipped]
    sheet: Sheet
    naming: Naming
    origin: Origin
    mapping: SheetMapping | None
    reading: RatingSet | None
    several_rows: Mapping[Path, list[int]]
    """These scans fit more than one row, and so have none."""
    notes: Sequence[str]
    choices: Choices
    doubts: Sequence[str] = ()
    """These are notes of grave matters."""

    def group(self) -> Grouping:
        return Grouping(self.project, self.scans, self.sheet, self.naming, self.choices)

    @cached_property
    def grouping(self) -> Grouping:
        return self.group()

    @property
    def totals(self) -> Totals:
        return Totals.of_study(self.grouping.study, self.grouping.truth)

    @property
    def skipped(self) -> list[Skipped]:
        read = {str(scan.path) for scan in self.scans if not scan.recalled}
        return sorted([*self.unusable, *(file for file in self.grouping.skipped if file.path in read)])

    @cached_property
    def by_lesion(self) -> dict[str, list[Placed]]:
        """Give the scans that were read and will be added or changed, a patient's lesions together."""
        patients: dict[str, dict[str, list[Placed]]] = {}
        for scan, view in self.grouping.placed:
            if not scan.recalled:
                patient = self.grouping.study.lesions[view.lesion].patient or view.lesion
                patients.setdefault(patient, {}).setdefault(view.lesion, []).append(Placed(scan, view))
        return {name: views for lesions in patients.values() for name, views in lesions.items()}

    def thumbnail(self, scan: Found) -> Pixels:
        """Return a small picture of a scan, with its boxes blanked and its outlines drawn."""
        assert scan.thumbnail is not None
        shrink = np.tile(np.divide(scan.thumbnail.shape[:2], scan.shape), 2)
        boxes = self.grouping.study.boxes.get(scan.tags.scanner, ())
        small = blank_inside(scan.thumbnail, [Box(*np.rint(box * shrink).astype(int)) for box in boxes])
        chosen, height, width = self.choices.reference(scan), *small.shape[:2]
        rows, columns = np.arange(height) * scan.shape[0] // height, np.arange(width) * scan.shape[1] // width
        for reference in scan.references:
            if not reference.frame:
                inside = from_runs(reference.runs, scan.shape)[np.ix_(rows, columns)]
                small = np.dstack([small] * 3) if small.ndim == 2 else small
                small[ndimage.binary_dilation(inside) & ~inside] = _CHOSEN if reference is chosen else _OTHER
        return small

    def targets(self) -> dict[str, Target]:
        """List where a scan can be moved: the lesions by their names, then the rows that have no image."""
        rows = {self.grouping.names.get(entry.case): entry for entry in self.sheet.entries}
        lesions: dict[str, Target] = {name: rows.get(name, name) for name in self.grouping.study.lesions}
        waiting = (
            entry for entry in self.grouping.rows_without_image if entry.case not in self.grouping.names
        )
        return lesions | {f"{entry.case} (row {entry.row})": entry for entry in waiting}

    def moved(self, scans: Iterable[Found], target: Target) -> "Preview":
        moves = {**self.choices.moves, **{scan.path: target for scan in scans}}
        return self.choosing(replace(self.choices, moves=moves))

    def in_a_new_lesion(self, scans: Sequence[Found]) -> "Preview":
        source = f"chosen in the preview, from {scans[0].path.resolve()}"
        taken = self.grouping.study.lesions
        names = (self.naming.key.code("lesion", f"{source} ({number})") for number in range(len(taken) + 1))
        return self.moved(scans, next(name for name in names if name not in taken))

    def of_one_patient(self, lesions: Sequence[str]) -> "Preview":
        known = filter(None, (self.grouping.study.lesions[name].patient for name in lesions))
        code = next(known, "") or self.naming.patient(f"the patient of lesion {lesions[0]}")
        return self.choosing(
            replace(self.choices, patients={**self.choices.patients, **dict.fromkeys(lesions, code)})
        )

    def with_boxes(self, scanner: str, boxes: Sequence[Box]) -> "Preview":
        all_boxes = {**self.choices.boxes, scanner: (*self.choices.boxes.get(scanner, ()), *boxes)}
        return self.choosing(replace(self.choices, boxes=all_boxes))

    def full_size(self, scan: Found) -> Scan:
        """Return a scan's first frame, as it would be stored."""
        try:
            first = scan.scan or read_image(scan.source.content).scan
        except ImageError as error:
            raise InputError(f"{scan.path}: {error}.") from None
        boxes = self.grouping.study.boxes.get(scan.tags.scanner, ())
        return replace(first, pixels=blank_inside(first.pixels, boxes))

    def choosing(self, choices: Choices) -> "Preview":
        return replace(self, choices=choices).grouped()

    def grouped(self) -> "Preview":
        """Do the work now, on the caller's thread."""
        _ = self.grouping
        return self


def preview_import(
    project: Project,
    paths: Sequence[Path],
    mapping: SheetMapping | None = None,
    key_path: Path | None = None,
    recode: bool = False,
    choices: Choices | None = None,
    doubts: Sequence[str] = (),
) -> Job[Preview]:
    yield Progress("Listing files", 0, 0)
    sheet, choices = read_mapped(mapping) if mapping else Sheet(), choices or Choices()
    largest = choices.largest or sheet.layout.one_lesion_an_image
    choices = replace(choices, site=" ".join(choices.site.split()), largest=largest)
    key, key_notes = open_key(project, key_path or default_key_path(project.path), sheet)
    listing = Listing(paths, [project.path, key.path, sheet.path] if mapping else [project.path, key.path])
    sources, not_scans = sort_files(listing.files, sheet)
    scans, unusable = yield from survey(sources)
    skipped = unusable + listing.skipped + not_scans
    if paths and not scans:
        first = f" {skipped[0].path}: {skipped[0].reason}." if skipped else ""
        raise InputError(f"No usable image was found in {some(paths)}.{first}")
    origin = origin_of(project.study, scans, sheet, choices.site)
    if mapping:
        elsewhere = {view.fingerprint for view in project.study.views if view.lesion in origin.foreign}
        earlier = [scan for scan in recall_unlisted(project.study, key) if scan.fingerprint not in elsewhere]
        scans += _recalled(project, earlier, scans, sheet)
    scans, several_rows, unjoined = match_rows(scans, sheet)
    for scan in scans:
        if scan.entry:
            _check_centre(scan, scan.entry, sheet)
    scans, sheet, origin = kept_apart(project.study, scans, sheet, origin, key)
    preview = Preview(
        project=project,
        scans=scans,
        unusable=skipped,
        sheet=sheet,
        naming=Naming(project.study, scans, sheet, key, recode, origin),
        origin=origin,
        mapping=mapping,
        reading=sheet_reading(sheet.path) if sheet.path.is_file() else None,
        several_rows=several_rows,
        notes=sheet.notes + key_notes + unjoined,
        choices=choices,
        doubts=doubts,
    )
    if not paths and not preview.grouping.names:
        raise InputError(f"{sheet.path}: no row names a lesion of the project. Give the images as well.")
    return preview.grouped()


def _recalled(project: Project, earlier: Sequence[Found], read: Sequence[Found], sheet: Sheet) -> list[Found]:
    """Return the earlier views that are not among these files, each with any row that names its file."""
    known = {name for scan in read for name in (scan.fingerprint, scan.path.resolve())}
    earlier = [scan for scan in earlier if not known & {scan.fingerprint, scan.path}]
    if read:  # Beside a new batch, a name such as 1.png proves nothing. Only identifiers join then.
        nameless = [(scan, Path(scan.fingerprint)) for scan in earlier]
        earlier = [scan._replace(source=Source(path, (), path)) for scan, path in nameless]
    sources, _ = sort_files([scan.source.file for scan in earlier], sheet)
    rows = {source.path: source.entry for source in sources}
    views = {view.fingerprint: view for view in project.study.views}
    placing = any(entry.centre for entry in sheet.entries)
    return [
        scan._replace(
            source=scan.source._replace(entry=rows.get(scan.path)),
            panes=project.scan(views[scan.fingerprint]).panes if placing else (),
        )
        for scan in earlier
    ]


def _check_centre(scan: Found, entry: Entry, sheet: Sheet) -> None:
    if (centre := entry.centre) and not any(pane.box.holds(centre) for pane in scan.panes):
        point = f"the point x = {centre.column:.0f}, y = {centre.row:.0f}"
        raise InputError(f"{sheet.path}, row {entry.row}: {point} lies outside the tissue of {scan.path}.")
