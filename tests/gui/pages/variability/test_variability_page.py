import numpy as np

from sonocadx.engine.variability.settings import Settings
from sonocadx.imaging.segmentation.horsch import Segmentation


def test_variability_shows_a_chosen_lesions_outlines(desk, small_demo, monkeypatch):
    def square(method, scan, centre, compare):
        rows, columns = np.ogrid[: scan.shape[0], : scan.shape[1]]
        return Segmentation((abs(rows - centre.row) < 30) & (abs(columns - centre.column) < 40), ())

    monkeypatch.setattr("sonocadx.engine.variability.clicks.outline_by", square)  # Real ones are slow.
    page = desk.open(small_demo).show_page("variability")
    page.form.source.setCurrentText("Moved at random")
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


def test_the_form_takes_back_every_setting_of_a_result(desk, small_demo):
    form = desk.open(small_demo).show_page("variability").form
    settings = Settings(
        jitter_mm=2.5,
        clicks=4,
        training_sets=60,
        starts=5,
        classifier="lda",
        seed=7,
        feature_set="extended",
        select=3,
        by_patient=True,
        keep_flagged=True,
        where="size>=10",
        by="age",
    )
    form.restore(settings)
    desk.settle()
    assert form.settings() == settings
    assert "Seed: 7" in form.more.changes.text()
