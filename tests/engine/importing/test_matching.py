"""Each image is joined to its own row. The wrong pathology is worse than none."""

from contextlib import closing

import openpyxl
import pytest
from support.shapes import save_dicom, save_scan, snapshot, write

from sonocadx.engine.core.jobs import finish
from sonocadx.engine.importing.preview import preview_import
from sonocadx.engine.importing.run import carry_out, import_files, propose_mapping
from sonocadx.engine.storage.project import Project

LEFT, RIGHT = {"ImageLaterality": "L"}, {"ImageLaterality": "R"}


def pathologies(study):
    with closing(Project(study)) as project:
        return [project.truth_of(view.lesion).pathology[0] for view in project.study.views]


def save_all(folder, files, seed=0):
    for number, (name, patient, tags) in enumerate(files, seed):
        save_dicom(folder / name, number, patient, str(number), **tags)
    return folder


@pytest.mark.parametrize(
    ("files", "table", "expected"),
    [
        ([("1/a", "555001", {})], "Case,MRN,Result\n1,777777,M", "u"),
        ([("a", "555001", {"AccessionNumber": "A1"})], "Case,MRN,Result\nA1,777777,M", "u"),
        ([("1/a", "555001", {})], "Case,Patient,Result\n1,P01,M", "m"),
        ([("a", "2", {}), ("b", "3", {})], "Lesion,Patient ID,Result\n1,1,M\n2,1,M\n3,2,B\n4,3,M", "bm"),
        (
            [("a", "555001", {"AccessionNumber": "A1"}), ("b", "555001", {"AccessionNumber": "A2"})],
            "Case,MRN,Result\nA2,555001,M",
            "um",
        ),
        (
            [("a", "555001", {"AccessionNumber": "A1"}), ("b", "555001", {"AccessionNumber": "A2"})],
            "Case,MRN,Accession,Result\nx,555001,A1,B\ny,555001,A2,M",
            "bm",
        ),
        ([("a", "555001", {"AccessionNumber": "A1"})], "Case,MRN,Accession,Result\nx,555001,LAB9,B", "b"),
        (
            [("a", "555001", LEFT), ("b", "555001", RIGHT)],
            "Case,MRN,Side,Result\nx,555001,Left breast,M",
            "mu",
        ),
        ([("a", "555001", LEFT), ("b", "555001", RIGHT)], "MRN,Result\n555001,M", "uu"),
        ([("a", "555001", LEFT), ("b", "555001", RIGHT)], "MRN,Side,Result\n555001,L,B\n555001,R,M", "bm"),
        ([("A1/a", "555001", {}), ("A2/b", "555001", {})], "Case,MRN,Result\nA1,555001,M\nA2,,B", "mu"),
    ],
)
def test_an_image_gets_its_own_pathology_or_none(cli, study, tmp_path, files, table, expected):
    cli.text("import", study, save_all(tmp_path / "in", files), "--table", write(tmp_path / "t.csv", table))
    assert "".join(pathologies(study)) == expected
    assert b"555001" not in b"".join(snapshot(study).values())


def test_a_merged_cell_holds_for_all_its_rows(cli, study, tmp_path):
    book = openpyxl.Workbook()
    for row in (["Case", "Result", "MRN", "Age"], ["A1", "M", 555001, 61], ["A2", "B"]):
        book.active.append(row)
    for cells in ("C2:C3", "D2:D3"):
        book.active.merge_cells(cells)
    book.save(tmp_path / "t.xlsx")
    folder = save_all(tmp_path / "in", [("A1/a", "555001", {}), ("A2/b", "555001", {})])
    cli.text("import", study, folder, "--table", tmp_path / "t.xlsx")
    assert pathologies(study) == ["m", "b"]
    with closing(Project(study)) as project:
        assert project.truth["A2"].age == 61


def test_a_second_batch_cannot_give_a_case_to_another_patient(cli, study, tmp_path):
    first, second = (write(tmp_path / f"{n}.csv", f"Case,MRN,Result\n1,55500{n},M") for n in (1, 2))
    cli.text("import", study, save_all(tmp_path / "a", [("x", "555001", {})]), "--table", first)
    other = save_all(tmp_path / "b", [("x", "555002", {})], seed=5)
    assert "row 2: the project's lesion 1 is of another patient" in cli.refusal(
        "import", study, other, "--table", second
    )
    assert (
        cli.json("import", study, save_all(tmp_path / "c", [("x", "555001", {})], 7), "--table", first)[
            "views"
        ]
        == 2
    )


@pytest.mark.parametrize("table", ["Patient ID,Pathology\n482913,M", "Case,Pathology\n482913,M"])
def test_a_patients_number_is_no_lesions_name(cli, study, tmp_path, table):
    patient = "" if table.startswith("Patient") else "0000482913"
    folder = save_all(tmp_path / "in", [("482913/a", patient, {})])
    cli.text("import", study, folder, "--table", write(tmp_path / "t.csv", table))
    assert pathologies(study) == ["m"]
    assert b"482913" not in b"".join(snapshot(study).values())


def test_recoding_too_late_is_refused_not_ignored(cli, study, tmp_path):
    arguments = (
        "import",
        study,
        save_scan(tmp_path / "Doe.png", 0),
        "--table",
        write(tmp_path / "t.csv", "case,label\nDoe,B"),
    )
    cli.text(*arguments)
    assert "Recoding needs a new project" in cli.refusal(*arguments, "--recode")


def test_importing_again_keeps_what_was_regrouped(study, tmp_path):
    scans = [save_scan(tmp_path / f"a_{number}.png", number) for number in range(2)]
    table = write(tmp_path / "t.csv", "case,label\na,malignant")
    with closing(Project.create(study)) as project:
        preview = finish(preview_import(project, scans, finish(propose_mapping(project, table))))
        finish(carry_out(preview.in_a_new_lesion(preview.scans[1:])))
        finish(import_files(project, scans, table))
        assert [view.lesion for view in project.study.views] == ["a", "SC-0001"]
