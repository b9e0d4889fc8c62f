"""Fast clustering of streams, and of regions, on CPUs and GPUs.

`StreamClusterer` finds clusters of any shape in one pass, and `RegionFinder` finds hot spots and
other regions that a fitness rewards. Both are scikit-learn estimators, with the defaults and the
results of the program `shoal`.
"""

from . import _core
from ._estimator import Folder
from ._messages import ShoalWarning
from ._region_finder import RegionFinder
from ._stream_clusterer import StreamClusterer, Watched

__all__ = ["RegionFinder", "ShoalWarning", "StreamClusterer", "Watched", "backend", "load"]
__version__: str = _core.version

backend: str = _core.backend
"""The back end of Kokkos that this build runs on: "OpenMP", "Serial" or "Cuda"."""


def load(folder: Folder) -> StreamClusterer | RegionFinder:
    """Opens a result folder of `save`, of the program or of the C++ library.

    The estimator has the parameters that the result was made with. A stream that has a checkpoint
    can be carried on with `partial_fit`.
    """
    estimator = RegionFinder() if _core.holds_regions(folder) else StreamClusterer()
    estimator._load(folder)
    return estimator
