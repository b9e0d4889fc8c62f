"""Runs `shoal clever`, and reads and checks its result."""

import json
from pathlib import Path

import numpy as np
import pytest
from program import read_csv, run


class Regions:
    def __init__(self, folder, messages=""):
        self.messages = messages
        self.summary = json.loads(Path(folder, "summary.json").read_text())
        self.table = read_csv(f"{folder}/regions.csv")
        self.labels = np.array([int(r["cluster"] or -1) for r in read_csv(f"{folder}/labels.csv")])
        assert len(self.table) == self.summary["regions"]
        assert len(self.labels) == self.summary["points"] + self.summary["skipped_rows"]
        for region in self.table:
            assert self.members(region).sum() == int(region["size"])
            assert self.members(region)[int(region["representative_row"]) - 1]
        assert [int(region["region"]) for region in self.table] == list(range(len(self.table)))
        rewards = [float(region["reward"]) for region in self.table]
        assert rewards == sorted(rewards, reverse=True)
        assert sum(rewards) == pytest.approx(self.summary["fitness"])

    def members(self, region):
        return self.labels == int(region["region"])

    @property
    def significant(self):
        return [region for region in self.table if float(region["p_value"]) <= 0.05]

    def overlap(self, truth):
        """That of the best region with the rows of a mask."""
        found = self.labels == 0
        return (found & truth).sum() / (found | truth).sum()


def clever(line, *more, out="out", **options):
    return Regions(out, run(f"clever -o {out} {line}", *more, **options).stderr)
