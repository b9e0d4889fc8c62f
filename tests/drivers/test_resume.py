"""Checkpoints, --resume and the store."""

import os
import random
import resource
import shutil
import subprocess
import time
from pathlib import Path

import h5py
import numpy as np
import pytest
from program import ROOT, SHOAL, Result, as_text, blobs, contents, refused, run, stream

ROWS = blobs([[0, 0], [1, 1], [0, 1]], 30_000)
LINES = as_text(ROWS).splitlines(keepends=True)
SMALL = "--micro-clusters 30 --buffer 700"


def write(path, first, last):
    Path(path).write_text(LINES[0] + "".join(LINES[1 + first : 1 + last]))


def table(folder="out"):
    return Path(folder, "micro_clusters.csv").read_bytes()


@pytest.fixture
def unbroken():
    write("all.csv", 0, len(ROWS))
    stream(f"all.csv {SMALL}", out="unbroken")
    return table("unbroken")


def test_old_rows_are_passed_over_and_new_files_and_stdin_are_added(unbroken):
    write("a.csv", 0, 777)
    stream(f"a.csv {SMALL}")
    write("a.csv", 0, 12_345)
    assert stream("./a.csv --resume").summary["points"] == 12_345
    Path("a.csv").rename("a.csv.1")
    write("a.csv", 12_345, 20_000)
    result = stream(f"a.csv.1 a.csv - --resume {SMALL}", input=as_text(ROWS[20_000:]))
    assert "passing over 12,345 rows of a.csv.1" in result.messages
    assert table() == unbroken
    stream("a.csv --resume")
    assert table() == unbroken


@pytest.mark.parametrize("remedy", ["mend", "--skip-bad-rows"])
def test_the_rows_before_a_bad_one_are_saved(unbroken, remedy):
    Path("a.csv").write_text("".join([*LINES[:20_001], "1,oops\n", *LINES[20_001:]]))
    assert "holds 20,000 rows" in run(f"stream a.csv -o out {SMALL}", status=1).stderr
    assert "--resume" in refused("stream a.csv -o out", status=2)
    if remedy == "mend":
        write("a.csv", 0, len(ROWS))
    result = stream(f"a.csv --resume {remedy.removeprefix('mend')}")
    assert result.summary["skipped_rows"] == (remedy != "mend")
    assert table() == unbroken


def test_the_scaling_and_the_classes_carry_on():
    Path("a.csv").write_text("x,y,kind\n" + "0,0,low\n2,2,high\n" * 20)
    Path("b.csv").write_text("kind,y,x\n" + "far,90,90\nhigh,2,2\n" * 20)
    stream("a.csv --label kind --normalize minmax")
    result = stream("b.csv --resume")
    assert result.summary["classes"] == ["low", "high", "far"]
    assert (result.summary["purity"], result.summary["far_rows"]) == (1, 20)
    with h5py.File("out/snapshots/checkpoint.h5") as checkpoint:
        assert checkpoint["scaling/scale"][:].tolist() == [2, 2]


def test_a_resumed_stream_remembers_its_clock():
    Path("a.csv").write_text("t,x\n1,0.5\n2,0.25\n9,0.75\n")
    stream("a.csv --time t")
    late = "t,x\n5,0.5\n"
    assert "4 behind" in run("stream - -o out --resume", input=late, status=1).stderr
    dated = "t,x\n2024-01-01,0.5\n"
    assert "kind of times" in refused("stream - -o out --resume", input=dated, status=2)


def test_what_does_not_match_the_stream_is_refused():
    write("a.csv", 0, 500)
    stream(f"a.csv {SMALL}")
    for option in [
        "--buffer 701",
        "--seed 2",
        "--expire-after 9",
        "--level 3",
        "--columns y,x",
        "--label y",
        "--time x",
        "--normalize zscore",
        "--ranges a.csv",
        "--metric haversine",
        "--force",
    ]:
        assert option.split()[0] in refused(f"stream a.csv -o out --resume {option}", status=2)
    assert '"y"' in refused("stream - -o out --resume", input="x,z\n0.5,0.25\n", status=1)


def test_kills_at_random_moments_change_nothing():
    rows = blobs([[0, 0], [1, 1], [0, 1]], 400_000)
    np.save("in.npy", np.column_stack([np.arange(len(rows)) // 3, rows]))
    options = f"in.npy {SMALL} --time 1 --expire-after 500 --normalize zscore --checkpoint-every 0"
    seconds = stream(options, out="unbroken").summary["seconds"]["total"]
    moments = random.Random(5)
    for _ in range(8):
        with subprocess.Popen([SHOAL, *f"stream -q -o out --resume {options}".split()]) as process:
            time.sleep(moments.uniform(0, seconds / 4))
            process.kill()
        if Path("out/snapshots/checkpoint.h5").exists():
            run("info out")
    stream(f"{options} --resume")
    assert table() == table("unbroken")
    listed = run("info out").stdout
    assert all(str(path) in listed for path in Path("out/snapshots").glob("[.p]*"))


def test_a_full_disk_leaves_the_last_checkpoint_good(unbroken):
    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))

    write("a.csv", 0, 15_000)
    write("b.csv", 15_000, len(ROWS))
    stream(f"a.csv {SMALL}")
    message = refused("stream b.csv -o out --resume", status=1, preexec_fn=small_disk)
    assert "cannot write out/snapshots/checkpoint.h5" in message
    stream("b.csv --resume")
    assert table() == unbroken


@pytest.mark.parametrize("name", ["checkpoint.h5", "pyramid-1.h5"])
def test_a_damaged_absent_or_newer_file_is_named(name):
    write("a.csv", 0, 12_000)
    stream(f"a.csv {SMALL}")
    path = Path("out/snapshots", name)
    good = path.read_bytes()
    with h5py.File(path, "r+") as file:
        file.attrs["format_version"] = 99
        number = file["micro_clusters/centroid"][:].ravel()[0].tobytes()
    assert "newer" in refused("macro out -o window", status=1)
    path.write_bytes(good.replace(number, number[::-1]))
    assert f"{name} is damaged" in refused("stream a.csv -o out --resume", status=1)
    path.write_bytes(good[:-100])
    assert name in refused("info out", status=1)
    path.unlink()
    assert name in refused("macro out -o window", status=1)


def test_force_removes_the_old_store_and_nothing_else():
    write("a.csv", 0, 12_000)
    stream("a.csv")
    Path("out/snapshots/pyramid-7.h5").write_text("mine")
    stream("a.csv --force")
    names = {"checkpoint.h5", "final.h5", "pyramid-7.h5", "pyramid-8.h5"}
    assert set(os.listdir("out/snapshots")) == names


def test_the_store_of_format_1_opens_whole():
    kept = ROOT / "tests/drivers/store_format_1"
    shutil.copytree(kept, "out")
    assert "checkpoint after 12,000 rows" in run("info out").stdout
    run("macro out -o window --horizon 1w")
    window = Result("window").summary["window"]
    assert (window["from"], window["points"]) == ("2024-01-01T00:00:00Z", 12_000)
    assert contents("out") == contents(kept)
    more = "when,x,y,kind\n2024-01-01T04:00Z,0.5,0.5,c\n"
    summary = stream("- --resume", input=more).summary
    assert (summary["points"], summary["classes"]) == (12_001, ["a", "b", "c"])
