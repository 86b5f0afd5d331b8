"""The rate of inbreeding under selection.

Trace two genes back from the distant future. While they sit in two animals, those share a parent with some chance, and
the rate follows from that chance. Selection raises it in two ways: sibs tend to be selected together, and the genes are
likelier to have come through good animals, whose sibs are good too.
"""

from dataclasses import dataclass
from itertools import combinations_with_replacement

import numpy as np
from scipy.special import ndtri

from ...numerics.arrays import Array, between, columns, identity, outer, side_by_side
from ...numerics.notes import note, refuse
from ...numerics.thresholds import KEEPS_ALL
from ..dynamics.generations import Generation, Population
from ..selection.ages import lifetime_reuse
from ..selection.criteria import with_rivalry
from ..selection.families import RELATIONS, by_relation, mated_pairs, together
from ..selection.selected import Selection
from ..selection.skew import USUAL_SKEWNESS
from .contributions import BOUNDED, Contributions, Contributors

_COMPETITION = 2.5
"""Fitted: how much the best families raise the threshold against themselves (Eq. 6.6)."""


def rate_per_generation(population: Population, generation: Generation) -> Array:
    """Eq. 6.1; under optimal contributions, the rate that they reach."""
    if managed := next(iter(generation.paths.values())).managed:
        return managed.rate
    flow, programme = Contributions(population, generation), population.programme
    offspring, matings = {name: _offspring(flow, name) for name in programme.matings}, programme.matings
    same_parent = sum(
        _share_a_parent(flow, offspring[one], offspring[other])
        * (matings[one].share * matings[other].share * (1 if one == other else 2))
        for one, other in combinations_with_replacement(matings, 2)
    )
    if sisters := generation.sisters:  # Eq. 9.9
        same_parent = 4 * sisters.coancestry + (1 - sisters.coancestry) * sisters.between_plants(
            np.asarray(same_parent)
        )
    # The genes pass through one cohort in every few, and can meet only when they are in the same one.
    years = programme.mean(
        lambda name: sum((one.share * one.selection.cohort.age for one in flow.contributors[name]), np.zeros(1))
    )
    rate = same_parent / 8 * (1 + programme.inbred) * generation.interval / years / programme.mixed_cohorts(years)
    # Two genes that have come to one animal without meeting spend a step there. An inbred line has room for one.
    saturated: Array = np.maximum(rate if programme.inbred else rate / (1 + rate), 1e-12)
    refuse(
        saturated >= 1, "the model breaks down here, as all variance is lost at once. Keep more parents.", ("paths",)
    )
    return np.minimum(saturated, 1 - 1e-9)


@dataclass(frozen=True)
class _Offspring:
    """One mating's selections, along the second axis. The log contribution is a last stage, which never truncates."""

    mating: str
    shares: Array
    intensities: Array
    shrinkage: Array
    regressions: Array
    """(designs, selections, 2, causes, stages): this and the next are the sibs' `causes`."""
    covariances: Array
    shared: Array
    """(designs, selections, 2, stages, stages): between sibs of one selection, which is known exactly."""
    sib_links: Array
    """(designs, selections, 2, values, stages)"""
    on_values: Array
    family_spread: Array
    """(designs, selections, 2): the SD of the part of the log contribution that sibs share."""
    along_skew: Array
    """(designs, selections, 2, 2): slope and curvature of the log contribution along each parent's skew."""
    thinning: Array
    """(designs, selections, selections, relations): the share of pairs of relatives that caps leave."""
    rivalry: Array
    """(designs, selections, stages): that of each cap per sire."""


def _offspring(flow: Contributions, mating: str) -> _Offspring:
    shares, selections = zip(*flow.offspring(mating), strict=True)
    chosen = [one.selection for one in selections]
    size = 1 + max(one.with_indexes.shape[1] for one in selections)

    def stacked(parts: list[Array], stage_axes: int = 0) -> Array:
        if not stage_axes:
            return side_by_side(parts)
        shape = (*parts[0].shape[1 : parts[0].ndim - stage_axes], *[size] * stage_axes)
        table = np.zeros((max(map(len, parts)), len(parts), *shape))
        for number, part in enumerate(parts):
            table[:, number][(slice(None), *(slice(length) for length in part.shape[1:]))] = part
        return table

    return _Offspring(
        mating,
        columns(shares),
        stacked([one.intensities for one in selections], 1) + identity(size)[-1],
        stacked([one.shrinkage for one in selections], 2),
        stacked([one.selection.criteria.through_family(one.selection.sibs.causes[0]) for one in selections], 1),
        stacked([one.selection.criteria.through_family(one.selection.sibs.causes[1]) for one in selections], 1),
        stacked([one.criteria.shared for one in chosen], 2),
        stacked([one.selection.criteria.shared_links for one in selections], 1),
        stacked([one.on_values for one in selections]),
        stacked([_family_spread(flow, one) for one in selections]),
        stacked([_along_skew(one) for one in selections]),
        stacked([stacked([_thinning(flow, one, other) for other in chosen]) for one in chosen]),
        stacked([_rivalry(one, size) for one in chosen]),
    )


def _rivalry(selection: Selection, size: int) -> Array:
    return sum(
        (cap.rivalry[:, None] * identity(size)[cap.position] for cap in selection.criteria.caps), np.zeros((1, size))
    )


def _thinning(flow: Contributions, one: Selection, other: Selection) -> Array:
    """Caps bear on two parents that passed them together."""
    paths = flow.population.programme.paths
    for first, second in ((one, other), (other, one)):
        if first is second or paths[second.cohort.path].same_candidates_as == first.cohort.path:
            return first.thinning[:, -1] * np.ones(len(RELATIONS))
    return np.ones((1, len(RELATIONS)))


def _family_spread(flow: Contributions, one: Contributors) -> Array:
    indexes, on_values = one.selection.indexes, one.on_values[:, None, :, None]
    variance = on_values.mT @ indexes.parentage.genetic @ on_values / 4 + one.fresh[:, None, None, None] / 4
    if flow.population.blup:
        path, on_errors = flow.generation.paths[one.selection.cohort.path], one.on_errors[:, None, :, None]
        shared = path.when_offspring_are(flow.generation.interval, [age.sibs.shared_errors for age in path.ages])
        variance = variance + on_errors.mT @ shared @ (2 * on_values + on_errors)
    return np.sqrt(np.maximum(variance[..., 0, 0], 0))


def _along_skew(one: Contributors) -> Array:
    parents, intensities, shrinkage = one.selection.candidates.parents_skew, one.intensities, one.shrinkage
    if parents is None:
        return np.zeros((1, 2, 2))
    loadings = one.selection.skew_loadings
    slope = (loadings * intensities[:, None]).sum(axis=-1) + (parents * one.on_values[:, None]).sum(axis=-1) / 2
    return columns([slope, ((loadings @ shrinkage) * loadings).sum(axis=-1)])


def _share_a_parent(flow: Contributions, one: _Offspring, other: _Offspring) -> Array:
    """For two animals through which the genes came: the chance of the same sire, plus the same dam (Eq. 6.6)."""
    population = flow.population
    matings = population.programme.matings
    parents = list(zip(matings[one.mating].parents, matings[other.mating].parents, strict=True))
    if one is other:
        by_path = [
            share[:, None] * population.sib_pairs(of.selection.cohort.path) for share, of in flow.offspring(one.mating)
        ]
        pairs = sum(by_path, np.zeros(1))
    else:
        same_sire, same_dam = ((first == second) / population.kept[first] for first, second in parents)
        dams = population.programme.paths[parents[1][0]]
        pairs = mated_pairs(same_sire, same_dam, same_dam * dams.parents / dams.litters)
    ratios = _together(one, other)
    reused, total = columns([_reused(flow, *both) for both in parents]), (pairs * ratios).sum(axis=1, keepdims=True)
    at_random = pairs @ RELATIONS + reused
    chances = ((pairs * ratios) @ RELATIONS + reused * ratios[:, 1:3]) / total
    # That is a ratio of expectations. With few parents the best families also raise the bar for themselves.
    excess = np.log(np.maximum(chances / np.maximum(at_random, 1e-30), 1))
    chance: Array = (chances / (1 + _COMPETITION * at_random * excess * np.maximum(1 - chances, 0))).sum(axis=1)
    return chance


def _together(one: _Offspring, other: _Offspring) -> Array:
    """(designs, relations): the product of two candidates' contributions, over that of unrelated ones (Eq. 6.4)."""
    first, second = np.s_[:, :, None], np.s_[:, None, :]
    last = identity(one.intensities.shape[-1])[-1], identity(other.intensities.shape[-1])[-1]
    criteria = (
        one.regressions[first].mT @ other.covariances[second] + one.covariances[first].mT @ other.regressions[second]
    )
    if one.rivalry.any() or other.rivalry.any():
        criteria = with_rivalry(
            criteria, np.maximum(one.rivalry[first][..., None], other.rivalry[second][..., None, :])
        )
    if one is other:
        criteria = np.where(identity(one.shares.shape[1])[..., None, None, None], 2 * one.shared[first], criteria)
    covariances = (
        criteria / 2
        + outer((other.on_values[second][..., None, None, :] @ one.sib_links[first])[..., 0, :], last[1])
        + outer(last[0], (one.on_values[first][..., None, None, :] @ other.sib_links[second])[..., 0, :])
        + (one.family_spread[first] * other.family_spread[second])[..., None, None] * outer(*last)
    )
    normal = together(
        (one.intensities[:, :, None, None], one.shrinkage[:, :, None, None]),
        (other.intensities[:, None, :, None], other.shrinkage[:, None, :, None]),
        by_relation(covariances),
    )
    ratios = normal * np.exp(_tail(one.along_skew[first], other.along_skew[second]) @ RELATIONS.T)
    ratios = ratios * one.thinning if one is other else ratios
    mean: Array = (outer(one.shares, other.shares)[..., None] * ratios).sum(axis=(1, 2))
    return mean


def _tail(one: Array, other: Array) -> Array:
    """What a shared parent's skew adds to the log of that product (Eq. 6.5)."""

    def third(along: Array) -> Array:
        slope, curvature = along[..., 0], along[..., 1]
        return slope * (slope**2 - 3 * curvature) / 6

    both = one + other
    # Curvature moves the parents that count for both nearer the flat of the curve.
    tail = third(both / (1 + USUAL_SKEWNESS ** (-2 / 3) * both[..., 1:] / 2)) - third(one) - third(other)
    note(np.abs(tail) > 2, BOUNDED, ("paths",))
    return between(tail, -2, 2)  # a first-order term means nothing beyond that


def _reused(flow: Contributions, name: str, other_name: str) -> Array:
    """The chance that two offspring share a parent who bred at two ages, or in two roles (Eq. 6.7)."""
    named, kept = flow.population.programme.paths, flow.population.kept
    if name != other_name:
        nested = named[name].same_candidates_as == other_name or named[other_name].same_candidates_as == name
        return nested / np.maximum(kept[name], kept[other_name])
    if len(ages := flow.contributors[name]) == 1:
        return np.zeros(1)
    concentration = columns([age.share for age in ages]) ** 2 / flow.generation.paths[name].shares
    # A parent of both genes counts by the square of its contribution, which favours the best.
    cuts = columns([-ndtri(age.selection.truncation.shares[:, -1]) - 2 * age.with_indexes[:, -1] for age in ages])
    spreads = columns([age.selection.indexes.spread[:, 0] for age in ages])
    alive = columns([age.selection.cohort.candidates for age in ages])
    return (
        lifetime_reuse(
            np.maximum(cuts, KEEPS_ALL), spreads, alive, concentration / concentration.sum(axis=1, keepdims=True)
        )
        / kept[name]
    )
