"""Best designs along a line: of budgets, or of bounds on a second objective."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from itertools import takewhile
from typing import TYPE_CHECKING, cast

import numpy as np

from ..core.errors import InputError, Problem, quote
from ..core.results import CostResult, Evaluation, Result
from ..optimizer.archive import Progress
from ..optimizer.budget_line import on_budget_line
from ..optimizer.figures import OBJECTIVE, SECOND
from ..optimizer.goals import Goal
from ..optimizer.runs import TRIALS, Run, check_count
from ..optimizer.search import Optimum
from ..optimizer.storage import Storage
from ..optimizer.study import Sampler, Trials
from ..response.economics.costs import named_costs
from ..schemes.costs import cost_items
from ..schemes.limits import objective_rules, read_objective
from ..schemes.loading import SchemeSource, load
from ..schemes.parameters import PLAN_COSTS, underlying
from ..schemes.scheme import Scheme

if TYPE_CHECKING:
    import optuna

MOST_POINTS = 100
_SHARES = (0.5, 0.625, 0.75, 0.875, 1, 1.25, 1.5, 1.75, 2)


@dataclass(frozen=True)
class BudgetPoint(Result):
    budget: float
    objective_value: float | None
    best: Evaluation | None
    """None if no design keeps the limits with this budget."""


@dataclass(frozen=True)
class Frontier(Result):
    name: str
    currency: str
    objective: str
    searched: list[str]
    points: list[BudgetPoint]
    seed: int
    designs_evaluated: int
    varied: str = "budget"
    """What the points' budgets are: 'total_budget' for a plan that has no other."""


def frontier(
    scheme: SchemeSource,
    /,
    budgets: Sequence[float] | None = None,
    *,
    seed: int = 0,
    start: Optimum | None = None,
    progress: Progress | None = None,
) -> Frontier:
    """The best design at each budget; by default from half the scheme's own to twice it.

    `start` is this scheme's optimum, if it is at hand, which saves some of the search.
    """
    return trace_frontier(load(scheme), budgets, seed, start, progress)


def trace_frontier(
    scheme: Scheme,
    budgets: Sequence[float] | None = None,
    seed: int = 0,
    start: Optimum | None = None,
    progress: Progress | None = None,
    *,
    like: Evaluation | None = None,
) -> Frontier:
    """With `like`, any evaluation of the scheme, the points are outlines, which suffice for a table or a plot."""
    key = next(iter(scheme.budgets), "budget")
    if budgets is None:
        own = scheme.designs()(scheme.budgets[key][1]).item() if scheme.budgets else np.nan
        if not own > 0:
            raise scheme.error([Problem(("budget",), "the frontier needs a budget. Add one, or give --budgets.")])
        budgets = [own * share for share in _SHARES]
    check_count("the number of budgets", len(budgets), 1, MOST_POINTS)
    if wrong := [budget for budget in budgets if not 0 <= budget < 1e18]:
        raise InputError(f"budgets: {quote(wrong[0])} is not possible. Give amounts of 0 or more.")
    if key in scheme.limited | scheme.objective.quantity.names | scheme.parameters.keys():
        message = f"the frontier varies the budget, so nothing else may be called or rest on '{key}'. Write 'cost'."
        raise scheme.error([Problem(("limits",), message)])
    budgets = sorted(set(map(float, budgets)))
    run = Run(load(scheme, **{key: budgets[-1]}), seed, progress)
    study, archive = Trials(run), run.archive
    if start is None:
        study.drive(takewhile(lambda step: not step.close, run.search()))
    known = run.space.levels([start.best.parameters])[0] if start else run.best
    scaled = on_budget_line(run.space, np.tile(known, (len(budgets), 1)), **{key: np.array(budgets)})
    archive.add(np.vstack([known, scaled]))
    richest = Goal.of(archive)
    goals = [richest.bounded(run.figures.budgets[0], budget * (1 + 1e-12)) for budget in budgets]
    study.drive(run.solve(goals, recorded=False))
    if richest.best(archive) is None:  # this says which limits clash, or finds a design after all
        study.drive(run.optimum(richest))
        study.drive(run.solve(goals, recorded=False))
    points = []
    for budget, goal in zip(budgets, goals, strict=True):
        if (row := goal.best(archive)) is None:
            points.append(BudgetPoint(budget, None, None))
            continue
        whole = partial(run.evaluation, row, **{key: budget})
        best = cast(Evaluation, _Outline(run, row, like, whole)) if like else whole()
        points.append(BudgetPoint(budget, run.figures.natural(OBJECTIVE, archive.figures[row]), best))
    searched = list(run.space.ranges())
    return Frontier(scheme.name, scheme.currency, scheme.objective.text, searched, points, seed, archive.evaluated, key)


class _Outline:
    """Stands for a design's evaluation. What the search knows is at hand; only the rest costs a call of the engine."""

    def __init__(self, run: Run, row: int, like: Evaluation, whole: Callable[[], Evaluation]) -> None:
        scheme, design = run.scheme, run.space.designs(run.archive.levels[[row]])
        self._whole, self.wording = cache(whole), like.wording
        self.parameters = {name: one.shown(design.parameters[name].item()) for name, one in scheme.parameters.items()}
        self.gain_per_year = run.figures.natural(SECOND, run.archive.figures[row])
        self.costs = [
            CostResult(named.name, item.count.item(), item.price.item(), item.cost.item())
            for named, item in zip(like.costs, cost_items(scheme, design), strict=True)
        ]
        sums = {name: cost.item() for name, cost in named_costs(scheme, design, PLAN_COSTS).items()}
        vars(self).update(dict.fromkeys(PLAN_COSTS) | sums)

    def __getattr__(self, name: str) -> object:
        return getattr(self._whole(), name)


@dataclass(frozen=True)
class TradeOff(Result):
    objective_values: list[float]
    design: Evaluation


@dataclass(frozen=True)
class ParetoFront(Result):
    name: str
    currency: str
    objectives: list[str]
    searched: list[str]
    points: list[TradeOff]
    """From the best design for the second objective to the best for the first."""
    seed: int
    designs_evaluated: int
    trials_resumed: int
    study: "optuna.Study" = field(repr=False, compare=False)


def pareto(
    scheme: SchemeSource,
    /,
    against: str = "inbreeding_per_generation",
    *,
    points: int = 10,
    seed: int = 0,
    storage: Storage | None = None,
    trials: int = TRIALS,
    sampler: Sampler = None,
    progress: Progress | None = None,
) -> ParetoFront:
    """Designs at which the scheme's objective can only improve at the expense of a second, within all the limits."""
    scheme, second = load(scheme), read_objective(against)
    check_count("points", points, 2, MOST_POINTS)
    for rule in objective_rules((), second, scheme.result_names, scheme.parameters):
        raise InputError(f"against: {rule.problem().message}")
    if second.quantity.tree == scheme.objective.quantity.tree:
        raise InputError(f"against: {quote(against)} is the scheme's objective already. Name another result.")
    if any("inbreeding" in name or name == "effective_size" for name in second.quantity.names):
        scheme = _with_rate_searched(scheme)
    run = Run(scheme, seed, progress, second)
    study = Trials(run, storage)
    study.start(trials, sampler)
    archive, first = run.archive, Goal.of(run.archive)
    # Of designs that tie in one objective, the front holds the best in the other.
    weights = np.eye(len(first.scales)) / first.scales
    first = replace(first, weights=weights[OBJECTIVE] + 1e-8 * weights[SECOND])
    ends = [first, replace(first, weights=weights[SECOND] + 1e-8 * weights[OBJECTIVE])]
    for goal in ends:
        study.drive(run.optimum(goal))
    loosest, tightest = archive.figures[[goal.leader(archive) for goal in ends], SECOND].tolist()
    goals = [first.bounded(SECOND, float(bound)) for bound in np.linspace(tightest, loosest, points)]
    study.drive(run.solve(goals))
    front = study.front()
    rows = dict.fromkeys(int(front[goal.ranks(archive)[front].argmin()]) for goal in goals)
    found = [
        TradeOff([run.figures.natural(at, archive.figures[row]) for at in (OBJECTIVE, SECOND)], run.evaluation(row))
        for row in rows
    ]
    return ParetoFront(
        *(scheme.name, scheme.currency, [scheme.objective.text, second.text], list(run.space.ranges()), found),
        *(seed, archive.evaluated, study.resumed, study.study),
    )


def _with_rate_searched(scheme: Scheme) -> Scheme:
    """Optimal contributions at one rate would give a front of one point, so the rate ranges fourfold either way."""
    rate = scheme.contributions.inbreeding_per_generation if scheme.contributions else None
    if rate is None or underlying(rate.names, scheme.parameters):
        return scheme
    today = scheme.designs()(rate).item()
    searched = {"value": today, "min": max(today / 4, 1e-5), "max": min(today * 4, 0.5)}
    settings = {"parameters.rate_aimed_for": searched, "contributions.inbreeding_per_generation": "rate_aimed_for"}
    return load(scheme, **settings)
