"""Many designs at once. One that makes no sense is masked with its reason, and leaves the others untouched."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np

from ..core.errors import InputError, quote, unknown
from ..numerics.arrays import Array, Indexes, Mask
from ..numerics.notes import listening
from ..schemes.designs import Designs
from ..schemes.loading import SchemeSource, load
from ..schemes.parameters import RESULTS
from ..schemes.populations import Joint
from ..schemes.resolving import resolve
from ..schemes.rules import Rule, first_broken
from ..schemes.scheme import Scheme
from ..schemes.switches import alike
from .chunks import LARGEST_CHUNK, Starts, chunk_size, pilots
from .dynamics.state import State
from .economics.costs import overspending
from .limits import holds, known_values, predicted
from .notes import notes_by_design, refusals
from .prediction import predict

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Batch:
    results: dict[str, Array]
    """By name, a value per design; NaN where it makes no sense."""
    faults: dict[int, tuple[Rule, int]]
    """By row, the rule that a design breaks, and its position among that rule's figures."""
    notes: dict[int, list[str]] = field(default_factory=dict)
    """By row, where the model had to bound a figure."""


def evaluate_batch(
    scheme: Scheme, designs: Designs, names: Sequence[str] = RESULTS, progress: Callable[[int], None] | None = None
) -> Batch:
    batch, done = Batch({name: np.full(designs.count, np.nan) for name in names}, {}), 0
    for kind in alike(scheme, designs):
        for count in _evaluate_alike(scheme, designs, kind, batch):
            done += count
            if progress:
                progress(done)
    return batch


def _evaluate_alike(scheme: Scheme, designs: Designs, rows: Indexes, batch: Batch) -> Iterator[int]:
    """Fill in these rows, chunk by chunk, and tell how many each has added."""
    blocks = [_sensible(scheme, designs, block, batch) for block in _chunks(rows, LARGEST_CHUNK)]
    sensible = np.concatenate(blocks) if blocks else rows
    if len(sensible) < len(rows):
        yield len(rows) - len(sensible)
    if not len(sensible):
        return
    every = designs.subset(sensible)
    size = chunk_size(scheme, every)
    if len(first := pilots(scheme, every, size)):
        settled, refused = _evaluate_chunk(scheme, designs, sensible[first], batch)
        yield len(first)
        starts, left = Starts(every.subset(first), settled, ~refused), [sensible[:0]]
        for chunk in _chunks(np.delete(sensible, first), size):
            left.append(chunk[_evaluate_chunk(scheme, designs, chunk, batch, starts(designs.subset(chunk)))[1]])
            yield len(chunk) - len(left[-1])
        # A poor start must not be why a design has no figures.
        sensible = np.concatenate(left)
        for row in sensible.tolist():
            del batch.faults[row]
    for chunk in _chunks(sensible, size):
        _evaluate_chunk(scheme, designs, chunk, batch)
        yield len(chunk)


def _chunks(rows: Indexes, size: int) -> list[Indexes]:
    return np.array_split(rows, -(-len(rows) // size)) if len(rows) else []


def _sensible(scheme: Scheme, designs: Designs, rows: Indexes, batch: Batch) -> Indexes:
    broken = scheme.screen(designs.subset(rows))
    batch.faults.update({rows[row].item(): (rule, row) for row, rule in broken.items()})
    return np.delete(rows, list(broken)) if broken else rows


def _evaluate_chunk(
    scheme: Scheme, designs: Designs, rows: Indexes, batch: Batch, start: State | None = None
) -> tuple[State, Mask]:
    """Fill in these rows. It returns the state at which they settled, and which of them got no figures."""
    chunk, names = designs.subset(rows), list(batch.results)
    with listening() as heard:
        figures, rules, settled = _predicted(scheme, chunk, names, start)
        unmet = first_broken(chain(rules, refusals(heard, figures, chunk.count)), chunk.count)
    values, said = figures | known_values(scheme, chunk, names), notes_by_design(heard, chunk.count)
    batch.notes.update({rows[row].item(): lines for row, lines in said.items() if row not in unmet})
    batch.faults.update({rows[row].item(): (rule, row) for row, rule in unmet.items()})
    refused = np.zeros(len(rows), bool)
    refused[list(unmet)] = True
    for name, results in batch.results.items():
        results[rows] = np.where(refused, np.nan, values[name])
    return settled, refused


def _predicted(
    scheme: Scheme, designs: Designs, names: Sequence[str], start: State | None
) -> tuple[dict[str, Array], Iterable[Rule], State]:
    if isinstance(scheme, Joint):
        from .populations import predict_joint

        return *predict_joint(scheme, designs, names), State()
    prediction = predict(resolve(scheme, designs), start)
    return predicted(scheme, prediction, names), prediction.rules(), prediction.generation.state


def sweep(
    scheme: SchemeSource, designs: "pd.DataFrame", *, progress: Callable[[int], None] | None = None
) -> "pd.DataFrame":
    """Evaluate a table with a column per parameter and a row per design; parameters left out keep today's value.

    The result repeats those columns and adds the results, with those that the limits name. Where a design makes no
    sense they are NaN, and `reason` says why; `notes` tells where the model had to bound a figure. `progress` is called
    with the number of rows done.
    """
    import pandas as pd

    scheme, table = load(scheme), pd.DataFrame(designs)
    values = _parameter_columns(scheme, table)
    scheme.require_values(values)
    swept = scheme.designs(values, len(table))
    names = [*scheme.results, *sorted(scheme.limited - {*scheme.results, *scheme.parameters})]
    batch = evaluate_batch(scheme, swept, names, progress)
    reasons = np.full(len(table), "", dtype=object)
    for row, (rule, position) in batch.faults.items():
        reasons[row] = str(rule.problem(position))
    notes = [" ".join(batch.notes.get(row, ())) for row in range(len(table))]
    return table.assign(**batch.results, feasible=feasible(scheme, swept, batch.results), notes=notes, reason=reasons)


def feasible(scheme: Scheme, designs: Designs, results: Mapping[str, Array]) -> Mask:
    """Which designs keep the budget and every limit."""
    within: Mask = overspending(scheme, designs, results["cost"]) == 0
    for _, comparison in scheme.comparisons:
        within &= holds(comparison, {**results, **designs.parameters})
    return within


def _parameter_columns(scheme: Scheme, table: "pd.DataFrame") -> Mapping[str, Array]:
    import pandas as pd

    values, problems = {}, []
    for name, column in table.items():
        options = scheme.parameters[str(name)].options if name in scheme.parameters else None
        positions = {option: position for position, option in enumerate(options or ())}
        numbers = column.astype(str).map(positions) if options else pd.to_numeric(column, errors="coerce")
        words = column[numbers.isna() & column.notna()]
        if name not in scheme.parameters:
            problems.append(unknown("parameter", str(name), scheme.parameters))
        elif name in values:
            problems.append(f"the column {quote(name)} is repeated. Keep one.")
        elif len(words) and options:
            problems.append(f"{name}, row {words.index[0]}: {unknown('option', str(words.iloc[0]), options)}")
        elif len(words):
            problems.append(f"{name}, row {words.index[0]}: {quote(words.iloc[0])} is not a number. Give a number.")
        values[str(name)] = numbers.to_numpy(dtype=float, na_value=np.nan)
    if problems:
        raise InputError("\n".join(f"designs: {problem}" for problem in problems))
    return values
