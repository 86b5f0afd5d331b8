"""Caps on how many are kept from one family.

A candidate is eligible if it is among the best of its family. That is one more cut, on its deviation from its sibs,
and the stage then keeps the best of the eligible.
"""

from dataclasses import replace

import numpy as np
from scipy.special import ndtri

from ...numerics.arrays import Array, between, columns, each, identity, paired
from ...numerics.normal import Orthant
from ...numerics.notes import note, refuse
from ...numerics.truncation import Truncation, truncate
from .criteria import TIES, Candidates, CapCut, Criteria, with_rivalry
from .families import FAMILIES, family_sizes
from .finite import both_pass, finite_intensity, intensity, single_stage

NODES_WITH_CAPS = 10
"""A cap's cut is itself an approximation, and would slow the integrals of Eq. 4.6 at their full precision."""
_LEAST_FILLED = 0.9
_SHORT = "the caps leave a few places open, as too few families get this far. They go to families that are full."
_TOO_FEW = "the caps leave fewer than this, as too few families get this far. Keep fewer, or raise the cap."


def capped(candidates: Candidates, shares: Array, places: Array) -> tuple[Criteria | None, Array]:
    """The criteria, with a cut for each cap that can bind, and the shares left after each cut. None if none can.

    `places` is what an age competes for with other ages.
    """
    stages = candidates.cohort.stages
    if candidates.pairs is None or all(one.max_per_family is None and one.max_per_sire is None for one in stages):
        return None, shares
    criteria, count = candidates.criteria, candidates.cohort.candidates
    born = family_sizes(candidates.pairs, count)
    full_sibs, sizes = (np.ones(1), (born[:, 0] - 1) / np.maximum(born[:, 1] - 1, 1e-9)), list(born.T)
    for number, stage in enumerate(stages):
        kept = count * shares[:, number + len(criteria.caps)] if candidates.cohort.kept is not None else places
        per_sire = kept if stage.max_per_sire is None else np.minimum(kept, stage.max_per_sire)
        for level, most, outer_limit in ((0, stage.max_per_family, per_sire), (1, stage.max_per_sire, kept)):
            if most is None:
                continue
            most = _relaxed(most, sizes[level], outer_limit)
            cap = CapCut(number + len(criteria.caps), level, most, sizes[level], full_sibs[level])
            if (cap.most < cap.size).any():
                criteria, eligible = _with_cap(criteria, shares, cap, sizes[level] / born[:, level])
                if candidates.cohort.kept is not None:
                    note(count * eligible < kept * 0.99, _SHORT, (*stage.place, "keep"))
                    refuse(count * eligible < kept * _LEAST_FILLED, _TOO_FEW, (*stage.place, "keep"))
                    eligible = np.maximum(eligible, kept / count)
                by_cut = [*shares.T[: cap.position], eligible, *shares.T[cap.position :]]
                shares = np.minimum.accumulate(columns(by_cut), axis=1)
                sizes[level] = cap.most
                sizes[1] = np.minimum(sizes[1], sizes[0] * born[:, 1] / born[:, 0])
    return criteria if criteria.caps else None, shares


def thinning(caps: tuple[CapCut, ...], truncation: Truncation) -> Array:
    """(designs, cuts, relations): the share of the pairs of relatives that each cut leaves (Eq. 4.28)."""
    pulls = truncation.intensities
    left = np.ones((*pulls.shape, len(FAMILIES)))
    for cap in caps:
        all_full = 1 - (cap.size - cap.most) / np.maximum(cap.most * (cap.size - 1), 1e-100)
        binding = pulls[:, cap.position] / (np.vecdot(np.abs(truncation.correlation[:, cap.position]), pulls) + 1e-100)
        share = np.maximum(all_full, 0) ** (binding ** np.maximum(1 - 1 / cap.most, 0))
        left[:, cap.position] = np.where(FAMILIES[:, cap.level], share[:, None], 1)
    return left


def _relaxed(most: Array, size: Array, outer_limit: Array) -> Array:
    """A cap cannot bind at the number that is kept in all. It fades out over the last place before that (Eq. 4.27)."""
    weight = between(outer_limit - most, 0, 1) * (most < size * (1 - 1e-12))
    return size / (1 + weight * (size / most - 1))


def _with_cap(criteria: Criteria, shares: Array, cap: CapCut, let_through: Array) -> tuple[Criteria, Array]:
    """Eq. 4.25: the cut for being among a family's best, and the share of all candidates that is left after it.

    `let_through` is the share of the family that earlier caps left.
    """
    at, full_sibs, other_dams = cap.position, cap.full_sibs, 1 - cap.full_sibs
    within = criteria.correlation - criteria.shared[:, 0] - each(full_sibs) * criteria.shared[:, 1]
    variance, dams = np.maximum(within[:, at, at], 0) + TIES, criteria.shared[:, 1, at, at]
    entering = shares[:, at - 1] if at else np.ones(1)
    entered = between(entering / let_through, 1e-12, 1 - 1e-12)
    share, with_earlier, narrowed = cap.most / cap.size, np.zeros((1, 1)), np.ones(1)
    if at:
        share, with_earlier, narrowed = _among_survivors(cap, criteria, shares, within, entered)
    # With this much noise, the cut's intensity is that of the order statistics within a family.
    cut = single_stage(cap.most * (1 - share + 1e-12) / (1 - share * entered), share)
    if cap.level:
        pairs = columns([full_sibs, other_dams, np.zeros(1), np.zeros(1)])
        cut = cut.in_families(pairs, (FAMILIES[:, 0] - full_sibs[:, None]) * (dams / variance)[:, None])
    noise = variance * narrowed * (1 / np.maximum(cut.realised, 1e-3) ** 2 - 1) + TIES + other_dams * full_sibs * dams
    own = identity(shares.shape[1])[at]
    of_sire = 0 * own - with_earlier
    of_dam = other_dams[:, None] * own + full_sibs[:, None] * of_sire
    criteria = criteria.reweighted(at, paired(of_sire, of_dam), noise, inserted=True)
    rivalry = cap.rivalry[:, None, None] * identity(len(own) + 1)[at]
    shared = with_rivalry(criteria.shared, np.maximum(rivalry, rivalry.mT))
    shared_links = with_rivalry(criteria.shared_links, rivalry)
    return replace(criteria, shared=shared, shared_links=shared_links, caps=(*criteria.caps, cap)), entering * share


def _among_survivors(
    cap: CapCut, criteria: Criteria, shares: Array, within: Array, entered: Array
) -> tuple[Array, Array, Array]:
    """Eq. 4.26, for a cap after earlier cuts, which act as one.

    It gives the share of the survivors that is eligible; how far the family's threshold rises with its parts of the
    earlier criteria, which leave it more survivors; and the share of the variance within families that they keep.
    """
    at = cap.position
    pulls = (
        truncate(criteria.correlation[:, :at, :at], shares[:, :at], nested=False, nodes=NODES_WITH_CAPS).intensities
        + 1e-30
    )
    earlier = pulls @ identity(shares.shape[1])[:at]
    earlier = earlier / np.sqrt(np.vecdot(earlier, np.vecdot(criteria.correlation, earlier[:, None])))[:, None]
    covariances = np.vecdot(within, earlier[:, None])
    before, now = between(np.vecdot(covariances, earlier), TIES, 1), np.maximum(within[:, at, at], TIES)
    # As many are eligible as would be if the cap had been put on the earlier criterion.
    places = np.minimum(cap.most / cap.size, 1 - 1e-12)
    alike = np.sqrt(before) * np.minimum(finite_intensity(cap.most, places) / intensity(places), 1 - 1e-9)
    both = Orthant(-ndtri(columns([entered, places]).T), alike[None])
    share = np.where(cap.most < cap.size, between(both.probability() / entered, 1e-9, 1), 1)
    elasticity = np.maximum(1 - both.at_threshold().probability() / share, 0)
    # Within a survivor's family, the cap is the second of two cuts.
    of_sibs = entered * both_pass(entered, (1 - before)[:, None])[:, 0]
    last = np.minimum(share, 1 - 1e-6)
    correlation = each(between(covariances[:, at] / np.sqrt(before * now), -1, 1)) ** (1 - identity(2))
    first, second = truncate(correlation, columns([of_sibs, of_sibs * last]), nested=False).intensities.T
    second = np.maximum(second, intensity(last))
    rise = elasticity * first / second * np.sqrt(now * before) * (share < 1)
    return share, rise[:, None] * earlier, (intensity(last) / second) ** 2
