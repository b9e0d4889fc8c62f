"""--normalize, --ranges, and places on the globe."""

from pathlib import Path

import h5py
import numpy as np
import pytest
from program import as_text, blobs, read_csv, refused, run, stream, write_table

PAST_THE_FIRST_ROWS = 70_000


def scaling(name, folder="out"):
    with h5py.File(f"{folder}/snapshots/final.h5") as model:
        return model["scaling"][name][:]


@pytest.mark.parametrize("shift", [0, 1e8])
def test_zscore_is_exact_and_keeps_a_constant_column(shift):
    rows = blobs([[0, 0, 0], [1, 1, 0]], 5000) * [1, 1000, 0] + shift
    write_table("in.csv", rows, "a,b,c")
    result = stream("in.csv --columns a,b,c --normalize zscore --clusters 2")
    np.testing.assert_allclose(scaling("scale"), [*(rows - shift).std(axis=0)[:2], 1], rtol=1e-7)
    np.testing.assert_allclose(result.mean - shift, (rows - shift).mean(axis=0), atol=1e-4)
    assert [row["weight"] for row in result.clusters] == ["2500", "2500"]


def test_a_dominant_column_stops_the_run_until_it_is_answered():
    write_table("in.csv", blobs([[0, 0, 0]], 500) * [1, 500, 1], "a,bytes,c")
    message = refused("stream in.csv -o out", status=1)
    assert "bytes" in message
    assert "--normalize" in message
    assert stream("in.csv --normalize none").summary["points"] == 500
    assert stream("in.csv --columns a,bytes", out="two").summary["points"] == 500


def test_a_dominant_column_stops_a_long_stream_early():
    text = as_text(blobs([[0, 0, 0]], PAST_THE_FIRST_ROWS) * [1, 500, 1], "a,b,c")
    assert "first 65,536 rows" in refused("stream - -o out", input=text, status=1)


def test_a_column_that_dominates_late_stops_a_file_but_does_not_lose_a_pipe():
    rows = blobs([[0, 0, 0]], PAST_THE_FIRST_ROWS)
    rows[-100:, 1] *= 1e5
    write_table("in.csv", rows, "a,b,c")
    assert "--normalize" in refused("stream in.csv -o out", status=1)
    assert "--normalize" in stream("-", input=as_text(rows, "a,b,c")).summary["warnings"][0]


def test_a_pipe_is_scaled_by_its_first_rows_and_reports_far_ones():
    rows = blobs([[0, 0], [1, 0]], PAST_THE_FIRST_ROWS) * [1, 0]
    rows[-30:, 1] = 8
    result = stream("- --normalize minmax --columns x,y", input=as_text(rows))
    np.testing.assert_array_equal(scaling("scale"), [np.ptp(rows[:65_536, 0]), 1])
    assert result.summary["far_rows"] == 30
    assert "30 rows lay far outside" in result.messages
    assert result.centroids[:, 1].max() == pytest.approx(8)


def test_ranges_give_a_pipe_the_result_of_a_file():
    rows = blobs([[0, 0], [1, 1]], PAST_THE_FIRST_ROWS) * [1, 1000]
    write_table("in.csv", rows)
    write_table("ranges.csv", [rows.min(axis=0)[::-1], rows.max(axis=0)[::-1]], "y,x")
    piped = stream("- --ranges ranges.csv", input=as_text(rows), out="piped")
    assert piped.repeatable_part() == stream("in.csv --normalize minmax").repeatable_part()


@pytest.mark.parametrize("ranges", ["x,y\n0,0\n", "x,0,1\ny,0,1\n", "x\n0\n1\n"])
def test_wrong_ranges_are_explained(two_blobs, ranges):
    Path("ranges.csv").write_text(ranges)
    assert "a row of lows" in refused("stream in.csv --ranges ranges.csv -o out", status=1)


def test_input_too_large_to_keep_is_read_again_with_the_same_result():
    rows = np.random.default_rng(0).integers(0, 100, (700_000, 60), dtype=np.uint8)
    np.save("in.npy", rows)
    np.save("ranges.npy", [rows.min(axis=0), rows.max(axis=0)])
    twice = stream("in.npy --normalize minmax --micro-clusters 8")
    once = stream("in.npy --ranges ranges.npy --micro-clusters 8", out="once")
    assert twice.summary["points"] == len(rows)
    assert twice.repeatable_part() == once.repeatable_part()


def across_the_date_line():
    rows = blobs([[180, -17], [20, 50]], 4000, sigma=1)
    rows[:, 0] = (rows[:, 0] + 180) % 360 - 180
    return rows


def test_named_places_are_near_across_the_date_line():
    write_table("in.csv", across_the_date_line(), "Longitude,lat")
    result = stream("in.csv --clusters 2")
    assert result.summary["options"]["metric"] == "haversine"
    centres = sorted((float(row["lat"]), abs(float(row["Longitude"]))) for row in result.clusters)
    np.testing.assert_allclose(centres, [(-17, 180), (50, 20)], atol=0.1)
    labels = run("assign out - -o -", input="lat,longitude\n-17,179.9\n-17,-179.9\n50,20\n").stdout
    east, west, other = (line.split(",")[1] for line in labels.splitlines()[1:])
    assert east == west != other


def test_metric_overrides_the_names():
    write_table("named.csv", across_the_date_line(), "lon,lat")
    flat = stream("named.csv --metric euclidean --clusters 3")
    assert sorted(round(float(row["lon"]) / 10) for row in flat.clusters) == [-18, 2, 18]
    write_table("plain.csv", across_the_date_line()[:, ::-1], "a,b")
    globe = stream("plain.csv --metric haversine --clusters 2", out="globe")
    assert [row["weight"] for row in globe.clusters] == ["2000", "2000"]


def test_a_place_off_the_globe_is_a_bad_row():
    rows = "10.5,20.5,a\n,3,b\n95,20,c\n-40.5,100.5,d\n" + "10.5,20.5,a\n" * 50
    Path("in.csv").write_text("lat,lon,kind\n" + rows)
    assert "row 3: latitude 95" in run("stream in.csv -o stopped", status=1).stderr
    result = stream("in.csv --skip-bad-rows --label kind --clusters 2")
    assert result.summary["skipped_rows"] == 2
    assert [row["label"] for row in result.clusters] == ["a", "d"]
    run("assign out in.csv --skip-bad-rows -o labels.csv")
    assert [row["cluster"] for row in read_csv("labels.csv")[:5]] == ["0", "", "", "1", "0"]
