"""A path that can be typed or browsed for."""

from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QLineEdit, QWidget

from sonocadx.gui.widgets.parts import button, row

TABLES = "Tables (*.csv *.tsv *.txt *.xlsx *.xlsm);;All files (*)"
TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".ods")


class PathField(QWidget):
    def __init__(self, title: str, placeholder: str, mode: QFileDialog.FileMode, kinds: str = TABLES) -> None:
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
        dialog = QFileDialog(self, self._title, self.edit.text())
        dialog.setFileMode(self._mode)
        if self._mode != QFileDialog.FileMode.Directory:
            dialog.setNameFilter(self._kinds)
        dialog.fileSelected.connect(self.edit.setText)
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()
