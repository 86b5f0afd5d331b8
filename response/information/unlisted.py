"""Sibs' records that a path does not rank on. BLUP still has them when it evaluates its parents (theory, 3.11)."""

from dataclasses import replace
from functools import reduce

import numpy as np

from ...numerics.arrays import Array
from ...schemes.programme import Path, Phenotype, Programme, Relation, SibMean
from .relatives import herd, joined_herd, litters


def unlisted_sibs(path: Path, programme: Programme) -> list[SibMean]:
    """Those that another path lists, and then the further fellow candidates."""
    if not programme.blup:
        return []
    parents = programme.mating_of(path.name).parents
    fellows = [one for one in programme.paths.values() if programme.mating_of(one.name).parents == parents]
    found = _listed(path)
    own = len(found)
    for other in fellows:
        found += [rest for one in _listed(other) if not one.among and (rest := _beyond(one, found)).animals.any()]
    if programme.in_families and not programme.mating_of(path.name).intercrossed:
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
    """Those with records, beyond the ones that are listed. Any that join the reference come in through that."""
    families, found = litters(programme.mating_of(path.name), programme), []
    listed = [one for one in known if not one.among or one.among[0] == "path"]
    herds = [one for one in fellows if not one.same_candidates_as]
    alike: dict[tuple[str, ...], list[int]] = {}
    for trait in range(len(programme.traits)):
        recording = (
            one for one in herds if with_own_record(one, trait) is not None and not _joins(one, trait, programme)
        )
        alike.setdefault(tuple(one.name for one in recording), []).append(trait)
    for names, traits in ((names, traits) for names, traits in alike.items() if names):
        counts = {name: _with_all(programme.paths[name], traits) for name in names}
        litter = sum(counts.values()) / families.count
        itself = counts.get(herd(path), 0) / path.born
        for relation, animals, dams in (
            (Relation.FULL_SIBS, np.maximum(litter - itself, 0), np.ones(1)),
            (Relation.HALF_SIBS, litter * families.other_dams, families.other_dams),
        ):
            every = SibMean(relation, animals, dams, Phenotype(tuple(traits), (), np.ones(1)), False, "")
            if (rest := _beyond(every, listed)).animals.max() > 1e-9:
                found.append(rest)
    return found


def _with_all(path: Path, traits: list[int]) -> Array:
    return reduce(np.minimum, (count for trait in traits if (count := with_own_record(path, trait)) is not None))


def _joins(path: Path, trait: int, programme: Programme) -> bool:
    return any(trait in one.traits and joined_herd(one, programme) == path.name for one in programme.relatives)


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
