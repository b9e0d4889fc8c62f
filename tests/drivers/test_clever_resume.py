"""A search that is killed or stopped goes on to the result of an unbroken one."""

import json
import shutil
import signal
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import h5py
import numpy as np
import pytest
from program import SHOAL, contents, launcher, read_csv, refused, run, write_table

CHECKPOINT = Path("out/clever_checkpoint.h5")
SEARCH = "in.csv --values a --beta 1.2 --seed 5 --samples 30 --max-iterations 40"
ENDLESS = "--samples 1e6 --resample 1e6"


@pytest.fixture(autouse=True)
def _rows(_in_an_empty_folder):
    random = np.random.default_rng(1)
    x, y = random.random((2, 1500))
    write_table("in.csv", np.c_[x, y, random.normal(size=1500) * (1 + 3 * x)], "x,y,a")


def result(folder):
    return [Path(folder, name).read_bytes() for name in ("model.h5", "labels.csv", "regions.csv")]


def ending(folder):
    return json.loads(Path(folder, "summary.json").read_text())["ending"]


def neighbours():
    """The neighbours that each run had tried at the checkpoint."""
    if not CHECKPOINT.exists():
        return np.zeros(0)
    with CHECKPOINT.open("rb") as data, h5py.File(data) as file:
        return file["runs/neighbours"][:]


@contextmanager
def searching(line, until, ranks=None):
    """Yields a search whose checkpoint satisfies `until`, and then kills all its processes."""
    words = ["clever", "-o", "out", "--checkpoint-every", "0", *line.split()]
    start = [*(launcher(ranks) if ranks else []), "sh", "-c", 'echo $$ >>pids; exec "$@"', "sh"]
    with subprocess.Popen([*start, SHOAL, *words]) as process:
        try:
            while not until(neighbours()):
                assert process.poll() is None
                time.sleep(0.005)
            yield process
        finally:
            if process.poll() is None:
                subprocess.run(["sh", "-c", "kill -KILL $(cat pids)"], check=False)
            Path("pids").unlink()


def kill(line, after=100, ranks=None):
    with searching(line, lambda tried: tried.sum() >= after, ranks):
        pass


@pytest.mark.parametrize("runs", ["--restarts 30", "--restarts 40 --race"])
def test_a_killed_search_goes_on_from_its_checkpoint(runs):
    run(f"clever {SEARCH} {runs} -o whole")
    kill(f"{SEARCH} {runs}")
    kill("in.csv --resume", after=neighbours().sum() + 2000)
    assert not Path("out/summary.json").exists()
    assert "no search to resume" not in run("clever in.csv --resume -o out").stderr
    assert result("out") == result("whole")
    assert not CHECKPOINT.exists()


@pytest.mark.ranks
@pytest.mark.parametrize("spread", ["objects", "runs", "runs --race"])
def test_a_killed_job_goes_on_from_its_checkpoint(spread):
    line = f"{SEARCH} --restarts 13 --spread {spread}"
    run(f"clever {line} -o whole")
    kill(line, after=1000, ranks=3)
    run(f"clever {line} -o out --resume --checkpoint-every 0.01", ranks=2)
    assert result("out") == result("whole")
    assert not CHECKPOINT.exists()


def test_a_forced_search_leaves_the_old_result_until_it_has_its_own():
    run("clever in.csv --regions 3 --columns x,y -o out")
    old = contents("out")
    kill(f"{SEARCH} --restarts 30 --force")
    assert old.items() <= contents("out").items()
    run("clever in.csv --resume -o out")
    run(f"clever {SEARCH} --restarts 30 -o whole")
    assert result("out") == result("whole")


def test_a_checkpoint_is_not_lost_to_a_wrong_call():
    kill(f"{SEARCH} --restarts 30")
    Path("out/.shoal-lock").unlink()
    assert "--resume carries it on" in refused(f"clever {SEARCH} -o out", status=2)
    other = "clever in.csv -o out --resume --beta 2 --checkpoint-every 0"
    assert "another fitness" in refused(other, status=1)
    CHECKPOINT.write_bytes(CHECKPOINT.read_bytes()[:2000])
    assert CHECKPOINT.name in refused("clever in.csv -o out --resume", status=1)
    run(f"clever {SEARCH} -o out --force")
    assert not CHECKPOINT.exists()


def test_a_signal_and_the_time_limit_end_an_endless_iteration():
    # With as many regions as objects, no neighbour is better, so the first iteration never ends.
    write_table("few.csv", np.random.default_rng(1).random((5, 2)))
    with searching(f"few.csv --regions 5 {ENDLESS}", until=len) as process:
        time.sleep(0.2)
        process.send_signal(signal.SIGTERM)
        assert process.wait(timeout=300) == 0
    assert ending("out") == "interrupted"
    run("clever few.csv -o out --resume --time-limit 1")
    assert ending("out") == "interrupted"
    assert not CHECKPOINT.exists()


def test_a_stored_model_of_format_1_resumes():
    kept = Path(__file__).parent / "places_format_1"
    shutil.copytree(kept / "clever", "out")
    with h5py.File("out/model.h5") as file:
        before = file["runs/neighbours"][:]
    run(
        "clever -o out --resume --checkpoint-every 0 --restarts",
        len(before) + 1,
        kept / "first.csv",
    )
    with h5py.File("out/model.h5") as file:
        *old, new = file["runs/neighbours"][:]
    assert old == before.tolist()
    assert new > 0
    assert len(read_csv("out/labels.csv")) == 120
