"""Writes the tables of commands.py that `shoal generate` cannot.

usage: python3 perf/command_tables.py KIND ROWS DIMS FILE
"""

import sys
from pathlib import Path

import numpy as np


def make_rows(kind: str, rows: int, dims: int) -> np.ndarray:
    random = np.random.default_rng(1)
    if kind == "uniform":
        return random.random((rows, dims))
    points = random.random((20, dims))[random.integers(20, size=rows)]
    points += random.normal(0, 0.02, points.shape)
    if kind == "places":
        return points.clip(0, 1) * [180, 360] - [90, 180]
    if kind == "timed":
        return np.column_stack([points, np.arange(rows) / 10])
    if kind == "repeated":
        # As in KDD'99, four rows in five are copies of a few.
        copies = random.random(rows) < 0.8
        points[copies] = points[random.integers(10, size=copies.sum())]
    return points


def write(points: np.ndarray, file: Path) -> None:
    if file.suffix == ".npy":
        np.save(file, points)
    elif file.suffix == ".h5":
        import h5py

        with h5py.File(file, "w") as tables:
            tables.create_dataset("x", data=points.astype("f4"), compression=1, shuffle=True)
    else:
        names = "".join(f"@attribute x{k} numeric\n" for k in range(points.shape[1]))
        np.savetxt(file, points, "%.6f", ",", header=f"@relation table\n{names}@data", comments="")


if __name__ == "__main__":
    if len(sys.argv) != 5:
        sys.exit(__doc__)
    write(make_rows(sys.argv[1], int(sys.argv[2]), int(sys.argv[3])), Path(sys.argv[4]))
