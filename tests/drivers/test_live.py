"""A pipe that stays open. No test is timed: each waits for what the program prints or writes."""

import fcntl
import gzip
import io
import os
import signal
import subprocess
import sys
import termios
import time
from pathlib import Path

import numpy as np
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
    assert "the result and the checkpoint hold 1,500 rows" in live.stderr.read()
    printed = run("stream - -o out --resume --print-rows", input="x,y\n0.5,0.5\n").stdout
    assert [line.split(",")[0] for line in printed.splitlines()] == ["row", "1501"]
    assert Result("out").summary["points"] == 1501


def unfinished(kind, rows):
    """The start of a longer input, up to the middle of the row after these."""
    if kind == "npy":
        whole = io.BytesIO()
        np.save(whole, np.vstack([rows, rows]))
        return whole.getvalue()[: 3 - rows.nbytes]
    text = (as_text(rows) + "0.5,0.2").encode()
    return gzip.compress(text)[:-8] if kind == "gzip" else text


@pytest.mark.parametrize("count", [3, 30_000])
@pytest.mark.parametrize(
    ("kind", "options"), [("text", ""), ("text", "--normalize zscore"), ("gzip", ""), ("npy", "")]
)
def test_a_signal_loses_no_whole_row_that_has_left_the_pipe(kind, options, count):
    rows = blobs([[0, 0], [1, 1]], count)
    command = [SHOAL, *f"stream - -o out --micro-clusters 10 {options}".split()]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdin.write(unfinished(kind, rows))
        process.stdin.flush()
        while any(fcntl.ioctl(process.stdin, termios.FIONREAD, bytes(4))):
            time.sleep(0.001)
        process.send_signal(signal.SIGUSR1)
        assert process.wait() == 1
        assert f"the checkpoint hold {count:,} rows" in process.stderr.read().decode()
    np.testing.assert_allclose(Result("out").mean, rows.mean(axis=0), rtol=1e-9)


def test_a_pipe_outlasts_bad_and_late_rows_and_a_spell_of_missing_values():
    rows = np.c_[np.arange(200_000), blobs([[0, 0], [1, 1]], 200_000)]
    rows[100_000:106_000, 2] = np.nan
    rows[70_000, 0] = 5
    lines = as_text(rows, "t,x,y").splitlines(keepends=True)
    lines[3000:3002] = ["2999,oops,1\n", "3000,1,2,3,4\n"]
    result = stream("- --time t", input="".join(lines))
    assert (result.summary["points"], result.summary["skipped_rows"]) == (193_997, 6003)
    assert "line 3001" in result.messages
    assert "row 70001: the time 5 is" in result.messages


def test_a_pipe_in_disorder_keeps_what_it_can_and_names_the_cause():
    rows = np.c_[np.arange(1500) % 100, ROWS]
    message = run("stream - --time t -o out", input=as_text(rows, "t,x,y"), status=1).stderr
    assert "1,386 of 1,500 rows came late" in message
    assert "the checkpoint holds 1,500 rows" in message
    sorted_run = stream("- --time t --sort-by-time --force", input=as_text(rows, "t,x,y"))
    assert sorted_run.summary["points"] == 1500


def test_a_closed_stdout_is_an_error_and_loses_no_row_of_the_pipe():
    command = [SHOAL, *["stream", "-", "-o", "out", "--print-rows", "--micro-clusters", "10"]]
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen(command, bufsize=0, **pipes) as process:
        process.stdout.close()
        text = as_text(blobs([[0, 0]], 300_000)).encode()
        fcntl.fcntl(process.stdin, fcntl.F_SETFL, os.O_NONBLOCK)
        spare = os.open(f"/proc/self/fd/{process.stdin.fileno()}", os.O_RDONLY)
        sent = 0
        while process.poll() is None:
            sent += process.stdin.write(text[sent : sent + 4096]) or 0
        unread = int.from_bytes(fcntl.ioctl(spare, termios.FIONREAD, bytes(4)), sys.byteorder)
        os.close(spare)
        rows = text[: sent - unread].count(b"\n") - 1
        assert f"Broken pipe; the checkpoint holds {rows:,} rows" in process.stderr.read().decode()


def test_print_rows_without_stdout_is_an_error():
    Path("in.csv").write_text(as_text(ROWS))
    done = run("stream in.csv -o out --print-rows", status=1, preexec_fn=lambda: os.close(1))
    assert "cannot write to stdout" in done.stderr


def test_a_signal_ends_a_run_whose_rows_nobody_reads():
    np.save("in.npy", blobs([[0, 0]], 200_000))
    command = [SHOAL, *["stream", "in.npy", "-o", "out", "--print-rows"]]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.read(1)
        process.terminate()
        assert process.wait(timeout=200) == 1
        assert "signal; the checkpoint holds" in process.stderr.read().decode()
    assert stream("in.npy --resume").summary["points"] == 200_000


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
