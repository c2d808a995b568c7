/* A key holds the reason alone: its ranks may meet it in different calls, and with different codes.
 */
#include "rules/cuda/nccl/advice.h"

#include "base/text.h"
#include "model/errno_name.h"
#include "rules/call_match.h"
#include "rules/last_message.h"
#include "rules/remedy.h"

enum { INTERFACES_SHOWN = 8, RANKS_SHOWN = 4 };

static void describe_interfaces(struct context *it, const char *value)
{
    const struct nccl_use *nccl = &it->process->nccl;
    if (!nccl->interfaces_listed)
        return add_evidence(it, "The node's interfaces could not be listed.");
    add_evidence(it, "The node's interfaces that are up and have an address: %s.",
                 nccl->interfaces.count ? brief_list(it, &nccl->interfaces, INTERFACES_SHOWN)
                                        : "none");
    vec_each (idle, &nccl->idle_interfaces)
        if (value && *value != '^' && nccl_interface_matches(*idle, value))
            return add_evidence(it, "%s exists, but is down or has no address.", brief(it, *idle));
}

static const char *advise_interface_name(struct context *it, const char *value)
{
    add_fact(it, "variable", "NCCL_SOCKET_IFNAME");
    if (it->process->nccl.interface_set_within) {
        add_evidence(it, "The process did not start with that value: the program set it, or NCCL "
                         "read it from a file.");
        add_fix(it, "remove or correct NCCL_SOCKET_IFNAME where it is set: in the program, "
                    "~/.nccl.conf, /etc/nccl.conf or the file in NCCL_CONF_FILE");
    } else {
        add_fix(it, "unset NCCL_SOCKET_IFNAME");
        add_fix(it, "NCCL then chooses by itself. Or name the interface above by which the nodes "
                    "reach each other; lo will do for one node");
        remedy_set_variable(it, "NCCL_SOCKET_IFNAME", NULL);
    }
    return arena_printf(it->arena, "NCCL_SOCKET_IFNAME=%s names no usable interface of this node",
                        brief(it, value));
}

static const char *advise_interface(struct context *it, const struct nccl_case *found)
{
    const struct nccl_use *nccl = &found->process->nccl;
    const char *value = strings_value(&nccl->variables, "NCCL_SOCKET_IFNAME");
    bool has_root = strings_value(&nccl->variables, "NCCL_COMM_ID");
    describe_interfaces(it, value);
    if (!has_root && (nccl_lacks_interface(nccl) || (value && !nccl->interfaces_listed)))
        return advise_interface_name(it, value);
    if (nccl->variables.count)
        add_evidence(it, "It ran with %s.", brief_list(it, &nccl->variables, INTERFACES_SHOWN));
    if (has_root)
        add_fix(it, "give NCCL_COMM_ID an address in a subnet of one of those interfaces");
    else if (strings_value(&nccl->variables, "NCCL_SOCKET_FAMILY"))
        add_fix(it, "unset NCCL_SOCKET_FAMILY");
    else
        add_fix(it,
                "give the job a network: in its container or namespace, ip address must show "
                "an interface that is up%s",
                value ? " and fits NCCL_SOCKET_IFNAME" : "");
    return "NCCL found no network interface that it may use";
}

/* The driver's state has one GPU for each process. */
static void describe_ranks_gpus(struct context *it)
{
    size_t shown = 0;
    vec_each (other, &it->evidence->processes) {
        const struct nccl_communicator *part = vec_last(&other->nccl.communicators);
        const char *visible = strings_value(&other->cuda.variables, "CUDA_VISIBLE_DEVICES");
        if ((other == it->process || nccl_are_peers(&it->process->nccl, &other->nccl)) &&
            other->nccl.communicators.count == 1 && part->rank >= 0 && other->cuda.counted &&
            other->cuda.setups.count > 1 && shown++ < RANKS_SHOWN)
            add_evidence(it, "Rank %d had chosen GPU %d of the %d that it sees%s%s.", part->rank,
                         other->cuda.gpu, other->cuda.gpu_count,
                         visible ? ", with CUDA_VISIBLE_DEVICES=" : "",
                         visible ? brief(it, visible) : "");
    }
}

static const char *advise_shared_gpu(struct context *it, const struct nccl_case *found)
{
    int gpus = it->process->cuda.counted ? it->process->cuda.gpu_count : 0;
    const char *visible = strings_value(&it->process->cuda.variables, "CUDA_VISIBLE_DEVICES");
    bool too_few = gpus == 1 || (gpus && found->ranks_here > gpus);
    describe_ranks_gpus(it);
    if (gpus && found->ranks_here > 1)
        add_evidence(it, "%d of its ranks ran on this node, with %d GPU%s visible to them.",
                     found->ranks_here, gpus, text_plural(gpus));
    if (too_few) {
        add_fix(it, "start at most %d rank%s on this node, or give the job a GPU for each rank%s",
                gpus, text_plural(gpus), visible ? ", and let CUDA_VISIBLE_DEVICES show them" : "");
    } else if (text_equal(found->failure->call, "ncclCommInitAll")) {
        it->finding.actor = ACTOR_DEVELOPER;
        add_fix(it, "name each GPU only once in the list for ncclCommInitAll");
    } else {
        it->finding.actor = ACTOR_DEVELOPER;
        add_fix(it, "have each rank choose a GPU of its own before it makes the communicator: "
                    "cudaSetDevice(local_rank), or torch.cuda.set_device(local_rank)");
        add_fix(it, "start no more ranks on a node than it has GPUs");
    }
    return "two ranks are on the same GPU";
}

static const char *advise_shared_memory(struct context *it, const struct nccl_case *found)
{
    const struct failed_call *call = found->refusal;
    const struct file_system *room =
        call ? limits_file_system(&it->process->limits, call->argument) : NULL;
    add_fact(it, "path", "/dev/shm");
    if (call)
        add_evidence(it, "NCCL could not %s (%s).", call_attempt_words(it, call),
                     brief(it, errno_text(it->arena, call->error)));
    if (room && room->bytes.size)
        add_evidence(it, "/dev/shm holds %s, with %s in use at the end.",
                     text_size(it->arena, room->bytes.size),
                     text_size(it->arena, room->bytes.used));
    if (call ? failed_call_lacked_space(call) : nccl_case_warns_of(found, "No space left")) {
        add_to_key(it, "ENOSPC");
        add_fix(it, "give /dev/shm more room: --shm-size=1g or --ipc=host for Docker, an emptyDir "
                    "with medium Memory for Kubernetes; or remove what earlier jobs left there");
        return "/dev/shm has no room for NCCL's shared memory";
    }
    add_fix(it, nccl_case_warns_of(found, "attaching")
                    ? "give the ranks of a node one /dev/shm (--ipc=host for containers), and see "
                      "that nothing empties it meanwhile, as RemoveIPC in logind.conf does"
                    : "make /dev/shm a tmpfs that the job may write to: ls -ld /dev/shm");
    return "NCCL could not use shared memory in /dev/shm";
}

static const char *advise_locked_memory(struct context *it, const struct nccl_case *found)
{
    const struct limit *limit = limits_find(&found->process->limits, LIMIT_LOCKED_MEMORY);
    add_evidence(it, "InfiniBand's queues and buffers count as locked memory.");
    remedy_advise_locking(it, limit);
    return arena_printf(it->arena, "ulimit -l lets it lock only %s for the network",
                        text_size(it->arena, limit->soft));
}

static const char *advise_peer_ended(struct context *it, const struct nccl_case *found)
{
    const struct process *peer = found->peer;
    add_evidence(it, "This rank is not the culprit: it failed because another had gone.");
    const struct nccl_communicator *part = peer ? vec_last(&peer->nccl.communicators) : NULL;
    if (!part) {
        add_fix(it, "find the rank that ended first, in the job's output; or run each rank under "
                    "cudiag --collect=DIR, and then cudiag --report DIR");
        return "another rank closed its connection, most likely by ending";
    }
    const char *who = arena_printf(it->arena, "rank %d (pid %d)", part->rank, peer->pid);
    struct message words = last_message(it->arena, peer);
    if (words.lines.count)
        add_evidence(it, "The last words of %s:", who);
    message_quote(it, &words);
    add_fix(it, "find why %s ended first", who);
    return arena_printf(it->arena, "%s had %s", who, outcome_words(it->arena, &peer->outcome));
}

static const char *advise_peer_unreachable(struct context *it, const struct nccl_case *found)
{
    const char *value = strings_value(&it->process->nccl.variables, "NCCL_SOCKET_IFNAME");
    describe_interfaces(it, NULL);
    if (it->process->nccl.variables.count)
        add_evidence(it, "It ran with %s.",
                     brief_list(it, &it->process->nccl.variables, INTERFACES_SHOWN));
    if (nccl_case_warns_of(found, "Connection refused"))
        add_fix(it, "nothing listens at that address: see whether its rank failed first, and that "
                    "the ncclUniqueId is this run's, from a process that is still running");
    add_fix(it,
            "%s the interface by which the nodes reach each other, with no firewall between them",
            value ? "check that NCCL_SOCKET_IFNAME names" : "set NCCL_SOCKET_IFNAME to");
    return "it could not connect to another rank";
}

const char *nccl_advise(struct context *it, const struct nccl_case *found)
{
    static const struct {
        const char *name;
        const char *(*advise)(struct context *it, const struct nccl_case *found);
    } reasons[] = {
        [NCCL_REASON_INTERFACE] = {"interface", advise_interface},
        [NCCL_REASON_SHARED_GPU] = {"shared-gpu", advise_shared_gpu},
        [NCCL_REASON_SHARED_MEMORY] = {"shared-memory", advise_shared_memory},
        [NCCL_REASON_LOCKED_MEMORY] = {"locked-memory", advise_locked_memory},
        [NCCL_REASON_PEER_ENDED] = {NCCL_PEER_ENDED, advise_peer_ended},
        [NCCL_REASON_PEER_UNREACHABLE] = {"peer-unreachable", advise_peer_unreachable},
    };
    if (!reasons[found->reason].advise)
        return NULL;
    add_key_fact(it, "reason", reasons[found->reason].name);
    return reasons[found->reason].advise(it, found);
}
