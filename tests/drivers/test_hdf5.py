"""HDF5 as h5py, MATLAB and pandas write it gives its own rows, and never invented ones."""

import os
import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest
from expected_rows import OPTIONS, assert_rows, refusal
from program import blobs, refused, stream

POINTS = np.rint(blobs([[30, 90, 40], [90, 30, 60]], 600, sigma=5))


def without(rows):
    points = POINTS.copy()
    points[rows] = np.nan
    return points


@pytest.mark.parametrize("shuffle", [False, True])
def test_lzf_is_read(shuffle):
    points = np.vstack([POINTS, np.zeros((600, 3))])
    with h5py.File("in.h5", "w") as file:
        file.create_dataset("x", data=points, chunks=(250, 3), compression="lzf", shuffle=shuffle)
        assert file["x"].id.get_storage_size() < points.nbytes / 2
    assert_rows("in.h5", points)


@pytest.mark.parametrize("chunk", [b"\x1fab", b"\x00a\x20\x05", b"\x00a\xe0", b"\x01ab"])
def test_damaged_lzf_is_refused(chunk):
    with h5py.File("in.h5", "w") as file:
        dataset = file.create_dataset("x", (50,), "f8", chunks=(50,), compression="lzf")
        dataset.id.write_direct_chunk((0,), chunk)
    assert "cannot read in.h5" in refusal("in.h5")


def test_a_missing_filter_is_named_and_spares_the_other_columns():
    with h5py.File("in.h5", "w") as file:
        file["x"] = POINTS[:, 0]
        odd = file.create_dataset(
            "y", (600,), "f8", chunks=(600,), compression=300, allow_unknown_filter=True
        )
        odd.id.write_direct_chunk((0,), b"packed")
    assert '"y": HDF5 lacks its filter 300; set HDF5_PLUGIN_PATH' in refusal("in.h5")
    assert_rows("in.h5 --columns x", POINTS[:, 0])


@pytest.mark.parametrize("chunks", [None, (70, 2)])
@pytest.mark.parametrize(("dtype", "fill"), [("f8", np.nan), ("f4", -999.9), ("u1", 255)])
def test_unwritten_values_are_missing_if_the_fill_value_shows_them(chunks, dtype, fill):
    with h5py.File("in.h5", "w") as file:
        file.create_dataset("x", (600, 3), dtype, chunks=chunks, fillvalue=fill)[:400] = POINTS[
            :400
        ]
    assert_rows("in.h5", without(np.s_[400:]))


def test_unwritten_values_are_refused_otherwise():
    with h5py.File("in.h5", "w") as file:
        file.create_dataset("zero", (600, 3), "f8", chunks=(70, 3), fillvalue=0)[:400] = 1
        file.create_dataset("none", (10**12, 3), "f8", chunks=(70, 3), fillvalue=np.nan)
        file.create_dataset("records", (600,), "f8,f8", chunks=(70,))[0] = (1, 2)
    for name in ["zero", "none", "records"]:
        assert "not all of them were written" in refusal(f"in.h5:/{name}")


def test_a_raw_file_that_is_cut_short_is_refused():
    with h5py.File("in.h5", "w") as file:
        file.create_dataset("x", data=POINTS, external=[("raw", 0, h5py.h5f.UNLIMITED)])
    assert_rows("in.h5", POINTS)
    os.truncate("raw", POINTS.nbytes - 8)
    assert "its raw file raw is cut short" in refusal("in.h5")


def write_virtual(parts, fill=None):
    """Writes data/in.h5, which maps those of the three parts of POINTS."""
    Path("data").mkdir()
    layout = h5py.VirtualLayout((600, 3), "f8")
    for part in parts:
        with h5py.File(f"data/{part}.h5", "w") as file:
            file["x"] = POINTS[part::3]
        layout[part::3] = h5py.VirtualSource(f"{part}.h5", "x", shape=(200, 3))
    with h5py.File("data/in.h5", "w") as file:
        file.create_virtual_dataset("x", layout, fillvalue=fill)


def test_a_virtual_dataset_needs_all_of_its_sources(monkeypatch):
    write_virtual([0, 1, 2])
    assert_rows("data/in.h5", POINTS)
    Path("elsewhere").mkdir()
    shutil.move("data/1.h5", "elsewhere")
    assert "its source 1.h5:x is missing" in refusal("data/in.h5")
    with monkeypatch.context() as patch:
        patch.setenv("HDF5_VDS_PREFIX", "elsewhere")
        assert_rows("data/in.h5", POINTS)
    for name, rows, written, fault in [
        ("y", 200, 200, "is missing"),
        ("x", 200, 100, "was not all written"),
        ("x", 100, 100, "is smaller"),
    ]:
        with h5py.File("data/1.h5", "w") as file:
            file.create_dataset(name, (rows, 3), "f8", chunks=(50, 3))[:written] = 1
        assert f"its source 1.h5:x {fault}" in refusal("data/in.h5")


def test_a_virtual_dataset_within_one_file():
    layout = h5py.VirtualLayout((600, 3), "f8")
    layout[:] = h5py.VirtualSource(".", "x", shape=(600, 3))
    with h5py.File("in.h5", "w") as file:
        file["x"] = POINTS
        file.create_virtual_dataset("v", layout)
    assert_rows("in.h5:/v", POINTS)


def test_a_gap_in_a_virtual_dataset_is_refused():
    write_virtual([0, 2])
    assert "not all of them were written" in refusal("data/in.h5")


def test_a_gap_in_a_virtual_dataset_is_missing_if_the_fill_value_shows_it():
    write_virtual([0, 2], fill=-1)
    assert_rows("data/in.h5", without(np.s_[1::3]))


def test_virtual_sources_that_grow_must_be_equally_long():
    layout = h5py.VirtualLayout((600, 3), "f8", maxshape=(None, 3))
    with h5py.File("parts.h5", "w") as file:
        for k in range(3):
            part = file.create_dataset(str(k), data=POINTS[:, k], maxshape=(None,))
            layout[: h5py.h5s.UNLIMITED, k] = h5py.VirtualSource(part)[: h5py.h5s.UNLIMITED]
    with h5py.File("in.h5", "w") as file:
        file.create_virtual_dataset("x", layout)
    assert_rows("in.h5", POINTS)
    with h5py.File("parts.h5", "a") as file:
        file["1"].resize((500,))
    assert "not all of them were written" in refusal("in.h5")


def test_numbered_virtual_sources_must_have_no_gap():
    for block in range(3):
        with h5py.File(f"part{block}.h5", "w") as file:
            file["x"] = POINTS[200 * block : 200 * (block + 1)]
    space = h5py.h5s.create_simple((600, 3), (h5py.h5s.UNLIMITED, 3))
    space.select_hyperslab((0, 0), (h5py.h5s.UNLIMITED, 1), (200, 1), (200, 3))
    creation = h5py.h5p.create(h5py.h5p.DATASET_CREATE)
    creation.set_virtual(space, b"part%b.h5", b"x", h5py.h5s.create_simple((200, 3)))
    with h5py.File("in.h5", "w") as file:
        h5py.h5d.create(file.id, b"x", h5py.h5t.NATIVE_DOUBLE, space, dcpl=creation)
    assert_rows("in.h5", POINTS)
    os.remove("part1.h5")
    assert "its source part1.h5:x is missing" in refusal("in.h5")


@pytest.mark.parametrize("swmr", [False, True])
def test_a_file_that_is_open_for_writing_is_refused(swmr):
    with h5py.File("link.h5", "w") as file:
        file["x"] = h5py.ExternalLink("in.h5", "x")
    with h5py.File("in.h5", "w", libver="v110" if swmr else None) as file:
        file.create_dataset("x", (600, 3), "f8")[:400] = POINTS[:400]
        if swmr:
            file.swmr_mode = True
        file.flush()
        assert "in.h5 is open for writing" in refusal("in.h5")
        assert "open" in refusal("link.h5")
        file["x"][400:] = POINTS[400:]
    assert_rows("link.h5", POINTS)


def write_matlab(**variables):
    """Each variable is its class and its value, as MATLAB shows it."""
    with h5py.File("in.mat", "w", userblock_size=512) as file:
        file.create_group("#refs#")
        for name, (kind, value) in variables.items():
            file.create_dataset(name, data=np.atleast_2d(value).T, compression="gzip")
            file[name].attrs["MATLAB_class"] = np.bytes_(kind)
    with open("in.mat", "r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file, Platform: GLNXA64".ljust(124) + b"\x00\x02IM")


def test_matlab_matrices_are_transposed():
    write_matlab(X=("double", POINTS))
    assert_rows("in.mat", POINTS)
    write_matlab(
        X=("double", POINTS[:, :2]),
        k=("double", 3),
        title=("char", np.uint16([104, 105])),
        y=("int32", np.arange(600)[:, None] % 2),
        z=("single", POINTS[:, 2]),
    )
    found = assert_rows("in.mat --label y", POINTS)
    assert found.micro.dtype.names[7:] == ("X_1", "X_2", "z")
    assert found.summary["purity"] == 1


def test_matlab_variables_that_are_no_matrices_are_refused_by_kind():
    write_matlab(t=("table", np.uint32([3707764736, 2, 1, 1, 1, 1])))
    assert "is a MATLAB table" in refusal("in.mat")
    with h5py.File("in.mat", "a") as file:
        file["s/data"] = file["s/ir"] = file["s/jc"] = np.arange(30)
        file["s"].attrs.update(MATLAB_class=np.bytes_("double"), MATLAB_sparse=30)
    assert "is a MATLAB sparse matrix" in refusal("in.mat:/s")


def test_pandas_blocks_are_refused_with_a_command():
    with h5py.File("my data.h5", "w") as file:
        file["fixed/block0_values"] = POINTS
        file["fixed"].attrs["pandas_type"] = np.bytes_("frame")
        file["table/table"] = np.zeros(5, [("index", "i8"), ("values_block_0", "f8", (3,))])
        file["table"].attrs["pandas_type"] = np.bytes_("frame_table")
        file["table"].attrs["values_cols"] = np.bytes_("(lp0\nVvalues_block_0\np1\na.")
    for path, key in [("fixed", "fixed"), ("table", "table"), ("table/table", "table")]:
        message = refused("stream -o out", f"my data.h5:/{path}", status=1)
        assert "pandas.read_hdf" in message
        assert message.endswith(f" 'my data.h5' /{key} 'my data_{key}.csv'\n")


def test_a_pandas_table_of_data_columns_is_read_with_its_dates():
    seconds = 1_600_000_000 + np.arange(600)
    with h5py.File("in.h5", "w") as file:
        fields = [seconds * 10**9, *POINTS.T, (seconds + 5) * 10**6]
        file["df/table"] = np.rec.fromarrays(fields, names="index,a,b,c,seen")
        file["df"].attrs["pandas_type"] = np.bytes_("frame_table")
        file["df/table"].attrs["index_kind"] = np.bytes_("datetime64")
        file["df/table"].attrs["seen_dtype"] = np.bytes_("datetime64[us]")
    assert_rows("in.h5", POINTS)
    for column, last in [("index", "2020-09-13T12:36:39Z"), ("seen", "2020-09-13T12:36:44Z")]:
        assert stream(f"in.h5 --time {column} {OPTIONS}").summary["window"]["to"] == last
