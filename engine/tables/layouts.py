"""A layout describes the table of a published data set, which is recognised by its header."""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files

from sonocadx.engine.tables.table import Table, column_key


@dataclass(frozen=True)
class Layout:
    """The fields are the keys of a file in `resources/layouts`."""

    header: Sequence[str] = ()
    name: str = ""
    credit: str = ""
    columns: Mapping[str, str] = field(default_factory=dict)
    """This gives the heading of each role."""
    spacing_unit_mm: float = 1
    patient_ends_at: str = ""
    """If given, only what comes before this in the patient's cell names the patient."""
    one_lesion_an_image: bool = False
    """If so, a mask in several pieces is no question: the largest is the lesion."""


@cache
def layouts() -> list[Layout]:
    found = (files("sonocadx.resources") / "layouts").iterdir()
    return [Layout(**tomllib.loads(file.read_text("utf-8"))) for file in found if file.name.endswith(".toml")]


def layout_of(table: Table) -> Layout | None:
    fitting = (layout for layout in layouts() if table.columns.keys() >= set(map(column_key, layout.header)))
    return next(fitting, None)
