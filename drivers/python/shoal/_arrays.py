"""Hands NumPy arrays and tensors to the library, and its answers back."""

import sys
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import check_array

from . import _core

Array: TypeAlias = NDArray[Any]

_FLOATS = (np.dtype(np.float64), np.dtype(np.float32))
_DLPACK_CUDA = 2
_LEGACY_STREAM = 1  # DLPack's name for the null stream
_NAMESPACES = {"torch": "torch", "cupy": "cupy", "jax": "jax.numpy", "jaxlib": "jax.numpy"}


def is_ready(rows: Any) -> bool:
    """Tells whether the library can read these rows as they are."""
    return (
        type(rows) is np.ndarray
        and rows.ndim == 2
        and rows.dtype in _FLOATS
        and rows.flags.aligned
        and (rows.flags.c_contiguous or min(rows.strides) > 0)
        and rows.size > 0
    )


def is_tensor(data: object) -> bool:
    return not isinstance(data, np.ndarray) and hasattr(data, "__dlpack_device__")


def _namespace(tensor: Any) -> Any:
    """Returns the module that makes tensors of this kind, or None if it is not known."""
    for kind in type(tensor).__mro__:
        if name := _NAMESPACES.get(kind.__module__.partition(".")[0]):
            return sys.modules[name]
    return None


def _of_floats(tensor: Any) -> Any:
    """Returns a tensor of float32 or float64, without a gradient."""
    tensor = tensor.detach() if hasattr(tensor, "detach") else tensor
    module = _namespace(tensor)
    if module is None or tensor.dtype in (module.float32, module.float64):
        return tensor
    if "complex" in str(tensor.dtype):
        raise ValueError("Complex data not supported")
    # JAX has no float64 unless it is enabled, and `float` stands for the widest that it has.
    return module.asarray(tensor, dtype=module.float32 if tensor.dtype.itemsize < 4 else float)


def on_host(data: Any) -> Array:
    """Returns any array as NumPy's, with NaN for a masked value."""
    if is_tensor(data):
        data = _of_floats(data) if "bfloat" in str(getattr(data, "dtype", "")) else data
        return np.from_dlpack(data.detach() if hasattr(data, "detach") else data, device="cpu")
    if np.ma.isMaskedArray(data):
        return np.asarray(data.astype(float).filled(np.nan))
    return np.asarray(data)


def rows_of(data: Any) -> Any:
    """Returns a matrix that has a `shape`, and that `exported` takes. Floats are not copied."""
    if is_tensor(data):
        data = _of_floats(data)
        kind, device = data.__dlpack_device__()
        gpu = _core.gpu() if kind == _DLPACK_CUDA else None
        if gpu and gpu[0] == device and len(data.shape) == 2:
            strides = data.stride() if hasattr(data, "stride") else getattr(data, "strides", [1])
            return data if min(strides) > 0 else data + 0
    if is_tensor(data) or np.ma.isMaskedArray(data):
        data = on_host(data)
    if is_ready(data):
        return data
    rows = check_array(data, dtype=_FLOATS, ensure_all_finite=False, ensure_min_samples=0)
    return rows if is_ready(rows) else np.array(rows, order="C")


def exported(rows: Any) -> object:
    """Returns rows for one call. The work that is queued on a tensor then comes before Shoal's."""
    gpu = None if type(rows) is np.ndarray else _core.gpu()
    return rows.__dlpack__(stream=gpu[1] or _LEGACY_STREAM) if gpu else rows


def beside(answer: Array, rows: Any) -> Any:
    """Returns an answer as the same kind of array as its rows, on their device."""
    module = _namespace(rows) if is_tensor(rows) else None
    if module is None:
        return answer
    if module.__name__ == "cupy":
        with rows.device:
            return module.asarray(answer)
    return module.asarray(answer, device=rows.device)
