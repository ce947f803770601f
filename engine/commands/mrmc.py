"""`sonocadx mrmc` compares two modalities over readers and cases."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from sonocadx.engine.commands.console import Output, outcome_output, with_progress
from sonocadx.engine.commands.subgroup_flags import add_subgroup_flags
from sonocadx.engine.mrmc.analysis import AIDED_READING
from sonocadx.engine.mrmc.inputs import Settings
from sonocadx.engine.storage.access import project_or_table


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "source",
        type=Path,
        metavar="PROJECT|TABLE.csv",
        help="a table has reader, modality, case, label, score and optionally patient, or is an .imrmc file",
    )
    add(
        "--modalities",
        nargs=2,
        default=(),
        metavar=("FIRST", "SECOND"),
        help="default: as the table has them",
    )
    add("--threshold", type=float, metavar="T", help="count a score of T or more as a positive decision")
    add(
        "--session",
        default="",
        metavar="NUMBER",
        help="a project's aided session (default: that with most answers)",
    )
    add_subgroup_flags(parser)


def run(options: Namespace) -> Output:
    settings = Settings(
        modalities=tuple(options.modalities),
        threshold=options.threshold,
        session=options.session,
        where=options.where,
        by=options.by,
    )
    with project_or_table(options.source) as source:
        return outcome_output(with_progress(AIDED_READING.run(source, settings)).outcome)
