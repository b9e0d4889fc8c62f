"""Takes columns from data frames, and batches from Arrow streams and Parquet files."""

import contextlib
import os
from collections.abc import Iterator, Sequence
from typing import Any, TypeAlias

import narwhals as nw
import numpy as np

from . import _core
from ._arrays import Array, on_host

Columns: TypeAlias = str | Sequence[str]

_BATCH_VALUES = 1 << 21
_FEW_ROWS = 20


def numbers_of(column: Any) -> Array:
    """Returns one number for each row."""
    return np.ascontiguousarray(_vector(column), dtype=float)


def times_of(column: Any, may_be_days: bool) -> tuple[Array, str | None]:
    """Returns a number for each row, and a format if they are dates, as seconds since 1970.

    If they `may_be_days`, integers such as 20240309 are dates, as they are for the program.
    """
    series = nw.from_native(column, series_only=True, pass_through=True)
    if isinstance(series, nw.Series) and series.dtype in (nw.Datetime, nw.Date):
        return _floats(series.dt.timestamp("us")) / 1e6, ""
    values = _vector(column)
    second = np.timedelta64(1, "s")
    if values.dtype.kind == "M":
        return (values - np.datetime64(0, "s")) / second, ""
    if values.dtype.kind == "m":
        return values / second, None
    if values.dtype.kind in "OU" and any(map(_is_date, values)):
        return _core.parse_dates([str(value) if _is_date(value) else "" for value in values]), ""
    if may_be_days and values.dtype.kind in "iu" and np.all((values > 19e6) & (values < 22e6)):
        days, positions = np.unique(values, return_inverse=True)
        with contextlib.suppress(ValueError):
            return _core.parse_dates(list(map(str, days)))[positions], "%Y%m%d"
    return numbers_of(values), None


def _vector(column: Any) -> Array:
    series = nw.from_native(column, series_only=True, pass_through=True)
    if isinstance(series, nw.Series):
        has_gaps = series.dtype.is_numeric() and series.null_count() > 0
        column = _floats(series) if has_gaps else series.to_numpy()
    values = on_host(column)
    if values.ndim != 1:
        raise ValueError(f"times and weights need one number for each row, not {values.shape}")
    return values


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

    def index_columns(self) -> list[int]:
        """Returns the columns that hold the index of a pandas frame that went through Arrow."""
        schema = getattr(self._frame.to_native(), "schema", None)
        listed = (getattr(schema, "pandas_metadata", None) or {}).get("index_columns", [])
        return [
            k
            for k, name in enumerate(self.names)
            if name in listed or name.startswith("__index_level_")
        ]

    def choose(self, other_roles: list[int]) -> list[int]:
        """Returns the columns that the program would cluster, or else a lone column of vectors."""
        taken = sorted({*other_roles, *self.index_columns()})
        free = [k for k in range(len(self.names)) if k not in taken]
        if self.holds_vectors(free):
            return free
        head = self._frame.head(_core.sample_rows)
        samples = [
            _floats(head[:, k]) if kind.is_numeric() else None for k, kind in enumerate(self._types)
        ]
        if len(head) < _FEW_ROWS:  # Their gaps do not show that a column is mostly empty.
            samples = [each if each is None else each[np.isfinite(each)] for each in samples]
        return _core.choose_columns(
            self.names, [each if each is None else each.tolist() for each in samples], taken
        )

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
    if isinstance(data, str | os.PathLike | Iterator) or hasattr(type(data), "collect_batches"):
        return True
    is_stream = hasattr(data, "__arrow_c_stream__")
    return is_stream and not isinstance(
        nw.from_native(data, allow_series=True, pass_through=True), nw.DataFrame | nw.Series
    )


def batches_of(data: Any) -> Iterator[Any]:
    """Yields the tables or arrays of an input for which `is_batched` holds."""
    if isinstance(data, str | os.PathLike):
        data = _parquet_batches(data)
    elif hasattr(type(data), "collect_batches"):
        data = data.collect_batches()
    elif hasattr(data, "__arrow_c_stream__"):
        data = _pyarrow().RecordBatchReader.from_stream(data)
    for batch in data:
        if hasattr(batch, "__arrow_c_array__") and hasattr(batch, "schema"):
            batch = _pyarrow().table(batch)
        if is_batched(batch):
            yield from batches_of(batch)
        elif len(batch) > 0:
            yield batch


def _parquet_batches(path: str | os.PathLike[str]) -> Any:
    arrow = _pyarrow()
    if os.path.isdir(path):
        raise ValueError(f"{path} is a folder; pass iter(paths) for its Parquet files, in order")
    try:
        file = arrow.parquet.ParquetFile(path, pre_buffer=False, buffer_size=1 << 20)
    except arrow.ArrowInvalid as error:
        raise ValueError(
            f"{path} is no Parquet file; read it into a data frame, or use the program"
        ) from error
    rows = max(_BATCH_VALUES // file.metadata.num_columns, _core.sample_rows)
    return file.iter_batches(min(rows, 1 << 16))


def _pyarrow() -> Any:
    try:
        import pyarrow.parquet
    except ImportError as error:
        raise ImportError("Arrow streams and Parquet files need `pip install pyarrow`") from error
    return pyarrow
