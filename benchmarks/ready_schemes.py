"""Every ready scheme, predicted against simulated: today's design, the best one, and its neighbours.

Run from the repository root: `python benchmarks/ready_schemes.py [NAME ...] [--replicates N] [--no-neighbours]`.
A neighbour has one searched number a quarter above or below the optimum's, and the others searched again, so it keeps
the budget and the limits. All designs of a scheme are simulated on the same founders and random numbers.
The best of several noisy neighbours looks too good, so it meets the optimum again, on another seed and twice as often.
"""

import argparse
import time
from pathlib import Path

import breedopt
import numpy as np
from breedopt.optimizer.search import optimized
from breedopt.studies.simulations import simulate_designs

SCENARIOS = Path(__file__).parents[1] / "scenarios"


def neighbours(scheme, optimum):
    found = {}
    for name, ends in optimum.ranges.items():
        best = optimum.best.parameters[name]
        if isinstance(best, str):
            values = ends
        else:
            values = np.clip([0.75 * best, 1.25 * best] if best else [0.1 * ends[-1]], ends[0], ends[-1])
            values = (np.rint(values).astype(int) if best % 1 == 0 else values).tolist()
        for value in set(values) - {best}:
            try:
                fixed = breedopt.load(scheme, **{name: value})
                design = optimized(fixed, 0) if len(optimum.ranges) > 1 else fixed
                if breedopt.evaluate(design).feasible:
                    found[f"{name} = {value}"] = design
            except breedopt.InputError:
                continue  # no design with this value keeps the limits
    return found


def objective(result, name):
    """By replicate. Returns are not simulated, so they are taken in proportion to the simulated gain."""
    if name in result.programmes:
        return np.array(result.programmes[name])
    predicted, gains = result.predicted, np.array(result.programmes["gain_per_year"])
    if name == "net_present_value":
        return predicted.discounted_return * gains / predicted.gain_per_year - predicted.discounted_cost
    return gains


def cells(result):
    for name, digits in (("gain_per_year", ".3g"), ("inbreeding_per_generation", ".2%")):
        if check := result.checks.get(name):
            error = result.simulated[name].se / abs(check.simulated)
            yield from (f"{check.predicted:{digits}}", f"{check.simulated:{digits}}")
            yield f"{check.difference:+.1%} ± {error:.1%}"
        else:
            yield from "---"


def best_neighbour(results, designs, name, options):
    if not results:
        return "-"
    label = max(results, key=lambda label: objective(results[label], name).mean())
    replicates = 2 * len(objective(results[label], name))
    again = simulate_designs([designs["best"], designs[label]], replicates, seed=1, jobs=options.jobs)
    best, neighbour = (objective(one, name) for one in again)
    gaps = (neighbour - best) / abs(best.mean())
    return f"{gaps.mean():+.1%} ± {gaps.std(ddof=1) / replicates**0.5:.1%} ({label}, of {len(results)})"


def row(*cells):
    print("| " + " | ".join(cells) + " |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=list(breedopt.library()))
    parser.add_argument("--replicates", type=int)
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--set", nargs="+", default=[], metavar="PLACE=VALUE")
    parser.add_argument("--neighbours", action=argparse.BooleanOptionalAction, default=True)
    parser.add_argument("--optimum", action=argparse.BooleanOptionalAction, default=True)
    options = parser.parse_args()
    row("Scheme", "Design", "Gain per year", "Simulated", "Error", "Inbreeding", "Simulated", "Error", "Best neighbour")
    row(*["---"] * 9)
    started = time.monotonic()
    for name in options.names:
        scheme = breedopt.load(SCENARIOS / f"{name}.yaml", **dict(one.split("=") for one in options.set))
        designs = {"today": scheme}
        if options.optimum:
            optimum = breedopt.optimize(scheme)
            designs["best"] = breedopt.load(scheme, **{key: optimum.best.parameters[key] for key in optimum.ranges})
            designs |= neighbours(scheme, optimum) if options.neighbours else {}
        results = simulate_designs(list(designs.values()), options.replicates, jobs=options.jobs)
        results = dict(zip(designs, results, strict=True))
        row(name, "today", *cells(results.pop("today")), "")
        if best := results.pop("best", None):
            row("", "best", *cells(best), best_neighbour(results, designs, scheme.objective.text.split()[-1], options))
    print(f"\n{time.monotonic() - started:.0f} s")
