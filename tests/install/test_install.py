"""Uses a build as its users do: installed, as a package, as a subproject and as an archive."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ["SHOAL_BUILD"])
CMAKE = os.environ["CMAKE"]
PLUGIN_HOST = """
int run_example(int, char**);
int main(int argc, char** argv) { return run_example(argc, argv); }
"""
COUNT_ROWS = """
#include <iostream>
#include <shoal/io/table_reader.hpp>
int main(int, char** argv) {
  shoal::io::TableReader reader({argv[1]}, {});
  long rows = 0;
  for (shoal::io::Chunk chunk; reader.next(chunk);) rows += chunk.rows();
  std::cout << rows;
}
"""


def run(*words, status=0, **options):
    done = subprocess.run(list(map(str, words)), capture_output=True, text=True, **options)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr


def install(tmp_path_factory, *options):
    """Installs, then moves the folder: nothing may depend on where it was."""
    folder = tmp_path_factory.mktemp("install")
    run(CMAKE, "--install", BUILD, "--prefix", folder / "first", *options)
    return (folder / "first").rename(folder / "moved here")


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    return install(tmp_path_factory)


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    return install(tmp_path_factory, "--component", "archive")


@pytest.fixture
def project(tmp_path):
    folder = shutil.copytree(SOURCE / "tests/install/project", tmp_path / "project")
    for example in ("own_fitness.cpp", "cluster_rows.cpp"):
        shutil.copy(SOURCE / "examples" / example, folder)
    (folder / "plugin_host.cpp").write_text(PLUGIN_HOST)
    (folder / "count_rows.cpp").write_text(COUNT_ROWS)
    return folder


def expect_three_clusters(shoal, folder):
    for line in (
        "generate gaussians --points 3000 --clusters 3 -o rows.csv",
        "stream rows.csv --label label -o streamed",
        "clever rows.csv --columns 1,2 --regions 3 --restarts 1 -o regions",
    ):
        run(shoal, *line.split(), cwd=folder)
    streamed = json.loads((folder / "streamed/summary.json").read_text())
    assert (streamed["points"], streamed["clusters"]) == (3000, 3)
    assert json.loads((folder / "regions/summary.json").read_text())["regions"] == 3


def test_the_installed_program_runs(prefix, tmp_path):
    expect_three_clusters(prefix / "bin/shoal", tmp_path)


def test_the_package_names_neither_the_checkout_nor_the_build(prefix):
    files = list(prefix.rglob("*.cmake"))
    assert files
    for file in files:
        assert not any(f"{folder}/" in file.read_text() for folder in (SOURCE, BUILD)), file


def test_a_project_builds_its_own_fitness_against_the_package(prefix, project):
    options = [f"-Dshoal_ROOT={prefix}", "-DSHOAL_COMPONENTS=io", "-DCMAKE_CXX_FLAGS=-Og"]
    run(CMAKE, "-B", "build", *options, cwd=project)
    run(CMAKE, "--build", "build", cwd=project)
    assert "quartile:" in run(project / "build/own_fitness")
    assert "4 clusters" in run(project / "build/plugin_host")
    (project / "rows.csv").write_text("x,y\n0.5,2\n3,4.5\n1,1\n")
    assert run(project / "build/count_rows", project / "rows.csv") == "3"


def test_an_unknown_component_is_refused(prefix, project):
    options = [f"-Dshoal_ROOT={prefix}", "-DSHOAL_COMPONENTS=python"]
    assert "shoal_FOUND" in run(CMAKE, "-B", "build", *options, cwd=project, status=1)


def test_a_subproject_needs_only_the_library_s_dependencies(project):
    options = [
        f"-DSHOAL_SOURCE={SOURCE}",
        f"-DKokkos_DIR={os.environ['SHOAL_KOKKOS_DIR']}",
        "-DSHOAL_ENABLE_KOKKOS_KERNELS=OFF",
        *(f"-DCMAKE_DISABLE_FIND_PACKAGE_{name}=ON" for name in ("Boost", "GTest", "HDF5")),
    ]
    run(CMAKE, "-B", "build", *options, cwd=project)
    run(CMAKE, "--install", "build", "--prefix", "prefix", cwd=project)
    assert not (project / "prefix").exists()


def test_the_archive_runs_through_a_link_on_its_own_kokkos(archive, tmp_path):
    link = tmp_path / "shoal"
    link.symlink_to(archive / "bin/shoal")
    expect_three_clusters(link, tmp_path)

    # With no OMP_WAIT_POLICY, as the program would then start itself again.
    variables = {"PATH": os.defpath, "LD_DEBUG": "libs"}
    started = re.findall(r"calling init: (.*)", run(link, "info", env=variables))
    assert any(path.startswith(str(archive)) for path in started)
    for path in started:
        assert path.startswith(str(archive)) or not re.search("kokkos|hdf5|boost", path)


def test_the_archive_has_the_licences_of_what_it_bundles(archive):
    projects = " ".join(path.parent.name for path in archive.glob("licences/*/*")).lower()
    for name in ("kokkos", "hdf5", "boost", "json", "random123", "date"):
        assert name in projects


def test_cpack_refuses_a_build_for_this_cpu_alone(tmp_path):
    cpack = [Path(CMAKE).with_name("cpack"), "--config", BUILD / "CPackConfig.cmake"]
    output = run(*cpack, "-D", "CPACK_SHOAL_FLAGS=-O3 -march=native", cwd=tmp_path, status=1)
    assert "./dev package" in " ".join(output.split())
    assert not list(tmp_path.glob("*.tar.gz"))


@pytest.mark.skipif(not shutil.which("patchelf"), reason="needs patchelf")
def test_a_kokkos_that_needs_an_unknown_function_is_refused(tmp_path):
    (tmp_path / "lib").mkdir()
    (tmp_path / "versions").write_text("GLIBC_9.9 { future; };")
    shared = ["gcc", "-shared", "-fPIC", "-xc", "-", "-xnone"]
    newer = ["-Wl,-soname,libm.so.6,--version-script,versions", "-o", "newer.so"]
    run(*shared, *newer, input="void future(void) {}", cwd=tmp_path)
    caller = "void future(void); void call(void) { future(); }"
    run(*shared, "newer.so", "-o", "lib/libkokkoscore.so.9", input=caller, cwd=tmp_path)
    output = run(SOURCE / "cmake/backport/backport.sh", tmp_path, tmp_path / "lib", status=1)
    assert "libkokkoscore.so.9 needs future of GLIBC_9.9" in output
    assert "set Kokkos_ROOT" in output
