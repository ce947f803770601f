"""These methods list, open, rename and repeat a project's stored results."""

import pandas as pd

from sonocadx.engine.api.base import StudyBase, workers
from sonocadx.engine.api.result import Result
from sonocadx.engine.core.jobs import finish
from sonocadx.engine.project.frames import row_frame
from sonocadx.engine.project.stored_results import all_results, check_results, find_result, repeat_result
from sonocadx.engine.results.analysis import Options
from sonocadx.engine.results.listing import rename_result


class StoredResultMethods(StudyBase):
    def results(self) -> pd.DataFrame:
        """Give a row for each stored result, the newest first, with the keys of `sonocadx runs`."""
        with self._opened() as project:
            checked = finish(check_results(project, all_results(project)))
            return row_frame([result.json() for result in checked], project.study.simulated)

    def result(self, which: str = "latest") -> Result:
        """Open a stored result by its id or its name, without running it again."""
        with self._opened() as project:
            listed = find_result(project, which)
            return Result(listed.analysis, listed.analysis.open(project, listed.id))

    def rename_result(self, which: str, name: str) -> None:
        """Give a stored result another name."""
        with self._opened() as project:
            rename_result(project, find_result(project, which).id, name)

    def repeat(self, which: str = "latest", *, n_jobs: int | None = None) -> bool:
        """Run a stored result again from its recorded settings, and say whether it came out the same."""
        with self._opened() as project:
            return finish(repeat_result(project, which, Options(n_jobs=workers(n_jobs)))).same
