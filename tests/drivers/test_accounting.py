"""Random lives of log files and of their stream, checked against a model after every run.

SHOAL_SEQUENCES sets how many are tried. A seed fixes the steps, though not when a signal lands.
"""

import gzip
import os
import random
import signal
import subprocess
import time
from dataclasses import dataclass, field
from pathlib import Path

import h5py
import numpy as np
import pytest
from program import SHOAL, Result, run

BAD = "0.5,oops"


@dataclass
class Log:
    name: str
    lines: list = field(default_factory=list)
    unwritten: int = 0  # characters that the last line still lacks, with its line break

    def text(self):
        whole = "".join(line + "\n" for line in ["x,y", *self.lines])
        return whole[: len(whole) - self.unwritten]

    def write(self):
        text = self.text().encode()
        Path(self.name).write_bytes(gzip.compress(text, 1) if self.name.endswith("gz") else text)


def total(rows):
    """The number of rows and the sum of each column, which no other set of them shares."""
    return np.array(
        [[1, *map(float, line.split(","))] for line in rows.values()] + [[0, 0, 0]]
    ).sum(0)


def agree(a, b):
    return np.allclose(a, b, rtol=0, atol=1e-7)


def stored_total(name):
    path = Path("out/snapshots", name)
    if not path.exists():
        return np.zeros(3)
    with h5py.File(path) as file:
        weight = file["micro_clusters/weight"][:]
        waiting = file["waiting/values"][:].reshape(-1, 2)
        pending = file["pending/values"][:].reshape(-1, 2)
        count = weight.sum() + len(waiting)
        scaled = weight @ file["micro_clusters/centroid"][:].reshape(-1, 2) + waiting.sum(0)
        sums = scaled * file["scaling/scale"][:] + count * file["scaling/offset"][:]
    return np.r_[count + len(pending), sums + pending.sum(0)]


class World:
    """A stream is modelled as a dictionary from (log, line number) to the line as it was taken."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.logs = []
        self.names = (f"log{number}.csv" for number in range(1000))
        self.current, self.replacement, self.result = {}, {}, None
        self.seconds = 0.02
        self.rotate()

    def line(self):
        return f"{self.random.random():.9f},{self.random.random():.9f}"

    def grow(self, log):
        count = self.random.choices([1, 7, 60, 11_000], [4, 4, 8, 1])[0]
        log.lines += [self.line() for _ in range(count)]
        log.unwritten = 0
        log.write()

    def append(self):
        self.grow(self.random.choice(self.logs))

    def cut(self):
        log = self.logs[-1]
        self.grow(log)
        log.unwritten = self.random.randint(1, 9)
        log.write()

    def move(self, log, suffix=""):
        name = log.name
        Path(name).unlink()
        log.name = next(self.names) + suffix
        log.write()
        return name

    def rename(self):
        self.move(self.random.choice(self.logs))

    def gzip(self):
        self.move(self.random.choice(self.logs), ".gz")

    def rotate(self):
        if self.logs:
            self.grow(self.logs[-1])
        self.logs.append(Log(self.move(self.logs[-1]) if self.logs else "first.csv"))
        self.logs[-1].lines += [self.line() for _ in range(3)]
        self.logs[-1].write()

    def bad_row(self):
        log = self.random.choice(self.logs)
        log.lines.append(BAD)
        self.grow(log)

    def mend(self):
        for log in (log for log in self.logs if BAD in log.lines):
            log.lines = [self.line() if line == BAD else line for line in log.lines]
            self.random.choice([log.write, lambda log=log: self.move(log)])()

    def plan(self, stream):
        """The rows of a stream that will stay, and those that a run is to add."""
        now = {
            (number, i): line
            for number, log in enumerate(self.logs)
            for i, line in enumerate(log.text().splitlines(keepends=True)[1:])
        }
        kept = {key: line for key, line in stream.items() if line.endswith("\n")}
        return kept, [(key, line) for key, line in now.items() if key not in kept]

    def run(self, calmly=False):
        force = not calmly and self.random.random() < 0.25
        disturbance = (
            None if calmly else self.random.choice([None, None, signal.SIGTERM, signal.SIGKILL])
        )
        replaces = bool(self.replacement or (force and self.current))
        before = {} if force else self.replacement or self.current
        kept, fresh = self.plan(before)
        good = next((i for i, (_, line) in enumerate(fresh) if BAD in line), len(fresh))
        status, messages = self.start(force, disturbance)

        if Path("out/.shoal-next-summary.json").exists():
            run("info out")
        if disturbance is None:
            assert status == (0 if good == len(fresh) else 1), messages
        whole = kept | dict(fresh)
        is_published = good == len(fresh) and self.publishes(whole)
        assert is_published or status != 0, messages
        if (
            is_published
            and not Path("out/snapshots/next.h5").exists()
            and agree(stored_total("checkpoint.h5"), total(whole))
        ):
            self.current, self.replacement, self.result = whole, {}, whole
            return

        unchanged = self.replacement if replaces else self.current
        found = stored_total("next.h5" if replaces else "checkpoint.h5")
        count = round(found[0]) - len(kept)
        after = kept | dict(fresh[: min(max(count, 0), good)])
        if not agree(found, total(after)):
            after = unchanged
        assert agree(found, total(after)), messages
        if disturbance is None and not force:
            assert len(after) >= len(kept) + good, messages
        if replaces:
            self.replacement = after
            assert agree(stored_total("checkpoint.h5"), total(self.current))
        else:
            self.current = after
        assert self.publishes(self.result) if self.result else not Path("out/summary.json").exists()

    def start(self, force, disturbance):
        command = [SHOAL, "stream", *(log.name for log in self.logs), "-o", "out"]
        command += ["--columns", "x,y", "--micro-clusters", "8", "--force" if force else "--resume"]
        command += ["--checkpoint-every", self.random.choice(["0", "1000"])]
        moment = self.random.uniform(0.2, 1.1)
        started = time.monotonic()
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
            if disturbance:
                time.sleep(moment * self.seconds)
                process.send_signal(disturbance)
            messages = process.stderr.read()
        if not disturbance:
            self.seconds = time.monotonic() - started
        return process.returncode, messages

    def publishes(self, rows):
        if not Path("out/summary.json").exists():
            return False
        result = Result("out")
        count = result.summary["points"]
        with h5py.File("out/snapshots/final.h5") as model:
            assert model["micro_clusters/weight"][:].sum() == count
        assert sum(int(row["weight"]) for row in result.clusters) == count
        return agree(np.r_[count, result.mean * count], total(rows))


@pytest.mark.parametrize("seed", range(int(os.environ.get("SHOAL_SEQUENCES", "60"))))
def test_the_store_holds_exactly_the_rows_that_it_should(seed):
    world = World(seed)
    changes = ["append", "cut", "rename", "gzip", "rotate", "bad_row", "mend", "mend"]
    for _ in range(5):
        for change in world.random.choices(changes, k=2):
            getattr(world, change)()
        world.run()
    world.mend()
    world.run(calmly=True)
    assert len(world.result) == sum(len(log.lines) for log in world.logs)
