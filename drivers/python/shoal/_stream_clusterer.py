"""PaStream as a scikit-learn estimator."""

import datetime
import operator
import os
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np
from sklearn.base import clone
from sklearn.utils.validation import check_is_fitted

from . import _core
from ._arrays import Array, beside, exported, is_ready
from ._estimator import Estimator, Folder, column_of, is_name
from ._tables import Columns, Frame, batches_of, is_batched, numbers_of, times_of

Duration: TypeAlias = float | str | datetime.timedelta | np.timedelta64


class Watched(NamedTuple):
    """What `StreamClusterer.watch` says of each row."""

    cluster: Any
    score: Any
    """About 1 is ordinary, and higher is stranger, as in the program."""
    outlier: Any


class StreamClusterer(Estimator):
    """Finds clusters of any shape in one pass over any number of rows, in bounded memory.

    `X` may be an array or tensor of NumPy, PyTorch, CuPy or JAX, or a data frame of pandas, Polars
    or Arrow. It may also come in batches: from an Arrow stream, an iterator of the above, or the
    path of a Parquet file. `times` and `sample_weight` have a value for each row, or name a column.

    A parameter that is None has the program's default. A duration is a number in the units of the
    times, or of rows if there are none. With dates it may be a timedelta, or a text such as "90m".

    Parameters
    ----------
    n_clusters : The number of clusters. By default, the valleys of density decide it.
    resolution : Above 1 for more and finer clusters, and below 1 for fewer.
    columns : The columns of a frame to cluster. By default they are the numeric ones.
    metric : "euclidean", "cosine", or "haversine" for latitude and longitude.
    normalize : "auto", which scales if the units differ, "none", "robust", "minmax" or "zscore".
    micro_clusters : The most micro-clusters that sum up the rows.
    buffer : The rows in one step. A GPU is fastest with 65,536 or more.
    half_life : Weights halve in this time, so that the clusters are those of now.
    track_every : Follows the clusters of each such period, for `events_` and `tracks_`.
    expire_after : Drops a micro-cluster that has taken no row for this long.
    max_lateness : How far a time may lie behind the newest so far.
    snapshot_every, alpha, level : How many snapshots there are for `window`.
    expanding_factor, merging_factor : When a micro-cluster absorbs a row, and merges with another.
    paper_rule, min_density, min_distance, cutoff : Choose centres from the decision graph instead.
    alarm_rate : About this share of ordinary rows are outliers in `watch`.
    skip_bad_rows : Skips late rows, and allows over 5% of the rows to have a missing value.
    compute_labels : Whether `fit` makes a second pass over rows in memory, for `labels_`.
    random_state : The seed, a whole number. The default is fixed, so results repeat.
    n_jobs : The number of threads. By default, as many as the work can use.
    """

    _model: _core.ClusterModel

    def __init__(
        self,
        n_clusters: int | None = None,
        *,
        resolution: float | None = None,
        columns: Columns | None = None,
        metric: str | None = None,
        normalize: str | None = None,
        micro_clusters: int | None = None,
        buffer: int | None = None,
        half_life: Duration | None = None,
        track_every: Duration | None = None,
        expire_after: Duration | None = None,
        max_lateness: Duration | None = None,
        snapshot_every: Duration | None = None,
        alpha: int | None = None,
        level: int | None = None,
        expanding_factor: float | None = None,
        merging_factor: float | None = None,
        paper_rule: bool = False,
        min_density: float | None = None,
        min_distance: float | None = None,
        cutoff: float | None = None,
        alarm_rate: float | None = None,
        skip_bad_rows: bool = False,
        compute_labels: bool = True,
        random_state: int | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.resolution = resolution
        self.columns = columns
        self.metric = metric
        self.normalize = normalize
        self.micro_clusters = micro_clusters
        self.buffer = buffer
        self.half_life = half_life
        self.track_every = track_every
        self.expire_after = expire_after
        self.max_lateness = max_lateness
        self.snapshot_every = snapshot_every
        self.alpha = alpha
        self.level = level
        self.expanding_factor = expanding_factor
        self.merging_factor = merging_factor
        self.paper_rule = paper_rule
        self.min_density = min_density
        self.min_distance = min_distance
        self.cutoff = cutoff
        self.alarm_rate = alarm_rate
        self.skip_bad_rows = skip_bad_rows
        self.compute_labels = compute_labels
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: object = None, sample_weight: Any = None, times: Any = None) -> Self:
        """Clusters the rows afresh, and ignores `y`. If it fails, the earlier fit stands."""
        fresh = type(self)(**self.get_params())
        if not is_batched(X) or isinstance(X, str | os.PathLike):
            fresh._measure(X, sample_weight, times)
        fresh.partial_fit(X, sample_weight=sample_weight, times=times)
        if not fresh.__sklearn_is_fitted__():
            raise ValueError("there are no rows to cluster")
        fresh._model.summary()
        if self.compute_labels and not is_batched(X):
            fresh.labels_ = fresh.predict(X)
        for name in ("labels_", "feature_names_in_"):
            self.__dict__.pop(name, None)
        self.__dict__.update(fresh.__dict__)
        return self

    def partial_fit(
        self, X: Any, y: object = None, sample_weight: Any = None, times: Any = None
    ) -> Self:
        """Takes the next rows. The result does not depend on how they are split among calls.

        After an error or Ctrl-C, the first `n_samples_seen_` rows are in the model.
        """
        if is_ready(X) or not is_batched(X):
            self._update(X, sample_weight, times, False)
            return self
        if not all(given is None or is_name(given) for given in (sample_weight, times)):
            raise ValueError("with rows in batches, times and sample_weight must name columns")
        for batch in batches_of(X):
            self._update(batch, sample_weight, times, False)
        return self

    def watch(self, X: Any, sample_weight: Any = None, times: Any = None) -> Watched:
        """Takes rows as `partial_fit` does, and judges each by the model as it was before it."""
        cluster, score, outlier = self._update(X, sample_weight, times, True)
        return Watched(beside(cluster, X), beside(score, X), beside(outlier.view(bool), X))

    def fit_predict(self, X: Any, y: object = None, **tags: Any) -> Any:
        """Does as `fit` does, and returns each row's cluster."""
        if is_batched(X) and not isinstance(X, str | os.PathLike):
            raise ValueError("a stream of batches is read only once; call fit, and then predict")
        self.fit(X, **tags)
        return self.labels_ if hasattr(self, "labels_") else self.predict(X)

    def predict(self, X: Any) -> Any:
        """Returns each row's cluster, or -1 for a row with a missing value.

        A cluster keeps its id from one `partial_fit` to the next, so ids may come to have gaps.
        """
        return self._for_rows(X, lambda rows: self._configured().assign(rows, False, None)[0])

    def score_samples(self, X: Any) -> Any:
        """Returns minus the anomaly score: as is usual in scikit-learn, lower is stranger."""
        return self._for_rows(X, lambda rows: -self._configured().assign(rows, True, None)[1])

    def outliers(self, X: Any, alarm_rate: float | None = None) -> Any:
        """Tells which rows lie in sparse places, or are stranger than all but `alarm_rate`."""
        return self._for_rows(
            X, lambda rows: self._configured().assign(rows, False, alarm_rate)[2].view(bool)
        )

    def window(
        self,
        horizon: Duration | None = None,
        at: Any = None,
        *,
        n_clusters: int | None = None,
        resolution: float | None = None,
    ) -> "StreamClusterer":
        """Returns the clusters of the rows within `horizon` before `at`, which is now by default.

        They are chosen as the stream's are, unless `n_clusters` or `resolution` is given. The
        answer can predict and be saved, but takes no more rows.
        """
        check_is_fitted(self)
        other: StreamClusterer = clone(self)
        if n_clusters is not None or resolution is not None:
            other.set_params(n_clusters=n_clusters, resolution=resolution)
        is_date = isinstance(at, datetime.date | np.datetime64)
        span = {"horizon": _plain(horizon), "at": str(at) if is_date else at}
        other._adopt(self._configured().window(other._parameters() | span))
        other._take_columns()
        return other

    def save(self, folder: Folder, *, force: bool = False) -> None:
        """Writes the program's result folder, with a checkpoint from which the stream can go on.

        It replaces an earlier result only with `force`.
        """
        self._configured().save(folder, force)

    @property
    def n_samples_seen_(self) -> int:
        """The number of rows so far, skipped ones included."""
        return self._configured().rows()

    @property
    def n_clusters_(self) -> int:
        """The number of clusters that were found."""
        return len(self.cluster_ids_)

    @property
    def cluster_ids_(self) -> Array:
        """The ids of the clusters in rising order, which after `fit` are 0, 1 and so on."""
        return self._by_id("ids")

    @property
    def cluster_centers_(self) -> Array:
        """The mean of each cluster of `cluster_ids_`, in the input's units."""
        return self._by_id("centres")

    @property
    def cluster_weights_(self) -> Array:
        """The number of rows in each cluster of `cluster_ids_`, or their weight."""
        return self._by_id("weights")

    @property
    def micro_clusters_(self) -> dict[str, Array]:
        """The `centroid`, `weight` and `cluster` of each micro-cluster."""
        found = self._clusters()
        return {
            "centroid": found["micro_centres"],
            "weight": found["micro_weights"],
            "cluster": found["micro_ids"],
        }

    @property
    def events_(self) -> dict[str, Array]:
        """The columns of events.csv. `other` is -1 where there is none, and dates are in UTC."""
        kinds = {"event": str, "cluster": int, "other": lambda cell: int(cell or -1)}
        return self._table(self._configured().log()[0], kinds)

    @property
    def tracks_(self) -> dict[str, Array]:
        """The columns of tracks.csv. Dates are in UTC."""
        kinds: dict[str, Any] = {"cluster": int, "weight": float}
        for k, name in enumerate(self._configured().columns(), 1):
            kinds[f"centroid_{name}" if name in (*kinds, "time") else name or f"column_{k}"] = float
        return self._table(self._model.log()[1], kinds)

    def _clusters(self) -> dict[str, Array]:
        found = self._configured().clusters()
        for name in ("centres", "micro_centres"):
            found[name] = found[name].reshape(-1, self.n_features_in_)
        return found

    def _by_id(self, name: str) -> Array:
        found = self._clusters()
        return np.asarray(found[name][np.argsort(found["ids"])])

    def _table(self, text: str, kinds: dict[str, Any]) -> dict[str, Array]:
        """Parses lines that start with a time."""
        time = (lambda cell: np.datetime64(cell.rstrip("Z"), "us")) if self._tags[1] else float
        lines = [line.split(",") for line in text.splitlines()]
        return {
            name: np.array([kind(line[k]) for line in lines])
            for k, (name, kind) in enumerate(({"time": time} | kinds).items())
        }

    def _parameters(self) -> dict[str, Any]:
        return {name: _plain(value) for name, value in self.get_params().items()}

    def _adopt(self, model: _core.ClusterModel) -> None:
        self._model = model
        self._tags = model.tags()
        self._in_force = _values_of_parameters(self)

    def _open(self, folder: Folder) -> None:
        is_pickle = "_tags" in self.__dict__
        self._adopt(_core.ClusterModel(folder, self._threads()))
        if is_pickle:  # A folder lacks some parameters, such as the rate of alarms.
            self._model.reconfigure(self._parameters())

    def _take_parameters(self, parameters: dict[str, Any]) -> None:
        super()._take_parameters(parameters)
        self._in_force = _values_of_parameters(self)

    def _configured(self) -> _core.ClusterModel:
        """Returns the model, once it has heeded any parameter that was set since."""
        if "_model" not in self.__dict__:
            check_is_fitted(self)
        values = _values_of_parameters(self)
        if values != self._in_force:
            if self._model.reconfigure(self._parameters()):
                self.__dict__.pop("labels_", None)
            self._in_force = values
        return self._model

    def _take(self, X: Any, weights: Any, times: Any) -> tuple[Any, Array | None, Array | None]:
        """Returns the rows, their times and their weights. The first rows start the model."""
        frame = Frame.of(X)
        is_first = "_model" not in self.__dict__
        time_name, has_dates, weight_name = ("", True, "") if is_first else self._tags
        if frame is not None:
            others = {*frame.names} - {*self.__dict__.get("feature_names_in_", ()), ""}
            times = time_name if times is None and time_name in others else times
            weights = weight_name if weights is None and weight_name in others else weights
        if weights is None and weight_name:
            raise ValueError(f"the stream has weights, as {weight_name!r}; pass sample_weight")
        seconds, dates = (
            (None, None) if times is None else times_of(column_of(times, frame), has_dates)
        )
        numbers = None if weights is None else numbers_of(column_of(weights, frame))
        if not is_first:
            if seconds is not None and time_name and has_dates != (dates is not None):
                raise ValueError("either all times of a stream are dates, or none is")
            return self._later_rows(X, frame), seconds, numbers
        rows, names = self._first_rows(X, frame, [times, weights])
        if rows.shape[0] == 0:
            raise ValueError("there are no rows to cluster")
        tags = _title(times, frame, "times"), dates, _title(weights, frame, "sample_weight")
        self._adopt(_core.ClusterModel(names, *tags, self._parameters(), self._threads()))
        self._take_columns()
        return rows, seconds, numbers

    def _measure(self, X: Any, weights: Any, times: Any) -> None:
        """Makes the first pass that minmax and zscore have over a file."""
        if self.normalize not in ("minmax", "zscore"):
            return
        for batch in batches_of(X) if is_batched(X) else [X]:
            rows, _, numbers = self._take(batch, weights, times)
            self._model.measure(exported(rows), numbers)

    def _update(self, X: Any, weights: Any, times: Any, watches: bool) -> Any:
        is_plain = weights is None and times is None and is_ready(X)
        if not (is_plain and X.shape[1] == self.__dict__.get("n_features_in_")) or self._tags[2]:
            rows, times, weights = self._take(X, weights, times)
            X = exported(rows)
        self.__dict__.pop("labels_", None)
        return self._configured().update(X, times, weights, watches)


_values_of_parameters = operator.attrgetter(
    *(name for name in StreamClusterer._get_param_names() if name != "columns")
)


def _plain(value: Any) -> Any:
    """Returns a parameter as the library takes it."""
    if isinstance(value, np.timedelta64):
        return f"{value / np.timedelta64(1, 's')}s"
    return f"{value.total_seconds()}s" if isinstance(value, datetime.timedelta) else value


def _title(given: Any, frame: Frame | None, default: str) -> str:
    """Returns the name under which a stream remembers its times or its weights."""
    if frame is not None and is_name(given):
        return frame.names[frame.find(given)[0]]
    return "" if given is None else default
