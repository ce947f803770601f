"""A project is checked, backed up and restored, and opens with a damaged file."""

import errno
import json
import shutil
import threading
import zipfile
from contextlib import closing
from pathlib import Path

import h5py
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.shapes import snapshot

from sonocadx.engine.core.errors import DamagedError, InputError
from sonocadx.engine.core.jobs import finish
from sonocadx.engine.outlining.editor import Annotator
from sonocadx.engine.project.backup import restore_backup, write_backup
from sonocadx.engine.project.check import check_project
from sonocadx.engine.storage import hdf5, spare
from sonocadx.engine.storage.project import Project

OLD = Path(__file__).parents[2] / "projects" / "format-1.sonocadx"


@pytest.fixture
def study(tmp_path):
    """The study is small, with a file of each kind."""
    path = shutil.copytree(OLD, tmp_path / "S.sonocadx")
    with closing(Project(path)) as project:
        Annotator(project).accept(project.study.views[0])
    return path


def flip(path, place=2000, bit=0):
    content = bytearray(path.read_bytes())
    content[place % len(content)] ^= 1 << bit
    path.write_bytes(content)


def found(path):
    return finish(check_project(path)).problems


@given(st.integers(0, 99), st.integers(0, 20) | st.integers(0, 10**6), st.integers(0, 7))
def test_any_flipped_bit_is_named(study, which, place, bit):
    files = sorted(study.rglob("*.h5"))
    flip(file := files[which % len(files)], place, bit)
    problems = found(study)
    flip(file, place, bit)
    assert list(problems) == [file.relative_to(study).as_posix()]


def test_any_missing_or_emptied_file_is_named(study, tmp_path):
    for file in sorted(set(study.rglob("*.h5")) - set(study.glob("format-1/**/*"))):
        name = file.relative_to(study).as_posix()
        file.rename(tmp_path / "away")
        assert list(found(study)) == [name]
        file.touch()
        assert list(found(study)) == [name]
        (tmp_path / "away").replace(file)


def test_check_reports_in_json_and_changes_nothing(cli, study):
    (study / "lock").unlink(missing_ok=True)
    for leftover in ("marks/.0a1b.partial", f"images/{'0' * 32}.h5", "notes.h5", "runs/tmp.h5"):
        (study / leftover).write_bytes(b"half")
    assert cli.json("check", study)["ok"]
    flip(study / "truth.h5")
    before = snapshot(study)
    assert cli.run("check", study, "--json") == 1
    reason = "the file is damaged (its checksum does not match)"
    assert (
        json.loads(cli.out).items()
        >= {"ok": False, "problems": [{"path": "truth.h5", "reason": reason}]}.items()
    )
    assert (snapshot(study), (study / "lock").exists()) == (before, False)
    assert "no such project" in cli.refusal("check", study / "nothing")


@pytest.mark.parametrize("spoil", [flip, Path.unlink])
def test_damaged_marks_are_not_taken_for_none_nor_overwritten(cli, study, spoil):
    spoil(study / "marks" / "0000.h5")
    before = snapshot(study)
    with closing(Project(study)) as project:
        view = project.study.views[0]
        assert list(project.damaged) == ["marks/0000.h5"]
        assert project.truth["simulated-2"].age == 51
        assert project.scan(view).shape
        with pytest.raises(DamagedError, match=r"0000\.h5"):
            Annotator(project).use_reference(view)
    for command in ("features", "repeatability"):
        assert "0000.h5: the file is " in cli.refusal(command, study)
    assert snapshot(study) == before


@pytest.mark.parametrize("spoil", [flip, Path.unlink])
def test_a_project_opens_whole_without_its_study_file(cli, study, spoil, caplog):
    with closing(Project(study)) as project:
        Annotator(project).flag(project.study.views[1], True, False)
        before = project.study, project.truth
    spoil(study / "study.h5")
    spoilt = [file.read_bytes() for file in study.glob("study.h5")]
    with closing(Project(study)) as project:
        assert (project.study, project.truth, list(project.damaged)) == (*before, ["study.h5"])
        assert "study.h5: the file is" in caplog.text
        Annotator(project).click(project.study.views[1], project.mark(project.study.views[1]).centre)
        assert project.mark(project.study.views[1]).method == "horsch"
        with pytest.raises(DamagedError, match=r"study\.h5.*loses nothing"):
            Annotator(project).flag(project.study.views[1], False, False)
    assert list(found(study)) == ["study.h5"]
    assert cli.json("check", study, "--give-up")["ok"]
    assert [file.read_bytes() for file in study.glob("given-up/*")] == spoilt
    with closing(Project(study)) as project:
        assert (project.study, project.truth, project.damaged) == (*before, {})


def test_a_spare_that_missed_a_change_does_not_stand_in(cli, study, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with closing(Project(study)) as project, monkeypatch.context() as patch:
        patch.setattr(spare, "replace_file", full)
        Annotator(project).flag(project.study.views[1], True, False)
    assert not found(study)
    flip(study / "study.h5")
    assert "study.h5: the file is damaged" in cli.refusal("features", study)


def test_an_analysis_names_a_damaged_session_or_truth(cli, study):
    for file in (*study.glob("sessions/*.h5"), study / "truth.h5"):
        flip(file)
        cli.run("agreement", study)
        assert f"{file.name}: the file is damaged" in cli.err
        flip(file)


def test_giving_up_keeps_the_bytes_and_is_on_record(cli, study):
    names = ["marks/0000.h5", "truth.h5", min(f"images/{file.name}" for file in study.glob("images/*"))]
    for name in names:
        flip(study / name)
    spoilt = {(study / name).read_bytes() for name in names}
    assert cli.json("check", study, "--give-up")["ok"]
    assert {file.read_bytes() for file in study.glob("given-up/*")} == spoilt
    assert {entry["subject"] for entry in cli.json("history", study, "--what", "loss")["entries"]} == set(
        names
    )
    with closing(Project(study)) as project:
        assert (project.damaged, project.truth, project.mark(project.study.views[1])) == ({}, {}, None)


def test_a_backup_restores_whole_and_nothing_is_overwritten(cli, study, tmp_path):
    archive, copy = tmp_path / "b.zip", tmp_path / "Copy.sonocadx"
    cli.text("backup", study, "--out", archive)
    cli.text("restore", archive, copy)
    assert snapshot(copy) == snapshot(study)
    assert "overwrites nothing" in cli.refusal("restore", archive, copy)
    assert "overwrites nothing" in cli.refusal("backup", study, "--out", archive)
    assert "inside the project" in cli.refusal("backup", study, "--out", study / "b.zip")
    flip(study / "protocol.h5")
    assert "protocol.h5: the file is damaged" in cli.refusal("backup", study)
    assert {path.name for path in tmp_path.iterdir()} == {"b.zip", "Copy.sonocadx", "S.sonocadx"}


def test_a_backup_beside_a_writer_is_of_one_moment(study, tmp_path):
    with closing(Project(study)) as project:
        annotator, view = Annotator(project), project.study.views[0]
        writer = threading.Thread(target=lambda: [annotator.flag(view, not n % 2, False) for n in range(25)])
        writer.start()
        for turn in range(4):
            finish(write_backup(study, tmp_path / f"{turn}.zip"))
        writer.join()
    for turn in range(4):
        finish(restore_backup(tmp_path / f"{turn}.zip", tmp_path / str(turn)))
        flags = hdf5.read_tree(tmp_path / str(turn) / "study.h5")["views"]["doppler"]
        with closing(Project(tmp_path / str(turn))) as copy:
            assert flags[0] == sum(entry.what == "flag" for entry in copy._trail.last.entries) % 2


@pytest.fixture
def archive(study, tmp_path):
    finish(write_backup(study, tmp_path / "b.zip"))
    return tmp_path / "b.zip"


@given(st.integers(-2500, -1) | st.integers(0, 10**6), st.integers(0, 7))
def test_a_spoilt_archive_restores_whole_or_not_at_all(study, archive, tmp_path, place, bit):
    flip(archive, place, bit)
    try:
        finish(restore_backup(archive, tmp_path / "R"))
    except InputError as error:
        assert "b.zip" in str(error)  # noqa: PT017
    else:
        assert snapshot(tmp_path / "R") == snapshot(study)
        shutil.rmtree(tmp_path / "R")
    finally:
        flip(archive, place, bit)
    assert {path.name for path in tmp_path.iterdir()} == {"b.zip", "S.sonocadx"}


@pytest.mark.parametrize(
    ("name", "size", "message"),
    [
        ("Study.sonocadx/../out.h5", 1, "unsafe entry"),
        ("Study.sonocadx/..\\out.h5", 1, "unsafe entry"),
        ("Study.sonocadx/runs/9.h5", 10**8, "would swell"),
    ],
)
def test_an_unsafe_archive_is_refused(cli, archive, tmp_path, name, size, message):
    with zipfile.ZipFile(archive, "a", zipfile.ZIP_DEFLATED) as file:
        file.writestr(name, bytes(size))
    assert message in cli.refusal("restore", archive, tmp_path / "R")
    assert {path.name for path in tmp_path.iterdir()} == {"b.zip", "S.sonocadx"}


@pytest.mark.parametrize(
    "add",
    [
        lambda file: file.create_dataset("a", (10**9,), np.float64, chunks=True),
        lambda file: file.update(a=h5py.SoftLink("/")),
        lambda file: file.update(a=file),
    ],
)
def test_a_sealed_file_from_elsewhere_may_not_swell_or_link(tmp_path, add):
    with h5py.File(path := tmp_path / "f.h5", "w", userblock_size=512) as file:
        add(file)
    content = path.read_bytes()
    path.write_bytes(hdf5._seal(memoryview(content)) + content[512:])
    with pytest.raises(InputError, match="sonocadx did not write this file"):
        hdf5.read_foreign_tree(path, 10**6)
