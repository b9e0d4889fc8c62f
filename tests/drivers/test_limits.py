"""Runs that get fewer threads or less memory than they might ask for."""

import os
import resource
from pathlib import Path

import numpy as np
import pytest
from program import Result, blobs, refused, run, stream, write_table

on_cpu = pytest.mark.skipif(
    "OpenMP" not in run("info").stdout, reason="a GPU has other threads, and maps all memory"
)
MB = 1 << 20


def within(megabytes, stack=8):
    """Options that limit the run's address space, of which each thread takes `stack` MB."""

    def limit():
        resource.setrlimit(resource.RLIMIT_AS, (megabytes * MB, megabytes * MB))
        resource.setrlimit(resource.RLIMIT_STACK, (stack * MB, stack * MB))

    return {"preexec_fn": limit}


@pytest.mark.parametrize(
    "setting",
    ["OMP_THREAD_LIMIT=1", "OMP_THREAD_LIMIT=2", "OMP_DYNAMIC=true", "OMP_MAX_ACTIVE_LEVELS=0"],
)
def test_fewer_threads_than_were_asked_for_give_the_usual_result(setting):
    write_table("in.csv", blobs([[0, 0], [1, 0], [0, 1]], 15_000))

    def results(threads, **options):
        common = f"--threads {threads} --force"
        clusters = stream(f"in.csv {common}", **options).repeatable_part()
        labels = run(f"assign out in.csv -o - {common}", **options).stdout
        run(f"clever in.csv --regions 3 --max-iterations 5 -o regions {common}", **options)
        return clusters, labels, Path("regions/labels.csv").read_text()

    name, value = setting.split("=")
    assert results(os.cpu_count() + 1, env={**os.environ, name: value}) == results(1)


@on_cpu
def test_a_few_wide_rows_take_little_memory():
    columns = 20_000
    rows = blobs([np.zeros(columns), np.ones(columns)], 40).round(3)
    write_table("in.csv", rows, ",".join(f"c{k}" for k in range(columns)))
    run("stream in.csv --threads 1 --buffer 2e6 --clusters 2 -o out", **within(900))
    labels = [line.split(",")[1] for line in run("assign out in.csv -o -").stdout.split()[1:]]
    assert labels[0] != labels[1]
    assert labels == labels[:2] * 20


@on_cpu
def test_a_high_cap_costs_nothing_until_there_are_rows(two_blobs):
    result = stream("in.csv --threads 1 --micro-clusters 1e6", **within(600))
    assert result.summary["points"] == len(two_blobs)
    assert result.summary["clusters"] == 2


@on_cpu
def test_micro_clusters_that_cannot_fit_are_refused_with_advice_that_works():
    run("generate gaussians --points 5e4 --dims 200 -o in.npy")
    line = "stream in.npy --label 201 --threads 1 -o out --checkpoint-every 1e9"
    message = run(f"{line} --micro-clusters 1e6", status=1, **within(900)).stderr.splitlines()[-1]
    assert message.startswith("shoal: out of memory: the micro-clusters of 200 columns need")
    assert "lower --micro-clusters" in message
    run(f"{line} --force --micro-clusters 100", **within(900))


@on_cpu
@pytest.mark.parametrize("command", ["stream", "clever"])
def test_too_many_threads_are_refused_in_one_line(two_blobs, command):
    line = f"{command} in.csv -o out"
    assert "1 to 512" in refused(f"{line} --threads 1000", status=2)
    assert "1 to 512" in refused(line, status=2, env={**os.environ, "OMP_NUM_THREADS": "9999"})
    assert "lower --threads" in refused(f"{line} --threads 100", status=1, **within(1500, stack=64))


@pytest.mark.parametrize(
    "line", ["stream --micro-clusters 1e9", "stream --buffer 1e9", "clever --samples 1e9"]
)
def test_an_absurd_size_is_refused_with_its_limit(two_blobs, line):
    assert "from 1 to" in refused(f"{line} in.csv -o out", status=2)


def test_snapshots_keep_only_the_labels_that_occur():
    rows = np.c_[np.random.default_rng(0).random((20_000, 2)), np.arange(20_000) % 1000]
    write_table("in.csv", rows, "x,y,c")
    stream("in.csv --label c")
    assert sum(path.stat().st_size for path in Path("out").rglob("pyramid-*")) < 4 * MB
    run("macro out --horizon 15000 -o recent")
    window = Result("recent").summary
    assert window["labelled_points"] == window["points"] >= 15_000
