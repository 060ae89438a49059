#!/bin/bash
# Prepares a graph once, then runs jobs on it side by side. Prints the ids of the Slurm jobs.
#
#   submit-prepared.sh --nodes=4 --ntasks=256 --mem=0 -- g.h5 --graph edges.txt --undirected \
#     -- pagerank --output pr.h5 -- ppr --sources all --output ppr.h5
set -eu

# Moves the arguments before the next -- into `group`.
rest=("$@")
next_group() {
  group=()
  while ((${#rest[@]} > 0)) && [[ ${rest[0]} != -- ]]; do
    group+=("${rest[0]}")
    rest=("${rest[@]:1}")
  done
  rest=("${rest[@]:1}")
}

next_group
submit=(sbatch --parsable "${group[@]}")
next_group
if ((${#group[@]} < 2)); then
  echo "usage: $0 [SBATCH OPTIONS] -- PREPARED.h5 GRAPH OPTIONS [-- JOB OPTIONS]..." >&2
  exit 2
fi
script=$(dirname "$0")/job.sbatch
prepared=${group[0]}

partition=$("${submit[@]}" "$script" partition "${group[@]:1}" --output "$prepared")
echo "$partition"
while ((${#rest[@]} > 0)); do
  next_group
  "${submit[@]}" --dependency="afterok:${partition%;*}" --kill-on-invalid-dep=yes \
    "$script" "${group[@]}" --graph "$prepared"
done
