"""Whether a result's inputs have changed since it was made, and which."""

import zlib
from collections.abc import Iterable, Mapping

from sonocadx.engine.reports.outcome import Input
from sonocadx.engine.storage.observer_files import read_sessions
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.records import View
from sonocadx.engine.wording import count_of, some
from sonocadx.engine.workflows.readings import lesion_names

Snapshot = Mapping[str, Mapping[str, int]]
"""For each kind of input, a checksum of each lesion's."""


def snapshot(project: Project, inputs: Iterable[str]) -> Snapshot:
    return {kind: _checksums(_DESCRIBE[Input(kind)](project)) for kind in inputs}


def changes_since(before: Snapshot, project: Project) -> list[str]:
    return _changes(before, snapshot(project, before))


def stale_sentence(changes: list[str]) -> str:
    """Empty if nothing changed."""
    return f"Stale. Since this result was made, {'; '.join(changes)}." if changes else ""


def _changes(before: Snapshot, after: Snapshot) -> list[str]:
    old, new = ({lesion for sums in one.values() for lesion in sums} for one in (before, after))
    found = {"{} came in": new - old, "{} went out": old - new}
    for kind in before.keys() & after.keys():
        changed = {lesion for lesion in old & new if before[kind].get(lesion) != after[kind].get(lesion)}
        found[f"the {kind} of {{}} changed"] = changed
    return [
        f"{words.format(count_of(len(lesions), 'lesion'))} ({some(sorted(lesions), 3)})"
        for words, lesions in sorted(found.items())
        if lesions
    ]


def _checksums(described: Mapping[str, object]) -> dict[str, int]:
    return {lesion: zlib.crc32(repr(facts).encode()) for lesion, facts in described.items()}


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


def _readings(project: Project) -> Mapping[str, object]:
    names = lesion_names(project)
    given: dict[str, list[object]] = {name: [] for name in project.study.lesions}
    for session in sorted(read_sessions(project), key=lambda one: (one.reader, one.name, one.imported)):
        for answer in session.answers:
            if lesion := names.get(session.cases[answer.place][0]):
                choices = sorted((name, sorted(terms)) for name, terms in answer.response.choices.items())
                given[lesion].append((session.reader, session.name, choices))
    return given


_DESCRIBE = {
    Input.OUTLINES: _outlines,
    Input.PATHOLOGY: _pathology,
    Input.AGE: _age,
    Input.READINGS: _readings,
}
