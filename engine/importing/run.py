"""An import takes in images, masks and a pathology sheet: wholly, or not at all."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from sonocadx.engine.core.errors import InputError
from sonocadx.engine.core.jobs import Job, Progress, in_parallel
from sonocadx.engine.importing.burned_in_text import store_blanked, with_images, write_blanked
from sonocadx.engine.importing.choices import Choices
from sonocadx.engine.importing.find_files import Listing, Skipped
from sonocadx.engine.importing.new_views import Placed
from sonocadx.engine.importing.notes import Note, notes_on, without_a_row
from sonocadx.engine.importing.offer_table import Offer, offer_table, with_image_column
from sonocadx.engine.importing.preview import Preview, Totals, preview_import
from sonocadx.engine.importing.read_files import Found
from sonocadx.engine.observer.readings import store_reading
from sonocadx.engine.storage.image_file import fingerprint
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.records import Pathology
from sonocadx.engine.tables.mapping import SheetMapping, suggest_mapping
from sonocadx.engine.tables.vocabulary import folded
from sonocadx.imaging.io.read import read_frames
from sonocadx.imaging.outlines import from_runs
from sonocadx.imaging.scan import ImageError, Scan

# More than the cores, as each spends a while waiting for the disk.
_WRITERS = (os.cpu_count() or 1) + 2


class Imported(NamedTuple):
    """This is what an import did. The totals are those of the whole project."""

    totals: Totals
    skipped: list[Skipped]
    findings: list[Note]
    """These say what to know, by kind and the gravest first."""
    rows_without_image: Sequence[int] = ()
    lesions_without_row: Sequence[str] = ()

    @property
    def notes(self) -> list[str]:
        """Give each of the findings as a sentence."""
        return list(map(str, self.findings))


def propose_mapping(
    project: Project,
    table: Path,
    columns: Mapping[str, str] | None = None,
    labels: Mapping[str, Pathology] | None = None,
    paths: Sequence[Path] = (),
) -> Job[SheetMapping]:
    yield Progress("Reading the table", 0, 0)
    mapping = suggest_mapping(table, project.study.mappings, columns, labels)
    if "image" in {**mapping.columns, **(columns or {})}:
        return mapping
    return with_image_column(mapping, Listing(paths, [project.path]).files)


def look_for_table(
    project: Project,
    paths: Sequence[Path],
    columns: Mapping[str, str] | None = None,
    labels: Mapping[str, Pathology] | None = None,
) -> Job[Offer]:
    yield Progress("Looking for a table", 0, 0)
    return offer_table(Listing(paths, [project.path]).files, project.study.mappings, columns, labels)


def import_files(
    project: Project,
    paths: Sequence[Path],
    table: Path | None = None,
    key_path: Path | None = None,
    recode: bool = False,
    columns: Mapping[str, str] | None = None,
    labels: Mapping[str, Pathology] | None = None,
    *,
    keep: Sequence[str] = (),
    no_table: bool = False,
    choices: Choices | None = None,
) -> Job[Imported]:
    """Import without a pause for the preview. A table among the images is used if it leaves no doubt."""
    project.require_writable()
    mapping, notes, doubts = None, [], []
    if table:
        mapping = yield from propose_mapping(project, table, columns, labels, paths)
    elif not no_table:
        offer = yield from look_for_table(project, paths, columns, labels)
        if offer.doubt and (columns or keep):
            raise InputError(offer.doubt)
        if offer.doubt:
            doubts.append(
                f"A table lies among the images, but was not used (--table names one): {offer.doubt}"
            )
        elif mapping := offer.mapping:
            notes.append(f"The table {mapping.table.path} lies among the images, and was used.")
    if not mapping and (columns or keep):
        raise InputError("--column and --keep describe a table, and none was found. Name it with --table.")
    choices = replace(choices or Choices(), labels={folded(word): to for word, to in (labels or {}).items()})
    preview = yield from preview_import(
        project, paths, mapping and mapping.keeping(keep), key_path, recode, choices
    )
    return (yield from carry_out(replace(preview, notes=[*notes, *preview.notes], doubts=doubts)))


def carry_out(preview: Preview) -> Job[Imported]:
    project = preview.project
    project.require_writable()
    preview = replace(preview)  # Group again: the project may have changed while the preview was up.
    placed, notes, key = preview.grouping.placed, notes_on(preview), preview.naming.key
    try:
        with closing(in_parallel(partial(_store, preview), placed, _WRITERS)) as results:
            for done, _ in enumerate(results, 1):
                yield Progress("Importing", done, len(placed))
        blanked = yield from write_blanked(project, preview.choices.boxes)
        with project.marking:
            grouping, memory = preview.group(), preview.mapping.memory() if preview.mapping else {}
            study = replace(grouping.study, mappings={**grouping.study.mappings, **memory})
            preview.naming.save(grouping.placed, preview.choices.moves)
            project.commit(with_images(study, blanked), grouping.truth)
    finally:
        project.remove_unused_images()
    if preview.reading:
        names = {entry.name: grouping.names.get(entry.case, "") for entry in preview.sheet.entries}
        store_reading(project, preview.reading, names)
    if key.changed:
        notes.append(Note(f"The key to the study codes is {key.path}. It identifies patients: keep it safe."))
    rows = [entry.row for entry in grouping.rows_without_image]
    return Imported(Totals.of(project), preview.skipped, notes, rows, without_a_row(preview))


def _store(preview: Preview, placed: Placed) -> None:
    project, (scan, view) = preview.project, placed
    if reference := preview.choices.reference(scan):
        project.add_mask(from_runs(reference.runs, scan.shape))
    if view.id not in project.study.view_by_id:
        boxes = preview.grouping.study.boxes.get(view.scanner, ())
        store_blanked(project, view.image, [scan.scan] if scan.scan else _read_again(scan), boxes)


def _read_again(scan: Found) -> Iterator[Scan]:
    name = ""
    try:
        for frame in read_frames(scan.source.content):
            name = fingerprint(frame.scan.pixels, name)
            yield frame.scan
    except ImageError:
        name = ""
    if name != scan.fingerprint:
        raise InputError(f"{scan.path}: the file changed or went away during the import.")
