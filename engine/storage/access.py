"""This module opens a project for the length of one job."""

import shutil
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext, suppress
from pathlib import Path

from sonocadx.engine.storage.folder import is_project
from sonocadx.engine.storage.lock import LOCK_FILES
from sonocadx.engine.storage.project import SUFFIX, Project


def project_or_table(path: Path) -> AbstractContextManager[Project | Path]:
    """Give the source of an analysis: a project, opened, or the path of a table."""
    return closing(Project(path)) if path.is_dir() or path.suffix == SUFFIX else nullcontext(path)


@contextmanager
def opened_or_created(path: Path) -> Iterator[Project]:
    """Open a project. One that was made for a job does not outlive the job's failure."""
    existed, was_project = path.exists(), is_project(path)
    project = Project(path) if was_project else Project.create(path)
    # Another program may have been quicker to open it, and then it is theirs.
    is_ours = not (was_project or project.read_only or project.study.lesions)
    with closing(project):
        try:
            yield project
        except BaseException:
            if is_ours:
                _discard(project, keep_folder=existed)
            raise


def _discard(project: Project, keep_folder: bool) -> None:
    """The files go while the lock is held, so that nobody opens half of them."""
    for item in project.path.iterdir():
        if item.is_dir():
            shutil.rmtree(item)
        elif item.name not in LOCK_FILES:
            item.unlink()
    project.close()
    with suppress(OSError):
        for name in LOCK_FILES:
            (project.path / name).unlink(missing_ok=True)
        if not keep_folder:
            project.path.rmdir()
