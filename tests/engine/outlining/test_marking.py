from contextlib import closing

import numpy as np
import pytest
from hypothesis import given
from hypothesis.extra.numpy import arrays
from PIL import Image
from support.shapes import CENTRE, SHAPE, ellipse, save_dicom, save_mask, save_scan, write

from sonocadx.engine.core.errors import InputError
from sonocadx.engine.core.jobs import finish
from sonocadx.engine.importing.run import import_files
from sonocadx.engine.outlining.editor import Annotator, Stroke
from sonocadx.engine.outlining.outline import outline_pending
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.marks import Method, Status
from sonocadx.imaging.geometry import Point, dice
from sonocadx.imaging.outlines import from_runs, to_runs


@pytest.fixture
def project(tmp_path):
    save_dicom(tmp_path / "in" / "a.dcm", 0, "P1")
    save_scan(tmp_path / "in" / "b.png", 1)
    save_mask(tmp_path / "in" / "b_mask.png")
    with closing(Project.create(tmp_path / "S.sonocadx")) as made:
        finish(import_files(made, [tmp_path / "in"]))
        yield made


def box(top, left, bottom, right):
    return np.array([(top, left), (top, right), (bottom, right), (bottom, left)]) - 0.5


def on_disk(project, view):
    with closing(Project(project.path)) as second:
        return second.mark(view)


@given(arrays(bool, (5, 7)))
def test_runs_hold_any_mask(mask):
    np.testing.assert_array_equal(from_runs(to_runs(mask), mask.shape), mask)


def test_a_click_is_outlined_measured_and_saved_with_its_author(project):
    view = project.study.views[0]
    Annotator(project, "Dr Ó").click(view, Point(*CENTRE))
    mark = on_disk(project, view)
    assert dice(from_runs(mark.runs, SHAPE), ellipse()) > 0.92
    assert mark.size[:2] == pytest.approx((10.2, 6.2), rel=0.08)
    assert mark.features[0] == pytest.approx(0.6, abs=0.05)
    assert mark.stamp.author == "Dr Ó"


def test_corrections_undo_and_redo(project):
    annotator, view = Annotator(project), project.study.views[0]

    def area():
        mark = on_disk(project, view)
        return mark and round(mark.size.area_mm2 / 0.04)

    annotator.draw(view, box(10, 10, 30, 40), Stroke.REPLACE)
    annotator.draw(view, box(30, 10, 35, 20), Stroke.ADD)
    annotator.draw(view, box(0, 0, 12, 99), Stroke.ERASE)
    assert (area(), project.status(view), project.mark(view).method) == (590, Status.CHECKED, Method.HAND)
    assert [annotator.undo() and area() for _ in range(4)] == [650, 600, None, None]
    assert [annotator.redo() and area() for _ in range(2)] == [600, 650]
    annotator.remove(view)
    assert not annotator.can_redo


def test_an_edit_that_makes_no_sense_changes_nothing(project):
    annotator, view = Annotator(project), project.study.views[0]
    annotator.click(view, Point(*CENTRE))
    mark = project.mark(view)
    with pytest.raises(InputError, match="outside the tissue"):
        annotator.click(view, Point(-5, 3))
    with pytest.raises(InputError, match="whole outline"):
        annotator.draw(view, box(-9, -9, 999, 999), Stroke.ERASE)
    assert project.mark(view) is mark


def test_outlining_all_views_never_overwrites_a_persons_mark(project):
    view = project.study.views[1]
    job = outline_pending(project)
    next(job)
    Annotator(project, "me").use_reference(view)
    finish(job)
    assert on_disk(project, view).method is Method.REFERENCE


def test_a_later_scale_is_applied_to_a_drawn_outline(project, tmp_path):
    Annotator(project).draw(project.study.views[1], box(10, 10, 30, 40), Stroke.REPLACE)
    sheet = write(tmp_path / "t.csv", "case,label,spacing_mm\nb,benign,0.3")
    finish(import_files(project, [tmp_path / "in"], sheet))
    finish(outline_pending(project))
    assert project.mark(project.study.views[1]).size[:2] == pytest.approx((9, 6))


def test_segment_writes_a_mask_for_each_row(cli, tmp_path):
    save_scan(tmp_path / "in" / "a.jpg", 0)
    save_dicom(tmp_path / "in" / "b.dcm", 1, "P")
    clicks = write(tmp_path / "clicks.csv", "Image;X;Y;Spacing (mm)\nin/a.jpg;70;50;0,1\nin\\b.dcm;70,5;50;")
    assert len(cli.json("segment", clicks, "--out", tmp_path / "new" / "masks")["masks"]) == 2
    for name in ("a.png", "b.png"):
        assert dice(np.array(Image.open(tmp_path / "new" / "masks" / name)) == 255, ellipse()) > 0.92


@pytest.mark.parametrize(
    ("row", "out", "message"),
    [
        ("b.png,700,50", "out", "row 3"),
        ("gone.png,70,50", "out", "row 3"),
        ("a.png,71,50", "out", "both write a.png"),
        ("b.png,70,50", ".", "would overwrite the image"),
    ],
)
def test_segment_writes_nothing_if_a_row_is_bad(cli, tmp_path, row, out, message):
    save_scan(tmp_path / "a.png", 0)
    save_scan(tmp_path / "b.png", 1)
    clicks = write(tmp_path / "clicks.csv", f"image,x,y\na.png,70,50\n{row}")
    assert message in cli.refusal("segment", clicks, "--out", tmp_path / out)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.png", "b.png", "clicks.csv"]


def test_a_correction_leaves_one_piece(project):
    annotator, view = Annotator(project), project.study.views[0]
    annotator.draw(view, box(10, 10, 30, 40), Stroke.REPLACE)
    with pytest.raises(InputError, match="across the outline's edge"):
        annotator.draw(view, box(60, 60, 70, 70), Stroke.ADD)
    annotator.draw(view, box(0, 15, 99, 20), Stroke.ERASE)
    assert project.mark(view).size[:2] == pytest.approx((4, 4))


def test_a_removed_mark_stays_removed_though_it_came_from_a_mask(project):
    annotator = Annotator(project)
    finish(outline_pending(project))
    annotator.remove(project.study.views[1])
    finish(outline_pending(project))
    assert project.status(project.study.views[1]) is Status.UNMARKED
    annotator.undo()
    assert project.status(project.study.views[1]) is Status.OUTLINED


def test_features_replace_only_a_features_table(cli, project, tmp_path):
    sheet = write(tmp_path / "sheet.csv", "case,label,patient\nb,benign,1")
    assert "holds something else" in cli.refusal("features", project.path, "--out", sheet)
    for _ in range(2):
        assert "Measured 1 view" in cli.text("features", project.path, "--out", tmp_path / "f.csv")


@pytest.mark.parametrize(("box", "counted"), [("60,45,10,6", True), ("0,0,30,10", False)])
def test_a_box_over_a_lesion_is_counted(cli, project, box, counted):
    project.close()
    cli.text("pixels", project.path, "--blank", f"1:{box}", "--blank", f"2:{box}")
    cli.text("features", project.path)
    assert ("reaches into a blanked box, which changes their features, kept: 1" in cli.err) == counted
