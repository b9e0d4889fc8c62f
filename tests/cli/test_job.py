"""What every subcommand does under a launcher."""

import pytest
from program import messages, read_csv, run

pytestmark = pytest.mark.ranks


def test_a_subcommand_without_ranks_runs_once():
    assert run("generate gaussians --points 10 -o -", ranks=3).stdout.count("\n") == 11
    run("generate gaussians --points 10 -o rows.csv", ranks=2)
    assert len(read_csv("rows.csv")) == 10
    assert run("stream --help", ranks=2).stdout.count("usage:") == 1


@pytest.mark.parametrize(("line", "status"), [("stream --nonsense", 2), ("info absent", 1)])
def test_a_failure_has_one_message(line, status):
    assert messages(run(line, ranks=3, status=status)) == messages(run(line, status=status))
