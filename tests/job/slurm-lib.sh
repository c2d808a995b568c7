# shellcheck shell=bash
# A real Slurm, with munge. The calling file must have entered a private network.
# shellcheck source=tests/job/jobs-lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/jobs-lib.sh"
PATH+=:/usr/sbin
declare -A slurmd_of

stop_daemons() {
    scancel --user="$(id -un)" || true
    await no_jobs
    kill "${daemons[@]}"
    wait
}
no_jobs() { [[ ! $(squeue --noheader) ]]; }
nodes_are_idle() {
    local pid
    for pid in "${daemons[@]}"; do kill -0 "$pid" || fail "a daemon has ended: $(tail ./*.log)"; done
    [[ $(sinfo --noheader --format=%t 2>/dev/null) == idle ]]
}

# start_slurm [NODE...]: a slurmd with 4 CPUs for each, in slurmd_of[NODE]. Without any, one under this host's name.
# shellcheck disable=SC2120 # the nodes are optional
start_slurm() {
    local node port=6818
    need root munged slurmctld slurmd srun sbatch
    [[ ${private_network-} ]] || skip 'needs a network namespace'
    mkdir state spool
    (umask 077 && head -c 128 /dev/urandom >munge.key)
    export SLURM_CONF=$PWD/slurm.conf
    cat >slurm.conf <<EOF
ClusterName=test
SlurmctldHost=${HOSTNAME%%.*}(127.0.0.1)
SlurmUser=root
AuthType=auth/munge
AuthInfo=socket=$PWD/munge.socket
StateSaveLocation=$PWD/state
SlurmdSpoolDir=$PWD/spool/%n
SlurmctldPidFile=$PWD/slurmctld.pid
SlurmdPidFile=$PWD/slurmd.%n.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SchedulerParameters=batch_sched_delay=0
SlurmdParameters=config_overrides
$(for node in "${@:-${HOSTNAME%%.*}}"; do echo "NodeName=$node NodeAddr=127.0.0.1 Port=$((port++)) CPUs=4"; done)
PartitionName=all Nodes=ALL Default=YES
EOF
    munged --foreground --force --key-file="$PWD/munge.key" --socket="$PWD/munge.socket" --pid-file="$PWD/munge.pid" \
        --seed-file="$PWD/munge.seed" &>munge.log &
    daemons=($!)
    trap 'kill "${daemons[@]}"' EXIT
    await test -S munge.socket
    slurmctld -D &>slurmctld.log &
    daemons+=($!)
    for node in "${@:-${HOSTNAME%%.*}}"; do
        mkdir "spool/$node"
        # shellcheck disable=SC2016 # for the inner shell
        unshare --uts sh -c '[ "$2" = 0 ] || hostname "$1"; exec slurmd -D -N "$1"' sh "$node" $# &>"slurmd.$node.log" &
        daemons+=($!)
        # shellcheck disable=SC2034 # for the tests
        slurmd_of[$node]=$!
    done
    await nodes_are_idle
    trap stop_daemons EXIT
}
