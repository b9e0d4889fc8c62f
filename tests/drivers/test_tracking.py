"""Ids that last, the events of `--track-every`, and a model that forgets."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from program import ROOT, Result, blobs, read_csv, read_numbers, run, stream, write_table

FIVE = [[0, 0], [1, 1], [0, 1], [1, 0], [2, 2]]
# For each event, where a cluster's two halves lie before it and after it, in deviations.
CHANGES = {
    "birth": ([0, 0], [0, 14]),
    "death": ([0, 14], [0, 0]),
    "split": ([0, 0], [-4, 4]),
    "merge": ([-4, 4], [0, 0]),
}


def changing(event, at=7400, count=15_000):
    random = np.random.default_rng(5)
    part = random.integers(4, size=count)
    before, after = (np.array([*halves, 0, 0])[part] for halves in CHANGES[event])
    means = [np.where(np.arange(count) < at, before, after), np.array([0, 0, 20, -20])[part]]
    return np.transpose(means) + random.normal(size=(count, 2))


def ids_by_place(folder):
    clusters = read_csv(f"{folder}/clusters.csv")
    return {(round(float(c["x"])), round(float(c["y"]))): c["cluster"] for c in clusters}


@pytest.mark.parametrize("event", CHANGES)
def test_an_event_is_reported_once_within_two_periods(event):
    write_table("in.csv", changing(event))
    stream("in.csv --track-every 1000")
    (found,) = read_csv("out/events.csv")
    assert found["event"] == event
    assert 7400 < int(found["time"]) <= 9400
    assert (found["other"] != "") == (event in ("split", "merge"))


@pytest.mark.parametrize("period", [200, 3000])
def test_stationary_rows_give_no_events(period):
    write_table("in.csv", blobs(FIVE, 30 * period, sigma=0.1))
    stream(f"in.csv --track-every {period}")
    assert Path("out/events.csv").read_text() == "time,event,cluster,other\n"
    tracks = read_numbers("out/tracks.csv")
    assert tracks.dtype.names == ("time", "cluster", "weight", "x", "y")
    assert (len(tracks), tracks["weight"].sum()) == (150, 30 * period)
    for place, cluster in ids_by_place("out").items():
        own = tracks[tracks["cluster"] == int(cluster)]
        assert (own["x"].mean(), own["y"].mean()) == pytest.approx(place, abs=0.02)


def test_clusters_that_move_together_keep_their_ids():
    rows = blobs([[0, 0], [0.2, 0], [0.4, 0]], 20_000)
    rows[:, 0] += np.abs(np.arange(20_000) - 11_300) / 2000
    write_table("in.csv", rows)
    stream("in.csv --track-every 500")
    assert read_csv("out/events.csv") == []
    assert len(set(read_numbers("out/tracks.csv")["cluster"])) == 3


def test_tracks_do_not_depend_on_where_a_stream_is_resumed():
    rows = changing("split")
    for name, part in [("all", rows), ("a", rows[:7700]), ("b", rows[7700:])]:
        write_table(f"{name}.csv", part)
    stream("all.csv --track-every 1000", out="whole")
    stream("a.csv --track-every 1000")
    stream("b.csv --resume")
    for name in ("events.csv", "tracks.csv"):
        assert Path("out", name).read_text() == Path("whole", name).read_text()


def test_ids_last_across_resumes_and_windows():
    first = None
    for day in range(5):
        centres = FIVE + FIVE[day : day + 1] * 3 * (day + 1)
        write_table("day.csv", blobs(centres, 6000, seed=day))
        stream("day.csv --resume")
        run("macro out --horizon 5000 --force -o window")
        first = first or ids_by_place("out")
        assert ids_by_place("out") == ids_by_place("window") == first
    run("assign out - -o labels.csv", input="x,y\n2,2\n")
    assert read_csv("labels.csv")[0]["cluster"] == first[2, 2]


def test_a_window_before_a_merge_has_the_ids_of_its_tracks():
    write_table("in.csv", changing("merge"))
    stream("in.csv --track-every 1000")
    run("macro out --at 5000 -o window")
    first = read_numbers("out/tracks.csv")[:4]
    tracked = {(round(t["x"]), round(t["y"])): str(int(t["cluster"])) for t in first}
    assert ids_by_place("window") == tracked


@pytest.mark.parametrize("option", ["--track-every", "--half-life"])
def test_a_duration_of_a_few_rows_gets_a_warning(two_blobs, option):
    assert option in stream(f"in.csv {option} 7").summary["warnings"][0]


def moved():
    write_table("old.csv", blobs([[0, 0], [1, 1], [2, 0]], 60_000))
    write_table("new.csv", blobs([[5, 5], [7, 7]], 30_000))


def test_a_half_life_leaves_the_clusters_of_now():
    moved()
    assert "--half-life" in stream("old.csv new.csv", out="plain").messages
    assert "--half-life" not in stream("old.csv", out="still").messages
    result = stream("old.csv new.csv --half-life 2000")
    assert set(ids_by_place("out")) == {(5, 5), (7, 7)}
    assert result.summary["weight"] == pytest.approx(2000 / np.log(2), rel=0.01)


def test_a_half_life_may_be_added_on_resuming():
    moved()
    stream("old.csv")
    stream("new.csv --resume --half-life 2000")
    assert set(ids_by_place("out")) == {(5, 5), (7, 7)}


def test_a_store_in_format_1_takes_the_new_options():
    kept = ROOT / "tests/drivers/places_format_1"
    shutil.copytree(kept / "stream", "out")
    line = "stream -o out --resume --half-life 1d --track-every 1d --watch"
    assert len(run(line, kept / "second.csv").stdout.splitlines()) == 61
    summary = Result("out").summary
    assert (summary["points"], summary["clusters"]) == (180, 3)
    assert summary["weight"] < 90


@pytest.mark.parametrize("horizon", [4096, 7000, 20_000, 150_000])
def test_a_horizon_of_a_buffer_or_more_is_at_most_doubled(horizon):
    np.save("in.npy", blobs(FIVE, 1_234_567))
    stream("in.npy --micro-clusters 50")
    run(f"macro out --horizon {horizon} -o window")
    assert horizon <= Result("window").summary["points"] <= 2 * horizon


@pytest.mark.ranks
def test_ranks_track_and_fade_as_one_process_does():
    write_table("in.csv", changing("merge"))
    line = "in.csv --track-every 1000 --half-life 3000 --buffer 900"
    assert stream(line, ranks=3).repeatable_part() == stream(line, out="alone").repeatable_part()
    for name in ("events.csv", "tracks.csv"):
        assert Path("out", name).read_text() == Path("alone", name).read_text()
