"""This module sets several repeatability runs side by side, from their JSON keys and figures."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from sonocadx.engine.core.wording import count_of
from sonocadx.engine.instability.figures import CROSSING_TITLE
from sonocadx.engine.render.chart import Chart
from sonocadx.engine.render.outcome import Outcome, Scores
from sonocadx.engine.render.table import TextTable, interval, percent, percent_interval, whole
from sonocadx.engine.repeatability.wording import feature_set_words
from sonocadx.engine.results.labels import labels_of, within_sentence
from sonocadx.engine.stats.instability import UNSTABLE_CROSSING
from sonocadx.engine.stats.measure import Measure
from sonocadx.engine.study.frozen import FREEZABLE
from sonocadx.engine.study.runs import classifier_title


class _Model(NamedTuple):
    label: str
    lesions: int
    retrainings: int
    auc: Measure
    test_auc: Measure
    unstable_share: Measure
    mean_sigma: Measure


def model_label(outcome: Outcome, scores: Scores) -> str:
    """Name a classifier with its features, in the words that a saved model has for them."""
    if "instability" not in outcome.document:  # The scores were made elsewhere.
        return scores.name
    saved = {classifier_title(name): words for name, words in FREEZABLE.items()}
    title = saved.get(scores.name, scores.name)
    return f"{title[0].upper()}{title[1:]} on {feature_set_words(outcome.document['features'])}"


def runs_together(outcomes: Mapping[str, Outcome]) -> Outcome:
    own = [(name, model_label(run, scores)) for name, run in outcomes.items() for scores in run.scores]
    labels, models, panels = iter(labels_of(own)), list[_Model](), []
    for outcome in outcomes.values():
        found = list(_models(outcome.document, labels))
        crossings = next(chart for chart in outcome.charts if chart.title == CROSSING_TITLE)
        shown = zip(crossings.panels, found, strict=True)
        panels += [panel._replace(title=model.label) for panel, model in shown]
        models += found
    return Outcome(
        title="Repeatability",
        summary=_finding(models),
        methods="",
        tables=[_table(models)],
        charts=[Chart(CROSSING_TITLE, crossings.caption, panels)],
        document={},
        simulated=any(outcome.simulated for outcome in outcomes.values()),
    )


def _models(document: Mapping[str, Any], labels: Iterator[str]) -> Iterator[_Model]:
    main = max(document["protocols"], key=lambda protocol: (protocol["n"], protocol["iterations"]))
    for name, found in main["classifiers"].items():
        instability = document["instability"][name] if "instability" in document else document
        yield _Model(
            label=next(labels),
            lesions=main["n"],
            retrainings=main["iterations"],
            auc=Measure.from_json(found["auc"]),
            test_auc=Measure.from_json(found["test_auc_interval"]),
            unstable_share=Measure.from_json(instability["intervals"]["unstable_share"]),
            mean_sigma=Measure.from_json(instability["mean_sigma"]),
        )


def _finding(models: list[_Model]) -> str:
    sizes = {model.lesions for model in models}
    lesions = f"the {count_of(min(sizes), 'lesion')}" if len(sizes) == 1 else "the lesions"
    each = [
        f"{percent_interval(model.unstable_share)} with {within_sentence(model.label)}, whose AUC was "
        f"{interval(model.auc, 2)}"
        for model in models
    ]
    return f"Of {lesions}, retraining changed the decision for {'; '.join(each[:-1])}; and {each[-1]}."


def _table(models: list[_Model]) -> TextTable:
    header = ["Model", "n", "I", ".632+ AUC", "Test AUC", "Unstable decisions", "Mean σ"]
    rows = [
        [
            model.label,
            whole(model.lesions),
            whole(model.retrainings),
            interval(model.auc),
            interval(model.test_auc),
            percent_interval(model.unstable_share),
            interval(model.mean_sigma),
        ]
        for model in models
    ]
    note = (
        "Each model was retrained I times on n lesions. An AUC is the mean over the retrainings, with the "
        "range of 95 % of them; only the plain test AUC is a test against chance. A lesion's decision is "
        f"unstable if over {percent(UNSTABLE_CROSSING)} of the retrainings reverse it, and σ is the SD of "
        "its risks, or of its scores where they are not risks. These two have 95 % intervals from resampling "
        "patients."
    )
    return TextTable("Accuracy and repeatability of each model", header, rows, note)
