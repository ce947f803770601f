"""The first step of an import is to choose the files."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QFileDialog, QLineEdit, QListWidget, QWidget

from sonocadx.gui.core.controls import button, column, label, panel, row
from sonocadx.gui.widgets.path_field import TABLE_SUFFIXES, PathField

_IMAGES = (
    "DICOM, PNG, JPEG, BMP or TIFF, in folders, a DICOMDIR or a ZIP. "
    "Masks are recognised by their names, as in scan_mask.png, or by a folder called masks."
)
_TABLE = "CSV or XLSX, with a row for each lesion or image. You confirm its columns in the next step."
_SITE = "The hospital that these lesions come from, so that results can be given for each site."
_KEY = "Patient identifiers stay out of the project. This file links them to its study codes: keep it safe."


class ImportForm(QWidget):
    def __init__(self, default_key: Path) -> None:
        super().__init__()
        modes = QFileDialog.FileMode
        self.paths: list[Path] = []
        self._list = QListWidget()
        self._invitation = label("Drop folders, archives, images or the table here", "muted")
        self._list.setAccessibleName("Images to import")
        self._invitation.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._list.setLayout(row(self._invitation))
        self.table = PathField(
            "Pathology table", "Optional: one that lies among the images is offered", modes.ExistingFile
        )
        self.site = QLineEdit(placeholderText="Optional", maxLength=60)
        self.site.setAccessibleName("Site")
        self.key = PathField("Key to the study codes", str(default_key), modes.AnyFile)
        self.recode = QCheckBox("Give every lesion a study code in place of its name in the table")
        choosers = column(
            button("Add a folder…", partial(self._browse, modes.Directory)),
            button("Add files…", partial(self._browse, modes.ExistingFiles)),
            button("Clear", self.clear),
        )
        form, images = column(), panel(row(self._list, choosers))
        for title, field, help_ in (
            ("Images", images, _IMAGES),
            ("Pathology", self.table, _TABLE),
            ("Site", self.site, _SITE),
            ("Key", self.key, _KEY),
        ):
            form.addLayout(row(panel(row(label(title)), 80), field))
            form.addWidget(hint := label(help_, "muted"))
            hint.setContentsMargins(86, 0, 0, 8)
        form.addWidget(self.recode)
        self.setLayout(form)
        images.setFixedHeight(104)

    def add(self, paths: Iterable[Path]) -> None:
        for path in paths:
            if path.suffix.lower() in TABLE_SUFFIXES:
                self.table.edit.setText(str(path))
            elif path not in self.paths:
                self.paths.append(path)
                self._list.addItem(str(path))
        self._invitation.setVisible(not self.paths)

    def clear(self) -> None:
        self.paths = []
        self._list.clear()
        self._invitation.show()

    def _browse(self, mode: QFileDialog.FileMode) -> None:
        dialog = QFileDialog(self, "Images to import", str(self.paths[-1].parent) if self.paths else "")
        dialog.setFileMode(mode)
        dialog.filesSelected.connect(lambda names: self.add(map(Path, names)))
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()
