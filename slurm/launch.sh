# shellcheck shell=bash
# What the job scripts share: starting the ranks, and requeueing before the time limit.

# shellcheck source=slurm/site.sh
source "$WORDSHARD_HOME/slurm/site.sh"

# Builds the program if this is a fresh clone.
if [[ ! -x $WORDSHARD && $WORDSHARD == "$WORDSHARD_HOME/build/wordshard" ]]; then
  (
    flock 9
    cmake -S "$WORDSHARD_HOME" -B "$WORDSHARD_HOME/build" -DWORDSHARD_TESTS=OFF
    cmake --build "$WORDSHARD_HOME/build" --parallel "$(nproc)" --target wordshard
  ) 9<"$WORDSHARD_HOME/CMakeLists.txt"
fi

out_of_time=false
launcher_pid=
# slurm warns only this shell. Both launchers pass the signal on to every rank.
trap 'out_of_time=true; [[ -z $launcher_pid ]] || kill -USR1 "$launcher_pid"' USR1

requeue() {
  echo "Requeueing job $SLURM_JOB_ID, which will go on from its checkpoint."
  scontrol requeue "$SLURM_JOB_ID"
  exit
}

# Runs a wordshard command on all ranks.
launch() {
  local status=0
  if $out_of_time; then requeue; fi
  case $WORDSHARD_LAUNCHER in
    srun) srun --mpi=pmix --kill-on-bad-exit --cpus-per-task="${SLURM_CPUS_PER_TASK:-1}" "$WORDSHARD" "$@" & ;;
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

# Trains into the model named first, going on from its checkpoint if there is one.
train() {
  launch train --output "$1" --checkpoint "$1.checkpoint" --resume --on-signal stop \
    --log "$1.jsonl" "${@:2}"
}
