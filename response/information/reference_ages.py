"""How old each reference group's records are when candidates are selected, and how many fresh ones they are worth."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ...accuracy.ageing import fresh_equivalent
from ...accuracy.linkage import Linkage, effective_size_from_segments, linkage
from ...accuracy.spectrum import Spectrum
from ...numerics.arrays import Array, between
from ...schemes.programme import Genome, ProgenyMean, Programme, ReferenceGroup

SETTLING_GENERATIONS = 5
"""An equilibrium has the linkage disequilibrium that its selection builds in this many generations."""
USUAL_EFFECTIVE_SIZE = 100.0
_PLACES, _WIDTHS = np.polynomial.legendre.leggauss(8)


def cohorts_late(group: ReferenceGroup, programme: Programme) -> Array:
    """How many cohorts after their own the group's records first count."""
    years = group.delay
    if group.joined_by:
        path, step = programme.paths[group.joined_by[0]], group.joined_by[1]
        # Records of older ages, and progeny tests, are taken after the cohort's youngest parents have been selected.
        if len(path.ages) > 1 or any(isinstance(one, ProgenyMean) for one in group.measurements):
            youngest = np.minimum.reduce(np.broadcast_arrays(*(one.ages[0].age for one in programme.paths.values())))
            years = years + path.ages[step if path.overlapping else 0].age - youngest
    return years / programme.cohort_interval


def at_hand(group: ReferenceGroup, programme: Programme) -> Array:
    """(designs, cohort selected, cohort recorded): the records of a plan's group that the evaluation has (2.11)."""
    cohorts = np.arange(programme.cohorts)
    waited = np.subtract.outer(cohorts, cohorts) - cohorts_late(group, programme)[:, None, None]
    window = group.cohorts[:, None, None]
    added = group.added[:, None, :] * (between(waited + 1, 0, 1) - between(waited + 1 - window, 0, 1))
    records: Array = added + group.initial[:, None, None] * (cohorts == 0) * between(window - cohorts[:, None], 0, 1)
    return records


def own_cohort(group: ReferenceGroup, programme: Programme, waited: Array | float = 0) -> Array:
    """(designs, cohorts): the group's records that are of the very cohort that is selected, `waited` cohorts on."""
    first = group.initial[:, None] * (np.arange(programme.cohorts) == 0)
    own: Array = group.added * between(1 + waited - cohorts_late(group, programme), 0, 1)[:, None] + first
    return own


def drift_by_numbers(programme: Programme) -> Array:
    """Per generation, among equal families."""
    if not (programme.paths and programme.finite):
        return np.zeros(1)
    haplotypes = 1 if programme.inbred else 2
    shares = (share**2 / haplotypes / programme.paths[name].usual_parents for name, share in programme.shares.items())
    return np.minimum(sum(shares, np.zeros(1)) / programme.mixed_cohorts(programme.usual_interval), 0.5)


@dataclass(frozen=True)
class Past:
    """What the programme's earlier generations of selection have done."""

    inbreeding: Array | None = None
    """Per generation, if it is known."""
    unspent: Array = field(default_factory=lambda: np.ones(1))
    """The share of the genomic values' variance that they have left."""
    bulmer: Array = field(default_factory=lambda: np.zeros(1))
    """The share of the goal's variance that a cohort lacks because its parents were selected."""
    between_matings: Array = field(default_factory=lambda: np.zeros(1))
    """The share that it has besides, if it is bred by matings whose means differ."""
    reliability: Array = field(default_factory=lambda: np.zeros(1))
    """Of the goal's genomic value."""


@dataclass(frozen=True)
class Worth:
    """(designs, cohorts) each."""

    records: Array
    """Fresh records that tell as much about the population's segments."""
    years: Array
    """The number of cohorts that they are spread over."""


@dataclass(frozen=True)
class Ageing:
    programme: Programme
    genome: Genome
    spectrum: Spectrum
    linked_only: bool = False
    """Whether the spectrum leaves out what chromosomes have in common, as the pedigree carries that."""
    inbreeding: Array | None = None
    """The programme's rate per generation; by default, that of its numbers of parents."""

    @cached_property
    def linkage(self) -> Linkage:
        shape, size = {"length": self.genome.length, "chromosomes": self.genome.chromosomes}, self.genome.effective_size
        if size is None:
            segments = self.spectrum.effective_segments
            size = effective_size_from_segments(**shape, segments=segments, linked_only=self.linked_only)
            # An Me that was found in a large reference reflects small segments, and implies too large a population.
            size = size if self.linked_only else np.minimum(size, USUAL_EFFECTIVE_SIZE)
        return linkage(**shape, effective_size=size, linked_only=self.linked_only)

    @cached_property
    def generations_per_cohort(self) -> Array:
        programme = self.programme
        return programme.cohort_interval / programme.usual_interval if programme.paths else np.ones(1)

    @cached_property
    def lags(self) -> Array:
        """(designs, cohorts): each cohort's distance from the first, in generations."""
        return self.generations_per_cohort[:, None] * np.arange(self.programme.cohorts)

    @cached_property
    def _drift(self) -> Array:
        if self.inbreeding is not None:
            return np.minimum(self.inbreeding, 0.5)
        return np.maximum(self._by_numbers, self.linkage.drift)

    @cached_property
    def _by_numbers(self) -> Array:
        return drift_by_numbers(self.programme)

    def worth(self, group: ReferenceGroup, heritability: Array) -> Worth:
        """Of all the group's records, if they share no parents with the candidates."""
        if not group.steady:
            overlaps = self._between_cohorts(self.linkage.narrowed(self._drift, self.lags))
            return self._aged(at_hand(group, self.programme), overlaps, overlaps, heritability)
        late = cohorts_late(group, self.programme)
        if not ((group.cohorts > 1).any() or late.any()):
            return Worth(group.size[:, None], np.ones((1, 1)))
        return self._steady(group.size[:, None], group.cohorts, late, self.linkage.today, heritability)

    def _from_parents(self, lags: Array) -> Array:
        """(designs, cohorts, classes): the r² that cohorts so far into the programme have from their parents."""
        times = lags + SETTLING_GENERATIONS * (self.programme.horizon == "equilibrium")
        return self.linkage.narrowed(self._drift, times) * self.linkage.unbroken[:, None] ** 2

    @property
    def inherited(self) -> Array:
        """(designs, cohorts): the mean r² that a cohort has from its parents' haplotypes, over the base's (2.12)."""
        inherited: Array = self._from_parents(self.lags).sum(axis=-1)
        return inherited

    def variance_left(self, lags: Array) -> Array:
        """(designs, cohorts): the share of a plan's Mendelian variance that drift has left (7.11)."""
        programme = self.programme
        if not (programme.years and programme.finite):
            return np.ones((1, 1))
        generations = np.maximum(lags - (not programme.inbred), 0)
        return np.maximum((1 - self._drift[:, None]) ** generations, 1e-8)

    def worth_of_earlier(self, group: ReferenceGroup, heritability: Array) -> Worth:
        """Of the records on the programme's own earlier cohorts, which hold the drift of their own parents too."""
        programme, late, lags = self.programme, cohorts_late(group, self.programme), self.lags
        cohorts = np.maximum(group.cohorts - between(1 - late, 0, 1), 0)
        if group.steady and programme.years:  # they were taken in the population as it was then
            ages = (np.maximum(late, 1) + np.maximum(cohorts - 1, 0) / 2) * self.generations_per_cohort
            lags = np.maximum(lags - ages[:, None], 0)
        built, left = (
            self._from_parents(lags) + self.linkage.created(self._by_numbers)[:, None],
            self.variance_left(lags),
        )
        if not group.steady:
            overlaps = self._between_cohorts(built)
            earlier = at_hand(group, programme) * np.tri(programme.cohorts, k=-1) * left[:, None]
            return self._aged(earlier, overlaps, overlaps, heritability)
        levels = built.sum(axis=-1)
        profile = built.mean(axis=1) / levels.mean(axis=1, keepdims=True)
        counts = (group.added[:, 0] * cohorts)[:, None] * levels * left
        return self._steady(counts, np.maximum(cohorts, 1), np.maximum(late, 1), profile, heritability)

    def _between_cohorts(self, disequilibrium: Array) -> Array:
        by_lag = disequilibrium @ self.linkage.surviving(self.lags).mT
        cohorts = np.arange(self.programme.cohorts)
        return by_lag[:, np.minimum.outer(cohorts, cohorts), np.abs(np.subtract.outer(cohorts, cohorts))]

    def _steady(self, size: Array, cohorts: Array, late: Array, profile: Array, heritability: Array) -> Worth:
        """The oldest records are replaced first, so cohorts count equally: an integral, and half of each end."""
        root, span = np.concatenate([[0], (_PLACES + 1) / 2, [1]]), cohorts[:, None] - 1
        shares = (span * root * np.pad(_WIDTHS, 1) + np.isin(root, (0, 1)) / 2) / (span + 1)
        ages = (late[:, None] + span * root**2) * self.generations_per_cohort[:, None]
        apart = np.abs(ages[:, :, None] - ages[:, None, :]).reshape(len(ages), -1)
        with_candidates, among = ((self.linkage.surviving(one) @ profile[..., None])[..., 0] for one in (ages, apart))
        if self.linked_only:  # a steady population's variance is renewed, and old records miss the new
            with_candidates = with_candidates * np.exp(-ages * self.linkage.drift[:, None])
        counts, among = size[..., None] * shares[:, None], among.reshape(-1, len(root), len(root))
        return Worth(self._aged(counts, with_candidates[:, None], among, heritability).records, cohorts[:, None])

    def _aged(self, counts: Array, with_candidates: Array, among: Array, heritability: Array) -> Worth:
        segments = self.spectrum.effective_segments
        records = fresh_equivalent(
            counts, with_candidates=with_candidates, among=among, heritability=heritability, segments=segments
        )
        return Worth(records, np.maximum(counts.sum(axis=-1) ** 2 / ((counts**2).sum(axis=-1) + 1e-100), 1))
