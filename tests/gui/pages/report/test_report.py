"""The Report page previews and writes what was chosen, and what the window shows can be copied or saved."""

import numpy as np
import openpyxl
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QFileDialog, QLabel
from support.documents import csv_rows, table_file

from sonocadx.engine.core.jobs import Progress
from sonocadx.engine.render.chart import Chart, Kind, Panel, Series
from sonocadx.engine.render.table import TextTable
from sonocadx.gui.core.controls import column, panel
from sonocadx.gui.core.turns import drawing
from sonocadx.gui.plots.chart import ChartView
from sonocadx.gui.widgets.sharing import mark
from sonocadx.gui.widgets.text_table import TextTableView

LEFT = Qt.MouseButton.LeftButton


def previewed(page, qtbot):
    qtbot.waitUntil(lambda: not drawing(), timeout=60_000)
    return " ".join(text.text() for text in page.preview.widget().findChildren(QLabel))


def test_the_ticked_results_are_previewed_and_written_as_the_json_has_them(
    desk, qtbot, cli, small_demo, monkeypatch
):
    short = "--classifiers=lda", "--protocol=30:60"
    (protocol,) = cli.json("repeatability", small_demo, *short, "--seed=71")["protocols"]
    cli.text("repeatability", small_demo, *short, "--seed=72")
    auc = protocol["classifiers"]["lda"]["auc"]
    page = desk.open(small_demo).show_page("report")
    desk.settle()
    first, second = map(page.results.item, range(page.results.count()))
    assert (first.checkState(), second.checkState()) == (Qt.CheckState.Unchecked, Qt.CheckState.Checked)
    assert "with seed 72" in previewed(page, qtbot)
    for item in (first, second):
        page.results.setCurrentItem(item)
        qtbot.keyClick(page.results, Qt.Key.Key_Space)
    desk.settle()
    text = previewed(page, qtbot)
    assert "with seed 71" in text
    assert "with seed 72" not in text
    assert "{value:.3f} ({low:.3f} to {high:.3f})".format(**auc) in text
    assert len(page.preview.findChildren(ChartView)) == 2

    for name, box in page.formats.items():
        box.setChecked(name == "csv")
    qtbot.mouseClick(page.start, LEFT)
    desk.settle()
    folder, opened = small_demo.with_name("Small report"), []
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: not opened.append(url.toLocalFile()))
    assert [name for name, opener in page.opens.items() if opener.isVisible()] == [""]
    qtbot.mouseClick(page.opens[""], LEFT)
    assert opened == [folder.resolve().as_posix()]
    assert page.out.edit.placeholderText().endswith("Small report 2")
    header, row = csv_rows(table_file(folder, "area-under-the-roc-curve"))
    place = header.index(".632+ AUC")
    assert list(map(float, row[place : place + 3])) == [auc["value"], auc["low"], auc["high"]]
    assert (len(page.written.results), len(page.written.listed)) == (1, 1)


def test_a_preview_that_gave_way_to_another_job_comes_back(desk, qtbot, small_demo):
    def other_job():
        yield Progress("Something else", 0, 0)

    workspace = desk.open(small_demo)
    page = workspace.show_page("report")
    workspace.session.jobs.start(other_job(), lambda _: None, workspace.session.fail, owner=page)
    desk.settle()
    assert "30 simulated cases" in previewed(page, qtbot)


def test_a_report_that_cannot_be_written_says_why(desk, qtbot, small_demo):
    page = desk.open(small_demo).show_page("report")
    page.out.edit.setText(str(small_demo.parent))
    qtbot.mouseClick(page.start, LEFT)
    desk.settle()
    assert "already holds files" in page.problem.text()
    assert not any(opener.isVisible() for opener in page.opens.values())


@pytest.fixture
def shown(qtbot):
    table, chart = TextTableView(), ChartView()
    qtbot.addWidget(holder := panel(column(table, chart)))
    mark(holder, simulated=True, stale=True)
    table.draw(TextTable("Areas", ["Case", "AUC"], [["=1+1", "-0.50"], ["κ", "-0.1 (-0.2 to 0.3)"]]))
    every = [Series(kind, [0, 1], [1, np.nan], f"<{kind}>", low=[0, 0], high=[2, np.nan]) for kind in Kind]
    chart.draw(Chart("Kinds", "", [Panel("$a^$", "x", "y", every + [Series(kind) for kind in Kind])]))
    holder.show()
    holder.activateWindow()
    qtbot.waitUntil(holder.isActiveWindow)
    yield table, chart
    holder.close()


def save_as(qtbot, owner, sharing, path):
    owner.actions()[-1].trigger()
    dialog = next(dialog for dialog in owner.findChildren(QFileDialog) if dialog.isVisible())
    dialog.setDirectory(str(path.parent))
    dialog.focusWidget().setText(path.name)
    dialog.accept()
    qtbot.waitUntil(lambda: path.exists() and not sharing.lane.waiting, timeout=120_000)


def test_a_table_is_copied_and_saved_with_its_marks(shown, qtbot, qapp, tmp_path):
    table, _ = shown
    table.view.setFocus()
    qtbot.keyClick(table.view, Qt.Key.Key_C, Qt.KeyboardModifier.ControlModifier)
    assert qapp.clipboard().text().splitlines() == [
        "Case\tAUC\tMark",
        "'=1+1\t-0.50\tSimulated data · Stale",
        "κ\t−0.1 (−0.2 to 0.3)\tSimulated data · Stale",
    ]
    save_as(qtbot, table.view, table.sharing, tmp_path / "t.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "t.xlsx").active
    assert [cell.value for cell in sheet["A"][:4]] == ["Areas", "Simulated data · Stale", "Case", "=1+1"]
    assert (sheet["A4"].data_type, sheet["B4"].value, sheet["B4"].number_format) == ("s", -0.5, "0.00")
    tip = Qt.ItemDataRole.ToolTipRole
    assert "ROC" in table.model.headerData(1, Qt.Orientation.Horizontal, tip)
    assert "chance" in table.model.index(1, 0).data(tip)


def test_a_figure_of_every_kind_is_copied_and_saved_with_its_marks(shown, qtbot, qapp, tmp_path):
    _, chart = shown
    chart.setFocus()
    qtbot.keyClick(chart, Qt.Key.Key_C, Qt.KeyboardModifier.ControlModifier)
    assert qapp.clipboard().pixmap().size() == chart.size()
    save_as(qtbot, chart, chart.sharing, tmp_path / "f.svg")
    assert "SIMULATED DATA · STALE" in (tmp_path / "f.svg").read_text("utf-8")


def test_a_long_table_scrolls(qtbot):
    qtbot.addWidget(table := TextTableView())
    table.draw(TextTable("", ["Case"], [[f"case {at}"] for at in range(12_500)]))
    assert table.view.height() < 600
    assert table.view.columnWidth(0) > table.fontMetrics().horizontalAdvance("case 12499")
