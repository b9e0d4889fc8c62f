"""Runs Shoal and its peers side by side, and prints the ratios and the targets as Markdown.

    side_by_side.py BIN DATA [SECTION...] [--gpu]

BIN is the `bin` folder of a build with benchmarks, and DATA the folder of public data sets. The
peers are faiss, scikit-learn, pydpc, FasterPAM (kmedoids) and pandas, or PyTorch with --gpu. One
that is not installed is left out, as is a case whose data is absent.

"Of ceiling" is the arithmetic of a plain method, 2 operations for each coordinate of each pair,
at Shoal's speed, as a share of this machine's measured matrix product. Over 100% means that Shoal
skips pairs. For rows from pinned memory, it is the share of the bus.
"""

import argparse
import functools
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from importlib import import_module, metadata
from pathlib import Path
from types import ModuleType

import bench
import commands
from bench import Programs, Row, figure

SIZES = [(2, 1000), (34, 100), (34, 1000), (128, 1000)]
STREAMS = ["gaussians", "uniform", "drift"]
PACKAGES = ["numpy", "faiss-cpu", "scikit-learn", "pydpc", "kmedoids", "pandas"]


@dataclass(frozen=True)
class Setup:
    programs: Programs
    data: Path
    gpu: bool
    peers: ModuleType
    threads: int  # where a target is for two cores

    def share(self, operations: float, dtype: str, cores: int = 1) -> str:
        return f"{operations / ceiling(self.peers, dtype) / cores:,.0%}"

    def find(self, name: str) -> Path | None:
        if (self.data / name).exists():
            return self.data / name
        print(f"left out: there is no {self.data / name}", file=sys.stderr)
        return None


@functools.cache
def ceiling(peers: ModuleType, kind: str) -> float:
    return float(peers.bus_bytes() if kind == "bus" else peers.gemm_flops(kind))


def if_installed(peer: Callable[..., float], *arguments: object) -> float | None:
    try:
        return peer(*arguments)
    except ModuleNotFoundError:
        return None


def shown(value: float | None, unit: float = 1) -> str:
    return "" if value is None else figure(value / unit)


def with_ratio(ours: float, theirs: float | None, unit: float = 1) -> str:
    return figure(ours / unit) + ("" if theirs is None else f" ({ours / theirs:.2f})")


def verdict(target: str, met: bool) -> str:
    return f"{target}: {'met' if met else 'MISSED'}"


def stream(setup: Setup) -> Iterator[Row]:
    """The whole online step: million rows a second (ratio to the fastest peer). The target is
    for the Gaussians, and half of it for drift."""
    kinds = [(1000, False), (65536, False), (65536, True)] if setup.gpu else [(1000, False)]
    cases = [(*size, *kind) for kind in kinds for size in SIZES + [(768, 1000)] * setup.gpu]
    names = [
        f"{data}:{dims}:{q}:{buffer}" + ":pinned" * pinned
        for dims, q, buffer, pinned in cases
        for data in STREAMS
    ]
    results = iter(setup.programs.results("online_speed", *names))
    cpu_peers = {"faiss": "faiss_rows", "MiniBatchKMeans": "minibatch_rows"}
    for dims, q, buffer, pinned in cases:
        peers = (
            {"PyTorch": setup.peers.stream_rows(dims, q, buffer, pinned)}
            if setup.gpu
            else {
                name: if_installed(getattr(setup.peers, function), dims, q, buffer)
                for name, function in cpu_peers.items()
            }
        )
        fastest = max(filter(None, peers.values()), default=None)
        ours = {data: next(results) for data in STREAMS}
        rate, drift = ours["gaussians"]["rate"], ours["drift"]["rate"]
        bus = ceiling(setup.peers, "bus") / (4 * dims) if pinned else float("inf")
        target = fastest and min(2 * fastest, 0.85 * bus)
        yield {
            "case": f"d = {dims}, q = {q}, buffer {buffer:,}" + ", pinned" * pinned,
            **{name: shown(peer, 1e6) for name, peer in peers.items()},
            **{data: with_ratio(result["rate"], fastest, 1e6) for data, result in ours.items()},
            "target": verdict(shown(target, 1e6), rate >= target) if target else "",
            "for drift": verdict(shown(target, 2e6), drift >= target / 2) if target else "",
            "of ceiling": (
                f"{rate / bus:.0%}" if pinned else setup.share(2 * dims * q * rate, "float32")
            ),
            "fewest alive": f"{min(result['alive'] for result in ours.values()) / q:.0%}",
            "absorbed": ", ".join(f"{result['absorbed']:.1%}" for result in ours.values()),
        }


def peaks(setup: Setup) -> Iterator[Row]:
    """Density peaks on uniform points, with d_c, labels and outliers: milliseconds."""
    cases = [(10_000, 34), (100_000, 2), (100_000, 34)] if setup.gpu else [(10_000, 2)]
    name, peer, target = (
        ("PyTorch", setup.peers.peaks_seconds, 2)
        if setup.gpu
        else ("pydpc", setup.peers.pydpc_seconds, 30)
    )
    for ours in setup.programs.results("peaks_speed", *(n for case in cases for n in case)):
        count, dims, seconds = ours["points"], ours["dims"], ours["seconds"]
        theirs = if_installed(peer, count, dims)
        ratio = theirs and theirs / seconds
        yield {
            "case": f"q = {count:,}, d = {dims}",
            name: shown(theirs, 1e-3),
            "Shoal": shown(seconds, 1e-3),
            "ratio": shown(ratio),
            "target": (
                verdict(f"{target} in 1 GB", ratio >= target and ours["bytes"] < 1e9)
                if ratio
                else ""
            ),
            "MB": shown(ours["bytes"], 1e6),
            "of ceiling": setup.share(2 * dims * count**2 / seconds, "float64"),
            "by the paper's rule": shown(ours["paper_rule_seconds"], 1e-3),
        }


def clever(setup: Setup) -> Iterator[Row]:
    """CLEVER: neighbours a second over a whole search (ratio to the peer)."""
    # The iterations of the paper's version, and the least rate and ratio.
    cases = [("gaussians", 2, (33_000, 2) if setup.gpu else (1000, 10))]
    if quakes := setup.find("earthquakes/world.csv.gz"):
        cases.insert(0, (f"earthquakes={quakes}", 10, (240_000, 2) if setup.gpu else (10_000, 30)))
    for case, iterations, (least_rate, least_ratio) in cases:
        versions = ["engine:200"] + [f"incremental:{iterations}"] * (not setup.gpu)
        ours, *paper = setup.programs.results(
            "clever_speed", case, *versions, threads=setup.threads
        )
        count, dims, regions, rate = (ours[key] for key in ("objects", "dims", "regions", "rate"))
        theirs = (
            setup.peers.clever_neighbours(count, dims, regions)
            if setup.gpu
            else paper[0]["neighbours"] / paper[0]["seconds"]
        )
        yield {
            "case": f"{case.partition('=')[0]}, n = {count:,}, d = {dims}, k = {regions}",
            "PyTorch" if setup.gpu else "the paper's incremental version": figure(theirs),
            "Shoal": with_ratio(rate, theirs),
            "target": verdict(
                f"{least_rate:,} ({least_ratio})", rate >= max(least_rate, least_ratio * theirs)
            ),
            "iterations (improving)": f"{ours['iterations']} ({ours['improved']})",
            "of ceiling": setup.share(2 * count * dims * regions * rate, "float64", setup.threads),
        }


def kdd(setup: Setup) -> Iterator[Row]:
    """All of `shoal stream` on the gzipped KDD'99 file, beside loading it: seconds."""
    if file := setup.find("kdd99/kddcup.data_10_percent.gz"):
        with tempfile.TemporaryDirectory() as folder:
            ours, theirs = commands.time_kdd(
                setup.programs.folder / "shoal", folder, file, setup.threads
            )
        yield {
            "pandas.read_csv": figure(theirs),
            "Shoal": figure(ours),
            "ratio": figure(theirs / ours),
            "target": verdict("2", theirs >= 2 * ours),
        }


def run_script(setup: Setup, name: str, *arguments: str) -> str:
    """For those that take the program and the data."""
    line = [sys.executable, Path(__file__).with_name(name), setup.programs.folder / "shoal"]
    return subprocess.check_output([*map(str, line), str(setup.data), *arguments], text=True)


def numbers_after(start: str, text: str) -> list[float]:
    line = text[text.rindex(start) :].splitlines()[0]
    return [float(number) for number in re.findall(r"-?\d+\.?\d*", line)]


def medoids(setup: Setup) -> Iterator[Row]:
    """CLEVER as k-medoids."""
    metadata.version("kmedoids")  # which the script imports
    if setup.find("pmed"):
        gap, longest = numbers_after("mean gap", run_script(setup, "clever_quality.py", "pmed"))[:2]
        yield {
            "case": "p-median problems",
            "peer": "their optima",
            "Shoal": f"mean gap {gap}%, in at most {longest} s",
            "target": verdict("0.3% in 5 s", gap <= 0.3 and longest <= 5),
        }
    text = run_script(setup, "clever_quality.py", "pam")
    loss, seconds = numbers_after("shoal:", text)[:2]
    their_loss, matrix, search = numbers_after("FasterPAM:", text)[:3]
    ratio = (matrix + search) / seconds
    yield {
        "case": "n = 20,000, d = 8, k = 80, one core",
        "peer": f"FasterPAM: loss {their_loss} in {matrix} + {search} s",
        "Shoal": f"loss {loss} in {seconds} s ({ratio:.2f})",
        "target": verdict("within 1% (2)", loss <= 1.01 * their_loss and ratio >= 2),
    }


def quality(setup: Setup) -> Iterator[Row]:
    """The quality of the clusters, from quality.py."""
    for package in ("pandas", "river", "scikit-learn"):
        metadata.version(package)  # which the script imports
    if setup.find("shapes") and setup.find("kdd99"):
        print(run_script(setup, "quality.py", "kdd99", "shapes", "--peers"), end="")
    yield from ()


SECTIONS = {section.__name__: section for section in (stream, peaks, clever, kdd, medoids, quality)}
GPU_SECTIONS = ["stream", "peaks", "clever"]


def describe(setup: Setup, commit: str) -> None:
    print(f"- Commit: {commit}\n- CPU: {bench.describe_cpu()}")
    if setup.gpu:
        print(f"- GPU: {setup.peers.describe()}; bus {ceiling(setup.peers, 'bus') / 1e9:.1f} GB/s")
    else:
        versions = {package.name: package.version for package in metadata.distributions()}
        print("- Peers:", ", ".join(f"{name} {versions.get(name, 'absent')}" for name in PACKAGES))
        print(f"- Threads: 1, but {setup.threads} for CLEVER's search and for KDD'99")
    single, double = (ceiling(setup.peers, dtype) / 1e9 for dtype in ("float32", "float64"))
    print(f"- Matrix product: {single:,.0f} GFLOP/s in float, {double:,.0f} in double")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("bin", type=Path)
    parser.add_argument("data", type=Path)
    parser.add_argument("sections", nargs="*", help=f"any of {', '.join(SECTIONS)}")
    parser.add_argument("--gpu", action="store_true", help="BIN is of a GPU build")
    parser.add_argument(
        "--commit", default=bench.commit(), help="the commit that BIN is built from"
    )
    call = parser.parse_intermixed_args()
    if unknown := set(call.sections) - set(SECTIONS):
        parser.error(f"there is no section named {', '.join(unknown)}")

    peers = import_module("peers_gpu" if call.gpu else "peers_cpu")
    threads = 1 if call.gpu else min(2, bench.CORES)
    setup = Setup(Programs(call.bin.resolve()), call.data.resolve(), call.gpu, peers, threads)
    describe(setup, call.commit)
    for name in call.sections or (GPU_SECTIONS if call.gpu else SECTIONS):
        try:
            bench.print_table(" ".join(str(SECTIONS[name].__doc__).split()), SECTIONS[name](setup))
        except ModuleNotFoundError as error:
            print(f"left out: {error}", file=sys.stderr)


if __name__ == "__main__":
    main()
