"""This writes a study out for other programs: masks, DICOM with segmentations, features and readings."""

import os
from collections.abc import Collection, Mapping
from concurrent.futures import Executor
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import NamedTuple

from sonocadx.engine.core.atomic import new_folder
from sonocadx.engine.core.errors import InputError
from sonocadx.engine.core.file_names import safe_name
from sonocadx.engine.core.jobs import Job, Progress, in_parallel
from sonocadx.engine.core.processes import processes
from sonocadx.engine.core.wording import NOTICE, SIMULATED, count_of
from sonocadx.engine.importing.burned_in_text import awaiting
from sonocadx.engine.observer.aided_readings import export_aided_readings
from sonocadx.engine.observer.readings import damage_notes, export_readings
from sonocadx.engine.outlining.features import lesion_features
from sonocadx.engine.outlining.outline import current_marks, flagged_notes, outline_pending
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.marks import AUTOMATIC, Mark
from sonocadx.engine.study.records import View
from sonocadx.engine.tables.features import feature_rows, write_features
from sonocadx.engine.tables.writing import write_csv
from sonocadx.imaging.features.sets import FEATURE_SETS
from sonocadx.imaging.io.masks import write_mask
from sonocadx.imaging.outlines import from_runs
from sonocadx.imaging.scan import ImageError

PARTS = ("masks", "dicom", "features", "readings")
_MOST_WRITERS = 4
"""Each DICOM writer is a process, since highdicom holds the GIL for long enough to stall the window."""
_INDEX = (
    "case",
    "label",
    "patient",
    "age",
    "file",
    "frame",
    "spacing_x_mm",
    "spacing_y_mm",
    "outline",
    "doppler",
    "calipers",
    "simulated",
)


class Exported(NamedTuple):
    """This says what an export wrote, and what it left out."""

    counts: dict[str, int]
    """This counts the views, or rows, of each part that was asked for."""
    held_back: int
    """This counts the outlined views whose pixels are not checked."""
    notes: list[str]

    def __str__(self) -> str:
        nouns = {
            "masks": "mask",
            "dicom": "DICOM image",
            "features": "feature row",
            "readings": "reading row",
        }
        return ", ".join(count_of(count, nouns[part]) for part, count in self.counts.items())


def export_study(
    project: Project, out: Path, parts: Collection[str] = PARTS, keep_flagged: bool = False
) -> Job[Exported]:
    """Export into a new or empty folder: all of it, or nothing."""
    if unknown := [part for part in parts if part not in PARTS]:
        raise InputError(f"There is no export '{unknown[0]}'. Choose from {', '.join(PARTS)}.")
    with new_folder(out, project.path) as folder:
        unsaved = yield from outline_pending(project)
        marks = current_marks(project, unsaved)
        pictured = [part for part in PARTS[:2] if part in parts]
        cleared = {view: mark for view, mark in marks.items() if not view.pixels_unchecked}
        held_back = len(marks) - len(cleared) if pictured else 0
        counts, notes = dict.fromkeys(pictured, len(cleared)), []
        if held_back:
            notes.append(
                f"Held back, as their pixels are not checked: {count_of(held_back, 'view')}. "
                "Sign them off first, under Check for names or with 'sonocadx pixels'."
            )
        if excluded := len(project.study.excluded):
            notes.append(f"Left out, being excluded: {count_of(excluded, 'lesion')}.")
        if "dicom" in parts and (unseen := sum(view in cleared for view in awaiting(project.study))):
            notes.append(
                f"Not signed off, so not marked as de-identified in DICOM: {count_of(unseen, 'view')}."
            )
        if unmarked := len(project.study.included_views) - len(marks):
            notes.append(f"Left out, having no outline: {count_of(unmarked, 'view')}.")
        if pictured and cleared:
            yield from _write_views(project, folder, pictured, cleared)
        if "features" in parts:
            notes += [f"In the features: {note}" for note in flagged_notes(project, keep_flagged)]
            for name, file in (("classic", "features.csv"), ("extended", "features-extended.csv")):
                lesions = yield from lesion_features(project, marks, name, keep_flagged)
                counts["features"] = len(feature_rows(lesions))
                if counts["features"]:
                    write_features(folder / file, FEATURE_SETS[name], lesions, project.study.simulated)
        if "readings" in parts:
            counts["readings"] = export_readings(project, folder / "readings.csv")
            counts["readings"] += export_aided_readings(project, folder / "aided_readings.csv")
            notes += damage_notes(project)
        if not any(counts.values()):
            raise InputError(" ".join([f"{project.path}: there is nothing to export.", *notes]))
        exported = Exported(counts, held_back, notes)
        lines = [NOTICE, f"{exported}.", *notes, *project.study.credits]
        if project.study.simulated:
            lines.insert(0, f"{SIMULATED}.")
        (folder / "README.txt").write_text("\n".join(lines) + "\n", "utf-8")
    if not project.read_only:
        project.record("export", "", str(exported))
    return exported


def _write_views(
    project: Project, folder: Path, parts: Collection[str], marks: Mapping[View, Mark]
) -> Job[None]:
    for part in parts:
        (folder / part).mkdir()
    # Codes repeat from one project to the next, and pixels do not.
    study_of: dict[str, str] = {}
    for view in project.study.views:
        study_of.setdefault(_patient(project, view), view.fingerprint)
    rows = []
    with processes(min(os.cpu_count() or 1, len(marks), _MOST_WRITERS)) as writers:
        write = partial(_write_view, project, folder, parts, study_of, writers)
        with closing(in_parallel(write, marks.items())) as results:
            for row in results:
                rows.append(row)
                yield Progress("Exporting", len(rows), len(marks))
    write_csv(folder / "views.csv", _INDEX, rows)


def _patient(project: Project, view: View) -> str:
    return project.study.lesions[view.lesion].patient or view.lesion


def _write_view(
    project: Project,
    folder: Path,
    parts: Collection[str],
    study_of: Mapping[str, str],
    writers: Executor,
    marked: tuple[View, Mark],
) -> list[str | float]:
    view, mark = marked
    scan, truth, patient = project.scan(view), project.truth_of(view.lesion), _patient(project, view)
    outline = from_runs(mark.runs, scan.shape)
    stem = f"{safe_name(view.lesion)}_view{view.id + 1}"
    try:
        if "masks" in parts:
            write_mask(folder / "masks" / f"{stem}.png", outline, SIMULATED if view.simulated else "")
    except ImageError as error:
        raise InputError(f"{stem}.png: {error}.") from None
    if "dicom" in parts:
        # Imported here, as pydicom is slow to load.
        from sonocadx.imaging.io.dicom_writing import Label, write_pair

        label = Label(
            patient=patient,
            study=study_of[patient],
            lesion=view.lesion,
            side=view.side,
            age=truth.age,
            simulated=view.simulated,
            signed_off=bool(view.signed_off),
            lossy=view.lossy,
        )
        automatic = mark.method in AUTOMATIC
        writers.submit(write_pair, folder / "dicom", stem, scan, label, outline, automatic).result()
    spacing: list[str | float] = [*scan.spacing_at(mark.centre)[::-1]] if scan.calibrated else ["", ""]
    return [
        *(view.lesion, truth.pathology.value, project.study.lesions[view.lesion].patient),
        *("" if truth.age is None else f"{truth.age:g}", stem, view.frame + 1, *spacing, mark.method.value),
        *("yes" if flag else "no" for flag in (view.doppler, view.calipers, view.simulated)),
    ]
