"""Pieces of a kernel's inner loop that take arrays.

They are inlined and count no references, which would cost an atomic operation for each array at
each call. So they cannot make arrays.
"""

from typing import Any

import numba

from gridlab.kernels.compiler import Function


def inlined(function: Function, **options: Any) -> Function:
    return numba.njit(
        function,
        error_model="numpy",
        no_cpython_wrapper=True,
        no_cfunc_wrapper=True,
        forceinline=True,
        _nrt=False,
        **options,
    )


def summing_inlined(function: Function) -> Function:
    """A piece whose sums may be reordered, so that they vectorise."""
    return inlined(function, fastmath={"reassoc", "contract"})
