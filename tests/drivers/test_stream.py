"""The promises of a stream, and inputs that break other tools."""

from pathlib import Path

import numpy as np
import pytest
from program import as_text, blobs, refused, run, stream, write_table


def test_any_thread_count_gives_the_same_bytes():
    run("generate drift --points 60000 --dims 5 -o in.csv")
    line = "in.csv --label label --normalize zscore --micro-clusters 200 --buffer 999 --threads"
    one, *others = (stream(line, threads, out=f"out{threads}") for threads in (1, 2, 3))
    for other in others:
        assert other.repeatable_part() == one.repeatable_part()
        assert other.summary["ari"] == one.summary["ari"]


def test_files_and_pipes_are_one_stream():
    rows = blobs([[0, 0], [1, 1]], 30_000)
    write_table("all.csv", rows)
    write_table("a.csv", rows[:12_345])
    whole = stream("all.csv")
    parts = stream("a.csv -", out="parts", input=as_text(rows[12_345:]))
    assert parts.repeatable_part() == whole.repeatable_part()
    np.testing.assert_allclose(whole.mean, rows.mean(axis=0), atol=1e-9)


@pytest.mark.usefixtures("two_blobs")
def test_the_summary_names_the_run():
    summary = stream("in.csv --seed 5").summary
    assert (summary["points"], summary["skipped_rows"], summary["ranks"]) == (2000, 0, 1)
    assert summary["window"] == {"from": 0, "to": 2000, "points": 2000, "missing_points": 0}
    assert summary["options"]["seed"] == 5
    assert summary["options"]["columns"] == ["x", "y"]
    assert f"backend {summary['backend']}\n" in run("info").stdout
    seconds = summary["seconds"]
    assert seconds["read"] + seconds["online"] + seconds["macro"] <= seconds["total"]
    assert "purity" not in summary


@pytest.mark.parametrize("text", ["", "x,y\n"])
def test_no_rows_is_an_error(text):
    assert "row" in refused("stream - -o out", input=text, status=1)


@pytest.mark.parametrize("count", [1, 2, 7])
def test_a_few_rows_give_a_result(count):
    rows = blobs([[0, 0]], count)
    result = stream("- --normalize zscore", input=as_text(rows))
    assert result.summary["points"] == count
    np.testing.assert_allclose(result.mean, rows.mean(axis=0), atol=1e-12)


def test_equal_rows_are_one_cluster():
    result = stream("- --normalize minmax", input="x,y,z\n" + "1.5,2,-3\n" * 25_000)
    assert result.centroids.tolist() == [[1.5, 2, -3]]
    assert result.summary["clusters"] == 1
    assert result.summary["absorption_rate"] == 1


@pytest.mark.parametrize("shift", [-23_000, 1e8])
def test_a_shifted_square_keeps_its_radius(shift):
    corners = np.array([[0, 0], [0, 1], [1, 0], [1, 1]]) + shift
    result = stream("- --micro-clusters 1 --columns x,y", input=as_text(corners))
    assert result.micro["radius"][0] == pytest.approx(0.5**0.5, rel=1e-9)


def test_unusable_numbers_are_reported_and_reach_no_centroid(two_blobs):
    with open("in.csv", "a") as file:
        file.write("nan,1\n1,inf\n1e300,1\n,1\n")
    result = stream("in.csv --normalize minmax --quiet")
    assert (result.summary["points"], result.summary["skipped_rows"]) == (2000, 4)
    assert "skipped 4 of 2,004 rows" in result.messages
    np.testing.assert_allclose(result.mean, two_blobs.mean(axis=0), atol=1e-9)


def test_skipping_many_rows_needs_consent(two_blobs):
    with open("in.csv", "a") as file:
        file.write("NA,1\n" * 200)
    assert "--skip-bad-rows" in run("stream in.csv -o stopped", status=1).stderr
    assert stream("in.csv --skip-bad-rows").summary["skipped_rows"] == 200


def test_expired_points_are_counted():
    write_table("in.csv", np.vstack([blobs([[0, 0]], 15_000), blobs([[5, 5]], 30_000)]))
    result = stream("in.csv --expire-after 10000 --buffer 500")
    assert result.summary["points"] == 45_000
    assert result.summary["expired_points"] >= 15_000
    assert result.centroids.min() > 4


def test_more_clusters_than_micro_clusters_keeps_the_result():
    result = stream("- --clusters 5", input="x,y\n" + "0.5,0.5\n1.5,2.5\n" * 10)
    assert "--clusters 5 cannot be met" in result.messages
    assert result.summary["points"] == 20
    assert result.summary["options"]["clusters"] is None
    assert len(result.summary["warnings"]) == 1


@pytest.mark.usefixtures("two_blobs")
def test_thresholds_that_pick_nothing_keep_the_densest():
    assert stream("in.csv --min-density 1e9 --min-distance 1e9").summary["clusters"] == 1


def test_too_many_labels_are_reported():
    Path("in.csv").write_text("x,name\n" + "".join(f"{n % 7}.5,n{n}\n" for n in range(1500)))
    result = stream("in.csv --label name")
    assert result.summary["classes_overflowed"]
    assert result.summary["labelled_points"] == 1024
    assert "1,024 distinct labels" in result.messages


@pytest.mark.parametrize(("dims", "rate"), [(2, 0.5), (34, 0.9)])
def test_absorption_follows_the_generator(dims, rate):
    run(f"generate drift --points 150000 --dims {dims} --absorption {rate} -o in.npy")
    summary = stream("in.npy --label label").summary
    assert summary["absorption_rate"] == pytest.approx(rate, abs=0.08)
