"""Selection in stages as truncation of a multivariate normal distribution (Tallis 1961)."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from scipy.special import ndtr, ndtri

from .arrays import Array, Indexes, between, diagonal_matrix, each, for_each, identity, outer
from .chain import truncate_chain
from .normal import Orthant, density, nodes_for, orthant, pair_probability, pairs_of
from .notes import about
from .thresholds import KEEPS_ALL, solve_threshold

_MOST_STAGES_WITHOUT_CHAIN = 5
_SHARP = 0.98
_IN_CACHE = 30_000
_ONE = identity(1)[None]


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
    def intensities_so_far(self) -> Array:
        """(designs, t, s): the same among those left after stage t."""
        return self.edges / self.shares[..., None]

    @cached_property
    def shrinkage(self) -> Array:
        corners = self._corners / each(self.shares[:, -1])
        own = self.thresholds * self.intensities - np.vecdot(self.correlation, corners)
        return outer(self.intensities) - corners - diagonal_matrix(own)

    @cached_property
    def skews(self) -> Array:
        """Turns covariances with the criteria into the cube root of the third cumulant that each cut leaves (Eq. 4.20).

        On each criterion the survivors are taken as one truncated normal.
        """
        left = identity(self.shares.shape[1]) - self.shrinkage @ self.correlation
        spread = np.sqrt(np.maximum(np.vecdot(self.correlation, left.mT), 1e-12))
        distance = (np.vecdot(self.correlation, self.intensities[:, None]) - self.thresholds) / spread
        skews: Array = left * (np.cbrt(np.interp(distance, *_truncated_normals(), right=0)) / spread)[:, None]
        return skews


@cache
def _truncated_normals() -> tuple[Array, Array]:
    """How many of their SD the survivors' mean lies above the threshold, and their skewness."""
    point = np.linspace(6, -6, 1201)
    intensity = density(point) / ndtr(-point)
    excess = intensity - point
    spread = np.sqrt(1 - intensity * excess)
    return excess / spread, intensity * (excess * (intensity + excess) - 1) / spread**3


def truncate(
    correlation: Array, shares: Array, *, nested: bool, near: Truncation | None = None, nodes: int = 32
) -> Truncation:
    """`nested` says that each criterion is the best index of records that include those of the one before.

    `near` is a like truncation, to start from. `nodes` is the most that an integral of Eq. 4.6 gets, unless two stages
    rank almost alike.

    >>> round(truncate(np.ones((1, 1, 1)), np.array([[0.1]]), nested=True).intensities.item(), 4)
    1.755
    """
    count, stages = max(len(correlation), len(shares)), shares.shape[1]
    if stages == 1:
        if near and near.shares.shape == shares.shape and not np.count_nonzero(near.shares != shares):
            return near
        thresholds = np.maximum(-ndtri(shares), KEEPS_ALL)
        return Truncation(_ONE, shares, thresholds, density(thresholds)[..., None], lambda: 0.0 * _ONE)
    correlation, shares = for_each(correlation, count), for_each(shares, count)
    shares = _without_slivers(correlation, shares)
    guess = None
    if near and near.shares.shape[1] == stages:  # its designs may have been repeated more or less often
        guess = (
            near.thresholds
            if len(near.shares) == count
            else near.thresholds[np.arange(count) * len(near.shares) // count]
        )
    if stages == 2:
        return _two_stages(correlation, shares, guess)
    if nested and stages > _MOST_STAGES_WITHOUT_CHAIN:
        thresholds, edges, corners = _in_blocks(
            lambda rows, _: [part[None] for part in truncate_chain(correlation[rows[0]], shares[rows[0]])],
            [(np.array([row]), nodes) for row in range(count)],
        )
        return Truncation(correlation, shares, thresholds, edges, lambda: corners)
    blocks = _blocks(correlation, nodes)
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
        fall = density(second) * ndtr((alike * second - earlier) / spread[rows])
        return pair_probability(np.array([earlier, second]), alike), fall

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
    if not np.count_nonzero(correlation.diagonal(1, 1, 2) > 1 - 1e-8):
        return shares
    shares = shares.copy()
    for stage in range(shares.shape[1] - 1, 0, -1):
        sliver = (correlation[:, stage - 1, stage] > 1 - 1e-8) & (shares[:, stage] > shares[:, stage - 1] * (1 - 1e-3))
        shares[sliver, stage - 1] = shares[sliver, stage]
    return shares


def _blocks(correlation: Array, nodes: int) -> list[tuple[Indexes, int]]:
    """Each block is some of the designs, and the nodes that their integrals get."""
    stages, blocks = correlation.shape[1], []
    kinds = [(np.arange(len(correlation)), nodes)]
    if nodes < nodes_for(stages):
        sharp = (np.abs(correlation - identity(stages)) > _SHARP).any(axis=(1, 2))
        kinds = [(np.flatnonzero(sharp), nodes_for(stages)), (np.flatnonzero(~sharp), nodes)]
    for rows, most in kinds:
        # Every two more stages nest one more integral, so fewer designs fit in the cache at a time.
        size = max(1, _IN_CACHE // (stages * min(nodes_for(stages), most)) ** ((stages - 1) // 2))
        blocks += [(rows[start : start + size], most) for start in range(0, len(rows), size)]
    return blocks


def _in_blocks(solve: Callable[[Indexes, int], Sequence[Array]], blocks: list[tuple[Indexes, int]]) -> Sequence[Array]:
    if len(blocks) == 1:
        return solve(*blocks[0])
    solved, order = [], np.argsort(np.concatenate([rows for rows, _ in blocks]))
    for rows, nodes in blocks:
        with about(rows, len(order)):
            solved.append(solve(rows, nodes))
    return [np.concatenate(parts)[order] for parts in zip(*solved, strict=True)]


def _solve(correlation: Array, shares: Array, guess: Array | None, nodes: int) -> tuple[Array, Array]:
    thresholds, edges = np.empty(shares.shape), np.zeros(correlation.shape)
    first = _two_stages(correlation[:, :2, :2], shares[:, :2], guess)
    thresholds[:, :2], edges[:, :2, :2] = first.thresholds, first.edges
    for stage in range(2, shares.shape[1]):
        start = _guess(correlation, shares, thresholds, edges, stage) if guess is None else guess[:, stage]
        so_far = orthant(thresholds[:, : stage + 1], correlation, nodes)  # a view, so it gets the new threshold too
        thresholds[:, stage] = _last_threshold(so_far, shares[:, stage], shares[:, stage - 1], start)
        edges[:, stage, : stage + 1] = so_far.edges(range(stage + 1)).T
    return thresholds, edges


def _guess(correlation: Array, shares: Array, thresholds: Array, edges: Array, stage: int) -> Array:
    """As if the survivors were normal on this stage's criterion."""
    links = correlation[:, stage, :stage]
    pull = links * edges[:, stage - 1, :stage] / shares[:, stage - 1 : stage]
    mean = pull.sum(axis=1)
    variance = between(1 + (pull * links * thresholds[:, :stage]).sum(axis=1) - mean**2, 0.1, 1)
    guess: Array = mean - np.sqrt(variance) * ndtri(np.minimum(shares[:, stage] / shares[:, stage - 1], 1))
    return guess


def _last_threshold(stages: Orthant, kept: Array, entering: Array, guess: Array) -> Array:
    def passing(threshold: Array, rows: Indexes) -> tuple[Array, Array]:
        passed = Orthant(stages.thresholds.take(rows, axis=1), stages.correlations.take(rows, axis=1), stages.nodes)
        passed.thresholds[-1] = threshold
        return passed.probability(entering[rows]), passed.edges([len(passed.thresholds) - 1])[0]

    return solve_threshold(passing, kept, entering, guess)


def _corners(correlation: Array, thresholds: Array, nodes: int) -> Array:
    corners, (ones, others) = np.zeros(correlation.shape), pairs_of(thresholds.shape[1])
    corners[:, ones, others] = corners[:, others, ones] = orthant(thresholds, correlation, nodes).corners().T
    return corners
