"""A truth table gives an analysis its pathology. Nothing of it is stored, so ages over 89 stay."""

from pathlib import Path

from sonocadx.engine.study.records import Truth
from sonocadx.engine.tables.pathology import read_sheet
from sonocadx.engine.tables.reading import NoHeaderError, read_table
from sonocadx.engine.tables.roles import with_roles
from sonocadx.engine.tables.table import Table
from sonocadx.engine.tables.values import Ages, Names, pathology
from sonocadx.engine.tables.vocabulary import MISSING


def read_truth(path: Path) -> tuple[dict[str, Truth], dict[str, str], list[str]]:
    """Return each case's truth, its patient if that is given, and what was taken for granted."""
    try:
        table = read_table(path, ("case", "label"))
    except NoHeaderError:  # A pathology sheet may name its lesions by patient or by image.
        sheet = read_sheet(path)
        patients = {case: patient for case, patient in sheet.patients.items() if patient}
        return sheet.truth, patients, sheet.notes
    return *table_truth(table), sorted(table.notes)


def table_truth(table: Table) -> tuple[dict[str, Truth], dict[str, str]]:
    """Read the columns that describe a case, which may be repeated in each of its rows."""
    table = with_roles(table, ("case", "label", "patient", "age", "histology", "verification"))
    name, age = Names(table, "case"), Ages(table, "age")
    truth: dict[str, Truth] = {}
    patients: dict[str, str] = {}
    for row in table.rows:
        case = name.required(row)
        texts = (table.text(row, role) for role in ("patient", "histology", "verification"))
        patient, histology, verification = ("" if text.casefold() in MISSING else text for text in texts)
        here = Truth(pathology(table, row, "label"), age(row), histology, verification)
        conflicts = truth.get(case, here).conflicts(here)
        if conflicts or (patient and patients.setdefault(case, patient) != patient):
            raise table.error(row, f"case '{case}' has another {[*conflicts, 'patient'][0]} in a row above")
        if here != Truth():
            truth[case] = truth.get(case, here).updated(here)
    return truth, patients
