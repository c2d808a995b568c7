# shellcheck shell=bash
# What the tests of whole jobs share.
# shellcheck source=tests/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../lib.sh"

# Both MPIs stay on this machine, and share its cores.
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_oob_tcp_if_include=lo OMPI_MCA_mpi_yield_when_idle=1
export UCX_TLS=self,sm HYDRA_LAUNCHER=fork HYDRA_IFACE=lo HWLOC_COMPONENTS=-gl
export PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe

# merged PATH...: captures the merged report, with its JSON in report.json.
merged() { diagnose --report "$@"; }

# expect_groups TEXT: each group as id:ranks, or as id:count without ranks.
expect_groups() {
    expect_equal "$(jq -r '[.groups[] | "\(.id):\(if .ranks == "" then .count else .ranks end)"] | join(" ")' report.json)" "$1"
}

# build_solvers: good/libsolve.so, and bad/libsolve.so whose constructor crashes.
build_solvers() {
    mkdir good bad
    compile good/libsolve.so -shared -fPIC <<<'int solve(void) { return 0; }'
    compile bad/libsolve.so -shared -fPIC <<<'int solve(void) { return 0; }
__attribute__((constructor)) static void load_tables(void) { *(volatile int *)0 = 0; }'
}

# build_app: ./app, which needs libsolve.so, and exits with the status in its argument.
build_app() {
    build_solvers
    compile app -Lgood -lsolve <<<'#include <stdlib.h>
int solve(void);
int main(int count, char **words) { return solve() + (count > 1 ? atoi(words[1]) : 0); }'
    export LD_LIBRARY_PATH=$PWD/good
}

# break_rank NUMBER: ./wrap runs its arguments, with the bad library on that rank.
break_rank() {
    cat >wrap <<EOF
#!/bin/sh
[ "\${OMPI_COMM_WORLD_RANK:-\${PMI_RANK:-\$SLURM_PROCID}}" != $1 ] || export LD_LIBRARY_PATH=$PWD/bad
exec "\$@"
EOF
    chmod +x wrap
}

# Starts the calling test file again with a network of its own, in which there is only loopback, so
# that the launchers' ports are private. Sets private_network if the system allows that.
enter_private_network() {
    if [[ ${private_network-} ]]; then
        ip link set lo up
        # Slurm asks for AI_ADDRCONFIG, for which 127.0.0.1 alone does not count as having IPv4.
        ip address add 127.0.0.2/8 dev lo
    elif unshare --net ip link set lo up 2>/dev/null; then
        private_network=yes exec unshare --net "$0" "$@"
    fi
}

# build_hangs openmpi|mpich [FLAG...]: ./hangs, from programs/hangs.c, with its launcher in `mpirun`.
build_hangs() {
    need "mpirun.$1" "mpicc.$1"
    # shellcheck disable=SC2034 # for the tests
    mpirun=("mpirun.$1" -n 3)
    export TMPDIR=$PWD
    "mpicc.$1" -O2 "${@:2}" "$tests/job/programs/hangs.c" -o hangs
    [[ -p fifo ]] || mkfifo fifo keyboard
}

# await_ranks COUNT
await_ranks() {
    local rank
    for ((rank = 0; rank < $1; rank++)); do await test -s ready.$rank; done
}

# expect_pattern ID PATTERN [RANKS]
expect_pattern() {
    expect_equal "$(jq -r '.verdict | [.id, .facts.pattern, .facts.ranks // empty] | join(" ")' report.json)" "$*"
}

# look_until_settled ARG...: like diagnose. On a busy machine, ranks may still be on their way to
# the place where they will wait.
look_until_settled() {
    local tries=5
    while diagnose "$@" && [[ $(jq -r .verdict.facts.pattern report.json) == slow ]] && ((--tries)); do :; done
}
