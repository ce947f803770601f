import numpy as np
import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QInputDialog
from support.shapes import (
    CENTRE,
    ellipse,
    loop,
    pixels,
    save_dicom,
    save_mask,
    save_scan,
    snapshot,
    with_flow,
    write,
)

from sonocadx.gui.viewer.box_dialog import BoxDialog
from sonocadx.imaging.geometry import Point

LEFT, PLAIN = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier


@pytest.fixture
def click(desk, qtbot):
    def on(*widgets):
        for widget in widgets:
            assert widget.isVisible()
            assert widget.isEnabled()
            widget.click()
            desk.settle()

    return on


@pytest.fixture
def drag(desk, qtbot):
    def across(viewer, *points):
        spots = [viewer.position_of(Point(*point)).toPoint() for point in points]
        qtbot.mousePress(viewer.viewport(), LEFT, pos=spots[0])
        qtbot.mouseMove(viewer.viewport(), spots[-1])
        qtbot.mouseRelease(viewer.viewport(), LEFT, pos=spots[-1])
        desk.settle()

    return across


def drop(widget, *paths):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(path) for path in paths])
    for kind in (QDragEnterEvent, QDropEvent):
        QApplication.sendEvent(widget, kind(QPointF(9, 9), Qt.DropAction.CopyAction, data, LEFT, PLAIN))


def choose(box, text):
    box.setCurrentText(text)
    box.activated.emit(box.currentIndex())
    box.textActivated.emit(text)


def test_drop_confirm_regroup_blank_and_import(desk, qtbot, click, drag, tmp_path):
    for seed, name in enumerate(["a_1", "a_2", "stray"]):
        save_scan(tmp_path / "in" / f"{name}.png", seed)
    (tmp_path / "in" / "empty").touch()
    desk.window.new_project(tmp_path / "S")
    desk.settle()
    page, project = desk.window.workspace.page("intake"), desk.window.workspace.session.project
    before = snapshot(project.path)
    drop(page, tmp_path / "in", write(tmp_path / "t.csv", "Nummer,Result\na,B\nb,B5"))
    click(page.start)
    assert not page.mapping.confirm.isEnabled()
    choose(page.mapping.columns["case"], "Nummer")
    choose(page.mapping.labels["b5"], "malignant")
    click(page.mapping.confirm)
    step = page.preview
    assert [note.heading for note in step.skipped.notes] == ["Skipped: the file is empty (1)"]

    def select(row, column):
        qtbot.mouseClick(
            step.view.viewport(), LEFT, pos=step.view.visualRect(step.model.index(row, column)).center()
        )

    select(0, 1)
    click(step.leave_out, step.undo)
    select(1, 3)
    choose(step.move_to, "b (row 3)")
    desk.settle()
    assert "2 lesions (1 malignant, 1 benign) in 3 views" in step.title.text()
    select(0, 3)
    click(step.blank)
    dialog = step.findChild(BoxDialog)
    drag(dialog.viewer, (1, 1), (12, 60))
    click(dialog.blank)
    assert snapshot(project.path) == before
    click(step.confirm)
    assert [view.lesion for view in project.study.views] == ["a", "a", "b"]
    assert not any(project.scan(view).pixels[2:11, 2:59].any() for view in project.study.views)
    click(page.start)
    assert page.mapping.confirm.isEnabled()


def test_a_table_in_the_folder_is_offered_and_questions_are_answered(desk, click, tmp_path):
    two = ellipse()
    two[85:110, 110:140] = True
    save_mask(save_scan(tmp_path / "in" / "benign" / "a.png", 0).with_name("a_mask.png"), two)
    write(tmp_path / "in" / "t.csv", "case,label,Density\na,B,high")
    desk.window.new_project(tmp_path / "S")
    desk.settle()
    page, project = desk.window.workspace.page("intake"), desk.window.workspace.session.project
    page.form.add([tmp_path / "in"])
    page.form.site.setText("North")
    click(page.start, page.mapping.decline)
    choose(page.preview.questions.boxes[0], "Malignant")
    desk.settle()
    assert "(1 malignant, 0 benign)" in page.preview.title.text()
    page.preview.back_wanted.emit()
    click(page.start)
    click(page.mapping.kept["density"], page.mapping.confirm)
    choose(page.preview.questions.boxes[0], "2: lower right, 750 pixels")
    desk.settle()
    click(page.preview.confirm)
    assert project.study.lesions["a"].variables == {"site": "North", "Density": "high"}
    assert project.reference(project.study.views[0]).sum() == 750


def test_conflicting_rows_are_listed_before_anything_is_read(desk, click, tmp_path):
    desk.window.new_project(tmp_path / "S")
    desk.settle()
    page = desk.window.workspace.page("intake")
    page.form.add([save_scan(tmp_path / "a.png", 0), write(tmp_path / "t.csv", "case,label\na,B\na,M")])
    click(page.start, page.mapping.confirm)
    assert "t.csv, row 3: case 'a' has another pathology" in page.mapping.problem.text()


def test_blank_sign_off_and_export(cli, desk, click, drag, tmp_path):
    save_mask(save_scan(tmp_path / "in" / "a.png", 0).with_name("a_mask.png"))
    cli.text("import", tmp_path / "S.sonocadx", tmp_path / "in")
    workspace = desk.open(tmp_path / "S.sonocadx")
    page = workspace.show_page("export")
    page.parts["features"].setChecked(False)
    click(page.start)
    assert "not checked" in page.problem.text()
    click(page.check)
    sheet = workspace.currentWidget()
    sheet.tiles.setCurrentRow(0)
    click(sheet.blank)
    dialog = sheet.findChild(BoxDialog)
    drag(dialog.viewer, (100, 10), (115, 60))
    click(dialog.blank)
    desk.settle()
    click(sheet.sign)
    workspace.show_page("export")
    assert not page.check.isVisible()
    click(page.start)
    assert page.result.text().startswith("Wrote 1 mask, 1 DICOM image")
    assert len(list((tmp_path / "S export").rglob("*.dcm"))) == 2
    assert not workspace.page("annotate").viewer.image.image[102:113, 12:58].any()


def test_a_loop_is_played_stepped_and_measured_on_the_frame_shown(cli, desk, qtbot, click, drag, tmp_path):
    cli.text("import", tmp_path / "S.sonocadx", save_dicom(tmp_path / "a", 0, "P", picture=loop(5)))
    page = desk.open(tmp_path / "S.sonocadx").page("annotate")

    def press(keys):
        qtbot.keyClicks(page.viewer, keys)
        desk.settle()
        desk.settle()

    with qtbot.waitSignal(page.frames.bar.frame_wanted):
        press(" ")
    page.frames.bar.step(-page.frames.bar.frame)
    press("...,")
    np.testing.assert_array_equal(page.viewer.image.image, loop(5)[2])
    drag(page.viewer, CENTRE)
    assert (page.viewer.display.view.frame, bool(page.viewer.display.outline)) == (2, True)
    press(".")
    assert not page.viewer.display.outline
    click(page.frames.back)
    assert page.viewer.display.outline
    press(".")
    click(page.frames.pick)
    assert page.frames.back.text() == "Back to frame 4"


def test_the_ruler_and_the_flags(cli, desk, qtbot, click, drag, tmp_path):
    path = save_dicom(tmp_path / "a", 0, "P", picture=with_flow(pixels(0)), SequenceOfUltrasoundRegions=[])
    cli.text("import", tmp_path / "S.sonocadx", path)
    page = desk.open(tmp_path / "S.sonocadx").page("annotate")
    assert (page.flags.doppler.isChecked(), page.flags.scale.text()[:8]) == (True, "No scale")
    click(page.flags.doppler)
    qtbot.keyClick(page.viewer, "s")
    drag(page.viewer, (10, 150), (110, 150))
    dialog = page.findChild(QInputDialog)
    dialog.setDoubleValue(30)
    dialog.accept()
    desk.settle()
    assert page.viewer.display.spacing == pytest.approx((0.3, 0.3), rel=0.01)
    assert not page.viewer.display.view.flagged
