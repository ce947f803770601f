"""This module decides where a file that goes with a project may be written."""

from itertools import chain, count
from pathlib import Path

from sonocadx.engine.core.errors import InputError


def require_outside(path: Path, project: Path, advice: str = "Choose another folder.") -> None:
    if path.resolve().is_relative_to(project.resolve()):
        raise InputError(f"{path}: this is inside the project. {advice}")


def free_path(folder: Path, stem: str, suffix: str = "") -> Path:
    """Number the name from 2 on, if it is taken."""
    names = chain([f"{stem}{suffix}"], (f"{stem} {number}{suffix}" for number in count(2)))
    return next(path for path in map(folder.joinpath, names) if not path.exists())
