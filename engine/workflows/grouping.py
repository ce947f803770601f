"""Places imported scans in a study: which patient, which lesion, under what name."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sonocadx.engine.errors import InputError
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.records import Lesion, Pathology, Stamp, Study, Truth, View
from sonocadx.engine.tables.key import Key
from sonocadx.engine.tables.pathology import Entry, Sheet
from sonocadx.engine.workflows.sources import Skipped, Source
from sonocadx.imaging.geometry import Point
from sonocadx.imaging.deidentify import Identity


class Stored(NamedTuple):
    """A scan whose pixels are on disk, and that no view refers to yet."""

    source: Source
    entry: Entry | None
    identity: Identity
    image: str
    reference: str
    centre: Point | None
    calibrated: bool
    frames: int
    simulated: bool
    frame_ms: float


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.casefold())


class _Identifiers:
    """The IDs, accession numbers and names in the images, which no lesion may be called by."""

    def __init__(self, identities: Iterable[Identity]) -> None:
        self._whole: set[str] = set()
        self._within: set[str] = set()
        for identity in identities:
            numbers = {"".join(_words(text)) for text in (identity.patient_id, identity.accession)}
            name = _words(identity.patient_name)
            self._whole |= {*numbers, *name, "".join(name), "".join(reversed(name))}
            # A short one is part of a longer name by chance too often.
            self._within |= {word for word in name if len(word) > 2} | {n for n in numbers if len(n) > 3}

    def appear_in(self, text: str) -> bool:
        words = _words(text)
        spans = ("".join(words[a : a + length]) for a in range(len(words)) for length in range(1, 9))
        return ("".join(words) or text) in self._whole or not self._within.isdisjoint(spans)


class Grouping:
    """The study as it will be once the scans and the sheet are in."""

    def __init__(
        self, project: Project, scans: Sequence[Stored], sheet: Sheet, key: Key, recode: bool
    ) -> None:
        self._project, self._sheet, self._key, self._recode = project, sheet, key, recode
        self._identifiers = _Identifiers({scan.identity for scan in scans if not scan.simulated})
        self._lesions = dict(project.study.lesions)
        self._existing = {name.casefold(): name for name in self._lesions}
        self._views = {view.image: view for view in project.study.views}
        self._next_id = project.study.next_view_id
        self._stamp = Stamp.now()
        self._seen: dict[str, Source] = {}
        self._owners: dict[str, Stored] = {}
        self.skipped: list[Skipped] = []
        self.changed_pathology: list[str] = []
        self.rows_without_image: list[int] = []
        for scan in scans:
            if reason := self._place(scan):
                self.skipped.append(Skipped(str(scan.source.path), reason))
        self.truth = self._merge_truth()

    @property
    def study(self) -> Study:
        occupied = {view.lesion for view in self._views.values()}
        lesions = {name: lesion for name, lesion in self._lesions.items() if name in occupied}
        credits = dict.fromkeys(filter(None, (*self._project.study.credits, self._sheet.credit)))
        return Study(lesions, tuple(self._views.values()), self._next_id, tuple(credits))

    def _known_name(self, case: str) -> str:
        return self._key.known("lesion", case) or self._existing.get(case.casefold(), "")

    def _lesion_for(self, scan: Stored) -> Lesion:
        identity, entry = scan.identity, scan.entry
        if entry is None:
            series = f"series {identity.series} {identity.laterality} of {identity.patient_id}"
            source = series if identity.series else f"{scan.source.path.resolve()} ({scan.image[:8]})"
            name = self._key.code("lesion", source)
        elif not (name := self._known_name(entry.case)):
            hidden = self._recode or self._identifiers.appear_in(entry.case)
            name = self._key.code("lesion", entry.case) if hidden else entry.case
        patient = (entry and self._sheet.patients[entry.case]) or identity.patient_id
        before = self._lesions.get(name, Lesion(name, "", False))
        code = self._key.code("patient", patient) if patient else before.patient
        return Lesion(name, code, before.listed or entry is not None)

    def _place(self, scan: Stored) -> str:
        """Add or update the scan's view. Returns the reason if it is left out."""
        if (twin := self._seen.setdefault(scan.image, scan.source)) is not scan.source:
            return f"the same pixels as {twin.path}"
        old, entry = self._views.get(scan.image), scan.entry
        if entry and self._sheet.truth[entry.case].pathology is Pathology.NORMAL:
            if old and not self._lesions[old.lesion].listed and not self._project.mark(old):
                del self._views[scan.image]
            return "a normal scan, so no lesion"
        if old and entry and self._lesions[old.lesion].listed and self._known_name(entry.case) != old.lesion:
            return f"the same pixels are already in lesion {old.lesion}"
        lesion = self._lesions[old.lesion] if old and not entry else self._lesion_for(scan)
        self._check_one_patient(lesion.name, scan)
        self._lesions[lesion.name] = lesion
        spacing = entry.spacing if entry and not scan.calibrated else None
        if old is None:
            old = View(
                self._next_id,
                lesion.name,
                scan.image,
                "",
                None,
                None,
                scan.simulated,
                self._stamp,
                scan.frames,
                scan.frame_ms,
            )
            self._next_id += 1
        new = old._replace(
            lesion=lesion.name,
            reference=scan.reference or old.reference,
            centre=scan.centre or old.centre,
            spacing=spacing or old.spacing,
        )
        unchanged = new == self._views.get(scan.image)
        self._views[scan.image] = new
        return "already in the project" if unchanged else ""

    def _check_one_patient(self, lesion: str, scan: Stored) -> None:
        if scan.entry and scan.identity.patient_id:
            first = self._owners.setdefault(lesion, scan)
            if first.identity.patient_id.casefold() != scan.identity.patient_id.casefold():
                cause = f"{first.source.path} and {scan.source.path} are of different patients but one case"
                raise InputError(f"{self._sheet.path}, row {scan.entry.row}: {cause}.")

    def _merge_truth(self) -> dict[str, Truth]:
        lesions = self.study.lesions
        truth = {name: one for name, one in self._project.truth.items() if name in lesions}
        missing = set()
        for case, new in self._sheet.truth.items():
            name = self._known_name(case) or case
            if name not in lesions:
                if new.pathology is not Pathology.NORMAL:
                    missing.add(case)
                continue
            old = truth.get(name, Truth())
            if "pathology" in old.conflicts(new):
                self.changed_pathology.append(name)
            truth[name] = old.updated(new)
            if patient := self._sheet.patients[case]:
                self._lesions[name] = self._lesions[name]._replace(patient=self._key.code("patient", patient))
        placed = {source.entry.row for source in self._seen.values() if source.entry}
        self.rows_without_image = [
            entry.row
            for entry in self._sheet.entries
            if entry.row not in placed and (entry.case in missing or (entry.image and self._seen))
        ]
        return truth
