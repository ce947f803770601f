"""This module words a run's methods for a manuscript, from its settings."""

from collections.abc import Iterable

from sonocadx.engine.core.wording import count_of, listed, some
from sonocadx.engine.instability import tables as instability
from sonocadx.engine.render.citations import cited_in
from sonocadx.engine.repeatability import subgroups
from sonocadx.engine.repeatability.checks import SHRANK
from sonocadx.engine.repeatability.results import Results
from sonocadx.engine.repeatability.tables import targets
from sonocadx.engine.results.subgroups import subgroup_methods
from sonocadx.engine.stats.repeatability import default_block_size
from sonocadx.engine.study.marks import AUTOMATIC, Method
from sonocadx.engine.study.runs import PREDICTIONS, PROJECT, Run, classifier_title
from sonocadx.imaging.features.sets import FEATURE_SETS, FEATURES

_OUTLINES = {
    Method.HORSCH: "automatically, by a radial-gradient method after Horsch et al. (2001)",
    Method.LEARNED: (
        "automatically, by the U-Nets (Ronneberger et al. 2015) of sonocadx, which had been trained on the "
        "outlines of simulated and public scans"
    ),
    Method.HAND: "by hand",
    Method.REFERENCE: "by the masks that were imported with them",
}
_CLASSIFIERS = {
    "lda": (
        "Linear discriminant analysis (LDA; Fisher 1936) pooled the covariance of the two classes, and gave "
        "the log-likelihood ratio."
    ),
    "bnn": (
        "The Bayesian neural network (BNN) had five hidden units and a Gaussian prior on its weights, whose "
        "precision was set by the evidence (MacKay 1992). It started from new random weights in each "
        "iteration, and gave a probability at the training prevalence."
    ),
    "ridge": (
        "Ridge logistic regression standardised the inputs in each training set, and had a fixed penalty "
        "of a quarter of their number."
    ),
    "logistic": "Logistic regression, on standardised inputs, was scikit-learn's (Pedregosa et al. 2011).",
    "svm": (
        "The support vector machine (SVM), on standardised inputs, was scikit-learn's with its default "
        "settings (Pedregosa et al. 2011)."
    ),
    "forest": "The random forest was scikit-learn's with its default settings (Pedregosa et al. 2011).",
}
_REFERENCES = {
    "Riley and Collins (2023)": instability.REFERENCE,
    "Ledoit and Wolf (2004)": (
        "Ledoit O, Wolf M. A well-conditioned estimator for large-dimensional covariance matrices. "
        "J Multivar Anal 2004;88:365–411."
    ),
}


def methods(results: Results) -> str:
    run = results.run
    parts = [inputs_and_classifiers(run), resampling(run), measures(results)]
    if run.settings.where:
        parts.insert(0, f"The analysis was limited to the lesions with {run.settings.where}.")
    if run.grouping:
        parts.append(f"{subgroup_methods(run.settings.by)} {subgroups.METHODS}")
    return "\n\n".join(parts)


def references(text: str) -> list[str]:
    """Give in full the works that the methods cite."""
    own = [reference for citation, reference in _REFERENCES.items() if citation in text]
    return [*cited_in(text), *own]


def inputs_and_classifiers(run: Run) -> str:
    if run.info.source == PREDICTIONS:
        return "The authors retrained their own model, and supplied its scores. A case's views were averaged."
    sentences = _inputs(run)
    for name in run.settings.classifiers:
        if run.is_stock(name):
            sentences.append(_CLASSIFIERS[name])
        else:
            sentences.append(
                f"The classifier {name} ({run.info.estimators[name]}) was supplied by the authors, and was "
                "fitted afresh in each iteration."
            )
    if any(note.startswith(SHRANK) for note in run.info.notes):
        sentences.append(
            "Where the features were too many for the lesions, LDA shrank their correlations by the rule of "
            "Ledoit and Wolf (2004), within each training set."
        )
    sentences.append(
        "Training was on views, and a case's output was the mean over its views. Higher is more suspicious."
    )
    return " ".join(sentences)


def _inputs(run: Run) -> list[str]:
    settings, names, sentences = run.settings, run.table.names, []
    if run.info.source != PROJECT:
        sentences.append(
            f"A table supplied {count_of(len(names), 'feature')} for each view: {some(names, 8)}."
        )
    else:
        if "image" in settings.inputs:
            sentences += _image_inputs(run)
        if "descriptors" in settings.inputs:
            sentences.append("Each descriptor's term entered as the share of readings that chose it.")
        if "age" in settings.inputs:
            sentences.append("Age was an input; where it was not known, the median stood in.")
    if settings.select:
        sentences.append(
            f"In each iteration, {settings.select} of the {len(names)} inputs were chosen from the training "
            "set alone, by forward stepwise selection on Wilks' lambda."
        )
    else:
        sentences.append("There was no feature selection.")
    return sentences


def outline_words(names: Iterable[str]) -> str:
    """Say how views were outlined, in the words that follow "outlined"."""
    return "; or ".join(_OUTLINES[Method(name)] for name in names)


def _image_inputs(run: Run) -> list[str]:
    settings, ways = run.settings, outline_words(run.info.outline_methods)
    sentences = [
        f"Views were outlined {ways}." if ways else "This run did not record how the views were outlined."
    ]
    if any(name in AUTOMATIC for name in run.info.outline_methods):
        sentences.append(
            "An automatic outline started from one point: a click, or the centre of an imported mask."
        )
    if settings.feature_set in ("classic", "extended"):
        sentences.append(
            "Four features after Horsch et al. (2002) were measured: the depth-to-width ratio, the "
            "normalised radial gradient of the margin, the autocorrelation in depth and the minimum side "
            "difference."
        )
        if added := [FEATURES[name].title.lower() for name in FEATURE_SETS[settings.feature_set][4:]]:
            sentences.append(f"The extended set added {len(added)} more: {listed(added)}.")
    else:
        sentences.append("The features were those learned by the built-in network, which was not retrained.")
    kept = "kept" if settings.keep_flagged else "left out"
    sentences.append(f"Views that the software flagged for colour flow or calipers were {kept}.")
    return sentences


def resampling(run: Run) -> str:
    settings, cases = run.settings, len(run.table.cases)
    percentiles = "Intervals are the 2.5th and 97.5th percentiles over the iterations."
    if run.info.source == PREDICTIONS:
        return (
            f"There were {settings.protocols[0].iterations:,} retrainings, and a case was ignored in any "
            f"that had been trained on it. The AUC was the mean of their Wilcoxon areas. {percentiles}"
        )
    protocols = listed([f"{n:,} cases {iterations:,} times" for n, iterations in settings.protocols])
    sentences = [
        f"Repeatability was studied by the bootstrap, after Drukker et al. (2010), resampling {protocols}, "
        f"with seed {settings.seed}."
    ]
    if run.resamples is None:
        unit, share = "whole patients" if settings.by_patient else "cases", settings.training_prevalence
        prevalence = f"at a prevalence of {100 * share:g} %" if share else "keeping the prevalence"
        sentences.append(
            f"In each iteration {unit} were drawn for training, with replacement and within each class, "
            f"{prevalence}."
        )
    else:
        sentences.append("The training set of each iteration was supplied in a table.")
    if min(settings.protocols).n < cases:
        sentences.append(f"Where the sample size n was below {cases:,}, a fresh subset was drawn first.")
    sentences.append("The cases not drawn were the test set, and all views of a case stayed on one side.")
    if len(settings.classifiers) > 1:
        sentences.append("The classifiers shared the draws.")
    sentences.append(
        "The area under the ROC curve (AUC) was the Wilcoxon area with the .632+ correction (Efron and "
        f"Tibshirani 1997). {percentiles} That of the .632+ AUC cannot fall below 0.5, so the plain test "
        "AUC's is given beside it."
    )
    return " ".join(sentences)


def measures(results: Results) -> str:
    run, settings = results.run, results.run.settings
    block = settings.block_size or default_block_size(len(run.table.cases))
    sensitivity, specificity = targets(results)
    typed = [f"{value:g} for {classifier_title(name)}" for name, value in settings.thresholds.items()]
    decision = [listed(typed)] if typed else []
    if len(typed) < len(settings.classifiers):
        decision.append(f"set for {sensitivity}")
    sentences = [
        instability.METHODS,
        f"The decision threshold was {', and otherwise '.join(decision)}.",
        f"In each test set the thresholds for {sensitivity} and {specificity} were found, and their medians "
        "were then applied in every iteration. An output at or above a threshold was positive.",
        "σ is also given in units of the output range r, the width of the central 95 % of the cases' mean "
        f"outputs, and averaged over blocks of {block} cases in order of mean output.",
    ]
    if "lda" in settings.classifiers and run.is_stock("lda"):
        sentences.append("LDA's likelihood ratios were turned into risks at the training prevalence.")
    return " ".join(sentences)
