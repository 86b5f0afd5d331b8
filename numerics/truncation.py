"""Selection in stages as truncation of a multivariate normal distribution (Tallis 1961)."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import ndtr, ndtri

from .arrays import Array, Indexes, between, diagonal_matrix, each, identity, outer
from .chain import truncate_chain
from .normal import density, nodes_for, orthant, pair_probability
from .notes import about
from .thresholds import KEEPS_ALL, solve_threshold

_MOST_STAGES_WITHOUT_CHAIN = 5
_SHARP = 0.98


@dataclass(frozen=True)
class Truncation:
    """Those who pass every stage, described on the stages' standardised criteria.

    For anything that has covariances c with the criteria, selection moves the mean by c · `intensities` and takes
    c' `shrinkage` c off the variance (Eq. 4.3 and 4.4). With one
    stage these are the textbook's i and k = i(i - x).
    """

    correlation: Array
    shares: Array
    """(designs, stages): the share of all candidates left after each stage."""
    thresholds: Array
    edges: Array
    """(designs, t, s): how fast the share left after stage t falls as the threshold of stage s rises."""
    corners: Callable[[], Array]
    """(designs, s, t): second derivatives of the final share; a single cycle never needs them."""

    def part(self, rows_of: Callable[[Array], Array]) -> "Truncation":
        """For some of the designs."""
        correlation, shares, thresholds, edges = map(
            rows_of, (self.correlation, self.shares, self.thresholds, self.edges)
        )
        return Truncation(correlation, shares, thresholds, edges, lambda: rows_of(self._corners))

    @cached_property
    def _corners(self) -> Array:
        return self.corners()

    @cached_property
    def intensities(self) -> Array:
        return self.edges[:, -1] / self.shares[:, -1:]

    @cached_property
    def shrinkage(self) -> Array:
        corners = self._corners / each(self.shares[:, -1])
        own = self.thresholds * self.intensities - (self.correlation * corners).sum(axis=-1)
        return outer(self.intensities) - corners - diagonal_matrix(own)


def truncate(
    correlation: Array, shares: Array, *, nested: bool, guess: Array | None = None, nodes: int = 32
) -> Truncation:
    """`nested` says that each criterion is the best index of records that include those of the one before.

    `nodes` is the most that an integral of Eq. 4.6 gets, unless two stages rank almost alike.

    >>> round(truncate(np.ones((1, 1, 1)), np.array([[0.1]]), nested=True).intensities.item(), 4)
    1.755
    """
    count, stages = max(len(correlation), len(shares)), shares.shape[1]
    if stages == 1:
        thresholds = np.maximum(-ndtri(shares), KEEPS_ALL)
        return Truncation(correlation, shares, thresholds, density(thresholds)[..., None], lambda: np.zeros((1, 1, 1)))
    correlation, shares = (
        np.broadcast_to(correlation, (count, stages, stages)),
        np.broadcast_to(shares, (count, stages)),
    )
    shares = _without_slivers(correlation, shares)
    guess = guess if guess is not None and guess.shape == shares.shape else None
    if stages == 2:
        return _two_stages(correlation, shares, guess)
    if nested and stages > _MOST_STAGES_WITHOUT_CHAIN:
        thresholds, edges, corners = _in_blocks(
            lambda rows, _: [part[None] for part in truncate_chain(correlation[rows[0]], shares[rows[0]])],
            [(np.array([row]), nodes) for row in range(count)],
        )
        return Truncation(correlation, shares, thresholds, edges, lambda: corners)
    blocks, sharp = [], (np.abs(np.triu(correlation, 1)) > _SHARP).any(axis=(1, 2))
    for rows, most in ((np.flatnonzero(sharp), nodes_for(stages)), (np.flatnonzero(~sharp), nodes)):
        # Every two more stages nest one more integral, so fewer designs fit in the cache at a time.
        size = max(1, 60_000 // (stages * min(nodes_for(stages), most)) ** ((stages - 1) // 2))
        blocks += [(rows[start : start + size], most) for start in range(0, len(rows), size)]
    thresholds, edges = _in_blocks(
        lambda rows, most: _solve(correlation[rows], shares[rows], None if guess is None else guess[rows], most), blocks
    )
    return Truncation(
        correlation,
        shares,
        thresholds,
        edges,
        lambda: _in_blocks(lambda rows, most: [_corners(correlation[rows], thresholds[rows], most)], blocks)[0],
    )


def _two_stages(correlation: Array, shares: Array, guess: Array | None) -> Truncation:
    """The commonest case has Eq. 4.2 in closed form, which takes a third of the time."""
    link = correlation[:, 0, 1] * (1 - 1e-10)
    spread, thresholds, edges = np.sqrt(1 - link * link), np.empty(shares.shape), np.zeros(correlation.shape)
    first = thresholds[:, 0] = np.maximum(-ndtri(shares[:, 0]), KEEPS_ALL)
    height = edges[:, 0, 0] = density(first)

    def passing(second: Array, rows: Indexes) -> tuple[Array, Array]:
        earlier, alike = first[rows], link[rows]
        return pair_probability(earlier, second, alike), density(second) * ndtr(
            (alike * second - earlier) / spread[rows]
        )

    start = _guess(correlation, shares, thresholds, edges, 1) if guess is None else guess[:, 1]
    second = thresholds[:, 1] = solve_threshold(passing, shares[:, 1], shares[:, 0], start)
    beyond = (link * first - second) / spread
    edges[:, 1, 0], edges[:, 1, 1] = height * ndtr(beyond), density(second) * ndtr((link * second - first) / spread)
    corner = each(height * density(beyond) / spread)
    return Truncation(correlation, shares, thresholds, edges, lambda: corner * (1 - identity(2)))


def _without_slivers(correlation: Array, shares: Array) -> Array:
    """A cut that takes only a sliver more on the same ranking is made by the stage before. The survivors are the same.

    Two thresholds that close would share one edge between them, in a way that rounding decides.
    """
    shares = shares.copy()
    for stage in range(shares.shape[1] - 1, 0, -1):
        sliver = (correlation[:, stage - 1, stage] > 1 - 1e-8) & (shares[:, stage] > shares[:, stage - 1] * (1 - 1e-3))
        shares[sliver, stage - 1] = shares[sliver, stage]
    return shares


def _in_blocks(solve: Callable[[Indexes, int], Sequence[Array]], blocks: list[tuple[Indexes, int]]) -> list[Array]:
    """Each block is some of the designs, and the nodes that their integrals get."""
    solved, order = [], np.argsort(np.concatenate([rows for rows, _ in blocks]))
    for rows, nodes in blocks:
        with about(rows, len(order)):
            solved.append(solve(rows, nodes))
    return [np.concatenate(parts)[order] for parts in zip(*solved, strict=True)]


def _solve(correlation: Array, shares: Array, guess: Array | None, nodes: int) -> tuple[Array, Array]:
    thresholds, edges = np.empty(shares.shape), np.zeros(correlation.shape)
    thresholds[:, 0] = np.maximum(-ndtri(shares[:, 0]), KEEPS_ALL)
    for stage in range(shares.shape[1]):
        if stage:
            start = _guess(correlation, shares, thresholds, edges, stage) if guess is None else guess[:, stage]
            thresholds[:, stage] = _next_threshold(correlation, shares, thresholds[:, :stage], start, nodes)
        edges[:, stage, : stage + 1] = orthant(thresholds[:, : stage + 1], correlation, nodes).edges().T
    return thresholds, edges


def _guess(correlation: Array, shares: Array, thresholds: Array, edges: Array, stage: int) -> Array:
    """As if the survivors were normal on this stage's criterion."""
    links = correlation[:, stage, :stage]
    pull = links * edges[:, stage - 1, :stage] / shares[:, stage - 1 : stage]
    mean = pull.sum(axis=1)
    variance = between(1 + (pull * links * thresholds[:, :stage]).sum(axis=1) - mean**2, 0.1, 1)
    guess: Array = mean - np.sqrt(variance) * ndtri(np.minimum(shares[:, stage] / shares[:, stage - 1], 1))
    return guess


def _next_threshold(correlation: Array, shares: Array, earlier: Array, guess: Array, nodes: int) -> Array:
    stage = earlier.shape[1]

    def passing(threshold: Array, rows: Indexes) -> tuple[Array, Array]:
        passed = orthant(np.column_stack([earlier[rows], threshold]), correlation[rows], nodes)
        return passed.probability(shares[rows, stage - 1]), passed.edge(stage)

    return solve_threshold(passing, shares[:, stage], shares[:, stage - 1], guess)


def _corners(correlation: Array, thresholds: Array, nodes: int) -> Array:
    corners, (ones, others) = np.zeros(correlation.shape), np.triu_indices(thresholds.shape[1], 1)
    corners[:, ones, others] = corners[:, others, ones] = orthant(thresholds, correlation, nodes).corners().T
    return corners
