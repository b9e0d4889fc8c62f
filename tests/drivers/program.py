"""Runs the program that the variable SHOAL names, and reads what it writes."""

import csv
import json
import os
import subprocess
import time
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[2]
SHOAL = str(Path(os.environ.get("SHOAL", ROOT / "build/bin/shoal")).resolve())
DATA = Path(os.environ.get("SHOAL_DATA", ROOT.parent / "shared/data")).resolve()


def run(line, *more, status=0, ranks=None, **options):
    """`line` is split at spaces; `more` are taken whole."""
    done = subprocess.run(
        [*(launcher(ranks) if ranks else []), SHOAL, *line.split(), *map(str, more)],
        **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "input": "", **options},
        text=True,
        errors="surrogateescape",
        timeout=300,
    )
    assert done.returncode == status, done.stderr
    return done


def refused(line, *more, status, **options):
    """The one line of a run that fails, and that leaves the folder as it was."""
    before = contents(".")
    # A run that lasts a second saves a checkpoint, and prints its notes, before it fails.
    unhurried = ["--checkpoint-every", "1e9"] if line.startswith("stream") else []
    start = time.monotonic()
    done = run(line, *more, *unhurried, status=status, **options)
    *notes, message = (text + "\n" for text in done.stderr.removesuffix("\n").split("\n"))
    assert not notes or time.monotonic() - start >= 1, done.stderr
    assert message.startswith("shoal: ")
    assert contents(".") == before
    return message


def messages(done):
    """Shoal's own lines on stderr, among those of a launcher."""
    return [line for line in done.stderr.splitlines() if line.startswith("shoal: ")]


def contents(folder):
    paths = Path(folder).rglob("*")
    return {path.relative_to(folder): path.is_file() and path.read_bytes() for path in paths}


def read_csv(path):
    with open(path, newline="", encoding="utf-8", errors="surrogateescape") as file:
        return list(csv.DictReader(file))


def read_numbers(path):
    return np.atleast_1d(np.genfromtxt(path, delimiter=",", names=True))


def as_text(rows, header="x,y"):
    return header + "\n" + "".join(",".join(map(repr, row)) + "\n" for row in rows.tolist())


def write_table(path, rows, header="x,y"):
    Path(path).write_text(as_text(np.asarray(rows), header))


def blobs(centres, rows, sigma=0.02, seed=0):
    """`rows` rows that take the centres in turn."""
    centres = np.asarray(centres, dtype=float)
    means = centres[np.arange(rows) % len(centres)]
    return means + np.random.default_rng(seed).normal(0, sigma, means.shape)


class Result:
    def __init__(self, folder, messages=""):
        self.folder = Path(folder)
        self.messages = messages
        self.summary = json.loads((self.folder / "summary.json").read_text(encoding="utf-8"))
        self.micro = read_numbers(self.folder / "micro_clusters.csv")
        self.clusters = read_csv(self.folder / "clusters.csv")
        rows = self.micro["row_count" if "row_count" in self.micro.dtype.names else "weight"]
        assert rows.sum() + self.summary["expired_points"] == self.summary["points"]
        assert np.isfinite(self.micro.tolist()).all()
        assert len(self.micro) == self.summary["micro_clusters"]
        assert len(self.clusters) == self.summary["clusters"]

    @property
    def centroids(self):
        return np.array(self.micro.tolist())[:, 7 + ("row_count" in self.micro.dtype.names) :]

    @property
    def mean(self):
        return np.average(self.centroids, axis=0, weights=self.micro["weight"])

    def apart_from_ids(self):
        """A stream that has had a result before keeps the ids that this gave to its clusters."""
        numbers = {}
        return [
            {**row, "cluster": numbers.setdefault(row["cluster"], len(numbers))}
            for row in read_csv(self.folder / "micro_clusters.csv")
        ]

    def repeatable_part(self):
        """The other files name the inputs, or depend on when the checkpoints fell."""
        names = ["micro_clusters.csv", "clusters.csv", "snapshots/final.h5"]
        return {name: (self.folder / name).read_bytes() for name in names}


def stream(line, *more, out="out", **options):
    return Result(out, run(f"stream -o {out} {line}", *more, **options).stderr)


def launcher(ranks):
    """The words that start that many ranks. MPIEXEC is set only for a build with MPI."""
    return [*os.environ["MPIEXEC"].split(), str(ranks)]


def run_apart(*commands):
    """A job with one rank for each shell command, in which $0 is the program."""
    *start, flag, one = launcher(1)
    words = [word for line in commands for word in [":", flag, one, "sh", "-c", line, SHOAL]]
    return subprocess.run(
        [*start, *words[1:]], capture_output=True, input="", text=True, check=False, timeout=300
    )
