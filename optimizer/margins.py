"""What comes with an optimum: what holds it back, what more money would buy, and how much room it leaves."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..core.results import Result
from ..numerics.arrays import Array
from .budget_line import cost, dearer_designs
from .climbing import CLOSE, Plan, Round
from .figures import OBJECTIVE, SECOND
from .goals import INFEASIBLE, Goal
from .population_margins import spent_on_each
from .runs import Run
from .space import Space

_NOTICEABLE = 1e-6


@dataclass(frozen=True)
class LimitEffect(Result):
    limit: str
    binds: bool
    objective_without: float | None
    """The best objective if this limit alone is dropped; None for a budget."""
    reoptimized: float | None = None
    """For a budget, what the objective gains if it alone rises by the extra amount."""


@dataclass(frozen=True)
class Marginal(Result):
    """The extra money, spent on one parameter with the others as they are."""

    parameter: str
    value: float
    extra_cost: float
    gain: float
    """Scaled to the extra money, which whole numbers seldom match."""
    beyond_range: bool
    breaks: list[str]


@dataclass(frozen=True)
class NextMoney(Result):
    amount: float
    measure: str
    """The objective, or the gain per year if the objective is about money alone."""
    activities: list[Marginal]
    reoptimized: float | None
    """What the objective gains if the first budget rises by the amount and the whole design follows."""


@dataclass(frozen=True)
class PopulationMargin(Result):
    """The extra money, best spent in one population with the others as they are."""

    gain: float
    extra_cost: float
    gain_per_unit: float
    """Of the money that is spent."""
    changes: dict[str, float | str]


@dataclass(frozen=True)
class SharedMoney(NextMoney):
    populations: dict[str, PopulationMargin]


@dataclass(frozen=True)
class Margins:
    limits: list[LimitEffect]
    near_optimal: dict[str, list[float | str]]
    options: dict[str, dict[str, float | None]]
    next_money: NextMoney


class Surroundings:
    """The further goals around the best design so far."""

    def __init__(self, run: Run, goal: Goal, within: float, amount: float) -> None:
        archive, figures = run.archive, run.figures
        self.best = goal.leader(archive)
        self.merit, at_best = goal.merits(archive)[self.best], archive.figures[self.best]
        self.unit = abs(at_best) @ goal.weights
        self.near = goal.bounded(OBJECTIVE, at_best[OBJECTIVE] + within * abs(at_best[OBJECTIVE]))
        self.options = [levels for levels in run.options() if self.near.pinning(levels).best(archive) is not None]
        self.dropped = {column: replace(goal.bounded(column, np.inf), tolerance=1e-4) for column in figures.limits}
        for column in figures.budgets:  # of a budget it is only asked whether it binds
            self.dropped[column] = replace(self.dropped[column], enough=self.merit - 2 * CLOSE * self.unit)
        more = {column: goal.bounded(column, goal.bounds[column] + amount) for column in figures.budgets}
        self.richer = {column: replace(one, width=3, thorough=True) for column, one in more.items()}
        self.paid = next(iter(run.scheme.budgets.values()), ["cost"])[0]
        self._space, self._start, self._amount = run.space, archive.levels[self.best], amount
        self.each = spent_on_each(run.space, next(iter(more.values())), self._start) if more else {}

    @cached_property
    def dearer(self) -> dict[int, Array]:
        return dearer_designs(self._space, self._start, self._amount, self.paid)


def explore(run: Run, goal: Goal, within: float, amount: float) -> Plan:
    """Find the optimum and its surroundings. They share the rounds in which the optimum is only being polished."""
    archive, polished = run.archive, [-1]

    def optimum() -> Plan:
        yield from run.optimum(goal)
        polished.append(goal.leader(archive))

    # Looking around an optimum is itself a search, and may come upon a better hill.
    while True:
        main = optimum()
        for step in main:
            yield step
            if step.close and goal.best(archive) is not None:
                break
        first = now = Surroundings(run, goal, within, amount)
        goals = [*first.dropped.values(), *first.richer.values(), *_stretches(run.space, first.near, first.options)]
        for step in run.climber.climb(goals):
            beside = next(main, Round([]))
            yield Round([*beside.probes, *step.probes, *now.dearer.values()], beside.proposals)
            if goal.leader(archive) != now.best:
                now = Surroundings(run, goal, within, amount)
                first.near.bounds[:] = now.near.bounds
        yield from main
        merits, last = goal.merits(archive), Surroundings(run, goal, within, amount)
        moved = np.array([first.merit, now.merit, merits[polished[-1]]]) - last.merit
        if (moved <= np.array([CLOSE, 1e-5, 1e-6]) * last.unit).all() and last.options == first.options:
            yield from run.climber.climb(list(last.each.values())) if last.each else ()
            yield Round([], [archive.levels[last.best]])
            return


def margins(run: Run, goal: Goal, within: float, amount: float) -> Margins:
    """What `explore` found."""
    archive, figures, around = run.archive, run.figures, Surroundings(run, goal, within, amount)
    at_best, better = archive.figures[around.best], around.merit - _NOTICEABLE * around.unit
    measure = OBJECTIVE if figures.genetic[OBJECTIVE] else SECOND
    gains = {
        column: float(at_best[OBJECTIVE] - archive.figures[one.leader(archive), OBJECTIVE])
        for column, one in around.richer.items()
        if measure == OBJECTIVE
    }

    def objective(question: Goal) -> float | None:
        row = question.best(archive)
        return None if row is None else figures.natural(OBJECTIVE, archive.figures[row])

    limits = [
        LimitEffect(
            figures.columns[column].text,
            bool(
                free.ranks(archive).min() < better or goal.bounds[column] - at_best[column] < 1e-9 * goal.scales[column]
            ),
            None if column in figures.budgets else objective(free),
            gains.get(column),
        )
        for column, free in around.dropped.items()
    ]
    options = {
        axis.name: {str(label): objective(goal.pinning({at: level})) for level, label in enumerate(labels)}
        for at, axis in enumerate(run.space.axes)
        if (labels := run.scheme.parameters[axis.name].options)
    }
    activities = _marginals(run, around.best, around.dearer, measure, amount, around.paid)
    money = NextMoney(amount, figures.columns[measure].quantity.text, activities, next(iter(gains.values()), None))
    if run.scheme.members:
        each = {name: _spent_on(run, around, one.leader(archive)) for name, one in around.each.items() if gains}
        money = SharedMoney(**money, populations=each)
    return Margins(limits, _extent(run, around.near), options, money)


def _spent_on(run: Run, around: Surroundings, row: int) -> PopulationMargin:
    levels, figures = run.archive.levels[[around.best, row]], run.archive.figures[[around.best, row], OBJECTIVE]
    gain, extra = float(figures[0] - figures[1]), np.diff(cost(run.space, levels, around.paid)).item()
    before, after = map(run.space.parameters, levels)
    changes = {name: value for name, value in after.items() if value != before[name]}
    return PopulationMargin(gain, extra, gain / extra if extra > 0 else 0.0, changes)


def _stretches(space: Space, near: Goal, options: list[dict[int, int]]) -> list[Goal]:
    """Goals that push each parameter down and up as far as the objective stays near its best. They share its bounds."""
    goals = []
    for start in map(near.pinning, options):
        for axis in range(space.ordered):
            for sign, end in ((1, 0), (-1, space.top[axis])):
                enough = sign * np.log(end + space.offset[axis] + sign / 2)
                pull, weights = sign * np.eye(space.ordered)[axis], 1e-6 * near.weights
                goals.append(replace(start, pull=pull, weights=weights, tolerance=4e-3, enough=enough))
    return goals


def _extent(run: Run, near: Goal) -> dict[str, list[float | str]]:
    space = run.space
    levels = run.archive.levels[near.ranks(run.archive) < INFEASIBLE]
    least, most = space.parameters(levels.min(axis=0)), space.parameters(levels.max(axis=0))
    return {
        name: [whole[int(level)] for level in np.unique(levels[:, space.names.index(name)])]
        if run.scheme.parameters[name].options
        else [least[name], most[name]]
        for name, whole in space.ranges().items()
    }


def _marginals(run: Run, best: int, dearer: dict[int, Array], column: int, amount: float, paid: str) -> list[Marginal]:
    archive, figures, space = run.archive, run.figures, run.space
    rows = archive.add(np.array([*dearer.values()]).reshape(len(dearer), len(space.top)))
    limits = [at for at in figures.limits if at not in figures.budgets[:1]]
    costs = cost(space, archive.levels[[best, *rows]], paid)
    marginals = [
        Marginal(
            space.names[axis],
            float(space.values(design)[axis]),
            extra,
            float((archive.figures[best, column] - row[column]) * amount / extra),
            bool(design[axis] > space.top[axis]),
            [figures.columns[at].text for at in limits if row[at] > figures.bounds[at]],
        )
        for (axis, design), row, extra in zip(
            dearer.items(), archive.figures[rows], (costs[1:] - costs[0]).tolist(), strict=True
        )
        if extra > 0 and not np.isnan(row[0])
    ]
    return sorted(marginals, key=lambda one: -one.gain)
