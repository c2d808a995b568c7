# shellcheck shell=bash
# Programs for real Open MPI and MPICH. The calling file must have entered a private network.
# shellcheck source=tests/job/slurm-lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/slurm-lib.sh"

# shellcheck disable=SC2034 # for the tests
readonly healthy='int main(void) { int size; MPI_Init(0, 0); MPI_Comm_size(MPI_COMM_WORLD, &size);
MPI_Allreduce(MPI_IN_PLACE, &size, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD); return MPI_Finalize(); }'

# build_with openmpi|mpich OUTPUT [FLAGS...] <SOURCE
build_with() {
    need "mpirun.$1" "mpicc.$1"
    export TMPDIR=$PWD
    "mpicc.$1" -g -include mpi.h -x c - -x none -o "$2" "${@:3}"
}

# build_in PREFIX OUTPUT <SOURCE: with the MPI that is installed there.
build_in() {
    need "${1:-/absent}/include/mpi.h"
    export TMPDIR=$PWD
    compile "$2" -I"$1/include" -include mpi.h -L"$1/lib" -lmpi -Wl,-rpath,"$1/lib"
}

# both_ways ID 'LAUNCHER...' 'PROGRAM...' [TEXT...]: the verdict is the same with cudiag around the
# launcher and in each rank. It leaves the merged report.
both_ways() {
    local launcher program outer_status
    read -ra launcher <<<"$2"
    read -ra program <<<"$3"
    diagnose "${launcher[@]}" "${program[@]}"
    expect_verdict "$1" "${@:4}"
    outer_status=$status
    rm -rf records
    capture "${launcher[@]}" "$cudiag" --collect=records "${program[@]}"
    (((status == 0) == (outer_status == 0))) || fail "status $status in the ranks, $outer_status around them"
    cp err ranks.err
    merged records
    expect_verdict "$1" "${@:4}"
}

expect_no_mpi_finding() { expect_json 'all(.findings[]; .id | startswith("mpi-") | not)'; }
