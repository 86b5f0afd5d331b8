"""What parents pass on: true breeding values, and genomic ones as further, fully heritable traits (theory, 3.1)."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from ...accuracy.spectrum import predictor_on_panel
from ...numerics.arrays import Array, among, block_diagonal, columns, diagonal, outer
from ...schemes.programme import Genotyping, Measurement, Panel, Programme, SibMean
from .environments import Environments, interaction_covariance
from .genomics import Predicted, Reference, reference_model
from .reference_ages import Ageing, Past
from .relatives import first_stage
from .segments import Measured


class Inheritance:
    """The heritable values, in phenotypic SD, and their covariance without selection.

    They are every trait's true value; those of a stated reliability; true value plus interaction, for each environment;
    and last the reference's predictions, once for each stage at which the cohort's own records add to them.
    """

    def __init__(
        self,
        programme: Programme,
        measured: Measured | None = None,
        past: Past | None = None,
        *,
        last: bool = False,
    ) -> None:
        """With `last`, a plan's last cohort stands for all."""
        self.programme, self._measured, self._past, self._last = programme, measured or Measured(), past or Past(), last
        self.environments, count, sources = Environments(programme), len(programme.traits), programme.sources()
        genotypes = [source for source in sources if isinstance(source, Genotyping)]
        self._stated = {
            key: self._measured.base_reliability(key, value) for one in genotypes for key, value in one.stated.items()
        }
        genotyped_sibs = any(isinstance(source, SibMean) and source.genotyped for source in sources)
        self.evaluated = any(not one.stated for one in genotypes) or (genotyped_sibs and not genotypes)
        """Whether any stage uses the reference."""
        self._as_stated = reference_model(programme.genome, programme, self._measured) if programme.genome else None
        self.reference: Reference | None = self._as_stated and replace(
            self._as_stated,
            segments=self._as_stated.segments.diluted(self._measured.dilution),
            asked=self.environments.heritable,
            sibs_worth=self._measured.sibs_worth,
        )
        interactions = self.environments.heritable
        self.steady = count + len(self._stated) + len(interactions)
        """How many of the values do not rest on the reference."""
        stages = sorted({0} | {first_stage(group, programme) for group in programme.reference if group.genotyped})
        self.evaluations = {
            stage: list(range(self.steady + order * count, self.steady + (order + 1) * count))
            for order, stage in enumerate(stages if self.evaluated else ())
        }
        """By the stage from which it holds, the positions of the reference's predictions."""
        self.traits: list[int] = [
            *range(count),
            *(trait for trait, _ in self._stated),
            *(trait for _, trait in interactions),
        ]
        """The trait to which each value belongs."""
        self.traits += [*range(count)] * len(self.evaluations)
        self.positions: dict[tuple[int, str | None], int] = {key: count + at for at, key in enumerate(self._stated)}
        """Genomic values by trait and stated reliability; None for the reference's last."""
        self.positions |= {(trait, None): at for last in self.evaluations.values() for trait, at in enumerate(last)}
        self._in_environment = {
            (place.key, trait): count + len(self._stated) + at for at, (place, trait) in enumerate(interactions)
        }
        values = programme.values * programme.base.phenotypic_sd
        self.goal_scale: Array = np.abs(values).max(axis=1)
        self.goal: Array = values / self.goal_scale[:, None] @ np.eye(count, len(self.traits))
        """(designs, values): the breeding goal's weights, over the largest of them."""

    def after(self, past: Past) -> "Inheritance":
        """For all cohorts, once selection has had this past. What is known of the reference itself is kept."""
        later = Inheritance(self.programme, self._measured, past)
        later.reference = self.reference
        return later

    def revealed(self, genotyping: Genotyping, stage: int) -> list[int]:
        if genotyping.stated:
            return [self.positions[key] for key in genotyping.stated]
        return self.evaluations[max(first for first in self.evaluations if first <= stage)]

    def shown_by(self, panel: Panel) -> Array:
        """The share of its genomic value that a candidate on this panel shows, as Eq. 3.6 takes it."""
        assert self.reference
        segments, traits = self.reference.segments, len(self.programme.traits)
        if panel.markers is None or not self.predictions:
            return segments.seen(panel)
        typed = segments.seen(Panel(panel.markers))
        if self.reference.genome.segments is None:
            learnt = diagonal(self.predictions[-1].covariance[-1])[:, :traits].sum(axis=1)
            learnt = learnt / (segments.captured * diagonal(self.programme.base.genetic).sum(axis=1) + 1e-100)
            typed = predictor_on_panel(captured=typed, reliability=learnt)
        if self.programme.relatives:  # half of what a panel misses is the family's, and is known from its other members
            typed = 2 * typed / (1 + typed)
        return typed if panel.imputed is None else np.maximum(typed, panel.imputed**2)

    def measured_by(self, measurement: Measurement) -> list[int]:
        places = {trait: (place.key, trait) for place, trait in self.environments.of(measurement)}
        return [
            self._in_environment.get(places[trait], trait) if trait in places else trait for trait in measurement.traits
        ]

    @property
    def in_phenotypes(self) -> Array:
        """(traits, values): 1 for a trait's true value, alone or with an interaction."""
        count = len(self.programme.traits)
        seen = np.isin(range(len(self.traits)), [*range(count), *self._in_environment.values()])
        flags: Array = np.eye(count)[:, self.traits] * seen
        return flags

    @property
    def ageing(self) -> Ageing | None:
        reference = self._as_stated
        return Ageing(self.programme, reference.genome, reference.segments.spectrum) if reference else None

    @cached_property
    def base(self) -> Array:
        """(designs, values, values): twice the first cohort's Mendelian covariance."""
        first: Array = self.mendelian[0]
        return first

    def base_of(self, cohort: int) -> Array:
        return self.mendelian[cohort] if cohort and len(self.mendelian) > 1 else self.base

    def parents_of(self, cohort: int) -> Array:
        """Among unselected parents, as this cohort's evaluation sees them."""
        return (
            self.base_of(cohort) if self.parents is self.mendelian else self.parents[min(cohort, len(self.parents) - 1)]
        )

    @cached_property
    def parents(self) -> Array:
        """(cohorts, designs, values, values), with one cohort for all if the reference stays the same."""
        return self._covariance([one.covariance for one in self.predictions])

    @cached_property
    def mendelian(self) -> Array:
        """Likewise, twice the covariance within families."""
        if not (self.programme.relatives and self.predictions):
            return self.parents
        return self._covariance([one.within_families for one in self.predictions])

    @cached_property
    def predictions(self) -> list[Predicted]:
        """One for each of `evaluations`."""
        if not (self.reference and self.evaluated):
            return []
        return self.reference.for_candidates(self._past, list(self.evaluations), last=self._last)

    @cached_property
    def reliabilities(self) -> Array:
        """(cohorts, designs, traits): the highest genomic reliability that the scheme has, among strangers."""
        highest = np.zeros((1, 1, len(self.programme.traits)))
        for (trait, _), value in self._stated.items():
            highest = np.maximum(highest, value[:, None] * (np.arange(highest.shape[-1]) == trait))
        if self._as_stated and self._as_stated.groups:
            highest = np.maximum(highest, self._as_stated.for_strangers().reliability(self.programme.base.genetic))
        return highest

    @property
    def genomic_reliability(self) -> Array:
        last: Array = self.reliabilities[-1]
        return last

    @cached_property
    def _scales(self) -> Array:
        """(designs, steady values): each one's regression on its trait's true value."""
        count = len(self.programme.traits)
        return columns([np.ones(1)] * count + [*self._stated.values()] + [np.ones(1)] * len(self._in_environment))

    def steady_covariance(self, *, lasting: bool = False) -> Array:
        """Of the values that do not rest on the reference; or their covariance with the same a cohort later."""
        traits, scales, base = np.array(self.traits[: self.steady]), self._scales, self.programme.base
        # A stated reliability scales the true value and adds noise of its own. Two for one trait are nested.
        nested = np.minimum(scales[:, :, None], scales[:, None, :])
        covariance: Array = np.where(traits[:, None] == traits, nested, outer(scales)) * among(base.genetic, traits)
        if interactions := self.environments.heritable:
            others = np.zeros((1, *[self.steady - len(interactions)] * 2))
            covariance = covariance + block_diagonal(
                [others, interaction_covariance(interactions, base, lasting=lasting)]
            )
        return covariance * self._among_parents

    @property
    def _among_parents(self) -> float:
        """Plants that are not inbred vary half as much as the lines that the scheme's variances refer to."""
        return 0.5 if self.programme.crosses_plants else 1.0

    def _covariance(self, predicted: list[Array]) -> Array:
        steady, count, size = self.steady_covariance(), len(self.programme.traits), len(self.traits)
        if not predicted:
            return steady[None]
        predicted = [one * self._among_parents for one in predicted]
        cohorts, designs = max(len(one) for one in predicted), max(len(steady), *(one.shape[1] for one in predicted))
        covariance = np.zeros((cohorts, designs, size, size))
        covariance[..., : self.steady, : self.steady] = steady
        interactions = slice(self.steady - len(self._in_environment), self.steady)
        for (start, *_), one in zip(self.evaluations.values(), predicted, strict=True):
            rows = np.zeros((cohorts, designs, count, size))
            rows[..., : self.steady] = one[..., :count, self.traits[: self.steady]] * self._scales[:, None]
            rows[..., interactions] += one[..., :count, count:]
            rows[..., self.steady : start] = covariance[..., start : start + count, self.steady : start]
            # A later prediction holds an earlier one.
            rows[..., start:] = one[..., :count, self.traits[start:]]
            covariance[..., start : start + count, :], covariance[..., start : start + count] = rows, rows.mT
        return covariance
