"""What candidates have from ancestors that were younger than their path's mean age, in the index's units."""

import numpy as np

from ..numerics.arrays import Array, Indexes
from .herds import Parents
from .pedigree import Pedigree, grown


class Leads:
    def __init__(self, pedigree: Pedigree, first_born: dict[int, int]) -> None:
        self._pedigree, self._first_born, self._leads = pedigree, first_born, np.zeros(0)
        self._levels: dict[tuple[str, int], float] = {}
        """By path and cohort, the mean of its parents. One animal may be a parent in two paths."""
        self._used: dict[str, tuple[Indexes, Array]] = {}

    def __call__(self, animals: Indexes) -> Array:
        self._leads = grown(self._leads, self._pedigree.count)
        return self._leads[animals]

    def note_selected(self, path: str, cohort: int, parents: Indexes, merit: Array) -> None:
        self._levels[path, cohort] = float((merit - self(parents)).mean())

    def note_used(self, path: str, parents: Indexes) -> None:
        """They come from several cohorts, so as to have the path's mean age."""
        levels = np.array([self._levels.get((path, cohort), 0) for cohort in self._first_born])
        leads = levels[np.searchsorted(list(self._first_born.values()), parents, side="right") - 1] + self(parents)
        animals, firsts = np.unique(parents, return_index=True)
        self._used[path] = animals, leads[firsts] - leads.mean()

    def note_born(self, animals: Indexes, paths: Parents) -> None:
        self._leads = grown(self._leads, self._pedigree.count)
        for path, parents in zip(paths, (self._pedigree.sires[animals], self._pedigree.dams[animals]), strict=True):
            if path in self._used:
                used, leads = self._used[path]
                rows = np.searchsorted(used, parents).clip(max=len(used) - 1)
                self._leads[animals] += leads[rows] * (used[rows] == parents) / 2

    def note_lines(self, lines: Indexes, plants: Indexes) -> None:
        leads = self(plants)
        self._leads[lines] = leads
