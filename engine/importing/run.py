"""Imports images, masks and a pathology sheet: wholly, or not at all."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from sonocadx.engine.core.errors import InputError
from sonocadx.engine.core.jobs import Job, Progress, in_parallel
from sonocadx.engine.core.wording import some
from sonocadx.engine.importing.burned_in_text import store_blanked, with_images, write_blanked
from sonocadx.engine.importing.find_files import Skipped
from sonocadx.engine.importing.preview import Preview, Totals, preview_import
from sonocadx.engine.importing.read_files import Found
from sonocadx.engine.importing.warnings import findings, without_a_row
from sonocadx.engine.observer.readings import store_reading
from sonocadx.engine.storage.image_file import fingerprint
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.records import Pathology, View
from sonocadx.engine.tables.mapping import SheetMapping, suggest_mapping
from sonocadx.imaging.io.read import read_frames
from sonocadx.imaging.outlines import from_runs
from sonocadx.imaging.scan import ImageError, Scan

# More than the cores, as each spends a while waiting for the disk.
_WRITERS = (os.cpu_count() or 1) + 2


class Imported(NamedTuple):
    totals: Totals
    skipped: list[Skipped]
    notes: list[str]
    rows_without_image: Sequence[int] = ()
    lesions_without_row: Sequence[str] = ()


def propose_mapping(
    project: Project,
    table: Path,
    columns: Mapping[str, str] | None = None,
    labels: Mapping[str, Pathology] | None = None,
) -> Job[SheetMapping]:
    yield Progress("Reading the table", 0, 0)
    return suggest_mapping(table, project.study.mappings, columns, labels)


def import_files(
    project: Project,
    paths: Sequence[Path],
    table: Path | None = None,
    key_path: Path | None = None,
    recode: bool = False,
    columns: Mapping[str, str] | None = None,
    labels: Mapping[str, Pathology] | None = None,
) -> Job[Imported]:
    """Without a pause for the preview."""
    project.require_writable()
    mapping = (yield from propose_mapping(project, table, columns, labels)) if table else None
    preview = yield from preview_import(project, paths, mapping, key_path, recode)
    return (yield from carry_out(preview))


def carry_out(preview: Preview) -> Job[Imported]:
    project = preview.project
    project.require_writable()
    preview = replace(preview)  # Group again: the project may have changed while the preview was up.
    placed = preview.grouping.placed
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
        store_reading(project, preview.reading, grouping.names)
    key = preview.naming.key
    notes = [*preview.notes, *(f"{title}: {some(items, 10)}." for title, items in findings(preview))]
    notes += [
        f"The key to the study codes is {key.path}. It identifies patients: keep it safe."
    ] * key.changed
    rows = [entry.row for entry in grouping.rows_without_image]
    return Imported(Totals.of(project), preview.skipped, notes, rows, without_a_row(preview))


def _store(preview: Preview, placed: tuple[Found, View]) -> None:
    project, (scan, view) = preview.project, placed
    if scan.reference:
        project.add_mask(from_runs(scan.reference.runs, scan.shape))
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
        raise InputError(f"{scan.source.path}: the file changed or went away during the import.")
