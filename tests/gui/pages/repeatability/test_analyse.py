import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt

from sonocadx.engine.repeatability import bootstrap
from sonocadx.gui.core.turns import drawing
from sonocadx.gui.pages.repeatability.tabs import ACCURACY, ADVANCED, DECISIONS, LESIONS, OUTPUTS, SUBGROUPS

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def page(desk, small_demo):
    workspace = desk.open(small_demo)
    workspace.show_page("analyse")
    return workspace.page("analyse")


@pytest.fixture
def run(desk, page, qtbot):
    def press(protocols, wait=True):
        page.form.protocols.setText(protocols)
        qtbot.mouseClick(page.start, LEFT)
        if wait:
            desk.settle()

    return press


def table_rows(desk, page):
    tabs, rows = page.view.tabs, []
    for tab, exhibits in ((ACCURACY, tabs.main), (ADVANCED, tabs.details)):
        tabs.setCurrentIndex(tab)
        desk.settle()
        rows += [row for table in exhibits.tables for row in table.model.rows]
    return rows


def visit_every_tab(desk, page):
    for tab in range(page.view.tabs.count()):
        page.view.tabs.setCurrentIndex(tab)
        desk.settle()


def test_the_window_opens_on_the_finding_and_shows_what_the_command_prints(desk, page, run, cli, small_demo):
    run("30:60, 20:80")
    printed = cli.text("repeatability", small_demo, "--protocol=30:60", "--protocol=20:80", "--by-patient")
    assert page.view.finding.text().removeprefix("Simulated data. ") in printed
    assert page.view.tabs.roc.isVisible()
    lda = page.view.results.main.classifiers["lda"]
    opened = page.view.results.run.table.cases.index(page.view.case_panel.viewer.display.view.lesion)
    assert lda.crossing[opened] == lda.crossing.max()
    visit_every_tab(desk, page)
    printed = [" ".join(line.split()) for line in printed.splitlines()]
    assert len(rows := table_rows(desk, page)) > 20
    assert all(" ".join(row) in printed for row in rows)


def test_results_fill_in_live_and_cancel_stores_nothing(desk, page, run, qtbot):
    run("30:900000", wait=False)
    qtbot.waitUntil(lambda: page.view.shown is not None, timeout=240_000)
    first = len(page.view.shown.protocol.iterations)
    qtbot.waitUntil(lambda: len(page.view.shown.protocol.iterations) > first, timeout=60_000)
    qtbot.waitUntil(lambda: "left" in desk.window.job_bar.text.text(), timeout=60_000)
    qtbot.mouseClick(desk.window.job_bar.cancel, LEFT)
    desk.settle()
    assert "partial" in page.problem.text()
    assert not page.picker.results


@pytest.mark.parametrize(
    ("tab", "name", "place"), [(OUTPUTS, "sigma", 3), (OUTPUTS, "profile", 2), (DECISIONS, "crossing", 0)]
)
def test_a_click_on_a_plot_opens_the_case(desk, page, run, qtbot, tab, name, place):
    run("30:60")
    page.view.tabs.setCurrentIndex(tab)
    desk.settle()
    plot, panel = getattr(page.view.tabs, name).plots[place], page.view.case_panel
    dots = next(series for series in plot.panel.series if series.label == "Benign")
    case = dots.keys[dot := np.argmax(dots.x)]
    spot = plot.mapFromScene(plot.box.mapViewToScene(QPointF(dots.x[dot], dots.y[dot])))
    qtbot.mouseClick(plot.viewport(), LEFT, pos=spot)
    desk.settle()
    assert panel.viewer.display.view.lesion == page.view.results.run.table.cases[case]
    assert panel.viewer.display.outline
    qtbot.waitUntil(lambda: not drawing())
    heights = panel.figure.plots[0].box.childGroup.childItems()[0].opts["height"]
    assert sum(heights) == page.view.results.main.classifiers["lda"].tests[case]


def test_the_list_of_lesions_sorts_opens_and_recounts(desk, page, run, qtbot):
    run("30:60")
    page.view.tabs.setCurrentIndex(LESIONS)
    cases, threshold, panel = page.view.tabs.cases, page.view.tabs.threshold, page.view.case_panel
    model, header = cases.model, cases.view.horizontalHeader()

    def shown(title):
        return [float(model.text(row, model.header.index(title)).split()[0]) for row in range(model.size)]

    assert {"Size, mm", "Age", "Outline"} <= set(model.header)
    assert shown("Reversed") == sorted(shown("Reversed"), reverse=True)
    qtbot.mouseClick(
        header.viewport(),
        LEFT,
        pos=QPoint(header.sectionViewportPosition(model.header.index("Spread (σ)")) + 9, 8),
    )
    assert shown("Spread (σ)") == sorted(shown("Spread (σ)"), reverse=True)
    qtbot.mouseClick(cases.view.viewport(), LEFT, pos=cases.view.visualRect(model.index(3, 0)).center())
    desk.settle()
    assert panel.viewer.display.view.lesion == model.text(3, 0)
    assert len(panel.features.model.rows) == 4
    before = shown("Reversed")
    threshold.automatic.click()
    threshold.spin.setValue(99)
    desk.settle()
    assert shown("Reversed") != before
    assert "a risk of 99 %" in page.view.finding.text()
    run("30:20")
    assert "a risk of 99 %" in page.result.outcome.summary
    qtbot.mouseClick(panel.edit, LEFT)
    desk.settle()
    assert (
        desk.window.workspace.page("annotate").viewer.display.view.lesion == panel.viewer.display.view.lesion
    )


def test_the_page_reopens_on_its_latest_run_without_computing(desk, page, run, small_demo, monkeypatch):
    run("30:20")
    page.form.seed.setText("7")
    page.form.subgroups.restore("", "size")
    run("30:60")
    before = table_rows(desk, page)
    workspace = desk.restart(small_demo)
    monkeypatch.delattr(bootstrap.Bootstrap, "run")
    page = workspace.show_page("analyse")
    desk.settle()
    assert table_rows(desk, page) == before
    assert (page.form.seed.text(), page.form.subgroups.by, len(page.picker.results)) == ("7", "size", 2)
    page.view.tabs.setCurrentIndex(SUBGROUPS)
    assert page.view.tabs.by_subgroup.text().startswith("By size")


def test_a_features_table_with_one_classifier_and_two_iterations(desk, page, run, reference):
    page.form.source.setCurrentIndex(1)
    page.form.table.edit.setText(str(reference / "features_small.csv"))
    page.form.classifiers["lda"].click()
    run("20:2")
    visit_every_tab(desk, page)
    assert page.view.tabs.notes.text().startswith("120 cases (40 malignant)")
    assert page.view.case_panel.no_images.isVisible()


@pytest.mark.parametrize("source", ["My own features of these lesions", "Predictions of my own model"])
def test_what_the_user_brings_leads_to_the_images(desk, page, run, tmp_path, source):
    lesions, random = list(page.session.project.study.lesions), np.random.default_rng(0)
    if "features" in source:
        frame = pd.DataFrame(random.normal(size=(30, 100))).add_prefix("f").assign(case=lesions)
    else:
        frame = pd.DataFrame(
            {"case": lesions * 5, "run": np.repeat(range(5), 30), "score": random.random(150)}
        )
    frame.to_csv(tmp_path / "mine.csv", index=False)
    page.form.source.setCurrentText(source)
    page.form.table.edit.setText(str(tmp_path / "mine.csv"))
    run("30:20")
    visit_every_tab(desk, page)
    assert page.view.case_panel.viewer.display.view.lesion == page.view.tabs.cases.model.text(0, 0)
    assert "mine.csv" in page.picker.selected.about
    assert not page.stale.isVisible()


def test_the_window_draws_whole_patients(page, run, reference, tmp_path):
    frame = pd.read_csv(reference / "features_small.csv")
    frame.assign(patient=frame["case"].factorize()[0] // 2).to_csv(tmp_path / "pairs.csv", index=False)
    page.form.source.setCurrentIndex(1)
    page.form.table.edit.setText(str(tmp_path / "pairs.csv"))
    run("120:4")
    assert page.result.settings.by_patient is True


@pytest.mark.parametrize(("protocols", "message"), [("6:10", "too few"), ("many", "not cases:iterations")])
def test_what_cannot_be_run_is_explained(page, run, protocols, message):
    run(protocols)
    assert page.problem.isVisible()
    assert message in page.problem.text()
