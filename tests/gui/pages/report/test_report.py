"""The Report page, and copying or saving what the window shows."""

import numpy as np
import openpyxl
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QFileDialog
from support.documents import csv_rows, plain, table_file

from sonocadx.engine.core.jobs import finish
from sonocadx.engine.render.chart import Chart, Kind, Panel, Series
from sonocadx.engine.render.table import TextTable
from sonocadx.engine.report.collect import gather
from sonocadx.engine.report.compose import compose
from sonocadx.gui.core.controls import column, panel
from sonocadx.gui.core.turns import drawing
from sonocadx.gui.plots.chart import ChartView
from sonocadx.gui.widgets.sharing import mark
from sonocadx.gui.widgets.text_table import TextTableView

LEFT = Qt.MouseButton.LeftButton


def test_the_window_the_json_and_the_report_agree(desk, qtbot, cli, small_demo, monkeypatch):
    (protocol,) = cli.json("repeatability", small_demo, "--protocol=30:60")["protocols"]
    agreement = cli.json("agreement", small_demo)
    workspace = desk.open(small_demo)
    page = workspace.show_page("report")
    for name, box in page.formats.items():
        box.setChecked(name == "csv")
    qtbot.mouseClick(page.start, LEFT)
    desk.settle()
    folder, opened = small_demo.with_name("Small report"), []
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: not opened.append(url.toLocalFile()))
    assert [name for name, one in page.opens.items() if one.isVisible()] == [""]
    qtbot.mouseClick(page.opens[""], LEFT)
    assert opened == [folder.resolve().as_posix()]
    assert page.out.edit.placeholderText().endswith("Small report 2")

    def reported(words):
        return [row[:-1] for row in plain(csv_rows(table_file(folder, words))[1:])]

    def as_text(estimate, digits):
        return "{} ({} to {})".format(*(f"{estimate[key]:z.{digits}f}" for key in ("value", "low", "high")))

    analyse = workspace.show_page("analyse")
    desk.settle()
    analyse.runs.setCurrentRow(0)
    desk.settle()
    assert plain(analyse.tabs.tables["3"].model.rows) == reported("632")
    assert reported("632")[0][2:4] == [as_text(one["auc"], 3) for one in protocol["classifiers"].values()]

    analyse.tabs.setCurrentIndex(3)
    qtbot.waitUntil(lambda: not drawing())
    figures = compose(finish(gather(workspace.session.project, None, 1))).figures
    chart = next(one.content for one in figures if one.content.title == "Repeatability profile")
    lda, place = protocol["classifiers"]["lda"], [one.label for one in chart.panels[0].series].index("Benign")
    dots = chart.panels[0].series[place]
    expected = [
        (lda["cases"][at]["mean"], lda["cases"][at]["sigma"] / lda["output_range"]) for at in dots.keys
    ]
    on_screen = analyse.tabs.profile.plots[0].plotItem.items[place].getData()
    for found in ((dots.x, dots.y), on_screen):
        np.testing.assert_allclose(np.transpose(found), expected)

    observers = workspace.show_page("agreement")
    desk.settle()
    qtbot.mouseClick(observers.start, LEFT)
    desk.settle()
    observers.tabs.setCurrentIndex(2)
    assert plain(observers.views["Time"].table.model.rows) == reported("overall-kappa")
    in_json = [as_text(pair["kappa"]["overall"], 2) for pair in agreement["pairs"]]
    assert [row[3] for row in reported("overall-kappa")] == in_json


def test_a_report_that_cannot_be_written_says_why(desk, qtbot, small_demo):
    page = desk.open(small_demo).show_page("report")
    page.out.edit.setText(str(small_demo.parent))
    qtbot.mouseClick(page.start, LEFT)
    desk.settle()
    assert "already holds files" in page.problem.text()
    assert not any(one.isVisible() for one in page.opens.values())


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
    dialog = next(one for one in owner.findChildren(QFileDialog) if one.isVisible())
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
