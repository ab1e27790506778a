#!/usr/bin/env bash
# A whole study in one job, or one of the stages that slurm/study.sh submits:
#   sbatch slurm/study.sbatch CONFIG --corpus PATH... --data DIR --output DIR
#SBATCH --job-name=wordshard-study
#SBATCH --nodes=1
#SBATCH --ntasks-per-node=1
#SBATCH --cpus-per-task=4
#SBATCH --time=04:00:00
#SBATCH --requeue
#SBATCH --open-mode=append
set -euo pipefail

# Submit from the folder that holds slurm/, or set WORDSHARD_HOME to it. See slurm/site.sh.
: "${WORDSHARD_HOME:=$SLURM_SUBMIT_DIR}"
# shellcheck source=slurm/launch.sh
source "$WORDSHARD_HOME/slurm/launch.sh"

# An array may start at any number.
task=$(((${SLURM_ARRAY_TASK_ID:-0} - ${SLURM_ARRAY_TASK_MIN:-0}) / ${SLURM_ARRAY_TASK_STEP:-1}))
launch study "$@" --tasks "${SLURM_ARRAY_TASK_COUNT:-1}" --task "$task"
