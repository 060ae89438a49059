#!/bin/bash
# cases.sh GRAPHBSP PROBE FOLDER FOLDER: writes every kind of file, with a rank in each folder.
set -eu

graphbsp=$1 probe=$2 first=$3 second=$4

run() { mpirun -np 1 -wdir "$first" "$@" : -np 1 -wdir "$second" "$@"; }
stopped() {
  local status=0
  run "$@" --quiet 2>/dev/null || status=$?
  ((status == 75))
}

run "$graphbsp" partition --graph names.txt --names --quiet --output prepared.h5
run "$graphbsp" pagerank --graph prepared.h5 --iterations 2 --quiet --output pagerank.h5

# The second node must not take the file that it knew under the same temporary name for the new one.
run "$probe" walks --graph ids.txt --steps 30 --width 900 --quiet --output again.tsv
run "$probe" vertices --graph ids.txt --steps 1 --quiet --output again.tsv

run "$probe" rankings --graph ids.txt --steps 60 --width 300 --part 1/2 --quiet --output 1.h5
rows=("$probe" rankings --graph ids.txt --steps 60 --width 300 --part 2/2 --checkpoint saved --output 2.h5)
state=("$probe" vertices --graph ids.txt --steps 3 --checkpoint saved --output vertices.h5)
stopped "${rows[@]}" --signal-at 4
stopped "${state[@]}" --signal-at 2
# A job resumes on whichever nodes are free.
first=$4 second=$3
run "${rows[@]}" --quiet
run "${state[@]}" --quiet
run "$graphbsp" merge 1.h5 2.h5 --quiet --output merged.h5
