"""The features table: case, label, optional patient, then numbers. A row for each view."""

from pathlib import Path

from sonocadx.engine.core.errors import InputError
from sonocadx.engine.study.features import FeatureTable, Measured
from sonocadx.engine.tables.reading import Table, read_table
from sonocadx.engine.tables.values import Names, Numbers, pathology
from sonocadx.engine.tables.writing import write_csv

MAX_FEATURES = 64
SIMULATED_PREFIX = "simulated-"
DESCRIBING = ("case", "label", "patient")


def read_features(path: Path, notes: list[str] | None = None) -> FeatureTable:
    """What was taken for granted is added to `notes`."""
    table = read_table(path, DESCRIBING[:2])
    columns = [column for column in table.columns if column not in DESCRIBING]
    if remarks := [column for column in columns if _is_remarks(table, column)]:
        table.notes.add(f"Columns without a number, not used: {', '.join(map(table.heading, remarks))}.")
        columns = [column for column in columns if column not in remarks]
    if not 1 <= len(columns) <= MAX_FEATURES:
        raise InputError(f"{path}: there are {len(columns)} feature columns. Give from 1 to {MAX_FEATURES}.")
    names, patients = Names(table, "case"), Names(table, "patient")
    lesions: dict[str, tuple[int, Measured]] = {}
    known: dict[tuple[str, ...], Measured] = {}
    described = zip(*map(table.texts, DESCRIBING), strict=True)
    for row, texts, view in zip(
        table.rows, described, Numbers(table, columns).matrix().tolist(), strict=True
    ):
        if texts not in known:
            this = Measured(
                names.required(row), texts[2] and patients(row), pathology(table, row, "label"), []
            )
            first_row, first = lesions.setdefault(this.name, (row.number, this))
            for here, there in ((this.pathology, first.pathology), (this.patient, first.patient)):
                if here != there:
                    raise table.error(
                        row, f"case '{this.name}' has '{here}' here but '{there}' in row {first_row}"
                    )
            known[texts] = first
        known[texts].views.append(view)
    if notes is not None:
        notes += sorted(table.notes)
    simulated = any(name.startswith(SIMULATED_PREFIX) for name in lesions)
    return FeatureTable.of(map(table.heading, columns), [lesion for _, lesion in lesions.values()], simulated)


def _is_remarks(table: Table, column: str) -> bool:
    return not any(character.isdigit() for row in table.rows for character in table.text(row, column))


def feature_rows(lesions: list[Measured]) -> list[list[str | float]]:
    return [[one.name, one.pathology.value, one.patient, *view] for one in lesions for view in one.views]


def write_features(path: Path, names: tuple[str, ...], lesions: list[Measured], simulated: bool) -> None:
    """The format has no place for a remark, so simulated data shows in the names of the cases."""
    if simulated and not any(one.name.startswith(SIMULATED_PREFIX) for one in lesions):
        lesions = [one._replace(name=SIMULATED_PREFIX + one.name) for one in lesions]
    write_csv(path, [*DESCRIBING, *names], feature_rows(lesions))
