"""Times every feature on one thread, beside the peers and an earlier checkout, and prints the manual's tables.

python benchmarks/speed.py [PART ...] [--earlier FOLDER] [--stored PEER ...]
"""

import os

os.environ |= {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}  # read when numpy loads

import argparse
import importlib.util
import multiprocessing
import resource
import shutil
import statistics
import sys
import tempfile
import time
import tracemalloc
from functools import cache, partial
from pathlib import Path

import breedopt
import numpy as np
import pandas as pd
import peers
import workloads
from breedopt.cli.app import OPTIONS
from breedopt.schemes.editing import edited
from several import searched_lines
from tables import header, row, shown
from workloads import COMMAND, ROOT, SCENARIOS

SCRATCH = tempfile.TemporaryDirectory()


def once(work, *arguments):
    start = time.process_time()
    work(*arguments)
    return time.process_time() - start


def seconds(work, *arguments):
    """The least CPU time of up to 15 runs, which go on for about half a second."""
    times = [once(work, *arguments)]
    while len(times) < 15 and sum(times) < 0.5:
        times.append(once(work, *arguments))
    return min(times)


@cache
def environment(checkout):
    """For commands that run this checkout's code, with all bytecode compiled, as it is after an installation."""
    home = Path(tempfile.mkdtemp(dir=SCRATCH.name))
    (home / "breedopt").symlink_to(checkout.resolve(), target_is_directory=True)
    variables = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    variables |= {"PYTHONPATH": str(home), "PYTHONPYCACHEPREFIX": str(Path(SCRATCH.name) / "bytecode")}
    for command in (
        ["optimize", checkout / "scenarios/wheat.yaml", "--report", home / "report.html"],
        ["batch", checkout / "scenarios", "--output", home / "batch", "--jobs", "1"],
    ):
        peers.process_seconds([*COMMAND, *command], env=variables)
    return variables


def command_seconds(*arguments, checkout=ROOT, runs=2):
    return min(peers.process_seconds([*COMMAND, *arguments], env=environment(checkout)) for _ in range(runs))


def designs(scheme, count):
    """The scheme, and designs that keep from half of today's sires to all of them."""
    scheme, today = workloads.swept(scheme)
    return breedopt.load(scheme), pd.DataFrame({"kept": np.linspace(0.5, 1, count) * today})


def alone_and_swept(scheme, count=4000):
    scheme, table = designs(scheme, count)
    return seconds(breedopt.evaluate, scheme), seconds(breedopt.sweep, scheme, table) / count


def beside(name, measured):
    """The peer's time, and that as a cell."""
    return (measured, measured) if measured else (peers.STORED[name], f"{shown(peers.STORED[name])} (stored)")


def against_peers(stored):
    header("A design", "SelAction", "Alone", "Times faster", "In a sweep", "Times faster")
    for name, scheme in workloads.LIVESTOCK.items():
        peer, cell = beside(name, "selaction" not in stored and peers.selaction_seconds(scheme))
        alone, swept = alone_and_swept(scheme, 20_000)
        row(name, cell, alone, f"{peer / alone:.1f}", swept, f"{peer / swept:,.0f}")
    header("Maize", "selectiongain", "breedopt", "Times faster")
    peer, cell = beside("Maize", "selectiongain" not in stored and peers.selectiongain_seconds())
    maize = SCENARIOS / "maize.yaml"
    for name, ours in (
        ("`optimize()`", seconds(breedopt.optimize, maize)),
        ("Command", command_seconds("optimize", maize, runs=5)),
    ):
        row(name, cell, ours, f"{peer / ours:,.0f}")


def _upgraded(file, folder):
    """A copy that means the same today: before `total_budget`, a plan's budget held for the mean of its years."""
    scheme, text = breedopt.load(file), file.read_text(encoding="utf-8")
    known = "total_budget" in (file.parents[1] / "schemes/scheme.py").read_text(encoding="utf-8")
    if scheme.plan_years and scheme.budget and not known:
        text = edited(text, {("budget",): None, ("total_budget",): f"{scheme.plan_years} * {scheme.budget.text}"})
    (folder / file.name).write_text(text, encoding="utf-8")
    return folder / file.name


def against_earlier(earlier):
    """Both run the earlier checkout's own scheme files, in turns, so that a busy machine slows them alike."""
    if earlier is None:
        print("\nNo earlier checkout is timed: give --earlier.")
        return
    import batches

    def compared(label, then, now):
        row(label, then, now, f"{then / now:.2f}")
        return then / now

    def optimize(label, file, *more):
        own = ((earlier, file), (ROOT, _upgraded(file, folder)))
        pairs = [
            [command_seconds("optimize", one, *more, checkout=code, runs=1) for code, one in own] for _ in range(2)
        ]
        return compared(label, *map(min, zip(*pairs, strict=True)))

    folder, files = Path(tempfile.mkdtemp(dir=SCRATCH.name)), sorted((earlier / "scenarios").glob("*.yaml"))
    header("Command", "Earlier", "Now", "Times faster")
    ratios = [optimize(f"`optimize` {file.stem}", file) for file in files]
    row("Their median", "", "", f"{statistics.median(ratios):.2f}")
    optimize("`optimize --report` dairy", earlier / "scenarios/dairy.yaml", "--report", folder / "report.html")
    arguments, times = batches.as_files(folder, 10_000), []
    for checkout in (earlier, ROOT):
        times.append(batches.measured(arguments, folder, environment(checkout))[0])
        shutil.rmtree(folder / "out")
    compared("`batch` of 10,000 dairy scheme files", *times)


def features():
    header("Work", "Python", "Command")
    row("`--help`", "", command_seconds("--help"))
    with tempfile.TemporaryDirectory() as folder:
        page, uncertain = Path(folder) / "report.html", Path(folder) / "uncertain.yaml"
        uncertain.write_text(workloads.UNCERTAIN, encoding="utf-8")
        dairy, wheat, pig, plan = (SCENARIOS / f"{name}.yaml" for name in ("dairy", "wheat", "pig", "dairy-plan"))
        for name, *files in (
            *(("evaluate", file) for file in (wheat, dairy, plan)),
            *(("frontier", file) for file in (wheat, dairy)),
            *(("pareto", file) for file in (dairy, pig)),
            ("uncertainty", uncertain),
            ("compare", wheat, SCENARIOS / "wheat-fast.yaml"),
        ):
            label = f"`{name}` {' '.join(file.stem for file in files)}"
            row(label, seconds(getattr(breedopt, name), *files), command_seconds(name, *files, runs=1))
        row(
            "Report on dairy",
            seconds(breedopt.report, dairy),
            command_seconds("evaluate", dairy, "--report", page, runs=1),
        )


def scenarios():
    header("Scenario", "`optimize()`", "Command")
    for name in breedopt.library():
        file = SCENARIOS / f"{name}.yaml"
        row(f"`{name}`", seconds(breedopt.optimize, file), command_seconds("optimize", file))


def page():
    """What the server does after a change; the browser's drawing is not counted."""
    if not importlib.util.find_spec("streamlit"):
        print("\nThe page is not timed: install the `app` extra.")
        return
    from streamlit import config
    from streamlit.testing.v1 import AppTest

    for name in ("browser.gatherUsageStats", "runner.magicEnabled"):
        config.set_option(name, OPTIONS[name] == "true")
    sys.argv[1:], this_script = [], sys.modules["__main__"]
    app = AppTest.from_file(str(ROOT / "app" / "page.py"), default_timeout=60).run()

    def move(step):
        app.slider[0].set_value(app.slider[0].value + step).run()

    def optimize():
        next(button for button in app.button if button.label == "Optimize").click().run()

    header("On the page", "A slider moves", "Optimize")
    for name in breedopt.library():
        app.selectbox[0].select(f"{name} (library)").run()
        first = app.slider[0]  # it moves one way, as the page remembers designs that it has shown
        step = first.step if first.value + 5 * first.step <= first.max else -first.step
        row(f"`{name}`", statistics.median(once(move, step) for _ in range(5)), once(optimize))
        assert not app.exception
        assert not app.error
    sys.modules["__main__"] = this_script  # streamlit has put the page there, where workers would look for this


def _sweep_of(count):
    scheme, table = designs(workloads.LIVESTOCK["Three-trait BLUP"], count)
    return once(breedopt.sweep, scheme, table), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def _growth_of(scheme, table):
    times = seconds(breedopt.evaluate, scheme), seconds(breedopt.sweep, scheme, table) / len(table)
    tracemalloc.start()
    breedopt.sweep(scheme, table)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return *times, f"{peak / 1e6:.0f} MB"


def growth():
    header("Size", "Alone", "In a sweep", "A sweep's memory")
    for noun, make, counts in (
        ("cohorts", workloads.with_cohorts, (10, 100)),
        ("crosses", workloads.with_crosses, (100, 1000)),
        ("traits", workloads.with_traits, (3, 10, 30)),
        ("stages", workloads.with_stages, (2, 3, 4, 6)),
        ("reference groups", workloads.with_groups, (5, 50)),
    ):
        for count in counts:
            row(f"{count:,} {noun}", *_growth_of(*designs(make(count), 100 if count == 50 else 500)))
    for count in (2, 20):
        scheme = breedopt.load(searched_lines(count))
        name = next(name for name, one in scheme.parameters.items() if one.searched)
        table = pd.DataFrame({name: np.linspace(0.5, 1, 500) * breedopt.evaluate(scheme).parameters[name]})
        row(f"{count} populations", *_growth_of(scheme, table))
    header("Three-trait BLUP designs", "`sweep()`", "Memory")
    for count in (10_000, 100_000):
        with multiprocessing.get_context("forkserver").Pool(1) as pool:  # so that the peak of memory is this sweep's
            time, megabytes = pool.apply(_sweep_of, [count])
        row(f"{count:,}", time, f"{megabytes:.0f} MB")


def searches():
    header("Searched numbers", "`optimize()`", "Designs tried")
    sized = {f"{count}, in one population": workloads.with_parameters(count) for count in (3, 10, 30)}
    sized |= {f"{4 * count}, in {count} line{'s' * (count > 1)}": searched_lines(count) for count in (1, 2, 4, 6)}
    for label, scheme in sized.items():
        start, optimum = time.process_time(), breedopt.optimize(scheme)
        row(label, time.process_time() - start, f"{optimum.designs_evaluated:,}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    every = "peers, earlier, features, scenarios, page, growth or searches; all by default"
    parser.add_argument("parts", nargs="*", help=every)
    parser.add_argument("--earlier", type=Path, metavar="FOLDER", help="a checkout of an earlier commit")
    parser.add_argument("--stored", nargs="+", default=[], choices=["selaction", "selectiongain"], help="do not run it")
    options = parser.parse_args()
    parts = {"peers": partial(against_peers, options.stored), "earlier": partial(against_earlier, options.earlier)}
    parts |= {part.__name__: part for part in (features, scenarios, page, growth, searches)}
    breedopt.report(SCENARIOS / "wheat.yaml")  # loads the libraries
    for name in options.parts or parts:
        parts.get(name, partial(parser.error, f"there is no part '{name}'"))()
