"""A batch of designs: a value of every parameter for each."""

from collections.abc import Iterable, Mapping

from ..numerics.arrays import Array, Indexes
from .expressions import UNKNOWN, Expression


class Designs:
    """Call it with one of the scheme's numbers to get that number per design, or once if all designs share it."""

    def __init__(self, parameters: Mapping[str, Array], count: int) -> None:
        self.parameters = parameters
        self.count = count
        self._known: dict[int, tuple[Expression, Array]] = {}

    def __call__(self, number: Expression) -> Array:
        if id(number) not in self._known:
            self._known[id(number)] = (number, number.evaluate(self.parameters))
        return self._known[id(number)][1]

    def knowing(self, other: "Designs") -> "Designs":
        """These designs, with the numbers that others have worked out and that are the same here."""
        self._known = dict(other._known)
        return self

    def optional(self, number: Expression | None) -> Array | None:
        return None if number is None else self(number)

    def override(self, number: Expression, values: Array) -> None:
        self._known[id(number)] = (number, values)

    def forget(self, numbers: Iterable[Expression]) -> None:
        """Treat numbers that are already reported as unknown, so that they set off no further rule."""
        self._known.update({id(number): (number, UNKNOWN) for number in numbers})

    def subset(self, rows: Indexes) -> "Designs":
        values = {name: value[rows] if len(value) > 1 else value for name, value in self.parameters.items()}
        return Designs(values, len(rows))
