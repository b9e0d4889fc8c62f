"""report.html: its data, its bounds, and the page as headless Chromium draws it."""

import json
import re
import shutil
import subprocess
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pytest
from program import blobs, read_csv, run, stream, write_table

MARKUP = ["<script>alert(1)</script>", "</script><img src=x onerror=alert(1)>", "<!--\"'&amp;"]
needs_chromium = pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")


class Page(HTMLParser):
    """`texts` holds (tag, text) for each run of text."""

    def __init__(self, source):
        super().__init__()
        self.tags, self.texts = [], []
        self.feed(source)

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)

    def handle_data(self, data):
        if self.tags and data.strip():
            self.texts.append((self.tags[-1], data))

    def within(self, tag):
        return [text for name, text in self.texts if name == tag]


def source_of(folder):
    return Path(folder, "report.html").read_text(encoding="utf-8")


def data_of(folder):
    return json.loads(Page(source_of(folder)).within("script")[0])


def drawn(folder, script=""):
    """The page once its own script and this one have run, with nothing on the console."""
    copy = Path("copy.html").resolve()
    copy.write_text(f"{source_of(folder)}<script>{script}</script>", encoding="utf-8")
    flags = "--headless --no-sandbox --disable-gpu --enable-logging=stderr --dump-dom"
    offline = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]
    command = ["chromium", *flags.split(), *offline, "--user-data-dir=browser", copy.as_uri()]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120, check=True)
    assert "CONSOLE" not in done.stderr, done.stderr
    return Page(done.stdout)


def write_hostile_names():
    header = ",".join('"' + name.replace('"', '""') + '"' for name in MARKUP)
    labels = [MARKUP[1].encode(), b"caf\xe9"]
    rows = blobs([[0, 0, 0], [1, 1, 1]], 400)
    lines = [b"%f,%f,%f,%s\n" % (*row, labels[i % 2]) for i, row in enumerate(rows)]
    Path("<b>.csv").write_bytes(header.encode() + b",kind\n" + b"".join(lines))


def test_the_page_holds_the_result(two_blobs):
    result = stream("in.csv")
    data = data_of("out")
    micro = data["micro_clusters"]
    for name in ("id", "weight", "density", "distance", "cluster", "outlier"):
        assert micro[name] == result.micro[name].tolist()
    assert {micro["id"][i] for i in micro["centres"]} == {
        int(cluster["peak_id"]) for cluster in result.clusters
    }
    assert np.allclose(positions(micro["plane"]), result.centroids, atol=1e-4)
    assert not re.search(r"""(src|href)=["']?(?!["']?data:)|url\(|@import""", source_of("out"))


def test_the_page_repeats(two_blobs):
    stream("in.csv --threads 1")
    stream("in.csv --threads 2", out="again")
    assert source_of("out") == source_of("again")


def positions(plane):
    axes = plane["x"], plane["y"]
    return np.transpose(
        [np.interp(a["positions"], [0, a["steps"]], [a["low"], a["high"]]) for a in axes]
    )


def test_many_columns_are_projected_on_weighted_principal_components():
    random = np.random.default_rng(1)
    turn, _ = np.linalg.qr(random.normal(size=(5, 5)))
    write_table("in.csv", 1e8 + random.normal(size=(5000, 5)) * [9, 4, 1, 1, 1] @ turn, "a,b,c,d,e")
    result = stream("in.csv --micro-clusters 100")
    centred = result.centroids - result.mean
    values, vectors = np.linalg.eigh(np.cov(centred.T, fweights=result.micro["weight"]))
    plane = data_of("out")["micro_clusters"]["plane"]
    assert np.allclose(abs(positions(plane)), abs(centred @ vectors[:, [-1, -2]]), atol=0.01)
    assert plane["x"]["variance_share"] == pytest.approx(values[-1] / values.sum(), abs=1e-4)


def test_a_map_is_not_cut_through_its_data():
    rows = blobs([[-20, 179], [-20, -179]], 500, sigma=0.1)
    write_table("in.csv", rows, "lat,lon")
    stream("in.csv")
    longitude = data_of("out")["micro_clusters"]["plane"]["x"]
    assert 178 < longitude["low"] < longitude["high"] < 182


def test_absorption_is_bounded_and_dips_where_the_stream_moves():
    rows = blobs([[0, 0]], 60_000)
    rows[40_000:] += 5
    write_table("in.csv", rows)
    result = stream("in.csv --buffer 100 --micro-clusters 20")
    series = data_of("out")["absorption"]
    assert 128 <= len(series["time"]) <= 256
    assert series["absorbed"][-1] / series["tested"][-1] == result.summary["absorption_rate"]
    lowest = np.argmin(np.diff(series["absorbed"]) / np.diff(series["tested"]))
    assert series["time"][lowest] <= 40_000 < series["time"][lowest + 1]


def test_the_size_is_bounded():
    rows = np.random.default_rng(1).random((12_000, 10))
    lines = [",".join(map(str, row)) + f",{'<' * 200}{i % 900}\n" for i, row in enumerate(rows)]
    Path("in.csv").write_text(
        ",".join("<" * 5000 + str(k) for k in range(11)) + "\n" + "".join(lines)
    )
    options = "--micro-clusters 12000 --merging-factor 0 --expanding-factor 0.001"
    run(f"stream in.csv -o out --label 11 --header yes {options} --clusters 3000 --paper-rule")
    data = data_of("out")
    assert len(data["micro_clusters"]["id"]) <= 10_000 < data["micro_cluster_count"]
    assert len(data["clusters"]) < data["cluster_count"]
    assert Path("out/report.html").stat().st_size < 2_000_000


def test_clever_draws_a_sample_of_rows_in_their_regions():
    rows = blobs([[0, 0], [1, 0], [0, 1]], 60_000)
    write_table("in.csv", rows)
    run("clever in.csv -o out --fitness medoids --regions 3 --max-iterations 5")
    data = data_of("out")
    table = read_csv("out/regions.csv")
    assert [r["reward"] for r in data["regions"]] == [float(r["reward"]) for r in table]
    points, _centroids, sites = np.split(positions(data["map"]["plane"]), [20_000, 20_003])
    assert np.allclose(points.mean(axis=0), 1 / 3, atol=0.01)
    nearest = np.linalg.norm(points[:, None] - sites, axis=2).argmin(axis=1)
    assert [data["map"]["sites"][site] for site in nearest] == data["map"]["regions"]
    assert data["runs"][0][-1] == [data["iterations"], data["fitness"]]


@pytest.mark.parametrize("command", ["stream", "clever --fitness purity"])
def test_names_cannot_leave_the_data(command):
    write_hostile_names()
    run(f"{command} <b>.csv --label kind -o out")
    assert Page(source_of("out")).tags.count("script") == 2
    assert data_of("out")["columns"] == MARKUP


@needs_chromium
@pytest.mark.parametrize("command", ["stream", "clever --fitness purity"])
def test_names_stay_text_in_a_browser(command):
    write_hostile_names()
    run(f"{command} <b>.csv --label kind -o out")
    page = drawn("out")
    assert set(MARKUP) <= set(page.within("th"))
    assert {MARKUP[1], "caf\\xe9"} <= set(page.within("td"))
    assert page.within("h1")[0].endswith(" of <b>.csv")
    assert "img" not in page.tags
    assert page.tags.count("script") == 3


@needs_chromium
def test_the_thresholds_under_the_pointer_give_the_clusters_that_it_says():
    write_table("in.csv", blobs([[0, 0], [1, 0], [0, 1], [5, 5]], 4000, sigma=0.1))
    stream("in.csv")
    page = drawn(
        "out",
        """const graph = document.querySelector(".crosshair");
        const box = graph.querySelector(".frame").getBoundingClientRect();
        graph.dispatchEvent(new PointerEvent("pointermove",
          {clientX: box.left + box.width / 4, clientY: box.bottom - box.height / 2}));""",
    )
    thresholds = page.within("code")[0].removeprefix("shoal macro DIR -o DIR2 ")
    promised = int(re.search(r"This gives (\d+) clusters", " ".join(page.within("p")))[1])
    run(f"macro out -o again {thresholds}")
    assert len(read_csv("again/clusters.csv")) == promised > 1


@needs_chromium
def test_a_window_shows_its_dates_and_keeps_its_options():
    rows = blobs([[0, 0], [1, 1]], 20_000)
    dates = np.datetime64("2024-03-01T00:00") + np.arange(len(rows))
    lines = [f"{date},{x},{y}\n" for date, (x, y) in zip(dates, rows, strict=True)]
    Path("in.csv").write_text("when,x,y\n" + "".join(lines))
    stream("in.csv --time when --snapshot-every 1d")
    run("macro out -o window --horizon 1d --at 2024-03-14T00:00Z")
    data = data_of("window")
    assert data["absorption"] == data_of("out")["absorption"]
    run(f"macro out -o again {data['graph_options']}")
    assert data_of("again") == data
    page = drawn("window")
    assert "2024-03-13 00:00:00 to 2024-03-14 00:00:00" in page.within("b")
    assert any(text.startswith("2024-03-") for text in page.within("text"))
