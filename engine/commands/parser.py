"""The commands and their flags. Each command's module is imported only when it is run."""

import argparse
import io
import json
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.metadata import version
from pathlib import Path

from sonocadx.engine.errors import EXPECTED, explain
from sonocadx.engine.wording import NOTICE

# Each command, with its module and its summary.
COMMANDS = {
    "demo": ("demo", "write the simulated study"),
    "inspect": ("inspect", "say what import would make of each file, and write nothing"),
    "import": ("intake", "create or extend a project from images, masks and a pathology table"),
    "pixels": ("pixels", "look a project's images over for burned-in names, blank them and sign off"),
    "export": ("export", "write masks, DICOM with segmentations, features and readings"),
    "segment": ("segment", "outline each image of a clicks table into a mask"),
    "features": ("features", "outline each marked view of a project, and measure it"),
    "repeatability": ("repeatability", "run the bootstrap study on a project or a features table"),
    "design": ("design", "set up or amend a project's observer study"),
    "board": ("board", "show each reader's progress and what is due"),
    "agreement": ("agreement", "analyse the readings of a project or a ratings table"),
    "roc": ("roc", "compare the AUCs of any scores"),
}


def run_command(arguments: Sequence[str]) -> int:
    options = _parser().parse_args(arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A Windows pipe has no σ, and a file's name need not be valid text.
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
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
    parser.add_argument("--version", action="version", version=f"sonocadx {version('sonocadx')}")
    subparsers = parser.add_subparsers(dest="command", metavar="COMMAND", prog="sonocadx", required=True)
    commands = {
        # An abbreviation that works today would break when a flag is added.
        name: subparsers.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        for name, (_, summary) in COMMANDS.items()
    }
    for name in ("demo", "import", "pixels", "export", "features", "design", "board"):
        commands[name].add_argument("project", type=Path, metavar="PROJECT")
    commands["demo"].add_argument("--seed", type=_at_least_zero, default=0, metavar="S", help="default: 0")

    _add_intake(commands)

    add = commands["segment"].add_argument
    add("clicks", type=Path, metavar="CLICKS.csv", help="columns image, x, y and optionally spacing_mm")
    add("--out", type=Path, required=True, metavar="DIR", help="the folder for the masks")

    add = commands["features"].add_argument
    add("--set", choices=["classic"], default="classic", help="which features to measure")
    add("--out", type=Path, metavar="FILE.csv", help="write a features table")

    for name in ("segment", "features"):
        commands[name].add_argument("--method", choices=["horsch"], default="horsch", help="how to outline")
    for name in ("features", "repeatability", "export"):
        commands[name].add_argument(
            "--keep-flagged", action="store_true", help="measure views with colour flow or calipers too"
        )
    _add_repeatability(commands["repeatability"])
    _add_design(commands["design"])
    _add_agreement(commands["agreement"])
    commands["roc"].add_argument("scores", type=Path, metavar="SCORES.csv", help="case, label, then scores")
    for command in commands.values():
        command.add_argument("--json", action="store_true", help="print one JSON document")
    return parser


def _add_intake(commands: dict[str, argparse.ArgumentParser]) -> None:
    for name, count in (("inspect", "+"), ("import", "*")):
        commands[name].add_argument(
            "paths", type=Path, nargs=count, metavar="PATH", help="files, folders, DICOMDIRs or ZIP archives"
        )
    add = commands["import"].add_argument
    add("--table", type=Path, metavar="FILE", help="pathology, as CSV or XLSX")
    add("--column", action="append", default=[], metavar="ROLE=HEADING", help="such as case=Number")
    add("--label", action="append", default=[], metavar="VALUE=MEANING", help="such as B5=malignant")
    add("--recode", action="store_true", help="give every lesion a study code in place of its table name")
    add("--key", type=Path, metavar="FILE", help="the key to the study codes (default: beside the project)")

    add = commands["pixels"].add_argument
    add("--sheet", type=Path, metavar="DIR", help="write the contact sheet into this new folder")
    add("--blank", action="append", default=[], metavar="SCANNER:X,Y,W,H", help="black out a box, for good")
    add("--sign-off", metavar="CODE", help="the code on the sheet's last page")

    add = commands["export"].add_argument
    add("--out", type=Path, required=True, metavar="DIR", help="a new or empty folder")
    add("--only", metavar="masks,dicom,features,readings", help="default: all")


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


def _add_design(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("--readers", metavar="A,B", help="their names")
    add("--lexicon", metavar="birads4|birads5|FILE", help="default: birads4")
    add("--sessions", type=_at_least_zero, metavar="N", help="for each reader (default: 3)")
    add("--gap", type=_at_least_zero, metavar="DAYS", help="between two readings of a case (default: 28)")
    add("--lesions", metavar="A,B", help="default: all that are not teaching cases")
    add("--teaching", metavar="A,B", help="lesions to teach with, which stay out of the analysis")
    add("--ask", metavar="category,likelihood,difficulty,click", help="the optional questions")
    add("--seed", type=_at_least_zero, metavar="S", help="of the reading orders (default: 0)")
    add("--reason", default="", metavar="TEXT", help="for an amendment, once reading has begun")


def _add_agreement(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add("source", type=Path, metavar="PROJECT|RATINGS.csv")
    add("--truth", type=Path, metavar="FILE.csv", help="case, label and optionally age")
    add("--lexicon", metavar="birads4|birads5|FILE")
    add("--seed", type=_at_least_zero, default=0, metavar="S", help="of overall κ's interval (default: 0)")
    add("--threshold", type=float, metavar="P", help="default: the first reading's 90 %% sensitivity")


def _at_least_zero(text: str) -> int:
    if not text.isdecimal() or int(text) >= 2**63:
        raise argparse.ArgumentTypeError(f"'{text}' is not a whole number from 0 to 2⁶³ − 1")
    return int(text)
