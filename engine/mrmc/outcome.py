"""This words the comparison of two modalities, for people and as JSON."""

from math import isfinite
from typing import Any

from sonocadx.engine.core.arrays import Flags
from sonocadx.engine.core.wording import count_of
from sonocadx.engine.mrmc import tables
from sonocadx.engine.mrmc.run import DecisionResults, MrmcStudy
from sonocadx.engine.mrmc.scores import Crossed
from sonocadx.engine.render.citations import cited_in
from sonocadx.engine.render.json_values import nan_to_null
from sonocadx.engine.render.outcome import Outcome
from sonocadx.engine.render.table import interval, number, p_value
from sonocadx.engine.results.aucs import patient_notes, scores_of
from sonocadx.engine.results.subgroups import Breakdown, Subgroup, with_breakdown
from sonocadx.engine.stats.measure import Measure
from sonocadx.engine.stats.mrmc import Mrmc


def mrmc_outcome(study: MrmcStudy) -> Outcome:
    design, crossed = study.design, study.design.crossed
    shown, document = [tables.auc_table(study)], _document(crossed, crossed.malignant, study.aucs)
    if design.decisions and study.decisions:
        shown.append(tables.decision_table(study, design.decisions, study.decisions))
        shown.append(tables.accuracy_table(study, design.decisions, study.decisions))
        document["decisions"] = {"rule": design.decisions.rule, **_decision_document(study.decisions)}
        for reader, changed in zip(document["readers"], study.decisions.of_readers, strict=True):
            reader["decisions"] = changed._asdict()
    methods = _methods(study)
    outcome = Outcome(
        title="Two modalities over readers and cases"
        if design.interval_shown is None
        else "Aided against unaided reading",
        summary=_summary(study),
        methods=methods,
        tables=shown,
        charts=[tables.accuracy_chart(study)],
        document=nan_to_null(document),
        simulated=design.simulated,
        notes=[*crossed.notes, *patient_notes(design.patients)],
        references=cited_in(methods),
        scores=[
            scores_of(f"{reader}, {modality}", scores, crossed.cases, crossed.malignant, design.patients)
            for modality, of_readers in zip(crossed.modalities, design.scores, strict=True)
            for reader, scores in zip(crossed.readers, of_readers, strict=True)
        ],
        main_tables=min(len(shown), 2),
    )
    return with_breakdown(outcome, _breakdown(study))


def _size(crossed: Crossed) -> str:
    cases = f"{count_of(len(crossed.cases), 'case')} ({crossed.malignant.sum()} malignant)"
    return f"{count_of(len(crossed.readers), 'reader')} and {cases}"


def _summary(study: MrmcStudy) -> str:
    crossed, found = study.design.crossed, study.aucs
    manners = [f"for “{name}”" for name in crossed.modalities]
    if study.design.interval_shown is not None:  # These are a project's aided and unaided answers.
        manners = ["with the computer's opinion", "without it"]
    means = " and ".join(
        f"{number(mean.value)} {manner}" for manner, mean in zip(manners, found.modalities, strict=True)
    )
    test = f"p is undefined: {found.reason}" if found.reason else f"p {p_value(found.p, '= ')}"
    summary = (
        f"Over {_size(crossed)}, the readers' mean AUC is {means}. The difference is "
        f"{interval(found.difference)}; {test}."
    )
    if study.decisions:
        total = study.decisions.total
        summary += (
            f" Of the decisions, {total.better:,} changed for the better and {total.worse:,} for the worse."
        )
    return summary


def _methods(study: MrmcStudy) -> str:
    design, sentences = study.design, []
    first, second = design.crossed.modalities
    if design.interval_shown is not None:
        sentences.append(
            "Each reader gave a likelihood of malignancy, which was then locked, saw the computer's output "
            f"{'with' if design.interval_shown else 'without'} its repeatability "
            "interval, and answered again."
        )
    sentences.append(
        f"The empirical AUCs of “{first}” and “{second}” were compared over {_size(design.crossed)} by the "
        "method of Obuchowski and Rockette (1995), with readers and cases both random, "
        "jackknife covariances and "
        "the degrees of freedom of Hillis (2007)."
    )
    if design.patients is not None:
        sentences.append(
            "As some patients had several lesions, the jackknife left out one patient at a time."
        )
    if design.decisions:
        sentences.append(
            f"A decision counted as positive at {design.decisions.rule}; sensitivity and specificity were "
            "compared by the same method."
        )
    return " ".join(sentences)


def _document(crossed: Crossed, malignant: Flags, found: Mrmc) -> dict[str, Any]:
    return {
        "difference": found.difference.as_json(),
        "f": found.f,
        "df": found.df if isfinite(found.df) else None,
        "p": found.p,
        **({"reason": found.reason} if found.reason else {}),
        "cases": len(malignant),
        "malignant": int(malignant.sum()),
        "modalities": [
            {"modality": name, "auc": auc.as_json()}
            for name, auc in zip(crossed.modalities, found.modalities, strict=True)
        ],
        "readers": [
            {"reader": name, "auc": aucs}
            for name, aucs in zip(crossed.readers, found.aucs.T.tolist(), strict=True)
        ],
    }


def _decision_document(found: DecisionResults) -> dict[str, Any]:
    document: dict[str, Any] = {
        "better": found.total.better,
        "worse": found.total.worse,
        **found.total._asdict(),
    }
    for name, shares in (("sensitivity", found.sensitivity), ("specificity", found.specificity)):
        before, after = shares.means
        document[name] = {
            "before": before.as_json(),
            "after": after.as_json(),
            "gain": shares.gain.estimate.as_json(),
            "p": shares.gain.p,
        }
    return document


def _breakdown(study: MrmcStudy) -> Breakdown | None:
    crossed = study.design.crossed

    def measures(found: Mrmc) -> dict[str, Measure]:
        means = {
            f"AUC, {name}": mean for name, mean in zip(crossed.modalities, found.modalities, strict=True)
        }
        return {"ΔAUC": found.difference, **means}

    subgroups = [
        Subgroup(
            level, len(malignant), int(malignant.sum()), measures(found), _document(crossed, malignant, found)
        )
        for level, (malignant, found) in study.subgroups.items()
    ]
    return Breakdown(study.variable, subgroups, measures(study.aucs)) if study.variable else None
