"""These test what keeps a reader or a researcher from a slip."""

from contextlib import closing

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QInputDialog
from support.readers import AID, NAMES, amend, design, make_study, read
from support.user import User

from sonocadx.engine.core.jobs import finish
from sonocadx.engine.observer.aided_readings import aided_readings
from sonocadx.engine.observer.remote.write_package import write_package
from sonocadx.engine.outlining.editor import Annotator
from sonocadx.engine.storage.observer_files import read_protocol, read_sessions
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.observer import Extra, Findings, Shown
from sonocadx.imaging.geometry import Point, Spacing

Key, ENTER, LEFT = Qt.Key, Qt.Key.Key_Return, Qt.MouseButton.LeftButton
ASSESSED = Extra.CATEGORY, Extra.LIKELIHOOD


@pytest.fixture
def study(tmp_path):
    return make_study(tmp_path)


@pytest.fixture
def user(desk, qtbot):
    return User(desk, qtbot)


def sit_down(user, study, **fields):
    with closing(Project(study)) as project:
        project.save_views(view._replace(spacing=Spacing(0.1, 0.2)) for view in project.study.views)
        design(project, readers=("Ann",), **fields)
        amend(project, NAMES[:2])
    user.click(user.board(study).read)
    user.press(ENTER)
    return user.room.page, user.desk.window.workspace.session.project


def test_a_reader_measures_and_the_calipers_come_back_with_the_case(user, qtbot, study):
    page, project = sit_down(user, study, extras=(Extra.CLICK, Extra.SIZE))
    viewer = page.views.cells[0].viewer
    user.press("111111x")
    # Aim only now, since the window may have been laid out again while the keys were pressed.
    start, end = (viewer.position_of(Point(*point)).toPoint() for point in ((20, 20), (50, 40)))
    qtbot.mousePress(viewer.viewport(), LEFT, pos=start)
    qtbot.mouseRelease(viewer.viewport(), LEFT, pos=end)
    user.press(ENTER)
    (answer,) = read_sessions(project)[0].answers
    assert (answer.response.size_mm, answer.response.clicks) == (pytest.approx(5, abs=0.1), {})
    assert viewer.calipers.labels == []
    user.press(Key.Key_PageUp)
    assert [label.toPlainText() for label in viewer.calipers.labels] == ["5.0 mm"]


def test_a_contradiction_is_queried_and_the_answers_are_listed_before_locking(user, qtbot, study):
    page, project = sit_down(user, study, extras=ASSESSED)
    user.press("111111290", ENTER)
    assert "Category 2 means benign, but you gave a likelihood of 90 %" in page.case_screen.query.text()
    assert read_sessions(project) == []
    user.press(ENTER, "3111114c60", ENTER, "l", ENTER)
    listed = page.answers.model
    assert [listed.text(1, column) for column in (0, 1, 7, 8, 9)] == ["2", "irregular", "4c", "60 %", ""]
    assert "Category 2 means benign" in listed.text(0, 9)
    assert not read_sessions(project)[0].finished
    user.press(Key.Key_Down, ENTER, "a4c", ENTER, Key.Key_End)
    assert [listed.text(0, column) for column in (7, 8, 9)] == ["4c", "90 %", ""]
    qtbot.keyClick(page, "l", Qt.KeyboardModifier.ControlModifier)
    user.settle()
    assert read_sessions(project)[0].finished


def test_one_key_keeps_the_answer_after_the_computers_findings(user, study):
    aid = AID._replace(findings=dict.fromkeys(AID.outputs, Findings("4b", {"shape": frozenset(["round"])})))
    shows = Shown.AGE, Shown.CATEGORY, Shown.DESCRIPTORS
    page, project = sit_down(user, study, sessions=0, aided_sessions=1, aid=aid, extras=ASSESSED, shows=shows)
    assert page.bar.clinical.text() in ("Age 71", "Age 72")
    user.press("11111131.5k")
    assert (read_sessions(project), page.aid.findings.text()) == ([], "")
    user.press(ENTER)
    assert page.aid.findings.text() == "Category: 4b\nShape: round"
    user.press("k")
    (reading,) = aided_readings(project).readings
    assert (reading.aided_likelihood, reading.aided_category, page.case.number) == (1.5, "3", 2)


def test_a_package_opens_on_the_briefing_and_turns_another_reader_away(user, study):
    with closing(Project(study)) as project:
        design(project, briefing="<b>Read alone.</b>")
        package = finish(write_package(project, "Ann", study.parent)).path
    user.open(package)
    assert (user.room.briefing.toPlainText(), user.room.start.text()) == (
        "<b>Read alone.</b>",
        "I am Ann (Enter)",
    )
    user.click(user.room.someone_else)
    user.room.setFocus()
    user.press(ENTER)
    assert (user.room.page, "recorded as Ann's" in user.room.reminder.text()) == (None, True)


def test_reader_mode_is_left_only_with_the_password(desk, user, study):
    def leave(password):
        user.click(user.room.leave)
        (asking,) = (dialog for dialog in user.room.findChildren(QInputDialog) if dialog.isVisible())
        asking.setTextValue(password)
        asking.accept()
        user.settle()

    with closing(Project(study)) as project:
        design(project)
    page = user.board(study)
    user.click(page.password)
    for field in (page.password_form.password, page.password_form.again):
        field.setText("heron")
    user.click(page.password_form.save)
    user.click(page.read)
    leave("egret")
    assert ("not the password" in desk.dismiss(), page.isVisible()) == (True, False)
    leave("heron")
    assert page.isVisible()


def test_an_amendment_is_reviewed_and_moves_a_marker_only_if_asked(user, qtbot, study):
    with closing(Project(study)) as project:
        design(project)
        read(project, 1)
        Annotator(project).click(project.study.views[0], Point(48, 66))
    page = user.board(study)
    form, session = page.form, user.desk.window.workspace.session
    user.click(page.edit)
    form.questions.own.title.setText("Depth")
    form.questions.own.answers.setPlainText("shallow\n\ndeep")
    session.study_changed.emit()
    user.click(form.save)
    assert form.review.changes.text() == "•  added 1 question (depth)"
    form.review.move_markers.click()
    user.settle()
    assert "moved the marker of zebra0" in form.review.changes.text()
    user.click(form.review.record)
    assert ("needs a reason" in form.review.problem.text(), len(read_protocol(session.project).versions)) == (
        True,
        1,
    )
    qtbot.keyClicks(form.review.reason, "Wrong mass\r")
    user.settle()
    assert read_protocol(session.project).design.markers[0] == (48, 66)
