"""`sonocadx features`."""

from argparse import Namespace
from contextlib import closing

from sonocadx.engine.commands.console import Output, warn, with_progress
from sonocadx.engine.reports.text import TextTable
from sonocadx.engine.storage.project import Project
from sonocadx.engine.tables.features import DESCRIBING, feature_rows, write_features
from sonocadx.engine.wording import SIMULATED, count_of
from sonocadx.engine.workflows.outline import marking_notes, measure_lesions
from sonocadx.imaging.features.classic import FEATURE_NAMES


def run(options: Namespace) -> Output:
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
