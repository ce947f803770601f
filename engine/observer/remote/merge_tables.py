"""This words what a merge did, or what stood in its way."""

from typing import Any

from sonocadx.engine.core.wording import count_of
from sonocadx.engine.observer.remote.merge import Merged
from sonocadx.engine.render.table import TextTable
from sonocadx.engine.study.sessions import session_title


def merge_summary(merged: Merged) -> str:
    if merged.conflicts:
        return f"Nothing was merged: {count_of(len(merged.conflicts), 'conflict')} must be settled first."
    if not merged.gains:
        return "Nothing new: the project already holds these answers."
    added, changed = sum(gain.added for gain in merged.gains), sum(gain.changed for gain in merged.gains)
    settled = f", {count_of(merged.settled, 'conflict')} settled" if merged.settled else ""
    return f"Merged: {count_of(added, 'answer')} added, {changed:,} changed{settled}."


def gains_table(merged: Merged) -> TextTable:
    rows = [
        [
            *(gain.reader, session_title(gain.session), str(gain.added), str(gain.changed)),
            f"{gain.answered} of {gain.cases}" + (", locked" if gain.finished else ""),
        ]
        for gain in merged.gains
    ]
    return TextTable("", ("Reader", "Session", "Added", "Changed", "Now"), rows)


def conflicts_table(merged: Merged) -> TextTable:
    rows = [
        [
            conflict.reader,
            session_title(conflict.session),
            conflict.lesion or "all",
            conflict.in_project,
            conflict.in_file,
            conflict.path.name,
        ]
        for conflict in merged.conflicts
    ]
    header = "Reader", "Session", "Lesion", "In the project, or an earlier file", "In the file", "File"
    return TextTable("", header, rows)


def merge_document(merged: Merged) -> dict[str, Any]:
    conflicts = [
        {
            "path": str(conflict.path),
            "reader": conflict.reader,
            "session": conflict.session,
            "case": conflict.lesion or None,
        }
        | {"project": conflict.in_project, "file": conflict.in_file}
        for conflict in merged.conflicts
    ]
    return {
        "merged": not conflicts,
        "sessions": [gain._asdict() for gain in merged.gains],
        "settled": merged.settled,
        "conflicts": conflicts,
        "notes": merged.notes,
    }
