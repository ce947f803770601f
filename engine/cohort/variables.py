"""A variable gives each lesion a value, such as its site or its size, by which results are broken down."""

import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

from sonocadx.engine.core.errors import InputError
from sonocadx.engine.storage.hdf5 import read_attributes
from sonocadx.engine.storage.observer_files import read_sessions
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.form import CATEGORY
from sonocadx.engine.study.roles import Role, role_of
from sonocadx.engine.tables.vocabulary import folded

Value = str | float

SITE, SCANNER, SIZE, AGE, BIRADS = "site", "scanner", "size", "age", "birads"
PATHOLOGY, HISTOLOGY = "pathology", "histology"
TITLES = {
    SITE: "Site",
    SCANNER: "Scanner",
    SIZE: "Size",
    AGE: "Age",
    BIRADS: "BI-RADS",
    HISTOLOGY: "Histology",
    PATHOLOGY: "Pathology",
}
_ALIASES = {"label": PATHOLOGY, "bi-rads": BIRADS}
_NO_SCANNER = {"", "Unknown scanner"}
_NEVER_NUMBERS = (SITE, SCANNER, BIRADS, HISTOLOGY)


@dataclass(frozen=True)
class Variable:
    name: str
    values: Mapping[str, Value]
    """The lesions' values are all numbers, or all text. A lesion without one is absent."""

    @classmethod
    def of(cls, name: str, values: Mapping[str, Value | None]) -> "Variable":
        """Make a variable of numbers if every value is one. Texts that read alike are one value."""
        known = {lesion: value for lesion, value in values.items() if value is not None and value != ""}
        numbers = {value: as_number(value) for value in set(known.values())}
        if name not in _NEVER_NUMBERS and None not in numbers.values():
            return cls(name, {lesion: float(value) for lesion, value in known.items()})
        texts = [as_text(value).lower() if name == BIRADS else as_text(value) for value in known.values()]
        return cls(name, dict(zip(known, spelled_alike(texts), strict=True)))

    @property
    def title(self) -> str:
        return TITLES.get(self.name, self.name)

    @cached_property
    def numeric(self) -> bool:
        return self.name in (SIZE, AGE) or any(isinstance(value, float) for value in self.values.values())


def spelled_alike(texts: Sequence[str]) -> list[str]:
    """Give texts that differ only in what a reader would not notice the commonest of their spellings."""
    commonest: dict[str, str] = {}
    spelling = {text: commonest.setdefault(folded(text), text) for text, _ in Counter(texts).most_common()}
    return [spelling[text] for text in texts]


def as_number(value: Value) -> float | None:
    """Return the finite number that a value stands for, if it is one."""
    try:
        number = float(value)
    except ValueError:
        return None
    return number if math.isfinite(number) and "_" not in str(value) else None


def as_text(value: Value) -> str:
    return value if isinstance(value, str) else f"{value:.12g}"


def variable_names(project: Project) -> list[str]:
    """List the variables that every project has, and then those that were kept from tables."""
    kept = {name: None for lesion in project.study.lesions.values() for name in lesion.variables}
    return list(dict.fromkeys([*TITLES, *kept]))


def known_name(typed: str, names: list[str]) -> str | None:
    """Find a variable's name as it is stored, whatever the case in which it was typed."""
    wanted = _ALIASES.get(folded(typed), folded(typed))
    return next((name for name in names if folded(name) == wanted), None)


def variable(project: Project, name: str) -> Variable:
    """Return a variable of the project's lesions. A stored value takes precedence over a derived one."""
    names = variable_names(project)
    known = known_name(name, names)
    if known is None:
        raise InputError(f"There is no variable '{name}'. The project has: {', '.join(names)}.")
    values = dict(_DERIVED[known](project)) if known in _DERIVED else {}
    for lesion in project.study.lesions.values():
        if known in lesion.variables:
            values[lesion.name] = lesion.variables[known]
    return Variable.of(known, values)


def variables(project: Project) -> list[Variable]:
    """Return the variables that are known for at least one lesion, other than the pathology."""
    found = (variable(project, name) for name in variable_names(project) if name != PATHOLOGY)
    return [candidate for candidate in found if candidate.values]


def _scanners(project: Project) -> Mapping[str, Value | None]:
    return {
        name: " and ".join(sorted({_make_and_model(view.scanner) for view in views} - _NO_SCANNER))
        for name, views in project.study.views_of.items()
    }


@cache
def _make_and_model(scanner: str) -> str:
    """A view's scanner ends with its image's size, and a model's name often repeats the make."""
    return " ".join(dict.fromkeys(scanner.rpartition(", ")[0].split()))


def _sizes(project: Project) -> Mapping[str, Value | None]:
    """The size is the longest diameter in any view that has a true scale, to 0.1 mm."""
    sizes: dict[str, float] = {}
    for view in project.study.views:
        scaled = view.has_scale
        if scaled and not project.mark_is_damaged(view) and (mark := project.mark(view)):
            sizes[view.lesion] = max(sizes.get(view.lesion, 0), round(float(mark.size.longest_mm), 1))
    return sizes


def _has_imported_readings(project: Project) -> bool:
    """Look at the headings alone, since unpacking a large reader study takes seconds."""
    try:
        return any(read_attributes(project.path / name)["imported"] for name in project.files_in("sessions"))
    except (OSError, KeyError, RuntimeError):
        return True  # Reading the sessions names the damaged file.


def _categories(project: Project) -> Mapping[str, Value | None]:
    """The clinical category is that which came with a sheet, unless the sheet's readers differ."""
    given: dict[str, set[str]] = {}
    for session in read_sessions(project) if _has_imported_readings(project) else ():
        if not session.imported or role_of(session.reader, session.name) is not Role.READER:
            continue
        # Timed answers were given on screen, in a project that this one took in.
        for answer in (answer for answer in session.latest.values() if not answer.seconds):
            lesion = project.study.lesion_of_case.get(session.cases[answer.place][0])
            if lesion and (category := answer.response.value(CATEGORY)):
                given.setdefault(lesion, set()).add(category)
    return {lesion: categories.pop() for lesion, categories in given.items() if len(categories) == 1}


_DERIVED: dict[str, Callable[[Project], Mapping[str, Value | None]]] = {
    SCANNER: _scanners,
    SIZE: _sizes,
    BIRADS: _categories,
    AGE: lambda project: {name: truth.age for name, truth in project.truth.items()},
    HISTOLOGY: lambda project: {name: truth.histology for name, truth in project.truth.items()},
    PATHOLOGY: lambda project: {
        name: project.truth_of(name).pathology.value for name in project.study.lesions
    },
}
