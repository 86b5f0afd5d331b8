"""What candidates are ranked on: each stage's index, or a criterion that counts the family's part of it differently."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...numerics.arrays import Array, between, diagonal, each, identity, largest, outer, solve_small, weighted
from ...numerics.notes import note
from ...numerics.truncation import truncate
from ..information.cohorts import Cohort
from ..information.indexes import StageIndexes
from ..information.sib_covariances import SIBS_BOUNDED, SibCovariances
from .families import RELATIONS, Kinship

TIES = 1e-6
"""A variance that orders sibs whose indexes are equal, in that of the index."""


@dataclass(frozen=True)
class Criteria:
    """One standardised criterion a cut: a sire's part, plus a dam's part, plus a part within families.

    Each stage is a cut, and so is each cap.
    """

    correlation: Array
    links: Array
    """(designs, values, cuts): covariances with the candidate's values."""
    shared: Array
    """(designs, 2, cuts, cuts): the covariance of the sire's part, and of the dam's."""
    shared_links: Array
    """(designs, 2, values, cuts): covariances of those parts with the values."""
    on_indexes: Array | None = None
    """(designs, 2, cuts, stages): those parts, as multiples of the indexes'. None if the criteria are the indexes."""
    caps: tuple["CapCut", ...] = ()

    def through_family(self, of_indexes: Array) -> Array:
        """From (designs, 2, ..., stages) of the indexes' family parts to the same of the criteria's."""
        return of_indexes if self.on_indexes is None else of_indexes @ self.on_indexes.mT

    def reweighted(self, cut: int, on_family: Array, noise: Array, *, inserted: bool = False) -> "Criteria":
        """Eq. 4.23: this cut's family parts become (designs, 2, cuts) multiples of all cuts', and it gains noise.

        If `inserted`, that is a further cut, just before this one.
        """
        count = self.correlation.shape[-1]
        own = identity(count)[[*range(cut + inserted), *range(cut, count)]]
        new = identity(len(own))[cut]
        change = own + new[:, None] * (on_family - own[cut])[:, :, None]
        shared, shared_links = change @ self.shared @ change.mT, self.shared_links @ change.mT
        within = own @ (self.correlation - self.shared.sum(axis=1)) @ own.T
        # Sibs' covariances across stages are approximate, and must not leave more than a perfect correlation here.
        most = outer(np.sqrt(np.maximum(diagonal(within), 0)))
        within = np.where(new[:, None] + new, between(within, -most, most), within)
        total = within + shared.sum(axis=1) + noise[:, None, None] * outer(new)
        spread = np.sqrt(np.maximum(diagonal(total), TIES))
        scale, by_cut = outer(spread), spread[:, None, None]
        return Criteria(
            total / scale,
            ((self.links - self.shared_links.sum(axis=1)) @ own.T + shared_links.sum(axis=1)) / spread[:, None],
            shared / scale[:, None],
            shared_links / by_cut,
            (change if self.on_indexes is None else change @ self.on_indexes) / by_cut.mT,
            self.caps,
        )

    def centred(self, kinship: Kinship, genetic: Array) -> "Ranking":
        """Candidates compete within their cohort, so only their deviations from its mean count (Eq. 4.10)."""
        same_parents, unit = kinship.same_parents, identity(self.correlation.shape[-1])
        common, links = weighted(same_parents, self.shared), self.links - weighted(same_parents, self.shared_links)
        # One sire's offspring can seem to share all of a criterion, though it still tells about their values.
        left, needed = 1.0 - diagonal(common), largest((links * links).mT / (np.abs(diagonal(genetic)) + 1e-9)[:, None])
        note(needed > left + 1e-3, SIBS_BOUNDED, ("paths",))
        spread = np.sqrt(np.maximum(left, np.maximum(needed, 1e-9)))
        scale = outer(spread)
        among_relatives = kinship.about_the_mean(self.shared) / scale[:, None]
        # Three parents have no unrelated offspring, and the formula gives that relation a correlation below -1.
        if np.count_nonzero(among_relatives < -1.0):
            among_relatives = among_relatives / each(np.maximum(largest(-diagonal(among_relatives)), 1.0))
        correlation = (
            unit[None]
            if len(unit) == 1
            else np.where(unit, 1.0, between((self.correlation - common) / scale, -1.0, 1.0))
        )
        return Ranking(correlation, links / spread[:, None], among_relatives, spread)

    def entrants(self, shares: Array, cut: int) -> "Entrants":
        """Those who pass the cuts before this one (Eq. 4.24)."""
        unit, family = identity(shares.shape[1])[cut], self.shared.sum(axis=1)
        within = self.correlation - family
        if not cut:
            return Entrants(np.ones(1), np.maximum(within[:, 0, 0], 0), self.shared, unit[None], 0 * unit[None])
        earlier = identity(len(unit))[:cut]
        passed = truncate(self.correlation[:, :cut, :cut], shares[:, :cut], nested=False)
        shrinkage = earlier.T @ passed.shrinkage @ earlier
        taken = solve_small(identity(len(unit)) - shrinkage @ family, shrinkage)[0] @ within[..., cut, None]
        return Entrants(
            shares[:, cut - 1],
            np.maximum(np.vecdot(within[:, cut], unit - taken[..., 0]), 0),
            self.shared - self.shared @ shrinkage[:, None] @ self.shared,
            unit - taken[..., 0],
            passed.intensities @ earlier,
        )


@dataclass(frozen=True)
class CapCut:
    """A cut that stands for being among the best of one's family."""

    position: int
    level: int
    """0 for a full-sib family, 1 for a sire's offspring."""
    most: Array
    size: Array
    """The family's candidates, or as many as earlier caps have let through."""
    full_sibs: Array
    """The chance that two of the family are."""

    @property
    def rivalry(self) -> Array:
        """Under a cap per sire, a good dam takes from her mate's other litters this share of what she gives hers."""
        return self.level * self.full_sibs / np.maximum(1 - self.full_sibs, self.full_sibs + 1e-12)


def with_rivalry(levels: Array, rivalry: Array) -> Array:
    """(..., 2, rows, columns) shared by a sire's and a dam's offspring, once half sibs lose what full sibs gain."""
    moved: Array = np.array([-1.0, 1.0])[:, None, None] * (rivalry * levels[..., 1, :, :])[..., None, :, :]
    return levels + moved


@dataclass(frozen=True)
class Ranking:
    """The criteria as standardised deviations from the cohort's mean."""

    correlation: Array
    links: Array
    among_relatives: Array
    """(designs, relations, cuts, cuts)"""
    spread: Array
    """(designs, cuts): the SD of the deviations, in that of the criteria."""


@dataclass(frozen=True)
class Entrants:
    """The candidates that enter a stage, described on its criterion."""

    share: Array
    within: Array
    """Their variance within full-sib families."""
    shared: Array
    """(designs, 2, cuts, cuts): the covariance of the criteria's family parts among them."""
    family_mean: Array
    """(designs, cuts): the mean of a family's entrants, as multiples of its parts of the criteria."""
    family_size: Array
    """The same, for the logarithm of their number."""

    def variances(self, multiples: Array) -> Array:
        """(designs, 2): of the sire's and the dam's part of such a combination."""
        row = multiples[:, None, None]
        variances: Array = np.maximum((row @ self.shared @ row.mT)[..., 0, 0], 0)
        return variances


@dataclass(frozen=True)
class Candidates:
    """What a selection rule is given: one cohort of a path, at one age."""

    cohort: Cohort
    sibs: SibCovariances
    pairs: Array | None
    """(designs, relations); None where families are left out of account."""
    parents_skew: Array | None
    parents_penalty: Array | None
    """(designs, 2, values): each parent's `PathSelection.penalty`."""

    @property
    def indexes(self) -> StageIndexes:
        return self.sibs.indexes

    @cached_property
    def genetic(self) -> Array:
        """Their covariance about their own mean."""
        indexes = self.indexes
        if self.pairs is None:
            return indexes.genetic
        return indexes.genetic - weighted(self.pairs @ RELATIONS, indexes.parentage.genetic) / 4

    @cached_property
    def criteria(self) -> Criteria:
        """The indexes themselves."""
        return Criteria(self.indexes.correlation, self.indexes.links, self.sibs.covariances, self.sibs.sib_links)
