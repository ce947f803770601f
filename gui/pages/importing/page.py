"""Images and pathology are imported on this page: choose, confirm the table, and preview."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QPushButton, QSizePolicy, QStackedWidget

from sonocadx.engine.core.errors import DamagedError
from sonocadx.engine.core.jobs import Job
from sonocadx.engine.core.wording import count_of
from sonocadx.engine.importing.choices import Choices
from sonocadx.engine.importing.key_file import default_key_path
from sonocadx.engine.importing.offer_table import Offer
from sonocadx.engine.importing.preview import Preview, Totals, preview_import
from sonocadx.engine.importing.run import Imported, carry_out, look_for_table, propose_mapping
from sonocadx.engine.tables.mapping import SheetMapping
from sonocadx.gui.core.controls import button, column, label, panel, row, show_text
from sonocadx.gui.core.session import Session
from sonocadx.gui.pages.importing.form import ImportForm
from sonocadx.gui.pages.importing.mapping import MappingStep
from sonocadx.gui.pages.importing.notes import NoteTree, skipped_notes
from sonocadx.gui.pages.importing.preview import PreviewStep
from sonocadx.gui.widgets.file_choice import dropped_paths

Result = TypeVar("Result")


class ImportPage(QStackedWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._project = session, session.project
        self.form = ImportForm(default_key_path(session.project.path))
        self.mapping, self.preview = MappingStep(), PreviewStep(session)
        self.start, self.next = (
            button("Preview", self._begin, "primary"),
            button("Go to the lesions", lambda: session.lesion_wanted.emit("")),
        )
        self.check = button("Check for names", lambda: session.page_wanted.emit("names"))
        self.totals, self.problem, self._unchecked = (
            label(role="heading"),
            label(role="warning"),
            label(role="muted", wrap=False),
        )
        self.report = NoteTree("Notes on the import")
        buttons = row(self.start, self.next, self.check, self._unchecked, None)
        content = column(self.totals, self.form, buttons, self.problem, self.report, grow=self.report)
        content.addStretch()
        self.form.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        content.setSpacing(12)
        self._first = panel(row(None, panel(content, 940), None, margin=16))
        for step in (self._first, self.mapping, self.preview):
            self.addWidget(step)
        for hidden in (self.problem, self.report):
            hidden.hide()
        for leave in (self.mapping.back_wanted, self.preview.back_wanted):
            leave.connect(self._to_the_form)
        self.mapping.confirmed.connect(self._survey)
        self.mapping.declined.connect(lambda: self._survey(None))
        self.preview.confirmed.connect(self._import)
        session.jobs.changed.connect(self._refresh)
        session.study_changed.connect(self._refresh)
        self.setAcceptDrops(True)
        self._refresh()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if self.currentWidget() is self._first and self.form.isEnabled() and dropped_paths(event):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.form.add(dropped_paths(event))

    def _refresh(self) -> None:
        views, free = self._project.study.views, not self._session.jobs.busy
        try:
            self.totals.setText(
                f"The project holds {Totals.of(self._project)}." if views else "The project is empty."
            )
        except DamagedError as error:
            self.totals.setText(str(error))
        unchecked = sum(view.pixels_unchecked for view in views)
        show_text(
            self._unchecked,
            f"Not checked for burned-in names: {count_of(unchecked, 'view')}" if unchecked else "",
        )
        for widget in (self.form, self.start, self.mapping, self.preview):
            widget.setEnabled(free and not self._project.read_only)
        for widget in (self.next, self.check):
            widget.setVisible(bool(views))

    def _to_the_form(self) -> None:
        self.preview.show_preview(None)
        self.setCurrentWidget(self._first)

    def _begin(self) -> None:
        self._suggest(self.start)
        table = self.form.table.path
        show_text(self.problem, "" if self.form.paths or table else "Add images, a pathology table, or both.")
        self.report.hide()
        paths = list(self.form.paths)
        if table:
            self._start(propose_mapping(self._project, table, paths=paths), self._confirm)
        elif paths:
            self._start(look_for_table(self._project, paths), self._offer)

    def _start(self, job: Job[Result], done: Callable[[Result], object]) -> None:
        self._session.jobs.start(job, done, self._failed, owner=self)

    def _offer(self, offer: Offer) -> None:
        if offer.mapping:
            self._confirm(offer.mapping, offered=True)
            if offer.doubt and self.mapping.confirm.isEnabled():
                show_text(self.mapping.problem, offer.doubt)
        else:
            self._survey(
                None, [f"A table among the images cannot be used: {offer.doubt}"] if offer.doubt else []
            )

    def _confirm(self, mapping: SheetMapping, offered: bool = False) -> None:
        self.mapping.show_mapping(mapping, offered)
        self.setCurrentWidget(self.mapping)

    def _survey(self, mapping: SheetMapping | None, doubts: Sequence[str] = ()) -> None:
        form = self.form
        choices, recode = Choices(site=form.site.text()), form.recode.isChecked()
        job = preview_import(self._project, list(form.paths), mapping, form.key.path, recode, choices, doubts)
        self._start(job, self._show_preview)

    def _show_preview(self, preview: Preview) -> None:
        self.preview.show_preview(preview)
        self.setCurrentWidget(self.preview)

    def _import(self, preview: Preview) -> None:
        self._start(carry_out(preview), self._imported)

    def _imported(self, imported: Imported) -> None:
        self.report.show_notes([*imported.findings, *skipped_notes(imported.skipped)])
        self.report.setVisible(bool(self.report.notes))
        self._to_the_form()
        self._session.study_changed.emit()
        self._session.outline_all()
        self._suggest(self.next)
        self.next.setFocus()

    def _suggest(self, step: QPushButton) -> None:
        """After an import the form looks as it did before, and must not invite a second one."""
        for candidate in (self.start, self.next):
            candidate.setProperty("role", "primary" if candidate is step else "")
            candidate.style().polish(candidate)

    def _failed(self, error: Exception) -> None:
        """The step stays, so that the user's choices are not lost."""
        step = self.currentWidget()
        problem = step.problem if isinstance(step, MappingStep | PreviewStep) else self.problem
        self._session.explain_stop(error, problem, "Nothing was imported.")
