"""The truth table of an analysis. Nothing of it is stored, so ages over 89 stay as they are."""

from pathlib import Path

from sonocadx.engine.core.errors import InputError
from sonocadx.engine.study.records import Truth
from sonocadx.engine.tables.pathology import read_sheet
from sonocadx.engine.tables.rating_columns import find_columns
from sonocadx.engine.tables.reading import Table, read_table
from sonocadx.engine.tables.values import MISSING, Names, Numbers, check_age, pathology


def read_truth(path: Path) -> tuple[dict[str, Truth], dict[str, str], list[str]]:
    """Each case's truth, its patient if that is given, and what was taken for granted."""
    try:
        table = read_table(path, ("case", "label"))
    except InputError:  # A pathology sheet of another layout, or a fault that this names again.
        sheet = read_sheet(path)
        return (
            sheet.truth,
            {case: patient for case, patient in sheet.patients.items() if patient},
            sheet.notes,
        )
    return *table_truth(table), sorted(table.notes)


def table_truth(table: Table) -> tuple[dict[str, Truth], dict[str, str]]:
    """From the columns that describe a case, which may be repeated in each of its rows."""
    columns = find_columns(table, ()).of_row
    name, number = Names(table, columns["case"]), Numbers(table, [columns["age"]])
    truth: dict[str, Truth] = {}
    patients: dict[str, str] = {}
    for row in table.rows:
        case, age = name.required(row), number.optional(row, columns["age"])
        check_age(table, row, age)
        texts = (table.text(row, columns[role]) for role in ("patient", "histology", "verification"))
        patient, histology, verification = ("" if text.casefold() in MISSING else text for text in texts)
        here = Truth(pathology(table, row, columns["label"]), age, histology, verification)
        conflicts = truth.get(case, here).conflicts(here)
        if conflicts or (patient and patients.setdefault(case, patient) != patient):
            raise table.error(row, f"case '{case}' has another {[*conflicts, 'patient'][0]} in a row above")
        if here != Truth():
            truth[case] = truth.get(case, here).updated(here)
    return truth, patients
