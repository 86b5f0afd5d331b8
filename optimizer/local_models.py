"""Cheap stand-ins for the engine: around a design, its results as quadratics in the logarithms of the parameters.

Only the genetics are modelled. Costs and users' expressions are always computed, so steps and discounts stay exact.
"""

from dataclasses import dataclass

import numpy as np

from ..numerics.arrays import Array, Indexes, Mask, diagonal_matrix
from .archive import Archive, typical
from .figures import Figures

_SPACING = {True: 0.05, False: 0.015}
"""Of a survey on both sides of the leader, and of one on a single side, where curvature would bias the slope."""
_CROSSED = 0.4
"""Cross terms are surveyed again once the leader has moved this far, in logarithms."""
_SLOPE, _SQUARE, _PRODUCT, _THIRD, _FOURTH = 1, 0.02, 0.004, 3e-4, 2e-5
"""Assumed variances of the terms of a Taylor series. They set how fast a search is, and no result."""
_BYSTANDERS = 20
"""So many of the nearest designs inform a model, besides those of surveys."""


@dataclass(frozen=True)
class LocalModels:
    """A row for each centre."""

    figures_of: Figures
    centres: Array
    base: Array
    slopes: Array
    curvatures: Array
    scale: Array

    def take(self, rows: Indexes) -> "LocalModels":
        parts = (self.centres, self.base, self.slopes, self.curvatures)
        return LocalModels(self.figures_of, *(part[rows] for part in parts), scale=self.scale)  # type: ignore[misc]

    def shifts(self, levels: Array) -> Array:
        """(centres, designs, ordered axes): the logarithm of each size over its centre's."""
        size = levels.shape[2]
        offset = self.figures_of.space.offset[:size]
        return np.log((levels + offset) / (self.centres[:, None, :size] + offset))

    def whole(self, levels: Array) -> Array:
        """Levels of the ordered axes, completed with the centres' options."""
        rest = self.centres[:, None, levels.shape[2] :]
        return np.concatenate([levels, rest.repeat(levels.shape[1], axis=1)], axis=2) if rest.size else levels

    def figures(self, levels: Array, shifts: Array) -> Array:
        return self.figures_after(levels, _change(shifts, self.slopes, self.curvatures))

    def figures_after(self, levels: Array, change: Array) -> Array:
        """Given the models' change from the centres to these designs, as (centres, designs, results)."""
        count, designs, _ = levels.shape
        results = np.sinh(self.base[:, None] + change) * self.scale
        flat = self.whole(levels).reshape(count * designs, -1)
        return self.figures_of(flat, results.reshape(count * designs, -1)).reshape(count, designs, -1)


class Modeller:
    """Fits models to the designs that are already evaluated, and says which others would make them trustworthy."""

    def __init__(self, archive: Archive) -> None:
        self._archive, space = archive, archive.space
        # Results are modelled through asinh, which is a logarithm for those that stay well away from 0.
        self._scale = 0.2 * typical(archive.results)
        self._surveyed = self._crossed = self._nothing = np.empty((0, len(space.top)))
        self._probes, self._probed = [self._nothing], np.arange(0)
        """Designs of surveys: those that were asked for since the last fit, and the rows of the earlier ones."""
        shape = (1, len(self._scale), space.ordered)
        flat = np.zeros(shape), np.zeros((*shape, space.ordered))
        self._leaders = LocalModels(archive.figures_of, archive.levels[:1], np.zeros(shape[:2]), *flat, self._scale)

    def survey(self, centre: Array, radius: float, *, leading: bool) -> Array:
        """Designs that show the slopes at a centre, unless a survey within the radius has shown them."""
        space, place = self._archive.space, self._archive.space.places(centre)
        if np.abs(self._surveyed - place).max(axis=1).min(initial=np.inf) <= radius:
            return self._nothing
        step = np.maximum(np.rint(np.minimum(_SPACING[leading] * (centre + space.offset), space.top / 4)), 1)
        above, below = (centre + step <= space.top), (centre - step >= 0)
        unit = np.diag(step)[: space.ordered]
        moves = [first := unit * np.where(below, -1, 1)]
        if leading:
            moves.append(unit * np.where(above & below, 1, np.where(above, 2, -2)))
            if np.square(self._crossed - place).mean(axis=1).min(initial=np.inf) > _CROSSED**2:
                self._crossed = np.vstack([self._crossed, place])
                moves.append(np.add(*first[np.array(np.triu_indices(space.ordered, 1))]))
        probes = space.inside(np.vstack([centre, centre + np.vstack(moves)]))
        self._surveyed = np.vstack([self._surveyed, place])
        self._probes.append(probes)
        return probes

    def fit(self, rows: Indexes, leading: Indexes) -> LocalModels:
        """Models around rows of the archive. They start from the curvature of the nearest leading one."""
        archive, size = self._archive, self._archive.space.ordered
        found = archive.rows(probes := np.vstack(self._probes))
        self._probes, self._probed = [probes[found < 0]], np.concatenate([self._probed, found[found >= 0]])
        probed = np.zeros(len(archive.levels), dtype=bool)
        probed[self._probed] = True
        if len(leading):
            self._leaders = self._updated(leading, probed, size * (size + 7) // 2)
        return self._updated(rows, probed, 3 * size + 3)

    def _updated(self, rows: Indexes, probed: Mask, count: int) -> LocalModels:
        """The posterior mean of each centre's Taylor series, given the designs nearest to it."""
        archive, size, known = self._archive, self._archive.space.ordered, self._leaders
        places, base = archive.places, np.arcsinh(archive.results[rows] / self._scale)
        moved = places[rows, None] - archive.space.places(known.centres)
        lender = np.square(moved).sum(axis=2).argmin(axis=1)
        slopes, curvatures = known.slopes[lender], known.curvatures[lender]
        slopes = slopes + np.einsum("coab,cb->coa", curvatures, moved[np.arange(len(rows)), lender, :size].clip(-1, 1))
        lengths = np.where(np.isnan(archive.figures[:, 0]), np.inf, np.einsum("da,da->d", places, places))
        apart = (-2 * places[rows]) @ places.T + lengths
        groups = ((np.flatnonzero(probed), count), (np.flatnonzero(~probed), _BYSTANDERS))
        near = np.hstack([group[smallest(apart.take(group, axis=1), most)] for group, most in groups])
        shifts = places[near] - places[rows, None]
        usable = ~(shifts[..., size:].any(axis=2) | np.isnan(archive.figures[near, 0]))[..., None]
        shifts = shifts[..., :size] * usable
        values = np.arcsinh(archive.results[near] / self._scale)
        missed = np.where(usable, values - base[:, None], 0) - _change(shifts, slopes, curvatures)
        dots, squares, length = shifts @ shifts.mT, np.square(shifts), np.square(shifts).sum(axis=2)
        covariance = dots * (_SLOPE + dots * (_PRODUCT + dots * (_THIRD + dots * _FOURTH)))
        covariance += _SQUARE * squares @ squares.mT + diagonal_matrix(1e-12 + 1e-8 * length + 1e-4 * length**4)
        weights = np.linalg.solve(covariance, missed).mT
        products = (shifts.mT[:, None] * weights[:, :, None]) @ shifts[:, None]
        curvatures = curvatures + 2 * (_PRODUCT + _SQUARE * np.eye(size)) * products
        slopes = slopes + _SLOPE * weights @ shifts
        return LocalModels(archive.figures_of, archive.levels[rows], base, slopes, curvatures, self._scale)


def smallest(values: Array, count: int) -> Indexes:
    """The positions of so many of the least along the last axis, in order."""
    if values.shape[-1] <= 4 * count:
        return values.argsort()[..., :count]
    some = values.argpartition(count)[..., :count]
    return np.take_along_axis(some, np.take_along_axis(values, some, -1).argsort(), -1)


def _change(shifts: Array, slopes: Array, curvatures: Array) -> Array:
    count, designs, size = shifts.shape
    bent = (shifts @ curvatures.reshape(count, -1, size).mT).reshape(count, designs, -1, size)
    change: Array = shifts @ slopes.mT + 0.5 * np.einsum("cdoa,cda->cdo", bent, shifts)
    return change
