"""--resume knows the rows that a stream has taken by their values."""

import gzip
from pathlib import Path

import numpy as np
import pytest
from program import as_text, blobs, refused, run, stream, write_table

ROWS = blobs([[0, 0], [1, 1]], 15_000)
TEXT = as_text(ROWS)


def holds(result, rows):
    assert result.summary["points"] == len(rows)
    np.testing.assert_allclose(result.mean, rows.mean(axis=0), rtol=1e-10)


@pytest.fixture
def _taken():
    write_table("a.csv", ROWS[:12_000])
    stream("a.csv --micro-clusters 20")


@pytest.mark.usefixtures("_taken")
@pytest.mark.parametrize("inputs", ["b.csv.gz", "b.npy", "windows.csv", "-", "a.csv b.csv.gz"])
def test_the_name_and_the_form_of_an_input_do_not_matter(inputs):
    Path("b.csv.gz").write_bytes(gzip.compress(TEXT.encode()))
    np.save("b.npy", ROWS)
    Path("windows.csv").write_bytes(
        ("\ufeff" + TEXT.replace(",", ";").replace("\n", "\r\n")).encode()
    )
    for _ in range(2):
        holds(stream(f"{inputs} --resume", input=TEXT), ROWS)


def test_a_file_is_known_after_its_bad_row_was_mended_under_a_new_name():
    Path("a.csv").write_text(as_text(ROWS[:3000]) + "1,oops\n")
    run("stream a.csv -o out", status=1)
    Path("mended.csv").write_text(TEXT)
    holds(stream("mended.csv --resume"), ROWS)


def test_the_same_pipe_again_adds_nothing_and_a_shorter_one_is_refused():
    for _ in range(2):
        holds(stream("- --resume", input=TEXT), ROWS)
    shorter = as_text(ROWS[:500])
    assert "--overlap take" in refused("stream - -o out --resume", input=shorter, status=1)
    holds(stream("- --resume --overlap take", input=shorter), np.vstack([ROWS, ROWS[:500]]))


@pytest.mark.usefixtures("_taken")
@pytest.mark.parametrize("first", [3000, 11_500, 11_980])
def test_a_pipe_that_starts_among_the_taken_rows_goes_on_after_them(first):
    result = stream("- --resume", input=as_text(ROWS[first:]))
    holds(result, ROWS)
    assert f"passing over {12_000 - first:,} rows of the pipe" in result.summary["warnings"][0]


def test_a_pipe_may_replay_several_files():
    write_table("a.csv", ROWS[:9000])
    write_table("b.csv", ROWS[9000:10_000])
    stream("a.csv b.csv")
    holds(stream("- --resume", input=TEXT), ROWS)


@pytest.mark.usefixtures("_taken")
def test_new_rows_among_the_taken_ones_are_counted_if_they_are_passed_over():
    write_table("a.csv", np.vstack([ROWS[:6000], ROWS[12_000:], ROWS[6000:12_000]]))
    loss = "leaves out 3,000 new rows"
    assert loss in refused("stream a.csv -o out --resume", status=1)
    assert "others among" in refused(
        "stream - -o out --resume", input=Path("a.csv").read_text(), status=1
    )
    result = stream("a.csv --resume --overlap skip")
    assert loss in result.summary["warnings"][0]
    assert (result.summary["points"], result.summary["skipped_rows"]) == (12_000, 3000)


def test_new_rows_that_begin_as_idly_as_the_old_ones_are_new():
    first, second = (np.vstack([np.zeros((50, 2)), part]) for part in (ROWS[:900], ROWS[900:2000]))
    stream("-", input=as_text(first))
    holds(stream("- --resume", input=as_text(second)), np.vstack([first, second]))


@pytest.mark.usefixtures("_taken")
def test_a_log_that_was_emptied_and_written_again_is_new():
    write_table("a.csv", ROWS[12_000:])
    holds(stream("a.csv --resume"), ROWS)


@pytest.mark.usefixtures("_taken")
@pytest.mark.parametrize("name", ["a.csv", "b.csv"])
@pytest.mark.parametrize("change", ["edited", "head cut off"])
def test_an_input_that_differs_within_the_taken_rows_is_refused_with_a_way_on(name, change):
    write_table(name, np.vstack([[[5, 5]], ROWS[1:]]) if change == "edited" else ROWS[4000:])
    message = refused(f"stream {name} -o out --resume", status=1)
    assert f"{name} has changed" in message
    assert "--overlap skip" in message
    holds(stream(f"{name} --resume --overlap skip"), ROWS)
    holds(stream(f"{name} --resume"), ROWS)


@pytest.mark.usefixtures("_taken")
@pytest.mark.parametrize("rows", [(0, 4000), (2000, 10_000)])
def test_a_part_of_the_taken_rows_is_refused(rows):
    write_table("b.csv", ROWS[slice(*rows)])
    assert "b.csv has changed" in refused("stream b.csv -o out --resume", status=1)


def test_a_file_that_is_named_twice_is_taken_twice_but_never_a_third_time():
    write_table("a.csv", ROWS[:100])
    for _ in range(2):
        assert stream("a.csv a.csv --resume").summary["points"] == 200


@pytest.mark.parametrize("missing", [1, 6, 19, 25])
@pytest.mark.parametrize("source", ["a.csv", "-"])
def test_a_line_that_was_caught_unfinished_counts_once_and_whole(missing, source):
    cut = as_text(ROWS[:11_000])[:-missing]
    Path("a.csv").write_text(cut)
    stream(f"{source} --skip-bad-rows", input=cut)
    Path("a.csv").write_text(TEXT)
    resumed = stream(f"{source} --resume", input=TEXT)
    assert resumed.summary["skipped_rows"] == 0
    assert resumed.repeatable_part() == stream("a.csv", out="unbroken").repeatable_part()


def test_a_last_line_without_a_line_break_is_kept_when_its_file_is_not_named_again():
    Path("a.csv").write_text(as_text(ROWS[:500]).rstrip())
    holds(stream("a.csv"), ROWS[:500])
    write_table("b.csv", ROWS[500:])
    for inputs in ["b.csv", "a.csv b.csv"]:
        holds(stream(f"{inputs} --resume"), ROWS)


def test_an_unfinished_line_of_an_earlier_input_counts_once():
    Path("a.csv").write_text(as_text(ROWS[:500])[:-4])
    write_table("b.csv", ROWS[1000:])
    stream("a.csv b.csv")
    write_table("a.csv", ROWS[:1000])
    result = stream("a.csv b.csv --resume")
    assert "a.csv, row 500, was unfinished" in result.messages
    holds(result, ROWS)
