import pytest
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QInputDialog
from support.shapes import save_scan

import sonocadx
from sonocadx.engine.outlining.editor import Stroke
from sonocadx.gui.pages.second_opinion.scoring import LesionScoring
from sonocadx.gui.pages.second_opinion.view_editor import CALIBRATE, CALIPERS
from sonocadx.imaging.geometry import Point, centroid
from sonocadx.imaging.phantom.simulate import render
from sonocadx.imaging.phantom.traits import plan_lesions

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def page(desk, qtbot):
    page = LesionScoring(desk.window.kernels)
    qtbot.addWidget(page)
    page.resize(1180, 690)
    page.show()
    yield page
    page.lane.close()


def test_a_lesion_is_clicked_corrected_given_a_second_view_and_saved(page, desk, qtbot, tmp_path):
    phantom = next(phantom for phantom in plan_lesions(5) if phantom.views > 1)
    scans, masks = zip(*(render(phantom, view) for view in range(2)), strict=True)
    paths = [tmp_path / "first.png", tmp_path / "second.png"]
    for path, scan in zip(paths, scans, strict=True):
        Image.fromarray(scan.pixels).save(path)
    editor, viewport = page.editor, page.editor.viewer.viewport()

    def settle():
        qtbot.waitUntil(lambda: not page.lane.waiting, timeout=120_000)
        desk.application.processEvents()

    def position(point):
        return editor.viewer.position_of(Point(*point)).toPoint()

    def descriptions():
        return {title.text(): term.text() for title, term, _ in page.panel.descriptions}

    page.open_paths(paths[:1])
    settle()
    qtbot.mouseClick(viewport, LEFT, pos=position(centroid(masks[0])))
    settle()
    clicked = page.panel.scored
    assert page.panel.category.text() == f"BI-RADS {clicked.opinion.category.value}"
    assert descriptions()["Size"] == "not known without a scale"
    assert not desk.window.kernels.ready.is_set()
    editor.evidence.click()
    assert editor.viewer.tint.isVisible()

    editor.tools[Stroke.REPLACE].trigger()
    row, column = centroid(masks[0])
    corners = [(row + down, column + across) for down, across in ((-40, -60), (-40, 60), (40, 60), (40, -60))]
    qtbot.mousePress(viewport, LEFT, pos=position(corners[0]))
    for corner in corners[1:]:
        qtbot.mouseMove(viewport, position(corner))
    qtbot.mouseRelease(viewport, LEFT, pos=position(corners[-1]))
    editor.pixel.setValue(0.1)
    settle()
    assert page.panel.scored.size[:2] == pytest.approx((12, 8), abs=0.25)
    for _ in range(2):
        editor.undo.trigger()
    settle()
    assert page.panel.scored.opinion.probability == clicked.opinion.probability

    page.add_images(paths[1:])
    settle()
    assert editor.tabs.tabText(editor.tabs.currentIndex()) == "View 2: not outlined"
    qtbot.mouseClick(viewport, LEFT, pos=position(centroid(masks[1])))
    settle()
    outlines = [view.outlined.outline.mask for view in page.shown.views]
    (expected,) = sonocadx.score("builtin", paths, outline=outlines).json["lesions"]
    assert page.panel.scored.opinion.probability == pytest.approx(expected["probability"]["value"])
    assert "From 2 views" in page.panel.basis.text()

    page.save_pdf(tmp_path / "opinion.pdf")
    settle()
    assert (tmp_path / "opinion.pdf").read_bytes().startswith(b"%PDF")

    (tmp_path / "bad.sonomodel").write_text("not a model")
    page.open_paths([tmp_path / "bad.sonomodel"])
    settle()
    assert "not a model file" in page.problem.text()
    assert page.models.currentText() == "Built-in model"


def test_a_picture_is_calibrated_and_measured_without_being_outlined(desk, qtbot, tmp_path):
    desk.window.open_paths([save_scan(tmp_path / "a.png", 0)])
    desk.settle()
    page = desk.window.scoring_screen.scoring
    editor, viewer = page.editor, page.editor.viewer

    def drag(start, end):
        first, last = (viewer.position_of(Point(*point)).toPoint() for point in (start, end))
        qtbot.mousePress(viewer.viewport(), LEFT, pos=first)
        qtbot.mouseMove(viewer.viewport(), last)
        qtbot.mouseRelease(viewer.viewport(), LEFT, pos=last)
        desk.settle()

    editor.tools[CALIBRATE].trigger()
    drag((10, 20), (110, 20))
    dialog = page.findChild(QInputDialog)
    dialog.setDoubleValue(20)
    dialog.accept()
    desk.settle()
    assert editor.pixel.value() == pytest.approx(0.2, abs=0.002)
    editor.tools[CALIPERS].trigger()
    drag((50, 30), (50, 80))
    (length,) = viewer.calipers.labels
    assert float(length.toPlainText().removesuffix(" mm")) == pytest.approx(10, abs=0.2)
    assert page.shown.views[0].outlined is None


def test_a_number_is_typed_over_the_words_that_stand_for_none(desk, qtbot):
    field = desk.window.score_lesion().scoring.prevalence
    desk.settle()
    qtbot.mouseClick(field.lineEdit(), LEFT)
    field.setFocus(Qt.FocusReason.MouseFocusReason)
    desk.settle()
    qtbot.keyClicks(field, "10\r")
    desk.settle()
    assert field.prevalence == 0.1
