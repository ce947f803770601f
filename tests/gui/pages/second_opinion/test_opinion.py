import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import Qt

from sonocadx.engine.core.wording import repeat_verdict
from sonocadx.engine.project.demo import new_simulated_image
from sonocadx.engine.render.probability import chance
from sonocadx.imaging.geometry import Point
from sonocadx.imaging.segmentation.horsch import Segmentation


def click(qtbot, desk, viewer, point):
    qtbot.mouseClick(viewer.viewport(), Qt.MouseButton.LeftButton, pos=viewer.position_of(point).toPoint())
    desk.settle()


@pytest.fixture
def page(desk, small_demo):
    """With a model that has just been frozen."""
    page = desk.open(small_demo).show_page("opinion")
    assert not page.scoring.isEnabled()
    page.freezing.training.sets.setValue(60)
    page.freezing.start.click()
    desk.settle()
    assert page.tabs.currentWidget() is page.scoring
    return page


def test_one_click_on_a_new_image_gives_an_opinion(page, desk, qtbot, cli, small_demo, tmp_path):
    tab, panel, image = page.scoring, page.scoring.panel, tmp_path / "new.png"
    Image.fromarray(new_simulated_image(1)[0].pixels).save(image)
    tab.open_images([image])
    desk.settle()
    assert panel.prompt.text() == "Click the lesion's centre."
    click(qtbot, desk, tab.viewer, Point(150, 220))
    assert "no scale" in panel.warnings.text()
    tab.pixel.setValue(0.09)
    page.prevalence.setValue(10)
    desk.settle()
    assert "no scale" not in panel.warnings.text()
    row, column = tab.sights[0].outlined.centre
    assert (row, column) == pytest.approx((150, 220), abs=2)
    flags = "--at", f"{column},{row}", "--spacing", 0.09, "--prevalence", 0.1
    (expected,) = cli.json("score", small_demo.with_suffix(".sonomodel"), image, *flags)["lesions"]
    assert panel.scored.opinion[:3] == pytest.approx(list(expected["probability"].values()))
    assert panel.probability.text() == chance(expected["probability"]["value"])
    assert "prevalence of 10 %" in panel.basis.text()
    similar = [tab.similar.item(place) for place in range(tab.similar.count())]
    assert [one.text().split("\n")[0] for one in similar] == [one["case"] for one in expected["similar"]]
    assert not any(one.icon().isNull() for one in similar)

    tab.open_images([tmp_path / "absent.png"])
    desk.settle()
    assert "absent.png: the file cannot be opened" in tab.problem.text()
    assert not panel.probability.isVisible()
    tab.simulate.click()
    desk.settle()
    click(qtbot, desk, tab.viewer, Point(150, 220))
    assert "It was simulated as" in tab.title.text()


def test_a_training_lesion_is_scored_out_of_bag_and_the_model_is_found_again(page, desk, qtbot, small_demo):
    page = desk.restart(small_demo).show_page("opinion")
    desk.settle()
    tab, project = page.scoring, page.session.project
    tab.open_lesion("simulated-003")
    qtbot.waitUntil(lambda: tab.panel.scored is not None, timeout=120_000)
    assert len(tab.panel.scored.opinion.members) == (~page.model.drawn[:, 2]).sum()
    assert "In the training set as simulated-003" in tab.panel.seen.text()
    view = project.study.views_of["simulated-003"][0]
    before = project.mark(view)
    click(qtbot, desk, tab.viewer, Point(before.centre.row + 12, before.centre.column))
    assert tab.sights[0].outlined.centre != before.centre
    assert tab.panel.scored.opinion.seen == ["simulated-003"]
    assert project.mark(view) is before

    page.freezing.file.edit.setText(str(small_demo.with_suffix("")))
    page.freezing.start.click()
    assert "there is already a file" in page.problem.text()


def test_the_model_is_validated_on_a_second_simulated_study(page, desk, monkeypatch):
    monkeypatch.setattr("sonocadx.engine.project.demo.LESIONS", 10)
    page.tabs.setCurrentWidget(page.validation)
    page.simulate.click()
    desk.settle()
    document = page.validation.view.outcome.document
    assert (document["lesions"], document["in_training_set"]) == (10, 0)
    assert document["model"]["id"] == page.model.digest
    page.validation.repeat.click()
    desk.settle()
    assert page.validation.origin.text().endswith(repeat_verdict(True))


def test_variability_shows_a_chosen_lesions_outlines(desk, small_demo, monkeypatch):
    def square(method, scan, centre, compare):
        rows, columns = np.ogrid[: scan.shape[0], : scan.shape[1]]
        return Segmentation((abs(rows - centre.row) < 30) & (abs(columns - centre.column) < 40), ())

    monkeypatch.setattr("sonocadx.engine.variability.clicks.outline_by", square)  # Real ones are slow.
    page = desk.open(small_demo).show_page("variability")
    page.form.source.setCurrentText("Jittered")
    page.form.clicks.setValue(3)
    page.form.training.sets.setValue(50)
    page.start.click()
    desk.settle()
    document, overlays = page.view.outcome.document, page.overlays
    assert document["settings"]["jitter_mm"] == 1
    page.view.picked.emit(4)
    desk.settle()
    lesion = document["lesions"][4]
    assert overlays.lesion.currentText() == lesion["case"]
    assert overlays.views.count() == len(lesion["clicks"]) / 3
    assert len(overlays.viewer.outlines) == overlays.legend.count() == 3
    assert overlays.legend.item(0).text().strip() == f"click 1: {lesion['clicks'][0]['output']:.2f}"
