"""`repeatability` and `plan` share these flags."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from sonocadx.engine.commands.flags import add_jobs, add_keep_flagged, add_seed, keywords
from sonocadx.engine.core.errors import InputError
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.features import INPUTS, SET_NAMES
from sonocadx.engine.study.runs import CLASSIFIERS, DEFAULT_CLASSIFIERS


def add_study_flags(parser: ArgumentParser) -> None:
    add, usual = parser.add_argument, ",".join(DEFAULT_CLASSIFIERS)
    add("source", type=Path, metavar="PROJECT|FEATURES.csv")
    add("--classifiers", default=usual, metavar=usual, help=f"of {', '.join(CLASSIFIERS)} (default: {usual})")
    add("--set", choices=SET_NAMES, help="a project's image features (default: classic, the paper's four)")
    add("--inputs", metavar=",".join(INPUTS), help="what a project gives the classifiers (default: image)")
    add("--select", type=int, metavar="K", help="keep K features, chosen afresh in each training set")
    add("--by-patient", action="store_true", help="draw whole patients, not lesions")
    add("--sensitivity", type=float, default=0.9, metavar="P", help="the target sensitivity (default: 0.9)")
    add_keep_flagged(parser)
    add_seed(parser)
    add_jobs(parser)
    add("--scheduler", metavar="ADDRESS", help="do the work on this Dask cluster, such as tcp://name:8786")


def study_fields(options: Namespace, source: Project | Path) -> dict[str, Any]:
    """Give the fields that both commands' settings have."""
    table = source if isinstance(source, Path) else getattr(options, "features", "")
    if table and (options.set or options.inputs is not None):
        raise InputError(f"{table}: a table brings its own features. Leave out --set and --inputs.")
    if options.scheduler is not None and not options.scheduler.strip():
        raise InputError("--scheduler is empty. Give an address, or leave it out to work on this machine.")
    return {
        "classifiers": keywords(options.classifiers),
        "feature_set": options.set or SET_NAMES[0],
        "inputs": INPUTS[:1] if options.inputs is None else keywords(options.inputs),
        "select": options.select,
        "by_patient": options.by_patient,
        "sensitivity": options.sensitivity,
        "keep_flagged": options.keep_flagged,
        "seed": options.seed,
    }
