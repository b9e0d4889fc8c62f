"""From generate through stream to assign."""

from collections import Counter
from pathlib import Path

import numpy as np
from program import blobs, contents, read_csv, read_numbers, refused, run, stream, write_table


def test_rows_get_the_cluster_of_their_nearest_scaled_centroid():
    rows = blobs([[0, 0], [1, 0], [0, 1]], 3000, sigma=0.2) * [1, 1000]
    write_table("in.csv", rows)
    result = stream("in.csv --normalize minmax --micro-clusters 60 --clusters 3")
    new = blobs([[0.5, 0.5]], 500, sigma=0.3, seed=1) * [1, 1000]
    write_table("new.csv", np.column_stack([new[:, 1], new[:, 0] + 1, new[:, 0]]), "Y,other,x")
    run("assign out new.csv -o labels.csv")
    offsets = (new[:, None] - result.centroids) / np.ptp(rows, axis=0)
    nearest = result.micro[(offsets**2).sum(axis=2).argmin(axis=1)]
    labels = read_numbers("labels.csv")
    assert labels.dtype.names == ("row", "cluster", "outlier")
    np.testing.assert_array_equal(labels["row"], np.arange(1, 501))
    np.testing.assert_array_equal(labels["cluster"], nearest["cluster"])
    np.testing.assert_array_equal(labels["outlier"], nearest["outlier"])


def test_assigning_twice_changes_nothing(two_blobs):
    stream("in.csv")
    before = contents("out")
    first = run("assign out in.csv in.csv -o - --threads 1").stdout
    assert first.splitlines()[-1].startswith("4000,")
    assert run("assign out in.csv in.csv -o - --threads 2").stdout == first
    assert contents("out") == before


def test_a_skipped_row_has_empty_fields(two_blobs):
    stream("in.csv")
    done = run("assign out - -o - --skip-bad-rows", input="x,y\nNA,0\n0,0\n1,bad\n1,1\n1e300,0\n")
    lines = done.stdout.splitlines()[1:]
    assert lines[::2] == ["1,,", "3,,", "5,,"]
    assert {line.split(",")[1] for line in lines[1::2]} == {"0", "1"}
    assert "skipped 3 of 5 rows" in done.stderr


def test_a_missing_column_is_named_and_columns_settles_it(two_blobs):
    stream("in.csv")
    Path("new.csv").write_text("x,z\n0.5,0.5\n")
    assert '"y"' in refused("assign out new.csv -o labels.csv", status=1)
    assert run("assign out new.csv -o - --columns x,z").stdout.count("\n") == 2


def test_seven_shapes_come_out_of_the_noise():
    run("generate shapes --points 100000 -o in.csv")
    summary = stream("in.csv --label label --micro-clusters 1000").summary
    assert summary["clusters"] == 7
    run("assign out in.csv -o labels.csv")
    truth = np.array([row["label"] for row in read_csv("in.csv")])
    found = read_numbers("labels.csv")
    clusters = set()
    for shape in "0123456":
        rows = found[truth == shape]
        cluster, count = Counter(rows["cluster"][rows["outlier"] == 0]).most_common(1)[0]
        assert count > 0.95 * len(rows), shape
        clusters.add(cluster)
    assert len(clusters) == 7
    # A fifth of the noise lies on or beside a shape, where nothing can tell it apart.
    assert found["outlier"][truth == "noise"].mean() > 0.6
    assert summary["ari"] > 0.9


def test_ten_ovals_are_pure():
    run("generate ovals --points 20000 -o in.csv")
    summary = stream("in.csv --label label").summary
    assert (summary["clusters"], summary["cluster_purity"], summary["ari"]) == (10, 1, 1)
