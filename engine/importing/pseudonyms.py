"""Lesions and patients get their names here. Identifiers stay in the key and out of the project."""

import re
from collections import defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from sonocadx.engine.core.errors import InputError
from sonocadx.engine.importing.key_file import Key, is_code
from sonocadx.engine.importing.origin import Origin
from sonocadx.engine.importing.pair_masks import Source
from sonocadx.engine.importing.read_files import Found
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.identifiers import Identifiers, is_number_of
from sonocadx.engine.study.records import Study, Truth, View
from sonocadx.engine.tables.pathology import Sheet
from sonocadx.imaging.io.deidentify import Tags
from sonocadx.imaging.io.identity import Identity

# These are the kinds of the key's rows, by the field of an `Identity` that each notes.
_NOTED = {
    "patient_id": "patient ID",
    "patient_name": "name",
    "accession": "accession",
    "issuer": "issuer",
    "birth_date": "birth date",
}
_BUILT_IN = ("site", "scanner", "size", "age", "birads", "histology")
_DECIMAL = re.compile(r"[-+]?\d{0,5}[.,]\d+(e[-+]?\d+)?", re.IGNORECASE)


def open_key(project: Project, path: Path, sheet: Sheet) -> tuple[Key, list[str]]:
    if path.resolve().is_relative_to(project.path.resolve()):
        raise InputError(f"{path}: the key holds identifiers, so it must be kept outside the project.")
    if not path.resolve().parent.is_dir():
        raise InputError(f"{path}: there is no such folder for the key.")
    used = [name for lesion in project.study.lesions.values() for name in (lesion.name, lesion.patient)]
    lost = not path.exists() and not project.study.simulated and any(map(is_code, used))
    note = f"The key {path} was not found, so patients from earlier imports cannot be recognised."
    return Key(path, [*used, *sheet.truth]), [note] if lost else []


def _code_of(view: View) -> str:
    return f"image-{view.fingerprint[:12]}"


def _noted_identity(key: Key, view: View) -> Identity:
    noted: dict[str, Any] = {field: key.noted(kind, _code_of(view)) for field, kind in _NOTED.items()}
    return Identity(**noted, laterality=view.side)


def recall_unlisted(study: Study, key: Key) -> list[Found]:
    """Recall the views that no table has named, so that a later one can name them without the files."""
    found = []
    for view in study.views:
        if not study.lesions[view.lesion].listed and (noted := key.noted("file", _code_of(view))):
            path, depth = Path(noted), int(key.noted("folders", _code_of(view)) or 0)
            source = Source(path, path.parts[-1 - depth : -1], path)
            found.append(Found(source, _noted_identity(key, view), Tags(), view.fingerprint))
    return found


class Naming:
    def __init__(
        self, study: Study, scans: Sequence[Found], sheet: Sheet, key: Key, recode: bool, origin: Origin
    ) -> None:
        self.key, self.recode, self._origin = key, recode or sheet.recode, origin
        # The same patient ID at another hospital is another woman.
        own = {study.lesions[name].patient for name in study.lesions.keys() - origin.foreign}
        self.foreign_patients = {study.lesions[name].patient for name in origin.foreign} - own
        names = {name for lesion in study.lesions.values() for name in lesion.variables}
        self._variables = {name.casefold(): name for name in (*names, *_BUILT_IN)}
        self._existing = {name.casefold(): name for name in study.lesions}
        named = (entry for entry in sheet.entries if entry.case.casefold() in self._existing)
        if recode and (kept := next((entry for entry in named if not is_code(entry.case.upper())), None)):
            cause = f"'{kept.case}' is already a lesion's name here. Recoding needs a new project"
            raise InputError(f"{sheet.path}, row {kept.row}: {cause}.")
        self._typed = {entry.case: entry.name for entry in sheet.entries}
        people = {scan.identity for scan in scans if not scan.simulated}
        people |= {_noted_identity(key, view) for view in study.views if not view.simulated}
        self._in_names = Identifiers(people, sheet.identifying)
        self._own: dict[str, list[Identity]] = defaultdict(list)
        for scan in scans:
            if scan.entry and not scan.simulated:
                self._own[scan.entry.case].append(scan.identity)
        hidden = [case for case in self._typed.values() if self.recode and len(case) > 3]
        patients = () if sheet.layout.name else sheet.patients.values()
        self._in_text = Identifiers(people, {*sheet.identifying, *patients, *hidden})

    def known(self, case: str) -> str:
        return self.key.known("lesion", case) or self._existing.get(case.casefold(), "")

    def listed(self, case: str) -> str:
        if name := self.known(case):
            return name
        typed = self._typed.get(case, case)
        hidden = self.recode or self._in_names.appear_in(typed) or is_number_of(self._own[case], typed)
        return self.key.code("lesion", case) if hidden else case

    def unlisted(self, scan: Found, label: str) -> str:
        """Name a lesion for each side and label in a DICOM series, and for each other file."""
        identity = scan.identity
        if not identity.series:
            return self.key.code("lesion", f"{scan.path.resolve()} ({scan.fingerprint[:8]})")
        source = f"series {identity.series} {identity.laterality} of {identity.patient_id} {label}"
        return self.key.code("lesion", source.strip())

    def patient(self, source: str) -> str:
        if not source:
            return ""
        known, at_origin = self.key.known("patient", source), f"{source} at {self._origin.name}"
        is_taken = self.key.known("patient", at_origin) or (known and known in self.foreign_patients)
        return self.key.code("patient", at_origin if is_taken else source)

    def noted_identity(self, view: View) -> Identity:
        return _noted_identity(self.key, view)

    def patient_ids(self, views: Iterable[View]) -> set[str]:
        """Return the patient IDs of earlier imports, as far as the key knows them."""
        return {_noted_identity(self.key, view).patient_id.casefold() for view in views} - {""}

    def scrubbed(self, truth: Truth) -> Truth:
        scrub = self._in_text.scrub
        return truth._replace(histology=scrub(truth.histology), verification=scrub(truth.verification))

    def scrubbed_variables(self, variables: Mapping[str, str]) -> dict[str, str]:
        """Scrub the values, and spell each name as the project does."""
        scrub = self._in_text.scrub
        return {
            self._variables.get(name.casefold(), name): value if _DECIMAL.fullmatch(value) else scrub(value)
            for name, value in variables.items()
        }

    def save(self, placed: Iterable[tuple[Found, View]], moved: Container[Path]) -> None:
        """Write the key. What the user grouped by hand is not noted for a later table to undo."""
        for scan, view in placed:
            for field, kind in _NOTED.items():
                self.key.note(kind, _code_of(view), getattr(scan.identity, field))
            if not scan.entry and scan.path not in moved:
                self.key.note("file", _code_of(view), str(scan.path.resolve()))
                self.key.note("folders", _code_of(view), str(len(scan.source.folders)))
        self.key.save()
