"""`sonocadx answers` writes the file that a reader sends back."""

from argparse import ArgumentParser, Namespace
from contextlib import closing
from pathlib import Path

from sonocadx.engine.commands.console import Output, warn
from sonocadx.engine.observer.remote.open_package import Package
from sonocadx.engine.storage.answers_folder import spare_place


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("package", type=Path, metavar="PACKAGE")
    parser.add_argument(
        "--out", type=Path, default=Path(), metavar="FILE", help="or a folder (default: here)"
    )


def run(options: Namespace) -> Output:
    with closing(Package(options.package, spare_place())) as package:
        returned = package.write_answers(options.out)
    warn(*returned.notes)
    return Output(returned._asdict() | {"path": str(returned.path)}, str(returned))
