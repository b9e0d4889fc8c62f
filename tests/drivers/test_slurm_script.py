"""What examples/slurm_job.sh asks of srun, which is a mock here."""

import os
import subprocess
from pathlib import Path

import pytest
from program import ROOT


@pytest.mark.parametrize(
    ("job", "step"),
    [
        ({}, "--ntasks=2 --cpu-bind=none"),
        ({"SLURM_NTASKS": "8", "SLURM_CPUS_PER_GPU": "6"}, "--ntasks=8 --cpu-bind=none"),
        ({"SLURM_CPU_BIND": "sockets"}, "--ntasks=2 --cpu-bind=sockets"),
        ({"SLURM_CPUS_PER_TASK": "16"}, "--ntasks=2 --cpus-per-task=16"),
    ],
)
def test_only_the_user_limits_the_cpus_of_a_task(job, step):
    Path("srun").write_text('#!/bin/sh\necho "$@" $SLURM_CPUS_PER_GPU\nexit 3\n')
    Path("srun").chmod(0o755)
    done = subprocess.run(
        ["bash", ROOT / "examples/slurm_job.sh", "stream", "in.csv"],
        env={"PATH": f"{Path.cwd()}:{os.environ['PATH']}", "SLURM_JOB_NUM_NODES": "2", **job},
        capture_output=True,
        text=True,
        check=False,
    )
    assert (done.returncode, done.stdout) == (3, f"{step} shoal stream in.csv --resume\n")
