"""Measures hot spots beside a circular scan, and how often regions stand out in noise.

python3 perf/hot_spots.py build/bin/shoal DATA [northeast] [planted] [noise] [--draws N]
"""

import argparse
import os
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import numpy.typing as npt
import pandas as pd
from bench import Row, print_table

Numbers: TypeAlias = npt.NDArray[np.float64]
Mask: TypeAlias = npt.NDArray[np.bool_]
CASES = 600
SHAPES: dict[str, Callable[[Numbers, Numbers], Mask]] = {
    "disc": lambda x, y: np.hypot(x - 0.4, y - 0.55) < 0.17,
    "strip": lambda x, y: np.abs(y - 0.2 - 0.5 * x) < 0.05,
    "ring": lambda x, y: np.abs(np.hypot(x - 0.5, y - 0.5) - 0.3) < 0.05,
    "wave": lambda x, y: np.abs(y - 0.5 - 0.25 * np.sin(7 * x)) < 0.08,
}
FITNESSES = {
    "hotspot, means": "--fitness hotspot --values a",
    "hotspot, skewed means, both sides": "--fitness hotspot --values skewed --direction both",
    "hotspot, cases": "--cases cases --population people",
    "hotspot, class": "--label kind --class 0",
    "purity": "--label kind --threshold 0.45",
    "variance": "--values a",
    "colocation": "--fitness colocation --values a,b",
    "correlation": "--fitness correlation --values a,b",
    "regression": "--fitness regression --values a,b",
    "an expression": "--reward max(0,mean(a*b))*size^0.7",
}


def significant_rows(program: Path, options: str, table: pd.DataFrame) -> Mask:
    """Returns which rows are in a region with a p-value of at most 0.05."""
    with tempfile.TemporaryDirectory() as scratch:
        table.to_csv(f"{scratch}/in.csv", index=False)
        line = f"clever in.csv --columns x,y -o out --threads 1 {options}".split()
        subprocess.run([program, *line], cwd=scratch, check=True, capture_output=True)
        p_values = pd.read_csv(f"{scratch}/out/regions.csv")["p_value"].to_numpy()
        return np.asarray(p_values[pd.read_csv(f"{scratch}/out/labels.csv")["cluster"]] <= 0.05)


def run_all(program: Path, options: str, tables: list[pd.DataFrame]) -> Mask:
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return np.array(list(pool.map(partial(significant_rows, program, options), tables)))


def overlap(found: Mask, truth: Mask, weights: Numbers) -> float:
    return float(np.mean((found & truth) @ weights / ((found | truth) @ weights)))


class CircularScan:
    """Kulldorff's scan of circles with up to half of the population, with 9,999 replicates."""

    def __init__(self, places: Numbers, shares: Numbers) -> None:
        self.order = np.argsort(np.linalg.norm(places[:, None] - places, axis=2), axis=1)
        self.expected = CASES * np.cumsum(shares[self.order], axis=1)
        null = np.random.default_rng(0).multinomial(CASES, shares, 9999)
        self.critical = np.quantile([self.ratios(cases).max() for cases in null], 0.95)

    def ratios(self, cases: npt.NDArray[Any]) -> Numbers:
        inside = np.cumsum(cases[self.order], axis=1)
        counts = (inside > self.expected) & (self.expected <= CASES / 2)
        seen, due = inside[counts], self.expected[counts]
        ratios = np.zeros(inside.shape)
        ratios[counts] = seen * np.log(seen / due) + (CASES - seen) * np.log(
            (CASES - seen) / (CASES - due)
        )
        return ratios

    def significant(self, cases: npt.NDArray[Any]) -> Mask:
        """Takes the best circle, and then those that overlap no better one."""
        ratios = self.ratios(cases)
        found = np.zeros(len(cases), bool)
        while ratios.max() > self.critical:
            centre, last = np.unravel_index(ratios.argmax(), ratios.shape)
            found[self.order[centre, : last + 1]] = True
            ratios[np.cumsum(found[self.order], axis=1) > 0] = 0
        return found


def northeast(program: Path, data: Path, draws: int) -> Iterator[Row]:
    counties = pd.read_csv(data / "scan/northeast.csv")
    shares = counties["population"].to_numpy() / counties["population"].sum()
    scan = CircularScan(counties[["x", "y"]].to_numpy(float), shares)
    random = np.random.default_rng(1)
    scores: dict[str, list[list[float]]] = {"irregular": [], "round": []}
    for spot in pd.read_csv(data / "scan/northeast_hot_spots.csv").to_dict("records"):
        truth = np.isin(np.arange(1, len(shares) + 1), list(map(int, spot["counties"].split())))
        risks = shares * np.where(truth, spot["relative_risk"], 1)
        dealt = random.multinomial(CASES, risks / risks.sum(), draws)
        tables = [counties.assign(cases=cases) for cases in dealt]
        ours = run_all(program, "--cases cases --population population", tables)
        theirs = np.array([scan.significant(cases) for cases in dealt])
        scores["irregular" if len(spot["name"]) == 1 else "round"].append(
            [
                score
                for found in (ours, theirs)
                for score in (found.any(1).mean(), overlap(found, truth, shares))
            ]
        )
    titles = ["Shoal: power", "overlap", "circular scan: power", "its overlap"]
    for kind, table in scores.items():
        means = (f"{mean:.2f}" for mean in np.mean(table, axis=0))
        yield {"spots": f"{len(table)} {kind}", **dict(zip(titles, means, strict=True))}


def planted(program: Path, _data: Path, draws: int) -> Iterator[Row]:
    random = np.random.default_rng(2)
    for rows, effect in [
        (2000, "mean + 1 sd"),
        (2000, "class: 50%, not 10%"),
        (20_000, "mean + 0.4 sd"),
    ]:
        row = {"rows": f"{rows:,}", "within the shape": effect}
        for name, holds in SHAPES.items():
            x, y = random.uniform(size=(2, rows))
            truth = holds(x, y)
            if effect.startswith("mean"):
                options = "--fitness hotspot --values v"
                values = random.normal(size=(draws // 10, rows)) + float(effect.split()[2]) * truth
            else:
                options = "--label v --class 1"
                values = (random.uniform(size=(draws // 10, rows)) < 0.1 + 0.4 * truth).astype(int)
            found = run_all(
                program, options, [pd.DataFrame({"x": x, "y": y, "v": v}) for v in values]
            )
            row[name] = f"{overlap(found, truth, np.ones(rows)):.2f}"
        yield row


def noise(program: Path, _data: Path, draws: int) -> Iterator[Row]:
    random = np.random.default_rng(3)
    rows = 300

    def table() -> pd.DataFrame:
        people = np.ceil(random.lognormal(7, 1, rows))
        x, y, a, b, c = random.normal(size=(5, rows))
        columns = {"x": x, "y": y, "a": a, "b": b, "skewed": np.exp(c), "people": people}
        return pd.DataFrame(
            {
                **columns,
                "cases": random.poisson(people / 1000),
                "kind": random.integers(3, size=rows),
            }
        )

    for name, options in FITNESSES.items():
        found = run_all(program, options, [table() for _ in range(2 * draws)])
        yield {"fitness": name, "runs with a region at p <= 0.05": f"{found.any(1).mean():.1%}"}


def main() -> None:
    parts = {part.__name__: part for part in (northeast, planted, noise)}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("program", type=Path)
    parser.add_argument("data", type=Path, help="the folder of public data")
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--draws", type=int, default=100)
    options = parser.parse_args()
    for name in options.parts:
        print_table(name, parts[name](options.program.resolve(), options.data, options.draws))


if __name__ == "__main__":
    main()
