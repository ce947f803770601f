"""This opens a file for a decoder, and turns whatever goes wrong into an `ImageError` that names nobody."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from sonocadx.imaging.scan import ImageError

HEAD_BYTES = 1024

Readable = Path | Callable[[], IO[bytes]]
"""This is a file, or what opens a member of an archive."""


@contextmanager
def opened(source: Readable) -> Iterator[tuple[IO[bytes], bytes]]:
    """Give the file and its first bytes. Decoders quote paths and tag values, so their words are dropped."""
    try:
        if isinstance(source, Path) and source.exists() and not source.is_file():
            raise ImageError("not a regular file")
        with source.open("rb") if isinstance(source, Path) else source() as file:
            if not (head := file.read(HEAD_BYTES)):
                raise ImageError("the file is empty")
            file.seek(0)
            yield file, head
    except ImageError:
        raise
    except (FileNotFoundError, PermissionError) as error:
        raise ImageError(f"the file cannot be opened ({error.strerror})") from None
    except Exception:
        raise ImageError("the file is truncated or damaged") from None
