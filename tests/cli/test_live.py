"""A pipe that stays open. No test is timed: each waits for what the program prints or writes."""

import signal
import subprocess
import time
from pathlib import Path

import pytest
from program import SHOAL, Result, as_text, blobs, refused, run, stream

ROWS = blobs([[0, 0], [1, 1]], 1500)


@pytest.fixture
def live():
    """A run that has taken ROWS, and waits for more."""
    line = "stream - -o out --print-rows --micro-clusters 10 --checkpoint-every 0"
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen([SHOAL, *line.split()], text=True, bufsize=1, **pipes) as process:
        process.stdin.write(as_text(ROWS))
        lines = [process.stdout.readline() for _ in range(len(ROWS) + 1)]
        assert lines[0] == "row,micro_cluster,absorbed\n"
        assert lines[-1].startswith("1500,")
        yield process
        process.kill()


def answer(process, row):
    process.stdin.write(row + "\n")
    return process.stdout.readline().rstrip().split(",")


def test_each_row_is_answered_as_it_arrives(live):
    number, first, absorbed = answer(live, "50,50")
    assert (number, absorbed) == ("1501", "0")
    assert answer(live, "NA,1") == ["1502", "", ""]
    assert answer(live, "50,50") == ["1503", first, "1"]
    live.stdin.close()
    assert live.wait() == 0
    assert Result("out").summary["points"] == 1502


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_on_a_quiet_pipe_leaves_a_checkpoint(live, number):
    live.send_signal(number)
    assert live.wait() == 1
    assert "the checkpoint holds 1,500 rows" in live.stderr.read()
    printed = run("stream - -o out --resume --print-rows", input="x,y\n0.5,0.5\n").stdout
    assert [line.split(",")[0] for line in printed.splitlines()] == ["row", "1501"]
    assert Result("out").summary["points"] == 1501


@pytest.mark.usefixtures("live")
def test_a_running_stream_answers_for_windows_and_keeps_other_writers_out():
    while not Path("out/snapshots/checkpoint.h5").exists():
        time.sleep(0.01)
    while "after 1,500 rows" not in run("info out").stdout:
        time.sleep(0.01)
    run("macro out -o window --horizon 500")
    assert Result("window").summary["window"]["to"] == 1500
    for option in ["--force", "--resume"]:
        assert "another run" in refused(f"stream - -o out {option}", status=1)


def test_every_row_of_a_file_is_printed_once_across_a_resume():
    Path("in.csv").write_text(as_text(ROWS[:700]) + "?,1\n")
    first = run("stream in.csv -o out --print-rows").stdout.splitlines()
    Path("in.csv").write_text(as_text(ROWS[:700]) + "?,1\n" + as_text(ROWS[700:]))
    second = run("stream in.csv -o out --print-rows --resume").stdout.splitlines()
    assert first[-1] == "701,,"
    assert [int(line.split(",")[0]) for line in first[1:] + second[1:]] == list(range(1, 1502))
    assert stream("in.csv --resume").summary["points"] == 1500
