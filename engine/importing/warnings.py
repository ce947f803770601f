"""What to know about an import, by row and lesion: a file's name may be a person's."""

from collections.abc import Sequence
from typing import NamedTuple

from sonocadx.engine.importing.preview import Preview
from sonocadx.engine.study.identifiers import REMOVED


class Finding(NamedTuple):
    title: str
    items: Sequence[str]


def without_a_row(preview: Preview) -> list[str]:
    """The lesions of the images that no row names."""
    if not preview.sheet.entries:
        return []
    lesions = preview.grouping.study.lesions
    given = {scan.fingerprint for scan in preview.scans}
    views = (view for view in preview.grouping.study.views if view.fingerprint in given)
    return list(dict.fromkeys(view.lesion for view in views if not lesions[view.lesion].listed))


def findings(preview: Preview) -> list[Finding]:
    grouping, before = preview.grouping, preview.project.study
    views = [view for _, view in grouping.placed]
    unsettled = {
        tuple(rows) for path, rows in preview.several_rows.items() if path not in preview.choices.moves
    }
    scrubbed = [name for name in grouping.names.values() if REMOVED in "".join(grouping.truth[name][2:])]
    renamed = {case for case, name in grouping.names.items() if name.casefold() != case.casefold()}
    recoded = [
        str(one.row) for one in preview.sheet.entries if one.case in renamed and not preview.naming.recode
    ]
    lists = {
        "Rows whose image was not imported": [f"row {entry.row}" for entry in grouping.rows_without_image],
        "Rows whose case lacks the leading zeros of an image's number, and so was not joined": _lost_zeros(
            preview
        ),
        "Lesions whose images have no row, with unknown pathology": without_a_row(preview),
        "Rows that fit the same images (an 'image' or 'side' column tells them apart)": [
            " and ".join(map(str, rows)) for rows in sorted(unsettled)
        ],
        "The same pixels under two lesions, kept once so that they cannot leak across the bootstrap": (
            grouping.shared_pixels
        ),
        "Rows whose case is a name or number in the images, and so has a study code": recoded,
        "Lesions that take in images of an earlier import": [
            view.lesion for scan, view in grouping.placed if scan.recalled
        ],
        "Lesions that were already in the project and gain a view": [
            view.lesion
            for view in views
            if view.lesion in before.lesions and view.id not in before.view_by_id
        ],
        "Lesions whose pathology this table changes": grouping.changed_pathology,
        "Lesions whose text had a name, number or date taken out": scrubbed,
        "Lesions with a view that has no scale, taken as 0.1 mm a pixel": [
            view.lesion for view in views if not view.calibrated and not view.spacing
        ],
        "Lesions with a colour Doppler view, which the computer analysis leaves out": [
            view.lesion for view in views if view.doppler
        ],
        "Lesions with a view that has calipers, which the computer analysis leaves out": [
            view.lesion for view in views if view.calipers
        ],
        "Lesions with pixels not checked for burned-in names, which are not exported until signed off": [
            view.lesion for view in views if view.pixels_unchecked
        ],
    }
    return [Finding(title, list(dict.fromkeys(items))) for title, items in lists.items() if items]


def _lost_zeros(preview: Preview) -> list[str]:
    """Spreadsheets turn 007 into 7. They may be two people, so the user decides."""
    padded = {
        text.lstrip("0")
        for scan in preview.scans
        if not scan.entry
        for text in (
            scan.identity.patient_id,
            scan.identity.accession,
            scan.source.path.stem,
            *scan.source.folders,
        )
        if text.startswith("0")
    }
    rows = preview.grouping.rows_without_image
    return [str(entry.row) for entry in rows if (padded - {""}) & {entry.case, entry.patient}]
