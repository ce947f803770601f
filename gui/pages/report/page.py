"""On this page the user picks the results that go in the report, previews it and writes it."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QSignalBlocker, Qt, QUrl
from PySide6.QtGui import QDesktopServices, QShowEvent
from PySide6.QtWidgets import QFileDialog, QListWidget, QListWidgetItem, QWidget

from sonocadx.engine.report.collect import gather, usual_choice
from sonocadx.engine.report.compose import compose
from sonocadx.engine.report.contents import Contents, Reported
from sonocadx.engine.report.write import Written, free_folder, write_report
from sonocadx.gui.core.controls import action, button, column, label, panel, row, show_text, ticked
from sonocadx.gui.core.session import Session
from sonocadx.gui.core.workers import CancelledError
from sonocadx.gui.pages.report.preview import Preview
from sonocadx.gui.widgets.path_field import PathField

_CHOOSE = "Tick the results that go in. The supplement lists the others, so nothing is hidden."
_NOTHING_STORED = "No analysis has been run yet. Writing the report runs the usual ones first."
_FORMATS = {
    "Manuscript": {"docx": "Word", "html": "Web page"},
    "Figures": {"pdf": "PDF", "svg": "SVG", "png": "PNG"},
    "Tables": {"xlsx": "Excel", "csv": "CSV"},
}
_OPENS = {"report.docx": "Open in Word", "report.html": "Web page", "": "Folder"}
_SIDE_WIDTH = 350


class ReportPage(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._gathering = session, False
        self._gave_way = False
        """This is set if another job cut the gathering short. It is taken up again when that one ends."""
        self._contents: Contents | None = None
        self._ticked_by_user: dict[str, bool] = {}
        self.written: Written | None = None
        self.results, self.preview, self._advice = QListWidget(), Preview(), label(_CHOOSE, "muted")
        self.results.setWordWrap(True)
        self.results.setAccessibleName("Results that go in the report")
        self.results.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.results.setAlternatingRowColors(True)
        self.formats = {name: ticked(title) for group in _FORMATS.values() for name, title in group.items()}
        self.out = PathField("Folder for the report", "", QFileDialog.FileMode.Directory)
        self.start = button("Write the report", self._write, "primary")
        self.problem, self.result, self.notes = label(role="warning"), label(), label(role="warning")
        self.opens = {name: button(title, partial(self._open, name)) for name, title in _OPENS.items()}
        formats = (
            column(label(title, "muted"), *(self.formats[name] for name in group), None)
            for title, group in _FORMATS.items()
        )
        side = column(
            *(label("Results", "heading"), self._advice, self.results, row(*formats)),
            *(label("New or empty folder", "muted"), self.out, self.start),
            *(self.problem, self.result, row(*self.opens.values()), self.notes),
            grow=self.results,
        )
        self.setLayout(row(panel(side, _SIDE_WIDTH), self.preview, grow=self.preview, margin=8))
        self._show(None)
        action(self, "Write the report", "Ctrl+R", self.start.click)
        self.results.itemChanged.connect(self._toggled)
        session.jobs.changed.connect(self._enable)
        self._enable()

    def showEvent(self, event: QShowEvent) -> None:
        self._gather()

    def _enable(self) -> None:
        busy = self._session.jobs.busy
        self.start.setEnabled(not busy)
        if busy:
            self._gave_way |= self._gathering
        elif self._gave_way and not self._gathering:
            self._gave_way = False
            if self.isVisible():
                self._gather()

    def _gather(self) -> None:
        """Opening the results may have to measure every lesion, so the job gives way to any other."""
        if not self._gathering:
            self._gathering, session = True, self._session
            job = session.when_ready(gather(session.project))
            session.jobs.start(job, self._gathered, self._not_gathered, gives_way=True, owner=self)

    def _not_gathered(self, error: Exception) -> None:
        self._gathering = False
        if not isinstance(error, CancelledError):
            self._session.explain(error, self.problem)

    def _gathered(self, contents: Contents) -> None:
        self._contents, self._gathering, usual = contents, False, usual_choice(contents)
        self._advice.setText(_CHOOSE if contents.results else _NOTHING_STORED)
        with QSignalBlocker(self.results):
            self.results.clear()
            for result in contents.results:
                name = f"{result.name} (stale)" if result.stale else result.name
                item = QListWidgetItem(f"{name}\n{result.listed.about}", self.results)
                wanted = self._ticked_by_user.get(result.listed.id, result in usual)
                item.setCheckState(Qt.CheckState.Checked if wanted else Qt.CheckState.Unchecked)
            for listed in contents.damaged:
                QListWidgetItem(f"{listed.name} (damaged)", self.results).setFlags(Qt.ItemFlag.NoItemFlags)
        self._compose()

    def _chosen(self) -> list[Reported]:
        results = self._contents.results if self._contents else ()
        checked = Qt.CheckState.Checked
        return [
            result for place, result in enumerate(results) if self.results.item(place).checkState() == checked
        ]

    def _toggled(self, item: QListWidgetItem) -> None:
        assert self._contents is not None
        result = self._contents.results[self.results.row(item)]
        self._ticked_by_user[result.listed.id] = item.checkState() == Qt.CheckState.Checked
        self._compose()

    def _compose(self) -> None:
        assert self._contents is not None
        composing = partial(compose, self._contents, self._chosen())
        self._session.lane.call(composing, self.preview.draw, self._session.fail, owner=self)

    def _write(self) -> None:
        self._show(None)
        session, formats = self._session, [name for name, box in self.formats.items() if box.isChecked()]
        if not formats:
            show_text(self.problem, "Tick at least one format.")
            return
        ids = (
            [result.listed.id for result in self._chosen()]
            if self._contents and self._contents.results
            else None
        )
        job = write_report(
            session.project, self.out.path or free_folder(session.project), formats, results=ids
        )
        session.jobs.start(session.when_ready(job), self._done, self._stopped, owner=self)

    def _show(self, written: Written | None) -> None:
        self.written = written
        self.out.edit.setPlaceholderText(str(free_folder(self._session.project)))
        self.problem.hide()
        show_text(self.result, str(written or ""))
        show_text(self.notes, "\n".join(written.missing if written else ()))
        for name, opener in self.opens.items():
            opener.setVisible(written is not None and name in ("", *written.files))

    def _done(self, written: Written) -> None:
        self._show(written)
        self._session.marks_changed.emit()
        shown = [result.listed.id for result in self._chosen()]
        if not self._contents or shown != written.results:
            self._gather()

    def _stopped(self, error: Exception) -> None:
        self._session.marks_changed.emit()
        self._session.explain_stop(error, self.problem, "Nothing was written.")
        if not self._contents:
            self._gather()

    def _open(self, name: str) -> None:
        assert self.written is not None
        path = Path(self.written.folder, name).resolve()
        if not QDesktopServices.openUrl(QUrl.fromLocalFile(path)):
            show_text(self.problem, f"No program here opens {path}.")
