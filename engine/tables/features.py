"""A features table has a row for each view: its case, label and optional patient, then numbers."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from sonocadx.engine.core.errors import InputError
from sonocadx.engine.core.wording import some
from sonocadx.engine.study.features import FeatureTable, Measured, is_radiomics
from sonocadx.engine.study.records import Pathology
from sonocadx.engine.tables.categories import holds_categories
from sonocadx.engine.tables.reading import read_table
from sonocadx.engine.tables.roles import candidates, measure_columns, with_roles
from sonocadx.engine.tables.table import Row, Table
from sonocadx.engine.tables.values import Names, Numbers, pathology
from sonocadx.engine.tables.vocabulary import MISSING
from sonocadx.engine.tables.writing import write_csv

MAX_FEATURES = 4096
SIMULATED_PREFIX = "simulated-"
DESCRIBING = ("case", "label", "patient")


class CaseTable(NamedTuple):
    """This is a table whose rows have been gathered into lesions."""

    table: Table
    lesions: list[Measured]
    rows: Mapping[str, list[Row]]
    """They go by lesion."""
    names: tuple[str, ...] = ()
    """These name the features in the lesions' views."""
    of_images: bool = False
    """This says whether the cases were named after their images."""

    @property
    def simulated(self) -> bool:
        return any(name.startswith(SIMULATED_PREFIX) for name in self.rows)


def read_features(path: Path, notes: list[str] | None = None) -> FeatureTable:
    """Read a labelled table. What was taken for granted is added to `notes`."""
    read = read_feature_rows(path)
    if notes is not None:
        notes += sorted(read.table.notes)
    return FeatureTable.of(read.names, read.lesions, read.simulated)


def read_feature_rows(path: Path, *, labelled: bool = True, least: int = 1) -> CaseTable:
    """Read a table of at least `least` features, ours or pyradiomics'. Its labels may be optional."""
    label = ("label",) if labelled else ()
    table = _without_mask_label(read_table(path, ("case", *label), ("image", *label)))
    table = with_roles(table, DESCRIBING)
    if labelled and "label" not in table.columns:
        raise InputError(
            f"{path}: no column holds the pathology. Add one called label, or give the table to a project "
            "with --features."
        )
    if of_images := "case" not in table.columns:
        table = _cases_from_images(table)
    _refuse_retrainings(table)
    table, columns = _feature_columns(table)
    if not least <= len(columns) <= MAX_FEATURES:
        raise InputError(f"{path}: there are {len(columns)} feature columns. Give from 1 to {MAX_FEATURES}.")
    gathered = gather_cases(table)
    values = Numbers(table, columns).matrix() if columns else [()] * len(table.rows)
    view_of = {row.number: view for row, view in zip(table.rows, values, strict=True)}
    for lesion in gathered.lesions:
        lesion.views.extend(view_of[row.number] for row in gathered.rows[lesion.name])
    return gathered._replace(names=tuple(map(table.heading, columns)), of_images=of_images)


def gather_cases(table: Table) -> CaseTable:
    """Give a lesion, as yet without views, for each case. Its rows must agree on its label and patient."""
    names, patients = Names(table, "case"), Names(table, "patient")
    lesions: dict[str, Measured] = {}
    rows: dict[str, list[Row]] = {}
    known: dict[tuple[str, ...], list[Row]] = {}
    for row, texts in zip(table.rows, zip(*map(table.texts, DESCRIBING), strict=True), strict=True):
        if texts not in known:
            label = pathology(table, row, "label") if "label" in table.columns else Pathology.UNKNOWN
            this = Measured(names.required(row), patients(row), label, [])
            first, known[texts] = lesions.setdefault(this.name, this), rows.setdefault(this.name, [])
            for here, there in ((this.pathology, first.pathology), (this.patient, first.patient)):
                if here != there:
                    where = rows[this.name][0].number
                    raise table.error(
                        row, f"case '{this.name}' has '{here}' here but '{there}' in row {where}"
                    )
        known[texts].append(row)
    return CaseTable(table, list(lesions.values()), rows)


def _without_mask_label(table: Table) -> Table:
    """pyradiomics' Label is the value that marks the lesion in its mask."""
    values = table.values("label")
    if not (is_radiomics(table.header) and len(values) == 1 and values.pop().isdecimal()):
        return table
    table.notes.add(f"'{table.heading('label')}' was taken for the value of the mask, not for the pathology.")
    return replace(table, columns={column: at for column, at in table.columns.items() if column != "label"})


def _cases_from_images(table: Table) -> Table:
    """Name each row's case after its image or, if the images are all named alike, after their folders."""
    table = with_roles(table, ["image"])
    # This kind of path takes both kinds of slash.
    paths = [PureWindowsPath(table.required(row, "image")) for row in table.rows]
    stems = [PureWindowsPath(path.name.removesuffix(".gz")).stem for path in paths]
    names = stems if len(set(stems)) == len(stems) else [path.parent.name for path in paths]
    if len(set(paths)) < len(paths) or not all(names):
        raise InputError(f"{table.path}: the images do not tell the lesions apart. Add a column called case.")
    table.notes.add(f"There is no case column, so each case was named after its '{table.heading('image')}'.")
    width = len(table.header)
    rows = [
        Row(row.number, [*map(row.cell, range(width)), name])
        for row, name in zip(table.rows, names, strict=True)
    ]
    return replace(table, header=[*table.header, "case"], columns=table.columns | {"case": width}, rows=rows)


def _refuse_retrainings(table: Table) -> None:
    """A case that comes again under another run was scored again. Its rows are not views."""
    cases = table.texts("case")
    for column in (*candidates(table, "run"), *candidates(table, "fold")):
        first: dict[str, str] = {}
        for row, case, run in zip(table.rows, cases, table.texts(column), strict=True):
            if first.setdefault(case, run) != run:
                raise table.error(
                    row,
                    f"case '{case}' comes again under another '{table.heading(column)}', so these look like "
                    "the predictions of retrained models, not features. Give them to 'sonocadx instability', "
                    "or choose 'Predictions of my own model' in the window. If the rows are views, remove "
                    "that column",
                )


def _feature_columns(table: Table) -> tuple[Table, list[str]]:
    others = [column for column in table.columns if column not in DESCRIBING]
    diagnostics = {column for column in others if column.startswith("diagnostics_")}
    # pyradiomics has a feature called Id, which must not pass for an identifier.
    radiomics = {column for column in others if is_radiomics([table.heading(column)])} - diagnostics
    known = radiomics | diagnostics
    kept = set(measure_columns(table, (column for column in others if column not in known)))
    if diagnostics:
        table.notes.add(f"Columns of diagnostics, not used: {len(diagnostics)}.")
    if categories := [column for column in others if column in kept and _has_subcategories(table, column)]:
        table.notes.add(f"Columns of categories, not used: {', '.join(map(table.heading, categories))}.")
    if radiomics:
        table, radiomics = _usable_radiomics(table, [column for column in others if column in radiomics])
    kept = radiomics | (kept - set(categories))
    return table, [column for column in others if column in kept]


def _has_subcategories(table: Table, column: str) -> bool:
    return any(text[-1:].isalpha() for text in table.texts(column)) and holds_categories(table, column)


def _usable_radiomics(table: Table, columns: list[str]) -> tuple[Table, set[str]]:
    """pyradiomics leaves a row empty where it failed, and writes features that are undefined or constant."""
    failed = {row.number for row in table.rows if not any(table.text(row, column) for column in columns)}
    if 0 < len(failed) < len(table.rows):
        table.notes.add(f"Rows with no features, left out: {some(sorted(failed))}.")
        table = replace(table, rows=[row for row in table.rows if row.number not in failed])
    idle = [column for column in columns if _is_idle(set(table.texts(column)))]
    if idle:
        headings = [table.heading(column) for column in idle]
        table.notes.add(f"Features that are constant or undefined in some row, not used: {some(headings)}.")
    return table, set(columns) - set(idle)


def _is_idle(texts: set[str]) -> bool:
    return len(texts) == 1 or not texts.isdisjoint({*MISSING, "NaN", "NA", "inf", "-inf"})


def feature_rows(lesions: list[Measured]) -> list[list[str | float]]:
    return [
        [lesion.name, lesion.pathology.value, lesion.patient, *view]
        for lesion in lesions
        for view in lesion.views
    ]


def write_features(path: Path, names: tuple[str, ...], lesions: list[Measured], simulated: bool) -> None:
    """The format has no place for a remark, so simulated data shows in the names of the cases."""
    if simulated and not any(lesion.name.startswith(SIMULATED_PREFIX) for lesion in lesions):
        lesions = [lesion._replace(name=SIMULATED_PREFIX + lesion.name) for lesion in lesions]
    write_csv(path, [*DESCRIBING, *names], feature_rows(lesions))
