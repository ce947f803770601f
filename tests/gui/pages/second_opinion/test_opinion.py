import pytest
from PIL import Image
from PySide6.QtCore import Qt

from sonocadx.engine.core.wording import repeat_verdict
from sonocadx.engine.project.demo import new_simulated_image
from sonocadx.engine.render.probability import chance
from sonocadx.imaging.geometry import Point
from sonocadx.imaging.io.simulated_mark import write_dicom


def click(qtbot, desk, page, point):
    viewer = page.editor.viewer
    qtbot.mouseClick(viewer.viewport(), Qt.MouseButton.LeftButton, pos=viewer.position_of(point).toPoint())
    desk.settle()


@pytest.fixture
def models(desk, small_demo):
    """Give the page of saved models, on which a model has just been saved."""
    page = desk.open(small_demo).show_page("models")
    desk.settle()
    page.training.training.sets.setValue(60)
    page.training.start.click()
    desk.settle()
    return page


@pytest.fixture
def page(models, desk):
    """Give the scoring page, with the saved model chosen."""
    models.score.click()
    desk.settle()
    return desk.window.workspace.currentWidget()


def test_one_click_on_a_new_image_gives_an_opinion(page, desk, qtbot, cli, small_demo, tmp_path):
    panel, image, scan = page.panel, tmp_path / "new.dcm", new_simulated_image(1)[0]
    write_dicom(image, scan, "SIM1", "new", 1)
    page.open_images([image])
    desk.settle()
    assert panel.prompt.text() == "Click the lesion's centre."
    click(qtbot, desk, page, Point(150, 220))
    page.prevalence.setValue(10)
    desk.settle()
    row, column = page.shown.views[0].outlined.outline.centre
    assert (row, column) == pytest.approx((150, 220), abs=2)
    flags = "--at", f"{column},{row}", "--prevalence", 0.1
    (expected,) = cli.json("score", small_demo.with_suffix(".sonomodel"), image, *flags)["lesions"]
    opinion = panel.scored.opinion
    assert [opinion.probability, opinion.low, opinion.high] == pytest.approx(
        list(expected["probability"].values())
    )
    assert chance(expected["probability"]["value"]) in panel.probability.text()
    assert panel.category.text() == f"BI-RADS {expected['category']['value']}"
    assert "prevalence of 10 %" in panel.basis.text()
    assert "too few lesions" in panel.warnings.text()
    items = [page.similar.item(place) for place in range(page.similar.count())]
    assert [item.text().split("\n")[0] for item in items] == [near["case"] for near in expected["similar"]]
    assert not any(item.icon().isNull() for item in items)

    page.open_images([tmp_path / "absent.png"])
    desk.settle()
    assert "absent.png: the file cannot be opened" in page.problem.text()
    assert not panel.probability.isVisible()

    # Without its mark, a simulated picture counts as a real one.
    Image.fromarray(scan.pixels).save(tmp_path / "new.png")
    page.open_images([tmp_path / "new.png"])
    desk.settle()
    click(qtbot, desk, page, Point(150, 220))
    assert panel.prompt.text().startswith("I can't judge this: the model was trained on simulated lesions")
    assert not panel.probability.isVisible()
    assert not page.save.isEnabled()

    page.project_lesions.simulate.click()
    desk.settle()
    click(qtbot, desk, page, Point(150, 220))
    assert "Simulated as" in page.project_lesions.truth.text()


def test_a_training_lesion_is_scored_out_of_bag_and_the_model_is_found_again(models, desk, qtbot, small_demo):
    models.training.name.setText(small_demo.stem)
    models.training.start.click()
    assert "there is already a file" in models.problem.text()

    page = desk.restart(small_demo).show_page("opinion")
    desk.settle()
    project = desk.window.workspace.session.project
    assert page.models.itemText(1) == small_demo.stem
    page.models.choose(page.models.itemData(1))
    qtbot.waitUntil(lambda: page.shown and page.shown.model.facts.simulated, timeout=120_000)
    page.project_lesions.open_lesion("simulated-003")
    desk.settle()
    assert len(page.panel.scored.opinion.members) == (~page.shown.model.frozen.drawn[:, 2]).sum()
    assert "In the training set as simulated-003" in page.panel.seen.text()
    view = project.study.views_of["simulated-003"][0]
    before = project.mark(view)
    click(qtbot, desk, page, Point(before.centre.row + 12, before.centre.column))
    assert page.shown.views[0].outlined.outline.centre != before.centre
    assert page.panel.scored.opinion.scores.seen == ["simulated-003"]
    assert project.mark(view) is before


def test_the_model_is_validated_on_a_second_simulated_study(models, desk, monkeypatch, small_demo):
    monkeypatch.setattr("sonocadx.engine.project.demo.LESIONS", 10)
    models.validate.click()
    desk.settle()
    page = desk.window.workspace.currentWidget()
    page.form.simulate.click()
    desk.settle()
    document = page.result.outcome.document
    assert (document["lesions"], document["in_training_set"]) == (10, 0)
    assert document["model"]["id"] in models.facts.view.accessibleName()
    page.repeat.click()
    desk.settle()
    assert page.origin.text().endswith(repeat_verdict(True))

    page = desk.restart(small_demo).show_page("validation")
    desk.settle()
    page.view.tabs.setCurrentIndex(1)
    desk.settle()
    least_stable = max(document["cases"], key=lambda case: (case["crossing"], case["sigma"]))
    assert least_stable["case"] in page.view.case.title.text()
    shown, own = page.view.case.viewer.display.view, page.session.project.study.views
    assert shown.lesion == least_stable["case"]
    assert shown.fingerprint not in [view.fingerprint for view in own]
