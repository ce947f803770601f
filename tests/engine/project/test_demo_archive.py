"""The demo that is shipped must stay true to the code that opens it."""

from contextlib import closing

import sonocadx
from sonocadx.engine.core.jobs import finish
from sonocadx.engine.project.demo_archive import unpack_demo
from sonocadx.engine.project.opening import open_demo
from sonocadx.imaging.geometry import dice
from sonocadx.imaging.segmentation.learned import outline_lesion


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
    cli.text("runs", path, "--repeat", runs[-1]["id"])


def test_a_cancelled_demo_leaves_nothing(tmp_path):
    unpacking = unpack_demo(tmp_path / "Demo.sonocadx")
    next(unpacking)
    unpacking.close()
    assert list(tmp_path.iterdir()) == []
