"""`shoal macro`: the clusters of a window of time."""

from datetime import datetime, timedelta
from pathlib import Path

import h5py
import numpy as np
import pytest
from program import Result, blobs, contents, read_csv, refused, run, stream


def macro(options):
    return Result("window", run(f"macro out -o window --force {options}").stderr)


@pytest.fixture
def moving():
    """Two clusters, which move to new places halfway."""
    rows = np.vstack([blobs([[0, 0], [0, 5]], 20_000), blobs([[5, 0], [5, 5]], 20_000, seed=1)])
    np.save("in.npy", rows)
    stream("in.npy --micro-clusters 60 --normalize zscore")
    return rows


@pytest.mark.parametrize(("horizon", "at"), [(900, 0), (5000, 0), (10**6, 0), (16_000, 30_000)])
def test_a_window_has_exactly_its_rows(moving, horizon, at):
    result = macro(f"--horizon {horizon}" + (f" --at {at}" if at else ""))
    window = result.summary["window"]
    first, last, end = window["from"], window["to"], at or len(moving)
    assert first <= max(end - horizon, 0)
    assert last >= end
    assert last - first <= max((2 if at else 1.5) * horizon, horizon + 1024)
    assert result.micro["weight"].sum() == window["points"] == last - first
    np.testing.assert_allclose(result.mean, moving[first:last].mean(axis=0), atol=1e-9)
    assert f"from row {first + 1} to {last}" in result.messages


@pytest.mark.usefixtures("moving")
def test_a_horizon_far_below_the_interval_gets_a_warning():
    assert "--snapshot-every" in macro("--horizon 10").summary["warnings"][0]


@pytest.mark.usefixtures("moving")
def test_a_recent_window_finds_the_new_places_only_and_changes_nothing():
    before = contents("out")
    result = macro("--horizon 8000")
    assert result.summary["clusters"] == 2
    assert result.centroids[:, 0].min() > 4
    np.save("new.npy", [[5, 0], [5, 5], [0, 0]])
    run("assign window new.npy -o labels.csv")
    labels = read_csv("labels.csv")
    assert {row["cluster"] for row in labels[:2]} == {"0", "1"}
    assert [row["outlier"] for row in labels] == ["0", "0", "1"]
    assert contents("out") == before


@pytest.mark.usefixtures("moving")
def test_without_a_window_it_regroups_the_stream():
    assert macro("").micro.tolist() == Result("out").micro.tolist()
    assert macro("--clusters 3").summary["clusters"] == 3


@pytest.mark.usefixtures("moving")
def test_windows_that_cannot_be_answered():
    message = refused("macro out -o window --horizon 100 --at 3000", status=1)
    assert "nearest windows are from row" in message
    assert "--level" in message
    assert "no rows" in refused("macro out -o window --horizon 10 --at 1e6", status=1)
    assert "dates" in refused("macro out -o window --horizon 1h", status=2)
    assert "holds a stream" in refused("macro out -o out --force", status=2)
    assert "no checkpoint" in refused("macro . -o window", status=1)


def test_the_pyramid_keeps_the_ticks_of_the_paper():
    np.save("in.npy", blobs([[0, 0]], 55_500))
    stream("in.npy --micro-clusters 10 --snapshot-every 1000 --alpha 2 --level 2")
    with h5py.File("out/snapshots/checkpoint.h5") as checkpoint:
        kept = (checkpoint["pyramid/end_row"][:] / 1000).tolist()
    assert kept == [16, 24, 32, 36, 40, 44, 46, 48, 50, 51, 52, 53, 54, 55]
    assert "14 snapshots\n  from row 1 to 16000: 16,000 points" in run("info out").stdout


def test_a_burst_that_expired_is_found_in_the_windows_that_cover_it():
    rows = blobs([[0, 0]], 43_200)
    rows[27_000:27_900] += 7  # from 06:00 to 06:30 on the second day
    start = datetime(2024, 5, 1, 15)
    lines = (f"{start + timedelta(seconds=2 * i)},{x},{y}\n" for i, (x, y) in enumerate(rows))
    Path("in.csv").write_text("when,x,y\n" + "".join(lines))
    options = "--time when --expire-after 1h --snapshot-every 10m --micro-clusters 40 --buffer 256"
    assert stream(f"in.csv {options}").centroids.max() < 1
    for window in ["--horizon 1d", "--horizon 4h --at 2024-05-02T10:00+02:00"]:
        result = macro(window)
        assert result.micro["weight"][result.centroids[:, 0] > 6].sum() == 900
        assert result.summary["clusters"] == 2
    assert result.summary["window"]["to"] >= "2024-05-02T08:00:00Z"
    assert macro("--horizon 90m").centroids.max() < 1


def test_a_small_new_cluster_is_found_in_a_recent_window():
    rows = blobs([[0, 0], [1, 1]], 300_000)
    rows[-40_000::100] += 30
    np.save("in.npy", rows)
    stream("in.npy")
    result = macro("--horizon 30000")
    new = result.centroids[:, 0] > 20
    assert new.any()
    assert not set(result.micro["cluster"][new]) & set(result.micro["cluster"][~new])
