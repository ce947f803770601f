"""`sonocadx features`."""

from argparse import ArgumentParser, Namespace
from contextlib import closing
from pathlib import Path

from sonocadx.engine.commands.console import Output, warn, with_progress
from sonocadx.engine.commands.flags import add_keep_flagged
from sonocadx.engine.errors import InputError
from sonocadx.engine.reports.text import TextTable
from sonocadx.engine.storage.project import Project
from sonocadx.engine.tables.features import DESCRIBING, feature_rows, write_features
from sonocadx.engine.wording import SIMULATED, count_of
from sonocadx.engine.workflows.outline import marking_notes, measure_lesions
from sonocadx.imaging.features.classic import FEATURE_NAMES


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("project", type=Path, metavar="PROJECT")
    add("--set", choices=["classic"], default="classic", help="which features to measure")
    add("--out", type=Path, metavar="FILE.csv", help="write a features table")
    add("--method", choices=["horsch"], default="horsch", help="how to outline")
    add_keep_flagged(parser)


def run(options: Namespace) -> Output:
    if options.out:
        _check_target(options.out)
    with closing(Project(options.project)) as project:
        lesions = with_progress(measure_lesions(project, keep_flagged=options.keep_flagged))
    for note in marking_notes(project, options.keep_flagged):
        warn(note)
    header, rows = (*DESCRIBING, *FEATURE_NAMES), feature_rows(lesions)
    text = f"{SIMULATED}. " * project.study.simulated + f"Measured {count_of(len(rows), 'view')}."
    if options.out:
        write_features(options.out, FEATURE_NAMES, lesions, project.study.simulated)
        text += f" Wrote {options.out}."
    else:
        cells = [[cell if isinstance(cell, str) else f"{cell:.4f}" for cell in row] for row in rows]
        text = str(TextTable(text, header, cells))
    views = [dict(zip(header, row, strict=True)) for row in rows]
    return Output({"simulated": project.study.simulated, "views": views}, text)


def _check_target(path: Path) -> None:
    """An earlier features table may be replaced; a pathology sheet or a key may not."""
    if path.suffix.lower() in (".xlsx", ".xls", ".xlsm"):
        raise InputError(f"{path}: the features are written as CSV. Give a name that ends in .csv.")
    if path.is_file():
        header = ",".join((*DESCRIBING, FEATURE_NAMES[0])).encode()
        with path.open("rb") as file:
            if file.read(len(header)) not in (b"", header):
                raise InputError(f"{path}: this file holds something else. Choose another name.")
