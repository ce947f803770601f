from contextlib import closing

import numpy as np
import pytest
from PySide6.QtCore import Qt
from sklearn.metrics import roc_auc_score

from sonocadx.engine.observer.aided_readings import aided_readings
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.records import Pathology

LEFT = Qt.MouseButton.LeftButton


def test_a_projects_aided_readings_are_compared_with_the_unaided(cli, small_demo):
    with closing(Project(small_demo)) as project:
        readings = aided_readings(project).readings
        cancer = np.array(
            [project.truth[reading.lesion].pathology is Pathology.MALIGNANT for reading in readings]
        )
    who = np.array([reading.reader for reading in readings])
    before, after = np.array(
        [(reading.unaided_likelihood, reading.aided_likelihood) for reading in readings]
    ).T
    gains = [
        roc_auc_score(cancer[who == reader], after[who == reader])
        - roc_auc_score(cancer[who == reader], before[who == reader])
        for reader in set(who)
    ]
    found = cli.json("mrmc", small_demo, "--threshold", 40)
    assert found["difference"]["value"] == pytest.approx(np.mean(gains))
    was_right, is_right = (before >= 40) == cancer, (after >= 40) == cancer
    counted = found["decisions"]["better"], found["decisions"]["worse"]
    assert counted == ((is_right & ~was_right).sum(), (was_right & ~is_right).sum())
    assert found["simulated"]
    assert "aided sessions: aided-1" in cli.refusal("mrmc", small_demo, "--session", 2)


def test_the_page_runs_keeps_repeats_and_goes_stale(desk, qtbot, small_demo):
    page = desk.open(small_demo).show_page("aided")
    qtbot.mouseClick(page.start, LEFT)
    desk.settle()
    summary = page.view.summary.text()
    assert summary.startswith("Simulated data. Over 5 readers")

    workspace = desk.restart(small_demo)
    page = workspace.show_page("aided")
    desk.settle()
    assert (page.view.summary.text(), page.stale.isVisible(), len(page.view.tables)) == (summary, False, 3)
    qtbot.mouseClick(page.repeat, LEFT)
    desk.settle()
    assert page.origin.text().endswith("it came out the same.")

    agreement = workspace.show_page("agreement")
    qtbot.mouseClick(agreement.start, LEFT)
    desk.settle()
    workspace.show_page("overview")
    project = workspace.session.project
    name = next(iter(project.truth))
    project.commit(
        project.study, {**project.truth, name: project.truth[name]._replace(pathology=Pathology.UNKNOWN)}
    )
    for stale in ("aided", "agreement"):
        page = workspace.show_page(stale)
        desk.settle()
        assert page.stale.isVisible()
        assert f"the pathology of 1 lesion ({name}) changed" in page.stale.text()
