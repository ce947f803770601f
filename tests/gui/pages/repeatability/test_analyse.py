import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt

from sonocadx.engine.repeatability import bootstrap
from sonocadx.gui.core.turns import drawing

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def page(desk, small_demo):
    workspace = desk.open(small_demo)
    workspace.setCurrentWidget(workspace.page("analyse"))
    return workspace.page("analyse")


@pytest.fixture
def run(desk, page, qtbot):
    def press(protocols, wait=True):
        page.form.design.setCurrentIndex(1)
        page.form.protocols.setText(protocols)
        qtbot.mouseClick(page.start, LEFT)
        if wait:
            desk.settle()

    return press


def test_the_window_shows_what_the_command_prints(page, run, cli, small_demo):
    run("30:60, 20:80")
    printed = cli.text("repeatability", small_demo, "--protocol=30:60", "--protocol=20:80")
    printed = [" ".join(line.split()) for line in printed.splitlines()]
    for tab in range(page.tabs.count()):
        page.tabs.setCurrentIndex(tab)
        assert not page.tabs.grab().isNull()
    for table in page.tabs.tables.values():
        assert table.model.rows
        assert all(" ".join(row) in printed for row in table.model.rows)


def test_results_fill_in_live_and_cancel_stores_nothing(desk, page, run, qtbot):
    run("30:900000", wait=False)
    qtbot.waitUntil(lambda: page.results is not None, timeout=240_000)
    first = len(page.results.protocols[0].iterations)
    qtbot.waitUntil(lambda: len(page.results.protocols[0].iterations) > first, timeout=60_000)
    qtbot.waitUntil(lambda: "left" in desk.window.job_bar.text.text(), timeout=60_000)
    qtbot.mouseClick(desk.window.job_bar.cancel, LEFT)
    desk.settle()
    assert "partial" in page.problem.text()
    assert page.runs.count() == 0


@pytest.mark.parametrize("tab", [2, 3])
def test_a_click_on_a_plot_opens_the_case(desk, page, run, qtbot, tab):
    run("30:60")
    page.tabs.setCurrentIndex(tab)
    desk.settle()
    chart = page.tabs.sigma if tab == 2 else page.tabs.profile
    desk.settle()
    plot = chart.plots[3 if tab == 2 else 2]
    dots = next(one for one in plot.panel.series if one.label == "Benign")
    case = dots.keys[place := np.argmin(dots.x)]
    spot = plot.mapFromScene(plot.plotItem.vb.mapViewToScene(QPointF(dots.x[place], dots.y[place])))
    qtbot.mouseClick(plot.viewport(), LEFT, pos=spot)
    desk.settle()
    assert page.case_panel.viewer.display.view.lesion == page.results.run.table.cases[case]
    assert page.case_panel.viewer.display.outline
    qtbot.waitUntil(lambda: not drawing())
    heights = page.case_panel.figure.plots[0].plotItem.items[0].opts["height"]
    assert sum(heights) == page.results.protocols[0].classifiers["lda"].tests[case]


def test_the_ranking_sorts_opens_and_recounts(desk, page, run, qtbot):
    run("30:60")
    page.tabs.setCurrentIndex(1)
    ranking = page.tabs.ranking
    model, header = ranking.model, ranking.view.horizontalHeader()

    def shown(title):
        return [float(model.text(row, model.header.index(title)).split()[0]) for row in range(model.size)]

    assert shown("LDA σ") == sorted(shown("LDA σ"), reverse=True)
    crosses = QPoint(header.sectionViewportPosition(model.header.index("LDA crosses")) + 20, 8)
    qtbot.mouseClick(header.viewport(), LEFT, pos=crosses)
    assert shown("LDA crosses") == sorted(shown("LDA crosses"), reverse=True)
    qtbot.mouseClick(ranking.view.viewport(), LEFT, pos=ranking.view.visualRect(model.index(3, 0)).center())
    desk.settle()
    assert page.case_panel.viewer.display.view.lesion == model.text(3, 0)
    assert max(shown("LDA crosses")) > 0
    ranking.automatic.click()
    ranking.spins["lda"].setValue(9999)
    desk.settle()
    assert max(shown("LDA crosses")) == 0
    qtbot.mouseClick(page.case_panel.edit, LEFT)
    desk.settle()
    assert (
        desk.window.workspace.page("annotate").viewer.display.view.lesion
        == page.case_panel.viewer.display.view.lesion
    )


def test_a_stored_run_reopens_without_computing(desk, page, run, qtbot, small_demo, monkeypatch):
    page.form.seed.setText("7")
    run("30:60")
    before = page.tabs.tables["3"].model.rows
    monkeypatch.delattr(bootstrap.Bootstrap, "run")
    workspace = desk.restart(small_demo)
    workspace.setCurrentWidget(page := workspace.page("analyse"))
    desk.settle()
    qtbot.mouseClick(page.runs.viewport(), LEFT, pos=QPoint(20, 15))
    desk.settle()
    assert page.tabs.tables["3"].model.rows == before
    assert page.form.seed.text() == "7"


def test_a_features_table_with_one_classifier_and_two_iterations(desk, page, run, reference):
    page.form.source.setCurrentIndex(1)
    page.form.table.edit.setText(str(reference / "features_small.csv"))
    page.form.classifiers["lda"].click()
    run("20:2")
    for tab in range(page.tabs.count()):
        page.tabs.setCurrentIndex(tab)
        desk.settle()
    assert page.headline.text().startswith("120 cases (40 malignant)")
    assert "no images" in page.case_panel.note.text()


@pytest.mark.parametrize(("protocols", "message"), [("6:10", "too few"), ("many", "not cases:iterations")])
def test_what_cannot_be_run_is_explained(page, run, protocols, message):
    run(protocols)
    assert page.problem.isVisible()
    assert message in page.problem.text()
