"""What the benchmark scripts share: running Shoal's programs, timing, and printing tables."""

import json
import os
import platform
import statistics
import subprocess
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Row = dict[str, str]
CORES = len(os.sched_getaffinity(0))


@dataclass(frozen=True)
class Programs:
    """The `bin` folder of a build with benchmarks."""

    folder: Path

    def results(self, name: str, *cases: object, threads: int = 1) -> list[Any]:
        """One for each JSON line that it prints."""
        variables = {"OMP_PROC_BIND": "false", **os.environ, "OMP_NUM_THREADS": str(threads)}
        output = subprocess.check_output([self.folder / name, *map(str, cases)], env=variables)
        return [json.loads(line) for line in output.splitlines()]


def median_seconds(work: Callable[[], object], runs: int = 5) -> float:
    """Of the runs after a first."""
    seconds = []
    for _ in range(runs + 1):
        start = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds[1:])


def cpu_field(name: str) -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    return next((line.partition(":")[2].strip() for line in lines if line.startswith(name)), "")


def describe_cpu() -> str:
    name = cpu_field("model name") or platform.machine()
    return f"{name}, {CORES} cores, load {os.getloadavg()[0]:.1f} at the start"


def commit() -> str:
    """That of the checkout around this file."""
    line = ["git", "-C", str(Path(__file__).parent), "describe", "--always", "--dirty"]
    try:
        return subprocess.check_output(line, text=True, stderr=subprocess.DEVNULL).strip()
    except (OSError, subprocess.CalledProcessError):
        return "unknown (pass --commit)"


def figure(value: float) -> str:
    """To three digits, or all those before the point."""
    return f"{value:,.0f}" if value >= 100 else f"{value:#.3g}"


def print_table(title: str, rows: Iterable[Row]) -> None:
    """In Markdown, a row as soon as it is measured."""
    print(f"\n{title}\n", flush=True)
    for number, row in enumerate(rows):
        if number == 0:
            print("|", " | ".join(row), "|\n" + "|---" * len(row) + "|")
        print("|", " | ".join(row.values()), "|", flush=True)
