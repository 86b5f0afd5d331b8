"""What comes out of the last trial: the merit of the lines kept, and the chance that the first beats a check."""

from copy import copy
from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np
from scipy.special import log_ndtr, ndtr

from ...numerics.arrays import Array
from ...schemes.programme import Path, Programme
from ..dynamics.generations import Generation, Population
from ..dynamics.state import State
from ..information.inheritance import Inheritance
from ..selection.paths import PathSelection
from .pipeline import for_best_line


@dataclass(frozen=True)
class Varieties:
    """Of the last cohort that is selected."""

    programme: Programme
    """As written, with every stage's own `keep`."""
    lines: Path
    population: Population
    """This and the next follow the parents."""
    generation: Generation
    cohort_mean: Array
    """(designs, traits): above the unselected base."""

    def _selected(self, programme: Programme) -> PathSelection:
        heritable, state, dominance = self.population.heritable, self.generation.state, programme.base.dominance
        if programme is self.population.programme and not dominance.any():
            return self.generation.paths[self.lines.name]
        if programme.crosses_plants or dominance.any():
            heritable, state = self._as_varieties()
        return Population(heritable, programme, programme.cohorts - 1).generation(state, None).paths[self.lines.name]

    def _as_varieties(self) -> tuple[Inheritance, State]:
        """The same cohort, where the values are a variety's own and not those that it would pass on (Eq. 9.7, 9.10)."""
        programme, heritable = self.population.heritable.programme, copy(self.population.heritable)
        dominance = heritable.in_phenotypes.T @ programme.base.dominance @ heritable.in_phenotypes
        mendelian = ("mendelian", None)
        state = dict.fromkeys(self.population.unselected(), heritable.parents_of(0)) | {mendelian: heritable.base}
        state |= self.generation.state
        state = {key: part + dominance / 2 if key[0] in ("genetic", "errors") else part for key, part in state.items()}
        state[mendelian] = state[mendelian] * (3 if programme.crosses_plants else 1) + 3 / 2 * dominance
        without = replace(programme.base, dominance=0 * programme.base.dominance)
        heritable.programme = replace(programme, base=without, crosses_plants=False)
        return heritable, state

    @cached_property
    def kept(self) -> PathSelection:
        return self._selected(self.programme)

    def _merit(self, selected: PathSelection) -> Array:
        traits, heritable = len(self.programme.traits), self.population.heritable
        shown = self.programme.base.realised(self.cohort_mean + selected.superiority[:, :traits])
        merit: Array = np.vecdot(shown, heritable.goal[:, :traits]) * heritable.goal_scale
        return merit

    @property
    def merit(self) -> Array:
        """In the goal's units (Eq. 9.2)."""
        return self._merit(self.kept)

    def chance_to_beat(self, check: Array, drift: Array) -> Array:
        """That the line which ranks first is truly better than this merit (Eq. 9.3).

        `drift` is the variance of the cohort's mean among programmes.
        """
        best, heritable = self._selected(for_best_line(self.programme, self.lines)), self.population.heritable
        selection, goal = best.ages[0], heritable.goal
        among_candidates = np.vecdot(goal, np.vecdot(selection.indexes.genetic, goal[:, None]))
        explained = np.vecdot(goal, selection.ranking.links[..., -1]) ** 2
        intensity = np.vecdot(goal, best.superiority) / np.sqrt(explained + 1e-60)
        variance = among_candidates - explained * (1 - np.interp(intensity, *_largest_of_normals())) + drift
        spread = np.sqrt(np.maximum(variance, 1e-30)) * heritable.goal_scale
        chance: Array = ndtr((self._merit(best) - check) / spread)
        return chance


@cache
def _largest_of_normals() -> tuple[Array, Array]:
    """The mean and the variance of the largest of 1 to 1e9 standard normal values."""
    points, counts = np.linspace(-8, 10, 361), np.geomspace(1, 1e9, 200)[:, None]
    weights = np.exp((counts - 1) * log_ndtr(points) - points**2 / 2)
    weights /= weights.sum(axis=1, keepdims=True)
    return weights @ points, weights @ points**2 - (weights @ points) ** 2
