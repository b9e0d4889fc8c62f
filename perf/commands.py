"""Times whole commands, as a Markdown table of medians.

usage: python3 perf/commands.py SHOAL [KDD_FILE]

With the gzipped KDD'99 file, it also times `stream` on that, in turns with pandas.read_csv.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

KDD_OPTIONS = "--columns 1,5,6,8-11,13-20,23-41 --label 42 --normalize minmax --micro-clusters 100"
TABLES = [
    (1_000, 2, "csv"),
    (3_000_000, 2, "csv"),
    (3_000_000, 2, "npy"),
    (1_000_000, 34, "csv"),
    (1_000_000, 34, "npy"),
]
RUNS = 5


def medians(*jobs: Callable[[], object]) -> list[float]:
    """The jobs take turns, so that a busy moment slows them all."""
    seconds: list[list[float]] = [[] for _ in jobs]
    for _ in range(RUNS):
        for job, times in zip(jobs, seconds, strict=True):
            start = time.perf_counter()
            job()
            times.append(time.perf_counter() - start)
    return [statistics.median(times) for times in seconds]


def command(shoal: Path, folder: str, line: str, *files: Path) -> Callable[[], object]:
    words = [str(shoal), *line.split(), *map(str, files), "--force", "--quiet"]
    return partial(subprocess.run, words, cwd=folder, check=True)


def time_tables(shoal: Path, folder: str) -> None:
    print("| table | size | `generate` | `stream` | `assign` |\n|---|---|---|---|---|")
    for rows, dims, ending in TABLES:
        table = f"table.{ending}"
        times = medians(
            command(shoal, folder, f"generate gaussians --points {rows} --dims {dims} -o {table}"),
            command(shoal, folder, f"stream {table} --label label -o result"),
            command(shoal, folder, f"assign result {table} -o labels.csv"),
        )
        megabytes = Path(folder, table).stat().st_size / 1e6
        cells = " | ".join(f"{seconds:.3f} s" for seconds in times)
        print(
            f"| {rows:,} rows of {dims}, `.{ending}` | {megabytes:.3g} MB | {cells} |", flush=True
        )


def time_kdd(shoal: Path, folder: str, kdd: Path, threads: int) -> list[float]:
    """The seconds of `stream`, and of pandas.read_csv, on that many cores."""
    import pandas

    cores = os.sched_getaffinity(0)
    stream = command(shoal, folder, f"stream {KDD_OPTIONS} -o result", kdd)
    os.sched_setaffinity(0, sorted(cores)[:threads])
    try:
        return medians(stream, partial(pandas.read_csv, kdd, header=None))
    finally:
        os.sched_setaffinity(0, cores)


def main() -> None:
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    shoal, *kdd = (Path(argument).resolve() for argument in sys.argv[1:])
    with tempfile.TemporaryDirectory() as folder:
        time_tables(shoal, folder)
        if kdd:
            ours, theirs = time_kdd(shoal, folder, kdd[0], 2)
            print(f"\nKDD'99 on two cores: shoal stream {ours:.3f} s, pandas {theirs:.3f} s")


if __name__ == "__main__":
    main()
