"""The records that a genomic evaluation adds to an index through the pedigree (theory, 3.7 and 3.8).

The reference's records on a candidate's sibs enter as sib means, beside those sibs' mean genomic value. The genomic
value itself holds only what other families, and linkage, tell; so each record counts once.
"""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from ...numerics.arrays import Array, Indexes, among, between, columns, diagonal, each, identity, solve_covariance
from ...schemes.programme import AgeClass, Genotyping, Measurement, Path, ReferenceGroup, Relation, SibMean, TrialMean
from .inheritance import Inheritance
from .record_errors import FEWEST, measurement_errors
from .records import SELF, Group, RecordBook
from .reference_ages import cohorts_late, own_cohort
from .relatives import first_stage, herd, joined_herd, litters, recorded_sibs

_MOST_APART = 3
"""Of groups that differ only in their numbers of repeats, progeny or dams, more than this go into one mean."""


class _Sibs(NamedTuple):
    """Those that a candidate has in one group."""

    group: ReferenceGroup
    animals: Array


@dataclass(frozen=True)
class SingleStep:
    heritable: Inheritance
    path: Path
    age: AgeClass
    cohort: int

    def at_stage(self, book: RecordBook, stage: int) -> Indexes:
        """What the evaluation has on this cohort when one of its stages ranks."""
        programme = self.heritable.programme
        groups = [group for group in programme.relatives if first_stage(group, programme) <= stage]
        counts = {group: own_cohort(group, programme, self._waited)[:, self.cohort] for group in groups}
        return np.unique(np.array(self._sibs(book, counts, stage, "now"), dtype=np.intp))

    def as_parents(self, book: RecordBook) -> Indexes:
        """What it has on them by the time that their offspring are ranked."""
        programme, last = self.heritable.programme, max(len(age.stages) for age in self._all_ages()) - 1
        rows, late = list(self.at_stage(book, last)), {}
        for group in programme.relatives:
            waiting = cohorts_late(group, programme)
            arrived = between(1 + self._waited + self.age.age / programme.cohort_interval - waiting, 0, 1)
            late[group] = group.added[:, self.cohort] * (arrived - between(1 + self._waited - waiting, 0, 1))
            if self._is_member(group) and late[group].any():
                rows += [row for one in group.measurements for row in book.measure(SELF, one, arrived)]
            if (arrived < 1).any():
                late[group] = late[group] + (1 - arrived) * self._of_ancestors(group, waiting)
        return np.unique(np.array(rows + self._sibs(book, late, last, "later"), dtype=np.intp))

    def _of_ancestors(self, group: ReferenceGroup, waiting: Array) -> Array:
        """Records in their own cohort that would tell as much as those of their ancestors' sibs do (Eq. 3.15)."""
        programme, reference = self.heritable.programme, self.heritable.reference
        assert reference
        back = np.maximum(waiting - self.age.age / programme.cohort_interval, 0)
        share = 0.5 ** np.maximum(back * programme.cohort_interval / programme.usual_interval, 1)
        then = np.maximum(1 - np.abs(self.cohort - np.maximum(back, 1)[:, None] - np.arange(programme.cohorts)), 0)
        of_its_kind = reduce(np.add, (one.added for one in programme.relatives if one.kind == group.kind))
        count, alike = (one[:, 0] if group.steady else np.vecdot(one, then) for one in (group.added, of_its_kind))
        own = litters(programme.mating_of(self.path.name), programme)
        on_a_family = alike * reference.heritability(group) * (1 / own.sires + 1 / own.count) / 4
        equivalent: Array = count * share / (1 + (1 - share) * on_a_family)
        return equivalent

    @property
    def _waited(self) -> Array:
        """Cohorts since the path's first age, in which more of its sibs' records have come in."""
        return (self.age.age - self.path.ages[0].age) / self.heritable.programme.cohort_interval

    def _all_ages(self) -> list[AgeClass]:
        return [age for path in self.heritable.programme.paths.values() for age in path.ages]

    def _is_member(self, group: ReferenceGroup) -> bool:
        return joined_herd(group, self.heritable.programme) == herd(self.path) and len(self.path.ages) == 1

    def _sibs(self, book: RecordBook, counts: dict[ReferenceGroup, Array], stage: int, when: str) -> list[int]:
        programme, rows = self.heritable.programme, []
        other_dams = litters(programme.mating_of(self.path.name), programme).other_dams
        for (relation, key), pool in self._pools(counts, when).items():
            group, animals = pool[-1].group, sum((one.animals for one in pool[1:]), pool[0].animals)
            if not animals.any():
                continue
            dams = np.minimum(animals, np.maximum(other_dams, 1)) if relation is Relation.HALF_SIBS else np.ones(1)
            dams = np.maximum(animals, 1e-9) if programme.are_crossbreds(group) else dams
            records, errors = _pooled(pool, self.heritable)
            sibs = Group(relation, animals, dams, group.name, bool(group.joined_by), errors)
            sibs_of = book.group((relation, key), sibs)
            for one in records:
                rows += book.measure(sibs_of, one)
            if group.genotyped and self.heritable.evaluated:
                rows += book.genotype(sibs_of, Genotyping({}), stage)
        return rows

    def _pools(self, counts: dict[ReferenceGroup, Array], when: str) -> dict[tuple[Relation, Hashable], list[_Sibs]]:
        """The groups' sibs, by the mean that they go into."""
        programme, reference = self.heritable.programme, self.heritable.reference
        assert reference
        listed = [one for step in self.age.stages for one in step.sources if isinstance(one, SibMean)]
        pools: dict[tuple[Relation, Hashable], list[_Sibs]] = {}
        kinds = _kinds(self.heritable)
        for group, count in counts.items():
            if not count.any():
                continue
            heritability = reference.heritability(group)
            # A crossbred has as much of its sire as a purebred has.
            worth = np.minimum(reference.efficiency(group) * (1 + programme.are_crossbreds(group)), 1)
            sibs = recorded_sibs(group, count, self.path, programme, heritability)
            for relation, animals in zip((Relation.FULL_SIBS, Relation.HALF_SIBS), sibs, strict=True):
                same = [one for one in listed if one.relation is relation and self._are_the_same(one, group)]
                if named := [one for one in same if one.among and when == "now"]:
                    pools[relation, named[0].among] = [_Sibs(group, animals)]
                    continue
                # Listed sibs with the record that the candidates have are fellow candidates, and count once.
                animals = np.maximum(animals - sum(one.animals for one in same if not one.among), 0)
                counted = _Sibs(group, animals * worth * reference.sibs_worth)
                pools.setdefault((relation, (when, kinds[group])), []).append(counted)
        return pools

    def _are_the_same(self, sibs: SibMean, group: ReferenceGroup) -> bool:
        if sibs.among:
            return sibs.among in (("reference", group.name), ("path", joined_herd(group, self.heritable.programme)))
        return self._is_member(group) and bool(set(sibs.measurement.traits) & set(group.traits))


def most_rows(heritable: Inheritance) -> int:
    """That the reference's full and half sibs can add to an index: as it ranks, and once its animals are parents."""
    means = {kind: group for group, kind in _kinds(heritable).items()}.values()
    return 4 * sum(len(group.traits) + group.genotyped * len(heritable.programme.traits) for group in means)


def _kinds(heritable: Inheritance) -> dict[ReferenceGroup, Hashable]:
    """Equal for groups whose sibs go into one mean."""
    programme, alike = heritable.programme, dict[Hashable, list[ReferenceGroup]]()
    for group in programme.relatives:
        records = [(type(one), one.segregated, *heritable.measured_by(one)) for one in group.measurements]
        whose = first_stage(group, programme), group.genotyped, bool(group.joined_by), programme.are_crossbreds(group)
        alike.setdefault((*whose, *records), []).append(group)
    kinds: dict[ReferenceGroup, Hashable] = {}
    for kind, groups in alike.items():
        for group in groups:
            averaged = len(groups) > _MOST_APART and _can_be_averaged(group)
            numbers = (value.tobytes() for one in group.measurements for value in _numbers(one).values())
            kinds[group] = kind if averaged else (kind, *numbers)
    return kinds


def _can_be_averaged(group: ReferenceGroup) -> bool:
    return len(group.measurements) == 1 and not (group.joined_by or isinstance(group.measurements[0], TrialMean))


def _numbers(measurement: Measurement) -> dict[str, Array]:
    return {name: value for name, value in vars(measurement).items() if isinstance(value, np.ndarray)}


def _pooled(pool: list[_Sibs], heritable: Inheritance) -> tuple[Sequence[Measurement], Array | None]:
    """Typical records, and the further error with which they tell as much as all these sibs' own do (Eq. 3.13)."""
    group, variances = pool[-1].group, heritable.programme.base
    if len(pool) == 1 or not _can_be_averaged(group):
        return group.measurements, None
    records, shares = [one.group.measurements[0] for one in pool], columns([one.animals for one in pool]) + FEWEST
    shares = shares / shares.sum(axis=1, keepdims=True)
    # A sib's Mendelian term is noise too, as far as its own genotype does not account for it.
    mendelian = heritable.base / 2
    if group.genotyped and heritable.evaluated:
        known = np.array(list(heritable.evaluations.values())[-1])
        mendelian = mendelian - mendelian[:, :, known] @ solve_covariance(among(mendelian, known), mendelian[:, known])
    noise = among(mendelian, np.array(heritable.measured_by(records[0])))
    unit = identity(noise.shape[-1])
    each_tells = [solve_covariance(noise + measurement_errors(one, variances), unit) for one in records]
    parts = [each(share) * one for share, one in zip(shares.T, each_tells, strict=True)]
    weights = columns([diagonal(part).sum(axis=-1) for part in parts])
    means: dict[str, Any] = {
        name: weights.sum(axis=1) / np.vecdot(weights, 1 / (columns([getattr(one, name) for one in records]) + FEWEST))
        for name in _numbers(records[0])
    }
    typical = replace(records[-1], **means)
    errors = solve_covariance(sum(parts[1:], parts[0]), unit) - noise
    return [typical], errors - measurement_errors(typical, variances)
