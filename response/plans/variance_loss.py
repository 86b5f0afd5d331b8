"""The genetic variance that a plan uses up, beyond the Bulmer effect among unlinked loci (Eq. 7.11 to 7.17)."""

import numpy as np

from ...numerics.arrays import Array, columns, each, identity, solve_covariance
from ...numerics.notes import note
from ...numerics.series import Series
from ..dynamics.generations import Generation, Population
from ..dynamics.linked_loci import LinkedPairs, first_pairs
from ..dynamics.pressure import Pressure
from ..dynamics.state import State
from ..inbreeding.rate import rate_per_generation

_INBREEDING_COHORTS = (0, 2, 4, 8, 32, 128)
"""The rate of inbreeding changes slowly and takes long to work out, so it is renewed at these cohorts and the last."""
_EXHAUSTED = 1e-8
"""A share of the variance that gains nothing, yet can be divided by."""


class VarianceLoss:
    def __init__(self, population: Population) -> None:
        self._population, programme = population, population.programme
        self._cohorts, self._finite, self._inbred = programme.cohorts, programme.finite, programme.inbred
        self._pace = programme.cohort_interval / programme.usual_interval
        self._rates: dict[int, Array] = {}
        self._drifted, self._swept = (Series(np.zeros(1), self._cohorts, programme.count) for _ in range(2))
        self._pairs = first_pairs(population.heritable)
        self._hidden = Series(np.zeros_like(population.heritable.base[:1]), self._cohorts, programme.count)
        self._narrowing: Array | None = None

    def cumulants(self) -> State:
        """Of the cohort that is to be selected next."""
        return {("cumulants", None): self._pairs.cumulants} if self._pairs else {}

    def remaining(self, cohort: int) -> Array:
        """The share of the genic variance that this cohort's parents have left (Eq. 7.11)."""
        # Lines segregate as far as their two parents differ; animals as far as each parent's own two parents did.
        lost = self._swept[cohort - 1 / self._pace] + self._drifted[cohort - (1 if self._inbred else 2) / self._pace]
        note(
            np.exp(-lost) < _EXHAUSTED, "the genetic variance runs out, and was bounded above 0.", ("model", "horizon")
        )
        return np.maximum(np.exp(-lost), _EXHAUSTED)

    def mendelian(self, cohort: int, base: Array) -> Array:
        """Twice this cohort's Mendelian covariance (Eq. 7.16)."""
        if not (self._pairs and cohort):
            return base
        then, turnover = self._hidden[cohort - 1 / self._pace], self._population.turnover
        carried = self._population.programme.mean(lambda name: turnover[name].covariance(then, cohort, np.zeros(1)))
        hidden = each(self.remaining(cohort)) * carried
        left = base @ solve_covariance(base + hidden, base)
        return (left + left.mT) / 2

    def narrowed(self, parents: State) -> State:
        """What the cohort that was last recorded hands on, less the haplotypes that it lost (Eq. 7.17)."""
        if (change := self._narrowing) is None:
            return parents
        return parents | {
            key: (change @ part[..., None])[..., 0] if part.ndim == 2 else change @ part @ change.mT
            for key, part in parents.items()
            if key[0] != "concentration"  # a count of parents, and no genetic value
        }

    def record(self, cohort: int, generation: Generation, base: Array) -> None:
        if cohort in _INBREEDING_COHORTS or cohort == self._cohorts - 1:
            self._rates[cohort] = rate_per_generation(self._population, generation)
        rate, before = self._rates[max(self._rates)], np.array([cohort - 1.0])
        if self._finite:
            self._drifted[cohort] = self._drifted[before] - np.log1p(-rate) * self._pace
        if self._pairs:
            self._swept[cohort] = self._swept[before] + self._linked_losses(self._pairs, cohort, generation, base, rate)

    def inbreeding(self) -> Array:
        """(designs, cohorts): the rate per generation, drawn straight between the cohorts that it is known for."""
        known = list(self._rates)
        weights: Array = np.array([np.interp(range(self._cohorts), known, unit) for unit in np.eye(len(known))])
        return columns(list(self._rates.values())) @ weights

    def _linked_losses(
        self, pairs: LinkedPairs, cohort: int, generation: Generation, base: Array, rate: Array
    ) -> Array:
        """Carry the linked pairs through this cohort's selection and breeding; return the genic variance swept."""
        # The candidates' genic covariance: theirs is one generation of drift on from the Mendelian one.
        pressure = Pressure.of(self._population, generation, base * each(1 - rate), cohort)
        swept, genic = (
            pairs.select(pressure.on_haplotypes, pressure.persistence),
            each((1 - rate) * self.remaining(cohort)),
        )
        self._hidden[cohort] = pairs.hide(
            swept, pressure.along / genic, pressure.shrinkage * each(self._pace) / genic, rate
        )
        total: Array = swept.sum(axis=1)
        lost = each(total / self._pace)
        self._narrowing = np.exp(-lost / 2) * (identity(base.shape[-1]) + np.expm1(-lost) * pressure.projection)
        return total
