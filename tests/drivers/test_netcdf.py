"""NetCDF-4 gives the rows that xarray gives. The files are laid out as the NetCDF library does."""

import h5py
import numpy as np
import pytest
from expected_rows import OPTIONS, assert_rows, refusal
from program import blobs, stream

X, Y = np.rint(blobs([[30, 90], [90, 30]], 600, sigma=5)).T
DEFAULT_FILL = 9.969209968386869e36


def dimension(group, name, values, **attributes):
    """`values` are the coordinates, or the length of a dimension without a variable."""
    if isinstance(values, int):
        scale = group.create_dataset(name, (values,), ">f4")
        scale.make_scale(f"This is a netCDF dimension but not a netCDF variable.{values:10}")
    else:
        scale = group.create_dataset(name, data=values)
        scale.make_scale(name)
    scale.attrs.update(attributes, _Netcdf4Dimid=len(group))


def variable(group, name, dimensions, values, storage=None, **attributes):
    dataset = group.create_dataset(name, data=values, **storage or {})
    dataset.attrs.update(attributes)
    for axis, scale in enumerate(dimensions.split()):
        dataset.dims[axis].attach_scale(group[scale])


def create():
    return h5py.File("in.nc", "w", track_order=True)


def masked(values, rows):
    values = np.array(values, float)
    values[rows] = np.nan
    return values


def test_a_dimension_without_a_variable_and_scalars_are_no_columns():
    with create() as file:
        dimension(file, "obs", 600)
        variable(file, "y", "obs", Y)
        variable(file, "crs", "", 0)
        variable(file, "x", "obs", X)
    assert assert_rows("in.nc", Y, X).micro.dtype.names[7:] == ("y", "x")


@pytest.mark.parametrize(
    ("dtype", "mark", "attributes", "decode"),
    [
        ("f4", -9999, {"_FillValue": np.float32(-9999)}, lambda x: x),
        ("f4", -999.9, {"missing_value": [-1, -999.9]}, lambda x: x),
        (">i2", -1, {"missing_value": "-1"}, lambda x: x),
        ("i2", 1, {"_FillValue": 1, "scale_factor": 0.25, "add_offset": -2}, lambda x: x / 4 - 2),
        ("u1", 255, {"_FillValue": 255, "add_offset": [273.15]}, lambda x: x + 273.15),
    ],
)
def test_fills_are_missing_and_packed_values_are_unpacked(dtype, mark, attributes, decode):
    stored = X.astype(dtype)
    stored[5::50] = mark
    with create() as file:
        dimension(file, "obs", 600)
        variable(file, "x", "obs", stored, **attributes)
        variable(file, "y", "obs", Y)
    assert_rows("in.nc", decode(masked(X, np.s_[5::50])), Y)


def test_integers_with_the_other_sign():
    high = (2 * X).astype("u1")
    high[7] = 255
    with create() as file:
        dimension(file, "obs", 600)
        variable(file, "x", "obs", high.view("i1"), _Unsigned="true", _FillValue=np.int8(-1))
        variable(file, "y", "obs", (Y - 60).astype("i2").view("u2"), _Unsigned="false")
    assert_rows("in.nc", masked(2 * X, 7), Y - 60)


def test_a_scale_that_is_no_number_is_refused():
    with create() as file:
        dimension(file, "obs", 600)
        variable(file, "x", "obs", X, scale_factor="small")
    assert '"x": its scale_factor is not one number' in refusal("in.nc")


def test_what_was_not_written_is_missing():
    with create() as file:
        dimension(file, "obs", 0)
        variable(
            file,
            "x",
            "obs",
            np.where(np.arange(600) < 20, DEFAULT_FILL, X),
            {"fillvalue": DEFAULT_FILL},
        )
        variable(file, "y", "obs", Y[:500].astype("i2"))
        variable(
            file, "empty", "obs", None, {"shape": 600, "dtype": "f8", "fillvalue": DEFAULT_FILL}
        )
    assert_rows("in.nc --columns x,y", masked(X, np.s_[:20]), masked(Y, np.s_[500:]))


def test_labels_from_codes_strings_and_characters():
    names = np.array([b"north", b"west"])[np.arange(600) % 2]
    with create() as file:
        dimension(file, "obs", 600)
        dimension(file, "length", 5)
        variable(file, "x", "obs", X)
        variable(file, "code", "obs", [-9, 1000000] * 300, _FillValue=-9)
        variable(file, "string", "obs", names.astype(h5py.string_dtype()))
        variable(file, "characters", "obs length", names.view("S1").reshape(600, 5))
    for label in ["code", "string", "characters"]:
        summary = assert_rows(f"in.nc --columns x --label {label}", X).summary
        assert summary["classes"] == (["1000000"] if label == "code" else ["north", "west"])


@pytest.mark.parametrize(
    ("units", "calendar", "count"),
    [
        ("days since 1990-01-01", "standard", 10957),
        ("hours since 1-1-1 00:00:0.0", "gregorian", 17698224),
        ("days since 0001-01-01", "proleptic_gregorian", 737424),
        ("Seconds since 2019-12-31 17:59:42.5 -6:00", "", 17.5),
        ("min since 2019-12-31 23:00:00 0:00", "", 60),
        ("nanoseconds since 1970-01-01T00:00:00Z", "", 1577836800 * 10**9),
    ],
)
def test_times_become_dates(units, calendar, count):
    with create() as file:
        dimension(file, "time", np.full(600, count), units=units, calendar=calendar)
        variable(file, "x", "time", X)
    assert_rows("in.nc", X)
    window = stream(f"in.nc --time time --expire-after 30d {OPTIONS}").summary["window"]
    assert window["to"] == "2020-01-01T00:00:00Z"


@pytest.mark.parametrize(("unit", "calendar"), [("days", "360_day"), ("months", "standard")])
def test_times_that_are_no_real_dates_stay_numbers(unit, calendar):
    with create() as file:
        dimension(file, "time", np.arange(600), units=f"{unit} since 1990-1-1", calendar=calendar)
        variable(file, "x", "time", X)
    found = stream(f"in.nc --time time {OPTIONS}")
    assert found.summary["window"]["to"] == 599
    assert '"time" is read as numbers' in found.messages


def test_a_grid_has_a_row_for_each_point():
    """It is several blocks long, and they end within its lines."""
    random = np.random.default_rng(0)
    lat, heat = random.random(37), random.random((9, 37, 41))
    wind, height = random.random((41, 7, 37)), random.random((37, 41))
    kinds = np.array(["land", "sea"], h5py.string_dtype())[np.arange(41) % 2]
    with create() as file:
        dimension(file, "step", np.arange(9.0) / 8, bounds="edges")
        dimension(file, "v", lat)
        dimension(file, "u", 41)
        dimension(file, "ends", 2)
        variable(file, "edges", "step ends", np.ones((9, 2)))
        packed = {"chunks": (4, 10, 10), "compression": "gzip"}
        variable(file, "heat", "step v u", heat, packed, coordinates="level")
        variable(file, "wind", "u step v", wind)
        variable(file, "height", "v u", height)
        variable(file, "kind", "u", kinds)
        variable(file, "level", "", 2.5)
    wind = np.concatenate([wind.transpose(1, 2, 0), np.full((2, 37, 41), np.nan)])
    axes = np.meshgrid(np.arange(9) / 8, lat, np.arange(41), indexing="ij")
    columns = [values.ravel() for values in np.broadcast_arrays(*axes, heat, wind, height, 2.5)]
    found = assert_rows("in.nc --columns 1-6,level --label kind", *columns)
    assert found.micro.dtype.names[7:] == ("step", "v", "u", "heat", "wind", "height", "level")
    assert found.summary["classes"] == ["land", "sea"]
    assert "a row for each point of step (9) x v (37) x u (41)" in found.messages
    assert_rows("in.nc:/heat", *columns[:4], columns[-1])


def test_variables_without_a_common_grid_are_refused_with_those_that_have_one():
    with create() as file:
        dimension(file, "obs", 600)
        dimension(file, "station", 3)
        variable(file, "count", "station", [200, 200, 200])
        variable(file, "x", "obs", X)
        variable(file, "y", "obs", Y)
    message = refusal("in.nc")
    assert "it holds count (station), x (obs), y (obs)" in message
    assert_rows(message.split()[-1], X, Y)


def test_a_named_variable_without_coordinates_along_its_rows_is_a_matrix():
    with create() as file:
        dimension(file, "obs", 600)
        dimension(file, "feature", 2)
        variable(file, "x", "obs feature", np.column_stack([X, Y]), scale_factor=2)
    assert_rows("in.nc:/x", 2 * X, 2 * Y)


def test_a_group_inherits_coordinates():
    with create() as file:
        dimension(file, "depth", X)
        variable(file.create_group("cast"), "y", "/depth", Y)
    assert_rows("in.nc:/cast", X, Y)
