"""The window shows one screen at a time. The pages are imported after it has first been drawn."""

import gc
from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING
from zipfile import is_zipfile

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QCloseEvent
from PySide6.QtWidgets import QInputDialog, QMainWindow, QStackedWidget, QWidget

from sonocadx.engine.core.jobs import Job, Result
from sonocadx.engine.core.wording import NOTICE, count_of
from sonocadx.engine.project.opening import create_project, open_demo, open_package, open_project
from sonocadx.engine.storage.parcel import PACKAGE, SUFFIXES, is_package
from sonocadx.engine.storage.project import SUFFIX, Project
from sonocadx.gui.core import messages, preferences, theme
from sonocadx.gui.core.controls import column, label, panel, row, show_text
from sonocadx.gui.core.kernels import Kernels
from sonocadx.gui.core.turns import after_drawing, after_painting, drawing
from sonocadx.gui.core.workers import Jobs
from sonocadx.gui.pages import HOME, PAGES
from sonocadx.gui.shell.job_bar import JobBar
from sonocadx.gui.shell.menus import Menus
from sonocadx.gui.shell.welcome import WelcomePage
from sonocadx.gui.shell.workspace import Workspace
from sonocadx.gui.widgets.file_choice import Mode, choose_new, choose_one

if TYPE_CHECKING:
    from sonocadx.engine.observer.remote.open_package import Package
    from sonocadx.gui.pages.reading.start_screen import ReadingRoom
    from sonocadx.gui.shell.scoring_screen import ScoringScreen

_ROOMY = QSize(1600, 950)
_DEMO_PAGE = "annotate"
_SCREENS = "sonocadx.gui.pages.reading.reader_mode", "sonocadx.gui.pages.reading.package_screen"


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        theme.apply_theme(self, preferences.theme())
        self.jobs, self.kernels = Jobs(self), Kernels(self)
        self.workspace: Workspace | None = None
        self._project_screen = QWidget()
        self.reader_mode: ReadingRoom | None = None
        self.scoring_screen: ScoringScreen | None = None
        self.welcome = WelcomePage(
            self.score_lesion, self.ask_new, self.ask_open, self.ask_open_package, self.open_demo
        )
        self._pages = QStackedWidget()
        self._pages.addWidget(self.welcome)
        self.banner = label(role="warning")
        self.setCentralWidget(panel(column(self.banner, self._pages, grow=self._pages)))
        self.banner.hide()
        self.job_bar, self.status = JobBar(self.jobs), label(role="muted", wrap=False)
        self.statusBar().addWidget(label(f" {NOTICE}  ", "muted", wrap=False))
        self.statusBar().addWidget(self.status)
        self.statusBar().addPermanentWidget(self.job_bar)
        self.statusBar().setSizeGripEnabled(False)
        self.menus = Menus(self)
        self.menus.draw_icons()
        self.kernels.status.connect(self.status.setText)
        self.welcome.recent_chosen.connect(self.open_project)
        self.welcome.dropped.connect(self.open_paths)
        self.jobs.changed.connect(self._enable)
        self.setWindowTitle("sonocadx")
        self.setWindowIcon(theme.application_icon())
        if not self.restoreGeometry(preferences.geometry()):
            self.resize(self.screen().availableSize().boundedTo(_ROOMY))
            if self.size() != _ROOMY:
                self.setWindowState(Qt.WindowState.WindowMaximized)
        self._enable()

    def prepare(self) -> None:
        """Import the pages and compile the kernels while the user looks at the first screen."""
        pages = [PAGES[name].load for name in dict.fromkeys([_DEMO_PAGE, "opinion", *PAGES])]
        self._import([*pages, *(partial(import_module, name) for name in _SCREENS)])

    def _import(self, loaders: list[Callable[[], object]]) -> None:
        """Import one at a time, so that opening a project need not wait for them all."""
        if self.jobs.lane.closed:
            return
        gc.freeze()  # What was imported stays, and a look through it would stall the window.
        if not loaders:
            self.kernels.start()
            return

        def go_on(_: object) -> None:
            if self.jobs.running:  # It may be opening a project, whose first page an import would slow.
                self.jobs.lane.call(lambda: None, go_on, self.show_error, owner=self)
            else:
                after_drawing(self, partial(after_painting, self, partial(self._import, loaders[1:])))

        self.jobs.lane.call(loaders[0], go_on, self.show_error, owner=self)

    def is_busy(self) -> bool:
        """Say whether the user is waiting for a job, for a page's contents or for their drawing."""
        loading = self.workspace is not None and self.workspace.session.lane.waiting > 0
        return self.jobs.running or loading or drawing()

    def _enable(self) -> None:
        self.welcome.setEnabled(not self.jobs.running)
        self.menus.enable()

    def open_paths(self, paths: list[Path]) -> None:
        """Open a project or a reader's package, or else score the images with the model among them."""
        first = paths[0]
        # A package may have been renamed to pass a mail filter.
        if first.is_dir() or first.suffix in (SUFFIX, *SUFFIXES.values()) or is_zipfile(first):
            self.open_project(first)
        else:
            self.score_lesion().scoring.open_paths(paths)

    def score_lesion(self) -> "ScoringScreen":
        """The screen is kept, so that going back loses no opinion."""
        from sonocadx.gui.shell.scoring_screen import ScoringScreen

        if not self.scoring_screen:
            self.scoring_screen = ScoringScreen(
                self.kernels, partial(self._pages.setCurrentWidget, self.welcome)
            )
            self._pages.addWidget(self.scoring_screen)
        self._pages.setCurrentWidget(self.scoring_screen)
        return self.scoring_screen

    def open_project(self, path: Path) -> None:
        """Open a project, or a reader's package."""
        if not is_package(path):
            self._open(open_project(path), path)
        elif not self.jobs.busy:
            job = open_package(path)
            self._start_unless_unsaved(job, self._package_opened)

    def new_project(self, path: Path) -> None:
        self._open(create_project(path), None)

    def open_demo(self) -> None:
        self._open(open_demo(preferences.demo_path()), preferences.demo_path(), _DEMO_PAGE)

    def _open(self, job: Job[Project], path: Path | None, page: str = "") -> None:
        is_open = path and self.workspace and self.workspace.session.project.path.resolve() == path.resolve()
        if not is_open and not self.jobs.busy:
            self._start_unless_unsaved(_with_first_page(job, page), self._opened)

    def _opened(self, opened: tuple[Project, str]) -> None:
        from sonocadx.gui.core.session import Session

        project, page = opened
        self._leave()
        preferences.remember_project(project.path)
        session = Session(project, self.jobs, self.kernels, preferences.author())
        session.failed.connect(self.show_error)
        self.workspace = Workspace(session, page)
        self.menus.view.addActions(self.workspace.actions())
        session.reading_wanted.connect(self._start_reading)
        self._project_screen = panel(
            layout := row(self.workspace.navigation, self.workspace, grow=self.workspace)
        )
        layout.setSpacing(0)
        self._pages.addWidget(self._project_screen)
        self._set_reader_mode(preferences.left_in_reader_mode(project.path))
        if project.read_only:
            show_text(self.banner, f"Read-only: nothing can be saved, because {project.read_only}.")
        session.outline_all()

    def _start_reading(self) -> None:
        if preferences.theme() == "dark":
            self._set_reader_mode(True)
        else:
            self._change_theme("dark", partial(self._set_reader_mode, True))

    def _set_reader_mode(self, on: bool) -> None:
        from sonocadx.gui.pages.reading.reader_mode import ReaderMode

        assert self.workspace is not None
        session = self.workspace.session
        if not session.project.read_only:  # A second window must not undo the first one's reader mode.
            preferences.set_reader_mode(session.project.path, on)
        if on:
            self._enter(partial(ReaderMode, session)).left.connect(partial(self._set_reader_mode, False))
        else:
            if self.reader_mode:
                self._leave_room()
                self.workspace.show_page("observers")
                session.readings_changed.emit()
            self._pages.setCurrentWidget(self._project_screen)
            self.setWindowTitle(f"{session.project.path.resolve().stem} — sonocadx")
        for go_to in self.workspace.actions():
            go_to.setEnabled(not on)
        self._enable()

    def _package_opened(self, package: "Package") -> None:
        from sonocadx.gui.pages.reading.package_screen import PackageRoom

        self._leave()
        preferences.remember_project(package.path)
        room = self._enter(partial(PackageRoom, package))
        room.left.connect(self._leave)
        room.failed.connect(self.show_error)
        self._enable()

    def _enter(self, make: Callable[[], "ReadingRoom"]) -> "ReadingRoom":
        theme.apply_theme(self, "dark")
        self.reader_mode = room = make()
        room.help_wanted.connect(self.menus.show_keys)
        self._pages.setCurrentIndex(self._pages.addWidget(room))
        self.setWindowTitle("Reading — sonocadx")  # Even a project's name can tell a reader what to expect.
        self.menuBar().hide()
        return room

    def _leave_room(self) -> None:
        if room := self.reader_mode:
            room.shut()
            self._pages.removeWidget(room)
            room.deleteLater()
            self.reader_mode = None
            theme.apply_theme(self, preferences.theme())
            self.menuBar().show()

    def close_project(self) -> None:
        self._when_idle(self._leave)

    def set_theme(self, name: str) -> None:
        preferences.set_theme(name)
        self._change_theme(name, self.menus.draw_icons)

    def _change_theme(self, name: str, then: Callable[[], object]) -> None:
        def change() -> None:
            theme.apply_theme(self, name)
            then()

        if self.workspace:
            self.workspace.set_pages_aside(change)
        else:
            change()

    def _when_idle(self, then: Callable[[], None]) -> None:
        """Wait until the job that may still be writing to the project has stopped."""
        self._start_unless_unsaved(_nothing(), lambda _: then())

    def _start_unless_unsaved(self, job: Job[Result], done: Callable[[Result], object]) -> None:
        self._unless_unsaved(lambda: self.jobs.start(job, done, self.show_error, owner=self))

    def _unless_unsaved(self, then: Callable[[], object]) -> None:
        """Marks that the disk refused would be lost on leaving the project."""
        if not (self.workspace and (annotator := self.workspace.session.annotator).unsaved):
            then()
            return
        question = (
            f"{count_of(len(annotator.unsaved), 'mark')} could not be saved. "
            "Cancel, and try again under Mark lesions, or go on and lose them."
        )
        messages.confirm(self, question, "Discard", annotator.discard, then)

    def _leave(self) -> None:
        self._leave_room()
        if self.workspace:
            self.workspace.session.close()
            self._pages.removeWidget(self._project_screen)
            for go_to in self.workspace.actions():
                self.menus.view.removeAction(go_to)
            self._project_screen.deleteLater()
            self.workspace = None
        self.welcome.refresh()
        self._pages.setCurrentWidget(self.welcome)
        self.banner.hide()
        self.setWindowTitle("sonocadx")
        self._enable()

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.workspace and self.workspace.session.annotator.unsaved:
            event.ignore()
            self._unless_unsaved(self.close)
            return
        if self.reader_mode:
            self.reader_mode.shut()
        preferences.set_geometry(self.saveGeometry())
        self.jobs.close()
        self.kernels.close()
        if self.scoring_screen:
            self.scoring_screen.scoring.lane.close()
        if self.workspace:
            self.workspace.session.close()
        event.accept()

    def show_error(self, error: BaseException) -> None:
        messages.show_error(self, error)

    def ask_new(self) -> None:
        suggested = preferences.last_folder() / f"Study{SUFFIX}"
        choose_new(self, "New project", "", self.new_project, suggested, replaces=False)

    def ask_open(self) -> None:
        title = f"Open a project (a {SUFFIX} folder)"
        choose_one(self, title, "", self.open_project, preferences.last_folder(), Mode.Directory)

    def ask_open_package(self) -> None:
        kinds = f"Packages (*{SUFFIXES[PACKAGE]});;All files (*)"
        choose_one(self, "Open a reader's package", kinds, self.open_project, preferences.last_folder())

    def ask_to_restore(self) -> None:
        from sonocadx.gui.pages.history.backup import ask_to_restore

        ask_to_restore(self, self.jobs, preferences.last_folder(), self.open_project, self.show_error)

    def ask_name(self) -> None:
        name, given = QInputDialog.getText(
            self, "Your name", "Record marks and runs under:", text=preferences.author()
        )
        if given:
            preferences.set_author(name)
            if self.workspace:
                self.workspace.session.author = preferences.author()


def _with_first_page(opening: Job[Project], page: str) -> Job[tuple[Project, str]]:
    """Choose the page on which a project opens, and import it off the window's thread."""
    project = yield from opening
    page = page or (HOME if project.study.views else "intake")
    PAGES[page].load()
    return project, page


def _nothing() -> Job[None]:
    yield from ()
