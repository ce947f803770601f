"""Who and what was studied: the cohort table."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sonocadx.engine.core.arrays import Flags
from sonocadx.engine.core.wording import count_of
from sonocadx.engine.render.table import TextTable, interval, number, p_value, percent
from sonocadx.engine.stats.repeatability import defined, mean_and_sd
from sonocadx.engine.stats.welch import MeanTest, welch_test
from sonocadx.engine.study.answers import Answers
from sonocadx.engine.study.records import Pathology, Truth
from sonocadx.engine.tables.pathology import OLDEST_KEPT


class Cohort(NamedTuple):
    table: TextTable
    rows: list[Flags]
    """The lesions that each row counts."""
    columns: list[Flags]
    """Likewise for each column, the row titles included."""


def age_test(truth: Sequence[Truth]) -> MeanTest:
    """Malignant minus benign."""
    ages = (
        defined(np.array([one.age for one in truth if one.pathology is kind], float))
        for kind in (Pathology.MALIGNANT, Pathology.BENIGN)
    )
    return welch_test(*ages)


def cohort(answers: Answers) -> Cohort:
    """Of the lesions that were read."""
    patients = [answers.source.patients.get(case, "") for case in answers.cases]
    return cohort_of(answers.truth, patients, [answers.source.views.get(case, 0) for case in answers.cases])


def cohort_of(truth: Sequence[Truth], patient_of: Sequence[str], views_of: Sequence[int]) -> Cohort:
    every, pathology = np.ones(len(truth), bool), np.array([one.pathology.value for one in truth])
    benign, malignant = pathology == Pathology.BENIGN.value, pathology == Pathology.MALIGNANT.value
    classes = {"All": every, "Benign": benign, "Malignant": malignant, "Not known": ~(benign | malignant)}
    classes = {title: members for title, members in classes.items() if members.any()}
    patients, views, age = (
        np.array(patient_of),
        np.array(views_of),
        np.array([one.age for one in truth], float),
    )
    aged = ~np.isnan(age)

    def shares(chosen: Flags) -> list[str]:
        counts = (((chosen & one).sum(), one.sum()) for one in classes.values())
        return [f"{count} ({percent(count / total)})" for count, total in counts]

    ages = (mean_and_sd(age[one]) for one in classes.values())
    lines = [
        ("Lesions", every, [str(one.sum()) for one in classes.values()]),
        ("Patients", patients != "", [str(len(set(patients[one]) - {""})) for one in classes.values()]),
        ("Views", views > 0, [str(views[one].sum()) for one in classes.values()]),
        ("Age known", aged, shares(aged)),
        ("Age, mean ± SD", aged, [number(mean, 1) + f" ± {sd:.1f}" * (sd >= 0) for mean, sd in ages]),
    ]
    for field in ("verification", "histology"):
        texts = np.array([getattr(one, field) for one in truth])
        for text, _ in Counter(texts.tolist()).most_common() if any(texts) else ():
            lines.append(
                (f"{field.capitalize()}: {text or 'not given'}", texts == text, shares(texts == text))
            )
    lines = [line for line in lines if line[1].any()]
    rows = [[title, *cells] for title, _, cells in lines]
    table = TextTable("The cohort", ["", *classes], rows, _note(truth, int((patients == "").sum())))
    return Cohort(table, [chosen for _, chosen, _ in lines], [every, *classes.values()])


def _note(truth: Sequence[Truth], without_patient: int) -> str:
    test = age_test(truth)
    parts = [
        f"Welch's test of age is undefined: {test.difference.reason}."
        if test.difference.reason
        else f"Age by lesion, malignant minus benign: {interval(test.difference[:3], 1)} years; "
        f"Welch's t = {test.t:.2f}, df = {test.df:.1f}, p {p_value(test.p, '= ')}."
    ]
    if max(one.age or 0 for one in truth) == OLDEST_KEPT:
        parts.append(f"A project stores greater ages as {OLDEST_KEPT}.")
    if without_patient:
        parts.append(f"No patient is named for {count_of(without_patient, 'lesion')}.")
    return " ".join(parts)
