"""Lines that come several to a plant are alike, so choosing among them gains less and keeps close relatives."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...numerics.arrays import Array, between, columns, identity
from ...numerics.truncation import truncate
from .families import RELATIONS, pairs_among_selected
from .finite import Cuts, both_pass, intensity, single_stage
from .selected import Selection


@dataclass(frozen=True)
class SisterLines:
    """The stages after a multiplying one, each taken as one cut among all the lines made (Eq. 9.9).

    Arrays are (designs, those stages).
    """

    selection: Selection
    first: int
    """The position of the first stage that ranks lines."""

    @classmethod
    def of(cls, selection: Selection) -> "SisterLines | None":
        first = next((at for at, one in enumerate(selection.cohort.stages) if one.lines_each is not None), None)
        return None if first is None else cls(selection, first)

    @cached_property
    def _cuts(self) -> list[int]:
        every = np.arange(self.selection.truncation.shares.shape[1])
        cuts: list[int] = every[self.selection.entry.stage_ends][self.first :].tolist()
        return cuts

    @cached_property
    def _variances(self) -> tuple[Array, Array]:
        """Of the standardised index among all the lines made, and the share of that which lies between plants."""
        selection, plants = self.selection, self._cuts[0]
        ranking, weights = selection.ranking, selection.indexes.weights[..., self.first :]
        indexes, segregated = selection.indexes, selection.cohort.stages[self.first - 1].segregated
        within = indexes.evidence.structure.within_plants(indexes.unshared, indexes.parentage.base, segregated)
        spread = ranking.spread * np.ones(ranking.links.shape[-1])
        apart = np.vecdot(weights.mT, (within @ weights).mT) / spread[:, self._cuts] ** 2
        passed = truncate(
            ranking.correlation[:, :plants, :plants], selection.truncation.shares[:, :plants], nested=False
        )
        links = ranking.correlation[:, self._cuts, :plants]
        total = np.maximum(1 - np.vecdot(links @ passed.shrinkage, links), 1e-12)
        return total, between(1 - apart / total, 0, 1 - 1e-9)

    @cached_property
    def _made(self) -> tuple[Cuts, Array]:
        """The cut among unrelated lines, and the chance that two of the lines are from one plant."""
        stage = self.selection.cohort.stages[self.first]
        assert stage.lines_each is not None
        made = stage.entering[:, None]
        kept = self.selection.kept[:, self.first :] * stage.lines_each[:, None]
        return single_stage(kept, kept / made), (stage.lines_each[:, None] - 1) / np.maximum(made - 1, 1e-9)

    @cached_property
    def _relations(self) -> tuple[Array, Array]:
        """(designs, stages, relations): pairs, and the correlations of their deviations from the mean of the lines."""
        sisters, alike = self._made[1], self._variances[1]
        none, common = 0 * alike, alike * sisters
        correlations = columns([alike - common, none, none, -common]) / (1 - common)[..., None]
        return columns([sisters + none, none, none, 1 - sisters]), correlations

    @property
    def loss(self) -> Array:
        """(designs, stages, values): what those left after each stage lack, against unrelated lines."""
        (unrelated, sisters), (total, alike) = self._made, self._variances
        realised = np.sqrt(1 - alike * sisters) * unrelated.in_families(*self._relations).realised
        lost = np.sqrt(total) * intensity(unrelated.share) * (unrelated.realised - realised)
        by_stage = lost[..., None] * self.selection.ranking.links[..., self._cuts].mT
        return identity(len(self.selection.cohort.stages))[:, self.first :] @ by_stage

    @cached_property
    def _selected_sisters(self) -> Array:
        """(designs,): the chance that two of those finally kept are from one plant."""
        pairs, correlations = self._relations
        return pairs_among_selected(pairs, both_pass(self._made[0].share, correlations), correlations)[:, -1, 0]

    @property
    def coancestry(self) -> Array:
        """(designs,): the chance that two of those finally kept have a gene from one haplotype of one plant."""
        return self._selected_sisters * (1 + self.selection.cohort.stages[self.first - 1].segregated) / 2

    def between_plants(self, same_parents: Array) -> Array:
        """The parents that two different plants share, from those that lines would if each had a plant of its own."""
        selection, pairs = self.selection, self.selection.candidates.pairs
        if pairs is None:
            return same_parents
        kept, sisters, at_random = self._made[0].kept[:, -1], self._selected_sisters, (pairs @ RELATIONS).sum(axis=1)
        plants = kept / (1 + (kept - 1) * sisters)
        shares = between(
            columns([plants / selection.cohort.candidates, selection.truncation.shares[:, -1]]), 0, 1 - 1e-9
        )
        of_plants, of_lines = intensity(shares).T
        shared: Array = at_random + (same_parents - at_random) * (of_plants / np.maximum(of_lines, of_plants)) ** 2
        return shared
