"""These test packages, merges and aided sessions in the window, and what a reader sees if the disk fails."""

import errno
import os
import re
from contextlib import closing, contextmanager

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractButton, QFileDialog
from support.readers import AID, design, flip_a_bit, make_study, read
from support.user import User

from sonocadx.engine.core.jobs import finish
from sonocadx.engine.observer.aided_readings import aided_readings
from sonocadx.engine.observer.remote.open_package import Package
from sonocadx.engine.observer.remote.write_package import write_package
from sonocadx.engine.storage.observer_files import read_protocol, read_sessions, session_file
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.observer import Extra, Shown

Key = Qt.Key
ENTER = Key.Key_Return


@pytest.fixture
def study(tmp_path):
    return make_study(tmp_path)


@pytest.fixture
def user(desk, qtbot):
    return User(desk, qtbot)


def test_a_package_goes_out_is_read_and_comes_back(desk, user, study, tmp_path):
    with closing(Project(study)) as project:
        design(project, gap_days=28)
    page = user.board(study)
    user.click(page.package)
    page.package_form.out.edit.setText(str(tmp_path / "absent"))
    user.click(page.package_form.write)
    assert "No such file" in page.package_form.problem.text()
    page.package_form.out.edit.clear()
    user.click(page.package_form.write)
    assert "Ann.sonopack for Ann, with 2 sessions" in page.result.text()

    user.open(package := tmp_path / "Ann.sonopack")
    user.press(ENTER)
    assert (desk.window.workspace, user.room.page.bar.number.text()) == (None, "Case 1 of 5")
    user.press("111111", ENTER, "22")
    desk.restart(package)
    user.press(ENTER)
    assert (user.room.page.case.number, len(user.room.page.form.response.choices)) == (2, 2)
    user.press(Key.Key_Escape)
    assert "not in an answers file yet" in user.room.reminder.text()
    user.press(ENTER, "1111", ENTER, *["111111", ENTER] * 3)
    user.click(user.room.page.answers.lock)
    (answers,) = tmp_path.glob("*.sonoanswers")
    assert f"5 answers from 1 session in {answers}" in user.room.saved.text()
    assert not user.room.reminder.isVisible()
    assert ("Session 2 can begin on" in user.room.due.text(), user.room.start.isEnabled()) == (True, False)
    assert not re.findall("zebra|okapi|Bartholomew|benign|malignant", user.words())

    user.room.left.emit()
    page = user.board(study)
    user.click(page.merge)
    (dialog := page.findChild(QFileDialog)).filesSelected.emit([str(answers)])
    dialog.reject()
    user.settle()
    assert page.result.text() == "Merged: 5 answers added, 0 changed."
    assert page.progress.model.rows[0][1].startswith("locked")


def test_conflicts_are_settled_one_by_one(user, qtbot, study, tmp_path):
    with closing(Project(study)) as project:
        design(project)
        with closing(Package(finish(write_package(project, "Ann", tmp_path)).path)) as package:
            read(package, 3, term=1)
            answers = package.write_answers(tmp_path).path
        read(project, 2)
    page = user.board(study)
    (form := page.merge_form).begin([answers])
    user.settle()
    assert "2 conflicts" in form.summary.text()
    assert re.search("project: .* shape: oval.*\nIn the file: .* shape: round", form.detail.text())
    for row, side in enumerate(("project", "file")):
        assert not form.settle.isEnabled()
        form.view.selectRow(row)
        user.click(form.keep[side])
    user.click(form.settle)
    assert "Give a reason" in form.problem.text()
    qtbot.keyClicks(form.reason, "Asked her")
    user.click(form.settle)
    assert page.result.text() == "Merged: 1 answer added, 1 changed, 2 conflicts settled."
    (session,) = read_sessions(user.desk.window.workspace.session.project)
    assert [min(session.latest[at].response.choices["shape"]) for at in range(3)] == [
        "oval",
        "round",
        "round",
    ]


@contextmanager
def failing(kind, folder, monkeypatch):
    def fail(*_):
        raise OSError(kind, os.strerror(kind))

    if kind == errno.ENOENT:
        away = folder.rename(folder.with_name("unplugged"))
        yield
        away.rename(folder)
    else:
        with monkeypatch.context() as patch:
            patch.setattr(os, "fsync" if kind == errno.ENOSPC else "replace", fail)
            yield


@pytest.mark.parametrize("in_package", [False, True])
def test_when_the_disk_fails_the_answer_stays_and_the_computer_waits(user, study, monkeypatch, in_package):
    with closing(Project(study)) as project:
        design(project, readers=("Ann",), sessions=0, aided_sessions=1, aid=AID)
        package = finish(write_package(project, "Ann", study.parent)).path
    if in_package:
        user.open(package)
    else:
        user.click(user.board(study).read)
    user.press(ENTER)
    page, causes = (
        user.room.page,
        {errno.ENOSPC: "full", errno.EROFS: "read-only", errno.ENOENT: "no longer there"},
    )
    user.press("11111135")
    answer = page.form.response
    for kind, cause in causes.items():
        with failing(kind, user.room.package.folder if in_package else study, monkeypatch):
            user.press(ENTER, Key.Key_Escape)
        assert cause in page.message.text()
        assert (user.room.page, page.form.response, page.message.isVisible()) == (page, answer, True)
        assert "Probability" not in user.words()
    user.press(ENTER)
    assert (page.case.reveal.locked, page.message.isVisible()) == (answer, False)


def test_an_aided_case_by_keyboard(desk, user, study):
    with closing(Project(study)) as project:
        extras = Extra.CATEGORY, Extra.DIFFICULTY
        design(project, readers=("Ann",), sessions=0, extras=extras, aided_sessions=1, aid=AID)
    user.click(user.board(study).read)
    user.press(ENTER, "1111113x", ENTER)
    assert user.room.page.form.active.question.name == "likelihood"
    user.press("1.5", ENTER, "2")
    assert ("Lock" in user.room.page.next.text(), "Probability" in user.words()) == (True, False)
    user.press(ENTER)
    desk.window.close()
    desk.launch()
    user.open(study)
    user.press(ENTER)
    page = user.room.page
    (view,) = read_sessions(desk.window.workspace.session.project)[0].cases[0]
    assert page.aid.output.text() == f"Probability of malignancy: {12 + 10 * view} %"
    assert page.aid.interval.text() == "Repeatability interval: 5.7 % to 99 %"
    assert page.aid.locked.text() == "Likelihood 1.5 %, category 3"
    assert not any(
        button.isVisible() and "oval" in button.text() for button in page.findChildren(QAbstractButton)
    )
    user.press(ENTER, "4b20", ENTER)
    assert (page.case.number, "Probability" in user.words()) == (2, False)
    user.press(Key.Key_PageUp, "s2", ENTER)
    (reading,) = aided_readings(desk.window.workspace.session.project).readings
    assert reading[3:7] == (1.5, "3", 20, "4b")


def test_an_aided_session_is_designed_from_a_model_file(cli, user, qtbot, small_demo, tmp_path):
    for path in (small_demo / "protocol.h5", *small_demo.glob("history/*"), *small_demo.glob("sessions/*")):
        path.unlink()
    cli.text("freeze", small_demo, "--classifier=lda", "--out", model := tmp_path / "m.sonomodel")
    page = user.board(small_demo)
    user.desk.window.workspace.session.when_ready = lambda job: job  # Freezing compiled all that this needs.
    user.click(page.edit)
    qtbot.keyClicks(page.form.readers, "Ann")
    page.form.aided.sessions.setValue(1)
    page.form.aided.model.choice.setCurrentText("From a file…")
    user.click(page.form.save)
    assert "or a saved model" in page.form.problem.text()
    page.form.aided.model.file.edit.setText(str(model))
    page.form.aided.model.prevalence.setValue(12.5)
    page.form.aided.shows[Shown.OUTLINE].setChecked(True)
    user.click(page.form.save)
    assert "1 aided (with interval)" in page.summary.text()
    aid = read_protocol(user.desk.window.workspace.session.project).design.aid
    assert (len(aid.outputs), aid.prevalence) == (30, 0.125)
    project = user.desk.window.workspace.session.project
    view = project.study.views[0]
    assert next(iter(aid.findings.values())).outlines[view.id] == tuple(map(tuple, project.mark(view).runs))
    user.click(page.computer)
    page.computer_form.model.choice.setCurrentText("m")
    user.click(page.computer_form.add)
    assert "gives no descriptors" in page.advice.text()
    assert [(session.reader, len(session.answers)) for session in read_sessions(project)] == [
        ("Computer", 30)
    ]


def test_the_board_names_a_damaged_session_or_protocol(desk, user, study):
    with closing(Project(study)) as project:
        design(project)
        read(project, 1)
    flip_a_bit(study / session_file("Ann", "1"))
    page = user.board(study)
    assert [row[1] for row in page.progress.model.rows] == ["damaged", "0 of 5"]
    desk.window.close_project()
    user.settle()
    flip_a_bit(study / "protocol.h5")
    page = user.board(study)
    assert ("protocol.h5: the file is damaged" in page.summary.text(), page.edit.isEnabled()) == (True, False)
