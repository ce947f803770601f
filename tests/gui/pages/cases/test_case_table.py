"""A user looks a cohort over and curates it in the window."""

import shutil
from contextlib import closing

import pytest
from PIL import Image
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QDialog
from support.curated import make_curated
from support.shapes import write

from sonocadx.engine.outlining.editor import Annotator
from sonocadx.engine.storage.project import Project


@pytest.fixture(scope="module")
def _curated(tmp_path_factory):
    return make_curated(tmp_path_factory.mktemp("curated"))


@pytest.fixture
def path(_curated, tmp_path):
    return shutil.copytree(_curated, tmp_path / _curated.name)


def open_page(desk, path):
    page = desk.open(path).show_page("cases")
    desk.settle()
    return page


def listed(tab):
    return "".join(row.case for row in tab.table.model.rows)


def click_row(qtbot, desk, tab, row, modifier=Qt.KeyboardModifier.NoModifier):
    view = tab.table.view
    place = view.visualRect(view.model().index(row, 1)).center()
    qtbot.mouseClick(view.viewport(), Qt.MouseButton.LeftButton, modifier, place)
    desk.settle()


def dialog_of(desk):
    desk.settle()
    (dialog,) = (dialog for dialog in desk.window.findChildren(QDialog) if dialog.isVisible())
    return dialog


def agree(desk, dialog):
    """Press the button, and again if that brought up a warning."""
    closed = []
    dialog.finished.connect(closed.append)
    for _ in range(2):
        if not closed:
            dialog.agree.click()
            desk.settle()
    assert closed, dialog.problem.text()


def test_the_table_is_sorted_searched_and_filtered(qtbot, desk, path):
    tab = open_page(desk, path).lesions
    table, header = tab.table, tab.table.view.horizontalHeader()
    place = QPoint(header.sectionViewportPosition(list(table.model.header).index("Age")) + 12, 8)
    for order in ("ABCD", "DCBA"):
        qtbot.mouseClick(header.viewport(), Qt.MouseButton.LeftButton, pos=place)
        desk.settle()
        assert listed(tab) == order
    assert [row.case for row in table.chosen] == ["A"]
    qtbot.keyClicks(table.search, "benign")
    qtbot.keyClicks(table.where, "age>=52")
    qtbot.keyClick(table.where, Qt.Key.Key_Return)
    desk.settle()
    assert (listed(tab), table.count.text(), tab.panel.title.text()) == ("DC", "2 of 4", "Lesion D")
    qtbot.keyClicks(table.where, "x")
    qtbot.keyClick(table.where, Qt.Key.Key_Return)
    desk.settle()
    assert "'52x' is not a number" in table.problem.text()
    assert (listed(tab), tab.exclude.isEnabled()) == ("", False)


def test_several_lesions_are_excluded_after_a_warning_and_that_is_undone(qtbot, desk, path):
    page = open_page(desk, path)
    tab, project = page.lesions, desk.window.workspace.session.project
    click_row(qtbot, desk, tab, 2, Qt.KeyboardModifier.ControlModifier)
    tab.exclude.click()
    dialog = dialog_of(desk)
    qtbot.keyClicks(dialog.fields["Reason"], "<b>implant")
    dialog.agree.click()
    desk.settle()
    assert "2 answers for A, C will be kept but no longer analysed" in dialog.notes.text()
    assert not project.study.excluded
    agree(desk, dialog)
    assert page.totals.text() == "2 lesions (1 benign, 1 malignant), and 2 excluded."
    assert [row.state for row in tab.table.chosen] == ["Excluded: <b>implant"] * 2
    desk.window.activateWindow()
    qtbot.waitUntil(desk.window.isActiveWindow)
    qtbot.keyClick(tab.table.view, Qt.Key.Key_Z, Qt.KeyboardModifier.ControlModifier)
    agree(desk, dialog_of(desk))
    assert not project.study.excluded


def test_a_lesion_is_corrected_split_and_loses_an_image(qtbot, desk, path):
    page = open_page(desk, path)
    tab, project = page.lesions, desk.window.workspace.session.project
    tab.correct.click()
    dialog = dialog_of(desk)
    dialog.fields["Age"].setText("old")
    dialog.agree.click()
    desk.settle()
    assert "'old' is not a number of years" in dialog.problem.text()
    dialog.fields["Age"].setText("44")
    dialog.fields["Pathology"].setCurrentText("malignant")
    dialog.fields["Site"].setText("North")
    agree(desk, dialog)
    assert (project.truth["A"][:2], project.study.lesions["A"].variables) == (
        ("malignant", 44),
        {"site": "North"},
    )
    tab.panel.strip.setCurrentRow(1)
    tab.panel.split.click()
    agree(desk, dialog_of(desk))
    assert listed(tab) == "ABCDA-2"
    click_row(qtbot, desk, tab, 4)
    (view,) = project.study.views_of["A-2"]
    tab.panel.remove.click()
    dialog = dialog_of(desk)
    assert "cannot be undone" in dialog.notes.text()
    dialog.agree.click()
    assert dialog.problem.text() == "Fill in the reason first."
    dialog.fields["Reason"].setText("wrong patient")
    agree(desk, dialog)
    assert (listed(tab), tab.undo.isEnabled(), project.damaged) == ("ABCD", False, {})
    assert not list(path.rglob(f"*{view.image}*"))
    page.tabs.setCurrentWidget(page.cohort)
    desk.settle()
    assert page.cohort.table.model.header == ["", "All", "North", "Site not known"]


def test_the_other_pages_follow_a_renaming_and_a_removal_of_the_lesion_that_they_show(desk, path):
    tab = open_page(desk, path).lesions
    tab.panel.rename.click()
    dialog = dialog_of(desk)
    dialog.fields["New name"].setText("Z")
    agree(desk, dialog)
    assert tab.panel.title.text() == "Lesion Z"
    tab.panel.mark.click()
    desk.settle()
    workspace = desk.window.workspace
    assert workspace.page("annotate").viewer.display.view.lesion == "Z"
    workspace.show_page("cases")
    desk.settle()
    tab.panel.strip.selectAll()
    tab.panel.remove.click()
    dialog = dialog_of(desk)
    dialog.fields["Reason"].setText("wrong patient")
    agree(desk, dialog)
    page = workspace.show_page("annotate")
    desk.settle()
    assert (page.viewer.display.view.lesion, workspace.session.project.damaged) == ("B", {})


def test_a_near_copy_with_the_opposite_label_is_shown_and_merged(desk, small_demo, tmp_path, cli):
    with closing(Project(small_demo)) as project:
        view = next(view for view in project.study.views if project.truth[view.lesion].pathology == "benign")
        (tmp_path / "in").mkdir()
        Image.fromarray(project.scan(view).pixels[9:-5, 12:]).save(tmp_path / "in" / "copy.png")
    cli.text(
        "import",
        small_demo,
        tmp_path / "in",
        "--table",
        write(tmp_path / "t.csv", "case,label\ncopy,malignant"),
    )
    page = open_page(desk, small_demo)
    page.tabs.setCurrentWidget(tab := page.copies)
    tab.start.click()
    desk.settle()
    assert "1 with opposite pathology" in tab.finding.text()
    assert [viewer.display.view.lesion for viewer in tab.viewers] == [view.lesion, "copy"]
    tab.merge.click()
    dialog = dialog_of(desk)
    dialog.fields["Pathology"].setCurrentText("benign")
    agree(desk, dialog)
    assert tab.finding.text() == "Every pair is settled."
    assert "copy" not in desk.window.workspace.session.project.study.lesions


def test_another_project_is_taken_in(desk, path, small_demo):
    page = open_page(desk, path)
    page.take_in.click()
    dialog = dialog_of(desk)
    dialog.other.edit.setText(str(small_demo))
    dialog.site.setText("South")
    dialog.accept()
    desk.settle()
    assert desk.dismiss().startswith("Took in 30 lesions as the site South")
    assert page.lesions.table.count.text() == "34 of 34"


def test_an_outline_that_was_removed_is_restored_from_the_history(desk, path):
    with closing(Project(path)) as project:
        view, imported = project.study.views[0], project.mark(project.study.views[0])
        Annotator(project).remove(view)
    page = desk.open(path).show_page("history")
    desk.settle()
    page.view.selectRow(0)
    page.earlier.click()
    dialog = dialog_of(desk)
    assert dialog.list.item(0).text().startswith("Imported outline")
    dialog.restore.click()
    desk.settle()
    assert imported.same_outline(desk.window.workspace.session.project.mark(view))
