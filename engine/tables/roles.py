"""These functions decide which column plays which role. Two that could play one are never guessed between."""

import re
from collections.abc import Iterable
from dataclasses import replace

from sonocadx.engine.core.errors import InputError
from sonocadx.engine.study.records import Pathology
from sonocadx.engine.tables.categories import holds_categories
from sonocadx.engine.tables.table import Table
from sonocadx.engine.tables.vocabulary import (
    LABELS,
    MISSING,
    YES_NO,
    folded,
    is_identifying,
    is_opinion,
    rank_of,
    roles_of,
    states_truth,
)

_NO_MEASURE = {
    **dict.fromkeys(["case", "patient", "accession", "image", "mask"], "an identifier"),
    **dict.fromkeys(["run", "fold"], "part of the study's design"),
    **dict.fromkeys(["site", "scanner"], "where the scan was made"),
    "date": "a date",
    "comment": "remarks",
}
_BOOKKEEPING = {
    "a row number": r"^(no|nr|num|number|n°|#|row( no| number)?|index|idx|serial|s ?/? ?no?|unnamed:? \d+)$",
    "an identifier": r"\b(id|uid|uuid|hash)$|^id\b",
    "a file or a version": r"\b(path|file|filename|folder|url)$|\bversions?\b|^diagnostics\b",
    "part of the study's design": r"^(run|fold|split|seed|batch|session|view)( (no|number|index))?$",
    "where the scan was made": r"^(site|centre|center|hospital|scanner)( (no|number|code))?$",
    "a date": r"\b(date|timestamp)\b",
}
_NUMBER = re.compile(r"[-+−]?[.,]?\d[\d.,'’ \u00a0\u202f]*([eE][-+]?\d+)? ?%?")
_DATE = re.compile(r"\d{1,4}([-/.])\d\d?\1\d{1,4}([ T].*)?")


def candidates(table: Table, role: str) -> list[str]:
    """Return the columns that could play a role. More than one is a question for the user."""
    ranks = {
        column: rank for column in table.columns if (rank := rank_of(table.heading(column), role)) is not None
    }
    best = [column for column, rank in ranks.items() if rank == min(ranks.values())]
    if role == "label" and 0 not in ranks.values():
        return _label_candidates(table, best)
    return best


def _label_candidates(table: Table, headed: list[str]) -> list[str]:
    spelled = [column for column in table.columns if _spells_labels(table, column)]
    if not headed:
        return [column for column in spelled if not is_opinion(table.heading(column))]
    clear = [column for column in headed if _is_clear(table, column)]
    rivals = [column for column in headed if column not in clear and _is_mostly_labels(table, column)]
    if clear:
        return [column for column in headed if column in clear or column in rivals]
    if len(headed) == 1 and table.values(headed[0]) == table.label_meanings(headed[0]).keys():
        return headed
    # Beside a result that needs explaining, a column of benign and malignant may be a reader's opinion.
    return headed + spelled


def _is_clear(table: Table, column: str) -> bool:
    values = table.values(column)
    return bool(values - MISSING) and (values <= LABELS.keys() or states_truth(table.heading(column)))


def _spells_labels(table: Table, column: str) -> bool:
    values = table.values(column)
    meanings = {LABELS.get(value) for value in values}
    return None not in meanings and meanings >= {Pathology.BENIGN, Pathology.MALIGNANT}


def _is_mostly_labels(table: Table, column: str) -> bool:
    given = [value for value in map(folded, table.texts(column)) if value not in MISSING]
    return 2 * sum(value in LABELS or value in YES_NO for value in given) >= len(given) > 0


def with_roles(table: Table, roles: Iterable[str]) -> Table:
    """Return the table with the column of each role named for that role, so that 'Case ID' is `case`."""
    chosen: dict[str, str] = {}
    for role in roles:
        found = [role] if role in table.columns else candidates(table, role)
        found = [column for column in found if column not in chosen.values()]
        if len(found) > 1 and role != "histology":
            listed = " or ".join(f"'{table.heading(column)}'" for column in found)
            raise InputError(f"{table.path}: the {role} could be under {listed}. Call the right one {role}.")
        if found:
            chosen[role] = found[0]
    role_of = {column: role for role, column in chosen.items()}
    return replace(table, columns={role_of.get(column, column): at for column, at in table.columns.items()})


def measure_columns(table: Table, columns: Iterable[str]) -> list[str]:
    """Return those of the columns that hold features or scores, and note why the others do not."""
    kept, passed_over = [], []
    for column in columns:
        if reason := why_no_measure(table, column):
            passed_over.append(f"{table.heading(column)} ({reason})")
        else:
            kept.append(column)
    if passed_over:
        table.notes.add(f"Columns not used: {', '.join(passed_over)}.")
    return kept


def why_no_measure(table: Table, column: str) -> str:
    """Say why a column is no feature or score. One with numbers among other text is one with a fault."""
    heading = table.heading(column)
    roles = roles_of(heading)
    texts = [text for text in table.texts(column) if text]
    words = re.sub(r"[\s_.-]+", " ", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading)).casefold().strip()
    reasons = [_NO_MEASURE[role] for role in roles if role in _NO_MEASURE and rank_of(heading, role) != 2]
    reasons += [reason for reason, pattern in _BOOKKEEPING.items() if re.search(pattern, words)]
    if reasons or is_identifying(heading):
        return reasons[0] if reasons else "an identifier"
    if "label" in roles and table.values(column) == table.label_meanings(column).keys():
        return "another label"
    if len(texts) >= 20 and any(
        texts == list(map(str, range(start, start + len(texts)))) for start in (0, 1)
    ):
        return "a row number"
    if texts and all(map(_DATE.fullmatch, texts)):
        return "a date"
    if not any(map(_NUMBER.fullmatch, texts)) and not holds_categories(table, column):
        return "no numbers"
    return ""
