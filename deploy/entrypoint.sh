#!/bin/sh
# Numba uses only a cache that it can write to, so it gets a copy of the image's.
# On a CPU unlike the builder's, it compiles again into that copy.
set -eu
mkdir -p "$NUMBA_CACHE_DIR"
cp -Rf /opt/leanric/numba-cache/. "$NUMBA_CACHE_DIR"
exec leanric "$@"
