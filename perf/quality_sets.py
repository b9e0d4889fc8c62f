"""The labelled data of the quality benchmark: public sets, and generated ones."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn import datasets
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import minmax_scale, scale

Rows: TypeAlias = NDArray[np.float64]
Labels: TypeAlias = NDArray[np.int64]

NOISE = -1
SHAPES = (
    *("3-spiral", "aggregation", "flame", "jain", "compound", "pathbased", "R15", "D31"),
    *("s-set1", "s-set2", "complex9", "cluto-t4-8k", "cluto-t7-10k"),
)
# These sets of the suite had no part in the choice of the rule or of its constants.
HELD_OUT = ("a3", "circles", "graph", "ionosphere", "ring", "smile", "trajectories", "wine", "z2")


@dataclass(frozen=True)
class DataSet:
    name: str
    rows: Rows
    labels: Labels
    other_labels: tuple[Labels, ...] = ()  # further references, of which the best fit counts

    @property
    def references(self) -> tuple[Labels, ...]:
        return self.labels, *self.other_labels

    def take(self, positions: Labels | slice) -> "DataSet":
        return DataSet(self.name, self.rows[positions], self.labels[positions])

    def shuffled(self, seed: int) -> "DataSet":
        return self.take(np.random.default_rng(seed).permutation(len(self.rows)))

    def resampled(self, count: int) -> "DataSet":
        """With Gaussian jitter whose sigma is the median distance to the nearest neighbour."""
        distances, _ = NearestNeighbors(n_neighbors=1).fit(self.rows).kneighbors()
        random = np.random.default_rng(1)
        drawn = self.take(random.integers(len(self.rows), size=count))
        jitter = random.normal(0, np.median(distances), drawn.rows.shape)
        return DataSet(self.name, drawn.rows + jitter, drawn.labels)


def count_classes(labels: Labels) -> int:
    return len(np.unique(labels[labels != NOISE]))


def from_table(name: str, table: pd.DataFrame) -> DataSet:
    """The last column holds the labels."""
    classes = table.iloc[:, -1].astype(str).str.strip()
    labels = np.where(classes == "noise", NOISE, pd.factorize(classes)[0])
    return DataSet(name, np.ascontiguousarray(table.iloc[:, :-1], dtype=float), labels)


def scaled(data: DataSet) -> DataSet:
    return DataSet(data.name, minmax_scale(data.rows), data.labels)


def read_arff(path: Path) -> DataSet:
    lines = pd.read_csv(path, sep="\0", header=None)[0].str.strip()
    cells = lines[~lines.str.match("[%@]")].str.split(",", expand=True)
    return from_table(path.name.split(".")[0], cells)


def shape_set(folder: Path, name: str) -> DataSet:
    return read_arff(folder / f"shapes/{name}.arff")


def suite_names(folder: Path) -> list[str]:
    """Those of the small sets."""
    names = (path.name.split(".")[0] for path in folder.glob("suite/*.data.gz"))
    return sorted(set(names) - {"birch1"})


def suite_set(folder: Path, name: str) -> DataSet:
    """In its files, the label 0 marks noise."""
    paths = sorted(folder.glob(f"suite/{name}.labels*.gz"))
    first, *others = (np.loadtxt(path, dtype=np.int64) - 1 for path in paths)
    return DataSet(name, np.loadtxt(folder / f"suite/{name}.data.gz"), first, tuple(others))


def textbook_tables() -> Iterator[DataSet]:
    """scikit-learn's own. Columns in different units become z-scores."""
    for name, load in (("wine", datasets.load_wine), ("cancer", datasets.load_breast_cancer)):
        rows, labels = load(return_X_y=True)
        yield DataSet(f"{name}, z-scores", scale(rows), labels)
    yield DataSet("digits", *datasets.load_digits(return_X_y=True))


def banking77(folder: Path) -> DataSet:
    rows = np.load(folder / "highdim/banking77.npy").astype(float)
    return DataSet("banking77", rows, np.loadtxt(folder / "highdim/banking77.labels", np.int64))


def kdd99(folder: Path) -> DataSet:
    columns = [0, 4, 5, *range(7, 11), *range(12, 20), *range(22, 42)]
    table = pd.read_csv(folder / "kdd99/kddcup.data_10_percent.gz", header=None, usecols=columns)
    return scaled(from_table("KDD'99", table))


def measured_sets(folder: Path) -> Iterator[DataSet]:
    """Each column is scaled to [0, 1]."""
    for name, file, options in (
        ("covertype", "covertype_first15120.txt.gz", {"sep": " ", "header": None, "index_col": 0}),
        ("insects", "insects_gradual_balanced_24150.csv.gz", {"header": None}),
        ("elec", "elec.csv.gz", {"header": 0}),
    ):
        yield scaled(from_table(name, pd.read_csv(folder / "streams" / file, **options)))
    for name in ("pendigits", "letter"):
        yield scaled(read_arff(folder / f"highdim/{name}.arff.gz"))


def moving_squares(folder: Path) -> DataSet:
    parts = [
        pd.read_csv(folder / f"streams/movingSquares.{part}.gz", sep=" ", header=None)
        for part in ("data", "labels")
    ]
    return from_table("movingSquares", pd.concat(parts, axis=1))


def gaussians(name: str, means: Rows, sizes: list[int], sigma: float, seed: int) -> DataSet:
    rows, labels = datasets.make_blobs(sizes, centers=means, cluster_std=sigma, random_state=seed)
    return DataSet(name, rows, labels)


def known_counts(seed: int) -> Iterator[DataSet]:
    """Data whose number of clusters is beyond dispute."""
    random = np.random.default_rng(seed)
    for dims, count in ((2, 1000), (2, 100_000), (8, 100_000), (34, 100_000)):
        size = f"{count:,} x {dims}"
        yield gaussians(f"one Gaussian, {size}", np.zeros((1, dims)), [count], 1, seed)
        yield DataSet(f"uniform, {size}", random.random((count, dims)), np.zeros(count, int))
    yield gaussians(
        "200 Gaussians, 100,000 x 34", random.random((200, 34)), [500] * 200, 0.02, seed
    )
    grid = np.array([[x, y] for x in range(3) for y in range(2)], dtype=float)
    for name, means in (("2", random.permutation(grid)), ("34", random.random((6, 34)))):
        sizes = [50_000, 5000, 500] * 2
        yield gaussians(f"sizes 500 to 50,000, 111,000 x {name}", means, sizes, 0.08, seed)


def textbook_shapes(seed: int) -> Iterator[DataSet]:
    """scikit-learn's generators, as in its comparison of clustering methods."""
    count = 20_000
    yield DataSet("moons", *datasets.make_moons(count, noise=0.08, random_state=seed))
    circles = datasets.make_circles(count, noise=0.05, factor=0.5, random_state=seed)
    yield DataSet("circles", *circles)
    means = np.array([[-9.0, -5], [-4.5, 0.5], [2, 0.5]])
    blobs = gaussians("", means, [count // 3] * 3, 1, seed)
    yield DataSet("sheared blobs", blobs.rows @ [[0.6, -0.6], [-0.4, 0.8]], blobs.labels)
