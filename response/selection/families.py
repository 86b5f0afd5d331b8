"""Who is related to whom among candidates, and how much more often relatives are selected together.

Family structure is data: (designs, relations), the chance of each relation between two of a cohort's candidates.
"""

import numpy as np

from ...numerics.arrays import Array, between, columns, each, identity, solve_small, total

RELATIONS: Array = np.array([[1.0, 1.0], [1.0, 0.0], [0.0, 1.0], [0.0, 0.0]])
"""Whether two animals share the sire and the dam: full sibs, the two kinds of half sibs, and the rest."""

FAMILIES: Array = np.array([[1.0, 1.0], [0.0, 1.0], [0.0, 0.0], [0.0, 0.0]])
"""Whether each relation lies within one full-sib family, and within one sire's offspring."""

_OVERLAP = 4.0
"""Fitted: how fast families come to overlap as their members differ (Eq. 4.12)."""


class Kinship:
    """What follows from a cohort's `pairs` alone."""

    def __init__(self, pairs: Array) -> None:
        self.pairs, self.same_parents = pairs, pairs @ RELATIONS
        # Between one parent and two there is no whole second family, and it cannot deviate more than the cohort does.
        same = self.same_parents[:, None]
        opposed = np.minimum(same, 1.0 - same + each(np.minimum(pairs[:, 1], pairs[:, 2])))
        self._deviations = np.where(RELATIONS, 1.0 - same, -opposed)

    def about_the_mean(self, levels: Array) -> Array:
        """From what a sire's and a dam's offspring share, to what each relation's deviations from the mean do."""
        shared: Array = self._deviations @ levels.reshape(len(levels), 2, -1)
        return shared.reshape(len(shared), len(RELATIONS), *levels.shape[2:])


def mated_pairs(same_sire: Array, same_dam: Array, same_mating: Array) -> Array:
    """The chance of each relation (Eq. 4.9). Where sires are the more numerous, their families lie within dams'."""
    both = np.maximum(np.minimum(same_sire, same_mating), same_sire + same_dam - 1)
    return columns([both, same_sire - both, same_dam - both, 1 - same_sire - same_dam + both])


def same_parent(parents: Array, offspring: Array) -> Array:
    """The chance that two offspring share a parent, when all parents have equally many (Eq. 4.9)."""
    offspring = np.maximum(offspring, 1.01)  # a lone offspring has no pair: it gets the limit of a hair more
    chance: Array = np.maximum(offspring / parents - 1, 0) / (offspring - 1)
    return chance


def family_sizes(pairs: Array, candidates: Array) -> Array:
    """(designs, 2): the candidates in a candidate's full-sib family, and in its sire's offspring, itself included."""
    return 1 + pairs @ FAMILIES * (candidates[..., None] - 1)


def by_relation(levels: Array) -> Array:
    """From what a sire's and a dam's offspring share (third axis from the end) to what each relation shares."""
    shared = np.zeros((*levels.shape[:-3], len(RELATIONS), *levels.shape[-2:]))
    shared[..., 0, :, :], shared[..., 1:3, :, :] = levels[..., 0, :, :] + levels[..., 1, :, :], levels
    return shared


def together(one: tuple[Array, Array], other: tuple[Array, Array], covariance: Array) -> Array:
    """How many times likelier two animals are both selected than if they were unrelated (Eq. 4.11).

    Each is given by the intensities and shrinkage of its truncation, and `covariance` is that between their criteria.
    """
    (pull, shrinkage), (other_pull, other_shrinkage) = one, other
    echo = covariance @ other_shrinkage @ covariance.mT
    pushed = covariance @ other_pull[..., None]
    excess = pull[..., None] - shrinkage @ pushed
    solved, volume = solve_small(identity(pull.shape[-1]) - shrinkage @ echo, excess)
    exponent = total((pushed * (pull[..., None] + excess) - excess * (echo @ solved))[..., 0])
    ratio: Array = np.exp(between(exponent / 2, -300, 300)) / np.sqrt(np.maximum(volume, 1e-12))
    return ratio


def separation(correlation: Array) -> Array:
    """From 0, where families' ranks mingle, to 1, where each is kept or culled as a whole (Eq. 4.12)."""
    return np.exp(-_OVERLAP * np.sqrt(np.maximum(1 - correlation, 0) / np.maximum(correlation, 1e-4)))


def pairs_among_selected(pairs: Array, ratios: Array, correlations: Array) -> Array:
    """Eq. 4.13. `ratios` are those of `together`, and `correlations` those of the relatives' criteria."""
    chances = pairs * ratios
    every = np.maximum(total(chances), 1e-300)[..., None]
    # A family that ranks well raises the threshold against itself, unless it stands clear of it.
    whole = separation(correlations)
    related = chances / ((1.0 - whole) * every + whole * np.minimum(every, 1.0))
    any_relation = total(related[..., :-1])
    related /= np.maximum(any_relation, 1.0)[..., None]
    related[..., -1] = np.maximum(1.0 - any_relation, 0.0)
    return related
