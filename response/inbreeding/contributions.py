"""Expected long-term genetic contributions: through which of the selected the genes of the distant future come.

Woolliams and Bijma take a parent's contribution as linear in its merit. Here its logarithm is, since the best parents
have more offspring selected and those contribute more in turn.
"""

from functools import reduce
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri

from ...numerics.arrays import Array, between, each, largest, product, total
from ...numerics.normal import density
from ...numerics.notes import listening, note
from ..dynamics.generations import Generation, Population
from ..selection.selected import Selection

BOUNDED = "in some cohorts the share of the best families had to be bounded, so their rate of inbreeding is rough."

_ROUNDS = 6
"""Generations that are followed. Each adds at most half of what the one before did."""
_STEEPEST = 3.0
"""The most that the log contribution may rise per SD of an index: the intensity of keeping 1 in 300."""
_PLACES, _WEIGHTS = np.array([0.5, 1.0]), np.array([4 / 6, 1 / 6])
"""Simpson's rule, after its first point."""


def _variance_removed(threshold: Array) -> Array:
    intensity = density(threshold) / ndtr(-threshold)
    return intensity * (intensity - threshold)


class _Slopes(NamedTuple):
    on_values: Array
    """(designs, values): the slope of the log contribution on an animal's values."""
    on_errors: Array
    """What that slope gains for the part that BLUP does not know. It is negative: unknown merit counts for less."""
    fresh: Array
    """The variance of its heritable part that only later evaluations will see (5.3)."""


class _Cuts:
    """One selection's cuts, as they act on candidates that are counted by their contributions."""

    def __init__(self, selection: Selection) -> None:
        self.selection, plain = selection, selection.truncation
        pull = plain.intensities
        self._direction = pull / np.sqrt(total(pull * np.vecdot(plain.correlation, pull[:, None])) + 1e-30)[:, None]
        self._threshold = -ndtri(np.minimum(plain.shares[:, -1:], 1 - 1e-6))
        self._removed = _variance_removed(self._threshold)
        self.on_estimates = selection.entry.on_estimates
        self.on_errors = selection.criteria.through_family(selection.indexes.on_errors) - self.on_estimates
        """What the criteria's slopes on the parents gain for the part that BLUP does not know."""

    def lowered(self, shift: Array) -> tuple[Array, Array]:
        """Eq. 6.2: the intensities, and the multiple of the shrinkage, as if the cuts were this much lower."""
        plain, along = self.selection.truncation, total(self._direction * shift)[:, None]
        if np.count_nonzero(beyond := np.abs(along) > 5.0):
            note(beyond, BOUNDED, ("paths",))
            along = between(along, -5, 5)
        # An intensity falls at the rate k as its cut is lowered; k changes as for one cut that keeps the same share.
        removed = _variance_removed(self._threshold - along * _PLACES) / self._removed
        mean = 1 / 6 + removed @ _WEIGHTS
        return plain.intensities - mean[:, None] * product(plain.shrinkage, shift[..., None])[..., 0], removed[:, 1]


class Contributors:
    """One cohort's selected animals, each counted by its contribution. `share` is of their path's contribution."""

    def __init__(self, cuts: _Cuts, share: Array, slopes: _Slopes, with_indexes: Array) -> None:
        self.cuts, self.selection, self.share = cuts, cuts.selection, share
        self.on_values, self.on_errors, self.fresh = slopes
        self.with_indexes = with_indexes
        """(designs, stages): covariances of the log contribution with the indexes."""
        self.intensities, self._shrunk = cuts.lowered(with_indexes)

    @property
    def shrinkage(self) -> Array:
        return each(self._shrunk) * self.selection.truncation.shrinkage


class Contributions:
    def __init__(self, population: Population, generation: Generation) -> None:
        self.population, self.generation, programme = population, generation, population.programme
        self._programme, paths = programme, generation.paths
        self._cuts = {name: [_Cuts(age) for age in path.ages] for name, path in paths.items()}
        self._levels = {name: path.levels(generation.yearly_gain) for name, path in paths.items() if len(path.ages) > 1}
        self._passed_on = {
            name: path.when_offspring_are(generation.interval, [age.sibs.errors_passed_on for age in path.ages])
            for name, path in paths.items()
            if population.blup
        }
        self._roles: dict[str, list[tuple[str, int, float]]] = {name: [] for name in paths}
        """By path: the paths that it breeds, whether as sires (0) or dams, and their share of its contribution."""
        for offspring, share in programme.shares.items():
            for sex, parent in enumerate(programme.mating_of(offspring).parents):
                self._roles[parent].append((offspring, sex, share / 2 / programme.shares[parent]))
        nothing = np.zeros_like(population.heritable.goal)
        self.contributors = {name: self._weighted(name, _Slopes(nothing, nothing, np.zeros(1))) for name in paths}
        with listening():
            for _ in range(_ROUNDS - 1):
                self._step_back()
        self._step_back()

    def offspring(self, mating: str) -> list[tuple[Array, Contributors]]:
        """The selections among one mating's offspring, each with its share of their contribution."""
        programme = self._programme
        return [
            (one.share * share / programme.matings[mating].share, one)
            for name, share in programme.shares.items()
            if programme.paths[name].mating == mating
            for one in self.contributors[name]
        ]

    def _weighted(self, name: str, slopes: _Slopes) -> list[Contributors]:
        every, shares = self._cuts[name], self.generation.paths[name].shares
        with_indexes = [product(slopes.on_values[:, None], cuts.selection.criteria.links)[:, 0] for cuts in every]
        # Early in a plan the offspring can rank on far less than their parents did, which would overstate the slope.
        steepest = reduce(np.maximum, [largest(np.abs(one)) for one in with_indexes])
        if np.count_nonzero(steepest > _STEEPEST):
            note(steepest > _STEEPEST, BOUNDED, ("paths",))
            held = _STEEPEST / np.maximum(steepest, _STEEPEST)[:, None]
            slopes = _Slopes(slopes.on_values * held, slopes.on_errors * held, slopes.fresh * held[:, 0] ** 2)
            with_indexes = [one * held for one in with_indexes]
        if name in self._levels:
            weights = shares * np.exp(between(np.vecdot(self._levels[name], slopes.on_values[:, None]), -30.0, 30.0))
            shares = weights / total(weights)[:, None]
        return [Contributors(cuts, shares[:, age], slopes, with_indexes[age]) for age, cuts in enumerate(every)]

    def _step_back(self) -> None:
        """A parent's contribution is its offspring's (Eq. 6.3)."""
        through = {name: self._on_parents(name) for name in self.contributors}
        for name, roles in self._roles.items():
            on_values, on_errors, later = (
                reduce(np.add, parts)
                for parts in (
                    [share * through[offspring][0][:, sex] for offspring, sex, share in roles],
                    [share * through[offspring][1][:, sex] for offspring, sex, share in roles],
                    [share / 4 * self.contributors[offspring][0].fresh for offspring, _, share in roles],
                )
            )
            turnover = self.population.turnover[name]
            on_values, fresh = turnover.slopes_back(on_values)
            on_errors = turnover.slopes_back(on_errors)[0] if self.population.blup else on_errors
            self.contributors[name] = self._weighted(name, _Slopes(on_values, on_errors, fresh + later))

    def _on_parents(self, name: str) -> tuple[Array, Array]:
        """(designs, 2, values) each: the slopes of a path's log contribution on its parents' values and errors."""
        ages = self.contributors[name]
        pulls = [
            (one.intensities if len(ages) == 1 else one.share[:, None] * one.intensities)[:, None, :, None]
            for one in ages
        ]
        on_values = reduce(
            np.add, [product(one.cuts.on_estimates, pull) for one, pull in zip(ages, pulls, strict=True)]
        )
        on_values = on_values[..., 0] + 0.5 * ages[0].on_values[:, None]
        if not self.population.blup:
            return on_values, np.zeros((1, 2, 1))
        on_errors = [product(one.cuts.on_errors, pull) for one, pull in zip(ages, pulls, strict=True)]
        return on_values, reduce(
            np.add, on_errors, product(self._passed_on[name], ages[0].on_errors[:, None, :, None])
        )[..., 0]
