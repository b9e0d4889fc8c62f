"""Times whole commands on many formats, options and shapes, as Markdown tables.

usage: python3 perf/commands.py SHOAL [KDD_FILE]

It needs NumPy, h5py and 6 GB of temporary files. With the gzipped KDD'99 file, it also times
`stream` on that, in turns with pandas.read_csv.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from bench import Row, commit, describe_cpu, figure, print_table

KDD_OPTIONS = "--columns 1,5,6,8-11,13-20,23-41 --label 42 --normalize minmax --micro-clusters 100"
RUNS = 5


@dataclass(frozen=True)
class Table:
    rows: int
    dims: int
    ending: str = "npy"
    kind: str = "gaussians"  # `shoal generate` makes these, and command_tables.py the others

    @property
    def file(self) -> str:
        return f"table.{self.ending}"

    def __str__(self) -> str:
        kind = "" if self.kind in ("gaussians", "blobs") else f", {self.kind}"
        return f"{self.rows:,} x {self.dims}, `.{self.ending}`{kind}"


LABEL = "--label label"
STDIN = "-"
MILLION = 1_000_000
# For each table, the options of `stream`.
SECTIONS: dict[str, dict[Table, list[str]]] = {
    "Formats": {
        Table(1_000, 2, "csv"): [LABEL],
        Table(MILLION, 34, "csv"): [LABEL, f"{STDIN} {LABEL}"],
        Table(MILLION, 8, "csv.gz"): [LABEL],
        Table(MILLION, 8, "arff", "blobs"): [""],
        Table(MILLION, 34, "h5"): [LABEL],
        Table(MILLION, 34, "h5", "deflated"): [""],
        Table(MILLION, 34): [LABEL, "--columns 1-34", f"{LABEL} --normalize zscore"],
        Table(3 * MILLION, 2, "csv"): [LABEL],
        Table(3 * MILLION, 2): [LABEL],
    },
    "Shapes": {
        Table(3 * MILLION, 2, kind="places"): ["--metric haversine"],
        Table(3 * MILLION, 2, kind="timed"): ["--time 3"],
        Table(MILLION, 34, kind="uniform"): [""],
        Table(MILLION, 34, kind="repeated"): [""],
        Table(MILLION, 1): [LABEL],
        Table(MILLION, 3): [LABEL],
        Table(MILLION, 17): [f"{LABEL} --micro-clusters {q}" for q in (10, 1000, 10_000, 100_000)],
        Table(300_000, 100): [LABEL],
        Table(30_000, 1000): [LABEL],
    },
    # Last, since the disk stays busy with these for a while.
    "Ten times the rows": {Table(30 * MILLION, 2): [LABEL], Table(10 * MILLION, 34): [LABEL]},
}


def seconds_of(job: Callable[[], object]) -> float:
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def medians(*jobs: Callable[[], object]) -> list[float]:
    """The jobs take turns, so that a busy moment slows them all."""
    seconds: list[list[float]] = [[] for _ in jobs]
    for _ in range(RUNS):
        for job, times in zip(jobs, seconds, strict=True):
            times.append(seconds_of(job))
    return [statistics.median(times) for times in seconds]


@dataclass
class Command:
    """One call of the program, which keeps the most memory that it has used."""

    shoal: Path
    folder: str
    words: list[str]
    piped: str | None = None  # the file that `cat` sends to its stdin
    megabytes: float = 0

    def __call__(self) -> None:
        start = partial(subprocess.Popen, cwd=self.folder)
        cat = start(["cat", self.piped], stdout=subprocess.PIPE) if self.piped else None
        run = start([self.shoal, *self.words, "--force", "--quiet"], stdin=cat and cat.stdout)
        _, status, usage = os.wait4(run.pid, 0)
        run.returncode = os.waitstatus_to_exitcode(status)
        if cat:
            cat.communicate()
        if run.returncode != 0:
            raise subprocess.CalledProcessError(run.returncode, run.args)
        self.megabytes = max(self.megabytes, usage.ru_maxrss / 1e3)


def milliseconds(job: Command) -> str:
    """The best of five runs; of two for a job of seconds; of one for a job of over ten."""
    seconds = [seconds_of(job)]
    while len(seconds) < RUNS and sum(seconds) < (10 if len(seconds) == 1 else 1):
        seconds.append(seconds_of(job))
    return figure(1e3 * min(seconds))


def make_table(shoal: Path, folder: str, table: Table) -> str:
    """Returns the time of `generate`, if that makes it."""
    if table.kind == "gaussians":
        line = f"generate gaussians --points {table.rows} --dims {table.dims} -o {table.file}"
        return milliseconds(Command(shoal, folder, line.split()))
    # In a process of its own, since the peak memory of this one would count for its children.
    script = str(Path(__file__).resolve().with_name("command_tables.py"))
    words = [sys.executable, script, table.kind, str(table.rows), str(table.dims), table.file]
    subprocess.run(words, cwd=folder, check=True)
    os.sync()
    return ""


def time_tables(shoal: Path, tables: dict[Table, list[str]]) -> Iterator[Row]:
    for table, calls in tables.items():
        with tempfile.TemporaryDirectory() as folder:
            generate = make_table(shoal, folder, table)
            for options in calls:
                piped = table.file if STDIN in options.split() else None
                source = STDIN if piped else table.file
                lines = {
                    "`stream`": f"stream {'' if piped else source} {options} -o result",
                    "`macro`": f"macro result --horizon {table.rows // 2} -o window",
                    "`assign`": f"assign result {source} -o labels.csv",
                }
                jobs = {
                    name: Command(shoal, folder, line.split(), None if "macro" in name else piped)
                    for name, line in lines.items()
                }
                shown = options.replace(LABEL, "").strip()
                yield {
                    "table": str(table),
                    "MB": figure(Path(folder, table.file).stat().st_size / 1e6),
                    "options": f"`{shown}`" if shown else "",
                    "`generate`": generate,
                    **{name: milliseconds(job) for name, job in jobs.items()},
                    "peak MB": figure(max(job.megabytes for job in jobs.values())),
                }
                generate = ""


def time_kdd(shoal: Path, folder: str, kdd: Path, threads: int) -> list[float]:
    """The seconds of `stream`, and of pandas.read_csv, on that many cores."""
    import pandas

    cores = os.sched_getaffinity(0)
    stream = Command(shoal, folder, ["stream", str(kdd), *KDD_OPTIONS.split(), "-o", "result"])
    os.sched_setaffinity(0, sorted(cores)[:threads])
    try:
        return medians(stream, partial(pandas.read_csv, kdd, header=None))
    finally:
        os.sched_setaffinity(0, cores)


def main() -> None:
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    shoal, *kdd = (Path(argument).resolve() for argument in sys.argv[1:])
    print(f"{describe_cpu()}; commit {commit()}")
    for title, tables in SECTIONS.items():
        print_table(f"{title}: milliseconds", time_tables(shoal, tables))
    if kdd:
        with tempfile.TemporaryDirectory() as folder:
            ours, theirs = time_kdd(shoal, folder, kdd[0], 2)
        print(
            f"\nKDD'99 on two cores: shoal stream {ours:.3f} s, pandas.read_csv {theirs:.3f} s, "
            f"a ratio of {ours / theirs:.2f}"
        )


if __name__ == "__main__":
    main()
