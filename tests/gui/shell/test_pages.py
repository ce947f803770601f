import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QAccessible
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSlider,
    QAbstractSpinBox,
    QComboBox,
    QLabel,
    QLineEdit,
    QPlainTextEdit,
    QWidget,
)

from sonocadx.engine.render.table import TextTable
from sonocadx.gui.analysis.finding import Finding
from sonocadx.gui.analysis.invitation import Invitation
from sonocadx.gui.pages import PAGES
from sonocadx.gui.widgets.text_table import TextTableView

INPUTS = (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSlider,
    QAbstractSpinBox,
    QComboBox,
    QLineEdit,
    QPlainTextEdit,
)


def inputs_of(page):
    return [
        widget
        for widget in page.findChildren(QWidget)
        if isinstance(widget, INPUTS)
        and widget.isVisible()
        and widget.focusPolicy() != Qt.FocusPolicy.NoFocus
        and not widget.focusProxy()
    ]


def is_named(field):
    """A widget is named by itself or by a label. A combo box's value, which Qt gives as its name, is none."""
    spoken = QAccessible.queryAccessibleInterface(field)
    if isinstance(field, QComboBox):
        return bool(field.accessibleName() or spoken.relations(QAccessible.RelationFlag.Label))
    return bool(spoken.text(QAccessible.Text.Name))


def test_every_page_fits_a_small_screen_and_names_its_inputs(desk, small_demo):
    workspace = desk.open(small_demo)
    too_large, nameless = {}, []
    for name in PAGES:
        page = workspace.show_page(name)
        desk.settle()
        least = page.minimumSizeHint().expandedTo(page.minimumSize())
        if least.width() > 1180 or least.height() > 700:
            too_large[name] = least
        inputs = inputs_of(page)
        assert inputs, name
        nameless += [(name, widget, widget.parent()) for widget in inputs if not is_named(widget)]
    assert (too_large, nameless) == ({}, [])


def test_an_empty_project_says_what_each_analysis_lacks(desk, tmp_path):
    desk.window.new_project(tmp_path / "Empty.sonocadx")
    desk.settle()
    workspace = desk.window.workspace
    lacks = dict.fromkeys(("analyse", "planner", "variability"), "no cases to analyse")
    for name, words in (
        lacks | {"agreement": "no lesion has been read", "aided": "no aided reading"}
    ).items():
        page = workspace.show_page(name)
        page.start.click()
        desk.settle()
        assert words in page.problem.text()
        to_import = page.findChild(Invitation).to_import
        assert to_import.isVisible()
        to_import.click()
        desk.settle()
        assert workspace.current == "intake"
    assert workspace.show_page("export").to_import.isVisible()


@pytest.mark.parametrize(
    ("lead", "rest"),
    [
        ("The AUC is 0.85 (0.8 to 0.9).", "It fell. Then it rose."),
        ("Dr. Ames and B. Bell agree.", "So does the computer."),
        ("To reach the target:\nLDA: 249 lesions.", "Network: undefined."),
        ("There is one sentence.", ""),
    ],
)
def test_a_findings_first_sentence_leads(qtbot, lead, rest):
    qtbot.addWidget(finding := Finding())
    finding.state(f"{lead} {rest}".strip(), simulated=True)
    assert (finding.lead.text(), finding.rest.text()) == (f"Simulated data. {lead}", rest)


def test_a_wide_table_scrolls_by_itself_and_shows_its_last_row(qtbot):
    qtbot.addWidget(table := TextTableView())
    table.draw(TextTable("Wide", ["A heading that goes on " * 3] * 6, [["1"] * 6] * 3))
    table.resize(400, 300)
    table.show()
    qtbot.waitUntil(table.view.horizontalScrollBar().isVisible)
    assert table.width() == 400
    assert table.view.viewport().height() >= table.view.verticalHeader().length()


def test_a_statistic_is_explained_on_its_title_and_its_cells(qtbot):
    qtbot.addWidget(table := TextTableView())
    table.draw(TextTable("Area under the ROC curve", ["Reading", "PABAK"], [["A", "0.9"]]))
    (title,) = (label for label in table.findChildren(QLabel) if label.text())
    assert "a cancer scores higher" in title.toolTip()
    named, figure = (table.model.index(0, at).data(Qt.ItemDataRole.ToolTipRole) for at in range(2))
    assert named is None
    assert "equally common" in figure
