"""One truncation point across the ages of a path."""

from collections.abc import Callable, Sequence
from itertools import combinations

import numpy as np
from scipy.special import ndtr, ndtri

from ...numerics.arrays import Array, columns
from ...numerics.fixed_point import UNSETTLED
from ...numerics.normal import density, pair_probability
from ...numerics.notes import refuse
from .finite import Cuts


def _with_a_sliver(spreads: Array) -> Array:
    """An age without information is all or nothing, but for a sliver of spread that lets it fill the last places."""
    sliver: Array = 1e-4 * spreads.max(axis=1, keepdims=True) + 1e-9
    return np.maximum(spreads, sliver)


def shares_across_ages(candidates: Array, means: Array, spreads: Array, keep: Array) -> Array:
    """(designs, ages): the share of each age that is above the one threshold which keeps `keep` (Eq. 4.22)."""
    spreads = _with_a_sliver(spreads)
    overall = np.clip(keep / candidates.sum(axis=1), 1e-12, 1 - 1e-12)
    alone = means - spreads * ndtri(overall)[:, None]
    low, high = alone.min(axis=1), alone.max(axis=1)
    wanted, threshold = overall * candidates.sum(axis=1), high
    for _ in range(200):
        distances = (means - threshold[:, None]) / spreads
        shares: Array = ndtr(distances)
        passing = np.maximum((candidates * shares).sum(axis=1), 1e-300)
        miss = np.log(passing / wanted)
        settled = (np.abs(miss) < 1e-11) | (high - low < 1e-15)
        if settled.all():
            break
        low, high = np.where(miss > 0, threshold, low), np.where(miss > 0, high, threshold)
        newton = threshold + miss * passing / np.maximum(
            (candidates * density(distances) / spreads).sum(axis=1), 1e-300
        )
        threshold = np.where(settled, threshold, np.where((low < newton) & (newton < high), newton, (low + high) / 2))
    refuse(~settled, UNSETTLED)
    return shares


def realised_across_ages(ages: Sequence[tuple[Cuts, Array]]) -> list[Array]:
    """Each age's share of its intensity that is realised, from its cut and the SD of its index.

    The ages share one cut, and each age moves it in proportion to the animals that it has near it.
    """
    spreads = _with_a_sliver(columns([spread[:, 0] for _, spread in ages]))
    ages = [(cut, spreads[:, at, None]) for at, (cut, _) in enumerate(ages)]
    kept = sum((cut.kept for cut, _ in ages), np.zeros(1))

    def mean(of_cut: Callable[[Cuts, Array], Array | float]) -> Array:
        return sum((cut.kept * of_cut(cut, spread) for cut, spread in ages), np.zeros(1)) / kept

    variance = mean(lambda cut, _: 1 - cut.share)
    pooled = Cuts(
        kept,
        1 - variance,
        mean(lambda cut, spread: cut.hazard / spread) * spreads,
        mean(lambda cut, _: cut.share * cut.stretch) / (1 - variance),
        mean(lambda cut, _: (1 - cut.share) * cut.design_effect) / variance,
        mean(lambda cut, _: cut.narrowing),
    )
    return np.hsplit(pooled.realised, len(ages))


def lifetime_reuse(thresholds: Array, spreads: Array, alive: Array, shares: Array) -> Array:
    """What parents that breed at two ages add to the squared contributions, relative to those by age (Eq. 6.7).

    All are (designs, ages): the cuts, the indexes' SD, the candidates, and the shares of those squares.
    """
    if shares.shape[1] == 1:
        return np.zeros(1)
    pairs = np.array(list(combinations(range(shares.shape[1]), 2))).T
    cuts, spread, count, share = (one.T[pairs] for one in (thresholds, spreads, alive, shares))
    both = pair_probability(cuts, spread.min(axis=0) / spread.max(axis=0) * (1 - 1e-10))
    twice = np.minimum(both / np.sqrt(ndtr(-cuts).prod(axis=0) + 1e-300), 1)
    total: Array = 2 * (twice * np.sqrt(count.min(axis=0) / count.max(axis=0) * share.prod(axis=0))).sum(axis=0)
    return total
