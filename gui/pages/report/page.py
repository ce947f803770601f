"""The page on which the report is written."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QFileDialog, QWidget

from sonocadx.engine.report.write import Written, free_folder, write_report
from sonocadx.gui.core.controls import action, button, column, label, panel, row, scrolling, show_text, ticked
from sonocadx.gui.core.session import Session
from sonocadx.gui.widgets.path_field import PathField

_INTRO = (
    "A draft for a journal: the methods as they were set, a flow diagram, every table and figure of the "
    "repeatability and observer studies, any further analyses, and the STARD and GRRAS checklists."
)
_SOURCES = (
    "It takes the latest repeatability run, and makes the default one if there is none. Readings are "
    "analysed as they stand. Stale and simulated results are marked, and what the study lacks is listed."
)
_FORMATS = {
    "Manuscript": {"html": "Web page (HTML)", "docx": "Word (DOCX)"},
    "Figures": {"pdf": "PDF", "svg": "SVG", "png": "PNG, 300 dpi"},
    "Tables": {"xlsx": "Excel (XLSX)", "csv": "CSV"},
}
_OPENS = {"report.html": "Open the web page", "report.docx": "Open the Word document", "": "Open the folder"}


class ReportPage(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.written: Written | None = None
        self.formats = {name: ticked(title) for group in _FORMATS.values() for name, title in group.items()}
        self.out = PathField("Folder for the report", "", QFileDialog.FileMode.Directory)
        self.start = button("Write the report", self._write, "primary")
        self.problem, self.result, self.notes = label(role="warning"), label(), label(role="warning")
        self.opens = {name: button(title, partial(self._open, name)) for name, title in _OPENS.items()}
        groups = (
            column(label(title, "heading"), *(self.formats[name] for name in group), None)
            for title, group in _FORMATS.items()
        )
        content = column(
            *(label("Report", "heading"), label(_INTRO), label(_SOURCES, "muted"), panel(row(*groups))),
            *(row(label("New or empty folder", wrap=False), self.out), row(self.start, None)),
            *(self.problem, self.result, row(*self.opens.values(), None), self.notes, None),
        )
        content.setSpacing(12)
        self.setLayout(column(scrolling(panel(row(None, panel(content, 860), None, margin=16)))))
        self._show(None)
        action(self, "Write the report", "Ctrl+R", self.start.click)
        session.jobs.changed.connect(self._enable)
        self._enable()

    def _enable(self) -> None:
        self.start.setEnabled(not self._session.jobs.busy)

    def _write(self) -> None:
        self._show(None)
        session, formats = self._session, [name for name, box in self.formats.items() if box.isChecked()]
        if not formats:
            show_text(self.problem, "Tick at least one format.")
            return
        job = write_report(session.project, self.out.path or free_folder(session.project), formats)
        session.jobs.start(session.when_ready(job), self._done, self._stopped)

    def _show(self, written: Written | None) -> None:
        self.written = written
        self.out.edit.setPlaceholderText(str(free_folder(self._session.project)))
        self.problem.hide()
        show_text(self.result, str(written or ""))
        show_text(self.notes, "\n".join([*written.stale, *written.missing] if written else ()))
        for name, one in self.opens.items():
            one.setVisible(written is not None and name in ("", *written.files))

    def _done(self, written: Written) -> None:
        self._show(written)
        self._session.marks_changed.emit()

    def _stopped(self, error: Exception) -> None:
        self._session.marks_changed.emit()
        self._session.explain_stop(error, self.problem, "Nothing was written.")

    def _open(self, name: str) -> None:
        assert self.written is not None
        path = Path(self.written.folder, name).resolve()
        if not QDesktopServices.openUrl(QUrl.fromLocalFile(path)):
            show_text(self.problem, f"No program here opens {path}.")
