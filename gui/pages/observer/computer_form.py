"""On this form the computer is added to the study as one more reader."""

from functools import partial

from sonocadx.engine.core.jobs import Job
from sonocadx.engine.observer.computer_reader import add_computer_reader, remove_computer_reader
from sonocadx.engine.observer.progress import Board
from sonocadx.gui.core.controls import button, column, label, panel, row, show_text
from sonocadx.gui.core.session import Session
from sonocadx.gui.pages.observer.model_choice import ModelChoice
from sonocadx.gui.pages.observer.step_form import StepForm

_ABOUT = (
    "The computer reads the study's marked lesions once. Its agreement with each radiologist and its "
    "accuracy then stand beside theirs, but count in no average of readers. No reader sees what it said."
)


class ComputerForm(StepForm):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.model, self._current = ModelChoice(session.project), label(role="muted")
        self.add = button("Let it read", self._add, "primary")
        self.remove = button("Remove its reading", self._remove)
        content = column(
            *(label("The computer as a reader", "heading"), label(_ABOUT), self._current, self.model),
            *(row(self.add, self.remove, self.cancel, None), self.problem, None),
        )
        content.setSpacing(12)
        self.setLayout(row(panel(content, 640), None))
        session.jobs.changed.connect(self._enable)

    def fill(self, board: Board) -> None:
        self.model.fill(in_use=False)
        show_text(
            self._current, f"This would replace the reading of {board.computer}." if board.computer else ""
        )
        self.remove.setVisible(bool(board.computer))
        self.problem.hide()

    def _enable(self) -> None:
        for control in (self.add, self.remove, self.cancel):
            control.setEnabled(not self._session.jobs.busy)

    def _add(self) -> None:
        session, scoring = self._session, self.model.scoring()
        if scoring is None:
            show_text(self.problem, "Choose the model file.")
            return

        def read() -> Job[list[str]]:
            return add_computer_reader(session.project, (yield from scoring), session.author)

        done = partial(self.closed.emit, "The computer has read the lesions.")
        session.jobs.start(session.when_ready(read()), done, self._refused, owner=self)

    def _remove(self) -> None:
        removing = partial(remove_computer_reader, self._session.project, self._session.author)
        done = partial(self.closed.emit, "The computer's reading was removed.", [])
        self._session.lane.call(removing, lambda _: done(), self._refused, owner=self)
