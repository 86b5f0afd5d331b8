"""The designs that a search may choose from. Each searched parameter is a row of levels, counted from 0."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..core.errors import Problem
from ..numerics.arrays import Array, Indexes
from ..response.economics.costs import named_costs
from ..schemes.designs import Designs
from ..schemes.numbers import Number
from ..schemes.parameters import sources, underlying
from ..schemes.scheme import Scheme

_MOST_LEVELS = 1e12
_COARSE = 12
MOST_SEARCHED = 40


@dataclass(frozen=True)
class Axis:
    name: str
    lowest: float
    highest: float
    step: float
    named: bool = False
    """Its levels are options, which have no order."""

    @property
    def top(self) -> int:
        return math.floor((self.highest - self.lowest) / self.step + 1e-9)


class Space:
    """`worlds` gives uncertain inputs their values, as (worlds, draws) each. A last axis then names the world, and
    a design's figures are their means over its world's draws."""

    def __init__(self, scheme: Scheme, worlds: Mapping[str, Array] | None = None) -> None:
        self.scheme, self.worlds = scheme, dict(worlds or {})
        self.axes = sorted(_axes(scheme), key=lambda axis: axis.named or not axis.top)
        self.names = [axis.name for axis in self.axes]
        self.ordered = sum(axis.top > 0 and not axis.named for axis in self.axes)
        """So many axes, the first ones, can be moved up and down."""
        self.draws: int
        world_count, self.draws = next(iter(self.worlds.values())).shape if self.worlds else (0, 1)
        every = [*self.axes, *([Axis("", 0, world_count - 1, 1)] if world_count else [])]
        self.lowest: Array = np.array([axis.lowest for axis in every], dtype=float)
        self.step: Array = np.array([axis.step for axis in every], dtype=float)
        self.top: Array = np.array([axis.top for axis in every], dtype=float)
        # Counts move by ratios: of the value itself where it is positive, else of a level plus this offset.
        self.offset = np.maximum(np.where(self.lowest < 0, self.top, self.lowest / self.step), 1)
        from_zero = np.where(self.step < 1, self.top / 1000, np.minimum(self.top / 1000, 50))
        self.offset = np.where(self.lowest == 0, np.maximum(from_zero, 1), self.offset)
        self._optional = np.flatnonzero(self.lowest[: self.ordered] == 0)
        if len(self._optional) > 1 and scheme.budgets:
            # Of only two or three, each counts for so much that it is still best moved by ratios, unless it is small.
            shares = np.ceil(self._fair_shares() * min((len(self._optional) - 1) / 3, 1) ** 2)
            self.offset[self._optional[shares > 0]] = shares[shares > 0]

    def _fair_shares(self) -> Array:
        """The levels of each optional axis that an equal part of the budget buys, up to half its range; 0 if free.

        One of several activities that may be left out adds about in proportion to its size. On a scale of logarithms
        from 1 that is a steep exponential, which no quadratic follows, and the search would creep.
        """
        spent, amount = next(iter(self.scheme.budgets.values()))
        sizes = np.rint(np.geomspace(1, np.maximum(self.top[self._optional] / 2, 1), 60)).T
        extra = (costs := self._costs(sizes, spent)) - costs[:, :1]
        bought = np.where(extra <= self.scheme.designs()(amount) / self.ordered, sizes, 1)
        shares: Array = (bought * (extra > 0).any(axis=1, keepdims=True)).max(axis=1)
        return shares

    @cached_property
    def fees(self) -> Indexes:
        """The axes with a set-up fee, such as `500 * min(1, cows)`. Its mark is a vast refund below 0."""
        if not len(self._optional):
            return self._optional
        below, none, above = self._costs(np.tile([-10, 0, 10], (len(self._optional), 1)), "cost").T
        fees: Indexes = self._optional[(above > none) & (none - below > 2 * (above - none))]
        return fees

    def _costs(self, sizes: Array, spent: str) -> Array:
        """(optional axes, sizes), each with the other axes at their least."""
        levels = (np.eye(len(self.top))[self._optional, None] * sizes[..., None]).reshape(sizes.size, len(self.top))
        designs = self.scheme.designs(dict(zip(self.names, self.values(levels).T, strict=False)), sizes.size)
        with np.errstate(all="ignore"):
            return named_costs(self.scheme, designs, [spent])[spent].reshape(sizes.shape)

    def values(self, levels: Array) -> Array:
        values: Array = self.lowest + levels * self.step
        return values.round(12) if self._fractional else values

    def parameters(self, levels: Array) -> dict[str, float | str]:
        """One design's searched values by name."""
        values = dict(zip(self.names, self.values(levels).tolist(), strict=False))
        return {name: one.shown(values[name]) for name, one in self.scheme.parameters.items() if name in values}

    def ranges(self) -> dict[str, list[float | str]]:
        """Each parameter's least and most, or its options."""
        least, most = self.parameters(0 * self.top), self.parameters(self.top)
        return {name: [*(self.scheme.parameters[name].options or (least[name], most[name]))] for name in least}

    def levels(self, designs: Sequence[Mapping[str, float | str]]) -> Array:
        """The nearest levels to designs that are given as `parameters` gives them."""
        values = np.zeros((len(designs), len(self.top)))
        for column, name in enumerate(self.names):
            options = list(self.scheme.parameters[name].options or ())
            values[:, column] = [options.index(str(one[name])) if options else one[name] for one in designs]
        return np.clip(np.rint((values - self.lowest) / self.step), 0, self.top)

    def today(self) -> Array:
        """Today's design, as a batch of one, or of none if it is not whole and sensible."""
        known = self.scheme.designs().parameters
        if self.scheme.todays_problems or any(self.scheme.parameters[name].value is None for name in self.names):
            return self.levels([])
        return self.levels([{name: self.scheme.parameters[name].shown(known[name].item()) for name in self.names}])

    def designs(self, levels: Array) -> Designs:
        """A row for each design and draw."""
        columns = self.values(np.asfortranarray(levels)).T
        values = dict(zip(self.names, columns.repeat(self.draws, axis=1) if self.worlds else columns, strict=False))
        values |= {name: draws[levels[:, -1].astype(int)].ravel() for name, draws in self.worlds.items()}
        return self.scheme.designs(self._fixed | values, len(levels) * self.draws).knowing(self._constants)

    @cached_property
    def _fixed(self) -> dict[str, Array]:
        """The parameters that all its designs share."""
        today = self.scheme.designs().parameters
        return {name: value for name, value in today.items() if not self._moves(frozenset([name]))}

    @cached_property
    def _constants(self) -> Designs:
        """Has worked out the numbers that all its designs share."""
        today = self.scheme.designs()
        for scheme in (self.scheme, *self.scheme.members.values()):
            for _, number in scheme.all_numbers:
                if not self._moves(number.names):
                    today(number)
        return today

    def _moves(self, names: frozenset[str]) -> bool:
        return bool(names) and not sources(names, self.scheme.parameters).isdisjoint([*self.names, *self.worlds])

    def places(self, levels: Array) -> Array:
        """Sizes lie on a scale of logarithms. Designs with other options are far away."""
        return np.where(np.arange(len(self.top)) < self.ordered, np.log(levels + self.offset), 100 * levels)

    def layouts(self, levels: Array) -> Array:
        """A label for a design's hill: its options, its small counts, and the activities left at their least."""
        coarse = (levels + self.offset <= _COARSE) | (levels == 0) | (np.arange(len(self.top)) >= self.ordered)
        labels: Array = np.where(coarse, levels + 1, 0) @ self._hashes
        return labels

    @cached_property
    def _hashes(self) -> Array:
        return np.random.default_rng(0).integers(1, 2**36, len(self.top)).astype(float)

    def inside(self, levels: Array) -> Array:
        """The nearest levels within the ranges at which no stage keeps more than enter it."""
        levels = np.minimum(np.maximum(levels, 0), self.top)
        for entering, kept in self._funnel:
            if isinstance(kept, int):
                most = np.floor((self._count(levels, entering) - self.lowest[kept]) / self.step[kept] + 1e-9)
                levels[:, kept] = np.minimum(levels[:, kept], np.maximum(most, 0))
        for entering, kept in reversed(self._funnel):
            if isinstance(entering, int):
                least = np.ceil((self._count(levels, kept) - self.lowest[entering]) / self.step[entering] - 1e-9)
                levels[:, entering] = np.maximum(levels[:, entering], np.minimum(least, self.top[entering]))
        return levels

    def _count(self, levels: Array, count: int | Array) -> Array:
        return self.axes[count].lowest + levels[:, count] * self.axes[count].step if isinstance(count, int) else count

    @cached_property
    def _fractional(self) -> bool:
        return bool((self.step % 1).any() or (self.lowest % 1).any())

    @cached_property
    def stages(self) -> list[tuple[Number, Number]]:
        """How many enter and how many are kept, in the stages where the search changes either."""
        pairs = [(entering, step.keep) for one in self.scheme.all_paths for step, entering in one.steps() if step.keep]
        return [pair for pair in pairs if underlying(pair[0].names | pair[1].names, self.scheme.parameters)]

    @cached_property
    def _funnel(self) -> list[tuple[int | Array, int | Array]]:
        """Counts that enter and leave a stage, where each is an axis or is fixed. The rules catch the others."""
        scheme, today = self.scheme, self.scheme.designs()

        def count(number: Number) -> int | Array | None:
            if number.parameter in self.names:
                return self.names.index(number.parameter)
            return None if underlying(number.names, scheme.parameters) else today(number)

        pairs = [(count(entering), count(kept)) for entering, kept in self.stages]
        return [(entering, kept) for entering, kept in pairs if entering is not None and kept is not None]


def _axes(scheme: Scheme) -> list[Axis]:
    today, axes, problems = scheme.designs(), [], []
    counted, measured = set[str](), set[str]()
    for _, number in scheme.all_numbers:
        moving = underlying(number.names, scheme.parameters)
        counted |= moving if number.kind.counts else set()
        measured |= moving if number.kind.continuous else set()
    for name, parameter in scheme.parameters.items():
        if parameter.min is None or parameter.max is None:
            continue
        lowest, highest = today(parameter.min).item(), today(parameter.max).item()
        written = [today(number).item() for number in (parameter.value, parameter.min, parameter.max) if number]
        whole = parameter.whole
        if whole is None:
            whole = not any(value % 1 > 0 for value in written) and (name in counted or name not in measured)
        if parameter.options:
            axis = Axis(name, lowest, highest, 1, named=True)
        elif parameter.step:
            axis = Axis(name, lowest, highest, today(parameter.step).item())
        elif whole:
            axis = Axis(name, math.ceil(lowest), math.floor(highest), 1)
        else:
            axis = Axis(name, lowest, highest, 10 ** (math.floor(math.log10(highest - lowest or 1)) - 6))
        if not 0 <= (axis.highest - axis.lowest) / axis.step <= _MOST_LEVELS:
            message = (
                f"from {lowest:g} to {highest:g} there must be 1 to 1e12 steps of {axis.step:g}. Change the range."
            )
            problems.append(Problem(parameter.place, message))
        axes.append(axis)
    if len(axes) > MOST_SEARCHED:
        message = f"{len(axes)} parameters have a range, and the search takes {MOST_SEARCHED}. Fix some at a value."
        problems.append(Problem(("parameters",), message))
    if problems:
        raise scheme.error(problems)
    return axes
