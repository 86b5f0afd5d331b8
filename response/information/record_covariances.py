"""How a set of records covaries, split into what the parents' variances set and what never changes.

Every record holds half of the candidate's sire; a progeny mean is doubled to make it so.
"""

from collections.abc import Callable, Container, Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...numerics.arrays import Array, Indexes, among, between, columns, each, outer, paired, solve_covariance
from ...schemes.programme import Genotyping, Phenotype, ProgenyMean, Relation, TrialMean
from .environments import interaction_covariance
from .inheritance import Inheritance
from .record_errors import FEWEST, phenotype_errors, progeny_errors, trial_errors
from .records import SELF, Group, Record


@dataclass(frozen=True)
class Unshared:
    """What records do not have from the parents."""

    individual: Array
    """The covariance of what an animal does not share with its litter."""
    fixed: Array
    """That and the litter effects."""
    mendelian: Array
    """(designs, records, values): covariance with the candidate's own Mendelian term."""


class CovarianceStructure:
    """Matrices are (designs, records, records), and vectors flag records with a 1."""

    def __init__(
        self, records: Sequence[Record], other_dams: Array, litter_mates: Array, heritable: Inheritance
    ) -> None:
        self.litter_mates, self._other_dams = litter_mates, other_dams
        self._records, self._heritable, variances = records, heritable, heritable.programme.base
        self.values: Indexes = np.array([record.value for record in records], dtype=np.intp)
        self.own = self._flags(lambda record: record.group.relation is Relation.SELF)
        self.of_dam = self.own + self._flags(lambda record: record.group.relation is Relation.FULL_SIBS)
        self.quarter_of_dam, self.not_of_dam = self.of_dam[:, None] / 4, 1 - self.of_dam[:, None]
        half_sibs = self._flags(lambda record: record.group.relation is Relation.HALF_SIBS)
        crossbred = 1 - self.of_dam - half_sibs
        self.has_sibs, self.has_half_sibs = not self.own.all(), not self.of_dam.all()
        of_sire = np.eye(heritable.base.shape[-1])[:, self.values] / 2
        self.incidence: Array = np.stack([of_sire, of_sire * self.of_dam])
        """(2, values, records): how much of each value of the sire, and of the dam, a record holds."""
        self._animals = self._counts(lambda record: record.group.animals)
        self._dams = self._counts(lambda record: record.group.dams)
        same_group = self._same(lambda record: record.group)
        per_animal, per_dam = same_group / self._animals[:, None, :], same_group / self._dams[:, None, :]
        # Two groups of half sibs draw their dams from the same few mates of the sire.
        litters = outer(self.of_dam) + per_dam * (1 - self.of_dam)
        mates = np.maximum(each(np.maximum(other_dams, 1)), np.maximum(self._dams[..., None], self._dams[:, None]))
        litters = litters + outer(half_sibs) * (1 - same_group) / mates
        self.dams: Array = litters * (1 - crossbred) / 4
        """The multiple of the dams' genetic covariance that two records share."""
        self.base, self.steady = heritable.base, heritable.steady
        phenotypes = self._flags(lambda record: isinstance(record.measurement, Phenotype | TrialMean))
        self._traits = np.array(heritable.traits, dtype=np.intp)[self.values]
        litter = among(variances.litter + variances.dominance / 4, self._traits) * outer(phenotypes)
        self._per_animal = per_animal
        errors = self._measurement_errors() - litter * per_animal
        self._errors = errors + self._partial_records(errors)
        self._shared = litters * (litter + among(self.base, self.values) * outer(crossbred) / 4)
        # Eq. 9.7, in the Mendelian variance of those who become parents.
        shown = np.array([record.measurement.segregated for record in records])
        self._of_lines = shown == 1
        self._shown = shown * (3 if heritable.programme.crosses_plants else 1)
        self._in_base = self._unshared(self.base)

    def unshared(self, base: Array) -> Unshared:
        """For a Mendelian covariance of half this `base`; only a plan over years changes it."""
        return self._in_base if base is self.base else self._unshared(base)

    def _unshared(self, base: Array) -> Unshared:
        mendelian = base[:, self.values] / 2
        shared = np.minimum.outer(self._shown, self._shown) * self._per_animal
        individual = mendelian[..., self.values] * shared + self._errors
        own = self.own * np.minimum(self._shown, 1)
        return Unshared(individual, individual + self._shared, own[:, None] * mendelian)

    def within_plants(self, unshared: Unshared, base: Array, segregated: float) -> Array:
        """What the records of two lines from one plant do not share, if that plant had `segregated` so far."""
        in_plant = among(base, self.values) / 2 * segregated * self._shown
        within: Array = (unshared.individual - in_plant) * outer(self.own * self._of_lines)
        return within

    def _flags(self, test: Callable[[Record], bool]) -> Array:
        return np.array([test(record) for record in self._records], dtype=float)

    def _counts(self, count: Callable[[Record], Array]) -> Array:
        return columns([count(record) for record in self._records]) if self._records else np.ones((1, 0))

    def _same(self, key: Callable[[Record], Hashable]) -> Array:
        codes: dict[Hashable, int] = {}
        labels = np.array([codes.setdefault(key(record), len(codes)) for record in self._records])
        same: Array = (labels[:, None] == labels).astype(float)
        return same

    def _measurement_errors(self) -> Array:
        """Of the mean over each group's animals, as if each were of a litter of its own."""
        records, variances, blocks = self._records, self._heritable.programme.base, []
        phenotypes: dict[Group, dict[int, Phenotype]] = {}
        trials: dict[Group, dict[int, TrialMean]] = {}
        for row, record in enumerate(records):
            if isinstance(record.measurement, Phenotype):
                phenotypes.setdefault(record.group, {})[row] = record.measurement
            elif isinstance(record.measurement, TrialMean):
                trials.setdefault(record.group, {})[row] = record.measurement
        for group, own in phenotypes.items():
            earlier = columns([records[row].earlier * (group is SELF) for row in own])
            errors = phenotype_errors(
                variances, self._traits[list(own)], earlier, columns([one.records for one in own.values()])
            )
            blocks.append((list(own), errors / each(group.animals)))
        for group, plots in trials.items():
            errors = trial_errors(variances, self._traits[list(plots)], list(plots.values()))
            blocks.append((list(plots), errors / each(group.animals)))
        for rows, animals, dams in self._progeny_groups():
            blocks.append((rows, progeny_errors(variances, self.values[rows], animals, dams)))

        def among_rows(chosen: Container[int]) -> Array:
            return np.array([float(row in chosen) for row in range(len(records))])

        # An animal's own records and its plots have its litter in common.
        mixed = sum(
            (
                outer(among_rows(phenotypes[group]), among_rows(trials[group]))
                for group in phenotypes.keys() & trials.keys()
            ),
            np.zeros((1, 1)),
        )
        return (
            self._assembled(blocks)
            + among(variances.lasting, self._traits) * (mixed + mixed.T) * self._per_animal
            + self._interactions()
            + self._further_errors()
        )

    def _further_errors(self) -> Array:
        blocks: dict[Group, tuple[list[int], Array]] = {}
        for row, record in enumerate(self._records):
            if (errors := record.group.further_errors) is not None and not isinstance(record.measurement, Genotyping):
                blocks.setdefault(record.group, ([], errors / each(record.group.animals)))[0].append(row)
        return self._assembled(list(blocks.values())) if blocks else np.zeros(1)

    def _interactions(self) -> Array:
        """Where they are no heritable values, they are errors of the candidate's own records."""
        environments = self._heritable.environments
        found = {
            row: one
            for row, record in enumerate(self._records)
            if not (environments.heritable or isinstance(record.measurement, Genotyping))
            for one in environments.of(record.measurement)
            if one[1] == record.value
        }
        if not found:
            return np.zeros(1)
        return self._assembled(
            [(list(found), interaction_covariance(list(found.values()), self._heritable.programme.base))]
        )

    def _partial_records(self, errors: Array) -> Array:
        """A record that tells a share of what it could varies that many times more about its prediction (3.6)."""
        rows = np.array([row for row, record in enumerate(self._records) if record.share is not None], dtype=np.intp)
        if not len(rows):
            return np.zeros(1)
        records, base, values = [self._records[row] for row in rows], self.base, self.values[rows]
        shares = np.maximum(columns([record.share for record in records if record.share is not None]), FEWEST)
        typed = np.array([isinstance(record.measurement, Genotyping) for record in records])
        known = self.values[(self.own > 0) & (self._flags(lambda one: isinstance(one.measurement, Genotyping)) > 0)]
        unknown = (
            base - base[:, :, known] @ solve_covariance(among(base, known), base[:, known]) if len(known) else base
        )
        spread = np.where(outer(typed), among(base, values), among(unknown, values) + among(errors, rows))
        labels = [None if isinstance(one.measurement, Genotyping) else one.measurement.identity for one in records]
        same = np.array([[one == other for other in labels] for one in labels])
        return self._assembled(
            [(list(rows), spread * same * (1 / np.maximum(shares[:, :, None], shares[:, None]) - 1))]
        )

    @cached_property
    def partly_tested(self) -> list[tuple[Indexes, Array]]:
        """The rows of each of the candidates' trials that has plots for only some of them, and that share."""
        trials: dict[Hashable, tuple[list[int], Array]] = {}
        for row, record in enumerate(self._records):
            if record.group is SELF and isinstance(trial := record.measurement, TrialMean) and (trial.tested < 1).any():
                trials.setdefault(trial.identity, ([], np.maximum(trial.tested, 1e-6)))[0].append(row)
        return [(np.array(rows, dtype=np.intp), share) for rows, share in trials.values()]

    def _progeny_groups(self) -> list[tuple[list[int], Array, Array]]:
        """The rows of each progeny test, with its animals and dams over all the tested."""
        groups: dict[Hashable, tuple[list[int], Array, Array]] = {}
        for row, record in enumerate(self._records):
            if isinstance(test := record.measurement, ProgenyMean):
                tested = record.group.animals
                groups.setdefault((record.group, test.identity), ([], test.animals * tested, test.dams * tested))[
                    0
                ].append(row)
        return list(groups.values())

    def _assembled(self, blocks: Sequence[tuple[list[int], Array]]) -> Array:
        size = len(self._records)
        matrix = np.zeros((max((len(block) for _, block in blocks), default=1), size, size))
        for rows, block in blocks:
            matrix[:, np.array(rows)[:, None], rows] = block
        return matrix

    @cached_property
    def mates(self) -> Array | None:
        """The multiple of the mates' genetic covariance that progeny means share, if there are any."""
        blocks = [(rows, each(1 / np.maximum(dams, FEWEST))) for rows, _, dams in self._progeny_groups()]
        return self._assembled(blocks) if blocks else None

    @cached_property
    def within_litter(self) -> Array:
        """Turns index weights into those on a candidate's own records in its difference from a full sib.

        Where full sibs have a record that the candidate has too, the candidate is in that sib's mean, as often
        as the mean has room for its fellow candidates.
        """
        alike = self._alike
        first_own = self.own * ((np.tril(alike, -1) @ self.own) == 0)
        counterparts = alike * outer(first_own, self.of_dam - self.own)
        sibs = np.maximum((counterparts * self._animals[:, None, :]).sum(axis=-1, keepdims=True), 1)
        contrast: Array = np.diag(self.own) - counterparts / np.maximum(sibs, each(self.litter_mates))
        return contrast

    @cached_property
    def between_litters(self) -> tuple[Array, Array]:
        """Turns index weights into those with which the half-sib means count in the covariance of two half sibs.

        Each of the two has the other's litter among its half sibs, as often as the mean has room for the sire's other
        litters, and they share the remaining ones. The second is what to add for the animals' individual parts.
        """
        alike, others, pooled = self._alike, 1 - self.of_dam, self._half_sibs_alike
        counterparts, other_dams = alike * outer(others, self.of_dam), self._other_dams[:, None]
        swapped = 2 * counterparts * (self._animals / np.maximum(pooled, FEWEST))[..., None]
        litters = np.maximum(np.maximum(self._dams, other_dams), 1)
        animals = np.maximum(other_dams * np.where(self.own, self.litter_mates[:, None] + 1, self._animals), 1)
        has_dam, has_animal = (self._dams / litters)[..., None], np.minimum(pooled[..., None] / animals[:, None], 1)
        shared = others * (1 - counterparts.any(axis=-1) / litters)
        return swapped * has_dam + shared[..., None] * np.eye(len(others)), swapped * (has_animal - has_dam)

    def in_means(self, base: Array) -> tuple[Array, Array]:
        """How a fellow candidate enters the means of sibs.

        That is the multiple of a half sib's dam, (designs, records, 1); and the records' covariances with a half sib's
        Mendelian term, and what a full sib's adds, (designs, 2, values, records).
        """
        return self._in_base_means if base is self.base else self._in_means(base)

    @cached_property
    def _in_base_means(self) -> tuple[Array, Array]:
        return self._in_means(self.base)

    def _in_means(self, base: Array) -> tuple[Array, Array]:
        (of_dam, per_half_sib, per_full_sib), mendelian = self._room_in_means, 0.5 * base.take(self.values, axis=1)
        half_sibs = per_half_sib[..., None] * mendelian
        return of_dam[..., None], paired(half_sibs.mT, (per_full_sib @ mendelian - half_sibs).mT)

    @cached_property
    def _room_in_means(self) -> tuple[Array, Array, Array]:
        """By record, the multiple of a half sib's dam and of its Mendelian term; then, as a matrix on the candidate's
        own records, that of a full sib's Mendelian term. A mean with room for only some of them has each that often.
        """
        alike, others = self._alike, 1 - self.of_dam
        pooled = np.maximum(self._half_sibs_alike, 1)
        pooled = np.maximum(pooled, ((self.litter_mates + 1) * self._other_dams)[:, None])
        of_dam = (
            others * (alike @ self.of_dam > 0) / np.maximum(np.maximum(self._dams, self._other_dams[:, None]), 1) / 4
        )
        return of_dam, others * (alike @ self.own > 0) / pooled, (np.diag(self.own) - self.within_litter).mT

    @cached_property
    def _alike(self) -> Array:
        return self._same(lambda record: record.kind)

    @cached_property
    def _half_sibs_alike(self) -> Array:
        """(designs, records): the half sibs that have the same measurement."""
        animals: Array = (self._animals * (1 - self.of_dam)) @ self._alike
        return animals

    @cached_property
    def without_litter_mates(self) -> Array | None:
        """(designs, 1): how far the litters are of one; None if no design's are."""
        return between(1 - self.litter_mates, 0, 1)[:, None] if (self.litter_mates < 1).any() else None
