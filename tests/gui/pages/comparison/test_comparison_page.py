"""A study goes from two trained models to its manuscript in the window alone."""

import shutil

import docx
from PySide6.QtCore import Qt
from sklearn.metrics import roc_auc_score

import sonocadx


def choose(box, words):
    box.setCurrentIndex(box.findText(words, Qt.MatchFlag.MatchContains))
    box.activated.emit(box.currentIndex())
    assert words in box.currentText()


def test_two_models_are_validated_elsewhere_compared_and_reported(desk, cli, small_demo):
    other = shutil.copytree(small_demo, small_demo.with_name("Elsewhere.sonocadx"))
    lesions = sonocadx.open_project(other).cases()["case"]
    ranks = [place % 4 + 2 for place in range(len(lesions))]
    for case, rank in zip(lesions, ranks, strict=True):
        cli.text("cases", other, "--set", case, f"birads={rank}")
    workspace = desk.open(small_demo)

    def opened(name):
        page = workspace.show_page(name)
        desk.settle()
        return page

    def press(button):
        button.click()
        desk.settle()

    for features in ("Four features", "Extended features"):
        form = opened("models").training
        choose(form.training.feature_set, features)
        form.training.sets.setValue(50)
        form.name.setText(features)
        press(form.start)
        page = opened("validation")
        page.unfold.setChecked(True)
        choose(page.form.models, features)
        page.form.validate_on(other)
        press(page.start)

    page = opened("comparison")
    for first in ("Validation 1", "Validation 2"):
        page.unfold.setChecked(True)
        desk.settle()
        choose(page.form.first, first)
        choose(page.form.second, "radiologists")
        choose(page.form.subgroups.variable, "size")
        press(page.start)
    found = page.result.outcome.document
    auc = roc_auc_score([case["label"] == "malignant" for case in found["cases"]], ranks)
    assert (found["lesions_of"], round(found["second"]["auc"]["value"], 9)) == ("Elsewhere", round(auc, 9))

    page = opened("report")
    for name, box in page.formats.items():
        box.setChecked(name == "docx")
    press(page.start)
    text = " ".join(block.text for block in docx.Document(page.written.folder / "report.docx").paragraphs)
    assert f"the AUC differed from that of the radiologists' BI-RADS, {auc:.3f}, by" in text
    assert "Figure 4. AUC in each subgroup" in text
    assert "the comparison with it is not like for like" in text
    assert "this is not an external validation" in text
