"""The estimators among scikit-learn's own."""

import pickle

import numpy as np
import pytest
import shoal
from sklearn.base import clone
from sklearn.decomposition import PCA
from sklearn.metrics import adjusted_rand_score
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

pytestmark = pytest.mark.filterwarnings("ignore::shoal.ShoalWarning")

CANNOT_APPLY = {
    "check_sample_weight_equivalence_on_dense_data": (
        "It shuffles the weighted rows, and then compares the numbers of the clusters, which "
        "follow from the order of the rows. KMeans is excused from it too. Besides, among its 15 "
        "rows of noise a pile of copies counts as a cluster, and one heavy row does not."
    ),
}


@pytest.mark.parametrize(
    "estimator", [shoal.StreamClusterer(), shoal.RegionFinder(restarts=1)], ids=repr
)
def test_check_estimator(estimator):
    results = check_estimator(
        estimator, expected_failed_checks=CANNOT_APPLY, on_fail=None, on_skip=None
    )
    assert len(results) > 40
    assert {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"} == {}


def test_a_pipeline_fits_predicts_scores_and_pickles(blobs):
    pipeline = make_pipeline(StandardScaler(), PCA(2), shoal.StreamClusterer())
    labels = pipeline.fit_predict(blobs, streamclusterer__sample_weight=np.full(len(blobs), 2))
    assert adjusted_rand_score(np.arange(len(blobs)) % 3, labels) > 0.999
    assert pipeline[-1].cluster_weights_.sum() == 2 * len(blobs)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(pipeline)).predict(blobs), labels)
    ordinary, far = pipeline.score_samples([[0, 0, 0], [40, -40, 0]])
    assert far < -5 < ordinary


def test_a_pipeline_gives_y_to_a_fitness(county_map):
    pipeline = make_pipeline(StandardScaler(), shoal.RegionFinder("hotspot"))
    labels = pipeline.fit_predict(county_map[["x", "y"]], county_map["depth"])
    assert np.mean((labels == 0) == (county_map["depth"] > 1)) > 0.95


def test_a_grid_search_in_other_processes_finds_the_count(blobs):
    search = GridSearchCV(
        shoal.StreamClusterer(),
        {"n_clusters": [2, 3, 6]},
        scoring="adjusted_rand_score",
        cv=2,
        n_jobs=2,
    )
    assert search.fit(blobs[:3000], np.arange(3000) % 3).best_params_ == {"n_clusters": 3}


def test_a_parameter_that_is_set_later_is_heeded_or_refused(blobs):
    model = shoal.StreamClusterer().fit(blobs)
    assert model.set_params(n_jobs=1, half_life=1e9).n_clusters_ == len(set(model.labels_))
    with pytest.raises(ValueError, match="cannot change half_life to None"):
        model.set_params(half_life=None).partial_fit(blobs)
    model.set_params(half_life=1e9)
    assert model.set_params(n_clusters=2).n_clusters_ == 2
    with pytest.raises(ValueError, match="cannot change micro_clusters: the stream has 1000"):
        model.set_params(micro_clusters=50).partial_fit(blobs)
    assert len(clone(model).fit(blobs).micro_clusters_["weight"]) <= 50
