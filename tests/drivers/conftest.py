import os

import pytest

pytest.register_assert_rewrite("program", "regions")


def pytest_runtest_setup(item):
    if item.get_closest_marker("ranks") and "MPIEXEC" not in os.environ:
        pytest.skip("MPIEXEC names no launcher")


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def two_blobs():
    """Writes in.csv, and returns its rows."""
    from program import blobs, write_table

    rows = blobs([[0, 0], [1, 1]], 2000)
    write_table("in.csv", rows)
    return rows
