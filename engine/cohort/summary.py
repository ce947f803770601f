"""This module builds the cohort table, which says who and what was studied: by pathology, or by site."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import zip_longest
from statistics import fmean
from typing import NamedTuple

import numpy as np

from sonocadx.engine.cohort.confounding import confounding_warnings
from sonocadx.engine.cohort.levels import MISSING, MOST_LEVELS, levels
from sonocadx.engine.cohort.selection import select
from sonocadx.engine.cohort.variables import (
    BIRADS,
    PATHOLOGY,
    SCANNER,
    SITE,
    SIZE,
    Variable,
    spelled_alike,
    variable,
)
from sonocadx.engine.core.arrays import Flags, Floats
from sonocadx.engine.core.errors import InputError
from sonocadx.engine.core.wording import SIMULATED, count_of, listed
from sonocadx.engine.render.table import (
    UNDEFINED,
    Estimated,
    Number,
    TextTable,
    count_and_share,
    interval,
    number,
    p_value,
    whole,
)
from sonocadx.engine.stats.repeatability import defined, mean_and_sd
from sonocadx.engine.stats.welch import MeanTest, welch_test
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.answers import Answers
from sonocadx.engine.study.records import Pathology, Truth
from sonocadx.imaging.io.identity import OLDEST_KEPT

_MOST_DIAGNOSES = 10
Columns = Mapping[str, Flags]
"""A column's title leads to the lesions that it counts."""


class Cohort(NamedTuple):
    table: TextTable
    rows: list[Flags]
    """These are the lesions that each row counts."""
    columns: list[Flags]
    """These are the lesions that each column counts, the row titles included."""


class _Line(NamedTuple):
    title: str
    counted: Flags
    cells: Sequence[str]


def age_test(truth: Sequence[Truth], patients: Sequence[str] = ()) -> MeanTest:
    """Test the mean age of malignant lesions minus that of benign ones. A patient counts once in each."""
    ages: dict[Pathology, dict[str | int, list[float]]] = {Pathology.MALIGNANT: {}, Pathology.BENIGN: {}}
    for lesion, (known, patient) in enumerate(zip_longest(truth, patients)):
        if known.pathology in ages and known.age is not None:
            ages[known.pathology].setdefault(patient or lesion, []).append(known.age)
    return welch_test(*(np.array(list(map(fmean, of_class.values()))) for of_class in ages.values()))


def cohort(answers: Answers) -> Cohort:
    """Describe the lesions that were read."""
    patients = [answers.source.patients.get(case, "") for case in answers.cases]
    return cohort_of(answers.truth, patients, [answers.source.views.get(case, 0) for case in answers.cases])


def cohort_of(truth: Sequence[Truth], patients: Sequence[str], views: Sequence[int]) -> Cohort:
    """Describe lesions in a column for each pathology."""
    every = np.ones(len(truth), bool)
    columns = {
        title: members for title, members in {"All": every, **_classes(truth)}.items() if members.any()
    }
    lines = [*_counts(columns, patients, views), *_ages(columns, truth), *_diagnoses(columns, truth)]
    lines = [line for line in lines if line.counted.any()]
    table = _table("The cohort", columns, lines, _note(truth, patients))
    return Cohort(table, [line.counted for line in lines], [every, *columns.values()])


def project_cohort(project: Project, where: str = "", by: str = "") -> TextTable:
    """Describe the lesions that analyses take, in a column for each site or for each level of `by`.

    With fewer than two sites, the columns are the pathologies. The note credits each column's source.
    """
    study, selection = project.study, select(project, where)
    names = [name for name in selection.lesions if project.truth_of(name).pathology is not Pathology.NORMAL]
    if not names:
        raise InputError(" ".join([f"{project.path}: there is no lesion to describe.", *selection.notes]))
    truth, patients = list(map(project.truth_of, names)), [study.lesions[name].patient for name in names]
    divider = variable(project, by or SITE)
    groups = {
        f"{divider.title} {level.name}" if level.missing or level.name == "All" else level.name: level.members
        for level in levels(divider, names)
    }
    divided = divider.name != PATHOLOGY and (bool(by) or len(groups) > 1)
    columns = {"All": np.ones(len(names), bool), **(groups if divided else _classes(truth))}
    columns = {title: members for title, members in columns.items() if members.any()}
    lines = list(_counts(columns, patients, [len(study.views_of[name]) for name in names]))
    if divided:
        lines += [
            _share(columns, f"Pathology: {kind.lower()}", among) for kind, among in _classes(truth).items()
        ]
    lines += _ages(columns, truth)
    lines.append(_sizes(columns, variable(project, SIZE), names))
    for name in (BIRADS, SCANNER):
        lines += _levels(columns, variable(project, name), names)
    lines += _diagnoses(columns, truth, _MOST_DIAGNOSES)
    notes = [_note(truth, patients), *selection.notes]
    if normal := len(selection.lesions) - len(names):
        notes.append(f"Not counted: {count_of(normal, 'normal case')}.")
    notes += [*confounding_warnings(project, names), *_credits(project, names, groups if divided else {})]
    title = f"The cohort. {SIMULATED}" if study.simulated else "The cohort"
    return _table(title, columns, [line for line in lines if line.counted.any()], " ".join(notes))


def _table(title: str, columns: Columns, lines: Sequence[_Line], note: str) -> TextTable:
    return TextTable(title, ["", *columns], [[line.title, *line.cells] for line in lines], note)


def _classes(truth: Sequence[Truth]) -> dict[str, Flags]:
    pathology = np.array([known.pathology.value for known in truth])
    benign, malignant = pathology == Pathology.BENIGN.value, pathology == Pathology.MALIGNANT.value
    return {"Benign": benign, "Malignant": malignant, "Not known": ~(benign | malignant)}


def _counts(columns: Columns, patient_of: Sequence[str], views_of: Sequence[int]) -> Iterator[_Line]:
    patients, views, groups = np.array(patient_of), np.array(views_of), columns.values()
    named = [len(set(patients[group]) - {""}) for group in groups]
    yield _Line("Lesions", np.ones(len(views), bool), [whole(group.sum()) for group in groups])
    yield _Line("Patients", patients != "", [whole(count) if count else MISSING for count in named])
    yield _Line("Views", views > 0, [whole(views[group].sum()) for group in groups])


def _share(columns: Columns, title: str, counted: Flags) -> _Line:
    return _Line(title, counted, [count_and_share(counted, group) for group in columns.values()])


def _ages(columns: Columns, truth: Sequence[Truth]) -> Iterator[_Line]:
    def cell(ages: Floats) -> Number:
        mean, sd = mean_and_sd(ages)
        return Number(f"{number(mean, 1)} ± {sd:.1f}", mean) if sd >= 0 else number(mean, 1)

    ages = np.array([known.age for known in truth], float)
    yield _share(columns, "Age known", ~np.isnan(ages))
    yield _Line("Age, mean ± SD", ~np.isnan(ages), [cell(ages[group]) for group in columns.values()])


def _sizes(columns: Columns, size: Variable, names: Sequence[str]) -> _Line:
    def cell(sizes: Floats) -> Estimated:
        return (
            interval(np.percentile(sizes, [50, 25, 75]).tolist(), 1) if len(sizes) else Estimated(UNDEFINED)
        )

    sizes = np.array([size.values.get(name) for name in names], float)
    cells = [cell(defined(sizes[group])) for group in columns.values()]
    return _Line("Size in mm, median (quartiles)", ~np.isnan(sizes), cells)


def _levels(columns: Columns, described: Variable, names: Sequence[str]) -> list[_Line]:
    found = levels(described, names) if len(set(described.values.values())) <= MOST_LEVELS else []
    if [level.name for level in found] == [MISSING]:
        return []
    return [_share(columns, f"{described.title}: {level.name}", level.members) for level in found]


def _diagnoses(columns: Columns, truth: Sequence[Truth], most: int | None = None) -> Iterator[_Line]:
    """Count the commonest entries, and any beyond the `most` together."""
    for field in ("verification", "histology"):
        texts = np.array(spelled_alike([getattr(known, field) for known in truth]))
        if any(texts):
            common = [text for text, _ in Counter(texts.tolist()).most_common(most)]
            for text in common:
                yield _share(columns, f"{field.capitalize()}: {text or 'not given'}", texts == text)
            yield _share(columns, f"{field.capitalize()}: all others", ~np.isin(texts, common))


def _credits(project: Project, names: Sequence[str], groups: Columns) -> Iterator[str]:
    due = {
        title: project.study.credits_of(np.array(names)[group].tolist()) for title, group in groups.items()
    }
    for credit in project.study.credits_of(names):
        titles = [title for title in groups if credit in due[title]]
        yield f"Source of {listed(titles)}: {credit}." if len(titles) < len(groups) else f"Source: {credit}."


def _note(truth: Sequence[Truth], patients: Sequence[str]) -> str:
    test = age_test(truth, patients)
    parts = [
        f"Welch's test of age is undefined: {test.difference.reason}."
        if test.difference.reason
        else f"Age by patient, malignant minus benign: {interval(test.difference[:3], 1)} years; "
        f"Welch's t = {test.t:.2f}, df = {test.df:.1f}, p {p_value(test.p, '= ')}."
    ]
    if all(known.age is None for known in truth):
        parts = ["No age is known."]
    if max(known.age or 0 for known in truth) == OLDEST_KEPT:
        parts.append(f"A project stores greater ages as {OLDEST_KEPT}.")
    if without_patient := patients.count(""):
        parts.append(f"No patient is named for {count_of(without_patient, 'lesion')}.")
    return " ".join(parts)
