"""Data sets import as they are published, and pool without mixing."""

import shutil
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from support.shapes import CENTRE, ellipse, save_dicom, save_mask, save_scan, snapshot, write

from sonocadx.engine.api.study import create_project
from sonocadx.engine.importing.burned_in_text import sign_off
from sonocadx.engine.importing.find_files import File
from sonocadx.engine.importing.mask_names import pair_by_name
from sonocadx.engine.storage.project import Project

BUS_BRA = """ID,Case,Histology,Pathology,BIRADS,Device,Width,Height,Side,BBOX
bus_0001-l,1,carcinoma,malignant,4,GE Logiq 7,160,120,left,"[1,2,3,4]"
bus_0001-r,1,carcinoma,malignant,5,GE Logiq 7,160,120,right,"[1,2,3,4]"
bus_0002-s,2,cyst,benign,2,Aplio,160,120,single,"[1,2,3,4]"
"""


def two_lesions():
    mask = ellipse()
    mask[85:110, 110:140] = True
    return mask


def pathologies(project):
    return [project.truth_of(view.lesion).pathology for view in project.study.views]


@pytest.fixture
def bus_bra(tmp_path):
    folder = tmp_path / "bra"
    for seed, name in enumerate(["0001-l", "0001-r", "0002-s"]):
        save_scan(folder / "Images" / f"bus_{name}.png", seed)
        save_mask(folder / "Masks" / f"mask_{name}.png")
    write(folder / "5-fold-cv.csv", "ID,Pathology,kFold\nbus_0001-l,malignant,1\nbus_0002-s,benign,2")
    write(folder / "bus_data.csv", BUS_BRA)
    return folder


@pytest.mark.parametrize(
    ("pairs", "others"),
    [
        ({"benign/benign (1).png": ["benign/benign (1)_mask.png", "benign/benign (1)_mask_1.png"]}, []),
        ({"Benign/1 Benign Image.bmp": ["Benign/1 Benign Mask.tif"]}, ["Benign/1 Benign Lesion.bmp"]),
        ({"original/01.png": ["GT/01.png"], "original/02.png": ["GT/02.png"]}, ["GT/03.png"]),
        ({f"{part}/img/ori/1.bmp": [f"{part}/gt/ori/1_anno.bmp"] for part in ("train", "test")}, []),
        ({f"images/{kind}/1.png": [f"masks/{kind}/1.png"] for kind in ("benign", "malignant")}, []),
        ({"Images/us_7-l.png": ["Masks/mask_7-l.png"], "Images/us_7-r.png": ["Masks/m7-r.png"]}, []),
        (
            {"images/malignant_1.png": [], "images/benign_2.png": ["masks/benign_2.png"]},
            ["masks/benign_1.png"],
        ),
        ({f"images/{patient}/1.png": [f"masks/{patient}/1.png"] for patient in range(30)}, []),
        ({"a.dcm": ["a_mask.nii.gz"], "b.dcm": ["b.json"], "case_1.png": ["case_mask_1.png"]}, []),
    ],
)
def test_masks_find_their_scans(pairs, others):
    names = [*pairs, *others, *(mask for masks in pairs.values() for mask in masks)]
    found = pair_by_name(
        [File(Path(name), ("with_GT", *Path(name).parts[:-1]), Path(name)) for name in names]
    )
    assert {str(scan): [str(mask.file.path) for mask in masks] for scan, masks in found.masks.items()} == {
        scan: masks for scan, masks in pairs.items() if masks
    }
    assert list(map(str, found.unused)) == others


@pytest.mark.parametrize("zipped", [False, True])
def test_bus_bra_needs_no_flag(cli, study, stored, bus_bra, zipped):
    result = cli.json("import", study, shutil.make_archive(bus_bra, "zip", bus_bra) if zipped else bus_bra)
    assert [result[key] for key in ("lesions", "malignant", "views")] == [2, 1, 3]
    assert [file["reason"] for file in result["skipped"]] == ["a table that was not used"]
    lesion = stored().study.lesions["1"]
    assert lesion.variables == {"scanner": "GE Logiq 7", "birads": "5", "dataset": "BUS-BRA"}
    assert "Gómez-Flores" in lesion.credit
    assert [view.centre for view in stored().study.views] == [CENTRE] * 3


def test_an_unknown_set_of_that_shape_is_read_by_the_general_rules(cli, study, stored, bus_bra):
    rows = (line.split(",") for line in BUS_BRA.splitlines()[1:])
    write(
        bus_bra / "bus_data.csv",
        "\n".join(["Name of view,Case,Dx,Class", *(",".join(row[:4]) for row in rows)]),
    )
    cli.text("import", study, bus_bra)
    assert [view.lesion for view in stored().study.views if view.reference] == ["1", "1", "2"]


@pytest.mark.parametrize(
    ("name", "table", "patients"),
    [
        ("00000{}", "Image;Type;Diagnosis\n0;Benign;CYST\n1;Malignant;IDC", ""),
        (
            "ALWI_00{}",
            "Image;Resolution;Label;Doppler;Marks;Combined\n"
            "ALWI_000.png;160x120;Benign;No;No;No\nALWI_001.png;160x120;Malignant;No;No;No",
            "SP-0001",
        ),
    ],
)
def test_a_table_of_images(cli, study, stored, tmp_path, name, table, patients):
    for number in range(2):
        save_scan(tmp_path / "in" / "original" / f"{name.format(number)}.png", number)
        save_mask(tmp_path / "in" / "GT" / f"{name.format(number)}.png")
    write(tmp_path / "in" / "info.csv", table)
    assert cli.json("import", study, tmp_path / "in")["skipped"] == []
    assert pathologies(stored()) == ["benign", "malignant"]
    assert {lesion.patient for lesion in stored().study.lesions.values()} == {patients}


def test_tables_that_disagree_are_not_chosen_between(cli, study, stored, tmp_path):
    save_scan(tmp_path / "in" / "a.png", 0)
    write(tmp_path / "in" / "old.csv", "case,label\na,benign")
    write(tmp_path / "in" / "new.csv", "case,label\na,malignant")
    assert "give different pathologies" in cli.json("import", study, tmp_path / "in")["notes"][0]
    assert pathologies(stored()) == ["unknown"]


def test_a_pooled_project_keeps_cases_patients_and_credits_apart(cli, study, stored, bus_bra, tmp_path):
    save_scan(tmp_path / "own" / "1.png", 9)
    write(tmp_path / "own" / "t.csv", "case,patient,label\n1,1,benign")
    cli.text("import", study, tmp_path / "own")
    for _ in range(2):
        cli.text("import", study, bus_bra)
        lesions = stored().study.lesions
        assert {name: bool(lesion.credit) for name, lesion in lesions.items()} == {
            "1": False,
            "BUS-BRA-1": True,
            "BUS-BRA-2": True,
        }
        assert len({lesion.patient for lesion in lesions.values()}) == 3
        assert pathologies(stored()) == ["benign", "malignant", "malignant", "benign"]


def test_two_hospitals_may_use_the_same_numbers(cli, study, stored, tmp_path):
    table = write(tmp_path / "t.csv", "case,label\nx,benign")
    for seed, site in enumerate(["North", "South"]):
        cli.text(
            "import", study, save_dicom(tmp_path / site / "x", seed, "P1"), "--table", table, "--site", site
        )
    assert [(name, lesion.patient, lesion.variables) for name, lesion in stored().study.lesions.items()] == [
        ("x", "SP-0001", {"site": "North"}),
        ("South-x", "SP-0002", {"site": "South"}),
    ]


def test_kept_columns_are_scrubbed_and_only_kept_on_request(cli, study, stored, tmp_path):
    scan = save_dicom(tmp_path / "x", 0, "P1")
    table = write(
        tmp_path / "t.csv",
        "case,label,Hospital,BI-RADS,Density,Remark,Secret,Name\n"
        "x,B,Oslo,IVa,0.1234567,Jane seen 1.2.2024,xyzzy,Roe",
    )
    assert "never kept" in cli.refusal("import", study, scan, "--table", table, "--keep", "Name")
    create_project(study).import_images(scan, table, site="Bergen", keep=["density", "Remark"])
    assert stored().study.lesions["x"].variables == {
        "site": "Oslo",
        "birads": "4a",
        "Density": "0.1234567",
        "Remark": "[removed] seen [removed]",
    }
    assert b"xyzzy" not in b"".join(snapshot(study).values())


def test_folders_label_their_images(cli, study, stored, tmp_path):
    for seed, kind in enumerate(["benign", "malignant", "normal"]):
        save_scan(tmp_path / "in" / kind / f"{kind} (1).png", seed)
        save_mask(tmp_path / "in" / kind / f"{kind} (1)_mask.png")
    save_mask(tmp_path / "in" / "benign" / "benign (1)_mask_1.png", two_lesions() & ~ellipse())
    save_scan(tmp_path / "in" / "malignant" / "copy.png", 0)
    notes = cli.json("import", study, tmp_path / "in")["notes"]
    assert pathologies(stored()) == ["benign", "malignant"]
    assert [view.centre for view in stored().study.views] == [CENTRE] * 2
    assert notes[0].startswith("The same picture with opposite pathologies: SC-0001 (kept as benign")
    assert any("folders' names were taken as the pathology" in note for note in notes)


def test_a_masks_colour_labels_only_on_the_users_word(cli, study, stored, tmp_path):
    (tmp_path / "in" / "masks").mkdir(parents=True)
    for seed, colour in enumerate([(0, 255, 0), (255, 0, 0)]):
        save_scan(tmp_path / "in" / "images" / f"P_{seed}.png", seed)
        Image.fromarray((ellipse()[..., None] * colour).astype(np.uint8)).save(
            tmp_path / "in" / "masks" / f"P_{seed}.png"
        )
    assert "--label 'green=MEANING'" in " ".join(cli.json("import", study, tmp_path / "in")["notes"])
    assert pathologies(stored()) == ["unknown"] * 2
    cli.text("import", study, tmp_path / "in", "--label", "green=benign", "--label", "red=malignant")
    assert pathologies(stored()) == ["benign", "malignant"]


def test_a_mask_with_several_lesions_is_a_question(cli, study, stored, tmp_path):
    save_mask(save_scan(tmp_path / "in" / "a.png", 0).with_name("a_mask.png"), two_lesions())
    assert "add --largest" in cli.json("import", study, tmp_path / "in")["notes"][0]
    assert stored().study.views[0].centre is None
    cli.text("import", study, tmp_path / "in", "--largest")
    assert stored().study.views[0].centre == CENTRE
    cli.text(
        "import", study, tmp_path / "in", "--table", write(tmp_path / "t.csv", "case,label,x,y\na,B,120,90")
    )
    assert stored().reference(stored().study.views[0]).sum() == 25 * 30


def test_our_own_export_imports_again(cli, study, stored, bus_bra, tmp_path):
    first = tmp_path / "First.sonocadx"
    cli.text("import", first, bus_bra)
    with closing(Project(first)) as project:
        sign_off(project, project.study.views)
    cli.text("export", first, "--out", tmp_path / "out")
    cli.text("import", study, tmp_path / "out")
    project = stored()
    assert (len(project.study.lesions), pathologies(project)) == (2, ["malignant", "malignant", "benign"])
    for view, path in zip(project.study.views, sorted((tmp_path / "out" / "masks").iterdir()), strict=True):
        np.testing.assert_array_equal(project.reference(view), np.asarray(Image.open(path)) > 0)
