"""The package as a guest in a Python process."""

import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import shoal
from numpy.testing import assert_array_equal

# `endless` would take days, and takes no memory since its rows overlap.
START = """
import os, signal, threading, time, numpy as np, shoal
random = np.random.default_rng(0)
rows = random.normal(size=(20_000, 2))
endless = np.lib.stride_tricks.sliding_window_view(random.normal(size=20_000_000), 500)
def interrupt_soon():
    threading.Timer(0.5, os.kill, [os.getpid(), signal.SIGINT]).start()
"""
needs_cpu = pytest.mark.skipif(shoal.backend == "Cuda", reason="needs a build for CPUs")


def run(script):
    """Returns what the script prints. It must end cleanly, with nothing on stderr."""
    done = subprocess.run(
        [sys.executable, "-c", START + script], capture_output=True, text=True, timeout=120
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.split()


def test_ctrl_c_stops_a_stream_and_keeps_its_rows():
    seen, weight = run("""
model = shoal.StreamClusterer(micro_clusters=200).partial_fit(endless[:100])
interrupt_soon()
try:
    model.partial_fit(endless)
except KeyboardInterrupt:
    print(model.n_samples_seen_, int(model.cluster_weights_.sum()))
""")
    assert 100 < int(seen) == int(weight) < 19_000_000


def test_ctrl_c_stops_labelling_and_a_search():
    assert run("""
model = shoal.StreamClusterer().fit(endless[:3000])
finder = shoal.RegionFinder(restarts=10_000)
for call in (lambda: model.predict(endless), lambda: finder.fit(rows)):
    interrupt_soon()
    try:
        call()
    except KeyboardInterrupt:
        print("stopped")
print(hasattr(finder, "labels_"))
""") == ["stopped", "stopped", "False"]


def test_python_exits_while_daemon_threads_work():
    assert run("""
def feed():
    model = shoal.StreamClusterer()
    while True:
        model.partial_fit(rows[:10])
for work in (feed, lambda: shoal.RegionFinder(restarts=10_000).fit(rows)):
    threading.Thread(target=work, daemon=True).start()
kept = shoal.StreamClusterer()
kept.itself = kept
time.sleep(0.5)
print("done")
""") == ["done"]


def test_other_threads_run_during_a_call(blobs):
    finder = shoal.RegionFinder(restarts=10_000, time_limit=0.5, permutations=0)
    search = threading.Thread(target=finder.fit, args=[blobs])
    turns = 0
    with pytest.warns(shoal.ShoalWarning, match="cut short"):  # noqa: PT031
        search.start()
        while search.is_alive():
            turns += 1
            search.join(0.001)
    assert turns > 20


def test_threads_may_share_a_model_or_have_their_own(blobs):
    shared = shoal.StreamClusterer().fit(blobs)
    expected = shared.labels_

    def work(_):
        shared.partial_fit(blobs[:3000])
        return shared.predict(blobs), shoal.StreamClusterer().fit_predict(blobs)

    with ThreadPoolExecutor(4) as pool:
        for labels in pool.map(work, range(8)):
            assert_array_equal(labels, [expected, expected])
    assert shared.n_samples_seen_ == len(blobs) + 8 * 3000


@needs_cpu
def test_a_forked_process_goes_on_with_threads():
    assert (
        run("""
import multiprocessing, warnings
warnings.simplefilter("ignore", DeprecationWarning)
model = shoal.StreamClusterer(n_jobs=2).fit(rows)
def count(_):
    return len(model.partial_fit(rows).predict(rows))
with multiprocessing.get_context("fork").Pool(2) as pool:
    print(*pool.map(count, range(2)), count(0))
""")
        == ["20000"] * 3
    )


@needs_cpu
def test_openmp_keeps_its_settings_and_its_limits_change_no_result():
    assert run("""
from sklearn.cluster import KMeans
from threadpoolctl import threadpool_info, threadpool_limits
def settings():
    return [pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "openmp"]
environment = dict(os.environ)
with threadpool_limits(1):
    limited = shoal.StreamClusterer(5, buffer=65_536).fit_predict(rows)
    print(set(settings()))
before = settings()
KMeans(5).fit(rows)
labels = shoal.StreamClusterer(5, buffer=65_536, n_jobs=2).fit_predict(rows)
print(settings() == before, (labels == limited).all(), environment == dict(os.environ))
""") == ["{1}", "True", "True", "True"]


def test_too_little_memory_is_a_memory_error():
    huge = np.lib.stride_tricks.as_strided(np.zeros(2), (1 << 30, 1 << 16), (8, 8))
    with pytest.raises(MemoryError):
        shoal.RegionFinder().fit(huge)


def test_the_package_has_its_types_and_the_licences_of_what_it_bundles():
    folder = Path(shoal.__file__).parent
    assert {"py.typed", "_core.pyi"} <= {path.name for path in folder.iterdir()}
    if (folder / "lib").exists():
        projects = " ".join(path.parent.name for path in folder.glob("licences/*/*")).lower()
        assert "kokkos" in projects
        assert "nanobind" in projects
