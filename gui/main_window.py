"""The window: its menus, its status bar, and which project is open."""

import traceback
from collections.abc import Callable
from functools import partial
from importlib.metadata import version
from pathlib import Path

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QCloseEvent
from PySide6.QtWidgets import QFileDialog, QInputDialog, QMainWindow, QMessageBox, QStackedWidget

from sonocadx.engine.errors import EXPECTED, explain
from sonocadx.engine.jobs import Job
from sonocadx.engine.storage.project import SUFFIX, Project
from sonocadx.engine.wording import NOTICE
from sonocadx.engine.workflows.opening import create_project, open_demo, open_project
from sonocadx.gui import preferences
from sonocadx.gui.kernels import Kernels
from sonocadx.gui.pages.annotate import AnnotatePage
from sonocadx.gui.pages.reader_mode import ReaderMode
from sonocadx.gui.pages.reading import READING_KEYS
from sonocadx.gui.pages.welcome import WelcomePage
from sonocadx.gui.pages.workspace import Workspace
from sonocadx.gui.session import Session
from sonocadx.gui.widgets.job_bar import JobBar
from sonocadx.gui.widgets.parts import action, label
from sonocadx.gui.workers import CancelledError, Jobs

_ROOMY = QSize(1600, 950)


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.jobs, self.kernels = Jobs(self), Kernels(self)
        self.workspace: Workspace | None = None
        self.reader_mode: ReaderMode | None = None
        self.welcome = WelcomePage(self._ask_new, self._ask_open, self.open_demo)
        self._pages = QStackedWidget()
        self._pages.addWidget(self.welcome)
        self.setCentralWidget(self._pages)
        self.job_bar, self.status = JobBar(self.jobs), label(role="muted", wrap=False)
        self.statusBar().addWidget(label(f" {NOTICE}  ", "muted", wrap=False))
        self.statusBar().addWidget(self.status)
        self.statusBar().addPermanentWidget(self.job_bar)
        self.statusBar().setSizeGripEnabled(False)
        self._add_menus()
        self.kernels.status.connect(self.status.setText)
        self.welcome.recent_chosen.connect(self.open_project)
        self.jobs.changed.connect(self._enable)
        self.setWindowTitle("sonocadx")
        self.resize(self.screen().availableSize().boundedTo(_ROOMY))
        if self.size() != _ROOMY:
            self.setWindowState(Qt.WindowState.WindowMaximized)
        self._enable()

    def _add_menus(self) -> None:
        self._project_actions = [
            action(self, "&New project…", "Ctrl+N", self._ask_new),
            action(self, "&Open project…", "Ctrl+O", self._ask_open),
            action(self, "Open the &demo study", "", self.open_demo),
            action(self, "&Close project", "Ctrl+W", self.close_project),
        ]
        file = self.menuBar().addMenu("&File")
        file.addActions(self._project_actions)
        file.addSeparator()
        file.addActions(
            [action(self, "&Your name…", "", self._ask_name), action(self, "&Quit", "Ctrl+Q", self.close)]
        )
        help_ = self.menuBar().addMenu("&Help")
        help_.addActions(
            [action(self, "&Keys", "F1", self._show_keys), action(self, "&About", "", self._about)]
        )

    def _enable(self) -> None:
        self.welcome.setEnabled(not self.jobs.running)
        for one in self._project_actions:
            one.setEnabled(not self.jobs.busy and not self.reader_mode)

    def open_project(self, path: Path) -> None:
        self._open(open_project(path), path)

    def new_project(self, path: Path) -> None:
        self._open(create_project(path), None)

    def open_demo(self) -> None:
        self._open(open_demo(preferences.demo_path()), preferences.demo_path())

    def _open(self, job: Job[Project], path: Path | None) -> None:
        is_open = path and self.workspace and self.workspace.session.project.path.resolve() == path.resolve()
        if not is_open and not self.jobs.busy:
            self.jobs.start(job, self._opened, self.show_error)

    def _opened(self, project: Project) -> None:
        self._leave()
        preferences.remember_project(project.path)
        session = Session(project, self.jobs, self.kernels, preferences.author())
        session.failed.connect(self.show_error)
        self.workspace = Workspace(session)
        session.reading_wanted.connect(partial(self._set_reader_mode, True))
        self._pages.addWidget(self.workspace)
        self._set_reader_mode(preferences.left_in_reader_mode(project.path))
        session.outline_all()

    def _set_reader_mode(self, on: bool) -> None:
        assert self.workspace is not None
        session = self.workspace.session
        if not session.project.read_only:  # A second window must not undo the first one's reader mode.
            preferences.set_reader_mode(session.project.path, on)
        if self.reader_mode:
            self.workspace.setCurrentWidget(self.workspace.page("observers"))
            self._pages.removeWidget(self.reader_mode)
            self.reader_mode.deleteLater()
        self.reader_mode = ReaderMode(session) if on else None
        if self.reader_mode:
            self.reader_mode.left.connect(partial(self._set_reader_mode, False))
            self.reader_mode.help_wanted.connect(self._show_keys)
            self._pages.addWidget(self.reader_mode)
        self._pages.setCurrentWidget(self.reader_mode or self.workspace)
        if not on and isinstance(page := self.workspace.currentWidget(), AnnotatePage):
            page.viewer.setFocus()
        # Even a project's name can tell a reader what to expect.
        self.setWindowTitle(f"{'Reading' if on else session.project.path.resolve().stem} — sonocadx")
        self.menuBar().setVisible(not on)
        self._enable()

    def close_project(self) -> None:
        """After the job that may still be writing to it has stopped."""
        self.jobs.start(_nothing(), lambda _: self._leave(), self.show_error)

    def _leave(self) -> None:
        if self.workspace:
            self.workspace.session.close()
            self._pages.removeWidget(self.workspace)
            self.workspace.deleteLater()
            self.workspace = None
        self.welcome.refresh()
        self.setWindowTitle("sonocadx")

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.reader_mode:
            self.reader_mode.save_draft()
        self.jobs.close()
        self.kernels.close()
        if self.workspace:
            self.workspace.session.close()
        event.accept()

    def show_error(self, error: BaseException) -> None:
        if isinstance(error, EXPECTED):
            self._tell(QMessageBox.Icon.Warning, explain(error))
        elif not isinstance(error, CancelledError):
            text = "Something went wrong in sonocadx. What was saved is safe. Please report the details."
            self._tell(QMessageBox.Icon.Critical, text, "".join(traceback.format_exception(error)))

    def _tell(self, icon: QMessageBox.Icon, text: str, details: str = "") -> None:
        if any(box.isVisible() and box.text() == text for box in self.findChildren(QMessageBox)):
            return
        box = QMessageBox(icon, "sonocadx", text, parent=self)
        box.setTextFormat(Qt.TextFormat.PlainText)
        box.setDetailedText(details)
        box.finished.connect(box.deleteLater)
        box.open()

    def _ask_new(self) -> None:
        dialog = self._file_dialog("New project", self.new_project)
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setOption(QFileDialog.Option.DontConfirmOverwrite)
        dialog.selectFile(f"Study{SUFFIX}")
        dialog.open()

    def _ask_open(self) -> None:
        dialog = self._file_dialog(f"Open a project (a {SUFFIX} folder)", self.open_project)
        dialog.setFileMode(QFileDialog.FileMode.Directory)
        dialog.open()

    def _file_dialog(self, title: str, chosen: Callable[[Path], None]) -> QFileDialog:
        own = (
            path.parent for path in preferences.recent_projects() if path != preferences.demo_path().resolve()
        )
        dialog = QFileDialog(self, title, str(next(own, Path.home())))
        dialog.fileSelected.connect(lambda path: chosen(Path(path)))
        dialog.finished.connect(dialog.deleteLater)
        return dialog

    def _ask_name(self) -> None:
        name, given = QInputDialog.getText(
            self, "Your name", "Record marks and runs under:", text=preferences.author()
        )
        if given:
            preferences.set_author(name)
            if self.workspace:
                self.workspace.session.annotator.author = preferences.author()

    def _show_keys(self) -> None:
        keyed = [one for one in self.findChildren(QAction) if not one.shortcut().isEmpty()]
        lines = [f"{one.shortcut().toString()}\t{one.iconText()}" for one in keyed]
        self._tell(QMessageBox.Icon.NoIcon, READING_KEYS if self.reader_mode else "\n".join(lines))

    def _about(self) -> None:
        credits = self.workspace.session.project.study.credits if self.workspace else ()
        self._tell(
            QMessageBox.Icon.Information, "\n\n".join([f"sonocadx {version('sonocadx')}", NOTICE, *credits])
        )


def _nothing() -> Job[None]:
    yield from ()
