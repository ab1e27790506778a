#!/usr/bin/env bash
# Submits a study as three jobs: one reads and counts, an array trains, and the last writes the report.
#   slurm/study.sh TASKS [SBATCH OPTION...] -- CONFIG --corpus PATH... --data DIR --output DIR
# Submit it again to finish cells that failed or ran out of time.
set -euo pipefail
WORDSHARD_HOME=$(realpath "$(dirname "$0")/..")
export WORDSHARD_HOME

tasks=${1:-}
if [[ ! $tasks =~ ^[1-9][0-9]*$ || " $* " != *" -- "* ]]; then
  echo "Usage: $0 TASKS [SBATCH OPTION...] -- CONFIG --corpus PATH... --data DIR --output DIR" >&2
  exit 1
fi
shift
sbatch_options=()
while [[ $1 != -- ]]; do sbatch_options+=("$1") && shift; done
shift
study_options=("$@")

# Takes the stage and more options for sbatch, and prints the job's number.
submit() {
  sbatch --parsable "${sbatch_options[@]}" "${@:2}" "$WORDSHARD_HOME/slurm/study.sbatch" \
    "${study_options[@]}" --stage "$1" | cut -d';' -f1
}
count=$(submit count)
train=$(submit train --array="0-$((tasks - 1))" --dependency="afterok:$count" --kill-on-invalid-dep=yes)
report=$(submit report --nodes=1 --ntasks-per-node=1 --dependency="afterany:$train")
echo "Submitted jobs $count (count), $train (train) and $report (report)."
