"""One patient ID is one patient only while the names, birth dates and issuers that come with it agree."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from sonocadx.engine.importing.choices import Choices
from sonocadx.engine.importing.pseudonyms import Naming
from sonocadx.engine.importing.read_files import Found
from sonocadx.engine.study.records import Study
from sonocadx.engine.tables.vocabulary import is_placeholder
from sonocadx.imaging.io.identity import Identity


@dataclass
class _Person:
    source: str
    """This is what the key knows her by."""
    code: str = ""
    seen: set[Identity] = field(default_factory=set)

    def differences(self, identity: Identity) -> set[str]:
        return {trait for earlier in self.seen for trait in _differences(earlier, identity)}


class Patients:
    """This tells apart the people behind the patient IDs of a study and of the scans that join it."""

    def __init__(self, study: Study, scans: Sequence[Found], naming: Naming, choices: Choices) -> None:
        self._naming, self._choices = naming, choices
        self._by_id: dict[str, list[_Person]] = defaultdict(list)
        self.doubts: dict[str, set[str]] = {}
        """This says what differs under each of the scans' IDs that seems to be of several people."""
        for view in study.views:
            identity, code = naming.noted_identity(view), study.lesions[view.lesion].patient
            if identity.patient_id and code and code not in naming.foreign_patients:
                person = self._person(identity)
                person.code = person.code or code
        self.doubts.clear()
        self._of_scan = {scan.path: self._person(scan.identity) for scan in scans if scan.identity.patient_id}

    def code(self, scan: Found, in_table: str) -> str:
        """Return the study code of a scan's patient. A table's own number for her outranks the scan's ID."""
        person = self._of_scan.get(scan.path)
        if not person or in_table.casefold() not in ("", scan.identity.patient_id.casefold()):
            return self._naming.patient(in_table)
        return person.code or self._naming.patient(person.source)

    def source(self, path: Path) -> str:
        return self._of_scan[path].source if path in self._of_scan else ""

    def trusts(self, patient_id: str) -> bool:
        return self._choices.trusted_ids.get(patient_id.casefold(), self._choices.trust_ids)

    def _person(self, identity: Identity) -> _Person:
        patient_id = identity.patient_id
        traits = Identity("", identity.patient_name, issuer=identity.issuer, birth_date=identity.birth_date)
        people = self._by_id[patient_id.casefold()]
        person = next((known for known in people if not known.differences(traits)), None)
        if people and person is not people[0]:
            self.doubts.setdefault(patient_id.casefold(), set()).update(people[0].differences(traits))
            if self.trusts(patient_id):
                return people[0]
        if not person:
            person = _Person(f"{patient_id} (person {len(people) + 1})" if people else patient_id)
            people.append(person)
        person.seen.add(traits)
        return person


def _differences(first: Identity, second: Identity) -> list[str]:
    """List the traits that both have, and that differ. A middle name more or less is no difference."""
    differences = []
    names = _name_words(first.patient_name), _name_words(second.patient_name)
    if not (names[0] <= names[1] or names[1] <= names[0]):
        differences.append("names")
    for trait, values in (
        ("birth dates", (first.birth_date, second.birth_date)),
        ("issuers", (first.issuer.casefold(), second.issuer.casefold())),
    ):
        if all(values) and values[0] != values[1]:
            differences.append(trait)
    return differences


def _name_words(name: str) -> set[str]:
    """Return a name's words, spelled so that Müller, Mueller and MULLER are one."""
    if is_placeholder(name):
        return set()
    plain = "".join(char for char in unicodedata.normalize("NFKD", name) if not unicodedata.combining(char))
    return set(re.findall(r"[^\W_]+", re.sub("(?<=[aou])e", "", plain.casefold())))
