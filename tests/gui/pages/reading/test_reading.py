import errno
import os
import re
from contextlib import closing
from datetime import timedelta

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QDialog,
    QGraphicsTextItem,
    QGraphicsView,
    QInputDialog,
    QListWidget,
    QWidget,
)
from sklearn.metrics import cohen_kappa_score, confusion_matrix
from support.shapes import pixels, save_mask, save_scan, write

from sonocadx.engine.observer import schedule
from sonocadx.engine.storage.observer_files import read_protocol, read_sessions
from sonocadx.engine.storage.project import Project
from sonocadx.imaging.geometry import Point

Key, LEFT = Qt.Key, Qt.MouseButton.LeftButton
LESIONS = 9
DESCRIPTORS = {"shape": 3, "orientation": 2, "margin": 5, "boundary": 2, "echo_pattern": 5, "posterior": 4}


@pytest.fixture
def study(cli, tmp_path):
    rows = ["case,label,age,histology,patient"]
    for number in range(LESIONS):
        save_scan(tmp_path / "in" / f"zebra{number}_scanfile.png", number)
        save_mask(tmp_path / "in" / f"zebra{number}_scanfile_mask.png")
        truth = ("benign", "fibroadenoma") if number % 2 else ("malignant", "carcinoma")
        rows.append(f"zebra{number},{truth[0]},{71 + number},{truth[1]},okapi{number}")
    save_scan(tmp_path / "in" / "zebra0_second.png", 99)
    path = tmp_path / "Tumours.sonocadx"
    cli.text("import", path, tmp_path / "in", "--table", write(tmp_path / "t.csv", "\n".join(rows)))
    return path


class Reader:
    def __init__(self, desk, qtbot, study):
        self.desk, self.qtbot, self.study = desk, qtbot, study

    def sit_down(self):
        workspace = self.desk.open(self.study)
        workspace.show_page("observers")
        self.desk.settle()
        self.qtbot.mouseClick(workspace.page("observers").read, LEFT)
        self.desk.settle()
        self.press(Key.Key_Return)

    def come_back(self):
        self.desk.window.close()
        self.desk.launch()
        self.desk.window.open_project(self.study)
        self.desk.settle()
        self.press(Key.Key_Return)

    @property
    def page(self):
        return self.desk.window.reader_mode.page

    def press(self, *keys, modifier=Qt.KeyboardModifier.NoModifier):
        """Send keys to whatever has the focus, as a keyboard does."""
        for key in keys:
            for stroke in key if isinstance(key, str) else [key]:
                self.qtbot.keyClick(self.desk.window.focusWidget(), stroke, modifier)
            self.desk.settle()

    def lock(self):
        self.press("l", modifier=Qt.KeyboardModifier.ControlModifier)

    def recognise(self):
        """Tell which lesion is on screen, from its pixels alone."""
        shown = self.page.views.cells[0].viewer.image.image
        return next(number for number in range(LESIONS) if np.array_equal(shown, pixels(number)))

    def ticked(self):
        return [chip.text() for chip in self.page.form.findChildren(QAbstractButton) if chip.isChecked()]


@pytest.fixture
def reader(desk, qtbot, study):
    return Reader(desk, qtbot, study)


def stored(study):
    with closing(Project(study)) as project:
        return read_sessions(project)


def test_three_sessions_by_keyboard_with_a_restart_give_the_right_kappa(cli, reader, study, monkeypatch):
    cli.text("design", study, "--readers=Ann", "--gap=30")
    random, sizes = np.random.default_rng(3), list(DESCRIPTORS.values())
    belief = random.integers(0, sizes, (LESIONS, 6))
    said = np.where(random.random((3, LESIONS, 6)) < 0.7, belief, random.integers(0, sizes, (3, LESIONS, 6)))
    today, orders = schedule.now(), []
    reader.sit_down()
    for session in range(3):
        orders.append([])
        for place in range(LESIONS):
            orders[-1].append(lesion := reader.recognise())
            assert reader.ticked() == []
            keys = "".join(str(term + 1) for term in said[session, lesion])
            reader.press(keys[:2])
            if (session, place) == (1, 4):
                reader.come_back()
                assert (reader.recognise(), reader.page.bar.number.text()) == (lesion, "Case 5 of 9")
            reader.press(keys[2:], Key.Key_Return)
            assert sum(len(saved.answers) for saved in stored(study)) == session * LESIONS + place + 1
        reader.lock()
        reader.press(Key.Key_Return)
        assert reader.page is None
        monkeypatch.setattr(
            schedule, "now", lambda days=30 * (session + 1) + 0.1 * (session + 1): today + timedelta(days)
        )
        reader.come_back()
    assert len(set(map(tuple, orders))) == 3
    pairs = cli.json("agreement", study)["pairs"]
    assert len(pairs) == 3
    for pair in pairs:
        first, second = (said[int(pair[side]["session"]) - 1] for side in ("first", "second"))
        for place, name in enumerate(DESCRIPTORS):
            assert pair["kappa"][name]["value"] == pytest.approx(
                cohen_kappa_score(first[:, place], second[:, place])
            )
        margins = confusion_matrix(first[:, 2], second[:, 2], labels=range(5))
        assert pair["confusion"]["margin"]["counts"] == margins.tolist()
        chance = np.mean(first[:, None] == second[None, :])
        assert pair["kappa"]["overall"]["value"] == pytest.approx(
            (np.mean(first == second) - chance) / (1 - chance)
        )


def everything_on_screen(window):
    texts = [window.windowTitle()]
    for widget in (child for child in window.findChildren(QWidget) if child.isVisible()):
        names = ("text", "title", "placeholderText", "toolTip", "statusTip", "whatsThis", "accessibleName")
        texts += [str(widget.property(name) or "") for name in names]
        if isinstance(widget, QListWidget):
            texts += [widget.item(row).text() + widget.item(row).toolTip() for row in range(widget.count())]
        if isinstance(widget, QGraphicsView):
            items = widget.scene().items()
            texts += [item.toolTip() for item in items]
            texts += [item.toPlainText() for item in items if isinstance(item, QGraphicsTextItem)]
    return texts


def test_nothing_on_a_readers_screen_holds_a_blinded_value(cli, reader, study, desk):
    cli.text(
        "design", study, "--readers=Ann", "--gap=0", "--sessions=2", "--ask=category,likelihood,difficulty"
    )
    reader.sit_down()
    planted = "zebra|okapi|scanfile|tumours|fibroadenoma|carcinoma|malignant"
    planted += "|\\b7[1-9]\\b|giraffe|SP-\\d|dice|outlined"
    seen = set()
    for _ in range(2):
        for _ in range(LESIONS):
            assert reader.ticked() == []
            reader.press("1", "2", "3", "w", modifier=Qt.KeyboardModifier.ControlModifier)
            texts = everything_on_screen(desk.window)
            assert not re.findall(planted, " ".join(texts), re.IGNORECASE)
            seen.add(frozenset(re.sub(r"(Case|Session) \d", "", text) for text in texts))
            reader.press("1111114c77", Key.Key_Return, "2cgiraffe", Key.Key_Return, Key.Key_Return)
        reader.lock()
        assert not re.findall(planted, " ".join(everything_on_screen(desk.window)), re.IGNORECASE)
        reader.press(Key.Key_Return)
    # Every case of both sessions shows the very same words, so none of them can tell anything about a case.
    (words,) = seen
    assert "1  oval" in words
    assert {answer.response.comment for session in stored(study) for answer in session.answers} == {"giraffe"}
    desk.restart(study)
    assert not desk.window.workspace.isVisible()


def test_every_kind_of_question_by_keyboard(cli, reader, study):
    extras = "--ask=category,likelihood,difficulty,click"
    cli.text("design", study, "--readers=Ann", "--lexicon=birads5", "--lesions=zebra0", extras)
    reader.sit_down()
    assert [cell.isVisible() for cell in reader.page.views.cells[:3]] == [True, True, False]
    reader.press("1", Key.Key_Backspace, "302455", Key.Key_Return, "31", "430c", "105", Key.Key_Return)
    assert reader.page.form.active.question.name == "likelihood"
    reader.press("12,56", Key.Key_Backspace, Key.Key_Return, "5")
    reader.press(Key.Key_Return)
    assert stored(study) == []
    reader.press(Key.Key_Right)
    reader.press(Key.Key_Up, Key.Key_Up, modifier=Qt.KeyboardModifier.ShiftModifier)
    reader.press("o2", Key.Key_Return)
    (answer,) = stored(study)[0].answers
    assert {name: "&".join(sorted(terms)) for name, terms in answer.response.choices.items()} == {
        "shape": "irregular",
        "orientation": "not parallel",
        "margin": "indistinct&microlobulated",
        "echo_pattern": "complex cystic and solid",
        "posterior": "none",
        "birads": "4c",
        "likelihood": "12.5",
        "difficulty": "5",
        "centre click": "given",
    }
    assert answer.response.clicks == {1: (50, 80)}


def test_a_double_click_enlarges_a_view_and_leaves_the_readers_centre(cli, reader, study, desk):
    cli.text("design", study, "--readers=Ann", "--lesions=zebra0", "--ask=click")
    reader.sit_down()
    viewer = reader.page.views.cells[0].viewer
    centre, corner = (
        viewer.mapTo(desk.window, viewer.position_of(Point(*at)).toPoint()) for at in ((60, 80), (20, 20))
    )
    QTest.mouseClick(desk.window.windowHandle(), LEFT, pos=centre)
    marked = reader.page.form.response.clicks
    assert marked[0] == pytest.approx((60, 80), abs=1)
    QTest.mouseDClick(desk.window.windowHandle(), LEFT, pos=corner)
    assert reader.page.views.enlarged
    assert reader.page.form.response.clicks == marked


def test_going_back_and_the_marker(cli, reader, study):
    cli.text("design", study, "--readers=Ann")
    reader.sit_down()
    first, marker = reader.recognise(), reader.page.views.cells[0].viewer.marker
    assert len(marker.points()) == 1
    reader.press("h", "011111", Key.Key_Return, "2", Key.Key_PageUp)
    assert (reader.recognise(), len(marker.points())) == (first, 0)
    assert reader.ticked()[0] == "0  cannot assess"
    reader.press("s3", Key.Key_Return)
    assert reader.ticked() == ["2  round"]
    assert stored(study)[0].latest[0].response.choices["shape"] == {"irregular"}


def test_an_answer_that_cannot_be_saved_stays_on_screen(cli, reader, study, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    cli.text("design", study, "--readers=Ann")
    reader.sit_down()
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        reader.press("111111", Key.Key_Return)
    assert "No space left" in reader.page.message.text()
    assert (reader.page.case.number, len(reader.ticked())) == (1, 6)
    reader.press(Key.Key_Return)
    assert len(stored(study)[0].answers) == 1


def test_a_study_is_designed_taught_overridden_and_amended_in_the_window(desk, reader, qtbot, study):
    def click(widget, **where):
        qtbot.mouseClick(widget, LEFT, **where)
        desk.settle()

    workspace = desk.open(study)
    page = workspace.show_page("observers")
    desk.settle()
    click(page.edit)
    form, roles = page.form, page.form.roles
    click(form.save)
    assert "readers" in form.problem.text()
    qtbot.keyClicks(form.readers, "Ann")
    roles.view.selectAll()
    click(roles.buttons["Left out"])
    for row, role in enumerate(["Teaching case", "In the study"]):
        click(roles.view.viewport(), pos=QPoint(20, roles.view.rowViewportPosition(row) + 5))
        click(roles.buttons[role])
    roles.view.selectRow(0)
    click(roles.describe)
    qtbot.keyClicks(dialog := form.findChild(QDialog), "32")
    dialog.accept()
    click(form.save)
    assert "1 lesion · 1 teaching case" in page.summary.text()
    desk.window.activateWindow()
    click(page.read)
    reader.press(Key.Key_Return)
    assert not reader.page.lesson.isVisible()
    reader.press("311113", Key.Key_Return, "s1")
    assert "malignant, carcinoma. You matched 1 of 2" in reader.page.lesson.text()
    assert "3  irregular" in reader.ticked()
    reader.press(Key.Key_Return)
    reader.lock()
    reader.press(Key.Key_Return, "111113", Key.Key_Return)
    reader.lock()
    mode = desk.window.reader_mode
    assert f"can begin on {schedule.now().astimezone() + timedelta(28):%Y-%m-%d}" in mode.due.text()
    click(mode.override)
    (asking := mode.findChild(QInputDialog)).setTextValue("A pilot")
    asking.accept()
    desk.settle()
    assert reader.page.case.number == 1
    mode.left.emit()
    desk.settle()
    click(page.edit)
    form.sessions.setValue(2)
    click(form.save)
    qtbot.keyClicks(form.review.reason, "No time")
    click(form.review.record)
    assert {row[3] for row in page.record.rows} == {"", "A pilot", "No time"}
    assert read_protocol(workspace.session.project).design.sessions == 2


def test_enter_never_skips_an_open_question_and_undo_takes_one_step(cli, reader, study):
    cli.text("design", study, "--readers=Ann", "--lexicon=birads5")
    reader.sit_down()
    reader.press(Key.Key_Return)
    assert reader.page.form.rows[0].remark.text() == "still open"
    reader.press("111", Key.Key_Return, "42")
    assert reader.page.form.rows[0].remark.text() == ""
    assert reader.ticked()[3:] == ["4  hypoechoic", "2  enhancement"]
    reader.press("z", modifier=Qt.KeyboardModifier.ControlModifier)
    assert len(reader.ticked()) == 4


def test_every_view_is_shown_before_an_answer_is_taken(cli, reader, study, tmp_path):
    for number in range(6):
        save_scan(tmp_path / "more" / f"zebra1_{number}.png", 50 + number)
    cli.text("import", study, tmp_path / "more", "--table", tmp_path / "t.csv")
    cli.text("design", study, "--readers=Ann", "--lesions=zebra1")
    reader.sit_down()
    reader.press("111111", Key.Key_Return)
    assert stored(study) == []
    np.testing.assert_array_equal(reader.page.views.cells[0].viewer.image.image, pixels(55))
    reader.press(Key.Key_Return)
    assert len(stored(study)[0].answers) == 1
