#!/usr/bin/env bash
# One training run, which requeues itself until it is done:
#   sbatch [SBATCH OPTION...] slurm/train.sbatch MODEL.h5 --method skipgram --corpus PATH...
#SBATCH --job-name=wordshard-train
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

train "${1:?name the model to write, and then give the options of train}" "${@:2}"
