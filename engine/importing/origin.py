"""Two hospitals, or two data sets, both number their cases from 1. Their lesions are kept apart here."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from sonocadx.engine.importing.key_file import Key
from sonocadx.engine.importing.read_files import Found
from sonocadx.engine.study.records import Lesion, Study
from sonocadx.engine.tables.pathology import Entry, Sheet


class Origin(NamedTuple):
    """This says where an import comes from, as against the lesions that the project has."""

    name: str
    """This is its site or its data set."""
    foreign: set[str]
    """These are the project's lesions that came from elsewhere."""
    renamed: bool = False
    """This says whether its cases have `name` put before them."""


def origin_of(study: Study, scans: Sequence[Found], sheet: Sheet, site: str) -> Origin:
    read = {scan.fingerprint for scan in scans if not scan.recalled}
    again = {view.lesion for view in study.views if view.fingerprint in read}
    own_sites = {variables.get("site", site).casefold() for variables in sheet.variables.values()}
    sites = (own_sites if read and own_sites else {site.casefold()}) - {""}

    def is_foreign(lesion: Lesion) -> bool:
        known_site = lesion.variables.get("site", "").casefold()
        # A table without images may be giving lesions their first site, or correcting them.
        if not read:
            other_set = lesion.credit and sheet.layout.credit and lesion.credit != sheet.layout.credit
            return bool(other_set or (known_site and sites and known_site not in sites))
        return lesion.credit != sheet.layout.credit or bool(sites and known_site not in sites)

    foreign = {name for name, lesion in study.lesions.items() if name not in again and is_foreign(lesion)}
    named_sites = {variables.get("site", "") for variables in sheet.variables.values()}
    only_site = named_sites.pop() if len(named_sites) == 1 else ""
    return Origin(site or sheet.layout.name or only_site or "new", foreign)


def kept_apart(
    study: Study, scans: Sequence[Found], sheet: Sheet, origin: Origin, key: Key
) -> tuple[list[Found], Sheet, Origin]:
    """Put the origin's name before the sheet's cases, if any has the name of a lesion from elsewhere."""
    existing = {name.casefold(): name for name in study.lesions}

    def lesion_of(case: str) -> str:
        name = key.known("lesion", case) or existing.get(case.casefold(), "")
        return name if name in study.lesions else ""

    prefixed = {case: f"{origin.name}-{case}" for case in sheet.truth}
    if not any(lesion_of(case) in origin.foreign or lesion_of(prefixed[case]) for case in sheet.truth):
        return list(scans), sheet, origin
    own = study.lesions.keys() - origin.foreign
    names = {case: case if lesion_of(case) in own else new for case, new in prefixed.items()}

    def renamed(entry: Entry) -> Entry:
        return entry._replace(case=names[entry.case], typed=entry.name)

    sheet = replace(
        sheet,
        entries=list(map(renamed, sheet.entries)),
        truth={names[case]: truth for case, truth in sheet.truth.items()},
        patients={names[case]: patient for case, patient in sheet.patients.items()},
        variables={names[case]: variables for case, variables in sheet.variables.items()},
    )
    scans = [scan._replace(entry=renamed(scan.entry)) if scan.entry else scan for scan in scans]
    return scans, sheet, origin._replace(renamed=True)
