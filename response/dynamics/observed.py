"""An observed accuracy holds the information of relatives already, which must not be added again (theory, 2.15)."""

from dataclasses import replace

import numpy as np

from ...accuracy.learning import spectrum_reliability
from ...accuracy.linkage import linkage
from ...numerics.arrays import Array, between
from ...numerics.fixed_point import fixed_point
from ...schemes.programme import AgeClass, Genome, Genotyping, Panel, Phenotype, Programme, Stage
from ..information.inheritance import Inheritance
from ..information.reference_ages import USUAL_EFFECTIVE_SIZE
from ..information.segments import Measured, marked_segments, observation
from .generations import Population

_MOST = np.log(1e6)


def without_relatives(today: Programme) -> Measured:
    """The segments with which today's families, and the reference of that time, reach the accuracy that was seen."""
    groups = [group for group in today.relatives if group.genotyped]
    if not (today.genome and groups and Inheritance(today).evaluated):
        return Measured()
    genome, largest = today.genome, max(groups, key=lambda group: group.size.max())
    if genome.observed:
        measurement, size = genome.observed.measurement, genome.observed.size
        reliability = observation(genome.observed, today, Measured()).accuracy ** 2
        genome = genome if genome.observed.markers is None else replace(genome, markers=genome.observed.markers)
    else:
        assert genome.sample is not None
        trait, segments = largest.traits[0], marked_segments(genome, today, Measured())
        measurement, size = Phenotype((trait,), (), np.ones(1)), genome.sample
        heritability = today.base.genetic[:, trait, trait]
        reliability = spectrum_reliability(
            segments.spectrum, size=size, heritability=heritability, captured=segments.captured
        )
        today = replace(today, base=replace(today.base, interacting=(False,) * len(today.traits)))
    cohorts, delay = (largest.cohorts, largest.delay) if largest.steady else (np.ones(1), np.zeros(1))
    cohorts = np.minimum(cohorts, 100)
    group = replace(
        largest,
        measurements=(measurement,),
        added=(size / cohorts)[:, None],
        initial=np.zeros(1),
        cohorts=cohorts,
        steady=True,
        delay=delay,
        panel=Panel(),
        joined_by=None,
        selected=None,
    )
    sources = (Genotyping({}),)
    paths = {
        name: replace(
            path,
            ages=(AgeClass(path.usual_age, (Stage((), path.born, path.parents, sources, False, np.zeros(1)),)),),
            overlapping=False,
            parent_stage=0,
        )
        for name, path in today.paths.items()
    }
    validation = replace(
        today,
        values=np.eye(len(today.traits))[list(measurement.traits)],
        desired_gains={},
        paths=paths,
        contributions=None,
        genome=genome,
        reference=(group,),
        horizon="cycle",
        years=0,
        cohorts=1,
        single_trait=False,
        costs=[],
        tiers={},
        today=None,
    )
    return _solved(validation, genome, reliability)


def _solved(validation: Programme, genome: Genome, reliability: Array) -> Measured:
    size = np.array([USUAL_EFFECTIVE_SIZE]) if genome.effective_size is None else genome.effective_size
    # Families account for no more of the mean r² than the part between chromosomes. Beyond that they were smaller.
    most = 1 / (1 - linkage(length=genome.length, chromosomes=genome.chromosomes, effective_size=size).today[:, -1])

    def step(state: Array) -> tuple[Array, Measured]:
        logarithm = between(state[:, 0], -_MOST, _MOST)
        times = np.exp(logarithm)
        measured = Measured(dilution=np.minimum(times, most), sibs_worth=np.minimum(most / times, 1))
        generation = Population(Inheritance(validation, measured), validation).settled()
        reached = validation.mean(lambda name: generation.paths[name].ages[0].indexes.accuracy[:, 0] ** 2)
        miss = np.log((reached + 1e-9) / (1 - reached + 1e-9)) - np.log((reliability + 1e-9) / (1 - reliability + 1e-9))
        return between(logarithm + 2 * miss, -_MOST, _MOST)[:, None], measured

    return fixed_point(step, np.zeros((1, 1)), tolerance=1e-5)
