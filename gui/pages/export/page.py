"""This page writes a study out for other programs."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QFileDialog, QWidget

from sonocadx.engine.core.places import free_path
from sonocadx.engine.core.wording import count_of
from sonocadx.engine.importing.burned_in_text import awaiting
from sonocadx.engine.project.export import Exported, export_study
from sonocadx.engine.study.records import Study
from sonocadx.gui.core.controls import button, column, label, panel, row, show_text, ticked
from sonocadx.gui.core.session import Session
from sonocadx.gui.widgets.path_field import PathField

_PARTS = {
    "masks": ("Outlines as PNG masks", "255 inside the outline and 0 outside, at the size of the image."),
    "dicom": ("Outlines as DICOM SEG", "Each with the de-identified image that it refers to."),
    "features": (
        "Features as CSV",
        "A row for each outlined view, with its pathology and its features.",
    ),
    "readings": ("Readings as CSV", "A row for each reader, session and case."),
}
_NOTHING = "There is nothing to export, as this project has no images yet."


def _sign_off_advice(study: Study) -> str:
    if unchecked := sum(view.pixels_unchecked for view in study.views):
        return (
            f"Pixels not checked: {count_of(unchecked, 'view')}. They may show burned-in names.\n"
            "Their masks and images are held back until you sign them off."
        )
    if unseen := len(awaiting(study)):
        return (
            f"Not signed off: {count_of(unseen, 'view')}. Their banners are blanked, so they are exported,\n"
            "but their DICOM files are marked as de-identified only once you have looked."
        )
    return ""


class ExportPage(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.parts = {part: ticked(title) for part, (title, _) in _PARTS.items()}
        self.keep_flagged = QCheckBox("Include views with colour Doppler or calipers in the features")
        self.out = PathField(
            "Folder for the export", str(self._free_folder()), QFileDialog.FileMode.Directory
        )
        self.start, self.check = (
            button("Export", self._export, "primary"),
            button("Check for names", partial(session.page_wanted.emit, "names")),
        )
        self.unchecked, self.problem, self.result = label(role="warning"), label(role="warning"), label()
        self._gate = panel(row(self.unchecked, self.check, grow=self.unchecked))
        self.to_import = button("Go to Import", partial(session.page_wanted.emit, "intake"))
        self._empty = panel(row(label(_NOTHING, wrap=False), self.to_import, None))
        content = column(label("Export", "heading"), self._empty, self._gate)
        for part, (_, help_) in _PARTS.items():
            content.addLayout(choice := column(self.parts[part], hint := label(help_, "muted")))
            choice.setSpacing(2)
            hint.setContentsMargins(20, 0, 0, 0)
        folder = row(label("New or empty folder", wrap=False), self.out)
        content.addLayout(
            column(self.keep_flagged, folder, row(self.start, None), self.problem, self.result, None)
        )
        content.setSpacing(10)
        self.setLayout(row(None, panel(content, 860), None, margin=16))
        self.problem.hide()
        session.jobs.changed.connect(self._refresh)
        session.study_changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        views = self._session.project.study.views
        show_text(self.unchecked, _sign_off_advice(self._session.project.study))
        self._gate.setVisible(bool(self.unchecked.text()))
        self._empty.setVisible(not views)
        if not self._session.jobs.busy:  # A running export has taken its folder already.
            self.out.edit.setPlaceholderText(str(self._free_folder()))
        self.start.setEnabled(bool(views) and not self._session.jobs.busy)

    def _free_folder(self) -> Path:
        project = self._session.project.path.resolve()
        return free_path(project.parent, f"{project.stem} export")

    def _export(self) -> None:
        parts = [part for part, box in self.parts.items() if box.isChecked()]
        show_text(self.problem, "" if parts else "Tick what to export.")
        self.result.clear()
        if parts:
            folder = self.out.path or self._free_folder()
            job = export_study(self._session.project, folder, parts, self.keep_flagged.isChecked())
            self._session.jobs.start(job, partial(self._exported, folder), self._failed, owner=self)

    def _exported(self, folder: Path, exported: Exported) -> None:
        self.result.setText("\n".join([f"Wrote {exported} to {folder}.", *exported.notes]))
        self._session.marks_changed.emit()

    def _failed(self, error: Exception) -> None:
        self._session.marks_changed.emit()
        self._session.explain_stop(error, self.problem, "Nothing was exported.")
