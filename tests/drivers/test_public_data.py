import numpy as np
import pytest
from program import DATA, stream

pytestmark = [
    pytest.mark.public_data,
    pytest.mark.skipif(not DATA.is_dir(), reason="no public data: set SHOAL_DATA"),
]

KDD = DATA / "kdd99/kddcup.data_10_percent.gz"
KDD_COLUMNS = "--columns 1,5,6,8-11,13-20,23-41"


@pytest.fixture(scope="module")
def kdd_rows():
    columns = [0, 4, 5, *range(7, 11), *range(12, 20), *range(22, 41)]
    return np.loadtxt(KDD, delimiter=",", usecols=columns)


def widths_of(rows):
    return np.where(np.ptp(rows, axis=0) > 0, np.ptp(rows, axis=0), 1)


def ssq(rows, centroids):
    rows, centroids = rows / widths_of(rows), centroids / widths_of(rows)
    nearest = np.concatenate(
        [
            ((centroids**2).sum(axis=1) - 2 * part @ centroids.T).argmin(axis=1)
            for part in np.array_split(rows, 50)
        ]
    )
    return ((rows - centroids[nearest]) ** 2).sum()


@pytest.mark.parametrize("buffer", [1000, 65536])
def test_kdd99(kdd_rows, buffer):
    options = f"{KDD_COLUMNS} --label 42 --normalize minmax --micro-clusters 100 --buffer {buffer}"
    result = stream(options, KDD)
    assert result.micro["weight"].sum() == 494_021
    assert len(result.micro) <= 100
    assert ssq(kdd_rows, result.centroids) <= 7500
    assert result.summary["purity"] >= 0.98


def test_halves_of_kdd99_that_are_joined_by_weight_fit_nearly_as_well_as_one_run(kdd_rows):
    rows = kdd_rows / widths_of(kdd_rows)
    options = "--normalize none --micro-clusters 100"
    for name, half in zip("ab", np.array_split(rows, 2), strict=True):
        np.save(f"{name}.npy", half)
        stream(f"{name}.npy --columns 1-34 {options}", out=name)
    joined = stream(f"a/micro_clusters.csv b/micro_clusters.csv --weight weight {options}")
    single = stream(f"a.npy b.npy --columns 1-34 {options}", out="single")
    assert ssq(rows, joined.centroids) <= 1.15 * ssq(rows, single.centroids)


def test_kdd99_is_scaled_without_being_asked():
    result = stream(f"{KDD_COLUMNS} --label 42", KDD)
    assert "column_5 spreads" in result.messages
    assert result.summary["purity"] >= 0.99


def test_earthquakes_are_clustered_on_the_globe():
    result = stream("--columns latitude,longitude", DATA / "earthquakes/world.csv.gz")
    assert result.summary["points"] == 187_375
    assert result.summary["options"]["metric"] == "haversine"
    assert (np.abs(result.centroids) <= [90, 180]).all()
