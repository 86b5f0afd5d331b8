"""One truncation point across the ages of a path."""

from itertools import combinations

import numpy as np
from scipy.special import ndtr, ndtri

from ...numerics.arrays import Array, between, largest, total
from ...numerics.fixed_point import UNSETTLED
from ...numerics.normal import density, pair_probability
from ...numerics.notes import refuse
from .finite import Cuts


def _with_a_sliver(spreads: Array) -> Array:
    """An age without information is all or nothing, but for a sliver of spread that lets it fill the last places."""
    sliver: Array = 1e-4 * largest(spreads)[:, None] + 1e-9
    return np.maximum(spreads, sliver)


def shares_across_ages(
    candidates: Array, means: Array, spreads: Array, keep: Array, near: Array | None = None
) -> Array:
    """(designs, ages): the share of each age that is above the one threshold which keeps `keep` (Eq. 4.22).

    `near` are those shares in a nearby generation.
    """
    spreads, count = _with_a_sliver(spreads), total(candidates)
    overall = between(keep / count, 1e-12, 1 - 1e-12)
    alone = means - spreads * ndtri(overall)[:, None]
    low, high, wanted, steepness = -largest(-alone), largest(alone), overall * count, candidates / spreads
    threshold = high
    if near is not None:  # each age's old cut counts by the animals that it had close to it
        distances = ndtri(between(near, 1e-12, 1 - 1e-12))
        weights = steepness * density(distances)
        threshold = between(np.vecdot(weights, means - spreads * distances) / total(weights), low, high)
    for _ in range(200):
        distances = (means - threshold[:, None]) / spreads
        shares: Array = ndtr(distances)
        passing = np.maximum(np.vecdot(candidates, shares), 1e-300)
        miss = np.log(passing / wanted)
        settled = (np.abs(miss) < 1e-11) | (high - low < 1e-15)
        if np.count_nonzero(settled) == len(settled):
            return shares
        too_low = miss > 0.0
        low, high = np.where(too_low, threshold, low), np.where(too_low, high, threshold)
        newton = threshold + miss * passing / np.maximum(np.vecdot(steepness, density(distances)), 1e-300)
        threshold = np.where(settled, threshold, np.where((low < newton) & (newton < high), newton, 0.5 * (low + high)))
    refuse(~settled, UNSETTLED)
    return shares


def realised_across_ages(cuts: Cuts, spreads: Array) -> Array:
    """Each age's share of its intensity that is realised, from its cut and the SD of its index; all (designs, ages).

    The ages share one cut, and each age moves it in proportion to the animals that it has near it.
    """
    spreads, kept = _with_a_sliver(spreads), total(cuts.kept)[:, None]
    weights, noise = cuts.kept / kept, 1.0 - cuts.share

    def mean(by_age: Array) -> Array:
        return total(weights * by_age)[:, None]

    variance = mean(noise)
    pooled = Cuts(
        kept,
        1.0 - variance,
        mean(cuts.hazard / spreads) * spreads,
        mean(cuts.share * cuts.stretch) / (1.0 - variance),
        mean(noise * cuts.design_effect) / variance,
        mean(cuts.narrowing),
    )
    return pooled.realised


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
