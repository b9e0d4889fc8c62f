#!/bin/sh
# Starts Shoal on the libraries of its archive.
root=$(dirname "$(readlink -f "$0")")/..
libraries=$root/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}

# Without this variable the program would start itself again to set it, and bypass the loader below.
export OMP_WAIT_POLICY="${OMP_WAIT_POLICY-passive}"

if [ -e "$root/libexec/loader/shoal" ]; then
  exec "$root/libexec/loader/shoal" --library-path "$libraries" "$root/libexec/shoal" "$@"
fi
LD_LIBRARY_PATH=$libraries exec "$root/libexec/shoal" "$@"
