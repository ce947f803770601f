"""These edits change what is known of lesions: a pathology, an age, a variable or an exclusion."""

import re
from collections.abc import Iterable
from dataclasses import replace

from sonocadx.engine.cohort.draft import Draft
from sonocadx.engine.cohort.typed_values import LONGEST_NAME, age_of, checked_value, pathology_of, tidy
from sonocadx.engine.cohort.variables import AGE, PATHOLOGY, known_name, variable_names
from sonocadx.engine.core.errors import InputError
from sonocadx.engine.core.wording import count_of
from sonocadx.engine.study.changes import change
from sonocadx.engine.study.records import Lesion, Truth
from sonocadx.imaging.io.identity import OLDEST_KEPT

PATIENT = "patient"
_RESERVED = ("case", "lesion", "name", "views", "status", "excluded")


def set_value(draft: Draft, names: Iterable[str], field: str, typed: str) -> None:
    """Set the `pathology`, `age`, `patient` or a variable of these lesions. Empty text clears it."""
    field, text = _field(draft, field), tidy(typed, "A value")
    value = _value(draft, field, text)
    changed, events = [], []
    for lesion in draft.lesions(names):
        if field in Truth._fields:
            old, what = getattr(draft.truth_of(lesion.name), field), "pathology"
        elif field == PATIENT:
            old, what = lesion.patient, "lesion"
        else:
            old, what = lesion.variables.get(field, ""), "variable"
        if old == value:
            continue
        if field in Truth._fields:
            draft.truth[lesion.name] = draft.truth_of(lesion.name)._replace(**{field: value})  # type: ignore[arg-type]
        elif field == PATIENT:
            lesion = lesion._replace(patient=str(value))
        else:
            variables = {**lesion.variables, field: str(value)}
            lesion = lesion._replace(variables={name: text for name, text in variables.items() if text})
        changed.append(lesion._replace(corrected=lesion.corrected | {field}))
        detail = "given to another patient code" if field == PATIENT else change(field, old, value)
        events.append(draft.event(what, lesion.name, detail))
    _put(draft, changed)
    draft.record(f"set the {field} of {_told(changed)}", (lesion.name for lesion in changed), *events)


def exclude(draft: Draft, names: Iterable[str]) -> None:
    """Leave lesions out of every analysis and export, for the draft's reason. Nothing of them is deleted."""
    lesions = draft.lesions(names)
    if not draft.reason:
        raise InputError("Give a reason for the exclusion. It appears in the flow diagram.")
    _set_excluded(draft, lesions, draft.reason)


def include(draft: Draft, names: Iterable[str]) -> None:
    """Take excluded lesions in again."""
    _set_excluded(draft, draft.lesions(names), "")


def _set_excluded(draft: Draft, lesions: list[Lesion], reason: str) -> None:
    changed = [lesion._replace(excluded=reason) for lesion in lesions if lesion.excluded != reason]
    verb, detail = ("exclude", f"excluded: {reason}") if reason else ("include", "included again")
    events = [draft.event("exclusion", lesion.name, detail) for lesion in changed]
    _put(draft, changed)
    draft.record(f"{verb} {_told(changed)}", (lesion.name for lesion in changed), *events)


def _put(draft: Draft, lesions: list[Lesion]) -> None:
    """A lesion that a person has edited counts as listed, so that no later table dissolves it."""
    changed = {lesion.name: lesion._replace(listed=True) for lesion in lesions}
    draft.study = replace(draft.study, lesions={**draft.study.lesions, **changed})


def _told(lesions: list[Lesion]) -> str:
    return lesions[0].name if len(lesions) == 1 else count_of(len(lesions), "lesion")


def _field(draft: Draft, typed: str) -> str:
    """Find a field's name as it is stored, or check that of a new variable."""
    name = tidy(typed, "A variable's name", LONGEST_NAME)
    drafted = {variable for lesion in draft.study.lesions.values() for variable in lesion.variables}
    if known := known_name(name, [*variable_names(draft.project), *Truth._fields, PATIENT, *drafted]):
        return known
    if not name or name.casefold() in _RESERVED or re.search(r"[<>=!;,|&]", name):
        raise InputError(f"A variable cannot be called '{name}'.")
    draft.notes.append(f"'{name}' is a new variable.")
    return name


def _value(draft: Draft, field: str, text: str) -> object:
    if field == PATHOLOGY:
        return pathology_of(text)
    if field == AGE:
        if (age := age_of(text)) == OLDEST_KEPT:
            draft.notes.append(f"A project stores ages from {OLDEST_KEPT} up as {OLDEST_KEPT}.")
        return age
    if field == PATIENT:
        code = draft.scrubber.name(text, "A patient's code")
        codes = {lesion.patient.casefold(): lesion.patient for lesion in draft.study.lesions.values()}
        return codes.get(code.casefold(), code)
    return draft.scrubbed(checked_value(field, text), field)
