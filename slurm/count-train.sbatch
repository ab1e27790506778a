#!/usr/bin/env bash
# Counts a corpus, and then trains on the counts. Options after -- are for training:
#   sbatch slurm/count-train.sbatch COUNTS.h5 MODEL.h5 --corpus PATH... -- --method glove
#SBATCH --job-name=wordshard-count-train
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=1
#SBATCH --cpus-per-task=4
#SBATCH --time=04:00:00
#SBATCH --signal=B:USR1@300
#SBATCH --requeue
#SBATCH --open-mode=append
set -euo pipefail
# Submit from the folder that holds slurm/, or set WORDSHARD_HOME to it. See slurm/site.sh.
: "${WORDSHARD_HOME:=$SLURM_SUBMIT_DIR}"
# shellcheck source=slurm/launch.sh
source "$WORDSHARD_HOME/slurm/launch.sh"

counts=${1:?name the counts file} model=${2:?name the model to write}
shift 2
count_options=()
while (($# > 0)) && [[ $1 != -- ]]; do count_options+=("$1") && shift; done

# Only a requeued job may trust a file that is there: it could be of another corpus.
if [[ ! -e $counts || $(cat "$counts.job" 2>/dev/null) != "$SLURM_JOB_ID" ]]; then
  launch count --output "$counts" "${count_options[@]}"
  echo "$SLURM_JOB_ID" >"$counts.job"
fi
train "$model" --counts "$counts" "${@:2}"
rm -f "$counts.job"
