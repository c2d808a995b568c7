# shellcheck shell=bash
# What the tests of whole jobs share.
# shellcheck source=tests/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../lib.sh"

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
