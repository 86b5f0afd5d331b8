"""The reference as the candidates' own families: who has how many recorded sibs, and from which stage on."""

from dataclasses import dataclass
from functools import reduce

import numpy as np

from ...accuracy.families import Families
from ...numerics.arrays import Array, between
from ...schemes.programme import Genome, Mating, Path, Programme, ReferenceGroup
from .reference_ages import cohorts_late


def first_stage(group: ReferenceGroup, programme: Programme) -> int:
    """The position of the stage from which the group's records count for their own cohort."""
    if not group.joined_by or (path := programme.paths[group.joined_by[0]]).overlapping:
        return 0
    return path.ages[0].borrowed + group.joined_by[1]


def herd(path: Path) -> str:
    return path.same_candidates_as or path.name


def joined_herd(group: ReferenceGroup, programme: Programme) -> str | None:
    """That of the candidates who are its members, if any are."""
    return herd(programme.paths[group.joined_by[0]]) if group.joined_by else None


def born_of(group: ReferenceGroup, programme: Programme) -> dict[tuple[str, str], float]:
    """By their sires and dams, the matings that breed the group, each with its share of it."""
    if group.joined_by:
        return {programme.mating_of(group.joined_by[0]).parents: 1.0}
    matings = dict.fromkeys(mating.parents for mating in programme.matings.values())
    return dict.fromkeys(matings, 1 / len(matings))


@dataclass(frozen=True)
class Litters:
    """The full-sib families of one mating."""

    sires: Array
    dams: Array
    count: Array

    @property
    def other_dams(self) -> Array:
        """The further litters of one sire."""
        return np.maximum(self.count / self.sires - 1, 0)


def litters(mating: Mating, programme: Programme) -> Litters:
    sires, dams = (programme.paths[name] for name in mating.parents)
    if not mating.intercrossed:
        return Litters(sires.usual_parents, dams.parents, dams.litters)
    parents = np.maximum(sires.parents, 2)
    pairs = parents * (parents - 1) / 2
    count = np.minimum(sires.born if mating.crosses is None else mating.crosses, pairs)
    on_each_side = np.minimum(parents / 2, count)
    return Litters(on_each_side, on_each_side, count)


def recorded_sibs(
    group: ReferenceGroup, count: Array, path: Path, programme: Programme, heritability: Array
) -> tuple[Array, Array]:
    """The full sibs and half sibs that one of a path's candidates has among `count` of the group (3.7)."""
    mating, shares = programme.mating_of(path.name), born_of(group, programme)
    own = litters(mating, programme)
    in_litter = count * shares.get(mating.parents, 0) / own.count
    by_sire = count * sum(share for (sires, _), share in shares.items() if sires == mating.sires) / own.sires
    if programme.are_crossbreds(group):  # Eq. 10.2
        return 0 * by_sire, by_sire
    fellows = joined_herd(group, programme) == herd(path)
    itself = np.minimum(count / path.born, 1) if fellows else 0
    paternal = np.maximum(by_sire - in_litter, 0)
    # As many half sibs on either side tell about the parents' mean, as full sibs do; but each half as strongly.
    paired = np.minimum(in_litter * (own.count / own.dams - 1), paternal)
    other_parent = heritability / (4 + (in_litter + paired) * heritability) / (1 - heritability / 2)
    return np.maximum(in_litter - itself, 0) + paired / 2 / (1 + in_litter * other_parent), paternal - paired


def families(genome: Genome, programme: Programme, size: Array) -> Families:
    """With the cohort's records spread evenly over its matings, and families of this `size` against the programme's."""
    matings = list({mating.parents: mating for mating in programme.matings.values()}.values())
    meioses: list[tuple[float, Array]] = []
    means: list[tuple[Array, Array]] = []
    for mating in matings:
        own, share = litters(mating, programme), 1 / len(matings)
        if mating.intercrossed:
            # Crosses that share a parent share half of a contrast between haplotypes.
            parents = np.maximum(programme.paths[mating.sires].parents, 2)
            contrasts = np.maximum(np.minimum(own.count, 1 / (1 / (2 * own.count) + 1 / parents)), 1)
            meioses += [(share, 1 / (2 * contrasts))] if programme.inbred else [(share, 1 / (4 * parents))]
            means.append((np.array([share / 2]), 1 / (2 * contrasts)))
            continue
        for name in mating.parents:
            serves = sum(name in other.parents for other in matings) * share
            meioses.append((share / 2, serves / (4 * programme.paths[name].usual_parents)))
        nested = np.minimum(own.sires / own.count, 1)
        means.append((share * (1 + nested) / 4, share * (1 / own.sires + 1 / own.count) / 4))
        means.append((share * (1 - nested) / 4, share / own.dams / 4))
    meioses, means = [(share, part * size) for share, part in meioses], [(share, part * size) for share, part in means]
    return Families(genome.chromosomes, genome.length / genome.chromosomes, meioses, means)


def remembered(programme: Programme, path: Path, *, listed: bool = True) -> Array:
    """How far the evaluation still has the records of a path's parents when it ranks their offspring (3.8)."""
    if listed and programme.blup:
        return np.ones(1)
    back = path.usual_age / programme.cohort_interval
    kept = {one: between(one.cohorts + cohorts_late(one, programme) - back, 0, 1) for one in programme.relatives}
    # A late trial of a few lines holds only its share of what is known of their cohort.
    trials = {one: one.added.max(axis=1) + 1e-9 for one in kept if one.joined_by and one.joined_by[0] == path.name}
    if len(trials) > 1 and programme.mating_of(path.name).intercrossed:
        mean = reduce(np.add, (kept[one] * size for one, size in trials.items())) / sum(trials.values())
        kept |= dict.fromkeys(trials, mean)
    return reduce(np.maximum, kept.values(), np.zeros(1))
