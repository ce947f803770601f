"""A sync program's conflicted copy is named, kept in a backup and merged."""

import shutil
from contextlib import closing
from pathlib import Path

import pytest

from sonocadx.engine.api.safekeeping import restore
from sonocadx.engine.storage.folder import original_of
from sonocadx.engine.storage.observer_files import read_sessions
from sonocadx.engine.storage.project import Project

SOURCE = Path(__file__).parents[2] / "inputs" / "sync-conflict" / "A.sonocadx"
ID = "1a2cba68e4103039"
DROPBOX = f"{ID} (Ann's conflicted copy 2026-12-29).h5"


def answers(path):
    with closing(Project(path)) as project:
        assert not project.damaged
        return sum(session.answered for session in read_sessions(project))


@pytest.mark.parametrize("name", [DROPBOX, f"{ID}-LAPTOP.h5", f"{ID}.sync-conflict-20261229-Ö.h5"])
def test_the_copy_is_named_kept_and_merged(cli, tmp_path, name):
    path = shutil.copytree(SOURCE, tmp_path / "A.sonocadx")
    (path / "sessions" / DROPBOX).rename(path / "sessions" / name)
    before = answers(path)
    for command in (["check"], ["board"], ["backup", "--out", tmp_path / "A.zip"]):
        said = cli.text(command[0], path, *command[1:])
        assert all(words in said for words in (name, "holds 5 answers", "--merge-copies"))
        assert "No damage found" not in said
    restored = Path(restore(tmp_path / "A.zip", tmp_path / "B.sonocadx"))
    assert "can be deleted" in cli.text("check", restored, "--merge-copies")
    assert answers(restored) == before + 5
    assert cli.json("check", restored)["copies"] == [
        {"path": f"sessions/{name}", "copy_of": f"sessions/{ID}.h5", "unmerged_answers": 0}
    ]


def test_a_copy_of_another_file_is_named_and_not_read(cli, small_demo):
    for name in ("study (1).h5", "marks/0000-PC.h5"):
        shutil.copy(small_demo / original_of(name), small_demo / name)
    checked = cli.json("check", small_demo)
    assert (checked["ok"], [copy["copy_of"] for copy in checked["copies"]]) == (
        True,
        ["marks/0000.h5", "study.h5"],
    )
    with closing(Project(small_demo)) as project:
        assert project.files_in("marks") == ["marks/0000.h5"]
