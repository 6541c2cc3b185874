"""The one decorator for Numba kernels."""

from collections.abc import Callable
from functools import partial
from typing import Any, Literal

from numba import njit


def compile_kernel(
    function: Callable[..., Any] | None = None,
    *,
    fastmath: bool = False,
    inline: Literal["never", "always"] = "never",
    error_model: Literal["python", "numpy"] = "python",
) -> Any:
    """Compile a function on its first call, without the GIL, and cache the machine code.

    Use it bare or with options, which are those of `numba.njit`.
    """
    if function is None:
        return partial(compile_kernel, fastmath=fastmath, inline=inline, error_model=error_model)
    # Kernels are never passed as function pointers, and the C wrapper adds compilation time.
    compile_function = partial(
        njit,
        nogil=True,
        no_cfunc_wrapper=True,
        fastmath=fastmath,
        inline=inline,
        error_model=error_model,
    )
    try:
        return compile_function(cache=True)(function)
    except RuntimeError:
        # Neither the package nor the user's cache directory is writable. Numba unpickles its
        # cache, so a shared temporary directory would let another user run code here.
        return compile_function(cache=False)(function)
