"""Those who pass every cut: their relatedness, covariance and skew.

A call to numpy costs the same for one design as for dozens. So in a small batch, cohorts with equally many cuts are
selected side by side, as if they were more designs.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import cast

import numpy as np

from ...numerics.arrays import (
    Array,
    Indexes,
    between,
    columns,
    diagonal,
    each,
    end_to_end,
    identity,
    outer,
    product,
    solve_small,
    weighted,
)
from ...numerics.truncation import Truncation, truncate
from .caps import NODES_WITH_CAPS, thinning
from .criteria import Candidates, CapCut, Criteria, Ranking
from .families import RELATIONS, Kinship, by_relation, pairs_among_selected
from .finite import Cuts, cuts, cuts_in_families
from .skew import selected_skew, skew_effects, skew_loadings


@dataclass
class Entry:
    """One cohort's candidates, and how they are to be cut."""

    candidates: Candidates
    adjusted: Criteria | None
    """None if they are ranked on their indexes."""
    shares: Array
    """(designs, cuts): of all the candidates, those left after each."""

    @property
    def criteria(self) -> Criteria:
        return self.adjusted or self.candidates.criteria

    @property
    def caps(self) -> tuple[CapCut, ...]:
        return self.adjusted.caps if self.adjusted else ()

    @property
    def stage_ends(self) -> list[int] | slice:
        """The cuts that are stages, and not caps."""
        caps = [cap.position for cap in self.caps]
        return [cut for cut in range(self.shares.shape[1]) if cut not in caps] if caps else slice(None)

    @property
    def stage_of_cut(self) -> Indexes:
        every = np.arange(self.shares.shape[1])
        return np.searchsorted(every[self.stage_ends], every)

    @property
    def individuals(self) -> Array:
        """(designs, cuts): how many there would be if nobody had been discarded."""
        cohort = self.candidates.cohort
        if cohort.stages[-1].lines_each is None:
            return cohort.candidates[:, None]
        each_gives = columns([stage.per_candidate for stage in cohort.stages])
        return cohort.candidates[:, None] * each_gives[:, self.stage_of_cut]

    @property
    def on_estimates(self) -> Array:
        """(designs, 2, values, cuts): how the criteria move with a parent's values, true and estimated alike."""
        on_estimates = self.candidates.indexes.on_estimates
        return self.adjusted.through_family(on_estimates) if self.adjusted else on_estimates

    @property
    def on_skew(self) -> Array:
        """The same for a parent's skew, from which a ranking by chance gains nothing."""
        informed = self.candidates.indexes.on_informed_estimates
        return self.adjusted.through_family(informed) if self.adjusted else informed

    @property
    def kind(self) -> object:
        """Equal for entries that can be selected side by side."""
        candidates = self.candidates
        if self.caps or candidates.cohort.stages[-1].lines_each is not None:
            return id(self)
        absent = self.adjusted is None, candidates.pairs is None, candidates.parents_skew is None
        return self.shares.shape[1], absent


class Survivors:
    """Of entries of one kind. The first axis of each array runs through one entry's `designs` after another's."""

    def __init__(self, entries: Sequence[Entry], designs: int, near: "Survivors | None", *, nested: bool) -> None:
        """`near` are those of a nearby generation. They may speed the answer, and never change it."""
        self.entries, self.designs, first = entries, designs, entries[0]
        self._unselected = self._of(lambda one: one.candidates.indexes.genetic)
        self._parents_skew = self._if_any([one.candidates.parents_skew for one in entries])
        self._kinship: Kinship | None
        if (
            near
            and near.designs == designs
            and [id(one.candidates.pairs) for one in near.entries] == [id(one.candidates.pairs) for one in entries]
        ):
            self._kinship = near._kinship
        else:
            pairs = self._if_any([one.candidates.pairs for one in entries])
            self._kinship = None if pairs is None else Kinship(pairs)
        if self._kinship is None:
            correlation = self._of(lambda one: one.candidates.indexes.correlation)
            links = self._of(lambda one: one.candidates.indexes.links)
            self.ranking = Ranking(correlation, links, np.zeros((1, 1, 1, 1)), np.ones((1, 1)))
        else:
            self.ranking = self._criteria.centred(self._kinship, self._unselected)
        self.truncation: Truncation = truncate(
            self.ranking.correlation,
            self._of(lambda one: one.shares),
            nested=nested and not first.adjusted,
            near=near.truncation if near else None,
            nodes=NODES_WITH_CAPS if first.caps else 32,
        )

    def _of(self, part: Callable[[Entry], Array]) -> Array:
        return end_to_end(list(map(part, self.entries)), self.designs)

    def _if_any(self, parts: list[Array | None]) -> Array | None:
        return None if parts[0] is None else end_to_end(cast("list[Array]", parts), self.designs)

    @cached_property
    def _criteria(self) -> Criteria:
        every = [one.criteria for one in self.entries]
        if len(every) == 1:
            return every[0]
        parts = zip(*[(one.correlation, one.links, one.shared, one.shared_links) for one in every], strict=True)
        correlation, links, shared, shared_links = (end_to_end(part, self.designs) for part in parts)
        return Criteria(correlation, links, shared, shared_links)

    @cached_property
    def thinning(self) -> Array:
        """(designs, cuts, relations): the share of the pairs of relatives that the caps up to each cut leave."""
        caps = self.entries[0].caps
        return thinning(caps, self.truncation).cumprod(axis=1) if caps else np.ones((1, 1, 1))

    @cached_property
    def cuts(self) -> Cuts:
        kept = self._of(lambda one: one.individuals) * self.truncation.shares
        if self._kinship is None:
            return cuts(self.truncation, kept)
        pairs = self._kinship.pairs[:, None] * self.thinning
        return cuts_in_families(self.truncation, kept, pairs, self.ranking.among_relatives)

    @cached_property
    def realised(self) -> Array:
        return self.cuts.realised

    @cached_property
    def _alike(self) -> Array:
        """(designs, relations): relatives' correlation on the combination of criteria that selection acts along."""
        among_relatives = self.ranking.among_relatives
        if among_relatives.shape[-1] == 1:
            return among_relatives[..., 0, 0]
        squares = outer(self.truncation.intensities)
        along = among_relatives.reshape(*among_relatives.shape[:2], -1) @ squares.reshape(len(squares), -1, 1)
        alike: Array = along[..., 0] / ((squares * self.ranking.correlation).sum(axis=(1, 2))[:, None] + 1e-60)
        return alike

    @cached_property
    def _as_pairs(self) -> tuple[Array, Array, Array]:
        """By relation, for two that are both selected (Eq. 4.11 and 4.14).

        It gives the intensities of each, the shrinkage of their difference, and how many times likelier that is.
        """
        pull, shrinkage = self.truncation.intensities[:, None, :, None], self.truncation.shrinkage[:, None]
        among_relatives, unit = self.ranking.among_relatives, identity(shrinkage.shape[-1])
        taken = product(shrinkage, among_relatives)
        (pulls, of_sum), (apart, of_difference) = solve_small(unit + taken, pull), solve_small(unit - taken, shrinkage)
        exponent = product(pull.mT, product(among_relatives, pulls))[..., 0, 0]
        return pulls, apart, np.exp(between(exponent, -300, 300)) / np.sqrt(np.maximum(of_sum * of_difference, 1e-12))

    @cached_property
    def pairs(self) -> Array:
        """(designs, relations): the chance of each relation between two of the selected."""
        if self._kinship is None:
            return identity(len(RELATIONS))[-1:]
        return pairs_among_selected(self._kinship.pairs, self.thinning[:, -1] * self._as_pairs[2], self._alike)

    @cached_property
    def same_parents(self) -> Array:
        """(designs, 2): the chance that two of the selected have one sire, and one dam."""
        return self.pairs @ RELATIONS

    @cached_property
    def lost_to_sibs(self) -> Array:
        """(designs, values): good sibs take a candidate's place, yet show merit that its index misses (Eq. 4.19)."""
        if self._kinship is None:
            return np.zeros((1, 1))
        ranking = self.ranking
        with_sibs = self._kinship.about_the_mean(self._criteria.shared_links) / ranking.spread[:, None, None]
        missed = with_sibs - ranking.links[:, None] * diagonal(ranking.among_relatives)[:, :, None]
        pull, as_pair = self.truncation.intensities[:, None, :, None], self._as_pairs[0]
        means = product(ranking.correlation[:, None], pull).mT
        at_cut = (product(means, as_pair) / (product(means, pull) + 1e-60))[..., 0, 0]
        return weighted(self.pairs * at_cut, product(missed, as_pair)[..., 0])

    @cached_property
    def genetic(self) -> Array:
        """The covariance among the selected: half the expected square of the difference of two (Eq. 4.14)."""
        if self._kinship is None:
            return self._unselected - self.shrinkage
        criteria, ranking = self._criteria, self.ranking
        apart = (criteria.links[:, None] - by_relation(criteria.shared_links)) / ranking.spread[:, None, None]
        # The relations go side by side, so that one product sums over them.
        left, right = (
            part.swapaxes(1, 2).reshape(len(part), apart.shape[2], -1)
            for part in (product(apart, self._as_pairs[1]) * each(self.pairs), apart)
        )
        shared = weighted(self.same_parents, self._of(lambda one: one.candidates.indexes.parentage.genetic)) / 4
        covariance: Array = self._unselected - shared - left @ right.mT
        return covariance + self.skew_effects[1]

    @cached_property
    def shrinkage(self) -> Array:
        """What truncation takes from the covariance (Eq. 4.4)."""
        links = self.ranking.links
        return product(product(links, self.truncation.shrinkage), links.mT)

    @cached_property
    def skew(self) -> Array:
        """Of the selected, among themselves; sibs whose criteria are alike show less of it."""
        alike = np.vecdot(self.same_parents, self._criteria.shared[..., -1, -1])[:, None]
        goal = self.entries[0].candidates.indexes.goal
        goal = end_to_end([goal] * len(self.entries), self.designs)
        skew: Array = selected_skew(self._criteria.links, goal, self.truncation) * (1 - alike)
        return skew

    @cached_property
    def skew_loadings(self) -> Array:
        assert self._parents_skew is not None
        return skew_loadings(self._parents_skew, self._of(lambda one: one.on_skew))

    @cached_property
    def skew_effects(self) -> tuple[Array, Array]:
        if self._parents_skew is None:
            return np.zeros((1, 1)), np.zeros((1, 1, 1))
        return skew_effects(self._criteria.links, self.truncation, self._parents_skew, self.skew_loadings)
