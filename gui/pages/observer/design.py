"""The form on which an observer study is designed or amended."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QFileDialog,
    QFormLayout,
    QLineEdit,
    QPlainTextEdit,
    QSpinBox,
    QWidget,
)

from sonocadx.engine.core.errors import InputError
from sonocadx.engine.observer.caseload import blind_view
from sonocadx.engine.observer.design import MAX_GAP_DAYS, MAX_SESSIONS, Plan, save_plan
from sonocadx.engine.observer.known_terms import known_terms, translate
from sonocadx.engine.study.blind import BlindView
from sonocadx.engine.study.lexicon import Lexicon
from sonocadx.engine.study.observer import Aid, Design, Extra
from sonocadx.engine.study.ratings import Terms
from sonocadx.engine.tables.lexicons import BUILT_IN, load_lexicon
from sonocadx.gui.core.controls import button, column, label, panel, row, seed_field, show_text
from sonocadx.gui.core.session import Session
from sonocadx.gui.pages.observer.aided_fields import AidedFields
from sonocadx.gui.pages.observer.known_dialog import KnownDialog
from sonocadx.gui.pages.observer.lesion_roles import STUDY, TEACHING, LesionRoles
from sonocadx.gui.widgets.path_field import PathField

_EXTRAS = {
    Extra.CATEGORY: "Assessment category (2–5, with 4a, 4b, 4c)",
    Extra.LIKELIHOOD: "Likelihood of malignancy (0–100)",
    Extra.DIFFICULTY: "Difficulty (1–5)",
    Extra.CLICK: "The reader's own click on the centre",
}
_FROZEN = (
    "Reading has begun, so a change is recorded as an amendment. "
    "A session that has begun keeps its own lexicon, questions and cases."
)


class DesignForm(QWidget):
    closed = Signal(object)
    """What the researcher should know before reading begins."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._lexicons: list[Lexicon] = []
        self.lexicon = QComboBox()
        self.lexicon_file = PathField(
            "Lexicon file", "A TOML file", QFileDialog.FileMode.ExistingFile, "Lexicons (*.toml)"
        )
        self.readers = QPlainTextEdit(placeholderText="One name on each line", tabChangesFocus=True)
        self.sessions, self.seed = QSpinBox(maximum=MAX_SESSIONS), seed_field()
        self.gap = QSpinBox(suffix=" days", maximum=MAX_GAP_DAYS)
        self.extras = {extra: QCheckBox(text) for extra, text in _EXTRAS.items()}
        self.roles, self.reason = (
            LesionRoles(session.project),
            QLineEdit(placeholderText="The reason for the amendment"),
        )
        self.problem, self._note = label(role="warning"), label(role="muted")
        self.save = button("Save the design", self._save, "primary")
        self.readers.setMaximumHeight(110)
        self.aided = AidedFields()
        for widget, name in ((self.lexicon, "Lexicon"), (self.readers, "Readers"), (self.reason, "Reason")):
            widget.setAccessibleName(name)
        numbers = QFormLayout()
        for title, field in (
            ("Sessions", self.sessions),
            ("Least gap", self.gap),
            ("Seed of the order", self.seed),
        ):
            numbers.addRow(title, field)
        fields = column(
            *(label("Lexicon", "heading"), self.lexicon, self.lexicon_file),
            *(label("Readers", "heading"), self.readers, numbers),
            *(label("Also ask for", "heading"), *self.extras.values(), None),
        )
        actions = row(
            self.reason, self.save, button("Cancel", partial(self.closed.emit, [])), grow=self.reason
        )
        actions.insertStretch(0)
        choices = row(panel(fields, 310), panel(column(self.aided, None), 290), self.roles, grow=self.roles)
        self.setLayout(column(choices, self.problem, self._note, actions, grow=choices))
        choices.setSpacing(16)
        self.lexicon.currentIndexChanged.connect(
            lambda at: self.lexicon_file.setVisible(at == len(self._lexicons))
        )
        self.roles.describe_wanted.connect(self._describe)

    def fill(self, plan: Plan, frozen: bool) -> None:
        design = plan.design
        self._lexicons = list(dict.fromkeys([*map(load_lexicon, BUILT_IN), design.lexicon]))
        self.lexicon.clear()
        self.lexicon.addItems([*(lexicon.title for lexicon in self._lexicons), "My own file"])
        self.lexicon.setCurrentIndex(self._lexicons.index(design.lexicon))
        self.readers.setPlainText("\n".join(design.readers))
        self.sessions.setValue(design.sessions)
        self.gap.setValue(design.gap_days)
        self.seed.setText(str(design.seed))
        for extra, box in self.extras.items():
            box.setChecked(extra in design.extras)
        self.roles.fill(plan)
        self.aided.fill(design)
        self._note.setText(_FROZEN if frozen else "The protocol freezes at the first answer or package.")
        self.save.setText("Record the amendment" if frozen else "Save the design")
        self.reason.clear()
        self.reason.setVisible(frozen)
        self.problem.hide()

    def _chosen_lexicon(self) -> Callable[[], Lexicon]:
        """To be called in the lane, since it may read a file."""
        listed, path = self._lexicons[self.lexicon.currentIndex() :], self.lexicon_file.path

        def load() -> Lexicon:
            if not listed and path is None:
                raise InputError("Choose the lexicon file.")
            return listed[0] if listed else load_lexicon(str(path))

        return load

    def _save(self) -> None:
        session, lexicon, scoring = (
            self._session,
            self._chosen_lexicon(),
            self.aided.scoring(self._session.project),
        )
        design = partial(
            Design,
            readers=tuple(self.readers.toPlainText().splitlines()),
            sessions=self.sessions.value(),
            gap_days=self.gap.value(),
            extras=tuple(extra for extra, box in self.extras.items() if box.isChecked()),
            seed=int(self.seed.text() or 0),
            aided_sessions=self.aided.sessions.value(),
            show_interval=self.aided.interval.isChecked(),
            aided_only=tuple(self.aided.readers.toPlainText().splitlines()),
        )
        teaching = {name: self.roles.model.known.get(name, {}) for name in self.roles.having(TEACHING)}
        lesions, reason = self.roles.having(STUDY), self.reason.text()

        def store(aid: Aid | None) -> None:
            def work() -> list[str]:
                plan = Plan(design(lexicon(), aid=aid), lesions, teaching)
                return save_plan(session.project, plan, session.author, reason)

            session.lane.call(work, self.closed.emit, self._refused)

        if scoring is None:
            store(self.aided.aid)
        elif not session.jobs.busy:
            session.jobs.start(session.when_ready(scoring), store, self._refused)
        else:
            show_text(self.problem, "The model can score the lesions once the running job has ended.")

    def _refused(self, error: Exception) -> None:
        self._session.explain(error, self.problem)

    def _describe(self, name: str) -> None:
        project, chosen = self._session.project, self._chosen_lexicon()
        views, entered = project.study.views_of[name], self.roles.model.known.get(name, {})

        def load() -> tuple[list[BlindView], Lexicon, Terms]:
            lexicon = chosen()
            known = translate(entered, lexicon) or known_terms(project, lexicon).get(name, {})
            return [blind_view(project, view, project.centre(view)) for view in views], lexicon, known

        def ask(loaded: tuple[list[BlindView], Lexicon, Terms]) -> None:
            lane, (shown, lexicon, known) = self._session.lane, loaded
            dialog = KnownDialog(
                self, lane, shown, lambda at, frame: project.frame(views[at], frame), lexicon, known
            )
            dialog.accepted.connect(lambda: self.roles.set_known(name, dialog.form.response.choices))
            dialog.finished.connect(dialog.deleteLater)
            dialog.open()

        self._session.lane.call(load, ask, self._refused)
