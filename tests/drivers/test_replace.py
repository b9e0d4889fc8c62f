"""A result and its store are replaced together, or not at all."""

import resource
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest
from program import SHOAL, Result, as_text, blobs, contents, refused, run, stream, write_table

NEW = blobs([[5, 5], [9, 9]], 14_000)


@pytest.fixture
def old():
    """The files of a stream of 12,000 rows."""
    write_table("old.csv", blobs([[0, 0]], 12_000))
    write_table("new.csv", NEW)
    stream("old.csv --micro-clusters 20")
    return contents("out")


def is_intact(old):
    now = contents("out")
    return all(now[name] == content for name, content in old.items())


@pytest.mark.usefixtures("old")
@pytest.mark.parametrize("limit", [10_000, 100_000, 400_000])
def test_a_full_disk_leaves_the_old_result_and_store(limit):
    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))

    line = "stream new.csv -o out --force --micro-clusters 3000"
    assert "cannot write" in refused(line, status=1, preexec_fn=small_disk)


@pytest.mark.parametrize(("resumed", "points"), [("mended.csv", 14_000), ("old.csv", 12_000)])
def test_a_replacement_that_fails_late_leaves_both_streams_to_resume(old, resumed, points):
    Path("new.csv").write_text(as_text(NEW[:13_000]) + "1,oops\n")
    run("stream new.csv -o out --force --checkpoint-every 0", status=1)
    assert is_intact(old)
    assert "this is the earlier stream" in run("macro out -o window").stderr
    assert Result("window").summary["points"] == 12_000
    write_table("mended.csv", NEW)
    assert stream(f"{resumed} --resume").summary["points"] == points
    listed = run("info out").stdout
    assert f"checkpoint after {points:,} rows" in listed
    assert all(str(path) in listed for path in Path("out/snapshots").glob("[.np]*"))


def test_a_live_replacement_answers_for_windows_and_keeps_its_rows_when_stopped(old):
    line = "stream - -o out --force --checkpoint-every 0"
    with subprocess.Popen([SHOAL, *line.split()], stdin=subprocess.PIPE, text=True) as process:
        process.stdin.write(as_text(NEW))
        process.stdin.flush()
        while "after 14,000 rows" not in run("info out").stdout:
            time.sleep(0.01)
        assert is_intact(old)
        process.send_signal(signal.SIGTERM)
        assert process.wait() == 1
    assert stream("- --resume", input="x,y\n5,5\n").summary["points"] == 14_001


@pytest.mark.parametrize("staged", [4, 5])
def test_a_kill_among_the_renames_leaves_one_whole_result(old, staged):
    stream("new.csv --micro-clusters 20", out="new")
    names = [
        "snapshots/final.h5",
        "micro_clusters.csv",
        "clusters.csv",
        "report.html",
        "summary.json",
    ]
    for name in map(Path, names[:staged]):
        shutil.copy("new" / name, "out" / name.with_name(f".shoal-next-{name.name}"))
    if staged == 5:
        shutil.copy("new/snapshots/checkpoint.h5", "out/snapshots/next.h5")
        shutil.copy("new/snapshots/pyramid-1.h5", "out/snapshots")
        assert "checkpoint after 14,000 rows" in run("info out").stdout
        assert contents("out") == contents("new")
    else:
        assert "checkpoint after 12,000 rows" in run("info out").stdout
        assert is_intact(old)


@pytest.mark.usefixtures("old")
@pytest.mark.parametrize("name", ["checkpoint.h5", "pyramid-1.h5", "next.h5"])
def test_no_output_can_replace_a_file_of_the_store(name):
    for line in ["assign out new.csv", "generate ovals"]:
        assert "store" in refused(f"{line} --force -o out/snapshots/{name}", status=2)
