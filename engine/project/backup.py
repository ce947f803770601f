"""This module writes a project as one ZIP archive, and restores it."""

import re
import shutil
import zipfile
import zlib
from datetime import datetime
from pathlib import Path

from sonocadx.engine.core.atomic import move_file, new_file, partial_beside
from sonocadx.engine.core.errors import InputError
from sonocadx.engine.core.jobs import Job, Progress
from sonocadx.engine.core.places import require_outside
from sonocadx.engine.core.wording import count_of, some
from sonocadx.engine.project.check import Checked, check_project
from sonocadx.engine.storage.folder import original_of
from sonocadx.engine.storage.project import SUFFIX
from sonocadx.engine.storage.trail import PENDING_SUFFIX

_TOP = f"Study{SUFFIX}"
_COMMENT = b"sonocadx backup; files: "
_PLAIN_NAME = re.compile(r"[\w-][\w.-]*(/[\w-][\w.-]*){0,3}", re.ASCII)
_UNSAFE = re.compile(r'[\x00-\x1f\ud800-\udfff\\:*?"<>|]')  # In a file's name on some system.
_MAX_SWELLING = 200  # Our own archives are not compressed; one that was packed again by hand may be.
_BROKEN = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, UnicodeError, OverflowError)


def backup_path(project: Path) -> Path:
    project = project.resolve()
    return project.with_name(f"{project.stem} backup {datetime.now().astimezone():%Y-%m-%d %H%M%S}.zip")


def write_backup(project: Path, out: Path) -> Job[Checked]:
    """Each file is verified on its way in. The project may be in use meanwhile."""
    require_outside(out, project, "Keep a backup elsewhere, on another disk if you can.")
    if out.exists():
        raise InputError(f"{out}: this already exists, and a backup overwrites nothing. Choose a new name.")
    with new_file(out) as file, zipfile.ZipFile(file, "w") as archive:

        def keep(name: str, content: bytes) -> None:
            name = _UNSAFE.sub("_", name)
            if _is_kept(name) and f"{_TOP}/{name}" not in archive.NameToInfo:
                archive.writestr(f"{_TOP}/{name}", content)

        checked = yield from check_project(project, keep, "Backing up")
        archive.comment = _comment(len(archive.namelist()))
        if checked.problems:
            raise InputError(
                f"{project}: no backup was written, because it would not restore whole. {_listed(checked)} "
                "Put the files back from an earlier backup, or give them up."
            )
    return checked


def restore_backup(archive: Path, path: Path) -> Job[Checked]:
    """The project appears only once all of it has been verified."""
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise InputError(f"{path}: this already exists, and restoring overwrites nothing. Choose a new name.")
    staging = partial_beside(path.resolve())
    try:
        staging.mkdir()
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
    try:
        yield from _unpack(archive, staging)
        try:
            checked = yield from check_project(staging)
        except InputError as error:
            raise InputError(str(error).replace(str(staging), str(archive))) from None
        if checked.problems:
            raise InputError(f"{archive}: the backup is damaged, so nothing was restored. {_listed(checked)}")
        if path.exists():
            path.rmdir()
        move_file(staging, path)
    finally:
        shutil.rmtree(staging, ignore_errors=True)
    return checked


def _unpack(path: Path, folder: Path) -> Job[None]:
    try:
        with zipfile.ZipFile(path) as archive:
            members = _members(archive, path)
            if sum(member.file_size for member in members.values()) > shutil.disk_usage(folder).free:
                raise InputError(f"{folder.parent}: the disk has too little free space for this backup.")
            for done, (name, member) in enumerate(members.items(), 1):
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                with archive.open(member) as source, new_file(folder / name) as target:
                    shutil.copyfileobj(source, target)
                yield Progress("Restoring", done, len(members))
    except _BROKEN as error:
        raise InputError(
            f"{path}: this is damaged, or is not a backup ({error}). Nothing was restored."
        ) from None


def _members(archive: zipfile.ZipFile, path: Path) -> dict[str, zipfile.ZipInfo]:
    """Return the files to restore, by their names within the project."""
    everything = archive.infolist()
    tops = [
        member.filename.removesuffix("study.h5")
        for member in everything
        if Path(member.filename).name == "study.h5"
    ]
    if not tops:
        raise InputError(f"{path}: this is not the backup of a project.")
    top, members = min(tops, key=len), {}
    for member in everything:
        name = member.filename.removeprefix(top)
        if (
            re.search(r"^[/\\]|^\w:|(^|[/\\])\.\.([/\\]|$)", member.filename)
            or name in members
            or member.header_offset < 0
        ):
            raise InputError(
                f"{path}: the archive has an unsafe entry, '{member.filename}'. Nothing was restored."
            )
        if member.filename.startswith(top) and name.endswith((".h5", PENDING_SUFFIX)) and _is_kept(name):
            members[name] = member
    if archive.comment.startswith(_COMMENT) and archive.comment not in map(_comment, range(len(members) + 1)):
        raise zipfile.BadZipFile("files are missing from its list")
    if sum(member.file_size for member in members.values()) > _MAX_SWELLING * path.stat().st_size:
        raise InputError(f"{path}: the archive would swell far beyond any project's. Nothing was restored.")
    return members


def _is_kept(name: str) -> bool:
    """A backup holds the project's own files and the conflicted copies of them, which may hold answers."""
    return bool(_PLAIN_NAME.fullmatch(name) or (original_of(name) and not _UNSAFE.search(name)))


def _comment(files: int) -> bytes:
    """ZIP has no checksum of its own list of files."""
    return _COMMENT + str(files).encode()


def _listed(checked: Checked) -> str:
    return some([f"{name}: {reason}" for name, reason in checked.problems.items()]) + "."


def backed_up(checked: Checked, out: Path) -> str:
    copies = "".join(f"{copy} The backup keeps it. " for copy in checked.copies)
    return (
        f"Verified {count_of(checked.files, 'file')} and wrote them to {out}. {copies}"
        "A key to study codes is not part of a project: keep a copy of it separately."
    )
