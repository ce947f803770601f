import csv
from contextlib import closing

import highdicom
import numpy as np
import pytest
from PIL import Image
from support.shapes import SHAPE, save_dicom, save_mask, write

from sonocadx.engine.project.export import export_study
from sonocadx.engine.storage.project import Project
from sonocadx.engine.tables.features import read_features
from sonocadx.imaging.geometry import Box
from sonocadx.imaging.io.masks import read_mask
from sonocadx.imaging.io.read import read_image
from sonocadx.imaging.outlines import from_runs


def test_what_is_exported_reads_back_as_it_was_and_as_simulated(cli, small_demo, tmp_path):
    out = tmp_path / "out"
    result = cli.json("export", small_demo, "--out", out)
    with (out / "views.csv").open() as file, closing(Project(small_demo)) as project:
        rows, view = list(csv.DictReader(file)), project.study.views[0]
        scan, stem = project.scan(view), rows[0]["file"]
        outline = from_runs(project.mark(view).runs, scan.shape)
        assert result["masks"] == result["dicom"] == len(rows) == len(project.study.views)
    np.testing.assert_array_equal(read_mask(out / "masks" / f"{stem}.png"), outline)
    image = read_image(out / "dicom" / f"{stem}.dcm")
    np.testing.assert_array_equal(image.scan.pixels, scan.pixels)
    assert image.scan.panes[0].spacing == pytest.approx(scan.panes[0].spacing)
    source = highdicom.imread(out / "dicom" / f"{stem}.dcm").SOPInstanceUID
    drawn = highdicom.seg.segread(out / "dicom" / f"{stem}_seg.dcm")
    np.testing.assert_array_equal(drawn.get_pixels_by_source_instance([source]).squeeze(), outline)
    assert image.simulated
    assert read_features(out / "features.csv").simulated
    assert drawn.SeriesDescription.startswith("Simulated")
    assert (out / "README.txt").read_text().startswith("Simulated data")
    with Image.open(out / "masks" / f"{stem}.png") as mask:
        assert mask.info["Comment"] == "Simulated data"


def test_a_lesions_name_stays_text(cli, tmp_path):
    names = ["../../up", "=1+1", "a/b", "a:b", "Ünï\\code^"]
    for seed in range(len(names)):
        save_dicom(tmp_path / "in" / f"{seed}.dcm", seed, f"P{seed}", tissue=Box(16, 0, *SHAPE))
        save_mask(tmp_path / "in" / f"{seed}_mask.png")
    table = "case,label,image\n" + "\n".join(f"{name},B,{seed}.dcm" for seed, name in enumerate(names))
    cli.text("import", tmp_path / "S.sonocadx", tmp_path / "in", "--table", write(tmp_path / "t.csv", table))
    cli.text("export", tmp_path / "S.sonocadx", "--out", tmp_path / "out")
    assert [len(list((tmp_path / "out" / part).iterdir())) for part in ("masks", "dicom")] == [5, 10]
    assert list(read_features(tmp_path / "out" / "features.csv").cases) == names
    assert "\n'=1+1," in (tmp_path / "out" / "views.csv").read_text("utf-8")


def test_an_export_overwrites_nothing_and_leaves_nothing_when_cancelled(cli, small_demo, tmp_path):
    assert "already holds files" in cli.refusal("export", small_demo, "--out", tmp_path)
    assert "inside the project" in cli.refusal("export", small_demo, "--out", small_demo / "out")
    assert "no export 'mask'" in cli.refusal(
        "export", small_demo, "--out", tmp_path / "out", "--only", "mask"
    )
    with (
        closing(Project(small_demo)) as project,
        closing(export_study(project, tmp_path / "out", ["masks"])) as job,
    ):
        next(progress for progress in job if progress.done == 3)
    assert not (tmp_path / "out").exists()
