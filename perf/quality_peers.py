"""The peers of the quality benchmark. All but HDBSCAN are told the true number of classes."""

import multiprocessing
import resource
import warnings
from collections.abc import Callable
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
from dataclasses import dataclass

import numpy as np
from quality_sets import NOISE, DataSet, Labels, Rows
from river.cluster import CluStream
from sklearn.cluster import HDBSCAN, Birch, KMeans, MiniBatchKMeans
from sklearn.metrics import pairwise_distances_argmin
from threadpoolctl import threadpool_limits

CENTRES = 100


@dataclass(frozen=True)
class Outcome:
    """`clusters` has an entry for each row of `truth`. `centres` sum up the rows."""

    truth: Labels
    clusters: Labels
    count: int
    centres: Rows | None = None
    sampled: bool = False


def hdbscan(data: DataSet) -> Outcome:
    """It labels no other rows, so it is scored on its sample. Its noise counts as one group."""
    sample = data.thinned(10_000)
    clusters = HDBSCAN(copy=True).fit_predict(sample.rows)
    count = len(set(clusters) - {NOISE})
    return Outcome(sample.labels, clusters, count, sampled=len(sample.rows) < len(data.rows))


def birch(data: DataSet) -> Outcome:
    """Its default threshold is a fixed length, which suits only data of one size."""
    sample = data.thinned(50_000)
    spread = np.sqrt(data.rows.var(axis=0).sum())
    model = Birch(threshold=spread / 4, n_clusters=data.classes).fit(sample.rows)
    count = len(set(model.subcluster_labels_))
    sampled = len(sample.rows) < len(data.rows)
    return Outcome(data.labels, model.predict(data.rows), count, model.subcluster_centers_, sampled)


def mini_batch_k_means(data: DataSet) -> Outcome:
    """The centres come from one pass in order. The clusters come from a fit to all rows."""
    summary = MiniBatchKMeans(min(CENTRES, len(data.rows)), random_state=1)
    for first in range(0, len(data.rows), 1024):
        summary.partial_fit(data.rows[first : first + 1024])
    clusters = MiniBatchKMeans(data.classes, n_init=3, random_state=1).fit_predict(data.rows)
    return Outcome(data.labels, clusters, len(set(clusters)), summary.cluster_centers_)


def clustream(data: DataSet) -> Outcome:
    """Nothing expires, as in Shoal. The micro-clusters are grouped by weighted k-means, as in the
    paper: River's own incremental k-means leaves most of its clusters empty."""
    rows = data.thinned(2000).rows
    model = CluStream(max_micro_clusters=CENTRES, time_window=len(rows), time_gap=2 * len(rows))
    for row in rows.tolist():
        model.learn_one(dict(enumerate(row)))
    micro = model.micro_clusters.values()
    centres = np.array([list(cluster.center.values()) for cluster in micro])
    weights = [cluster.weight for cluster in micro]
    groups = KMeans(data.classes, n_init=3, random_state=1).fit_predict(centres, None, weights)
    clusters = groups[pairwise_distances_argmin(data.rows, centres)]
    return Outcome(data.labels, clusters, len(set(groups)), centres, len(rows) < len(data.rows))


PEERS: dict[str, Callable[[DataSet], Outcome]] = {
    "HDBSCAN": hdbscan,
    "Birch": birch,
    "MiniBatchKMeans": mini_batch_k_means,
    "CluStream": clustream,
}


def confine(seconds: int) -> None:
    resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))
    threadpool_limits(1)
    warnings.simplefilter("ignore")


def run_peer(name: str, data: DataSet, seconds: int) -> Outcome | None:
    """In a process of its own, which is killed after this much CPU time."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork"), confine, (seconds,)) as pool:
        try:
            return pool.submit(PEERS[name], data).result()
        except BrokenProcessPool:
            return None
