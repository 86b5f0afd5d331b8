"""One round of selection in one path, over all its ages."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...numerics.arrays import Array, columns, identity, outer, product, side_by_side, total, weighted
from ..information.cohorts import share_reached
from .ages import realised_across_ages
from .finite import Cuts
from .multiplied import SisterLines
from .selected import Selection
from .tails import few_segments, partly_tested

_ALL = identity(1)


@dataclass(frozen=True)
class Managed:
    """What optimal contributions add to the description of a path's parents."""

    effective: Array
    """The number of parents that, used equally, would have the same sum of squared contributions."""
    used: Array
    surplus: list[Array]
    """By age: the variance of the merit that the parents have beyond the price of their coancestry."""
    rate: Array
    """Of inbreeding per generation: that which was asked for, or the nearest that can be reached."""
    evenness: Array
    """Where the search for it ended."""


@dataclass(frozen=True)
class PathSelection:
    ages: list[Selection]
    finite: bool
    managed: Managed | None = None
    cumulants: Array | None = None
    """Of lines that are made of few segments."""

    @cached_property
    def shares(self) -> Array:
        """(designs, ages): of the path's parents."""
        if len(self.ages) == 1:
            return _ALL
        kept = columns([age.kept[:, -1] for age in self.ages])
        shares: Array = kept / total(kept)[:, None]
        return shares

    @property
    def concentration(self) -> Array:
        """The chance that two of the parents are of one age."""
        return _ALL[0] if len(self.ages) == 1 else total(self.shares**2)

    @cached_property
    def years(self) -> Array:
        """(designs, ages)"""
        return columns([age.cohort.age for age in self.ages])

    @cached_property
    def age(self) -> Array:
        age: Array = np.vecdot(self.shares, self.years)
        return age

    def mean(self, by_age: Sequence[Array]) -> Array:
        """Over the path's parents."""
        return by_age[0] if _all_one(by_age) else weighted(self.shares, side_by_side(by_age))

    def when_offspring_are(self, years: Array, by_age: Sequence[Array]) -> Array:
        """The mean at the ages that the parents have reached by then, since they go on being recorded."""
        if _all_one(by_age):
            return by_age[0]
        then, interval = (self.years + years[:, None])[:, :, None], self.ages[0].cohort.interval[:, None, None]
        reached = weighted(self.shares, share_reached(then, self.years[:, None, :], interval))
        reached[:, :-1] -= reached[:, 1:]  # those that have reached one age, and not the next
        return weighted(reached, side_by_side(by_age))

    @cached_property
    def same_parents(self) -> Array:
        return self.mean([age.same_parents for age in self.ages])

    @cached_property
    def shared_errors(self) -> Array:
        return self.mean([age.sibs.shared_errors for age in self.ages])

    def errors(self, offspring_age: Array, *, related: bool) -> Array:
        """The prediction error covariance among the parents; if `related`, without what they share as sibs."""
        errors = self.when_offspring_are(offspring_age, [age.indexes.eventual_errors for age in self.ages])
        return errors - self._errors_of_sibs if related else errors

    @cached_property
    def _errors_of_sibs(self) -> Array:
        return weighted(self.same_parents, self.shared_errors)

    def penalty(self, managed: Managed) -> Array:
        """(designs, values): covariances with the standardised price of the parents' coancestry (Eq. 4.32)."""
        by_age = []
        for age, surplus in zip(self.ages, managed.surplus, strict=True):
            indexes = age.indexes
            errors = indexes.genetic - indexes.regressions[-1].explained
            known = age.genetic - errors + weighted(age.same_parents, age.sibs.shared_errors)
            links = (known @ indexes.goal)[..., 0]
            # Selection leaves an index no more variance than it had, and the price is what is not surplus.
            variance = np.maximum(np.vecdot(links, indexes.goal[..., 0]), 0) + 1e-4 * indexes.spread[:, -1] ** 2
            priced = np.maximum(np.minimum(variance, indexes.spread[:, -1] ** 2) - surplus, 0)
            size = priced / np.sqrt(priced + variance / 100) / (variance + 1e-9)
            by_age.append(links * size[:, None])
        return self.mean(by_age)

    @cached_property
    def realised_links(self) -> list[Array]:
        """By age, (designs, values, cuts): what a unit of each cut's intensity gains in a cohort of this size."""
        if not self.finite:
            return [age.indexes.links for age in self.ages]
        shared: Iterator[Array] = iter(())
        if competing := [age for age in self.ages if age.cohort.kept is None]:
            cuts = Cuts(*map(columns, zip(*[age.last_cut for age in competing], strict=True)))
            shared = iter(
                realised_across_ages(cuts, columns([age.indexes.spread[:, 0] for age in competing])).T[..., None]
            )
        return [
            age.links * age.realised(next(shared) if age.cohort.kept is None else None)[:, None] for age in self.ages
        ]

    @cached_property
    def sisters(self) -> SisterLines | None:
        return SisterLines.of(self.ages[0]) if self.finite else None

    @cached_property
    def superiorities(self) -> list[Array]:
        """By age, (designs, stages, values): the mean of those left after each stage, over their own cohort."""
        superiorities = []
        for age, links, share in zip(self.ages, self.realised_links, self.shares.T, strict=True):
            lost = age.lost_to_sibs * share[:, None] if age.cohort.kept is None else age.lost_to_sibs
            intensities = age.intensities_by_stage
            if age.indexes.partly_tested:
                intensities = intensities * partly_tested(age)[:, None]
            by_stage = product(intensities, links.mT)
            if self.sisters:
                by_stage = by_stage - self.sisters.loss
            if self.cumulants is not None:
                by_stage = by_stage * few_segments(age, by_stage, self.cumulants)[..., None]
            besides, stages = (age.gained_by_skew - lost)[:, None], by_stage.shape[1]
            superiorities.append(by_stage + (besides if stages == 1 else besides * identity(stages)[:, -1:]))
        return superiorities

    @cached_property
    def superiority(self) -> Array:
        return self.mean([by_stage[:, -1] for by_stage in self.superiorities])

    def levels(self, yearly_gain: Array) -> Array:
        """(designs, ages, values): how far each age's parents stand above all the path's parents."""
        merits = side_by_side([by_stage[:, -1] for by_stage in self.superiorities]) - outer(self.years, yearly_gain)
        levels: Array = merits - weighted(self.shares, merits)[:, None]
        return levels

    def genetic(self, yearly_gain: Array) -> Array:
        """The covariance among all the path's parents."""
        if len(self.ages) == 1:
            return self.ages[0].genetic
        levels = self.levels(yearly_gain)
        covariance: Array = self.mean([age.genetic for age in self.ages]) + levels.mT @ (
            self.shares[..., None] * levels
        )
        return covariance


def _all_one(by_age: Sequence[Array]) -> bool:
    return len(by_age) == 1 or len(set(map(id, by_age))) == 1
