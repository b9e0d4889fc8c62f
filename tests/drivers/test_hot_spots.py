"""Hot spots, and the p-values of all fitnesses."""

from pathlib import Path

import numpy as np
import pytest
from program import DATA, read_csv, read_numbers, refused, run, write_table
from regions import clever

X, Y = np.random.default_rng(0).random((2, 2000))
DISC = np.hypot(X - 0.4, Y - 0.55) < 0.18
SHAPES = {
    "disc": DISC,
    "strip": np.abs(Y - 0.2 - 0.5 * X) < 0.06,
    "ring": np.abs(np.hypot(X - 0.5, Y - 0.5) - 0.3) < 0.06,
}
A, B = np.random.default_rng(1).normal(size=(2, len(X)))
CHANCE = np.random.default_rng(2).random(len(X))


def write(**columns):
    write_table("in.csv", np.column_stack([X, Y, *columns.values()]), ",".join(["x,y", *columns]))


@pytest.mark.parametrize("shape", SHAPES)
def test_a_planted_shape_is_one_hot_spot(shape):
    write(v=10 + A + 1.5 * SHAPES[shape])
    result = clever("in.csv --fitness hotspot --values v --permutations 19")
    assert result.significant == result.table[:1]
    assert result.overlap(SHAPES[shape]) > 0.6
    values = read_numbers("in.csv")["v"]
    best = result.table[0]
    assert float(best["observed"]) == pytest.approx(values[result.labels == 0].mean())
    assert float(best["expected"]) == pytest.approx(values.mean())
    assert float(best["centroid_x"]) == pytest.approx(X[result.labels == 0].mean())
    run("assign out in.csv -o labels.csv")
    assert Path("labels.csv").read_text() == Path("out/labels.csv").read_text()


def test_a_rare_class_is_found_and_described_in_words():
    write(c=np.where(DISC, 0.51, 0.1) > CHANCE)
    result = clever("in.csv --label c --class 1.0")
    assert result.overlap(DISC) > 0.6
    for text in (result.messages, run("info out").stdout, Path("out/report.html").read_text()):
        assert "1.0" in text
        assert "is high, against 0.1" in text
        assert "1 region stands out from chance" in text
    assert '"0.0"' in refused("clever in.csv --label c --class sick -o other", status=2)


def test_cases_are_judged_by_their_population():
    people = np.ceil(np.exp(6 + A + 3 * X))
    cases = np.random.default_rng(3).poisson(people * np.where(DISC, 2e-3, 1e-3))
    write(cases=cases, people=people)
    result = clever("in.csv --cases cases --population people --permutations 19")
    assert result.overlap(DISC) > 0.7
    seen = cases[result.labels == 0].sum()
    due = people[result.labels == 0].sum() * cases.sum() / people.sum()
    rest = cases.sum() - seen
    ratio = seen * np.log(seen / due) + rest * np.log(rest / (cases.sum() - due))
    best = [float(result.table[0][key]) for key in ("observed", "expected", "reward")]
    assert best == pytest.approx([seen, due, ratio])
    assert clever("in.csv --resume").table == result.table


@pytest.mark.parametrize(("direction", "signs"), [("high", [1]), ("low", [-1]), ("both", [1, -1])])
def test_the_direction_chooses_the_side(direction, signs):
    write(v=A + 2 * DISC - 1.5 * (np.hypot(X - 0.8, Y - 0.2) < 0.18))
    found = clever(f"in.csv --values v --direction {direction} --permutations 39").significant
    sides = [np.sign(float(spot["observed"]) - float(spot["expected"])) for spot in found]
    assert sides[: len(signs)] == signs
    assert set(sides) == set(signs)


def test_a_hot_spot_has_the_least_size():
    write(v=np.exp(2 * A) + 5 * DISC)
    result = clever("in.csv --fitness hotspot --values v --min-size 30 --permutations 19")
    assert min(int(region["size"]) for region in result.table) >= 30


def test_cases_without_population_make_no_hot_spot():
    write(cases=np.random.default_rng(3).poisson(4, len(X)), people=np.where(DISC, 0, 1000))
    result = clever("in.csv --cases cases --population people --permutations 19")
    assert "with a population of 0" in result.messages
    assert result.significant == []


def test_hot_spots_of_other_data_do_not_resume():
    write(v=A + DISC)
    clever("in.csv --fitness hotspot --values v --permutations 0")
    assert "--force" in refused("clever in.csv -o out --resume --direction low", status=1)
    write(v=B)
    assert "--force" in refused("clever in.csv -o out --resume", status=1)


def test_the_time_limit_ends_the_shuffles():
    write(v=A + DISC)
    result = clever("in.csv --fitness hotspot --values v --permutations 1e9 --time-limit 0")
    assert "cut short" in result.messages


def test_a_relationship_that_differs_from_the_overall_one_is_found():
    write(a=A, b=np.where(DISC, 1, 2) * A + B)
    result = clever("in.csv --columns x,y --values b,a --fitness regression")
    assert result.significant[0] == result.table[0]
    assert result.overlap(DISC) > 0.6
    assert float(result.table[0]["slope_a"]) == pytest.approx(1, abs=0.25)


@pytest.mark.parametrize(
    "options",
    [
        "--fitness correlation --values a,b",
        "--fitness colocation --values a,b",
        "--fitness regression --values a,b",
        "--fitness hotspot --values a",
        "--values a",
        "--label c",
    ],
)
def test_nothing_stands_out_in_noise(options):
    write(a=A, b=B, c=CHANCE < 0.5)
    result = clever(f"in.csv --columns x,y --restarts 1 {options}")
    assert result.significant == []
    assert "No region stands out from chance" in result.messages


def test_p_values_of_noise_are_even():
    least = []
    for seed in range(40):
        write_table("in.csv", np.random.default_rng(seed).normal(size=(40, 3)), "x,y,v")
        result = clever("in.csv --fitness hotspot --values v --permutations 19 --force")
        least.append(min(float(region["p_value"]) for region in result.table))
    assert 0.4 < np.mean(least) < 0.65


def test_permutations_can_be_counted_or_turned_off():
    write(v=A * np.where(DISC, 3, 1))
    line = "in.csv --values v --restarts 1 --force --permutations"
    assert float(clever(f"{line} 99").table[0]["p_value"]) == 0.01
    assert "p_value" not in clever(f"{line} 0").table[0]


@pytest.mark.parametrize(
    "options",
    [
        "--fitness hotspot",
        "--cases a",
        "--cases a --population b --values a",
        "--fitness variance --values a --direction low",
        "--fitness hotspot --values a,b",
        "--fitness hotspot --values a --beta 2",
        "--regions 3 --permutations 9",
    ],
)
def test_options_that_do_not_go_together_are_refused(options):
    write(a=A, b=B)
    assert refused(f"clever in.csv --columns x,y -o out {options}", status=2)


@pytest.mark.public_data
@pytest.mark.skipif(not DATA.is_dir(), reason="the public data is absent")
def test_binghamton_comes_first_for_leukemia_in_new_york():
    path = DATA / "scan/new_york_leukemia.csv"
    result = clever("--columns X,Y --cases Cases --population POP8", path)
    in_binghamton = np.array([row["AREANAME"] == "Binghamton city" for row in read_csv(path)])
    assert (result.labels[in_binghamton] == 0).all()
    assert result.significant[0] == result.table[0]


@pytest.mark.ranks
@pytest.mark.parametrize(
    "options",
    [
        "--fitness hotspot --values a --weight w",
        "--cases w --population n",
        "--values a --restarts 4 --evolve",
        "--reward sum(a)/size^0.5 --restarts 2 --spread runs",
    ],
)
def test_ranks_find_and_test_what_one_process_does(options):
    write(a=A + 2 * DISC, w=np.ceil(3 * CHANCE + DISC), n=np.full(len(X), 100))
    line = f"in.csv --columns x,y --permutations 70 {options}"
    assert clever(line, ranks=3).table == clever(line, out="alone").table
    assert Path("out/regions.geojson").read_bytes() == Path("alone/regions.geojson").read_bytes()
