"""Watches memory, the store and speed while `shoal stream` takes a long run of generated points.

usage: long_run.py [POINTS [OPTION...]]    The variable SHOAL names the program.

One generated file of 10^7 points is named as often as it takes, so that making points does not
compete for the cores. The options go to `shoal stream`. Speed is also given for each second of
processor time, which other jobs on the machine disturb less.
"""

import json
import os
import re
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SHOAL = str(Path(os.environ.get("SHOAL", "build/bin/shoal")).resolve())
FILE_POINTS = 10**7


def usage_of(process: int) -> tuple[float, float]:
    """Processor seconds and resident megabytes."""
    fields = Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()
    seconds = (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")
    return seconds, int(fields[21]) * os.sysconf("SC_PAGE_SIZE") / 1e6


def stored() -> tuple[int, int, float]:
    """The rows, snapshots and megabytes of the store."""
    text = subprocess.check_output([SHOAL, "info", "out"], text=True).replace(",", "")

    def total(pattern: str) -> int:
        return sum(map(int, re.findall(pattern, text)))

    return total(r"after (\d+) row"), total(r"(\d+) snapshot"), total(r"(\d+) byte") / 1e6


def watch(process: subprocess.Popen[bytes]) -> None:
    """Prints a line for each checkpoint."""
    checkpoint = Path("out/snapshots/checkpoint.h5")
    print("         rows  snapshots  store MB  resident MB  M rows/s  M rows/CPU s")
    seen, before = 0, (0, time.monotonic(), 0.0)
    while process.poll() is None:
        if checkpoint.exists() and (stamp := checkpoint.stat().st_mtime_ns) != seen:
            seen, now = stamp, time.monotonic()
            seconds, resident = usage_of(process.pid)
            rows, snapshots, megabytes = stored()
            new = (rows - before[0]) / 1e6
            print(
                f"{rows:13,} {snapshots:10} {megabytes:9.2f} {resident:12.1f}"
                f" {new / (now - before[1]):9.1f} {new / max(seconds - before[2], 0.01):13.1f}"
            )
            before = (rows, now, seconds)
        time.sleep(0.02)


def main(points: int, options: list[str]) -> None:
    generate = f"generate gaussians --points {FILE_POINTS} --dims 2 --quiet -o in.npy"
    subprocess.run([SHOAL, *generate.split()], check=True)
    inputs = ["in.npy"] * (points // FILE_POINTS)
    line = [SHOAL, "stream", *inputs, "--columns", "1,2", "--quiet", "-o", "out", *options]
    with subprocess.Popen(line) as process:
        watch(process)
    if process.returncode != 0:
        sys.exit("the run failed")
    summary = json.loads(Path("out/summary.json").read_text())
    seconds = summary["seconds"]
    print(f"{summary['points']:,} points in {seconds['total']:.1f} s on {summary['backend']}")
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(f"resident memory peaked at {usage.ru_maxrss * 1024 / 1e6:.1f} MB")
    print(f"checkpoints took {seconds['checkpoints'] / seconds['total']:.2%} of that")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        count = int(float(sys.argv[1])) if len(sys.argv) > 1 else 10**9
        main(count, sys.argv[2:] or ["--micro-clusters", "100"])
