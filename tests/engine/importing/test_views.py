import tracemalloc
from contextlib import closing

import numpy as np
import pytest
from pydicom import dcmread
from support.shapes import (
    CENTRE,
    loop,
    pixels,
    save_dicom,
    save_mask,
    save_scan,
    snapshot,
    with_calipers,
    with_flow,
    write,
)

from sonocadx.engine.core.errors import InputError
from sonocadx.engine.core.jobs import finish
from sonocadx.engine.importing import read_files as survey
from sonocadx.engine.importing.preview import preview_import
from sonocadx.engine.importing.run import carry_out, import_files, propose_mapping
from sonocadx.engine.outlining.editor import Annotator
from sonocadx.engine.storage.project import Project
from sonocadx.imaging.geometry import Box, Point


@pytest.fixture
def project(tmp_path):
    with closing(Project.create(tmp_path / "S.sonocadx")) as made:
        yield made


def imported(project, *paths):
    finish(import_files(project, paths))
    return project.study.views


def test_a_loop_is_imported_without_being_held(project, tmp_path):
    frames = np.random.default_rng(0).integers(0, 140, (120, 300, 400), np.uint8)
    path = save_dicom(tmp_path / "loop", 0, "P", picture=frames, tissue=Box(0, 0, 300, 400), FrameTime=20)
    tracemalloc.start()
    (view,) = imported(project, path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < frames.nbytes / 4
    assert (view.frames, view.frame_ms, view.frame) == (120, 20, 0)
    np.testing.assert_array_equal(project.frame(view, 77).pixels, frames[77])


def test_picking_a_frame_drops_the_outline_of_the_last_and_can_be_undone(project, tmp_path):
    save_mask(tmp_path / "in" / "a_mask.png")
    (view,), annotator = (
        imported(project, save_dicom(tmp_path / "in" / "a", 0, "P", picture=loop(4)).parent),
        Annotator(project),
    )
    annotator.click(view, Point(*CENTRE))
    first = project.mark(view)
    annotator.pick_frame(view._replace(frame=2))
    with closing(Project(project.path)) as stored:
        (picked,) = stored.study.views
        assert (stored.mark(picked), stored.reference(picked), picked.centre) == (None, None, None)
        np.testing.assert_array_equal(stored.scan(picked).pixels, loop(4)[2])
    annotator.undo()
    assert (project.study.views, project.mark(view)) == ((view,), first)


def test_the_ruler_keeps_the_shape_of_the_pixels_and_measures_again(project, tmp_path):
    path = save_dicom(tmp_path / "a", 0, "P", SequenceOfUltrasoundRegions=[], PixelAspectRatio=[2, 1])
    (view,), annotator = imported(project, path), Annotator(project)
    annotator.click(view, Point(*CENTRE))
    annotator.set_scale(view, Point(10, 150), Point(110, 150), 40)
    assert project.study.views[0].spacing == pytest.approx((0.4, 0.2))
    assert project.mark(view).size[:2] == pytest.approx((10.2, 12.4), rel=0.08)
    for end, length_mm, cause in ((15, 40, "too short"), (110, 400, "no scanner")):
        with pytest.raises(InputError, match=cause):
            annotator.set_scale(view, Point(10, 150), Point(end, 150), length_mm)


def test_each_pane_is_measured_at_its_own_scale(project, tmp_path):
    halves = [
        dcmread(
            save_dicom(tmp_path / "a", 0, "P", tissue=Box(0, left, 120, left + 160))
        ).SequenceOfUltrasoundRegions[0]
        for left in (0, 160)
    ]
    halves[1].PhysicalDeltaX = halves[1].PhysicalDeltaY = 0.03
    path = save_dicom(
        tmp_path / "a", 0, "P", picture=np.tile(pixels(0), 2), SequenceOfUltrasoundRegions=halves
    )
    (view,), widths = imported(project, path), []
    for left in (0, 160):
        Annotator(project).click(view, Point(CENTRE[0], CENTRE[1] + left))
        widths.append(project.mark(view).size[0])
    assert widths == pytest.approx([10.2, 15.3], rel=0.08)


def test_flagged_views_are_counted_and_left_out_until_corrected_or_kept(cli, tmp_path):
    study = tmp_path / "S.sonocadx"
    for seed, picture in enumerate([pixels(0), with_flow(pixels(1)), with_calipers(pixels(2))]):
        save_dicom(tmp_path / "in" / f"a_{seed}", seed, "P1", picture=picture)
    cli.text(
        "import", study, tmp_path / "in", "--table", write(tmp_path / "t.csv", "case,label,x,y\na,B,70,50")
    )
    assert len(cli.json("features", study)["views"]) == 1
    assert "colour flow or calipers, left out: 2" in cli.err
    assert len(cli.json("features", study, "--keep-flagged")["views"]) == 3
    with closing(Project(study)) as project:
        assert [(view.doppler, view.calipers) for view in project.study.views][1:] == [
            (True, False),
            (False, True),
        ]
        Annotator(project).flag(project.study.views[2], False, False)
    cli.text("import", study, tmp_path / "in")
    assert len(cli.json("features", study)["views"]) == 2


def test_the_bootstrap_says_which_cases_were_flagged(cli, small_demo):
    with closing(Project(small_demo)) as project:
        project.save_views(view._replace(doppler=True) for view in project.study.views_of["simulated-001"])

    def cases(*flags):
        result = cli.json("repeatability", small_demo, "--classifiers=lda", "--protocol=25:20", *flags)
        return len(result["protocols"][0]["classifiers"]["lda"]["cases"])

    assert cases() == 29
    assert "colour flow or calipers" in cli.err
    assert cases("--keep-flagged") == 30


def test_a_preview_writes_nothing_and_its_regrouping_is_imported(project, tmp_path):
    for seed, name in enumerate(["a_1", "a_2", "a_3", "x", "y"]):
        save_scan(tmp_path / "in" / f"{name}.png", seed)
    table = write(tmp_path / "t.csv", "case,label\na,B\nb,M")
    before = snapshot(tmp_path)
    preview = finish(preview_import(project, [tmp_path / "in"], finish(propose_mapping(project, table))))
    _, second, third, x, y = preview.scans
    preview = (
        preview.moved([second, x], preview.targets()["b (row 3)"]).moved([y], None).in_a_new_lesion([third])
    )
    preview = preview.of_one_patient(["a", "b"]).with_boxes(x.tags.scanner, [Box(0, 0, 10, 160)])
    assert snapshot(tmp_path) == before
    result = finish(carry_out(preview))
    assert [view.lesion for view in project.study.views] == ["a", "b", "SC-0003", "b"]
    assert [lesion.patient for lesion in project.study.lesions.values()] == ["SP-0001", "SP-0001", ""]
    assert (result.totals[:3], result.rows_without_image) == ((3, 1, 1), [])
    assert [reason for _, reason in result.skipped] == ["left out in the preview"]
    assert not any(project.scan(view).pixels[:10].any() for view in project.study.views)


def test_a_file_that_changes_after_the_preview_stops_the_import(project, tmp_path, monkeypatch):
    monkeypatch.setattr(survey, "_KEPT_BYTES", 0)
    preview, before = (
        finish(preview_import(project, [save_scan(tmp_path / "a.png", 0)])),
        snapshot(project.path),
    )
    save_scan(tmp_path / "a.png", 1)
    with pytest.raises(InputError, match=r"a\.png: the file changed"):
        finish(carry_out(preview))
    assert snapshot(project.path) == before


def test_cancelling_while_images_are_written_leaves_no_trace(project, tmp_path):
    for seed in range(30):
        save_scan(tmp_path / "in" / f"{seed}.png", seed)
    before = snapshot(tmp_path)
    with closing(import_files(project, [tmp_path / "in"])) as job:
        next(progress for progress in job if progress[:2] == ("Importing", 3))
    assert snapshot(tmp_path) == before
