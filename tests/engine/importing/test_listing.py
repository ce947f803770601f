import os
import sys
import zipfile

import pytest
from PIL import Image
from pydicom import dcmread, uid
from pydicom.fileset import FileSet
from support.shapes import loop, save_dicom, save_mask, save_scan, write

from sonocadx.engine.importing import find_files as listing
from sonocadx.imaging.io import dicom


def reasons(files):
    return {file["path"].rsplit("/", 1)[-1]: file["reason"] for file in files if file["reason"]}


def zipped(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, file in members.items():
            archive.writestr(name, file.read_bytes())
    return path


@pytest.mark.parametrize("held_whole", [10**6, 0])
def test_an_archive_is_read_like_a_folder(cli, tmp_path, monkeypatch, held_whole):
    monkeypatch.setattr(listing, "_READ_WHOLE_BYTES", held_whole)
    members = {
        "export/a/IM1": save_dicom(tmp_path / "0", 0, "P1", picture=loop(3)),
        "export\\b\\scan.png": save_scan(tmp_path / "1.png", 1),
        "export/b/scan_mask.png": save_mask(tmp_path / "2.png"),
    }
    table = write(tmp_path / "t.csv", "case,label\na,B\nb,M")
    result = cli.json(
        "import", tmp_path / "S.sonocadx", zipped(tmp_path / "e.zip", members), "--table", table
    )
    assert [result[key] for key in ("benign", "malignant", "views", "skipped")] == [1, 1, 2, []]
    assert [view["case"] for view in cli.json("features", tmp_path / "S.sonocadx")["views"]] == ["b"]


def test_no_member_leaves_its_archive(cli, tmp_path):
    scan, folder = save_scan(tmp_path / "a.png", 0), tmp_path / "deep" / "in"
    folder.mkdir(parents=True)
    names = ["../up.png", f"{tmp_path}/root.png", "..\\back.png", "C:/drive.png", "inner.zip", "fine.png"]
    result = cli.json("import", folder / "S.sonocadx", zipped(folder / "e.zip", dict.fromkeys(names, scan)))
    assert result["views"] == 1
    assert sum("outside the archive" in file["reason"] for file in result["skipped"]) == 4
    assert "inside an archive" in reasons(result["skipped"])["inner.zip"]
    assert list(tmp_path.rglob("*.png")) == [scan]


@pytest.mark.parametrize(
    ("limit", "cause"),
    [
        ("MAX_UNPACKED_BYTES", "past the limit"),
        ("MAX_MEMBERS", "past the limit"),
        ("MAX_MEMBER_BYTES", "unpacks to"),
    ],
)
def test_an_archive_past_a_limit_is_refused(cli, tmp_path, monkeypatch, limit, cause):
    monkeypatch.setattr(listing, limit, 0)
    (file,) = cli.json("inspect", zipped(tmp_path / "e.zip", {"a": save_scan(tmp_path / "a.png", 0)}))[
        "files"
    ]
    assert cause in file["reason"]


def test_a_dicomdir_gives_its_files_and_names_those_that_are_gone(cli, tmp_path):
    disc = FileSet()
    for seed in range(3):
        tags = {"StudyDate": "20200101", "StudyTime": "1200", "StudyID": "1", "SeriesNumber": 1}
        disc.add(save_dicom(tmp_path / str(seed), seed, "P1", **tags))
    disc.write(tmp_path / "cd")
    next((tmp_path / "cd").rglob("IM000001")).unlink()
    result = cli.json("import", tmp_path / "S.sonocadx", tmp_path / "cd" / "DICOMDIR")
    assert (result["lesions"], result["views"]) == (1, 2)
    assert reasons(result["skipped"])["IM000001"] == "the DICOMDIR lists it, but it is missing"


@pytest.mark.skipif(sys.platform != "linux", reason="other systems allow no such files")
def test_odd_entries_in_a_folder(cli, tmp_path):
    save_scan(tmp_path / "in" / os.fsdecode(b"caf\xe9.png"), 0)
    (tmp_path / "in" / "loop").symlink_to("loop")
    (tmp_path / "in" / "link").symlink_to(tmp_path)
    os.mkfifo(tmp_path / "in" / "pipe")
    assert "1 of 4 files" in cli.text("inspect", tmp_path / "in")
    table = write(tmp_path / "t.csv", "case,label\na,B")
    result = cli.json("import", tmp_path / "S.sonocadx", tmp_path / "in", "--table", table)
    assert (result["views"], sorted(reasons(result["skipped"]))) == (1, ["link", "loop", "pipe"])


def test_inspect_knows_masks_by_their_names(cli, tmp_path):
    save_scan(tmp_path / "a.png", 0)
    for name in ("a_mask.png", "a_other1.png"):
        save_mask(tmp_path / name)
    _, mask, other = cli.json("inspect", tmp_path)["files"]
    assert (mask["warning"], other["usable"]) == ("taken as the mask of a.png", False)


def test_inspect_and_import_name_the_same_faults_and_take_the_rest(cli, tmp_path, monkeypatch):
    folder = tmp_path / "in"
    good = save_dicom(folder / "dicom.png", 0, "P1")
    save_scan(folder / "picture.png", 1).rename(folder / "picture.dcm")
    (folder / "empty").touch()
    (folder / "cut").write_bytes(save_dicom(tmp_path / "loop", 2, "P2", picture=loop(3)).read_bytes()[:-99])
    (folder / "cut.zip").write_bytes(zipped(tmp_path / "e.zip", {"a": good}).read_bytes()[:-99])
    write(folder / "text.dcm", "a letter")
    save_dicom(folder / "wide", 3, "P3", Rows=6000, Columns=6000)
    save_dicom(folder / "long", 4, "P4", NumberOfFrames=5000)
    Image.new("1", (6000, 6000)).save(folder / "huge.png")
    deflated = dcmread(good)
    deflated.file_meta.TransferSyntaxUID = uid.DeflatedExplicitVRLittleEndian
    deflated.save_as(folder / "deflated")
    monkeypatch.setattr(dicom, "MAX_DEFLATED_BYTES", 1000)
    before = set(tmp_path.rglob("*"))
    inspected = reasons(cli.json("inspect", folder)["files"])
    assert set(tmp_path.rglob("*")) == before
    assert inspected == {
        "empty": "the file is empty",
        "cut": "the file is truncated",
        "cut.zip": "the ZIP archive is truncated or damaged",
        "text.dcm": "not a readable DICOM, PNG, JPEG, BMP or TIFF image",
        "wide": "the image has more than 25 million pixels",
        "huge.png": "the image has more than 25 million pixels",
        "long": "the loop has more than 2,000 frames",
        "deflated": "the deflated file unpacks to more than 0 MB",
    }
    result = cli.json("import", tmp_path / "S.sonocadx", folder)
    assert (result["views"], reasons(result["skipped"])) == (2, inspected)
