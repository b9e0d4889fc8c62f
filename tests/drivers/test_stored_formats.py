"""Results in format 1, which every later release must open whole.

The program of commit 057769b made them from first.csv, and labelled second.csv with each:

    stream --time when --label kind --columns lat,lon,depth --metric haversine --normalize zscore
           --micro-clusters 24 --snapshot-every 1d
    clever --columns lat,lon --label kind --fitness purity
"""

import shutil
from pathlib import Path

import pytest
from program import ROOT, Result, run, stream

KEPT = ROOT / "tests/drivers/places_format_1"
CLASSES = ["Süd", "Tonga, deep", "West"]


@pytest.mark.parametrize("method", ["stream", "clever"])
def test_a_model_gives_the_labels_that_it_gave(method):
    run("assign -o labels.csv", KEPT / method, KEPT / "second.csv")
    assert Path("labels.csv").read_bytes() == (KEPT / f"{method}_labels.csv").read_bytes()


def test_a_model_of_regions_keeps_its_statistics():
    text = run("info", KEPT / "clever").stdout
    assert "120 points in 3 regions, with a purity fitness of 108.38417" in text
    assert all(f'class "{name}", purity 1' in text for name in CLASSES)


def test_a_store_answers_for_a_window_of_dates():
    shutil.copytree(KEPT / "stream", "out")
    run("macro out -o window --horizon 2d")
    window = Result("window")
    assert window.summary["window"]["from"] == "2024-03-03T00:00:00Z"
    assert window.summary["points"] == 71
    latitudes = {cluster["label"]: round(float(cluster["lat"])) for cluster in window.clusters}
    assert latitudes == dict(zip(CLASSES, [48, -20, 35], strict=True))


def test_a_store_resumes_with_its_scaling_and_its_labels():
    shutil.copytree(KEPT / "stream", "out")
    summary = stream("--resume", KEPT / "second.csv").summary
    assert (summary["points"], summary["classes"], summary["ari"]) == (180, CLASSES, 1)
    assert (summary["options"]["normalize"], summary["options"]["metric"]) == (
        "zscore",
        "haversine",
    )
