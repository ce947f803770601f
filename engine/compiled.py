"""The one way to declare a compiled kernel."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., object])

# Sums may be reordered, which lets loops use SIMD. NaN and infinity keep their meaning.
_REORDER = {"reassoc", "contract", "nsz", "arcp"}


def kernel(function: Function) -> Function:
    """Compile on first use, keep the result on disk, and run without the GIL.

    A kernel calls only kernels of its own file: the cache does not notice a change in another.
    """
    return cast(
        Function, numba.njit(nogil=True, cache=True, fastmath=_REORDER, error_model="numpy")(function)
    )


def inner(function: Function) -> Function:
    """A part of a kernel that makes no array. Only kernels call it, so it skips counting references."""
    options: dict[str, Any] = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "_nrt": False}
    return cast(Function, numba.njit(fastmath=_REORDER, error_model="numpy", **options)(function))
