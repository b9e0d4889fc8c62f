#!/bin/sh
# Starts Shoal on the libraries of its archive.
root=$(dirname "$(readlink -f "$0")")/..
libraries=$root/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}

# Otherwise the program would start itself again to set these, and bypass the loader below.
if [ -z "${OMP_WAIT_POLICY+set}" ]; then
  export OMP_WAIT_POLICY=passive GOMP_SPINCOUNT="${GOMP_SPINCOUNT-3000}"
fi

if [ -e "$root/libexec/loader/shoal" ]; then
  exec "$root/libexec/loader/shoal" --library-path "$libraries" "$root/libexec/shoal" "$@"
fi
LD_LIBRARY_PATH=$libraries exec "$root/libexec/shoal" "$@"
