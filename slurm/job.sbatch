#!/bin/bash
# One graphbsp job, which saves a checkpoint before its time limit and requeues itself.
#
#   sbatch --nodes=4 --ntasks=256 job.sbatch ppr --graph g.h5 --sources all --output ppr.h5
#   sbatch --nodes=4 --ntasks=8 --cpus-per-task=32 job.sbatch pagerank --graph g.h5 --output pr.h5
#
# GRAPHBSP               the program (graphbsp)
# GRAPHBSP_LAUNCHER      srun or mpirun (srun)
# GRAPHBSP_MAX_RESTARTS  how often the job may requeue itself (100)
#
# In a job array, %a in an argument stands for the task's number.
#
#SBATCH --job-name=graphbsp
#SBATCH --time=24:00:00
#SBATCH --signal=B:USR1@300
#SBATCH --requeue
#SBATCH --open-mode=append
set -u

# First of all, as a signal can come at any time. TERM comes from scancel or a pre-emption: the
# ranks get it too, and Slurm decides whether the job runs again.
time_is_up=
trap 'time_is_up=1' USR1
trap : TERM

job=$SLURM_JOB_ID
arguments=("$@")
if [[ -n ${SLURM_ARRAY_TASK_ID:-} ]]; then
  job=${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID
  arguments=("${arguments[@]//%a/$SLURM_ARRAY_TASK_ID}")
fi

resumable=1
checkpoints=graphbsp-checkpoint-$job
case ${1:?name a job and its options} in
  partition | generate | merge | show) resumable='' checkpoints='' ;;
esac
for argument; do
  [[ $argument == --checkpoint || $argument == --checkpoint=* ]] && checkpoints=
done
[[ -n $checkpoints ]] && arguments+=(--checkpoint "$checkpoints")

cores=${SLURM_CPUS_PER_TASK:-1}
case ${GRAPHBSP_LAUNCHER:-srun} in
  srun)
    # Without --kill-on-bad-exit, a dead rank leaves the others waiting.
    launcher=(srun --kill-on-bad-exit --mpi=pmix --cpus-per-task="$cores")
    ;;
  mpirun)
    # By default mpirun kills the ranks two seconds after a TERM, too soon for a checkpoint.
    # It also waits twice this long after any status but 0.
    launcher=(mpirun -np "${SLURM_NTASKS:-$SLURM_JOB_NUM_NODES}" --mca odls_base_sigkill_timeout 10)
    ((cores > 1)) && launcher+=(--map-by node --bind-to none)
    ;;
  *)
    echo "GRAPHBSP_LAUNCHER is srun or mpirun, not $GRAPHBSP_LAUNCHER" >&2
    exit 2
    ;;
esac

"${launcher[@]}" "${GRAPHBSP:-graphbsp}" "${arguments[@]}" &
ranks=$!
# The request is repeated, because ranks that have not started yet miss it.
while kill -0 "$ranks" 2>/dev/null; do
  [[ -n $time_is_up && -n $resumable ]] && kill -USR1 "$ranks" 2>/dev/null
  sleep 5 &
  wait -n "$ranks" $! 2>/dev/null
done
wait "$ranks"
status=$?

if ((status == 0)); then
  [[ -n $checkpoints ]] && rmdir "$checkpoints"
  exit 0
fi
restarts_left=$((${GRAPHBSP_MAX_RESTARTS:-100} - ${SLURM_RESTART_COUNT:-0}))
if [[ -n $time_is_up && -n $resumable ]] && ((status != 2 && restarts_left > 0)); then
  scontrol requeue "$job"
elif [[ -d $checkpoints ]] && ! rmdir "$checkpoints" 2>/dev/null; then
  echo "To resume, submit the job again with --checkpoint $checkpoints" >&2
fi
exit "$status"
