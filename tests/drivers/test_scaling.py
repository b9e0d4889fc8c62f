"""--normalize, --ranges, and places on the globe."""

from pathlib import Path

import h5py
import numpy as np
import pytest
from program import Result, as_text, blobs, read_csv, refused, run, stream, write_table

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


def people(count):
    """Two groups that differ in age, beside an income that is a thousand times wider."""
    return blobs([[3, 5], [9, 5]], count, sigma=0.5) * [5, 30_000]


def sizes(result):
    return sorted(int(row["weight"]) for row in result.clusters)


@pytest.mark.parametrize("count", [600, 30_000])
def test_columns_in_different_units_are_scaled_and_the_run_says_so(count):
    write_table("in.csv", people(count), "age,income")
    result = stream("in.csv")
    assert sizes(result) == [count // 2] * 2
    assert "scaled each column by its spread, since income spreads" in result.messages
    assert result.summary["options"]["normalize"] == "robust"
    np.testing.assert_allclose(result.mean, people(count).mean(axis=0), rtol=1e-9)
    piped = stream("-", input=Path("in.csv").read_text(), out="piped")
    assert piped.repeatable_part() == result.repeatable_part()
    assert stream("in.csv --normalize none --force").summary["options"]["normalize"] == "none"
    assert "scaled each column" in run("clever in.csv --regions 2 -o regions").stderr
    labels = [row["cluster"] for row in read_csv("regions/labels.csv")]
    assert (len(set(labels[::2])), len(set(labels[1::2])), len(set(labels))) == (1, 1, 2)


def test_columns_that_share_a_unit_are_left_alone():
    random = np.random.default_rng(0)
    write_table("map.csv", random.random((2000, 2)) * [100, 2000])
    ink = np.geomspace(0.002, 0.5, 64) ** 0.5
    np.save("pixels.npy", 255.0 * (random.random((2000, 64)) < ink))
    np.save("embedding.npy", random.normal(size=(2000, 100)) / np.arange(1, 101) ** 0.5)
    write_table("line.csv", blobs([[0, 0], [1, 0], [20, 0], [21, 0]], 30_000), "a,b")
    for name in ["line.csv", "map.csv", "pixels.npy", "embedding.npy"]:
        assert stream(f"{name} --force").summary["options"]["normalize"] == "none", name


def test_places_count_beside_other_numbers():
    write_table(
        "in.csv", blobs([[10, 20, 0], [40, 60, 0]], 400, sigma=1) * [1, 1, 90], "lat,lon,depth"
    )
    assert sizes(stream("in.csv")) == [200, 200]


@pytest.mark.parametrize(
    ("count", "wild", "value"), [(600, [7, 8, 590], -9999), (30_000, [25_000], 1e30)]
)
def test_a_few_wild_values_are_outliers_and_do_not_set_the_scale(count, wild, value):
    rows = people(count)
    rows[wild, 0] = value
    write_table("in.csv", rows, "age,income")
    for option in ["", "--normalize robust"]:
        assert len(stream(f"in.csv --force {option}").clusters) == 2
        run("assign out in.csv -o labels.csv --force")
        labels = read_csv("labels.csv")
        assert [labels[row]["outlier"] for row in wild] == ["1"] * len(wild)
        assert labels[0]["cluster"] != labels[1]["cluster"]
    for line in [
        "stream --normalize minmax",
        "stream --normalize zscore",
        "clever --normalize zscore --regions 2",
    ]:
        message = run(f"{line} in.csv --force -o {line[:6]}").stderr
        assert f"row {wild[0] + 1} has {value:g} in age, which flattens" in message


@pytest.mark.parametrize("option", ["", "--normalize zscore", "--normalize minmax"])
@pytest.mark.parametrize(("quiet", "loud"), [(0, 1e-3), (1e-6, 1000)])
def test_a_pipe_follows_a_column_that_is_quiet_at_first(option, quiet, loud):
    early = blobs([[0, 0], [8, 0]], PAST_THE_FIRST_ROWS, sigma=1) * [1, quiet]
    late = blobs([[0, 0], [8, 0], [0, 10], [8, 10]], 60_000, sigma=1, seed=1) * [1, loud]
    text = as_text(np.vstack([early, late]))
    result = stream(f"- {option} --micro-clusters 300", input=text)
    np.testing.assert_allclose(sizes(result), [15_000, 15_000, 50_000, 50_000], atol=20)
    run("macro out --horizon 100000 -o window")
    window = Result("window")
    covered = np.vstack([early, late])[-window.summary["points"] :]
    np.testing.assert_allclose(window.mean, covered.mean(axis=0), rtol=1e-7)


def test_a_stream_that_is_rescaled_resumes_as_an_unbroken_one():
    rows = people(60_000)
    rows[:25_000, 1] *= 1e-7
    write_table("all.csv", rows, "age,income")
    unbroken = stream("all.csv --micro-clusters 50", out="unbroken")
    for end in [500, 15_000, 25_100, 41_000, 60_000]:
        write_table("in.csv", rows[:end], "age,income")
        resumed = stream("in.csv --micro-clusters 50 --resume")
    assert resumed.apart_from_ids() == unbroken.apart_from_ids()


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
