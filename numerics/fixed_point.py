"""Fixed points of many designs at once, by Anderson acceleration."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np

from .arrays import Array, each, identity, largest, solve_covariance
from .notes import listening, pass_on, refuse

Outcome = TypeVar("Outcome")

UNSETTLED = (
    "the calculation does not settle for this design, so it has no figures. "
    "Look for extreme inputs, such as a handful of parents or a correlation near 1."
)

_MEMORY = 5
_MOST_ROUNDS = 500
_ROUNDING = 1e-6
"""Rounding can keep a state from a finer tolerance. After `_PATIENCE` rounds, this one is enough."""
_PATIENCE = 60
_NUDGE, _NEWTON_ROUNDS = 1e-6, 4
_STEEP = 10.0
"""A slope that only a bound or a kink gives."""
_NEAR = 1e-3
"""Newton's method squares the error, so after one this small it has little left to do."""


def fixed_point(
    step: Callable[[Array], tuple[Array, Outcome]], start: Array, *, tolerance: float, stragglers: int = 0
) -> Outcome:
    """Iterate `step`, which maps a state (designs first) to the next state and an outcome; return the last outcome.

    A design that does not settle is refused. So are the last `stragglers`, for a caller who can take them up again.

    >>> root = fixed_point(lambda x: (np.cos(x), x), np.ones((1, 1)), tolerance=1e-9)
    >>> round(root.item(), 6)
    0.739085
    """
    with listening() as heard:
        mapped, outcome = step(start)
    shape, count = mapped.shape, len(mapped)
    image, residual = mapped.reshape(count, -1), (mapped - start).reshape(count, -1)
    memory = min(_MEMORY, image.shape[1])
    image_changes = np.zeros((count, memory, image.shape[1]))
    residual_changes = np.zeros_like(image_changes)
    error = largest(np.abs(residual))
    state = image
    for turn in range(_MOST_ROUNDS):
        tolerance = max(tolerance, _ROUNDING * (turn >= _PATIENCE))
        if np.count_nonzero(error > tolerance) <= stragglers:
            break
        if turn:
            changes, scale = residual_changes[:, :turn], each((error + tolerance) ** -2)
            mixture = solve_covariance(changes @ changes.mT * scale, changes @ residual[..., None] * scale)
            leap = image - (mixture.mT @ image_changes[:, :turn])[:, 0]
            state = np.where((error <= tolerance)[:, None], state, leap)
        with listening() as heard:
            mapped, outcome = step(state.reshape(shape))
        next_image = mapped.reshape(count, -1)
        next_residual = next_image - state
        next_error = largest(np.abs(next_residual))
        image_changes[:, turn % memory] = next_image - image
        residual_changes[:, turn % memory] = next_residual - residual
        # A leap that made things worse is dropped, and that design goes on by a plain step from where it was.
        if np.count_nonzero(worse := ~(next_error <= 2.0 * error + tolerance)):
            worse &= (state != image).any(axis=1)
            image_changes[worse] = residual_changes[worse] = 0
            next_image = np.where(worse[:, None], image, next_image)
            next_residual[worse], next_error[worse] = residual[worse], np.maximum(error[worse], 2 * tolerance)
        image, residual, error = next_image, next_residual, next_error
    refuse(~(error <= tolerance), UNSETTLED)
    pass_on(heard)
    return outcome


def newton_start(step: Callable[[Array], Array], start: Array, directions: Array) -> Array:
    """A start nearer the fixed point of one design, by Newton's method. `step` is as above, without an outcome.

    A small batch costs little more than one design, so each round also tries a nudge in each of the `directions`
    (rows of 0 and 1, that do not overlap) in which the state can move.

    >>> round(newton_start(np.cos, np.full((1, 1), 0.7), np.ones((1, 1))).item(), 5)
    0.73909
    """
    nudges, along = _NUDGE * np.vstack([0 * start, directions]), directions.T / directions.sum(axis=1)
    state, plain, error = start, start, np.inf
    with listening():
        for _ in range(_NEWTON_ROUNDS):
            images = step(state + nudges)
            residual, slopes = (images[0] - state[0]) @ along, (images[1:] - images[0]) @ along / _NUDGE
            before, error = error, np.abs(residual).max()
            if not (error < before / 2 and np.abs(slopes).max() < _STEEP):
                return plain
            plain = images[:1]
            state = state + solve_covariance(identity(len(slopes)) - slopes.T, residual[:, None]).T @ directions
            if error < _NEAR:
                return state
    return plain
