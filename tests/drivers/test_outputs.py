"""Results are whole, are never lost, and open in other tools."""

import os
import resource
import signal
import subprocess
import time
from pathlib import Path

import h5py
import numpy as np
import pytest
from program import SHOAL, contents, read_csv, refused, run, stream

pytestmark = pytest.mark.usefixtures("two_blobs")
MODEL = Path("out/snapshots/final.h5")


def small_disk():
    resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))


def test_force_replaces_only_what_shoal_wrote_and_only_on_success():
    stream("in.csv")
    Path("out/notes.txt").write_text("mine")
    assert "--force" in refused("stream in.csv -o out", status=2)
    Path("bad.csv").write_text(Path("in.csv").read_text() + "1,oops\n")
    assert "oops" in refused("stream bad.csv -o out --force", status=1)
    assert "out/" in refused("stream in.csv -o out --force", status=1, preexec_fn=small_disk)
    assert len(stream("in.csv --force --micro-clusters 2").micro) == 2
    assert Path("out/notes.txt").read_text() == "mine"


def test_a_namesake_of_a_result_file_is_never_replaced():
    Path("summary.json").write_text('{"mine": true}')
    assert "summary.json" in refused("stream in.csv -o . --force", status=2)


def test_an_input_is_never_replaced():
    stream("in.csv")
    assert "input" in refused("assign out in.csv -o ./in.csv --force", status=2)
    assert "input" in refused("stream out/clusters.csv -o out --force", status=2)


def test_an_output_file_needs_force():
    stream("in.csv")
    Path("old.csv").write_text("old")
    assert "--force" in refused("assign out in.csv -o old.csv", status=2)
    assert "--force" in refused("generate ovals -o old.csv", status=2)
    run("generate ovals --points 5 -o old.csv --force")
    assert len(read_csv("old.csv")) == 5


@pytest.mark.parametrize(
    "line", ["stream in.csv -o a/b", "generate ovals -o a.csv", "generate ovals -o a.h5"]
)
def test_a_full_disk_leaves_nothing(line):
    assert "cannot write" in refused(line, status=1, preexec_fn=small_disk)


def test_a_closed_pipe_is_an_error_and_no_signal():
    theirs, ours = os.pipe()
    os.close(theirs)
    assert "stdout" in refused("generate ovals -o -", status=1, stdout=ours)
    os.close(ours)


def test_an_interrupt_leaves_nothing():
    stream("in.csv")
    before = contents(".")
    line = [SHOAL, "assign", "out", "-", "-o", "labels.csv"]
    with subprocess.Popen(line, stdin=subprocess.PIPE, bufsize=0) as process:
        process.stdin.write(b"x,y\n")
        deadline = time.monotonic() + 120
        while not list(Path().glob(".*")) and time.monotonic() < deadline:
            process.stdin.write(b"0.5,0.25\n" * 10_000)
        assert contents(".").keys() != before.keys()
        process.terminate()
        assert process.wait() == -signal.SIGTERM
    assert contents(".") == before


def test_h5py_reads_the_model(two_blobs):
    result = stream("in.csv --normalize minmax --buffer 77")
    with h5py.File(MODEL) as model:
        assert model.attrs["format_version"] == 2
        assert model["options"].attrs["buffer"] == 77
        assert list(model["columns/name"].asstr()) == ["x", "y"]
        offset, scale = model["scaling/offset"][:], model["scaling/scale"][:]
        np.testing.assert_array_equal(offset, two_blobs.min(axis=0))
        centroids = model["micro_clusters/centroid"][:] * scale + offset
        np.testing.assert_allclose(centroids, result.centroids, atol=1e-15)
        np.testing.assert_array_equal(model["peaks/cluster"], result.micro["cluster"])
    assert "2,000 points" in run("info out").stdout


def test_a_newer_or_damaged_model_is_refused():
    stream("in.csv")
    good = MODEL.read_bytes()
    with h5py.File(MODEL, "r+") as model:
        model.attrs["format_version"] = 99
        first_centroid = model["micro_clusters/centroid"][0].tobytes()
    assert "newer" in refused("info out", status=1)
    MODEL.write_bytes(good.replace(first_centroid, first_centroid[::-1]))
    assert "final.h5 is damaged" in refused("assign out in.csv -o labels.csv", status=1)
    MODEL.write_bytes(good[: len(good) // 2])
    assert "final.h5" in refused("info out", status=1)


def test_names_and_labels_stay_text():
    rows = b'0.5,0.5,=1+1\n9.5,9.5,"caf\xe9, ""b"""\n' * 20
    Path("odd.csv").write_bytes(b'"=SUM(A1)","a ""b"", c",kind\n' + rows)
    run("stream odd.csv --label kind -o out --clusters 2")
    summary = Path("out/summary.json").read_text(encoding="utf-8")
    assert '"a \\"b\\", c"' in summary
    assert '"caf\ufffd, \\"b\\""' in summary
    clusters = read_csv("out/clusters.csv")
    assert list(clusters[0])[-2:] == ["'=SUM(A1)", 'a "b", c']
    assert {row["label"] for row in clusters} == {"'=1+1", 'caf\udce9, "b"'}
    assert len(run("assign out odd.csv -o -").stdout.splitlines()) == 41


def test_generate_writes_the_same_data_in_every_format():
    for name in ["a.csv", "a.npy", "a.h5"]:
        run("generate shapes --points 500 --seed 3 -o", name)
    text, array = read_csv("a.csv"), np.load("a.npy")
    assert [float(row["x2"]) for row in text] == array["x2"].tolist()
    assert [row["label"] for row in text] == [str(n).replace("-1", "noise") for n in array["label"]]
    with h5py.File("a.h5") as table:
        np.testing.assert_array_equal(table["x1"], array["x1"])
    assert run("generate shapes --points 500 --seed 3 -o -").stdout == Path("a.csv").read_text()
