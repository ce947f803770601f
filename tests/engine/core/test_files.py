"""Files are written safely on every system: beside other programs, on shares, and after a kill."""

import errno
import os
import sys
import unicodedata
from contextlib import closing
from pathlib import Path, PureWindowsPath

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sonocadx.engine.core import atomic
from sonocadx.engine.core.errors import InputError
from sonocadx.engine.core.file_names import comparable, safe_name
from sonocadx.engine.storage.access import opened_or_created
from sonocadx.engine.storage.folder import is_project
from sonocadx.engine.storage.hdf5 import read_tree, write_tree
from sonocadx.engine.storage.lock import WriterLock
from sonocadx.engine.storage.parcel import PACKAGE, file_name
from sonocadx.engine.storage.project import Project
from sonocadx.engine.tables.writing import write_csv


@given(st.text())
def test_any_text_makes_a_name_that_every_system_takes(text):
    name = safe_name(text)
    assert not set(name) & set('<>:"/\\|?*\0')
    assert name == name.strip(" .") == safe_name(name) != ""
    assert len(f"{name}.sonoanswers".encode()) < 256


def test_readers_with_odd_names_get_packages_of_their_own():
    readers = ["😀", "😎", "_", "a/b", "a:b", "CON", "nul.x", "Com1", "x" * 80, "x" * 81]
    names = [file_name(reader, PACKAGE) for reader in readers]
    assert len({name.casefold() for name in names}) == len(readers)
    assert not any(
        PureWindowsPath(name).name.split(".")[0].upper() in ("CON", "NUL", "COM1") for name in names
    )
    assert file_name("Dr. Zoë 王", PACKAGE) == "Dr. Zoë 王.sonopack"


def test_a_decomposed_name_is_the_same_name():
    decomposed = unicodedata.normalize("NFD", "Müller")
    assert (safe_name(decomposed), comparable(decomposed)) == ("Müller", comparable("MÜLLER"))


def test_a_csv_file_tells_excel_that_it_is_utf_8(tmp_path):
    write_csv(tmp_path / "a.csv", ["σ"], [])
    assert (tmp_path / "a.csv").read_bytes() == "\ufeffσ\r\n".encode()


def hold(monkeypatch, method, times):
    """Make a method of paths fail as it does on Windows while another program has the file open."""
    real, refusals, waits = getattr(Path, method), iter(range(times)), []

    def held(path, *arguments):
        if next(refusals, None) is not None:
            raise PermissionError(errno.EACCES, "Access is denied", str(path))
        return real(path, *arguments)

    monkeypatch.setattr(Path, method, held)
    monkeypatch.setattr(atomic.time, "sleep", waits.append)
    return waits


@pytest.mark.parametrize("method", ["replace", "read_bytes"])
def test_a_briefly_held_file_is_waited_for(monkeypatch, tmp_path, method):
    waits = hold(monkeypatch, method, 3)
    write_tree(tmp_path / "a.h5", {"answer": 4})
    assert (read_tree(tmp_path / "a.h5"), len(waits)) == ({"answer": 4}, 3)


def test_a_file_held_for_good_is_given_up_soon_and_left_as_it_was(monkeypatch, tmp_path):
    atomic.replace_file(tmp_path / "a", b"old")
    waits = hold(monkeypatch, "replace", 1000)
    with pytest.raises(PermissionError):
        atomic.replace_file(tmp_path / "a", b"new")
    assert sum(waits) == pytest.approx(2)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]


def test_macos_is_asked_for_a_full_sync(monkeypatch, tmp_path):
    fcntl, asked = pytest.importorskip("fcntl"), []
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setattr(fcntl, "F_FULLFSYNC", 51, raising=False)
    monkeypatch.setattr(fcntl, "fcntl", lambda _, command: asked.append(command))
    atomic.replace_file(tmp_path / "a", b"new")
    assert asked == [51, 51]


@pytest.mark.parametrize("refusal", [errno.ENOLCK, errno.ENOTSUP, errno.ENOSYS])
def test_a_share_that_refuses_flock_still_has_one_writer(monkeypatch, tmp_path, refusal):
    def refuse(*_):
        raise OSError(refusal, os.strerror(refusal))

    monkeypatch.setattr(pytest.importorskip("fcntl"), "flock", refuse)
    with closing(Project.create(tmp_path / "S")) as first, closing(Project(tmp_path / "S")) as second:
        assert not first.read_only
        assert "in use by" in second.read_only
    with closing(Project(tmp_path / "S")) as later:
        assert not later.read_only


def test_leftovers_do_not_block_a_new_folder_but_work_in_hand_does(tmp_path):
    out, project = tmp_path / "out", tmp_path / "S"
    (out / ".partial/figures").mkdir(parents=True)
    (out / ".DS_Store").touch()
    with atomic.new_folder(out, project) as folder:
        (folder / "report.html").touch()
        with pytest.raises(InputError, match="another program"), atomic.new_folder(out, project):
            pass
    assert sorted(path.name for path in out.iterdir()) == [".DS_Store", "report.html"]


def test_a_failed_first_job_takes_only_its_own_project_with_it(monkeypatch, tmp_path):
    def fail_in(path):
        with pytest.raises(InputError, match="failed"), opened_or_created(path):
            raise InputError("failed")

    fail_in(tmp_path / "mine")
    assert not (tmp_path / "mine").exists()

    def overtaken(path):
        create(path).close()
        locks.append(WriterLock(path))
        return Project(path)

    create, locks = Project.create, []
    monkeypatch.setattr(Project, "create", overtaken)
    fail_in(tmp_path / "theirs")
    locks[0].release()
    assert is_project(tmp_path / "theirs")


def test_a_project_is_not_made_where_another_is_being_made(tmp_path):
    lock = WriterLock(tmp_path)
    with pytest.raises(InputError, match="in use"):
        Project.create(tmp_path)
    lock.release()
