"""On this form a panel goes through the disputed lesions, sees everyone's answers, and records its own."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QCheckBox, QComboBox, QLineEdit, QWidget

from sonocadx.engine.core.wording import count_of
from sonocadx.engine.observer.caseload import views_as_read
from sonocadx.engine.observer.consensus import (
    Consensus,
    Dispute,
    by_majority,
    read_consensus,
    settle,
    starting_point,
)
from sonocadx.engine.observer.consensus_tables import answers_table
from sonocadx.engine.study.blind import BlindView
from sonocadx.engine.study.form import MAX_COMMENT, Response
from sonocadx.gui.core.controls import button, column, label, panel, row, scrolling, show_text, table_view
from sonocadx.gui.core.messages import confirm
from sonocadx.gui.core.session import Session
from sonocadx.gui.viewer.view_grid import ViewGrid
from sonocadx.gui.widgets.answer_form import AnswerForm
from sonocadx.gui.widgets.question_rows import ROW_WIDTH
from sonocadx.gui.widgets.table_model import Rows

_MOST_ROWS = 7


class ConsensusForm(QWidget):
    """It shows no pathology, and the lesions' names only when asked, since a name may tell it."""

    def __init__(self, session: Session, consensus: Consensus) -> None:
        super().__init__()
        self._session, self.problem = session, label(role="warning")
        self.consensus, self._lesions, self._busy = consensus, list(consensus.disputes), False
        self.summary, self.lesion, self.names = label(role="heading"), QComboBox(), QCheckBox("Show names")
        self.lesion.setAccessibleName("Disputed lesion")
        self.lesion.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.lesion.addItems(self._titles())
        self.views, self.form = ViewGrid(session.lane), AnswerForm(consensus.questions)
        self.answers, self._table = Rows(), table_view()
        self._table.setModel(self.answers)
        self._table.setAccessibleName("Everyone's answers")
        self.comment = QLineEdit(placeholderText="Comment, such as who took part", maxLength=MAX_COMMENT)
        self.comment.setAccessibleName("Comment")
        self.record = button("Record the final reading (Enter)", self._record, "primary")
        self.record.setEnabled(not session.project.read_only)
        self.majority = button("Settle by majority…", self._ask_majority)
        self._lay_out()
        self.lesion.currentIndexChanged.connect(self._load)
        self.names.toggled.connect(self._retitle)
        self.form.changed.connect(self._follow)
        self.views.failed.connect(self._refused)
        self._go_on()

    def _lay_out(self) -> None:
        self._scroll = scrolling(self.form)
        self._scroll.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        warning = label(role="warning")
        side = column(
            label("The final reading", "heading"), self._scroll, self.comment, self.record, grow=self._scroll
        )
        images = column(
            row(self.lesion, self.names, grow=self.lesion), self.views, self._table, grow=self.views
        )
        body = row(images, panel(side, ROW_WIDTH + 16), grow=images)
        top = row(self.summary, self.majority, grow=self.summary)
        self.setLayout(column(top, warning, body, self.problem, grow=body, margin=10))
        show_text(warning, " ".join(self.consensus.notes))
        for widget in (self._table, self._scroll, self.names, self.lesion, self.record, self.majority):
            widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            if not event.isAutoRepeat():
                self._record()
        elif event.key() in (Qt.Key.Key_PageUp, Qt.Key.Key_PageDown):
            step = 1 if event.key() == Qt.Key.Key_PageDown else -1
            self.lesion.setCurrentIndex((self.lesion.currentIndex() + step) % self.lesion.count())
        elif self._busy or not self.form.take(event):
            super().keyPressEvent(event)

    @property
    def _name(self) -> str:
        return self._lesions[self.lesion.currentIndex()]

    def _settled(self, consensus: Consensus) -> None:
        self._busy = False
        self._session.readings_changed.emit()
        self.consensus = consensus
        self._retitle()
        self._go_on()

    def _go_on(self) -> None:
        """Go on to the next open lesion, if there is one."""
        start, still_open = self.lesion.currentIndex(), set(self.consensus.open)
        self.summary.setText(str(self.consensus))
        self.majority.setEnabled(bool(still_open))
        order = [*range(start, len(self._lesions)), *range(start)]
        place = next((place for place in order if self._lesions[place] in still_open), start)
        if place == start:
            self._load()
        else:
            self.lesion.setCurrentIndex(place)

    def _retitle(self) -> None:
        for place, title in enumerate(self._titles()):
            if title != self.lesion.itemText(place):  # There may be thousands.
                self.lesion.setItemText(place, title)

    def _titles(self) -> list[str]:
        named, titles = self.names.isChecked(), []
        for number, name in enumerate(self._lesions, 1):
            title = f"Lesion {name}" if named else f"Dispute {number} of {len(self._lesions)}"
            titles.append(f"{title} · {_standing(self.consensus.disputes[name])}")
        return titles

    def _load(self) -> None:
        project, name = self._session.project, self._name
        views, dispute = project.study.views_of[name], self.consensus.disputes[name]

        def show(blind: list[BlindView]) -> None:
            if name == self._name:
                self.views.show_views(blind, lambda at, frame: project.frame(views[at], frame))

        self.views.show_views([], lambda at, frame: project.frame(views[at], frame))
        self._session.lane.call(
            partial(views_as_read, project, name),
            show,
            self._refused,
            owner=self,
        )
        table = answers_table(dispute, self.consensus.questions)
        self.answers.show(table.header, table.rows)
        self._table.resizeColumnsToContents()
        for place in range(len(table.header) - 1):
            self._table.setColumnWidth(place, self._table.columnWidth(place) + 12)
        rows = min(len(table.rows), _MOST_ROWS) + 1  # One more, for a scroll bar.
        header = self._table.horizontalHeader().sizeHint().height()
        self._table.setFixedHeight(header + rows * self._table.verticalHeader().defaultSectionSize())
        self.form.fill(response := starting_point(dispute, self.consensus.questions))
        self.comment.setText(response.comment)
        self.problem.hide()
        self.setFocus()

    def _follow(self) -> None:
        if self.form.active:
            self._scroll.ensureWidgetVisible(self.form.active, 0, 40)

    def _record(self) -> None:
        self.setFocus()
        if self.form.complete:
            self._settle({self._name: replace(self.form.response, comment=self.comment.text())})
        else:
            self.form.ask_for_the_next()

    def _ask_majority(self) -> None:
        if not (finals := by_majority(self.consensus)):
            show_text(self.problem, "No open lesion has a majority on every disputed question.")
            return
        question = (
            f"Of {count_of(len(self.consensus.open), 'open lesion')}, {len(finals):,} have a majority on "
            "every disputed question. Record the majority's answers as their final readings? You can "
            "change any later."
        )
        confirm(self, question, "Record them", partial(self._settle, finals))

    def _settle(self, finals: dict[str, Response]) -> None:
        def work() -> Consensus:
            settle(session.project, finals, session.author)
            return read_consensus(session.project)

        session = self._session
        if not self._busy:
            self._busy = True
            session.lane.call(work, self._settled, self._refused, owner=self)

    def _refused(self, error: Exception) -> None:
        self._busy = False
        self._session.explain(error, self.problem)


def _standing(dispute: Dispute) -> str:
    if dispute.final:
        return "settled"
    if dispute.panel.splits_on_biopsy:
        return "open: they differ on the need for a biopsy"
    return f"open: they differ on {count_of(len(dispute.panel.disputed), 'question')}"
