"""Scores and alarms, from `assign --score` and from `stream --watch`."""

import io
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest
from program import SHOAL, Result, as_text, blobs, read_csv, read_numbers, refused, run, stream

CENTRES = [[0, 0], [1, 1], [0, 1]]
SPIKES = [300, 2500, 9000, 25_000]


def watched(line, **options):
    return read_numbers(io.StringIO(run(f"stream -o out --watch {line}", **options).stdout))


def spiked(dims):
    rows = blobs(np.random.default_rng(1).uniform(size=(3, dims)), 30_000)
    rows[SPIKES, np.arange(len(SPIKES)) % dims] += [10, -10, 20, -20]
    np.save("in.npy", rows)


@pytest.mark.parametrize("dims", [1, 2, 20])
def test_spikes_rank_first_in_a_result(dims):
    spiked(dims)
    stream("in.npy")
    run("assign out in.npy --score -o labels.csv")
    labels = read_numbers("labels.csv")
    assert labels.dtype.names == ("row", "cluster", "outlier", "score")
    assert sorted(np.argsort(-labels["score"])[: len(SPIKES)]) == SPIKES


@pytest.mark.parametrize("dims", [1, 2, 20])
def test_spikes_rank_first_as_they_arrive(dims):
    spiked(dims)
    rows = watched("in.npy")
    assert rows.dtype.names == ("row", "cluster", "score", "outlier")
    assert list(rows["row"]) == list(range(1, 30_001))
    assert sorted(np.argsort(-rows["score"])[: len(SPIKES)]) == SPIKES
    assert rows["outlier"][SPIKES].all()


@pytest.mark.parametrize("rate", [0.003, 0.05])
@pytest.mark.parametrize("dims", [2, 12])
def test_the_share_of_alarms_is_the_rate(rate, dims):
    centres = np.random.default_rng(2).uniform(size=(5, dims))
    np.save("in.npy", blobs(centres, 40_000))
    np.save("new.npy", blobs(centres, 40_000, seed=1))
    live = watched(f"in.npy --alarm-rate {rate}")["outlier"]
    run(f"assign out new.npy --alarm-rate {rate} -o labels.csv")
    for alarms in (live[1000:12_000], live[12_000:], read_numbers("labels.csv")["outlier"]):
        assert rate / 2 < alarms.mean() < 2 * rate


def test_a_new_cluster_does_not_silence_later_alarms():
    rows = np.vstack([blobs(CENTRES, 30_000), blobs([*CENTRES, [2, 0]], 90_000, seed=1)])
    probes = np.arange(1000, len(rows), 2000)
    angles = np.arange(len(probes))
    rows[probes] = 0.16 * np.column_stack([np.cos(angles), np.sin(angles)])
    np.save("in.npy", rows)
    alarms = watched("in.npy")["outlier"]
    assert alarms[probes].all()
    assert 0.0005 < alarms[70_000:].mean() < 0.002


def test_a_kept_id_is_not_clustered():
    order = np.random.default_rng(0).permutation(900) + 10_000
    Path("in.csv").write_text(as_text(np.column_stack([blobs(CENTRES, 900), order]), "x,y,order"))
    run("stream in.csv -o out --watch --keep order")
    assert Result("out").summary["options"]["columns"] == ["x", "y"]


def test_watching_keeps_ids_and_changes_no_micro_cluster():
    np.save("in.npy", blobs(CENTRES, 60_000))
    clusters = watched("in.npy")["cluster"][999:].reshape(-1, 3)
    assert (clusters == clusters[0]).all()
    assert len(set(clusters[0])) == 3
    assert (Result("out").centroids == stream("in.npy", out="plain").centroids).all()
    run("assign out in.npy -o labels.csv")
    assert list(read_numbers("labels.csv")["cluster"][:3]) == list(clusters[0])


def test_a_skipped_row_keeps_its_place_and_its_columns():
    lines = [f'{x},{y},"id, {i}"' for i, (x, y) in enumerate(blobs(CENTRES, 2000))]
    lines[1500] = "NA,1,007"
    Path("in.csv").write_text("x,y,name\n" + "\n".join(lines) + "\n")
    Path("live.csv").write_text(run("stream in.csv -o out --watch --keep name").stdout)
    run("assign out in.csv --keep name -o labels.csv")
    run("clever in.csv --regions 3 --restarts 1 --keep name -o regions")
    for name in ("live.csv", "labels.csv", "regions/labels.csv"):
        rows = read_csv(name)
        assert [row["name"] for row in rows[1499:1502]] == ["id, 1499", "007", "id, 1501"]
        assert [row["cluster"] == "" for row in rows[1499:1502]] == [False, True, False]


def test_a_slow_pipe_is_scored_labelled_and_ended_by_a_signal():
    rows = blobs(CENTRES, 600)
    line = "stream - -o out --watch --checkpoint-every 0"
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen([SHOAL, *line.split()], text=True, bufsize=1, **pipes) as process:
        process.stdin.write(as_text(rows))
        lines = [process.stdout.readline() for _ in range(len(rows) + 1)]
        answers = []
        for text in ("0,0", "9,9", "1,1"):
            process.stdin.write(text + "\n")
            answers.append(process.stdout.readline().rstrip().split(","))
        labels = run("assign out - --score -o -", input="x,y\n0,0\n1,1\n").stdout.splitlines()
        process.send_signal(signal.SIGINT)
        assert process.wait() == 1
    assert lines[0] == "row,cluster,score,outlier\n"
    assert [answer[3] for answer in answers] == ["0", "1", "0"]
    assert [label.split(",")[1] for label in labels[1:]] == [answers[0][1], answers[2][1]]
    assert Result("out").summary["points"] == 603


@pytest.mark.parametrize(
    "options",
    [
        "--watch --alarm-rate 0",
        "--watch --alarm-rate 1",
        "--alarm-rate 0.1",
        "--keep x",
        "--watch --print-rows",
        "--half-life 0",
        "--track-every -1",
    ],
)
def test_options_that_cannot_work_are_refused(two_blobs, options):
    named = [word for word in options.split() if word.startswith("--")][-1]
    assert named in refused(f"stream in.csv -o out {options}", status=2)


@pytest.mark.ranks
def test_ranks_watch_as_one_process_does():
    spiked(3)
    line = "stream in.npy --watch --buffer 3000 --force -o out"
    assert run(line, ranks=3).stdout == run(line).stdout
