"""This module reads what a person types into the case table: a lesion's name, a value or a reason."""

import unicodedata
from functools import cached_property

from sonocadx.engine.cohort.variables import AGE, BIRADS, SCANNER, SITE, SIZE, as_number, as_text
from sonocadx.engine.core.errors import InputError
from sonocadx.engine.importing.key_file import default_key_path
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.identifiers import Identifiers
from sonocadx.engine.study.records import Pathology
from sonocadx.engine.tables.categories import parse_category
from sonocadx.engine.tables.reading import read_table
from sonocadx.engine.tables.vocabulary import LABELS, MISSING, folded
from sonocadx.imaging.io.identity import OLDEST_KEPT, Identity

LONGEST_NAME, LONGEST_TEXT = 100, 500
_OLDEST = 125


def tidy(text: str, what: str, longest: int = LONGEST_TEXT) -> str:
    """Return the text on one line, with single spaces and nothing invisible."""
    if len(text) > longest:
        raise InputError(f"{what} may have at most {longest} characters.")
    spaced = " ".join(unicodedata.normalize("NFC", text).split())
    return "".join(filter(str.isprintable, spaced)).strip()


def pathology_of(text: str) -> Pathology:
    """Read a pathology in words. A number could stand for either, and is refused."""
    pathology = LABELS.get(folded(text))
    if pathology is None:
        raise InputError(f"The pathology '{text}' is not benign, malignant, normal or unknown.")
    return pathology


def age_of(text: str) -> float | None:
    if folded(text) in MISSING:
        return None
    age = as_number(text.replace(",", "."))
    if age is None or not 0 <= age <= _OLDEST:
        raise InputError(f"The {AGE} '{text}' is not a number of years from 0 to {_OLDEST}.")
    return float(min(age, OLDEST_KEPT))


def checked_value(variable: str, text: str) -> str:
    """Return a variable's value as it is stored, which is empty if it is not known."""
    if folded(text) in MISSING and variable == SIZE:
        return ""
    if variable == BIRADS:
        category = parse_category(text)
        if category is None:
            raise InputError(f"The BI-RADS category '{text}' is not one of 0 to 6, 4a, 4b or 4c.")
        return category
    if variable == SIZE:
        size = as_number(folded(text).removesuffix("mm").replace(",", "."))
        if size is None or size <= 0:
            raise InputError(f"The {SIZE} '{text}' is not a length in mm.")
        return as_text(size)
    return text


class Scrubber:
    """A scrubber keeps dates, long numbers and the identifiers in the project's key out of what is typed."""

    def __init__(self, project: Project) -> None:
        self._key = default_key_path(project.path)

    @cached_property
    def _identifiers(self) -> Identifiers:
        people = []
        if self._key.is_file():
            table = read_table(self._key, ("kind", "code", "source"))
            for row in table.rows:
                kind, source = table.text(row, "kind"), table.text(row, "source")
                if kind == "name":
                    people.append(Identity(patient_name=source))
                elif kind in ("patient", "patient ID", "accession") and len(source) > 3:
                    people.append(Identity(patient_id=source))
        return Identifiers(people)

    def name(self, text: str, what: str) -> str:
        """Check the name of a lesion or the code of a patient."""
        name = tidy(text, what, LONGEST_NAME)
        if name and self._identifiers.appear_in(name):
            raise InputError(f"{what} would hold a patient's name or number. Choose a study code.")
        return name

    def text(self, text: str, variable: str = "") -> str:
        """A site may well share a word with a patient's name, and a measurement may be a long number."""
        is_measurement = "." in text and as_number(text) is not None
        if not text or variable in (SITE, SCANNER, SIZE, BIRADS) or is_measurement:
            return text
        return self._identifiers.scrub(text)
