#!/bin/bash
# site_test.sh GRAPHBSP PROBE, under cluster.sh: what a site does to a job. It waits out a time limit
# of a minute, so .ci/run runs it and ctest does not.
set -eEu

export GRAPHBSP=$1
probe=$2
# shellcheck source=tests/slurm/helpers.sh
source "$(dirname "$0")/helpers.sh"

"$GRAPHBSP" generate social --scale 8 --quiet --output g.txt
pagerank=(pagerank --graph g.txt --iterations 3)
"$GRAPHBSP" "${pagerank[@]}" --quiet --output plain.h5
# 270 supersteps of three rows.
long=(walks --graph g.txt --steps 810)
"$probe" "${long[@]}" --quiet --output undisturbed.h5

# submit_long RESULT MILLISECONDS_A_SUPERSTEP SBATCH_OPTION...
submit_long() {
  GRAPHBSP=$probe sbatch --parsable "${@:3}" "my scripts/job.sbatch" "${long[@]}" --sleep "$2" \
    --verbose --output "$1"
}
under_way() { await grep --quiet --no-messages "superstep 2:" "slurm-$1.out"; }
has_ended() { [[ -z $(squeue --noheader --jobs="$1") ]]; }
has_stopped() { is_pending "$1" || has_ended "$1"; }
state_of() { squeue --noheader --states=all --jobs="$1" --format=%T; }
# resumes JOB RESULT: the job is requeued, and then ends as if nothing had happened.
resumes() {
  await has_stopped "$1"
  if is_pending "$1"; then scontrol update JobId="$1" StartTime=now+3; fi
  await has_ended "$1"
  same undisturbed.h5 "$2" walk
  (($(attribute "$2" resumed) > 0))
}

# It runs beside the rest.
short=$(submit_long short.h5 200 --time=1 --nodelist=n4 --ntasks=1)

echo "pre-emption with a grace time"
job=$(submit_long preempted.h5 30 --nodelist=n1,n2 --ntasks=2)
under_way "$job"
sbatch --quiet --partition=urgent --nodes=1 --nodelist=n2 --ntasks=16 --wrap=true
resumes "$job" preempted.h5

echo "scancel"
job=$(submit_long cancelled.h5 200 --nodelist=n1,n2 --ntasks=2)
under_way "$job"
scancel "$job"
await has_ended "$job"
[[ $(state_of "$job") == CANCELLED && ! -e cancelled.h5 ]]

echo "commands in an interactive step, and an srun from there"
cat >typed.sh <<END
"$GRAPHBSP" ${pagerank[*]} --output typed-1.h5
"$GRAPHBSP" ${pagerank[*]} --output typed-2.h5
srun --overlap --mpi=pmix "$GRAPHBSP" ${pagerank[*]} --output typed-srun.h5; exit
END
for plugin in none pmix; do
  rm -f typed-*.h5
  # script gives srun the terminal that it needs.
  timeout 100 script --quiet --command "srun --mpi=$plugin --nodelist=n1 --ntasks=2 --pty bash --norc" \
    slurm-typed.out <typed.sh >/dev/null
  for name in 1 2 srun; do same plain.h5 "typed-$name.h5" vertex score; done
  [[ $(attribute typed-2.h5 ranks) == 1 && $(attribute typed-srun.h5 ranks) == 2 ]]
done

echo "a site whose Slurm has no PMIx"
mkdir bin
cat >bin/srun <<END
#!/bin/bash
[[ \$1 == --mpi=list ]] && echo none && exit
[[ \$* == *--mpi=pmix* ]] && exit 1
exec $(command -v srun) "\$@"
END
chmod +x bin/srun
PATH=$PWD/bin:$PATH sbatch --wait --quiet --nodelist=n1,n2 --ntasks=2 "my scripts/job.sbatch" \
  "${pagerank[@]}" --output site.h5
same plain.h5 site.h5 vertex score
[[ $(attribute site.h5 ranks) == 2 ]]

echo "a time limit of one minute"
resumes "$short" short.h5
# Slurm's warning comes within 30 seconds, which are 450 rows.
(($(attribute short.h5 resumed) > 480))
