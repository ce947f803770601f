"""The repeatability study's methods, worded from the settings of the run."""

from sonocadx.engine.core.wording import count_of, listed, some
from sonocadx.engine.render.table import TextTable
from sonocadx.engine.repeatability.results import Results
from sonocadx.engine.repeatability.tables import protocol_table, targets
from sonocadx.engine.report.blocks import Draft, Heading
from sonocadx.engine.stats.repeatability import default_block_size
from sonocadx.engine.study.marks import AUTOMATIC, Method
from sonocadx.engine.study.runs import Run, classifier_title
from sonocadx.imaging.features.sets import FEATURE_SETS, FEATURES

_OUTLINES = {
    Method.HORSCH: "automatically, by a radial-gradient method after Horsch et al. (2001)",
    Method.LEARNED: (
        "automatically, by a U-Net (Ronneberger et al. 2015), trained from ImageNet weights on simulated "
        "scans and on the BrEaST data set (Pawłowska et al. 2024), whose own lesions it has therefore seen"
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
    "logistic": "Logistic regression, on standardised inputs, was scikit-learn's (Pedregosa et al. 2011).",
    "svm": (
        "The support vector machine (SVM), on standardised inputs, was scikit-learn's with its default "
        "settings (Pedregosa et al. 2011)."
    ),
    "forest": "The random forest was scikit-learn's with its default settings (Pedregosa et al. 2011).",
}


def write_methods(draft: Draft, results: Results) -> None:
    settings = results.run.settings
    classifiers = [
        _CLASSIFIERS.get(name, f"The classifier {classifier_title(name)} was supplied by the authors.")
        for name in settings.classifiers
    ]
    fitted = (
        "Training was on views, and a case's output was the mean over its views. Higher is more suspicious."
    )
    draft.add(Heading("Inputs and classifiers"), _inputs(results.run), " ".join([*classifiers, fitted]))
    protocols, levels = draft.table(protocol_table(results)), draft.table(_levels(results))
    draft.add(Heading("Repeatability"), _resampling(results.run, str(protocols)), protocols)
    draft.add(_measures(results, str(levels)), levels)
    draft.facts |= {"bootstrap": "Methods", "targets": listed(targets(results))}


def _inputs(run: Run) -> str:
    settings, names = run.settings, run.table.names
    if run.info.source != "project":
        sentences = [f"A table supplied {count_of(len(names), 'feature')} for each view: {some(names, 20)}."]
    else:
        sentences = _image_inputs(run) if "image" in settings.inputs else []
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
    return " ".join(sentences)


def _image_inputs(run: Run) -> list[str]:
    ways = "; or ".join(_OUTLINES[Method(name)] for name in run.info.outline_methods)
    added = [FEATURES[name].title.lower() for name in FEATURE_SETS[run.settings.feature_set][4:]]
    return [
        f"Views were outlined {ways}." if ways else "This run did not record how the views were outlined.",
        *["An automatic outline started from one point: a click, or the centre of an imported mask."]
        * any(name in AUTOMATIC for name in run.info.outline_methods),
        "Four features after Horsch et al. (2002) were measured: the depth-to-width ratio, the normalised "
        "radial gradient of the margin, the autocorrelation in depth and the minimum side difference.",
        *[f"The extended set added {len(added)} more: {listed(added)}."] * bool(added),
        f"Views with colour flow or calipers were {'kept' if run.settings.keep_flagged else 'left out'}.",
    ]


def _resampling(run: Run, table: str) -> str:
    settings, share = run.settings, run.settings.training_prevalence
    subsets = any(one.n < len(run.table.cases) for one in settings.protocols)
    unit = "whole patients" if settings.by_patient else "cases"
    drawn = (
        f"In each iteration {unit} were drawn for training, with replacement and within each class, "
        + (f"at a prevalence of {100 * share:g} %." if share else "keeping the prevalence.")
        if run.resamples is None
        else "The training set of each iteration was supplied in a table."
    )
    sentences = [
        f"Repeatability was studied by the bootstrap, after Drukker et al. (2010), under "
        f"{count_of(len(settings.protocols), 'protocol')} ({table}), with seed {settings.seed}.",
        drawn,
        f"Where the sample size n was below {len(run.table.cases):,}, a fresh subset was drawn first."
        * subsets,
        "The cases not drawn were the test set, and all views of a case stayed on one side.",
        "The classifiers shared the draws." * (len(settings.classifiers) > 1),
        "The area under the ROC curve (AUC) was the Wilcoxon area with the .632+ correction (Efron and "
        "Tibshirani 1997). Intervals are the 2.5th and 97.5th percentiles over the iterations.",
    ]
    return " ".join(filter(None, sentences))


def _measures(results: Results, table: str) -> str:
    settings = results.run.settings
    block = settings.block_size or default_block_size(len(results.run.table.cases))
    chosen = listed(
        [f"{value:g} for {classifier_title(name)}" for name, value in settings.thresholds.items()]
    )
    sensitivity, specificity = targets(results)
    return (
        f"A case's repeatability was the standard deviation σ of its test outputs ({table}). It is given raw "
        "and in units of the output range r, the width of the central 95 % of the cases' mean outputs. "
        f"The profile averaged σ over blocks of {block} cases in order of mean output. "
        f"In each test set the thresholds for {sensitivity} and {specificity} were found, and their medians "
        "were then applied in every iteration. An output at or above a threshold was positive. "
        "Crossings were counted at a decision threshold "
        + (f"of {chosen}, and otherwise " if chosen else "")
        + f"set for {sensitivity}."
    )


def _levels(results: Results) -> TextTable:
    rows = [
        ("One case", "The SD σ of its test outputs, and their histogram"),
        ("All cases", "The mean, SD and histogram of σ"),
        ("By output", "σ against the mean output: the repeatability profile"),
        (f"Constant {' or '.join(targets(results))}", "The median and 95 % interval of the threshold"),
        ("Constant threshold", "The median and 95 % interval of the sensitivity and the specificity"),
    ]
    return TextTable("Table 2. Levels of the case-based analysis", ("Level", "What was measured"), rows)
