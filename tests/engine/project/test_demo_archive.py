"""The demo that is shipped must stay true to the code that opens it."""

from contextlib import closing

import pytest

import sonocadx
from sonocadx.engine.core.jobs import finish
from sonocadx.engine.project.demo_archive import unpack_demo
from sonocadx.engine.project.opening import open_demo
from sonocadx.imaging.geometry import dice
from sonocadx.imaging.segmentation.learned import outline_lesion


def figures(run, classifier):
    found = [protocol["classifiers"][classifier] for protocol in run["protocols"]]
    return [number for one in found for number in (one["auc"]["value"], one["test_auc"], one["mean_sigma"])]


def test_it_unpacks_whole_and_simulated_with_current_results_that_repeat(cli, tmp_path):
    path = tmp_path / "Demo.sonocadx"
    with closing(finish(open_demo(path))) as project:
        assert project.study.simulated
        view = project.study.views[0]
        fresh = outline_lesion(project.scan(view), project.mark(view).centre).mask
    assert dice(sonocadx.open_project(path).outline(view.lesion), fresh) > 0.99
    assert cli.json("check", path)["ok"]
    runs = cli.json("runs", path)["results"]
    assert len(runs) == 7
    assert not any(run["stale"] for run in runs)
    ids = {run["kind"]: run["id"] for run in runs}
    assert cli.json("runs", path, "--repeat", ids["plan"])["same"]
    shipped = cli.json("runs", path, "--show", ids["repeatability"])
    again = cli.json("repeatability", path, "--protocol=120:500", "--protocol=60:500", "--by-patient")
    # The demo was made on another processor, whose rounding leads some of the network's fits elsewhere.
    for name, tolerance in (("lda", 1e-9), ("bnn", 0.002)):
        assert figures(again, name) == pytest.approx(figures(shipped, name), abs=tolerance)


def test_a_cancelled_demo_leaves_nothing(tmp_path):
    unpacking = unpack_demo(tmp_path / "Demo.sonocadx")
    next(unpacking)
    unpacking.close()
    assert list(tmp_path.iterdir()) == []
