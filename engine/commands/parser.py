"""The commands and their flags. Each command's module is imported only when it is run."""

import argparse
import io
import json
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from sonocadx.engine.errors import EXPECTED, explain
from sonocadx.engine.wording import NOTICE

# Each command, with its module and its summary.
COMMANDS = {
    "demo": ("demo", "write the simulated study"),
    "import": ("intake", "create or extend a project from images, masks and a pathology table"),
    "segment": ("segment", "outline each image of a clicks table into a mask"),
    "features": ("features", "outline each marked view of a project, and measure it"),
    "repeatability": ("repeatability", "run the bootstrap study on a project or a features table"),
}


def run_command(arguments: Sequence[str]) -> int:
    options = _parser().parse_args(arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # A Windows pipe has no σ.
    try:
        output = import_module(f"{__package__}.{COMMANDS[options.command][0]}").run(options)
        print(json.dumps(output.document, allow_nan=False) if options.json else output.text, flush=True)
    except BrokenPipeError:  # The reader, such as head, has seen enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except EXPECTED as error:
        print(f"sonocadx: {explain(error)}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("sonocadx: cancelled.", file=sys.stderr)
        return 130
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="sonocadx",
        usage="sonocadx [PROJECT]\n       sonocadx COMMAND ...",
        description=f"Repeatability studies for breast ultrasound. With no command, the window. {NOTICE}",
    )
    subparsers = parser.add_subparsers(dest="command", metavar="COMMAND", prog="sonocadx", required=True)
    commands = {
        # An abbreviation that works today would break when a flag is added.
        name: subparsers.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        for name, (_, summary) in COMMANDS.items()
    }
    for name in ("demo", "import", "features"):
        commands[name].add_argument("project", type=Path, metavar="PROJECT")
    commands["demo"].add_argument("--seed", type=_at_least_zero, default=0, metavar="S", help="default: 0")

    add = commands["import"].add_argument
    add("paths", type=Path, nargs="*", metavar="PATH", help="image files, or folders of them")
    add("--table", type=Path, metavar="FILE", help="pathology, as CSV or XLSX")
    add("--recode", action="store_true", help="give every lesion a study code in place of its table name")
    add("--key", type=Path, metavar="FILE", help="the key to the study codes (default: beside the project)")

    add = commands["segment"].add_argument
    add("clicks", type=Path, metavar="CLICKS.csv", help="columns image, x, y and optionally spacing_mm")
    add("--out", type=Path, required=True, metavar="DIR", help="the folder for the masks")

    add = commands["features"].add_argument
    add("--set", choices=["classic"], default="classic", help="which features to measure")
    add("--out", type=Path, metavar="FILE.csv", help="write a features table")

    for name in ("segment", "features"):
        commands[name].add_argument("--method", choices=["horsch"], default="horsch", help="how to outline")
    _add_repeatability(commands["repeatability"])
    for command in commands.values():
        command.add_argument("--json", action="store_true", help="print one JSON document")
    return parser


def _add_repeatability(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("source", type=Path, metavar="PROJECT|FEATURES.csv")
    add("--classifiers", default="lda,bnn", metavar="lda,bnn", help="default: both")
    add(
        "--protocol",
        action="append",
        default=[],
        metavar="N:I",
        help="repeatable (default: the paper's four)",
    )
    add("--resamples", type=Path, metavar="FILE.csv", help="use these training sets in place of random ones")
    add("--seed", type=_at_least_zero, default=0, metavar="S", help="default: 0")
    add("--jobs", type=int, default=-1, metavar="J", help="threads (default: -1, all cores)")
    for measure in ("sensitivity", "specificity"):
        add(f"--{measure}", type=float, default=0.9, metavar="P", help=f"the target {measure} (default: 0.9)")
    add(
        "--threshold", action="append", default=[], metavar="NAME=T", help="a classifier's decision threshold"
    )
    add("--by-patient", action="store_true", help="draw whole patients, not lesions")
    add("--training-prevalence", type=float, metavar="P", help="the malignant share of each training set")
    add("--block-size", type=int, metavar="CASES", help="of the profile (default: 60, less in a small study)")


def _at_least_zero(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"'{text}' is not a whole number, 0 or more")
    return int(text)
