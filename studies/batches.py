"""Many scenarios, evaluated or optimized. A failure is listed with its cause, and the rest finish."""

import math
import time
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from ..core.results import Result
from ..schemes.scenarios import Scenario, Scenarios
from ..schemes.shapes import Splitter
from .batch_columns import columns
from .journal import fingerprint, finished, record
from .outcomes import Figures, Outcome, Task, alone, work
from .workers import mapped

if TYPE_CHECKING:
    import pandas as pd

_TOGETHER = 2000
"""Scenarios in a task. It does not depend on the workers, so neither does any result's last digit."""
_SEARCHED_TOGETHER = 10
_FEWEST_TASKS = 8
_WORTH_A_PROCESS = 4
"""Seconds of work that are left, from which it pays to start workers and send them the tasks."""


@dataclass(frozen=True)
class BatchResult(Result):
    name: str
    description: str
    optimized: bool
    seed: int
    failed: int
    resumed: int
    """How many scenarios an earlier run had finished."""
    notes: list[str]
    scenarios: list[Outcome]
    inputs: list[Scenario] = field(repr=False, compare=False)

    def to_frame(self) -> "pd.DataFrame":
        """A row per scenario, with the columns of results.csv."""
        import pandas as pd

        return pd.DataFrame({column.name: column.cells for column in columns(self.scenarios)})


def run_batch(
    read: Scenarios,
    *,
    optimize: bool,
    seed: int,
    journal: Path | None,
    jobs: int | None,
    scheduler: str | None,
    progress: Callable[[str], None],
) -> BatchResult:
    """`journal` keeps each task's figures as they come, and gives those of an earlier run."""
    planned = list(_tasks(read.listed, seed if optimize else None))
    keys = [fingerprint(task) if journal else str(at) for at, (_, task) in enumerate(planned)]
    done = finished(journal, set(keys)) if journal else {}
    count = resumed = sum(len(done.get(key, ())) for key in keys)
    total = len(read.listed)
    progress(f"{count:,} of {total:,} scenarios" + (", waiting for the cluster's workers" if scheduler else ""))
    tasks = {key: task for key, (_, task) in zip(keys, planned, strict=True) if key not in done}
    if jobs is None and not scheduler and not (optimize and total > 3):
        answers = _here_while_quick(list(tasks.values()))
    else:
        answers = mapped(work, list(tasks.values()), jobs=jobs, scheduler=scheduler, lost=_lost)
    for key, answer in zip(tasks, answers, strict=True):
        if journal:
            record(journal, key, answer)
        done[key], count = answer, count + len(answer)
        progress(f"{count:,} of {total:,} scenarios")
    figures = {
        row: one for key, (rows, _) in zip(keys, planned, strict=True) for row, one in zip(rows, done[key], strict=True)
    }
    own = cache(lambda document: alone(Scenario("", "", document), None).get("error", ""))
    for at, one in enumerate(read.listed):
        if one.where and "error" in figures[at]:
            figures[at] = {"error": one.blamed(figures[at]["error"], own(one.document))}
    outcomes = [Outcome(one.name, one.file, dict(one.settings), **figures[at]) for at, one in enumerate(read.listed)]
    failed = sum(bool(outcome.error) for outcome in outcomes)
    return BatchResult(read.name, read.description, optimize, seed, failed, resumed, read.notes, outcomes, read.listed)


def _here_while_quick(tasks: list[Task]) -> Iterator[list[Figures]]:
    start = time.process_time()
    for count, task in enumerate(tasks, start=1):
        yield work(task)
        spent = time.process_time() - start
        if spent > _WORTH_A_PROCESS / 4 and spent / count * (len(tasks) - count) > _WORTH_A_PROCESS:
            yield from mapped(work, tasks[count:], lost=_lost)
            return


def _lost(task: Task) -> list[Figures]:
    return [{"error": "its workers died. Give them more memory."}] * len(task.scenarios)


def _tasks(scenarios: list[Scenario], seed: int | None) -> Iterator[tuple[list[int], Task]]:
    splits, groups = list(map(Splitter(), scenarios)), dict[Hashable, list[int]]()
    for row, split in enumerate(splits):
        groups.setdefault(split.shape, []).append(row)
    for group in groups.values():
        size = _TOGETHER if seed is None else min(_SEARCHED_TOGETHER, math.ceil(len(scenarios) / _FEWEST_TASKS))
        for start in range(0, len(group), size):
            rows = group[start : start + size]
            yield rows, Task([scenarios[row] for row in rows], [splits[row] for row in rows], seed)
