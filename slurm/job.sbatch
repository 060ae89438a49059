#!/bin/bash
# One graphbsp job, which saves a checkpoint before its time limit and requeues itself.
#
#   sbatch --nodes=4 --ntasks=256 job.sbatch pagerank --graph g.h5 --output pr.h5
#   sbatch --nodes=4 --ntasks=8 --cpus-per-task=32 --mem=0 job.sbatch \
#     ppr --graph g.h5 --sources all --team-size 1 --output ppr.h5
#
# ppr, recommend and walk form teams of ranks, each with a copy of the graph. They are fastest with a
# rank for each socket, all memory (--mem=0), and --team-size 1 if the graph then fits a rank.
#
# GRAPHBSP               the program (graphbsp)
# GRAPHBSP_LAUNCHER      srun or mpirun (see site_launcher, below)
# GRAPHBSP_MAX_RESTARTS  how often the job may requeue itself (100)
#
# In a job array, %a in an argument stands for the task's number, and %% for %.
#
#SBATCH --job-name=graphbsp
#SBATCH --time=24:00:00
#SBATCH --signal=B:USR2@300
#SBATCH --requeue
#SBATCH --open-mode=append
set -u

# First of all, as a signal can come at any time. USR1 asks for a checkpoint and a requeue. USR2 is
# Slurm's warning, which a job of under five minutes gets at its start, so it only sets a clock.
# TERM comes from scancel or a pre-emption, and the ranks get it too.
time_is_up=
warned=
trap 'time_is_up=1' USR1
trap 'warned=1' USR2
trap : TERM

job_field() { squeue --noheader --jobs="$job" --Format="$1:" | tr -d ' '; }
is_preempted() { [[ $(job_field PreemptTime) == [0-9]* ]]; }

# From Slurm's [[days-]hours:]minutes:seconds. Anything else counts as 0.
seconds_in() {
  [[ $1 =~ ^((([0-9]+)-)?([0-9]+):)?([0-9]+):([0-9]+)$ ]] || { echo 0; return; }
  local part=("${BASH_REMATCH[@]}")
  echo $((((10#0${part[3]} * 24 + 10#0${part[4]}) * 60 + 10#${part[5]}) * 60 + 10#${part[6]}))
}

# The checkpoint gets the last five minutes, or the last quarter of a shorter job.
seconds_until_stop() {
  local margin=$(($(seconds_in "$(job_field TimeLimit)") / 4))
  ((margin < 300)) || margin=300
  if is_preempted; then echo 0; else echo $(($(seconds_in "$(job_field TimeLeft)") - margin)); fi
}

has_open_mpi() { [[ $(mpirun --version 2>&1) == *@(Open MPI|OpenRTE)* ]]; }
site_has_mpi_plugin() {
  local plugin=${SLURM_MPI_TYPE:-$(scontrol show config | awk '$1 == "MpiDefault" { print $3 }')}
  [[ -n $plugin && $plugin != none && $plugin != "(null)" ]]
}
pmix_fits() {
  [[ $(srun --mpi=list 2>&1) == *pmix* ]] && { has_open_mpi || ! command -v mpirun >/dev/null; }
}
# srun where the site has set it up for MPI, or where PMIx will do. An MPI's own mpirun always works.
site_launcher() {
  if site_has_mpi_plugin || pmix_fits || ! command -v mpirun >/dev/null; then echo srun; else echo mpirun; fi
}

with_task_number() {
  local rest=$1
  expanded=
  while [[ $rest == *%* ]]; do
    expanded+=${rest%%\%*}
    rest=${rest#*%}
    case $rest in
      a*) expanded+=$SLURM_ARRAY_TASK_ID rest=${rest:1} ;;
      *) expanded+=% rest=${rest#%} ;;
    esac
  done
  expanded+=$rest
}

job=$SLURM_JOB_ID
arguments=("$@")
if [[ -n ${SLURM_ARRAY_TASK_ID:-} ]]; then
  job=${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID
  for i in "${!arguments[@]}"; do
    with_task_number "${arguments[i]}"
    arguments[i]=$expanded
  done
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
case ${GRAPHBSP_LAUNCHER:-$(site_launcher)} in
  srun)
    # Without --kill-on-bad-exit, a dead rank leaves the others waiting.
    launcher=(srun --kill-on-bad-exit --cpus-per-task="$cores")
    ! site_has_mpi_plugin && pmix_fits && launcher+=(--mpi=pmix)
    ;;
  mpirun)
    # By default Open MPI 4 kills the ranks two seconds after a TERM, too soon for a checkpoint.
    # It also waits twice this long after any status but 0.
    export OMPI_MCA_odls_base_sigkill_timeout=${OMPI_MCA_odls_base_sigkill_timeout:-10}
    launcher=(mpirun -np "${SLURM_NTASKS:-$SLURM_JOB_NUM_NODES}")
    ((cores > 1)) && has_open_mpi && launcher+=(--map-by node --bind-to none)
    ;;
  *)
    echo "GRAPHBSP_LAUNCHER is srun or mpirun, not $GRAPHBSP_LAUNCHER" >&2
    exit 2
    ;;
esac

"${launcher[@]}" "${GRAPHBSP:-graphbsp}" "${arguments[@]}" &
ranks=$!
look_at=0
while kill -0 "$ranks" 2>/dev/null; do
  # Slurm is asked again when the time has come, as the limit may have been raised since.
  if [[ -n $warned && -z $time_is_up ]] && ((SECONDS >= look_at)); then
    look_at=$(($(seconds_until_stop) + SECONDS))
    ((look_at > SECONDS)) || time_is_up=1
  fi
  # The request is repeated, because ranks that have not started yet miss it.
  [[ -n $time_is_up && -n $resumable ]] && kill -USR1 "$ranks" 2>/dev/null
  sleep 2 &
  wait -n "$ranks" $! 2>/dev/null
done
wait "$ranks"
status=$?

if ((status == 0)); then
  [[ -n $checkpoints ]] && rmdir "$checkpoints"
  exit 0
fi

# Before Slurm 24.05, a job that exits within a pre-emption's grace time has simply failed, so it
# must ask too. One that is no longer running was cancelled, and a requeue would bring it back.
should_requeue() {
  ((status != 2 && ${SLURM_RESTART_COUNT:-0} < ${GRAPHBSP_MAX_RESTARTS:-100})) &&
    { [[ -n $time_is_up && -n $resumable ]] || is_preempted; } &&
    [[ $(job_field State) == RUNNING ]]
}
if should_requeue; then
  scontrol requeue "$job"
elif [[ -d $checkpoints ]] && ! rmdir "$checkpoints" 2>/dev/null; then
  echo "To resume, submit the job again with --checkpoint $checkpoints" >&2
fi
exit "$status"
