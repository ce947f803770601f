"""Notes say what to know about an import, by kind and the gravest first.

They name rows and lesions, since a file's name may be a person's.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from sonocadx.engine.core.wording import count_of, listed, some
from sonocadx.engine.importing.folder_labels import folder_word
from sonocadx.engine.importing.preview import Preview
from sonocadx.engine.importing.read_files import Found
from sonocadx.engine.study.corrections import KEPT
from sonocadx.engine.study.identifiers import REMOVED
from sonocadx.engine.study.records import Pathology

Lists = dict[str, Iterable[str]]

_SEVERAL_PEOPLE = "Lesions of different patients with one patient ID, going by name, birth date or issuer"
_SEVERAL_LESIONS = "Lesions left without an outline, as their mask holds several lesions"
_FLAGS = {
    _SEVERAL_PEOPLE: "If each ID is one patient, add --trust-ids.",
    _SEVERAL_LESIONS: "To take the largest, add --largest.",
}


class Note(NamedTuple):
    """A note is a kind of thing with all its instances, or a single sentence."""

    title: str
    items: Sequence[str] = ()
    grave: bool = False
    """This says whether it bears on a pathology, on who a patient is, or on which lesion is measured."""
    flag: str = ""
    """This says how the command line settles what the window asks."""

    def __str__(self) -> str:
        if not self.items:
            return f"{self.title}{self.hint}"
        count = f" ({len(self.items):,} in all)" if len(self.items) > 10 else ""
        return f"{self.title}: {some(self.items, 10)}{count}.{self.hint}"

    @property
    def hint(self) -> str:
        return f" {self.flag}" if self.flag else ""

    @property
    def heading(self) -> str:
        return f"{self.title} ({len(self.items):,})" if self.items else self.title


def notes_on(preview: Preview) -> list[Note]:
    return [
        *_notes(_pathology(preview) | _identity(preview) | _outlines(preview), grave=True),
        *(Note(doubt, grave=True) for doubt in preview.doubts),
        *_labelling(preview),
        *map(Note, preview.notes),
        *_notes(_joining(preview) | _views(preview), grave=False),
    ]


def without_a_row(preview: Preview) -> list[str]:
    """List the lesions of the images that no row names."""
    if not preview.sheet.entries or any(label.of_folder for label in preview.grouping.labels.values()):
        return []
    lesions = preview.grouping.study.lesions
    given = {scan.fingerprint for scan in preview.scans}
    views = (view for view in preview.grouping.study.views if view.fingerprint in given)
    return list(dict.fromkeys(view.lesion for view in views if not lesions[view.lesion].listed))


def described(preview: Preview, scan: Found) -> str:
    """Say where a scan's pathology comes from, and what it is."""
    pathology = preview.grouping.pathology_of(scan)
    if scan.entry:
        return f"{pathology} in row {scan.entry.row}"
    label = preview.grouping.labels.get(scan.path)
    return f"{pathology} by its {'folder' if label.of_folder else 'mask'}" if label else pathology


def _notes(lists: Lists, grave: bool) -> list[Note]:
    distinct = {title: list(dict.fromkeys(items)) for title, items in lists.items()}
    return [Note(title, items, grave, _FLAGS.get(title, "")) for title, items in distinct.items() if items]


def _pathology(preview: Preview) -> Lists:
    grouping = preview.grouping
    opposite = [
        f"{grouping.lesion_of(kept) or 'no lesion'} (kept as {described(preview, kept)}, though also "
        f"{listed([described(preview, scan) for scan in alike if scan is not kept])})"
        for kept, alike in grouping.copies.contradictions()
    ]
    opposite += [
        f"{lesion} (kept as {pathology}, though {described(preview, scan)})"
        for scan, lesion, pathology in grouping.copies.of_earlier_lesions
        if len({pathology, grouping.pathology_of(scan)} - {Pathology.UNKNOWN}) > 1
    ]
    return {
        "Lesions whose pathology this import changes": grouping.merger.changed_pathology,
        "The same picture with opposite pathologies": opposite,
        "Rows that contradict their image's folder, and were followed": (
            f"row {scan.entry.row} ({pathology}, in the folder {word})"
            for scan, _ in grouping.given
            if scan.entry and (word := folder_word(scan))
            if (pathology := grouping.pathology_of(scan)) not in (word, Pathology.UNKNOWN)
        ),
        KEPT: grouping.kept_corrections,
    }


def _identity(preview: Preview) -> Lists:
    grouping, patients = preview.grouping, preview.grouping.patients
    doubted = ((scan.identity.patient_id.casefold(), name) for scan, name in grouping.given)
    return {
        _SEVERAL_PEOPLE: (
            name for id_, name in doubted if id_ in patients.doubts and not patients.trusts(id_)
        ),
        "Rows not joined, as they fit several people with one patient ID": (
            f"row {row}" for row in grouping.rows_of_several_people
        ),
    }


def _outlines(preview: Preview) -> Lists:
    several = [(scan, name) for scan, name in preview.grouping.given if len(scan.references) > 1]
    choices, remarks = preview.choices, defaultdict(list)
    for scan, name in preview.grouping.given:
        for remark in scan.mask_notes:
            remarks[f"Lesions with a mask to look at, as {remark}"].append(name)
    return {
        _SEVERAL_LESIONS: (
            name
            for scan, name in several
            if not choices.reference(scan) and scan.path not in choices.outlines
        ),
        "Lesions whose masks hold several lesions, of which only the main one is used": (
            name for scan, name in several if choices.reference(scan)
        ),
        **remarks,
    }


def _labelling(preview: Preview) -> Iterator[Note]:
    labels = Counter(preview.grouping.labels.values())
    folders, colours, unexplained = [], [], []
    for label, count in sorted(labels.items()):
        said = f"'{label.word}' as {label.pathology} ({count_of(count, 'image')})"
        if label.of_folder:
            folders.append(said)
        elif label.word in preview.choices.labels:
            colours.append(said)
        else:
            unexplained.append(label.word)
    if folders:
        yield Note(f"The folders' names were taken as the pathology: {listed(folders)}.")
    if colours:
        yield Note(f"The masks' classes were taken as the pathology: {listed(colours)}.")
    if unexplained:
        flag = f"If so, say what each means: --label '{unexplained[0]}=MEANING'."
        yield Note(f"The masks have the classes {listed(unexplained)}, which may be pathologies.", flag=flag)
    if preview.origin.renamed:
        prefix = f"{preview.origin.name}-"
        yield Note(
            f"The project has lesions from elsewhere with the same names, so these start with '{prefix}'."
        )


def _joining(preview: Preview) -> Lists:
    grouping, before = preview.grouping, preview.project.study
    unsettled = {
        tuple(rows) for path, rows in preview.several_rows.items() if path not in preview.choices.moves
    }
    recoded = {case for case, name in grouping.names.items() if name.casefold() != case.casefold()}
    shared = [
        f"rows {kept.entry.row} and {copy.entry.row}"
        if kept.entry and copy.entry
        else f"lesion {grouping.lesion_of(kept)} and another DICOM series"
        for kept, copy in grouping.copies.across_lesions
    ]
    shared += [
        f"row {scan.entry.row} and lesion {lesion}"
        for scan, lesion, _ in grouping.copies.of_earlier_lesions
        if scan.entry
    ]
    return {
        "Lesions whose images have no row, with unknown pathology": without_a_row(preview),
        "Rows that fit the same images (an 'image' or 'side' column tells them apart)": (
            " and ".join(map(str, rows)) for rows in sorted(unsettled)
        ),
        "Rows whose case lacks the leading zeros of an image's number, and so was not joined": _lost_zeros(
            preview
        ),
        "The same pixels under two lesions, kept once so that they cannot leak across the bootstrap": shared,
        "Lesions whose other facts this import changes": grouping.merger.changed_otherwise,
        "Lesions that were already in the project and gain a view": (
            view.lesion
            for _, view in grouping.placed
            if view.lesion in before.lesions and view.id not in before.view_by_id
        ),
        "Rows whose image was not imported": (f"row {entry.row}" for entry in grouping.rows_without_image),
        "Rows that differ from another of their case (the first value, or the higher category, is kept)": (
            preview.sheet.disagreeing
        ),
        "Lesions with a patient ID that stands for nobody, such as Anonymous, and was not used": (
            name for scan, name in grouping.given if scan.anonymous
        ),
        "Lesions that take in images of an earlier import": (
            view.lesion for scan, view in grouping.placed if scan.recalled
        ),
        "Rows whose case is a name or number in the images, and so has a study code": (
            str(entry.row)
            for entry in preview.sheet.entries
            if entry.case in recoded and not preview.naming.recode
        ),
    }


def _views(preview: Preview) -> Lists:
    grouping = preview.grouping
    views = [view for _, view in grouping.placed]

    def kept_text(name: str) -> str:
        truth = grouping.truth[name]
        return " ".join(
            [truth.histology, truth.verification, *grouping.study.lesions[name].variables.values()]
        )

    return {
        "Lesions whose text had a name, number or date taken out": (
            name for name in grouping.names.values() if REMOVED in kept_text(name)
        ),
        "Lesions with a view that has no scale, taken as 0.1 mm a pixel": (
            view.lesion for view in views if not view.calibrated and not view.spacing
        ),
        "Lesions with a colour Doppler view, which the computer analysis leaves out": (
            view.lesion for view in views if view.doppler
        ),
        "Lesions with a view that has calipers, which the computer analysis leaves out": (
            view.lesion for view in views if view.calipers
        ),
        "Lesions with pixels not checked for burned-in names, which are not exported until signed off": (
            view.lesion for view in views if view.pixels_unchecked
        ),
    }


def _lost_zeros(preview: Preview) -> list[str]:
    """Spreadsheets turn 007 into 7. They may be two people, so the user decides."""
    padded = {
        text.lstrip("0")
        for scan in preview.scans
        if not scan.entry
        for text in (scan.identity.patient_id, scan.identity.accession, scan.path.stem, *scan.source.folders)
        if text.startswith("0")
    } - {""}
    rows = preview.grouping.rows_without_image
    return [str(entry.row) for entry in rows if padded & {entry.name, entry.patient}]
