"""This banner offers to finish the project's latest interrupted run."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from sonocadx.engine.storage.checkpoint_file import Unfinished, discard_checkpoint, unfinished_runs
from sonocadx.engine.study.runs import classifier_title
from sonocadx.gui.core.controls import button, label, row
from sonocadx.gui.core.session import Session


class ResumeOffer(QWidget):
    accepted = Signal(object)
    """The `Unfinished` run."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._offered: list[Unfinished] = []
        self.text = label(role="warning")
        self.resume = button("Resume", lambda: self.accepted.emit(self._offered[0]))
        self.resume.setToolTip(
            "Go on from where it stopped, with the settings and lesions that it began with."
        )
        self.discard = button("Discard", self._discard)
        self.discard.setEnabled(not session.project.read_only)
        self.setLayout(row(self.text, self.resume, self.discard, grow=self.text))
        self.hide()

    def refresh(self) -> None:
        session = self._session
        session.lane.call(partial(unfinished_runs, session.project), self._found, session.fail, owner=self)

    def _found(self, unfinished: list[Unfinished]) -> None:
        self._offered = unfinished
        self.setVisible(bool(unfinished) and not self._session.jobs.busy)
        for run in unfinished[:1]:
            names = ", ".join(map(classifier_title, run.settings.classifiers))
            self.text.setText(
                f"A run of {names} ({run.info.stamp}) stopped after {run.done:,} of {run.total:,} iterations."
            )

    def _discard(self) -> None:
        self.hide()
        work = partial(discard_checkpoint, self._session.project, self._offered[0].key)
        self._session.lane.call(work, lambda _: self.refresh(), self._session.fail, owner=self)
