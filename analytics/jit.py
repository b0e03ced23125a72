"""How every Numba kernel is compiled."""

import functools
from collections.abc import Callable
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])


class _Kernel:
    """Loads Numba at the first call, so that a command which runs no kernel starts without it."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function
        functools.update_wrapper(self, function)

    @functools.cached_property
    def compiled(self) -> Any:
        import numba

        return numba.njit(cache=True, nogil=True)(self.function)

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        return self.compiled(*arguments, **options)

    @property
    def _numba_type_(self) -> Any:
        """What Numba asks of a global, when one kernel calls another."""
        return self.compiled._numba_type_


def kernel(function: Function) -> Function:
    """Compile serially (forking after a parallel kernel kills the child), cached, and without the GIL.

    Copy with a loop in a kernel: assigning an array to a slice adds seconds to the first compilation.
    """
    return cast(Function, _Kernel(function))
