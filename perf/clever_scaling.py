"""Times CLEVER on more and more threads or ranks, and prints one JSON line for each run.

    clever_scaling.py BIN DATA paper|threads|ranks|weak [COUNT...]

BIN holds `shoal` and `clever_speed`, and DATA the public data. paper: table 4 of the CLEVER paper,
with the engine beside its three versions. threads: the engine on the cases of the targets. ranks:
`shoal clever` on ranks of one thread; MPIEXEC is the launcher, as in stream_ranks.py. weak: the
same, with as many rows for each rank as there are in all under `ranks`.
"""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from stream_ranks import launch

BIN, DATA = (Path(word).resolve() for word in sys.argv[1:3])
COUNTS = [int(word) for word in sys.argv[4:]] or [1, 2, 4, 8, 16]
QUAKES = f"earthquakes={DATA}/earthquakes/world.csv.gz"


def on_threads(case: str, requests: list[str]) -> Iterator[dict[str, Any]]:
    for threads in COUNTS:
        line = [str(BIN / "clever_speed"), case, *requests, f"--kokkos-num-threads={threads}"]
        for text in subprocess.check_output(line, text=True).splitlines():
            run = json.loads(text)
            name = f"{case.partition('=')[0]} {run['version']}"
            yield {"case": name, "threads": threads, **run}


def paper() -> Iterator[dict[str, Any]]:
    # The paper's versions would take hours to converge, so the larger cases are cut short.
    for case, iterations in [("ovals", 10), (QUAKES, 1), ("gaussians:291061", 1)]:
        versions = ["loop", "incremental", "task", "engine"]
        yield from on_threads(case, [f"{version}:{iterations}:paper" for version in versions])
    yield from on_threads("gaussians", ["engine:10:paper"])


def threads() -> Iterator[dict[str, Any]]:
    yield from on_threads(QUAKES, ["engine:200"])
    yield from on_threads("gaussians", ["engine:20"])


def ranks(grows: bool = False) -> Iterator[dict[str, Any]]:
    shoal, iterations = str(BIN / "shoal"), 20
    generate = "generate gaussians --dims 8 --clusters 200 --sigma 0.1 -o x.npy --force --quiet"
    line = "clever x.npy --columns 1-8 --fitness compactness --regions 80 --neighbourhood 3"
    call = [*line.split(), "--restarts=1", "--permutations=0"]
    for count in COUNTS:
        rows = 2_910_613 * (count if grows else 1)
        subprocess.run([shoal, *generate.split(), f"--points={rows}"], check=True)
        summary, memory = launch(shoal, count, [*call, f"--max-iterations={iterations}"])
        yield {
            "case": "gaussians",
            "ranks": count,
            "objects": rows,
            "seconds": summary["seconds"]["search"],
            "read_seconds": summary["seconds"]["read"],
            "neighbours": summary["neighbours"],
            "fitness": summary["fitness"],
            "peak_mb": [round(memory[0]), round(max(memory[1:], default=0))],
        }
    if grows:
        return
    start = launch(shoal, COUNTS[-1], [*call, "--max-iterations=0"])[0]
    sent = (summary["bytes_sent"] - start["bytes_sent"]) / iterations
    print(json.dumps({"bytes_to_start": start["bytes_sent"], "bytes_an_iteration": sent}))


def weak() -> Iterator[dict[str, Any]]:
    return ranks(grows=True)


TABLES: dict[str, Callable[[], Iterator[dict[str, Any]]]] = {
    "paper": paper,
    "threads": threads,
    "ranks": ranks,
    "weak": weak,
}

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        first: dict[str, float] = {}
        for run in TABLES[sys.argv[3]]():
            speed_up = first.setdefault(run["case"], run["seconds"]) / run["seconds"]
            print(json.dumps({**run, "speed_up": round(speed_up, 2)}), flush=True)
