"""Times whole commands, as a Markdown table of medians.

usage: python3 perf/commands.py SHOAL [KDD_FILE]

With the gzipped KDD'99 file, it also times `stream` on that, in turns with pandas.read_csv.
"""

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


def time_kdd(shoal: Path, folder: str, kdd: Path) -> None:
    import pandas

    ours, theirs = medians(
        command(shoal, folder, f"stream {KDD_OPTIONS} -o result", kdd),
        partial(pandas.read_csv, kdd, header=None),
    )
    print(f"\nKDD'99: shoal stream {ours:.3f} s, pandas {pandas.__version__} {theirs:.3f} s")


def main() -> None:
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    shoal, *kdd = (Path(argument).resolve() for argument in sys.argv[1:])
    with tempfile.TemporaryDirectory() as folder:
        time_tables(shoal, folder)
        if kdd:
            time_kdd(shoal, folder, kdd[0])


if __name__ == "__main__":
    main()
