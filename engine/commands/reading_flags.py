"""These flags say which readings an analysis of readers takes."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from sonocadx.engine.commands.subgroup_flags import add_subgroup_flags
from sonocadx.engine.tables.lexicons import BUILT_IN


def add_reading_flags(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "source",
        type=Path,
        metavar="PROJECT|RATINGS.csv",
        help="a project's readings, or a long or wide table of them",
    )
    add(
        "--truth",
        default="",
        metavar="FILE.csv",
        help="case, label, and optionally age, patient and variables",
    )
    add(
        "--lexicon",
        metavar="|".join([*BUILT_IN, "FILE"]),
        help="a table's terms, or which of a project's readings",
    )
    add_subgroup_flags(parser)


def which_readings(options: Namespace) -> dict[str, Any]:
    return {name: getattr(options, name) for name in ("truth", "lexicon", "where", "by")}
