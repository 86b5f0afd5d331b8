"""Climbs toward many goals side by side. A round is one call of the engine, however many goals there are."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ..numerics.arrays import Array, Indexes
from .archive import Archive
from .goals import INFEASIBLE, Goal, ranked
from .local_models import Modeller, smallest
from .neighbours import BANDS, Effort, Neighbourhoods, Pool

_QUICK, _THOROUGH = Effort(draws=64, kept=18, shakes=0, passes=3), Effort(draws=400, kept=60, shakes=3, passes=7)
_MOST_ROUNDS, _MOST_TRIES = 120, 3
CLOSE = 0.01
_CONTENDERS = 400
_SHORT, _ONWARD = 0.05, 2.0 ** np.arange(6)
"""A move that is so short, in logarithms, is tried again at these multiples."""
_MOST_CENTRES = 48
"""At a time, which bounds the memory."""


@dataclass(frozen=True)
class Round:
    """The designs that a search wants next. It goes on once they are in the archive."""

    probes: Sequence[Array]
    """For the local models and the lesser questions. A trial for each would cost more than the engine does."""
    proposals: Sequence[Array] = ()
    """For the study."""
    drawn: bool = False
    """The proposals are random starts."""
    close: bool = False
    """Every goal is close to its answer."""


Plan = Iterator[Round]


@dataclass(eq=False)
class _Ascent:
    goal: Goal
    worths: Array | None = None
    """The merit that breaching each bound would buy, as last seen."""
    expanded: dict[tuple[float, bool], float] = field(default_factory=dict)
    """By layout and feasibility, the standing of the last design whose neighbours were tried."""
    tries: Counter[int] = field(default_factory=Counter)
    unsettled: set[int] = field(default_factory=set)
    """Centres whose models have learnt something since they were tried."""
    polished: float = np.inf
    close: bool = False
    """The last step from the best design promised little, so its model is good enough for a thorough search."""
    best: int = 0
    former: int | None = None
    """The best design when its neighbours were last tried."""
    rank: float = np.inf
    unit: float = 1
    """The size of the best merit."""
    contenders: Indexes = field(default_factory=lambda: np.arange(0))
    sifted: int = 0
    """Of the archive's first so many rows only the contenders are looked at again."""

    @property
    def least(self) -> float:
        """The least rise that counts."""
        return self.goal.tolerance * self.unit if self.rank < INFEASIBLE else 1e-5 * self.rank

    def centres(self, archive: Archive) -> list[tuple[int, bool]]:
        """The designs to search around next, each with whether to do so thoroughly."""
        goal, count = self.goal, len(archive.levels)
        seen = np.concatenate([self.contenders, np.arange(self.sifted, count)])
        merits, breaches = goal.merits(archive, seen), goal.breaches(archive, seen)
        ranks = ranked(merits, breaches.sum(axis=0))
        if ranks.min() > self.rank + 1e-13 * abs(self.rank):  # a bound was tightened
            self.expanded, self.tries, self.rank = {}, Counter(), np.inf
            self.contenders, self.sifted = seen[:0], 0
            return self.centres(archive)
        self.best, self.rank = int(seen[ranks.argmin()]), ranks.min()
        if not goal.enough < self.rank < np.inf:
            self.contenders, self.sifted = seen[[ranks.argmin()]], count
            return []
        self.unit = unit = abs(archive.figures[self.best]) @ goal.weights + abs(goal.pull).sum()
        standings = ranks
        if self.worths is not None and self.rank < INFEASIBLE:
            # A design just past a limit is a good place to search from, if it is worth more than its breach.
            standings = merits + (1.2 * self.worths) @ breaches + unit * np.square(breaches).sum(axis=0)
        order = smallest(standings, _CONTENDERS)
        if standings is not ranks:
            self.contenders, self.sifted = np.union1d(seen[order], self.best), count
        order = order[np.isfinite(standings[order])]
        leaders = order[np.sort(np.unique(archive.layouts[seen[order]], return_index=True)[1])][: goal.width]
        found = {int(seen[at]): (ranks[at], standings[at]) for at in (ranks.argmin(), *leaders)}
        rows, rising = list(found), []
        for row, (rank, standing) in found.items():
            key = (archive.layouts[row], rank < INFEASIBLE)
            # A layout that creeps up far behind the leader will not catch it.
            rise = self.expanded.get(key, np.inf) - standing
            risen = not self.tries[row] and rise > max(self.least, min(standing - self.rank, unit) / 10)
            if risen or (row in self.unsettled and self.tries[row] < _MOST_TRIES):
                self.expanded[key] = standing
                rising.append(row)
        self.tries.update(rising)
        self.unsettled.clear()
        if not goal.thorough:
            return [(row, False) for row in rising]
        if self.rank < self.polished - self.least and (self.close or not rising):
            self.polished, rising = self.rank, rows
        # Only layouts that are about as good as the best can overtake it by their rounding.
        ready = self.close or rising is rows
        return [(row, ready and found[row][1] < self.rank + CLOSE * unit) for row in rising]


class Climber:
    def __init__(self, archive: Archive, random: np.random.Generator) -> None:
        self.archive, self._random, self._leapt = archive, random, set[float]()

    @cached_property
    def _modeller(self) -> Modeller:
        return Modeller(self.archive)

    def climb(self, goals: Sequence[Goal]) -> Plan:
        """Afterwards each goal's `best` in the archive is its answer."""
        ascents, archive = [_Ascent(goal) for goal in goals], self.archive
        for _ in range(_MOST_ROUNDS):
            steps = [(ascent, *centre) for ascent in ascents for centre in ascent.centres(archive)]
            if not steps:
                break
            with np.errstate(all="ignore"):  # a model may be asked about designs for which a cost is undefined
                wanted = self._round(steps)
            yield replace(wanted, close=all(ascent.close for ascent, _, _ in steps))
        yield Round([], [archive.levels[goal.leader(archive)] for goal in goals if goal.recorded])

    def _round(self, steps: list[tuple[_Ascent, int, bool]]) -> Round:
        archive, modeller = self.archive, self._modeller
        probes = [
            self._leaps(ascent.goal, archive.levels[row], thorough and row == ascent.best)
            for ascent, row, thorough in steps
        ]
        probes += [self._onward(ascent) for ascent, row, _ in steps if ascent.goal.thorough and row == ascent.best]
        proposals = [archive.levels[ascent.best] for ascent, _, _ in steps if ascent.goal.recorded]
        if not archive.space.ordered:
            return Round(probes, proposals)
        centres, positions = np.unique([row for _, row, _ in steps], return_inverse=True)
        leading = [row for ascent, row, _ in steps if ascent.goal.thorough and row == ascent.best]
        models = modeller.fit(centres, np.unique(leading))
        most = max(_MOST_CENTRES // archive.space.draws, 1)
        for thorough in (True, False):
            chosen = [at for at in range(len(steps)) if steps[at][2] == thorough]
            for part in (chosen[start : start + most] for start in range(0, len(chosen), most)):
                goals = [steps[at][0].goal for at in part]
                # Each try that fails keeps the next further from the bounds.
                wariness = [
                    goal.tolerance / 2 * 4.0 ** (steps[at][0].tries[steps[at][1]] - 2)
                    for goal, at in zip(goals, part, strict=True)
                ]
                around = Neighbourhoods(models.take(positions[part]), goals, np.array(wariness), self._random)
                pool = around.search(_THOROUGH if thorough else _QUICK)
                for index, (ascent, row, _) in enumerate(steps[at] for at in part):
                    picks, rise = self._picks(ascent, around, pool, index, thorough)
                    leads, goal = row == ascent.best, ascent.goal
                    if leads:
                        ascent.close = rise < CLOSE * ascent.unit
                        worths = around.worths[index]
                        ascent.worths = worths if ascent.worths is None else np.maximum(worths, ascent.worths / 2)
                    # The survey goes where the next centre is expected, which saves a round.
                    target = picks[0] if rise and ascent.tries[row] == 1 else archive.levels[row]
                    radius = 0.12 if leads and goal.thorough else 0.25 if goal.tolerance < 1e-3 else 0.5
                    survey = modeller.survey(
                        target,
                        radius if ascent.tries[row] == 1 else 0.1,
                        leading=leads and goal.thorough and ascent.close,
                    )
                    if rise or len(survey):
                        ascent.unsettled.add(row)
                    probes += [*picks, survey]
                    proposals += picks[: leads and goal.recorded]
        return Round(probes, proposals)

    def _onward(self, ascent: _Ascent) -> Array:
        """Multiples of the best design's last move, if that was short: a model may creep along a limit."""
        archive, ends = self.archive, [ascent.best if ascent.former is None else ascent.former, ascent.best]
        ascent.former = ascent.best
        if not 0 < np.abs(np.diff(archive.places[ends], axis=0)).max(initial=0) < _SHORT:
            return archive.levels[:0]
        start, end = archive.levels[ends]
        return archive.space.inside(end + _ONWARD[:, None] * (end - start))

    def _leaps(self, goal: Goal, centre: Array, thorough: bool) -> Array:
        """Changes tried without a model: to other options, and once a layout to the ends and the next levels."""
        space = self.archive.space
        free = [axis for axis in range(space.ordered, len(space.names)) if goal.lowest[axis] < goal.highest[axis]]
        changes = [(axis, float(level)) for axis in free for level in range(int(space.top[axis]) + 1)]
        if thorough and (layout := space.layouts(centre).item()) not in self._leapt:
            self._leapt.add(layout)
            for axis in range(space.ordered):
                changes += [(axis, level) for level in (0, centre[axis] - 1, centre[axis] + 1, space.top[axis])]
        leaps = np.tile(centre, (len(changes), 1))
        for leap, (axis, level) in zip(leaps, changes, strict=True):
            leap[axis] = level
        leaps = space.inside(leaps)
        if not thorough:
            return leaps
        # What rests on no genetics, such as the budget, is known to be broken without the engine.
        figures, results = self.archive.figures_of, self.archive.results[self.archive.rows(centre[None])]
        broken = (figures(leaps, results.repeat(len(leaps), axis=0)) > goal.bounds) & ~figures.genetic
        return np.compress(~broken.any(axis=1), leaps, axis=0)

    def _picks(
        self, ascent: _Ascent, around: Neighbourhoods, pool: Pool, index: int, thorough: bool
    ) -> tuple[list[Array], float]:
        """New designs that may beat the best, the most promising first; and the rise that the model expects.

        Each band gives the best few in the centre's own layout, and the best one of each of a few others.
        """
        space, bands, picks = self.archive.space, slice(index * BANDS, (index + 1) * BANDS), []
        models = around.models.take(np.arange(len(pool.ranks))[bands])
        levels, ranks, home = models.whole(pool.levels[bands]), pool.ranks[bands], space.layouts(models.centres)[0]
        distance = np.linalg.norm(models.shifts(pool.levels[bands]), axis=2)
        doubt = (ascent.unit - abs(ascent.goal.pull).sum()) * (2e-4 * distance + 0.01 * distance**3)
        hopeful = (ranks - doubt < ascent.rank - ascent.least) | (ascent.rank >= INFEASIBLE)
        for band, labels in enumerate(space.layouts(levels).tolist()):
            at_home, abroad = (3, 2 + band) if thorough else (1, 1 + band // 2)
            visited: set[float] = set()
            for at in np.flatnonzero(hopeful[band]):
                if labels[at] == home and at_home:
                    at_home -= 1
                elif labels[at] != home and len(visited) < abroad and labels[at] not in visited:
                    visited.add(labels[at])
                else:
                    continue
                if self.archive.rows(levels[band, at, None])[0] < 0:
                    picks.append((ranks[band, at], levels[band, at]))
        picks.sort(key=lambda pick: pick[0])
        rise = ascent.rank - picks[0][0] if picks else 0
        return [design for _, design in picks], rise if rise > ascent.least else 0
