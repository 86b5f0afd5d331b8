"""From a programme's genome and reference groups to the covariance of its genomic breeding values (theory, 2)."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce

import numpy as np

from ...accuracy.families import Families
from ...accuracy.reference import RecordedGroup, genomic_covariances
from ...accuracy.separate import separate_evaluations
from ...accuracy.spectrum import Spectrum
from ...numerics.arrays import Array, among, block_diagonal, diagonal, diagonal_matrix, each, kronecker
from ...schemes.programme import Genome, Programme, ReferenceGroup, TrialMean, genotypes_among
from .environments import Environments, Interaction, interaction_covariance
from .preselection import efficiency, of_selected_parents
from .record_errors import measurement_errors
from .recorded_parents import recorded_parents
from .reference_ages import Ageing, Past, Worth, own_cohort
from .relatives import families, first_stage
from .segments import Measured, Segments, marked_segments


@dataclass(frozen=True)
class Predicted:
    """In the unselected base. Arrays are (cohorts, designs, ...); the values are the traits, then `Reference.asked`."""

    covariance: Array
    """Of the values' genomic predictions, for individuals whose own families have no records."""
    within_families: Array
    """The same for twice a Mendelian term, with what linkage in the cohort's own families adds."""
    explained: Array
    """By trait, the variance of its own genomic breeding value."""
    information: Array
    """By group, a rough measure of what it tells."""

    def times(self, share: Array) -> "Predicted":
        return replace(
            self, covariance=self.covariance * each(share), within_families=self.within_families * each(share)
        )

    def reliability(self, genetic: Array) -> Array:
        variance = diagonal(genetic)
        # A trait that is not heritable has nothing to explain, whatever rounding leaves.
        return np.clip(self.explained / np.where(variance > 1e-20, variance, np.inf), 0, 1)


@dataclass(frozen=True)
class _Records:
    """Those of one group that are alike: of the candidates' own cohort, or not."""

    group: ReferenceGroup
    worth: Worth
    own_cohort: bool
    variance_left: Array = field(default_factory=lambda: np.ones((1, 1)))
    """(designs, cohorts): of the genetic variance among them. Their errors weigh that much more."""


@dataclass(frozen=True)
class Reference:
    programme: Programme
    genome: Genome
    segments: Segments
    asked: Sequence[Interaction] = ()
    """Interactions whose covariance with the predictions is wanted."""
    sibs_worth: Array = field(default_factory=lambda: np.ones(1))
    _efficiencies: dict[ReferenceGroup, Array] = field(default_factory=dict, init=False)
    _heritabilities: dict[ReferenceGroup, Array] = field(default_factory=dict, init=False)

    @cached_property
    def ageing(self) -> Ageing:
        genome = self.genome
        from_linkage = genome.segments is None and not (genome.taper or genome.observed)
        return Ageing(self.programme, genome, self.segments.spectrum, from_linkage)

    @cached_property
    def groups(self) -> list[ReferenceGroup]:
        """The genotyped ones. Those that differ only in size and price age as one."""
        pooled: dict[str, ReferenceGroup] = {}
        for group in (one for one in self.programme.reference if one.genotyped):
            if first := pooled.get(group.kind):
                group = replace(first, added=first.added + group.added, initial=first.initial + group.initial)
            pooled[group.kind] = group
        return list(pooled.values())

    @cached_property
    def training(self) -> list[ReferenceGroup]:
        """Those, and the programme's own parents as far as they are genotyped."""
        return [*self.groups, *recorded_parents(self.programme)]

    def for_strangers(self) -> Predicted:
        """The papers' figure: for candidates that share no parents with any group."""
        records = [_Records(group, self.ageing.worth(group, self.heritability(group)), False) for group in self.groups]
        return self._solve(records, None, np.ones((1, 1)))

    def for_candidates(self, past: Past, stages: Sequence[int], *, last: bool = False) -> list[Predicted]:
        """For the programme's own candidates at each of these stages; in all cohorts, or only the `last`."""
        programme, ageing = self.programme, self.ageing
        own = Ageing(programme, self.genome, self.segments.spectrum, True, past.inbreeding)
        # A stated Me is what strangers' records do for candidates, so it has two meioses in it already.
        stated = (
            1.0 if self.genome.segments is None or not programme.relatives else own.linkage.overlap(np.array([[2.0]]))
        )
        records, relatives = [], None
        for group in self.training:
            if group.related and programme.in_families:
                heritability, relatives = self.heritability(group), families(self.genome, programme, self.sibs_worth)
                worth, largest = (
                    own.worth_of_earlier(group, heritability),
                    np.maximum(group.added.max(axis=1), group.initial),
                )
                # What went into their own cohort's family means does not reach the segments.
                reaching = relatives.unlearnt_between((largest * self.efficiency(group) * heritability)[:, None])
                reaching = reaching * of_selected_parents(group, programme, past, reaching)
                records.append(_Records(group, replace(worth, records=worth.records * reaching / stated), False))
                records.append(
                    _Records(
                        group, Worth(own_cohort(group, programme), np.ones((1, 1))), True, own.variance_left(own.lags)
                    )
                )
            else:
                worth = ageing.worth(group, self.heritability(group))
                # A population's r² includes the drift of its latest parents, which strangers do not share.
                apart = ageing.linkage.overlap(np.array([[2.0 * (ageing.linked_only and programme.finite)]]))
                # Without families, the cohort's own records still share its year, and wait for their stage.
                shares_year = any(self._environments.of(one) for one in group.measurements)
                newest = own_cohort(group, programme) * (
                    group.related and bool(shares_year or first_stage(group, programme))
                )
                other_years = worth.years - np.minimum(newest * worth.years / (worth.records + 1e-100), 1)
                rest = Worth(np.maximum(worth.records - newest, 0) * apart, np.maximum(other_years, 1))
                records += [_Records(group, rest, False), _Records(group, Worth(newest * apart, np.ones((1, 1))), True)]
        cohorts = np.s_[:, -1:] if last else np.s_[:]
        records = [
            replace(
                one,
                worth=Worth(one.worth.records[cohorts], one.worth.years[cohorts]),
                variance_left=one.variance_left[cohorts],
            )
            for one in records
            if one.worth.records.any() or not one.own_cohort
        ]

        def by_stage(one: _Records, stage: int) -> _Records:
            waiting = one.own_cohort and first_stage(one.group, programme) > stage
            return replace(one, worth=replace(one.worth, records=0 * one.worth.records)) if waiting else one

        relatives = relatives if any(one.own_cohort for one in records) else None
        inherited = own.inherited[cohorts] / stated if relatives else np.ones((1, 1))
        solved = (self._solve([by_stage(one, stage) for one in records], relatives, inherited) for stage in stages)
        return [one.times(past.unspent) for one in solved]

    def efficiency(self, group: ReferenceGroup) -> Array:
        """The random individuals with records that one member stands for."""
        if group not in self._efficiencies:
            self._efficiencies[group] = self._efficiency(group)
        return self._efficiencies[group]

    def _efficiency(self, group: ReferenceGroup) -> Array:
        tested = (one.tested for one in group.measurements if isinstance(one, TrialMean))
        chosen = efficiency(group, self.programme, self.heritability(group), self.segments.spectrum)
        if group.genes is not None:  # Eq. 10.2
            as_hybrid = 1 / (1 + (1 / group.genes - 1) * self.heritability(group))
            chosen = chosen * (group.genes if self.programme.are_crossbreds(group) else as_hybrid)
        return next(tested, np.ones(1)) * chosen

    @cached_property
    def _environments(self) -> Environments:
        return Environments(self.programme)

    def heritability(self, group: ReferenceGroup) -> Array:
        """The share of its records' variance that markers capture."""
        if group not in self._heritabilities:
            self._heritabilities[group] = self._heritability(group)
        return self._heritabilities[group]

    def _heritability(self, group: ReferenceGroup) -> Array:
        base, shares = self.programme.base, []
        for one in group.measurements:
            heritable = diagonal(base.genetic)[:, list(one.traits)]
            for shared in self._environments.of(one):
                heritable = heritable + interaction_covariance([shared], base)[:, 0] * np.equal(one.traits, shared[1])
            shares.append((heritable / (heritable + diagonal(measurement_errors(one, base)) + 1e-100)).mean(axis=1))
        return self.segments.captured * sum(shares, np.zeros(1)) / len(shares)

    def _seen(self, group: ReferenceGroup) -> Array:
        """Of an unimputed panel, only what the candidates' lacks too is lost on their side already."""
        seen = self.segments.seen(group.panel)
        panels = [one.panel for one in genotypes_among(self.programme.sources())]
        if group.panel.imputed is None and panels and all(panel.imputed is None for panel in panels):
            seen = np.minimum(seen / reduce(np.maximum, map(self.segments.seen, panels)), 1)
        return np.maximum(seen, 1e-12)

    def _solve(self, records: Sequence[_Records], relatives: Families | None, inherited: Array) -> Predicted:
        """Cohorts are solved side by side, as if they were more designs."""
        programme, traits = self.programme, len(self.programme.traits)
        cohorts = max((one.worth.records.shape[1] for one in records), default=1)
        stack = _Stack(cohorts, programme.count if cohorts > 1 else 1)
        base = replace(programme.base, interactions={k: stack.tile(v) for k, v in programme.base.interactions.items()})
        genetic = stack.tile(kronecker(programme.populations, base.genetic))
        # The values that markers predict: each trait in each population, then each interaction.
        held = [self._interactions(one, stack) for one in records]
        asked = [
            (replace(at, locations=stack.tile(at.locations), years=stack.tile(at.years)), t) for at, t in self.asked
        ]
        found = {(at.key, t): (at, t) for at, t in (*asked, *(one for rows in held for one in rows if one))}
        rows = {key: genetic.shape[1] + row for row, key in enumerate(found)}
        values = block_diagonal([genetic, interaction_covariance(list(found.values()), base)]) if found else genetic
        captured, groups, recorded = stack.tile(self.segments.captured), [], []
        spectrum = Spectrum(stack.tile(self.segments.spectrum.weights), stack.tile(self.segments.spectrum.shares))
        for one, interactions in zip(records, held, strict=True):
            recorded.append(np.array([trait for measured in one.group.measurements for trait in measured.traits]))
            incidence = np.eye(values.shape[1])[one.group.population * traits + recorded[-1]]
            for row, shared in enumerate(interactions):
                if shared:
                    incidence[row, rows[shared[0].key, shared[1]]] = 1
            errors = block_diagonal(
                [measurement_errors(measured, programme.base) for measured in one.group.measurements]
            )
            size, seen = (
                stack.flat(one.worth.records * self.efficiency(one.group)[:, None]),
                stack.tile(self._seen(one.group)),
            )
            errors = stack.tile(errors) / each(stack.flat(one.variance_left))
            noise = errors + each(1 - captured * seen) * (incidence @ values @ incidence.T)
            if any(interactions):
                noise = noise + self._other_years(one, interactions, size, noise, stack, spectrum)
            groups.append(RecordedGroup(size, incidence, noise / each(seen), one.own_cohort and bool(relatives)))
        marked, wanted = each(captured) * values, np.array([*range(traits), *(rows[at.key, t] for at, t in asked)])
        covariance, within, reaching = genomic_covariances(
            marked, groups, spectrum, relatives and stack.families(relatives), stack.flat(inherited)
        )
        explained = diagonal(covariance)[:, :traits]
        if programme.single_trait:
            groups = [replace(one, size=one.size * reaching, sibs=False) if one.sibs else one for one in groups]
            alone = separate_evaluations(marked, groups, spectrum, recorded=recorded, traits=traits)
            covariance, within, explained = (
                alone.combined(),
                alone.combined() + within - covariance,
                diagonal(alone.variance),
            )
        information = np.zeros((cohorts, programme.count, len(self.training)))
        for one in records:
            information[..., self.training.index(one.group)] += (
                one.worth.records * self.heritability(one.group)[:, None]
            ).T
        parts = (among(covariance, wanted), among(within, wanted), explained)
        return Predicted(*(stack.split(part) for part in parts), information)  # type: ignore[call-arg]

    def _interactions(self, records: _Records, stack: "_Stack") -> list[Interaction | None]:
        """By record. Those of other cohorts than the candidates' are averaged over their years."""
        found: list[Interaction | None] = []
        for number, measurement in enumerate(records.group.measurements):
            places = {trait: place for place, trait in self._environments.of(measurement)}
            for trait in measurement.traits:
                if place := places.get(trait):
                    years = stack.flat(place.years[:, None] * records.worth.years)
                    year = place.year if records.own_cohort else (records.group.name, number)
                    place = type(place)(year, stack.tile(place.locations), years, records.group.population)
                found.append((place, trait) if place else None)
        return found

    def _other_years(
        self,
        records: _Records,
        interactions: Sequence[Interaction | None],
        size: Array,
        noise: Array,
        stack: "_Stack",
        spectrum: Spectrum,
    ) -> Array:
        """A year's interaction beyond the mean of all years is noise, as far as its own records leave it unknown."""
        variances, years = self.programme.base.interactions, stack.flat(records.worth.years)
        yearly = np.zeros((len(noise), 1))
        for row, shared in enumerate(interactions):
            if shared:
                (place, trait), unit = shared, np.eye(len(interactions))[row]
                year, location_year = (stack.tile(variances[key][:, trait]) for key in ("year", "location_year"))
                yearly = yearly + ((year + location_year / place.locations) / place.years * years)[:, None] * unit
        learnt = spectrum.learnt((size / years)[:, None] * yearly / (diagonal(noise) + yearly + 1e-100))
        return diagonal_matrix(
            yearly * (1 - 1 / years[:, None]) * (1 - stack.tile(self.segments.captured)[:, None] * learnt)
        )


@dataclass(frozen=True)
class _Stack:
    """Cohorts and designs on one axis. What is the same for all stays of length 1."""

    cohorts: int
    designs: int

    def tile(self, values: Array) -> Array:
        return np.tile(values, (self.cohorts, *[1] * (values.ndim - 1))) if len(values) > 1 else values

    def flat(self, values: Array) -> Array:
        """From (designs, cohorts)."""
        if values.shape[1] == 1:
            return self.tile(values[:, 0])
        return np.broadcast_to(values, (self.designs, self.cohorts)).T.ravel()

    def split(self, values: Array) -> Array:
        return values.reshape(self.cohorts, -1, *values.shape[1:]) if len(values) > 1 else values[None]

    def families(self, families: Families) -> Families:
        return Families(
            self.tile(families.chromosomes),
            self.tile(families.length),
            [(share, self.tile(part)) for share, part in families.meioses],
            [(self.tile(share), self.tile(part)) for share, part in families.means],
        )


def reference_model(genome: Genome, programme: Programme, measured: Measured) -> Reference:
    return Reference(programme, genome, marked_segments(genome, programme, measured))
