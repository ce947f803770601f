"""Gives lesions and patients their names, and keeps identifiers in the key and out of the project."""

from collections import defaultdict
from collections.abc import Container, Iterable, Sequence
from pathlib import Path

from sonocadx.engine.core.errors import InputError
from sonocadx.engine.importing.key_file import Key, is_code
from sonocadx.engine.importing.pair_masks import Source
from sonocadx.engine.importing.read_files import Found
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.identifiers import Identifiers, is_number_of
from sonocadx.engine.study.records import Study, Truth, View
from sonocadx.engine.tables.pathology import Sheet
from sonocadx.imaging.io.deidentify import Identity, Tags

_NOTED = ("patient ID", "name", "accession")
"""The kinds of the key's rows for the first fields of an `Identity`."""


def open_key(project: Project, path: Path, sheet: Sheet) -> tuple[Key, list[str]]:
    if path.resolve().is_relative_to(project.path.resolve()):
        raise InputError(f"{path}: the key holds identifiers, so it must be kept outside the project.")
    if not path.resolve().parent.is_dir():
        raise InputError(f"{path}: there is no such folder for the key.")
    used = [name for lesion in project.study.lesions.values() for name in (lesion.name, lesion.patient)]
    lost = not path.exists() and not project.study.simulated and any(map(is_code, used))
    note = f"The key {path} was not found, so patients from earlier imports cannot be recognised."
    return Key(path, [*used, *sheet.truth]), [note] * lost


def _code_of(view: View) -> str:
    return f"image-{view.fingerprint[:12]}"


def _noted_identity(key: Key, view: View) -> Identity:
    patient_id, name, accession = (key.noted(kind, _code_of(view)) for kind in _NOTED)
    return Identity(patient_id, name, accession, laterality=view.side)


def recall_unlisted(study: Study, key: Key) -> list[Found]:
    """What the key knows of the views that no table has named, so that a later one can without the files."""
    found = []
    for view in study.views:
        if not study.lesions[view.lesion].listed and (noted := key.noted("file", _code_of(view))):
            path, depth = Path(noted), int(key.noted("folders", _code_of(view)) or 0)
            source = Source(path, path.parts[-1 - depth : -1], path)
            found.append(Found(source, _noted_identity(key, view), Tags(), view.fingerprint))
    return found


class Naming:
    def __init__(self, study: Study, scans: Sequence[Found], sheet: Sheet, key: Key, recode: bool) -> None:
        self.key, self.recode = key, recode or sheet.recode
        self._existing = {name.casefold(): name for name in study.lesions}
        named = (entry for entry in sheet.entries if entry.case.casefold() in self._existing)
        if recode and (kept := next((entry for entry in named if not is_code(entry.case.upper())), None)):
            cause = f"'{kept.case}' is already a lesion's name here. Recoding needs a new project"
            raise InputError(f"{sheet.path}, row {kept.row}: {cause}.")
        self._typed = {entry.case: entry.name for entry in sheet.entries}
        self._own: dict[str, list[Identity]] = defaultdict(list)
        for scan in scans:
            if scan.entry and not scan.simulated:
                self._own[scan.entry.case].append(scan.identity)
        people = {scan.identity for scan in scans if not scan.simulated}
        people |= {_noted_identity(key, view) for view in study.views if not view.simulated}
        self._in_names = Identifiers(people, sheet.identifying)
        hidden = sheet.truth if self.recode else ()
        self._in_text = Identifiers(
            people, {*sheet.identifying, *sheet.patients.values(), *filter(_is_long, hidden)}
        )

    def known(self, case: str) -> str:
        return self.key.known("lesion", case) or self._existing.get(case.casefold(), "")

    def listed(self, case: str) -> str:
        if name := self.known(case):
            return name
        typed = self._typed.get(case, case)
        hidden = self.recode or self._in_names.appear_in(typed) or is_number_of(self._own[case], typed)
        return self.key.code("lesion", case) if hidden else case

    def unlisted(self, scan: Found) -> str:
        """One lesion for each side in a DICOM series, and for each other file."""
        identity = scan.identity
        if not identity.series:
            return self.of_its_own(scan)
        return self.key.code(
            "lesion", f"series {identity.series} {identity.laterality} of {identity.patient_id}".strip()
        )

    def of_its_own(self, scan: Found) -> str:
        return self.key.code("lesion", f"{scan.source.path.resolve()} ({scan.fingerprint[:8]})")

    def patient(self, source: str) -> str:
        return source and self.key.code("patient", source)

    def patient_ids(self, views: Iterable[View]) -> set[str]:
        """Of earlier imports, as far as the key knows them."""
        return {_noted_identity(self.key, view).patient_id.casefold() for view in views} - {""}

    def scrubbed(self, truth: Truth) -> Truth:
        scrub = self._in_text.scrub
        return truth._replace(histology=scrub(truth.histology), verification=scrub(truth.verification))

    def save(self, placed: Iterable[tuple[Found, View]], moved: Container[Path]) -> None:
        """What the user grouped by hand is not noted for a later table to undo."""
        for scan, view in placed:
            for kind, source in zip(_NOTED, scan.identity[:3], strict=True):
                self.key.note(kind, _code_of(view), source)
            if not scan.entry and scan.source.path not in moved:
                self.key.note("file", _code_of(view), str(scan.source.path.resolve()))
                self.key.note("folders", _code_of(view), str(len(scan.source.folders)))
        self.key.save()


def _is_long(case: str) -> bool:
    return len(case) > 3
