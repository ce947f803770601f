"""`sonocadx package` writes the file with which a reader reads elsewhere."""

from argparse import ArgumentParser, Namespace
from contextlib import closing
from pathlib import Path

from sonocadx.engine.commands.console import Output, warn, with_progress
from sonocadx.engine.observer.remote.write_package import write_package
from sonocadx.engine.storage.project import Project


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("project", type=Path, metavar="PROJECT")
    add("--reader", required=True, metavar="NAME")
    add("--out", type=Path, default=Path(), metavar="FILE", help="or a folder (default: NAME.sonopack here)")
    add("--without-aided", action="store_true", help="leave out aided sessions and the computer's outputs")


def run(options: Namespace) -> Output:
    with closing(Project(options.project)) as project:
        reader = " ".join(options.reader.split())
        packaged = with_progress(write_package(project, reader, options.out, not options.without_aided))
    warn(*packaged.notes)
    return Output(packaged._asdict() | {"path": str(packaged.path)}, str(packaged))
