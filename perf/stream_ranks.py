"""Runs `shoal stream` on more and more ranks of one thread, as a Markdown table.

usage: python3 perf/stream_ranks.py SHOAL [RANKS...]

MPIEXEC is the launcher, up to the number of ranks: by default "mpirun -n". ROWS scales the input.
It is one generated file, named as often as gives each rank the same rows, and so is read from the
page cache. The seconds are the total of summary.json, which leaves out the start of MPI.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, NamedTuple


class Case(NamedTuple):
    dims: int
    ending: str
    file_rows: int
    copies: int  # for each rank


CASES = [Case(34, "npy", 500_000, 8), Case(8, "csv", 500_000, 10)]
# Only on the most ranks. In so long a stream, ticks seldom cut a buffer short.
LONG = Case(8, "npy", 2_000_000, 12)
# Starts a rank, and appends its peak resident memory to a file.
WATCH = """
import os, sys
_, status, usage = os.wait4(os.spawnv(os.P_NOWAIT, sys.argv[1], sys.argv[1:]), 0)
with open("memory", "a") as file:
    print(os.environ.get("PMIX_RANK", os.environ.get("PMI_RANK")), usage.ru_maxrss, file=file)
sys.exit(os.waitstatus_to_exitcode(status))
"""


def launch(shoal: str, ranks: int, words: list[str]) -> tuple[dict[str, Any], list[float]]:
    """The summary, and the megabytes of each rank."""
    launcher = [*os.environ.get("MPIEXEC", "mpirun -n").split(), str(ranks)]
    Path("memory").write_text("")
    call = [shoal, *words, "-o", "result", "--force", "--quiet", "--threads", "1"]
    subprocess.run([*launcher, sys.executable, "-S", "-c", WATCH, *call], check=True)
    peaks = sorted(
        tuple(map(int, line.split())) for line in Path("memory").read_text().splitlines()
    )
    return json.loads(Path("result/summary.json").read_text()), [kb / 1e3 for _, kb in peaks]


def generate(shoal: str, name: str, rows: int, dims: int) -> None:
    line = f"generate gaussians --points {rows} --dims {dims} -o {name} --force --quiet"
    subprocess.run([shoal, *line.split()], check=True)


def measure(shoal: str, case: Case, counts: list[int]) -> None:
    table = f"table.{case.ending}"
    generate(shoal, table, int(case.file_rows * float(os.environ.get("ROWS", "1"))), case.dims)
    first = None
    for ranks in counts:
        words = [*[table] * (case.copies * ranks), "--columns", f"1-{case.dims}"]
        summary, memory = launch(shoal, ranks, ["stream", *words])
        seconds = summary["seconds"]
        rate = summary["points"] / seconds["total"] / 1e6
        first = first or rate
        cells = [
            f"{case.dims}, `.{case.ending}`",
            str(ranks),
            f"{summary['points'] / 1e6:g}",
            f"{seconds['total']:.2f}",
            f"{seconds['checkpoints']:.2f}",
            f"{rate:.2f}",
            f"{rate / first:.1f}" if len(counts) > 1 else "",
            f"{memory[0]:.0f}",
            f"{max(memory[1:]):.0f}" if ranks > 1 else "",
            f"{summary['bytes_sent'] / 1e6:.0f}",
        ]
        print(f"| {' | '.join(cells)} |", flush=True)


def measure_traffic(shoal: str, dims: int, ranks: int) -> None:
    """Two streams without ticks differ by whole buffers, and so by what those send."""
    start, more = 10_000, 8
    for buffer in [16_384, 262_144]:
        generate(shoal, "start.npy", start, dims)
        generate(shoal, "buffer.npy", buffer, dims)
        options = (
            f"--columns 1-{dims} --buffer {buffer} --snapshot-every 1e18 --checkpoint-every 1e9"
        )
        short, long = (
            launch(
                shoal, ranks, ["stream", "start.npy", *["buffer.npy"] * count, *options.split()]
            )[0]
            for count in [2, 2 + more]
        )
        kilobytes = (long["bytes_sent"] - short["bytes_sent"]) / more / 1e3
        print(f"| {dims} | {ranks} | {buffer:,} | {kilobytes:,.0f} |", flush=True)


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    shoal = str(Path(sys.argv[1]).resolve())
    counts = [int(word) for word in sys.argv[2:]] or [1, 2, 4, 8, 16]
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        print(
            "| columns | ranks | million rows | seconds | in checkpoints | million rows a second "
            "| speed-up | MB on rank 0 | MB on another | MB sent |\n" + "|---" * 10 + "|"
        )
        for case in CASES:
            measure(shoal, case, counts)
        measure(shoal, LONG, counts[-1:])
        print("\n| columns | ranks | buffer | kB sent for a buffer |\n" + "|---" * 4 + "|")
        measure_traffic(shoal, CASES[0].dims, counts[-1])


if __name__ == "__main__":
    main()
