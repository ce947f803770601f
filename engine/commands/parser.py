"""Each command has a module with `add_arguments` and `run`, imported only when it is called for."""

import argparse
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.metadata import version
from types import ModuleType

from sonocadx.engine.core.errors import EXPECTED, explain
from sonocadx.engine.core.wording import NOTICE

# Each command, with its module and its summary.
COMMANDS = {
    "demo": ("demo", "write the simulated study"),
    "inspect": ("inspect", "say what import would make of each file, and write nothing"),
    "import": ("intake", "create or extend a project from images, masks and a pathology table"),
    "cases": ("cases", "list, correct, exclude or regroup the lesions; find near-copies; take in a site"),
    "outlines": ("outlines", "compare the outlines with the imported ones, use those, or restore one"),
    "pixels": ("pixels", "look a project's images over for burned-in names, blank them and sign off"),
    "export": ("export", "write masks, DICOM with segmentations, features and readings"),
    "segment": ("segment", "outline each image of a clicks table into a mask"),
    "features": ("features", "outline each marked view of a project, and measure it"),
    "repeatability": ("repeatability", "run the bootstrap study on a project or a features table"),
    "compare": ("compare", "compare two stored results, or one and the BI-RADS category, on shared lesions"),
    "resamples": ("resamples", "write the bootstrap draws, to retrain your own model on them"),
    "instability": ("instability", "measure the repeatability of a model that was retrained elsewhere"),
    "sites": ("sites", "leave out one site at a time, and test there what was trained on the others"),
    "plan": ("plan", "sweep the sample size or the training prevalence, and say how many lesions it takes"),
    "variability": ("variability", "split the output's variance into training set, start, click and view"),
    "freeze": ("freeze", "train a model on a project or a features table, and save it as a file"),
    "score": ("score", "give the built-in or a saved model's opinion of a lesion, in BI-RADS terms"),
    "validate": ("validate", "test the built-in or a saved model against the pathology of other lesions"),
    "recalibrate": ("recalibrate", "fit a model's probabilities and thresholds to a site's own lesions"),
    "design": ("design", "set up or amend a project's reader study"),
    "board": ("board", "show each reader's progress and what is due"),
    "package": ("package", "write one reader's package, to be read elsewhere"),
    "answers": ("answers", "write the answers file of a reader's package, to be sent back"),
    "merge": ("merge", "add readers' answers files to a project"),
    "consensus": ("consensus", "list the lesions that readers dispute, and record their final readings"),
    "performance": ("performance", "give the readers' sensitivity, specificity and ROC curves"),
    "agreement": ("agreement", "analyse the readings of a project or a ratings table"),
    "roc": ("roc", "compare the AUCs of any scores"),
    "mrmc": ("mrmc", "compare two modalities, or aided and unaided reading, over readers and cases"),
    "report": ("report", "write the manuscript, tables and figures"),
    "runs": ("runs", "list a project's stored results, say which are stale, or repeat one"),
    "history": ("history", "show or export who changed what, and when"),
    "check": ("check", "verify every file of a project"),
    "backup": ("backup", "write a project as one archive"),
    "restore": ("restore", "make a project from a backup"),
    "shortcut": ("shortcut", "add sonocadx to this desktop's list of applications"),
}


def run_command(arguments: Sequence[str]) -> int:
    options = _parser(arguments[0]).parse_args(arguments)
    status = 0
    try:
        output = _module(options.command).run(options)
        status = output.status
        sys.stdout.writelines(output.json_pieces() if options.json else [output.text])
        print(flush=True)
    except BrokenPipeError:  # The reader, such as head, has seen enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except EXPECTED as error:
        print(f"sonocadx: {explain(error)}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("sonocadx: cancelled.", file=sys.stderr)
        return 130
    return status


def _module(command: str) -> ModuleType:
    return import_module(f"{__package__}.{COMMANDS[command][0]}")


def _parser(chosen: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="sonocadx",
        usage="sonocadx [PROJECT|PACKAGE]\n       sonocadx COMMAND ...",
        description=f"Repeatability studies for breast ultrasound. With no command, the window. {NOTICE}",
    )
    if chosen not in COMMANDS:
        parser.add_argument("--version", action="version", version=f"sonocadx {version('sonocadx')}")
    subparsers = parser.add_subparsers(dest="command", metavar="COMMAND", prog="sonocadx", required=True)
    # Describing every command would add a tenth to the quickest ones.
    for name in [chosen] if chosen in COMMANDS else COMMANDS:
        summary = COMMANDS[name][1]
        # An abbreviation that works today would break when a flag is added.
        command = subparsers.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        if name == chosen:
            _module(name).add_arguments(command)
            command.add_argument("--json", action="store_true", help="print one JSON document")
    return parser
