"""Fixed designs under other values of the uncertain inputs: one input at a time, and where two designs tie."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from ..core.results import Evaluation, Result
from ..numerics.arrays import Array, Mask
from ..response.sweeps import evaluate_batch, feasible
from ..schemes.designs import Designs
from ..schemes.scheme import Scheme
from .draws import quantiles, uncertain_names

INTERVAL = 0.9
_GRID = 33

Design = Mapping[str, float | str]


@dataclass(frozen=True)
class Swing(Result):
    input: str
    input_values: list[float]
    """The ends of its 90% interval, or as near to them as makes sense."""
    objective_values: list[float]
    costs: list[float]


@dataclass(frozen=True)
class BreakEven(Result):
    input: str
    value: float
    better_below: str
    better_above: str


def design_of(scheme: Scheme, design: Design, inputs: Mapping[str, Array]) -> Designs:
    """The design at each value of the inputs."""
    fixed = {name: scheme.parameters[name].read(value).evaluate({}) for name, value in design.items()}
    return scheme.designs({**fixed, **inputs}, max(map(len, inputs.values()), default=1))


def outcomes(scheme: Scheme, design: Design, inputs: Mapping[str, Array]) -> tuple[Array, Array, Mask]:
    """A design's objective and cost at each value of the inputs, and whether it keeps the budget and the limits."""
    designs = design_of(scheme, design, inputs)
    names = sorted({"cost", *scheme.limited, *scheme.objective.quantity.names})
    results = evaluate_batch(scheme, designs, names).results
    within = feasible(scheme, designs, results)
    objective = scheme.objective.quantity.evaluate(results)
    return np.where(np.isfinite(objective), objective, np.nan), results["cost"], within


def objective_of(scheme: Scheme, today: Evaluation) -> float:
    """The objective for today's design. The engine is only asked for a result that its evaluation lacks."""
    known = {name: today.parameters.get(name, today.get(name)) for name in scheme.objective.quantity.names}
    if not all(isinstance(value, int | float) for value in known.values()):
        return float(outcomes(scheme, {}, {})[0].item())
    objective = scheme.objective.quantity.evaluate({name: np.array([one], dtype=float) for name, one in known.items()})
    return float(np.where(np.isfinite(objective), objective, np.nan).item())


def tornado(scheme: Scheme, design: Design) -> list[Swing]:
    swings = []
    for name in uncertain_names(scheme):
        values = quantiles(scheme, name, 0.5 + np.linspace(-INTERVAL, INTERVAL, _GRID) / 2)
        objective, cost, _ = outcomes(scheme, design, {name: values})
        if len(sensible := np.flatnonzero(~np.isnan(objective))):
            swings.append(Swing(name, *(part[sensible[[0, -1]]].tolist() for part in (values, objective, cost))))
    return sorted(swings, key=lambda swing: -abs(swing.objective_values[1] - swing.objective_values[0]))


def break_evens(scheme: Scheme, designs: Mapping[str, Design]) -> list[BreakEven]:
    """Where one design overtakes another as one input crosses its range, with the others at their values."""
    found = []
    for name in uncertain_names(scheme):
        values = quantiles(scheme, name, np.linspace(0.001, 0.999, _GRID))
        curves = {label: outcomes(scheme, design, {name: values})[0] for label, design in designs.items()}
        for one, other in combinations(designs, 2):
            lead = scheme.objective.direction * (curves[one] - curves[other])
            apart = np.flatnonzero(np.abs(lead) > 1e-8 * np.abs(curves[one]))
            for at in np.flatnonzero(np.diff(np.sign(lead[apart]))):
                finer = np.linspace(values[apart[at]], values[apart[at + 1]], _GRID)
                gap = np.subtract(*(outcomes(scheme, designs[label], {name: finer})[0] for label in (one, other)))
                after = int(np.argmax(np.sign(gap) == np.sign(gap[-1]))) or 1
                value = finer[after] - gap[after] * (finer[1] - finer[0]) / (gap[after] - gap[after - 1])
                order = (one, other) if lead[apart[at]] > 0 else (other, one)
                found.append(BreakEven(name, float(value if np.isfinite(value) else finer[after]), *order))
    return found
