"""Every kind of input gives the labels that the plain array does."""

import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import shoal
from numpy.testing import assert_array_equal
from sklearn.metrics import pairwise_distances

NAMES = ["a", "b", "c"]


def labels_of(rows, **parameters):
    return shoal.StreamClusterer(n_clusters=7, **parameters).fit_predict(rows)


def arrow(rows):
    return pa.table(dict(zip(NAMES, rows.T, strict=True)))


class OnlyStream:
    """It has nothing but Arrow's C stream."""

    def __init__(self, table):
        self.__arrow_c_stream__ = table.to_reader(777).__arrow_c_stream__


class OnlyDLPack:
    def __init__(self, rows):
        self.__dlpack__, self.__dlpack_device__ = rows.__dlpack__, rows.__dlpack_device__
        self.dtype = rows.dtype


@pytest.mark.parametrize(
    "convert",
    [
        np.asfortranarray,
        np.ndarray.tolist,
        OnlyDLPack,
        arrow,
        lambda rows: np.repeat(rows, 2, axis=1)[:, ::2],
        lambda rows: rows[::-1, ::-1].copy()[::-1, ::-1],
        lambda rows: rows.astype(">f8"),
        lambda rows: rows.astype(np.int16),
        lambda rows: pd.DataFrame(rows),
        lambda rows: pd.DataFrame(rows, columns=NAMES).astype({"a": "Int64", "b": "Float64"}),
        lambda rows: pl.DataFrame(rows, schema=NAMES).cast({"a": pl.Int32}),
    ],
)
def test_layouts_types_and_frames(blobs, convert):
    rows = np.round(blobs[:5000] * 100)
    assert_array_equal(labels_of(convert(rows)), labels_of(rows))


@pytest.mark.parametrize("convert", [np.asarray, np.asfortranarray, OnlyDLPack, pd.DataFrame])
def test_floats_are_not_copied(blobs, convert):
    rows = convert(np.tile(blobs, (10, 1)).astype(np.float32))
    model = shoal.StreamClusterer().partial_fit(rows)
    tracemalloc.start()
    model.partial_fit(rows).predict(rows)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < blobs.nbytes


def test_rows_one_at_a_time_give_the_same_model(blobs):
    model = shoal.StreamClusterer(n_clusters=7)
    for row in blobs[:12_000]:
        model.partial_fit(row[None])
    assert_array_equal(
        model.partial_fit(blobs[:0]).predict(blobs[:12_000]), labels_of(blobs[:12_000])
    )


@pytest.mark.parametrize(
    "batches",
    [
        lambda rows: OnlyStream(arrow(rows)),
        lambda rows: iter(np.array_split(rows, 7)),
        lambda rows: pl.LazyFrame(rows, schema=NAMES),
        lambda rows: iter(arrow(rows).to_batches(4000)),
        lambda rows: pq.write_table(arrow(rows), "in.parquet", row_group_size=7000) or "in.parquet",
    ],
)
def test_batches(blobs, batches):
    model = shoal.StreamClusterer(n_clusters=7).fit(batches(blobs))
    assert_array_equal(model.predict(batches(blobs)), labels_of(blobs))


def test_a_parquet_file_has_a_first_pass_and_named_times(table):
    table.to_parquet("in.parquet")
    model = shoal.StreamClusterer(normalize="zscore")
    tags = {"times": "when", "sample_weight": "count"}
    assert_array_equal(
        model.fit("in.parquet", **tags).cluster_centers_, model.fit(table, **tags).cluster_centers_
    )


def test_the_index_of_pandas_is_no_coordinate(blobs):
    frame = pd.DataFrame(blobs, columns=NAMES).sample(frac=1, random_state=0)
    frame.to_parquet("in.parquet")
    for each in ("in.parquet", pa.table(frame.rename_axis("n")), pl.read_parquet("in.parquet")):
        assert list(shoal.StreamClusterer().fit(each).feature_names_in_) == NAMES


def test_weights_cannot_be_forgotten(table, blobs):
    model = shoal.StreamClusterer(columns="1-3").fit(table, sample_weight="count")
    for rows in (table.drop(columns="count"), blobs):
        with pytest.raises(ValueError, match="has weights, as 'count'"):
            model.partial_fit(rows)


def test_a_gap_in_a_first_single_row_drops_no_column():
    first = pd.DataFrame({"a": [0.5], "b": [np.nan]})
    assert shoal.StreamClusterer().partial_fit(first).n_features_in_ == 2


def test_a_column_of_vectors(blobs):
    frame = pl.DataFrame({"text": "words", "embedding": blobs}).with_row_index()
    for each in (frame, frame.to_pandas(), frame.to_arrow()):
        assert_array_equal(labels_of(each, columns="embedding"), labels_of(blobs))


def test_columns_keep_their_names_and_are_found_by_them(table):
    with pytest.warns(shoal.ShoalWarning, match='left out as not numeric: 4 "when"') as caught:
        model = shoal.StreamClusterer().fit(table, sample_weight="count")
    assert caught[0].filename == __file__
    assert list(model.feature_names_in_) == ["width", "mass", "höhe"]
    assert "höhe" in model.report()
    assert_array_equal(model.predict(pl.from_pandas(table[table.columns[::-1]])), model.labels_)
    with pytest.raises(ValueError, match='has no column "mass"'):
        model.predict(table.drop(columns="mass"))


def test_an_id_is_refused_with_advice_that_works(blobs):
    frame = pd.DataFrame(blobs, columns=NAMES).assign(user_id=7 * np.arange(len(blobs)))
    with pytest.raises(
        ValueError, match=r'looks like an id; choose the columns with columns="a,b,c"'
    ):
        labels_of(frame)
    assert_array_equal(labels_of(frame, columns="a,b,c"), labels_of(blobs))


def test_places_are_known_by_their_names():
    random = np.random.default_rng(0)
    longitude = (random.normal(180, 2, 2000) + 180) % 360 - 180
    places = pd.DataFrame({"latitude": random.normal(0, 2, 2000), "longitude": longitude})
    assert shoal.StreamClusterer().fit(places).n_clusters_ == 1


@pytest.mark.parametrize(
    "convert",
    [
        lambda when: when.dt.tz_convert("Asia/Tokyo"),
        lambda when: when.dt.tz_localize(None).to_numpy(),
        lambda when: when.astype(str),
        lambda when: list(when),
        lambda when: pd.DatetimeIndex(when),
        pl.from_pandas,
    ],
)
def test_dates(blobs, table, convert):
    model = shoal.StreamClusterer().fit(blobs[:600], times=convert(table["when"][:600]))
    assert "from 2024-03-09T00:00:00Z to 2024-03-09T09:59:00Z" in model.summary()


@pytest.mark.parametrize(
    "convert",
    [
        np.asarray,
        lambda rows: np.ma.array(np.nan_to_num(rows), mask=np.isnan(rows)),
        lambda rows: pl.DataFrame(rows).fill_nan(None),
    ],
)
def test_a_row_with_a_missing_value_is_reported_and_has_no_cluster(blobs, convert):
    blobs[5, 1] = np.nan
    with pytest.warns(shoal.ShoalWarning, match="skip"):
        labels = labels_of(convert(blobs))
    assert list(np.flatnonzero(labels < 0)) == [5]


def test_distances_in_place_of_coordinates(blobs):
    finder = shoal.RegionFinder(metric="precomputed", n_regions=3).fit(
        pairwise_distances(blobs[:90])
    )
    assert_array_equal(finder.labels_, np.tile(finder.labels_[:3], 30))
    assert len(set(finder.labels_)) == 3


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"micro_clusters": "many"}, "micro_clusters: 'many' is not a whole number"),
        ({"micro_clusters": 0}, "number of micro-clusters must be"),
        ({"normalize": "max"}, "normalize: .*minmax"),
        ({"half_life": "3d"}, "half_life takes a unit only where times holds dates"),
        ({"n_jobs": 0}, "n_jobs must be"),
        ({"columns": ["a"]}, "needs a data frame"),
    ],
)
def test_a_wrong_parameter_is_named_and_leaves_the_earlier_fit(blobs, parameters, message):
    model = shoal.StreamClusterer().fit(blobs[:900])
    with pytest.raises(ValueError, match=message):
        model.set_params(**parameters).fit(blobs)
    assert len(model.labels_) == 900
