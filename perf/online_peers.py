"""Times Shoal's whole online step beside its fastest peer, and prints the ratios.

    online_peers.py ONLINE_SPEED cpu    one core, against faiss's exact search
    online_peers.py ONLINE_SPEED gpu    against PyTorch, which searches and adds

ONLINE_SPEED is the benchmark program of that name. Neither peer tests a boundary, expires, merges
or creates. Their time does not depend on the data, so each is timed once for a size.
"""

import argparse
import json
import os
import statistics
import subprocess
import time
from collections.abc import Callable

SIZES = [(2, 1000), (34, 100), (34, 1000), (128, 1000)]
DATA = ["gaussians", "uniform", "drift"]


def median_seconds(work: Callable[[], None]) -> float:
    seconds = []
    for _ in range(6):
        start = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds[1:])


def faiss_rate(dims: int, centres: int, buffer: int) -> float:
    """The better of its two search paths."""
    import faiss
    import numpy as np

    random = np.random.default_rng(1)
    buffers = random.random((30, buffer, dims), dtype=np.float32)
    index = faiss.IndexFlatL2(dims)
    index.add(random.random((centres, dims), dtype=np.float32))

    def work() -> None:
        for rows in buffers:
            index.search(rows, 1)

    seconds = []
    for threshold in (1, 1 << 30):
        faiss.cvar.distance_compute_blas_threshold = threshold
        seconds.append(median_seconds(work))
    return len(buffers) * buffer / min(seconds)


def torch_rate(dims: int, centres: int, buffer: int) -> float:
    import torch

    buffers = torch.rand(min(200, 2**29 // dims // buffer), buffer, dims, device="cuda")
    sums = torch.rand(centres, dims, device="cuda", dtype=torch.float64)
    squares = sums * sums
    counts = torch.ones(centres, device="cuda", dtype=torch.float64)
    ones = torch.ones(buffer, device="cuda", dtype=torch.float64)
    blobs = sums.float()[torch.randint(centres, buffers.shape[:2], device="cuda")]
    buffers = blobs + 0.01 * buffers  # keeps the clusters even, which suits its atomic adds

    def work() -> None:
        for rows in buffers:
            means = (sums / counts[:, None]).float()
            nearest = torch.addmm(means.square().sum(1), rows, means.T, alpha=-2).argmin(1)
            exact = rows.double()
            sums.index_add_(0, nearest, exact)
            squares.index_add_(0, nearest, exact.square())
            counts.index_add_(0, nearest, ones)
        torch.cuda.synchronize()

    return len(buffers) * buffer / median_seconds(work)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program")
    parser.add_argument("device", choices=["cpu", "gpu"])
    arguments = parser.parse_args()
    if arguments.device == "cpu":
        os.environ.update(OMP_NUM_THREADS="1", OMP_PROC_BIND="false", OPENBLAS_NUM_THREADS="1")
        peer, cases = faiss_rate, [(d, q, 1000) for d, q in SIZES]
    else:
        peer, cases = (
            torch_rate,
            [(d, q, b) for b in (1000, 65536) for d, q in [*SIZES, (768, 1000)]],
        )

    names = [f"{data}:{d}:{q}:{b}" for d, q, b in cases for data in DATA]
    print("million rows a second (ratio to the peer; fewest alive; share absorbed)")
    print("buffer", "dims", "q", "peer", *DATA, sep=" | ")
    results = map(json.loads, subprocess.check_output([arguments.program, *names]).splitlines())
    for dims, centres, buffer in cases:
        rate = peer(dims, centres, buffer)
        cells = [
            f"{r['rate'] / 1e6:.3g} ({r['rate'] / rate:.2f}x; {r['alive']}; {r['absorbed']:.3f})"
            for r in (next(results) for _ in DATA)
        ]
        print(buffer, dims, centres, f"{rate / 1e6:.3g}", *cells, sep=" | ", flush=True)


if __name__ == "__main__":
    main()
