"""This step of an import shows what it would do, asks what it cannot know, and lets the user regroup it."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import QAbstractItemView, QComboBox, QSplitter, QTabWidget, QWidget

from sonocadx.engine.core.errors import InputError
from sonocadx.engine.core.wording import count_of
from sonocadx.engine.importing.choices import Target
from sonocadx.engine.importing.notes import notes_on
from sonocadx.engine.importing.preview import Preview
from sonocadx.engine.importing.questions import Question, answered, questions
from sonocadx.engine.importing.read_files import THUMBNAIL, Found
from sonocadx.gui.core.controls import button, column, label, panel, row, show_text, table_view
from sonocadx.gui.core.session import Session
from sonocadx.gui.pages.importing.notes import NoteTree, skipped_notes
from sonocadx.gui.pages.importing.questions import QuestionList
from sonocadx.gui.pages.importing.thumbnails import DESCRIBING, CaptionBelow, Thumbnails
from sonocadx.gui.viewer.box_dialog import BoxDialog
from sonocadx.imaging.geometry import Box
from sonocadx.imaging.scan import Scan


class PreviewStep(QWidget):
    confirmed = Signal(object)
    back_wanted = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._earlier: list[Preview] = []
        self._targets: dict[str, Target] = {}
        self.model, self.view = Thumbnails(), table_view()
        self.title, self.problem = label(role="heading"), label(role="warning")
        self.findings, self.skipped = NoteTree("To know"), NoteTree("Skipped files")
        self.questions = QuestionList()
        self.move_to = QComboBox(placeholderText="Move to lesion…", maxVisibleItems=20)
        self.move_to.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.move_to.setMinimumContentsLength(14)
        self.new_lesion = button("New lesion", lambda: self._change(Preview.in_a_new_lesion, self._scans()))
        self.one_patient = button(
            "Same patient", lambda: self._change(Preview.of_one_patient, self._lesions())
        )
        self.leave_out = button("Leave out", lambda: self._change(Preview.moved, self._scans(), None))
        self.blank, self.undo = button("Blank text…", self._ask_boxes), button("Undo", self._undo)
        self.confirm = button("Import", lambda: self.confirmed.emit(self.model.preview), "primary")
        self._lay_out()
        self.move_to.textActivated.connect(self._move)
        self.view.selectionModel().selectionChanged.connect(self._enable)
        self.questions.answered.connect(partial(self._change, answered))
        self.questions.shown.connect(self._scroll_to)
        self.view.doubleClicked.connect(self._ask_boxes)

    def _lay_out(self) -> None:
        view = self.view
        view.setModel(self.model)
        view.setItemDelegate(CaptionBelow(view))
        view.setIconSize(QSize(*THUMBNAIL[::-1]))
        view.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectItems)
        view.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        view.setVerticalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        view.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        view.verticalHeader().setDefaultSectionSize(THUMBNAIL[0] + 2 * view.fontMetrics().height() + 12)
        view.horizontalHeader().setDefaultSectionSize(THUMBNAIL[1] + 36)
        view.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignCenter)
        view.horizontalHeader().setStretchLastSection(False)
        self._tabs = QTabWidget()
        self._tabs.addTab(self.questions, "Questions")
        self._tabs.addTab(self.findings, "To know")
        self._tabs.addTab(self.skipped, "Skipped")
        tools = row(
            self.move_to, self.new_lesion, self.one_patient, self.leave_out, self.blank, self.undo, None
        )
        splitter = QSplitter(childrenCollapsible=False, handleWidth=8)
        splitter.addWidget(panel(column(tools, view)))
        splitter.addWidget(self._tabs)
        splitter.setSizes([2000, 1000])
        hint = label(
            "Select thumbnails to regroup them. Nothing is written until you press Import.", "muted", False
        )
        buttons = row(button("Back", self.back_wanted.emit), hint, None, self.confirm)
        self.setLayout(column(self.title, splitter, self.problem, buttons, grow=splitter, margin=12))

    def show_preview(self, preview: Preview | None) -> None:
        """Show a new preview. None lets go of the last one's pixels."""
        self._earlier = []
        self._draw(preview)
        self._tabs.setCurrentWidget(self.questions if self.questions.boxes else self.findings)

    def _draw(self, preview: Preview | None) -> None:
        scrolled = self.view.verticalScrollBar().value() if self._earlier else 0
        self.model.show(preview)
        self.problem.hide()
        self._targets = preview.targets() if preview else {}
        self.move_to.clear()
        self.move_to.addItems(list(self._targets))
        if preview:
            for place in range(len(DESCRIBING)):
                self.view.setColumnWidth(place, 130 if place == 1 else 86)
            self.view.verticalScrollBar().setValue(scrolled)
            adding = count_of(len(preview.grouping.placed), "view")
            self.title.setText(f"{adding} to add or change. The project will hold {preview.totals}.")
            asked, skipped = questions(preview), preview.skipped
            self.questions.show_questions(asked)
            self.findings.show_notes(notes_on(preview))
            self.skipped.show_notes(skipped_notes(skipped))
            counts = (
                f"Questions ({len(asked):,})",
                f"To know ({len(self.findings.notes)})",
                f"Skipped ({len(skipped):,})",
            )
            for place, title in enumerate(counts):
                self._tabs.setTabText(place, title)
            self._tabs.setTabVisible(self._tabs.indexOf(self.questions), bool(asked))
        self._enable()

    def _scroll_to(self, question: Question) -> None:
        for place, views in enumerate(self.model.views):
            if any(question.subject in (scan.path, scan.fingerprint) for scan, _ in views):
                self.view.selectRow(place)
                self.view.scrollTo(self.model.index(place, 0))

    def _enable(self) -> None:
        for tool in (self.move_to, self.new_lesion, self.leave_out, self.blank):
            tool.setEnabled(bool(self._scans()))
        self.one_patient.setEnabled(len(self._lesions()) > 1)
        self.undo.setEnabled(bool(self._earlier))

    def _lesions(self) -> list[str]:
        return list(dict.fromkeys(self.model.lesions[index.row()] for index in self.view.selectedIndexes()))

    def _scans(self) -> list[Found]:
        """Return the selected scans. A lesion's name stands for all its views."""
        chosen = {}
        for index in self.view.selectedIndexes():
            whole = self.model.views[index.row()] if index.column() < len(DESCRIBING) else []
            for scan, view in filter(None, (*whole, self.model.at(index.row(), index.column()))):
                chosen[view.id] = scan
        return list(chosen.values())

    def _move(self, name: str) -> None:
        self._change(Preview.moved, self._scans(), self._targets[name])

    def _change(self, change: Callable[..., Preview], *arguments: object) -> None:
        self.setEnabled(False)
        self._session.lane.call(
            partial(change, self.model.preview, *arguments), self._changed, self._refused, owner=self
        )

    def _changed(self, preview: Preview) -> None:
        self.setEnabled(True)
        self._earlier += filter(None, [self.model.preview])
        self._draw(preview)

    def _refused(self, error: Exception) -> None:
        self.setEnabled(True)
        if isinstance(error, InputError):
            show_text(self.problem, str(error))
        else:
            self._session.fail(error)

    def _undo(self) -> None:
        self._draw(self._earlier.pop())

    def _ask_boxes(self) -> None:
        if (preview := self.model.preview) and (scans := self._scans()):
            opened = partial(self._open_dialog, scans[0].tags.scanner)
            self._session.lane.call(partial(preview.full_size, scans[0]), opened, self._refused, owner=self)

    def _open_dialog(self, scanner: str, scan: Scan) -> None:
        dialog = BoxDialog(self, scanner, scan)
        dialog.boxes_chosen.connect(self._blank)
        dialog.open()

    def _blank(self, scanner: str, boxes: Sequence[Box]) -> None:
        self._change(Preview.with_boxes, scanner, boxes)
