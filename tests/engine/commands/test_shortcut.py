import configparser
import shlex
import sys
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]


@pytest.mark.skipif(sys.platform != "linux", reason="desktop entries are for Linux")
def test_the_entry_starts_this_installation_and_can_be_removed(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    monkeypatch.setattr(sys, "executable", "/opt/my tools/python")
    entry_file, icon = map(Path, cli.json("shortcut")["files"])
    entry = configparser.ConfigParser(interpolation=None)
    entry.read(entry_file)
    assert entry_file == tmp_path / "applications" / "sonocadx.desktop"
    assert shlex.split(entry["Desktop Entry"]["Exec"])[:4] == [sys.executable, "-P", "-m", "sonocadx.main"]
    assert entry["Desktop Entry"]["Icon"] == icon.stem
    assert icon.read_text().startswith("<svg")
    cli.text("shortcut", "--remove")
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


def test_the_citation_and_the_command_give_the_same_version(cli, capsys):
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    with pytest.raises(SystemExit):
        cli.run("--version")
    assert capsys.readouterr().out == f"sonocadx {version}\n"
    assert f"\nversion: {version}\n" in (ROOT / "CITATION.cff").read_text()
