import re
from contextlib import closing

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QInputDialog, QLabel
from support.shapes import CENTRE, save_dicom, snapshot, write

from sonocadx.engine.storage.project import Project
from sonocadx.gui.pages.history.earlier_dialog import EarlierDialog
from sonocadx.imaging.geometry import Point

LEFT, CONTROL = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.ControlModifier


@pytest.fixture
def study(cli, tmp_path):
    for seed, name in enumerate(["a_1", "a_2", "b"]):
        save_dicom(tmp_path / "in" / f"{name}.dcm", seed, f"MRN-{name[0]}", name[0])
    table = "case,label,image\nleft,malignant,a_1\nleft,malignant,a_2\n<b>right</b>,benign,b"
    cli.text("import", tmp_path / "S.sonocadx", tmp_path / "in", "--table", write(tmp_path / "t.csv", table))
    return tmp_path / "S.sonocadx"


@pytest.fixture
def page(desk, study):
    return desk.open(study).page("annotate")


@pytest.fixture
def drag(desk, qtbot, page):
    def through(*points):
        spots = [page.viewer.position_of(Point(*point)).toPoint() for point in points]
        qtbot.mousePress(page.viewer.viewport(), LEFT, pos=spots[0])
        for spot in spots[1:]:
            qtbot.mouseMove(page.viewer.viewport(), spot)
        qtbot.mouseRelease(page.viewer.viewport(), LEFT, pos=spots[-1])
        desk.settle()

    return through


@pytest.fixture
def press(desk, qtbot, page):
    def key(*arguments):
        qtbot.keyClick(page.viewer, *arguments)
        desk.settle()

    return key


def sizes(page):
    return [float(value.text().split()[0]) for value in page.measurements.sizes[:2]]


def test_a_click_outlines_measures_and_saves(page, drag, study):
    drag(CENTRE)
    assert sizes(page) == pytest.approx([10.2, 6.2], rel=0.08)
    assert float(page.measurements.features[0].text()) == pytest.approx(0.6, abs=0.05)
    with closing(Project(study)) as other:
        assert other.mark(other.study.views[0]).centre == pytest.approx(CENTRE, abs=0.5)


def test_dragging_the_centre_then_undo_and_redo(page, drag, press):
    drag(CENTRE)
    drag(CENTRE, (52, 75), (54, 80))
    assert page.viewer.display.centre == pytest.approx((54, 80), abs=0.5)
    press(Qt.Key.Key_PageDown)
    press("z", CONTROL)
    assert page.viewer.display.view.lesion == "left"
    assert page.viewer.display.centre == pytest.approx(CENTRE, abs=0.5)
    press("y", CONTROL)
    assert page.viewer.display.centre == pytest.approx((54, 80), abs=0.5)


def test_correcting_by_hand(page, drag, press):
    press("t")
    drag((19.5, 19.5), (19.5, 69.5), (49.5, 69.5), (49.5, 19.5))
    assert sizes(page) == [10, 6]
    press("e")
    drag((5, 59.5), (5, 100), (80, 100), (80, 59.5))
    press("a")
    drag((45, 30), (45, 40), (59.5, 40), (59.5, 30))
    assert sizes(page) == [8, 8]


def test_the_next_unmarked_view_by_key(page, drag, press):
    visited = []
    for _ in range(3):
        visited.append(page.viewer.display.view.id)
        drag(CENTRE)
        press("n")
    assert visited == [0, 1, 2]
    assert page.message.text() == "No view is left unmarked."


def test_panning_and_windowing_mark_nothing(page, drag, qtbot):
    drag((10, 10), (20, 30), (30, 60))
    surface = page.viewer.viewport()
    qtbot.mousePress(surface, Qt.MouseButton.RightButton, pos=QPoint(200, 200))
    qtbot.mouseMove(surface, QPoint(145, 200))
    qtbot.mouseRelease(surface, Qt.MouseButton.RightButton, pos=QPoint(145, 200))
    assert page.viewer.image.getLevels().tolist() == [27.5, 227.5]
    assert page.viewer.display.mark is None


def test_pathology_is_hidden_until_asked_for(page, qtbot):
    def on_screen():
        model = page.lesions.model
        cells = [
            model.text(row, column) for row in range(model.size) for column in range(model.columnCount())
        ]
        return " ".join(
            cells + [label.text() for label in page.findChildren(QLabel) if label.isVisible()]
        ).lower()

    assert "malignant" not in on_screen()
    page.lesions.pathology.click()
    assert "malignant" in on_screen()


def test_search_and_status_filter_the_list(desk, page, drag, press, qtbot):
    qtbot.keyClicks(page.lesions.search, "RIGHT\r")
    desk.settle()
    assert page.title.text().startswith("Lesion <b>right</b>")
    assert page.title.textFormat() == Qt.TextFormat.PlainText
    drag(CENTRE)
    page.lesions.search.clear()
    page.lesions.status.setCurrentText("Unmarked")
    assert page.lesions.model.names == ["left"]


def test_stepping_on_from_a_lesion_that_has_left_the_list(page, drag, press):
    page.lesions.status.setCurrentText("Unmarked")
    press(Qt.Key.Key_PageDown)
    drag(CENTRE)
    press(Qt.Key.Key_PageDown)
    assert (page.lesions.model.names, page.viewer.display.view.lesion) == (["left"], "<b>right</b>")
    press(Qt.Key.Key_PageUp)
    assert page.viewer.display.view.lesion == "left"


def test_an_empty_project_shows_no_rulers_and_leads_to_the_import(desk, study, tmp_path):
    page = desk.open(study).page("annotate")
    assert (page.viewer.axis("left").opacity(), page.to_import.isVisible()) == (1, False)
    desk.window.new_project(tmp_path / "Empty")
    desk.settle()
    page = desk.window.workspace.show_page("annotate")
    assert (page.viewer.axis("left").opacity(), page.to_import.isVisible()) == (0, True)
    page.to_import.click()
    assert desk.window.workspace.current == "intake"


def test_after_a_correction_a_click_marks_the_next_unmarked_view(desk, page, drag):
    drag(CENTRE)
    for command in ("Erase", "Next unmarked"):
        page.commands.named[command].trigger()
    desk.settle()
    assert page.viewer.display.mark is None
    drag(CENTRE)
    assert page.viewer.display.mark.centre == pytest.approx(CENTRE, abs=1)


SQUARE = (19.5, 19.5), (19.5, 69.5), (49.5, 69.5), (49.5, 19.5)


def test_calipers_measure_and_change_nothing(page, drag, press, study):
    before = snapshot(study)
    press("d")
    drag((20, 20), (30, 40), (50, 60))
    drag((80, 20))
    drag((80, 120))
    drag((50, 60), (60, 60), (20, 70))
    lengths = [float(label.toPlainText().removesuffix(" mm")) for label in page.viewer.calipers.labels]
    assert lengths == pytest.approx([20, 10], abs=0.15)
    assert snapshot(study) == before
    press(Qt.Key.Key_Right)
    assert page.viewer.calipers.labels == []


def test_calibrating_over_a_known_scale_warns_and_enter_changes_nothing(desk, page, drag, press, qtbot):
    press("s")
    drag((20, 20), (50, 20), (90, 20))
    (warning,) = desk.messages()
    assert re.search(r"your line is (13\.9|14\.[01]) mm", warning.text())
    qtbot.keyClick(warning, Qt.Key.Key_Return)
    desk.settle()
    assert (page.viewer.display.view.spacing, page.findChild(QInputDialog)) == (None, None)
    drag((20, 20), (50, 20), (90, 20))
    desk.messages()[0].buttons()[0].click()
    (asking := page.findChild(QInputDialog)).setDoubleValue(7)
    asking.accept()
    desk.settle()
    assert page.viewer.display.spacing == pytest.approx((0.1, 0.1), rel=0.01)


def test_a_stray_click_leaves_a_traced_outline_and_a_replaced_one_comes_back(desk, page, drag, press, qtbot):
    press("t")
    drag(*SQUARE)
    press("m")
    drag(CENTRE)
    (question,) = desk.messages()
    qtbot.keyClick(question, Qt.Key.Key_Return)
    desk.settle()
    assert (sizes(page), page.viewer.display.mark.method) == ([10, 6], "hand")
    drag(CENTRE)
    desk.messages()[0].buttons()[0].click()
    desk.settle()
    assert page.viewer.display.mark.method == "learned"
    page.commands.named["Earlier outlines…"].trigger()
    desk.settle()
    page.findChild(EarlierDialog).restore.click()
    desk.settle()
    assert (sizes(page), page.viewer.display.mark.method) == ([10, 6], "hand")
