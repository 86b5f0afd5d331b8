"""The best linear index at each stage of one cohort.

With the parents' estimated breeding values in it, an index is their mean plus a regression on the records' deviations
from it. Those deviations vary only by the parents' prediction errors, which selection leaves as they are.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...numerics.arrays import (
    Array,
    Indexes,
    among,
    between,
    columns,
    diagonal,
    each,
    identity,
    largest,
    outer,
    product,
    solve_covariance,
)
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

    @cached_property
    def mean_known(self) -> Array:
        return self.mean(self.known)

    @staticmethod
    def mean(covariances: Array) -> Array:
        """The covariance of a sire's and a dam's mean."""
        return 0.25 * (covariances[:, 0] + covariances[:, 1])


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
        self.genetic = parentage.mean(parentage.genetic) + 0.5 * parentage.base
        self._blup = np.array([float(knowledge.parents) for knowledge in evidence.stages])
        self.unshared = evidence.structure.unshared(parentage.base)
        self._covariances: dict[bool, _Covariances] = {}
        self.partly_tested = [self._test_some(*trial) for trial in evidence.structure.partly_tested]
        *earlier, last = evidence.stages
        self.regressions = [*map(self._regression, earlier), self._regression(last, with_sire=last.parents)]
        covariances = _stages([product(regression.explained, self.goal) for regression in self.regressions])
        self.spread: Array = np.sqrt(np.maximum(product(self.goal.mT, covariances)[:, 0], 0.0) + _NO_VARIANCE)
        self._sound = self._soundness(covariances)
        self._standardise: Array = ((1.0 if self._sound is None else self._sound) / self.spread)[:, None, :]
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

    def _soundness(self, covariances: Array) -> Array | None:
        """(designs, stages): where an index has less variance than its covariances need, it fades to chance.

        That happens when it rests on parents of whom next to nothing is known, as the corrections for numbers can
        leave the covariance of their estimates a hair outside what is possible. None if all are sound.
        """
        if not any(knowledge.parents for knowledge in self.evidence.stages):
            return None
        parents, variance = self.parentage, 1.01 * self.spread * self.spread
        known = product(parents.known, self.goal[:, None])[..., 0]
        of_parents = known * known / (np.abs(diagonal(parents.genetic)) + 1e-12)
        needed = np.maximum(
            largest(of_parents.reshape(len(known), -1))[:, None] * (0.25 * self._blup),
            largest((covariances * covariances).mT / (np.abs(diagonal(self.genetic)) + 1e-12)[:, None]),
        )
        rounding = product(product(self.goal.mT, self.genetic), self.goal)[:, 0] * (1e-8 * self._blup)
        least = np.maximum(needed, rounding)
        if not np.count_nonzero(least > variance):
            return None
        note(needed > np.maximum(variance, rounding), _PARTLY_CHANCE, ("paths",))
        sound: Array = np.minimum(variance / (least + 1e-60), 1)
        return sound

    def _record_covariances(self, knowledge: Knowledge) -> _Covariances:
        if knowledge.parents not in self._covariances:
            structure, values = self.evidence.structure, self.evidence.structure.values
            with_parents = self.parentage.unknown(knowledge).take(values, axis=2)
            sires, dams = 0.25 * with_parents[:, 0], with_parents[:, 1]
            within = self.unshared.fixed + structure.dams * dams.take(values, axis=2)
            if structure.mates is not None:
                within = within + structure.mates * among(self.genetic - structure.base, values)
            with_values = sires + structure.quarter_of_dam * dams + self.unshared.mendelian
            self._covariances[knowledge.parents] = _Covariances(
                within, within + sires.take(values, axis=2), with_values
            )
        return self._covariances[knowledge.parents]

    def within_sires(self, weights: Array) -> Array:
        """(designs, records, stages): the records' covariances, within sires, with each stage's sum of them."""
        stages = self.evidence.stages
        last = self._record_covariances(stages[-1]).within_sires @ weights
        other = next((one for one in stages if one.parents != stages[-1].parents), None)
        if other is None:
            return last
        return np.where(self._blup == other.parents, self._record_covariances(other).within_sires @ weights, last)

    def _regression(self, knowledge: Knowledge, *, with_sire: bool = False) -> Regression:
        _, covariance, with_values = self._record_covariances(knowledge)
        rows, values, of_sire = knowledge.rows, with_values.shape[-1], self.evidence.structure.incidence[0]
        right = with_values
        if with_sire:  # one factorisation serves both questions
            right = np.empty((*with_values.shape[:2], 2 * values))
            right[..., :values], right[..., values:] = with_values, of_sire.T
        if len(rows) == covariance.shape[-1]:
            solved = solve_covariance(covariance, right)
        else:
            solved = np.zeros((max(len(covariance), len(right)), *right.shape[1:]))
            solved[:, rows] = solve_covariance(among(covariance, rows), right.take(rows, axis=1))
        explained = with_values.mT @ solved[..., :values]
        if knowledge.parents:
            explained = explained + self.parentage.mean_known
        return Regression(
            solved[..., :values], explained, of_sire @ solved[..., values:] if with_sire else solved[..., :0]
        )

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
        unknown = _NO_VARIANCE / (self.spread * self.spread)
        return unknown if self._sound is None else 1 - self._sound**2 * (1 - unknown)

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
        return (
            _stages([product(regression.coefficients, self.goal) for regression in self.regressions])
            * self._standardise
        )

    @cached_property
    def on_errors(self) -> Array:
        """(designs, 2, values, stages): how an index moves with a parent's true values, its estimates held."""
        return self.evidence.structure.incidence @ self.weights[:, None]

    @cached_property
    def on_estimates(self) -> Array:
        """The same, for true values and estimates that move together."""
        return np.where(self._blup, (0.5 * self.goal * self._standardise)[:, None], self.on_errors)

    @cached_property
    def on_informed_estimates(self) -> Array:
        """The same, for the part of a ranking that is not chance."""
        return self.on_estimates * (1.0 - self.at_random)[:, None, None]

    @cached_property
    def correlation(self) -> Array:
        spread = self.spread
        if spread.shape[1] == 1:
            return identity(1)[None]
        if self._nested:
            nested: Array = np.minimum(spread[:, :, None], spread[:, None, :]) ** 2 / outer(spread)
            return nested
        stages = self.evidence.stages
        blup, covariance = self._blup, _NO_VARIANCE / outer(spread)
        if not blup.all():
            full = self._record_covariances(stages[blup.argmin()]).among_records
            covariance = covariance + outer(1.0 - blup) * (self.weights.mT @ full @ self.weights)
        if blup.any():
            known = self.on_estimates.mT @ self.parentage.known @ self.on_estimates
            rest = self.weights.mT @ self._record_covariances(stages[blup.argmax()]).among_records @ self.weights
            covariance = covariance + (1 - outer(1.0 - blup)) * (known.sum(axis=1) + rest)
        return np.where(identity(len(stages)), 1.0, between(covariance, -1.0, 1.0))


def _stages(vectors: list[Array]) -> Array:
    return vectors[0] if len(vectors) == 1 else columns([vector[..., 0] for vector in vectors])
