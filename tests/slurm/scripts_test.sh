#!/bin/bash
# scripts_test.sh PROGRAM, under cluster.sh: the shipped scripts give the bits of a plain run.
set -eEu

export GRAPHBSP=$1
folder=$(mktemp -d --suffix=" with spaces")
trap 'rm -rf "$folder"' EXIT
trap 'echo "failed: $BASH_COMMAND"; grep -v ^superstep "$folder"/slurm-*.out | tail -n 30' ERR
cp -r "$(dirname "$0")/../../slurm" "$folder/my scripts"
cd "$folder"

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

"$GRAPHBSP" generate social --scale 11 --quiet --output "the graph.txt"
ppr=(ppr --first-source 0 --num-sources 24 --walks 200 --top 10)
"$GRAPHBSP" "${ppr[@]}" --graph "the graph.txt" --quiet --output plain.h5

echo "ppr on 4 nodes and 64 ranks"
sbatch --nodes=4 --ntasks=64 "my scripts/job.sbatch" "${ppr[@]}" --graph "the graph.txt" \
  --output "64 ranks.h5"
await queue_is_empty
same plain.h5 "64 ranks.h5" source vertex score
[[ $(attribute "64 ranks.h5" ranks) == 64 ]]

echo "partition with dependent jobs, as ranks with threads under mpirun"
GRAPHBSP_LAUNCHER=mpirun "my scripts/submit-prepared.sh" --nodes=2 --ntasks=2 --cpus-per-task=2 \
  -- "prepared graph.h5" --graph "the graph.txt" -- "${ppr[@]}" --threads 2 --output dependent.h5
await queue_is_empty
same plain.h5 dependent.h5 source vertex score

echo "a job array and its merge"
"my scripts/submit-parts.sh" --ntasks=2 -- 3 "all parts.h5" "${ppr[@]}" --graph "prepared graph.h5"
await queue_is_empty
same plain.h5 "all parts.h5" source vertex score

# The log's --verbose lines show when the job is under way.
long=(pagerank --graph "the graph.txt" --iterations 30000)
"$GRAPHBSP" "${long[@]}" --quiet --output undisturbed.h5
for launcher in srun mpirun; do
  echo "a job that is signalled and requeued, under $launcher"
  job=$(GRAPHBSP_LAUNCHER=$launcher sbatch --parsable --nodes=2 --ntasks=2 "my scripts/job.sbatch" \
    "${long[@]}" --verbose --output "requeued $launcher.h5")
  await grep --quiet --no-messages "superstep 2:" "slurm-$job.out"
  scancel --batch --signal=USR1 "$job"
  await is_pending "$job"
  [[ ! -e "requeued $launcher.h5" ]]
  # Not the usual two minutes, nor at once: nodes refuse a job in the second that they ended it.
  scontrol update JobId="$job" StartTime=now+3
  await queue_is_empty
  same undisturbed.h5 "requeued $launcher.h5" vertex score
  (($(attribute "requeued $launcher.h5" resumed) > 0))
done
[[ -z $(find . -name 'graphbsp-checkpoint-*') ]]
