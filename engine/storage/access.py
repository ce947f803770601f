"""A project that is open for the length of one job."""

import shutil
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from pathlib import Path

from sonocadx.engine.storage.folder import is_project
from sonocadx.engine.storage.project import SUFFIX, Project


def project_or_table(path: Path) -> AbstractContextManager[Project | Path]:
    """The source of an analysis: a project, opened, or the path of a table."""
    return closing(Project(path)) if path.is_dir() or path.suffix == SUFFIX else nullcontext(path)


@contextmanager
def opened_or_created(path: Path) -> Iterator[Project]:
    """A project that was made for a job does not outlive the job's failure."""
    existed, was_project = path.exists(), is_project(path)
    project = Project(path) if was_project else Project.create(path)
    try:
        with closing(project):
            yield project
    except BaseException:
        if not was_project:
            shutil.rmtree(path)
            if existed:
                path.mkdir()
        raise
