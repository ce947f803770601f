import csv
import shutil
import subprocess
from contextlib import closing

import highdicom
import numpy as np
import pytest
from PIL import Image
from pydicom import dcmread
from support.shapes import SHAPE, pixels, save_dicom, save_mask, save_scan, with_flow, write

from sonocadx.engine.api import open_project
from sonocadx.engine.importing.burned_in_text import sheet_code, sign_off
from sonocadx.engine.project.export import export_study
from sonocadx.engine.storage.project import Project
from sonocadx.engine.tables.features import read_features
from sonocadx.imaging.geometry import Box, Spacing
from sonocadx.imaging.io.masks import read_mask
from sonocadx.imaging.io.read import read_image
from sonocadx.imaging.io.simulated_mark import write_dicom
from sonocadx.imaging.outlines import from_runs
from sonocadx.imaging.scan import Scan


def test_what_is_exported_reads_back_as_it_was_and_as_simulated(cli, small_demo, tmp_path):
    out = tmp_path / "out"
    result = cli.json("export", small_demo, "--out", out)
    with (out / "views.csv").open(encoding="utf-8-sig") as file, closing(Project(small_demo)) as project:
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


@pytest.mark.skipif(not shutil.which("dciodvfy"), reason="dciodvfy, of dicom3tools, is not installed")
def test_every_kind_of_dicom_export_is_valid_and_claims_only_what_is_so(cli, tmp_path):
    study, banner = tmp_path / "S.sonocadx", Box(16, 0, *SHAPE)
    save_dicom(tmp_path / "in/plain.dcm", 0, "P0", tissue=banner, Laterality="L", PatientAge="054Y")
    save_dicom(tmp_path / "in/lossy.dcm", 1, "P1", tissue=banner, LossyImageCompression="01")
    save_dicom(tmp_path / "in/colour.dcm", 2, "P2", picture=with_flow(pixels(2)), BurnedInAnnotation="YES")
    write_dicom(tmp_path / "in/simulated.dcm", Scan.whole(pixels(3), Spacing(0.1, 0.2)), "P3", "1", 1)
    save_scan(tmp_path / "in/王.png", 4)
    for name in ("plain", "lossy", "colour", "simulated"):
        save_mask(tmp_path / f"in/{name}_mask.png")
    table = "case,label,x,y\nplain,B,,\nlossy,B,,\ncolour,B,,\nsimulated,B,,\n王,M,70,50"
    cli.text("import", study, tmp_path / "in", "--table", write(tmp_path / "t.csv", table))
    with closing(Project(study)) as project:
        sign_off(project, [view for view in project.study.views if view.pixels_unchecked])
    assert cli.json("export", study, "--out", tmp_path / "out", "--only", "dicom")["dicom"] == 5
    for path in (tmp_path / "out/dicom").iterdir():
        said = subprocess.run(["dciodvfy", path], capture_output=True).stderr.decode(errors="replace")
        assert [line for line in said.splitlines() if "Error" in line] == [], path.name
        dataset, case = dcmread(path), path.name.split("_")[0]
        assert (dataset.get("LossyImageCompression") == "01") == (case == "lossy")
        assert (dataset.PatientIdentityRemoved == "YES") == (case in ("colour", "王"))


def test_sign_off_and_export_from_python(cli, tmp_path):
    save_scan(tmp_path / "in/a.png", 0)
    save_mask(tmp_path / "in/a_mask.png")
    cli.text("import", tmp_path / "S.sonocadx", tmp_path / "in")
    study = open_project(tmp_path / "S.sonocadx")
    assert study.contact_sheet(tmp_path / "sheet") == 1
    with closing(Project(study.path)) as project:
        code = sheet_code(project.study.views)
    study.sign_off(code)
    assert study.export(tmp_path / "out", only="masks").counts == {"masks": 1}
    assert (tmp_path / "out/views.csv").read_bytes().startswith(b"\xef\xbb\xbfcase,")
