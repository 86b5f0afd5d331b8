"""Genotyped parents train the markers too, by their own records and their ungenotyped offspring's (theory, 3.14)."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import reduce

import numpy as np

from ...numerics.arrays import Array, between
from ...schemes.programme import (
    Mating,
    Measurement,
    Panel,
    Path,
    Phenotype,
    ProgenyMean,
    Programme,
    ReferenceGroup,
    Relation,
    SibMean,
    genotypes_among,
)
from .relatives import born_of, herd, joined_herd, litters
from .unlisted import with_own_record

GENERATIONS_KEPT = 3
"""Assumed: how far back an evaluation has the stages' records."""

Counts = dict[int, Array]
"""By trait."""


def recorded_parents(programme: Programme) -> Iterator[ReferenceGroup]:
    """As further groups of the reference. Lines are left out: their offspring's records are few beside their trials."""
    lines = any(one.intercrossed for one in programme.matings.values())
    if programme.horizon == "cycle" or lines or not programme.relatives:
        return
    in_evaluation, kept = _in_evaluation(programme)
    for path in (one for one in programme.paths.values() if genotypes_among(one.sources())):
        parents = _as_group(path, programme)
        own = _own_records(path, programme) if path.name in in_evaluation and not path.same_candidates_as else []
        offspring = _recorded_offspring(path, in_evaluation, programme)
        if kept.any() and (own or any(count.any() for count in offspring.values())):
            records = (*own, *_as_tests(offspring, path, programme))
            yield replace(parents, measurements=records, added=parents.added * kept[:, None])
        for group, offspring in _ungenotyped_offspring(path, programme):
            tests, delay = _as_tests(offspring, path, programme), path.usual_age + group.delay
            yield replace(parents, measurements=tests, cohorts=group.cohorts, delay=delay, steady=group.steady)


def _as_group(path: Path, programme: Programme) -> ReferenceGroup:
    """Its genotyped parents, as yet without records."""
    typed = [any(genotypes_among(stage.sources) for stage in age.stages) for age in path.ages]
    count = path.usual_parents * path.among_parents([np.array([float(one)]) for one in typed])
    return ReferenceGroup(
        name=path.name,
        kind=f"parents of {path.name}",
        measurements=(),
        added=count[:, None] * np.ones(programme.cohorts),
        initial=np.zeros(1),
        cohorts=GENERATIONS_KEPT * programme.usual_interval / programme.cohort_interval,
        steady=programme.current or not programme.years,
        delay=path.usual_age,
        related=True,
        genotyped=True,
        panel=max((one.panel for one in genotypes_among(path.sources())), key=_density),
        population=0,
    )


def _density(panel: Panel) -> tuple[float, float]:
    if panel.imputed is None:
        return (1, np.inf) if panel.markers is None else (0, panel.markers.max())
    return panel.imputed.max(), 0


def _in_evaluation(programme: Programme) -> tuple[set[str], Array]:
    """The paths whose records the genomic evaluation has, and how far it keeps those of earlier cohorts."""
    blup = {name for name, path in programme.paths.items() if any(one.blup for age in path.ages for one in age.stages)}
    genomic = {name for name, path in programme.paths.items() if genotypes_among(path.sources())}
    if blup & genomic:
        return set(programme.paths), np.ones(1)
    reach = reduce(np.maximum, (one.cohorts + one.delay / programme.cohort_interval for one in programme.relatives))
    return blup | genomic, between(reach - 1, 0, 1)


def _joining(path: Path, programme: Programme) -> list[ReferenceGroup]:
    """The groups in which its candidates train the markers themselves."""
    return [one for one in programme.reference if one.genotyped and joined_herd(one, programme) == herd(path)]


def _own_records(path: Path, programme: Programme) -> list[Measurement]:
    """Each trait's largest number of own records, and its largest progeny test."""
    counted = {trait for group in _joining(path, programme) for trait in group.traits}
    own = [one for stage in path.ages[0].stages for one in stage.sources if isinstance(one, Phenotype | ProgenyMean)]
    own.sort(key=lambda one: ((one.records if isinstance(one, Phenotype) else one.animals).max(), one.traits))
    last = {(type(one), trait): one for one in own for trait in one.traits if trait not in counted}
    return [
        replace(one, traits=traits)
        for one in own
        if (traits := tuple(trait for trait in one.traits if last.get((type(one), trait)) is one))
    ]


def _matings(parents: Path, programme: Programme) -> list[Mating]:
    return list({one.parents: one for one in programme.matings.values() if parents.name in one.parents}.values())


def _recorded_offspring(parents: Path, in_evaluation: set[str], programme: Programme) -> Counts:
    """Of all the path's parents in one cohort. Listed sibs are the candidates, as far as those have such records."""
    counts: Counts = {}
    for mating in _matings(parents, programme):
        families, of_sires = litters(mating, programme), parents.name == mating.sires
        born = [one for name, one in programme.paths.items() if programme.mating_of(name).parents == mating.parents]
        born = [one for one in born if one.name in in_evaluation]
        sibs = [one for path in born for one in path.sources() if isinstance(one, SibMean) and not one.among]
        joining = dict.fromkeys(group for path in born for group in _joining(path, programme))
        for trait in range(len(programme.traits)):
            recorded = (with_own_record(path, trait) for path in born if not path.same_candidates_as)
            own = [count for count in recorded if count is not None]
            listed = [one for one in sibs if isinstance(one.measurement, Phenotype) and trait in one.measurement.traits]
            if not (own or listed):
                continue
            full, half, crossbred = (
                reduce(np.maximum, (one.animals for one in listed if one.relation is relation), np.zeros(1))
                for relation in (Relation.FULL_SIBS, Relation.HALF_SIBS, Relation.CROSSBRED)
            )
            purebred = reduce(np.maximum, (sum(own), full * families.count, of_sires * half * families.sires))
            genotyped = sum(group.added.max(axis=1) for group in joining if trait in group.traits)
            others = np.maximum(purebred - genotyped, 0) + of_sires * crossbred * families.sires
            counts[trait] = counts.get(trait, 0) + others
    return counts


def _ungenotyped_offspring(parents: Path, programme: Programme) -> Iterable[tuple[ReferenceGroup, Counts]]:
    """In the reference's groups of each kind."""
    found: dict[str, tuple[ReferenceGroup, Counts]] = {}
    for group in (one for one in programme.relatives if not (one.genotyped or one.joined_by)):
        share = sum(share for pair, share in born_of(group, programme).items() if parents.name in pair)
        for trait in (
            trait for one in group.measurements if share and isinstance(one, Phenotype) for trait in one.traits
        ):
            counts = found.setdefault(group.kind, (group, {}))[1]
            counts[trait] = counts.get(trait, 0) + share * group.added.max(axis=1)
    return found.values()


def _as_tests(counts: Counts, parents: Path, programme: Programme) -> tuple[ProgenyMean, ...]:
    mates = sum((litters(one, programme).count for one in _matings(parents, programme)), np.zeros(1))
    each = 1 / parents.usual_parents
    return tuple(
        ProgenyMean((trait,), (*parents.place, "offspring"), count * each, np.minimum(count, mates) * each)
        for trait, count in counts.items()
    )
