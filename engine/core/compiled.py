"""The one way to declare a compiled kernel."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., object])

# Sums may be reordered, which lets loops use SIMD. NaN and infinity keep their meaning.
_REORDER = {"reassoc", "contract", "nsz", "arcp"}


def kernel(function: Function) -> Function:
    """Compile on first use, keep the result on disk, and run without the GIL.

    A kernel calls only `inner` functions of its own file: the cache does not notice a change in another.
    """
    return cast(
        Function, numba.njit(nogil=True, cache=True, fastmath=_REORDER, error_model="numpy")(function)
    )


def inner(function: Function) -> Function:
    """A part of a kernel. It makes no array, and so counts no references.

    It is always inlined. A call would reach one copy of it just after compiling and another from the cache,
    and the two may round differently.
    """
    options: dict[str, Any] = {"forceinline": True, "_nrt": False}
    options |= {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return cast(Function, numba.njit(fastmath=_REORDER, error_model="numpy", **options)(function))
