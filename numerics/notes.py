"""How a calculation tells the user that it bounded a figure, or found no answer, for some designs of a batch.

Any depth of the engine calls `note` or `refuse` with a flag per design. `evaluate` and `sweep` listen: a note goes into
the result, and a refusal becomes an error or a masked design with its reason.

>>> with listening() as heard:
...     note(np.array([False, True]), "the variance was held above 0.")
>>> [(one.message, one.rows(2).tolist()) for one in heard]
[('the variance was held above 0.', [1])]
"""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace

import numpy as np

from ..core.errors import InputError, Place
from .arrays import Indexes, Mask


@dataclass(frozen=True)
class Note:
    designs: Mask
    """A flag per design, or one for all. The designs may repeat, as for each cohort of a plan."""
    message: str
    place: Place
    refuses: bool

    def rows(self, count: int) -> Indexes:
        if len(self.designs) % count:
            return np.arange(count)
        return np.flatnonzero(self.designs.reshape(-1, count).any(axis=0))


_heard: ContextVar[list[Note] | None] = ContextVar("notes", default=None)


def note(designs: Mask | bool, message: str, place: Place = ()) -> None:
    """These designs' figures stand, with a reservation. `designs` may have further axes, of which any flag counts."""
    _tell(designs, message, place, refuses=False)


def refuse(designs: Mask | bool, message: str, place: Place = ()) -> None:
    """These designs get no figures. The calculation goes on, for the others' sake."""
    _tell(designs, message, place, refuses=True)


def _tell(designs: Mask | bool, message: str, place: Place, *, refuses: bool) -> None:
    if np.count_nonzero(designs):
        flags = np.atleast_1d(designs)
        pass_on([Note(np.asarray(flags.reshape(len(flags), -1).any(axis=1)), message, place, refuses)])


def pass_on(notes: Iterable[Note]) -> None:
    """To whoever listens. With nobody, as when a formula is called on its own, they are raised."""
    heard = _heard.get()
    for one in notes:
        if heard is not None:
            heard.append(one)
        elif one.refuses:
            raise InputError(one.message)
        else:
            warnings.warn(one.message, stacklevel=4)


@contextmanager
def listening() -> Iterator[list[Note]]:
    """Keep what is said inside. An iteration passes on only that of its last round."""
    heard: list[Note] = []
    token = _heard.set(heard)
    try:
        yield heard
    finally:
        _heard.reset(token)


@contextmanager
def about(rows: Indexes, count: int) -> Iterator[None]:
    """The calculation inside runs on only these rows of `count` designs."""
    with listening() as heard:
        yield
    pass_on(replace(one, designs=np.isin(np.arange(count), rows[one.rows(len(rows))])) for one in heard)
