"""CLEVER as a scikit-learn estimator."""

import json
from collections.abc import Sequence
from typing import Any, Self

import narwhals as nw
import numpy as np
from sklearn.utils.validation import check_is_fitted

from . import _core
from ._arrays import Array, beside, exported, on_host, rows_of
from ._estimator import Estimator, Folder, column_of, is_name
from ._tables import Columns, Frame, batches_of, is_batched, numbers_of


class RegionFinder(Estimator):
    """Finds hot spots, or the regions that maximize a fitness, and says which beat chance.

    `X` may be of any kind that `StreamClusterer` takes, but all its rows are held in memory. A
    parameter that is None has the program's default.

    Parameters
    ----------
    fitness : "hotspot", "variance", "purity", "colocation", "correlation", "regression",
        "compactness" or "medoids"; or a reward such as "max(0, mean(a * b) - 1) * size^1.2", whose
        names are columns of `X` or of `values`. By default it follows from what `fit` is given.
    columns : The coordinates in a frame. By default they are its other numeric columns.
    metric : "euclidean", "manhattan", "cosine", "haversine" for latitude and longitude, or
        "precomputed" if `X` is a square matrix of distances.
    normalize : "auto", which scales if the units differ, "none", "robust", "minmax" or "zscore".
    direction : Whether hot spots are "high", "low" or "both".
    class_name : The label whose share a hot spot has more of.
    threshold, nu, beta : A region's reward is (interest - threshold)^nu * size^beta.
    min_size : Smaller regions earn nothing.
    permutations : The shuffles behind the p-values, or 0 for none.
    n_regions : Holds the number of regions fixed.
    initial_regions, samples, resample, neighbourhood, max_iterations, insert, delete, replace,
    local, restarts, evolve, race : The options of the search, as in the program.
    time_limit : Ends the search after this many seconds, with its best solution.
    warm_start : Whether `fit` carries on the earlier search of the same rows.
    skip_bad_rows : Skips places off the globe, and allows over 5% of rows with a missing value.
    random_state : The seed, a whole number. The default is fixed, so results repeat.
    n_jobs : The number of threads. By default, one for each core.
    """

    _model: _core.RegionModel

    def __init__(
        self,
        fitness: str | None = None,
        *,
        columns: Columns | None = None,
        metric: str | None = None,
        normalize: str | None = None,
        direction: str | None = None,
        class_name: object = None,
        threshold: float | None = None,
        nu: float | None = None,
        beta: float | None = None,
        min_size: int | None = None,
        permutations: int | None = None,
        n_regions: int | None = None,
        initial_regions: int | None = None,
        samples: int | None = None,
        resample: int | None = None,
        neighbourhood: int | None = None,
        max_iterations: int | None = None,
        insert: float | None = None,
        delete: float | None = None,
        replace: float | None = None,
        local: float | None = None,
        restarts: int | None = None,
        evolve: bool = False,
        race: bool = False,
        time_limit: float | None = None,
        warm_start: bool = False,
        skip_bad_rows: bool = False,
        random_state: int | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.fitness = fitness
        self.columns = columns
        self.metric = metric
        self.normalize = normalize
        self.direction = direction
        self.class_name = class_name
        self.threshold = threshold
        self.nu = nu
        self.beta = beta
        self.min_size = min_size
        self.permutations = permutations
        self.n_regions = n_regions
        self.initial_regions = initial_regions
        self.samples = samples
        self.resample = resample
        self.neighbourhood = neighbourhood
        self.max_iterations = max_iterations
        self.insert = insert
        self.delete = delete
        self.replace = replace
        self.local = local
        self.restarts = restarts
        self.evolve = evolve
        self.race = race
        self.time_limit = time_limit
        self.warm_start = warm_start
        self.skip_bad_rows = skip_bad_rows
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(
        self,
        X: Any,
        y: Any = None,
        sample_weight: Any = None,
        *,
        values: Any = None,
        label: Any = None,
        cases: Any = None,
        population: Any = None,
    ) -> Self:
        """Searches for the regions. If it fails or is interrupted, the earlier fit stands.

        The fitness looks at `values`, or at each row's `label`. Hot spots may instead be of
        `cases` in a `population`. Each has an entry for every row, or names columns of `X`.
        In a pipeline, `y` stands for the values or the label of a `fitness` that needs them.
        """
        given, X = X, _in_memory(X)
        frame = Frame.of(X)
        parameters = self._parameters()
        if y is not None and (self.fitness == "purity" or self.class_name is not None):
            label = y if label is None else label
        elif self.fitness not in (None, "compactness", "medoids") and cases is None:
            values = y if values is None else values
        if (cases is None) != (population is None) or not (cases is None or values is None):
            raise ValueError("cases and population go together, and take the place of values")
        if "reward" in parameters and frame is not None:
            named, classes = _core.columns_of_reward(parameters["reward"])
            values = named if values is None and named else values
            label = classes if label is None and classes else label

        parts = [cases, population] if cases is not None else _parts_of(values)
        matrix, value_names = _side_by_side(parts, frame)
        if self.metric == "precomputed":
            rows, names = rows_of(X), list[str]()
        else:
            rows, names = self._first_rows(X, frame, [*parts, label, sample_weight])
        weights = None if sample_weight is None else numbers_of(column_of(sample_weight, frame))
        objects = _core.Objects(
            exported(rows),
            names,
            self.metric == "precomputed",
            matrix,
            value_names,
            cases is not None,
            *_numbered(column_of(label, frame)),
            weights,
        )
        earlier = self.__dict__.get("_model") if self.warm_start else None
        self._model = _core.RegionModel(objects, parameters, earlier, self._threads())
        self._take_columns()
        self.labels_ = beside(self._model.labels(), given)
        return self

    def fit_predict(self, X: Any, y: Any = None, **others: Any) -> Any:
        """Does as `fit` does, and returns each row's region."""
        return self.fit(X, y, **others).labels_

    def predict(self, X: Any) -> Any:
        """Returns each row's region, or -1 for a row with a missing value. Region 0 is the best."""
        return self._for_rows(X, lambda rows: self._model.assign(rows, self.skip_bad_rows))

    def save(self, folder: Folder, *, force: bool = False) -> None:
        """Writes the program's result folder. It replaces an earlier result only with `force`."""
        check_is_fitted(self)
        self._model.save(folder, force)

    @property
    def regions_(self) -> dict[str, Array]:
        """The columns of regions.csv, such as `size`, `reward` and `p_value`.

        In place of `representative_row`, which counts from 1, `representative_index` counts from 0.
        """
        check_is_fitted(self)
        table = {name: np.array(cells) for name, cells in self._model.table().items()}
        table["representative_index"] = table.pop("representative_row") - 1
        return table

    @property
    def fitness_(self) -> float:
        """The sum of the regions' rewards."""
        check_is_fitted(self)
        return self._model.fitness()

    def geojson(self) -> dict[str, Any]:
        """Returns regions.geojson, as `geopandas.GeoDataFrame.from_features` takes it."""
        text = self._files().get("regions.geojson")
        if not text:
            raise ValueError("only regions in two columns have polygons")
        return dict(json.loads(text))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self.metric == "precomputed"
        return tags

    def _parameters(self) -> dict[str, Any]:
        parameters: dict[str, Any] = self.get_params()
        if isinstance(self.fitness, str) and not self.fitness.isidentifier():
            parameters["reward"] = parameters.pop("fitness")
        if self.metric == "precomputed":
            del parameters["metric"]
        if self.class_name is not None:
            parameters["class_name"] = _class_name(self.class_name)
        return parameters

    def _open(self, folder: Folder) -> None:
        self._model = _core.RegionModel(folder, self._threads())

    def _take_parameters(self, parameters: dict[str, Any]) -> None:
        parameters["fitness"] = parameters.pop("reward") or parameters["fitness"]
        parameters["class_name"] = parameters["class_name"] or None
        parameters.setdefault("metric", "precomputed")
        super()._take_parameters(parameters)


def _in_memory(X: Any) -> Any:
    if not is_batched(X):
        return X
    batches = list(batches_of(X))
    if not batches:
        raise ValueError("there are no rows to search")
    if Frame.of(batches[0]) is None:
        return np.concatenate([on_host(batch) for batch in batches])
    return nw.concat([nw.from_native(batch) for batch in batches]).to_native()


def _parts_of(values: Any) -> list[Any]:
    if isinstance(values, Sequence) and not is_name(values) and all(map(is_name, values)):
        return list(values)
    return [] if values is None else [values]


def _side_by_side(parts: list[Any], frame: Frame | None) -> tuple[Array | None, list[str]]:
    """Returns a matrix of the columns that the parts name or hold, and their names."""
    matrices, names = [], []
    for part in parts:
        source = frame if is_name(part) else Frame.of(part)
        if source is not None:
            positions = source.find(part if is_name(part) else source.names)
            matrices.append(source.rows(positions))
            names += [source.names[k] for k in positions]
            continue
        values = on_host(column_of(part, frame))
        matrices.append(rows_of(values[:, None] if values.ndim == 1 else values))
        name = getattr(part, "name", None)
        names += [name] if isinstance(name, str) else [""] * matrices[-1].shape[1]
    return rows_of(np.hstack(matrices)) if parts else None, names


def _class_name(label: object) -> str:
    """A missing label has no name, and 1.0 is 1, since a gap turns whole numbers into floats."""
    if isinstance(label, float | np.floating):
        return "" if np.isnan(label) else str(label).removesuffix(".0")
    return "" if label is None else str(label)


def _numbered(label: Any) -> tuple[Array | None, list[str]]:
    """Numbers the classes in order of appearance, as the program does."""
    if label is None:
        return None, []
    series = nw.from_native(label, series_only=True, pass_through=True)
    if isinstance(series, nw.Series):
        gaps = series.is_null().to_list()
        labels = [None if gap else each for each, gap in zip(series.to_list(), gaps, strict=True)]
    else:
        labels = on_host(label).ravel().tolist()
    numbers = {"": -1}
    codes = [numbers.setdefault(_class_name(each), len(numbers) - 1) for each in labels]
    return np.array(codes, dtype=np.int32), list(numbers)[1:]
