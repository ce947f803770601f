"""A result is stale when its inputs have changed since it was made. This module says which."""

import zlib
from collections.abc import Callable, Iterable, Mapping
from functools import partial

import numpy as np

from sonocadx.engine.cohort.selection import select
from sonocadx.engine.cohort.variables import variable, variable_names
from sonocadx.engine.core.wording import count_of, some
from sonocadx.engine.observer.readings import lesion_names
from sonocadx.engine.render.outcome import Input
from sonocadx.engine.storage.observer_files import read_sessions
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.features import FeatureTable
from sonocadx.engine.study.records import View
from sonocadx.engine.study.sessions import TEACHING

Snapshot = Mapping[str, Mapping[str, int]]
"""A snapshot has, for each kind of input, a checksum of each lesion's."""


_VARIABLE = "variable "
_LESIONS = "{lesions}"


def snapshot(project: Project, inputs: Iterable[str], where: str = "") -> Snapshot:
    """Take the checksums of the lesions that an analysis with this filter would take."""
    left_out = select(project, where).left_out
    sums = {kind: _checksums(_described(project, kind)) for kind in inputs}
    return {kind: {name: sums[kind][name] for name in sums[kind] if name not in left_out} for kind in sums}


def variable_input(name: str) -> str:
    """Name a variable, such as the site, as an input."""
    return _VARIABLE + name


def _described(project: Project, kind: str) -> Mapping[str, object]:
    if not kind.startswith(_VARIABLE):
        return _DESCRIBE[Input(kind)](project)
    name = kind.removeprefix(_VARIABLE)
    values = variable(project, name).values if name in variable_names(project) else {}
    return {lesion: values.get(lesion) for lesion in project.study.lesions}


def changes_since(before: Snapshot, project: Project, where: str = "") -> list[str]:
    return _changes(before, snapshot(project, before, where))


def changes_between(before: FeatureTable, after: FeatureTable) -> list[str]:
    return _changes(_of_table(before), _of_table(after))


def stale_sentence(changes: list[str]) -> str:
    """Word the changes, or give an empty string if there are none."""
    return f"Stale. Since this result was made, {'; '.join(changes)}." if changes else ""


def _changes(before: Snapshot, after: Snapshot) -> list[str]:
    old, new = ({lesion for sums in state.values() for lesion in sums} for state in (before, after))
    found = {f"{_LESIONS} came in": new - old, f"{_LESIONS} went out": old - new}
    for kind in before.keys() & after.keys():
        changed = {lesion for lesion in old & new if before[kind].get(lesion) != after[kind].get(lesion)}
        found[f"the {kind} of {_LESIONS} changed"] = changed
    return [
        words.replace(_LESIONS, f"{count_of(len(lesions), 'lesion')} ({some(sorted(lesions), 3)})")
        for words, lesions in sorted(found.items())
        if lesions
    ]


def _checksums(described: Mapping[str, object]) -> dict[str, int]:
    return {lesion: zlib.crc32(repr(facts).encode()) for lesion, facts in described.items()}


def _of_table(table: FeatureTable) -> Snapshot:
    kinds = np.array(
        [
            Input.AGE if name == "age" else Input.READINGS if ": " in name else Input.OUTLINES
            for name in table.names
        ]
    )
    cases = list(enumerate(table.cases))
    found = {
        Input.PATHOLOGY.value: _checksums({name: table.label(case) for case, name in cases}),
        "patient": _checksums(dict(zip(table.cases, table.patients, strict=True))),
    }
    for kind in set(kinds.tolist()):
        values = np.ascontiguousarray(table.values[:, kinds == kind])
        ends = (
            table.starts[1:] if kind == Input.OUTLINES else table.starts[:-1] + 1
        )  # The rest are per lesion.
        found[kind] = {name: zlib.crc32(values[table.starts[case] : ends[case]].data) for case, name in cases}
    return found


def _outlines(project: Project) -> Mapping[str, object]:
    def facts(view: View) -> tuple[object, ...]:
        mark = project.mark(view)
        # As plain floats, since a number reads back from a file as another type.
        numbers = [float(x) for x in (*(project.centre(view) or ()), *(view.spacing or ()))]
        return view.image, view.frame, view.flagged, numbers, mark and zlib.crc32(mark.runs.tobytes())

    return {lesion: list(map(facts, views)) for lesion, views in project.study.views_of.items()}


def _pathology(project: Project) -> Mapping[str, object]:
    return {name: project.truth_of(name).pathology.value for name in project.study.lesions}


def _age(project: Project) -> Mapping[str, object]:
    ages = {name: project.truth_of(name).age for name in project.study.lesions}
    return {name: None if age is None else float(age) for name, age in ages.items()}


def _readings(aided: bool, project: Project) -> Mapping[str, object]:
    """Describe each lesion's answers, without those of teaching, which is in no result."""
    names = lesion_names(project)
    given: dict[str, list[object]] = {name: [] for name in project.study.lesions}
    for session in sorted(read_sessions(project), key=lambda read: (read.reader, read.name, read.imported)):
        counts = session.aided == aided and (session.imported or session.name != TEACHING)
        for answer in session.answers if counts else ():
            if lesion := names.get(session.cases[answer.place][0]):
                choices = sorted((name, sorted(terms)) for name, terms in answer.response.choices.items())
                clicks = sorted((int(at), *map(float, xy)) for at, xy in answer.response.clicks.items())
                facts: tuple[object, ...] = session.reader, session.name, choices, clicks
                if calipers := answer.response.calipers:  # Only then, or older results would turn stale.
                    facts += tuple(caliper.mm and float(caliper.mm) for caliper in calipers)
                given[lesion].append(facts)
    return given


_DESCRIBE: dict[Input, Callable[[Project], Mapping[str, object]]] = {
    Input.OUTLINES: _outlines,
    Input.PATHOLOGY: _pathology,
    Input.AGE: _age,
    Input.READINGS: partial(_readings, False),
    Input.AIDED: partial(_readings, True),
}
