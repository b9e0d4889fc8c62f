"""`shoal clever --reward`."""

from pathlib import Path

import numpy as np
import pytest
from program import refused
from regions import clever

X, Y = np.random.default_rng(0).random((2, 600))
A, B = np.random.default_rng(1).normal(size=(2, len(X))) * np.where(X < 0.3, 3, 1) + 5
KIND = np.where((Y > 0.6) ^ (np.arange(len(X)) % 9 == 0), "up, left", "down")


@pytest.fixture(autouse=True)
def _table(_in_an_empty_folder):
    lines = [
        f'{x},{y},{a},{b},"{kind}"\n' for x, y, a, b, kind in zip(X, Y, A, B, KIND, strict=True)
    ]
    Path("in.csv").write_text("x,y,a,b (m),kind\n" + "".join(lines))


@pytest.mark.parametrize(
    ("built_in", "reward"),
    [
        ("--values a", "max(0, var(a) / all(var(a)) - 1.2)^2 * size^1.4"),
        ("--values a", "max(0, var(z(a)) - 1.2)^2 * size^1.4"),
        (
            "--label kind --threshold 0.8",
            "max(0, max(mean(kind == 'up, left'), mean(kind != 'up, left')) - 0.8)^1.1 * size^1.3",
        ),
    ],
)
def test_the_papers_fitnesses_can_be_written_out(built_in, reward):
    expected = clever(f"in.csv --columns x,y {built_in}", out="built_in")
    found = clever("in.csv --columns x,y --reward", reward)
    assert (found.labels == expected.labels).all()
    assert found.summary["fitness"] == pytest.approx(expected.summary["fitness"])
    assert [r["p_value"] for r in found.table] == [r["p_value"] for r in expected.table]


def test_every_function_gives_what_numpy_does():
    expected = {
        "sum(-a^2 + 2 * 3 ** 2)": lambda a, _: (18 - a**2).sum(),
        "mean(if(a >= 5, sqrt(a), abs(a) / 2e0))": lambda a, _: np.where(
            a >= 5, np.abs(a) ** 0.5, np.abs(a) / 2
        ).mean(),
        "sd(log(1 + exp(min(a, `b (m)`, 6))))": lambda a, b: np.log1p(
            np.exp(np.minimum(np.minimum(a, b), 6))
        ).std(),
        "cov(a, `b (m)`)": lambda a, b: np.cov(a, b, bias=True)[0, 1],
        "cor(A, `b (m)`)": lambda a, b: np.corrcoef(a, b)[0, 1],
        "mean(a < all(sum(a) / size))": lambda a, _: (a < A.mean()).mean(),
    }
    result = clever(
        "in.csv --regions 3 --restarts 1 --permutations 0 --reward", " + ".join(expected) + " + 1e5"
    )
    members = result.labels == 0
    for name, value in expected.items():
        assert float(result.table[0][name]) == pytest.approx(value(A[members], B[members]))
    assert clever("in.csv --resume").table == result.table


@pytest.mark.parametrize(
    ("reward", "place", "cause"),
    [
        ("max(0, men(a))", "men(a))", "no function"),
        ("mean(a) * (size", "", "expected )"),
        ("mean(a) size", "size", "operator"),
        ("mean(a) * a", "a", "mean(a)"),
        ("mean(a - mean(a))", "mean(a))", "all(mean("),
        ("cov(a)", "cov(a)", "2 arguments"),
        ("mean(a + c)", "c)", 'no column "c"'),
        ("mean(kind == 'left')", "kind == 'left')", '"up, left"'),
        ("mean(a +)", ")", "expected a number"),
        ("size", "size", "needs an aggregate"),
    ],
)
def test_a_wrong_expression_is_pointed_at(reward, place, cause):
    message = refused("clever in.csv --columns x,y -o out --reward", reward, status=2)
    assert f">>> {place} :" in message
    assert cause in message


def test_a_term_that_is_not_finite_is_refused():
    message = refused("clever in.csv --columns x,y -o out --reward mean(log(a))", status=1)
    assert f"in {(A <= 0).sum()} rows" in message
