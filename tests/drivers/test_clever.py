import csv
import gzip
import os
import signal
import subprocess
from pathlib import Path

import h5py
import numpy as np
import pytest
from program import DATA, SHOAL, blobs, contents, refused, run, write_table
from regions import Regions, clever


@pytest.fixture
def halves():
    """Writes in.csv, in which `a` follows `b` closely on the left, and returns its rows."""
    random = np.random.default_rng(1)
    x, y = random.random((2, 1500))
    b, noise = random.normal(size=(2, 1500))
    rows = np.c_[x, y, 50 + np.where(x < 0.5, 4 * b + 0.2 * noise, noise), b]
    write_table("in.csv", rows, "x,y,a,b")
    return rows


def test_purity_finds_the_ten_ovals():
    run("generate ovals --points 3359 -o in.csv")
    result = clever("in.csv --fitness purity --label label")
    assert len({region["class"] for region in result.table}) == result.summary["regions"] == 10
    assert result.summary["ari"] > 0.99


def test_statistics_match_numpy(halves):
    def best(line):
        result = clever(f"in.csv --columns x,y --max-iterations 40 --force {line}")
        x, _, a, b = halves[result.members(result.table[0])].T
        assert (x < 0.5).mean() > 0.9
        return {k: float(v) for k, v in result.table[0].items()}, a, b, result.summary["options"]

    region, a, b, _ = best("--values a --nu 2 --beta 1.4 --threshold 1.2")
    assert (region["mean"], region["variance"]) == pytest.approx((a.mean(), a.var()))
    assert region["reward"] == pytest.approx(
        (a.var() / halves[:, 2].var() - 1.2) ** 2 * len(a) ** 1.4
    )
    region, a, b, _ = best("--fitness correlation --values a,b")
    assert region["r_a_b"] == pytest.approx(np.corrcoef(a, b)[0, 1])
    region, a, b, _ = best("--fitness regression --values a,b")
    assert (region["slope_b"], region["intercept"]) == pytest.approx(np.polyfit(b, a, 1))
    region, a, b, _ = best("--fitness colocation --values a,b")
    z = (np.c_[a, b] - halves[:, 2:].mean(0)) / halves[:, 2:].std(0)
    signed = np.maximum(z * [region["sign_a"], region["sign_b"]], 0)
    assert region["strength"] == pytest.approx(signed.prod(1).mean())


@pytest.mark.parametrize("options", ["", "--metric manhattan", "--normalize zscore"])
def test_assign_repeats_the_labels(options):
    write_table("in.csv", np.random.default_rng(0).integers(0, 12, (900, 2)) * [1, 3])
    with open("in.csv", "a") as file:
        file.write("NA,1\n2,2\n")
    result = clever(f"in.csv --regions 9 {options}")
    assert result.labels[900] == -1
    assert run("assign out in.csv -o -").stdout == Path("out/labels.csv").read_text()
    assert "9 regions" in run("info out").stdout


def test_places_are_on_the_globe():
    rows = [[179.9, 0], [-179.9, 0], [180, 0], [0, 89.9], [180, 89.9], [77, 90]]
    write_table("in.csv", rows, "longitude,latitude")
    result = clever("in.csv --regions 2")
    assert result.labels.tolist() == [0, 0, 0, 1, 1, 1]
    assert result.summary["fitness"] == pytest.approx(-4 * 11.1195, 1e-4)
    assert {(r["longitude"], r["latitude"]) for r in result.table} == {("180", "0"), ("77", "90")}
    assert run("assign out in.csv -o -").stdout == Path("out/labels.csv").read_text()


def test_threads_and_resuming_change_nothing(halves):
    def files(folder):
        return {name: data for name, data in contents(folder).items() if name.suffix != ".json"}

    options = "in.csv --columns x,y --values a --samples 10 --restarts 3 --seed 5"
    clever(f"{options} --threads 1", out="one")
    clever(f"{options} --threads 3", out="three")
    assert files("one") == files("three")
    assert clever(f"{options} --time-limit 0").summary["ending"] == "interrupted"
    assert clever("in.csv --resume --max-iterations 3").summary["ending"] == "iteration limit"
    assert clever("in.csv --resume --max-iterations 5000").summary["ending"] == "converged"
    assert files("out") == files("one")
    assert "another fitness" in refused("clever in.csv -o out --resume --beta 2", status=1)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_writes_the_best_so_far(halves, number):
    line = [SHOAL, "clever", "in.csv", "--values", "a", "-o", "out", "--restarts", "100000"]
    screen, terminal = os.openpty()  # where the search shows its progress
    with subprocess.Popen(
        line, stderr=terminal, preexec_fn=lambda: signal.signal(number, signal.SIG_DFL)
    ) as process:
        os.close(terminal)
        shown = b""
        while b"searching" not in shown:
            shown += os.read(screen, 1000)
        process.send_signal(number)
    os.close(screen)
    assert process.returncode == 0
    before = Regions("out").summary
    assert before["ending"] == "interrupted"
    assert clever("in.csv --resume --time-limit 0.5").summary["fitness"] >= before["fitness"]


def test_a_matrix_gives_the_regions_of_its_points():
    points = blobs([[0, 0], [1, 0], [0, 1]], 90)
    write_table("in.csv", points)
    matrix = np.linalg.norm(points[:, None] - points, axis=2)
    np.savetxt("d.csv", matrix, delimiter=",")
    expected = clever("in.csv --regions 3", out="points").labels
    assert (clever("--distances d.csv --regions 3").labels == expected).all()
    assert "--distances" in refused("assign out in.csv -o -", status=2)
    Path("classes.csv").write_text("age,kind\n" + "1,=a\n2,b\n3,c\n" * 30)
    result = clever("classes.csv --label kind --distances d.csv --force")
    assert {region["class"] for region in result.table} == {"'=a", "b", "c"}


@pytest.mark.parametrize(
    ("cells", "words"),
    [
        ("0,1,2\n1,0,2\n", "not square"),
        ("0,1\n-1,0\n", "row 2, column 1"),
        ("0,1,2\n1,0,NaN\n2,1,0\n", "column 3"),
    ],
)
def test_a_bad_matrix_is_refused(cells, words):
    Path("d.csv").write_text(cells)
    assert words in refused("clever --distances d.csv --regions 1 -o out", status=1)


def test_a_fitness_of_zero_is_explained(halves):
    assert "threshold of 99" in clever("in.csv --values a --threshold 99").messages
    write_table("flat.csv", np.c_[halves[:, :2], np.full(1500, 0.1)], "x,y,c")
    result = clever("flat.csv --values c --force")
    assert "c is constant" in result.messages
    assert result.summary["fitness"] == 0
    assert "nan" not in Path("out/regions.csv").read_text()


@pytest.mark.parametrize(
    ("line", "status", "words"),
    [
        ("--fitness purity", 2, "needs --label"),
        ("--fitness medoids", 2, "needs --regions"),
        ("--fitness correlation --values a", 2, "2 to 12 columns"),
        ("--values nothing", 2, "no column"),
        ("--neighbourhood 0", 2, "neighbourhood"),
        ("--regions 1501", 1, "there are 1500"),
    ],
)
def test_wrong_calls(halves, line, status, words):
    assert words in refused(f"clever in.csv -o out {line}", status=status)


def test_results_are_kept(two_blobs):
    clever("in.csv --regions 2")
    assert "--force" in refused("clever in.csv -o out", status=2)
    assert "another method" in refused("stream in.csv -o out --force", status=2)
    with h5py.File("out/model.h5", "r+") as file:
        file.attrs.modify("format_version", 99)
    assert "newer Shoal" in refused("info out", status=1)


@pytest.mark.public_data
@pytest.mark.skipif(not DATA.is_dir(), reason="the public data is absent")
def test_the_best_regions_of_earthquakes_are_deep():
    result = clever(
        "--columns latitude,longitude --metric euclidean --fitness variance --values depth "
        "--initial-regions 50 --samples 15 --resample 12 --nu 2 --threshold 1.2 --beta 1.4",
        DATA / "earthquakes/world.csv.gz",
    )
    assert all(float(region["mean"]) > 120 for region in result.table[:3])
    with gzip.open(DATA / "earthquakes/world.csv.gz", "rt") as file:
        places = np.array([(r["latitude"], r["longitude"]) for r in csv.DictReader(file)], float)
    latitude, longitude = np.median(places[result.members(result.table[0])], axis=0)
    assert -30 < latitude < -10  # Tonga and Fiji
    assert abs(longitude) > 160
