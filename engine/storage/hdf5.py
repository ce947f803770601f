"""Nested dictionaries to and from sealed HDF5 files.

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

from sonocadx.engine.errors import DamagedError, InputError
from sonocadx.engine.storage.atomic import replace_file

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
    return decode_tree(path.read_bytes(), path)


def read_foreign_tree(path: Path, max_bytes: int) -> Tree:
    """For a file from elsewhere, which may point to other files or swell far beyond its size."""
    if path.stat().st_size > max_bytes:
        raise InputError(f"{path}: the file is larger than {max_bytes // 10**6:,} MB.")
    return decode_foreign_tree(path.read_bytes(), path, max_bytes)


def decode_foreign_tree(content: bytes, path: Path, max_bytes: int) -> Tree:
    verify_seal(content, path)
    try:
        with h5py.File(io.BytesIO(content), "r") as file:
            if _unpacked_size(file, iter(range(_MAX_ITEMS)), 0) > max_bytes:
                raise ValueError(f"it holds more than {max_bytes // 10**6:,} MB")
            return _read_group(file)
    except (OSError, ValueError, TypeError, KeyError, RuntimeError) as error:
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
    """Even with a bit flipped."""
    return content.startswith(b"sonocadx") or content[9:15] == b"sha256"


def read_seal(path: Path) -> bytes:
    """It stands for the whole file. Empty if there is no file."""
    try:
        with path.open("rb") as file:
            return file.read(_USER_BLOCK)
    except FileNotFoundError:
        return b""


def read_attributes(source: Path | bytes) -> Tree:
    """A quick look at the top of a large file, without checking its seal."""
    with (
        io.BytesIO(source) if isinstance(source, bytes) else source.open("rb") as data,
        h5py.File(data, "r") as file,
    ):
        return _attributes(file)


def _seal(content: memoryview) -> bytes:
    digest = hashlib.sha256(content[_USER_BLOCK:]).hexdigest()
    return f"sonocadx sha256 {digest}\n".encode().ljust(_USER_BLOCK, b"\0")


def _slices(dataset: Any) -> list[slice]:
    step = max(1, _SLICE_BYTES * len(dataset) // max(dataset.nbytes, 1))
    return [slice(start, start + step) for start in range(0, len(dataset), step)]


def _write_group(group: Any, tree: Tree, compress: bool) -> None:
    for name, value in tree.items():
        if isinstance(value, list):  # Fixed width, since variable-length strings refuse a checksum.
            value = np.array([text.encode() for text in value], bytes)
        if isinstance(value, np.ndarray) and value.dtype.kind == "S":
            value = value.view(h5py.string_dtype("utf-8", value.itemsize))
        if isinstance(value, dict):
            _write_group(group.create_group(name), value, compress)
        elif isinstance(value, np.ndarray) and compress and value.nbytes > _WORTH_DEFLATING:
            _write_deflated(group, name, value)
        elif isinstance(value, np.ndarray):
            chunking = {"chunks": True, "fletcher32": True} if value.size else {}
            dataset = group.create_dataset(name, value.shape, value.dtype, **chunking)
            for part in _slices(dataset):
                dataset[part] = value[part]
        else:
            group.attrs[name] = value


def _write_deflated(group: Any, name: str, value: Any) -> None:
    """ISA-L writes zlib's checksummed format several times faster, outside h5py's lock and the GIL."""
    step = min(_slices(value)[0].stop, len(value))
    chunks = (step, *value.shape[1:])
    dataset = group.create_dataset(name, value.shape, value.dtype, chunks=chunks, compression=1)
    for start in range(0, len(value), step):
        chunk = value[start : start + step].tobytes().ljust(step * value[:1].nbytes, b"\0")
        dataset.id.write_direct_chunk((start, *[0] * (value.ndim - 1)), isal_zlib.compress(chunk, 1))


def _attributes(group: Any) -> Tree:
    return {
        name: value.item() if isinstance(value, np.generic) else value for name, value in group.attrs.items()
    }


def _read_group(group: Any) -> Tree:
    tree = _attributes(group)
    for name, item in group.items():
        if isinstance(item, h5py.Group):
            tree[name] = _read_group(item)
        elif item.dtype.kind == "S":
            tree[name] = [text.decode() for text in item[()].tolist()]
        else:
            tree[name] = np.empty(item.shape, item.dtype)
            for part in _slices(item):
                tree[name][part] = item[part]
    return tree
