"""This lets the researcher say what the descriptors of a teaching case are."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QWidget

from sonocadx.engine.study.blind import BlindView
from sonocadx.engine.study.form import Response
from sonocadx.engine.study.lexicon import Lexicon
from sonocadx.engine.study.ratings import Terms
from sonocadx.gui.core.controls import column, label, panel, row, scrolling
from sonocadx.gui.core.workers import Lane
from sonocadx.gui.viewer.view_grid import LoadFrame, ViewGrid
from sonocadx.gui.widgets.answer_form import AnswerForm
from sonocadx.gui.widgets.question_rows import ROW_WIDTH


class KnownDialog(QDialog):
    def __init__(
        self,
        parent: QWidget,
        lane: Lane,
        views: Sequence[BlindView],
        load: LoadFrame,
        lexicon: Lexicon,
        known: Terms,
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Known descriptors")
        self.form, grid = AnswerForm(lexicon.descriptors), ViewGrid(lane)
        self.form.fill(Response(known))
        grid.show_views(views, load)
        buttons = QDialogButtonBox(
            QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel
        )
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        note = label("Readers see these after they have answered. Leave open what is not known.", "muted")
        self.setLayout(
            row(grid, panel(column(note, scrolling(self.form), buttons), ROW_WIDTH + 16), grow=grid, margin=8)
        )
        self.resize(1100, 600)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setFocus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and not self.form.complete:
            self.form.go_to_open_question()
        elif not self.form.take(event):
            super().keyPressEvent(event)
