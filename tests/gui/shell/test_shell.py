import sys
import threading
from contextlib import closing

import pytest
from PySide6.QtCore import QEvent, QObject, QSize, Qt, QTimer
from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QMessageBox

from sonocadx.engine.cohort.correct import exclude
from sonocadx.engine.cohort.draft import Draft
from sonocadx.engine.core.jobs import Progress
from sonocadx.engine.core.log import log_path
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.records import Pathology
from sonocadx.gui import pages
from sonocadx.gui.core import theme
from sonocadx.gui.shell.app import catch_errors
from sonocadx.gui.shell.reference_dialog import ReferenceDialog

LEFT = Qt.MouseButton.LeftButton


def overview_of(desk, path):
    page = desk.open(path).show_page("overview")
    desk.settle()
    return page


def test_the_overview_leads_to_the_next_step(desk, qtbot, small_demo, cli):
    with closing(Project(small_demo)) as project:
        first = project.study.views[0]
        project.save_views([first._replace(centre=None)])
        project.save_marks({project.study.views[0]: None})
    page = overview_of(desk, small_demo)
    assert page.cards["intake"].state.text().startswith("30 lesions")
    assert page.advice.text() == "Next step. Click the lesion's centre in 1 unmarked view."
    qtbot.mouseClick(page.go, LEFT)
    desk.settle()
    assert desk.window.workspace.current == "annotate"


def test_an_excluded_lesion_is_no_work_left_to_do(desk, small_demo):
    with closing(Project(small_demo)) as project:
        first = project.study.views[0]
        project.save_views([first._replace(centre=None)])
        project.save_marks({project.study.views[0]: None})
        exclude(draft := Draft(project, "poor image"), [first.lesion])
        draft.save()
    home = overview_of(desk, small_demo)
    assert (home.cards["cases"].state.text(), "unmarked" in home.advice.text()) == (
        "1 lesion excluded.",
        False,
    )
    marking = desk.window.workspace.show_page("annotate")
    marking.commands.named["Next unmarked"].trigger()
    desk.settle()
    assert (marking.lesions.model.text(0, 2), marking.message.text()) == (
        "Excluded",
        "No view is left unmarked.",
    )


def test_the_overview_says_which_latest_results_are_stale(desk, small_demo, cli):
    for command in (["repeatability", "--classifiers=lda", "--protocol=30:20"], ["agreement"], ["mrmc"]):
        cli.text(*command, small_demo)
    with closing(Project(small_demo)) as project:
        name, truth = next(iter(project.truth.items()))
        other = Pathology.BENIGN if truth.pathology is Pathology.MALIGNANT else Pathology.MALIGNANT
        project.commit(project.study, {**project.truth, name: truth._replace(pathology=other)})
    cli.text("mrmc", small_demo)
    page = overview_of(desk, small_demo)
    assert [name for name, card in page.cards.items() if "stale" in card.state.text()] == [
        "agreement",
        "analyse",
    ]
    assert page.cards["aided"].state.text() == "2 results stored."


def test_the_overview_leads_to_a_damaged_file_first(desk, small_demo):
    (small_demo / "truth.h5").write_bytes(b"x")
    page = overview_of(desk, small_demo)
    assert "truth.h5" in page.cards["intake"].state.text()
    assert (page.go.text(), desk.window.workspace.damage.text()) == ("Go to History", "1 damaged file")


def test_a_second_window_says_why_it_cannot_save(desk, small_demo):
    with closing(Project(small_demo)):
        desk.open(small_demo)
        assert desk.window.banner.isVisible()
        assert desk.window.banner.text().startswith("Read-only: nothing can be saved, because")


def test_the_theme_and_the_size_are_remembered(desk, small_demo):
    def lightness():
        return desk.window.workspace.currentWidget().palette().color(QPalette.ColorRole.Window).lightness()

    desk.open(small_demo)
    assert lightness() < 60
    desk.window.menus.named["Light theme"].trigger()
    desk.settle()
    assert (desk.window.workspace.current, lightness() > 200) == ("annotate", True)
    desk.window.close_project()
    desk.settle()
    desk.window.resize(700, 600)
    desk.window.close()
    window = type(desk.window)()
    assert (window.size(), window.menus.named["Light theme"].isChecked()) == (QSize(700, 600), True)
    window.close()


def test_switching_theme_keeps_a_form_and_a_result_and_recolours_the_plots(desk, small_demo):
    page = desk.open(small_demo).show_page("aided")
    page.start.click()
    desk.settle()
    desk.settle()
    page.form.threshold.setValue(33)
    result = page.result
    desk.window.menus.named["Light theme"].trigger()
    desk.settle()
    assert desk.window.workspace.currentWidget() is page
    assert (page.result, page.form.threshold.value()) == (result, 33)
    assert page.view.charts[0].plots[0].backgroundBrush().color().name() == theme.THEMES["light"]["BASE"]


def test_a_hidden_page_comes_back_in_the_new_theme_and_the_open_one_keeps_its_focus(desk, small_demo):
    workspace = desk.open(small_demo)
    aided = workspace.show_page("aided")
    aided.start.click()
    desk.settle()
    history = workspace.show_page("history")
    history.search.setFocus()
    history.search.setText("import")
    desk.window.menus.named["Light theme"].trigger()
    desk.settle()
    assert (desk.window.focusWidget(), history.search.text()) == (history.search, "import")
    workspace.go_to("aided")
    desk.settle()
    chart = aided.view.charts[0]
    assert chart.isVisible()
    assert chart.plots[0].backgroundBrush().color().name() == theme.THEMES["light"]["BASE"]
    assert (
        aided.origin.palette().color(QPalette.ColorRole.WindowText).name() == theme.THEMES["light"]["MUTED"]
    )


def test_no_part_of_a_page_flashes_up_as_a_window_of_its_own(desk, small_demo):
    class Watch(QObject):
        def eventFilter(self, watched, event):
            if event.type() == QEvent.Type.Show and watched.isWidgetType() and watched.isWindow():
                flashed.append(type(watched).__name__)
            return False

    workspace, flashed, watch = desk.open(small_demo), [], Watch()
    desk.application.installEventFilter(watch)
    for name in pages.PAGES:
        workspace.page(name)
    desk.application.removeEventFilter(watch)
    assert flashed == []


def test_reading_is_dark_and_the_light_theme_returns_after_it(desk, small_demo):
    def lightness():
        return desk.window.centralWidget().palette().color(QPalette.ColorRole.Window).lightness()

    workspace = desk.open(small_demo)
    desk.window.menus.named["Light theme"].trigger()
    workspace.session.reading_wanted.emit()
    desk.settle()
    assert (desk.window.reader_mode.isVisible(), workspace.isVisible(), lightness() < 60) == (
        True,
        False,
        True,
    )
    desk.window.reader_mode.left.emit()
    desk.settle()
    assert (workspace.currentWidget().isVisible(), lightness() > 200) == (True, True)


def test_the_list_on_the_left_has_five_sections_and_leads_to_each_page(desk, qtbot, small_demo):
    workspace = desk.open(small_demo)
    listed = workspace.navigation.list
    items = [listed.item(row) for row in range(listed.count())]
    assert [item.text() for item in items if not item.flags()] == [
        "Cases",
        "Second opinion",
        "Reader study",
        "Computer models",
        "Publish",
    ]
    place = listed.visualItemRect(workspace.navigation.items["export"]).center()
    qtbot.mouseClick(listed.viewport(), LEFT, pos=place)
    desk.settle()
    assert workspace.current == "export"
    for expected in ("report", "export"):
        qtbot.keyClick(desk.window, Qt.Key.Key_6, Qt.KeyboardModifier.ControlModifier)
        desk.settle()
        assert workspace.current == expected
    desk.window.menus.named["History"].trigger()
    assert (workspace.current, listed.currentRow()) == ("history", -1)


def test_of_two_pages_that_are_still_to_be_imported_the_last_chosen_is_shown(desk, small_demo, monkeypatch):
    workspace = desk.open(small_demo)
    monkeypatch.setattr(pages, "_loaded", {pages.PAGES["overview"].widget})
    workspace.go_to("export")
    workspace.go_to("sites")
    assert workspace.current == "annotate"
    desk.settle()
    assert workspace.current == "sites"
    workspace.go_to("planner")
    workspace.go_to("overview")
    desk.settle()
    assert workspace.current == "overview"


def contrast(first, second):
    """Give the contrast as WCAG defines it."""

    def luminance(colour):
        parts = (int(colour[at : at + 2], 16) / 255 for at in (1, 3, 5))
        linear = (part / 12.92 if part <= 0.04045 else ((part + 0.055) / 1.055) ** 2.4 for part in parts)
        return sum(weight * part for weight, part in zip((0.2126, 0.7152, 0.0722), linear, strict=True))

    darker, lighter = sorted(map(luminance, (first, second)))
    return (lighter + 0.05) / (darker + 0.05)


@pytest.mark.parametrize("colours", theme.THEMES.values(), ids=theme.THEMES)
def test_text_can_be_read_in_either_theme(colours):
    for text in ("TEXT", "MUTED", "BLUE", "ORANGE", "GREEN", "YELLOW", "PINK"):
        for ground in ("WINDOW", "BASE"):
            assert contrast(colours[text], colours[ground]) >= 4.5, (text, ground)
    assert contrast(colours["WARNING"], colours["WARNING_FILL"]) >= 4.5


def test_the_keys_are_listed_and_the_edit_menu_follows_the_page(desk, qtbot, small_demo):
    desk.open(small_demo)
    menus = desk.window.menus
    menus.edit.aboutToShow.emit()
    assert {"Undo", "Redo"} <= {action.text() for action in menus.edit.actions()}
    qtbot.keyClick(desk.window, Qt.Key.Key_F1)
    listed = desk.window.findChild(ReferenceDialog).text.toPlainText()
    assert all(pair in listed for pair in ("Ctrl+Z\nUndo", "Ctrl+1\nHome", "0 or X\ncannot assess"))


def fail():
    raise KeyError("Jane " + "Doe")


def failing_job():
    yield Progress("Working", 0, 0)
    fail()


@pytest.mark.parametrize("where", ["slot", "worker", "thread"])
def test_an_error_reaches_a_dialog_and_the_log_but_no_name_does(desk, qtbot, monkeypatch, where):
    for module in (sys, threading):
        monkeypatch.setattr(module, "excepthook", module.excepthook)
    catch_errors(window := desk.window)
    {
        "slot": lambda: QTimer.singleShot(0, fail),
        "worker": lambda: window.jobs.start(failing_job(), print, window.show_error, owner=window),
        "thread": threading.Thread(target=fail).start,
    }[where]()
    qtbot.waitUntil(lambda: bool(desk.messages()))
    assert "KeyError" in window.findChild(QMessageBox).detailedText()
    assert str(log_path()) in desk.dismiss()
    logged = log_path().read_text()
    assert ("in fail\nKeyError" in logged, "Jane" in logged, window.isVisible()) == (True, False, True)
