"""A descriptor's answers are read here, whether typed in one column or ticked in a column for each term."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from sonocadx.engine.core.errors import InputError
from sonocadx.engine.study.lexicon import Descriptor, Term
from sonocadx.engine.tables.lexicons import CANNOT_ASSESS, term_key
from sonocadx.engine.tables.rating_columns import headings_of, words
from sonocadx.engine.tables.table import Row, Table, column_key
from sonocadx.engine.tables.vocabulary import MISSING, YES_NO, folded

_NO_ANSWER = {*MISSING, CANNOT_ASSESS, "can't assess", "not assessable"}
_TICKS = {
    **dict.fromkeys(MISSING, False),
    **YES_NO,
    "checked": True,
    "unchecked": False,
    "x": True,
    "✓": True,
}
_REDCAP_CHOICE = re.compile(r"___|\(choice=")


class Terms:
    """This reads the cells of one descriptor.

    'Not circumscribed' says less than 'angular' does. If a cell says only that, all are read at that level.
    """

    def __init__(self, table: Table, descriptor: Descriptor, columns: Iterable[str]) -> None:
        self._table, self._asked = table, descriptor
        self._terms = {
            term_key(name): term for term in descriptor.terms for name in (term.name, *term.aliases)
        }
        self._known: dict[str, frozenset[str]] = {}
        usual = descriptor.terms[0]
        self._negation = re.compile(rf"no[tn] ?{re.escape(term_key(usual.name))}\b[ :,(–-]*")
        typed = {term_key(text) for column in columns for text in set(table.texts(column))}
        self.descriptor = descriptor
        """This has the terms that the table tells apart."""
        if any(map(self._negation.fullmatch, typed - self._terms.keys())):
            self.descriptor = descriptor._replace(terms=(usual, Term(f"not {usual.name}")))
            table.notes.add(
                f"{descriptor.title} was read as {usual.name} or not, since some "
                "answers say no more than that."
            )

    def __call__(self, row: Row, text: str) -> frozenset[str]:
        if text not in self._known:
            self._known[text] = self._parse(row, text)
        return self._known[text]

    def _parse(self, row: Row, text: str) -> frozenset[str]:
        typed = term_key(text)
        if typed not in self._terms:
            if typed in _NO_ANSWER:
                return frozenset()
            if self._negation.fullmatch(typed):
                return frozenset([self.descriptor.terms[1].name])
            if negation := self._negation.match(typed):  # As in 'not circumscribed - angular'.
                typed = typed[negation.end() :].removesuffix(")")
        chosen = self._named(row, text, typed)
        if chosen <= set(self.descriptor.terms):
            return frozenset(term.name for term in chosen)
        return frozenset([self.descriptor.terms[1].name])

    def _named(self, row: Row, text: str, typed: str) -> set[Term]:
        parts = [typed] if typed in self._terms else list(map(term_key, re.split(r"[&;+,|]| and ", typed)))
        if not self._terms.keys() >= set(parts):
            names = ", ".join(term.name for term in self._asked.terms)
            raise self._table.error(row, f"'{text}' is not a term for {self._asked.name} ({names})")
        chosen = {self._terms[part] for part in parts}
        if len(chosen) > 1 and (alone := sorted(term.name for term in chosen if not term.combines)):
            raise self._table.error(
                row, f"{self._asked.name} is '{text}', but in this lexicon '{alone[0]}' stands alone"
            )
        return chosen


def with_ticks_joined(table: Table, descriptors: Sequence[Descriptor]) -> Table:
    """Turn columns of ticks, such as REDCap's margin___spiculated, into one column that names the terms."""
    boxes: dict[str, dict[str, str]] = {}
    for column in table.columns:
        if box := _tick_box(table, column, descriptors):
            heading, term = box
            boxes.setdefault(heading, {})[column] = term
    if not boxes:
        return table
    ticked = {column for terms in boxes.values() for column in terms}
    columns = {column: place for column, place in table.columns.items() if column not in ticked}
    for place, heading in enumerate(boxes, len(table.header)):
        if columns.setdefault(column_key(heading), place) != place:
            raise InputError(
                f"{table.path}: '{heading}' is both typed in one column and ticked in others. Keep one."
            )
    rows = [
        Row(
            row.number,
            [
                *map(row.cell, range(len(table.header))),
                *(_ticked(table, row, terms) for terms in boxes.values()),
            ],
        )
        for row in table.rows
    ]
    return replace(table, header=[*table.header, *boxes], columns=columns, rows=rows)


def _tick_box(table: Table, column: str, descriptors: Sequence[Descriptor]) -> tuple[str, str] | None:
    """Return what a heading says besides its term, and the term, if the column is a tick box."""
    heading = table.heading(column)
    typed = heading.replace("(choice=", " ")
    spaced = f" {words(typed)} "
    for descriptor in descriptors:
        if not any(f" {words(name)} " in spaced for name in headings_of(descriptor)):
            continue
        spellings = [name for term in descriptor.terms for name in (term.name, *term.aliases)]
        spellings += [CANNOT_ASSESS, f"not {descriptor.terms[0].name}"]
        term = max((name for name in spellings if f" {words(name)} " in spaced), key=len, default="")
        if _REDCAP_CHOICE.search(heading) and not term:
            raise InputError(
                f"{table.path}: the column '{heading}' names no term for {descriptor.name}. "
                "Export the choices' labels, or name the column like margin___spiculated."
            )
        if term and (_REDCAP_CHOICE.search(heading) or table.values(column) <= _TICKS.keys()):
            rest = re.sub(rf"(?i)\b{re.escape(words(term))}\b", "", re.sub(r"[\W_]+", " ", typed))
            return " ".join(rest.split()), term
    return None


def _ticked(table: Table, row: Row, terms: Mapping[str, str]) -> str:
    chosen = []
    for column, term in terms.items():
        text = table.text(row, column)
        if folded(text) not in _TICKS:
            raise table.error(row, f"'{text}' under '{table.heading(column)}' is not 1 or 0")
        if _TICKS[folded(text)]:
            chosen.append(term)
    # A form may have a box for 'not circumscribed' before those that say how.
    return ", ".join(chosen)
