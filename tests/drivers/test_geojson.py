"""regions.geojson, as Shapely reads it."""

import json
from pathlib import Path

import numpy as np
import pytest
from program import blobs, write_table
from regions import clever

geometry = pytest.importorskip("shapely.geometry")
prepared = pytest.importorskip("shapely.prepared")

RANDOM = np.random.default_rng(0)
SQUARE = RANDOM.random((4000, 2))
GLOBE = np.column_stack([360 * SQUARE[:, 0] - 180, np.degrees(np.arcsin(2 * SQUARE[:, 1] - 1))])
GRID = np.indices((60, 60)).reshape(2, -1).T.astype(float)
CASES = {
    "a plane": (SQUARE, "x,y", ""),
    "metres": (SQUARE * 500 + [4e5, 5e6], "x,y", ""),
    "other units": (SQUARE * [1, 1e4], "age,income", ""),
    "blocks": (SQUARE, "x,y", "--metric manhattan"),
    "a grid": (GRID, "x,y", ""),
    "a line": (SQUARE * [1, 0], "x,y", ""),
    "the globe": (GLOBE, "lon,lat", ""),
    "the date line": (SQUARE * 20 + [170, -30], "lon,lat", ""),
    "a pole": (SQUARE * [360, 10] + [0, 80], "lon,lat", ""),
}


def outlines(result):
    features = json.loads(Path("out/regions.geojson").read_text())["features"]
    for feature, region in zip(features, result.table, strict=True):
        assert feature["properties"] == pytest.approx({k: float(v) for k, v in region.items()})
    shapes = [geometry.shape(feature["geometry"]) for feature in features]
    assert all(shape.is_valid for shape in shapes)
    assert all(part.exterior.is_ccw for shape in shapes for part in shape.geoms)
    return shapes


@pytest.mark.parametrize("search", ["--regions 40 --max-iterations 0", "--fitness hotspot"])
@pytest.mark.parametrize("case", CASES)
def test_the_polygons_are_valid_and_hold_their_rows(case, search):
    places, names, options = CASES[case]
    ring = np.abs(np.linalg.norm(SQUARE[: len(places)] - 0.5, axis=1) - 0.3) < 0.08
    values = (
        5 * (ring if case != "a grid" else GRID.sum(1) % 40 < 10) + SQUARE[::-1, 0][: len(places)]
    )
    write_table(
        "in.csv",
        np.column_stack([places, values])[:, [1, 0, 2] if names == "lon,lat" else [0, 1, 2]],
        ("lat,lon" if names == "lon,lat" else names) + ",v",
    )
    result = clever(f"in.csv --values v --permutations 0 {search} {options}")
    shapes = outlines(result)
    if names == "lon,lat":
        places = np.column_stack([(places[:, 0] + 180) % 360 - 180, places[:, 1]])
        assert all(geometry.box(-180, -90, 180, 90).covers(shape) for shape in shapes)
    tests = [prepared.prep(shape) for shape in shapes]
    held = [
        tests[r].covers(geometry.Point(place))
        for place, r in zip(places, result.labels, strict=True)
    ]
    assert np.mean(held) >= 0.999


def test_the_polygons_end_near_the_rows():
    write_table("in.csv", blobs([[0, 0], [1, 1], [0, 1]], 3000))
    assert sum(shape.area for shape in outlines(clever("in.csv --regions 3"))) < 0.25


def test_a_result_of_other_columns_leaves_no_old_polygons():
    write_table("in.csv", RANDOM.random((50, 3)), "x,y,z")
    clever("in.csv --columns x,y --regions 2")
    clever("in.csv --regions 2 --force")
    assert not Path("out/regions.geojson").exists()
