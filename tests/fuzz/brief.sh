#!/bin/bash
# brief.sh BUILD_FOLDER: runs each fuzzer on a fixed number of inputs from a fixed seed.
# Compared values include addresses, so mutating by them would give each machine other inputs.
set -euo pipefail

words=$(dirname "$0")/words.dict
for name in tables adjacency; do
  log=$1/fuzz_$name.log
  "$1/tests/fuzz/fuzz_$name" -seed=1 -runs=40000 -use_cmp=0 -dict="$words" \
    -artifact_prefix="$1/" 2>"$log" || { tail -n 60 "$log"; exit 1; }
  grep DONE "$log"
done
