"""Time columns: numbers and dates in every format, and times that are wrong."""

from datetime import UTC, datetime, timedelta
from pathlib import Path

import h5py
import numpy as np
import pytest
from program import blobs, refused, run, stream, write_table

ROWS = blobs([[0, 0], [1, 1]], 600)
START = datetime(2024, 2, 28, 23, 0, tzinfo=UTC)
MOMENTS = [START + timedelta(minutes=7 * i) for i in range(len(ROWS))]
SPAN = {"from": "2024-02-28T23:00:00Z", "to": "2024-03-02T20:53:00Z"}


def write_timed(times, path="in.csv"):
    lines = (f"{t},{x!r},{y!r}\n" for t, (x, y) in zip(times, ROWS.tolist(), strict=False))
    Path(path).write_text("t,x,y\n" + "".join(lines))


def span(result):
    return {key: result.summary["window"][key] for key in SPAN}


@pytest.mark.parametrize(
    ("layout", "hours"),
    [
        ("%Y-%m-%dT%H:%M:%SZ", 0),
        ("%Y-%m-%d %H:%M", 0),
        ('"%Y-%m-%dT%H:%M:%S,000+05:30"', 5.5),
        ("%Y%m%dT%H%M%S-0800", -8),
    ],
)
def test_dates_in_text(layout, hours):
    write_timed((moment + timedelta(hours=hours)).strftime(layout) for moment in MOMENTS)
    result = stream("in.csv --time t")
    assert span(result) == SPAN
    assert result.summary["options"]["columns"] == ["x", "y"]
    np.testing.assert_allclose(result.mean, ROWS.mean(axis=0))


def test_times_in_binary_files_and_arff():
    texts = [moment.strftime("%Y-%m-%dT%H:%M:%S") for moment in MOMENTS]
    for name, kind in [("ns", "M8[ns]"), ("minutes", ">M8[m]"), ("text", "U19")]:
        columns = [ROWS[:, 0], np.array(texts, dtype=kind), ROWS[:, 1]]
        np.save(name, np.rec.fromarrays(columns, names="x,t,y"))
    with h5py.File("in.h5", "w") as table:
        table["t"], table["x"], table["y"] = texts, ROWS[:, 0], ROWS[:, 1]
    write_timed(texts)
    head = "@relation r\n@attribute t date\n@attribute x real\n@attribute y real\n@data"
    Path("in.arff").write_text(Path("in.csv").read_text().replace("t,x,y", head))
    for name in ["ns.npy", "minutes.npy", "text.npy", "in.h5", "in.arff"]:
        result = stream(f"{name} --time t --force")
        assert span(result) == SPAN, name
        np.testing.assert_allclose(result.mean, ROWS.mean(axis=0))
    np.save("plain", np.column_stack([5 + np.arange(600), ROWS]))
    assert span(stream("plain.npy --time 1 --force")) == {"from": 5, "to": 604}


def test_a_missing_date_is_skipped_and_a_wrong_one_is_named():
    texts = [moment.isoformat() for moment in MOMENTS]
    texts[7], texts[300] = "", "2024-02-30T00:00:00Z"
    write_timed(texts)
    message = run("stream in.csv --time t -o out", status=1).stderr
    assert "line 302" in message
    assert "ISO 8601" in message
    assert stream("in.csv --resume --skip-bad-rows").summary["skipped_rows"] == 2


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--time t --columns t,x", "as the time and as a coordinate"),
        ("--time t --expire-after 1h", "only where --time holds dates"),
        ("--time t --expire-after 1y", "no length of time"),
        ("--columns x,y --max-lateness 5", "needs --time"),
        ("--time t --alpha 1", "alpha"),
    ],
)
def test_wrong_calls(options, cause):
    write_timed(range(600))
    assert cause in refused(f"stream in.csv -o out {options}", status=2)


def test_an_idle_cluster_expires_under_equal_epoch_times_in_milliseconds():
    rows = np.vstack([blobs([[9, 9]], 500), blobs([[0, 0]], 20_000)])
    times = 1.7e12 + 60_000 * (np.arange(len(rows)) // 50)
    write_table("in.csv", np.column_stack([times, rows]), "t,x,y")
    result = stream("in.csv --time t --expire-after 3600000 --micro-clusters 20")
    assert result.summary["expired_points"] >= 500
    assert result.centroids.max() < 1
    assert span(result) == {"from": times[0], "to": times[-1]}


def test_disorder_is_accepted_up_to_the_lateness():
    times = np.arange(600)
    times[[200, 204]] = 204, 200
    write_timed(times)
    message = run("stream in.csv --time t --max-lateness 3 -o out", status=1).stderr
    assert "in.csv, row 205: the time 200 is 4 behind" in message
    assert stream("in.csv --resume --max-lateness 4").summary["points"] == 600
    assert stream("in.csv --time t --skip-bad-rows --force").summary["skipped_rows"] == 4


@pytest.mark.parametrize(
    "options", ["", "--skip-bad-rows", "--max-lateness 100", "--max-lateness 900"]
)
def test_a_reversed_file_is_named_as_the_cause(options):
    write_timed(range(600, 0, -1))
    message = refused(f"stream in.csv --time t -o out {options}", status=1)
    assert "run backwards, so pass --sort-by-time" in message
    assert span(stream(f"in.csv --time t {options} --sort-by-time")) == {"from": 1, "to": 600}


def test_sorting_gives_the_result_of_a_sorted_file_and_resumes_one_that_grows_at_its_top():
    rows = np.c_[np.arange(30_000), blobs([[0, 0], [1, 1]], 30_000)]
    write_table("sorted.csv", rows, "t,x,y")
    write_table("in.csv", rows[:12_000][::-1], "t,x,y")
    stream("in.csv --time t --sort-by-time")
    write_table("in.csv", rows[::-1], "t,x,y")
    resumed = stream("in.csv --sort-by-time --resume")
    assert resumed.repeatable_part() == stream("sorted.csv --time t", out="plain").repeatable_part()


def test_the_advice_for_a_late_row_works_in_the_same_folder():
    write_timed([*range(300), 5, *range(300, 599)])
    for number, advice in enumerate(["--sort-by-time", "--skip-bad-rows"]):
        assert advice in run(f"stream in.csv --time t -o out{number}", status=1).stderr
        result = stream(f"in.csv --time t {advice}", out=f"out{number}")
        assert result.summary["points"] == 600 - number


@pytest.mark.parametrize("source", ["in.csv", "-"])
@pytest.mark.parametrize(
    ("first", "count"), [(0, 1), (1, 1), (300, 1), (599, 1), (0, 3), (300, 2), (300, 100), (595, 5)]
)
def test_times_far_in_the_future_are_reported_and_cost_nothing_else(first, count, source):
    times = np.arange(600)
    times[first : first + count] += 10**9
    write_timed(times)
    result = stream(f"{source} --time t --expire-after 1000", input=Path("in.csv").read_text())
    assert f"row {first + 1}: the time {times[first]} is far in the future" in result.messages
    assert (result.summary["points"], result.summary["expired_points"]) == (600 - count, 0)


def test_the_rows_after_a_clock_that_was_long_wrong_are_kept():
    write_timed([*range(40), *range(10**9, 10**9 + 200), *range(240, 600)])
    result = stream("- --time t", input=Path("in.csv").read_text())
    assert result.summary["points"] == 600
    assert "row 241: the time 240" in result.messages


@pytest.mark.parametrize("rest", ["in.csv", "next.csv", "-"])
def test_a_true_last_row_after_a_pause_is_taken_once_more_rows_confirm_it(rest):
    write_timed([*range(300), *range(10**9, 10**9 + 300)], "all.csv")
    header, *lines = Path("all.csv").read_text().splitlines(keepends=True)
    Path("in.csv").write_text(header + "".join(lines[:301]))
    assert stream("in.csv --time t").summary["points"] == 300
    Path("in.csv").write_text(header + "".join(lines))
    Path("next.csv").write_text(header + "".join(lines[301:]))
    resumed = stream(f"{rest} --resume", input=Path("next.csv").read_text())
    assert resumed.summary["skipped_rows"] == 0
    assert resumed.apart_from_ids() == stream("all.csv --time t", out="all").apart_from_ids()


def test_a_long_pause_is_no_fault():
    write_timed([*range(300), *range(10**9, 10**9 + 300)])
    assert stream("in.csv --time t").summary["points"] == 600
