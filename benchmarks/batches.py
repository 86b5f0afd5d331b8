"""Time `breedopt batch` as a user runs it, outputs included. Needs psutil; names on the command line pick cases."""

import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import breedopt
import numpy as np
import pandas as pd
import psutil
from breedopt.schemes.writing import with_values
from tables import header, row
from workloads import COMMAND


def table(rows):
    random = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "scheme": "dairy.yaml",
            "chip": random.uniform(10, 40, rows).round(2),
            "reference_cows": random.integers(0, 20_000, rows),
            "heifers": random.integers(400, 8000, rows),
            "traits.milk.heritability": random.uniform(0.2, 0.4, rows).round(3),
        }
    )


def as_csv(folder, rows):
    table(rows).to_csv(folder / "table.csv", index=False)
    return ["table.csv"]


def as_workbook(folder, rows):
    table(rows).to_excel(folder / "table.xlsx", index=False)
    return ["table.xlsx"]


def as_files(folder, rows):
    (folder / "files").mkdir()
    text = (folder / "dairy.yaml").read_text(encoding="utf-8")
    text = with_values(text, {"chip": "CHIP", "heifers": "HEIFERS"})
    for number, one in enumerate(table(rows).itertuples()):
        changed = text.replace("CHIP", str(one.chip)).replace("HEIFERS", str(one.heifers))
        (folder / f"files/{number}.yaml").write_text(changed, encoding="utf-8")
    return ["files"]


def optimized(species):
    def write(folder, rows):
        budget = breedopt.evaluate(folder / f"{species}.yaml").budget
        budgets = np.linspace(0.8 * budget, 1.5 * budget, rows).round().tolist()
        (folder / "batch.yaml").write_text(f"scheme: {species}.yaml\ngrid: {{budget: {budgets}}}")
        return ["batch.yaml", "--optimize"]

    return write


CASES = {
    "csv-10": ("10 dairy scenarios, evaluated", as_csv, 10),
    "csv": ("10,000 from a CSV table", as_csv, 10_000),
    "csv-100000": ("100,000 from a CSV table", as_csv, 100_000),
    "xlsx": ("10,000 from a workbook", as_workbook, 10_000),
    "files": ("10,000 as separate scheme files", as_files, 10_000),
    "optimize-wheat": ("100 wheat scenarios, optimized", optimized("wheat"), 100),
    "optimize-dairy": ("100 dairy scenarios, optimized", optimized("dairy"), 100),
}


def measured(arguments, folder, environment=None):
    """CPU seconds, and the most megabytes that the command and its workers held at once."""
    command = [*COMMAND, "batch", *arguments, "--output", "out"]
    cpu, memory = {}, 0
    process = psutil.Popen(command, cwd=folder, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.Error):
            family = [process, *process.children(recursive=True)]
            cpu |= {one.pid: sum(one.cpu_times()[:2]) for one in family}
            memory = max(memory, sum(one.memory_info().rss for one in family))
        time.sleep(0.1)
    assert process.returncode == 0
    return sum(cpu.values()), memory / 1e6


if __name__ == "__main__":
    header("Batch", "CPU time, with workers", "Memory, with workers")
    for name in sys.argv[1:] or CASES:
        folder, (label, write, rows) = Path(tempfile.mkdtemp()), CASES[name]
        for species in ("dairy", "wheat"):
            breedopt.new(species, folder)
        cpu, memory = measured(write(folder, rows), folder)
        row(label, cpu, f"{memory:,.0f} MB")
        shutil.rmtree(folder)
