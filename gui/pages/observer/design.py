"""On this form a reader study is designed or amended."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFormLayout, QPlainTextEdit, QSpinBox, QStackedWidget, QTabWidget

from sonocadx.engine.core.errors import InputError
from sonocadx.engine.observer.caseload import views_as_read
from sonocadx.engine.observer.design import Plan, Proposal, propose, save_plan
from sonocadx.engine.observer.design_checks import MAX_GAP_DAYS, MAX_SESSIONS
from sonocadx.engine.observer.known_terms import known_terms
from sonocadx.engine.observer.translation import translate
from sonocadx.engine.study.blind import BlindView
from sonocadx.engine.study.lexicon import Lexicon
from sonocadx.engine.study.observer import Aid, Design
from sonocadx.engine.study.ratings import Terms
from sonocadx.gui.core.controls import button, column, label, panel, row, scrolling, seed_field, show_text
from sonocadx.gui.core.session import Session
from sonocadx.gui.pages.observer.aided_fields import AidedFields
from sonocadx.gui.pages.observer.amendment import AmendmentReview
from sonocadx.gui.pages.observer.known_dialog import KnownDialog
from sonocadx.gui.pages.observer.lesion_roles import STUDY, TEACHING, LesionRoles
from sonocadx.gui.pages.observer.question_fields import QuestionFields
from sonocadx.gui.pages.observer.told_fields import ToldFields

_FROZEN = "Reading has begun, so a change is an amendment. You will see it before it is recorded."
_NOT_FROZEN = "You can change the design freely until the first answer or package."


class DesignForm(QStackedWidget):
    closed = Signal(object)
    """What the researcher should know before reading begins."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._reviewed: tuple[Plan, Proposal] | None = None
        self.readers = QPlainTextEdit(placeholderText="One name on each line", tabChangesFocus=True)
        self.readers.setAccessibleName("Readers")
        self.readers.setMaximumHeight(160)
        self.sessions, self.seed = QSpinBox(maximum=MAX_SESSIONS), seed_field()
        self.seed.setToolTip("Any number. It fixes the shuffled order of each session's cases.")
        self.gap = QSpinBox(suffix=" days", maximum=MAX_GAP_DAYS)
        self.gap.setToolTip("A reader sees a case again only after this long.")
        self.roles, self.questions = LesionRoles(session.project), QuestionFields()
        self.told, self.aided = ToldFields(), AidedFields(session.project)
        self.problem, self._note = label(role="warning"), label(role="muted")
        self.save, self.review, self.tabs = button("", self._save, "primary"), AmendmentReview(), QTabWidget()
        self._lay_out()
        self.roles.describe_wanted.connect(self._describe)
        self.review.move_markers.clicked.connect(self._save)
        self.review.record.clicked.connect(self._record)
        self.review.reason.returnPressed.connect(self.review.record.click)
        self.review.back.clicked.connect(lambda: self.setCurrentIndex(0))

    def _lay_out(self) -> None:
        numbers = QFormLayout()
        numbers.addRow("Sessions each", self.sessions)
        numbers.addRow("Least gap", self.gap)
        numbers.addRow("Shuffle number", self.seed)
        who = panel(column(label("Readers", "heading"), self.readers, numbers, None), 250)
        first = row(who, self.roles, grow=self.roles, margin=10)
        first.setSpacing(24)
        self.tabs.setAccessibleName("Parts of the design")
        self.tabs.addTab(panel(first), "Readers and lesions")
        self.tabs.addTab(scrolling(self.questions), "Questions")
        self.tabs.addTab(self.told, "What readers are told")
        self.tabs.addTab(scrolling(self.aided), "Aided reading")
        actions = row(self._note, self.save, button("Cancel", partial(self.closed.emit, [])), grow=self._note)
        self.addWidget(panel(column(self.tabs, self.problem, actions, grow=self.tabs)))
        self.addWidget(self.review)

    def fill(self, plan: Plan, frozen: bool) -> None:
        design = plan.design
        self.readers.setPlainText("\n".join(design.readers))
        self.sessions.setValue(design.sessions)
        self.gap.setValue(design.gap_days)
        self.seed.setText(str(design.seed))
        self.roles.fill(plan)
        for part in (self.questions, self.told, self.aided):
            part.fill(design)
        self._note.setText(_FROZEN if frozen else _NOT_FROZEN)
        self.save.setText("Review the changes…" if frozen else "Save the design")
        self.review.begin()
        self.problem.hide()
        self.tabs.setCurrentIndex(0)
        self.setCurrentIndex(0)

    def _plan(self) -> Callable[[], Plan]:
        """Return a function to be called in the lane, since it may read a lexicon file."""
        questions, boxes = self.questions.chosen(), self.told.shows | self.aided.shows
        design = Design(
            lexicon=Lexicon("", ()),
            readers=tuple(self.readers.toPlainText().splitlines()),
            sessions=self.sessions.value(),
            gap_days=self.gap.value(),
            extras=self.questions.chosen_extras,
            seed=int(self.seed.text() or 0),
            aided_sessions=self.aided.sessions.value(),
            show_interval=self.aided.interval.isChecked(),
            aid=self.aided.aid,
            aided_only=tuple(self.aided.readers.toPlainText().splitlines()),
            briefing=self.told.briefing.toPlainText(),
            shows=tuple(shown for shown, box in boxes.items() if box.isChecked()),
        )
        teaching = {name: self.roles.model.known.get(name, {}) for name in self.roles.having(TEACHING)}
        plan = Plan(design, self.roles.having(STUDY), teaching, self.review.move_markers.isChecked())
        return lambda: replace(plan, design=questions().asked_in(design))

    def _save(self) -> None:
        session = self._session
        scoring = self.aided.model.scoring() if self.aided.sessions.value() else None
        if scoring is None:
            self._propose()
        elif session.jobs.busy:
            show_text(self.problem, "The model can score the lesions once the running job has ended.")
        else:
            session.jobs.start(session.when_ready(scoring), self._scored, self._refused, owner=self)

    def _scored(self, aid: Aid) -> None:
        self.aided.use(aid)
        self._propose()

    def _propose(self) -> None:
        def work() -> tuple[Plan, Proposal]:
            plan = read_plan()
            return plan, propose(self._session.project, plan)

        try:
            read_plan = self._plan()
        except InputError as error:
            self._refused(error)
        else:
            self._session.lane.call(work, self._proposed, self._refused, owner=self)

    def _proposed(self, reviewed: tuple[Plan, Proposal]) -> None:
        self._reviewed, (_, proposal) = reviewed, reviewed
        self.problem.hide()
        if proposal.is_amendment:
            self.setCurrentWidget(self.review)
            self.review.draw(proposal)
        else:
            self._record()

    def _record(self) -> None:
        if self._reviewed:
            session, (plan, proposal) = self._session, self._reviewed
            saving = partial(save_plan, session.project, plan, session.author, self.review.reason.text())
            session.lane.call(
                partial(saving, agreed=proposal.changes), self.closed.emit, self._refused, owner=self
            )

    def _refused(self, error: Exception) -> None:
        self._session.explain(error, self.review.problem if self.currentIndex() else self.problem)

    def _describe(self, name: str) -> None:
        project, lane = self._session.project, self._session.lane
        views, entered = project.study.views_of[name], self.roles.model.known.get(name, {})

        def load() -> tuple[list[BlindView], Lexicon, Terms]:
            lexicon = questions().whole()
            known = translate(entered, lexicon) or known_terms(project, lexicon).get(name, {})
            return views_as_read(project, name), lexicon, known

        def ask(loaded: tuple[list[BlindView], Lexicon, Terms]) -> None:
            shown, lexicon, known = loaded
            dialog = KnownDialog(
                self, lane, shown, lambda at, frame: project.frame(views[at], frame), lexicon, known
            )
            dialog.accepted.connect(lambda: self.roles.set_known(name, dialog.form.response.choices))
            dialog.finished.connect(dialog.deleteLater)
            dialog.open()

        try:
            questions = self.questions.chosen()
        except InputError as error:
            self._refused(error)
        else:
            lane.call(load, ask, self._refused, owner=self)
