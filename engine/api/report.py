"""This method writes a study's manuscript."""

from collections.abc import Sequence

from sonocadx.engine.api.base import FilePath, StudyBase, full_path, names, workers
from sonocadx.engine.core.jobs import finish
from sonocadx.engine.report.write import FORMATS, Written, write_report


class ReportMethods(StudyBase):
    def report(
        self,
        out: FilePath,
        results: Sequence[str] | None = None,
        *,
        formats: Sequence[str] = FORMATS,
        run: str | None = None,
        n_jobs: int | None = None,
    ) -> Written:
        """Write the manuscript, with its figures and tables, into a new or empty folder.

        `results` are the ids or names of those that go in, and the supplement lists the others. By default
        they are every validation and comparison, what was compared, and the latest of each other analysis;
        `run` then names another repeatability run. What comes back has the keys of `sonocadx report --json`.
        """
        chosen = None if results is None else names(results)
        with self._opened() as project:
            return finish(write_report(project, full_path(out), names(formats), run, workers(n_jobs), chosen))
