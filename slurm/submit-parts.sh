#!/bin/bash
# Runs ppr, recommend or walk as a job array over shares of the sources, then merges the parts.
# Prints the ids of the array and of the merge. The parts stay, as RESULT.I-of-N.h5.
# One job on as many nodes does the same work, but must wait until all of them are free.
#
#   submit-parts.sh --nodes=1 --ntasks=64 --mem=0 -- 16 ppr.h5 ppr --graph g.h5 --sources all
set -eu

submit=(sbatch --parsable)
while (($# > 0)) && [[ $1 != -- ]]; do
  submit+=("$1")
  shift
done
if (($# < 4)) || [[ ! $2 =~ ^[1-9][0-9]*$ || $3 != *.h5 ]]; then
  echo "usage: $0 [SBATCH OPTIONS] -- PARTS RESULT.h5 JOB OPTIONS..." >&2
  exit 2
fi
script=$(dirname "$0")/job.sbatch
count=$2
result=$3
shift 3

# job.sbatch replaces %a in an array's arguments, so the user's own % are doubled.
stem=${result%.h5}
array=$("${submit[@]}" --array="1-$count" \
  "$script" "${@//%/%%}" --part "%a/$count" --output "${stem//%/%%}.%a-of-$count.h5")
echo "$array"
parts=()
for ((part = 1; part <= count; ++part)); do parts+=("$stem.$part-of-$count.h5"); done
"${submit[@]}" --nodes=1 --ntasks=1 --ntasks-per-node=1 --dependency="afterok:${array%;*}" \
  --kill-on-invalid-dep=yes "$script" merge "${parts[@]}" --output "$result"
