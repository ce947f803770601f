"""The cases of a table are filtered and broken down by its columns, as a project's are by its variables."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from sonocadx.engine.cohort.filters import read_filter, tester
from sonocadx.engine.cohort.selection import Selection, select
from sonocadx.engine.cohort.variables import AGE, BIRADS, PATHOLOGY, Value, Variable, known_name, variable
from sonocadx.engine.core.errors import InputError
from sonocadx.engine.core.wording import some
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.records import Pathology
from sonocadx.engine.tables.categories import parse_category
from sonocadx.engine.tables.reading import read_table
from sonocadx.engine.tables.table import Row, Table
from sonocadx.engine.tables.values import Ages, Names, pathology
from sonocadx.engine.tables.vocabulary import MISSING, folded, is_identifying, roles_of

_ROLES = ("site", "scanner", AGE, BIRADS, "histology")


class ProjectVariables:
    """This gives a project the face of `TableVariables`, so that an analysis can take either."""

    def __init__(self, project: Project) -> None:
        self._project = project

    def select(self, cases: Sequence[str], where: str) -> Selection:
        reasons = select(self._project, where).left_out
        left_out = {case: reasons[case] for case in cases if case in reasons}
        return _selection(cases, left_out, where)

    def variable(self, name: str) -> Variable:
        return variable(self._project, name)


class TableVariables:
    """Any column with one value for each case is a variable. The files are read only if one is wanted."""

    def __init__(self, *paths: Path) -> None:
        """Where two tables have a column of one name, the later one's is taken."""
        self._paths = paths

    def select(self, cases: Sequence[str], where: str) -> Selection:
        left_out: dict[str, str] = {}
        for condition in read_filter(where, list(self._columns)) if where else ():
            compared = self.variable(condition.variable)
            fits = tester(condition, compared)
            for case in cases:
                if not fits(compared.values.get(case)):
                    left_out.setdefault(case, f"outside the filter {condition}")
        return _selection(cases, left_out, where)

    def variable(self, name: str) -> Variable:
        known = known_name(name, list(self._columns))
        if known is None:
            raise InputError(
                f"{self._paths[0]}: there is no column '{name}'. There are: {some(list(self._columns), 15)}."
            )
        table, column = self._columns[known]
        case_of, values = Names(table, "case"), dict[str, Value]()
        for row in table.rows:
            value = _value(table, row, column)
            if value is not None and folded(str(values.setdefault(case_of(row), value))) != folded(
                str(value)
            ):
                raise table.error(row, f"case '{case_of(row)}' has another {known} in a row above")
        is_label = column == "label"
        return Variable.of(PATHOLOGY if is_label else _role(table.heading(column)) or known, values)

    def heading(self, name: str) -> str:
        """Return the heading of a variable's column, as the file has it."""
        table, column = self._columns[self.variable(name).name]
        return table.heading(column)

    @cached_property
    def _columns(self) -> dict[str, tuple[Table, str]]:
        found = {}
        for path in self._paths:
            table = read_table(path, ("case",), optional=("label", "patient"), sheets_as="reader")
            for column in table.columns:
                heading = table.heading(column)
                if column not in ("case", "patient") and not is_identifying(heading):
                    found[PATHOLOGY if column == "label" else heading] = table, column
                    if column != "label" and (role := _role(heading)):
                        found[role] = table, column
        return found


def variables_of(source: Project | Path, *more_tables: Path) -> ProjectVariables | TableVariables:
    return TableVariables(source, *more_tables) if isinstance(source, Path) else ProjectVariables(source)


def _selection(cases: Sequence[str], left_out: dict[str, str], where: str) -> Selection:
    kept = tuple(case for case in cases if case not in left_out)
    if where and not kept:
        raise InputError(f"No lesion of this analysis fits the filter '{where}'.")
    return Selection(kept, left_out)


def _role(heading: str) -> str:
    return next((role for role in roles_of(heading) if role in _ROLES), "")


def _value(table: Table, row: Row, column: str) -> Value | None:
    text, role = table.text(row, column), _role(table.heading(column))
    if column == "label":
        label = pathology(table, row, column)
        return None if label is Pathology.UNKNOWN else label.value
    if folded(text) in MISSING:
        return None
    if role == AGE:
        return Ages(table, column)(row)
    if role == BIRADS:
        return parse_category(text) or text
    return text
