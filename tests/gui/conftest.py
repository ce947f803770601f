import gc

import pytest
from PySide6.QtWidgets import QMessageBox

from sonocadx.engine.core import log
from sonocadx.engine.storage import answers_folder
from sonocadx.gui.core import preferences
from sonocadx.gui.core.turns import drawing
from sonocadx.gui.shell.app import open_window


class Desk:
    """This is a real window, and the waiting that a user does without noticing."""

    def __init__(self, qtbot, application):
        self._qtbot, self.application = qtbot, application
        self.launch()

    def launch(self):
        self.window = open_window(self.application)
        self.window.showNormal()
        self.window.resize(1366, 740)
        self.window.activateWindow()
        self._qtbot.waitUntil(self.window.isActiveWindow)

    def open(self, path):
        """Open a project on Mark lesions, if it has any."""
        self.window.open_project(path)
        self.settle()
        if (
            self.window.workspace
            and self.window.workspace.current == "overview"
            and not self.window.reader_mode
        ):
            self.window.workspace.show_page("annotate")
            self.settle()
        return self.window.workspace

    def restart(self, path):
        self.window.close()
        self.launch()
        return self.open(path)

    def settle(self):
        def idle():
            workspace, room = self.window.workspace, self.window.reader_mode
            screen = self.window.scoring_screen
            lanes = [
                owner.lane
                for owner in (workspace and workspace.session, room, screen and screen.scoring)
                if owner
            ]
            lanes.append(self.window.jobs.lane)
            return not (self.window.jobs.running or drawing() or any(lane.waiting for lane in lanes))

        self.application.processEvents()  # An event that is on its way may start work.
        self._qtbot.waitUntil(idle, timeout=240_000)
        self.application.processEvents()

    def dismiss(self):
        """Close the message on screen, and return its text."""
        (box,) = self.messages()
        text = box.text()
        box.accept()
        return text

    def messages(self):
        return [box for box in self.window.findChildren(QMessageBox) if box.isVisible()]


@pytest.fixture
def desk(qtbot, qapp, tmp_path, monkeypatch):
    for name in ("user_config_path", "user_data_path"):
        monkeypatch.setattr(preferences, name, lambda *_, name=name: tmp_path / name)
    monkeypatch.setattr(answers_folder, "user_data_path", lambda *_: tmp_path / "data")
    monkeypatch.setattr(log, "user_log_path", lambda *_: tmp_path / "log")
    gc.disable()  # As in the application, which collects on the window's thread alone.
    made = Desk(qtbot, qapp)
    yield made
    unexpected = [box.text() + box.detailedText() for box in made.messages()]
    made.window.close()
    made.window.deleteLater()
    gc.collect()
    gc.enable()
    assert not unexpected
