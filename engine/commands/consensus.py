"""`sonocadx consensus` lists the lesions that readers dispute, and records their final readings."""

from argparse import ArgumentParser, Namespace
from contextlib import closing
from pathlib import Path

from sonocadx.engine.commands.console import Output, warn
from sonocadx.engine.core.errors import InputError
from sonocadx.engine.observer.consensus import read_consensus, settle_typed
from sonocadx.engine.observer.consensus_tables import consensus_document, disputes_table
from sonocadx.engine.storage.project import Project


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("project", type=Path, metavar="PROJECT")
    add(
        "--set",
        nargs="+",
        action="append",
        default=[],
        metavar=("CASE", "QUESTION=ANSWER"),
        help="record a final reading, with each disputed question: --set 17 shape=oval birads=4a",
    )
    add("--majority", action="store_true", help="settle every open lesion with a majority on each question")
    add("--reason", default="", metavar="TEXT", help="recorded with the readings of --set")


def run(options: Namespace) -> Output:
    finals: dict[str, dict[str, str]] = {}
    for lesion, *answers in options.set:
        if not answers or not all("=" in answer for answer in answers):
            raise InputError(f"--set {lesion}: give answers such as shape=oval after the lesion's name.")
        finals.setdefault(lesion, {}).update(answer.split("=", 1) for answer in answers)
    with closing(Project(options.project)) as project:
        if finals or options.majority:
            settle_typed(project, finals, options.majority, options.reason)
        consensus = read_consensus(project)
    warn(*consensus.notes)
    text = str(disputes_table(consensus)) if consensus.disputes else str(consensus)
    return Output(consensus_document(consensus), text)
