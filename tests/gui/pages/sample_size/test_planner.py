import pytest
from PySide6.QtCore import Qt

from sonocadx.gui.core.turns import drawing

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def page(desk, small_demo):
    page = desk.open(small_demo).show_page("planner")
    page.form.classifiers["bnn"].click()
    page.form.iterations.setValue(40)
    return page


def run(desk, page, qtbot):
    qtbot.mouseClick(page.start, LEFT)
    desk.settle()
    desk.settle()
    qtbot.waitUntil(lambda: not drawing())


def test_the_answer_is_the_commands_and_is_there_next_time(desk, page, qtbot, cli, small_demo):
    page.form.target.setValue(0.12)
    run(desk, page, qtbot)
    summary, rows = page.view.summary.text(), page.view.tables[1].model.rows
    assert summary.startswith("Simulated data")
    page = desk.restart(small_demo).show_page("planner")
    desk.settle()
    assert (page.view.summary.text(), page.form.target.value()) == (summary, 0.12)
    assert page.form.more.changes.text() == "Iterations: 40"
    qtbot.mouseClick(page.repeat, LEFT)
    desk.settle()
    assert "came out the same" in page.origin.text()
    printed = cli.text("plan", small_demo, "--classifiers=lda", "--iterations=40", "--target=0.12")
    assert summary.splitlines()[-1] in printed
    assert all(" ".join(row) in " ".join(printed.split()) for row in rows)


def test_the_prevalence_of_a_table_is_swept(desk, page, qtbot, reference):
    page.form.sweep.setCurrentIndex(1)
    page.form.source.setCurrentIndex(1)
    run(desk, page, qtbot)
    assert page.problem.text() == "Choose the table under Data."
    page.form.table.edit.setText(str(reference / "features_small.csv"))
    page.form.prevalences.setText("20 %, 50 %")
    run(desk, page, qtbot)
    assert [row[1] for row in page.view.tables[1].model.rows] == ["20 %", "50 %"]
