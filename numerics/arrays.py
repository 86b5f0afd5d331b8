"""Stacks of small matrices. The first axis runs over designs, and has length 1 for what they all share."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Mask = NDArray[np.bool_]
Indexes = NDArray[np.intp]


def columns(values: Sequence[Array]) -> Array:
    """One value per design each, side by side on a new last axis."""
    if len(values) == 1:
        return values[0][..., None].astype(np.float64, copy=False)
    shapes = {value.shape for value in values}
    table = np.empty((*(shapes.pop() if len(shapes) == 1 else np.broadcast_shapes(*shapes)), len(values)))
    for position, value in enumerate(values):
        table[..., position] = value
    return table


def side_by_side(stacks: Sequence[Array]) -> Array:
    """On a new second axis."""
    table = np.empty((max(map(len, stacks)), len(stacks), *stacks[0].shape[1:]))
    for position, stack in enumerate(stacks):
        table[:, position] = stack
    return table


def paired(first: Array, second: Array) -> Array:
    return side_by_side((first, second))


def for_each(stack: Array, designs: int) -> Array:
    """With a row for each design, also if they share one."""
    return stack if len(stack) == designs else stack.repeat(designs, axis=0)


def end_to_end(stacks: Sequence[Array], designs: int) -> Array:
    """One stack's designs after another's. One matrix that they all share stays one."""
    first = stacks[0]
    for one in stacks[1:]:
        if one is not first or len(one) > 1:
            return np.concatenate(stacks if designs == 1 else [for_each(one, designs) for one in stacks])
    return first


def total(values: Array) -> Array:
    """The sum over the last axis. Where that is short, numpy's own is up to ten times slower."""
    return values[..., 0] if values.shape[-1] == 1 else np.vecdot(values, _ones(values.shape[-1]))


def largest(values: Array) -> Array:
    """The maximum over the last axis, likewise."""
    if (values.shape[-1] > 3 and values.size < 500) or values.shape[-1] > 30:
        most: Array = values.max(axis=-1)
        return most
    most = values[..., 0]
    for column in range(1, values.shape[-1]):
        most = np.maximum(most, values[..., column])
    return most


@cache
def _ones(size: int) -> Array:
    return np.ones(size)


def between(values: Array, least: Array | float, most: Array | float) -> Array:
    """np.clip, at a quarter of its cost on small arrays."""
    return np.minimum(np.maximum(values, least), most)


@cache
def identity(size: int) -> Array:
    matrix = np.eye(size)
    matrix.flags.writeable = False
    return matrix


def each(value: Array) -> Array:
    """One value per design, shaped to scale that design's matrix."""
    return value[..., None, None]


def weighted(weights: Array, stacks: Array) -> Array:
    """The sum of (designs, n, ...) stacks over their second axis, by (designs, n) weights."""
    shape = stacks.shape
    summed = weights[:, None, :] @ stacks.reshape(shape[0], shape[1], -1)
    return summed.reshape(len(summed), *shape[2:])


def product(left: Array, right: Array) -> Array:
    """`left @ right`. Over an inner axis of one, plain multiplication is several times quicker."""
    return left * right if left.shape[-1] == 1 else left @ right


def outer(left: Array, right: Array | None = None) -> Array:
    return left[..., :, None] * (left if right is None else right)[..., None, :]


def among(matrix: Array, positions: Indexes) -> Array:
    return matrix.take(positions, axis=1).take(positions, axis=2)


def diagonal(matrix: Array) -> Array:
    return matrix.diagonal(0, -2, -1)


def diagonal_matrix(values: Array) -> Array:
    return values[..., None] * identity(values.shape[-1])


def kronecker(left: Array, right: Array) -> Array:
    """`right` repeated in blocks, each scaled by an element of `left`."""
    blocks = left[:, :, None, :, None] * right[:, None, :, None, :]
    return blocks.reshape(len(blocks), left.shape[1] * right.shape[1], left.shape[2] * right.shape[2])


def block_diagonal(blocks: Sequence[Array]) -> Array:
    if len(blocks) == 1:
        return blocks[0]
    ends = np.cumsum([block.shape[1] for block in blocks])
    matrix = np.zeros((max(len(block) for block in blocks), ends[-1], ends[-1]))
    for block, end in zip(blocks, ends, strict=True):
        matrix[:, end - block.shape[1] : end, end - block.shape[1] : end] = block
    return matrix


def principal_axes(covariance: Array) -> tuple[Array, Array]:
    """Eigenvalues, without the negative ones that rounding leaves, and eigenvectors."""
    if covariance.shape[-1] == 1:
        return np.maximum(covariance[..., 0], 0), np.ones((1, 1, 1))
    variances, axes = np.linalg.eigh(covariance)
    return np.maximum(variances, 0), axes


def along_axes(variances: Array, axes: Array) -> Array:
    return (axes * variances[..., None, :]) @ axes.mT


def symmetric_power(covariance: Array, power: float) -> Array:
    """Directions without variance stay without, also under a negative power."""
    variances, axes = principal_axes(covariance)
    return along_axes(variances * (variances + 1e-12) ** (power - 1), axes)


def solve_covariance(covariance: Array, right: Array) -> Array:
    """Solve with a covariance matrix that may be singular, as when two records say the same or one says nothing."""
    size = covariance.shape[-1]
    if size == 1:
        return right / (covariance + (1e-10 * np.abs(covariance) + 1e-18))
    steadied = covariance.copy()
    variances = steadied.reshape(-1, size * size)[:, :: size + 1] if steadied.size else steadied
    variances += 1e-10 * np.abs(variances) + 1e-18
    return np.linalg.solve(steadied, right).astype(np.float64, copy=False)


def solve_small(matrix: Array, right: Array) -> tuple[Array, Array]:
    """The solution and the determinant, for matrices so near the identity that they need no pivoting.

    Eliminating across the whole stack at once is several times quicker than LAPACK is on each.
    """
    size = matrix.shape[-1]
    if size == 1:
        return right / matrix, matrix[..., 0, 0]
    stack = np.broadcast(matrix[..., 0, 0], right[..., 0, 0]).shape
    rows = np.empty((size, size + right.shape[-1], *stack))
    both = rows.transpose(*range(2, rows.ndim), 0, 1)
    both[..., :size], both[..., size:] = matrix, right
    volume = rows[0, 0]
    for step in range(size):
        pivot, later = rows[step, step], rows[:, step + 1 :]
        row = later[step] / pivot
        later -= rows[:, step, None] * row
        later[step], volume = row, volume * pivot if step else volume
    return np.ascontiguousarray(both[..., size:]), volume
