"""Measures Shoal's anomaly scores and alarms, beside IsolationForest and HalfSpaceTrees.

python3 perf/anomalies.py build/bin/shoal DATA [--no-peers]
"""

import argparse
import io
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from bench import Row, describe_cpu, figure, print_table
from quality_sets import Labels, Rows
from sklearn.ensemble import IsolationForest
from sklearn.metrics import average_precision_score, roc_auc_score
from sklearn.preprocessing import MinMaxScaler, StandardScaler


@dataclass(frozen=True)
class Program:
    path: Path
    scratch: Path

    def run(self, command: str, rows: Rows, *options: object) -> pd.DataFrame:
        """Returns what `stream` or `assign` prints for the rows. Both use one result folder."""
        np.save(self.scratch / "rows.npy", rows)
        operands = (
            ["rows.npy", "-o", "result"]
            if command == "stream"
            else ["result", "rows.npy", "-o", "-"]
        )
        line = [
            str(self.path),
            command,
            *operands,
            f"--columns=1-{rows.shape[1]}",
            *map(str, options),
        ]
        done = subprocess.run(
            [*line, "--force", "--quiet", "--threads=1"],
            cwd=self.scratch,
            check=True,
            capture_output=True,
        )
        return pd.read_csv(io.BytesIO(done.stdout)) if done.stdout else pd.DataFrame()

    def scores(self, fitted: Rows, scored: Rows, normalize: str) -> Rows:
        self.run("stream", fitted, "--normalize", normalize)
        return np.asarray(self.run("assign", scored, "--score")["score"])


def isolation_forest(fitted: Rows, scored: Rows) -> Rows:
    scaler = StandardScaler().fit(fitted)
    forest = IsolationForest(random_state=0).fit(scaler.transform(fitted))
    return np.asarray(-forest.score_samples(scaler.transform(scored)))


def half_space_trees(rows: Rows) -> Rows:
    """It needs each column's range, which it is given from all rows."""
    from river.anomaly import HalfSpaceTrees

    trees = HalfSpaceTrees(seed=0)
    scores = []
    for values in MinMaxScaler().fit_transform(rows).tolist():
        row = dict(enumerate(values))
        scores.append(trees.score_one(row))
        trees.learn_one(row)
    return np.array(scores)


def ranking(truth: Labels, scores: Rows) -> tuple[float, float]:
    """A row without a score ranks last."""
    scores = np.nan_to_num(scores)
    return roc_auc_score(truth, scores), average_precision_score(truth, scores)


def cell(measures: tuple[float, float]) -> str:
    return "{:.3f} ({:.3f})".format(*measures)


def methods(shoal: Program, peers: bool) -> dict[str, Callable[[Rows, Rows], Rows]]:
    return {
        "Shoal, z-scores": lambda fitted, scored: shoal.scores(fitted, scored, "zscore"),
        "Shoal, default": lambda fitted, scored: shoal.scores(fitted, scored, "auto"),
        **({"IsolationForest": isolation_forest} if peers else {}),
    }


def adbench(shoal: Program, data: Path, peers: bool) -> Iterator[Row]:
    found: dict[str, list[tuple[float, float]]] = {}
    for path in sorted((data / "anomalies").glob("*.npz")):
        rows, truth = np.load(path)["X"].astype(float), np.load(path)["y"]
        for name, score in methods(shoal, peers).items():
            found.setdefault(name, []).append(ranking(truth, score(rows, rows)))
        yield {"set": path.stem} | {name: cell(each[-1]) for name, each in found.items()}
    yield {"set": "mean"} | {name: cell(tuple(np.mean(each, 0))) for name, each in found.items()}


def read_kdd(data: Path) -> tuple[Rows, Labels, Labels]:
    """Returns the 38 numeric columns, which rows are normal, and which are rare attacks."""
    table = pd.read_csv(data / "kdd99/kddcup.data_10_percent.gz", header=None)
    rows = table.drop(columns=[1, 2, 3, 41]).to_numpy(float)
    return (
        rows,
        (table[41] == "normal.").to_numpy(),
        (~table[41].isin(["normal.", "smurf.", "neptune."])).to_numpy(),
    )


def novelty(shoal: Program, data: Path, peers: bool) -> Iterator[Row]:
    rows, normal, rare = read_kdd(data)
    fitted = normal & (np.random.default_rng(0).random(len(rows)) < 0.5)
    scored = rare | (normal & ~fitted)
    yield {
        name: cell(ranking(rare[scored], score(rows[fitted], rows[scored])))
        for name, score in methods(shoal, peers).items()
    }


def live(shoal: Program, data: Path, peers: bool) -> Iterator[Row]:
    rows, _, rare = (part[::10] for part in read_kdd(data))

    def watch(normalize: str) -> Rows:
        return np.asarray(shoal.run("stream", rows, "--watch", "--normalize", normalize)["score"])

    runs: dict[str, Callable[[], Rows]] = {
        "Shoal, z-scores": lambda: watch("zscore"),
        "Shoal, default": lambda: watch("auto"),
    }
    for name, run in (
        runs | ({"HalfSpaceTrees": lambda: half_space_trees(rows)} if peers else {})
    ).items():
        start = time.perf_counter()
        scores = run()
        rate = len(rows) / (time.perf_counter() - start)
        yield {
            "method": name,
            "ranking": cell(ranking(rare, scores)),
            "rows a second": figure(rate),
        }


def clean_sets(data: Path) -> Iterator[tuple[str, Rows]]:
    """Sets without anomalies, in random order unless their name says otherwise."""
    random = np.random.default_rng(0)
    for dims in (2, 10, 100):
        yield (
            f"5 Gaussians, d = {dims}",
            random.normal(size=(60_000, dims))
            + 8 * random.normal(size=(5, dims))[random.integers(5, size=60_000)],
        )
    yield "Student's t, d = 5", random.standard_t(3, size=(60_000, 5))
    for name in ("campaign", "mammography", "shuttle", "smtp"):
        table = np.load(data / f"anomalies/{name}.npz")
        yield f"{name}, normal rows", random.permutation(table["X"][table["y"] == 0]).astype(float)
    electricity = pd.read_csv(data / "streams/elec.csv.gz").to_numpy()[:, :-1].astype(float)
    yield "electricity, in order of time", electricity


def alarms(shoal: Program, data: Path) -> Iterator[Row]:
    for name, rows in clean_sets(data):
        row = {"set": name}
        for rate in (0.01, 0.001):
            flags = shoal.run("stream", rows, "--watch", "--alarm-rate", rate)["outlier"].to_numpy()
            row[f"{rate}: watch to 10,000"] = f"{flags[1000:10_000].mean() / rate:.2f}"
            row[f"{rate}: watch"] = f"{flags[1000:].mean() / rate:.2f}"
            shoal.run("stream", rows[::2])
            flags = shoal.run("assign", rows[1::2], "--alarm-rate", rate)["outlier"].to_numpy()
            row[f"{rate}: assign"] = f"{flags.mean() / rate:.2f}"
        yield row


def rates(shoal: Program) -> Iterator[Row]:
    """Gives the seconds of the whole command, as the best of three."""
    for dims, count in [
        (2, 4_000_000),
        (2, 30_000_000),
        (34, 1_000_000),
        (34, 10_000_000),
        (768, 100_000),
    ]:

        def seconds(line: str) -> float:
            start = time.perf_counter()
            subprocess.run(
                [shoal.path, *line.split(), "--force", "--quiet"],
                cwd=shoal.scratch,
                check=True,
                stdout=subprocess.DEVNULL,
            )
            return time.perf_counter() - start

        seconds(f"generate gaussians --points {count} --dims {dims} -o made.npy")
        row = {"rows": f"{count:,} x {dims}"}
        for option in ("", "--watch", f"--half-life {count // 10}", f"--track-every {count // 10}"):
            best = min(
                seconds(f"stream made.npy --columns 1-{dims} -o result {option}") for _ in range(3)
            )
            row[option.split(" ")[0] or "plain"] = figure(best)
        yield row


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("program", type=Path)
    parser.add_argument("data", type=Path, help="the folder of public data")
    parser.add_argument("--no-peers", dest="peers", action="store_false")
    options = parser.parse_args()
    print(describe_cpu())
    with tempfile.TemporaryDirectory() as scratch:
        shoal = Program(options.program.resolve(), Path(scratch))
        arguments = shoal, options.data, options.peers
        print_table(
            "ADBench, fitted and scored on all rows: ROC AUC (average precision)",
            adbench(*arguments),
        )
        print_table("KDD'99, fitted to half of the normal rows", novelty(*arguments))
        print_table("KDD'99, live, every tenth row", live(*arguments))
        print_table("Alarms on clean rows, over the rate asked for", alarms(shoal, options.data))
        print_table("Seconds of a stream", rates(shoal))


if __name__ == "__main__":
    main()
