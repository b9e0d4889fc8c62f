"""`shoal clever` under a launcher writes what one process writes."""

import gzip
import json
from pathlib import Path

import numpy as np
import pytest
from program import messages, run, write_table

pytestmark = pytest.mark.ranks
BRIEF = "--samples 20 --resample 2 --max-iterations 8"


def result(folder):
    summary = json.loads(Path(folder, "summary.json").read_text())
    for key in ("seconds", "threads", "ranks", "bytes_sent", "options"):
        del summary[key]
    page = Path(folder, "report.html").read_text()
    return {
        "summary": summary,
        "map": page[page.index('"map"') : page.index('"runs"')],
        **{name: Path(folder, name).read_bytes() for name in ("labels.csv", "regions.csv")},
    }


def expect_one_result(line, counts=(2, 3), more="", **options):
    run(f"clever {line} -o one --force", **options)
    for ranks in counts:
        run(f"clever {line} {more} -o many --force", ranks=ranks, **options)
        assert result("many") == result("one")
        assert json.loads(Path("many/summary.json").read_text())["ranks"] == ranks


@pytest.fixture
def text():
    """Writes in.csv, with enough rows for several turns of each rank, and some to skip."""
    random = np.random.default_rng(1)
    lines = ["latitude,longitude,depth,kind"]
    for row, (a, b, noise) in enumerate(random.random((40_000, 3))):
        latitude = "" if row % 997 == 0 else f"{80 * a:.4f}"
        lines.append(f"{latitude},{170 * b:.4f},{900 * noise * a:.2f},{'xyz'[int(3 * b)]}")
    content = "\n".join(lines) + "\n"
    Path("in.csv").write_text(content)
    return content


def test_each_rank_reads_its_shard_of_a_file(text):
    expect_one_result(f"in.csv --columns 1,2 --values depth --label kind {BRIEF}", (1, 2, 3))
    expect_one_result(f"in.csv in.csv --columns 1-3 --normalize zscore {BRIEF}", [3])


def test_rank_0_deals_out_what_cannot_be_split(text):
    Path("in.csv.gz").write_bytes(gzip.compress(text.encode()))
    expect_one_result(f"in.csv.gz --columns 1,2 --label kind {BRIEF}")
    # Open MPI 4.1's mpirun can crash while it holds back a longer standard input.
    start = "".join(text.splitlines(keepends=True)[:4500])
    expect_one_result(f"- --columns 1,2 --label kind {BRIEF}", [2], input=start)


def test_labels_come_in_several_windows():
    np.save("in.npy", np.random.default_rng(1).random((1_200_000, 1), np.float32))
    expect_one_result("in.npy --regions 5 --samples 2 --max-iterations 1", [3])


def test_some_ranks_have_no_rows():
    write_table("in.csv", [[0, 0], [0, 1], [5, 5], [5, 7]])
    expect_one_result("in.csv --regions 2", [3])


def test_runs_are_spread(text):
    line = f"in.csv --columns 1,2 --label kind {BRIEF} --race --restarts 4"
    expect_one_result(line, [3], "--spread runs")
    points = np.random.default_rng(1).random((60, 2))
    np.save("d.npy", np.linalg.norm(points[:, None] - points, axis=2))
    expect_one_result("--distances d.npy --regions 6")


def test_a_search_resumes_on_another_number_of_ranks(text):
    line = f"in.csv --columns 1,2 --values depth {BRIEF}"
    run(f"clever {line} -o one")
    run(f"clever {line} -o many --time-limit 0", ranks=2)
    run("clever in.csv -o many --resume --max-iterations 3", ranks=3)
    run("clever in.csv -o many --resume --max-iterations 8", ranks=2)
    assert result("many") == result("one")


def test_a_failure_has_the_message_of_one_rank(text):
    Path("bad.csv").write_text(text + "1,north,3,x\n")
    Path("taken").touch()
    for line, status in [
        ("bad.csv --columns 1,2 -o out", 1),
        ("in.csv --columns 1,2 -o taken", 2),
        ("in.csv --columns 1,2 --fitness regression --values depth -o out", 2),
    ]:
        alone = messages(run(f"clever {line}", status=status))
        assert messages(run(f"clever {line}", status=status, ranks=3))[-1] == alone[-1]
        assert not Path("out/summary.json").exists()
