"""Takes columns from data frames, and batches from Arrow streams and Parquet files."""

import os
from collections.abc import Iterator, Sequence
from typing import Any, TypeAlias

import narwhals as nw
import numpy as np

from . import _core
from ._arrays import Array, on_host

Columns: TypeAlias = str | Sequence[str]

_BATCH_VALUES = 1 << 21


def numbers_of(column: Any) -> tuple[Array, bool]:
    """Returns one number for each row, and whether those are dates, as seconds since 1970."""
    series = nw.from_native(column, series_only=True, pass_through=True)
    if isinstance(series, nw.Series):
        if series.dtype in (nw.Datetime, nw.Date):
            return _floats(series.dt.timestamp("us")) / 1e6, True
        column = series.to_numpy() if series.dtype == nw.String else _floats(series)
    values = on_host(column)
    if values.ndim != 1:
        raise ValueError(f"times and weights need one number for each row, not {values.shape}")
    if values.dtype.kind == "M":
        return (values - np.datetime64(0, "s")) / np.timedelta64(1, "s"), True
    if values.dtype.kind in "OU" and any(_is_date(value) for value in values):
        return _core.parse_dates([str(value) if _is_date(value) else "" for value in values]), True
    return np.ascontiguousarray(values, dtype=float), False


def _is_date(value: object) -> bool:
    return isinstance(value, str) or (hasattr(value, "isoformat") and value == value)


def _floats(series: "nw.Series[Any]") -> Array:
    return np.asarray(series.cast(nw.Float64).to_numpy(), dtype=float)


class Frame:
    """A data frame of pandas, Polars or Arrow. Its columns are known by their positions."""

    def __init__(self, frame: "nw.DataFrame[Any]") -> None:
        self._frame = frame
        self._types = frame.schema.dtypes()
        self.names = [str(name) for name in frame.columns]

    @staticmethod
    def of(data: Any) -> "Frame | None":
        if isinstance(data, np.ndarray):
            return None
        frame = nw.from_native(data, eager_only=True, pass_through=True)
        return Frame(frame) if isinstance(frame, nw.DataFrame) else None

    def find(self, columns: Columns) -> list[int]:
        """Takes names, or a list as the program's --columns does."""
        if isinstance(columns, str) and columns not in self.names:
            return _core.find_columns(self.names, columns)
        names = [columns] if isinstance(columns, str) else map(str, columns)
        exact = {name: k for k, name in enumerate(self.names)}
        return [exact[name] if name in exact else self._find_loosely(name) for name in names]

    def _find_loosely(self, name: str) -> int:
        return _core.find_columns(self.names, '"' + name.replace('"', '""') + '"')[0]

    def choose(self, other_roles: list[int]) -> list[int]:
        """Returns the columns that the program would cluster."""
        head = self._frame.head(_core.sample_rows)
        samples = [
            _floats(head[:, k]).tolist() if kind.is_numeric() else None
            for k, kind in enumerate(self._types)
        ]
        return _core.choose_columns(self.names, samples, other_roles)

    def holds_vectors(self, positions: list[int]) -> bool:
        """Tells whether these are one column with a vector in each row, as embeddings are."""
        return len(positions) == 1 and self._types[positions[0]] in (nw.Array, nw.List, nw.Object)

    def rows(self, positions: list[int]) -> Array:
        if self.holds_vectors(positions):
            return np.asarray(np.stack(self._frame[:, positions[0]].to_numpy()))
        for k in positions:
            if not self._types[k].is_numeric() and self._types[k] != nw.Boolean:
                raise ValueError(f"column {self.names[k]!r} holds {self._types[k]}, not numbers")
        is_whole = positions == list(range(len(self.names)))
        chosen = self._frame if is_whole else self._frame[:, positions]
        if all(self._types[k].is_float() for k in positions):
            rows = chosen.to_numpy()
            if rows.dtype.kind == "f":
                return rows
        return np.array([_floats(series) for series in chosen.iter_columns()]).T

    def column(self, name: str) -> Any:
        positions = self.find(name)
        if len(positions) != 1:
            raise ValueError(f"{name!r} is not one column")
        return self._frame[:, positions[0]].to_native()


def is_batched(data: object) -> bool:
    """Tells whether the rows come in batches, and so need not fit in memory."""
    if isinstance(data, str | os.PathLike | Iterator):
        return True
    return hasattr(data, "__arrow_c_stream__") and not hasattr(data, "shape")


def batches_of(data: Any) -> Iterator[Any]:
    """Yields the tables or arrays of an input for which `is_batched` holds."""
    if isinstance(data, str | os.PathLike):
        file = _pyarrow().parquet.ParquetFile(data, pre_buffer=False, buffer_size=1 << 20)
        rows = max(_BATCH_VALUES // file.metadata.num_columns, _core.sample_rows)
        data = file.iter_batches(min(rows, 1 << 16))
    elif hasattr(data, "__arrow_c_stream__"):
        data = _pyarrow().RecordBatchReader.from_stream(data)
    for batch in data:
        if hasattr(batch, "__arrow_c_array__") and hasattr(batch, "schema"):
            batch = _pyarrow().table(batch)
        if len(batch) > 0:
            yield batch


def _pyarrow() -> Any:
    try:
        import pyarrow.parquet
    except ImportError as error:
        raise ImportError("Arrow streams and Parquet files need `pip install pyarrow`") from error
    return pyarrow
