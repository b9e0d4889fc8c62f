"""What every subcommand does under a launcher."""

from pathlib import Path

import numpy as np
import pytest
from program import messages, read_csv, run, run_apart

pytestmark = pytest.mark.ranks


def test_a_subcommand_without_ranks_runs_once():
    assert run("generate gaussians --points 10 -o -", ranks=3).stdout.count("\n") == 11
    run("generate gaussians --points 10 -o rows.csv", ranks=2)
    assert len(read_csv("rows.csv")) == 10
    assert run("stream --help", ranks=2).stdout.count("usage:") == 1


@pytest.mark.parametrize(("line", "status"), [("stream --nonsense", 2), ("info absent", 1)])
def test_a_failure_has_one_message(line, status):
    assert messages(run(line, ranks=3, status=status)) == messages(run(line, status=status))


@pytest.mark.parametrize("short", [[1], [1, 2]])
def test_ranks_that_lack_memory_end_the_job_with_one_message(short):
    if "backend Cuda" in run("info").stdout:
        pytest.skip("the limit does not bound a GPU's memory")
    np.save("in.npy", np.random.default_rng(0).random((1500, 4000), dtype=np.float32))
    line = "$0 stream in.npy -o out --normalize none --threads 1 --quiet"
    done = run_apart(*(f"ulimit -d 300000; {line}" if r in short else line for r in range(3)))
    assert done.returncode == 1
    (message,) = messages(done)
    assert "out of memory" in message


def test_a_rank_that_fails_while_others_wait_for_it_ends_the_job_with_one_message():
    if "backend OpenMP" not in run("info").stdout:
        pytest.skip("only OpenMP refuses a number of threads")
    np.save("in.npy", np.zeros((50, 2)))
    line = "$0 stream in.npy -o out --quiet"
    done = run_apart(line, f"OMP_NUM_THREADS=9999 {line}", line)
    assert done.returncode != 0
    (message,) = messages(done)
    assert message.startswith("shoal: rank 1: ")


def test_different_calls_are_refused_unless_they_are_separate_runs():
    lines = [f"$0 generate gaussians --points 10 -o {rank}.csv" for rank in range(2)]
    done = run_apart(*lines)
    assert (done.returncode, len(messages(done))) == (2, 1)
    assert run_apart(*(f"SHOAL_NO_MPI=1 {line}" for line in lines)).returncode == 0
    assert len(read_csv("0.csv")) == len(read_csv("1.csv")) == 10


def test_a_file_that_only_rank_0_sees_is_dealt_out_and_another_under_its_name_is_refused():
    Path("node").mkdir()
    run("generate gaussians --points 500 -o in.csv")
    line = f"$0 stream in.csv -o {Path('out').absolute()} --force"
    done = run_apart(line, f"cd node; {line}")
    assert (done.returncode, "deals it out" in done.stderr) == (0, True)
    run("generate gaussians --points 500 --seed 2 -o node/in.csv")
    (message,) = messages(run_apart(line, f"cd node; {line}"))
    assert "another file on rank 1" in message
