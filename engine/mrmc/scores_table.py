"""The MRMC table: reader, modality, case, label, score."""

from pathlib import Path
from typing import NamedTuple

from sonocadx.engine.mrmc.scores import Scores
from sonocadx.engine.study.records import Pathology
from sonocadx.engine.tables.reading import read_table
from sonocadx.engine.tables.scores import score_reader
from sonocadx.engine.tables.values import Names, pathology

_KEY = ("modality", "reader", "case")


class MrmcTable(NamedTuple):
    scores: Scores
    pathology: dict[str, Pathology]
    notes: list[str]


def read_mrmc(path: Path) -> MrmcTable:
    table = read_table(path, ("reader", "modality", "case", "label", "score"))
    names, score = [Names(table, column) for column in _KEY], score_reader(table, ["score"])
    scores: dict[tuple[str, str, str], float] = {}
    rows: dict[tuple[str, str, str], int] = {}
    labels: dict[str, tuple[Pathology, int]] = {}
    for row in table.rows:
        modality, reader, case = (name.required(row) for name in names)
        if (first := rows.setdefault((modality, reader, case), row.number)) != row.number:
            cause = f"reader '{reader}' already scored case '{case}' in modality '{modality}' in row {first}"
            raise table.error(row, cause)
        label = pathology(table, row, "label")
        known, where = labels.get(case, (Pathology.UNKNOWN, 0))
        if known is Pathology.UNKNOWN:
            labels[case] = label, row.number
        elif label not in (known, Pathology.UNKNOWN):
            raise table.error(row, f"case '{case}' is {label} here, but {known} in row {where}")
        if (value := score(row, "score")) is not None:
            scores[modality, reader, case] = value
    return MrmcTable(scores, {case: label for case, (label, _) in labels.items()}, sorted(table.notes))
