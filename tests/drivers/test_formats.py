"""Files that NumPy and h5py write give the same result as the same data in CSV."""

import gzip
import io
from pathlib import Path

import h5py
import numpy as np
import pytest
from program import blobs, refused, run, stream

# Whole numbers below 128, which every type holds exactly.
POINTS = np.rint(blobs([[30, 90, 40], [90, 30, 60]], 600, sigma=5))
LABELS = np.array(['=é, "a"', "b"])[np.arange(600) % 2]
OPTIONS = "--micro-clusters 20 --normalize none --force"


def result(line):
    return stream(f"{line} {OPTIONS}")


def from_csv(points):
    np.savetxt("in.csv", points, fmt="%.17g", delimiter=",")
    return result("in.csv").micro.tolist()


def records(label_type):
    fields = [("z", ">f4"), ("kind", label_type), ("x", "<i2"), ("y", "<f8")]
    table = np.zeros(len(POINTS), np.dtype(fields, align=True))
    table["z"], table["x"], table["y"] = POINTS.T
    table["kind"] = np.char.encode(LABELS) if label_type == "S12" else LABELS
    return table


@pytest.mark.parametrize(
    "dtype", ["<f8", ">f8", "<f4", ">f4", "<f2", "i1", "u1", ">i2", "<u4", ">i8"]
)
def test_every_type_of_number(dtype):
    scale = {"f": -1 / 7, "i": -1, "u": 2}[np.dtype(dtype).kind]
    points = (POINTS * scale).astype(dtype)
    np.save("c.npy", points)
    np.save("fortran.npy", np.asfortranarray(points))
    with h5py.File("in.h5", "w") as file:
        file["plain"] = points
        file.create_dataset(
            "deep/packed", data=points, chunks=(70, 2), compression="gzip", shuffle=True
        )
    expected = from_csv(points.astype(float))
    for name in ["c.npy", "fortran.npy", "in.h5:/plain", "in.h5:/deep/packed"]:
        assert result(name).micro.tolist() == expected, name


def test_npy_in_gzip_in_parts_and_in_each_version():
    for version in (1, 2, 3):
        saved = io.BytesIO()
        np.lib.format.write_array(saved, POINTS[200 * (version - 1) : 200 * version], (version, 0))
        Path(f"{version}.npy.gz").write_bytes(gzip.compress(saved.getvalue()))
    assert result("1.npy.gz 2.npy.gz 3.npy.gz").micro.tolist() == from_csv(POINTS)


def test_one_column_and_booleans():
    column = POINTS[:, 0] > 60
    np.save("in.npy", column)
    with h5py.File("in.h5", "w") as file:
        file["only"] = column
    assert result("in.npy").micro.tolist() == from_csv(column)
    assert result("in.h5").micro.tolist() == from_csv(column)


def test_named_columns_and_text_labels():
    np.save("unicode.npy", records("<U12"))
    np.save("bytes.npy", records("S12"))
    with h5py.File("in.h5", "w") as file:
        file["fixed"] = records("S12")
        file["varying"] = records(h5py.string_dtype())
        group = file.create_group("columns", track_order=True)
        for name in ["z", "kind", "x", "y"]:
            group[name] = file["varying"].fields(name)[:].astype(file["varying"].dtype[name])
        group["version"] = 3
    rows = [
        f'{z},"{label.replace(chr(34), 2 * chr(34))}",{x},{y}'
        for (z, x, y), label in zip(POINTS, LABELS, strict=True)
    ]
    Path("in.csv").write_text("\n".join(["z,kind,x,y", *rows]), encoding="utf-8")
    expected = result("in.csv --label kind").repeatable_part()
    for name in ["unicode.npy", "bytes.npy", "in.h5:/fixed", "in.h5:/varying", "in.h5:/columns"]:
        assert result(f"{name} --label kind").repeatable_part() == expected, name


def test_a_matrix_beside_its_labels():
    with h5py.File("in.h5", "w") as file:
        file["X"] = POINTS
        file["y"] = np.arange(600) % 2
    found = result("in.h5 --label y")
    assert found.micro.dtype.names[7:] == ("X_1", "X_2", "X_3")
    assert found.micro.tolist() == from_csv(POINTS)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("in.h5", "is not one table"),
        ("in.h5:/split", "test (600 x 3), train (600 x 3)"),
        ("in.h5:/absent", "is not in the file"),
        ("in.h5:/cube", "3 dimensions"),
        ("in.h5:/claimed", "not all of them were written"),
        ("in.h5:/grown", "not all of them were written"),
        ("in.h5:/words --columns 1", "holds no real numbers"),
    ],
)
def test_hdf5_that_is_no_table(name, cause):
    with h5py.File("in.h5", "w") as file:
        file["split/train"] = file["split/test"] = POINTS
        file["cube"] = np.ones((2, 2, 2))
        file["words"] = [b"a", b"b"]
        file.create_dataset("claimed", (10**12, 3), "f8")
        file.create_dataset("grown", data=POINTS, maxshape=(None, 3)).resize(10**12, axis=0)
    assert cause in refused(f"stream {name} -o out", status=1)


def test_numpy_and_h5py_read_what_is_generated():
    for name in ["out.csv", "out.npy", "out.h5"]:
        run(f"generate gaussians --points 500 --dims 12 -o {name}")
    text = np.genfromtxt("out.csv", delimiter=",", names=True)
    array = np.load("out.npy")
    with h5py.File("out.h5") as file:
        assert text.dtype.names == array.dtype.names == tuple(file["/"])
        for name in file:
            assert np.array_equal(text[name], array[name])
            assert np.array_equal(text[name], file[name])
