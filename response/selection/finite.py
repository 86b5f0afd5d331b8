"""What selection loses because the candidates are few, and come in families.

In a finite cohort each stage's cut falls at a random point about the threshold of the infinite one, and to second order
the stage's intensity falls by half the variance of that point (Burrows 1972, for one stage). Each cut is matched with a
single stage that is just as noisy, whose loss follows from exact order statistics.
"""

from dataclasses import dataclass, field, replace
from functools import cache, partial

import numpy as np
from scipy.special import log_ndtr, ndtr, ndtri, owens_t

from ...numerics.arrays import Array, Indexes, between, diagonal, identity, outer, solve_small
from ...numerics.normal import density
from ...numerics.truncation import Truncation
from .families import family_sizes, pairs_among_selected, separation

_NODES, _WEIGHTS = np.polynomial.hermite_e.hermegauss(11)
_POINTS = np.linspace(-7, 7.5, 2901)
_LOG_SHARES = density(_POINTS) / ndtr(-_POINTS), log_ndtr(-_POINTS)
"""Intensities, and the logarithms of the shares that have them."""


def intensity(share: Array) -> Array:
    """The mean of the best share of a standard normal distribution."""
    return density(ndtri(share)) / share


def share_for(wanted: Array) -> Array:
    """The share whose `intensity` this is."""
    point = wanted - 1 / np.maximum(wanted + 0.4, 0.4)
    for _ in range(6):  # Newton's method on the log intensity, which is concave in the threshold
        found = density(point) / ndtr(-point)
        point = point + np.log(wanted / found) / (found - point)
    share: Array = ndtr(-point)
    return share


def finite_intensity(kept: Array, share: Array) -> Array:
    """The expected mean of the best `kept` standard normals among `kept / share`; smooth in both (Eq. 4.15).

    >>> round(finite_intensity(np.array([1.0]), np.array([1 / 20])).item(), 3)
    1.867
    """
    # The mean is E[φ(x(U))] / share for U ~ Beta(kept, discarded). Two powers go into the weight, which leaves
    # a nearly flat integrand.
    count = kept / share
    discarded = count - kept
    middle = (kept + 1.0) / (count + 2.0)
    centre, nodes = -ndtri(middle), _NODES.reshape(-1, *[1] * middle.ndim)
    points = centre + nodes * (np.sqrt(middle * (1.0 - middle) / (count + 3.0)) / density(centre))
    tail, is_high = ndtr(-np.abs(points)), points > 0.0
    in_tail, outside = np.where(is_high, kept, discarded), np.where(is_high, discarded, kept)
    log_weight = in_tail * np.log(tail) + outside * np.log1p(-tail) + 0.5 * (nodes * nodes - points * points)
    weight = _WEIGHTS.reshape(nodes.shape) * np.exp(log_weight - log_weight.max(axis=0))
    flat = (weight * density(points) / (tail * (1.0 - tail))).sum(axis=0) / weight.sum(axis=0)
    intensity: Array = (1.0 - share) * count / (count + 1.0) * flat
    return intensity


_one = partial(np.ones, 1)


@dataclass(frozen=True)
class Cuts:
    """Each cut as a single stage that keeps the same number; (designs, stages) throughout."""

    kept: Array
    share: Array
    """Kept by that single stage: 1 less the variance of the number that pass a fixed threshold, per animal kept."""
    hazard: Array
    """The share of those kept that a unit rise in the threshold would drop."""
    stretch: Array = field(default_factory=_one)
    """Keeping part of a family whose members rank alike gains no more than keeping this many times as many."""
    design_effect: Array = field(default_factory=_one)
    """How many times more the number that pass varies than among unrelated candidates."""
    narrowing: Array = field(default_factory=_one)
    """The entrants' SD, over what it would be if earlier cuts had not drawn them from few families."""

    @property
    def realised(self) -> Array:
        """The share of each cut's intensity that a cohort of this size realises (Eq. 4.18)."""
        infinite = intensity(self.share)
        finite = finite_intensity(self.kept * self.stretch / self.design_effect, self.share * self.stretch)
        # Survivors of a truncation are narrower than normal, so the hazard is the larger but for rounding.
        realised: Array = (
            1 - (1 - self.narrowing * finite / infinite) * (infinite / np.maximum(self.hazard, infinite)) ** 2
        )
        return realised

    def in_families(self, pairs: Array, correlations: Array) -> "Cuts":
        """Eq. 4.17, from (designs, stages, relations) among the entrants: pairs, and the criterion's correlations."""
        entering, kept = self.kept / self.share, self.kept
        sizes, whole = np.minimum(family_sizes(pairs, entering), entering[..., None] / 2), separation(correlations)
        for level in (0, 1):
            kept = kept * np.maximum(sizes[..., level] / kept, 1) ** whole[..., level]
        share = self.share * (kept / self.kept)
        excess = np.vecdot(pairs, both_pass(share, correlations) - 1.0)
        design_effect = np.maximum(1 + (entering - 1) * excess * share / (1 - share), 1)
        return Cuts(self.kept, self.share, self.hazard, kept / self.kept, design_effect)


def single_stage(kept: Array, share: Array) -> Cuts:
    share = between(share, 1e-12, 1 - 1e-9)
    return Cuts(kept, share, intensity(share))


def cuts(truncation: Truncation, kept: Array) -> Cuts:
    """Eq. 4.16: each stage's noise, after the earlier cuts have moved to keep their own counts exactly."""
    shares, heights = truncation.shares, np.maximum(diagonal(truncation.edges), 1e-100)
    if shares.shape[1] == 1:
        return single_stage(kept, shares)
    onward = np.tril(between(truncation.edges / heights[:, None, :], 0, 1), -1)
    surplus = np.linalg.inv(identity(shares.shape[1]) + onward)
    passing = np.minimum(shares[:, :, None], shares[:, None, :]) - outer(shares)
    variance = np.vecdot(surplus @ passing, surplus) / shares
    return Cuts(kept, between(np.maximum(1 - variance, shares), 1e-12, 1 - 1e-9), heights / shares)


def cuts_in_families(truncation: Truncation, kept: Array, pairs: Array, among_relatives: Array) -> Cuts:
    """Eq. 4.17. `pairs` is (designs, cuts, relations), and `among_relatives` the centred criteria's covariances."""
    single, correlations = cuts(truncation, kept), diagonal(among_relatives).mT
    if truncation.shares.shape[1] == 1:
        return single.in_families(pairs, correlations)
    entered = _entered(truncation, single)
    stage, cut = _earlier_cuts(entered.shape[1])
    shares, alike = entered[:, stage, cut], np.minimum(correlations[:, :-1], 1)
    ratios, removed = np.ones((*entered.shape, alike.shape[-1])), np.zeros(entered.shape)
    ratios[:, stage, cut] = both_pass(shares, alike[:, cut])
    removed[:, stage, cut] = (pull := intensity(shares)) * (pull + ndtri(shares))
    acting = np.log(entered)[..., None] * np.abs(alike[:, None]) - 1e-100
    entering = pairs_among_selected(pairs, ratios.prod(axis=2), (acting * alike[:, None]).sum(2) / acting.sum(2))
    # Half the variance of the difference between two entrants, as in Eq. 4.14: by relation, then for unrelated ones.
    apart = truncation.correlation[:, None] - np.concatenate([among_relatives, 0 * among_relatives[:, :1]], axis=1)
    unit, links, removed = (
        identity(entered.shape[-1]),
        apart[..., :-1, None].swapaxes(1, 2),
        removed[:, :, None, :, None],
    )
    taken = solve_small(unit + removed * (apart[:, None, :, :-1, :-1] - unit), removed * links)[0]
    differ = np.maximum(diagonal(apart).mT - (links * taken).sum(axis=(-2, -1)), 0) + 1e-12
    among_entrants = np.vecdot(entering, differ[..., :-1])
    in_families = single.in_families(entering, 1 - differ[..., :-1] / among_entrants[..., None])
    return replace(in_families, narrowing=np.sqrt(among_entrants / differ[..., -1]))


@cache
def _earlier_cuts(count: int) -> tuple[Indexes, ...]:
    return np.tril_indices(count, -1)


def _entered(truncation: Truncation, single: Cuts) -> Array:
    """(designs, cuts, earlier cuts): shares that together leave as many as enter each cut's single stage (Eq. 4.17).

    Each earlier cut has the share of the intensity that it still exerts; the rest goes to those that have lost some.
    """
    total = np.log(np.minimum(truncation.shares / single.share, 1 - 1e-12))[..., None]
    if total.shape[1] == 2:
        return np.exp(total)
    earlier = np.tri(total.shape[1], total.shape[1] - 1, -1)
    pulls = earlier * truncation.edges[..., :-1] / truncation.shares[..., None]
    logs = np.interp(pulls, *_LOG_SHARES)
    lost = np.abs(logs * (1 - pulls / single.hazard[:, None, :-1])) + 1e-100
    logs = logs + (total - logs.sum(axis=-1, keepdims=True)) * lost / lost.sum(axis=-1, keepdims=True)
    return np.exp(between(logs, -np.inf, -1e-12))


def both_pass(share: Array, correlations: Array) -> Array:
    """The exact form of `together` for one stage (Eq. 4.5 with equal thresholds)."""
    share, correlations = share[..., None], between(correlations, -1 + 1e-12, 1)
    both: Array = share - 2 * owens_t(ndtri(share), np.sqrt((1 - correlations) / (1 + correlations)))
    return np.maximum(both, 0) / share**2
