"""The flags of the commands that train or apply an ensemble."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from sonocadx.engine.commands.flags import add_jobs, add_keep_flagged, add_seed
from sonocadx.engine.study.features import SET_NAMES
from sonocadx.engine.study.frozen import FREEZABLE


def add_training(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--classifier", type=str.lower, choices=FREEZABLE, default="bnn", help="default: bnn")
    add("--set", dest="feature_set", choices=SET_NAMES, default="classic", help="default: classic")
    add("--select", type=int, metavar="K", help="each training set chooses this many features")
    add("--by-patient", action="store_true", help="draw whole patients, not lesions")
    add_keep_flagged(parser)
    add_seed(parser)
    add_jobs(parser)


def training_of(options: Namespace) -> dict[str, Any]:
    names = "classifier", "feature_set", "select", "by_patient", "keep_flagged", "seed"
    return {name: getattr(options, name) for name in names}


def add_model(parser: ArgumentParser) -> None:
    parser.add_argument("model", type=Path, metavar="MODEL.sonomodel")
    parser.add_argument(
        "--prevalence",
        type=float,
        metavar="P",
        help="at which probabilities hold (default: the training set's)",
    )
    add_jobs(parser)
