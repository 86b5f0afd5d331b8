"""The genetic variance that a plan uses up, beyond the Bulmer effect among unlinked loci (Eq. 7.11 to 7.17)."""

from functools import reduce

import numpy as np

from ...numerics.arrays import Array, between, columns, each, identity, outer, solve_covariance, weighted
from ...numerics.notes import note
from ...numerics.series import Series
from ..dynamics.generations import Generation, Population, State
from ..dynamics.linked_loci import LinkedPairs, first_pairs
from ..inbreeding.rate import rate_per_generation
from ..information.reference_ages import cohorts_late
from ..selection.tails import leaning, pressure

_INBREEDING_COHORTS = (0, 2, 8, 32, 128)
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
        ageing = population.heritable.ageing
        self._pairs = first_pairs(population.heritable)
        if ageing and self._pairs:
            self._shares, self._coupling = ageing.linkage.shares[:, :-1], 2 * ageing.linkage.unbroken[:, :-1] - 1
            self._hidden = Series(np.zeros_like(population.heritable.base[:1]), self._cohorts, programme.count)
            self._disequilibria: Array = np.zeros((1, 1, 1, 1))
            """(designs, classes, values, values): the covariance that linked pairs cancel among the candidates."""
        self._narrowing: Array | None = None
        self._own_training = _own_training(population)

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
        programme, response = generation.programme, generation.response
        # The candidates' genic covariance: theirs is one generation of drift on from the Mendelian one.
        genic = base * each(1 - rate)
        slopes = solve_covariance(genic, response[..., None])[..., 0]
        squared, weight = (one[:, 0] for one in pressure(response[:, None], genic, self._population.heritable.steady))
        carried = programme.mean(lambda name: self._population.turnover[name].direction(response, cohort))
        persistence = np.vecdot(carried, slopes) / squared
        on_loci = squared * weight
        if self._own_training.any():
            on_loci = on_loci + self._own_training * (self._on_markers(generation) - on_loci)
        swept = pairs.select(np.sqrt(on_loci / (1 if self._inbred else 2)), persistence)
        total: Array = swept.sum(axis=1)

        # Eq. 7.15
        remaining = each(self.remaining(cohort))
        repulsion = each(2 * swept) * (outer(response) / each(squared * (1 - rate)) / remaining)[:, None]
        paths = generation.paths
        shrinkage = programme.mean(lambda name: paths[name].mean([age.shrinkage for age in paths[name].ages]))
        bulmer = each(self._shares) * (shrinkage * each(self._pace / (1 - rate)) / remaining)[:, None]
        among_parents = self._disequilibria + repulsion + bulmer * self._inbred
        self._hidden[cohort] = weighted(self._coupling, among_parents)
        pairs.breed(rate)
        self._disequilibria = each(pairs.lasting[:, :-1]) * among_parents + bulmer * (not self._inbred) / 2

        lost = total / self._pace
        along = outer(response, slopes) / each(squared)
        self._narrowing = each(np.exp(-lost / 2)) * (identity(base.shape[-1]) + each(np.expm1(-lost)) * along)
        return total

    def _on_markers(self, generation: Generation) -> Array:
        """Eq. 7.13 where the lines' own plots train the model, so that their index is new and all on the markers."""
        ((name, path),) = generation.paths.items()
        lines, stage = path.ages[0], generation.programme.paths[name].parent_stage
        intensities = lines.truncation.intensities * lines.realised(None)
        squared = np.vecdot(intensities, np.vecdot(lines.ranking.correlation, intensities[:, None]))
        informed: Array = np.maximum(squared * (1 - lines.indexes.at_random[:, stage]), 0)
        return informed * leaning(self._population.accuracy(lines)[:, stage] ** 2)


def _own_training(population: Population) -> Array:
    """How far lines have the plots of their own cohort in the model by the time that the parents are chosen."""
    programme, arrived = population.programme, [np.zeros(1)]
    for group in programme.relatives if population.heritable.evaluated else ():
        if group.genotyped and group.joined_by and programme.mating_of(name := group.joined_by[0]).intercrossed:
            in_time = group.joined_by[1] <= programme.paths[name].parent_stage
            arrived.append(in_time * between(1 - cohorts_late(group, programme), 0, 1))
    return reduce(np.maximum, arrived)
