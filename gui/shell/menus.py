"""This is the menu bar, with the Help that it offers."""

from collections.abc import Callable
from functools import partial
from importlib.metadata import version
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QAction, QActionGroup, QDesktopServices, QKeySequence
from PySide6.QtWidgets import QMenu, QWidget

from sonocadx.engine.core.log import log_path
from sonocadx.engine.core.wording import NOTICE
from sonocadx.engine.render.glossary import glossary
from sonocadx.gui.core import preferences, theme
from sonocadx.gui.core.controls import action
from sonocadx.gui.core.messages import tell
from sonocadx.gui.pages import PAGES
from sonocadx.gui.shell.manual import Manual
from sonocadx.gui.shell.reference_dialog import ReferenceDialog

if TYPE_CHECKING:
    from sonocadx.gui.shell.main_window import MainWindow


class Menus:
    def __init__(self, window: "MainWindow") -> None:
        self._window = window
        titles = ("&File", "&Edit", "&View", "&Help")
        self._file, self.edit, self.view, self._help = map(window.menuBar().addMenu, titles)
        self.named: dict[str, QAction] = {}
        self._add_file()
        self._add_view()
        self.manual: Manual | None = None
        self._add(self._help, "&Manual", "Shift+F1", self._show_manual)
        self._add(self._help, "&Keys", "F1", self.show_keys, "keys")
        self._add(self._help, "&Statistics in plain words", "", self._show_glossary)
        self._add(self._help, "Error &log", "", self._show_log)
        self._add(self._help, "&About", "", self._about).setMenuRole(QAction.MenuRole.AboutRole)
        self.edit.aboutToShow.connect(self._fill_edit)

    def _add(
        self, menu: QMenu, text: str, keys: str, triggered: Callable[[], object], icon: str = ""
    ) -> QAction:
        menu.addAction(made := action(self._window, text, keys, triggered))
        made.setData(icon)
        self.named[made.iconText().rstrip("…")] = made
        return made

    def _add_file(self) -> None:
        window, file = self._window, self._file
        add = partial(self._add, file)
        self._recent = QMenu("Open &recent", file)
        self._recent.aboutToShow.connect(self._fill_recent)
        self._when_idle = [
            add("&New project…", "Ctrl+N", window.ask_new, "new"),
            add("&Open project…", "Ctrl+O", window.ask_open, "open"),
            add("Open a reader's &package…", "", window.ask_open_package, "package"),
            file.addMenu(self._recent),
            add("Open the &demo study", "", window.open_demo),
        ]
        file.addSeparator()
        self._history = add("&History", "", self._show_history, "history")
        self._with_project = [
            add("Chec&k the project", "", lambda: self._show_history().safekeeping.check()),
            add("&Back up…", "", lambda: self._show_history().safekeeping.ask_to_back_up()),
        ]
        self._when_idle.append(add("Re&store a backup…", "", window.ask_to_restore))
        file.addSeparator()
        self._with_project.append(add("&Close project", "Ctrl+W", window.close_project))
        file.addSeparator()
        add("&Your name…", "", window.ask_name)
        add("&Quit", "Ctrl+Q", window.close).setMenuRole(QAction.MenuRole.QuitRole)

    def _show_history(self) -> Any:
        assert self._window.workspace is not None
        return self._window.workspace.show_page("history")

    def _add_view(self) -> None:
        window, themes = self._window, QActionGroup(self._window)
        for name in theme.THEMES:
            choice = self._add(self.view, f"&{name.title()} theme", "", partial(window.set_theme, name))
            themes.addAction(choice).setCheckable(True)
            choice.setChecked(name == preferences.theme())
        self._themes = themes
        full = Qt.WindowState.WindowFullScreen
        self._add(
            self.view, "&Full screen", "F11", lambda: window.setWindowState(window.windowState() ^ full)
        )
        self.view.addSeparator()

    def enable(self) -> None:
        window = self._window
        idle = not window.jobs.busy and not window.reader_mode
        self._themes.setEnabled(not window.reader_mode)
        self._history.setEnabled(bool(window.workspace) and not window.reader_mode)
        for command in self._when_idle:
            command.setEnabled(idle)
        for command in self._with_project:
            command.setEnabled(idle and bool(window.workspace))

    def draw_icons(self) -> None:
        for command in self.named.values():
            if command.data():
                command.setIcon(theme.icon(command.data()))

    def _fill_recent(self) -> None:
        self._recent.clear()
        for path in preferences.recent_projects():
            self._recent.addAction(str(path).replace("&", "&&"), partial(self._window.open_project, path))
        if self._recent.isEmpty():
            self._recent.addAction("None yet").setEnabled(False)

    def _fill_edit(self) -> None:
        """Fill the Edit menu with the commands of the page on screen."""
        for old in self.edit.actions():
            self.edit.removeAction(old)
        workspace = self._window.workspace
        self.edit.addActions(_keyed(workspace.page(workspace.current)) if workspace else [])
        if self.edit.isEmpty():
            self.edit.addAction("Nothing to edit on this page").setEnabled(False)

    def show_keys(self) -> None:
        from sonocadx.gui.pages.reading.page import READING_KEYS

        window, workspace = self._window, self._window.workspace
        sections = {"Reading": [line.split("\t") for line in READING_KEYS.splitlines()]}
        if not window.reader_mode:
            groups = {"Anywhere": [*window.actions(), *(workspace.actions() if workspace else ())]}
            if workspace:
                here = {PAGES[workspace.current].title: _keyed(workspace.page(workspace.current))}
                groups = here | groups | {PAGES["annotate"].title: _keyed(workspace.page("annotate"))}
            native = QKeySequence.SequenceFormat.NativeText
            listed = {
                title: [
                    [command.shortcut().toString(native), command.iconText()]
                    for command in group
                    if command.shortcuts()
                ]
                for title, group in groups.items()
            }
            sections = {title: rows for title, rows in listed.items() if rows} | sections
        ReferenceDialog(window, "Keys", sections).open()

    def _show_manual(self) -> None:
        """It stays open beside the window, and is where it was left when it is shown again."""
        self.manual = self.manual or Manual(self._window)
        self.manual.show()
        self.manual.raise_()

    def _show_glossary(self) -> None:
        entries = sorted(glossary().items(), key=lambda entry: entry[0].casefold())
        ReferenceDialog(self._window, "Statistics in plain words", {"": entries}).open()

    def _show_log(self) -> None:
        if not (log_path().exists() and QDesktopServices.openUrl(QUrl.fromLocalFile(log_path().parent))):
            tell(self._window, f"Errors, if there are any, are written to {log_path()}.")

    def _about(self) -> None:
        workspace = self._window.workspace
        credits = workspace.session.project.study.credits if workspace else ()
        tell(self._window, "\n\n".join([f"sonocadx {version('sonocadx')}", NOTICE, *credits]))


def _keyed(page: QWidget) -> list[QAction]:
    """Give one action for each key."""
    return list(
        {
            command.shortcut().toString(): command
            for command in page.findChildren(QAction)
            if command.shortcuts()
        }.values()
    )
