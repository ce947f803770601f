"""The preferences are what is remembered between launches."""

import getpass
from pathlib import Path

from platformdirs import user_config_path, user_data_path
from PySide6.QtCore import QByteArray, QSettings

from sonocadx.engine.storage.project import SUFFIX

_MOST_RECENT = 8


def _settings() -> QSettings:
    return QSettings(str(user_config_path("sonocadx", False) / "settings.ini"), QSettings.Format.IniFormat)


def demo_path() -> Path:
    return user_data_path("sonocadx", False) / f"Demo{SUFFIX}"


def recent_projects() -> list[Path]:
    return [Path(line) for line in str(_settings().value("recent", "")).splitlines()]


def last_folder() -> Path:
    """Find where the user keeps their own projects."""
    own = (path.parent for path in recent_projects() if path != demo_path().resolve())
    return next((folder for folder in own if folder.is_dir()), Path.home())


def remember_project(path: Path) -> None:
    paths = list(dict.fromkeys([path.resolve(), *recent_projects()]))[:_MOST_RECENT]
    _settings().setValue("recent", "\n".join(map(str, paths)))


def left_in_reader_mode(project: Path) -> bool:
    """A reader who closed the window must not be shown the researcher's pages on returning."""
    return str(project.resolve()) in _in_reader_mode()


def set_reader_mode(project: Path, on: bool) -> None:
    before, this = _in_reader_mode(), {str(project.resolve())}
    _settings().setValue("reader_mode", "\n".join(sorted(before | this if on else before - this)))


def _in_reader_mode() -> set[str]:
    return set(str(_settings().value("reader_mode", "")).splitlines())


def theme() -> str:
    return "light" if _settings().value("theme") == "light" else "dark"


def set_theme(name: str) -> None:
    _settings().setValue("theme", name)


def scheduler() -> str:
    return str(_settings().value("scheduler", ""))


def set_scheduler(address: str) -> None:
    _settings().setValue("scheduler", address.strip())


def geometry() -> QByteArray:
    return QByteArray.fromHex(str(_settings().value("geometry", "")).encode())


def set_geometry(saved: QByteArray) -> None:
    _settings().setValue("geometry", saved.toHex().toStdString())


def author() -> str:
    return str(_settings().value("author", "")) or getpass.getuser()


def set_author(name: str) -> None:
    _settings().setValue("author", name.strip())
