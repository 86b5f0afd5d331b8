"""Moving proposals onto the budget line. Costs are users' expressions, so the line is found numerically."""

from collections.abc import Mapping

import numpy as np

from ..numerics.arrays import Array
from ..response.economics.costs import named_costs
from .space import Space

_HALVINGS = 12


def cost(space: Space, levels: Array, spent: str = "cost") -> Array:
    with np.errstate(all="ignore"):
        costs = named_costs(space.scheme, space.designs(levels), [spent])[spent]
    means: Array = costs.reshape(len(levels), space.draws).mean(axis=1)
    return means


def on_budget_line(space: Space, levels: Array, **other: Array) -> Array:
    """Scale the parameters that cost money by one ratio, to about the most that the budgets, or `other` ones, allow."""
    if not (space.scheme.budgets and len(levels)):
        return space.inside(levels)
    designs = space.designs(levels)
    caps = {spent: other.get(key, designs(amount)) for key, (spent, amount) in space.scheme.budgets.items()}
    sizes, axes = levels + space.offset, len(space.top)
    larger = levels[:, None] + np.diag(np.arange(axes) < space.ordered) * sizes[:, None]
    payers = cost(space, larger.reshape(len(levels) * axes, axes)).reshape(levels.shape) > cost(space, levels)[:, None]
    # Small counts, such as locations, are what sets proposals apart, so they give way more slowly.
    share = payers * np.where(space.top + space.offset > 12, 1, 0.2)

    def scaled(power: Array) -> Array:
        return space.inside(np.rint(sizes * np.exp(share * power[:, None]) - space.offset))

    high = np.full(len(levels), np.log1p(space.top / space.offset).max(initial=0) + 5)
    low = -high
    for _ in range(_HALVINGS):
        middle = (low + high) / 2
        within = np.all([cost(space, scaled(middle), spent) <= cap for spent, cap in caps.items()], axis=0)
        low, high = np.where(within, middle, low), np.where(within, high, middle)
    return scaled(low)


def costs_along(space: Space, design: Array, levels: Mapping[int, Array], spent: str = "cost") -> dict[int, Array]:
    """By axis, the design's cost with that axis alone at each of these levels. One call serves them all."""
    ends = np.cumsum([0, *map(len, levels.values())])
    designs = np.tile(design[:, None], ends[-1])
    for (axis, some), start in zip(levels.items(), ends, strict=False):
        designs[axis, start : start + len(some)] = some
    return dict(zip(levels, np.split(cost(space, designs.T, spent), ends[1:-1]), strict=True)) if levels else {}


def dearer_designs(space: Space, start: Array, amount: float, spent: str) -> dict[int, Array]:
    """By axis, the design with as much more as the amount buys, or else its least step. Free axes are left out."""
    noticed, now, reached = 1e-9 * amount, cost(space, start[None], spent), dict[int, float]()

    def extra(steps: Mapping[int, Array]) -> dict[int, Array]:
        costs = costs_along(space, start, {axis: start[axis] + some for axis, some in steps.items()}, spent)
        return {axis: np.nan_to_num(some - now) for axis, some in costs.items()}

    rungs = np.rint(np.geomspace(1, 4 * (space.top + space.offset), 200)).T
    upward = {axis: np.unique(rungs[axis]) for axis in range(space.ordered)}
    finer, most = dict[int, Array](), dict[int, float]()
    # Less may cost more, as with a shorter cycle.
    for ladders in (upward, {axis: -steps[steps <= start[axis]] for axis, steps in upward.items()}):
        for axis, costs in extra({axis: steps for axis, steps in ladders.items() if axis not in reached}).items():
            if (costs > noticed).any():
                reached[axis] = ladders[axis][-1]
                most[axis] = max(amount, costs[(costs > noticed).argmax()]) + noticed
                if over := (costs > most[axis]).argmax():
                    finer[axis] = np.rint(np.linspace(ladders[axis][over - 1], ladders[axis][over], 300))
    reached |= {axis: finer[axis][(costs > most[axis]).argmax() - 1] for axis, costs in extra(finer).items()}
    return {axis: start + reached[axis] * np.eye(len(start))[axis] for axis in sorted(reached)}
