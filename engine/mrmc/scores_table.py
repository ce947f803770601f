"""An MRMC table has a row for each score: reader, modality, case, label, score, and perhaps the patient."""

import csv
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from sonocadx.engine.core.errors import InputError
from sonocadx.engine.mrmc.scores import Key, Scores
from sonocadx.engine.study.records import Pathology
from sonocadx.engine.tables.header import assemble
from sonocadx.engine.tables.reading import MAX_BYTES, read_table
from sonocadx.engine.tables.scores import patient_reader, score_reader
from sonocadx.engine.tables.table import Row, Table
from sonocadx.engine.tables.values import Names, Numbers, pathology
from sonocadx.engine.tables.vocabulary import folded

_IMRMC_COLUMNS = ("reader", "case", "modality", "score")
_IMRMC_START = "begin data"


class MrmcTable(NamedTuple):
    scores: Scores
    pathology: dict[str, Pathology]
    patients: dict[str, str]
    notes: list[str]


def read_mrmc(path: Path) -> MrmcTable:
    table = _read_imrmc(path) if path.suffix.lower() == ".imrmc" else _read_rows(path)
    if "label" not in table.columns:
        table = _with_truth_rows_as_labels(table)
    names = {role: Names(table, role) for role in Key._fields}
    column = "score" if "score" in table.columns else "birads"
    score = score_reader(table, column, Numbers(table, [column]))
    scores: dict[Key, float] = {}
    rows: dict[Key, Row] = {}
    for row in table.rows:
        key = Key(**{role: name.required(row) for role, name in names.items()})
        if (first := rows.setdefault(key, row)) is not row:
            cause = f"reader '{key.reader}' already scored case '{key.case}' in modality '{key.modality}'"
            raise table.error(row, f"{cause} in row {first.number}")
        if (value := score(row)) is not None:
            scores[key] = value
    return MrmcTable(scores, _labels(table, rows), _patients(table, rows), sorted(table.notes))


def _read_rows(path: Path) -> Table:
    headers = [("reader", "modality", "case", score) for score in ("score", "birads")]
    return read_table(path, *headers, optional=("label", "patient"), sheets_as="reader")


def _read_imrmc(path: Path) -> Table:
    """An iMRMC file has free text, then the line 'BEGIN DATA:', and then rows with no header."""
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path}: the file is larger than the limit of {MAX_BYTES // 10**6} MB.")
    try:
        lines = path.read_text("utf-8-sig").splitlines()
    except UnicodeDecodeError:
        raise InputError(f"{path}: the text is not UTF-8. Save it as that.") from None
    start = next(
        (at for at, line in enumerate(lines, 1) if folded(line).startswith(_IMRMC_START)), len(lines)
    )
    rows = [Row(number, cells) for number, cells in enumerate(csv.reader(lines[start:]), start + 1)]
    table = assemble(path, iter([Row(start, _IMRMC_COLUMNS), *rows]), [_IMRMC_COLUMNS])
    if not table or not table.rows:
        raise InputError(f"{path}: no rows follow a line 'BEGIN DATA:', as they do in an iMRMC file.")
    return table


def _with_truth_rows_as_labels(table: Table) -> Table:
    """In iMRMC's layout the truth is given as the scores of a reader -1, or of a modality 'truth'."""

    def is_truth(row: Row) -> bool:
        return (
            folded(table.text(row, "reader")) in ("-1", "truth")
            or folded(table.text(row, "modality")) == "truth"
        )

    labels: dict[str, str] = {}
    for row in filter(is_truth, table.rows):
        case, label = table.required(row, "case"), table.text(row, "score")
        if labels.setdefault(case, label) != label:
            raise table.error(row, f"case '{case}' has another truth in a row above")
    if not labels:
        raise InputError(f"{table.path}: no column holds the label. Call one label.")
    width = len(table.header)
    rows = [
        Row(row.number, [*map(row.cell, range(width)), labels.get(table.text(row, "case"), "")])
        for row in table.rows
        if not is_truth(row)
    ]
    return replace(
        table, header=[*table.header, "truth"], columns={**table.columns, "label": width}, rows=rows
    )


def _labels(table: Table, rows: dict[Key, Row]) -> dict[str, Pathology]:
    labels: dict[str, Pathology] = {}
    given_in: dict[str, int] = {}
    for key, row in rows.items():
        label, known = pathology(table, row, "label"), labels.get(key.case, Pathology.UNKNOWN)
        if known is Pathology.UNKNOWN:
            labels[key.case], given_in[key.case] = label, row.number
        elif label not in (known, Pathology.UNKNOWN):
            raise table.error(
                row, f"case '{key.case}' is {label} here, but {known} in row {given_in[key.case]}"
            )
    return labels


def _patients(table: Table, rows: dict[Key, Row]) -> dict[str, str]:
    patients: dict[str, str] = {}
    patient_of = patient_reader(table)
    for key, row in rows.items():
        if (patient := patient_of(row)) and patients.setdefault(key.case, patient) != patient:
            raise table.error(row, f"case '{key.case}' has another patient in a row above")
    return patients
