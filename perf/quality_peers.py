"""The peers of the quality benchmark, each under its own defaults."""

from collections.abc import Callable

import numpy as np
from fast_hdbscan import PLSCAN
from genieclust import Genie
from quality_sets import NOISE, Labels, Rows
from sklearn.cluster import HDBSCAN, AgglomerativeClustering, KMeans
from sklearn.metrics import pairwise_distances_argmin


def with_nearest_label(rows: Rows, labels: Labels) -> Labels:
    """Gives noise the label of its nearest clustered row, as `shoal assign` does an outlier."""
    noise = labels == NOISE
    if noise.any() and not noise.all():
        labels[noise] = labels[~noise][pairwise_distances_argmin(rows[noise], rows[~noise])]
    return labels


def plscan(rows: Rows) -> Labels:
    return with_nearest_label(rows, np.asarray(PLSCAN().fit_predict(rows), dtype=np.int64))


def hdbscan(rows: Rows) -> Labels:
    """Its noise counts as one group."""
    return np.asarray(HDBSCAN(copy=True).fit_predict(rows), dtype=np.int64)


def genie(rows: Rows, classes: int) -> Labels:
    return np.asarray(Genie(n_clusters=classes).fit_predict(rows), dtype=np.int64)


def k_means(rows: Rows, classes: int) -> Labels:
    return np.asarray(KMeans(classes, n_init=10, random_state=1).fit_predict(rows), dtype=np.int64)


def ward(rows: Rows, classes: int) -> Labels:
    return np.asarray(AgglomerativeClustering(classes).fit_predict(rows), dtype=np.int64)


AUTOMATIC: dict[str, Callable[[Rows], Labels]] = {"PLSCAN": plscan, "HDBSCAN": hdbscan}
TOLD: dict[str, Callable[[Rows, int], Labels]] = {"Genie": genie, "k-means": k_means, "Ward": ward}
# These take time or memory in the square of the rows.
MOST_ROWS = {"HDBSCAN": 25_000, "Ward": 25_000}
