"""Predictions against stored runs of `simulate`, by kind: `python benchmarks/own_simulations.py [--again]`.

With --again the runs are made anew, which takes about five minutes, and the stored file is replaced.
"""

import argparse
import json
import sys
from pathlib import Path

import breedopt

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from relatives import own_simulation_errors
from validation import row, spread


def again(file):
    stored = json.loads(file.read_text())
    for case in stored["cases"]:
        found = breedopt.simulate(case["scheme"], replicates=case["replicates"], seed=1).simulated
        case["simulated"] = {
            name: {"mean": float(f"{found[name].mean:.4g}"), "se": float(f"{found[name].se:.2g}")}
            for name in case["simulated"]
        }
    cases = ",\n".join(map(json.dumps, stored["cases"]))
    file.write_text(f'{{"origin": {json.dumps(stored["origin"])},\n"cases": [\n{cases}\n]}}\n')


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--again", action="store_true")
    if parser.parse_args().again:
        again(Path(__file__).parents[1] / "tests/data/own-simulations.json")
    for kind, (gain, inbreeding) in own_simulation_errors().items():
        row(kind, len(gain), spread(gain), spread(inbreeding))
