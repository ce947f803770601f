"""A package or an answers file is a ZIP archive of one JSON document and PNG pictures.

They come from outside, so nothing in them is trusted; and anyone can see what is in one without sonocadx.
"""

import json
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from sonocadx.engine.core.errors import InputError
from sonocadx.engine.core.file_names import safe_name

PACKAGE, ANSWERS = "package", "answers file"
SUFFIXES = {PACKAGE: ".sonopack", ANSWERS: ".sonoanswers"}
_NEWEST_FORMATS = {PACKAGE: 2, ANSWERS: 1}
MAX_MEMBER_BYTES = 100_000_000
CONTENTS = "contents.json"
_HINTS = {
    PACKAGE: "Open it to read, then send back the answers file that it saves.",
    ANSWERS: "The researcher merges it into the study's project.",
}
# All that zipfile, json and our unpacking raise when the content is not what they were promised.
_MALFORMED = (ValueError, TypeError, LookupError, AttributeError, ArithmeticError, RuntimeError, EOFError)


def is_package(path: Path) -> bool:
    """Say whether to open it as one. A project is a folder."""
    return path.suffix == SUFFIXES[PACKAGE] or path.is_file()


def target(out: Path, kind: str, stem: str) -> Path:
    """Return where to write: in `out` if that is a folder. Only a file of the same kind is ever replaced."""
    if out.is_dir():
        return out / file_name(stem, kind)
    if out.exists() and out.suffix != SUFFIXES[kind]:
        raise InputError(f"{out}: this file exists. Choose a new name, or one that ends in {SUFFIXES[kind]}.")
    return out


def file_name(stem: str, kind: str) -> str:
    return safe_name(stem) + SUFFIXES[kind]


def plain_name(text: str) -> str:
    """Spell a reader's name as in their answers folder, which every release must find again."""
    return "".join(letter if letter.isalnum() or letter in " -()" else "_" for letter in text)[:50].strip()


def add_member(archive: ZipFile, name: str, content: bytes) -> None:
    """The member has no time on it, which would tell the order of import."""
    info = ZipInfo(name)
    info.external_attr = 0o644 << 16
    archive.writestr(info, content, ZIP_DEFLATED if name == CONTENTS else ZIP_STORED)


def add_contents(archive: ZipFile, kind: str, contents: dict[str, Any], format_: int) -> None:
    document = {"sonocadx": kind, "format": format_, **contents}
    content = json.dumps(document, default=lambda array: array.tolist(), separators=(",", ":")).encode()
    if len(content) > MAX_MEMBER_BYTES:
        raise InputError(f"The {kind} would list more than the limit of {MAX_MEMBER_BYTES // 10**6} MB.")
    add_member(archive, CONTENTS, content)


@contextmanager
def distrusting(path: Path, kind: str) -> Iterator[None]:
    """Whatever goes wrong in here is the file's fault."""
    try:
        yield
    except InputError:
        raise
    except (*_MALFORMED, BadZipFile, zlib.error, OSError) as error:
        if isinstance(error, OSError) and error.filename:
            raise
        raise InputError(
            f"{path}: this is not a whole sonocadx {kind}. It is damaged, cut short or another kind of file. "
            "Ask for it to be sent again."
        ) from error


def read_member(archive: ZipFile, name: str) -> bytes:
    info = archive.getinfo(name)
    if info.file_size > MAX_MEMBER_BYTES:
        raise InputError(f"{archive.filename}: {name} is over the limit of {MAX_MEMBER_BYTES // 10**6} MB.")
    require(info.compress_type in (ZIP_STORED, ZIP_DEFLATED))  # The others unpack without a bound.
    with archive.open(info) as member:
        return member.read(info.file_size + 1)


def read_contents(archive: ZipFile, kind: str) -> dict[str, Any]:
    document: dict[str, Any] = json.loads(read_member(archive, CONTENTS))
    if (found := document["sonocadx"]) != kind:
        raise InputError(f"{archive.filename}: this is a reader's {found}, not their {kind}. {_HINTS[found]}")
    if document["format"] > _NEWEST_FORMATS[kind]:
        raise InputError(f"{archive.filename}: a newer sonocadx wrote this {kind}. Update sonocadx.")
    return document


def require(condition: object) -> None:
    """This is for use within `distrusting`."""
    if not condition:
        raise ValueError("The content breaks a rule of the format.")


def require_text(*texts: object, longest: int) -> None:
    for text in texts:
        require(isinstance(text, str) and len(text) <= longest and b"\0" not in text.encode())
