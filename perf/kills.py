"""Kills `shoal stream` with SIGKILL at random moments, and checks what --resume makes of it.

usage: kills.py [KILLS]    The variable SHOAL names the program.

A stream is killed and resumed until it ends, and then a new one starts. After each kill the store
must open, and each stream must end with the micro_clusters.csv of a run that was left alone.
Checkpoints follow each other closely, so that many kills fall within one.
"""

import os
import random
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SHOAL = str(Path(os.environ.get("SHOAL", "build/bin/shoal")).resolve())
STREAM = (
    "stream in.npy --label label --micro-clusters 100 --expire-after 20000 "
    "--checkpoint-every 0.005 --resume --quiet -o"
)


def shoal(line: str) -> None:
    subprocess.run([SHOAL, *line.split()], check=True, stdout=subprocess.DEVNULL)


def main(wanted: int) -> None:
    shoal("generate drift --points 1e6 --dims 3 --quiet -o in.npy")
    start = time.monotonic()
    shoal(f"{STREAM} unbroken")
    seconds = time.monotonic() - start
    expected = Path("unbroken/micro_clusters.csv").read_bytes()

    moments = random.Random(1)
    kills = within_write = opened = streams = 0
    while kills < wanted or Path("out").exists():
        earlier = set(Path("out").rglob("*.part"))
        with subprocess.Popen([SHOAL, *STREAM.split(), "out"]) as process:
            try:
                process.wait(moments.uniform(0, seconds / 3) if kills < wanted else None)
            except subprocess.TimeoutExpired:
                process.kill()
        if process.returncode == -signal.SIGKILL:
            kills += 1
            within_write += bool(set(Path("out").rglob("*.part")) - earlier)
            if Path("out/snapshots/checkpoint.h5").exists():
                shoal("info out")
                opened += 1
        elif process.returncode == 0 and Path("out/micro_clusters.csv").read_bytes() == expected:
            streams += 1
            shutil.rmtree("out")
        else:
            sys.exit(f"after kill {kills}, the resumed stream failed or differs")
    print(f"{kills} kills: {within_write} within a write, {kills - opened} before any checkpoint")
    print(f"the store opened after the other {opened}; all {streams} streams ended byte for byte")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        main(int(sys.argv[1]) if len(sys.argv) > 1 else 200)
