"""Clusters arrays through the `shoal` program."""

import json
import subprocess
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from quality_sets import DataSet, Labels, Rows


@dataclass(frozen=True)
class Assignment:
    clusters: Labels
    outliers: Labels


@dataclass(frozen=True)
class Shoal:
    """`stream` and `macro` give the folder of their result, which their next call replaces."""

    program: Path
    scratch: Path

    def run(self, *arguments: object) -> None:
        command = [str(self.program), *map(str, arguments), "--force", "--quiet", "--threads=1"]
        subprocess.run(command, cwd=self.scratch, check=True)

    def stream(self, rows: Rows, *options: object) -> str:
        np.save(self.scratch / "rows.npy", rows)
        # The benchmark scales data itself, so that every method gets the same numbers.
        as_it_is = "--normalize=none", f"--columns=1-{rows.shape[1]}"
        self.run("stream", "rows.npy", "-o", "result", *as_it_is, *options)
        return "result"

    def macro(self, *options: object) -> str:
        self.run("macro", "result", "-o", "window", *options)
        return "window"

    def assign(self, rows: Rows, folder: str) -> Assignment:
        np.save(self.scratch / "rows.npy", rows)
        self.run("assign", folder, "rows.npy", "-o", "labels.csv")
        table = pd.read_csv(self.scratch / "labels.csv")
        return Assignment(table["cluster"].to_numpy(), table["outlier"].to_numpy())

    def count(self, folder: str) -> int:
        return int(json.loads((self.scratch / folder / "summary.json").read_text())["clusters"])

    def centroids(self) -> Rows:
        table = pd.read_csv(self.scratch / "result/micro_clusters.csv")
        return table.iloc[:, table.columns.get_loc("outlier") + 1 :].to_numpy()

    def generate(self, kind: str, count: int, seed: int) -> DataSet:
        self.run("generate", kind, "--points", count, "--seed", seed, "-o", "made.npy")
        table = pd.DataFrame(np.load(self.scratch / "made.npy"))
        labels = table.pop("label").to_numpy(int)
        return DataSet(f"generate {kind}", np.ascontiguousarray(table, dtype=float), labels)
