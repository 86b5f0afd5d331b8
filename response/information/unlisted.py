"""Sibs' records that a path does not rank on. BLUP still has them when it evaluates its parents (theory, 3.11)."""

from collections.abc import Iterator
from dataclasses import replace
from functools import reduce

import numpy as np

from ...numerics.arrays import Array
from ...schemes.programme import Path, Phenotype, Programme, Relation, SibMean
from .relatives import herd, litters


def unlisted_sibs(path: Path, programme: Programme) -> list[SibMean]:
    """Those that another path lists, and then the fellow candidates that no path does."""
    if not programme.blup:
        return []
    parents = programme.mating_of(path.name).parents
    fellows = [one for one in programme.paths.values() if programme.mating_of(one.name).parents == parents]
    found = _listed(path)
    own = len(found)
    for other in fellows:
        found += [rest for one in _listed(other) if not one.among and (rest := _beyond(one, found)).animals.any()]
    if not programme.mating_of(path.name).intercrossed:
        found += _candidates(path, fellows, found, programme)
    return found[own:]


def with_own_record(path: Path, trait: int) -> Array | None:
    """How many of a cohort's candidates get an own record of the trait."""
    for stage in (stage for age in path.ages for stage in age.stages):
        if any(isinstance(one, Phenotype) and trait in one.traits for one in stage.sources):
            return stage.entering
    return None


def _listed(path: Path) -> list[SibMean]:
    return [source for source in path.sources() if isinstance(source, SibMean)]


def _candidates(path: Path, fellows: list[Path], known: list[SibMean], programme: Programme) -> list[SibMean]:
    families, found = litters(programme.mating_of(path.name), programme), []
    for relation in (Relation.FULL_SIBS, Relation.HALF_SIBS):
        counted = {trait for one in known if one.relation is relation for trait in one.measurement.traits}
        for other, traits, count in _recorded(fellows, counted, programme):
            litter, itself = count / families.count, count / other.born * (other.name == herd(path))
            full = relation is Relation.FULL_SIBS
            animals = np.maximum(litter - itself, 0) if full else litter * families.other_dams
            dams = np.ones(1) if full else np.minimum(animals, families.other_dams)
            if animals.any():
                records = Phenotype(traits, (), np.ones(1))
                found.append(SibMean(relation, animals, dams, records, False, other.name, ("path", other.name)))
    return found


def _recorded(
    paths: list[Path], counted: set[int], programme: Programme
) -> Iterator[tuple[Path, tuple[int, ...], Array]]:
    """Each one's further traits, and the candidates that have them. Those in the reference come in through that."""
    for path in (one for one in paths if not one.same_candidates_as):
        joined = (
            one for one in programme.relatives if one.joined_by and herd(programme.paths[one.joined_by[0]]) == path.name
        )
        skipped = counted | {trait for group in joined for trait in group.traits}
        counts = {trait: with_own_record(path, trait) for trait in range(len(programme.traits)) if trait not in skipped}
        if found := {trait: count for trait, count in counts.items() if count is not None}:
            yield path, tuple(found), reduce(np.minimum, found.values())


def _beyond(sibs: SibMean, known: list[SibMean]) -> SibMean:
    """Sibs with the same records are taken to be the same animals, as far as their numbers go."""
    alike = [one for one in known if one.relation is sibs.relation]
    by_trait = (
        sum((one.animals for one in alike if trait in one.measurement.traits), np.zeros(1))
        for trait in sibs.measurement.traits
    )
    animals = np.maximum(sibs.animals - reduce(np.maximum, by_trait, np.zeros(1)), 0)
    dams = sibs.dams if sibs.relation is Relation.FULL_SIBS else np.minimum(sibs.dams, animals)
    return replace(sibs, animals=animals, dams=dams)
