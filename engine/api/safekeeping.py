"""These methods read a project's history, check it and back it up."""

from typing import Any

import pandas as pd

from sonocadx.engine.api.base import FilePath, StudyBase, full_path
from sonocadx.engine.core.jobs import finish
from sonocadx.engine.project.backup import backup_path, restore_backup, write_backup
from sonocadx.engine.project.check import check_project, give_up_damaged
from sonocadx.engine.project.history import Line, read_history


class SafekeepingMethods(StudyBase):
    def history(self, search: str = "", *, what: str = "", author: str = "") -> pd.DataFrame:
        """Give a row for each recorded change that has all the words of `search`, the oldest first."""
        with self._opened() as project:
            lines = finish(read_history(project)).matching(search, what, author)
        return pd.DataFrame(lines, columns=list(Line._fields))

    def check(self, *, give_up: bool = False) -> dict[str, Any]:
        """Verify every file, as `sonocadx check` does. Give a conflicted copy that it names to `merge`."""
        if give_up:
            with self._opened() as project:
                finish(give_up_damaged(project))
        return finish(check_project(self.path)).document()

    def backup(self, out: FilePath | None = None) -> str:
        """Write the project as one archive, by default beside it, and return the archive's path."""
        path = full_path(out) if out else backup_path(self.path)
        finish(write_backup(self.path, path))
        return str(path)


def restore(backup: FilePath, project: FilePath) -> str:
    """Make a new project from a backup, and return its path, for `open_project`."""
    finish(restore_backup(full_path(backup), full_path(project)))
    return str(full_path(project))
