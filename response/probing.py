"""Numbers that turn out to change nothing, found by changing each and predicting again."""

from itertools import chain

import numpy as np

from ..core.errors import Place, Problem
from ..numerics.arrays import Array, columns
from ..numerics.notes import listening
from ..schemes import numbers
from ..schemes.cautions import doubts
from ..schemes.designs import Designs
from ..schemes.numbers import Number
from ..schemes.populations import Joint
from ..schemes.resolving import resolve
from ..schemes.rules import first_broken
from ..schemes.scheme import Scheme
from ..schemes.switches import switches
from .chunks import chunk_size
from .prediction import predict

_GENETIC = ("traits", "correlations", "genome", "reference")


def numbers_without_effect(scheme: Scheme) -> list[Problem]:
    """Genetic inputs that no other note covers. A scheme with `when`, or too large for one batch, is not probed."""
    if isinstance(scheme, Joint):  # a trait may act through the parents that it gives to another population
        closed = [name for name, *others in scheme.linked if not (others or scheme.members[name].imports)]
        found = {name: numbers_without_effect(one) if name in closed else [] for name, one in scheme.members.items()}
        return scheme.in_common(found)
    noted, alike = [one.place for one in doubts(scheme)], _genetic_numbers(scheme)
    if not alike or switches(scheme):
        return []
    parameters = _off_the_edges(scheme)
    if len(alike) >= chunk_size(scheme, Designs(parameters, len(alike) + 1)):
        return []
    factors = np.ones((len(alike) + 1, len(alike)))
    for factor in (0.5, 2):  # whichever makes sense
        tried = np.where(np.eye(*factors.shape) * (factors == 1), factor, 1)
        designs = _scaled(parameters, alike, tried)
        with np.errstate(all="ignore"):
            tried[
                list(first_broken(chain(scheme.number_rules(designs), scheme.relation_rules(designs)), len(tried)))
            ] = 1
        factors *= tried
    with listening():
        prediction = predict(resolve(scheme, _scaled(parameters, alike, factors)))
        gains = prediction.in_units(prediction.response)
        figures = columns([*prediction.results().values(), *gains.T, *prediction.heritable.genomic_reliability.T])
    figures = np.broadcast_to(figures, (len(factors), figures.shape[-1]))
    same = np.isclose(figures[:-1], figures[-1], rtol=1e-11, atol=1e-14).all(axis=1) & (factors.diagonal() != 1)
    return [
        Problem(place, f"{'half' if factor < 1 else 'twice'} this value gives the same results. Use it, or remove it.")
        for written, factor, idle in zip(alike, factors.diagonal(), same, strict=True)
        for place in written
        if idle and not any(place[: len(other)] == other or _same_group(place, other) for other in noted)
    ]


def _same_group(place: Place, other: Place) -> bool:
    return place[0] == "reference" and place[:2] == other[:2]


def _genetic_numbers(scheme: Scheme) -> list[dict[Place, Number]]:
    """Those that the file states. Sources that read alike share their records, so these are changed together."""
    alike: dict[object, dict[Place, Number]] = {}
    # A litter effect describes its trait rightly even where only a reference records it; an unused genome has its note.
    skipped = {"cost", "from_stage", "litter" if scheme.reference else "genome"}
    for place, number in scheme.all_numbers:
        stated = number is not numbers.ONE and number is not numbers.ZERO and number.tree != 0
        if stated and (place[0] in _GENETIC or "information" in place) and not skipped & {place[0], place[-1]}:
            alike.setdefault((place[-1], number.text) if place[0] == "paths" else place, {})[place] = number
    return list(alike.values())


def _off_the_edges(scheme: Scheme) -> dict[str, Array]:
    """Today's design, with something of whatever a search could add: an empty group makes all its keys idle."""
    today, moved = scheme.designs(), dict[str, Array]()
    for name, parameter in scheme.parameters.items():
        if parameter.max and not parameter.options and today.parameters[name] == 0:
            tried = moved | {name: np.ceil(today(parameter.max) / 10)}
            moved = moved if scheme.screen(scheme.designs(tried)) else tried
    return dict(scheme.designs(moved).parameters)


def _scaled(parameters: dict[str, Array], alike: list[dict[Place, Number]], factors: Array) -> Designs:
    designs = Designs(parameters, len(factors))
    for written, factor in zip(alike, factors.T, strict=True):
        for number in written.values():
            designs.override(number, number.evaluate(parameters) * factor)
    return designs
