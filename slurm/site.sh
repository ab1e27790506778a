# shellcheck shell=bash
# ======================= SITE DETAILS: the only file to edit =======================
# The job scripts read this on the first node. sbatch reads the two SBATCH_ lines only from the
# shell that submits, so 'source slurm/site.sh' there if you use them.

# export SBATCH_PARTITION=compute
# export SBATCH_ACCOUNT=my-project

# The libraries: the site's modules, or a conda environment. The one that tools/demo made needs
# no line here.
# module load gcc cmake openmpi hdf5 boost
# source ~/miniforge3/bin/activate wordshard

# The program, and how to start it: srun or mpirun.
if [[ -f $WORDSHARD_HOME/CMakeLists.txt ]]; then
  : "${WORDSHARD:=$WORDSHARD_HOME/${WORDSHARD_BUILD:-build}/wordshard}"
else
  : "${WORDSHARD:=$(PATH=$WORDSHARD_HOME/../../bin:$PATH command -v wordshard || echo wordshard)}"
fi
: "${WORDSHARD_LAUNCHER:=srun}"
# What srun gives MPI to start with: pmix for Open MPI, and pmi2 for MPICH.
: "${WORDSHARD_SRUN_MPI:=pmix}"
