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


def invert_lower(lower: Array) -> Array:
    """L⁻¹ of an n × n lower triangular L, whose upper triangle is not read."""
    inverse = np.zeros(lower.shape)
    _invert(lower, inverse)
    return inverse


@compiled("void(f8[:,::1], f8[:,::1])", error_model="numpy")
def _invert(lower: Array, inverse: Array) -> None:
    """Forward substitution on a strip of WIDTH columns at a time: z_i = (Σ_{k<i} L_ik z_k − e_i) / −L_ii.

    A strip is zero above its first column's row. Below, its rows go in groups of ROWS, which share the costly sums
    over all the rows above the group.
    """
    n = len(lower)
    strip = aligned_rows(n)  # n × WIDTH
    for column in range(0, n, WIDTH):
        for group in range(column, n, ROWS):
            summed = group if group + ROWS <= n else column  # a last, short group has no shared sums
            first, second, third, fourth = products(lower, group, strip, column, summed)
            for row in range(group, min(group + ROWS, n)):
                total, first, second, third = first, second, third, fourth  # take this row's sum off the queue
                for k in range(np.uintp(summed), np.uintp(row)):
                    total = multiply_add(spread(lower[row, k]), load(strip, k), total)
                store(strip, row, multiply_add(total, spread(-1 / lower[row, row]), spread(0.0)))
                if row < column + WIDTH:  # e_i has its 1 in this strip
                    strip[row, row - column] = 1 / lower[row, row]
        for row in range(column, n):
            for lane in range(min(WIDTH, n - column)):
                inverse[np.uintp(row), np.uintp(column + lane)] = strip[np.uintp(row), lane]
