"""This holds an open project, with what its pages share."""

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QLabel

from sonocadx.engine.core.errors import EXPECTED, explain
from sonocadx.engine.core.jobs import Job, Result
from sonocadx.engine.outlining.editor import Annotator
from sonocadx.engine.outlining.outline import outline_pending
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.marks import Status
from sonocadx.gui.core.controls import show_text
from sonocadx.gui.core.kernels import Kernels
from sonocadx.gui.core.workers import CancelledError, Jobs, Lane


class Session(QObject):
    study_changed = Signal()
    marks_changed = Signal()
    readings_changed = Signal()
    failed = Signal(object)
    page_wanted = Signal(str)
    lesion_wanted = Signal(str)
    """This lesion is to be shown under Mark lesions."""
    model_wanted = Signal(str, str)
    """The page of this name is to be shown, with the model of this name."""
    reading_wanted = Signal()

    def __init__(self, project: Project, jobs: Jobs, kernels: Kernels, author: str) -> None:
        super().__init__()
        self.project, self.jobs, self.kernels = project, jobs, kernels
        self.annotator = Annotator(project, author)
        self.author = author
        self.lane = Lane(self)
        """For short work: loading a lesion, saving an edit."""

    @property
    def author(self) -> str:
        return self.annotator.author

    @author.setter
    def author(self, name: str) -> None:
        self.annotator.author = self.project.author = name

    def when_ready(self, job: Job[Result]) -> Job[Result]:
        """Delay a job until the kernels are compiled. Compiling them here would stall the window."""
        self.kernels.start()

        def waited() -> Job[Result]:
            yield from self.kernels.wait()
            return (yield from job)

        return waited()

    def fail(self, error: Exception) -> None:
        if not isinstance(error, CancelledError):
            self.failed.emit(error)

    def explain(self, error: Exception, where: QLabel) -> None:
        """Show an error on the page, unless it is a defect of ours."""
        if isinstance(error, EXPECTED):
            show_text(where, explain(error))
        else:
            self.fail(error)

    def explain_stop(self, error: Exception, where: QLabel, consequence: str) -> None:
        """Show why a job stopped, which may be that it was cancelled, and what that means."""
        if isinstance(error, (CancelledError, *EXPECTED)):
            show_text(where, f"{explain(error) or 'Cancelled.'} {consequence}".strip())
        else:
            self.fail(error)

    def outline_all(self) -> None:
        if not self.project.read_only and self.project.views_with(Status.PENDING):
            self.jobs.start(
                outline_pending(self.project), self._outlined, self._outlined, gives_way=True, owner=self
            )

    def _outlined(self, outcome: object) -> None:
        self.marks_changed.emit()
        if isinstance(outcome, Exception):
            self.fail(outcome)

    def close(self) -> None:
        self.lane.close()
        self.project.close()
