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
    table = np.empty((*np.broadcast_shapes(*(value.shape for value in values)), len(values)))
    for position, value in enumerate(values):
        table[..., position] = value
    return table


def paired(first: Array, second: Array) -> Array:
    """Two stacks side by side on a new second axis."""
    pair = np.empty((max(len(first), len(second)), 2, *first.shape[1:]))
    pair[:, 0], pair[:, 1] = first, second
    return pair


def end_to_end(stacks: Sequence[Array], designs: int) -> Array:
    """One stack's designs after another's. One matrix that they all share stays one."""
    first = stacks[0]
    if len(stacks) == 1 or (len(first) == 1 and all(one is first for one in stacks)):
        return first
    return np.concatenate([one if len(one) == designs else one.repeat(designs, axis=0) for one in stacks])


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
    total = weights[:, None, :] @ stacks.reshape(*stacks.shape[:2], -1)
    return total.reshape(len(total), *stacks.shape[2:])


def product(left: Array, right: Array) -> Array:
    """`left @ right`. Over an inner axis of one, plain multiplication is several times quicker."""
    return left * right if left.shape[-1] == 1 else left @ right


def outer(left: Array, right: Array | None = None) -> Array:
    return left[..., :, None] * (left if right is None else right)[..., None, :]


def among(matrix: Array, positions: Indexes) -> Array:
    return matrix[:, positions[:, None], positions]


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
    steadied = covariance.copy()
    variances = (
        steadied.reshape(*steadied.shape[:-2], -1)[..., :: steadied.shape[-1] + 1] if steadied.size else steadied
    )
    variances += 1e-10 * np.abs(variances) + 1e-18
    if steadied.shape[-1] == 1:
        return right / steadied
    return np.linalg.solve(steadied, right).astype(np.float64, copy=False)
