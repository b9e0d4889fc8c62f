"""Runs the sweeps of the PaStream paper (its figures 5 to 8 and 10 to 12), and one of threads.

    sweeps.py DATA --cpu BIN [--gpu BIN] [--threads 16] [--plot docs/sweeps.png]

Each BIN is the `bin` folder of a build with benchmarks, and DATA the folder of public data sets.
It prints a Markdown table for each sweep. The baselines are those of plain_baselines.hpp. Its
density peaks is only the decision graph, with d_c given; Shoal's is the whole call.
"""

import argparse
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import bench
from bench import Programs, figure

PLAIN = "plain, 1 thread"
RATE, TIME = "million rows a second", "milliseconds"
UNITS = {RATE: 1e6, TIME: 1e-3}


@dataclass
class Sweep:
    title: str
    x_name: str
    xs: Sequence[float]
    y_name: str
    case: str = ""  # of sweep_cases, with {method} and {x}
    series: dict[str, list[float]] = field(default_factory=dict)

    def cases(self, method: str) -> list[str]:
        """The baseline has no buffer, so one case serves it at every size."""
        xs = [1000] * len(self.xs) if method == "plain" and self.x_name == "buffer" else self.xs
        return [self.case.format(method=method, x=x) for x in xs]


def paper_sweeps(kdd: Path | None) -> list[Sweep]:
    """Unless it is varied: q = 1000, d = 2, a buffer of 1,000, and 95% of the rows stationary."""
    dims = [2, 10, 34, 70, 100]
    rate = "rate:{method}:"
    sweeps = [
        Sweep("Online, by q", "q", [30, 100, 300, 1000, 3000], RATE, rate + "{x}:1000:2:0.95"),
        Sweep("Online, by d", "d", dims, RATE, rate + "1000:1000:{x}:0.95"),
        Sweep(
            "Online, by buffer",
            "buffer",
            [1, 10, 100, 1000, 10_000, 100_000],
            RATE,
            rate + "1000:{x}:2:0.95",
        ),
        Sweep(
            "Online, by absorption",
            "stationary share",
            [0.5, 0.7, 0.9, 0.95, 1],
            RATE,
            rate + "1000:1000:2:{x}",
        ),
        Sweep(
            "Density peaks, d = 2",
            "q",
            [100, 300, 1000, 3000, 10_000],
            TIME,
            "peaks:{method}:{x}:2",
        ),
        Sweep("Density peaks, q = 3000", "d", dims, TIME, "peaks:{method}:3000:{x}"),
    ]
    if kdd:
        buffers = [100, 1000, 10_000, 100_000]
        case = "ssq:{method}:100:{x}:" + str(kdd)
        sweeps.insert(4, Sweep("KDD'99, q = 100", "buffer", buffers, "SSQ", case))
    return sweeps


def scaled_kdd(data: Path, folder: Path) -> Path | None:
    """Its 34 continuous columns, each scaled to [0, 1]."""
    import numpy as np

    file = data / "kdd99/kddcup.data_10_percent.gz"
    if not file.exists():
        return None
    columns = [0, 4, 5, *range(7, 11), *range(12, 20), *range(22, 41)]
    rows = np.loadtxt(file, delimiter=",", usecols=columns)
    spans = np.ptp(rows, axis=0)
    np.save(folder / "kdd.npy", (rows - rows.min(axis=0)) / np.where(spans > 0, spans, 1))
    return folder / "kdd.npy"


def measure(sweeps: list[Sweep], name: str, programs: Programs, threads: int = 1) -> None:
    """In one process, which a GPU takes a second to start."""
    method = "plain" if name == PLAIN else "shoal"
    cases = list(dict.fromkeys(case for sweep in sweeps for case in sweep.cases(method)))
    values = dict(zip(cases, programs.results("sweep_cases", *cases, threads=threads), strict=True))
    for sweep in sweeps:
        unit = UNITS.get(sweep.y_name, 1)
        sweep.series[name] = [values[case] / unit for case in sweep.cases(method)]


def thread_sweep(programs: Programs, most: int) -> Sweep:
    counts = sorted({most, *(2**n for n in range(most.bit_length()))})
    sweep = Sweep("Threads, d = 34", "threads", counts, "speed-up")
    cases = ["rate:shoal:1000:65536:34:1", "rate:shoal:1000:65536:34:0.95", "peaks:shoal:15000:34"]
    runs = [programs.results("sweep_cases", *cases, threads=count) for count in counts]
    sweep.series = {
        "online, buffer 65,536": [run[0] / runs[0][0] for run in runs],
        "the same, with 5% drift": [run[1] / runs[0][1] for run in runs],
        "density peaks, q = 15,000": [runs[0][2] / run[2] for run in runs],
    }
    return sweep


def print_sweep(sweep: Sweep) -> None:
    rows = (
        {sweep.x_name: f"{x:,}", **{name: figure(ys[n]) for name, ys in sweep.series.items()}}
        for n, x in enumerate(sweep.xs)
    )
    bench.print_table(f"{sweep.title}: {sweep.y_name}", rows)


def plot(sweeps: list[Sweep], path: Path) -> None:
    from matplotlib.figure import Figure

    picture = Figure(figsize=(12, 5.6), layout="constrained")
    colours = {name: f"C{n}" for n, name in enumerate(sweeps[0].series)}
    for number, sweep in enumerate(sweeps, 1):
        axes = picture.add_subplot(2, 4, number, xlabel=sweep.x_name, ylabel=sweep.y_name)
        for n, (name, ys) in enumerate(sweep.series.items(), len(colours)):
            axes.plot(sweep.xs, ys, ".-", label=name, color=colours.get(name, f"C{n}"))
        axes.set_title(sweep.title, fontsize="medium")
        axes.set_xscale("log" if max(sweep.xs) > 20 * min(sweep.xs) else "linear")
        if sweep.y_name in UNITS:
            axes.set_yscale("log")
        else:
            axes.set_ylim(bottom=0)
        axes.grid(alpha=0.3)
        if sweep.x_name == "threads":
            axes.legend(fontsize="small")
    lines = picture.axes[0].get_lines()
    picture.legend(handles=lines, loc="outside upper center", ncols=len(lines), frameon=False)
    picture.savefig(path, dpi=80)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("--cpu", type=Path, required=True)
    parser.add_argument("--gpu", type=Path)
    parser.add_argument("--threads", type=int, default=bench.CORES, help="the most")
    parser.add_argument("--plot", type=Path, help="a PNG file to write; it needs Matplotlib")
    parser.add_argument("--commit", default=bench.commit(), help="the commit that was built")
    call = parser.parse_args()
    print(f"- Commit: {call.commit}\n- CPU: {bench.describe_cpu()}", flush=True)

    cpu = Programs(call.cpu.resolve())
    with tempfile.TemporaryDirectory() as folder:
        sweeps = paper_sweeps(scaled_kdd(call.data, Path(folder)))
        measure(sweeps, PLAIN, cpu)
        measure(sweeps, "Shoal, 1 thread", cpu)
        if call.threads > 1:
            # The results are the same at any thread count.
            timed = [sweep for sweep in sweeps if sweep.y_name in UNITS]
            measure(timed, f"Shoal, {call.threads} threads", cpu, call.threads)
        if call.gpu:
            measure(sweeps, "Shoal, GPU", Programs(call.gpu.resolve()))
    sweeps.append(thread_sweep(cpu, call.threads))
    for sweep in sweeps:
        print_sweep(sweep)
    if call.plot:
        plot(sweeps, call.plot)


if __name__ == "__main__":
    main()
