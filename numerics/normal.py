"""Upper-tail probabilities of correlated standard normal variables, for many designs at once."""

import math
from collections.abc import Iterable
from functools import cache
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, owens_t

from .arrays import Array, Indexes, between

_FULL_RULE = 32
_MOST = 1 - 1e-12
_PEAK = 1 / math.sqrt(2 * math.pi)


def density(point: Array) -> Array:
    return np.exp(-0.5 * point * point) * _PEAK


def nodes_for(variables: int) -> int:
    """Every two more variables nest one more integral, so beyond five each integral gets fewer nodes."""
    return _FULL_RULE if variables <= 5 else 16 if variables == 6 else 10


@cache
def _crowded_rule(count: int) -> tuple[Array, Array]:
    """Nodes on 0 to 1, crowded toward 1, where the integrand turns sharply if two stages rank almost alike."""
    nodes, weights = np.polynomial.legendre.leggauss(count)
    distance, power = (nodes + 1) / 2, 4 if count == _FULL_RULE else 2
    return 1 - distance**power, power / 2 * distance ** (power - 1) * weights


@cache
def pairs_of(count: int) -> tuple[Indexes, ...]:
    """The earlier and the later variable of each pair."""
    return np.triu_indices(count, 1)


@cache
def _orders(count: int, leaders: tuple[tuple[int, ...], ...]) -> tuple[Indexes, Indexes]:
    """With each choice of leaders first, in a column of its own: the variables' old places, and the pairs'."""
    orders = np.array([[*first, *(other for other in range(count) if other not in first)] for first in leaders]).T
    (earlier, later), places = pairs_of(count), np.zeros((count, count), np.intp)
    places[earlier, later] = places[later, earlier] = range(len(earlier))
    return orders, places[orders[earlier], orders[later]]


class Orthant(NamedTuple):
    """The event that every variable exceeds its threshold. Designs are on the last axis, where numpy is quickest."""

    thresholds: Array
    """(variables, ...)"""
    correlations: Array
    """(pairs, ...), in the order (0, 1), (0, 2), ..., (1, 2), ..."""
    nodes: int = _FULL_RULE

    def _led_by(self, leaders: Iterable[tuple[int, ...]]) -> "Orthant":
        """A copy for each choice of leaders, on a new second axis. The other variables follow them."""
        variables, pairs = _orders(len(self.thresholds), tuple(leaders))
        return Orthant(self.thresholds.take(variables, axis=0), self.correlations.take(pairs, axis=0), self.nodes)

    def at_threshold(self) -> "Orthant":
        """The same event for the others, given that the first variable lies just on its threshold."""
        others = len(self.thresholds) - 1
        links, among = self.correlations[:others], self.correlations[others:]
        spreads = np.sqrt(np.maximum(1.0 - links * links, 1e-14))
        if others > 1:
            earlier, later = pairs_of(others) if others > 2 else (0, 1)
            among = between(
                (among - links[earlier] * links[later]) / (spreads[earlier] * spreads[later]), -_MOST, _MOST
            )
        return Orthant((self.thresholds[1:] - links * self.thresholds[0]) / spreads, among, self.nodes)

    def edge(self) -> Array:
        """How fast the probability falls as the first threshold rises (Eq. 4.2)."""
        return density(self.thresholds[0]) * self.at_threshold().probability()

    def corner(self) -> Array:
        """The second derivative of the probability to the first two thresholds (Eq. 4.2)."""
        link = self.correlations[0]
        corner: Array = density(self.thresholds[0]) * self.at_threshold().edge() / np.sqrt(1.0 - link * link)
        return corner

    def edges(self, variables: Iterable[int]) -> Array:
        """Of each of these variables, on a new first axis."""
        return self._led_by([(variable,) for variable in variables]).edge()

    def corners(self) -> Array:
        """Of each pair, on a new first axis."""
        return self._led_by(combinations(range(len(self.thresholds)), 2)).corner()

    def probability(self, without_last: Array | None = None) -> Array:
        """`without_last` is the probability for all variables but the last, if the caller knows it."""
        points, last = self.thresholds, len(self.thresholds) - 1
        if last < 1:
            return ndtr(-points[0]) if len(points) else np.ones(1)
        if last == 1:
            return pair_probability(points, self.correlations[0])
        # Eq. 4.6 (Plackett): start with the last variable independent, and integrate as its correlations grow.
        if without_last is None:
            without_last = Orthant(
                points[:-1], self.correlations[pairs_of(last + 1)[1] < last], self.nodes
            ).probability()
        each = self._led_by([(other, last) for other in range(last)])
        growth, weights = _growth(last + 1, self.nodes)
        grown = each.correlations[:, None] * growth.reshape(*growth.shape, *[1] * points.ndim)
        slopes = Orthant(each.thresholds[:, None], grown, self.nodes).corner()
        integrals = (weights @ slopes.reshape(len(weights), -1)).reshape(slopes.shape[1:])
        total: Array = without_last * ndtr(-points[-1]) + (each.correlations[0] * integrals).sum(axis=0)
        return total


@cache
def _growth(count: int, nodes: int) -> tuple[Array, Array]:
    """(pairs, nodes): the share that each correlation has reached, as the second variable's grow; and the weights."""
    (earlier, later), (strengths, weights) = pairs_of(count), _crowded_rule(nodes)
    return np.where(((earlier == 1) | (later == 1))[:, None], strengths, 1.0), weights


def orthant(thresholds: Array, correlation: Array, most_nodes: int = _FULL_RULE) -> Orthant:
    """From (designs, variables) thresholds and a correlation matrix whose leading block is theirs."""
    count = thresholds.shape[1]
    return Orthant(thresholds.T, correlation.T[pairs_of(count)[::-1]] * (1 - 1e-10), min(nodes_for(count), most_nodes))


def pair_probability(points: Array, correlation: Array) -> Array:
    """Eq. 4.5 (Owen), for two thresholds on the first axis. His formula divides by them, so 0 is nudged."""
    points = np.where(points, points, 1e-14)
    wedges = owens_t(points, (points[::-1] / points - correlation) / np.sqrt(1.0 - correlation * correlation))
    # Each tail is taken on its small side, so that a far threshold keeps its relative precision.
    halves = np.copysign(ndtr(-np.abs(points)), points) * 0.5 - wedges
    probability: Array = np.maximum(halves[0] + halves[1] + (np.maximum(points[0], points[1]) < 0.0), 0.0)
    return probability
