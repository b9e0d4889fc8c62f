#!/usr/bin/env bash
# usage: backport.sh PREFIX LIBRARY_FOLDER
# Makes the Kokkos libraries of Debian unstable load on this system's older C and C++ libraries. They
# use only a few newer functions, which newer_functions.cpp supplies. If they come to need more, this
# fails at once.
set -euo pipefail
export LC_ALL=C

here=$(dirname "$0")
prefix=$1
lib=$2
supplement=libkokkosbackport.so

fail() {
  echo "Debian unstable's Kokkos has moved beyond this system: $1." >&2
  echo "Install Kokkos 4.5 to 5.x yourself, as with Spack, and set Kokkos_ROOT to it." >&2
  exit 1
}

# Prints "FILE VERSION OFFSET" for each symbol version that a library needs, where OFFSET is that of
# its Elf_Vernaux record.
version_needs() { # LIBRARY
  readelf --wide --version-info "$1" | sed -n '/^Version needs/,$p' |
    awk '$3 == "Offset:" {start = $4} $4 == "File:" {file = $5}
         $2 == "Name:" {sub(":", "", $1); print file, $3, start "+" $1}'
}

system_has() { # FILE VERSION
  grep -q "Name: $2\$" <(readelf --wide --version-info "$(g++ -print-file-name="$1")" |
    sed -n '/^Version definition/,/^$/p')
}

# Makes one record name the version of another, by copying its hash and the offset of its name.
copy_version() { # LIBRARY FROM TO
  local field
  for field in 0 8; do
    dd if="$1" of="$1" bs=1 count=4 skip=$(($2 + field)) seek=$(($3 + field)) conv=notrunc status=none
  done
}

backport() { # LIBRARY
  local file version offset need symbol newer=()
  local -A known=()
  while read -r file version offset; do
    if system_has "$file" "$version"; then known[$file]=$offset; else newer+=("$file $version $offset"); fi
  done < <(version_needs "$1")
  local changes=(--force-rpath --set-rpath "\$ORIGIN")
  for need in "${newer[@]}"; do
    read -r file version offset <<<"$need"
    for symbol in $(nm --dynamic --undefined-only --just-symbols "$1" | sed -n "s/@$version\$//p"); do
      grep -qx "$symbol" <(nm --dynamic --defined-only --just-symbols "$lib/$supplement") ||
        fail "${1##*/} needs $symbol of $version"
      changes+=(--clear-symbol-version "$symbol")
    done
    copy_version "$1" "${known[$file]}" "$offset"
  done
  patchelf "${changes[@]}" "$1"
  ((${#newer[@]} == 0)) || patchelf --add-needed $supplement "$1"
}

mapfile -t libraries < <(find "$lib" -maxdepth 1 -type f -name '*.so.*')
g++ -std=c++20 -O2 -shared -fPIC -Wl,-soname,$supplement "$here/newer_functions.cpp" -o "$lib/$supplement"
for library in "${libraries[@]}"; do backport "$library"; done

trial=$prefix/trial
headers=$(dirname "$(find "$prefix/include" -name Kokkos_Core.hpp)")
g++ -std=c++20 -fopenmp -isystem "$headers" "$here/trial.cpp" -Wl,--no-as-needed "${libraries[@]}" \
  -Wl,-rpath,"$lib" -o "$trial" || fail "a small program cannot be built with it"
LD_BIND_NOW=1 "$trial" --kokkos-disable-warnings || fail "a small program does not run on it"
rm "$trial"
