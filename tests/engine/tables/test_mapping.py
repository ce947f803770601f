from contextlib import closing

import pytest
from support.shapes import save_dicom, save_scan, snapshot, write

from sonocadx.engine.core.errors import InputError
from sonocadx.engine.storage.project import Project
from sonocadx.engine.tables import mapping
from sonocadx.engine.tables.pathology import read_sheet


@pytest.fixture
def read(tmp_path):
    return lambda text: read_sheet(write(tmp_path / "t.csv", text))


@pytest.fixture
def load(cli, tmp_path):
    def run(table, *flags, images=True, how=cli.json):
        paths = [tmp_path / "in"] if images else []
        return how(
            "import", tmp_path / "S.sonocadx", *paths, "--table", write(tmp_path / "t.csv", table), *flags
        )

    return run


def labelled(tmp_path):
    with closing(Project(tmp_path / "S.sonocadx")) as project:
        return [project.truth_of(view.lesion).pathology for view in project.study.views]


@pytest.mark.parametrize(
    "text",
    [
        "Case ID,Pathology\n007,B\n12,M",
        "Breast study\n\nPatient No.;Sex;Result\n007;M;0\n12;M;1",
        "Lesion,Malignant?\n007,no\n12,Yes",
        "Lesion,Benign\n007,1\n12,0",
        "Study no,Diagnosis,Class\n007,cyst,Benign\n12,ductal carcinoma,Malignant",
        "ID,Befund\n007,benigne\n12,maligne",
    ],
)
def test_a_plain_sheet_is_understood_and_the_reading_reported(read, text):
    sheet = read(text)
    assert {case: truth.pathology for case, truth in sheet.truth.items()} == {
        "007": "benign",
        "12": "malignant",
    }
    assert sheet.notes[0].startswith("The table was read with case from")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("case,result\na,1\nb,2", "row 2: the label '1'"),
        ("case,result\na,yes\nb,no", "row 2: the label 'yes'"),
        ("case,biopsy,outcome\na,B,M\nb,M,M", "holds the label: 'biopsy', 'outcome'"),
        ("case,histology,opinion\na,cyst,M\nb,IDC,B", "holds the label: 'histology', 'opinion'"),
        ("case,0 = malignant\na,0\nb,1", "holds the label"),
        ("case,lesion,label\na,1,B\na,2,B", "holds the case: 'case', 'lesion'"),
        ("case,pathology,outcome\na,IDC,", "holds the label"),
        ("Nummer,label\na,B", "holds the case"),
        ("case,label\na,B\nb,B\na,M\nb,M", "row 4: case 'a' has another pathology.*row 5: case 'b'"),
    ],
)
def test_a_doubt_is_never_guessed(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_ages_as_people_type_them(read):
    sheet = read("case,label,Age (years)\na,B,54 y\nb,B,>89\nc,B,97\nd,B,n/a")
    assert [truth.age for truth in sheet.truth.values()] == [54, 90, 90, None]


def test_a_sheet_has_a_limit_of_rows(read, monkeypatch):
    monkeypatch.setattr(mapping, "MAX_SHEET_ROWS", 2)
    with pytest.raises(InputError, match="past the limit of 2 rows"):
        read("case,label\na,B\nb,B")


def test_flags_settle_a_mapping_and_the_project_remembers_it(cli, load, tmp_path):
    for seed, name in enumerate("abc"):
        save_scan(tmp_path / "in" / f"{name}.png", seed)
    table = "Nummer,Befund\na,Zyste\nb,Karzinom"
    assert "--column case=HEADING" in load(table, how=cli.refusal)
    columns = "--column", "case=nummer", "--column", "label=Befund"
    assert "--label 'zyste=MEANING'" in load(table, *columns, how=cli.refusal)
    assert "ROLE=HEADING" in load(table, "--column", "fall=Nummer", how=cli.refusal)
    first = load(table, *columns, "--label", "Zyste=benign", "--label", "karzinom=malignant")
    assert first["lesions_without_row"] == ["SC-0001"]
    later = load("Nummer,Befund\nc,Karzinom\nd,Zyste", images=False)
    assert labelled(tmp_path) == ["benign", "malignant", "malignant"]
    assert (later["rows_without_image"], "as before" in later["notes"][0]) == ([3], True)
    assert b"zyste" not in b"".join(snapshot(tmp_path / "S.sonocadx").values()).lower()


def test_a_later_sheet_joins_through_the_key_without_the_files(cli, load, tmp_path):
    files = [
        save_dicom(tmp_path / "in" / "1", 0, "0071"),
        save_dicom(tmp_path / "in" / "2", 1, "0072", AccessionNumber="A-9"),
    ]
    cli.text("import", tmp_path / "S.sonocadx", tmp_path / "in")
    for file in files:
        file.unlink()
    assert load("case,label\n0071,M\nA-9,B", images=False)["skipped"] == []
    assert labelled(tmp_path) == ["malignant", "benign"]


def test_a_new_batchs_sheet_does_not_label_an_earlier_file_of_the_same_name(cli, load, tmp_path):
    cli.text("import", tmp_path / "S.sonocadx", save_scan(tmp_path / "earlier" / "1.png", 0))
    save_scan(tmp_path / "in" / "1.png", 1)
    load("case,label\n1,M")
    assert labelled(tmp_path) == ["unknown", "malignant"]


def test_a_patients_rows_are_told_apart_by_side_or_reported(load, tmp_path):
    for seed, (patient, side) in enumerate([("P1", "R"), ("P1", "L"), ("P2", ""), ("0044", "")]):
        save_dicom(tmp_path / "in" / f"IM{seed}", seed, patient, Laterality=side)
    result = load("case,patient,side,label\nw,P1,left,B\nx,P1,right,M\ny,P2,,B\nz,P2,,M\n44,,,M")
    assert labelled(tmp_path) == ["malignant", "benign", "unknown", "unknown"]
    assert result["rows_without_image"] == [4, 5, 6]
    assert any(
        note.startswith("Rows that fit the same") and note.endswith("4 and 5.") for note in result["notes"]
    )
    assert any("leading zeros" in note and note.endswith(": 6.") for note in result["notes"])


def test_a_patient_id_outranks_a_folders_number(load, tmp_path):
    save_dicom(tmp_path / "in" / "1" / "IM", 0, "P2")
    load("case,patient,label\n1,P1,B\n2,P2,M")
    assert labelled(tmp_path) == ["malignant"]


def test_the_same_pixels_under_two_lesions_are_reported(load, tmp_path):
    for name in "ab":
        save_scan(tmp_path / "in" / f"{name}.png", 0)
    result = load("case,label\na,B\nb,M")
    assert result["views"] == 1
    assert result["skipped"][0]["reason"].endswith("under another lesion")
    assert any("leak across the bootstrap: rows 2 and 3" in note for note in result["notes"])
