"""This module says in words what a model is, how well it did, and when to distrust it."""

from sonocadx.engine.core.wording import NOTICE, count_of, some
from sonocadx.engine.frozen_model.comparability import counted_methods
from sonocadx.engine.frozen_model.model import Model
from sonocadx.engine.frozen_model.opinion import at_prevalence
from sonocadx.engine.frozen_model.recalibrate import LEAST_FOR_SLOPE
from sonocadx.engine.frozen_model.recalibrated import RecalibratedModel
from sonocadx.engine.frozen_model.saved import SavedModel
from sonocadx.engine.render.probability import chance, stated
from sonocadx.engine.render.table import TextTable, percent
from sonocadx.engine.repeatability.wording import feature_set_words
from sonocadx.engine.study.features import flagged_warning
from sonocadx.engine.study.frozen import FREEZABLE, FrozenModel
from sonocadx.imaging.features.sets import FEATURES
from sonocadx.imaging.opinion.card import Accuracy

UNKNOWN_OUTLINES = "The model was trained on a table, so how its lesions were outlined is not known."
# The usual rule of ten lesions of the rarer class for each feature, with a floor for the threshold's sake.
_LESIONS_PER_FEATURE, _LEAST_LESIONS = 10, 50


def feature_words(feature: str) -> str:
    return FEATURES[feature].title.lower() if feature in FEATURES else feature


def model_title(model: Model) -> str:
    """Name a model in a few words that tell it from the others in a legend or a list."""
    title = "Built-in model"
    if isinstance(model.base, SavedModel):
        frozen = model.base.frozen
        title = f"{FREEZABLE[frozen.recipe.classifier]} on {_feature_set_words(frozen)}"
        title = title[0].upper() + title[1:]
    return f"{title}, recalibrated" if isinstance(model, RecalibratedModel) else title


def model_description(model: Model) -> str:
    """Name a model by its digest, with what it was trained on."""
    base, facts = model.base, model.base.facts
    if isinstance(base, SavedModel):
        description = str(base.frozen)
    else:
        description = (
            f"Built-in model {facts.digest}: {facts.members} networks, "
            f"trained on {facts.lesions:,} lesions ({facts.malignant:,} malignant)"
        )
    if isinstance(model, RecalibratedModel):
        site = model.recalibration
        lesions = count_of(site.lesions, "simulated lesion" if site.simulated else "lesion")
        description += f"; recalibrated on {lesions} ({site.malignant:,} malignant) as {site.digest}"
    return description


def model_methods(model: Model) -> str:
    """Describe the model, its score and its thresholds for a manuscript."""
    base = model.base.facts
    training = f"{base.lesions:,} lesions ({base.malignant:,} malignant)"
    targets = (
        f"{stated(base.targets.sensitivity)} sensitivity and {stated(base.targets.specificity)} specificity"
    )
    if isinstance(model.base, SavedModel):
        frozen = model.base.frozen
        drawn = "patient" if frozen.recipe.by_patient else "lesion"
        methods = (
            f"The model (identifier {base.digest}) was an ensemble of {base.members:,} "
            f"{FREEZABLE[frozen.recipe.classifier]}s on {_feature_set_words(frozen)}, each trained on a "
            f"bootstrap sample, drawn by {drawn}, of {training}. A member's output was its mean over a "
            "lesion's views, and the lesion's score was the members' median. The two thresholds were the "
            f"medians of those that gave {targets} on each member's out-of-bag lesions."
        )
    else:
        methods = (
            f"The model (identifier {base.digest}) was the built-in ensemble of sonocadx: {base.members} "
            f"neural networks, each trained on a part of {training} from the public BUS-BRA and BrEaST "
            "data sets. A lesion's score was the mean log odds over its views and the members. The two "
            f"thresholds were set for {targets} on cross-validated scores."
        )
    if isinstance(model, RecalibratedModel):
        site = model.recalibration
        methods += (
            f" The scores were then recalibrated by logistic regression on {site.lesions:,} local lesions "
            f"({site.malignant:,} malignant), on which the thresholds were set anew, for "
            f"{stated(site.target_sensitivity)} sensitivity and {stated(site.target_specificity)} "
            "specificity."
        )
    return methods


def accuracy_sentence(accuracy: Accuracy) -> str:
    return (
        f"On {count_of(accuracy.lesions, 'lesion')} of {accuracy.data} ({accuracy.how}): "
        f"AUC {accuracy.auc:.2f}, sensitivity {percent(accuracy.sensitivity)}, "
        f"specificity {percent(accuracy.specificity)}."
    )


def model_warnings(model: Model) -> list[str]:
    """List what is wrong with the model itself, whatever it scores."""
    warnings = []
    if isinstance(model.base, SavedModel):
        frozen, facts = model.base.frozen, model.base.facts
        features = min(frozen.recipe.select or len(frozen.table.names), len(frozen.table.names))
        needed = max(_LEAST_LESIONS, _LESIONS_PER_FEATURE * features)
        benign = facts.lesions - facts.malignant
        if min(facts.malignant, benign) < needed:
            warnings.append(
                f"This model rests on too few lesions: {facts.malignant:,} malignant and {benign:,} benign. "
                f"With {count_of(features, 'feature')} it needs at least {needed:,} of each."
            )
        if frozen.provenance.in_sample:
            warnings.append(
                "Its lesions had already trained the networks that give its features, so its accuracy is "
                "overstated and its threshold may not hold on new lesions."
            )
    if isinstance(model, RecalibratedModel):
        site = model.recalibration
        benign = site.lesions - site.malignant
        if min(site.malignant, benign) < LEAST_FOR_SLOPE:
            warnings.append(
                f"Its threshold rests on too few lesions: {site.malignant:,} malignant and {benign:,} "
                f"benign. A recalibration needs at least {LEAST_FOR_SLOPE} of each."
            )
    return warnings


def training_warnings(model: Model) -> list[str]:
    """List what whoever saved the model should know, and can still put right."""
    warnings = model_warnings(model)
    if isinstance(model.base, SavedModel):
        table = model.base.frozen.table
        warnings.append(flagged_warning(table.left_out, len(table.cases)))
    return list(filter(None, warnings))


def model_table(model: Model) -> TextTable:
    facts = model.facts
    rows = []
    if isinstance(model.base, SavedModel):
        rows += _training_rows(model.base.frozen)
    if isinstance(model, RecalibratedModel):
        site = model.recalibration
        rows.append(["Recalibrated by", str(site.stamp)])
        rows.append(["Correction", f"log-likelihood ratio × {site.slope:.2f} {site.intercept:+.2f}"])
    rows.append(["Prevalence", stated(facts.prevalence)])
    for measure, threshold in zip(facts.targets._fields, facts.thresholds, strict=True):
        title = f"Threshold for {stated(getattr(facts.targets, measure))} {measure}"
        rows.append([title, chance(at_prevalence(threshold, facts.prevalence))])
    credits = " ".join(f"{credit.removesuffix('.')}." for credit in facts.credits)
    return TextTable(model_description(model), ["Item", "Value"], rows, credits)


def model_text(model: Model) -> str:
    """Give the model's table and its measured accuracy, as a command prints them."""
    accuracy = "\n".join(map(accuracy_sentence, model.accuracy()))
    return f"{model_table(model)}\n\n{accuracy}\n\n{NOTICE}"


def _feature_set_words(frozen: FrozenModel) -> str:
    recipe, words = frozen.recipe, feature_set_words(frozen.table.names)
    return f"{recipe.select} of the {words}" if recipe.select else words


def _training_rows(frozen: FrozenModel) -> list[list[str]]:
    recipe, made = frozen.recipe, frozen.provenance
    features = some([feature_words(name) for name in frozen.table.names], 4)
    if recipe.select:
        features += f"; each training set chose {recipe.select}"
    drawn = "patients" if recipe.by_patient else "lesions"
    return [
        ["Saved by", str(made.stamp)],
        [
            "Training set",
            f"{count_of(len(frozen.table.values), 'view')}; {drawn} drawn with seed {recipe.seed}",
        ],
        [
            "Outlines",
            f"{counted_methods(made.outlines) or 'not known'}; new images get the {made.method} method",
        ],
        ["Features", features],
        ["Versions", ", ".join(f"{name} {version}" for name, version in made.versions.items())],
        ["Hash of the inputs", made.inputs_hash[:16]],
    ]
