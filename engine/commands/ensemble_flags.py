"""The commands that train or apply a model share these flags."""

from argparse import ArgumentParser, Namespace
from typing import Any

from sonocadx.engine.commands.flags import add_jobs, add_keep_flagged, add_seed
from sonocadx.engine.study.features import SET_NAMES
from sonocadx.engine.study.frozen import FREEZABLE


def add_training(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--classifier",
        type=str.lower,
        choices=FREEZABLE,
        default="bnn",
        help="a neural network or a linear discriminant (default: bnn)",
    )
    add(
        "--set",
        dest="feature_set",
        choices=SET_NAMES,
        default="classic",
        help="which image features (default: classic)",
    )
    add("--select", type=int, metavar="K", help="each training set chooses this many features")
    add("--by-patient", action="store_true", help="draw whole patients, not lesions")
    add_keep_flagged(parser)
    add_seed(parser)
    add_jobs(parser)


def training_of(options: Namespace) -> dict[str, Any]:
    names = "classifier", "feature_set", "select", "by_patient", "keep_flagged", "seed"
    return {name: getattr(options, name) for name in names}


def add_model(parser: ArgumentParser) -> None:
    parser.add_argument(
        "model", metavar="builtin|MODEL.sonomodel", help="the model that comes with sonocadx, or a saved one"
    )
    add_jobs(parser)


def add_prevalence(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--prevalence",
        type=float,
        metavar="P",
        help="the share of cancers at which probabilities and categories hold (default: the model's)",
    )
