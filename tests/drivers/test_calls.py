"""Help, wrong calls, config files and what reaches the terminal."""

import os
import pty
import re
import subprocess
from pathlib import Path

import pytest
from program import SHOAL, refused, run, stream

pytestmark = pytest.mark.usefixtures("two_blobs")


@pytest.mark.parametrize("command", ["", "generate", "stream", "assign", "info"])
def test_help_has_an_example(command):
    assert f"Example:\n  shoal {command}" in run(f"{command} --help").stdout


def test_version_and_build():
    version = run("--version").stdout
    assert re.fullmatch(r"shoal \d+\.\d+\.\d+\n", version)
    info = run("info --kokkos-num-threads=1")
    assert info.stdout.startswith(version)
    assert "threads 1\n" in info.stdout
    assert info.stderr == ""


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("", "command"),
        ("cluster in.csv", "cluster"),
        ("stream in.csv", "-o DIR"),
        ("stream -o out", "input"),
        ("stream in.csv -o out --micro 5", "--micro"),
        ("stream in.csv -o out --buffer", "--buffer"),
        ("stream in.csv -o out --buffer 0", "buffer"),
        ("stream in.csv -o out --buffer 1.5", "whole number"),
        ("stream in.csv -o out --buffer 99999999999", "whole number"),
        ("stream in.csv -o out --seed=-1", "--seed"),
        ("stream in.csv -o out --threads 0", "--threads"),
        ("stream in.csv -o out --cutoff nan", "--cutoff"),
        ("stream in.csv -o out --normalize max", "none, minmax, zscore"),
        ("stream in.csv -o out --clusters 11 --micro-clusters 10", "--micro-clusters"),
        ("stream in.csv -o out --clusters 2 --min-density 1", "not both"),
        ("stream in.csv -o out --ranges in.csv --normalize none", "--ranges"),
        ("stream in.csv -o out --columns x --metric haversine", "two columns"),
        ("stream in.csv -o out --columns z", '"x", 2 "y"'),
        ("stream in.csv -o in.csv --force", "not a folder"),
        ("generate -o new.csv", "kind"),
        ("generate spirals -o new.csv", "shapes"),
        ("generate shapes", "-o FILE"),
        ("generate shapes --dims 3 -o new.csv", "2 dimensions"),
        ("generate ovals --noise 0.5 -o new.csv", "--noise"),
        ("generate gaussians --points 0 -o new.csv", "--points"),
        ("assign out -o new.csv", "input"),
        ("info a b", "one result"),
    ],
)
def test_a_wrong_call_has_status_2(line, cause):
    assert cause in refused(line, status=2)


@pytest.mark.parametrize(
    "line",
    [
        "stream absent -o out",
        "stream in.csv -o out --config absent",
        "assign absent in.csv -o new.csv",
        "info absent",
        "generate ovals -o absent/new.csv",
    ],
)
def test_a_missing_file_has_status_1(line):
    assert "absent" in refused(line, status=1)


def test_a_wrong_kokkos_flag_is_no_crash():
    assert "--kokkos-num-threads" in run("info --kokkos-num-threads=0", status=2).stderr


def test_the_command_line_wins_over_a_config_file():
    Path("job.cfg").write_text("# job\nmicro-clusters = 7\nbuffer = 1e2\nquiet = yes\nforce = no\n")
    result = stream("in.csv --config job.cfg --micro-clusters 9")
    assert result.summary["options"]["micro_clusters"] == 9
    assert result.summary["options"]["buffer"] == 100
    assert result.messages == ""
    assert "--force" in refused("stream in.csv -o out --config job.cfg", status=2)
    Path("job.cfg").write_text("bufer = 100\n")
    assert "bufer" in refused("stream in.csv -o new --config job.cfg", status=2)


def test_a_first_run_is_short_and_quiet():
    plain = {name: value for name, value in os.environ.items() if not name.startswith("OMP_")}
    done = run("stream in.csv -o out", env=plain)
    assert done.stdout == ""
    assert "2,000 points" in done.stderr
    assert "OMP_" not in done.stderr
    assert done.stderr.count("\n") <= 8


def test_threads_follow_the_cores_of_the_job():
    plain = {name: value for name, value in os.environ.items() if not name.startswith("OMP_")}
    one_core = [min(os.sched_getaffinity(0))]
    confined = run("info", env=plain, preexec_fn=lambda: os.sched_setaffinity(0, one_core))
    assert "threads 1\n" in confined.stdout
    bound = run("info", env={**plain, "OMP_PROC_BIND": "spread", "OMP_PLACES": "threads"})
    assert bound.stdout == run("info", env=plain).stdout


def test_a_long_run_shows_progress_at_a_terminal():
    ours, theirs = pty.openpty()
    endless = [SHOAL, "generate", "gaussians", "--points", "1e15", "-o", os.devnull]
    with subprocess.Popen(endless, stderr=theirs) as process:
        os.close(theirs)
        try:
            shown = os.read(ours, 1000).decode()
        finally:
            process.terminate()
            os.close(ours)
    assert re.match(r"\rgenerating: [\d,]+ rows, [\d,]+ a second, 0%, .* left", shown)
