"""`sonocadx merge` adds answers files. It exits with 1, and changes nothing, if there are conflicts."""

from argparse import ArgumentParser, Namespace
from contextlib import closing
from pathlib import Path

from sonocadx.engine.commands.console import Output, warn, with_progress
from sonocadx.engine.observer.remote.merge import merge
from sonocadx.engine.observer.remote.merge_tables import (
    conflicts_table,
    gains_table,
    merge_document,
    merge_summary,
)
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.reconcile import KEEP_FILE, KEEP_PROJECT


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("project", type=Path, metavar="PROJECT")
    add("files", type=Path, nargs="+", metavar="ANSWERS", help="the files that readers sent back")
    add("--keep", choices=(KEEP_PROJECT, KEEP_FILE), help="whose answer counts where the two conflict")
    add("--reason", default="", metavar="TEXT", help="for --keep; it is recorded")


def run(options: Namespace) -> Output:
    with closing(Project(options.project)) as project:
        merged = with_progress(merge(project, options.files, options.keep or "", options.reason))
    warn(*merged.notes)
    parts = [merge_summary(merged)]
    if merged.gains:
        parts.append(str(gains_table(merged)))
    if merged.conflicts:
        parts += [
            str(conflicts_table(merged)),
            "Merge again with --keep project or --keep file, and a --reason.",
        ]
    return Output(merge_document(merged), "\n\n".join(parts), int(bool(merged.conflicts)))
