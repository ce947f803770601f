import csv
import logging
from contextlib import closing

import numpy as np
import pytest
from PIL import Image, ImageDraw
from pydicom import Dataset, dcmread
from support.shapes import SHAPE, loop, pixels, save_dicom, save_mask, save_scan, snapshot, write

from sonocadx.engine.importing.burned_in_text import all_frames_at_once, awaiting, sheet_code
from sonocadx.engine.storage.hdf5 import read_tree
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.identifiers import Identifiers
from sonocadx.imaging.geometry import Box
from sonocadx.imaging.io.identity import Identity

NAME, ID, BORN = "Quillfeather^Zenobia", "MRN7734021", "19310427"
PLANTED = ["quillfeather", "zenobia", "7734021", BORN, "27/04/1931", "1931-04-27"]
BANNER = 16


@pytest.fixture
def study(tmp_path):
    return tmp_path / "S.sonocadx"


def plant(path, seed, picture):
    everything = f"{NAME} {ID} {BORN}"
    banner = Image.new("L", (SHAPE[1], BANNER), 30)
    ImageDraw.Draw(banner).text((0, 2), everything, 255)
    picture[..., :BANNER, :] = banner
    inner, outer = Dataset(), Dataset()
    inner.PatientName, inner.PatientID, inner.PatientBirthDate = NAME, ID, BORN
    outer.ReferencedPatientSequence, outer.RequestedProcedureDescription = [inner], everything
    tags = dict.fromkeys(["Manufacturer", "StudyDescription", "ImageComments", "InstitutionName"], everything)
    tags |= {"PatientName": NAME, "PatientBirthDate": BORN, "StudyDate": "20240101"}
    tags |= {"StudyInstanceUID": f"1.2.7734021.{BORN}", "RequestAttributesSequence": [outer]}
    dataset = dcmread(save_dicom(path, seed, ID, picture=picture, tissue=Box(BANNER, 0, *SHAPE), **tags))
    for holder in (dataset, dataset.SequenceOfUltrasoundRegions[0]):
        holder.private_block(0x0029, "Acme", create=True).add_new(1, "LO", everything)
    dataset.save_as(path)
    save_mask(path.with_name(f"{path.name}_mask.png"))


def test_nothing_planted_reaches_the_project_the_log_or_an_export(cli, caplog, study, tmp_path):
    caplog.set_level(logging.DEBUG)
    folder = tmp_path / "in" / "Zenobia Quillfeather"
    plant(folder / f"Quillfeather_{ID}_{BORN}", 0, pixels(0))
    plant(folder / f"Quillfeather_{ID}_loop", 1, loop(3))
    table = (
        "case,label,Name,DOB,histology,verification\n"
        f'Zenobia Quillfeather,M,Z Quillfeather,1931-04-27,"IDC (Mrs QUILLFEATHER, b. 27/04/1931)",core {ID}'
    )
    key, said = tmp_path / "key.csv", ""
    for command in (
        ("import", study, tmp_path / "in", "--table", write(tmp_path / "t.csv", table), "--key", key),
        ("pixels", study, "--sheet", tmp_path / "out" / "sheet"),
        ("export", study, "--out", tmp_path / "out" / "export"),
    ):
        said += cli.text(*command) + cli.err
    files = snapshot(study) | snapshot(tmp_path / "out")
    everything = f"{said} {caplog.text} {list(files)}".encode() + b"".join(files.values())
    assert [word for word in PLANTED if word.encode() in everything.lower()] == []
    assert ID in key.read_text()
    stored = [read_tree(file)["pixels"] for file in study.glob("images/*")]
    exported = [dcmread(file) for file in (tmp_path / "out").rglob("*.dcm")]
    assert (len(stored), len(exported)) == (5, 4)
    assert not any(
        picture[:BANNER].any() for picture in stored + [dataset.pixel_array for dataset in exported]
    )
    assert {(dataset.PatientID, dataset.PatientAge) for dataset in exported} == {("SP-0001", "090Y")}
    assert not any(element.is_private for dataset in exported for element in dataset.iterall())
    with closing(Project(study)) as project:
        assert project.truth["SC-0001"].histology == "IDC (Mrs [removed], b. [removed])"


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("cyst, MULLER", "cyst, [removed]"),
        ("ab 1234 left", "[removed] left"),
        ("AB1234L", "[removed]L"),
        ("seen 3rd May 2021", "seen [removed]"),
        ("IDC 8500/3, grade 2, 12.5 mm", "IDC 8500/3, grade 2, 12.5 mm"),
    ],
)
def test_free_text_is_scrubbed(text, kept):
    assert Identifiers([Identity("AB-1234", "Müller^Anna")]).scrub(text) == kept


def test_a_sheets_own_names_are_identifiers(cli, study, tmp_path):
    save_scan(tmp_path / "in" / "Okafor 2.png", 0)
    table = write(tmp_path / "t.csv", "case,label,surname,histology\nOkafor 2,B,Okafor,Okafor's cyst")
    cli.text("import", study, tmp_path / "in", "--table", table)
    assert b"okafor" not in b"".join(snapshot(study).values()).lower()


def test_unchecked_pixels_are_exported_only_once_their_sheet_is_signed_off(cli, study, tmp_path):
    save_scan(tmp_path / "in" / "a.png", 0)
    save_mask(tmp_path / "in" / "a_mask.png")
    cli.text("import", study, tmp_path / "in")
    held = cli.json("export", study, "--out", tmp_path / "held")
    assert [held[key] for key in ("masks", "dicom", "held_back", "features")] == [0, 0, 1, 1]
    written = {path.name for path in (tmp_path / "held").iterdir()}
    assert written == {"README.txt", "features.csv", "features-extended.csv"}

    def code():
        with closing(Project(study)) as project:
            return sheet_code(awaiting(project.study))

    stale = code()
    assert stale not in cli.text("pixels", study, "--sheet", tmp_path / "sheet") + cli.err
    cli.text("pixels", study, "--blank", "1:0,0,50,10")
    assert "not the code" in cli.refusal("pixels", study, "--sign-off", stale)
    assert cli.json("pixels", study, "--sign-off", code())["scanners"][0]["unchecked"] == 0
    assert cli.json("export", study, "--out", tmp_path / "out")["dicom"] == 1
    with (tmp_path / "out" / "views.csv").open() as file:
        (row,) = csv.DictReader(file)
    assert dcmread(tmp_path / "out" / "dicom" / f"{row['file']}.dcm").BurnedInAnnotation == "NO"


def test_a_box_is_drawn_once_for_a_scanner(cli, study, tmp_path):
    save_dicom(tmp_path / "in" / "a", 0, "P1", picture=loop(2))
    save_dicom(tmp_path / "in" / "b", 1, "P2", ManufacturerModelName="Two")
    cli.text("import", study, tmp_path / "in")
    assert "no pixel" in cli.refusal("pixels", study, "--blank", "1:500,0,5,5")
    cli.text("pixels", study, "--blank", "1:10,100,40,15")
    save_dicom(tmp_path / "in" / "c", 2, "P3")
    assert cli.json("import", study, tmp_path / "in")["views"] == 3
    with closing(Project(study)) as project:
        seen = [all_frames_at_once(project, view).pixels for view in project.study.views]
    assert [np.count_nonzero(picture == 0) for picture in seen] == [600, 0, 600]
    assert not seen[0][100:115, 10:50].any()
    assert len(list(study.glob("images/*"))) == 4
