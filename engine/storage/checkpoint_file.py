"""`checkpoints/<key>.h5` holds an interrupted run, as far as it came. Losing one loses only time."""

import hashlib
import json
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple

from sonocadx.engine.core.errors import InputError
from sonocadx.engine.storage.hdf5 import read_attributes, read_tree, write_tree
from sonocadx.engine.storage.project import Project
from sonocadx.engine.storage.run_file import pack_run, unpack_heading, unpack_run
from sonocadx.engine.study.runs import Run, RunInfo, Settings

FOLDER = "checkpoints"
KEPT = 3


class Unfinished(NamedTuple):
    key: str
    info: RunInfo
    settings: Settings
    done: int
    total: int
    """This counts iterations."""


def checkpoint_key(run: Run) -> str:
    """Give the same key to two runs that must give the same numbers."""
    settings = asdict(run.settings) | {"thresholds": sorted(run.settings.thresholds.items())}
    digest = hashlib.sha256(json.dumps([run.info.inputs_hash, run.info.versions, settings]).encode())
    if run.resamples is not None:
        digest.update(run.resamples.tobytes())
    return digest.hexdigest()[:32]


def write_checkpoint(project: Project, run: Run) -> None:
    project.require_writable()
    write_tree(_path(project, checkpoint_key(run)), pack_run(run) | {"done": sum(map(len, run.iterations))})
    for old in _newest_first(project)[KEPT:]:
        old.unlink()


def read_checkpoint(project: Project, key: str) -> Run | None:
    path = _path(project, key)
    return unpack_run(read_tree(path)) if path.exists() else None


def discard_checkpoint(project: Project, key: str) -> None:
    project.require_writable()
    _path(project, key).unlink(missing_ok=True)


def unfinished_runs(project: Project) -> list[Unfinished]:
    """List them, the newest first, without any that cannot be read."""
    found = []
    for path in _newest_first(project):
        with suppress(InputError, OSError, KeyError, ValueError, TypeError, RuntimeError):
            info, settings = unpack_heading(tree := read_attributes(path))
            total = sum(protocol.iterations for protocol in settings.protocols)
            found.append(Unfinished(path.stem, info, settings, tree["done"], total))
    return found


def _path(project: Project, key: str) -> Path:
    return project.path / FOLDER / f"{key}.h5"


def _newest_first(project: Project) -> list[Path]:
    return sorted((project.path / FOLDER).glob("*.h5"), key=lambda path: -path.stat().st_mtime_ns)
