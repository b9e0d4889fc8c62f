"""Measures how good CLEVER's solutions are.

    clever_quality.py SHOAL DATA pmed|pam|default|race|local

pmed: the gaps to the optima. pam: on many points. Both run FasterPAM (pip install kmedoids) too.
default: the default search beside long races, and its speed with an expression. race: racing beside
independent restarts, at equal work. local: 25 iterations with and without replacements from the
same region.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import kmedoids
import numpy as np
from scipy.sparse.csgraph import shortest_path
from scipy.spatial.distance import cdist

SHOAL, DATA = Path(sys.argv[1]).resolve(), Path(sys.argv[2])
SEEDS = range(1, 21)
PROBLEMS = {
    "housing": f"{DATA}/regional/california_housing.csv.gz --columns latitude,longitude "
    "--metric euclidean --values median_house_value --samples 15 --resample 12",
    "quakes": f"{DATA}/earthquakes/world_m4.5_2018.csv.gz --columns latitude,longitude "
    "--values depth --initial-regions 50 --samples 15 --resample 12",
    "cluto": f"{DATA}/shapes/cluto-t7-10k.arff --columns 1,2 --regions 30 "
    "--neighbourhood 2 --samples 15 --resample 12",
}


def clever(options: str) -> Any:
    with tempfile.TemporaryDirectory() as folder:
        line = [str(SHOAL), "clever", *options.split(), "-o", folder, "--quiet"]
        subprocess.run(line, check=True, stderr=subprocess.DEVNULL)
        return json.loads(Path(folder, "summary.json").read_text())


def pmed(folder: str) -> None:
    optima = dict(line.split() for line in (DATA / "pmed/pmedopt.txt").read_text().splitlines())
    gaps, seconds, peer = [], [], []
    for path in sorted((DATA / "pmed").glob("pmed[0-9]*.txt")):
        (size, _, medians), *edges = np.loadtxt(path, dtype=int)
        costs = np.zeros((size, size))
        for i, j, cost in edges:
            costs[i - 1, j - 1] = costs[j - 1, i - 1] = cost
        np.save(f"{folder}/d.npy", shortest_path(costs))
        summary = clever(f"--distances {folder}/d.npy --regions {medians}")
        gaps.append(-100 * summary["fitness"] / float(optima[path.stem]) - 100)
        seconds.append(summary["seconds"]["total"])
        matrix = np.load(f"{folder}/d.npy")
        start = time.perf_counter()
        losses = [
            kmedoids.fasterpam(matrix, int(medians), random_state=seed, n_cpu=1).loss
            for seed in range(10)
        ]
        peer.append(
            (100 * min(losses) / float(optima[path.stem]) - 100, time.perf_counter() - start)
        )
        print(f"{path.stem}: gap {gaps[-1]:.3f}% in {seconds[-1]:.2f} s", flush=True)
    times = f"longest {max(seconds):.2f} s, mean {np.mean(seconds):.3f} s"
    print(f"mean gap {np.mean(gaps):.3f}%, {times}")
    print("FasterPAM, best of ten: gap {:.3f}%, mean {:.3f} s".format(*np.mean(peer, 0)))


def default(_: str) -> None:
    table = (
        f"{DATA}/regional/california_housing.csv.gz --columns latitude,longitude --permutations 0"
    )
    value = "median_house_value"
    for name, options, seeds in [
        ("default", f"--values {value}", 10),
        ("an expression", f"--reward max(0,var({value})/all(var({value}))-1.2)^2*size^1.4", 10),
        ("one climb", f"--values {value} --restarts 1", 10),
        ("a race of 256", f"--values {value} --race --restarts 256", 3),
        ("an evolution of 512", f"--values {value} --evolve --restarts 512", 3),
    ]:
        runs = [clever(f"{table} {options} --seed {seed}") for seed in SEEDS[:seeds]]
        fitness = [run["fitness"] for run in runs]
        seconds = np.mean([run["seconds"]["total"] for run in runs])
        spread = f"from {min(fitness):.0f} to {max(fitness):.0f}"
        print(f"{name}: {np.mean(fitness):.0f}, {spread}, in {seconds:.2f} s", flush=True)


def pam(folder: str) -> None:
    points = np.random.default_rng(1).random((20_000, 8))
    np.save(f"{folder}/x.npy", points)
    loss = -clever(f"{folder}/x.npy --regions 80 --threads 1")["fitness"]
    print(f"shoal: loss {loss:.1f} in {sum(os.times()[2:4]):.2f} CPU s")
    start = time.process_time()
    matrix = np.empty((len(points), len(points)), np.float32)
    for first in range(0, len(points), 500):
        matrix[first : first + 500] = cdist(points[first : first + 500], points)
    middle = time.process_time()
    loss = kmedoids.fasterpam(matrix.T, 80, random_state=1, n_cpu=1).loss
    search = time.process_time() - middle
    print(f"FasterPAM: loss {loss:.1f} in {middle - start:.2f} + {search:.2f} CPU s")


def report(name: str, ours: list[float], theirs: list[float]) -> None:
    gain = 100 * (np.array(ours) - theirs) / abs(np.mean(theirs))
    error = gain.std(ddof=1) / np.sqrt(len(gain))
    tally = f"better in {(gain > 0).sum()}, worse in {(gain < 0).sum()} of {len(gain)}"
    print(f"{name}: {tally}; {gain.mean():+.2f}% ± {error:.2f}", flush=True)


def race(_: str) -> None:
    for name, options in PROBLEMS.items():
        raced, alone, counts = [], [], []
        for seed in SEEDS:
            summary = clever(f"{options} --local 0.5 --race --seed {seed}")
            runs = clever(f"{options} --local 0.5 --restarts 14 --seed {seed}")["runs"]
            # As many whole runs as come nearest to the race's number of neighbours.
            work = np.cumsum([run["neighbours"] for run in runs]) / summary["neighbours"]
            count = int(np.argmin(abs(work - 1))) + 1
            raced.append(summary["fitness"])
            alone.append(max(run["fitness"] for run in runs[:count]))
            counts.append((count, work[count - 1]))
        report(name, raced, alone)
        print("  against {:.1f} runs, with {:.2f} of the race's work".format(*np.mean(counts, 0)))


def local(_: str) -> None:
    for name, options in PROBLEMS.items():
        ours, paper = (
            [
                clever(f"{options} --local {share} --max-iterations 25 --restarts 1 --seed {seed}")
                for seed in SEEDS
            ]
            for share in (0.5, 0)
        )
        report(name, [s["fitness"] for s in ours], [s["fitness"] for s in paper])
        print(
            "  neighbours:",
            *(round(np.mean([s["neighbours"] for s in side])) for side in (ours, paper)),
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        {part.__name__: part for part in (pmed, pam, default, race, local)}[sys.argv[3]](scratch)
