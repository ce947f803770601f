"""The files in folders, DICOMDIRs and ZIP archives are listed here. Archives are never unpacked."""

import io
import os
import re
import zipfile
from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path, PureWindowsPath
from typing import IO, NamedTuple

from sonocadx.engine.core.errors import InputError
from sonocadx.imaging.io.read import Readable, read_dicomdir
from sonocadx.imaging.scan import ImageError

MAX_UNPACKED_BYTES = 20_000_000_000
MAX_MEMBER_BYTES = 2_000_000_000
MAX_MEMBERS = 200_000
TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".ods")
_READ_WHOLE_BYTES = 32_000_000


class Skipped(NamedTuple):
    path: str
    reason: str


def by_reason(skipped: Iterable[Skipped]) -> dict[str, list[Skipped]]:
    """Group files by the kind of their reason, which is the reason without the other file or row in it."""
    kinds: dict[str, list[Skipped]] = {}
    for file in skipped:
        kind = re.sub(r"(?<=the same pixels) .*", " as another image", file.reason, flags=re.DOTALL)
        kinds.setdefault(re.sub(r"(?<=row )\d+", "…", kind), []).append(file)
    return kinds


class File(NamedTuple):
    path: Path
    """For an archive's member, this is as if the archive were a folder."""
    folders: tuple[str, ...]
    """These are the folders that it lies in, from the one that the user chose down."""
    content: Readable


class Listing:
    """This lists every file under the paths, in natural order, except what is in `leave`."""

    def __init__(self, paths: Iterable[Path], leave: Sequence[Path] = ()) -> None:
        self._leave = [str(path.resolve()) + os.sep for path in leave]
        self._found: dict[Path, File] = {}
        self.skipped: list[Skipped] = []
        for given in paths:
            if not given.exists():
                raise InputError(f"{given}: there is no such file or folder.")
            if given.is_dir():
                for path in sorted(self._walk(given), key=_natural):
                    self._add(path, (given.resolve().name, *path.relative_to(given).parts[:-1]))
            else:
                self._add(given, ())
        self.files = list(self._found.values())

    def _skip(self, path: Path | str, reason: str) -> None:
        self.skipped.append(Skipped(str(path), reason))

    def _walk(self, top: Path) -> Iterable[Path]:
        def refused(error: OSError) -> None:
            self._skip(error.filename, f"the folder cannot be opened ({error.strerror})")

        for folder, folders, names in os.walk(top, onerror=refused):
            for link in filter(Path.is_symlink, (Path(folder, name) for name in folders)):
                self._skip(link, "a link to a folder; import that folder itself")
            yield from (Path(folder, name) for name in names)

    def _is_left(self, real: Path) -> bool:
        return f"{real}{os.sep}".startswith(tuple(self._leave))

    def _add(self, path: Path, folders: tuple[str, ...]) -> None:
        real = Path(os.path.realpath(path))
        if real in self._found or self._is_left(real):
            return
        if path.suffix.lower() == ".zip" and path.is_file():
            self._add_archive(path, real, folders)
            return
        self._found[real] = File(path, folders, path)
        if path.name.upper() == "DICOMDIR":
            self._add_indexed(path, folders)

    def _add_indexed(self, index: Path, folders: tuple[str, ...]) -> None:
        try:
            listed = read_dicomdir(index)
        except ImageError:  # It is read again as an image, and gets its reason then.
            return
        for parts in listed:
            if _leaves_its_folder("/".join(parts)):
                self._skip(index, "it lists a file outside its own folder, which is not read")
                continue
            # Linux shows the names on a CD in lower case.
            spellings = [index.parent.joinpath(*map(case, parts)) for case in (str, str.lower)]
            if path := next(filter(Path.is_file, spellings), None):
                self._add(path, (*folders, *parts[:-1]))
            else:
                self._skip(spellings[0], "the DICOMDIR lists it, but it is missing")

    def _add_archive(self, path: Path, real: Path, folders: tuple[str, ...]) -> None:
        try:
            archive = zipfile.ZipFile(path)  # It is closed when the last of its members is let go.
        except (zipfile.BadZipFile, OSError, NotImplementedError, ValueError):
            return self._skip(path, "the ZIP archive is truncated or damaged")
        members = [member for member in archive.infolist() if not member.is_dir()]
        if not members:
            return self._skip(path, "the ZIP archive is empty")
        if len(members) > MAX_MEMBERS or sum(member.file_size for member in members) > MAX_UNPACKED_BYTES:
            limits = f"{MAX_UNPACKED_BYTES // 10**9} GB unpacked or {MAX_MEMBERS:,} files"
            return self._skip(path, f"the archive is past the limit of {limits}")
        for member in sorted(members, key=lambda member: _natural(member.filename)):
            parts = PureWindowsPath(member.filename).parts
            if reason := _refusal(member):
                self._skip(f"{path}{os.sep}{member.filename}", reason)
                continue
            if self._is_left(real.joinpath(*parts)):
                continue
            file = File(
                path.joinpath(*parts), (*folders, path.stem, *parts[:-1]), partial(_open, archive, member)
            )
            first = self._found.setdefault(real.joinpath(*parts), file)
            if first is not file and first.folders == file.folders:
                self._skip(file.path, "the archive holds another file of this name")


def _leaves_its_folder(name: str) -> bool:
    path = PureWindowsPath(name)  # Which splits at either slash, and knows drives.
    return bool(path.anchor) or ".." in path.parts or not path.parts


def _refusal(member: zipfile.ZipInfo) -> str:
    if _leaves_its_folder(member.filename):
        return "its name leads outside the archive"
    if member.flag_bits & 1:
        return "it needs a password; unpack the archive first"
    # Python unpacks the other methods without a bound on memory.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        return "this kind of ZIP compression is not supported; unpack the archive first"
    if member.filename.lower().endswith(".zip"):
        return "an archive inside an archive; unpack the outer one first"
    if member.file_size > MAX_MEMBER_BYTES:
        return f"it unpacks to more than {MAX_MEMBER_BYTES // 10**9} GB"
    return ""


def _open(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> IO[bytes]:
    """Seeking back in a compressed member starts it again, so all but long loops are held in memory."""
    if member.file_size > _READ_WHOLE_BYTES:
        return archive.open(member)
    with archive.open(member) as file:
        return io.BytesIO(file.read(member.file_size))


def _natural(path: Path | str) -> list[str | int]:
    parts = re.split(r"(\d+)", str(path).casefold())
    return [int(part) if place % 2 else part for place, part in enumerate(parts)]
