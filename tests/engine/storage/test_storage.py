import errno
import hashlib
import itertools
import os
import shutil
from contextlib import closing
from pathlib import Path

import h5py
import pytest
from support.shapes import save_scan, snapshot, write

from sonocadx.engine.core.errors import InputError
from sonocadx.engine.core.jobs import finish
from sonocadx.engine.importing.preview import Totals
from sonocadx.engine.importing.run import import_files
from sonocadx.engine.outlining.editor import Annotator
from sonocadx.engine.storage.hdf5 import read_tree, write_tree
from sonocadx.engine.storage.project import Project


def test_every_file_is_plain_hdf5_with_a_hash_of_its_bytes(small_demo):
    for path in small_demo.rglob("*.h5"):
        content = path.read_bytes()
        assert content[:512].split()[2].decode() == hashlib.sha256(content[512:]).hexdigest()
    with h5py.File(small_demo / "study.h5") as study:
        assert study.attrs["format_version"] == 3
        assert study["lesions/name"].asstr()[0] == "simulated-001"
        assert study["views/image"].fletcher32


@pytest.mark.parametrize("name", ["truth.h5", "marks/0000.h5"])
def test_a_flipped_bit_is_named(cli, small_demo, name):
    content = bytearray((small_demo / name).read_bytes())
    content[len(content) // 2] ^= 1
    (small_demo / name).write_bytes(content)
    assert f"{Path(name)}: the file is damaged" in cli.refusal("features", small_demo)


def test_a_newer_project_is_refused_untouched(cli, small_demo):
    write_tree(small_demo / "study.h5", read_tree(small_demo / "study.h5") | {"format_version": 99})
    before = snapshot(small_demo)
    with pytest.raises(InputError, match="a newer sonocadx"):
        Project(small_demo)
    for command in ("check", "backup", "history"):
        assert "a newer sonocadx" in cli.refusal(command, small_demo)
    assert snapshot(small_demo) == before


def test_a_second_opening_is_read_only_and_says_who_has_it(small_demo):
    with closing(Project(small_demo)) as first, closing(Project(small_demo)) as second:
        assert not first.read_only
        with pytest.raises(InputError, match=r"in use by \S+ on "):
            Annotator(second).remove(second.study.views[0])
    with closing(Project(small_demo)) as third:
        assert not third.read_only


def test_a_folder_with_files_is_not_taken_over(cli, tmp_path):
    write(tmp_path / "thesis.txt", "")
    assert "already holds files" in cli.refusal("demo", tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["thesis.txt"]


def test_a_crash_at_any_step_of_an_import_leaves_it_done_or_undone(tmp_path, monkeypatch):
    study = tmp_path / "S.sonocadx"
    first = write(tmp_path / "first.csv", "case,label\na,benign")
    second = write(tmp_path / "second.csv", "case,label\na,malignant\nb,malignant")
    numbers, sync = itertools.count(), os.fsync

    def keep_what_a_crash_would_leave(file):
        sync(file)
        shutil.copytree(study, tmp_path / f"crash-{next(numbers)}")

    with closing(Project.create(study)) as project:
        finish(import_files(project, [save_scan(tmp_path / "a.png", 0)], first))
        monkeypatch.setattr(os, "fsync", keep_what_a_crash_would_leave)
        finish(import_files(project, [save_scan(tmp_path / "b.png", 1)], second))
    outcomes = set()
    for crashed in tmp_path.glob("crash-*"):
        with closing(Project(crashed)) as project:
            assert all(project.scan(view).shape for view in project.study.views)
            outcomes.add(Totals.of(project))
    assert outcomes == {Totals(1, 0, 1, 1), Totals(2, 2, 0, 2)}


def test_a_full_disk_loses_nothing(small_demo, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with closing(Project(small_demo)) as project:
        before, annotator, view = snapshot(small_demo), Annotator(project), project.study.views[0]
        monkeypatch.setattr(os, "fsync", full)
        with pytest.raises(OSError, match=r"No space.*0000\.h5"):
            annotator.accept(view)
        assert not project.mark(view).checked
        assert not annotator.can_undo
        assert snapshot(small_demo) == before


def test_a_vanished_folder_is_not_made_again_and_the_edit_waits(small_demo, tmp_path):
    with closing(Project(small_demo)) as project:
        annotator, view = Annotator(project), project.study.views[0]
        small_demo.rename(tmp_path / "away")
        for edit in (annotator.accept, lambda view: annotator.flag(view, True, False)):
            with pytest.raises(OSError, match="folder is no longer there"):
                edit(view)
        assert not small_demo.exists()
        (tmp_path / "away").rename(small_demo)
        annotator.retry()
        assert not annotator.unsaved
        with closing(Project(small_demo)) as other:
            assert other.mark(view).checked
            assert other.study.views[0].doppler
        annotator.undo()
        assert (project.study.views[0], project.mark(view).checked) == (view, False)


def test_a_project_that_was_swapped_for_an_older_copy_is_not_written(small_demo, tmp_path):
    older = shutil.copytree(small_demo, tmp_path / "older")
    with closing(Project(small_demo)) as project:
        Annotator(project).accept(project.study.views[0])
        shutil.copytree(older, small_demo, dirs_exist_ok=True)
        with pytest.raises(InputError, match="something else has changed the project"):
            Annotator(project).accept(project.study.views[1])
