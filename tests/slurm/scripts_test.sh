#!/bin/bash
# scripts_test.sh PROGRAM, under cluster.sh: the shipped scripts give the bits of a plain run.
set -eEu

export GRAPHBSP=$1
# shellcheck source=tests/slurm/helpers.sh
source "$(dirname "$0")/helpers.sh"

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
mv "prepared graph.h5" "caf%c3%a9 %%.h5"
"my scripts/submit-parts.sh" --ntasks=2 -- 3 "%all parts.h5" "${ppr[@]}" --graph "caf%c3%a9 %%.h5"
await queue_is_empty
same plain.h5 "%all parts.h5" source vertex score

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
