"""Imported scans are placed in a study here: which patient, which lesion, under what name."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from sonocadx.engine.core.errors import InputError
from sonocadx.engine.importing.choices import Choices
from sonocadx.engine.importing.copies import Copies
from sonocadx.engine.importing.find_files import Skipped
from sonocadx.engine.importing.folder_labels import labels_without_table
from sonocadx.engine.importing.lesion_facts import DATA_SET, Merger
from sonocadx.engine.importing.new_views import Placed, new_view, updated_view
from sonocadx.engine.importing.patients import Patients
from sonocadx.engine.importing.pseudonyms import Naming
from sonocadx.engine.importing.read_files import Found
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.corrections import REMOVED_EARLIER, keep_corrections
from sonocadx.engine.study.records import Lesion, Pathology, Stamp, Truth, View
from sonocadx.engine.tables.pathology import Entry, Sheet


class Grouping:
    """This is the study as it will be once the scans and the sheet are in."""

    def __init__(
        self, project: Project, scans: Sequence[Found], sheet: Sheet, naming: Naming, choices: Choices
    ) -> None:
        self._project, self._sheet, self._naming, self._choices = project, sheet, naming, choices
        before = project.study
        self._lesions = dict(before.lesions)
        self._views = {view.fingerprint: view for view in before.views}
        self._removed = set(before.removed)
        self._next_id, self._stamp = before.next_view_id, Stamp.now()
        self._boxes = {
            scanner: (*before.boxes.get(scanner, ()), *choices.boxes.get(scanner, ()))
            for scanner in {**before.boxes, **choices.boxes}
        }
        self.patients, self.merger = Patients(before, scans, naming, choices), Merger()
        self.labels = {} if any(scan.entry for scan in scans) else labels_without_table(scans, choices)
        self.placed: list[Placed] = []
        """These are the scans whose view is new or changes."""
        self.given: list[tuple[Found, str]] = []
        """These are all the scans that have a view, changed or not, each with its lesion."""
        self.skipped: list[Skipped] = []
        self.rows_of_several_people: list[int] = []
        # A lesion that was made against the table's word must not be dissolved by the same table later.
        self._overruled = {scan.path for scan in scans if scan.entry} & choices.moves.keys()
        scans = [self._moved(scan) for scan in self._of_one_person(scans)]
        self.copies = Copies(scans, choices, self.pathology_of)
        for scan in scans:
            if reason := self._place(scan):
                self.skipped.append(Skipped(str(scan.path), reason))
        occupied = {view.lesion for view in self._views.values()}
        self._lesions = {name: lesion for name, lesion in self._lesions.items() if name in occupied}
        self.names = {case: name for case in sheet.truth if (name := naming.known(case) or case) in occupied}
        """This gives the lesion of each case that has one."""
        truth = self._merge_truth()
        self._merge_lesions()
        self.rows_without_image = self._rows_without_image(scans)
        study = replace(
            before,
            lesions=self._lesions,
            views=tuple(self._views.values()),
            next_view_id=self._next_id,
            credits=tuple(dict.fromkeys(filter(None, (*before.credits, sheet.layout.credit)))),
            boxes=self._boxes,
        )
        self.study, self.truth, self.kept_corrections = keep_corrections(before, project.truth, study, truth)

    def pathology_of(self, scan: Found) -> Pathology:
        """Return what this import says of a scan, by its row, its folder or its mask's colour."""
        if scan.entry:
            return self._sheet.truth[scan.entry.case].pathology
        return self.labels[scan.path].pathology if scan.path in self.labels else Pathology.UNKNOWN

    def lesion_of(self, scan: Found) -> str:
        view = self._views.get(scan.fingerprint)
        return view.lesion if view else ""

    def _of_one_person(self, scans: Sequence[Found]) -> list[Found]:
        """Refuse a case with two patient IDs. Unjoin a row that fits two people with one ID."""
        owners: dict[str, Found] = {}
        people: dict[int, set[str]] = defaultdict(set)
        for scan in scans:
            if scan.entry and scan.identity.patient_id and scan.path not in self._choices.moves:
                first = owners.setdefault(scan.entry.case, scan)
                if first.identity.patient_id.casefold() != scan.identity.patient_id.casefold():
                    cause = f"{first.path} and {scan.path} are of different patients but one case"
                    raise InputError(f"{self._sheet.path}, row {scan.entry.row}: {cause}.")
                people[scan.entry.row].add(self.patients.source(scan.path))
        self.rows_of_several_people = [row for row, sources in people.items() if len(sources) > 1]
        return [
            scan._replace(entry=None) if scan.entry and len(people[scan.entry.row]) > 1 else scan
            for scan in scans
        ]

    def _moved(self, scan: Found) -> Found:
        target = self._choices.moves.get(scan.path)
        if not target:
            return scan
        if not isinstance(target, Entry):
            return scan._replace(entry=None)
        # A row's centre and scale are of the image that it names.
        own = scan.entry or Entry(row=0, case="")
        return scan._replace(entry=target._replace(centre=own.centre, spacing=own.spacing))

    def _place(self, scan: Found) -> str:
        """Add or update the scan's view. Return the reason if it is left out."""
        old, entry = self._views.get(scan.fingerprint), scan.entry
        if reason := self.copies.why_skipped(scan):
            return reason
        if not old and scan.fingerprint in self._removed:
            return REMOVED_EARLIER
        if self.pathology_of(scan) is Pathology.NORMAL:
            if old and entry and not self._lesions[old.lesion].listed and not self._project.mark(old):
                del self._views[scan.fingerprint]
            return "a normal scan, so no lesion"
        is_elsewhere = old and entry and self._naming.known(entry.case) != old.lesion
        if old and is_elsewhere and self._lesions[old.lesion].listed:
            self.copies.note_earlier(scan, old.lesion, self._project.truth_of(old.lesion).pathology)
            return f"the same pixels are already in lesion {old.lesion}"
        lesion = self._lesion_for(scan, old)
        self._lesions[lesion.name] = lesion
        self.given.append((scan, lesion.name))
        if not (view := old):
            view = new_view(scan, self._next_id, self._stamp, self._boxes.get(scan.tags.scanner, ()))
            self._next_id += 1
        view = updated_view(view, scan, self._choices.reference(scan), new=not old)._replace(
            lesion=lesion.name
        )
        if view == old:
            return "already in the project"
        self._views[scan.fingerprint] = view
        self.placed.append(Placed(scan, view))
        return ""

    def _lesion_for(self, scan: Found, old: View | None) -> Lesion:
        target = self._choices.moves.get(scan.path)
        if isinstance(target, str):
            name = target
        elif scan.entry:
            name = self._naming.listed(scan.entry.case)
        elif old:
            return self._lesions[old.lesion]
        else:
            label = self.labels.get(scan.path)
            name = self._naming.unlisted(scan, label.word if label else "")
        if scan.entry and not target and not old and name in self._project.study.lesions:
            self._check_same_patient_as_before(name, scan, scan.entry)
        # A lesion that a later table names keeps what the project knew of it, such as its site.
        blank = self._lesions[old.lesion]._replace(name=name, patient="") if old else Lesion(name, "", False)
        before = self._lesions.get(name, blank)
        in_table = self._sheet.patients[scan.entry.case] if scan.entry else ""
        return before._replace(
            patient=before.patient or self.patients.code(scan, in_table),
            listed=before.listed or bool(scan.entry) or scan.path in self._overruled,
        )

    def _check_same_patient_as_before(self, lesion: str, scan: Found, entry: Entry) -> None:
        """A second sheet may well number its cases from 1 again."""
        study, patient = self._project.study, self._sheet.patients[entry.case]
        ids, code = self._naming.patient_ids(study.views_of[lesion]), study.lesions[lesion].patient
        if ids and scan.identity.patient_id:
            other = scan.identity.patient_id.casefold() not in ids
        else:
            other = bool(code and patient) and self._naming.patient(patient) != code
        if other:
            raise InputError(
                f"{self._sheet.path}, row {entry.row}: the project's lesion {lesion} is of another patient. "
                "Give this case a name of its own, or name its hospital with --site."
            )

    def _merge_truth(self) -> dict[str, Truth]:
        project = self._project
        truth = {name: known for name, known in project.truth.items() if name in self._lesions}
        earlier = project.study.view_by_id
        for scan, view in self.placed:
            known = Truth(age=scan.tags.age)
            if view.id in earlier:
                known = project.truth_of(earlier[view.id].lesion)
            if view.id in earlier and not scan.entry:  # It was moved by hand, and may be another lesion.
                known = Truth(age=known.age)
            truth[view.lesion] = known.updated(truth.get(view.lesion, Truth()))
        news = {name: self._naming.scrubbed(self._sheet.truth[case]) for case, name in self.names.items()}
        for scan, name in self.given:
            is_outranked = self._lesions[name].listed or (name in news and scan.path in self._choices.moves)
            if scan.path in self.labels and not is_outranked:
                news[name] = Truth(self.labels[scan.path].pathology)
        for name, new in news.items():
            truth[name] = self.merger.truth(self._lesions[name], truth.get(name, Truth()), new)
        return truth

    def _merge_lesions(self) -> None:
        """Give the lesions of this import their patients, variables and credit."""
        layout, site = self._sheet.layout, self._choices.site
        scans = {name: scan for scan, name in self.given}
        cases = {name: case for case, name in self.names.items()}
        for name in {**scans, **cases}:
            lesion, case = self._lesions[name], cases.get(name, "")
            variables = {"site": site} if site and "site" not in lesion.variables else {}
            variables |= self._naming.scrubbed_variables(self._sheet.variables.get(case, {}))
            if layout.name:
                variables[DATA_SET] = layout.name
            lesion = self.merger.variables(lesion, variables)._replace(credit=lesion.credit or layout.credit)
            if in_table := self._sheet.patients.get(case):
                scan = scans.get(name)
                code = self.patients.code(scan, in_table) if scan else self._naming.patient(in_table)
                lesion = lesion._replace(patient=code)
            self._lesions[name] = lesion
        for name in self._choices.patients.keys() & self._lesions.keys():
            self._lesions[name] = self._lesions[name]._replace(patient=self._choices.patients[name])

    def _rows_without_image(self, scans: Sequence[Found]) -> list[Entry]:
        matched = {scan.entry.row for scan in scans if scan.entry}
        images_given = not all(scan.recalled for scan in scans)
        return [
            entry
            for entry in self._sheet.entries
            if self._sheet.truth[entry.case].pathology is not Pathology.NORMAL
            and (entry.case not in self.names or (entry.image and images_given and entry.row not in matched))
        ]
