"""This drives the window as a researcher or a reader does."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel


class User:
    def __init__(self, desk, qtbot):
        self.desk, self.qtbot = desk, qtbot

    @property
    def room(self):
        return self.desk.window.reader_mode

    def settle(self):
        self.desk.settle()

    def open(self, path):
        self.desk.window.open_project(path)
        self.settle()

    def board(self, study):
        page = self.desk.open(study).show_page("observers")
        self.settle()
        return page

    def press(self, *keys):
        for key in keys:
            for stroke in key if isinstance(key, str) else [key]:
                self.qtbot.keyClick(self.desk.window.focusWidget(), stroke)
            self.settle()

    def click(self, widget):
        assert widget.isVisible()
        self.qtbot.mouseClick(widget, Qt.MouseButton.LeftButton)
        self.settle()

    def words(self):
        """Return the labels' texts, hidden ones too."""
        return " ".join(label.text() for label in self.room.findChildren(QLabel))
