"""Measures tracking: generated events, data without any, and movingSquares.

python3 perf/tracking.py build/bin/shoal DATA [--seeds N]
"""

import argparse
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from bench import Row, print_table
from quality_sets import SHAPES, Rows, measured_sets, moving_squares, shape_set
from quality_shoal import Shoal

PERIODS = 20
# For each event, where a cluster's two halves are, in deviations, as the change goes from 0 to 1.
CHANGES: dict[str, Callable[[Rows], tuple[Rows, Rows]]] = {
    "birth": lambda done: (np.zeros_like(done), np.where(done > 0, 14.0, 0)),
    "death": lambda done: (np.zeros_like(done), np.where(done > 0, 0, 14.0)),
    "split": lambda done: (-4 * done, 4 * done),
    "merge": lambda done: (-4 * (1 - done), 4 * (1 - done)),
}


def track(shoal: Shoal, rows: Rows, period: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    folder = shoal.scratch / shoal.stream(rows, "--track-every", period)
    return pd.read_csv(folder / "events.csv"), pd.read_csv(folder / "tracks.csv")


def changing(event: str, period: int, dims: int, lasts: float, seed: int) -> tuple[Rows, float]:
    """Returns three Gaussians, of which one changes over `lasts` periods, and the start of that."""
    random = np.random.default_rng(seed)
    count = PERIODS * period
    start = random.uniform(6, 9) * period
    part = random.integers(4, size=count)
    rows = random.normal(size=(count, dims))
    rows[:, 1] += np.array([0, 0, 20, -20])[part]
    halves = CHANGES[event](np.clip((np.arange(count) - start) / (lasts * period + 1), 0, 1))
    rows[:, 0] += np.where(part == 0, halves[0], np.where(part == 1, halves[1], 0))
    return rows @ np.linalg.qr(random.normal(size=(dims, dims)))[0], start


def events(shoal: Shoal, seeds: int) -> Iterator[Row]:
    cases = [(event, 0) for event in CHANGES] + [("split", 4), ("merge", 4)]
    for period, dims in [(200, 2), (1000, 2), (1000, 10), (10_000, 10), (2000, 50)]:
        row = {"period": f"{period:,}", "d": str(dims)}
        for event, lasts in cases:
            right = 0
            for seed in range(seeds):
                rows, start = changing(event, period, dims, lasts, seed)
                found, _ = track(shoal, rows, period)
                if list(found["event"]) == [event]:
                    right += start < found["time"][0] <= start + (lasts + 2) * period
            row[event + (", gradual" if lasts else "")] = f"{right}/{seeds}"
        yield row


def stationary(shoal: Shoal, data: Path) -> Iterator[Row]:
    """The rows of each set are drawn at random, with jitter of 1% of each column's deviation."""
    random = np.random.default_rng(0)
    groups = {
        "shapes": [shape_set(data, name) for name in SHAPES],
        "measured": list(measured_sets(data)),
    }
    for group, sets in groups.items():
        row = {"sets": f"{len(sets)} {group}"}
        for period in (200, 1000, 5000):
            counts = []
            for each in sets:
                rows = each.rows[random.integers(len(each.rows), size=50 * period)]
                rows = rows + 0.01 * each.rows.std(0) * random.normal(size=rows.shape)
                counts.append(len(track(shoal, rows, period)[0]))
            row[f"period {period:,}"] = f"{sum(counts)} in {np.count_nonzero(counts)} sets"
        yield row


def squares(shoal: Shoal, data: Path) -> Iterator[Row]:
    rows = moving_squares(data).rows
    for period in (50, 100, 200, 500, 1000):
        found, tracks = track(shoal, rows, period)
        four = (tracks.groupby("time").size() == 4).mean()
        yield {
            "period": f"{period:,}",
            "ids": str(tracks["cluster"].nunique()),
            "events": str(len(found)),
            "periods with four": f"{four:.1%}",
        }


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("program", type=Path)
    parser.add_argument("data", type=Path, help="the folder of public data")
    parser.add_argument("--seeds", type=int, default=10)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        shoal = Shoal(options.program.resolve(), Path(scratch))
        print_table(
            "Runs with just the one event, within two periods", events(shoal, options.seeds)
        )
        print_table("Events in 50 periods of stationary rows", stationary(shoal, options.data))
        print_table("movingSquares", squares(shoal, options.data))


if __name__ == "__main__":
    main()
