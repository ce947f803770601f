"""`sonocadx freeze` trains a model and saves it as one file."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from sonocadx.engine.cohort.filters import WHERE_HELP
from sonocadx.engine.commands.console import Output, warn, with_progress
from sonocadx.engine.commands.ensemble_flags import add_training, training_of
from sonocadx.engine.commands.flags import jobs_of
from sonocadx.engine.frozen_model.freeze import freeze_to
from sonocadx.engine.frozen_model.json import model_document
from sonocadx.engine.frozen_model.model_words import model_text, training_warnings
from sonocadx.engine.frozen_model.saved import SavedModel
from sonocadx.engine.repeatability.warmup import warm_up_for, when_compiling
from sonocadx.engine.storage.access import project_or_table
from sonocadx.engine.study.frozen import Recipe


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("source", type=Path, metavar="PROJECT|FEATURES.csv", help="the lesions to train on")
    add("--out", type=Path, required=True, metavar="MODEL.sonomodel", help="the file to write")
    add(
        "--members",
        type=int,
        default=Recipe.members,
        metavar="M",
        help="training sets (default: %(default)s)",
    )
    for measure in ("sensitivity", "specificity"):
        add(f"--{measure}", type=float, default=0.9, metavar="P", help="sets a threshold (default: 0.9)")
    add("--where", default="", metavar="FILTER", help=WHERE_HELP)
    add_training(parser)


def run(options: Namespace) -> Output:
    targets = {"sensitivity": options.sensitivity, "specificity": options.specificity}
    recipe = Recipe(members=options.members, **targets, **training_of(options))
    with when_compiling(warn), project_or_table(options.source) as source:
        warm_up_for(recipe.classifier)
        frozen = with_progress(freeze_to(options.out, source, recipe, jobs_of(options), where=options.where))
    model = SavedModel(frozen)
    warn(*training_warnings(model), *frozen.notes)
    return Output({"model": model_document(model), "notes": frozen.notes}, model_text(model))
