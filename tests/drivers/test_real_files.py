"""Files as people have them give the right result, or a message whose advice works."""

import gzip
import importlib.util
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import zipfile
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import pytest
from program import as_text, blobs, refused, run, stream

POINTS = blobs([[0, 0], [1, 1]], 60)
TEXT = as_text(POINTS)
RECORDS = [{"x": x, "y": y} for x, y in POINTS.tolist()]


def write_days(layout, count):
    days = (date(2023, 1, 1) + timedelta(days=i) for i in range(count))
    rows = blobs([[0, 0]], count, sigma=1).tolist()
    lines = (f"{day:{layout}},{x},{y}\n" for day, (x, y) in zip(days, rows, strict=True))
    Path("in.csv").write_text("date,x,y\n" + "".join(lines))


@pytest.mark.parametrize("age", ["30", "30d"])
def test_days_written_as_numbers_expire_by_the_calendar(age):
    write_days("%Y%m%d", 365)
    assert stream(f"in.csv --time date --expire-after {age}").micro["weight"].sum() == 31


def test_macro_takes_a_date_as_the_file_writes_it():
    write_days("%Y%m%d", 365)
    stream("in.csv --time date")
    run("macro out --at 20231231 -o recent")
    summary = json.loads(Path("recent/summary.json").read_text())
    assert summary["window"]["to"] == "2023-12-31T00:00:00Z"


def test_either_advised_format_reads_dates_that_are_in_doubt():
    write_days("%d/%m/%Y", 12)
    message = refused("stream in.csv --time date -o out", status=1)
    ends = [
        stream("in.csv --time date --force", *shlex.split(option)).summary["window"]["to"]
        for option in re.findall(r"--time-format '.*?'", message)
    ]
    assert ends == ["2023-01-12T00:00:00Z", "2023-12-01T00:00:00Z"]


def test_a_log_of_zeek_takes_two_commands():
    rows = (
        f"{1700000000 + i}.5\t192.168.204.{100 + i}\t{x}\t{'-' if i == 7 else y}\n"
        for i, (x, y) in enumerate(POINTS.tolist())
    )
    head = "#separator \\x09\n#fields\tts\tid.orig_h\tx\ty\n#types\ttime\taddr\tdouble\tdouble\n"
    Path("conn.log").write_text(head + "".join(rows))
    advice = re.findall(r"--\w+ [\w,]+", refused("stream conn.log -o out", status=1))
    summary = stream(f"conn.log {' '.join(advice)}").summary
    assert (summary["options"]["columns"], summary["points"]) == (["x", "y"], 59)


def test_missing_takes_a_list_that_starts_with_a_dash():
    Path("in.csv").write_text(TEXT + 20 * "-200.0,-200.0\n" + "-,1\n")
    assert stream("in.csv --missing -200,-").summary["points"] == 60
    assert stream("in.csv --missing - --force").summary["points"] == 80


def test_a_code_for_missing_values_gets_a_warning():
    Path("in.csv").write_text(TEXT + 20 * "-200.0,-200.0\n")
    assert any("--missing -200" in warning for warning in stream("in.csv").summary["warnings"])


def frame():
    return importlib.import_module("pandas").DataFrame(RECORDS)


def write_zip(path):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("table.csv", TEXT)


def write_npz(path):
    with path.open("wb") as file:
        np.savez(file, labels=np.arange(60), points=POINTS)


def write_geojson(path):
    features = [{"geometry": {"coordinates": p}, "properties": {}} for p in POINTS.tolist()]
    path.write_text(json.dumps({"type": "FeatureCollection", "features": features}))


def write_arrow_stream(path):
    arrow = importlib.import_module("pyarrow")
    table = arrow.Table.from_pylist(RECORDS)
    with arrow.ipc.new_stream(str(path), table.schema) as writer:
        writer.write_table(table)


def write_matlab(path):
    importlib.import_module("scipy.io").savemat(path, {"points": POINTS}, appendmat=False)


def write_json_lines(path, opener=open):
    with opener(path, "wt") as file:
        file.writelines(json.dumps(record) + "\n" for record in RECORDS)


def packer(tool):
    return lambda path: path.write_bytes(subprocess.check_output([tool], input=TEXT.encode()))


FORMATS = [
    ("UTF-16", "iconv", lambda path: path.write_text(TEXT, "utf-16")),
    ("UTF-16", "iconv", lambda path: path.write_text(TEXT, "utf-16-be")),
    ("UTF-32", "iconv", lambda path: path.write_text(TEXT, "utf-32")),
    ("zip", "unzip", write_zip),
    ("not with gzip", "xz", packer("xz")),
    ("not with gzip", "bzip2", packer("bzip2")),
    ("not with gzip", "zstd", packer("zstd")),
    ("NumPy", "pandas", write_npz),
    ("JSON lines", "pandas", write_json_lines),
    ("JSON lines", "pandas", lambda path: write_json_lines(path, gzip.open)),
    ("JSON", "pandas", lambda path: path.write_text(json.dumps(RECORDS, indent=8))),
    ("JSON", "pandas", lambda path: frame().to_json(path)),
    ("GeoJSON", "pandas", write_geojson),
    ("Stata", "pandas", lambda path: frame().to_stata(path, version=118, write_index=False)),
    ("Parquet", "pandas pyarrow", lambda path: frame().to_parquet(path)),
    ("Feather", "pandas pyarrow", lambda path: frame().to_feather(path)),
    ("Arrow", "pandas pyarrow", write_arrow_stream),
    ("Excel", "pandas openpyxl", lambda path: frame().to_excel(path, engine="openpyxl")),
    ("OpenDocument", "pandas odf", lambda path: frame().to_excel(path, engine="odf")),
    ("NetCDF", "xarray scipy", lambda path: frame().to_xarray().to_netcdf(path, engine="scipy")),
    ("MATLAB", "pandas scipy", write_matlab),
]


@pytest.mark.parametrize(("name", "needs", "write"), FORMATS)
def test_another_format_is_named_with_a_command_that_converts_it(name, needs, write):
    if not all(shutil.which(need) or importlib.util.find_spec(need) for need in needs.split()):
        pytest.skip(f"needs {needs}")
    write(Path("it's here"))
    message = refused("stream -o out", "it's here", status=1)
    what, command = message.split(" convert it with: ")
    assert name in what
    search = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    subprocess.run(["sh", "-c", command], check=True, env={**os.environ, "PATH": search})
    result = stream("--metric euclidean", shlex.split(command)[-1])
    np.testing.assert_allclose(result.mean, POINTS.mean(axis=0))


def write_gappy(first, end, gap):
    rows = np.random.default_rng(0).random((20_000, 3))
    rows[first:end, 2] = gap
    np.savetxt("in.csv", rows, delimiter=",", header="a,b,c", comments="")


def test_a_column_that_is_empty_only_at_first_is_not_dropped():
    write_gappy(0, 1500, np.nan)
    advice = "--columns a,b,c --skip-bad-rows"
    assert advice in refused("stream in.csv -o out", status=1)
    assert stream(f"in.csv {advice}").summary["points"] == 18_500
    piped = stream("- --force", input=Path("in.csv").read_text())
    assert "stays left out" in piped.summary["warnings"][0]


def test_a_listed_value_that_costs_most_rows_names_its_column():
    write_gappy(700, 20_000, -9900)
    assert "--missing -9900" in stream("in.csv", out="plain").summary["warnings"][0]
    assert "pass --columns a,b or" in run("stream in.csv --missing -9900 -o out", status=1).stderr
    assert stream("in.csv --missing -9900 --columns a,b").summary["points"] == 20_000
