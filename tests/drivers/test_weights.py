"""Rows with weights, and rows of which only the direction counts."""

import json
from pathlib import Path

import numpy as np
import pytest
from program import blobs, read_csv, read_numbers, refused, run, stream, write_table

CENTRES = [[0, 0], [1, 1], [0, 1]]


def weighted(count):
    rows = blobs(CENTRES, count, sigma=0.05)
    weights = np.random.default_rng(1).integers(1, 6, count) * (1 + np.arange(count) % 3)
    write_table("in.csv", np.column_stack([rows, weights]), "x,y,n")
    write_table("repeated.csv", np.repeat(rows, weights, axis=0))
    return rows, weights


def totals(result):
    return sorted(
        [float(cluster[key]) for key in ("weight", "x", "y")] for cluster in result.clusters
    )


@pytest.mark.parametrize("count", [300, 30_000])
def test_whole_weights_give_the_clusters_of_repeated_rows(count):
    _, weights = weighted(count)
    result = stream("in.csv --weight n")
    assert (result.summary["points"], result.summary["weight"]) == (count, weights.sum())
    assert np.allclose(totals(result), totals(stream("repeated.csv", out="repeated")))


@pytest.mark.parametrize("unit", [1e-9, 1e12])
def test_the_unit_of_the_weights_changes_no_cluster(unit):
    rows, weights = weighted(15_000)
    write_table("scaled.csv", np.column_stack([rows, weights * unit]), "x,y,n")
    scaled = np.divide(totals(stream("scaled.csv --weight n", out="scaled")), [unit, 1, 1])
    assert np.allclose(scaled, totals(stream("in.csv --weight n")))


@pytest.mark.parametrize("count", [500, 2000, 5000])
def test_uneven_weights_make_no_clusters_of_their_own(count):
    people = np.ceil(np.random.default_rng(4).lognormal(5, 1.3, count))
    write_table("in.csv", np.column_stack([blobs(CENTRES, count, sigma=0.08), people]), "x,y,n")
    assert stream("in.csv --weight n").summary["clusters"] == 3


def test_a_cluster_of_light_rows_is_found():
    write_table("in.csv", np.column_stack([blobs(CENTRES, 600), [1, 50, 50] * 200]), "x,y,n")
    assert [total[0] for total in totals(stream("in.csv --weight n"))] == [200, 10_000, 10_000]


def test_micro_clusters_of_several_sites_can_be_clustered_together():
    rows = blobs(CENTRES, 40_000)
    for site, part in zip("ab", np.split(rows, 2), strict=True):
        write_table(f"{site}.csv", part)
        stream(f"{site}.csv", out=site)
    both = stream("a/micro_clusters.csv b/micro_clusters.csv --weight weight")
    assert [round(total[0]) for total in totals(both)] == [13_333, 13_333, 13_334]
    assert both.mean == pytest.approx(rows.mean(0))


def test_a_resumed_stream_remembers_its_weights():
    rows, weights = weighted(900)
    stream("in.csv --weight n")
    write_table("more.csv", np.column_stack([weights, rows + 0.001]), "n,x,y")
    assert stream("more.csv --resume").summary["weight"] == 2 * weights.sum()
    run("assign out repeated.csv -o labels.csv")
    assert set(read_numbers("labels.csv")["cluster"]) == {0, 1, 2}


def test_a_weight_of_zero_is_skipped_and_a_negative_one_refused():
    rows, weights = weighted(300)
    weights[:100] = 0
    write_table("in.csv", np.column_stack([rows, weights]), "x,y,n")
    summary = stream("in.csv --weight n").summary
    assert (summary["points"], summary["skipped_rows"]) == (200, 100)
    weights[0] = -1
    write_table("in.csv", np.column_stack([rows, weights]), "x,y,n")
    assert "the weight -1" in refused("clever in.csv --weight n -o regions", status=1)
    assert "the weight -1" in run("stream in.csv --weight n -o other", status=1).stderr


def test_a_weighted_medoid_is_that_of_the_repeated_rows():
    Path("in.csv").write_text("x,n\n0,1\n1,1\n2,1\n10,7\n")
    run("clever in.csv --columns x --weight n --regions 1 -o out")
    (region,) = read_csv("out/regions.csv")
    assert (region["x"], region["size"], region["weight"]) == ("10", "4", "10")
    assert json.loads(Path("out/summary.json").read_text())["fitness"] == pytest.approx(-27)


def directions():
    random = np.random.default_rng(3)
    rows = blobs(random.normal(size=(4, 30)), 4000, sigma=0.1)
    np.save("in.npy", rows * random.lognormal(0, 2, (4000, 1)))


def test_cosine_ignores_the_lengths_of_rows():
    directions()
    stream("in.npy --metric cosine")
    run("clever in.npy --metric cosine --regions 4 -o regions")
    for folder in ("out", "regions"):
        run(f"assign {folder} in.npy --force -o labels.csv")
        labels = read_numbers("labels.csv")["cluster"].reshape(-1, 4)
        assert (labels == labels[0]).all()
        assert len(set(labels[0])) == 4


def test_a_row_of_zeros_is_skipped():
    Path("in.csv").write_text("x,y\n" + "1,2\n3,1\n" * 50 + "0,0\n")
    result = stream("in.csv --metric cosine")
    assert result.summary["skipped_rows"] == 1
    assert "no direction" in result.messages


@pytest.mark.ranks
def test_ranks_weigh_as_one_process_does():
    weighted(15_000)
    line = "in.csv --weight n --buffer 900"
    assert stream(line, ranks=3).repeatable_part() == stream(line, out="alone").repeatable_part()
    line = "clever in.csv --weight n --regions 5 --max-iterations 5 -o"
    run(line, "shared", ranks=3)
    run(line, "single")
    assert read_csv("shared/regions.csv") == read_csv("single/regions.csv")
