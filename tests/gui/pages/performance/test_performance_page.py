"""The page of the readers' performance is used by mouse here."""

from PySide6.QtCore import Qt


def test_the_page_gives_the_commands_result_at_the_chosen_cut(desk, qtbot, cli, small_demo):
    wanted = cli.json("performance", small_demo, "--cut", "4b")["mean"]
    page = desk.open(small_demo).show_page("performance")
    desk.settle()
    assert page.form.cut.currentText() == "BI-RADS 4b"
    assert f"caught {100 * wanted['sensitivity']['value']:.0f} % of the cancers" in page.view.summary.text()
    page.form.cut.setCurrentText("BI-RADS 4a")
    qtbot.mouseClick(page.start, Qt.MouseButton.LeftButton)
    desk.settle()
    assert page.view.summary.text().startswith("Simulated data. Calling for biopsy at BI-RADS 4a or above")
    assert page.result.outcome.document["mean"]["specificity"]["value"] < wanted["specificity"]["value"]
    assert page.minimumSizeHint().width() <= 1180
