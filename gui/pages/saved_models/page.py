"""The page says what a model is and how well it did, and saves new ones beside the project."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtWidgets import QWidget

from sonocadx.engine.core.errors import EXPECTED
from sonocadx.engine.core.jobs import Job, Progress
from sonocadx.engine.frozen_model.catalogue import open_model
from sonocadx.engine.frozen_model.freeze import freeze_to
from sonocadx.engine.frozen_model.model_words import (
    accuracy_sentence,
    model_table,
    model_title,
    training_warnings,
)
from sonocadx.engine.frozen_model.recalibrate import recalibrate_to
from sonocadx.engine.render.table import TextTable
from sonocadx.engine.study.frozen import is_builtin
from sonocadx.gui.core.controls import button, column, label, panel, row, scrolling, show_text
from sonocadx.gui.core.session import Session
from sonocadx.gui.pages.saved_models.forms import RecalibrationForm, TrainingForm
from sonocadx.gui.pages.second_opinion.model_choice import ModelChoice
from sonocadx.gui.widgets.sharing import mark
from sonocadx.gui.widgets.text_table import TextTableView

Saved = tuple[Path, Sequence[str]]
"""This is a new model's file, with notes on its making."""


class Account(NamedTuple):
    finding: str
    warnings: Sequence[str]
    table: TextTable
    simulated: bool
    sensitivity: float


class SavedModelsPage(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.models = ModelChoice(session.project.path)
        self.finding, self.notes = label(role="answer"), label(role="muted")
        self.warnings, self.problem = label(role="warning"), label(role="warning")
        self.facts = TextTableView()
        self.training, self.recalibration = TrainingForm(session), RecalibrationForm(session)
        self.score = button("Score a lesion with it", partial(self._use_on, "opinion"))
        self.validate = button("Validate it", partial(self._use_on, "validation"))
        content = column(
            self.training,
            self.problem,
            row(label("Model", "heading", wrap=False), self.models, self.score, self.validate, None),
            self.finding,
            self.warnings,
            self.facts,
            self.notes,
            self.recalibration,
            None,
            margin=8,
        )
        content.setSpacing(12)
        self.setLayout(column(scrolling(panel(content))))
        for empty in (self.warnings, self.problem, self.notes):
            empty.hide()
        self.models.chosen.connect(self._open)
        self.training.wanted.connect(partial(self._start, self._train))
        self.recalibration.wanted.connect(partial(self._start, self._recalibrate))
        session.jobs.changed.connect(self._enable)
        self._enable()
        self._open(self.models.name)

    def _enable(self) -> None:
        for form in (self.training, self.recalibration):
            form.start.setEnabled(not self.session.jobs.busy)

    def _use_on(self, page: str) -> None:
        self.session.model_wanted.emit(page, self.models.name)

    def _open(self, name: str, notes: Sequence[str] = ()) -> None:
        self.problem.hide()
        show_text(self.notes, " ".join(notes))
        if is_builtin(name):
            self.session.lane.call(partial(_account, name), self._show, self._not_opened, owner=self)
        else:  # A saved model's accuracy is worked out by compiled kernels.
            job = self.session.when_ready(_account_job(name))
            self.session.jobs.start(job, self._show, self._not_opened, owner=self)

    def _show(self, account: Account) -> None:
        self.finding.setText(account.finding)
        show_text(self.warnings, "\n".join(account.warnings))
        mark(self.facts, simulated=account.simulated)
        self.facts.draw(account.table)
        self.facts.show()
        self.recalibration.sensitivity.setValue(round(100 * account.sensitivity))

    def _not_opened(self, error: Exception) -> None:
        self.finding.clear()
        self.warnings.hide()
        self.facts.hide()
        self._failed(error)

    def _start(self, make_job: Callable[[], Job[Saved]]) -> None:
        self.problem.hide()
        try:
            job = make_job()
        except EXPECTED as error:
            self._failed(error)
        else:
            self.session.jobs.start(self.session.when_ready(job), self._saved, self._failed, owner=self)

    def _train(self) -> Job[Saved]:
        session, path, recipe = self.session, self.training.name.new_path(), self.training.recipe()
        where = self.training.where.text().strip()

        def job() -> Job[Saved]:
            model = yield from freeze_to(path, session.project, recipe, author=session.author, where=where)
            return path, model.notes

        return job()

    def _recalibrate(self) -> Job[Saved]:
        session, name, path = self.session, self.models.name, self.recalibration.name.new_path()
        sensitivity = self.recalibration.sensitivity.value() / 100
        where = self.recalibration.where.text().strip()

        def job() -> Job[Saved]:
            _, notes = yield from recalibrate_to(
                path,
                open_model(name),
                session.project,
                sensitivity=sensitivity,
                where=where,
                author=session.author,
            )
            return path, notes

        return job()

    def _saved(self, saved: Saved) -> None:
        path, notes = saved
        self.session.marks_changed.emit()  # Views that lacked an outline now have one.
        for form in (self.training, self.recalibration):
            form.name.suggest()
        self.models.select(str(path))
        self._open(str(path), [f"Saved as {path}.", *notes])

    def _failed(self, error: Exception) -> None:
        self.session.explain(error, self.problem)


def _account(name: str) -> Account:
    model = open_model(name)
    finding = "\n".join([f"{model_title(model)}.", *map(accuracy_sentence, model.accuracy())])
    return Account(
        finding,
        training_warnings(model),
        model_table(model),
        model.facts.simulated,
        model.facts.targets.sensitivity,
    )


def _account_job(name: str) -> Job[Account]:
    yield Progress("Opening the model", 0, 0)
    return _account(name)
