"""Times `shoal clever` on each fitness and metric, and on sizes and shapes it was not tuned to.

    clever_shapes.py SHOAL [WORD...]

Prints one JSON line for each case whose name holds one of the words. `seconds` is the whole
command, and `search_seconds` the call of the library within it.
"""

import json
import os
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

EXTRA_COLUMNS = 13  # twelve values and a label
SHORT = "--initial-regions 50 --max-iterations 20 --resample 0 --restarts 1 --permutations 0"


class Case(NamedTuple):
    name: str
    rows: int
    dims: int
    options: str
    kind: str = "gaussians"
    classes: int = 10


def fitnesses(values: int) -> dict[str, str]:
    """The options of each fitness, for values in the columns from 3 on."""
    several = ["colocation", "correlation", "regression"]
    return {
        "purity": "--label 15",
        "variance": "--values 3",
        "compactness": "",
        **{name: f"--fitness {name} --values 3-{2 + values}" for name in several},
    }


def cases() -> Iterator[Case]:
    for size, rows, search in [("small", 1000, ""), ("usual", 330_000, SHORT)]:
        for name, options in fitnesses(3).items():
            yield Case(f"{size} {name}", rows, 2, f"{options} {search}")
        medoids = search.replace("initial-", "") or "--regions 10"
        yield Case(f"{size} medoids", rows, 2, medoids)
        for metric in ("manhattan", "haversine"):
            yield Case(f"{size} {metric}", rows, 2, f"--metric {metric} {search}")
    yield Case("tenfold variance", 3_300_000, 2, f"--values 3 {SHORT}")
    yield Case("wide purity", 330_000, 2, f"--label 15 {SHORT}", classes=1000)
    yield Case("wide colocation", 330_000, 2, f"{fitnesses(8)['colocation']} {SHORT}")
    yield Case("wide regression", 330_000, 2, f"{fitnesses(12)['regression']} {SHORT}")
    yield Case("many regions", 330_000, 2, "--regions 5000 --max-iterations 20 --resample 0")
    yield Case("two regions", 330_000, 2, "--regions 2 --max-iterations 20 --resample 0")
    for kind in ("gaussians", "uniform", "duplicates"):
        for dims in (1, 3, 17, 100, 1000):
            yield Case(f"{kind} d={dims}", 10_000 if dims == 1000 else 100_000, dims, SHORT, kind)


def table_of(case: Case) -> np.ndarray:
    random = np.random.default_rng(1)
    shape = (case.rows, case.dims)
    points = random.random(shape)
    if case.kind != "uniform":
        points = points[random.integers(20, size=case.rows)] + 0.05 * random.normal(size=shape)
    if case.kind == "duplicates":  # nine rows in ten are one of three
        copies = random.random(case.rows) < 0.9
        points[copies] = points[random.integers(3, size=copies.sum())]
    if case.dims != 2:
        return points
    wave = np.sin(9 * points[:, :1])
    values = random.normal(size=(case.rows, EXTRA_COLUMNS - 1)) * (2 + wave)
    values[:, :1] += wave * values[:, 1:2]
    labels = (points[:, 1] + 0.03 * random.normal(size=case.rows)) * case.classes // 1
    return np.column_stack([60 * points, values, labels % case.classes])


def measure(shoal: str, case: Case, folder: Path) -> dict[str, object]:
    # In a process of its own, since a child starts with the peak memory of its parent.
    if (maker := os.fork()) == 0:
        np.save(folder / "rows.npy", table_of(case).astype(np.float32))
        os._exit(0)
    os.waitpid(maker, 0)
    line = f"clever {folder}/rows.npy --columns 1-{case.dims} -o {folder}/out --force --quiet"
    start = time.perf_counter()
    child = os.posix_spawn(shoal, [shoal, *line.split(), *case.options.split()], os.environ)
    _, status, usage = os.wait4(child, 0)
    seconds = time.perf_counter() - start
    if status != 0:
        sys.exit(f"{case.name} failed")
    summary = json.loads((folder / "out/summary.json").read_text())
    return {
        "case": case.name,
        "rows": case.rows,
        "seconds": round(seconds, 3),
        "cpu_seconds": round(usage.ru_utime + usage.ru_stime, 3),
        "search_seconds": round(summary["seconds"]["search"], 3),
        "neighbours": summary["neighbours"],
        "peak_mb": usage.ru_maxrss // 977,
    }


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for case in cases():
            if any(word in case.name for word in sys.argv[2:] or [""]):
                print(json.dumps(measure(sys.argv[1], case, Path(scratch))), flush=True)
