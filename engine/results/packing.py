"""Typed records that hold arrays are stored as JSON, with their arrays end to end beside it.

A record is a list of its fields in order, so a stored record may gain fields at its end and lose none.
"""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import fields, is_dataclass
from enum import Enum
from functools import cache
from math import prod
from types import NoneType, UnionType
from typing import Any, TypeVar, Union, get_args, get_origin, get_type_hints

import numpy as np

from sonocadx.engine.storage.hdf5 import Tree

Record = TypeVar("Record")
Builder = Callable[[Any], Any]

_KINDS = {"f": ("numbers", np.float64), "i": ("whole_numbers", np.int64), "b": ("flags", np.bool_)}
_ARRAY = "$array"


def pack_records(records: Sequence[object]) -> Tree:
    """Each record is encoded by itself, so that a worker never holds up the window for long."""
    arrays: dict[str, list[Any]] = {name: [np.empty(0, type_)] for name, type_ in _KINDS.values()}
    sizes = dict.fromkeys(arrays, 0)

    def plain(value: Any) -> Any:
        if is_dataclass(value):
            return [getattr(value, field.name) for field in fields(value)]
        if isinstance(value, np.generic):
            return value.item()
        name, _ = _KINDS[value.dtype.kind]
        arrays[name].append(value.ravel())
        sizes[name] += value.size
        return {_ARRAY: [name, sizes[name] - value.size, value.shape]}

    texts = [json.dumps(record, default=plain, separators=(",", ":")) for record in records]
    return {"records": texts, **{name: np.concatenate(parts) for name, parts in arrays.items()}}


def unpack_records(tree: Tree, type_: type[Record]) -> list[Record]:
    def with_arrays(entry: dict[str, Any]) -> Any:
        if _ARRAY not in entry:
            return entry
        name, start, shape = entry[_ARRAY]
        return tree[name][start : start + prod(shape)].reshape(shape)

    build = _builder(type_)  # type: ignore[arg-type]
    return [build(json.loads(text, object_hook=with_arrays)) for text in tree["records"]]


@cache
def _builder(type_: Any) -> Builder:
    """Make what turns decoded JSON into a value of this type."""
    origin, arguments = get_origin(type_), get_args(type_)
    if origin in (Union, UnionType):
        build = _builder(next(argument for argument in arguments if argument is not NoneType))
        return lambda value: None if value is None else build(value)
    if origin in (dict, Mapping):
        build = _builder(arguments[1])
        return lambda value: {key: build(item) for key, item in value.items()}
    if origin in (tuple, list, Sequence):
        build = _builder(arguments[0])
        return lambda value: (list if origin is list else tuple)(map(build, value))
    if is_dataclass(type_) or hasattr(type_, "_fields"):
        builders = list(map(_builder, get_type_hints(type_).values()))
        return lambda value: type_(*(build(item) for build, item in zip(builders, value, strict=False)))
    if isinstance(type_, type) and issubclass(type_, Enum):
        return type_
    return lambda value: value
