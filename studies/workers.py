"""Where work runs: in this process, on this machine's cores, or on a dask cluster."""

import os
import pickle
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from operator import call
from threading import Thread
from typing import Any, TypeVar

from .. import __version__
from ..core.errors import InputError, missing_extra
from ..core.memory import keep_freed_memory
from ..core.version import code_digest

Item = TypeVar("Item")
Answer = TypeVar("Answer")


def mapped(
    function: Callable[[Item], Answer],
    items: Sequence[Item],
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    lost: Callable[[Item], Answer] | None = None,
) -> Iterator[Answer]:
    """`map`, in the items' order, on `jobs` cores (default: all) or on the dask cluster at `scheduler`.

    The function and the items must pickle. `lost` answers for an item that a cluster's workers died on.

    >>> list(mapped(abs, [-1, 2], jobs=1))
    [1, 2]
    """
    if scheduler:
        return _on_cluster(function, items, scheduler, lost)
    return map(function, items) if jobs == 1 or len(items) < 2 else _on_cores(function, items, jobs)


def meanwhile(make: Callable[[], Answer], jobs: int | None) -> Callable[[], Answer]:
    """Start this on another core, if one may be used. Calling the result waits for it."""
    if jobs == 1:
        return make
    started = _on_cores(call, [make], jobs)
    return lambda: list(started).pop()


def _on_cores(function: Callable[[Item], Answer], items: Sequence[Item], jobs: int | None) -> Iterator[Answer]:
    from joblib import Parallel, cpu_count, delayed

    count = min(jobs or cpu_count(), max(len(items), 2))
    workers = Parallel(count, return_as="generator", initializer=_start_worker, initargs=_lifeline()[:1])
    # joblib's own pickler looks at each object in Python, which is slow for a batch's thousands.
    return _waited_for(workers(delayed(_on_packed)(function, pickle.dumps(item)) for item in items))


def _on_packed(function: Callable[[Item], Answer], packed: bytes) -> Answer:
    return function(pickle.loads(packed))


def _waited_for(answers: Iterator[Answer]) -> Iterator[Answer]:
    try:
        yield from answers
    except BrokenExecutor:
        raise InputError("a worker was stopped, most likely for lack of memory. Run it with fewer --jobs.") from None


@cache
def _lifeline() -> tuple[Connection, Connection]:
    """Only this process holds the writing end, which the system closes however the process ends."""
    return Pipe(duplex=False)


def _start_worker(lifeline: Connection) -> None:
    def end_with_parent() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv_bytes()
        os._exit(1)

    keep_freed_memory()
    Thread(target=end_with_parent, daemon=True).start()


def _on_cluster(
    function: Callable[[Item], Answer], items: Sequence[Item], address: str, lost: Callable[[Item], Answer] | None
) -> Iterator[Answer]:
    if not find_spec("distributed"):
        raise missing_extra("--scheduler", "dask")
    from distributed import Client, KilledWorker
    from distributed.comm import get_address_host_port

    here = f"breedopt {__version__} (code {code_digest()})"

    # These two are local, so that they reach a worker as code and not by name: it may have any breedopt, or none.
    def installed() -> str:
        from importlib import import_module

        found = "no breedopt"
        with suppress(ImportError):
            found = f"breedopt {import_module('breedopt').__version__}"
            found += f" (code {import_module('breedopt.core.version').code_digest()})"
        return found

    def run(packed: bytes) -> tuple[str, Any]:
        """Workers may join after the start, so each task checks its own."""
        if (found := installed()) != here:
            return found, None
        work, item = pickle.loads(packed)
        return found, work(item)

    def check(worker: str, found: str) -> None:
        if found != here:
            mend = "Install the same commit on every machine, and restart the workers."
            raise InputError(f"--scheduler {address}: {worker} has {found}, but this is {here}. {mend}")

    try:
        get_address_host_port(address)  # a Client that is given a malformed address hangs at exit
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError, NotImplementedError) as error:
        mend = "Give the address that 'dask scheduler' printed, such as tcp://127.0.0.1:8786."
        raise InputError(f"--scheduler {address}: no scheduler answers ({error}). {mend}") from None
    with client:
        for worker, found in client.run(installed).items():
            check(f"the worker {worker}", found)
        futures = [client.submit(run, pickle.dumps((function, item)), pure=False) for item in items]
        for item, future in zip(items, futures, strict=True):
            try:
                found, answer = future.result()
            except KilledWorker:
                if lost is None:
                    raise InputError(f"--scheduler {address}: its workers died. Give them more memory.") from None
                found, answer = here, lost(item)
            future.release()
            check("a worker", found)
            yield answer
