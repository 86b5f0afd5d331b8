"""A plan over years: the same generation as at equilibrium, stepped cohort by cohort."""

from dataclasses import dataclass

import numpy as np

from ...numerics.arrays import Array, each
from ...numerics.series import Series
from ...schemes.programme import Programme, ReferenceGroup
from ..dynamics.generations import Generation, Population
from ..dynamics.state import State, parents_path
from ..information.reference_ages import cohorts_late, own_cohort
from .variance_loss import VarianceLoss


@dataclass(frozen=True)
class Step:
    """What is kept of one cohort's selection."""

    shares: dict[str, Array]
    """By path, (designs, ages)."""
    superiorities: dict[str, list[Array]]
    """By path and age, (designs, values)."""
    yearly_gain: Array
    """(designs, values): its superiority over its parents' age."""
    accuracy: Array
    genetic_variance: Array
    """Of the goal, in the engine's scale."""
    genic_share: Array


@dataclass(frozen=True)
class Plan:
    steps: list[Step]
    inbreeding: Array
    """(designs, cohorts): the rate per generation."""


def run_plan(population: Population, today: State) -> tuple[Plan, Generation]:
    """Every cohort's step, and the last one's selection in full. `today` is the state of the parents before it."""
    heritable, loss, steps = population.heritable, VarianceLoss(population), []
    history, latest, current = _History(population, today or _first_parents(population)), None, population
    for cohort in range(population.programme.cohorts):
        if cohort and _sibs_change(population, cohort):
            current = Population(heritable, population.programme, cohort)
        remaining = loss.remaining(cohort)
        base = each(remaining) * heritable.base_of(cohort)
        state = history.parents(cohort, remaining) | {("mendelian", None): loss.mendelian(cohort, base)}
        latest = current.settled(state | loss.cumulants(), latest)
        loss.record(cohort, latest, base)
        if cohort < population.programme.cohorts - 1:
            history.record(cohort, loss.narrowed(current.inherited(latest)))
        steps.append(_step(population, latest, remaining))
    assert latest is not None
    return Plan(steps, loss.inbreeding()), latest


def _first_parents(population: Population) -> State:
    """They are unselected, but a reference that was kept up before the plan has their sibs."""
    programme = population.programme
    if programme.blup or not (population.blup and any(group.steady for group in programme.relatives)):
        return {}
    return population.errors_passed_on(population.generation({}, None), related=False)


def _step(population: Population, generation: Generation, remaining: Array) -> Step:
    goal, paths = population.heritable.goal[..., None], generation.paths
    accuracies = {
        name: path.mean(
            [population.accuracy(age)[:, population.programme.paths[name].parent_stage] for age in path.ages]
        )
        for name, path in paths.items()
    }
    return Step(
        shares={name: path.shares for name, path in paths.items()},
        superiorities={name: [by_stage[:, -1] for by_stage in path.superiorities] for name, path in paths.items()},
        yearly_gain=generation.yearly_gain,
        accuracy=population.programme.mean(accuracies.__getitem__),
        genetic_variance=(goal.mT @ population.among_candidates(generation) @ goal)[:, 0, 0],
        genic_share=remaining,
    )


def _sibs_change(population: Population, cohort: int) -> bool:
    programme = population.programme
    counts = (one for group in programme.relatives for one in (own_cohort(group, programme), group.added))
    arriving = any(_still_arriving(group, programme, cohort) for group in programme.relatives if not group.steady)
    return arriving or any((count[:, cohort] != count[:, cohort - 1]).any() for count in counts)


def _still_arriving(group: ReferenceGroup, programme: Programme, cohort: int) -> bool:
    """Whether its size has changed among the cohorts that its late records are of."""
    back = int(np.ceil(min(cohorts_late(group, programme).max(), programme.cohorts)))
    added = np.pad(group.added, ((0, 0), (back + 1, 0)))[:, cohort : cohort + back + 2]
    return back > 1 and bool(np.ptp(added, axis=1).any())


class _History:
    """What earlier cohorts hand on, read back at the parents' ages."""

    def __init__(self, population: Population, today: State) -> None:
        self._population, programme = population, population.programme
        self._series = {key: self._new(value) for key, value in (population.unselected() | today).items()}
        self._cohorts_back = {
            name: path.usual_age / programme.cohort_interval for name, path in programme.paths.items()
        }

    def _new(self, before: Array) -> Series:
        return Series(before, self._population.programme.cohorts, self._population.programme.count)

    def record(self, cohort: int, state: State) -> None:
        for key, value in state.items():
            if key not in self._series:
                self._series[key] = self._new(np.zeros_like(value))
            self._series[key][cohort] = value

    def parents(self, cohort: int, remaining: Array) -> State:
        then = {key: series[cohort - self._cohorts_back[parents_path(key)]] for key, series in self._series.items()}
        return self._population.as_parents(then, cohort, remaining)
