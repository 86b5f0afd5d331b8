"""The best linear index at each stage of one cohort.

With the parents' estimated breeding values in it, an index is their mean plus a regression on the records' deviations
from it. Those deviations vary only by the parents' prediction errors, which selection leaves as they are.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...numerics.arrays import Array, Indexes, among, diagonal, each, identity, outer, solve_covariance
from ...numerics.notes import note
from .cohorts import Evidence, Knowledge

_NO_VARIANCE = 1e-24
"""An index that knows nothing ranks at random, on a variance too small to matter to any other."""
_PARTLY_CHANCE = "an index knows next to nothing of the parents, so its accuracy was bounded and is rough."


@dataclass(frozen=True)
class Parentage:
    """Covariances of heritable values, (designs, 2, values, values): the sires first, then the dams."""

    genetic: Array
    errors: Array
    """Of their prediction errors, at the time that these candidates are ranked."""
    base: Array
    """(designs, values, values): twice the Mendelian covariance."""

    def unknown(self, knowledge: Knowledge) -> Array:
        return self.errors if knowledge.parents else self.genetic

    @cached_property
    def known(self) -> Array:
        """Of their estimated breeding values."""
        return self.genetic - self.errors

    @staticmethod
    def mean(covariances: Array) -> Array:
        """The covariance of a sire's and a dam's mean."""
        return (covariances[:, 0] + covariances[:, 1]) / 4


class _Covariances(NamedTuple):
    within_sires: Array
    among_records: Array
    with_values: Array


@dataclass(frozen=True)
class Regression:
    coefficients: Array
    """(designs, records, values), 0 for records that it lacks."""
    explained: Array
    """(designs, values, values): the covariance of the estimated values."""
    sire_information: Array
    """The precision with which the records reveal the sire's error; empty unless it was asked for."""


class PartlyTested(NamedTuple):
    rows: Indexes
    share: Array
    unknown: Array
    """The covariance of the trial's records, given all else that its stage knows."""


class StageIndexes:
    """Arrays end in an axis of stages."""

    def __init__(self, evidence: Evidence, parentage: Parentage, goal: Array, *, nested: bool) -> None:
        self.evidence, self.parentage, self.goal, self._nested = evidence, parentage, goal[..., None], nested
        self.genetic = parentage.mean(parentage.genetic) + parentage.base / 2
        self.unshared = evidence.structure.unshared(parentage.base)
        self._covariances: dict[bool, _Covariances] = {}
        self.partly_tested = [self._test_some(*trial) for trial in evidence.structure.partly_tested]
        *earlier, last = evidence.stages
        self.regressions = [*map(self._regression, earlier), self._regression(last, with_sire=last.parents)]
        covariances = _stages([regression.explained @ self.goal for regression in self.regressions])
        self.spread: Array = np.sqrt(np.maximum((self.goal * covariances).sum(axis=1), 0) + _NO_VARIANCE)
        self._sound = self._soundness(covariances)
        self._standardise: Array = (self._sound / self.spread)[:, None, :]
        self.links: Array = covariances * self._standardise
        """(designs, values, stages): covariances with the standardised indexes."""

    def _test_some(self, rows: Indexes, share: Array) -> PartlyTested:
        """Add the error with which a record on all tells as much as this one does on a share of them (Eq. 9.4)."""
        known = (*self.evidence.stages, self.evidence.eventual)
        knowledge = next(one for one in known if one and rows[0] in one.rows)
        covariance, others = self._record_covariances(knowledge).among_records, np.setdiff1d(knowledge.rows, rows)
        shared = covariance[:, others[:, None], rows]
        unknown = among(covariance, rows) - shared.mT @ solve_covariance(among(covariance, others), shared)
        placed = identity(covariance.shape[-1])[rows]
        added = placed.T @ (unknown * each(1 / share - 1)) @ placed
        before, self._covariances = self.unshared, {}
        self.unshared = replace(before, individual=before.individual + added, fixed=before.fixed + added)
        return PartlyTested(rows, share, unknown)

    def _soundness(self, covariances: Array) -> Array:
        """(designs, stages): 1, unless an index has less variance than its covariances need; it then fades to chance.

        That happens when it rests on parents of whom next to nothing is known, as the corrections for numbers can
        leave the covariance of their estimates a hair outside what is possible.
        """
        blup = [knowledge.parents for knowledge in self.evidence.stages]
        if not any(blup):
            return np.ones((1, 1))
        parents = self.parentage
        known = (parents.known @ self.goal[:, None])[..., 0] / 2
        of_parents = (known**2 / (np.abs(diagonal(parents.genetic)) + 1e-12)).max(axis=(1, 2))[:, None] * blup
        needed = np.maximum(
            of_parents, (covariances**2 / (np.abs(diagonal(self.genetic)) + 1e-12)[..., None]).max(axis=1)
        )
        rounding, variance = 1e-8 * (self.goal.mT @ self.genetic @ self.goal)[:, 0] * blup, 1.01 * self.spread**2
        note(needed > np.maximum(variance, rounding), _PARTLY_CHANCE, ("paths",))
        sound: Array = np.minimum(variance / (np.maximum(needed, rounding) + 1e-60), 1)
        return sound

    def _record_covariances(self, knowledge: Knowledge) -> _Covariances:
        if knowledge.parents not in self._covariances:
            structure, unknown = self.evidence.structure, self.parentage.unknown(knowledge)
            sires, dams = unknown[:, 0, structure.values] / 4, unknown[:, 1, structure.values]
            within = self.unshared.fixed + structure.dams * dams[..., structure.values]
            if structure.mates is not None:
                within = within + structure.mates * among(self.genetic - structure.base, structure.values)
            with_values = sires + structure.of_dam[:, None] / 4 * dams + self.unshared.mendelian
            self._covariances[knowledge.parents] = _Covariances(
                within, within + sires[..., structure.values], with_values
            )
        return self._covariances[knowledge.parents]

    def within_sires(self, knowledge: Knowledge) -> Array:
        return self._record_covariances(knowledge).within_sires

    def _regression(self, knowledge: Knowledge, *, with_sire: bool = False) -> Regression:
        _, covariance, with_values = self._record_covariances(knowledge)
        rows, values, of_sire = knowledge.rows, with_values.shape[-1], self.evidence.structure.incidence[0]
        # One factorisation serves both questions.
        right = np.empty((len(with_values), len(of_sire.T), values * (1 + with_sire)))
        right[..., :values], right[..., values:] = with_values, of_sire.T[:, : values * with_sire]
        if len(rows) == covariance.shape[-1]:
            solved = solve_covariance(covariance, right)
        else:
            solved = np.zeros((max(len(covariance), len(right)), *right.shape[1:]))
            solved[:, rows] = solve_covariance(among(covariance, rows), right[:, rows])
        explained = with_values.mT @ solved[..., :values]
        if knowledge.parents:
            explained = explained + self.parentage.mean(self.parentage.known)
        return Regression(solved[..., :values], explained, of_sire @ solved[..., values:])

    @cached_property
    def eventual(self) -> Regression:
        return self._regression(self.evidence.eventual) if self.evidence.eventual else self.regressions[-1]

    @cached_property
    def eventual_errors(self) -> Array:
        """The prediction error covariance that these animals have as parents."""
        return self.genetic - self.eventual.explained

    @cached_property
    def at_random(self) -> Array:
        """(designs, stages): the share of a ranking that is chance."""
        return 1 - self._sound**2 * (1 - _NO_VARIANCE / self.spread**2)

    @cached_property
    def accuracy(self) -> Array:
        """(designs, stages)"""
        return np.minimum(self.spread / np.sqrt(np.maximum(self.goal.mT @ self.genetic @ self.goal, 1e-12))[:, 0], 1)

    @cached_property
    def within_family_accuracy(self) -> Array:
        """(designs, stages): among full sibs."""
        contrast = self.evidence.structure.within_litter @ self.weights
        variance = np.vecdot(contrast.mT, (self.unshared.individual @ contrast).mT)
        covariance = ((self.unshared.mendelian @ self.goal).mT @ contrast)[:, 0]
        mendelian = (self.goal.mT @ self.parentage.base @ self.goal)[:, 0] / 2
        accuracy: Array = covariance / np.sqrt(np.maximum(variance * mendelian, 0) + _NO_VARIANCE)
        return accuracy

    @cached_property
    def weights(self) -> Array:
        """(designs, records, stages), of the standardised indexes."""
        return _stages([regression.coefficients @ self.goal for regression in self.regressions]) * self._standardise

    @cached_property
    def on_errors(self) -> Array:
        """(designs, 2, values, stages): how an index moves with a parent's true values, its estimates held."""
        return self.evidence.structure.incidence @ self.weights[:, None]

    @cached_property
    def on_estimates(self) -> Array:
        """The same, for true values and estimates that move together."""
        blup = np.array([knowledge.parents for knowledge in self.evidence.stages])
        return np.where(blup, (self.goal * self._standardise / 2)[:, None], self.on_errors)

    @cached_property
    def on_informed_estimates(self) -> Array:
        """The same, for the part of a ranking that is not chance."""
        return self.on_estimates * (1 - self.at_random)[:, None, None]

    @cached_property
    def correlation(self) -> Array:
        spread = self.spread
        if self._nested or spread.shape[1] == 1:
            nested: Array = np.minimum(spread[:, :, None], spread[:, None, :]) ** 2 / outer(spread)
            return nested
        stages = self.evidence.stages
        blup, covariance = np.array([knowledge.parents for knowledge in stages]), _NO_VARIANCE / outer(spread)
        if not blup.all():
            full = self._record_covariances(stages[blup.argmin()]).among_records
            covariance = covariance + outer(1.0 - blup) * (self.weights.mT @ full @ self.weights)
        if blup.any():
            known = self.on_estimates.mT @ self.parentage.known @ self.on_estimates
            rest = self.weights.mT @ self._record_covariances(stages[blup.argmax()]).among_records @ self.weights
            covariance = covariance + (1 - outer(1.0 - blup)) * (known.sum(axis=1) + rest)
        return np.where(np.eye(len(stages)), 1, np.clip(covariance, -1, 1))


def _stages(vectors: list[Array]) -> Array:
    return vectors[0] if len(vectors) == 1 else np.concatenate(np.broadcast_arrays(*vectors), axis=-1)
