#!/usr/bin/env bash
# Unpacks Debian's Kokkos packages into a private prefix, and last writes PREFIX/toolchain.cmake.
# It needs no root and changes nothing outside PREFIX. The libraries then load on this system, in
# programs and in Python alike.
#
#   debian-kokkos.sh openmp  PREFIX   Kokkos 5.x on OpenMP, for which Debian has no Kokkos Kernels
#   debian-kokkos.sh kernels PREFIX   Trilinos's serial Kokkos, with Kokkos Kernels on the system BLAS
set -euo pipefail

flavour=${1:?openmp or kernels}
case $flavour in
  openmp) packages=(libkokkos-dev) ;;
  kernels) packages=(libtrilinos-kokkos-dev libtrilinos-kokkos-kernels-dev trilinos-dev) ;;
  *) echo "debian-kokkos.sh: the flavours are openmp and kernels, not $flavour" >&2 && exit 2 ;;
esac
mkdir -p "${2:?prefix}"
prefix=$(realpath "$2")
triplet=$(gcc -dumpmachine)
lib=$prefix/usr/lib/$triplet

# Only Debian unstable has a current Kokkos. A private apt state keeps it from the system's.
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$work/lists/partial" "$work/cache/archives/partial"
# shellcheck disable=SC2016 # $(REPO_URI) is apt's to expand
mirror=${DEBIAN_MIRROR:-$(apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Label: Debian' |
  sort -u | sed -n 1p)}
: "${mirror:?apt knows no Debian mirror. Run apt-get update, or set DEBIAN_MIRROR}"
echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror sid main" >"$work/sources.list"
apt=(-q -o "Dir::Etc::sourcelist=$work/sources.list" -o Dir::Etc::sourceparts=-
  -o "Dir::State::Lists=$work/lists" -o "Dir::Cache=$work/cache" -o "APT::Sandbox::User=$(id -un)")
apt-get "${apt[@]}" --error-on=any update

# A runtime package's name changes with its version, so ask the -dev packages for it.
mapfile -t runtimes < <(apt-cache "${apt[@]}" depends "${packages[@]/%//sid}" |
  awk '/Depends: lib.*kokkos/ {print $2}')
(cd "$work" && apt-get "${apt[@]}" download "${packages[@]/%//sid}" "${runtimes[@]/%//sid}")
rm -rf "${prefix:?}/usr" "$prefix/toolchain.cmake"
for deb in "$work"/*.deb; do dpkg -x "$deb" "$prefix"; done
"$(dirname "$0")/backport/backport.sh" "$prefix/usr" "$lib"

# Debian's CMake files name /usr outright, and two empty archives that the package leaves out.
sed -i "s#\"/usr/include/kokkos\"#\"$prefix/usr/include/kokkos\"#" "$lib/cmake/Kokkos/KokkosTargets.cmake"
if [[ $flavour == openmp ]]; then
  ar rc "$lib/libkokkosalgorithms.a"
  ar rc "$lib/libkokkossimd.a"
fi

cat >"$prefix/toolchain.cmake" <<CMAKE
list(APPEND CMAKE_PREFIX_PATH "$prefix/usr")
CMAKE
cat >>"$prefix/toolchain.cmake" <<'CMAKE'

# This Kokkos asks for GCC's OpenMP library, and code from clang for LLVM's, which can serve both.
# Were both loaded, the first would bind the main thread under OMP_PROC_BIND, and leave the second
# only that core.
set(shoal_compiler "${CMAKE_CXX_COMPILER}")
if(NOT shoal_compiler)
  set(shoal_compiler "$ENV{CXX}")
endif()
if(shoal_compiler MATCHES "clang[^/]*$")
  execute_process(COMMAND ${shoal_compiler} -print-file-name=libomp.so
                  OUTPUT_VARIABLE shoal_libomp OUTPUT_STRIP_TRAILING_WHITESPACE)
  if(IS_ABSOLUTE "${shoal_libomp}")
    cmake_path(GET shoal_compiler FILENAME shoal_name)
    set(shoal_folder "${CMAKE_CURRENT_LIST_DIR}/${shoal_name}")
    file(MAKE_DIRECTORY "${shoal_folder}")
    file(CREATE_LINK "${shoal_libomp}" "${shoal_folder}/libgomp.so.1" SYMBOLIC)
    set(CMAKE_EXE_LINKER_FLAGS_INIT "-Wl,--disable-new-dtags,-rpath,'${shoal_folder}'")
  endif()
endif()
set(CMAKE_SHARED_LINKER_FLAGS_INIT "${CMAKE_EXE_LINKER_FLAGS_INIT}")
CMAKE
