"""Pathology, identity and outlines are never guessed from something that could mean otherwise."""

from contextlib import closing
from pathlib import Path

import pytest
from support.shapes import save_dicom, save_scan, write

from sonocadx.engine.core.jobs import finish
from sonocadx.engine.importing.preview import preview_import
from sonocadx.engine.importing.questions import answered, questions
from sonocadx.engine.importing.run import propose_mapping
from sonocadx.engine.storage.project import Project

INPUTS = Path(__file__).parent / "inputs"
MASKS = Path(__file__).parents[2] / "imaging" / "io" / "inputs"
# labelme's polygon has an area of 576 and 48 pixels on its border, so by Pick's theorem it covers these.
DIAMOND = 576 + 48 // 2 + 1


def patients(project):
    return [lesion.patient for lesion in project.study.lesions.values()]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("biopsy-column/t.csv", "holds the label: 'Biopsy', 'Pathology'"),
        ("biopsy-column/typo.csv", "holds the label: 'Biopsy', 'Pathology'"),
        ("biopsy-column/idc.csv", "--label 'idc=MEANING'"),
        ("excel-ids/t.xlsx", "row 3: '2026-01-02' under 'case' is a date"),
        ("formula-cells/t.xlsx", "row 2: the formulas have no stored values"),
    ],
)
def test_a_doubtful_table_is_refused(cli, study, table, message):
    assert message in cli.refusal(
        "import", study, (INPUTS / table).with_name("img"), "--table", INPUTS / table
    )
    assert not study.exists()


def test_anonymous_women_are_not_one_patient(cli, study, stored):
    folder = INPUTS / "anonymous-patient-id"
    result = cli.json("import", study, folder / "in", "--table", folder / "t.csv")
    assert patients(stored()) == [""] * 12
    assert any("stands for nobody" in note and "(12 in all)" in note for note in result["notes"])


@pytest.mark.parametrize(
    ("tag", "first", "second", "count"),
    [
        ("IssuerOfPatientID", "A", "B", 2),
        ("PatientName", "Doe^Jane", "Roe^Ann", 2),
        ("PatientBirthDate", "19600101", "19700101", 2),
        ("PatientName", "MUELLER^ANNA", "Muller^Anna^Maria", 1),
        ("PatientBirthDate", "19600101", "", 1),
    ],
)
def test_one_id_may_be_two_patients_even_across_imports(
    cli, study, stored, tmp_path, tag, first, second, count
):
    for seed, value in enumerate([first, second, second]):
        cli.text("import", study, save_dicom(tmp_path / str(seed), seed, "P1", str(seed), **{tag: value}))
    assert patients(stored()) == ["SP-0001", f"SP-000{count}", f"SP-000{count}"]


def test_a_row_is_not_given_to_two_people_with_one_id(cli, study, stored, tmp_path):
    for seed, name in enumerate(["Doe^Jane", "Roe^Ann"]):
        save_dicom(tmp_path / "in" / f"IM{seed}", seed, "555001", str(seed), PatientName=name)
    arguments = "import", study, tmp_path / "in", "--table", write(tmp_path / "t.csv", "MRN,Result\n555001,M")
    result = cli.json(*arguments)
    assert (result["lesions"], result["malignant"], "--trust-ids" in result["notes"][0]) == (2, 0, True)
    result = cli.json(*arguments, "--trust-ids")
    assert (result["lesions"], result["malignant"], patients(stored())) == (1, 1, ["SP-0001"])


def test_an_unrelated_accession_number_neither_renames_a_case_nor_takes_its_row(cli, study, stored, tmp_path):
    save_dicom(tmp_path / "in" / "7.dcm", 0, "P100", AccessionNumber="A55")
    save_dicom(tmp_path / "in" / "8.dcm", 1, "P200", "2", AccessionNumber="7")
    cli.text("import", study, tmp_path / "in", "--table", write(tmp_path / "t.csv", "case,label\n7,M\n8,B"))
    assert [view.lesion for view in stored().study.views] == ["7", "8"]


def test_a_changed_pathology_comes_first_with_both_values(cli, study, tmp_path):
    cli.text(
        "import",
        study,
        save_scan(tmp_path / "a.png", 0),
        "--table",
        write(tmp_path / "t.csv", "case,label\na,B"),
    )
    later = write(tmp_path / "u.csv", "case,label\na,M\n" + "".join(f"x{row},B\n" for row in range(218)))
    cli.text("import", study, "--table", later)
    first, *rest = cli.err.splitlines()
    assert first == "Lesions whose pathology this import changes (1): a from benign to malignant."
    assert any("(218): row 3" in line and "row 220" not in line for line in rest)
    cli.text("import", study, "--table", later, "--details")
    assert "row 220" in cli.err


def test_copies_with_opposite_pathologies_are_asked_about_and_left_out_together(study, tmp_path):
    scans = [save_scan(tmp_path / f"{name}.png", 0) for name in "ab"]
    with closing(Project.create(study)) as project:
        mapping = finish(propose_mapping(project, write(tmp_path / "t.csv", "case,label\na,B\nb,M")))
        preview = finish(preview_import(project, scans, mapping))
        (question,) = questions(preview)
        assert question.answer == "a.png: benign in row 2"
        assert answered(preview, question, "b.png: malignant in row 3").totals.malignant == 1
        assert preview.moved(preview.scans[:1], None).totals.views == 0


@pytest.mark.parametrize(
    ("folder", "areas"),
    [
        ("mask-contour-only", [893]),
        ("mask-loop-stack", [893]),
        ("mask-nifti-nrrd-seg", [893, DIAMOND, 893, 893, 893]),
    ],
)
def test_masks_of_every_format_reach_their_views(cli, study, stored, folder, areas):
    assert cli.json("import", study, MASKS / folder)["skipped"] == []
    project = stored()
    assert [project.reference(view).sum() for view in project.study.views] == areas
    assert "unknown" not in {project.truth_of(name).pathology for name in project.study.lesions}


def test_a_mask_that_may_not_fit_is_noted(cli, study):
    assert "may not fit" in cli.json("import", study, MASKS / "mask-exif-180")["notes"][0]
