"""These tests use the installed package, and the program that SHOAL names."""

import os
import subprocess

import numpy as np
import pandas as pd
import pytest


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def program():
    """Runs a command line, and returns the file labels.csv if it was written."""

    def run(line, *words):
        subprocess.run([os.environ["SHOAL"], *line.split(), *words, "--quiet"], check=True)
        if "labels.csv" in line:
            return pd.read_csv("labels.csv")
        return None

    return run


@pytest.fixture
def blobs():
    """Three clusters, which take turns."""
    centres = np.array([[0, 0, 0], [9, 0, 4], [0, 9, 8]])
    return centres[np.arange(30_000) % 3] + np.random.default_rng(0).normal(size=(30_000, 3))


@pytest.fixture
def table(blobs):
    """The same in different units, with columns that are no coordinates."""
    frame = pd.DataFrame(blobs * [1, 1000, 1], columns=["width", "mass", "höhe"])
    return frame.assign(
        when=pd.date_range("2024-03-09", periods=len(frame), freq="min", tz="UTC"),
        count=1 + np.arange(len(frame)) % 4,
    )


@pytest.fixture
def county_map():
    """Places with a spot where `depth` is high and varied, cases are many, and `kind` is rock."""
    random = np.random.default_rng(1)
    x, y, noise = random.uniform(size=(3, 500))
    spot = np.hypot(x - 0.3, y - 0.6) < 0.2
    return pd.DataFrame(
        {
            "x": x,
            "y": y,
            "depth": np.where(spot, 2 + 8 * noise, noise),
            "cases": random.poisson(np.where(spot, 9, 3)),
            "people": random.integers(900, 1100, 500),
            "kind": np.where(spot | (noise < 0.2), "rock", "sand"),
        }
    )
