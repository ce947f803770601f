"""These methods list and curate a project's lesions, as the case table does."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from sonocadx.engine.api.base import FilePath, StudyBase, full_path, names, workers
from sonocadx.engine.cohort import correct, regroup
from sonocadx.engine.cohort.case_table import Query, case_table, found_rows
from sonocadx.engine.cohort.draft import Draft
from sonocadx.engine.cohort.duplicates import DUPLICATE_KEYS, find_duplicates
from sonocadx.engine.cohort.summary import project_cohort
from sonocadx.engine.cohort.take_in import take_in
from sonocadx.engine.core.errors import InputError
from sonocadx.engine.core.jobs import finish
from sonocadx.engine.outlining.batch import Written, segment_clicks
from sonocadx.engine.outlining.earlier import earlier_outlines, numbered_view, restore_numbered
from sonocadx.engine.outlining.imported import compare_outlines, use_imported_outlines
from sonocadx.engine.outlining.outline import outline_again, switch_method
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.marks import AUTOMATIC, Method

Cases = str | Sequence[str]
Views = int | Sequence[int]


class CaseMethods(StudyBase):
    """Each edit returns what it does to the reader study. With `dry_run` it changes nothing.

    Views are counted from 0, as in `image`.
    """

    def cases(self, where: str = "") -> pd.DataFrame:
        """Give a row for each lesion that fits the filter, with its exclusion and its variables."""
        with self._opened() as project:
            table = case_table(project)
            rows = [
                {**row.values, **row.document()} for row in found_rows(project, table, Query(where=where))
            ]
            columns = ["case", "patient", "label", "views", "status", "excluded"]
            columns += [known.name for known in table.variables if known.name not in columns]
            return _frame(project, rows, columns)

    def cohort(self, where: str = "", by: str = "") -> pd.DataFrame:
        """Give the cohort table, with a column for each site or each level of `by`. See `attrs["note"]`."""
        with self._opened() as project:
            table = project_cohort(project, where, by)
            frame = _frame(project, [list(map(str, row)) for row in table.rows], list(table.header))
        frame.attrs["note"] = table.note
        return frame.set_index("")

    def set_values(
        self, cases: Cases, *, reason: str = "", dry_run: bool = False, **values: Any
    ) -> list[str]:
        """Set `label`, `age`, `patient` or any variable of these lesions. None clears a value."""

        def edit(draft: Draft) -> None:
            for field, value in values.items():
                correct.set_value(draft, names(cases), field, "" if pd.isna(value) else str(value))

        return self._edit(edit, reason, dry_run)

    def exclude(self, cases: Cases, reason: str, *, dry_run: bool = False) -> list[str]:
        """Leave lesions out of every analysis and export."""
        return self._edit(lambda draft: correct.exclude(draft, names(cases)), reason, dry_run)

    def include(self, cases: Cases, *, reason: str = "", dry_run: bool = False) -> list[str]:
        """Take excluded lesions in again."""
        return self._edit(lambda draft: correct.include(draft, names(cases)), reason, dry_run)

    def rename_case(self, case: str, name: str, *, reason: str = "", dry_run: bool = False) -> list[str]:
        """Give a lesion another name."""
        return self._edit(lambda draft: regroup.rename(draft, case, name), reason, dry_run)

    def move_views(
        self, case: str, views: Views, to: str, *, reason: str = "", dry_run: bool = False
    ) -> list[str]:
        """Move views to another lesion."""
        return self._edit(lambda draft: regroup.move_views(draft, case, _numbers(views), to), reason, dry_run)

    def merge_cases(self, cases: Sequence[str], *, reason: str = "", dry_run: bool = False) -> list[str]:
        """Make one lesion of several, under the first name."""
        return self._edit(lambda draft: regroup.merge(draft, names(cases)), reason, dry_run)

    def split_case(
        self, case: str, views: Views, name: str, *, reason: str = "", dry_run: bool = False
    ) -> list[str]:
        """Make a new lesion of some views."""
        return self._edit(lambda draft: regroup.split(draft, case, _numbers(views), name), reason, dry_run)

    def remove_images(self, case: str, views: Views, *, reason: str = "", dry_run: bool = False) -> list[str]:
        """Delete views and their pixels for good. Neither this nor any earlier edit can then be undone."""
        return self._edit(lambda draft: regroup.remove_images(draft, case, _numbers(views)), reason, dry_run)

    def allow_removed(self) -> None:
        """Let the next import bring removed images back."""
        self._edit(regroup.allow_removed)

    def undo(self, *, dry_run: bool = False) -> list[str]:
        """Undo the latest edit of the case table, wherever it was made."""
        return self._edit(Draft.undo, dry_run=dry_run)

    def redo(self, *, dry_run: bool = False) -> list[str]:
        """Make the latest undone edit again."""
        return self._edit(Draft.redo, dry_run=dry_run)

    def duplicates(self) -> pd.DataFrame:
        """Give a row for each pair of lesions whose pictures are copies or near-copies."""
        with self._opened() as project:
            rows = [pair.document(project) for pair in finish(find_duplicates(project))]
            frame = _frame(project, rows, DUPLICATE_KEYS)
        frame[["first_view", "second_view"]] -= 1
        return frame

    def take_in(self, other: FilePath, site: str = "", *, own_site: str = "") -> list[str]:
        """Copy in another project as a site, with its marks and readings. Returns what should be known."""
        with self._opened() as project:
            taken = finish(take_in(project, full_path(other), site, own_site))
        return [str(taken), *taken.notes]

    def _edit(self, edit: Callable[[Draft], None], reason: str = "", dry_run: bool = False) -> list[str]:
        with self._opened() as project:
            edit(draft := Draft(project, reason))
            consequences = draft.consequences()
            if not dry_run:
                draft.save()
        return consequences


class OutlineMethods(StudyBase):
    def use_imported_outlines(self, *, n_jobs: int | None = None) -> list[str]:
        """Use every imported outline, unless a person drew the view's own. Returns the counts in words."""
        with self._opened() as project:
            return finish(use_imported_outlines(project, workers(n_jobs)))

    def outline_again(self, *, n_jobs: int | None = None) -> list[str]:
        """Make anew, with this release's network, the automatic outlines that nobody has accepted."""
        with self._opened() as project:
            return finish(outline_again(project, workers(n_jobs)))

    def use_outline_method(self, method: str, *, n_jobs: int | None = None) -> list[str]:
        """Switch the project to `learned` or `horsch`. Outlines that a person drew or accepted are kept."""
        with self._opened() as project:
            return finish(switch_method(project, _automatic(method), workers(n_jobs)))

    def outline_agreement(self, *, n_jobs: int | None = None) -> pd.DataFrame:
        """Give the Dice overlap of the computer's outline with the imported one, for each view with both."""
        with self._opened() as project:
            agreement = finish(compare_outlines(project, workers(n_jobs)))
            frame = _frame(project, agreement.document()["cases"], ["case", "dice"])
        frame.attrs["note"] = " ".join([str(agreement), *agreement.notes])
        return frame

    def earlier_outlines(self, case: str, view: int = 0) -> pd.DataFrame:
        """Give a row for each outline that a view had before, the latest first."""
        with self._opened() as project:
            found = earlier_outlines(project, numbered_view(project, case, view + 1))
            columns = ["method", "longest_mm", "author", "time"]
            return _frame(project, [earlier.document() for earlier in found], columns)

    def restore_outline(self, case: str, view: int = 0, row: int = 0) -> None:
        """Bring back the outline in this row of `earlier_outlines`."""
        with self._opened() as project:
            restore_numbered(project, numbered_view(project, case, view + 1), row + 1)


def segment(clicks: FilePath, out: FilePath, method: str = "horsch") -> pd.DataFrame:
    """Outline each image of a clicks table into a mask in the folder `out`. Gives a row for each mask."""
    written = finish(segment_clicks(full_path(clicks), full_path(out), _automatic(method)))
    return pd.DataFrame(written, columns=list(Written._fields))


def _automatic(method: str) -> Method:
    if method not in AUTOMATIC:
        raise InputError(f"There is no outline method '{method}'. Choose {' or '.join(AUTOMATIC)}.")
    return Method(method)


def _numbers(views: Views) -> list[int]:
    return [int(view) + 1 for view in np.atleast_1d(views)]


def _frame(project: Project, rows: Sequence[Any], columns: Sequence[str]) -> pd.DataFrame:
    frame = pd.DataFrame(rows, columns=list(columns))
    frame.attrs["simulated"] = project.study.simulated
    return frame
