"""`sonocadx export` writes a study out for other programs."""

from argparse import ArgumentParser, Namespace
from contextlib import closing
from pathlib import Path

from sonocadx.engine.commands.console import Output, warn, with_progress
from sonocadx.engine.commands.flags import add_keep_flagged, keywords
from sonocadx.engine.core.wording import SIMULATED
from sonocadx.engine.project.export import PARTS, export_study
from sonocadx.engine.storage.project import Project


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("project", type=Path, metavar="PROJECT")
    add("--out", type=Path, required=True, metavar="DIR", help="a new or empty folder")
    add("--only", metavar="masks,dicom,features,readings", help="default: all")
    add_keep_flagged(parser)


def run(options: Namespace) -> Output:
    parts = keywords(options.only) if options.only else PARTS
    with closing(Project(options.project)) as project:
        exported = with_progress(export_study(project, options.out, parts, options.keep_flagged))
    warn(*exported.notes)
    if exported.held_back:
        warn("To see that sheet: sonocadx pixels PROJECT --sheet DIR")
    simulated = project.study.simulated
    document = dict.fromkeys(PARTS, 0) | exported.counts | {"held_back": exported.held_back}
    text = f"Wrote {exported} to {options.out}."
    return Output(
        {**document, "notes": exported.notes, "simulated": simulated},
        f"{SIMULATED}. {text}" if simulated else text,
    )
