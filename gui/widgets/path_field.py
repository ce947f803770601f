"""This field holds a path that can be typed or browsed for."""

from pathlib import Path

from PySide6.QtWidgets import QLineEdit, QWidget

from sonocadx.gui.core.controls import button, row
from sonocadx.gui.widgets.file_choice import Mode, choose_one

TABLES = "Tables (*.csv *.tsv *.txt *.xlsx *.xlsm);;All files (*)"
TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".ods")


class PathField(QWidget):
    def __init__(self, title: str, placeholder: str, mode: Mode, kinds: str = TABLES) -> None:
        super().__init__()
        self._title, self._mode, self._kinds = title, mode, kinds
        self.edit = QLineEdit(placeholderText=placeholder, clearButtonEnabled=True)
        self.edit.setAccessibleName(title)
        self.edit.setAcceptDrops(False)  # It would take a dropped file as a URL, and keep it from the page.
        self.browse = button("Browse…", self._browse)
        self.setLayout(row(self.edit, self.browse))

    @property
    def path(self) -> Path | None:
        text = self.edit.text().strip().strip('"')
        return Path(text).expanduser() if text else None

    def _browse(self) -> None:
        kinds = "" if self._mode == Mode.Directory else self._kinds
        choose_one(self, self._title, kinds, self._take, self.edit.text(), self._mode)

    def _take(self, path: Path) -> None:
        self.edit.setText(str(path))
