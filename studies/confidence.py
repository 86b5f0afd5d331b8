"""Whether one design stays ahead of another if the genetic inputs are wrong."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import count, product

import numpy as np

from ..core.errors import InputError, Place, spell
from ..schemes.loading import load
from ..schemes.scheme import Scheme
from .draws import drawn, uncertain_names
from .robustness import DRAWS
from .sensitivity import INTERVAL, Design, design_of, outcomes

HERITABILITY, GENOMICS = "heritability", "genomics"
ERROR = 0.25
"""Assumed: how far a heritability or a stated reliability may be off. The genome's segments are halved and doubled."""
_WRONG = list(product((HERITABILITY, GENOMICS), (False, True)))
"""Each input, worse and better than stated."""

Changes = dict[Place, float]


@dataclass(frozen=True)
class Trial:
    """The two designs under one wrong input."""

    input: str
    objective: float
    lead: float
    """How much better the objective is than the rival's."""
    feasible: bool


@dataclass(frozen=True)
class Odds:
    """Over the ranges that the scheme gives its uncertain inputs."""

    inputs: list[str]
    chance_ahead: float
    lead_interval: list[float]
    chance_feasible: float


def stress_trials(design: Scheme, rival: Scheme) -> list[Trial]:
    """Both are fixed at their designs. An input that cannot be so far off, such as a heritability of 0.9, is left."""
    return _trials(design, *_stressed(design, [{}]), *_stressed(rival, [{}]))


def stress_trials_against_today(scheme: Scheme, design: Design) -> list[Trial]:
    return _trials(scheme, *_stressed(scheme, [design, {}]))


@dataclass(frozen=True)
class _Stressed:
    """A design under one of the wrong inputs."""

    changed: bool
    objective: float
    feasible: bool


def _trials(scheme: Scheme, design: list[_Stressed], rival: list[_Stressed]) -> list[Trial]:
    trials = [
        Trial(kind, ours.objective, scheme.objective.direction * (ours.objective - theirs.objective), ours.feasible)
        for (kind, _), ours, theirs in zip(_WRONG, design, rival, strict=True)
        if ours.changed or theirs.changed
    ]
    sensible = [trial for trial in trials if np.isfinite(trial.lead)]
    return [trial for trial in sensible if sum(other.input == trial.input for other in sensible) == 2]


def _stressed(scheme: Scheme, designs: list[Design]) -> list[list[_Stressed]]:
    """By design and wrong input."""
    cases = [(design, dict(_changes(scheme, design, *wrong))) for design in designs for wrong in _WRONG]
    # Figures that were measured under today's design rest on the inputs as they are written, so each needs a scheme.
    found = None if scheme.anchored else _together(scheme, cases)
    found = found or [_alone(scheme, *case) for case in cases]
    return [found[start : start + len(_WRONG)] for start in range(0, len(found), len(_WRONG))]


def _alone(scheme: Scheme, design: Design, changes: Changes) -> _Stressed:
    with suppress(InputError):
        settings = {spell(place): value for place, value in changes.items()}
        objective, _, feasible = outcomes(load(load(scheme, **design), **settings), {}, {})
        return _Stressed(bool(changes), objective.item(), feasible.item())
    return _Stressed(bool(changes), np.nan, False)


def _together(scheme: Scheme, cases: list[tuple[Design, Changes]]) -> list[_Stressed] | None:
    """In one call of the engine, with a parameter in the place of each number that changes."""
    each, numbers = [design_of(scheme, design, {}) for design, _ in cases], dict(scheme.all_numbers)
    inputs = {name: np.concatenate([one.parameters[name] for one in each]) for name in cases[0][0]}
    settings = dict[str, object]()
    for place in dict.fromkeys(place for _, changes in cases for place in changes):
        name = next(name for at in count() if (name := f"wrong_{at}") not in {*scheme.parameters, *inputs})
        settings |= {f"parameters.{name}": scheme.designs()(numbers[place]).item(), spell(place): name}
        stated = (one(numbers[place]).item() for one in each)
        inputs[name] = np.array([changes.get(place, own) for (_, changes), own in zip(cases, stated, strict=True)])
    with suppress(InputError):
        objective, _, feasible = (
            np.broadcast_to(one, len(cases)) for one in outcomes(load(scheme, **settings), {}, inputs)
        )
        return list(map(_Stressed, [bool(changes) for _, changes in cases], objective.tolist(), feasible.tolist()))
    return None


def _changes(scheme: Scheme, design: Design, kind: str, better: bool) -> Iterator[tuple[Place, float]]:
    today, places = design_of(scheme, design, {}), {place for place, _ in scheme.all_numbers}
    share = 1 + ERROR if better else 1 - ERROR
    for place, number in scheme.all_numbers:
        factor = _heritability_factor(place, places, share) if kind == HERITABILITY else _genomic_factor(place, share)
        if factor:
            yield place, factor * today(number).item()


def _heritability_factor(place: Place, places: set[Place], share: float) -> float | None:
    if place[-3:-2] != ("traits",) or (place[-1] != "heritability" and (*place[:-1], "heritability") in places):
        return None
    return {"heritability": share, "genetic_variance": share, "genetic_sd": share**0.5}.get(str(place[-1]))


def _genomic_factor(place: Place, share: float) -> float | None:
    if place[-2:] in (("genome", "segments"), ("genome", "effective_size")):
        return 0.5 if share > 1 else 2
    if place[-2:] in (("observed", "accuracy"), ("observed", "predictive_ability")):
        return float(share**0.5)
    return share if "information" in place and "reliability" in place[-2:] else None


def odds(scheme: Scheme, design: Design, seed: int) -> Odds | None:
    """Of a design against today's. None if no input is uncertain, or if no draw makes sense."""
    if not (names := uncertain_names(scheme)):
        return None
    inputs = drawn(scheme, DRAWS, np.random.default_rng(seed))
    (ours, _, feasible), (theirs, _, _) = (outcomes(scheme, one, inputs) for one in (design, {}))
    lead = np.broadcast_to(scheme.objective.direction * (ours - theirs), DRAWS)
    if not (sensible := ~np.isnan(lead)).any():
        return None
    interval = np.quantile(lead[sensible], [(1 - INTERVAL) / 2, (1 + INTERVAL) / 2]).tolist()
    kept = np.broadcast_to(feasible, DRAWS)[sensible]
    return Odds(names, float((lead[sensible] > 0).mean()), interval, float(kept.mean()))
