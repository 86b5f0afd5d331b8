"""The engine: a programme, for a batch of sensible designs, to gain, accuracy and inbreeding."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..core.errors import Problem
from ..numerics.arrays import Array, columns, diagonal
from ..schemes.parameters import ALL_RESULTS, INBREEDING_RESULTS, PROFIT_RESULTS
from ..schemes.plan import NUCLEUS
from ..schemes.programme import Programme
from ..schemes.rules import Rule
from ..schemes.traits import Variances
from .dynamics.generations import Generation, Population
from .dynamics.state import State
from .economics.gene_flow import GeneFlow, Profit
from .inbreeding.rate import rate_per_generation
from .information.inheritance import Inheritance
from .past import with_its_past
from .plans.risk import gain_variance
from .plans.steps import Plan, run_plan
from .plants.pipeline import for_parents, lines_of, with_repeats_pooled
from .plants.varieties import Varieties
from .reproduction import parent_use
from .selection.optimal import unreachable
from .today import traced_back

_MOST_INTENSE = 10
"""In genetic SD: beyond the best of any real population."""


@dataclass(frozen=True)
class Prediction:
    population: Population
    generation: Generation
    """In a plan, the last one."""
    plan: Plan
    """Without steps, unless the scheme is a plan over years."""
    programme: Programme
    """As written. The population's own follows the parents, where those are not the lines finally kept."""

    @property
    def base(self) -> Variances:
        return self.programme.base

    @property
    def heritable(self) -> Inheritance:
        return self.population.heritable

    @cached_property
    def response(self) -> Array:
        """(designs, traits) per generation; in a plan, the mean over its years."""
        years = self.programme.years
        if years:
            return self.merit(years) * self.generation.interval[:, None] / years
        return self.base.realised(self.generation.response)

    @cached_property
    def _flow(self) -> GeneFlow:
        return GeneFlow(self.programme, self.plan.steps)

    def born_merit(self, years: int) -> Array:
        """(designs, traits): of the nucleus cohort born this long after a plan's first (Eq. 8.3)."""
        return self.base.realised(self._flow.merit(NUCLEUS, np.array([float(years)])))

    def merit(self, years: int) -> Array:
        """(designs, traits): the gain of a plan's first years, each cohort's counted as it is selected (Eq. 8.4)."""
        if self.programme.separate_year_classes:
            return self.born_merit(years)
        return self.base.realised(self._yearly_gains @ self._spans(years))

    @cached_property
    def _yearly_gains(self) -> Array:
        return columns([step.yearly_gain[:, : len(self.programme.traits)] for step in self.plan.steps])

    def _spans(self, years: float) -> Array:
        """By cohort, how much of its interval lies within these years."""
        step = self.programme.cohort_interval.item()
        spans: Array = np.clip(years - step * np.arange(len(self.plan.steps)), 0, step)
        return spans

    def inbreeding_after(self, years: int) -> Array:
        spans = self._spans(years)
        inbreeding: Array = -np.expm1(np.log1p(-self.plan.inbreeding) @ spans / self.generation.interval)
        return inbreeding

    @cached_property
    def profit(self) -> Profit | None:
        rate = self.programme.discount_rate
        return None if rate is None else Profit(self.programme, rate, self._flow)

    @cached_property
    def varieties(self) -> Varieties | None:
        lines, programme = lines_of(self.programme), self.programme
        if lines is None:
            return None
        mean = self._last_cohort() if programme.years else np.zeros((1, 1))
        return Varieties(programme, lines, self.population, self.generation, mean)

    def _last_cohort(self) -> Array:
        """(designs, traits): its mean, on the straight line through the steps of gene flow (Eq. 9.2)."""
        step = self.programme.cohort_interval
        born = step * (self.programme.cohorts - 1)
        if self.programme.separate_year_classes:
            return self._flow.merit(NUCLEUS, born)[:, :-1]
        reached = born - (self.generation.interval - step) / 2
        spans = np.clip(reached[:, None] - step * np.arange(self.programme.cohorts), 0, step)
        mean: Array = np.vecdot(self._yearly_gains, spans[:, None])
        return mean

    def _gain_variance(self, spans: Array) -> Array:
        return gain_variance(self.programme, self.plan, self.generation, self.heritable.goal, spans)

    def parent_use(self, path: str) -> dict[str, Array]:
        return parent_use(self.generation, path)

    def in_goal(self, values: Array) -> Array:
        merit: Array = (values * self.heritable.goal[:, : values.shape[-1]]).sum(axis=-1) * self.heritable.goal_scale
        return merit

    def in_units(self, values: Array) -> Array:
        return values[..., : self.base.phenotypic_sd.shape[1]] * self.base.phenotypic_sd

    def rules(self) -> Iterator[Rule]:
        """What only the prediction can show to be impossible."""
        yield from unreachable(self.programme, self.generation.paths)
        if self.population.desired:
            yield from self.population.desired.rules(self.generation.response)
        if self.plan.steps:
            traits = len(self.programme.traits)
            chosen = [age for step in self.plan.steps for ages in step.superiorities.values() for age in ages]
            largest = np.abs(np.broadcast_arrays(*chosen)).max(axis=0)[:, :traits]
            yield Rule(
                ("model", "horizon"),
                ~(largest <= _MOST_INTENSE * np.sqrt(diagonal(self.heritable.base)[:, :traits])).all(axis=1),
                "the model breaks down in this plan, as it predicts more gain than the variance allows. ",
                "Keep more parents, or plan fewer years.",
            )

    def results(self, wanted: Collection[str] = ALL_RESULTS) -> dict[str, Array]:
        """Inbreeding, varieties and profit take a while, and are left out unless they are wanted."""
        gain, interval, years = self.in_goal(self.response), self.generation.interval, self.programme.years
        results = {"gain_per_year": gain / interval, "gain_per_generation": gain, "generation_interval": interval}
        if years:
            results |= {
                "cumulative_gain": gain / interval * years,
                "cumulative_inbreeding": self.inbreeding_after(years),
            }
        if years and "cumulative_gain_sd" in wanted:
            variance = self._gain_variance(self._spans(years))
            results["cumulative_gain_sd"] = np.sqrt(variance) * self.heritable.goal_scale
        if any(name in wanted for name in INBREEDING_RESULTS):
            results["inbreeding_per_generation"] = self._inbreeding
            results["inbreeding_per_year"] = -np.expm1(np.log1p(-self._inbreeding) / interval)
            results["effective_size"] = 1 / (2 * self._inbreeding)
        if "variety_merit" in wanted and self.varieties:
            results["variety_merit"] = self.varieties.merit
        if "chance_to_beat_check" in wanted and self.varieties and self.varieties.lines.check is not None:
            by_drift = (
                self._gain_variance(self._spans(years) * (np.arange(len(self.plan.steps))[::-1] > 0))
                if years
                else np.zeros(1)
            )
            results["chance_to_beat_check"] = self.varieties.chance_to_beat(self.varieties.lines.check, by_drift)
        if self.profit and any(name in wanted for name in PROFIT_RESULTS):
            results |= self.profit.ledger.results()
        return results

    @cached_property
    def _inbreeding(self) -> Array:
        if self.plan.steps:
            mean: Array = self.plan.inbreeding.mean(axis=1)
            return mean
        return rate_per_generation(self.population, self.generation)


def predict(programme: Programme, start: State | None = None) -> Prediction:
    """`start` is a guess at the equilibrium. A design that is refused with one has to be predicted again without."""
    if not programme.paths:
        raise programme.error([Problem((), "'paths' is missing, so nothing is selected. Add it.")])
    programme, measured, today = traced_back(with_repeats_pooled(programme))
    population = Population(with_its_past(programme, measured), for_parents(programme))
    if programme.years:
        plan, generation = run_plan(population, today)
        return Prediction(population, generation, plan, programme)
    return Prediction(population, population.settled(start=start), Plan([], np.zeros(0)), programme)
