"""`shoal stream` on several ranks, against the same call without a launcher."""

import gzip
import os
import signal
import subprocess
import time
from pathlib import Path

import h5py
import numpy as np
import pytest
from program import (
    SHOAL,
    Result,
    as_text,
    blobs,
    launcher,
    messages,
    run,
    run_apart,
    stream,
    write_table,
)

pytestmark = pytest.mark.ranks

ROWS = blobs([[0, 0], [1, 1], [0, 1]], 30_000) + np.linspace(0, 1, 30_000)[:, None]
LINES = as_text(ROWS).splitlines(keepends=True)
SMALL = "--micro-clusters 30 --buffer 700"


def write(path, lines):
    Path(path).write_text("".join(lines), newline="")


def notes(result):
    lines = result.messages.splitlines()
    return sorted(line for line in lines if line.startswith("shoal: ") and "deals it" not in line)


def assert_as_alone(line, ranks, **options):
    """Returns the result of the ranks."""
    alone = stream(f"{line} {SMALL} --force", out="alone", **options)
    shared = stream(f"{line} {SMALL} --force", ranks=ranks, **options)
    assert shared.repeatable_part() == alone.repeatable_part()
    for key in ["points", "skipped_rows", "far_rows", "warnings", "window"]:
        assert shared.summary[key] == alone.summary[key]
    assert shared.summary["ranks"] == ranks
    assert notes(shared) == notes(alone)
    return shared


def ssq(rows, result):
    return sum(
        ((part[:, None] - result.centroids) ** 2).sum(2).min(1).sum()
        for part in np.array_split(rows, 50)
    )


def test_the_defaults_account_for_every_row_with_the_ssq_of_one_rank():
    rows = blobs(np.random.default_rng(1).random((20, 4)), 150_001)
    np.save("in.npy", rows)
    results = [stream("in.npy --micro-clusters 100 --force", ranks=ranks) for ranks in [1, 2, 3]]
    for result in results:
        assert result.summary["points"] == len(rows)
        np.testing.assert_allclose(result.mean, rows.mean(axis=0), rtol=1e-9)
        assert ssq(rows, result) == pytest.approx(ssq(rows, results[0]), rel=0.1)
    assert [result.summary["bytes_sent"] > 0 for result in results] == [False, True, True]


@pytest.mark.parametrize("ranks", [2, 3])
def test_files_of_any_length_and_format_give_the_result_of_one_rank(ranks):
    write("a.csv", LINES[:11_112])
    write("empty.csv", LINES[:1])
    np.save("b.npy", ROWS[11_111:11_113])
    with h5py.File("c.h5", "w") as file:
        file["rows"] = ROWS[11_113:20_000]
    write("d.csv", [line.replace("\n", "\r\n") for line in [LINES[0], *LINES[20_001:]]] + ["1,1"])
    line = "a.csv empty.csv b.npy c.h5:/rows d.csv --expire-after 5000 --normalize minmax"
    result = assert_as_alone(line, ranks)
    assert result.summary["points"] == 30_001
    assert result.summary["expired_points"] > 0
    assert "deals it out" not in result.messages


def test_fewer_rows_than_ranks():
    write("in.csv", LINES[:3])
    assert assert_as_alone("in.csv", 3).summary["points"] == 2
    assert assert_as_alone("-", 3, input="".join(LINES[:3])).summary["points"] == 2


def test_the_traffic_follows_the_buffers_and_not_their_rows():
    def sent(buffer):
        np.save("in.npy", blobs([[0, 0], [1, 1]], 10_000 + 5 * buffer))
        line = f"in.npy --micro-clusters 30 --buffer {buffer} --snapshot-every 1e9 --force"
        return stream(f"{line} --checkpoint-every 1e9", ranks=3).summary["bytes_sent"]

    assert sent(300_000) < 1.5 * sent(30_000) < 300_000 * 8


def write_awkward_table(path):
    """Labels with line breaks, gaps, a comment, late times and one far in the future."""
    kinds = ["a", '"b\n1,2\n"', '"' + "long\n" * 900 + '"', "late"]
    lines = ["t,x,y,kind\n"]
    for i, line in enumerate(LINES[1:]):
        moment = 10**9 if i == 17_000 else i // 2 - (3 if i % 50 == 49 else 0)
        kind = kinds[3 if i > 25_000 else 2 if i % 1999 == 1998 else i % 2 if i > 2000 else 0]
        lines.append(f"{moment},{'NA,1' if i % 4001 == 4000 else line.strip()},{kind}\n")
    lines.insert(15_000, "# a comment\n")
    write(path, lines)


def test_times_labels_quotes_and_skipped_rows_whether_split_or_dealt():
    write_awkward_table("in.csv")
    Path("in.csv.gz").write_bytes(gzip.compress(Path("in.csv").read_bytes()))
    options = "--time t --max-lateness 5 --label kind --expire-after 3000 --snapshot-every 900"
    for name in ["in.csv", "in.csv.gz"]:
        result = assert_as_alone(f"{name} {options}", 3)
        assert ("deals it out" in result.messages) == name.endswith(".gz")
        assert (result.summary["skipped_rows"], len(result.summary["classes"])) == (8, 4)
        windows = []
        for folder in ["out", "alone"]:
            run(f"macro {folder} -o window --horizon 2000 --force")
            windows.append(Result("window").repeatable_part())
        assert windows[0] == windows[1]


def test_places_off_the_globe():
    rows = ROWS * 10
    rows[[12_345, 23_456], 0] = 95
    write_table("in.csv", rows, "latitude,longitude")
    assert assert_as_alone("in.csv --skip-bad-rows", 2).summary["skipped_rows"] == 2


def test_rows_are_printed_once_and_in_order():
    write("in.csv", [*LINES[:12_000], "?,1\n", *LINES[12_000:15_000]])
    line = f"stream in.csv -o out --print-rows --force {SMALL}"
    assert run(line, ranks=2).stdout == run(line).stdout


@pytest.mark.parametrize(
    ("bad", "options"), [("7,oops\n", ""), ("0.5,0.5\n", "--time x --max-lateness 1.2")]
)
def test_a_bad_row_on_any_rank_has_one_message_and_the_stream_resumes_on_others(bad, options):
    good = as_text(ROWS + np.linspace(0, 3, len(ROWS))[:, None]).splitlines(keepends=True)
    write("in.csv", [*good[:20_101], bad, *good[20_101:]])
    line = f"stream in.csv {SMALL} {options} -o"
    expected = messages(run(line, "broken", status=1))[-1]
    assert "holds 20,100 rows" in expected
    done = messages(run(line, "out", ranks=3, status=1))
    assert [message for message in done if "checkpoint holds" in message] == [expected]

    write("in.csv", good[:25_000])
    stream("in.csv --resume", ranks=2)
    write("in.csv", good)
    resumed = stream("in.csv --resume")
    unbroken = stream(f"in.csv {SMALL} {options}", out="unbroken")
    assert resumed.apart_from_ids() == unbroken.apart_from_ids()


def test_a_scaling_follows_the_stream_alike_on_any_number_of_ranks():
    rows = blobs([[0, 0, 0], [1, 1, 1]], 70_000)
    rows[25_000:, 2] *= 1e4
    np.save("in.npy", rows)
    alone = stream(f"in.npy {SMALL}", out="alone")
    assert alone.summary["options"]["normalize"] == "robust"
    assert stream(f"in.npy {SMALL}", ranks=3).repeatable_part() == alone.repeatable_part()


@pytest.mark.parametrize("second", ["in.csv", "in.csv.gz", "-"])
def test_pending_rows_pass_between_runs_on_ranks(second):
    times = np.arange(30_000) + 1e9 * (np.arange(30_000) >= 20_000)
    text = as_text(np.c_[times, blobs([[0, 0], [1, 1]], 30_000)], "t,x,y")
    Path("in.csv").write_text("".join(text.splitlines(keepends=True)[:20_004])[:-5])
    assert stream(f"in.csv --time t {SMALL}", ranks=3).summary["points"] == 20_000
    Path("in.csv").write_text(text)
    Path("in.csv.gz").write_bytes(gzip.compress(text.encode()))
    resumed = stream(f"{second} --resume", ranks=2, input=text if second == "-" else "")
    assert resumed.summary["points"] == 30_000
    if second != "-":
        unbroken = stream(f"in.csv --time t {SMALL}", out="unbroken")
        assert resumed.repeatable_part() == unbroken.repeatable_part()


def test_a_signal_to_the_launcher_leaves_a_checkpoint():
    os.mkfifo("pipe")
    line = f"stream pipe -o out {SMALL} --checkpoint-every 0"
    command = [*launcher(3), SHOAL, *line.split()]
    with (
        subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as job,
        open("pipe", "w") as pipe,
    ):
        pipe.write("".join(LINES[:12_346]))
        pipe.flush()
        while (
            "after 12,345 rows"
            not in subprocess.run(
                [SHOAL, "info", "out"], capture_output=True, text=True, check=False
            ).stdout
        ):
            assert job.poll() is None
            time.sleep(0.05)
        job.send_signal(signal.SIGUSR1)
        assert job.stderr.read().count("the checkpoint hold 12,345 rows") == 1
        assert job.wait() == 1
    write("rest.csv", [LINES[0], *LINES[12_346:]])
    assert stream("rest.csv --resume", ranks=2).summary["points"] == 30_000


@pytest.mark.parametrize("merges", [False, True])
def test_a_signal_to_one_rank_stops_all_at_one_checkpoint(merges):
    np.save("in.npy", np.column_stack([ROWS, np.zeros(len(ROWS))]))
    inputs = "in.npy " * 150 + f"--columns 1,2 {SMALL}" + " --time 3 --merge-by-time" * merges
    line = f"$0 stream {inputs} -o out --checkpoint-every 0"
    watcher = "until [ -e out/snapshots/checkpoint.h5 ]; do sleep 0.01; done; kill -TERM $$"
    done = run_apart(f"exec {line}", f"({watcher}) & exec {line}")
    assert (done.returncode, done.stderr.count("stopped by a signal; the checkpoint")) == (1, 1)
    assert stream(f"{inputs} --resume").summary["points"] == 150 * len(ROWS)
