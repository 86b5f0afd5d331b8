"""How hard one cohort's selection bears on haplotypes, and in which direction (Eq. 7.13)."""

from dataclasses import dataclass
from functools import reduce

import numpy as np

from ...numerics.arrays import Array, between, each, outer, solve_covariance
from ..information.reference_ages import cohorts_late
from ..selection.tails import leaning, pressure
from .generations import Generation, Population


@dataclass(frozen=True)
class Pressure:
    on_haplotypes: Array
    """β"""
    persistence: Array
    """The correlation of the index with itself a generation later."""
    along: Array
    """(designs, values, values): the genic covariance in the direction of the response."""
    projection: Array
    """Onto that direction."""
    shrinkage: Array

    @staticmethod
    def of(population: Population, generation: Generation, genic: Array, cohort: int = 0) -> "Pressure":
        programme, response = generation.programme, generation.response
        slopes = solve_covariance(genic, response[..., None])[..., 0]
        squared, weight = (one[:, 0] for one in pressure(response[:, None], genic, population.heritable.steady))
        on_loci = squared * weight
        if (own_training := _own_training(population)).any():
            on_loci = on_loci + own_training * (_on_markers(population, generation) - on_loci)
        return Pressure(
            np.sqrt(on_loci / (1 if programme.inbred else 2)),
            np.vecdot(programme.mean(lambda name: population.turnover[name].direction(response, cohort)), slopes)
            / squared,
            outer(response) / each(squared),
            outer(response, slopes) / each(squared),
            shrinkage(generation),
        )


def shrinkage(generation: Generation) -> Array:
    """The covariance that selection takes from the parents."""
    paths = generation.paths
    return generation.programme.mean(lambda name: paths[name].mean([age.shrinkage for age in paths[name].ages]))


def _on_markers(population: Population, generation: Generation) -> Array:
    """Eq. 7.13 where the lines' own plots train the model, so that their index is new and all on the markers."""
    ((name, path),) = generation.paths.items()
    lines, stage = path.ages[0], generation.programme.paths[name].parent_stage
    intensities = lines.truncation.intensities * lines.realised(None)
    squared = np.vecdot(intensities, np.vecdot(lines.ranking.correlation, intensities[:, None]))
    informed: Array = np.maximum(squared * (1 - lines.indexes.at_random[:, stage]), 0)
    return informed * leaning(population.accuracy(lines)[:, stage] ** 2)


def _own_training(population: Population) -> Array:
    """How far lines have the plots of their own cohort in the model by the time that the parents are chosen."""
    programme, arrived = population.programme, [np.zeros(1)]
    for group in programme.relatives if population.heritable.evaluated else ():
        if group.genotyped and group.joined_by and programme.mating_of(name := group.joined_by[0]).intercrossed:
            in_time = group.joined_by[1] <= programme.paths[name].parent_stage
            arrived.append(in_time * between(1 - cohorts_late(group, programme), 0, 1))
    return reduce(np.maximum, arrived)
