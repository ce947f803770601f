"""Writes a study's report: two documents, and each figure and table as files of its own."""

import os
from collections.abc import Collection
from concurrent.futures import Executor
from pathlib import Path
from typing import NamedTuple

from sonocadx.engine.core.atomic import new_folder
from sonocadx.engine.core.errors import InputError
from sonocadx.engine.core.jobs import Job
from sonocadx.engine.core.places import free_path
from sonocadx.engine.core.processes import awaited, processes
from sonocadx.engine.core.wording import SIMULATED, count_of
from sonocadx.engine.render.export import FIGURE_FORMATS, TABLE_FORMATS
from sonocadx.engine.render.typesetting import printable
from sonocadx.engine.report import files as press
from sonocadx.engine.report.blocks import Manuscript, legend, stem
from sonocadx.engine.report.collect import gather
from sonocadx.engine.report.compose import compose, stale_results
from sonocadx.engine.storage.project import Project

DOCUMENT_FORMATS = ("html", "docx")
FORMATS = (*DOCUMENT_FORMATS, *FIGURE_FORMATS, *TABLE_FORMATS)
_MOST_PROCESSES = 4
"""Each takes a second to start."""


class Written(NamedTuple):
    folder: Path
    files: list[str]
    """Relative to the folder."""
    figures: int
    tables: int
    run: str | None
    simulated: bool
    stale: list[str]
    missing: list[str]

    def __str__(self) -> str:
        content = f"{count_of(self.figures, 'figure')} and {count_of(self.tables, 'table')}"
        files = count_of(len(self.files), "file")
        return (
            f"{SIMULATED}. " * self.simulated + f"Wrote a report of {content} to {self.folder}, in {files}."
        )


def write_report(
    project: Project,
    out: Path,
    formats: Collection[str] = FORMATS,
    run: str | None = None,
    n_jobs: int | None = None,
) -> Job[Written]:
    """Into a new or empty folder: all of it, or nothing."""
    if unknown := [one for one in formats or [""] if one not in FORMATS]:
        raise InputError(f"There is no format '{unknown[0]}'. Choose from {', '.join(FORMATS)}.")
    with new_folder(out, project.path) as folder:
        found = yield from gather(project, run, n_jobs)
        manuscript = compose(found)
        with processes(min(n_jobs or os.cpu_count() or 1, _MOST_PROCESSES)) as pool:
            files = yield from _files(pool, manuscript, formats)
        for name, content in files.items():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_bytes(content)
    if not project.read_only:
        project.record("report", "", ", ".join(one for one in FORMATS if one in formats))
    return Written(
        out,
        list(files),
        len(manuscript.figures),
        len(manuscript.tables),
        found.repeatability.run.info.id if found.repeatability else None,
        SIMULATED in manuscript.marks,
        [f"{title}: {why}" for title, why in stale_results(found).items()],
        list(found.missing),
    )


def free_folder(project: Project) -> Path:
    """Beside the project, under a name that no earlier report has."""
    path = project.path.resolve()
    return free_path(path.parent, f"{path.stem} report")


def _files(pool: Executor, manuscript: Manuscript, formats: Collection[str]) -> Job[dict[str, bytes]]:
    embedded = any(one in formats for one in DOCUMENT_FORMATS)
    drawn = [one for one in FIGURE_FORMATS if one in formats or (one == "png" and embedded)]
    figures = manuscript.figures if drawn else []
    images = yield from awaited(
        "Drawing the figures", [pool.submit(press.drawn, one, drawn) for one in figures]
    )
    pictures = {one.name: image["png"] for one, image in zip(figures, images, strict=True) if embedded}
    wanted = [one for one in (*DOCUMENT_FORMATS, *TABLE_FORMATS) if one in formats]
    parts = yield from awaited(
        "Setting the documents", [pool.submit(press.printed, one, manuscript, pictures) for one in wanted]
    )
    files = {name: content for part in parts for name, content in part.items()}
    for figure, image in zip(figures, images, strict=True):
        files |= {f"figures/{stem(figure)}.{one}": image[one] for one in image if one in formats}
    if figures and any(one in formats for one in FIGURE_FORMATS):
        captions = "\n\n".join(f"{one.name}. {legend(one)}" for one in figures)
        files["figures/captions.txt"] = printable(f"{captions}\n").encode()
    return files
