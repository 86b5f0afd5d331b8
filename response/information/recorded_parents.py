"""Genotyped parents train the markers too, by their own records and their ungenotyped offspring's (theory, 3.14)."""

from collections.abc import Iterator
from dataclasses import replace
from functools import reduce

import numpy as np

from ...numerics.arrays import Array
from ...schemes.programme import (
    Measurement,
    Path,
    Phenotype,
    ProgenyMean,
    Programme,
    ReferenceGroup,
    Relation,
    SibMean,
    genotypes_among,
)
from .relatives import born_of, herd, litters
from .unlisted import with_own_record

GENERATIONS_KEPT = 3
"""Assumed: how far back an evaluation has the stages' records."""

Counts = dict[int, Array]
"""By trait."""


def recorded_parents(programme: Programme) -> Iterator[ReferenceGroup]:
    """As further groups of the reference. Lines are left out: their offspring's records are few beside their trials."""
    if (
        programme.horizon == "cycle"
        or not programme.relatives
        or any(one.intercrossed for one in programme.matings.values())
    ):
        return
    in_evaluation = _in_evaluation(programme)
    for path in programme.paths.values():
        if not (chips := genotypes_among(path.sources())):
            continue
        own = _own_records(path, programme) if path.name in in_evaluation and not path.same_candidates_as else []
        parents = ReferenceGroup(
            name=path.name,
            kind=f"parents of {path.name}",
            measurements=(*own, *_as_tests(_recorded_offspring(path, in_evaluation, programme), path, programme)),
            added=(path.usual_parents * _genotyped_share(path))[:, None] * np.ones(programme.cohorts),
            initial=np.zeros(1),
            cohorts=GENERATIONS_KEPT * programme.usual_interval / programme.cohort_interval,
            steady=programme.current or not programme.years,
            delay=path.usual_age,
            related=True,
            genotyped=True,
            panel=chips[-1].panel,
            population=0,
        )
        if parents.measurements:
            yield parents
        for group in programme.relatives:
            share = sum(share for pair, share in born_of(group, programme).items() if path.name in pair)
            if share and not group.genotyped and not group.joined_by:
                plain = [one for one in group.measurements if isinstance(one, Phenotype)]
                counts = {trait: share * group.added.max(axis=1) for one in plain for trait in one.traits}
                if tests := tuple(_as_tests(counts, path, programme)):
                    kept, delay = group.cohorts, path.usual_age + group.delay
                    yield replace(parents, measurements=tests, cohorts=kept, delay=delay, steady=group.steady)


def _genotyped_share(path: Path) -> Array:
    """Of its parents."""
    typed = [any(genotypes_among(stage.sources) for stage in age.stages) for age in path.ages]
    return path.among_parents([np.array([float(one)]) for one in typed])


def _in_evaluation(programme: Programme) -> set[str]:
    """The paths whose records the genomic evaluation has: all under BLUP, and else those that rank on it or on BLUP."""
    blup = {
        name: any(stage.blup for age in path.ages for stage in age.stages) for name, path in programme.paths.items()
    }
    genomic = {name: bool(genotypes_among(path.sources())) for name, path in programme.paths.items()}
    if any(blup[name] and genomic[name] for name in programme.paths):
        return set(programme.paths)
    keeps_earlier = any((one.cohorts + one.delay / programme.cohort_interval > 1).any() for one in programme.relatives)
    return {name for name in programme.paths if keeps_earlier and (blup[name] or genomic[name])}


def _joining(path: Path, programme: Programme) -> list[ReferenceGroup]:
    """The groups in which its candidates train the markers themselves."""
    joined = (one for one in programme.reference if one.joined_by and one.genotyped)
    return [one for one in joined if one.joined_by and herd(programme.paths[one.joined_by[0]]) == herd(path)]


def _own_records(path: Path, programme: Programme) -> list[Measurement]:
    """Each trait's last of each kind, as later ones repeat or replace the earlier."""
    counted = {trait for group in _joining(path, programme) for trait in group.traits}
    own = [one for stage in path.ages[0].stages for one in stage.sources if isinstance(one, Phenotype | ProgenyMean)]
    last = {(type(one), trait): one for one in own for trait in one.traits if trait not in counted}
    return [
        replace(one, traits=traits)
        for one in own
        if (traits := tuple(trait for trait in one.traits if last.get((type(one), trait)) is one))
    ]


def _recorded_offspring(parents: Path, in_evaluation: set[str], programme: Programme) -> Counts:
    """Of all the path's parents in one cohort. Listed sibs are the candidates, as far as those have such records."""
    counts: Counts = {}
    for pair in {one.parents for one in programme.matings.values() if parents.name in one.parents}:
        born = [path for path in programme.paths.values() if programme.mating_of(path.name).parents == pair]
        born, families = (
            [one for one in born if one.name in in_evaluation],
            litters(programme.mating_of(born[0].name), programme),
        )
        sibs = [one for path in born for one in path.sources() if isinstance(one, SibMean) and not one.among]
        for trait in range(len(programme.traits)):
            own = [
                found
                for path in born
                if not path.same_candidates_as and (found := with_own_record(path, trait)) is not None
            ]
            listed = [one for one in sibs if isinstance(one.measurement, Phenotype) and trait in one.measurement.traits]
            if not (own or listed):
                continue
            full, half, crossbred = (
                reduce(np.maximum, (one.animals for one in listed if one.relation is relation), np.zeros(1))
                for relation in (Relation.FULL_SIBS, Relation.HALF_SIBS, Relation.CROSSBRED)
            )
            groups = {one for path in born for one in _joining(path, programme) if trait in one.traits}
            of_sires = parents.name == pair[0]
            purebred = reduce(np.maximum, (sum(own), full * families.count, of_sires * half * families.sires))
            purebred = np.maximum(purebred - sum(one.added.max(axis=1) for one in groups), 0)
            counts[trait] = counts.get(trait, 0) + purebred + of_sires * crossbred * families.sires
    return {trait: count for trait, count in counts.items() if count.any()}


def _as_tests(counts: Counts, parents: Path, programme: Programme) -> Iterator[ProgenyMean]:
    mates = sum(
        (
            programme.paths[one.dams].litters
            for one in {one.parents: one for one in programme.matings.values()}.values()
            if parents.name in one.parents
        ),
        np.zeros(1),
    )
    for trait, count in counts.items():
        animals = count / parents.usual_parents
        yield ProgenyMean(
            (trait,), (*parents.place, "offspring"), animals, np.minimum(animals, mates / parents.usual_parents)
        )
