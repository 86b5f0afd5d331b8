"""All that a report says about one scheme: today's design, the best, and how sure the difference is."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TypeVar

from ..core.errors import InputError
from ..core.results import Evaluation
from ..optimizer.search import Optimum, optimize
from ..response.evaluation import evaluate
from ..schemes.loading import held_parameters, load
from ..schemes.scheme import Scheme
from .confidence import Odds, Trial, odds, stress_trials_against_today
from .draws import uncertain_names
from .frontiers import Frontier, trace_frontier
from .profiles import Profile
from .sensitivity import objective_of
from .uncertainty import Uncertainty, uncertainty

Found = TypeVar("Found")

_BUDGET_SHARES = (0.5, 0.625, 0.75, 1, 1.25, 1.5, 2)


@dataclass(frozen=True)
class Appraisal:
    """A part is None where the scheme does not ask for it, and an error where it could not be computed."""

    subject: Profile
    """The design that the report describes in full: the best, if the caller searched, and else today's."""
    today: Evaluation | None
    optimum: Optimum | InputError | None
    held: list[str]
    """Parameters with a range that were set, and so were not searched."""
    frontier: Frontier | InputError | None
    uncertainty: Uncertainty | InputError | None
    seed: int
    lead: float | None = None
    """How much better the best design's objective is than today's."""
    keep_today: bool = False
    """Today's design keeps its limits, and is as good and as cheap as the best, within the optimum's `within`."""
    at_todays_cost: Evaluation | None = None
    """The best design that spends no more than today's, if the best of all spends more."""
    trials: tuple[Trial, ...] = ()
    odds: Odds | None = None


def appraise(scheme: Scheme, optimum: Optimum | None, progress: Callable[[str], None]) -> Appraisal:
    searched = any(parameter.searched for parameter in scheme.parameters.values())
    subject = Profile(_fixed(scheme, optimum), optimum.best) if optimum else Profile(scheme, evaluate(scheme))
    today, seed = (optimum.current, optimum.seed) if optimum else (subject.evaluation, 0)
    progress("Report: the best design")
    found = (optimum or _attempt(lambda: optimize(scheme))) if searched else None

    def counting(task: str) -> Callable[[int], None]:
        return lambda tried: progress(f"Report: {task}, {tried:,} designs")

    curve = draws = None
    if isinstance(found, Optimum) and (budget := found.best.budget or found.best.total_budget):
        budgets = _budgets(budget, today)
        curve = _attempt(lambda: trace_frontier(scheme, budgets, seed, found, counting("frontier"), like=found.best))
    if uncertain_names(scheme):
        draws = _attempt(lambda: uncertainty(scheme, seed=seed, progress=counting("inputs")))
    appraisal = Appraisal(subject, today, found, held_parameters(scheme), curve, draws, seed)
    return _against_today(appraisal, scheme, found, today) if isinstance(found, Optimum) and today else appraisal


def _attempt(work: Callable[[], Found]) -> Found | InputError:
    try:
        return work()
    except InputError as error:
        return error


def _fixed(scheme: Scheme, optimum: Optimum) -> Scheme:
    return load(scheme, **{name: optimum.best.parameters[name] for name in optimum.ranges})


def _budgets(budget: float, today: Evaluation | None) -> list[float]:
    spent = [today.cost] if today and not today.years and 0 < today.cost < budget else []
    return [*(share * budget for share in _BUDGET_SHARES), *spent]


def _against_today(appraisal: Appraisal, scheme: Scheme, optimum: Optimum, today: Evaluation) -> Appraisal:
    best, margin = optimum.best, optimum.within
    lead = scheme.objective.direction * (optimum.objective_value - objective_of(scheme, today))
    points = appraisal.frontier.points if isinstance(appraisal.frontier, Frontier) else []
    design = {name: best.parameters[name] for name in optimum.ranges}
    dearer = best.cost > today.cost * (1 + margin)
    return replace(
        appraisal,
        lead=lead,
        keep_today=today.feasible
        and lead <= margin * abs(optimum.objective_value)
        and (lead < 0 or today.cost <= best.cost * (1 + margin)),
        at_todays_cost=next((point.best for point in points if dearer and point.budget == today.cost), None),
        trials=tuple(stress_trials_against_today(scheme, design)),
        odds=odds(scheme, design, optimum.seed),
    )
