from contextlib import closing

import numpy as np
import pytest
from support.shapes import CENTRE, SHAPE, ellipse, save_dicom, save_mask, save_scan, snapshot, write

from sonocadx.engine.importing.run import import_files
from sonocadx.engine.storage.project import Project


@pytest.fixture
def scans(tmp_path):
    return tmp_path / "scans"


@pytest.fixture
def load(cli, study, scans, tmp_path):
    def run(table=None, *flags):
        sheet = ["--table", write(tmp_path / "sheet.csv", table)] if table else []
        return cli.json("import", study, scans, *sheet, *flags)

    return run


def stored(path):
    with closing(Project(path)) as project:
        return project


def lesions(path):
    project = stored(path)
    return {
        name: (len(views), project.truth_of(name).pathology) for name, views in project.study.views_of.items()
    }


def reasons(result):
    return {file["path"].rsplit("/", 1)[-1]: file["reason"] for file in result["skipped"]}


def test_a_table_names_images_masks_and_scale(load, study, scans):
    for seed, name in enumerate(["a.png", "b.jpg", "c.bmp", "d.tif", "e.png"]):
        save_scan(scans / name, seed)
    save_mask(scans / "outline.png")
    result = load(
        "case,label,image,mask,spacing_mm,age\n"
        "01,malignant,a.png,outline.png,0.2,93\n01,,B.JPG,,,\n02,benign,c,,,not available\n"
        "03,,d.tif,,,\n04,normal,e.png,,,\n05,benign,gone.png,,,"
    )
    assert [result[key] for key in ("lesions", "malignant", "benign", "views")] == [3, 1, 1, 4]
    assert lesions(study) == {"01": (2, "malignant"), "02": (1, "benign"), "03": (1, "unknown")}
    assert reasons(result) == {"e.png": "a normal scan, so no lesion"}
    assert any(note.startswith("Rows whose image was not imported: row 7") for note in result["notes"])
    project = stored(study)
    first, second = project.study.views_of["01"]
    assert first.centre == CENTRE
    np.testing.assert_array_equal(project.reference(first), ellipse())
    assert project.scan(first).panes[0].spacing == (0.2, 0.2)
    assert not project.scan(second).calibrated
    assert project.truth["01"].age == 90
    assert len(list(study.glob("images/*"))) == 5


def test_a_unit_is_never_guessed(cli, load, study, scans, tmp_path):
    save_scan(scans / "a.png", 0)
    assert any("pixel_size" in note for note in load("case,label,pixel_size\na,benign,0.007")["notes"])
    assert not stored(study).scan(stored(study).study.views[0]).calibrated
    sheet = write(tmp_path / "cm.csv", "case,label,spacing_mm\na,benign,0.007")
    assert "row 2: a pixel of 0.007 mm" in cli.refusal("import", study, scans, "--table", sheet)


def test_rows_find_their_images_by_name_or_folder(load, study, scans):
    for seed, name in enumerate(["12_long.png", "12_trans.png", "120.png", "7/1.png", "99/1.png", "1_a.png"]):
        save_scan(scans / name, seed)
    save_mask(scans / "12_long_mask.png")
    save_mask(scans / "masks" / "120.png")
    assert load("case,label\n12,benign\n120,malignant\n7,malignant\n1,benign")["skipped"] == []
    assert lesions(study) == {
        "1": (1, "benign"),
        "7": (1, "malignant"),
        "12": (2, "benign"),
        "120": (1, "malignant"),
        "SC-0001": (1, "unknown"),
    }
    assert [view.lesion for view in stored(study).study.views if view.reference] == ["12", "120"]


def test_bad_files_are_named_while_the_rest_import(load, scans):
    good = save_scan(scans / "a.png", 0)
    (scans / "copy.png").write_bytes(good.read_bytes())
    (scans / "cut.png").write_bytes(good.read_bytes()[:3000])
    (scans / "empty.dcm").touch()
    save_scan(scans / "b.png", 1)
    save_mask(scans / "a_mask.png", np.ones((9, 9)))
    save_mask(scans / "b_mask.png", np.zeros(SHAPE))
    result = load()
    assert result["views"] == 2
    assert reasons(result) == {
        "a_mask.png": "the mask is 9 × 9 pixels but its image is 160 × 120",
        "b_mask.png": "the mask is empty",
        "copy.png": f"the same pixels as {good}",
        "cut.png": "the file is truncated or damaged",
        "empty.dcm": "the file is empty",
    }


def test_a_later_table_regroups_and_labels_but_adds_nothing(load, study, scans):
    for seed, name in enumerate(["a_1.png", "a_2.png", "n.png"]):
        save_scan(scans / name, seed)
    assert load()["lesions"] == 3
    load("case,label\na,malignant\nn,normal")
    assert lesions(study) == {"a": (2, "malignant")}
    assert reasons(load("case,label\na,unknown\nn,normal"))["a_1.png"] == "already in the project"
    assert lesions(study) == {"a": (2, "malignant")}
    assert "already in lesion a" in reasons(load("case,label,image\nb,benign,a_1.png"))["a_1.png"]


def test_no_identifier_reaches_the_project(cli, load, study, scans, tmp_path):
    save_dicom(scans / "Doe_Jane_1", 0, "MRN4711", "left")
    save_dicom(scans / "Doe_Jane_2", 1, "MRN4711", "left")
    save_dicom(scans / "x.dcm", 2, "MRN0815", AccessionNumber="ACC77")
    save_dicom(scans / "Jane Doe.dcm", 3, "MRN0816")
    save_dicom(scans / "plain.dcm", 4, "MRN0815", "right")
    load("case,label\nmrn4711,benign\nACC77,malignant\nJane Doe,benign\nplain,benign")
    assert sorted(lesions(study)) == ["SC-0001", "SC-0002", "SC-0003", "plain"]
    everything = b"".join(snapshot(study).values()).lower()
    assert [word for word in (b"mrn4711", b"mrn08", b"acc77", b"jane", b"doe_") if word in everything] == []
    patients = [lesion.patient for lesion in stored(study).study.lesions.values()]
    assert len(set(patients)) == 3
    assert "ACC77" in (tmp_path / "S.key.csv").read_text()
    later = cli.json(
        "import", study, "--table", write(tmp_path / "later.csv", "case,label\nMRN4711,malignant")
    )
    assert (later["lesions"], later["malignant"]) == (4, 2)


def test_recode_and_a_key_elsewhere(cli, load, study, scans, tmp_path):
    save_scan(scans / "smith.png", 0)
    assert "outside the project" in cli.refusal("import", study, scans, "--key", study / "key.csv")
    load("case,label\nsmith,benign", "--recode", "--key", tmp_path / "secret.csv")
    assert lesions(study) == {"SC-0001": (1, "benign")}
    assert "lesion,SC-0001,smith" in (tmp_path / "secret.csv").read_text()


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("case,label\nb,benign\nb,malignant", "row 3: case 'b' has another pathology"),
        ("case,label\nb,maybe", "row 2: the label 'maybe'"),
        ("case,label,age\nb,benign,1970", "row 2: 1970 is not an age"),
        ("case,label,x,y\nb,benign,500,5", "row 2: the point x = 500, y = 5 lies outside"),
        ("case,label\nc,benign", "different patients but one case"),
    ],
)
def test_a_refused_import_changes_nothing(cli, load, study, scans, tmp_path, table, message):
    save_scan(scans / "a.png", 0)
    load()
    before = snapshot(study)
    save_scan(scans / "b.png", 1)
    save_dicom(scans / "c_1.dcm", 2, "P1")
    save_dicom(scans / "c_2.dcm", 3, "P2")
    for project in (study, tmp_path / "New.sonocadx"):
        assert message in cli.refusal("import", project, scans, "--table", write(tmp_path / "bad.csv", table))
    assert snapshot(study) == before
    assert not (tmp_path / "New.sonocadx").exists()


def test_cancelling_leaves_the_project_as_it_was(study, scans):
    for seed in range(12):
        save_scan(scans / f"{seed}.png", seed)
    with closing(Project.create(study)) as project:
        before = snapshot(study)
        with closing(import_files(project, [scans])) as job:
            next(progress for progress in job if progress.done == 3)
        assert snapshot(study) == before


def test_nothing_to_import_makes_no_project(cli, study, scans):
    assert "no such file or folder" in cli.refusal("import", study, scans)
    scans.mkdir()
    assert "No usable image" in cli.refusal("import", study, scans)
    assert not study.exists()
