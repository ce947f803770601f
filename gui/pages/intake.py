"""The page on which images and pathology are imported."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QFileDialog, QWidget

from sonocadx.engine.errors import EXPECTED, explain
from sonocadx.engine.tables.key import default_key_path
from sonocadx.engine.wording import count_of
from sonocadx.engine.workflows.intake import Imported, import_files
from sonocadx.engine.workflows.preview import Totals
from sonocadx.gui.models.grid import Rows
from sonocadx.gui.session import Session
from sonocadx.gui.widgets.parts import button, column, label, panel, row, show_text, table_view
from sonocadx.gui.widgets.path_field import PathField
from sonocadx.gui.workers import CancelledError

_IMAGES = (
    "DICOM, PNG, JPEG, BMP or TIFF, subfolders included. scan_mask.png is taken as the mask of scan.png."
)
_TABLE = (
    "CSV or XLSX with the columns case and label (benign or malignant). "
    "Optional: image, mask, x, y, spacing_mm, patient, age. "
    "Without an image column, the case is looked for in each file's name, folder and patient ID."
)


class ImportPage(QWidget):
    annotate_wanted = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        modes, default_key = QFileDialog.FileMode, default_key_path(session.project.path)
        self.images = PathField("Folder of images", "A folder of scans", modes.Directory)
        self.table = PathField("Pathology table", "Optional; it can be added later", modes.ExistingFile)
        self.key = PathField("Key to the study codes", str(default_key), modes.AnyFile)
        self.recode = QCheckBox("Give every lesion a study code in place of its name in the table")
        self.start = button("Import", self._import, "primary")
        self.next = button("Go to the lesions", self.annotate_wanted.emit)
        self.totals, self.problem, self.notes = label(role="heading"), label(role="warning"), label()
        self.skipped, self._skipped_title, self._skipped_view = Rows(), label(role="heading"), table_view()
        self._skipped_view.setModel(self.skipped)
        form = column()
        for title, field, help_ in (
            ("Images", self.images, _IMAGES),
            ("Pathology", self.table, _TABLE),
            (
                "Key",
                self.key,
                "Patient identifiers stay out of the project. This file links them to its study codes.",
            ),
        ):
            form.addLayout(row(panel(row(label(title)), 80), field))
            form.addWidget(hint := label(help_, "muted"))
            hint.setContentsMargins(86, 0, 0, 8)
        form.addWidget(self.recode)
        self._skipped = panel(column(self._skipped_title, self._skipped_view))
        content = column(
            self.totals, form, row(self.start, self.next, None), self.problem, self.notes, self._skipped
        )
        content.addStretch()
        content.setStretchFactor(self._skipped, 1)
        content.setSpacing(12)
        self.setLayout(row(None, panel(content, 940), None, margin=16))
        for hidden in (self.problem, self.notes, self._skipped):
            hidden.hide()
        session.jobs.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        project = self._session.project
        empty = not project.study.views
        self.totals.setText("The project is empty." if empty else f"The project holds {Totals.of(project)}.")
        self.start.setEnabled(not self._session.jobs.busy and not project.read_only)
        self.next.setVisible(not empty)

    def _import(self) -> None:
        images, table = self.images.path, self.table.path
        show_text(
            self.problem, "" if images or table else "Choose a folder of images, a pathology table, or both."
        )
        if images or table:
            job = import_files(
                self._session.project,
                [images] if images else [],
                table,
                self.key.path,
                self.recode.isChecked(),
            )
            self._session.jobs.start(job, self._imported, self._failed)

    def _imported(self, imported: Imported) -> None:
        show_text(self.notes, "\n".join(imported.notes))
        self._skipped_title.setText(f"Skipped {count_of(len(imported.skipped), 'file')}")
        folder = f"{self.images.path}"
        rows = [
            (path.removeprefix(folder).lstrip("/\\") or path, reason) for path, reason in imported.skipped
        ]
        self.skipped.show(("File", "Reason"), rows)
        self._skipped_view.setColumnWidth(0, 300)
        self._skipped.setVisible(bool(rows))
        self._session.study_changed.emit()
        self._session.outline_all()

    def _failed(self, error: Exception) -> None:
        if isinstance(error, (CancelledError, *EXPECTED)):
            show_text(self.problem, f"{explain(error) or 'Cancelled.'} Nothing was imported.")
        else:
            self._session.fail(error)
