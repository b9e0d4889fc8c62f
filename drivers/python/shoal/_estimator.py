"""What the two estimators share: their input columns, folders, pickles and reports."""

import html
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Callable
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils.validation import check_is_fitted

from . import _core
from ._arrays import Array, beside, exported, rows_of
from ._tables import Columns, Frame, batches_of, is_batched

Folder: TypeAlias = str | PathLike[str]


class Estimator(ClusterMixin, BaseEstimator, ABC):  # type: ignore[misc]
    columns: Columns | None
    skip_bad_rows: bool
    n_jobs: int | None
    _model: _core.ClusterModel | _core.RegionModel

    @abstractmethod
    def save(self, folder: Folder, *, force: bool = False) -> None:
        """Writes the program's result folder. It replaces an earlier result only with `force`."""

    @abstractmethod
    def _open(self, folder: Folder) -> None:
        """Takes the model in that folder, and leaves the parameters as they are."""

    def summary(self) -> str:
        """Returns the few lines with which the program describes a result."""
        return self._configured().summary()

    def report(self) -> str:
        """Returns report.html, which a notebook shows for a fitted estimator."""
        return self._files()["report.html"].decode(errors="replace")

    def __sklearn_is_fitted__(self) -> bool:
        return "_model" in self.__dict__

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = self.skip_bad_rows
        return tags

    def _configured(self) -> _core.ClusterModel | _core.RegionModel:
        check_is_fitted(self)
        return self._model

    def _threads(self) -> int | None:
        return None if self.n_jobs == -1 else self.n_jobs

    def _load(self, folder: Folder) -> None:
        self._open(folder)
        self._take_parameters(self._model.parameters())
        self._take_columns()

    def _take_parameters(self, parameters: dict[str, Any]) -> None:
        self.set_params(**parameters)

    def _take_columns(self) -> None:
        names = self._model.columns()
        self.n_features_in_ = len(names)
        self.__dict__.pop("feature_names_in_", None)
        if names and all(names):
            self.feature_names_in_ = np.array(names, dtype=object)

    def _first_rows(self, X: Any, frame: Frame | None, roles: list[Any]) -> tuple[Any, list[str]]:
        """Returns the coordinates and their names. `roles` may name columns with other uses."""
        if frame is None:
            if self.columns is not None:
                raise ValueError("columns needs a data frame; of an array, pass just those columns")
            rows = rows_of(X)
            return rows, [""] * rows.shape[1]
        if self.columns is not None:
            positions = frame.find(self.columns)
        else:
            positions = frame.choose(
                [k for role in roles if is_name(role) for k in frame.find(role)]
            )
        rows = rows_of(frame.rows(positions))
        if frame.holds_vectors(positions):
            return rows, [""] * rows.shape[1]
        return rows, [frame.names[k] for k in positions]

    def _later_rows(self, X: Any, frame: Frame | None) -> Any:
        """Returns the model's columns. Those of a frame are found by name, where it has names."""
        if frame is not None:
            wanted = self.__dict__.get("feature_names_in_", self.columns)
            if wanted is None:
                X = frame.rows(sorted({*range(len(frame.names))} - {*frame.index_columns()}))
            else:
                X = frame.rows(frame.find(wanted))
        rows = rows_of(X)
        if self.n_features_in_ and rows.shape[1] != self.n_features_in_:
            raise ValueError(
                f"X has {rows.shape[1]} features, but {type(self).__name__} is expecting "
                f"{self.n_features_in_} features as input"
            )
        return rows

    def _for_rows(self, X: Any, answer: Callable[[object], Array]) -> Any:
        """Returns the answer for each row of any input."""
        check_is_fitted(self)
        if is_batched(X):
            parts = [np.asarray(self._for_rows(batch, answer)) for batch in batches_of(X)]
            if not parts:
                raise ValueError("there are no rows; a stream of batches can be read only once")
            return np.concatenate(parts)
        return beside(answer(exported(self._later_rows(X, Frame.of(X)))), X)

    def _files(self) -> dict[str, bytes]:
        with tempfile.TemporaryDirectory() as folder:
            self.save(folder)
            files = [path for path in Path(folder).rglob("*") if path.is_file()]
            return {str(path.relative_to(folder)): path.read_bytes() for path in files}

    def __getstate__(self) -> dict[str, Any]:
        """A pickle holds the result folder, so it opens in later releases and on other machines."""
        state = dict(super().__getstate__())
        if state.pop("_model", None) is not None:
            state["_folder"] = self._files()
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        files = state.pop("_folder", None)
        super().__setstate__(state)
        if files is None:
            return
        with tempfile.TemporaryDirectory() as folder:
            for name, content in files.items():
                Path(folder, name).parent.mkdir(exist_ok=True)
                Path(folder, name).write_bytes(content)
            self._open(folder)

    def _repr_mimebundle_(self, **options: Any) -> dict[str, str]:
        if not self.__sklearn_is_fitted__():
            return dict(super()._repr_mimebundle_(**options))
        return {"text/plain": f"{self!r}\n{self.summary()}", "text/html": self._repr_html_inner()}

    def _repr_html_inner(self) -> str:
        if not self.__sklearn_is_fitted__():
            return str(super()._repr_html_inner())
        return (
            '<iframe title="Shoal\'s report" style="width:100%;height:44rem;border:0" '
            f'srcdoc="{html.escape(self.report())}"></iframe>'
        )


def is_name(given: object) -> bool:
    """Tells whether an argument names columns, and does not hold their values."""
    return isinstance(given, str)


def column_of(given: Any, frame: Frame | None) -> Any:
    """Returns the values that an argument holds, or those of the column that it names."""
    if not is_name(given):
        return given
    if frame is None:
        raise ValueError(f"{given!r} names a column, but only a data frame has names")
    return frame.column(given)
