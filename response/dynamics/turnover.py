"""From the values on which parents were selected to those on which their offspring are (theory, 5.3).

Each cohort meets new years, and its genomic values rest on partly new records. The new values are a regression on the
old ones plus something fresh, which selection has not touched.
"""

from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np

from ...numerics.arrays import (
    Array,
    along_axes,
    between,
    diagonal,
    each,
    identity,
    principal_axes,
    solve_covariance,
    symmetric_power,
)
from ...schemes.programme import Path, ReferenceGroup, genotypes_among
from ..information.inheritance import Inheritance
from ..information.reference_ages import at_hand
from ..information.relatives import remembered

_AS_GOOD_AS_KNOWN = 0.01
"""An error below this share of a genomic value's variance is what the corrections for numbers leave (Eq. 5.4)."""


def _nested(old: Array, new: Array, covariance: Array) -> Array:
    """The correlation of two predictions' unit errors if, in each direction, the better one holds the other.

    `old` and `new` are their slopes on values with this covariance.
    """
    spread = old @ covariance @ old.mT
    ratio = solve_covariance(spread + 1e-12 * identity(spread.shape[-1]), old @ covariance @ new.mT).mT
    gains, axes = principal_axes(ratio.mT @ ratio)
    return ratio @ along_axes(1 / np.maximum(gains, 1), axes)


@dataclass(frozen=True)
class Turnover:
    """For the parents that one path supplies. With one entry for all cohorts, arrays have a first axis of length 1."""

    heritable: Inheritance
    path: Path

    def covariance(self, then: Array, cohort: int, remaining: Array) -> Array:
        """`remaining` is the share of the genic variance that is left."""
        if self._regression is None:
            return then
        slopes, fresh = (part[min(cohort, len(part) - 1)] for part in self._regression)
        now: Array = slopes @ then @ slopes.mT + each(remaining) * fresh
        return now

    def direction(self, then: Array, cohort: int) -> Array:
        if self._regression is None:
            return then
        now: Array = (self._regression[0][min(cohort, len(self._regression[0]) - 1)] @ then[..., None])[..., 0]
        return now

    def slopes_back(self, slopes: Array) -> tuple[Array, Array]:
        """A function of the parents' new values, as slopes on their old ones; and the variance of its fresh part."""
        if self._regression is None:
            return slopes, np.zeros(1)
        regression, fresh = (part[-1] for part in self._regression)
        return (slopes[:, None] @ regression)[:, 0], (slopes[:, None] @ fresh @ slopes[..., None])[:, 0, 0]

    def errors(self, then: Array, genetic: Array, cohort: int, remaining: Array) -> Array:
        """Genotyped parents are evaluated again; and what the evaluation no longer holds is unknown again."""
        errors = self.covariance(then, cohort, remaining)
        if self._regression is not None and self._genotyped.any():
            known = next(iter(self.heritable.evaluations.values()))
            spread = np.sqrt(np.abs(diagonal(genetic)[:, known]) + 1e-12)
            links = errors[:, known] / spread[..., None]
            unknown = links[..., known] / spread[:, None]
            steadied = unknown.mT @ unknown + _AS_GOOD_AS_KNOWN**2 * identity(len(known))
            errors = errors - each(self._genotyped) * (links.mT @ solve_covariance(steadied, unknown.mT @ links))
        return errors if self.heritable.programme.blup else genetic + each(self._remembered) * (errors - genetic)

    @cached_property
    def _remembered(self) -> Array:
        return remembered(self.heritable.programme, self.path)

    @cached_property
    def _genotyped(self) -> Array:
        """The share of the parents that are; on a sparse panel, one counts as far as that shows its genomic value."""
        chips = [genotypes_among(one for stage in age.stages for one in stage.sources) for age in self.path.ages]
        seen = [reduce(np.maximum, (self.heritable.shown_by(one.panel) for one in ones), np.zeros(1)) for ones in chips]
        return self.path.among_parents(seen)

    @cached_property
    def _back(self) -> Array:
        return self.path.usual_age / self.heritable.programme.cohort_interval

    @cached_property
    def _born(self) -> Array:
        """(designs, cohorts, cohorts): the weights that give a quantity in the cohort of each cohort's parents."""
        cohorts = np.arange(len(self.heritable.parents))
        position = np.maximum(cohorts - self._back[:, None], 0)
        weights: Array = np.maximum(1 - np.abs(position[..., None] - cohorts), 0)
        return weights

    def _then(self, by_cohort: Array) -> Array:
        """From (cohorts, designs, ...) to the same for the parents."""
        if len(by_cohort) == 1:
            return by_cohort
        table = np.moveaxis(by_cohort, 0, 1)
        mixed = self._born @ table.reshape(*table.shape[:2], -1)
        return np.moveaxis(mixed.reshape(len(mixed), *table.shape[1:]), 1, 0)

    @cached_property
    def _regression(self) -> tuple[Array, Array] | None:
        """(cohorts, designs, values, values) each: the slopes, and the fresh covariance. None if nothing changes."""
        heritable, steady, count = self.heritable, self.heritable.steady, len(self.heritable.programme.traits)
        now = heritable.parents
        if not (heritable.environments.heritable or len(now) > 1 or heritable.mendelian is not now):
            return None
        then, among_steady = self._then((now + heritable.mendelian) / 2), heritable.steady_covariance()
        lasting = solve_covariance(among_steady, heritable.steady_covariance(lasting=True)).mT
        slopes = np.zeros(np.broadcast_shapes(now.shape, then.shape, (1, heritable.programme.count, 1, 1)))
        slopes[..., :steady, :steady] = lasting
        if heritable.evaluations:
            old, new, first = np.s_[-count:], np.s_[steady : steady + count], np.s_[: steady + count]
            on_old, on_new = (
                solve_covariance(among_steady, base[..., :steady, rows]).mT for base, rows in ((then, old), (now, new))
            )
            old_noise = then[..., old, old] - on_old @ then[..., :steady, old]
            new_noise = now[..., new, new] - on_new @ now[..., :steady, new]
            old_scale, new_root = symmetric_power(old_noise, -0.5), symmetric_power(new_noise, 0.5)
            signals = old_scale @ on_old, symmetric_power(new_noise, -0.5) @ on_new @ lasting
            carried = each(self._shared_information()) * new_root @ _nested(*signals, among_steady) @ old_scale
            slopes[..., new, :steady], slopes[..., new, old] = on_new @ lasting - carried @ on_old, carried
            later = np.s_[steady + count :]
            if len(heritable.evaluations) > 1:
                slopes[..., later, :] = (
                    solve_covariance(now[..., first, first], now[..., first, later]).mT @ slopes[..., first, :]
                )
        return slopes, now - slopes @ then @ slopes.mT

    def _shared_information(self) -> Array:
        """(cohorts, designs): the share of the poorer prediction's information that both rest on."""
        assert self.heritable.reference
        now, groups = self.heritable.predictions[0].information, self.heritable.reference.training
        then = self._then(self.heritable.predictions[-1].information)
        shared = sum(self._kept(group) * np.minimum(now[..., at], then[..., at]) for at, group in enumerate(groups))
        correlation: Array = shared / (np.minimum(now.sum(axis=-1), then.sum(axis=-1)) + 1e-100)
        return correlation

    def _kept(self, group: ReferenceGroup) -> Array:
        """The group's records that both have, over those of the one that has fewer."""
        programme = self.heritable.programme
        if group.steady or len(self.heritable.parents) == 1:
            # The papers' predictor is the same in every generation, and so is that from other families.
            return (
                between(1 - self._back / group.cohorts, 0, 1) if group.related and programme.in_families else np.ones(1)
            )
        now = at_hand(group, programme)
        then = self._born @ now
        kept: Array = (
            np.minimum(now, then).sum(axis=-1) / (np.minimum(now.sum(axis=-1), then.sum(axis=-1)) + 1e-100)
        ).T
        return kept
