"""The rate of inbreeding under selection.

Trace two genes back from the distant future. While they sit in two animals, those share a parent with some chance, and
the rate follows from that chance. Selection raises it in two ways: sibs tend to be selected together, and the genes are
likelier to have come through good animals, whose sibs are good too.
"""

from dataclasses import dataclass
from functools import cache
from itertools import combinations_with_replacement

import numpy as np
from scipy.special import ndtri

from ...numerics.arrays import (
    Array,
    Indexes,
    between,
    columns,
    each,
    for_each,
    identity,
    product,
    side_by_side,
    total,
    weighted,
)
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
_SATURATION = 1.25
"""Fitted: how much the chance of being selected levels off for families that turn out good later (Eq. 6.8)."""


def rate_per_generation(population: Population, generation: Generation) -> Array:
    """Eq. 6.1; under optimal contributions, the rate that they reach."""
    if managed := next(iter(generation.paths.values())).managed:
        return managed.rate
    flow, programme = Contributions(population, generation), population.programme
    offspring, matings = _offspring(flow), programme.matings
    ratios = _together(flow, offspring)
    same_parent = sum(
        _share_a_parent(flow, one, other, weighted(offspring.shares_of_pairs(one, other), ratios))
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
    """All selections, along the second axis. The log contribution is a last stage, which never truncates."""

    selections: list[Selection]
    matings: list[str]
    shares: Array
    """Of their mating's contribution."""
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
    rivalry: Array
    """(designs, selections, stages): that of each cap per sire."""

    def shares_of_pairs(self, one: str, other: str) -> Array:
        """(designs, pairs of selections): how often two offspring of these matings are from each."""
        first, second = _pairs(len(self.matings))
        times = [
            ((self.matings[a], self.matings[b]) == (one, other)) * (2 if one == other and a != b else 1)
            for a, b in zip(first.tolist(), second.tolist(), strict=True)
        ]
        shares: Array = self.shares.take(first, axis=1) * self.shares.take(second, axis=1) * times
        return shares


@cache
def _pairs(count: int) -> tuple[Indexes, ...]:
    """The earlier and the later of each pair of selections, with each beside itself too."""
    return np.triu_indices(count)


def _offspring(flow: Contributions) -> _Offspring:
    every = [(name, *one) for name in flow.population.programme.matings for one in flow.offspring(name)]
    matings, shares, selections = zip(*every, strict=True)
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
        chosen,
        list(matings),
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
        nested = paths[second.cohort.path].same_candidates_as == first.cohort.path
        if first is second or (nested and paths[second.cohort.path].mating == paths[first.cohort.path].mating):
            return first.thinning[:, -1] * np.ones(len(RELATIONS))
    return np.ones((1, len(RELATIONS)))


def _family_spread(flow: Contributions, one: Contributors) -> Array:
    indexes, on_values = one.selection.indexes, one.on_values[:, None, :, None]
    variance = (
        product(on_values.mT, product(indexes.parentage.genetic, on_values)) / 4 + one.fresh[:, None, None, None] / 4
    )
    if flow.population.blup:
        path, on_errors = flow.generation.paths[one.selection.cohort.path], one.on_errors[:, None, :, None]
        shared = path.when_offspring_are(flow.generation.interval, [age.sibs.shared_errors for age in path.ages])
        variance = variance + product(on_errors.mT, product(shared, 2 * on_values + on_errors))
        if (before := one.selection.sibs.shared_when_ranked) is not shared:  # Eq. 6.8
            news = np.maximum(product(on_values.mT, product(before - shared, on_values)), 0)
            variance = variance - news + news / (1 + _SATURATION * news)
    return np.sqrt(np.maximum(variance[..., 0, 0], 0))


def _along_skew(one: Contributors) -> Array:
    parents, intensities, shrinkage = one.selection.candidates.parents_skew, one.intensities, one.shrinkage
    if parents is None:
        return np.zeros((1, 2, 2))
    loadings = one.selection.skew_loadings
    slope = total(loadings * intensities[:, None]) + total(parents * one.on_values[:, None]) / 2
    return columns([slope, total(product(loadings, shrinkage) * loadings)])


def _share_a_parent(flow: Contributions, one: str, other: str, ratios: Array) -> Array:
    """For two animals through which the genes came: the chance of the same sire, plus the same dam (Eq. 6.6)."""
    population = flow.population
    matings = population.programme.matings
    parents = list(zip(matings[one].parents, matings[other].parents, strict=True))
    if one == other:
        by_path = [share[:, None] * population.pairs[of.selection.cohort.path] for share, of in flow.offspring(one)]
        pairs = sum(by_path, np.zeros(1))
    else:
        same_sire, same_dam = ((first == second) / population.kept[first] for first, second in parents)
        dams = population.programme.paths[parents[1][0]]
        pairs = mated_pairs(same_sire, same_dam, same_dam * dams.parents / dams.litters)
    reused, weighed = columns([_reused(flow, *both) for both in parents]), pairs * ratios
    at_random = pairs @ RELATIONS + reused
    chances = (weighed @ RELATIONS + reused * ratios[:, 1:3]) / total(weighed)[:, None]
    # That is a ratio of expectations. With few parents the best families also raise the bar for themselves.
    excess = np.log(np.maximum(chances / np.maximum(at_random, 1e-30), 1))
    return total(chances / (1.0 + _COMPETITION * at_random * excess * np.maximum(1.0 - chances, 0.0)))


def _together(flow: Contributions, of: _Offspring) -> Array:
    """(designs, pairs of selections, relations): the product of two contributions, over unrelated ones' (Eq. 6.4)."""
    first, second = _pairs(len(of.matings))

    def both(part: Array) -> tuple[Array, Array]:
        return part.take(first, axis=1), part.take(second, axis=1)

    (regressions, other_regressions), (causes, other_causes) = both(of.regressions), both(of.covariances)
    criteria = 0.5 * (regressions.mT @ other_causes + causes.mT @ other_regressions)
    if capped := any(one.entry.caps for one in of.selections):
        rivalry, other_rivalry = both(of.rivalry)
        criteria = with_rivalry(criteria, np.maximum(rivalry[..., None], other_rivalry[..., None, :]))
    (links, other_links), (on_values, other_on_values) = both(of.sib_links), both(of.on_values[:, :, None, None])
    spreads = np.multiply(*both(of.family_spread))
    covariances = for_each(criteria, max(map(len, (criteria, of.shared, links, on_values, spreads))))
    covariances[:, first == second] = of.shared
    covariances[..., -1] += product(other_on_values, links)[..., 0, :]
    covariances[..., -1, :] += product(on_values, other_links)[..., 0, :]
    covariances[..., -1, -1] += spreads
    pulls, shrinkages = both(of.intensities[:, :, None]), both(of.shrinkage[:, :, None])
    normal = together((pulls[0], shrinkages[0]), (pulls[1], shrinkages[1]), by_relation(covariances))
    ratios: Array = normal * np.exp(by_relation(each(_tail(*both(of.along_skew))))[..., 0, 0])
    if capped:
        pairs = zip(first, second, strict=True)
        ratios = ratios * side_by_side([_thinning(flow, of.selections[a], of.selections[b]) for a, b in pairs])
    return ratios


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
