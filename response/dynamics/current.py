"""The unselected base that today's selection turns into the figures that the user measured."""

from dataclasses import replace

import numpy as np

from ...numerics.arrays import Array, diagonal
from ...numerics.fixed_point import fixed_point
from ...numerics.notes import note
from ...schemes.programme import Programme
from ..information.inheritance import Inheritance
from ..information.reference_ages import Past
from ..information.segments import Measured
from .generations import Population
from .state import State

_BOUNDED = "the reliabilities could only be traced back to the base within a bound, so gain is rough. Try 'base'."


def unselected(target: Array, today: Programme, seen: Measured, past: Past) -> tuple[Array, Measured, State]:
    """The base's genetic covariance for this one among today's candidates, its other figures, and today's parents."""
    count, keys = len(today.traits), Inheritance(today).positions
    values = np.array(list(keys.values()), dtype=np.intp)
    traits = np.array([trait for trait, _ in keys], dtype=np.intp)

    def in_base(state: Array) -> tuple[Array, Measured]:
        genetic, inflation = state[:, : count * count].reshape(-1, count, count), state[:, count * count :]
        inflations = {key: np.maximum(inflation[:, column], 0.1) for column, key in enumerate(keys)}
        note(inflation < 0.1, _BOUNDED, ("model", "estimates"))
        return genetic, replace(seen, genetic=target, inflation=inflations)

    def unreliability(covariance: Array) -> Array:
        variances = diagonal(covariance)
        return 1 - covariance[:, traits, values] ** 2 / np.maximum(variances[:, traits] * variances[:, values], 1e-30)

    def step(state: Array) -> tuple[Array, tuple[Array, State]]:
        genetic, measured = in_base(state)
        design = replace(today, base=replace(today.base, genetic=genetic))
        population = Population(Inheritance(design, measured, past), design)
        generation = population.settled()
        selected = population.among_candidates(generation)
        genetic = genetic + target - selected[:, :count, :count]
        inflation = (unreliability(selected) + 1e-6) / (
            unreliability((population.heritable.base + population.heritable.parents_of(0)) / 2) + 1e-6
        )
        following = np.hstack([genetic.reshape(len(genetic), -1), inflation])
        return following, (following, population.inherited(generation))

    start = np.hstack([target.reshape(len(target), -1), np.ones((len(target), len(keys)))])
    solved, parents = fixed_point(step, start, tolerance=1e-7)
    return *in_base(solved), parents
