/* NCCL's own names and conventions. */
#include "model/nccl.h"

#include <string.h>

#include "base/text.h"

static const struct {
    const char *name, *text;
} results[] = {
    [NCCL_CUDA_ERROR] = {"ncclUnhandledCudaError", "unhandled cuda error"},
    [NCCL_SYSTEM_ERROR] = {"ncclSystemError", "unhandled system error"},
    [NCCL_INTERNAL_ERROR] = {"ncclInternalError", "internal error"},
    [NCCL_INVALID_ARGUMENT] = {"ncclInvalidArgument", "invalid argument"},
    [NCCL_INVALID_USAGE] = {"ncclInvalidUsage", "invalid usage"},
    [NCCL_REMOTE_ERROR] = {"ncclRemoteError", "remote process exited"},
    [NCCL_TIMEOUT] = {"ncclTimeout", "timeout"},
};

const char *nccl_result_name(int result)
{
    return (size_t)result < COUNT_OF(results) ? results[result].name : NULL;
}

const char *nccl_result_text(int result)
{
    return (size_t)result < COUNT_OF(results) ? results[result].text : NULL;
}

/* Up to release 2.8, the minor had one digit. */
const char *nccl_version_words(struct arena *arena, int version)
{
    int major = version < 10000 ? 1000 : 10000;
    return arena_printf(arena, "%d.%d.%d", version / major, version % major / 100, version % 100);
}

bool nccl_call_joins(const char *call)
{
    return text_starts(call, "ncclCommInit");
}

const struct nccl_communicator *nccl_awaited(const struct nccl_use *nccl)
{
    vec_each (communicator, &nccl->communicators)
        if (communicator->awaited)
            return communicator;
    return NULL;
}

bool nccl_are_peers(const struct nccl_use *one, const struct nccl_use *other)
{
    vec_each (mine, &one->communicators)
        vec_each (theirs, &other->communicators)
            if (mine->id && mine->id == theirs->id)
                return one != other;
    return false;
}

/* A list of prefixes, each with an optional :port. ^ before it excludes them, and = makes them
 * whole names. */
bool nccl_interface_matches(const char *interface, const char *value)
{
    SCRATCH_ARENA(scratch);
    bool excludes = *value == '^', is_exact = value[excludes] == '=', is_empty = true;
    struct strings entries = text_split(&scratch, value + excludes + is_exact, ",");
    vec_each (entry, &entries) {
        size_t length = strcspn(*entry, ":");
        if (length && !strncmp(interface, *entry, length) && !(is_exact && interface[length]))
            return !excludes;
        is_empty &= !length;
    }
    return is_empty != excludes;
}
