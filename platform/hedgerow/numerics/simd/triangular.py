"""Triangular products and inverses in vector registers. At n ≤ 300 LAPACK's take several times as long."""

from typing import Any

import numba
import numpy as np

from hedgerow.numerics.arrays import Array
from hedgerow.numerics.compiling import compiled
from hedgerow.numerics.simd.lanes import WIDTH, load, multiply_add, spread, store

ROWS = 4  # rows of a matrix that are multiplied together


@numba.njit
def aligned_rows(count: int) -> Array:
    """An empty count × WIDTH array. Rows that straddle cache lines would take twice as long to load."""
    memory = np.empty(count * WIDTH + 8)
    first = (-np.intp(memory.ctypes.data) // 8) % 8
    return memory[first : first + count * WIDTH].reshape(count, WIDTH)


@numba.njit(forceinline=True)
def products(matrix: Array, i: int, rows: Array, start: int, stop: int) -> tuple[Any, Any, Any, Any]:
    """The lanes of matrix[i : i + ROWS, start:stop] @ rows[start:stop]."""
    a = b = c = d = spread(0.0)
    for k in range(np.uintp(start), np.uintp(stop)):
        row = load(rows, k)
        a = multiply_add(spread(matrix[i, k]), row, a)
        b = multiply_add(spread(matrix[i + 1, k]), row, b)
        c = multiply_add(spread(matrix[i + 2, k]), row, c)
        d = multiply_add(spread(matrix[i + 3, k]), row, d)
    return a, b, c, d


@compiled("f8[:,::1](f8[:,::1])", error_model="numpy")
def invert_lower(lower: Array) -> Array:
    """L⁻¹, by forward substitution on WIDTH columns at a time: z_i = (Σ_{k<i} L_ik z_k − e_i) / −L_ii."""
    n = len(lower)
    inverse, solved = np.zeros((n, n)), aligned_rows(n)
    for start in range(0, n, WIDTH):
        for i in range(start, n, ROWS):
            summed = i if i + ROWS <= n else start  # a last, short group goes row by row
            a, b, c, d = products(lower, i, solved, start, summed)
            for row in range(i, min(i + ROWS, n)):
                total, a, b, c = a, b, c, d
                for k in range(np.uintp(summed), np.uintp(row)):
                    total = multiply_add(spread(lower[row, k]), load(solved, k), total)
                store(solved, row, multiply_add(total, spread(-1 / lower[row, row]), spread(0.0)))
                if row < start + WIDTH:
                    solved[row, row - start] = 1 / lower[row, row]
        for row in range(start, n):
            for lane in range(min(WIDTH, n - start)):
                inverse[np.uintp(row), np.uintp(start + lane)] = solved[np.uintp(row), lane]
    return inverse
