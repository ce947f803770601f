"""This module converts nested dictionaries to and from sealed HDF5 files.

A dictionary is a group, an array or a list of strings is a dataset, and anything else is an attribute.
A file is built in memory and never changed in place. Its user block holds the SHA-256 of the rest.
"""

import hashlib
import io
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from isal import isal_zlib

from sonocadx.engine.core.atomic import patiently, read_file, replace_file
from sonocadx.engine.core.errors import DamagedError, InputError

Tree = dict[str, Any]

_USER_BLOCK = 512
# h5py has one lock for all threads, so a long transfer would hold up the window.
_SLICE_BYTES = 2_000_000
_WORTH_DEFLATING = 4096
_MAX_ITEMS, _MAX_DEPTH = 2000, 8


def write_tree(path: Path, tree: Tree, compress: bool = False) -> None:
    path.parent.mkdir(exist_ok=True)
    replace_file(path, encode_tree(tree, compress))


def read_tree(path: Path) -> Tree:
    return decode_tree(read_file(path), path)


def read_foreign_tree(path: Path, max_bytes: int) -> Tree:
    """Read a file from elsewhere, which may point to other files or swell far beyond its size."""
    if path.stat().st_size > max_bytes:
        raise InputError(f"{path}: the file is larger than {max_bytes // 10**6:,} MB.")
    return decode_foreign_tree(read_file(path), path, max_bytes)


def decode_foreign_tree(content: bytes, path: Path, max_bytes: int) -> Tree:
    verify_seal(content, path)
    try:
        with h5py.File(io.BytesIO(content), "r") as file:
            if _unpacked_size(file, iter(range(_MAX_ITEMS)), 0) > max_bytes:
                raise ValueError(f"it holds more than {max_bytes // 10**6:,} MB")
            return _read_group(file)
    except (OSError, ValueError, TypeError, KeyError, RuntimeError, AttributeError) as error:
        raise DamagedError(path, f"sonocadx did not write this file ({error})") from None


def _unpacked_size(group: Any, allowance: Iterator[int], depth: int) -> int:
    size = 0
    for name in group:
        if next(allowance, None) is None or depth > _MAX_DEPTH:
            raise ValueError("it has too many items or levels")
        if not isinstance(group.get(name, getlink=True), h5py.HardLink):
            raise ValueError("it has links")
        if isinstance(item := group[name], h5py.Group):
            size += _unpacked_size(item, allowance, depth + 1)
        elif not isinstance(item, h5py.Dataset) or item.external or item.is_virtual or item.dtype.hasobject:
            raise ValueError("it has an item that is not a plain array")
        else:
            size += max(item.nbytes, math.prod(item.chunks or ()) * item.dtype.itemsize)
    return size


def encode_tree(tree: Tree, compress: bool = False) -> memoryview:
    buffer = io.BytesIO()
    with h5py.File(buffer, "w", libver=("v110", "v110"), userblock_size=_USER_BLOCK) as file:
        _write_group(file, tree, compress)
    content = buffer.getbuffer()
    content[:_USER_BLOCK] = _seal(content)
    return content


def decode_tree(content: bytes, path: Path) -> Tree:
    """`path` is for the message, if the content is damaged."""
    verify_seal(content, path)
    with h5py.File(io.BytesIO(content), "r") as file:
        return _read_group(file)


def verify_seal(content: bytes, path: Path) -> None:
    if content[:_USER_BLOCK] != _seal(memoryview(content)):
        raise DamagedError(path, "the file is damaged (its checksum does not match)")


def looks_sealed(content: bytes) -> bool:
    """Recognise a seal, even with a bit flipped."""
    return content.startswith(b"sonocadx") or content[9:15] == b"sha256"


def read_seal(path: Path) -> bytes:
    """Read the seal, which stands for the whole file. It is empty if there is no file."""
    try:
        with patiently(lambda: path.open("rb")) as file:
            return file.read(_USER_BLOCK)
    except FileNotFoundError:
        return b""


def read_attributes(source: Path | bytes) -> Tree:
    """Take a quick look at the top of a large file, without checking its seal."""
    with (
        io.BytesIO(source) if isinstance(source, bytes) else patiently(lambda: source.open("rb")) as data,
        h5py.File(data, "r") as file,
    ):
        return _attributes(file)


def _seal(content: memoryview) -> bytes:
    digest = hashlib.sha256(content[_USER_BLOCK:]).hexdigest()
    return f"sonocadx sha256 {digest}\n".encode().ljust(_USER_BLOCK, b"\0")


def _step(array: Any) -> int:
    """Give the number of rows in one transfer, and in one chunk. Many small chunks are slow to read."""
    return math.ceil(len(array) / math.ceil(int(array.nbytes) / _SLICE_BYTES))


def encoded(texts: list[str]) -> Any:
    """Encode at a fixed width, since variable-length strings refuse a checksum."""
    return np.array([text.encode() for text in texts], bytes)


def _write_group(group: Any, tree: Tree, compress: bool) -> None:
    for name, value in tree.items():
        if isinstance(value, dict):
            _write_group(group.create_group(name), value, compress)
        elif isinstance(value, list | np.ndarray):
            _write_array(group, name, encoded(value) if isinstance(value, list) else value, compress)
        else:
            group.attrs[name] = value


def _write_array(group: Any, name: str, value: Any, compress: bool) -> None:
    if value.dtype.kind == "S":
        value = value.view(h5py.string_dtype("utf-8", value.itemsize))
    if not value.size:
        group.create_dataset(name, value.shape, value.dtype)
        return
    step, deflate = _step(value), compress and value.nbytes > _WORTH_DEFLATING
    checksum = {"compression": 1} if deflate else {"fletcher32": True}
    dataset = group.create_dataset(
        name, value.shape, value.dtype, chunks=(step, *value.shape[1:]), **checksum
    )
    for start in range(0, len(value), step):
        part = value[start : start + step]
        if deflate:  # ISA-L writes zlib's format several times faster, outside h5py's lock and the GIL.
            chunk = part.tobytes().ljust(step * value[:1].nbytes, b"\0")
            dataset.id.write_direct_chunk((start, *[0] * (value.ndim - 1)), isal_zlib.compress(chunk, 1))
        else:
            dataset[start : start + step] = part


def _attributes(group: Any) -> Tree:
    return {
        name: value.item() if isinstance(value, np.generic) else value for name, value in group.attrs.items()
    }


def _read_group(group: Any) -> Tree:
    tree = _attributes(group)
    for name in group.id:  # h5py's low level, which opens a small dataset in a third of the time.
        item = h5py.h5o.open(group.id, name)
        is_group = isinstance(item, h5py.h5g.GroupID)
        tree[name.decode()] = _read_group(h5py.Group(item)) if is_group else _read_array(item)
    return tree


def _read_array(item: Any) -> Any:
    array = np.empty(item.shape, item.dtype)
    if array.nbytes > _SLICE_BYTES:
        dataset, step = h5py.Dataset(item), _step(array)
        for start in range(0, len(array), step):
            array[start : start + step] = dataset[start : start + step]
    elif array.size:
        item.read(h5py.h5s.ALL, h5py.h5s.ALL, array)
    return [text.decode() for text in array.tolist()] if array.dtype.kind == "S" else array
