"""A question for the search: the least of some figure, while others stay within bounds."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ..numerics.arrays import Array, Indexes
from .archive import Archive
from .figures import COST, OBJECTIVE, SECOND

INFEASIBLE = 1e150
"""Ranks from here up belong to designs that break a bound."""

_TIE = 1e-8

Rows = Indexes | slice
_ALL = slice(None)


@dataclass(frozen=True, eq=False)
class Goal:
    weights: Array
    """Of the figures in the merit, of which lower is better."""
    pull: Array
    """Of the logarithms of the parameters' sizes in the merit."""
    bounds: Array
    scales: Array
    """What makes breaches of different bounds comparable."""
    lowest: Array
    highest: Array
    """The levels that it is held between."""
    width: int = 1
    """So many layouts are climbed side by side."""
    tolerance: float = 1e-6
    thorough: bool = False
    recorded: bool = False
    """Its best designs are proposed to the study. Other goals only look around an optimum."""
    enough: float = -np.inf
    """A merit that answers the question, so that the search may stop there."""

    @classmethod
    def of(cls, archive: Archive, column: int = OBJECTIVE) -> Self:
        """The least of one figure within the scheme's limits. A tie goes to the cheaper design, or the greater gain."""
        scales, space = archive.scales(), archive.space
        weights, tie = np.zeros(len(scales)), COST if archive.figures_of.genetic[column] else SECOND
        weights[tie] = _TIE / scales[tie]
        weights[column] = 1 / scales[column]
        return cls(weights, np.zeros(space.ordered), archive.figures_of.bounds, scales, 0 * space.top, space.top)

    def bounded(self, column: int, bound: float) -> Self:
        bounds, scales = self.bounds.copy(), self.scales.copy()
        bounds[column] = bound
        scales[column] = abs(bound) if 1e-3 < abs(bound) / scales[column] < np.inf else scales[column]
        return replace(self, bounds=bounds, scales=scales)

    def confined(self, axis: int, lowest: float, highest: float) -> Self:
        here = np.arange(len(self.lowest)) == axis
        return replace(self, lowest=np.where(here, lowest, self.lowest), highest=np.where(here, highest, self.highest))

    def pinning(self, levels: Mapping[int, float]) -> Self:
        goal = self
        for axis, level in levels.items():
            goal = goal.confined(axis, level, level)
        return goal

    def merits(self, archive: Archive, rows: Rows = _ALL) -> Array:
        """NaN for designs that make no sense, or that lie outside its levels."""
        merits: Array = archive.figures[rows] @ self.weights + 0 * archive.layouts[rows]
        for axis in np.flatnonzero(self.pull):
            merits += self.pull[axis] * archive.places[rows, axis]
        for axis in np.flatnonzero(self.highest - self.lowest < archive.space.top):
            levels = archive.levels[rows, axis]
            merits[(levels < self.lowest[axis]) | (levels > self.highest[axis])] = np.nan
        return merits

    def breaches(self, archive: Archive, rows: Rows = _ALL) -> Array:
        """(figures, designs)"""
        excess = np.subtract(archive.figures[rows].T, self.bounds[:, None], order="C")
        breaches: Array = np.maximum(excess, 0) / self.scales[:, None]
        return breaches

    def ranks(self, archive: Archive) -> Array:
        return ranked(self.merits(archive), self.breaches(archive).sum(axis=0))

    def leader(self, archive: Archive) -> int:
        """The row of the best design, or if none keeps every bound, of the nearest."""
        return int(self.ranks(archive).argmin())

    def best(self, archive: Archive) -> int | None:
        """The row of the best design that keeps every bound."""
        ranks = self.ranks(archive)
        return int(ranks.argmin()) if ranks.min() < INFEASIBLE else None


def ranked(merits: Array, breach: Array) -> Array:
    """Designs within the bounds by merit, then the others by how far they are out, then the senseless ones."""
    ranks = np.where(breach > 0, INFEASIBLE * (1 + breach), merits)
    ranks[np.isnan(merits + breach)] = np.inf
    return ranks
