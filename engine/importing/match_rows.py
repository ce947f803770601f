"""A scan that no row names finds its row here: by its identifiers, its folders or its name.

A row is never joined to an image that contradicts it. An image without a row is merely of unknown pathology.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from sonocadx.engine.core.file_names import comparable
from sonocadx.engine.core.wording import some
from sonocadx.engine.importing.read_files import Found
from sonocadx.engine.tables.pathology import Entry, Sheet


class Matches(NamedTuple):
    scans: list[Found]
    several_rows: dict[Path, list[int]]
    """These scans fit more than one row, and so have none."""
    notes: list[str]


def match_rows(scans: Sequence[Found], sheet: Sheet) -> Matches:
    matcher = _Matcher(sheet, scans)
    fits = [[scan.source.entry] if scan.source.entry else matcher(scan) for scan in scans]
    sides: dict[int, set[str]] = defaultdict(set)
    for scan, entries in zip(scans, fits, strict=True):
        if len(entries) == 1:
            sides[entries[0].row].add(scan.identity.laterality)
    bilateral = {row for row, seen in sides.items() if seen >= {"L", "R"}}
    matched, several = [], {}
    for scan, entries in zip(scans, fits, strict=True):
        if len(entries) > 1:
            several[scan.path] = sorted(entry.row for entry in entries)
        joined = len(entries) == 1 and entries[0].row not in bilateral
        matched.append(scan._replace(entry=entries[0]) if joined else scan)
    lists = {
        "Rows not joined to an image of another patient ID, accession number or side": matcher.contradicted,
        "Rows not joined, as they fit images of both breasts (a 'side' column settles it)": bilateral,
    }
    notes = [
        f"{title}: {some([f'row {row}' for row in sorted(rows)], 10)}."
        for title, rows in lists.items()
        if rows
    ]
    return Matches(matched, several, notes)


def _unpadded(identifier: str) -> str:
    return identifier.casefold().lstrip("0") or identifier


class _Index:
    """This finds rows by the text of one of their cells."""

    def __init__(self, entries: Iterable[tuple[str, Entry]]) -> None:
        self._rows: dict[str, dict[str, Entry]] = defaultdict(dict)
        for text, entry in entries:
            if text:
                self._rows[comparable(text)].setdefault(entry.case, entry)

    def __call__(self, *texts: str) -> dict[str, Entry]:
        return {case: entry for text in texts for case, entry in self._rows.get(comparable(text), {}).items()}


class _Matcher:
    def __init__(self, sheet: Sheet, scans: Sequence[Found]) -> None:
        entries = [entry for entry in sheet.entries if not entry.image]
        ids = {_unpadded(scan.identity.patient_id) for scan in scans} - {""}
        accessions = {scan.identity.accession.casefold() for scan in scans} - {""}
        # A column may hold the study's own patient numbers, or the laboratory's accession numbers.
        self._real_patients = any(
            entry.patient and (entry.patient in sheet.identifying or _unpadded(entry.patient) in ids)
            for entry in entries
        )
        real_accessions = any(entry.accession.casefold() in accessions for entry in entries)
        self._by_case = _Index((entry.name, entry) for entry in entries)
        self._by_patient = _Index((entry.patient, entry) for entry in entries)
        self._stems = Counter(comparable(scan.path.stem) for scan in scans)
        self._accession = {entry.row: entry.accession if real_accessions else "" for entry in entries}
        if not real_accessions:
            cases = accessions - self._numbered_by_place(scans)
            self._accession |= {entry.row: entry.name for entry in entries if entry.name.casefold() in cases}
        self._by_accession = _Index((self._accession[entry.row], entry) for entry in entries)
        self.contradicted: set[int] = set()

    def __call__(self, scan: Found) -> list[Entry]:
        """Return the rows that a scan fits, one for each case."""
        identity, source = scan.identity, scan.source
        clues = (
            self._by_accession(identity.accession),
            self._by_case(identity.patient_id),
            self._by_patient(identity.patient_id),
            self._by_case(*source.folders, self._leading_case(source.path)),
        )
        by_accession, by_id, by_patient, by_place = (
            {case: entry for case, entry in clue.items() if self._agrees(entry, scan)} for clue in clues
        )
        # What the file says of itself outranks where it lies: a folder called 1 may be a series.
        own = by_accession or by_patient or by_id
        found = [own[case] for case in own if case in by_place]
        if not found:  # But a patient's only row does not outrank another that the place names.
            found = list((own if own and own is not by_patient else own | by_place).values())
        if not found:
            self.contradicted |= {entry.row for clue in clues for entry in clue.values()}
        return found

    def _numbered_by_place(self, scans: Sequence[Found]) -> set[str]:
        """Return the short numbers that name a file or folder, and are accession numbers by chance."""
        return {
            name
            for scan in scans
            for name in (*scan.source.folders, self._leading_case(scan.path))
            if name.isdigit() and len(name) <= 4 and name != scan.identity.accession
        }

    def _agrees(self, entry: Entry, scan: Found) -> bool:
        identity = scan.identity
        pairs = (
            (_unpadded(entry.patient) if self._real_patients else "", _unpadded(identity.patient_id)),
            (self._accession[entry.row].casefold(), identity.accession.casefold()),
            (entry.side, identity.laterality if identity.laterality in ("L", "R") else ""),
        )
        return all(in_row == in_image for in_row, in_image in pairs if in_row and in_image)

    def _leading_case(self, path: Path) -> str:
        """Return the longest case that the name starts with: 12 for 12_trans.png, but not for 120.png."""
        stem = comparable(path.stem)
        if self._stems[stem] > 1:  # A name that recurs, like 1.dcm, numbers views and not lesions.
            return ""
        starts = [stem[: gap.start()] for gap in re.finditer(r"[_\- (]|$", stem)]
        return next((start for start in reversed(starts) if self._by_case(start)), "")
