"""What a programme's own selection has done by the time that its reference is used (theory, 2.16 to 2.18)."""

import numpy as np

from ..numerics.arrays import Array, columns
from ..schemes.programme import Programme
from .dynamics.generations import Generation, Population
from .dynamics.linked_loci import first_pairs
from .dynamics.pressure import Pressure, shrinkage
from .inbreeding.rate import rate_per_generation
from .information.inheritance import Inheritance
from .information.reference_ages import SETTLING_GENERATIONS, Past, drift_by_numbers
from .information.segments import Measured
from .plants.pipeline import for_parents

_LASTING = 0.8
"""Fitted: the power that leads from a first round's excess of inbreeding to that of later ones (Eq. 2.16)."""


def with_its_past(programme: Programme, measured: Measured) -> Inheritance:
    if not _has_a_past(programme):
        return Inheritance(programme, measured)
    first = Inheritance(programme, measured, last=True)
    return first.after(_past(first))


def past_of(programme: Programme, measured: Measured) -> Past:
    return _past(Inheritance(programme, measured, last=True)) if _has_a_past(programme) else Past()


def _has_a_past(programme: Programme) -> bool:
    return programme.horizon != "cycle" and any(group.genotyped for group in programme.relatives)


def _past(heritable: Inheritance) -> Past:
    """From one round of selection among unselected parents."""
    programme = heritable.programme
    if not heritable.evaluated:
        return Past()
    population = Population(heritable, for_parents(programme), programme.cohorts - 1)
    generation = population.generation({}, None)
    rate = rate_per_generation(population, generation)
    if programme.contributions is None and not programme.inbred:
        rate = rate * np.minimum(drift_by_numbers(programme) / rate, 1) ** (1 - _LASTING)
    goal, traits = generation.goal, len(programme.traits)
    genomic = np.roll(goal, -traits, axis=1)  # the goal's weights, on the genomic values
    genetic, explained = (_variance(weights, heritable.base) + 1e-100 for weights in (goal, genomic))
    removed = np.maximum(_variance(goal, shrinkage(generation)), 0)
    unspent = np.ones(1)
    if not programme.years:  # a plan follows its own loss of variance, cohort by cohort
        unspent = 1 / (1 + _spent(population, generation, genomic, rate) * (1 / explained - 1 / genetic))
    return Past(
        rate, unspent, removed / (genetic + removed), _between_matings(generation) / genetic, explained / genetic
    )


def _between_matings(generation: Generation) -> Array:
    """The goal's variance between the matings' offspring. With four paths, those that breed sires are ahead."""
    lead = {
        name: np.vecdot(path.superiority - path.age[:, None] * generation.yearly_gain, generation.goal)
        for name, path in generation.paths.items()
    }
    pairs = dict.fromkeys(mating.parents for mating in generation.programme.matings.values())
    variance: Array = columns([(lead[sires] + lead[dams]) / 2 for sires, dams in pairs]).var(axis=1)
    return variance


def _variance(weights: Array, covariance: Array) -> Array:
    variance: Array = (weights[:, None] @ covariance @ weights[..., None])[:, 0, 0]
    return variance


def _spent(population: Population, generation: Generation, genomic: Array, rate: Array) -> Array:
    """The variance of the next cohort's genomic value that selection has put into repulsion (Eq. 2.17)."""
    pairs, pressure = first_pairs(population.heritable), Pressure.of(population, generation, population.heritable.base)
    assert pairs
    seen = population.programme.mean(lambda name: population.turnover[name].slopes_back(genomic)[0])
    along, removed = (_variance(seen, one)[:, None, None] for one in (pressure.along, pressure.shrinkage))
    for _ in range(SETTLING_GENERATIONS):
        hidden = pairs.hide(pairs.select(pressure.on_haplotypes, pressure.persistence), along, removed, rate)
    return np.maximum(hidden[:, 0, 0], 0)
