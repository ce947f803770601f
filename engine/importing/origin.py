"""Two hospitals, or two data sets, both number their cases from 1. Their lesions are kept apart here."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from sonocadx.engine.importing.key_file import Key
from sonocadx.engine.importing.read_files import Found
from sonocadx.engine.study.records import Study
from sonocadx.engine.tables.pathology import Entry, Sheet


class Origin(NamedTuple):
    """This says where an import comes from, as against the lesions that the project has."""

    name: str
    """This is its site or its data set."""
    foreign: set[str]
    """These are the project's lesions that came from another site or data set."""
    unplaced: set[str]
    """These are the project's lesions that may have: they lack the site or data set that this import has."""
    renamed: bool = False
    """This says whether its cases have `name` put before them."""


def origin_of(study: Study, scans: Sequence[Found], sheet: Sheet, site: str) -> Origin:
    """Compare an import with the project. A lesion whose pixels come again is from the same place."""
    read = {scan.fingerprint for scan in scans}
    again = {view.lesion for view in study.views if view.fingerprint in read}
    # Without images, a table's sites and its lack of a credit are corrections, not another origin.
    sites = {case.casefold(): of_case.get("site", site) for case, of_case in sheet.variables.items() if read}
    all_sites = set(sites.values()) or {site}
    only_site = all_sites.pop() if len(all_sites) == 1 else ""
    credit, foreign, unplaced = sheet.layout.credit, set(), set()
    for name in study.lesions.keys() - again:
        lesion, our_site = study.lesions[name], sites.get(name.casefold(), only_site).casefold()
        its_site = lesion.variables.get("site", "").casefold()
        of_another_set = lesion.credit not in ("", credit) and (read or credit)
        if of_another_set or (its_site and our_site and its_site != our_site):
            foreign.add(name)
        elif (our_site and not its_site) or (credit and not lesion.credit):
            unplaced.add(name)
    return Origin(site or sheet.layout.name or only_site or "new", foreign, unplaced)


def kept_apart(
    study: Study, scans: Sequence[Found], sheet: Sheet, origin: Origin, key: Key
) -> tuple[list[Found], Sheet, Origin]:
    """Put the origin's name before the sheet's cases, if any has the name of a lesion from elsewhere."""
    existing = {name.casefold(): name for name in study.lesions}

    def lesion_of(case: str) -> str:
        name = key.known("lesion", case) or existing.get(case.casefold(), "")
        return name if name in study.lesions else ""

    prefixed = {case: f"{origin.name}-{case}" for case in sheet.truth}
    pictured = {scan.entry.case for scan in scans if scan.entry and not scan.recalled}
    clashes = any(lesion_of(case) in origin.foreign or lesion_of(prefixed[case]) for case in sheet.truth)
    if not clashes and origin.unplaced.isdisjoint(map(lesion_of, pictured)):
        return list(scans), sheet, origin
    origin = origin._replace(foreign=origin.foreign | origin.unplaced, renamed=True)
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
    return scans, sheet, origin
