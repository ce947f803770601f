"""These test the History page, and what the window does when the disk fails."""

import errno
import os
import shutil
from contextlib import closing
from pathlib import Path

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox
from support.shapes import CENTRE, save_dicom, snapshot

from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.marks import Method
from sonocadx.imaging.geometry import Point

OLD = Path(__file__).parents[3] / "projects" / "format-1.sonocadx"


@pytest.fixture
def study(cli, tmp_path):
    cli.text("import", tmp_path / "S.sonocadx", save_dicom(tmp_path / "in" / "a.dcm", 0, "MRN-1"))
    return tmp_path / "S.sonocadx"


@pytest.fixture
def click(desk, qtbot):
    def at_the_centre(page):
        spot = page.viewer.position_of(Point(*CENTRE)).toPoint()
        qtbot.mouseClick(page.viewer.viewport(), Qt.MouseButton.LeftButton, pos=spot)
        desk.settle()

    return at_the_centre


def choose(desk, path):
    (dialog,) = [child for child in desk.window.findChildren(QFileDialog) if child.isVisible()]
    dialog.hide()
    dialog.fileSelected.emit(str(path))
    desk.settle()


def confirm(desk):
    (box,) = desk.messages()
    box.button(QMessageBox.StandardButton.Ok).click()
    desk.settle()


def full(_):
    raise OSError(errno.ENOSPC, "No space left on device")


def kinds(page):
    return [page.model.text(row, 3) for row in range(page.model.size)]


def test_the_history_lists_filters_and_exports(desk, study, click, qtbot, tmp_path):
    workspace = desk.open(study)
    click(workspace.page("annotate"))
    page = workspace.show_page("history")
    desk.settle()
    assert kinds(page) == ["mark", "import"]
    assert page.model.text(0, 2) == workspace.session.author
    qtbot.keyClicks(page.search, "added")
    assert kinds(page) == ["import"]
    page.search.clear()
    page.what.setCurrentText("mark")
    page.export.click()
    choose(desk, tmp_path / "h.csv")
    assert [line.split(",")[3] for line in (tmp_path / "h.csv").read_text().splitlines()] == ["what", "mark"]


def test_check_back_up_and_restore(desk, study, tmp_path):
    safe = desk.open(study).show_page("history").safekeeping
    check, back_up, restore = safe.buttons
    check.click()
    desk.settle()
    assert safe.result.text().startswith("No damage found")
    back_up.click()
    choose(desk, tmp_path / "b.zip")
    restore.click()
    choose(desk, tmp_path / "b.zip")
    choose(desk, tmp_path / "R.sonocadx")
    assert snapshot(tmp_path / "R.sonocadx") == snapshot(study)


def test_a_second_restore_is_offered_a_new_name(desk, study, tmp_path):
    (study.parent / "b restored.sonocadx").mkdir()
    desk.open(study).show_page("history").safekeeping.buttons[-1].click()
    choose(desk, tmp_path / "b.zip")
    (dialog,) = [child for child in desk.window.findChildren(QFileDialog) if child.isVisible()]
    assert dialog.acceptMode() == QFileDialog.AcceptMode.AcceptSave
    assert dialog.selectedFiles() == [str(study.parent / "b restored 2.sonocadx")]
    dialog.reject()


@pytest.mark.parametrize("fault", ["full", "gone"])
def test_a_mark_that_cannot_be_saved_stays_on_screen(desk, study, click, monkeypatch, tmp_path, fault):
    page = desk.open(study).page("annotate")
    with monkeypatch.context() as patch:
        if fault == "full":
            patch.setattr(os, "fsync", full)
        else:
            study.rename(tmp_path / "away")
        click(page)
    assert page.unsaved.isVisible()
    assert {"full": "The disk is full", "gone": "no longer there"}[fault] in page.unsaved.text.text()
    assert page.viewer.display.outline
    if fault == "gone":
        (tmp_path / "away").rename(study)
    page.unsaved.retry.click()
    desk.settle()
    assert not page.unsaved.isVisible()
    with closing(Project(study)) as other:
        assert other.mark(other.study.views[0]).centre == pytest.approx(CENTRE, abs=0.5)


def test_closing_asks_before_an_unsaved_mark_is_lost(desk, study, click, monkeypatch):
    page = desk.open(study).page("annotate")
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        click(page)
    for answer, stays in (("Cancel", True), ("Discard", False)):
        assert not desk.window.close()
        (box,) = desk.messages()
        assert "1 mark could not be saved" in box.text()
        next(choice for choice in box.buttons() if answer in choice.text()).click()
        assert desk.window.isVisible() == stays


def test_a_second_window_says_who_has_the_project(desk, study, click):
    with closing(Project(study)):
        click(page := desk.open(study).page("annotate"))
    assert "in use by" in page.message.text()


@pytest.mark.parametrize(
    "name", ["marks/0000.h5", "truth.h5", "protocol.h5", "sessions/054088b857f5c5a9.h5", "study.h5"]
)
def test_every_page_opens_with_a_damaged_file(desk, tmp_path, name):
    source = OLD.with_stem("format-2") if name == "study.h5" else OLD  # Format 1 kept no spare of it.
    path = shutil.copytree(source, tmp_path / "S.sonocadx")
    (path / name).write_bytes(b"spoilt")
    workspace = desk.open(path)
    workspace.page("annotate").lesions.pathology.click()
    for place in range(workspace.count()):
        workspace.setCurrentIndex(place)
        desk.settle()
        for box in desk.messages():
            assert f"{Path(name)}: the file is damaged" in box.text(), box.detailedText()
            box.accept()
    safe = workspace.show_page("history").safekeeping
    assert f"{name}: the file is damaged" in safe.damage.text()
    safe.give_up.click()
    confirm(desk)
    assert not safe.damage.isVisible()


def test_the_outline_method_is_switched_on_record(desk, cli, tmp_path):
    path = shutil.copytree(OLD, tmp_path / "S.sonocadx")
    workspace = desk.open(path)
    project, choice = workspace.session.project, workspace.page("annotate").method.choice
    assert choice.currentText() == "Classical (Horsch)"
    choice.activated.emit(0)
    confirm(desk)
    assert (choice.currentText(), project.method) == ("Learned", Method.LEARNED)
    assert [project.mark(view).method for view in project.study.views[:2]] == ["learned", "hand"]
    (entry,) = cli.json("history", path, "--what", "method")["entries"]
    assert entry["detail"] == "outline method from horsch to learned"


def test_a_conflicted_copy_is_merged_from_the_page(desk, tmp_path):
    source = Path(__file__).parents[3] / "inputs" / "sync-conflict" / "A.sonocadx"
    page = desk.open(shutil.copytree(source, tmp_path / "A.sonocadx")).show_page("history")
    desk.settle()
    bar = page.safekeeping.copies
    assert "holds 5 answers" in bar.note.text()
    bar.merge.click()
    desk.settle()
    assert "can be deleted" in bar.note.text()
    assert not bar.merge.isVisible()
