"""Any order of edits, undo, reopening, reading, packages, merges and backups agrees with a plain model."""

import shutil
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)
from PIL import Image
from support.small_study import CASES, make_study, response

from sonocadx.engine.core.jobs import finish
from sonocadx.engine.observer.remote.merge import merge
from sonocadx.engine.observer.remote.open_package import Package
from sonocadx.engine.observer.remote.write_package import write_package
from sonocadx.engine.observer.session import Sitting
from sonocadx.engine.outlining.editor import Annotator, Stroke
from sonocadx.engine.project.backup import restore_backup, write_backup
from sonocadx.engine.project.check import check_project
from sonocadx.engine.project.export import export_study
from sonocadx.engine.project.history import read_history
from sonocadx.engine.storage.observer_files import read_sessions
from sonocadx.engine.storage.project import Project

VIEWS = st.integers(0, 1)
HERE, ELSEWHERE = "Ann", "Bo"


class Work(RuleBasedStateMachine):
    """In the model, a view is its outline's width and its flag, and an answer is a number."""

    def __init__(self, template):
        super().__init__()
        self.temporary = TemporaryDirectory()
        self.folder, self.count = Path(self.temporary.name), 0
        self.open(shutil.copytree(template, self.folder / "S.sonocadx"))
        self.views = dict.fromkeys(range(CASES), (0, False))
        self.edits = 0
        self.answers = {HERE: [], ELSEWHERE: []}
        self.package, self.in_package, self.files = None, [], []

    def open(self, path):
        self.project = Project(path)
        self.annotator, self.earlier, self.later = Annotator(self.project), [], []

    def teardown(self):
        assert finish(check_project(self.project.path)).problems == {}
        self.project.close()
        if self.package:
            self.package.close()
        self.temporary.cleanup()

    def new_path(self):
        self.count += 1
        return self.folder / str(self.count)

    def change(self, view, state):
        self.earlier.append(self.views)
        self.views, self.later, self.edits = self.views | {view: state}, [], self.edits + 1

    @rule(view=VIEWS)
    def trace(self, view):
        self.count += 1
        left, right = 19.5, 29.5 + self.count
        loop = np.array([(19.5, left), (19.5, right), (49.5, right), (49.5, left)])
        self.annotator.draw(self.project.study.views[view], loop, Stroke.REPLACE)
        self.change(view, (10 + self.count, self.views[view][1]))

    @rule(view=VIEWS)
    def remove(self, view):
        self.annotator.remove(self.project.study.views[view])
        if self.views[view][0]:
            self.change(view, (0, self.views[view][1]))

    @rule(view=VIEWS)
    def flag(self, view):
        width, flagged = self.views[view]
        self.annotator.flag(self.project.study.views[view], not flagged, False)
        self.change(view, (width, not flagged))

    @rule(back=st.booleans())
    def undo_or_redo(self, back):
        source, target = (self.earlier, self.later) if back else (self.later, self.earlier)
        assert bool(self.annotator.undo() if back else self.annotator.redo()) == bool(source)
        if source:
            target.append(self.views)
            self.views, self.edits = source.pop(), self.edits + 1

    @rule(from_backup=st.booleans())
    def reopen(self, from_backup):
        self.project.close()
        path = self.project.path
        if from_backup:
            finish(write_backup(path, archive := self.new_path()))
            finish(restore_backup(archive, path := self.new_path()))
        self.open(path)

    @precondition(lambda self: any(width for width, _ in self.views.values()))
    @rule()
    def export_masks(self):
        finish(export_study(self.project, out := self.new_path(), ["masks"]))
        areas = [np.count_nonzero(Image.open(file)) for file in sorted(out.rglob("*.png"))]
        assert areas == [30 * width for width, _ in self.views.values() if width]

    def read(self, sitting, given, correct):
        """Answer the first open case, or the one before it again."""
        self.count += 1
        sitting.move(CASES, None)
        if given and (correct or len(given) == CASES):
            sitting.move(-1, None)
            given.pop()
        sitting.answer(response(sitting.questions, self.count))
        given.append(self.count)

    @rule(correct=st.booleans())
    def read_here(self, correct):
        self.read(Sitting(self.project, HERE), self.answers[HERE], correct)

    @rule(correct=st.booleans(), new_package=st.booleans())
    def read_elsewhere_and_send(self, correct, new_package):
        if new_package or not self.package:
            if self.package:
                self.package.close()
            self.package = Package(finish(write_package(self.project, ELSEWHERE, self.new_path())).path)
        self.read(Sitting(self.package, ELSEWHERE), self.in_package, correct)
        self.files.append((self.package.write_answers(self.new_path()).path, list(self.in_package)))

    @precondition(lambda self: self.files)
    @rule(data=st.data())
    def merge_any(self, data):
        chosen = data.draw(st.lists(st.sampled_from(range(len(self.files))), min_size=1, max_size=3))
        assert finish(merge(self.project, [self.files[number][0] for number in chosen])).conflicts == []
        self.answers[ELSEWHERE] = max(
            [self.answers[ELSEWHERE], self.files[max(chosen)][1]], key=lambda given: given[-1:]
        )

    @invariant()
    def memory_and_disk_agree_with_the_model(self):
        with closing(Project(self.project.path)) as on_disk:
            for project in (self.project, on_disk):
                marks = {view: project.mark(view) for view in project.study.views}
                assert self.views == {
                    view.id: (int(np.ptp(mark.runs[0, 1:])) if mark else 0, view.doppler)
                    for view, mark in marks.items()
                }
            sessions, history = read_sessions(on_disk), finish(read_history(on_disk))
        assert {
            session.reader: [answer.response for _, answer in sorted(session.latest.items())]
            for session in sessions
        } == {
            reader: [response(sessions[0].questions, number) for number in given]
            for reader, given in self.answers.items()
            if given
        }
        assert sum(line.what in ("mark", "outline", "flag") for line in history.lines) == self.edits


def test_the_project_agrees_with_a_plain_model(tmp_path):
    make_study(template := tmp_path / "S.sonocadx", tmp_path, (HERE, ELSEWHERE)).close()
    run_state_machine_as_test(
        lambda: Work(template), settings=settings(max_examples=6, stateful_step_count=20)
    )
