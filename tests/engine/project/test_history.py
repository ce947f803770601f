import csv
import errno
import json
import shutil
from contextlib import closing
from unittest.mock import patch

import pytest
from openpyxl import load_workbook
from support.shapes import CENTRE, save_dicom, write

from sonocadx.engine.core.jobs import finish
from sonocadx.engine.importing import burned_in_text as pixels
from sonocadx.engine.outlining.editor import Annotator
from sonocadx.engine.storage import trail
from sonocadx.engine.storage.hdf5 import read_tree, write_tree
from sonocadx.engine.storage.project import Project
from sonocadx.engine.study.marks import Method
from sonocadx.imaging.geometry import Box, Point


@pytest.fixture
def study(cli, tmp_path):
    for seed, name in enumerate(["a", "b"]):
        save_dicom(tmp_path / "in" / f"{name}.dcm", seed, f"MRN-77{name}", name)
    table = write(tmp_path / "t.csv", "case,label,image\nleft,benign,a\n=1+1,benign,b")
    cli.text("import", tmp_path / "S.sonocadx", tmp_path / "in", "--table", table)
    return tmp_path / "S.sonocadx"


def told(cli, study, *flags):
    entries = cli.json("history", study, *flags)["entries"]
    return [(entry["author"], entry["what"], entry["subject"], entry["detail"]) for entry in entries]


def problems(cli, study):
    cli.run("check", study, "--json")
    return {problem["path"]: problem["reason"] for problem in json.loads(cli.out)["problems"]}


def test_each_edit_is_recorded_with_its_author(cli, study):
    with closing(Project(study)) as project:
        project.author, view = "Ann", project.study.views[0]
        project.set_method(Method.HORSCH)
        annotator = Annotator(project)
        annotator.click(view, Point(*CENTRE))
        annotator.accept(view)
        annotator.undo()
        annotator.flag(view, True, False)
        annotator.remove(view)
        annotator.set_scale(view, Point(10, 5), Point(110, 5), 10)
        pixels.sign_off(project, [view], "Bo")
        finish(pixels.blank_boxes(project, {view.scanner: [Box(0, 0, 4, 30)]}))
    entries = [entry for entry in told(cli, study)[1:] if entry[1] != "method"]
    assert [entry[:3] for entry in entries] == [
        *(
            ("Ann", what, "left, view 1")
            for what in ("mark", "outline", "outline", "flag", "mark", "calibration")
        ),
        ("Bo", "sign-off", "left, view 1"),
        ("Ann", "blanking", view.scanner),
    ]
    assert entries[0][3].startswith("at x 70.0, y 50.0, horsch outline of 1,")
    assert [entry[3] for entry in entries[1:4]] == ["accepted", "undo: no longer accepted", "colour Doppler"]
    assert entries[5][3] == "from the file's own to 0.1 × 0.1 mm a pixel"
    assert told(cli, study, "--author", "bo") == told(cli, study, "--what", "sign-off") == [entries[6]]
    assert told(cli, study, "--search", "LEFT undo") == [entries[2]]


def test_a_change_of_pathology_is_recorded_and_exported_as_text(cli, study, tmp_path):
    table = write(tmp_path / "u.csv", "case,label,age,image\n=1+1,malignant,61,b")
    cli.text("import", study, tmp_path / "in", "--table", table)
    wanted = ["pathology", "=1+1", "pathology from benign to malignant; age from none to 61"]
    assert [list(entry[1:]) for entry in told(cli, study)] == [
        ["import", "Study", "2 views of 2 lesions added"],
        wanted,
    ]
    for name in ("h.csv", "h.xlsx"):
        cli.text("history", study, "--what", "pathology", "--out", tmp_path / name)
    with (tmp_path / "h.csv").open(encoding="utf-8-sig") as file:
        assert list(csv.reader(file))[1][3:] == [wanted[0], "'=1+1", wanted[2]]
    _, cells = load_workbook(tmp_path / "h.xlsx").active.rows
    assert [(cell.value, cell.data_type) for cell in cells[3:]] == [(text, "s") for text in wanted]
    assert "must end in .csv or .xlsx" in cli.refusal("history", study, "--out", tmp_path / "h.pdf")


def test_the_trail_holds_no_name_of_a_patient_or_a_lesion(study):
    with closing(Project(study)) as project:
        Annotator(project).flag(project.study.views[0], True, True)
    text = str(read_tree(study / "history" / "0000.h5"))
    assert "calipers" in text
    assert not [word for word in ("MRN", "Doe", "left", ".dcm") if word in text]


@pytest.fixture
def long_trail(study, monkeypatch):
    """The trail has three parts of three entries."""
    monkeypatch.setattr(trail, "ENTRIES_PER_PART", 3)
    with closing(Project(study)) as project:
        for turn in range(1, 9):
            if turn == 8:
                shutil.copy(study / "history" / "0002.h5", study.with_name("earlier.h5"))
            Annotator(project).flag(project.study.views[0], bool(turn % 2), False)
    return study / "history"


@pytest.mark.parametrize("part", ["0000.h5", "0002.h5"])
@pytest.mark.parametrize("rehash", [False, True])
def test_an_entry_that_is_altered_and_sealed_again_is_evident(cli, study, long_trail, part, rehash):
    assert problems(cli, study) == {}
    tree = read_tree(long_trail / part)
    tree["entries"]["author"][1] = "Someone else"
    if rehash:
        tree["hash"] = trail.chained(tree["previous"], trail.unpack_part(0, tree, []).entries)
    write_tree(long_trail / part, tree)
    assert problems(cli, study) == {f"history/{part}": "the history was altered after it was written"}


@pytest.mark.parametrize("part", ["0000.h5", "0001.h5", "0002.h5", None])
def test_missing_entries_stay_evident_when_work_goes_on(cli, study, long_trail, part):
    if part:
        (long_trail / part).unlink()
    else:
        shutil.copy(study.with_name("earlier.h5"), long_trail / "0002.h5")
    assert list(problems(cli, study)) == [f"history/{part or '0002.h5'}"]
    with closing(Project(study)) as project:
        Annotator(project, "Cy").flag(project.study.views[0], False, True)
    assert list(problems(cli, study)) == [f"history/{part or '0002.h5'}"]
    assert told(cli, study)[-1] == ("Cy", "flag", "left, view 1", "calipers")
    assert "may be incomplete" in cli.err


def test_an_older_copy_of_a_file_is_evident(cli, study):
    before = (study / "study.h5").read_bytes()
    with closing(Project(study)) as project:
        Annotator(project).flag(project.study.views[0], True, False)
    (study / "study.h5").write_bytes(before)
    assert "older than the history" in problems(cli, study)["study.h5"]


def test_a_failed_write_at_the_start_of_a_part_is_no_damage(cli, study, long_trail):
    with closing(Project(study)) as project:
        with (
            patch("os.fsync", side_effect=OSError(errno.EIO, "failed")),
            pytest.raises(OSError, match="failed"),
        ):
            project.record("export", "Study", "masks")
        project.write("study.h5", project.read("study.h5"))
    with closing(Project(study)) as project:
        assert project.damaged == problems(cli, study) == {}
