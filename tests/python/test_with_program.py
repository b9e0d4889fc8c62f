"""Python and the program give the same results, and open each other's."""

import io
import os
import pickle
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import shoal
from numpy.testing import assert_allclose, assert_array_equal

COLUMNS = ["width", "mass", "höhe"]
FIXTURES = Path(__file__).parents[1] / "drivers"


def read(path):
    return pd.read_csv(path, engine="pyarrow")


@pytest.mark.parametrize(
    ("options", "parameters", "tags"),
    [
        ("", {}, {}),
        ("--normalize zscore --clusters 5", {"normalize": "zscore", "n_clusters": 5}, {}),
        (
            "--metric cosine --buffer 4096 --seed 7",
            {"metric": "cosine", "buffer": 4096, "random_state": 7},
            {},
        ),
        (
            "--time when --weight count --half-life 2d",
            {"half_life": pd.Timedelta(days=2)},
            {"times": "when", "sample_weight": "count"},
        ),
    ],
)
def test_a_stream_is_the_same_and_opens_both_ways(program, table, options, parameters, tags):
    table.to_csv("in.csv", index=False)
    program(f"stream in.csv --columns 1-3 {options} -o theirs")
    theirs = program("assign theirs in.csv --score -o labels.csv")
    model = shoal.StreamClusterer(columns=COLUMNS, **parameters).fit(table, **tags)
    model.save("ours")
    assert_array_equal(model.labels_, theirs["cluster"])
    assert_array_equal(model.outliers(table), theirs["outlier"])
    assert_allclose(model.score_samples(table), -theirs["score"], rtol=1e-5)
    assert_array_equal(model.cluster_centers_, read("theirs/clusters.csv")[COLUMNS])
    assert (
        Path("ours/micro_clusters.csv").read_text() == Path("theirs/micro_clusters.csv").read_text()
    )
    assert program("assign ours in.csv --score -o labels.csv --force").equals(theirs)
    assert_array_equal(shoal.load("theirs").predict(table), theirs["cluster"])


def test_a_stream_goes_on_from_one_to_the_other_and_through_a_pickle(program, table):
    parts = [table[first : first + 7500] for first in range(0, 30_000, 7500)]
    for number, part in enumerate([*parts, table]):
        part.to_csv(f"{number}.csv", index=False)
    options = "--columns 1-3 --time when --weight count --micro-clusters 200"
    program(f"stream 4.csv {options} -o whole")
    program(f"stream 0.csv {options} -o relay")
    model = shoal.load("relay").partial_fit(parts[1])
    assert (model.micro_clusters, model.n_samples_seen_) == (200, 15_000)
    pickle.loads(pickle.dumps(model)).partial_fit(parts[2]).save("relay", force=True)
    program("stream 3.csv -o relay --resume")
    relay, whole = (read(f"{name}/micro_clusters.csv") for name in ("relay", "whole"))
    assert relay[["weight", *COLUMNS]].equals(whole[["weight", *COLUMNS]])


def test_windows_events_and_watching_are_the_program_s(program, table):
    table.loc[(table.index > 15_000) & (table.index % 3 == 0), "width"] -= 30
    table.to_csv("in.csv", index=False)
    program("stream in.csv --columns 1-3 --time when --track-every 1d --snapshot-every 12h -o all")
    model = shoal.StreamClusterer(columns=COLUMNS, track_every="1d", snapshot_every="12h")
    model.fit(table, times="when")
    events, tracks = pd.DataFrame(model.events_), pd.DataFrame(model.tracks_)
    assert len(events) > 0
    assert list(events["event"]) == list(read("all/events.csv")["event"])
    assert list(events["time"].dt.tz_localize("UTC")) == list(
        pd.to_datetime(read("all/events.csv")["time"])
    )
    assert list(tracks) == list(read("all/tracks.csv"))
    assert_allclose(tracks[COLUMNS], read("all/tracks.csv")[COLUMNS])
    assert_array_equal(pickle.loads(pickle.dumps(model)).events_["event"], events["event"])
    logs = [Path("all", name).read_text() for name in ("events.csv", "tracks.csv")]
    table[:20_000].to_csv("first.csv", index=False)
    program(
        "stream first.csv --columns 1-3 --time when --track-every 1d --snapshot-every 12h -o part"
    )
    shoal.load("part").partial_fit(table[20_000:]).save("part", force=True)
    assert [Path("part", name).read_text() for name in ("events.csv", "tracks.csv")] == logs

    program("macro all --horizon 3d --at 2024-03-28 --clusters 4 -o past")
    past = model.window(np.timedelta64(3, "D"), at=pd.Timestamp("2024-03-28"), n_clusters=4)
    for same in (past, pickle.loads(pickle.dumps(past)), shoal.load("past")):
        assert_array_equal(same.cluster_weights_, read("past/clusters.csv")["weight"])
    with pytest.raises(ValueError, match="clusters of a window"):
        past.partial_fit(table)


def test_days_as_integers_are_dates(program, table):
    table = table[COLUMNS].assign(day=table["when"].dt.strftime("%Y%m%d").astype(int))
    table.to_csv("in.csv", index=False)
    program("stream in.csv --time day --half-life 5 --snapshot-every 1 -o all")
    program("macro all --horizon 3 -o past")
    model = shoal.StreamClusterer(half_life=5, snapshot_every=1).fit(table, times="day")
    assert_allclose(
        model.window(3).cluster_weights_, read("past/clusters.csv")["weight"], rtol=1e-5
    )
    assert shoal.load("all").set_params(n_jobs=1).partial_fit(table[-5:]).half_life == "432000.0s"


def test_watching_rows_with_gaps_is_the_program_s(blobs):
    blobs[::50, 1] = np.nan
    np.save("in.npy", blobs)
    line = [os.environ["SHOAL"], "stream", "in.npy", "--watch", "-o", "out"]
    theirs = pd.read_csv(io.BytesIO(subprocess.check_output(line)))
    assert_allclose(shoal.StreamClusterer().watch(blobs).score, theirs["score"], rtol=1e-5)


def test_watching_ranks_a_spike_first(blobs):
    blobs[20_000] += 50
    watched = shoal.StreamClusterer().watch(blobs)
    assert np.nanargmax(watched.score) == 20_000
    assert watched.outlier[20_000]
    assert watched.outlier.mean() < 0.003
    assert len(set(watched.cluster[21_000::3])) == 1


@pytest.mark.parametrize(
    ("options", "parameters", "roles"),
    [
        ("--values depth", {}, {"values": "depth"}),
        ("--label kind", {}, {"label": "kind"}),
        ("--cases cases --population people", {}, {"cases": "cases", "population": "people"}),
        ("--label kind --class rock", {"class_name": "rock"}, {"label": "kind"}),
        (
            "--fitness colocation --values depth,cases",
            {"fitness": "colocation"},
            {"values": ["depth", "cases"]},
        ),
        ("--regions 4 --weight people", {"n_regions": 4}, {"sample_weight": "people"}),
        (
            "--reward max(0,mean(depth)-2)*size^0.5",
            {"fitness": "max(0,mean(depth)-2)*size^0.5"},
            {},
        ),
    ],
)
def test_regions_are_the_same_and_open_both_ways(program, county_map, options, parameters, roles):
    county_map.to_csv("in.csv", index=False)
    program(f"clever in.csv --columns x,y {options} -o theirs")
    finder = shoal.RegionFinder(columns=["x", "y"], **parameters).fit(county_map, **roles)
    theirs = read("theirs/labels.csv")["cluster"]
    assert_array_equal(finder.labels_, theirs)
    regions = read("theirs/regions.csv")
    regions["representative_index"] = regions.pop("representative_row") - 1
    pd.testing.assert_frame_equal(pd.DataFrame(finder.regions_), regions, check_dtype=False)
    pickle.loads(pickle.dumps(finder)).save("ours")
    for name in ("labels.csv", "regions.csv", "regions.geojson"):
        assert Path("ours", name).read_text() == Path("theirs", name).read_text()
    assert_array_equal(program("assign ours in.csv -o labels.csv")["cluster"], theirs)
    loaded = shoal.load("theirs")
    assert_array_equal(loaded.predict(county_map), theirs)
    assert len(loaded.geojson()["features"]) == len(finder.regions_["size"])
    assert_array_equal(
        loaded.set_params(columns=["x", "y"]).fit_predict(county_map, **roles), theirs
    )


@pytest.mark.filterwarnings("ignore::shoal.ShoalWarning")
def test_every_stored_result_of_format_1_opens_and_pickles():
    models = [*FIXTURES.rglob("model.h5"), *(path.parent for path in FIXTURES.rglob("final.h5"))]
    assert len(models) >= 3
    for path in models:
        model = shoal.load(path.parent)
        copy = pickle.loads(pickle.dumps(model))
        assert copy.summary().splitlines()[0] == model.summary().splitlines()[0]
        assert "<iframe" in copy._repr_mimebundle_()["text/html"]


def test_a_result_is_replaced_only_with_force(blobs):
    model = shoal.StreamClusterer().fit(blobs)
    model.save("result")
    with pytest.raises(ValueError, match="force=True"):
        model.save("result")
    model.set_params(n_clusters=2).save("result", force=True)
    assert shoal.load("result").n_clusters_ == 2
    with pytest.raises(OSError, match="holds no result"):
        shoal.load("nowhere")
