/* The first warning that tells of a cause decides, since the later ones follow from it. Where NCCL
 * gave none, the variables, the ranks and the failed calls may tell. The wordings are those of
 * releases 2.13 to 2.30. */
#include "rules/cuda/nccl/reason.h"

#include <fnmatch.h>
#include <string.h>

#include "base/text.h"
#include "model/cuda_setting.h"
#include "model/known_object.h"
#include "rules/cuda/nccl/tie.h"

static const struct {
    const char *pattern;
    enum nccl_reason reason;
} wordings[] = {
    {"*no *interface found*", NCCL_REASON_INTERFACE},
    {"*Duplicate GPU detected*", NCCL_REASON_SHARED_GPU},
    {"*Ranks are using the same GPU*", NCCL_REASON_SHARED_GPU},
    {"Error*/dev/shm*", NCCL_REASON_SHARED_MEMORY},
    {"Error*shared memory*", NCCL_REASON_SHARED_MEMORY},
    {"*ibv_reg_*Cannot allocate memory*", NCCL_REASON_LOCKED_MEMORY},
    {"*ibv_create_*Cannot allocate memory*", NCCL_REASON_LOCKED_MEMORY},
    {"*ibv_reg_mr failed", NCCL_REASON_LOCKED_MEMORY},
    {"*ibv_create_[cq][qp] failed", NCCL_REASON_LOCKED_MEMORY},
    {"*Connection closed by remote peer*", NCCL_REASON_PEER_ENDED},
    {"*Connection reset by peer*", NCCL_REASON_PEER_ENDED},
    {"*Broken pipe*", NCCL_REASON_PEER_ENDED},
    {"*connect to *", NCCL_REASON_PEER_UNREACHABLE},
    {"*Connect: exceeded *", NCCL_REASON_PEER_UNREACHABLE},
};

static enum nccl_reason reason_in(const char *warning)
{
    for (size_t i = 0; i < COUNT_OF(wordings); i++)
        if (fnmatch(wordings[i].pattern, warning, FNM_CASEFOLD) == 0)
            return wordings[i].reason;
    return NCCL_REASON_OTHER;
}

bool nccl_case_warns_of(const struct nccl_case *found, const char *text)
{
    vec_each (warning, &found->warnings)
        if (strstr(*warning, text))
            return true;
    return false;
}

bool nccl_lacks_interface(const struct nccl_use *nccl)
{
    const char *value = strings_value(&nccl->variables, "NCCL_SOCKET_IFNAME");
    /* NCCL passes over a value of one letter. */
    if (!value || strlen(value) < 2 || !nccl->interfaces_listed)
        return false;
    vec_each (interface, &nccl->interfaces)
        if (nccl_interface_matches(*interface, value))
            return false;
    return true;
}

/* A rank also talks to its own proxy thread over a socket. When that thread fails, the rank is told
 * of a remote peer. */
static enum nccl_reason reason_in_warnings(const struct nccl_case *found)
{
    vec_each (warning, &found->warnings) {
        enum nccl_reason reason = reason_in(*warning);
        if (reason == NCCL_REASON_LOCKED_MEMORY &&
            !limits_find(&found->process->limits, LIMIT_LOCKED_MEMORY))
            return NCCL_REASON_OTHER;
        if (reason)
            return reason < NCCL_REASON_PEER_ENDED || warning == found->warnings.at
                       ? reason
                       : NCCL_REASON_OTHER;
    }
    return NCCL_REASON_OTHER;
}

static const struct failed_call *refusal_in_shm(const struct nccl_case *found)
{
    vec_each_reversed (call, &found->process->failed_calls)
        if (known_object_is(call->caller, KNOWN_NCCL) &&
            call->time_ns >= found->failure->since_ns && call->time_ns <= found->failure->time_ns &&
            path_is_within(call->argument, "/dev/shm") && call->operation != OPERATION_REMOVE)
            return call;
    return NULL;
}

static bool has_ended(const struct process *process)
{
    return process->outcome.ending == ENDING_EXIT || process->outcome.ending == ENDING_SIGNAL;
}

static bool lost_a_peer_too(const struct nccl_use *nccl)
{
    return nccl->failures.count && nccl->warnings.count &&
           reason_in(nccl->warnings.at->text) == NCCL_REASON_PEER_ENDED;
}

static const struct process *first_peer_to_end(const struct nccl_case *found)
{
    const struct process *first = found->process;
    vec_each (other, &found->evidence->processes)
        if (has_ended(other) && other->end_ns < first->end_ns && !lost_a_peer_too(&other->nccl) &&
            nccl_are_peers(&found->process->nccl, &other->nccl))
            first = other;
    return first == found->process ? NULL : first;
}

static int count_ranks_here(const struct nccl_case *found)
{
    const struct nccl_communicator *own = vec_last(&found->process->nccl.communicators);
    int count = 0;
    if (!own || !own->id)
        return own ? own->size : 0;
    vec_each (other, &found->evidence->processes)
        vec_each (communicator, &other->nccl.communicators)
            count += communicator->id == own->id && cuda_see_same_gpus(found->process, other);
    return count < own->size ? count : own->size;
}

static enum nccl_reason reason_without_warnings(const struct nccl_case *found)
{
    const struct process *process = found->process;
    int result = found->failure->result;
    if (nccl_lacks_interface(&process->nccl) && result != NCCL_INVALID_ARGUMENT)
        return NCCL_REASON_INTERFACE;
    /* A GPU that is listed twice is the one misuse of ncclCommInitAll that has no warning. */
    if (result == NCCL_INVALID_USAGE &&
        ((process->cuda.gpu_count && found->ranks_here > process->cuda.gpu_count) ||
         (process->nccl.keeps_warnings && text_equal(found->failure->call, "ncclCommInitAll"))))
        return NCCL_REASON_SHARED_GPU;
    return result == NCCL_SYSTEM_ERROR && found->refusal ? NCCL_REASON_SHARED_MEMORY
                                                         : NCCL_REASON_OTHER;
}

/* To those that connect or send, a rank that has died looks like a fault of the network. */
static bool follows_death_of_peer(const struct nccl_case *found)
{
    const struct nccl_failure *failure = found->failure;
    if (!found->peer || found->peer->end_ns > failure->time_ns)
        return false;
    return found->reason == NCCL_REASON_PEER_UNREACHABLE
               ? !found->peer->nccl.failures.count
               : !found->reason && outcome_failed(&found->peer->outcome) &&
                     (failure->result == NCCL_REMOTE_ERROR || failure->result == NCCL_SYSTEM_ERROR);
}

struct nccl_case nccl_case_of(struct arena *arena, const struct evidence *evidence,
                              const struct process *process, const struct nccl_failure *failure)
{
    struct nccl_case found = {.evidence = evidence,
                              .process = process,
                              .failure = failure,
                              .warnings = nccl_warnings_of(arena, &process->nccl, failure)};
    found.refusal = refusal_in_shm(&found);
    found.peer = first_peer_to_end(&found);
    found.ranks_here = count_ranks_here(&found);
    if (nccl_failed_in_cuda(&process->nccl, failure))
        return found;
    found.reason =
        found.warnings.count ? reason_in_warnings(&found) : reason_without_warnings(&found);
    if (follows_death_of_peer(&found))
        found.reason = NCCL_REASON_PEER_ENDED;
    return found;
}
