# shellcheck shell=bash
# ======================= SITE DETAILS: the only file to edit =======================
# The job scripts read this on the first node. sbatch reads the two SBATCH_ lines only from the
# shell that submits, so 'source slurm/site.sh' there if you use them.

# export SBATCH_PARTITION=compute
# export SBATCH_ACCOUNT=my-project
# module load gcc openmpi hdf5 boost

# The program, and how to start it: srun (with PMIx) or mpirun.
if [[ -f $WORDSHARD_HOME/CMakeLists.txt ]]; then
  : "${WORDSHARD:=$WORDSHARD_HOME/build/wordshard}"
else
  : "${WORDSHARD:=$(PATH=$WORDSHARD_HOME/../../bin:$PATH command -v wordshard || echo wordshard)}"
fi
: "${WORDSHARD_LAUNCHER:=srun}"
