"""What sibs have in common in their indexes and in their prediction errors.

Arrays have an axis of two levels: what half sibs share through the sire, and what full sibs add through the dam.
"""

from functools import cached_property

import numpy as np

from ...numerics.arrays import Array, between, diagonal, identity, outer, paired, product, solve_covariance, total
from ...numerics.notes import note
from .indexes import StageIndexes

SIBS_BOUNDED = "the likeness of sibs' indexes had to be bounded, so the allowance for few families is rough."
_HALF_SIBS_ONLY = np.array([1.0, -1.0])[:, None, None]
"""By level: what half sibs share, and full sibs do not."""


class SibCovariances:
    def __init__(self, indexes: StageIndexes) -> None:
        self.indexes, self._parents, self._structure = indexes, indexes.parentage, indexes.evidence.structure

    @cached_property
    def _through_parents(self) -> tuple[Array, Array]:
        """(designs, 2, values, stages): the indexes' covariances with the parents' errors, and with their estimates."""
        parents, indexes = self._parents, self.indexes
        return product(parents.errors, indexes.on_errors), product(parents.known, indexes.on_estimates)

    @cached_property
    def parent_links(self) -> Array:
        """The same with their true values."""
        links: Array = np.add(*self._through_parents)
        return links

    @cached_property
    def sib_links(self) -> Array:
        """The same with a sib's true values."""
        last = self._parents.unknown(self.indexes.evidence.stages[-1])
        return 0.5 * self.parent_links + self._through_means(self.indexes.weights, last[:, 1])

    def _through_means(self, weights: Array, dams: Array) -> Array:
        """What these weights on records share with a sib's values because that sib is in the means of sibs."""
        structure = self._structure
        if not structure.has_sibs:
            return np.zeros((1, 1, 1, 1))
        of_dam, mendelian = self._in_means
        through_dams = dams.take(structure.values, axis=2) @ (of_dam * weights)
        shared: Array = mendelian @ weights[:, None] + _HALF_SIBS_ONLY * through_dams[:, None]
        return shared

    @cached_property
    def _in_means(self) -> tuple[Array, Array]:
        return self._structure.in_means(self._parents.base)

    @cached_property
    def _within_families(self) -> Array:
        """(designs, stages, stages): half the covariance of the differences between two full sibs' indexes."""
        indexes = self.indexes
        own = self._structure.within_litter @ indexes.weights
        within: Array = own.mT @ (indexes.unshared.individual @ own) + outer(np.sqrt(np.abs(indexes.at_random)))
        return within

    @cached_property
    def variances(self) -> Array:
        """(designs, 2, stages): the shared part of each standardised index's variance."""
        indexes, structure, weights = self.indexes, self._structure, self.indexes.weights
        with_errors, with_estimates = self._through_parents
        through_sire = indexes.on_errors[:, 0] * with_errors[:, 0] + indexes.on_estimates[:, 0] * with_estimates[:, 0]
        half_sibs = total(through_sire.mT)
        if structure.has_half_sibs:
            others, (swapped, individually) = weights * structure.not_of_dam, structure.between_litters
            half_sibs = half_sibs + np.vecdot((individually @ weights).mT, (indexes.unshared.individual @ others).mT)
            half_sibs = half_sibs + np.vecdot((swapped @ weights).mT, indexes.within_sires(others).mT)
        full_sibs = 1.0 - diagonal(self._within_families)
        # Half sibs, each in the other's mean, can be the more alike. That needs no bound where no litter has two.
        if (alone := structure.without_litter_mates) is not None:
            full_sibs = full_sibs + alone * np.maximum(np.minimum(half_sibs, 1.0) - full_sibs, 0.0)
        note(np.minimum(full_sibs - half_sibs, half_sibs) < -0.01, SIBS_BOUNDED, ("paths",))
        full_sibs = between(full_sibs, 0.0, 1.0)
        half_sibs = between(half_sibs, 0.0, full_sibs)
        return paired(half_sibs, full_sibs - half_sibs)

    @cached_property
    def causes(self) -> tuple[Array, Array]:
        """(designs, 2, values + 1, stages) each: the indexes' regressions on, and covariances with, what sibs share.

        That is the parent's values, and one error that all stages and paths have in common.
        """
        links = self.parent_links
        regressions = solve_covariance(self._parents.genetic, links)
        explained = np.vecdot(regressions.mT, links.mT)
        scale = np.sqrt(np.minimum(self.variances / np.maximum(explained, 1e-30), 1.0))[..., None, :]
        error = np.sqrt(np.maximum(self.variances - explained, 0.0))[..., None, :]
        return np.concatenate([regressions * scale, error], axis=-2), np.concatenate([links * scale, error], axis=-2)

    @cached_property
    def covariances(self) -> Array:
        """(designs, 2, stages, stages): between two sibs' standardised indexes."""
        if self.variances.shape[-1] == 1:
            return self.variances[..., None]
        half_sibs = self.causes[0][:, 0].mT @ self.causes[1][:, 0]
        added = self.indexes.correlation - self._within_families - half_sibs
        most = outer(np.sqrt(self.variances[:, 1]))
        return paired(half_sibs, between(added, most * (2 * identity(most.shape[-1]) - 1), most))

    @cached_property
    def errors_passed_on(self) -> Array:
        """(designs, 2, parent's values, own values): how much of a parent's error stays in these animals' own."""
        return self._passed_on(self.indexes.eventual.coefficients)

    @cached_property
    def shared_errors(self) -> Array:
        """(designs, 2, values, values): the covariance of two sibs' prediction errors, once they are parents."""
        return self._shared_errors(self.indexes.eventual.coefficients, self.errors_passed_on)

    @cached_property
    def shared_when_ranked(self) -> Array:
        """The same at their last stage."""
        coefficients = self.indexes.regressions[-1].coefficients
        return (
            self._shared_errors(coefficients, self._passed_on(coefficients))
            if self.indexes.evidence.eventual
            else self.shared_errors
        )

    def _passed_on(self, coefficients: Array) -> Array:
        return 0.5 * identity(coefficients.shape[-1]) - self._structure.incidence @ coefficients[:, None]

    def _shared_errors(self, coefficients: Array, passed_on: Array) -> Array:
        errors = self._parents.errors
        shared = 0.5 * product(errors, passed_on) - self._through_means(coefficients, errors[:, 1])
        return 0.5 * (shared + shared.mT)
