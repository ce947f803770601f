"""This module gives a sweep in words, tables and JSON."""

from collections.abc import Mapping
from typing import Any

from sonocadx.engine.core.wording import count_of
from sonocadx.engine.render.json_values import left_out, nan_to_null
from sonocadx.engine.render.outcome import Outcome
from sonocadx.engine.render.probability import stated
from sonocadx.engine.render.table import UNDEFINED, TextTable, interval, number, whole
from sonocadx.engine.sample_size.figures import plan_chart
from sonocadx.engine.sample_size.results import Choice, Need, best_prevalence, lesions_needed, means
from sonocadx.engine.sample_size.settings import Scatter, Sweep
from sonocadx.engine.sample_size.validation import CALIBRATION_WIDTH, ValidationNeed, validation_need
from sonocadx.engine.stats.size_law import SizeLaw
from sonocadx.engine.study.runs import classifier_title

_VALIDATION_METHODS = (
    " The size of an external validation was set by the precision of its AUC, sensitivity and calibration, "
    "after Riley et al. (2021), with the log odds taken as normal in each class."
)
_RILEY = (
    "Riley RD, Debray TPA, Collins GS, et al. Minimum sample size for external validation of a clinical "
    "prediction model with a binary outcome. Stat Med 2021;40:4230-4251."
)
_KEYS = (*Scatter._fields, "auc_width")


def plan_outcome(sweep: Sweep) -> Outcome:
    settings, table, names = sweep.settings, sweep.table, sweep.settings.classifiers
    goal = f"a {settings.aim.words} of {settings.limit:g} or less"
    if settings.measure == "sigma":
        goal = f"a score that moves on retraining by {stated(settings.limit)} of the scores' range or less"
    validations: dict[str, ValidationNeed] = {}
    if settings.sweep == "n":
        validations = {name: validation_need(sweep, name) for name in names}
        needs = {name: lesions_needed(sweep, name) for name in names}
        title, answer_table = "Sample size", _need_table(needs, goal, len(table.cases))
        lead = f"For {goal}, judged from the {count_of(len(table.cases), 'lesion')} here:"
        said = {name: _need_words(need) for name, need in needs.items()}
        answers = {name: _need_document(need) for name, need in needs.items()}
    else:
        needs, choices = {}, {name: best_prevalence(sweep, name) for name in names}
        title, answer_table = "Training prevalence", _choice_table(choices, goal)
        own = f"{100 * table.malignant.mean():.0f} %"
        lead = f"For {goal}, from the {count_of(len(table.cases), 'lesion')} here ({own} malignant):"
        said = {name: _choice_words(choice) for name, choice in choices.items()}
        answers = {name: choice._asdict() for name, choice in choices.items()}
    rows = {name: _rows(sweep, name) for name in names}
    document: dict[str, Any] = {
        "sweep": settings.sweep,
        "measure": settings.measure,
        "target": settings.limit,
        "cases": len(table.cases),
        "iterations": settings.iterations,
        "seed": settings.seed,
        "features": list(table.names),
        "left_out": left_out(table),
        "classifiers": {
            name: {"answer": answers[name], "steps": [nan_to_null(_step_document(row)) for row in rows[name]]}
            for name in names
        },
    }
    summary = [lead, *(f"{classifier_title(name)}: {words}." for name, words in said.items())]
    tables, methods = [answer_table, _step_table(sweep, rows)], _methods(sweep)
    if validations:
        document["validation"] = nan_to_null({name: need._asdict() for name, need in validations.items()})
        tables.append(_validation_table(sweep, validations))
        summary += _validation_words(sweep, validations)
        methods += _VALIDATION_METHODS
    return Outcome(
        title=title,
        summary="\n".join(summary),
        methods=methods,
        tables=tables,
        charts=[plan_chart(sweep, needs)],
        document=document,
        simulated=table.simulated,
        notes=[*filter(None, [table.left_out_sentence()]), *sweep.notes],
        references=[_RILEY] if validations else [],
    )


def _validation_words(sweep: Sweep, needs: Mapping[str, ValidationNeed]) -> list[str]:
    sizes = [max(need.for_auc, need.for_sensitivity or 0) for need in needs.values() if need.for_auc]
    if not sizes:
        return []
    return [
        f"Validating at another hospital takes about {max(sizes):,} lesions, for intervals of the AUC and "
        f"the sensitivity that are {sweep.settings.validation_width:g} wide."
    ]


def _validation_table(sweep: Sweep, needs: Mapping[str, ValidationNeed]) -> TextTable:
    rows = []
    for name, need in needs.items():
        sizes = (
            need.for_auc,
            need.for_sensitivity,
            need.for_observed_over_expected,
            need.for_calibration_slope,
        )
        rows.append(
            [
                classifier_title(name),
                number(need.auc),
                *(whole(size) if size else UNDEFINED for size in sizes),
            ]
        )
    header = (
        "Classifier",
        "Expected AUC",
        "For the AUC",
        "For the sensitivity",
        "For observed / expected",
        "For the calibration slope",
    )
    settings, prevalence = sweep.settings, next(iter(needs.values())).prevalence
    note = (
        f"Lesions, one to a patient and {stated(prevalence)} malignant, for 95 % intervals that are "
        f"{settings.validation_width:g} wide for the AUC and for a sensitivity of "
        f"{stated(settings.sensitivity)}, and {CALIBRATION_WIDTH:g} wide for calibration. "
        "A model often does worse elsewhere, and then takes more. "
        "No size is given for an AUC near 0.5 or 1."
    )
    return TextTable("Lesions needed for an outside validation", header, rows, note)


def _range(need: Need) -> str:
    return f"{need.low:,} to {need.high:,}" if need.high else f"{need.low:,} or more"


def _need_words(need: Need) -> str:
    if need.lesions is None:
        return f"undefined, as {need.reason}"
    if need.reason:
        return f"{count_of(need.lesions, 'lesion')}; {need.reason}"
    basis = "extrapolated beyond the sizes studied" if need.extrapolated else "within the sizes studied"
    return f"about {count_of(need.lesions, 'lesion')} (95 % interval {_range(need)}), {basis}"


def _law_words(law: SizeLaw) -> str:
    return f"{law.coefficient:.3g} / √(n {'−' if law.offset >= 0 else '+'} {abs(law.offset):.0f})"


def _need_table(needs: Mapping[str, Need], goal: str, cases: int) -> TextTable:
    rows = [
        [
            classifier_title(name),
            whole(need.lesions) if need.lesions else UNDEFINED,
            UNDEFINED if need.reason else _range(need),
            ("extrapolated" if need.extrapolated else "within the sizes studied") if need.lesions else "",
            _law_words(need.law) if need.law else "none",
        ]
        for name, need in needs.items()
    ]
    note = (
        f"A figure above {cases:,} is extrapolated: it holds if the new lesions are like these and the "
        "curve goes on."
    )
    header = ("Classifier", "Lesions needed", "95 % interval", "Basis", "Curve")
    return TextTable(f"Lesions needed for {goal}", header, rows, note)


def _need_document(need: Need) -> dict[str, Any]:
    return {
        "lesions": {"value": need.lesions, "low": need.low, "high": need.high},
        "extrapolated": need.extrapolated,
        "reason": need.reason or None,
        "law": need.law and {"coefficient": need.law.coefficient, "offset": need.law.offset},
    }


def _shares(*shares: float) -> str:
    return ", ".join(f"{100 * share:g}" for share in shares) + " %"


def _choice_words(choice: Choice) -> str:
    if choice.best is None:
        return "undefined, as no study gave the measure"
    met = f"at {_shares(*choice.meeting)}" if choice.meeting else "at none of those studied"
    return f"least at a training prevalence of {_shares(choice.best)}; the target is met {met}"


def _choice_table(choices: Mapping[str, Choice], goal: str) -> TextTable:
    rows = [
        [
            classifier_title(name),
            _shares(best) if best else UNDEFINED,
            _shares(*meeting) if meeting else "none",
        ]
        for name, (best, meeting) in choices.items()
    ]
    note = "Among the prevalences studied. Nothing is extrapolated."
    return TextTable(f"Training prevalence for {goal}", ("Classifier", "Best", "Meet the target"), rows, note)


def _rows(sweep: Sweep, name: str) -> list[dict[str, Any]]:
    columns = {key: means(sweep, name, key).tolist() for key in _KEYS}
    return [
        {sweep.settings.sweep: step.at, "studies": len(step.studies[name])}
        | {key: column[place] for key, column in columns.items()}
        for place, step in enumerate(sweep.steps)
    ]


def _step_document(row: dict[str, Any]) -> dict[str, Any]:
    rest = {key: value for key, value in row.items() if key not in ("auc_low", "auc_high")}
    return rest | {"auc": {"value": row["auc"], "low": row["auc_low"], "high": row["auc_high"]}}


def _step_table(sweep: Sweep, rows: Mapping[str, list[dict[str, Any]]]) -> TextTable:
    by_size = sweep.settings.sweep == "n"
    cells = [
        [
            classifier_title(name),
            whole(row["n"]) if by_size else _shares(row["prevalence"]),
            whole(row["studies"]),
            number(row["mean_sigma"]),
            number(row["sigma"]),
            interval([row["auc"], row["auc_low"], row["auc_high"]]),
            number(row["auc_width"]),
            number(row["sensitivity_width"]),
        ]
        for name, own in rows.items()
        for row in own
    ]
    swept = "Lesions" if by_size else "Training prevalence"
    header = ("Classifier", swept, "Studies", "Mean σ", "Spread", "AUC", "AUC width", "Sensitivity width")
    whose = "all the cases" if by_size else "each study"
    note = (
        f"All measured, none extrapolated. The spread is mean σ over the output range of {whose}. "
        "A width is that of the 95 % interval; the sensitivity's is at the median threshold for "
        f"{_shares(sweep.settings.sensitivity)}. A value is undefined where no test set gave one."
    )
    return TextTable("The sweep", header, cells, note)


def _methods(sweep: Sweep) -> str:
    settings, places = sweep.settings, [step.at for step in sweep.steps]
    details = [
        ", ".join(map(classifier_title, settings.classifiers)),
        count_of(len(sweep.table.names), "input"),
        f"{settings.select} selected in each training set" if settings.select else "",
        "whole patients drawn" if settings.by_patient else "",
        f"{settings.iterations:,} iterations",
        f"seed {settings.seed}",
    ]
    study = (
        f"the bootstrap repeatability study ({'; '.join(filter(None, details))}) was run on all "
        f"{len(sweep.table.cases):,} lesions"
    )
    measures = (
        "Each study gave the mean σ, the .632+ AUC with its 95 % interval, and the width of the 95 % "
        f"interval of the sensitivity at the median threshold for {_shares(settings.sensitivity)}."
    )
    if settings.sweep != "n":
        return (
            f"To see the effect of the training prevalence, {study}, with training sets that were "
            f"{_shares(*places)} malignant. {measures}"
        )
    sizes = ", ".join(map(str, places[:-1]))
    subsets = f", and on {settings.subsets} random subsets with their prevalence at each size of {sizes}"
    return (
        f"To plan the sample size, {study}{subsets if sizes else ''}. {measures} "
        "The curve a / √(n − n₀) in the "
        f"number of lesions n was fitted to the {settings.aim.words} by least squares on logarithms, "
        f"weighted by n, and solved for {settings.limit:g}, with Fieller's 95 % interval. A size above those "
        "studied is an extrapolation."
    )
