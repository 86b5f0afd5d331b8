"""Expected long-term genetic contributions: through which of the selected the genes of the distant future come.

Woolliams and Bijma take a parent's contribution as linear in its merit. Here its logarithm is, since the best parents
have more offspring selected and those contribute more in turn.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import ndtr, ndtri

from ...numerics.arrays import Array, between, columns, each
from ...numerics.normal import density
from ...numerics.notes import listening, note
from ..dynamics.generations import Generation, Population
from ..selection.paths import PathSelection
from ..selection.selected import Selection

BOUNDED = "in some cohorts the share of the best families had to be bounded, so their rate of inbreeding is rough."

_ROUNDS = 6
"""Generations that are followed. Each adds at most half of what the one before did."""
_STEEPEST = 3.0
"""The most that the log contribution may rise per SD of an index: the intensity of keeping 1 in 300."""


def _variance_removed(threshold: Array) -> Array:
    intensity = density(threshold) / ndtr(-threshold)
    return intensity * (intensity - threshold)


@dataclass(frozen=True)
class Contributors:
    """One cohort's selected animals, each counted by its contribution."""

    selection: Selection
    share: Array
    """Of its path's contribution."""
    on_values: Array
    """(designs, values): the slope of the log contribution on an animal's values."""
    on_errors: Array
    """What that slope gains for the part that BLUP does not know. It is negative: unknown merit counts for less."""
    fresh: Array
    """The variance of its heritable part that only later evaluations will see (5.3)."""

    @cached_property
    def with_indexes(self) -> Array:
        """(designs, stages): covariances of the log contribution with the indexes."""
        return (self.on_values[:, None, :] @ self.selection.criteria.links)[:, 0]

    @cached_property
    def truncation(self) -> tuple[Array, Array]:
        """Intensities and shrinkage. The weights shift the candidates upward, as if the cuts were lower (Eq. 6.2)."""
        plain, shift = self.selection.truncation, self.with_indexes[..., None]
        pull = plain.intensities[..., None]
        along = (pull.mT @ shift / np.sqrt(pull.mT @ plain.correlation @ pull + 1e-30))[:, 0]
        note(np.abs(along) > 5, BOUNDED, ("paths",))
        along = between(along, -5, 5)
        # An intensity falls at the rate k as its cut is lowered; k changes as for one cut that keeps the same share.
        removed = _variance_removed(-ndtri(np.minimum(plain.shares[:, -1:], 1 - 1e-6)) - along * [0, 0.5, 1])
        mean, last = removed @ [1 / 6, 4 / 6, 1 / 6] / removed[:, 0], removed[:, 2] / removed[:, 0]
        return (pull - each(mean) * (plain.shrinkage @ shift))[..., 0], each(last) * plain.shrinkage


class Contributions:
    def __init__(self, population: Population, generation: Generation) -> None:
        self.population, self.generation = population, generation
        self._programme = population.programme
        nothing = np.zeros_like(population.heritable.goal)
        self.contributors = {
            name: self._weighted(path, nothing, nothing, np.zeros(1)) for name, path in generation.paths.items()
        }
        self._passed_on = {
            name: path.when_offspring_are(generation.interval, [age.sibs.errors_passed_on for age in path.ages])
            for name, path in generation.paths.items()
            if population.blup
        }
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

    def _weighted(self, path: PathSelection, on_values: Array, on_errors: Array, fresh: Array) -> list[Contributors]:
        # Early in a plan the offspring can rank on far less than their parents did, which would overstate the slope.
        spread = columns([np.abs(on_values[:, None] @ age.criteria.links).max(axis=(1, 2)) for age in path.ages])
        held = _STEEPEST / np.maximum(spread.max(axis=1, keepdims=True), _STEEPEST)
        note(held < 1, BOUNDED, ("paths",))
        shares, on_values, on_errors = path.shares, on_values * held, on_errors * held
        if len(path.ages) > 1:
            levels = columns([(on_values * level).sum(axis=1) for level in path.levels(self.generation.yearly_gain)])
            weights = shares * np.exp(between(levels, -30, 30))
            shares = weights / weights.sum(axis=1, keepdims=True)
        return [
            Contributors(age, shares[:, number], on_values, on_errors, fresh * held[:, 0] ** 2)
            for number, age in enumerate(path.ages)
        ]

    def _step_back(self) -> None:
        """A parent's contribution is its offspring's (Eq. 6.3)."""
        matings = self._programme.matings
        slopes = {name: self._slopes_on_parents(name) for name in matings}
        for name, path in self.generation.paths.items():
            roles = [
                (mating.share / 2 / self._programme.shares[name], slopes[label], sex)
                for label, mating in matings.items()
                for sex, parent in enumerate(mating.parents)
                if parent == name
            ]
            on_values, on_errors = (
                sum((share * slope[part][:, sex] for share, slope, sex in roles), np.zeros(1)) for part in (0, 1)
            )
            on_values, fresh = self.population.turnover[name].slopes_back(on_values)
            on_errors = self.population.turnover[name].slopes_back(on_errors)[0] if self.population.blup else on_errors
            later = (
                mating.share * mating.parents.count(name) / 2 / self._programme.shares[name] * share * one.fresh
                for label, mating in matings.items()
                for share, one in self.offspring(label)
            )
            self.contributors[name] = self._weighted(path, on_values, on_errors, fresh + sum(later) / 4)

    def _slopes_on_parents(self, mating: str) -> tuple[Array, Array]:
        """(designs, 2, values) each: of its offspring's log contribution on the parents' values and errors."""
        on_values, on_errors = np.zeros((1, 2, 1)), np.zeros((1, 2, 1))
        for share, one in self.offspring(mating):
            indexes, pull = one.selection.indexes, one.truncation[0][:, None, :, None]
            selected_more = (one.selection.entry.on_estimates @ pull)[..., 0]
            on_values = on_values + each(share) * (selected_more + one.on_values[:, None] / 2)
            if self.population.blup:
                unseen = (
                    one.selection.criteria.through_family(indexes.on_errors) @ pull
                    + self._passed_on[one.selection.cohort.path] @ one.on_errors[:, None, :, None]
                )
                on_errors = on_errors + each(share) * (unseen[..., 0] - selected_more)
        return on_values, on_errors
