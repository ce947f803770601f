"""This module loads what a run is given: a project, a table, or a table joined to a project's lesions."""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sonocadx.engine.cohort.levels import levels
from sonocadx.engine.cohort.of_tables import TableVariables
from sonocadx.engine.cohort.selection import select
from sonocadx.engine.cohort.variables import Variable, variable
from sonocadx.engine.core.errors import InputError
from sonocadx.engine.core.jobs import Job
from sonocadx.engine.core.wording import count_of, some
from sonocadx.engine.importing.key_file import Key, default_key_path
from sonocadx.engine.results.analysis import Source
from sonocadx.engine.results.staleness import changes_between, stale_sentence
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.features import FeatureTable, Measured
from sonocadx.engine.study.records import Pathology
from sonocadx.engine.study.runs import PROJECT, TABLE, Grouping, Run, Settings
from sonocadx.engine.tables.features import SIMULATED_PREFIX, CaseTable, read_feature_rows
from sonocadx.engine.tables.vocabulary import folded

NOT_IN_TABLE = "not in the table"
ViewsByLesion = Mapping[str, list[Sequence[float]]]


class Loaded(NamedTuple):
    table: FeatureTable
    notes: list[str]
    variable: Variable | None
    """The one that the settings break the results down by."""

    @property
    def grouping(self) -> Grouping | None:
        return group(self.variable, self.table) if self.variable else None


def load(source: Source, settings: Settings, n_jobs: int | None = None) -> Job[Loaded]:
    """Give the features of a table or of a project's lesions, with notes on what was taken for granted."""
    if not isinstance(source, Project):
        if settings.features:
            raise InputError(f"{source}: this is not a project, so no features can be joined to its lesions.")
        return from_table(read_feature_rows(source), settings)
    if settings.features:
        if (settings.feature_set, settings.inputs) != (Settings.feature_set, Settings.inputs):
            raise InputError(
                f"{settings.features}: these take the place of ours. Choose no feature set or inputs."
            )
        return joined(source, read_feature_rows(Path(settings.features), labelled=False), settings)
    # Imported here: a run on a table should not wait for the image libraries.
    from sonocadx.engine.repeatability.inputs import project_table

    table, notes = yield from project_table(source, settings, n_jobs)
    return Loaded(table, notes, variable(source, settings.by) if settings.by else None)


def why_stale(project: Project, run: Run, n_jobs: int | None = None) -> Job[str]:
    """Compare the inputs that a run keeps with those that it would get now."""
    before, settings = run.table, run.settings
    if run.info.source == TABLE:
        return ""
    try:
        if run.info.source == PROJECT:
            table = (yield from load(project, settings, n_jobs)).table
        else:
            views = {lesion.name: lesion.views for lesion in before.lesions()}
            table = lesions_table(project, before.names, views, settings.where)
        changes = changes_between(before, table)
        if run.grouping:
            now = group(variable(project, settings.by), before)
            moved = np.array(now.levels)[now.of_case] != np.array(run.grouping.levels)[run.grouping.of_case]
            if moved.any():
                changes.append(f"the {settings.by} of {count_of(int(moved.sum()), 'lesion')} changed")
    except InputError as error:
        return f"Stale. This result could not be made now. {error}"
    return stale_sentence(changes)


def group(by: Variable, table: FeatureTable) -> Grouping:
    found, of_case = levels(by, table.cases), np.zeros(len(table.cases), np.int64)
    if table.cases and all(level.missing for level in found):
        raise InputError(f"No lesion of this analysis has a value of '{by.name}'.")
    for place, level in enumerate(found):
        of_case[level.members] = place
    return Grouping(tuple(level.name for level in found), of_case)


def from_table(read: CaseTable, settings: Settings) -> Loaded:
    """Take a table by itself. Its own columns are the variables."""
    variables = TableVariables(read.table.path)
    lesions = variables.select(list(read.rows), settings.where).measured(read.lesions)
    table = FeatureTable.of(read.names, lesions, read.simulated)
    return Loaded(table, sorted(read.table.notes), variables.variable(settings.by) if settings.by else None)


def joined(project: Project, read: CaseTable, settings: Settings) -> Loaded:
    """Give a table's rows to the project's lesions. Pathology, patients and variables are the project's."""
    table, lesion_of = read.table, match_cases(project, read.rows, read.of_images)
    if not lesion_of:
        raise InputError(
            f"{table.path}: none of its cases, such as '{read.lesions[0].name}', is a lesion of the project, "
            f"whose lesions have names such as {some(list(project.study.lesions), 3) or 'none yet'}."
        )
    views: dict[str, list[Sequence[float]]] = {}
    for case in read.lesions:
        if lesion := lesion_of.get(case.name):
            truth = project.truth_of(lesion).pathology
            if Pathology.UNKNOWN not in (case.pathology, truth) and case.pathology != truth:
                cause = f"case '{case.name}' is {case.pathology} here, but {truth} in the project"
                raise table.error(
                    read.rows[case.name][0], f"{cause}. Correct one, or remove the label column"
                )
            views.setdefault(lesion, []).extend(case.views)
    notes = sorted(table.notes)
    if strangers := [rows[0].number for case, rows in read.rows.items() if case not in lesion_of]:
        notes.append(
            f"{count_of(len(strangers), 'case')} of the table, left out, matched no lesion of the project: "
            f"rows {some(strangers)}."
        )
    if len(views) < len(lesion_of):
        notes.append(f"{len(lesion_of):,} names in the table were read as views of {len(views):,} lesions.")
    features = lesions_table(project, read.names, views, settings.where)
    notes += [f"{credit}." for credit in project.study.credits_of(features.cases)]
    return Loaded(features, notes, variable(project, settings.by) if settings.by else None)


def lesions_table(project: Project, names: Iterable[str], views: ViewsByLesion, where: str) -> FeatureTable:
    """Make a table of the project's lesions, in its order, from the rows that were brought for each."""
    lesions = [
        Measured(
            name,
            lesion.patient,
            project.truth_of(name).pathology,
            views.get(name, []),
            left_out="" if name in views else NOT_IN_TABLE,
        )
        for name, lesion in project.study.lesions.items()
    ]
    return FeatureTable.of(names, select(project, where).measured(lesions), project.study.simulated)


def match_cases(project: Project, cases: Iterable[str], of_images: bool = False) -> dict[str, str]:
    """Find the lesion that each case names: as the project does, or as the files did before import.

    The name of an image may also be its lesion's with an ending, such as L7_2.
    """
    lesions = {folded(name): name for name in project.study.lesions}
    key = Key(default_key_path(project.path), ())
    found = {}
    for case in cases:
        spellings = [case, case.removeprefix(SIMULATED_PREFIX), key.known("lesion", case)]
        if of_images:
            spellings.append(re.sub(r"[-_ ][^-_ ]*$", "", case))
        if matches := [lesions[name] for name in map(folded, spellings) if name in lesions]:
            found[case] = matches[0]
    return found
