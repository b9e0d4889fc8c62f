"""Shoal's peers on one CPU core. Each is imported when it is called, so any may be absent."""

import os
import time

from bench import cpu_field, median_seconds

# Before NumPy or faiss loads its OpenBLAS, which takes a recent CPU that it does not know for an
# old one, and is then up to four times slower. Settings that the machine brings can do the same.
os.environ["OPENBLAS_NUM_THREADS"] = "1"
if "avx512vl" in cpu_field("flags").split():
    os.environ["OPENBLAS_CORETYPE"] = "SkylakeX"
    os.environ.pop("OPENBLAS_L2_SIZE", None)

import numpy as np


def gemm_flops(dtype: str) -> float:
    matrix = np.random.default_rng(1).random((1536, 1536)).astype(dtype)
    other = matrix.copy()
    return 2 * 1536**3 / median_seconds(lambda: matrix @ other)


def faiss_rows(dims: int, centres: int, buffer: int) -> float:
    """Rows a second of an exact search, by the faster of its two paths."""
    import faiss

    faiss.omp_set_num_threads(1)
    random = np.random.default_rng(1)
    buffers = random.random((30, buffer, dims), dtype=np.float32)
    index = faiss.IndexFlatL2(dims)
    index.add(random.random((centres, dims), dtype=np.float32))
    seconds = []
    for threshold in (1, 1 << 30):
        faiss.cvar.distance_compute_blas_threshold = threshold
        seconds.append(median_seconds(lambda: [index.search(rows, 1) for rows in buffers]))
    return len(buffers) * buffer / min(seconds)


def minibatch_rows(dims: int, centres: int, buffer: int) -> float:
    """Rows a second of scikit-learn's MiniBatchKMeans, without the work that it lets one skip."""
    import sklearn
    from sklearn.cluster import MiniBatchKMeans
    from threadpoolctl import threadpool_limits

    random = np.random.default_rng(1)
    buffers = random.random((30, buffer, dims), dtype=np.float32)
    start = random.random((centres, dims), dtype=np.float32)
    model = MiniBatchKMeans(centres, init=start, compute_labels=False, reassignment_ratio=0)
    with (
        threadpool_limits(1),
        sklearn.config_context(assume_finite=True, skip_parameter_validation=True),
    ):
        seconds = median_seconds(lambda: [model.partial_fit(rows) for rows in buffers])
    return len(buffers) * buffer / seconds


def pydpc_seconds(count: int, dims: int) -> float:
    """With d_c, and the labels of ten clusters."""
    from pydpc import Cluster

    points = np.random.default_rng(1).random((count, dims))
    start = time.perf_counter()
    peaks = Cluster(points, fraction=0.02, autoplot=False)
    peaks.assign(0, np.sort(peaks.delta)[-11])
    return time.perf_counter() - start
