"""No outline is lost by being replaced, and the imported ones are used or compared all at once."""

from contextlib import closing

import numpy as np
import pytest
from support.shapes import CENTRE, ellipse, save_mask, save_scan, write

import sonocadx
from sonocadx.engine.outlining.editor import Annotator, Stroke
from sonocadx.engine.storage.project import Project
from sonocadx.imaging.geometry import Point

SQUARE = np.array([(39.5, 54.5), (39.5, 84.5), (59.5, 84.5), (59.5, 54.5)])


@pytest.fixture
def path(cli, tmp_path):
    """The lesions a, b and c have masks, and a is traced by hand as a rectangle of 600 pixels."""
    for seed, name in enumerate("abc"):
        save_scan(tmp_path / "in" / f"{name}.png", seed)
        save_mask(tmp_path / "in" / f"{name}_mask.png")
    table = write(tmp_path / "t.csv", "case,label\na,benign\nb,malignant\nc,benign")
    cli.text("import", tmp_path / "S.sonocadx", tmp_path / "in", "--table", table)
    with closing(Project(tmp_path / "S.sonocadx")) as project:
        Annotator(project).draw(project.study.views[0], SQUARE, Stroke.REPLACE)
    cli.text("features", project.path, "--method", "horsch")
    return project.path


def test_a_traced_outline_comes_back_after_a_stray_click_and_closing(cli, path):
    study = sonocadx.open_project(path)
    with closing(Project(path)) as project:
        Annotator(project).click(project.study.views[0], Point(*CENTRE))
    assert study.outline("a").sum() != 600
    assert "Restored: Traced" in cli.text("outlines", path, "--earlier", "a", "--restore", 1)
    assert study.outline("a").sum() == 600
    assert study.earlier_outlines("a")["method"].tolist() == ["horsch"]
    assert "It has 1" in cli.refusal("outlines", path, "--earlier", "a", "--restore", 2)
    assert cli.json("check", path)["ok"]


def test_imported_outlines_are_compared_and_then_used(cli, path):
    study = sonocadx.open_project(path)
    automatic = study.outline("b")
    overlap = 2 * (automatic & ellipse()).sum() / (automatic.sum() + ellipse().sum())
    before = cli.json("outlines", path)
    assert (before["views"], before["cases"][1]) == (3, {"case": "b", "dice": pytest.approx(overlap)})
    assert cli.json("outlines", path, "--use-imported")["notes"] == [
        "Views that now use their imported outline: 2.",
        "Views whose outline a person drew, kept as they are: 1.",
    ]
    assert (study.outline("a").sum(), np.array_equal(study.outline("b"), ellipse())) == (600, True)
    assert study.outline_agreement()["dice"][1] == pytest.approx(overlap)


def test_python_uses_imported_outlines_and_restores_an_earlier_one(path):
    study = sonocadx.open_project(path)
    classical = study.outline("b")
    study.use_imported_outlines(n_jobs=1)
    assert np.array_equal(study.outline("b"), ellipse())
    study.restore_outline("b")
    assert np.array_equal(study.outline("b"), classical)


def test_switching_the_method_keeps_a_traced_outline(path):
    sonocadx.open_project(path).use_outline_method("learned", n_jobs=1)
    with closing(Project(path)) as project:
        assert [project.mark(view).method for view in project.study.views] == ["hand", "learned", "learned"]


def test_outlining_again_changes_only_what_nobody_accepted(path, monkeypatch):
    study = sonocadx.open_project(path)
    assert study.outline_again()[0] == "Outlined 2 views again, of which 0 changed."
    newer = np.roll(ellipse(), 3, axis=1)
    monkeypatch.setattr("sonocadx.engine.outlining.outline.outline_by", lambda *_: (newer, ()))
    assert study.outline_again()[0] == "Outlined 2 views again, of which 2 changed."
    assert (study.outline("a").sum(), np.array_equal(study.outline("b"), newer)) == (600, True)
