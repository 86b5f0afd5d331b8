"""Pairs of linked loci through a plan: their disequilibrium, and what selection does to them."""

import numpy as np

from ...accuracy.linkage import Linkage
from ...numerics.arrays import Array, columns, each, weighted
from ..information.inheritance import Inheritance
from .crosses import parents_used


class LinkedPairs:
    """Arrays are (designs, classes of pairs), relative to the genic variance that is left.

    The three moments are Hill and Robertson's, of p(1 - p)q(1 - q), D(1 - 2p)(1 - 2q) and D².
    """

    def __init__(self, pairs: Linkage, pace: Array, *, inbred: bool) -> None:
        """`pace` is the generations from one cohort to the next."""
        self._shares, self._recombination, self._pace = pairs.shares, 1 - pairs.unbroken, pace[:, None]
        self._moments = np.ones(1), np.zeros(1), pairs.balance(pairs.drift)
        self._skew: Array = np.zeros_like(pairs.unbroken)
        self._persistence: Array = np.ones(1)
        self._inbred, self._coupling = inbred, 2 * pairs.unbroken[:, :-1] - 1
        self._disequilibria: Array = np.zeros((1, 1, 1, 1))
        """(designs, classes, values, values): the covariance that linked pairs cancel among the candidates."""
        self.lasting: Array = pairs.unbroken**self._pace
        """The share of a disequilibrium that the last cohort's breeding left unbroken."""

    @property
    def cumulants(self) -> Array:
        """(designs, 2): a haplotype's third and fourth, over -6, as far as linkage makes them (Eq. 9.5)."""
        _, skewed, squared = self._moments
        by_class = self._skew * self._persistence, squared - skewed / 2
        return columns([self._beyond_unlinked(one).sum(axis=1) for one in by_class])

    def _beyond_unlinked(self, by_class: Array) -> Array:
        """What unlinked pairs have too is due to families, and is in the rate of inbreeding already."""
        beyond: Array = self._shares[:, :-1] * (by_class[:, :-1] - by_class[:, -1:])
        return beyond

    def breed(self, rate: Array) -> None:
        """A cohort is born to parents whose rate of inbreeding per generation is this (Eq. 7.12)."""
        rate = np.minimum(rate, 0.5)  # a cross has two haplotypes, however alike they are
        drift = rate[:, None] * self._pace
        kept, apart = 1 - drift, 1 - 2 * drift
        # No line or animal is crossed with itself, so recombination acts among the others only.
        self.lasting = np.maximum(1 - self._recombination / (1 - rate[:, None]), 0) ** self._pace
        variances, skewed, squared = self._moments
        self._moments = (
            variances + drift * skewed + 2 * drift**2 / kept * squared,
            (apart * skewed + 4 * drift * squared) * apart / kept * self.lasting,
            (drift * (variances + kept * skewed) + (drift**2 + kept**2) * squared) / kept * self.lasting**2,
        )
        self._skew = self._skew * self.lasting * apart / np.sqrt(kept)

    def select(self, pressure: Array, persistence: Array) -> Array:
        """The genic variance that each linked class loses, when haplotypes move by `pressure` SD (Eq. 7.14).

        `persistence` is the correlation of this cohort's index with earlier ones.
        """
        _, skewed, squared = self._moments
        step, self._persistence = pressure[:, None] * self._pace, persistence[:, None]
        added = step * (squared - skewed / 2)
        loss, self._skew = step * (added + 2 * self._persistence * self._skew), self._skew + added
        return self._beyond_unlinked(loss)

    def hide(self, swept: Array, along: Array, shrinkage: Array, rate: Array) -> Array:
        """Breed from those selected; return the covariance that their linked pairs keep from the gametes (Eq. 7.15)."""
        bulmer = each(self._shares[:, :-1]) * shrinkage[:, None]
        among_parents = self._disequilibria + each(2 * swept) * along[:, None] + bulmer * self._inbred
        self.breed(rate)
        self._disequilibria = each(self.lasting[:, :-1]) * among_parents + bulmer * (not self._inbred) / 2
        return weighted(self._coupling, among_parents)


def first_pairs(heritable: Inheritance) -> LinkedPairs | None:
    """Among the first cohort. Lines start from as few parents as they go on with, and animals from the whole base."""
    programme, ageing = heritable.programme, heritable.ageing
    if not (ageing and programme.finite):
        return None
    pace = np.minimum(programme.cohort_interval / programme.usual_interval, 1) if programme.years else np.ones(1)
    pairs = LinkedPairs(ageing.linkage, pace, inbred=programme.inbred)
    for mating in (one for one in programme.matings.values() if one.intercrossed):
        used = parents_used(programme.paths[mating.sires].parents, mating.crosses)
        pairs.breed(pace / used / (1 if programme.inbred else 2))
    return pairs
