# shellcheck shell=bash
# What the job scripts share: starting the ranks, and requeueing before the time limit.

# Modules and conda's activation scripts read variables that are not set.
set +u
# shellcheck source=slurm/site.sh
source "$WORDSHARD_HOME/slurm/site.sh"
set -u

# The tasks of an array take turns, and the first builds.
build_once() (
  mkdir -p "$build_folder"
  exec 9>>"$build_folder/job.lock" # NFS locks only a file that is open for writing.
  flock 9 || echo "This file system has no locks, so let one job finish building first." >&2
  [[ ! -x $WORDSHARD ]] || return 0
  configure -DWORDSHARD_TESTS=OFF
  build wordshard
)

if [[ -f $WORDSHARD_HOME/tools/setup.sh ]]; then
  # shellcheck source=tools/setup.sh
  source "$WORDSHARD_HOME/tools/setup.sh"
  if [[ $(realpath -m "$WORDSHARD") == "$(realpath -m "$build_folder/wordshard")" ]]; then
    enter_environment
    [[ -x $WORDSHARD ]] || build_once
  fi
fi

# In an array, %a in the script's arguments is the task's number, as it is in sbatch's file names.
[[ -z ${SLURM_ARRAY_TASK_ID:-} ]] || set -- "${@//%a/$SLURM_ARRAY_TASK_ID}"

out_of_time=false
launcher_pid=
# slurm warns only this shell. Both launchers pass the signal on to every rank, unless they have
# just ended.
trap 'out_of_time=true; [[ -z $launcher_pid ]] || kill -USR1 "$launcher_pid" || true' USR1

requeue() {
  local job=$SLURM_JOB_ID
  # One task has the array's own id, which by itself would name them all.
  [[ -z ${SLURM_ARRAY_TASK_ID:-} ]] || job=${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID
  echo "Requeueing job $job, which will go on from its checkpoint."
  scontrol requeue "$job"
  exit
}

# Runs a wordshard command on all ranks.
launch() {
  local status=0
  if $out_of_time; then requeue; fi
  case $WORDSHARD_LAUNCHER in
    srun)
      # slurm 22.05's default barrier lets one node leave MPI_Init early, and its first message can
      # crash a rank of another.
      export SLURM_PMIX_FENCE=${SLURM_PMIX_FENCE:-ring}
      srun --mpi="${WORDSHARD_SRUN_MPI:-pmix}" --kill-on-bad-exit \
        --cpus-per-task="${SLURM_CPUS_PER_TASK:-1}" "$WORDSHARD" "$@" &
      ;;
    mpirun) mpirun --bind-to none "$WORDSHARD" "$@" & ;;
    *) echo "WORDSHARD_LAUNCHER must be srun or mpirun." >&2 && exit 1 ;;
  esac
  launcher_pid=$!
  # The signal ends a wait early, while the ranks are still saving.
  while kill -0 "$launcher_pid" 2>/dev/null; do wait "$launcher_pid" || true; done
  wait "$launcher_pid" || status=$?
  launcher_pid=
  if ((status != 0)) && $out_of_time; then requeue; fi
  return "$status"
}

version_of() { stat -L -c '%i %y' "$1" 2>/dev/null || true; }

# Trains into the model named first, going on from its checkpoint if there is one.
train() {
  local before
  before=$(version_of "$1")
  launch train --output "$1" --checkpoint "$1.checkpoint" --resume --on-signal stop \
    --log "$1.jsonl" "${@:2}"
  # MPICH's mpirun exits with 0 once it has passed a signal on, whatever the ranks did.
  if $out_of_time && [[ $(version_of "$1") == "$before" ]]; then requeue; fi
}
