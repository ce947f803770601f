"""This module writes a study's report: two documents, and each figure and table as files of its own."""

import os
from collections.abc import Collection, Sequence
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
from sonocadx.engine.storage.project import Project

DOCUMENT_FORMATS = ("html", "docx")
FORMATS = (*DOCUMENT_FORMATS, *FIGURE_FORMATS, *TABLE_FORMATS)
_PRINTED = ("docx", "html", "csv", "xlsx")
"""Word's takes about as long as the other three, so it starts first."""
_MOST_PROCESSES = 4
"""Each takes a second to start."""


class Written(NamedTuple):
    """This says what a report holds, with the keys of `sonocadx report --json`."""

    folder: Path
    files: list[str]
    """These are relative to the folder."""
    figures: int
    tables: int
    run: str | None
    simulated: bool
    stale: list[str]
    missing: list[str]
    results: list[str]
    """These are the ids of the results that are reported in full."""
    listed: list[str]
    """These are the ids of the others, which the supplement lists."""

    def __str__(self) -> str:
        content = f"{count_of(self.figures, 'figure')} and {count_of(self.tables, 'table')}"
        sentence = f"Wrote a report of {content} to {self.folder}, in {count_of(len(self.files), 'file')}."
        return f"{SIMULATED}. {sentence}" if self.simulated else sentence


def write_report(
    project: Project,
    out: Path,
    formats: Collection[str] = FORMATS,
    run: str | None = None,
    n_jobs: int | None = None,
    results: Sequence[str] | None = None,
) -> Job[Written]:
    """Write all of the report into a new or empty folder, or nothing.

    `results` are ids or names. With None the usual ones go in, and repeatability and the readers'
    analyses are run if they never were. `run` then takes the place of the latest repeatability run.
    """
    if unknown := [format_ for format_ in formats or [""] if format_ not in FORMATS]:
        raise InputError(f"There is no format '{unknown[0]}'. Choose from {', '.join(FORMATS)}.")
    workers = min(n_jobs or os.cpu_count() or 1, _MOST_PROCESSES)
    with new_folder(out, project.path) as folder, processes(workers) as pool:
        for _ in range(workers if _drawn_as(formats) else 0):
            pool.submit(press.load_libraries)
        # The workers load matplotlib while this process loads every analysis.
        from sonocadx.engine.repeatability.analysis import REPEATABILITY
        from sonocadx.engine.report.collect import choose, gather, named_results
        from sonocadx.engine.report.compose import compose

        ids = named_results(project, results, run)
        contents = yield from gather(project, n_jobs, complete=results is None)
        chosen = choose(contents, ids, with_the_usual=results is None)
        manuscript = compose(contents, chosen)
        files = yield from _files(pool, manuscript, formats)
        for name, content in files.items():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_bytes(content)
    if not project.read_only:
        project.record("report", "", ", ".join(format_ for format_ in FORMATS if format_ in formats))
    runs = [result.listed.id for result in chosen if result.listed.analysis is REPEATABILITY]
    others = [result.listed for result in contents.results if result not in chosen]
    return Written(
        folder=out,
        files=list(files),
        figures=len(manuscript.figures),
        tables=len(manuscript.tables),
        run=runs[-1] or None if runs else None,
        simulated=SIMULATED in manuscript.marks,
        stale=[f"{result.name}: {result.stale}" for result in chosen if result.stale],
        missing=list(contents.missing),
        results=[result.listed.id for result in chosen if result.listed.id],
        listed=[listed.id for listed in (*others, *contents.damaged)],
    )


def free_folder(project: Project) -> Path:
    """Name a folder beside the project that no earlier report has."""
    path = project.path.resolve()
    return free_path(path.parent, f"{path.stem} report")


def _drawn_as(formats: Collection[str]) -> list[str]:
    """The documents hold each figure as a PNG."""
    wanted = {*formats, "png"} if set(DOCUMENT_FORMATS) & set(formats) else formats
    return [format_ for format_ in FIGURE_FORMATS if format_ in wanted]


def _files(pool: Executor, manuscript: Manuscript, formats: Collection[str]) -> Job[dict[str, bytes]]:
    drawn = _drawn_as(formats)
    figures = manuscript.figures if drawn else []
    drawings = [pool.submit(press.drawn, figure, drawn) for figure in figures]
    images = dict(zip(map(stem, figures), (yield from awaited("Drawing the figures", drawings)), strict=True))
    parts = []
    for kind in _PRINTED:
        if kind in formats and kind in DOCUMENT_FORMATS:
            pictures = {figure.name: images[stem(figure)]["png"] for figure in figures}
            parts.append(pool.submit(press.printed, kind, manuscript._replace(lesion_data=()), pictures))
        elif kind in formats:
            parts.append(pool.submit(press.printed, kind, manuscript, {}))
    files: dict[str, bytes] = {}
    for part in (yield from awaited("Setting the documents", parts)):
        files |= part
    for name, image in images.items():
        files |= {f"figures/{name}.{kind}": content for kind, content in image.items() if kind in formats}
    if figures and set(FIGURE_FORMATS) & set(formats):
        captions = "\n\n".join(f"{figure.name}. {legend(figure)}" for figure in figures)
        files["figures/captions.txt"] = printable(f"{captions}\n").encode()
    return files
