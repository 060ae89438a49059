#!/bin/bash
# Sourced by the tests that run under cluster.sh: moves to a new folder that has the shipped scripts.

folder=$(mktemp -d --suffix=" with spaces")
trap 'rm -rf "$folder"' EXIT
trap 'echo "failed: $BASH_COMMAND"; grep -v ^superstep "$folder"/slurm-*.out | tail -n 30' ERR
cp -r "$(dirname "$0")/../../slurm" "$folder/my scripts"
cd "$folder" || exit

await() {
  local deadline=$((SECONDS + 240))
  until "$@"; do
    ((SECONDS < deadline)) || { echo "gave up on: $*"; squeue; return 1; }
    sleep 0.2
  done
}
queue_is_empty() { [[ -z $(squeue --noheader) ]]; }
is_pending() { [[ $(squeue --noheader --jobs="$1" --format=%T) == PENDING ]]; }
same() { for dataset in "${@:3}"; do h5diff --quiet "$1" "$2" "/$dataset"; done; }
attribute() { "$GRAPHBSP" show "$1" --attributes | awk -v name="$2" '$1 == name { print $2 }'; }
