"""What follows from figures that were measured under today's design. It is worked out once for all batches."""

import pickle
from dataclasses import dataclass, field, replace
from functools import lru_cache

from ..numerics.arrays import Array
from ..numerics.notes import Note, listening, pass_on
from ..schemes.programme import Programme
from .dynamics.current import unselected
from .dynamics.observed import without_relatives
from .dynamics.state import State
from .information.segments import Measured
from .past import past_of
from .plants.pipeline import for_parents


def traced_back(programme: Programme) -> tuple[Programme, Measured, State]:
    """The programme on the base's figures, how the measured ones differ, and the parents from which a plan starts."""
    if not programme.today:
        return programme, Measured(), State()
    stated = programme.base.genetic if programme.current else None
    today = replace(programme.today, count=max(programme.today.count, 1 if stated is None else len(stated)))
    key = pickle.dumps((replace(today, error=ValueError), stated))  # type: ignore[arg-type]
    (genetic, measured, parents), notes = _answer(_Question(key, today, stated))
    pass_on(notes)
    if genetic is not None:
        programme = replace(programme, base=replace(programme.base, genetic=genetic))
    return programme, measured, parents


@dataclass(frozen=True)
class _Question:
    key: bytes
    today: Programme = field(compare=False)
    stated: Array | None = field(compare=False)
    """The genetic covariance under today's selection, if that is what the scheme gives."""


@lru_cache(maxsize=16)
def _answer(question: _Question) -> tuple[tuple[Array | None, Measured, State], list[Note]]:
    today, measured = question.today, Measured()
    with listening() as heard:
        if today.genome and (today.genome.observed or today.genome.sample is not None):
            measured = without_relatives(today)
        if question.stated is None:
            return (None, measured, State()), heard
        return unselected(question.stated, for_parents(today), measured, past_of(today, measured)), heard
