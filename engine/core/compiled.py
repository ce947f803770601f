"""This module is the one way to declare a compiled kernel."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler

Function = TypeVar("Function", bound=Callable[..., object])

# Sums may be reordered, which lets loops use SIMD. NaN and infinity keep their meaning.
_OPTIONS: dict[str, Any] = {
    "fastmath": {"reassoc", "contract", "nsz", "arcp"},
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
    "_nrt": False,
}


def kernel(function: Function) -> Function:
    """Compile on first use, keep the result on disk, and run without the GIL.

    A kernel makes no array, but fills those that it is given: numba is slow to compile the making of one.
    It calls only `inner` functions of its own file, since the cache does not notice a change in another.
    """
    compiled = numba.njit(nogil=True, **_OPTIONS)(function)
    with suppress(RuntimeError):  # Neither the program's folder nor the user's home can be written.
        compiled.enable_caching()
    return cast(Function, compiled)


def inner(function: Function) -> Function:
    """Declare a part of a kernel.

    It is always inlined. A call would reach one copy of it just after compiling and another from the cache,
    and the two may round differently.
    """
    options: dict[str, Any] = {"forceinline": True, "no_cpython_wrapper": True, **_OPTIONS}
    return cast(Function, numba.njit(pipeline_class=_InlineOnly, **options)(function))


class _Unbuilt(JITCodeLibrary):
    """This code only runs inside a kernel, so to make machine code of it alone would waste seconds."""

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _InlineOnly(Compiler):
    def compile_extra(self, func: Any) -> Any:
        context = self.state.targetctx
        self.state.library = _Unbuilt(context.codegen(), func.__name__)  # type: ignore[no-untyped-call]
        self.state.flags.no_compile = True
        compiled = super().compile_extra(func)  # type: ignore[no-untyped-call]
        # numba files the code under its entry point, which has to be some built-in of its own.
        result = compiled._replace(entry_point=object().__dir__)
        context.insert_user_function(result.entry_point, result.fndesc, [result.library])
        return result
