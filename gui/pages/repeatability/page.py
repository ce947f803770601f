"""On this page the repeatability study is run and explored."""

from functools import partial

from sonocadx.engine.repeatability.analysis import REPEATABILITY
from sonocadx.engine.repeatability.results import Results, with_thresholds
from sonocadx.engine.results.analysis import Result
from sonocadx.engine.storage.checkpoint_file import Unfinished
from sonocadx.engine.study.runs import Settings
from sonocadx.gui.analysis.page import AnalysisPage
from sonocadx.gui.core.session import Session
from sonocadx.gui.pages.repeatability.form import RunForm
from sonocadx.gui.pages.repeatability.resume_offer import ResumeOffer
from sonocadx.gui.pages.repeatability.view import RunView

_INTRO = (
    "Would the computer say the same of this lesion if it were trained again?\n\n"
    "Press Run. Each classifier is trained again and again on a new draw of your lesions, and tested on "
    "those left out.\nYou then see whose decision changes, with the images beside the numbers."
)


class AnalysePage(AnalysisPage[Settings, Results]):
    form: RunForm
    view: RunView

    def __init__(self, session: Session) -> None:
        hint = "a separate table under Data"
        super().__init__(session, REPEATABILITY, RunForm(session), RunView(session), _INTRO, hint)
        self.offer = ResumeOffer(session)
        self.banners.addWidget(self.offer)
        self.offer.accepted.connect(self._resume)
        self.view.tabs.threshold.changed.connect(self._recount)
        self.shown.connect(self._result_shown)
        session.jobs.changed.connect(self._jobs_changed)
        self.offer.refresh()

    def _jobs_changed(self) -> None:
        if self.session.jobs.busy:
            self.offer.hide()
        elif self.isVisible():
            self.offer.refresh()

    def _result_shown(self, result: Result[Settings, Results]) -> None:
        self.form.thresholds = result.settings.thresholds
        if result.found:
            self.form.restore_data(result.found.run)

    def _resume(self, run: Unfinished) -> None:
        self.start_run(REPEATABILITY.resume(self.session.project, run.key, self.options()))

    def _recount(self) -> None:
        """Count the reversed decisions at the typed thresholds. The stored result keeps its own."""
        self.form.thresholds = dict(self.view.tabs.threshold.typed)
        session, results = self.session, self.view.results
        if not results or session.jobs.busy:
            return
        run, typed = results.run, dict(self.view.tabs.threshold.typed)
        if not run.tallies:
            session.lane.call(partial(with_thresholds, run, typed), self._recounted, self.explain, owner=self)
        elif typed != run.settings.thresholds:  # It has kept no outputs, so they are worked out again.
            job = REPEATABILITY.recount(run, typed, self.options())
            session.jobs.start(job, self._recounted_at_length, self.explain, owner=self)

    def _recounted(self, results: Results) -> None:
        if self.view.results and self.view.results.run.info.id == results.run.info.id:
            self.view.show_run(results)

    def _recounted_at_length(self, results: Results) -> None:
        self._recounted(results)
        self._recount()  # The threshold may have moved on.
