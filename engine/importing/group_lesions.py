"""Places imported scans in a study: which patient, which lesion, under what name."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from sonocadx.engine.core.errors import InputError
from sonocadx.engine.importing.find_files import Skipped
from sonocadx.engine.importing.pseudonyms import Naming
from sonocadx.engine.importing.read_files import Found
from sonocadx.engine.storage.image_file import image_name
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.records import Lesion, Pathology, Stamp, Study, Truth, View
from sonocadx.engine.tables.pathology import Entry, Sheet
from sonocadx.imaging.geometry import Box

Target = Entry | str | None
"""A row of the table, the name of a lesion, or nowhere."""


@dataclass(frozen=True)
class Choices:
    """What the user changed in the preview."""

    moves: Mapping[Path, Target] = field(default_factory=dict)
    patients: Mapping[str, str] = field(default_factory=dict)
    """The patient code of a lesion."""
    boxes: Mapping[str, tuple[Box, ...]] = field(default_factory=dict)
    """To blank, by scanner."""


class Grouping:
    """The study as it will be once the scans and the sheet are in."""

    def __init__(
        self, project: Project, scans: Sequence[Found], sheet: Sheet, naming: Naming, choices: Choices
    ) -> None:
        self._project, self._sheet, self._naming, self._choices = project, sheet, naming, choices
        before = project.study
        self._lesions = dict(before.lesions)
        self._views = {view.fingerprint: view for view in before.views}
        self._next_id, self._stamp = before.next_view_id, Stamp.now()
        self._owners: dict[str, Found] = {}
        self._boxes = {
            scanner: (*before.boxes.get(scanner, ()), *choices.boxes.get(scanner, ()))
            for scanner in {**before.boxes, **choices.boxes}
        }
        self.placed: list[tuple[Found, View]] = []
        """The scans whose view is new or changes."""
        self.skipped: list[Skipped] = []
        self.shared_pixels: list[str] = []
        self.changed_pathology: list[str] = []
        # A lesion that was made against the table's word must not be dissolved by the same table later.
        self._overruled = {scan.source.path for scan in scans if scan.entry} & choices.moves.keys()
        scans = [self._moved(scan) for scan in scans]
        self._firsts: dict[str, Found] = {}
        for scan in sorted(scans, key=lambda scan: (self._left_out(scan), not scan.entry)):
            self._firsts.setdefault(scan.fingerprint, scan)
        for scan in scans:
            if reason := self._place(scan):
                self.skipped.append(Skipped(str(scan.source.path), reason))
        occupied = {view.lesion for view in self._views.values()}
        self._lesions = {name: lesion for name, lesion in self._lesions.items() if name in occupied}
        self.names = {case: name for case in sheet.truth if (name := naming.known(case) or case) in occupied}
        """The lesion of each case that has one."""
        self.truth = self._merge_truth()
        self.rows_without_image = self._rows_without_image(scans)
        self.study = self._study()

    def _study(self) -> Study:
        before = self._project.study
        patients = {
            name: self._naming.patient(self._sheet.patients[case]) for case, name in self.names.items()
        }
        lesions = {
            name: lesion._replace(
                patient=self._choices.patients.get(name) or patients.get(name) or lesion.patient
            )
            for name, lesion in self._lesions.items()
        }
        return replace(
            before,
            lesions=lesions,
            views=tuple(self._views.values()),
            next_view_id=self._next_id,
            credits=tuple(dict.fromkeys(filter(None, (*before.credits, self._sheet.credit)))),
            boxes=self._boxes,
        )

    def _moved(self, scan: Found) -> Found:
        if scan.source.path not in self._choices.moves or not (
            target := self._choices.moves[scan.source.path]
        ):
            return scan
        # A row's centre and scale are of the image that it names.
        own = scan.entry or Entry(0, "", "", Truth(), "", "", [], None, None)
        entry = target._replace(centre=own.centre, spacing=own.spacing) if isinstance(target, Entry) else None
        return scan._replace(entry=entry)

    def _left_out(self, scan: Found) -> bool:
        return self._choices.moves.get(scan.source.path, "") is None

    def _place(self, scan: Found) -> str:
        """Add or update the scan's view. Returns the reason if it is left out."""
        old, entry = self._views.get(scan.fingerprint), scan.entry
        if self._left_out(scan):
            return "left out in the preview"
        if (first := self._firsts[scan.fingerprint]) is not scan:
            return f"the same pixels as {first.source.path}{self._elsewhere(scan, first)}"
        if entry and self._sheet.truth[entry.case].pathology is Pathology.NORMAL:
            if old and not self._lesions[old.lesion].listed and not self._project.mark(old):
                del self._views[scan.fingerprint]
            return "a normal scan, so no lesion"
        if (
            old
            and entry
            and self._lesions[old.lesion].listed
            and self._naming.known(entry.case) != old.lesion
        ):
            self.shared_pixels.append(f"row {entry.row} and lesion {old.lesion}")
            return f"the same pixels are already in lesion {old.lesion}"
        lesion = self._lesion_for(scan, old)
        self._lesions[lesion.name] = lesion
        view = self._updated(old or self._new_view(scan), scan)._replace(lesion=lesion.name)
        if view == old:
            return "already in the project"
        self._views[scan.fingerprint] = view
        self.placed.append((scan, view))
        return ""

    def _elsewhere(self, scan: Found, first: Found) -> str:
        if scan.entry and first.entry and scan.entry.case != first.entry.case:
            self.shared_pixels.append(f"rows {first.entry.row} and {scan.entry.row}")
            return ", which is under another lesion"
        if not scan.entry and scan.identity.series != first.identity.series and scan.identity.series:
            self.shared_pixels.append(f"lesion {self._lesion_of(first)} and another DICOM series")
            return ", which is in another series"
        return ""

    def _lesion_of(self, scan: Found) -> str:
        view = self._views.get(scan.fingerprint)
        return view.lesion if view else self._lesion_for(scan, None).name

    def _lesion_for(self, scan: Found, old: View | None) -> Lesion:
        target = self._choices.moves.get(scan.source.path)
        if isinstance(target, str):
            name = target
        elif scan.entry:
            name = self._naming.listed(scan.entry.case)
        elif old:
            return self._lesions[old.lesion]
        else:
            name = self._naming.unlisted(scan)
        if scan.entry and not target:
            self._check_one_patient(name, scan, scan.entry)
            if not old and name in self._project.study.lesions:
                self._check_same_patient_as_before(name, scan, scan.entry)
        before = self._lesions.get(name, Lesion(name, "", False))
        source = (scan.entry and self._sheet.patients[scan.entry.case]) or scan.identity.patient_id
        patient = before.patient or self._naming.patient(source)
        listed = before.listed or bool(scan.entry) or scan.source.path in self._overruled
        return before._replace(patient=patient, listed=listed)

    def _check_one_patient(self, lesion: str, scan: Found, entry: Entry) -> None:
        if scan.identity.patient_id:
            first = self._owners.setdefault(lesion, scan)
            if first.identity.patient_id.casefold() != scan.identity.patient_id.casefold():
                cause = f"{first.source.path} and {scan.source.path} are of different patients but one case"
                raise InputError(f"{self._sheet.path}, row {entry.row}: {cause}.")

    def _check_same_patient_as_before(self, lesion: str, scan: Found, entry: Entry) -> None:
        """A second sheet may well number its cases from 1 again."""
        study, patient = self._project.study, self._sheet.patients[entry.case]
        ids, code = self._naming.patient_ids(study.views_of[lesion]), study.lesions[lesion].patient
        if ids and scan.identity.patient_id:
            other = scan.identity.patient_id.casefold() not in ids
        else:
            other = bool(code and patient) and self._naming.key.known("patient", patient) != code
        if other:
            cause = f"the project's lesion {lesion} is of another patient. Give this case a name of its own"
            raise InputError(f"{self._sheet.path}, row {entry.row}: {cause}.")

    def _new_view(self, scan: Found) -> View:
        self._next_id += 1
        boxes = self._boxes.get(scan.tags.scanner, ())
        return View(
            self._next_id - 1,
            lesion="",
            image=image_name(scan.fingerprint, scan.panes, scan.calibrated, boxes),
            reference="",
            centre=None,
            spacing=None,
            simulated=scan.simulated,
            imported=self._stamp,
            frames=scan.frames,
            frame_ms=scan.tags.frame_ms,
            fingerprint=scan.fingerprint,
            scanner=scan.tags.scanner,
            side=scan.tags.side,
            calibrated=scan.calibrated,
            doppler=scan.doppler,
            calipers=scan.calipers,
            blanked=scan.blanked,
            lossy=scan.tags.lossy,
        )

    def _updated(self, view: View, scan: Found) -> View:
        entry, reference = scan.entry, scan.reference
        centre = (entry and entry.centre) or (reference and reference.centre)
        return view._replace(
            reference=reference.name if reference else view.reference,
            centre=centre if centre and not view.frame else view.centre,
            spacing=entry.spacing if entry and entry.spacing and not view.calibrated else view.spacing,
        )

    def _merge_truth(self) -> dict[str, Truth]:
        truth = {name: one for name, one in self._project.truth.items() if name in self._lesions}
        earlier = self._project.study.view_by_id
        for scan, view in self.placed:
            age = self._project.truth_of(earlier[view.id].lesion).age if view.id in earlier else scan.tags.age
            truth[view.lesion] = Truth(age=age).updated(truth.get(view.lesion, Truth()))
        for case, name in self.names.items():
            old, new = truth.get(name, Truth()), self._naming.scrubbed(self._sheet.truth[case])
            if "pathology" in old.conflicts(new):
                self.changed_pathology.append(name)
            truth[name] = old.updated(new)
        return truth

    def _rows_without_image(self, scans: Sequence[Found]) -> list[Entry]:
        matched = {scan.entry.row for scan in scans if scan.entry}
        images_given = not all(scan.recalled for scan in scans)
        return [
            entry
            for entry in self._sheet.entries
            if self._sheet.truth[entry.case].pathology is not Pathology.NORMAL
            and (entry.case not in self.names or (entry.image and images_given and entry.row not in matched))
        ]
