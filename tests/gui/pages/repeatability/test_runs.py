"""These tests cover the page's other models, and runs that go stale, are repeated or are resumed."""

import socket
import time
from dataclasses import replace

import pytest
from PySide6.QtCore import Qt

from sonocadx.engine.core import cluster
from sonocadx.engine.repeatability import batches

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def page(desk, small_demo):
    page = desk.open(small_demo).show_page("analyse")
    page.form.classifiers["bnn"].click()
    return page


def run(desk, page, protocols="30:20", wait=True):
    page.form.protocols.setText(protocols)
    page.start.click()
    if wait:
        desk.settle()


def test_five_classifiers_fill_every_tab_and_fit_the_screen(desk, page, cli, small_demo):
    for name in ("bnn", "logistic", "svm", "forest"):
        page.form.classifiers[name].click()
    page.form.inputs["age"].click()
    page.form.select.setValue(3)
    run(desk, page, "30:4")
    for tab in range(page.view.tabs.count()):
        page.view.tabs.setCurrentIndex(tab)
        desk.settle()
        assert desk.window.minimumSizeHint().width() <= 1366
        assert desk.window.minimumSizeHint().height() <= 700
    assert page.view.classifier.itemText(4) == "Random forest"
    assert page.view.results.run.table.names[-1] == "age"
    assert "outlines: " in page.view.tabs.notes.text()
    flags = "--classifiers=lda,bnn,logistic,svm,forest", "--inputs=image,age", "--select=3", "--jobs=1"
    printed = " ".join(
        cli.text("repeatability", small_demo, "--protocol=30:4", "--by-patient", *flags).split()
    )
    assert len(rows := page.view.tabs.main.tables[1].model.rows) == 5
    assert all(" ".join(row) in printed for row in rows)


def test_a_stale_run_says_what_changed_and_still_repeats(desk, page, qtbot, monkeypatch):
    assert not page.repeat.isEnabled()
    run(desk, page)
    workspace = desk.window.workspace
    view = workspace.session.project.study.views_of[lesion := page.view.results.run.table.cases[0]][0]
    for stale in (False, True):
        workspace.show_page("overview")
        if stale:
            workspace.session.annotator.remove(view)
        workspace.show_page("analyse")
        desk.settle()
        assert page.stale.isVisible() is stale
    assert lesion in page.stale.text()
    qtbot.mouseClick(page.repeat, LEFT)
    desk.settle()
    assert "came out the same" in page.origin.text()
    project = workspace.session.project
    stored = project.load_run(page.picker.selected.id)
    monkeypatch.setattr(
        project, "load_run", lambda _: replace(stored, settings=replace(stored.settings, seed=9))
    )
    qtbot.mouseClick(page.repeat, LEFT)
    desk.settle()
    assert "came out differently" in page.problem.text()


@pytest.fixture
def interrupted(desk, page, qtbot, small_demo, monkeypatch):
    """Give the page, after a run was cancelled with one batch done and the window was opened again."""
    advance = batches.Passes.advance

    def stalled(self):
        for progress in advance(self):
            while progress.done:
                time.sleep(0.02)
                yield progress

    kernels = desk.window.workspace.session.kernels
    kernels.start()
    qtbot.waitUntil(kernels.ready.is_set, timeout=240_000)  # Warming up runs a study too.
    with monkeypatch.context() as patch:
        patch.setattr(batches.Passes, "advance", stalled)
        page.form.classifiers["bnn"].click()
        run(desk, page, "30:400", wait=False)
        qtbot.waitUntil(lambda: page.view.results is not None, timeout=240_000)
        qtbot.mouseClick(desk.window.job_bar.cancel, LEFT)
        desk.settle()
    assert page.offer.isVisible()
    page = desk.restart(small_demo).show_page("analyse")
    desk.settle()
    return page


def test_an_interrupted_run_is_offered_and_ends_as_if_unbroken(desk, interrupted, qtbot, cli, small_demo):
    page = interrupted
    assert "of 400 iterations" in page.offer.text.text()
    qtbot.mouseClick(page.offer.resume, LEFT)
    desk.settle()
    assert (page.offer.isVisible(), len(page.picker.results)) == (False, 1)
    assert any("resumed" in note for note in page.view.results.run.info.notes)
    unbroken = cli.json("repeatability", small_demo, "--protocol=30:400", "--by-patient")["protocols"][0][
        "classifiers"
    ]
    assert page.view.results.protocols[0].classifiers["bnn"].mean_sigma == unbroken["bnn"]["mean_sigma"]


def test_an_interrupted_run_can_be_discarded(desk, interrupted, qtbot, small_demo):
    qtbot.mouseClick(interrupted.offer.discard, LEFT)
    desk.settle()
    assert not interrupted.offer.isVisible()
    assert not list(small_demo.glob("checkpoints/*"))


def test_a_run_that_kept_no_outputs_reopens_and_recounts(desk, page, monkeypatch):
    monkeypatch.setattr(batches, "KEPT_OUTPUTS", 0)
    run(desk, page, "30:60")
    page.open_result(page.result.id)
    page.view.tabs.setCurrentIndex(1)
    desk.settle()
    assert page.view.results.run.tallies
    before = page.view.results.main.classifiers["lda"].crossing
    page.view.tabs.threshold.automatic.click()
    page.view.tabs.threshold.spin.setValue(99.99)
    desk.settle()
    after = page.view.results.main.classifiers["lda"].crossing
    assert 0 <= after.sum() != before.sum() > 0


def test_the_cluster_is_remembered_shown_and_used(desk, page, small_demo, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as closed:
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
    monkeypatch.setattr(cluster, "CONNECTING_S", 0.3)
    page.form.more.opener.click()
    page.form.address.setText(address)
    page.form.more.reject()
    page = desk.restart(small_demo).show_page("analyse")
    assert page.form.more.changes.text() == f"Cluster: {address}"
    run(desk, page)
    assert f"{address} cannot be reached" in page.problem.text()
    assert len(page.picker.results) == 0
