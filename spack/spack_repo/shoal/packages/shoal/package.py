import json
import shutil
from pathlib import Path

from spack.package import (
    conflicts,
    default_args,
    depends_on,
    extends,
    variant,
    version,
    when,
    which,
    working_dir,
)
from spack_repo.builtin.build_systems.cmake import CMakePackage
from spack_repo.builtin.build_systems.cuda import CudaPackage


class Shoal(CMakePackage, CudaPackage):  # type: ignore[misc]
    """Clustering of streams (PaStream) and of regions (CLEVER), on CPUs and GPUs with Kokkos."""

    # The last commit of the checkout that holds this repository. The attribute `git` in
    # packages.yaml names another, which a `git` in the version would override.
    git = Path(__file__).resolve().parents[5].as_uri()
    version("develop")

    test_requires_compiler = True

    variant("openmp", default=True, description="Use the CPU's cores with OpenMP")
    variant("mpi", default=False, description="Let several ranks share one stream or search")
    variant("kernels", default=True, description="Screen distances with Kokkos Kernels' gemm")
    variant("python", default=False, description="Build the Python package")
    variant("shared", default=False, description="Build shared libraries")
    variant("tests", default=False, description="Build the tests, which --test=root runs")

    with default_args(type="build"):
        depends_on("c")  # for FindHDF5
        depends_on("cxx")
        depends_on("cmake@3.25:")
        depends_on("date@3:")  # only its headers are used

    depends_on("boost@1.74: +program_options")
    # HDF5 1.12.0 lacks H5Pset_file_locking. Shoal makes no parallel HDF5 call.
    depends_on("hdf5@1.10.7:1.10,1.12.1: ~mpi")
    depends_on("nlohmann-json@3.10:")
    depends_on("random123@1.14:")
    depends_on("zlib-api")
    depends_on("mpi@3:", when="+mpi")

    # Shoal runs on Kokkos's default back end, so Kokkos must have just those that are asked for.
    depends_on("kokkos@4.5:5 ~rocm ~sycl ~threads")
    depends_on("kokkos +openmp", when="+openmp")
    depends_on("kokkos ~openmp +serial", when="~openmp")
    depends_on("kokkos ~cuda", when="~cuda")

    with when("+cuda"):
        conflicts("cuda_arch=none", msg="name the GPU, as in cuda_arch=90 for an H100")
        depends_on("cuda@12:")
        depends_on("kokkos +cuda +wrapper cxxstd=20")
        for arch in CudaPackage.cuda_arch_values:
            depends_on(f"kokkos cuda_arch={arch}", when=f"cuda_arch={arch}")
            depends_on(f"kokkos-kernels cuda_arch={arch}", when=f"+kernels cuda_arch={arch}")

    with when("+kernels"):
        # Its defaults are double, and a gemm of its own instead of the site's BLAS.
        depends_on("kokkos-kernels scalars=float")
        depends_on("kokkos-kernels +blas", when="~cuda")
        depends_on("kokkos-kernels +cuda +cublas", when="+cuda")

    with when("+python"):
        extends("python")
        conflicts("^kokkos ~shared ~pic", msg="a Python module needs position-independent code")
        depends_on("python@3.11:", type=("build", "link", "run"))
        depends_on("py-nanobind@2.8:", type="build")
        for package in ("py-narwhals@2.3:", "py-numpy@2.1:", "py-scikit-learn@1.6:"):
            depends_on(package, type="run")

    with when("+tests"), default_args(type="build"):
        for package in ("googletest", "python", "py-h5py", "py-numpy", "py-pytest"):
            depends_on(package)

    def compiler_arguments(self) -> list[str]:
        if not self.spec.satisfies("+cuda"):
            return []
        return [self.define("CMAKE_CXX_COMPILER", self["kokkos"].kokkos_cxx)]

    def python_arguments(self) -> list[str]:
        if not self.spec.satisfies("+python"):
            return []
        return [self.define("SHOAL_PYTHON_FOLDER", self["python"].platlib)]

    def cmake_args(self) -> list[str]:
        return [
            self.define("Kokkos_ROOT", self.spec["kokkos"].prefix),
            self.define_from_variant("BUILD_SHARED_LIBS", "shared"),
            self.define_from_variant("SHOAL_ENABLE_KOKKOS_KERNELS", "kernels"),
            self.define_from_variant("SHOAL_ENABLE_MPI", "mpi"),
            self.define_from_variant("SHOAL_ENABLE_TESTS", "tests"),
            self.define_from_variant("SHOAL_ENABLE_PYTHON", "python"),
            *self.compiler_arguments(),
            *self.python_arguments(),
        ]

    def test_program(self) -> None:
        """find three generated clusters, with both methods"""
        shoal = which(self.prefix.bin.shoal, required=True)
        with working_dir("program", create=True):
            for line in (
                "generate gaussians --points 3000 --clusters 3 -o rows.csv",
                "stream rows.csv --label label -o streamed",
                "clever rows.csv --columns 1,2 --regions 3 -o regions",
            ):
                shoal(*line.split())
            streamed = json.loads(Path("streamed/summary.json").read_text())
            assert (streamed["points"], streamed["clusters"]) == (3000, 3), streamed
            assert json.loads(Path("regions/summary.json").read_text())["regions"] == 3

    def test_library(self) -> None:
        """build and run the installed examples, which check their own results"""
        shutil.copytree(self.prefix.share.doc.shoal.examples, "examples")
        programs = self.spec["cmake"].prefix.bin
        cmake = which(programs.cmake, required=True)
        cmake(
            "-S",
            "examples",
            "-B",
            "build",
            "-DCMAKE_BUILD_TYPE=Release",
            self.define("shoal_ROOT", self.prefix),
            *self.compiler_arguments(),
        )
        cmake("--build", "build")
        which(programs.ctest, required=True)(
            "--test-dir", "build", "--output-on-failure", "--no-tests=error"
        )
