"""The Agreement page is used by mouse here."""

import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtWidgets import QLabel


class User:
    def __init__(self, desk, qtbot, project):
        self._desk, self._qtbot = desk, qtbot
        workspace = desk.open(project)
        self.page = workspace.show_page("agreement")
        desk.settle()

    def run(self, ratings="", truth=""):
        self.page.form.ratings.edit.setText(str(ratings))
        self.page.form.truth.edit.setText(str(truth))
        self.click(self.page.start)
        return self.page.view.results

    @property
    def titles(self):
        return [self.page.view.tabs.tabText(place) for place in range(self.page.view.tabs.count())]

    @property
    def offered(self):
        return [title for place, title in enumerate(self.titles) if self.page.view.tabs.isTabVisible(place)]

    def tab(self, title):
        self.page.view.tabs.setCurrentIndex(self.titles.index(title))
        self._desk.settle()
        return self.page.view.views[title]

    def click(self, widget, at=None):
        self._qtbot.mouseClick(widget, Qt.MouseButton.LeftButton, pos=at or widget.rect().center())
        self._desk.settle()

    def cell(self, view, row, column):
        index = view.model().index(row, column)
        self.click(view.viewport(), view.visualRect(index).center())
        return index.data()

    def point(self, chart, key):
        self._desk.settle()
        plot = chart.plots[0]
        spots = {
            k: (x, y)
            for series in plot.panel.series
            for k, x, y in zip(series.keys, series.x, series.y, strict=False)
        }
        at = plot.box.mapViewToScene(QPointF(*spots[key]))
        self.click(plot.viewport(), plot.mapFromScene(at))

    @property
    def listed(self):
        return self.page.view.lesions.listed.selection.cases

    def reads(self, text):
        return any(text in shown.text() for shown in self.page.findChildren(QLabel) if shown.isVisible())


@pytest.fixture
def user(desk, qtbot, small_demo):
    return User(desk, qtbot, small_demo)


def test_cells_and_points_of_the_projects_readings_lead_to_their_lesions(user):
    results, page = user.run(), user.page
    answers, pair = results.answers, results.pairs[1]
    assert page.view.summary.text().startswith("Simulated data")
    assert page.view.lesions.case == np.nanargmin(results.lesions)
    assert page.view.lesions.viewer.display.view.lesion == answers.cases[page.view.lesions.case]
    user.click(page.view.lesions.highest)
    assert results.lesions[page.view.lesions.case] == np.nanmax(results.lesions)

    first, second = answers.descriptors[0].codes[[pair.first, pair.second]]
    assert user.cell(user.tab("Pairs").map.view, 1, 2) == f"{pair.kappa.questions['shape'].kappa.value:.2f}"
    assert page.view.pair.currentText() == pair.title
    assert set(user.listed) == set(np.flatnonzero((first != second) & (first >= 0) & (second >= 0)))
    assert int(user.cell(user.tab("Terms").maps[0].view, 0, 1)) == len(user.listed) > 0
    assert page.view.lesions.answers.rows[0] == ["Shape", "oval", "oval"]

    before, after = (results.diagnoses[at].bayes[False].values for at in (pair.first, pair.second))
    moved = int(np.nanargmax(abs(before - after)))
    user.point(user.tab("Probabilities").plot, moved)
    assert page.view.lesions.viewer.display.view.lesion == answers.cases[moved]
    flips = user.tab("Decisions")
    assert int(user.cell(flips.of_pair.view, 0, 2)) == len(user.listed)
    assert user.cell(flips.changes.view, 1, 0) == answers.cases[page.view.lesions.case]
    user.cell(user.tab("Retraining").maps[True].view, 0, 3)
    assert user.reads(f"trained on {answers.readings[0]} and tested on {answers.readings[2]}")
    user.point(user.tab("Time").plot, 0)
    assert page.view.pair.currentIndex() == 0
    user.point(user.tab("ROC").plot, 3)
    assert user.reads("or more")
    assert int(user.cell(user.tab("Study").cohort.view, 0, 3)) == len(user.listed) == answers.malignant.sum()
    assert int(user.cell(user.tab("Study").unanswered.view, 0, 1)) == len(user.listed)
    assert page.minimumSizeHint().width() <= 1180
    assert page.minimumSizeHint().height() <= 640


def test_tables_with_parts_missing_and_a_faulty_one(user, reference, tmp_path):
    page, ratings = user.page, reference / "ratings_constant.csv"
    user.run(ratings)
    assert user.cell(user.tab("Pairs").map.view, 0, 3) == "undefined"
    assert user.reads("always gave the same one answer")
    assert not {"Probabilities", "Retraining", "Decisions"} & set(user.offered)
    for title in user.offered:
        user.tab(title)
        assert user.reads("needs the pathology") == (title == "ROC")

    once = tmp_path / "once.csv"
    lines = (line for line in ratings.read_text().splitlines() if ",r1,2," not in line)
    once.write_text("\n".join(lines).replace("r1", "<b>Ann"))
    user.tab("Pairs")
    user.run(once, reference / "truth_constant.csv")
    assert page.view.views["ROC"].isVisible()
    assert user.reads("&lt;b&gt;Ann S1")
    assert user.reads("no images")
    named = [shown for shown in page.findChildren(QLabel) if "<b>Ann" in shown.text()]
    assert {shown.textFormat() for shown in named} <= {Qt.TextFormat.PlainText}

    once.write_text("case,shape\na,square\n")
    user.run(once)
    assert user.reads("once.csv, row 2: 'square'")


def test_the_page_reopens_on_its_result_without_computing_and_repeats_it(
    user, desk, qtbot, small_demo, monkeypatch
):
    user.page.form.subgroups.variable.setCurrentText("age")
    overall = user.run().pairs[0].kappa.overall
    with monkeypatch.context() as patch:
        patch.setattr(type(user.page.analysis), "compute", None)
        user.page = desk.restart(small_demo).show_page("agreement")
        desk.settle()
        assert user.page.view.results.pairs[0].kappa.overall[:3] == overall[:3]
        assert user.tab("Subgroups").plot.chart.title == "Results by age"
        user.cell(user.tab("Summary").table.view, 0, 1)
        assert user.reads("Shape differs")
    user.click(user.page.repeat)
    assert user.page.origin.text().endswith("it came out the same.")
