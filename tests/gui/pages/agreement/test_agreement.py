"""The Agreement page, used by mouse."""

import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtWidgets import QLabel


class User:
    def __init__(self, desk, qtbot, project):
        self._desk, self._qtbot = desk, qtbot
        workspace = desk.open(project)
        self.page = workspace.page("agreement")
        workspace.setCurrentWidget(self.page)

    def run(self, ratings="", truth=""):
        self.page.form.ratings.edit.setText(str(ratings))
        self.page.form.truth.edit.setText(str(truth))
        self.click(self.page.start)
        return self.page.results

    @property
    def titles(self):
        return [self.page.tabs.tabText(place) for place in range(self.page.tabs.count())]

    def tab(self, title):
        self.page.tabs.setCurrentIndex(self.titles.index(title))
        self._desk.settle()
        return self.page.views[title]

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
            k: (x, y) for one in plot.panel.series for k, x, y in zip(one.keys, one.x, one.y, strict=False)
        }
        at = plot.plotItem.vb.mapViewToScene(QPointF(*spots[key]))
        self.click(plot.viewport(), plot.mapFromScene(at))

    @property
    def listed(self):
        return self.page.lesions.listed.selection.cases

    def reads(self, text):
        return any(text in one.text() for one in self.page.findChildren(QLabel) if one.isVisible())


@pytest.fixture
def user(desk, qtbot, small_demo):
    return User(desk, qtbot, small_demo)


def test_cells_and_points_of_the_projects_readings_lead_to_their_lesions(user):
    results, page = user.run(), user.page
    answers, pair = results.answers, results.pairs[1]
    assert page.headline.text().startswith("Simulated data")
    assert page.lesions.case == np.nanargmin(results.lesions)
    assert page.lesions.viewer.display.view.lesion == answers.cases[page.lesions.case]
    user.click(page.lesions.highest)
    assert results.lesions[page.lesions.case] == np.nanmax(results.lesions)

    first, second = answers.descriptors[0].codes[[pair.first, pair.second]]
    assert user.cell(user.tab("κ").map.view, 1, 2) == f"{pair.kappa.questions['shape'].kappa.value:.2f}"
    assert page.pair.currentText() == pair.title
    assert set(user.listed) == set(np.flatnonzero((first != second) & (first >= 0) & (second >= 0)))
    assert int(user.cell(user.tab("Confusion").maps[0].view, 0, 1)) == len(user.listed) > 0
    assert page.lesions.answers.rows[0] == ["Shape", "oval", "oval"]

    moved = int(np.nanargmax(abs(pair.contrasts[False].differences)))
    user.point(user.tab("Probabilities").plot, moved)
    assert page.lesions.viewer.display.view.lesion == answers.cases[moved]
    flips = user.tab("Flips")
    assert int(user.cell(flips.of_pair.view, 0, 2)) == len(user.listed)
    assert user.cell(flips.changes, 1, 0) == answers.cases[page.lesions.case]
    user.cell(user.tab("Retraining").maps[True].view, 0, 3)
    assert user.reads(f"trained on {answers.readings[0]} and tested on {answers.readings[2]}")
    user.point(user.tab("Time").plot, 0)
    assert page.pair.currentIndex() == 0
    user.point(user.tab("ROC").plot, 3)
    assert user.reads("or more")
    assert int(user.cell(user.tab("Cohort").table.view, 0, 3)) == len(user.listed) == answers.malignant.sum()
    assert int(user.cell(user.tab("All readings").unanswered.view, 0, 1)) == len(user.listed)
    assert page.minimumSizeHint().width() <= 1366
    assert page.minimumSizeHint().height() <= 640


def test_tables_with_parts_missing_and_a_faulty_one(user, reference, tmp_path):
    page, ratings = user.page, reference / "ratings_constant.csv"
    user.run(ratings)
    assert user.cell(user.tab("κ").map.view, 0, 3) == "undefined"
    assert user.reads("always gave the same one answer")
    for title in user.titles:
        user.tab(title)
        assert user.reads("needs the pathology") == (title in ("ROC", "Probabilities", "Retraining", "Flips"))

    once = tmp_path / "once.csv"
    lines = (line for line in ratings.read_text().splitlines() if ",r1,2," not in line)
    once.write_text("\n".join(lines).replace("r1", "<b>Ann"))
    user.tab("κ")
    user.run(once, reference / "truth_constant.csv")
    assert page.views["ROC"].isVisible()
    assert user.reads("&lt;b&gt;Ann S1")
    assert user.reads("no images")
    named = [one for one in page.findChildren(QLabel) if "<b>Ann" in one.text()]
    assert {one.textFormat() for one in named} <= {Qt.TextFormat.PlainText}

    once.write_text("case,shape\na,square\n")
    assert user.run(once) is None
    assert user.reads("once.csv, row 2: 'square'")
