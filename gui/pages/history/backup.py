"""These controls check, back up and restore a project, and say what was found."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from sonocadx.engine.core.places import free_path
from sonocadx.engine.core.wording import some
from sonocadx.engine.project.backup import backed_up, backup_path, restore_backup, write_backup
from sonocadx.engine.project.check import Checked, check_project, give_up_damaged
from sonocadx.engine.storage.project import SUFFIX
from sonocadx.engine.storage.spare import MENDING, STUDY
from sonocadx.gui.core.controls import button, column, label, panel, row
from sonocadx.gui.core.messages import confirm
from sonocadx.gui.core.session import Session
from sonocadx.gui.core.workers import Failed, Jobs
from sonocadx.gui.pages.history.sync_copies import SyncCopiesBar
from sonocadx.gui.widgets.file_choice import choose_new, choose_one

_MOST_LISTED = 6
_ADVICE = (
    "The rest of the project can be used, and these files will not be overwritten. Close the project and "
    "copy them back from a backup, which is an ordinary ZIP archive, or restore the whole backup."
)
_GIVE_UP = (
    "Go on without the damaged files?\n\n"
    "The marks, answers or results in them will be missing from the project, "
    "and the history will say so. The files are kept in its folder given-up. If you have a backup, use that."
)


def ask_to_restore(
    parent: QWidget, jobs: Jobs, start: Path, restored: Callable[[Path], object], failed: Failed
) -> None:
    """Asks for a backup in the folder `start`, and then for the new project's name."""

    def restore(archive: Path, path: Path) -> None:
        jobs.start(restore_backup(archive, path), lambda _: restored(path), failed, owner=parent)

    def name(archive: Path) -> None:
        suggested = free_path(start, f"{archive.stem} restored", SUFFIX)
        then = partial(restore, archive)
        choose_new(parent, "Name the restored project", "", then, suggested, replaces=False)

    choose_one(parent, "Restore a backup", "Backups (*.zip);;All files (*)", name, start)


class Safekeeping(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._project = session, session.project
        self._found: dict[str, str] = {}
        self.buttons = [
            button("Check the project", self.check),
            button("Back up…", self.ask_to_back_up),
            button("Restore a backup…", self._ask_to_restore),
        ]
        self.result, self.damage = label(), label(role="warning")
        self.give_up = button("Give up these files…", self._ask_to_give_up)
        self._trouble = panel(row(self.damage, self.give_up, grow=self.damage))
        self.copies = SyncCopiesBar(session)
        self.copies.merged.connect(self.result.setText)
        self.setLayout(column(row(*self.buttons, self.result, grow=self.result), self._trouble, self.copies))
        session.jobs.changed.connect(self.refresh)
        self.refresh()

    def refresh(self) -> None:
        problems, free = self._project.damaged | self._found, not self._session.jobs.busy
        lines = [f"{name}: {reason}." for name, reason in problems.items()]
        if len(lines) > _MOST_LISTED:
            lines[_MOST_LISTED:] = [f"And {len(lines) - _MOST_LISTED:,} more, which 'sonocadx check' lists."]
        lines.append(_ADVICE)
        if STUDY in problems:
            lines.append(MENDING)
        self.damage.setText("\n".join(lines))
        self._trouble.setVisible(bool(problems))
        for widget in self.buttons:
            widget.setEnabled(free)
        self.give_up.setEnabled(free and not self._project.read_only)

    def check(self) -> None:
        self.result.clear()
        self._session.jobs.start(
            check_project(self._project.path), self._checked, self._session.fail, owner=self
        )

    def _checked(self, checked: Checked) -> None:
        self._found = checked.problems
        verdict = str(checked)
        if self._project.damaged.keys() - checked.problems.keys():
            verdict += " Open the project again to use what was put back."
        self.result.setText(verdict)
        self.copies.look()
        self.refresh()

    def ask_to_back_up(self) -> None:
        start = backup_path(self._project.path)
        choose_new(self, "Back up the project", "Backups (*.zip)", self.back_up, start, replaces=False)

    def back_up(self, out: Path) -> None:
        self.result.clear()
        job = write_backup(self._project.path, out)
        self._session.jobs.start(
            job, lambda checked: self.result.setText(backed_up(checked, out)), self._session.fail, owner=self
        )

    def _ask_to_restore(self) -> None:
        def restored(path: Path) -> None:
            self.result.setText(f"Restored and verified {path}. Open it with File > Open project.")

        start = self._project.path.resolve().parent
        ask_to_restore(self, self._session.jobs, start, restored, self._session.fail)

    def _ask_to_give_up(self) -> None:
        confirm(self, _GIVE_UP, "", self._give_up)

    def _give_up(self) -> None:
        self._session.jobs.start(
            give_up_damaged(self._project), self._gave_up, self._session.fail, owner=self
        )

    def _gave_up(self, problems: dict[str, str]) -> None:
        self._found = {}
        self.result.setText(f"Gave up {some(list(problems))}." if problems else "Nothing is damaged now.")
        self.refresh()
        for changed in (self._session.study_changed, self._session.readings_changed):
            changed.emit()
