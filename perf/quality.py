"""Measures the quality of the shoal program's clusters, and prints Markdown tables.

    quality.py PROGRAM DATA [PART...]

DATA is the folder of public data sets. docs/figures.md gives the method. It needs NumPy, pandas,
scikit-learn, fast-hdbscan with pynndescent, and genieclust.
"""

import argparse
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import mean

import numpy as np
import quality_sets as sets
from quality_peers import AUTOMATIC, MOST_ROWS, TOLD
from quality_sets import NOISE, DataSet, Labels, Rows, count_classes
from quality_shoal import Shoal
from sklearn.metrics import adjusted_rand_score, f1_score, pairwise_distances_argmin_min
from sklearn.metrics.cluster import contingency_matrix

Line = list[str]


@dataclass(frozen=True)
class Score:
    ari: float
    clusters: int


def score(data: DataSet, label: Callable[[int], Labels]) -> Score:
    """Against the best reference. label(K) gives the clusters for a reference with K classes."""
    scores = []
    for truth in data.references:
        found = label(count_classes(truth))
        kept = truth != NOISE
        scores.append(Score(adjusted_rand_score(truth[kept], found[kept]), count_classes(found)))
    return max(scores, key=lambda each: each.ari)


@dataclass(frozen=True)
class Bench:
    shoal: Shoal
    data: Path
    seeds: range
    peers: list[str]

    @property
    def methods(self) -> Line:
        automatic = [name for name in AUTOMATIC if name in self.peers]
        told = [name for name in TOLD if name in self.peers]
        return ["Shoal", *automatic, "Shoal, told K", *told]

    def by_default(self, data: DataSet) -> Score:
        found = self.shoal.assign(data.rows, self.shoal.stream(data.rows)).clusters
        return score(data, lambda _: found)

    def run(self, method: str, data: DataSet, window: Sequence[object]) -> Score | None:
        """`data` is the last stream, or this window of it."""
        if len(data.rows) > MOST_ROWS.get(method, len(data.rows)):
            return None

        def label(classes: int) -> Labels:
            if method in AUTOMATIC:
                return AUTOMATIC[method](data.rows)
            if method in TOLD:
                return TOLD[method](data.rows, classes)
            choice = [] if method == "Shoal" else ["--clusters", classes]
            return self.shoal.assign(data.rows, self.shoal.macro(*window, *choice)).clusters

        return score(data, label)

    def compare(self, every_set: Iterable[DataSet]) -> Iterator[tuple[str, list[Score | None]]]:
        for data in every_set:
            self.shoal.stream(data.rows)
            name = f"{data.name} ({count_classes(data.labels)})"
            yield name, [self.run(method, data, ()) for method in self.methods]


def ssq_and_purity(data: DataSet, centres: Rows) -> str:
    nearest, distances = pairwise_distances_argmin_min(data.rows, centres)
    purity = contingency_matrix(nearest, data.labels).max(axis=1).sum() / len(nearest)
    return f"{np.square(distances).sum():,.0f}, {purity:.4f} ({len(centres):,})"


def cell(found: Score | None) -> str:
    return f"{found.ari:.2f} ({found.clusters:,})" if found else ""


def means(title: str, table: Sequence[Sequence[Score | None]]) -> Line:
    columns = zip(*table, strict=True)
    return [f"**{title}**", *(f"{mean(s.ari for s in column if s):.3f}" for column in columns)]


def with_mean(
    bench: Bench, every_set: Iterable[DataSet], title: str, table: list[list[Score | None]]
) -> Iterator[Line]:
    """Adds the scores to `table` too."""
    first = len(table)
    for name, scores in bench.compare(every_set):
        table.append(scores)
        yield [name, *map(cell, scores)]
    yield means(title, table[first:])


def suite(bench: Bench) -> Iterator[Line]:
    """The suite's small sets: ARI (clusters)"""
    yield ["set (classes)", *bench.methods]
    tuning = [name for name in sets.suite_names(bench.data) if name not in sets.HELD_OUT]
    table: list[list[Score | None]] = []
    for title, names in (("held out", sets.HELD_OUT), ("used in tuning", tuning)):
        every_set = (sets.suite_set(bench.data, name) for name in names)
        yield from with_mean(bench, every_set, f"{title}, {len(names)} sets", table)
    yield means(f"all {len(table)}", table)


def shapes(bench: Bench) -> Iterator[Line]:
    """Shape sets in file order: ARI (clusters)"""
    yield ["set (classes)", *bench.methods]
    yield from with_mean(bench, (sets.shape_set(bench.data, n) for n in sets.SHAPES), "mean", [])


def orders(bench: Bench) -> Iterator[Line]:
    """Shape sets in other orders and sizes: ARI (clusters)"""
    yield ["set", "shuffled", "a million rows"]
    table = []
    for name in sets.SHAPES:
        data = sets.shape_set(bench.data, name)
        table.append([bench.by_default(data.shuffled(1)), bench.by_default(data.resampled(10**6))])
        yield [name, *map(cell, table[-1])]
    yield means("mean", table)


def outliers(bench: Bench) -> Iterator[Line]:
    """Outliers"""
    yield ["set", "noise", "flagged", "F1"]
    for name in ("cluto-t4-8k", "cluto-t7-10k", "aggregation", "R15", "s-set1"):
        data = sets.shape_set(bench.data, name)
        flagged = bench.shoal.assign(data.rows, bench.shoal.stream(data.rows)).outliers == 1
        noise = np.equal(data.labels, NOISE)
        f1 = f"{f1_score(noise, flagged):.3f}" if noise.any() else ""
        yield [name, f"{noise.mean():.1%}", f"{flagged.mean():.1%}", f1]


def generated(bench: Bench) -> Iterator[Line]:
    """Generated data, over the seeds"""
    yield ["data", "classes", "clusters by seed", "least ARI"]

    def every_set(seed: int) -> Iterator[DataSet]:
        yield from sets.known_counts(seed)
        yield from (bench.shoal.generate(kind, 100_000, seed) for kind in ("shapes", "ovals"))
        yield from sets.textbook_shapes(seed)

    for variants in zip(*map(every_set, bench.seeds), strict=True):
        scores = [bench.by_default(data) for data in variants]
        counts = " ".join(str(each.clusters) for each in scores)
        least = f"{min(each.ari for each in scores):.3f}"
        yield [variants[0].name, str(count_classes(variants[0].labels)), counts, least]


def false_splits(bench: Bench) -> Iterator[Line]:
    """One bell or uniform noise: the runs that find more than one cluster"""
    sizes = 30, 100, 300, 1000, 10_000
    yield ["columns", *(f"{rows:,} rows" for rows in sizes)]
    random = np.random.default_rng(bench.seeds[0])
    draws = (random.standard_normal, random.random) * 10 * len(bench.seeds)
    for dims in (1, 2, 3, 10, 100):
        cells = []
        for rows in sizes:
            folders = (bench.shoal.stream(draw((rows, dims))) for draw in draws)
            cells.append(f"{sum(bench.shoal.count(folder) > 1 for folder in folders)}")
        yield [f"{dims}, of {len(draws)} runs", *cells]


def kdd99(bench: Bench) -> Iterator[Line]:
    """KDD'99: SSQ, purity (centres)"""
    data = sets.kdd99(bench.data)
    yield ["buffer", "Shoal"]
    for buffer in (1000, 65_536):
        bench.shoal.stream(data.rows, "--micro-clusters", 100, "--buffer", buffer)
        yield [f"{buffer:,}", ssq_and_purity(data, bench.shoal.centroids())]


def measured(bench: Bench) -> Iterator[Line]:
    """Other data: ARI (clusters)"""
    yield ["set (classes)", *bench.methods]
    every_set = sets.suite_set(bench.data, "birch1"), sets.banking77(bench.data)
    for group in (every_set, sets.textbook_tables(), sets.measured_sets(bench.data)):
        for name, scores in bench.compare(group):
            yield [name, *map(cell, scores)]


def windows(bench: Bench) -> Iterator[Line]:
    """movingSquares: mean ARI over the last rows of twenty prefixes"""
    yield ["horizon", *bench.methods]
    data = sets.moving_squares(bench.data)
    tables: dict[int, list[list[Score | None]]] = {50: [], 100: [], 200: []}
    for end in range(10_000, len(data.rows) + 1, 10_000):
        bench.shoal.stream(data.rows[:end], "--snapshot-every", 50)
        for horizon, table in tables.items():
            recent = data.take(slice(end - horizon, end))
            table.append([bench.run(way, recent, ("--horizon", horizon)) for way in bench.methods])
    for horizon, table in tables.items():
        yield means(str(horizon), table)


def newcomer(bench: Bench) -> Iterator[Line]:
    """A far cluster that arrives after ten million rows, with 1% of the next ten buffers"""
    yield ["its rows", "in micro-clusters of its own", "in a cluster of its own in that window"]
    late = 10 * 4096
    rows = bench.shoal.generate("gaussians", 10**7 + late, bench.seeds[0]).rows
    is_new = np.arange(late) % 100 == 0
    recent = rows[-late:]
    recent[is_new] = np.random.default_rng(1).normal(2, 0.02, recent[is_new].shape)

    def own_share(groups: Labels) -> str:
        return f"{np.isin(groups[is_new], groups[~is_new], invert=True).mean():.0%}"

    bench.shoal.stream(rows)
    nearest, _ = pairwise_distances_argmin_min(recent, bench.shoal.centroids())
    clusters = bench.shoal.assign(recent, bench.shoal.macro("--horizon", late)).clusters
    yield [str(is_new.sum()), own_share(nearest), own_share(clusters)]


PARTS: dict[str, Callable[[Bench], Iterator[Line]]] = {
    part.__name__: part
    for part in (
        *(suite, shapes, orders, measured, windows),
        *(outliers, generated, false_splits, kdd99, newcomer),
    )
}


def print_table(title: str | None, lines: Iterator[Line]) -> None:
    print(f"\n## {title}\n")
    for number, line in enumerate(lines):
        print("| " + " | ".join(line) + " |", flush=True)
        if number == 0:
            print("|" + "---|" * len(line))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("program", type=Path)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; default: all")
    peers = [*AUTOMATIC, *TOLD]
    parser.add_argument("--peers", nargs="*", choices=peers, default=peers)
    parser.add_argument("--first-seed", type=int, default=9001)
    parser.add_argument("--seeds", type=int, default=5)
    call = parser.parse_args()
    if unknown := set(call.parts) - set(PARTS):
        parser.error(f"there is no part named {', '.join(unknown)}")
    seeds = range(call.first_seed, call.first_seed + call.seeds)
    with tempfile.TemporaryDirectory() as scratch:
        shoal = Shoal(call.program.resolve(), Path(scratch))
        bench = Bench(shoal, call.data, seeds, call.peers)
        for name in call.parts or PARTS:
            print_table(PARTS[name].__doc__, PARTS[name](bench))


if __name__ == "__main__":
    main()
