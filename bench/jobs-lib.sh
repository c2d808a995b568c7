# shellcheck shell=bash disable=SC2034 # the scripts use these
# What bench/jobs and bench/merge share: a temporary folder in which hpcc can run on two ranks.

build=$(realpath "${1:-$(dirname "$0")/../build}")
cudiag=$build/cudiag
for tool in mpirun.openmpi mpicc.openmpi hpcc; do
    command -v $tool >/dev/null || { echo "${0##*/}: skipped: needs $tool" && exit; }
done
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work" || exit
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_oob_tcp_if_include=lo OMPI_MCA_mpi_yield_when_idle=1
export OPENBLAS_NUM_THREADS=1
mpirun=(mpirun.openmpi -n 2)
printf '%s\n' HPL input HPL.out 8 1 700 1 80 0 1 1 2 16.0 1 2 1 4 1 2 1 1 1 1 1 1 2 64 0 0 1 8 '#' 0 200 0 40 >hpccinf.txt

# row TITLE FIGURE TARGET: the figure is an awk expression.
row() {
    awk "BEGIN { printf \"%-52s %9.3f  %-7s %s\\n\", \"$1\", $2, \"$3\", ($2 $3) ? \"met\" : \"MISSED\" }"
}
