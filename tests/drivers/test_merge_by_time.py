"""Files that cover the same times, on one rank and on several."""

import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from program import SHOAL, Result, blobs, refused, run, run_apart, stream

COUNT = 40_000
ROWS = blobs([[0, 0], [1, 1], [0, 1]], COUNT) + np.linspace(0, 2, COUNT)[:, None]
# The second source ends early, the third starts late, and the last has no rows.
SOURCES = np.random.default_rng(0).choice(3, COUNT, p=[0.6, 0.3, 0.1])
SOURCES[30_000:][SOURCES[30_000:] == 1] = 0
SOURCES[:15_000][SOURCES[:15_000] == 2] = 1
FILES = "0.csv 1.csv 2.csv 3.csv"
OPTIONS = "--time t --label kind --micro-clusters 30 --buffer 700 --expire-after 4000"
RANKS = [None, *(pytest.param(ranks, marks=pytest.mark.ranks) for ranks in [2, 3])]


def write_sources(rows=COUNT, bad_row=None):
    def text(numbers):
        lines = (
            f"{i + 1},{'oops' if i == bad_row else ROWS[i, 0]},{ROWS[i, 1]},kind{i % 3}\n"
            for i in numbers
        )
        return "t,x,y,kind\n" + "".join(lines)

    for source in range(4):
        Path(f"{source}.csv").write_text(text(np.flatnonzero(SOURCES[:rows] == source)))
    Path("all.csv").write_text(text(range(rows)))


def assert_like_one_file(result, options=""):
    single = stream(f"all.csv {OPTIONS} {options}", out="single")
    assert result.summary["points"] == COUNT
    assert result.apart_from_ids() == single.apart_from_ids()
    run("macro out -o window --horizon 9000")
    window = Result("window")
    span = window.summary["window"]
    assert (span["to"], span["points"]) == (COUNT, COUNT - span["from"])
    np.testing.assert_allclose(window.mean, ROWS[span["from"] :].mean(axis=0), rtol=1e-9)


@pytest.mark.parametrize("ranks", RANKS)
def test_files_advance_together(ranks):
    write_sources()
    result = stream(f"{FILES} --merge-by-time {OPTIONS} --normalize minmax", ranks=ranks)
    assert_like_one_file(result, "--normalize minmax")
    assert "3.csv has no rows" in result.messages


@pytest.mark.parametrize("ranks", RANKS)
def test_a_checkpoint_holds_all_files_up_to_one_time(ranks):
    bad_row = int(np.flatnonzero(SOURCES == 1)[-2000])
    write_sources(bad_row=bad_row)
    done = run(f"stream {FILES} -o out --merge-by-time {OPTIONS}", ranks=ranks, status=1)
    last_good = np.flatnonzero(SOURCES == 1)[-2001]
    assert done.stderr.count(f"the checkpoint holds {last_good + 1:,} rows") == 1
    write_sources(35_000)
    stream(f"{FILES} --merge-by-time --resume", ranks=ranks and 5 - ranks)
    write_sources()
    assert_like_one_file(stream(f"{FILES} --merge-by-time --resume"))


def write_tied(times):
    """A file for each list of times, and all.csv in the order of (arrival time, file)."""
    lines, arrivals = [], []
    for source, own in enumerate(times):
        rows = blobs([[source, 0], [source, 1]], len(own), seed=source)
        rows[:, 1] += np.arange(len(own)) / 5000
        text = [
            f"{own[i]},{x:.5f},{y:.5f},kind{source}-{i // 1500 % 5}\n"
            for i, (x, y) in enumerate(rows.tolist())
        ]
        Path(f"{source}.csv").write_text("t,x,y,kind\n" + "".join(text))
        lines += text
        arrivals += np.maximum.accumulate(own).tolist()
    order = np.argsort(arrivals, kind="stable")
    Path("all.csv").write_text("t,x,y,kind\n" + "".join(lines[i] for i in order))
    return " ".join(f"{source}.csv" for source in range(len(times))) + " --merge-by-time"


def coarse_times(count):
    """Six files with 700 to 1,185 rows for each time, of which every 13th is a step late."""
    rows = np.arange(count)
    return [(rows // (700 + 97 * k) - (rows % 13 == 12)).tolist() for k in range(6)]


TIED = "--time t --max-lateness 1 --label kind --micro-clusters 30 --buffer 700"


@pytest.mark.parametrize("ranks", RANKS)
@pytest.mark.parametrize(
    "times",
    [coarse_times(15_000), [[5] * 25_000, [5] * 10, [4] * 10 + [5] * 25_000 + [6] * 10]],
    ids=["coarse", "one time"],
)
def test_tied_rows_come_in_the_order_of_their_files(times, ranks):
    merged = stream(f"{write_tied(times)} {TIED}", ranks=ranks)
    assert merged.repeatable_part() == stream(f"all.csv {TIED}", out="single").repeatable_part()


@pytest.mark.parametrize("ranks", RANKS)
def test_a_stream_that_stops_among_tied_rows_resumes_bit_for_bit(ranks):
    files = write_tied(coarse_times(15_000))
    whole = Path("3.csv").read_text().splitlines(keepends=True)
    for row in [1001, 6500]:  # within the k-means start, and beyond
        Path("3.csv").write_text("".join([*whole[:row], "1,oops,1,kind\n", *whole[row:]]))
        assert (
            "checkpoint holds"
            in run(f"stream {files} {TIED} -o out --resume", ranks=ranks, status=1).stderr
        )
    Path("3.csv").write_text("".join(whole))
    resumed = stream(f"{files} --resume", ranks=ranks and 5 - ranks)
    assert resumed.repeatable_part() == stream(f"all.csv {TIED}", out="single").repeatable_part()


def test_signals_among_tied_rows_change_nothing():
    files = write_tied(coarse_times(50_000))
    command = [SHOAL, *f"stream {files} {TIED} -o out --resume --checkpoint-every 0".split()]
    checkpoint = Path("out/snapshots/checkpoint.h5")

    def last_saved():
        return checkpoint.exists() and checkpoint.stat().st_mtime_ns

    stops = 0
    for _ in range(4):
        before = last_saved()
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as job:
            while last_saved() == before and job.poll() is None:
                time.sleep(0.001)
            job.send_signal(signal.SIGTERM)
            stops += "stopped by a signal" in job.stderr.read()
    assert stops > 0
    resumed = stream(f"{files} --resume")
    assert resumed.repeatable_part() == stream(f"all.csv {TIED}", out="single").repeatable_part()


def test_a_resumed_file_is_judged_by_its_own_pace():
    # The leap to 39,000 is far for the dense file, but only 19 steps of the sparse one.
    sparse = [*range(0, 20_001, 1000), 39_000, 21_000, 22_000]
    files = write_tied([list(range(40_000)), sparse])
    line = f"{files} {TIED} --skip-bad-rows"
    unbroken = stream(line, out="unbroken")
    assert unbroken.summary["skipped_rows"] == 2
    write_tied([list(range(15_500)), sparse[:16]])
    stream(line)
    write_tied([list(range(40_000)), sparse])
    assert stream(f"{files} --resume").repeatable_part() == unbroken.repeatable_part()


@pytest.mark.parametrize("taken", [0, 50])
def test_a_file_that_the_stream_has_left_behind_is_late(taken):
    files = write_tied([list(range(1000)), list(range(taken))])
    stream(f"{files} {TIED} --skip-bad-rows")
    write_tied([list(range(1000)), list(range(1100))])
    assert stream(f"{files} --resume").summary["skipped_rows"] == 998 - taken


def test_a_lone_time_in_the_future_does_not_hold_its_file_back():
    write_sources()
    lines = Path("1.csv").read_text().splitlines(keepends=True)
    Path("1.csv").write_text("".join([*lines[:5000], "1e9,0,0,kind0\n", *lines[5000:]]))
    result = stream(f"{FILES} --merge-by-time {OPTIONS}")
    assert result.summary["skipped_rows"] == 1
    assert_like_one_file(result)


def test_what_cannot_be_merged_is_refused():
    write_sources(100)
    line = "stream 0.csv -o out --merge-by-time"
    assert "needs --time" in refused(line, status=2)
    assert "--print-rows" in refused(f"{line} --time t --print-rows", status=2)
    assert "is a pipe" in refused(f"{line} - --time t", input="t,x,y\n1,2,3\n", status=2)
    assert "no rows" in refused("stream 3.csv -o out --merge-by-time --time t", status=1)


@pytest.mark.ranks
def test_each_rank_may_be_given_a_file_of_its_own():
    def launch(options):
        return run_apart(*(f"$0 stream {rank}.csv -o out {options}" for rank in range(3)))

    write_sources()
    assert launch("").stderr.count("a file for each rank needs --time") == 1
    assert launch(OPTIONS).returncode == 0
    assert_like_one_file(Result("out"))
