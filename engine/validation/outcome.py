"""This module words a validation's finding and methods, and gathers its tables and figures."""

from sonocadx.engine.core.wording import count_notes, count_of
from sonocadx.engine.frozen_model.labelled import left_out_sentence
from sonocadx.engine.instability import tables as instability_words
from sonocadx.engine.instability.figures import crossing_chart, spread_chart
from sonocadx.engine.render.citations import cited_in
from sonocadx.engine.render.outcome import Outcome, Scores
from sonocadx.engine.render.probability import stated
from sonocadx.engine.repeatability.methods import outline_words
from sonocadx.engine.results.aucs import patient_notes
from sonocadx.engine.results.subgroups import with_breakdown
from sonocadx.engine.stats.patients import patient_numbers
from sonocadx.engine.study.features import IN_SAMPLE, flagged_warning
from sonocadx.engine.validation import tables
from sonocadx.engine.validation.figures import performance_chart
from sonocadx.engine.validation.json import breakdown, validation_document
from sonocadx.engine.validation.results import Validated

_FEW_RETRAININGS = (
    "The built-in model's retrainings are its few single networks. Their mean, which is its answer, is "
    "steadier than any of them, and its share of unstable decisions is not comparable with a saved model's."
)


def validation_outcome(found: Validated) -> Outcome:
    retrainings = [found.retrainings]
    patients = patient_numbers(found.data.patients)
    methods = _methods(found, clustered=patients is not None)
    outcome = Outcome(
        title=f"Validation on {found.data.name}",
        summary=_summary(found),
        methods=methods,
        tables=[
            tables.performance_table(found),
            tables.two_by_two_table(found),
            tables.category_table(found),
            instability_words.instability_table(retrainings),
            instability_words.least_stable_table(found.retrainings),
            tables.cohort_table(found),
        ],
        charts=[performance_chart(found), crossing_chart(retrainings), spread_chart(retrainings)],
        document=validation_document(found),
        simulated=found.model.simulated or found.data.simulated,
        notes=[*patient_notes(patients), *_notes(found)],
        references=cited_in(methods),
        scores=[_scores(found)],
    )
    return with_breakdown(outcome, breakdown(found) if found.by else None)


def _scores(found: Validated) -> Scores:
    data = found.data
    return Scores(
        name=found.model.title,
        cases=data.cases,
        patients=data.patients,
        malignant=found.malignant.tolist(),
        values=found.risks.tolist(),
        sigma=found.per_case.sigma.tolist(),
        threshold=found.thresholds[0],
        probabilities=True,
        variables=data.variables if data.outside else {},
    )


def _lesions(found: Validated) -> str:
    return f"{count_of(len(found.malignant), 'lesion')} ({found.malignant.sum():,} malignant)"


def _summary(found: Validated) -> str:
    overall = found.overall
    point = overall.at_sensitivity
    sentences = [
        f"{found.title}: the AUC was {tables.estimate_cell(overall.auc, 2)} in {_lesions(found)}.",
        f"At the threshold set for {stated(found.model.targets[0])} sensitivity, sensitivity was "
        f"{tables.share_cell(point.sensitivity)} and specificity {tables.share_cell(point.specificity)}.",
    ]
    if seen := int(found.in_training.sum()):
        sentences.append(
            f"This is not an external validation: {seen:,} of the lesions are in the training set, and were "
            "scored out of fold, by retrainings that had not seen them."
        )
    if reused := int(found.recalibrated_on.sum()):
        sentences.append(
            f"The model was recalibrated on {reused:,} of them, so its calibration and thresholds "
            "are in-sample."
        )
    sentences += [note for note in found.notes if note.startswith(IN_SAMPLE)]
    sentences.append(flagged_warning(found.data.left_out, len(found.data.cases)))
    sentences.append(instability_words.finding(found.retrainings))
    return " ".join(filter(None, sentences))


def _notes(found: Validated) -> list[str]:
    notes = count_notes(
        {
            "Lesions of the training set, kept and scored only by members that did not see them": int(
                found.in_training.sum()
            ),
            "Lesions with a feature outside the training range, kept": int(found.outside_range.sum()),
        }
    )
    if found.data.left_out:
        notes.append(left_out_sentence(found.data.left_out))
    if found.model.builtin:
        notes.append(_FEW_RETRAININGS)
    return [*notes, *found.notes]


def _methods(found: Validated, clustered: bool) -> str:
    patients = found.data.patient_count()
    sentences = [
        found.model.methods,
        f"The model was applied unchanged to {_lesions(found)} of {count_of(patients, 'patient')} "
        f"({found.data.name}), and its scores were stated as probabilities at a prevalence of "
        f"{stated(found.prevalence)}.",
    ]
    if found.data.outlines:
        sentences.append(f"The tested views were outlined {outline_words(found.data.outlines)}.")
    if seen := int(found.in_training.sum()):
        sentences.append(
            f"Of these lesions, {seen:,} were in the training set, and only members that had not been "
            "trained on a lesion scored it, so this is an internal validation for them."
        )
    if clustered:
        sentences.append(
            "Patients were the unit of every interval: that of Obuchowski (1997) for the AUC, that of "
            "Korn and Graubard (1998) for proportions, and sandwich variances for calibration."
        )
    else:
        sentences.append(
            "The AUC has the interval of DeLong et al. (1988), and proportions that of Clopper and "
            "Pearson (1934)."
        )
    sentences += [
        "Calibration was assessed by the intercept and slope of logistic recalibration (Cox 1958) and by the "
        "Brier score, and clinical usefulness by decision curves (Vickers and Elkin 2006).",
        instability_words.METHODS,
    ]
    return " ".join(sentences)
