"""Times the installed Python package beside C++ on the same rows, and beside River's CluStream.

python3 perf/python_speed.py build/bin DATA [--no-river]

With a build for CUDA, the rows are a PyTorch tensor on the GPU.
"""

import argparse
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import shoal
from bench import CORES, Programs, Row, describe_cpu, figure, print_table

ON_GPU = shoal.backend == "Cuda"


def measured_sets(data: Path) -> dict[str, Any]:
    kdd = pd.read_csv(data / "kdd99/kddcup.data_10_percent.gz", header=None)
    quakes = pd.read_csv(data / "earthquakes/world.csv.gz")
    return {
        "earthquakes": quakes[["latitude", "longitude", "depth"]].to_numpy(np.float32),
        "KDD'99": kdd.drop(columns=[1, 2, 3, 41]).to_numpy(np.float32),
    }


def gaussians(count: int, dims: int) -> Any:
    random = np.random.default_rng(0)
    rows = 0.02 * random.standard_normal((count, dims), np.float32)
    return rows + random.random((20, dims), np.float32)[random.integers(20, size=count)]


def least_seconds(work: Callable[[], object]) -> float:
    """Returns the least time of five runs after a first."""
    seconds = []
    for _ in range(6):
        start = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - start)
    return min(seconds[1:])


def whole_arrays(programs: Programs, sets: dict[str, Any]) -> Iterator[Row]:
    buffer = 65_536 if ON_GPU else 4096
    for name, given in sets.items():
        rows = np.ascontiguousarray(given)
        with tempfile.NamedTemporaryFile() as file:
            rows.tofile(file.name)
            (compiled,) = programs.results(
                "clusterer_speed", file.name, rows.shape[1], buffer, threads=CORES
            )
        if ON_GPU:
            import torch

            rows = torch.asarray(rows, device="cuda")
        model = shoal.StreamClusterer(buffer=buffer)
        row = {"rows": f"{name}, {len(rows):,} x {rows.shape[1]}"}
        for call in ("partial_fit", "predict"):
            seconds = least_seconds(partial(getattr(model, call), rows))
            row[call] = f"{figure(len(rows) / seconds / 1e6)} ({compiled[call] / seconds:.2f})"
        yield row


def single_rows(sets: dict[str, Any]) -> Iterator[Row]:
    """Both have their default options, and have taken 12,000 rows before they are timed."""
    from river.cluster import CluStream

    for name, given in sets.items():
        rows = np.random.default_rng(0).permutation(given)[:32_000].astype(float)
        rates = {}
        for method, learn, each in [
            ("Shoal", shoal.StreamClusterer().partial_fit, list(rows[:, None])),
            (
                "River",
                CluStream(seed=0).learn_one,
                [dict(enumerate(row)) for row in rows[:14_000].tolist()],
            ),
        ]:
            for one in each[:12_000]:
                learn(one)
            start = time.perf_counter()
            for one in each[12_000:]:
                learn(one)
            rates[method] = (len(each) - 12_000) / (time.perf_counter() - start)
        cells = {method: figure(rate) for method, rate in rates.items()}
        yield {"rows": name, **cells, "ratio": figure(rates["Shoal"] / rates["River"])}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("programs", type=Path, help="the bin folder of a build with benchmarks")
    parser.add_argument("data", type=Path, help="the folder of public data")
    parser.add_argument("--no-river", dest="river", action="store_false")
    options = parser.parse_args()
    print(describe_cpu())
    sets = measured_sets(options.data)
    made = {
        "Gaussians": gaussians(10_000_000 if ON_GPU else 1_000_000, 34),
        "a small batch": gaussians(10_000, 8),
    }
    title = "Million rows a second from Python (and the ratio to C++)"
    print_table(title, whole_arrays(Programs(options.programs), made | sets))
    if options.river:
        print_table("Rows a second, with one row a call", single_rows(sets))


if __name__ == "__main__":
    main()
