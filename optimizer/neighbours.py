"""Promising designs around each centre, found on its local model.

Designs are drawn around the best step and rounded one parameter at a time, the coarsest first, so that the finer ones
make up for the rounding. Then single parameters take up what room the limits leave.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..numerics.arrays import Array, Indexes, Mask, diagonal_matrix
from .goals import Goal, ranked
from .local_models import LocalModels
from .relaxation import Step, best_step, smoothed

# Each centre is searched at several reaches, in logarithms. Draws spread until they lose about `warmth` of the merit.
# `caution` keeps clear of limits on modelled results, or if negative gives them the benefit of the doubt.
_REACH, _WARMTH, _CAUTION = np.array([[0.12, 2e-6, 0], [0.45, 1e-4, 0.004], [1.4, 2e-3, -0.002]]).T
BANDS = len(_REACH)
_NUDGES = np.array([1, 2, 3, 5, 8, 13, 21, 34])


@dataclass(frozen=True)
class Effort:
    draws: int
    kept: int
    """So many of the draws are fitted to the limits."""
    shakes: int
    """The most further generations, bred from the best so far. They end with the first that brings no rise."""
    passes: int


@dataclass(frozen=True)
class Pool:
    """(centres x bands, designs, ...)"""

    levels: Array
    figures: Array
    merits: Array
    ranks: Array

    def __add__(self, other: "Pool") -> "Pool":
        return Pool(
            *(np.concatenate(pair, axis=1) for pair in zip(vars(self).values(), vars(other).values(), strict=True))
        )

    def least(self, keys: Array, count: int) -> "Pool":
        """Those with the least keys, in order; repeats come last."""
        rows, order = np.arange(len(keys))[:, None], keys.argsort(axis=1)
        ordered = keys[rows, order]
        ordered[:, 1:][ordered[:, 1:] == ordered[:, :-1]] = np.inf
        chosen = order[rows, ordered.argsort(axis=1, kind="stable")[:, :count]]
        return Pool(*(part[rows, chosen] for part in vars(self).values()))


class Neighbourhoods:
    def __init__(
        self, models: LocalModels, goals: Sequence[Goal], wariness: Array, random: np.random.Generator
    ) -> None:
        space, rows = models.figures_of.space, np.arange(len(goals)).repeat(BANDS)
        self.models, self._random = models.take(rows), random
        figures = smoothed(models).take(rows)
        self._weights, self._pull, self._bounds, self._scales = (
            np.array([getattr(goal, key) for goal in goals])[rows] for key in ("weights", "pull", "bounds", "scales")
        )
        self._reach, self._warmth, caution = (
            np.tile(band, len(goals))[:, None] for band in (_REACH, _WARMTH, _CAUTION)
        )
        self._caution = ((caution + wariness[rows, None]) * figures.units * models.figures_of.genetic).T[..., None]
        self._offset, centres = space.offset[: space.ordered], self.models.centres[:, : space.ordered]
        self._sizes = centres + self._offset
        floor, ceiling = (
            np.array([getattr(goal, key)[: space.ordered] for goal in goals])[rows] for key in ("lowest", "highest")
        )
        # What has a fee and is left out is another hill, unless the goal is to have more of it.
        ceiling[:, space.fees] *= ((centres > 0) | (floor > 0) | (self._pull < 0))[:, space.fees]
        self._lowest = np.maximum(np.floor(self._sizes * np.exp(-self._reach) - self._offset), floor)
        self._highest = np.minimum(np.ceil(self._sizes * np.exp(self._reach) - self._offset), ceiling)
        self._unit = (self._weights * figures.units).sum(axis=1, keepdims=True) + abs(self._pull).sum(1, keepdims=True)
        weights, pull = self._weights * figures.units / self._unit, self._pull / self._unit
        ends = (np.log((end + self._offset) / self._sizes) for end in (self._lowest, self._highest))
        self._step: Step = best_step(figures, weights, pull, figures.excess(self._bounds), *ends)
        self._downhill = -((weights[:, None] @ self._step.slopes)[:, 0] + pull)
        self._least = self._unit[:, 0] * np.array([goal.tolerance for goal in goals])[rows]
        self._bounded = np.flatnonzero(np.isfinite(self._bounds).any(axis=0)).tolist() or [0]
        self._limits, self._units = (part.T[self._bounded, :, None] for part in (self._bounds, figures.units))
        self._slopes = self._step.slopes.swapaxes(0, 1)[self._bounded].reshape(len(self._bounded), -1)
        self._severity = 1 / self._scales.T[self._bounded, :, None]
        self._pulled = (np.log(self._sizes) * self._pull).sum(axis=1, keepdims=True)
        self._prices = np.minimum(self._step.multipliers, 1e3) * self._unit / figures.units

    @property
    def worths(self) -> Array:
        """(centres, figures): the merit that a breach of each bound, by its scale, would buy."""
        worths: Array = (self._prices * self._scales)[1::BANDS]
        return worths

    def search(self, effort: Effort) -> Pool:
        """The best designs by the models, in order."""
        drawn = self._judged(self._draws(effort.draws))
        excess = np.where(np.isfinite(self._bounds)[:, None], drawn.figures - self._bounds[:, None], 0)
        # What a draw would be worth once its money is spent. The costs are exact, so this favours full plates.
        promise = drawn.merits + (excess @ self._prices[..., None])[..., 0]
        promise += self._unit * np.square(np.maximum(excess, 0) / self._scales[:, None]).sum(axis=2)
        pool = drawn + self._fitted(drawn.least(promise, effort.kept), effort.passes)
        for _ in range(effort.shakes):
            best = pool.least(pool.ranks, effort.kept // 3)
            bred = self._fitted(self._judged(self._shaken(best.levels, effort.kept)), effort.passes)
            pool = pool + bred
            if not (bred.ranks.min(axis=1) < best.ranks[:, 0] - self._least).any():
                break
        if effort.shakes:
            pool = pool + self._judged(self._nudged(self.models.centres[:, : len(self._offset)]))
            pool = pool + self._judged(self._nudged(pool.least(pool.ranks, 1).levels[:, 0]))
        return pool.least(pool.ranks, 3 * effort.kept)

    def _nudged(self, levels: Array) -> Array:
        """A few levels along each axis, and one traded between two. Beside a discount, slopes point the wrong way."""
        unit = np.eye(levels.shape[1])
        along = np.multiply.outer(np.concatenate([_NUDGES, -_NUDGES]), unit)
        moves = np.vstack([*along, *(unit[:, None] - unit)])
        nudged: Array = np.clip(levels[:, None] + moves, self._lowest[:, None], self._highest[:, None])
        return nudged

    def _judged(self, levels: Array) -> Pool:
        shifts = self.models.shifts(levels)
        distance = np.sqrt(np.einsum("cda,cda->cd", shifts, shifts))
        figures = self.models.figures(levels, shifts)
        merits = (figures @ self._weights[..., None] + shifts @ self._pull[..., None])[..., 0] + self._pulled
        figures = np.add(figures.transpose(2, 0, 1), self._caution * distance, order="C")
        breach = (np.maximum(figures[self._bounded] - self._limits, 0) * self._severity).sum(axis=0)
        return Pool(levels, figures.transpose(1, 2, 0), merits, ranked(merits, breach))

    def _draws(self, count: int) -> Array:
        step, random, rows = self._step, self._random, np.arange(len(self._sizes))[:, None]
        warmth = self._warmth * (1 + step.multipliers.sum(axis=1, keepdims=True))
        held = step.slopes * np.minimum(step.multipliers / warmth, 1e4)[..., None]
        precision = step.curvature / warmth[..., None] + held.mT @ held
        precision += diagonal_matrix(np.minimum(step.pressure / warmth, 1e4) ** 2 + 4 / self._reach**2)
        sizes = self._sizes * np.exp(step.shifts)
        order = np.argsort(-sizes / (1 + np.square(step.pressure / warmth) / 100), axis=1)
        factor = np.linalg.cholesky(precision[rows[..., None], order[:, :, None], order[:, None, :]])
        sizes, lowest, highest = (part[rows, order].T[..., None] for part in (sizes, self._lowest, self._highest))
        offset, shape = self._offset[order].T[..., None], (len(sizes), len(order), count)
        spread = np.linspace(0, 1.5, count)
        noise, jitter = random.standard_normal(shape) * spread, random.uniform(-1, 1, shape) * spread
        jitter *= random.random(shape) < 3 / len(sizes)
        levels = np.empty(shape)
        for axis in reversed(range(len(sizes))):
            wanted = sizes[axis] * np.exp(noise[axis] / factor[:, axis, axis, None]) - offset[axis]
            levels[axis] = np.clip(np.rint(wanted + jitter[axis]), lowest[axis], highest[axis])
            noise[:axis] -= factor[:, axis, :axis].T[..., None] * np.log((levels[axis] + offset[axis]) / sizes[axis])
        return np.ascontiguousarray(levels.transpose(1, 0, 2)[rows, order.argsort(axis=1)].mT)

    def _shaken(self, levels: Array, count: int) -> Array:
        """Good designs, moved by a few levels or by the difference between two others."""
        random, rows = self._random, np.arange(len(levels))[:, None]
        start, one, other = (levels[rows, random.integers(levels.shape[1], size=(len(rows), count))] for _ in range(3))
        kind = random.random((len(rows), count, 1))
        spread = np.maximum((start + self._offset) * self._reach[..., None] * random.random(kind.shape) ** 4 / 2, 1)
        steps = np.rint(random.standard_normal(start.shape) * spread) * (
            random.random(start.shape) < 1.6 / start.shape[2]
        )
        moved = start + np.where(kind < 0.3, one - other, steps * (kind < 0.85))
        return np.clip(moved, self._lowest[:, None], self._highest[:, None])

    def _fitted(self, pool: Pool, passes: int) -> Pool:
        """Move one parameter of each design until it meets a limit, and keep the best that it passes."""
        random, (count, designs, _) = self._random, pool.levels.shape
        rows, columns, best = np.arange(count)[:, None], np.arange(designs), pool
        # Newton's steps are blind to the free room on a plate that is paid for, so with time to spare some bisect.
        bisecting = random.random((count, designs)) < (0.4 if passes > 4 else 0)
        axes = self._movers(pool.levels)
        stride = (pool.levels[rows, columns, axes] + self._offset[axes]) * self._reach * random.random(axes.shape) ** 3
        for turn in range(passes):
            if turn and turn % 2 == 0:
                axes = np.where(bisecting, axes, self._movers(pool.levels))
            levels = pool.levels.copy()
            now = levels[rows, columns, axes]
            newton, direction = self._to_limit(pool, axes, now + self._offset[axes])
            change = direction * np.where(bisecting, np.ceil(stride / 2**turn), newton)
            moved = np.maximum(now + change, self._lowest[rows, axes])
            levels[rows, columns, axes] = np.minimum(moved, self._highest[rows, axes])
            pool = self._judged(levels)
            better: Mask = pool.ranks < best.ranks
            pairs = zip(vars(pool).values(), vars(best).values(), strict=True)
            best = Pool(*(np.where(better if new.ndim == 2 else better[..., None], new, old) for new, old in pairs))
        return best

    def _movers(self, levels: Array) -> Indexes:
        """An axis for each design: at random, but mostly a fine one that is not at an end of its range."""
        inner = (levels > self._lowest[:, None]) & (levels < self._highest[:, None])
        chance = np.minimum(levels + self._offset, 60) * (0.15 + inner) * self._random.random(levels.shape) ** 2
        axes: Indexes = chance.argmax(axis=2)
        return axes

    def _to_limit(self, pool: Pool, axes: Indexes, sizes: Array) -> tuple[Array, Array]:
        """How many levels, and which way: back inside the bound that is broken most, or on to the nearest one."""
        rows = np.arange(len(axes))[:, None]
        # The figures go first, as numpy is slow to reduce along a short last axis.
        excess = (pool.figures.transpose(2, 0, 1)[self._bounded] - self._limits) / self._units
        slopes = self._slopes.take(axes + rows * self._sizes.shape[1], axis=1)
        worst = excess.max(axis=0)
        steepness = np.where(excess == worst, slopes, -np.inf).max(axis=0)
        broken = worst > 0
        direction = np.sign(np.where(broken, -steepness, self._downhill[rows, axes]))
        rising = slopes * direction
        room = np.where(rising > 0, excess / rising, -np.inf).max(axis=0)
        levels = np.where(broken, np.ceil(sizes * worst / abs(steepness)), np.floor(0.2 - sizes * room))
        return np.where(np.isnan(levels), 0, np.minimum(levels, np.ceil(sizes / 2))), direction
