"""This page shows the consensus form, or says why there is nothing to settle."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QStackedWidget

from sonocadx.engine.observer.consensus import Consensus, read_consensus
from sonocadx.gui.core.controls import column, label, panel
from sonocadx.gui.core.session import Session
from sonocadx.gui.core.turns import Steps, take_turns
from sonocadx.gui.pages.consensus.form import ConsensusForm

_ABOUT = (
    "Here a panel goes through the lesions that readers dispute, sees everyone's answers, and records a "
    "final reading, which is then analysed beside theirs."
)


class ConsensusPage(QStackedWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.form: ConsensusForm | None = None
        about, self.nothing = label(_ABOUT, "muted"), label()
        for text in (about, self.nothing):
            text.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.addWidget(panel(column(None, about, self.nothing, None, margin=60)))

    def showEvent(self, event: QShowEvent) -> None:
        reading = partial(read_consensus, self._session.project)
        self._session.lane.call(reading, self._draw, self._refused, owner=self)

    def _draw(self, consensus: Consensus) -> None:
        if self.form and self.form.consensus == consensus:  # A half-filled reading stays as it is.
            self.form.setFocus()
            return
        self._put_form_away()
        self.nothing.setText(str(consensus))
        if consensus.disputes:
            take_turns(self, self._bring_form(consensus))

    def _bring_form(self, consensus: Consensus) -> Steps:
        self.form = form = ConsensusForm(self._session, consensus)
        yield
        self.addWidget(form)
        yield
        self.setCurrentWidget(form)
        form.setFocus()

    def _refused(self, error: Exception) -> None:
        self._put_form_away()
        self._session.explain(error, self.nothing)

    def _put_form_away(self) -> None:
        take_turns(self, iter(()))
        if self.form:
            self.removeWidget(self.form)
            self.form.deleteLater()
            self.form = None
