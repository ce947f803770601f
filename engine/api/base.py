"""Each group of a `Study`'s methods stands on `StudyBase`."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, closing
from os import PathLike
from pathlib import Path
from typing import Any

from sonocadx.engine.api.result import Result
from sonocadx.engine.core.jobs import finish
from sonocadx.engine.results.analysis import Analysis, Options, SettingsT
from sonocadx.engine.storage.project import Project

FilePath = str | PathLike[str]


class StudyBase:
    def __init__(self, path: FilePath) -> None:
        self.path = full_path(path)
        Project(self.path).close()

    def _opened(self) -> AbstractContextManager[Project]:
        return closing(Project(self.path))

    def _analyse(
        self,
        analysis: Analysis[SettingsT, Any],
        settings: SettingsT,
        n_jobs: int | None = None,
        scheduler: str | None = None,
    ) -> Result:
        options = Options(n_jobs=workers(n_jobs), scheduler=scheduler)
        with self._opened() as project:
            return Result(analysis, finish(analysis.run(project, settings, options)))

    def __repr__(self) -> str:
        return f"open_project({str(self.path)!r})"


def full_path(path: FilePath) -> Path:
    return Path(path).expanduser().resolve()


def names(given: Sequence[str]) -> tuple[str, ...]:
    """Take one name as well as several."""
    return (given,) if isinstance(given, str) else tuple(given)


def workers(n_jobs: int | None) -> int | None:
    """Take -1 for all cores, as scikit-learn does."""
    return None if n_jobs == -1 else n_jobs
