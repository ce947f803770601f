"""Each function here builds the form of one edit of the case table."""

from collections.abc import Iterable, Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QCompleter, QLineEdit

from sonocadx.engine.cohort import correct, regroup
from sonocadx.engine.cohort.case_table import CaseRow, CaseTable
from sonocadx.engine.cohort.draft import Draft
from sonocadx.engine.cohort.variables import AGE, BIRADS, PATHOLOGY, SITE, SIZE, TITLES, as_text
from sonocadx.engine.core.errors import InputError
from sonocadx.engine.core.wording import count_of, some
from sonocadx.engine.study.records import Pathology, Study
from sonocadx.gui.pages.cases.edit_dialog import REASON, Field, Request, Typed

_NEW_VARIABLE, _NEW_VALUE, _NAME, _TARGET = "Add a variable", "with the value", "New name", "To the lesion"
_KEPT, _PATHOLOGY = "Keep the name", "Pathology"
_MOST_CHOICES = 50


def _line(text: str = "", hint: str = "", suggestions: Iterable[str] = ()) -> QLineEdit:
    field = QLineEdit(text, placeholderText=hint)
    field.setCursorPosition(0)  # A long text shows its beginning.
    completer = QCompleter(list(suggestions), field)
    completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
    field.setCompleter(completer)
    return field


def _choice(choices: Iterable[str], chosen: str = "") -> QComboBox:
    box = QComboBox()
    box.addItems(list(choices))
    box.setCurrentText(chosen)
    return box


def _why() -> dict[str, Field]:
    return {REASON: _line(hint="Optional. It goes into the history")}


def _named(names: Sequence[str]) -> str:
    if len(names) == 1:
        return f"lesion {names[0]}"
    return f"{count_of(len(names), 'lesion')} ({some(names, 3)})"


def correction(table: CaseTable, rows: Sequence[CaseRow]) -> Request:
    """Only the fields that the user changes are set, so several lesions keep what differs among them."""
    names, known = [row.case for row in rows], {column.name: column for column in table.variables}
    texts = {PATHOLOGY: {row.pathology.value for row in rows}, correct.PATIENT: {row.patient for row in rows}}
    texts |= {name: {row.text(name) for row in rows} for name in (AGE, SITE, BIRADS, *known)}
    titles = {name: TITLES.get(name, name) for name in texts} | {correct.PATIENT: "Patient code"}
    if SIZE in titles:
        titles[SIZE] = "Size (mm)"
    titles = {
        name: f"{title} " if title in (REASON, _NEW_VARIABLE) else title for name, title in titles.items()
    }
    shown = {name: min(found) if len(found) == 1 else "" for name, found in texts.items()}
    fields: dict[str, Field] = {}
    for name, title in titles.items():
        if name == PATHOLOGY:
            fields[title] = _choice(dict.fromkeys([shown[name], *map(str, Pathology)]), shown[name])
        else:
            used = set(map(as_text, known[name].values.values())) if name in known else set()
            suggestions = sorted(used) if len(used) <= _MOST_CHOICES and name not in (AGE, SIZE) else ()
            fields[title] = _line(
                shown[name], "As it is for each" if len(texts[name]) > 1 else "", suggestions
            )
    fields |= {_NEW_VARIABLE: _line(hint="Its name, such as density"), _NEW_VALUE: _line(), **_why()}

    def edit(draft: Draft, typed: Typed) -> None:
        for name, title in titles.items():
            if typed[title] != shown[name]:
                correct.set_value(draft, names, name, typed[title])
        if typed[_NEW_VARIABLE] or typed[_NEW_VALUE]:
            if not (typed[_NEW_VARIABLE] and typed[_NEW_VALUE]):
                raise InputError("A new variable needs both a name and a value.")
            correct.set_value(draft, names, typed[_NEW_VARIABLE], typed[_NEW_VALUE])

    return Request(
        "Correct", "Save", f"Correct {_named(names)}. A later import keeps your values.", fields, edit
    )


def exclusion(study: Study, names: Sequence[str], reason: str = "") -> Request:
    intro = f"Leave {_named(names)} out of every analysis and export. Nothing is deleted."
    field = _line(reason, "It appears in the flow diagram", sorted(set(study.excluded.values())))
    return Request(
        "Exclude", "Exclude", intro, {REASON: field}, lambda draft, _: correct.exclude(draft, names)
    )


def inclusion(names: Sequence[str]) -> Request:
    intro = f"Take {_named(names)} into the analyses again."
    return Request("Include", "Include", intro, _why(), lambda draft, _: correct.include(draft, names))


def merging(pathologies: dict[str, Pathology]) -> Request:
    """`pathologies` has that of each lesion to merge."""
    names, intro = list(pathologies), f"Make one lesion of {_named(list(pathologies))}, with all their views."
    fields: dict[str, Field] = {_KEPT: _choice(names[:_MOST_CHOICES])}
    if len(known := set(pathologies.values()) - {Pathology.UNKNOWN}) > 1:
        intro += " They differ in pathology, so choose the true one."
        fields[_PATHOLOGY] = _choice(["", *sorted(known)])

    def edit(draft: Draft, typed: Typed) -> None:
        if typed.get(_PATHOLOGY):
            correct.set_value(draft, names, PATHOLOGY, typed[_PATHOLOGY])
        regroup.merge(draft, [typed[_KEPT], *names])

    return Request("Merge", "Merge", intro, fields | _why(), edit)


def renaming(name: str) -> Request:
    def edit(draft: Draft, typed: Typed) -> None:
        regroup.rename(draft, name, typed[_NAME])

    field = _line(name)
    field.selectAll()
    return Request("Rename", "Rename", f"Rename lesion {name}. Use a study code.", {_NAME: field}, edit)


def _views(name: str, numbers: Sequence[int]) -> str:
    return f"{'view' if len(numbers) == 1 else 'views'} {some(numbers, 10)} of lesion {name}"


def moving(study: Study, name: str, numbers: Sequence[int]) -> Request:
    def edit(draft: Draft, typed: Typed) -> None:
        regroup.move_views(draft, name, numbers, typed[_TARGET])

    fields = {_TARGET: _line(hint="Type its name", suggestions=study.lesions), **_why()}
    return Request("Move", "Move", f"Move {_views(name, numbers)} to another lesion.", fields, edit)


def splitting(name: str, numbers: Sequence[int]) -> Request:
    def edit(draft: Draft, typed: Typed) -> None:
        regroup.split(draft, name, numbers, typed[_NAME])

    intro = f"Make a new lesion of {_views(name, numbers)}."
    return Request("Split off", "Split off", intro, {_NAME: _line(f"{name}-2"), **_why()}, edit)


def removal(name: str, numbers: Sequence[int]) -> Request:
    """The reason is required, so that a stray Enter deletes nothing."""

    def edit(draft: Draft, _: Typed) -> None:
        regroup.remove_images(draft, name, numbers)

    intro = f"Remove {_views(name, numbers)}. To keep the image but not analyse its lesion, use Exclude."
    field = _line(hint="Required, such as: wrong patient")
    return Request("Remove the image", "Delete for good", intro, {REASON: field}, edit, required=REASON)


def allowing_removed(study: Study) -> Request:
    intro = f"An import skips the {count_of(len(study.removed), 'image')} that you removed. Allow that again?"
    return Request("Removed images", "Allow", intro, {}, lambda draft, _: regroup.allow_removed(draft))


def stepping(verb: str, title: str) -> Request:
    """`verb` is Undo or Redo."""
    step = Draft.undo if verb == "Undo" else Draft.redo
    return Request(verb, verb, f"{verb}: {title}.", {}, lambda draft, _: step(draft))
