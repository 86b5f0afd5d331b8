"""The schemes that are timed."""

import copy
import sys
from itertools import pairwise
from pathlib import Path

import yaml

ROOT = Path(__file__).parents[1]
SCENARIOS = ROOT / "scenarios"
COMMAND = [sys.executable, "-P", "-c", "from breedopt.cli import main; main()"]
sys.path.insert(0, str(ROOT / "tests"))
from cases import GENOTYPE, OWN, one_trait, path, recurrent_scheme, stored  # noqa: E402

_STORED = {case["id"]: case["scheme"] for case in stored("livestock.json")}


def with_traits(count):
    scheme = copy.deepcopy(_STORED["pig_blup_3t"])
    scheme["traits"] = {f"t{n}": {"heritability": 0.1 + n % 5 / 10, "genetic_sd": 1, "value": 1} for n in range(count)}
    scheme["correlations"] = [{"traits": pair, "genetic": 0.3, "residual": 0.1} for pair in pairwise(scheme["traits"])]
    for one in scheme["paths"].values():
        for source in one["stages"][0]["information"]:
            source.pop("traits", None)
    return scheme


def _three_stages():
    scheme = copy.deepcopy(_STORED["pig_blup_3t"])
    for one in scheme["paths"].values():
        (parents, own, *sibs), keep = one["stages"][0]["information"], one["stages"][0]["keep"]
        one["stages"] = path(400, (300, own), (180, parents), (keep, *sibs))["stages"]
    return scheme


def _five_traits():
    """SelAction is asked for one index for both sexes, so every trait is recorded on all."""
    return _STORED["pig_blup_5t"] | {"paths": with_traits(5)["paths"]}


def _four_ages():
    scheme = copy.deepcopy(_STORED["pig_blup_3t"])
    for name, one in scheme["paths"].items():
        (stage,) = one["stages"]
        ages = [{"age": age, "candidates": 480 - 80 * age, "information": stage["information"]} for age in range(1, 5)]
        scheme["paths"][name] = {"keep": stage["keep"], "ages": ages}
    return scheme


LIVESTOCK = {
    "One-trait BLUP": _STORED["pig_blup_1t"],
    "Three-trait BLUP": _STORED["pig_blup_3t"],
    "Five-trait BLUP": _five_traits(),
    "Three genomic traits": _STORED["dairy_gs_only_3t"],
    "Three-trait BLUP in three stages": _three_stages(),
    "Three-trait BLUP over four ages": _four_ages(),
}
UNCERTAIN = f"""
extends: '{SCENARIOS / "dairy.yaml"}'
parameters:
  chip: {{value: 25, uncertain: [15, 35]}}
  segments: {{value: 3000, uncertain: [1500, 6000]}}
genome: {{segments: segments}}
"""


def swept(scheme):
    """The scheme with its number of sires (or lines) as the parameter `kept`, and today's value of that."""
    scheme = copy.deepcopy(scheme)
    name = next(iter(scheme["paths"]))
    first = scheme["paths"][name] = copy.deepcopy(scheme["paths"][name])
    holder = first if "keep" in first else first["stages"][-1]
    today, holder["keep"] = holder["keep"], "kept"
    return scheme | {"parameters": scheme.get("parameters", {}) | {"kept": today}}, today


def with_stages(count):
    trials = [(round(3000 / 300 ** (n / count)), {"source": "trial", "locations": n}) for n in range(1, count + 1)]
    return one_trait({"lines": path(3000, *trials)}, model={}, trait={"interactions": {"location": 0.5, "year": 0.3}})


def with_cohorts(count):
    scheme = recurrent_scheme(stored("recurrent.json")[0], years=count)
    scheme["paths"]["sires"]["stages"][-1]["keep"] = 25
    return scheme


def with_crosses(count):
    lines = path(30 * count, (100, {"source": "trial", "locations": 2})) | {"crosses": count}
    return one_trait({"lines": lines}, model={}, trait={"interactions": {"location": 0.5}})


def with_groups(count):
    """The size of one group follows `kept`, so that every design has a reference of its own."""
    scheme = yaml.safe_load((SCENARIOS / "dairy.yaml").read_bytes())
    groups = {f"g{n}": {"size": 100 * n, "progeny": 5 * n, "renewed": 0.2} for n in range(1, count)}
    return scheme | {"reference": groups | {"cows": {"size": "100 * kept"}}}


def with_parameters(count):
    groups = {f"g{n}": {"size": f"n{n}", "progeny": 1 + n, "cost": 10 + n} for n in range(count - 1)}
    lines = path("born", (20, GENOTYPE, OWN))
    lines["stages"][0]["cost"] = 20
    parameters = {f"n{n}": {"min": 0, "max": 300} for n in range(count - 1)} | {"born": {"min": 20, "max": 20_000}}
    more = {"genome": {"segments": 2000}, "reference": groups, "parameters": parameters, "budget": 4000 * count}
    return one_trait({"lines": lines}, model={}, **more)
