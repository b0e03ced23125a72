"""How every Numba kernel is compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile serially (forking after a parallel kernel kills the child), cached, and without the GIL."""
    return cast(Function, numba.njit(cache=True, nogil=True)(function))
