"""CLEVER beside huge values and distances."""

from pathlib import Path

import numpy as np
import pytest
from program import blobs, write_table
from regions import clever

X, Y = np.random.default_rng(0).random((2, 2000))
DISC = np.hypot(X - 0.4, Y - 0.55) < 0.18
A, B = np.random.default_rng(1).normal(size=(2, len(X)))
POINTS = blobs([[0, 0], [1, 0], [0, 1]], 60, sigma=0.1)
MATRIX = np.linalg.norm(POINTS[:, None] - POINTS, axis=2)


@pytest.mark.parametrize("wild", [40, 1e9, -1e30])
def test_a_wild_value_neither_wins_nor_spoils_the_statistics(wild):
    values = 7 + A * np.where(DISC, 2, 1)
    values[np.argmax(X)] = wild
    write_table("in.csv", np.column_stack([X, Y, values]), "x,y,v")
    result = clever("in.csv --values v")
    assert "1 wild value" in result.messages
    assert result.overlap(DISC) > 0.6
    assert result.significant[0] == result.table[0]
    for region in result.table:
        own = values[result.members(region)]
        assert (float(region["mean"]), float(region["variance"])) == pytest.approx(
            (own.mean(), own.var())
        )


def test_statistics_stay_true_beside_many_huge_values():
    values = np.where(X > 0.95, 1e30, 2 * A + B)
    write_table("in.csv", np.column_stack([X, Y, values, A]), "x,y,v,a")
    result = clever("in.csv --fitness regression --values v,a --regions 8 --max-iterations 0")
    plain = [region for region in result.table if X[result.members(region)].max() < 0.95]
    assert plain
    for region in plain:
        members = result.members(region)
        assert float(region["slope_a"]) == pytest.approx(
            np.polyfit(A[members], values[members], 1)[0]
        )


def test_small_regions_earn_nothing():
    write_table("in.csv", np.column_stack([X, Y, A]), "x,y,v")
    result = clever("in.csv --values v --min-size 60 --restarts 1")
    assert min(int(region["size"]) for region in result.table if float(region["reward"]) > 0) >= 60


def medoids(matrix, count=3):
    np.savetxt("d.csv", matrix, delimiter=",")
    return clever(f"--distances d.csv --regions {count} --force")


def test_a_huge_row_is_a_region_of_its_own():
    write_table("in.csv", np.vstack([POINTS, [1e20, 1e20]]))
    assert clever("in.csv --regions 4").summary["fitness"] == pytest.approx(
        medoids(MATRIX).summary["fitness"]
    )


@pytest.mark.parametrize("far", [1e20, np.inf])
def test_a_huge_distance_means_unreachable(far):
    expected = medoids(MATRIX).summary["fitness"]
    kind = np.arange(60) % 3
    apart = np.where(kind[:, None] == kind, MATRIX, far)
    assert medoids(apart).summary["fitness"] == pytest.approx(expected)
    assert "out of reach" in medoids(apart, 2).messages


@pytest.mark.parametrize("change", [np.tril, np.triu, lambda matrix: matrix + 2.2e-16 * np.eye(60)])
def test_a_triangle_or_a_rounded_diagonal_is_the_whole_matrix(change):
    assert medoids(change(MATRIX)).table == medoids(MATRIX).table
    assert not Path("out/regions.geojson").exists()


def test_medoids_end_where_no_swap_improves():
    points = np.random.default_rng(2).random((300, 2))
    matrix = np.linalg.norm(points[:, None] - points, axis=2)
    result = medoids(matrix, 40)
    rows = [int(region["representative_row"]) - 1 for region in result.table]
    for row in rows:
        others = matrix[[other for other in rows if other != row]].min(0)
        assert np.minimum(matrix, others).sum(1).min() >= -result.summary["fitness"] * (1 - 1e-9)
