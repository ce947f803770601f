"""The page on which a study is written out for other programs."""

from PySide6.QtWidgets import QCheckBox, QFileDialog, QStackedWidget

from sonocadx.engine.errors import EXPECTED, explain
from sonocadx.engine.wording import count_of
from sonocadx.engine.workflows.export import Exported, export_study
from sonocadx.gui.pages.contact_sheet import ContactSheet
from sonocadx.gui.session import Session
from sonocadx.gui.widgets.parts import button, column, label, panel, row, show_text, ticked
from sonocadx.gui.widgets.path_field import PathField
from sonocadx.gui.workers import CancelledError

_PARTS = {
    "masks": ("Outlines as PNG masks", "255 inside the outline and 0 outside, at the size of the image."),
    "dicom": ("Outlines as DICOM SEG", "Each with the de-identified image that it refers to."),
    "features": (
        "Features as CSV",
        "A row for each outlined view, with its pathology, in both feature sets.",
    ),
    "readings": ("Readings as CSV", "A row for each reader, session and case."),
}


class ExportPage(QStackedWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        project = session.project.path.resolve()
        self._folder = self._default = project.with_name(f"{project.stem} export")
        self.parts = {part: ticked(title) for part, (title, _) in _PARTS.items()}
        self.keep_flagged = QCheckBox("Include views with colour Doppler or calipers in the features")
        self.out = PathField("Folder for the export", str(self._default), QFileDialog.FileMode.Directory)
        self.start, self.check = (
            button("Export", self._export, "primary"),
            button("Check the pixels…", self._check),
        )
        self.unchecked, self.problem, self.result = label(role="warning"), label(role="warning"), label()
        self._gate = panel(row(self.unchecked, self.check, grow=self.unchecked))
        content = column(label("Export", "heading"), self._gate)
        for part, (_, help_) in _PARTS.items():
            content.addLayout(column(self.parts[part], hint := label(help_, "muted")))
            hint.setContentsMargins(20, 0, 0, 0)
        folder = row(label("New or empty folder", wrap=False), self.out)
        content.addLayout(
            column(self.keep_flagged, folder, row(self.start, None), self.problem, self.result, None)
        )
        content.setSpacing(10)
        self.sheet = ContactSheet(session)
        self.addWidget(panel(row(None, panel(content, 940), None, margin=16)))
        self.addWidget(self.sheet)
        self.problem.hide()
        self.sheet.done.connect(lambda: self.setCurrentIndex(0))
        session.jobs.changed.connect(self._refresh)
        session.study_changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        views = self._session.project.study.views
        unchecked = sum(view.pixels_unchecked for view in views)
        self.unchecked.setText(
            f"Pixels not checked: {count_of(unchecked, 'view')}. They may show burned-in names.\n"
            "Their masks and images are held back until you sign them off."
        )
        self._gate.setVisible(bool(unchecked))
        self.start.setEnabled(bool(views) and not self._session.jobs.busy)

    def _check(self) -> None:
        self.sheet.begin()
        self.setCurrentWidget(self.sheet)

    def _export(self) -> None:
        parts = [part for part, box in self.parts.items() if box.isChecked()]
        show_text(self.problem, "" if parts else "Tick what to export.")
        self.result.clear()
        if parts:
            self._folder = self.out.path or self._default
            job = export_study(self._session.project, self._folder, parts, self.keep_flagged.isChecked())
            self._session.jobs.start(job, self._exported, self._failed)

    def _exported(self, exported: Exported) -> None:
        self.result.setText("\n".join([f"Wrote {exported} to {self._folder}.", *exported.notes]))
        self._session.marks_changed.emit()

    def _failed(self, error: Exception) -> None:
        self._session.marks_changed.emit()
        if isinstance(error, (CancelledError, *EXPECTED)):
            show_text(self.problem, f"{explain(error) or 'Cancelled.'} Nothing was exported.")
        else:
            self._session.fail(error)
