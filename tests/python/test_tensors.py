"""Tensors of PyTorch, CuPy and JAX, on a GPU where there is one. A missing library is skipped."""

import numpy as np
import pytest
import shoal
from numpy.testing import assert_array_equal


def to_torch(rows):
    torch = pytest.importorskip("torch")
    return torch.tensor(rows, device="cuda" if torch.cuda.is_available() else "cpu")


def to_cupy(rows):
    return pytest.importorskip("cupy").asarray(rows)


def to_jax(rows):
    return pytest.importorskip("jax.numpy").asarray(rows)


def to_numpy(tensor):
    return np.array(tensor.tolist())


@pytest.mark.parametrize("convert", [to_torch, to_cupy, to_jax])
@pytest.mark.parametrize("kind", [np.float32, np.float16, np.int32])
def test_answers_come_back_where_the_rows_are(blobs, convert, kind):
    rows = np.round(blobs * 100).astype(kind)
    weights = 1 + np.arange(len(rows)) % 2
    tensor = convert(rows)
    model = shoal.StreamClusterer().fit(tensor, sample_weight=convert(weights))
    for answer in (model.labels_, model.score_samples(tensor), model.outliers(tensor)):
        assert (type(answer), answer.device) == (type(tensor), tensor.device)
    assert_array_equal(to_numpy(model.labels_), model.fit_predict(rows, sample_weight=weights))


@pytest.mark.parametrize("convert", [to_torch, to_cupy, to_jax])
def test_views_of_a_tensor(blobs, convert):
    rows = blobs.astype(np.float32)
    model = shoal.StreamClusterer(n_clusters=7).fit(rows)
    assert_array_equal(to_numpy(model.predict(convert(rows.T.copy()).T)), model.labels_)
    assert_array_equal(to_numpy(model.predict(convert(rows)[5::3])), model.labels_[5::3])


@pytest.mark.parametrize("convert", [to_torch, to_cupy, to_jax])
def test_regions(county_map, convert):
    places, depth = (county_map[names].to_numpy(np.float32) for names in (["x", "y"], "depth"))
    finder = shoal.RegionFinder("hotspot")
    labels = finder.fit_predict(convert(places), convert(depth))
    assert_array_equal(to_numpy(labels), finder.fit_predict(places, depth))


def test_a_tensor_with_a_gradient_in_bfloat16(blobs):
    torch = pytest.importorskip("torch")
    tensor = to_torch(blobs).to(torch.bfloat16).requires_grad_()
    assert shoal.StreamClusterer().fit(tensor).n_clusters_ == 3


def test_rows_that_another_stream_is_still_writing(blobs):
    torch = pytest.importorskip("torch")
    if not torch.cuda.is_available():
        pytest.skip("needs a GPU")
    model = shoal.StreamClusterer().fit(blobs)
    source = to_torch(blobs)
    rows = torch.zeros_like(source)
    model.predict(rows)
    with torch.cuda.stream(torch.cuda.Stream()):
        torch.cuda._sleep(500_000_000)
        rows.copy_(source)
        labels = model.predict(rows)
        assert_array_equal(to_numpy(labels), model.labels_)
