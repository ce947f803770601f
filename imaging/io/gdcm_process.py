"""GDCM decodes in child processes: it aborts on some damaged streams, and names others only on stderr.

A request is a line of JSON and a frame; the reply is a line with a length, and a NumPy file.
"""

import atexit
import faulthandler
import io
import json
import os
import subprocess
import sys
import tempfile
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydicom.encaps import encapsulate
from pydicom.pixels.decoders.base import get_decoder

from sonocadx.imaging.scan import ImageError

_MADE_UP_PIXELS = (b"premature end", b"bad Huffman code")
_PATIENCE_S = 120

# Starting one takes far longer than decoding a frame, so they are kept.
_idle: list[subprocess.Popen[bytes]] = []


def decode(frame: bytes, syntax: str, options: dict[str, Any]) -> NDArray[Any]:
    try:
        child = _idle.pop()
    except IndexError:
        command = [sys.executable, "-P", "-m", __name__]
        child = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        )
    assert child.stdin
    assert child.stdout
    reply = b""
    with suppress(OSError, ValueError):
        child.stdin.write(json.dumps([len(frame), syntax, options]).encode() + b"\n" + frame)
        child.stdin.flush()
        reply = child.stdout.read(int(child.stdout.readline()))
    if not reply:
        _end(child)
        raise ImageError("the compressed pixels are truncated or damaged")
    _idle.append(child)
    values: NDArray[Any] = np.load(io.BytesIO(reply))
    return values


def _end(child: subprocess.Popen[bytes]) -> None:
    child.kill()
    child.communicate()


@atexit.register
def _end_all() -> None:
    while _idle:
        _end(_idle.pop())


def _serve() -> None:
    """Serve until the parent has gone, or a frame is faulty: GDCM's state is not trusted after that."""
    with tempfile.TemporaryFile(buffering=0) as complaints, os.fdopen(os.dup(1), "wb") as replies:
        for stream in (1, 2):
            os.dup2(complaints.fileno(), stream)
        while request := sys.stdin.buffer.readline():
            size, syntax, options = json.loads(request)
            frame, start = encapsulate([sys.stdin.buffer.read(size)]), complaints.tell()
            faulthandler.dump_traceback_later(_PATIENCE_S, exit=True)
            values, _ = get_decoder(syntax).as_array(frame, decoding_plugin="gdcm", **options)
            faulthandler.cancel_dump_traceback_later()
            complaints.seek(start)
            said = complaints.read()
            if any(complaint in said for complaint in _MADE_UP_PIXELS):
                return
            np.save(reply := io.BytesIO(), values)
            replies.write(b"%d\n" % reply.tell() + reply.getvalue())
            replies.flush()


if __name__ == "__main__":
    _serve()
