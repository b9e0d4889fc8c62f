"""Measures the quality of the shoal program's clusters, and prints Markdown tables.

    quality.py PROGRAM DATA [PART...]

DATA is the folder of public data sets. docs/quality.md gives the method. It needs NumPy, pandas,
scikit-learn and River.
"""

import argparse
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import mean

import numpy as np
import quality_sets as sets
from quality_peers import CENTRES, PEERS, Outcome, run_peer
from quality_sets import NOISE, DataSet, Labels, Rows
from quality_shoal import Shoal
from sklearn.metrics import adjusted_rand_score, f1_score, pairwise_distances_argmin_min
from sklearn.metrics.cluster import contingency_matrix
from threadpoolctl import threadpool_limits

Line = list[str]


@dataclass(frozen=True)
class Bench:
    shoal: Shoal
    data: Path
    seeds: range
    peers: list[str]
    peer_seconds: int

    @property
    def methods(self) -> Line:
        return ["Shoal", "Shoal, told K", *self.peers]

    def labelled(self, data: DataSet, folder: str) -> Outcome:
        clusters = self.shoal.assign(data.rows, folder).clusters
        return Outcome(data.labels, clusters, self.shoal.count(folder))

    def by_default(self, data: DataSet) -> Outcome:
        return self.labelled(data, self.shoal.stream(data.rows))

    def outcomes(self, data: DataSet, *window: object) -> list[Outcome | None]:
        """One for each method. `data` is the last stream, or this window of it."""
        choices = (), ("--clusters", data.classes)
        own = [self.labelled(data, self.shoal.macro(*window, *choice)) for choice in choices]
        return [*own, *(run_peer(name, data, self.peer_seconds) for name in self.peers)]


def ari(outcome: Outcome) -> float:
    kept = outcome.truth != NOISE
    return float(adjusted_rand_score(outcome.truth[kept], outcome.clusters[kept]))


def ssq_and_purity(data: DataSet, centres: Rows) -> str:
    nearest, distances = pairwise_distances_argmin_min(data.rows, centres)
    purity = contingency_matrix(nearest, data.labels).max(axis=1).sum() / len(nearest)
    return f"{np.square(distances).sum():,.0f}, {purity:.4f} ({len(centres):,})"


def cluster_cell(outcome: Outcome | None) -> str:
    if outcome is None:
        return "stopped"
    return f"{ari(outcome):.3f} ({outcome.count:,}){' s' * outcome.sampled}"


def centres_cell(data: DataSet, outcome: Outcome | None) -> str:
    if outcome is None:
        return "stopped"
    if outcome.centres is None:
        return ""
    return ssq_and_purity(data, outcome.centres) + " s" * outcome.sampled


def mean_cell(outcomes: Sequence[Outcome | None]) -> str:
    finished = [ari(outcome) for outcome in outcomes if outcome]
    partly = f" over {len(finished)}" * (len(finished) < len(outcomes))
    return f"{mean(finished):.3f}{partly}" if finished else "stopped"


def shapes(bench: Bench) -> Iterator[Line]:
    """Shape sets in file order: ARI (clusters)"""
    yield ["set (classes)", *bench.methods]
    table = []
    for name in (*sets.SHAPES, *sets.MORE_SHAPES):
        data = sets.shape_set(bench.data, name)
        bench.shoal.stream(data.rows)
        table.append(bench.outcomes(data))
        yield [f"{name} ({data.classes})", *map(cluster_cell, table[-1])]
        if name == sets.SHAPES[-1]:
            yield [f"**mean of these {len(table)}**", *map(mean_cell, zip(*table, strict=True))]


def orders(bench: Bench) -> Iterator[Line]:
    """Shape sets in other orders and sizes: ARI (clusters)"""
    yield ["set", "shuffled", "a million rows"]
    table = []
    for name in sets.SHAPES:
        data = sets.shape_set(bench.data, name)
        table.append([bench.by_default(data.shuffled(1)), bench.by_default(data.resampled(10**6))])
        yield [name, *map(cluster_cell, table[-1])]
    yield ["**mean**", *map(mean_cell, zip(*table, strict=True))]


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
        outcomes = [bench.by_default(data) for data in variants]
        counts = " ".join(str(outcome.count) for outcome in outcomes)
        yield [variants[0].name, str(variants[0].classes), counts, f"{min(map(ari, outcomes)):.3f}"]


def kdd99(bench: Bench) -> Iterator[Line]:
    """KDD'99: SSQ, purity (centres)"""
    data = sets.kdd99(bench.data)
    yield ["buffer", "Shoal"]
    for buffer in (1000, 65_536):
        bench.shoal.stream(data.rows, "--micro-clusters", CENTRES, "--buffer", buffer)
        yield [f"{buffer:,}", ssq_and_purity(data, bench.shoal.centroids())]


def measured(bench: Bench) -> Iterator[Line]:
    """Measured data: ARI (clusters), and below it SSQ, purity (centres)"""
    yield ["set (classes)", *bench.methods]
    for data in sets.measured_sets(bench.data):
        bench.shoal.stream(data.rows)
        outcomes = bench.outcomes(data)
        yield [f"{data.name} ({data.classes})", *map(cluster_cell, outcomes)]
        bench.shoal.stream(data.rows, "--micro-clusters", CENTRES)
        own = ssq_and_purity(data, bench.shoal.centroids())
        yield ["", own, *(centres_cell(data, outcome) for outcome in outcomes[1:])]


def windows(bench: Bench) -> Iterator[Line]:
    """movingSquares: mean ARI (clusters) over the last rows of five prefixes"""
    yield ["horizon", *bench.methods]
    data = sets.moving_squares(bench.data)
    tables: dict[int, list[list[Outcome | None]]] = {50: [], 100: [], 200: []}
    for end in range(40_000, len(data.rows) + 1, 40_000):
        bench.shoal.stream(data.rows[:end], "--snapshot-every", 50)
        for horizon, table in tables.items():
            recent = data.take(slice(end - horizon, end))
            table.append(bench.outcomes(recent, "--horizon", horizon))
    for horizon, table in tables.items():
        cells = [
            f"{mean_cell(column)} ({' '.join(str(each.count) for each in column if each)})"
            for column in zip(*table, strict=True)
        ]
        yield [f"{horizon:,}", *cells]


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
    for part in (shapes, orders, outliers, generated, kdd99, measured, windows, newcomer)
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
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=list(PEERS))
    parser.add_argument("--peer-seconds", type=int, default=15, help="CPU time for one peer's run")
    parser.add_argument("--first-seed", type=int, default=9001)
    parser.add_argument("--seeds", type=int, default=5)
    call = parser.parse_args()
    if unknown := set(call.parts) - set(PARTS):
        parser.error(f"there is no part named {', '.join(unknown)}")
    seeds = range(call.first_seed, call.first_seed + call.seeds)
    # One thread here too: OpenMP's threads would not survive the forks of the peers.
    with tempfile.TemporaryDirectory() as scratch, threadpool_limits(1):
        shoal = Shoal(call.program.resolve(), Path(scratch))
        bench = Bench(shoal, call.data, seeds, call.peers, call.peer_seconds)
        for name in call.parts or PARTS:
            print_table(PARTS[name].__doc__, PARTS[name](bench))


if __name__ == "__main__":
    main()
