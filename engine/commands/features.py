"""`sonocadx features` outlines and measures a project's marked views."""

from argparse import ArgumentParser, Namespace
from contextlib import closing
from pathlib import Path

from sonocadx.engine.commands.console import Output, warn, with_progress
from sonocadx.engine.commands.flags import add_jobs, add_keep_flagged, jobs_of
from sonocadx.engine.core.errors import InputError
from sonocadx.engine.core.wording import SIMULATED, count_of
from sonocadx.engine.outlining import outline
from sonocadx.engine.outlining.features import lesion_features
from sonocadx.engine.render.table import TextTable
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.marks import AUTOMATIC, Method
from sonocadx.engine.tables.features import DESCRIBING, feature_rows, write_features
from sonocadx.imaging.features.classic import FEATURE_NAMES
from sonocadx.imaging.features.sets import FEATURE_SETS


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("project", type=Path, metavar="PROJECT")
    add(
        "--method",
        choices=[method.value for method in AUTOMATIC],
        help="switch the project to this outline method; outlines that a person drew or accepted are kept",
    )
    add("--set", choices=FEATURE_SETS, default="classic", help="which features (default: classic)")
    add("--out", type=Path, metavar="FILE.csv", help="write a features table")
    add_keep_flagged(parser)
    add_jobs(parser)


def run(options: Namespace) -> Output:
    if options.out:
        _check_target(options.out)
    method, n_jobs, keep = options.method and Method(options.method), jobs_of(options), options.keep_flagged
    with closing(Project(options.project)) as project:
        notes = outline.switch_notes(project, method) if method else []
        unsaved = with_progress(outline.outline_pending(project, n_jobs, method))
        marks = outline.current_marks(project, unsaved)
        lesions = with_progress(lesion_features(project, marks, options.set, keep, n_jobs))
    if unsaved:
        notes.append(f"The new outlines were not stored, because {project.read_only}.")
    warn(*notes, *outline.marking_notes(project, marks, keep))
    names, methods = FEATURE_SETS[options.set], outline.method_counts(marks, keep)
    header, rows = (*DESCRIBING, *names), feature_rows(lesions)
    text = f"Measured {count_of(len(rows), 'view')}."
    if project.study.simulated:
        text = f"{SIMULATED}. {text}"
    if methods:
        text += f" Outlines: {', '.join(methods)}."
    if options.out:
        write_features(options.out, names, lesions, project.study.simulated)
        text += f" Wrote {options.out}."
    else:
        cells = [[cell if isinstance(cell, str) else f"{cell:z.4f}" for cell in row] for row in rows]
        text = str(TextTable(text, header, cells))
    document = {
        "simulated": project.study.simulated,
        "set": options.set,
        "outline_methods": dict(methods),
        "views": [dict(zip(header, row, strict=True)) for row in rows],
    }
    return Output(document, text)


def _check_target(path: Path) -> None:
    """An earlier features table may be replaced; a pathology sheet or a key may not."""
    if path.suffix.lower() in (".xlsx", ".xls", ".xlsm"):
        raise InputError(f"{path}: the features are written as CSV. Give a name that ends in .csv.")
    if path.is_dir() or not path.parent.is_dir():
        raise InputError(f"{path}: give the name of a file in a folder that exists.")
    if path.is_file():
        header = ",".join((*DESCRIBING, FEATURE_NAMES[0]))
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            if file.read(len(header)) not in ("", header):
                raise InputError(f"{path}: this file holds something else. Choose another name.")
