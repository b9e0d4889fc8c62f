"""What a run says about its number of clusters, and about what sets them apart."""

import h5py
import numpy as np
import pytest
from program import ROOT, Result, blobs, read_numbers, run, stream, write_table
from test_report import data_of, drawn, needs_chromium

TWO_PAIRS = [[0, 0], [1, 0], [20, 0], [21, 0]]


def test_a_clear_count_needs_no_note():
    write_table("in.csv", blobs([[0, 0], [1, 0], [0, 1]], 900))
    result = stream("in.csv")
    count = {"automatic": 3, "clear": True, "alternative": None, "advice": None}
    assert result.summary["count"] == count
    assert "note" not in result.messages


def test_a_second_good_count_is_named_everywhere_and_its_option_works():
    write_table("in.csv", blobs(TWO_PAIRS, 2000))
    result = stream("in.csv")
    advice = result.summary["count"]["advice"]
    assert (result.summary["clusters"], result.summary["count"]["alternative"]) == (4, 2)
    assert advice in result.messages
    assert advice in run("info out").stdout
    assert data_of("out")["advice"] == advice
    run(f"macro out -o again {advice.split('try ')[1]}")
    again = Result("again")
    assert sorted(round(float(cluster["x"]), 1) for cluster in again.clusters) == [0.5, 20.5]
    assert again.summary["count"]["advice"] == "by itself the data shows 4 clusters"


def test_one_cluster_comes_with_the_option_that_divides_it():
    write_table("in.csv", blobs([[0, 0]], 2000))
    assert "--clusters 2" in stream("in.csv").messages


def test_the_papers_rule_has_no_tree(two_blobs):
    assert stream("in.csv --clusters 2 --paper-rule").summary["count"] is None
    assert data_of("out")["tree"] is None


def test_a_model_without_a_tree_keeps_its_labels():
    kept = ROOT / "tests/drivers/store_format_1"
    with h5py.File(kept / "snapshots/final.h5") as model:
        centroids = model["micro_clusters/centroid"][:] * model["scaling/scale"][:]
        centroids += model["scaling/offset"][:]
        names = ",".join(model["columns/name"].asstr()[:])
        stored = {name: model["peaks"][name][:].tolist() for name in ("cluster", "outlier")}
    write_table("in.csv", centroids, names)
    run("assign -o labels.csv", kept, "in.csv")
    labels = read_numbers("labels.csv")
    assert {name: labels[name].tolist() for name in stored} == stored


def write_customers():
    means = [[30, 5, 2, 7], [60, 5, 2, 7], [45, 5, 9, 7]]
    rows = blobs(means, 3000, sigma=0.5)
    rows[:, 3] = 0.1
    write_table("in.csv", rows, "age,noise,visits,constant")
    stream("in.csv --normalize zscore")


def test_the_report_names_the_columns_that_set_a_cluster_apart():
    write_customers()
    by_age = {round(c["mean"][0]): c["columns"] for c in data_of("out")["clusters"]}
    assert [column["name"] for column in by_age[45]] == ["visits"]
    assert [column["name"] for column in by_age[60]] == ["age", "visits"]
    assert (by_age[60][0]["mean"], by_age[60][0]["others"]) == pytest.approx((60, 37.5), abs=0.1)


def test_wild_values_do_not_hide_what_sets_a_cluster_apart():
    rows = blobs([[0, 0], [1, 0]], 2000)
    rows[:4, 0] = 9999
    write_table("in.csv", rows)
    stream("in.csv")
    names = [[column["name"] for column in c["columns"]] for c in data_of("out")["clusters"]]
    assert names == [["x"], ["x"]]


def test_places_differ_in_longitude_whichever_way_they_face():
    write_table("in.csv", blobs([[10, 60], [10, -60]], 600, sigma=0.5), "lat,lon")
    stream("in.csv")
    for cluster in data_of("out")["clusters"]:
        [column] = cluster["columns"]
        assert column["name"] == "lon"
        assert np.isclose(column["mean"], -column["others"], atol=0.2)


@needs_chromium
def test_the_page_draws_the_tree_and_the_columns():
    write_customers()
    page = drawn("out")
    assert {"Tree", "What sets each cluster apart"} <= set(page.within("h2"))
    assert any(text.startswith("visits 9") or "visits 8.9" in text for text in page.within("span"))
