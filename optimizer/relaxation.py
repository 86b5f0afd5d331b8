"""The best step from each centre if parameters could take any value: a small quadratic problem, many at once."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from ..numerics.arrays import Array, Indexes
from .local_models import LocalModels

_STRETCH = 0.15
_ITERATIONS = 16
_SOFTNESS = 1e-7
"""A bound that cannot be kept gives way by this much per unit of its multiplier."""


@dataclass(frozen=True)
class Smoothed:
    """The figures around each centre as quadratics, on a scale where 0.01 is about 1%."""

    values: Array
    knees: Array
    """Figures are taken through asinh(figure / knee)."""
    slopes: Array
    curvatures: Array
    convex: Array
    """The curvatures without their concave part."""

    def take(self, rows: Indexes) -> "Smoothed":
        return Smoothed(*(part[rows] for part in vars(self).values()))

    @property
    def units(self) -> Array:
        """What one unit of that scale is in each figure's own."""
        return np.hypot(self.values, self.knees)

    def excess(self, bounds: Array) -> Array:
        return np.arcsinh(self.values / self.knees) - np.arcsinh(bounds / self.knees)


class _Cloud:
    """Shifts around a centre: none, some, and their opposites. A pair's difference shows slopes, its sum curvature."""

    def __init__(self, size: int) -> None:
        self._half = half = np.random.default_rng(0).uniform(-1.7, 1.7, (20 + size * (size + 1), size)) * _STRETCH
        self.ratios = np.exp(np.vstack([np.zeros(size), half, -half]))
        self._upper = rows, columns = np.triu_indices(size)
        self._terms = half[:, rows] * half[:, columns] * np.where(rows == columns, 0.5, 1)
        self._to_slopes = half @ np.linalg.inv(2 * half.T @ half)
        centred = self._terms - 2 * self._terms.sum(axis=0) / len(self.ratios)
        at_centre = centred[:1] - self._terms[:1]
        self._to_terms = np.vstack([at_centre, centred]) @ np.linalg.inv(
            2 * centred.T @ centred + at_centre.T @ at_centre
        )

    def change(self, slopes: Array, curvatures: Array) -> Array:
        """(centres, shifts, results) of quadratics."""
        odd, even = _times(slopes, self._half.T), _times(curvatures[..., *self._upper], self._terms.T)
        return np.concatenate([0 * odd[..., :1], even + odd, even - odd], axis=2).mT

    def fitted(self, values: Array) -> tuple[Array, Array]:
        """Slopes and curvatures by least squares, from values as (centres, figures, shifts)."""
        centre, there, opposite = np.split(values, [1, 1 + len(self._half)], axis=2)
        slopes, (rows, columns) = _times(there - opposite, self._to_slopes), self._upper
        curvatures = np.empty((*slopes.shape, slopes.shape[2]))
        terms = _times(np.concatenate([centre, there + opposite], axis=2), self._to_terms)
        curvatures[..., rows, columns] = curvatures[..., columns, rows] = terms
        return slopes, curvatures


_cloud = cache(_Cloud)


def _times(stack: Array, matrix: Array) -> Array:
    """As one product, which passes over the matrix once."""
    product: Array = stack.reshape(-1, len(matrix)) @ matrix
    return product.reshape(*stack.shape[:-1], -1)


def smoothed(models: LocalModels) -> Smoothed:
    """A regression over a stretch around each centre, which evens out the steps in prices."""
    space = models.figures_of.space
    cloud, offset = _cloud(space.ordered), space.offset[: space.ordered]
    levels = (models.centres[:, None, : space.ordered] + offset) * cloud.ratios - offset
    if len(fees := space.fees):  # a fee is paid in the whole cloud or in none of it
        levels[..., fees] = np.maximum(levels[..., fees], 1) * (models.centres[:, None, fees] > 0)
    figures = models.figures_after(levels, cloud.change(models.slopes, models.curvatures))
    values = figures[:, 0]
    figures = np.where(np.isfinite(figures), figures, values[:, None])
    low, high = figures.min(axis=1), figures.max(axis=1)
    clear_of_zero = (low * high > 0) & (high - low < 20 * np.minimum(abs(low), abs(high)))
    knees = np.where(clear_of_zero, 0.01 * abs(values), np.where(high > low, 3 * (high - low), 1))
    slopes, curvatures = cloud.fitted(np.arcsinh(figures / knees[:, None]).mT)
    roots, vectors = np.linalg.eigh(curvatures)
    return Smoothed(values, knees, slopes, curvatures, (vectors * np.maximum(roots, 0)[..., None, :]) @ vectors.mT)


@dataclass(frozen=True)
class Step:
    shifts: Array
    multipliers: Array
    """What one unit of each figure's bound is worth."""
    pressure: Array
    """The same for the ends of each parameter's range."""
    slopes: Array
    """Of the figures, at the step's end."""
    curvature: Array
    """Of the Lagrangian."""


def best_step(figures: Smoothed, weights: Array, pull: Array, excess: Array, lowest: Array, highest: Array) -> Step:
    """Minimise `weights` x figures + `pull` x shifts with no excess left, by a primal-dual interior-point method."""
    count, columns, size = figures.slopes.shape
    bounded = np.isfinite(excess)
    # A pull leads far from the centre, where a concave part would promise too much.
    curvatures = np.where((pull != 0).sum(axis=1).reshape(-1, 1, 1, 1), figures.convex, figures.curvatures)
    flat, curvatures = figures.convex.reshape(count, columns, -1), curvatures.reshape(count, -1, size)
    # The constraints are the figures' bounds, then the upper and the lower ends of the shifts.
    jacobian = np.concatenate(
        [figures.slopes, np.tile(np.vstack([np.eye(size), -np.eye(size)]), (count, 1, 1))], axis=1
    )
    at_centre = np.hstack([np.where(bounded, excess, -10), -highest, lowest])
    softness, counted = _SOFTNESS * (np.arange(columns + 2 * size) < columns), 1.0 * bounded
    shifts, slack = np.zeros((count, size, 1)), np.maximum(-at_centre, 0.1)
    dual = 0.02 / slack
    for _ in range(_ITERATIONS):
        bent = (curvatures @ shifts).reshape(count, columns, size)
        slopes = figures.slopes + bent
        np.multiply(slopes, counted[..., None], out=jacobian[:, :columns])
        residual = at_centre + (jacobian @ shifts)[..., 0] + slack - (give := softness * dual)
        residual[:, :columns] -= (bent @ shifts)[..., 0] * counted / 2
        curvature = ((weights + dual[:, :columns] * counted)[:, None] @ flat).reshape(count, size, size)
        gap, stiffness = dual * slack, slack + give
        short = np.maximum(gap.sum(axis=1, keepdims=True) * (0.15 / gap.shape[1]), 1e-11) - gap
        push, weight = (short + dual * residual) / stiffness, dual / stiffness
        gradient = (weights[:, None] @ slopes + (dual + push)[:, None] @ jacobian)[:, 0] + pull
        system = curvature + (jacobian.mT * weight[:, None]) @ jacobian
        diagonal = system.reshape(count, -1)[:, :: size + 1]
        diagonal += 1e-6 + 1e-13 * diagonal.max(axis=1, keepdims=True)
        move = np.linalg.solve(system, -gradient[..., None])
        dual_move = push + weight * (jacobian @ move)[..., 0]
        slack_move = (short - slack * dual_move) / dual
        length = -0.98 / np.minimum(slack_move / slack, dual_move / dual).min(axis=1, keepdims=True, initial=-0.98)
        shifts, slack, dual = shifts + length[..., None] * move, slack + length * slack_move, dual + length * dual_move
    pressure = dual[:, columns : columns + size] + dual[:, columns + size :]
    return Step(np.clip(shifts[..., 0], lowest, highest), dual[:, :columns] * bounded, pressure, slopes, curvature)
