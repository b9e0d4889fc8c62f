"""Files that cover the same times, on one rank and on several."""

from pathlib import Path

import numpy as np
import pytest
from program import Result, blobs, refused, run, run_apart, stream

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
    assert result.summary["expired_points"] == pytest.approx(
        single.summary["expired_points"], rel=0.1
    )
    assert sorted(result.summary["classes"]) == ["kind0", "kind1", "kind2"]
    assert result.summary["purity"] == pytest.approx(single.summary["purity"], abs=0.03)
    run("macro out -o window --horizon 9000")
    window = Result("window")
    span = window.summary["window"]
    assert (span["to"], span["points"]) == (COUNT, COUNT - span["from"])
    np.testing.assert_allclose(window.mean, ROWS[span["from"] :].mean(axis=0), rtol=1e-9)


@pytest.mark.parametrize("ranks", RANKS)
def test_files_advance_together(ranks):
    write_sources()
    result = stream(f"{FILES} --merge-by-time {OPTIONS} --normalize zscore", ranks=ranks)
    assert_like_one_file(result, "--normalize zscore")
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
