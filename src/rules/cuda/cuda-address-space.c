/* The driver cannot reserve the address space that it wants. */
#include <sys/resource.h>

#include "base/text.h"
#include "rules/cuda/words.h"
#include "rules/remedy.h"

static void describe_limit(struct context *it, int64_t limit)
{
    set_summary(it, "CUDA cannot start under ulimit -v %lld (%s): it is out of address space",
                (long long)limit / 1024, text_size(it->arena, limit));
    cuda_describe_call(it);
    add_evidence(it,
                 "\"Out of memory\" is misleading: the driver reserves addresses for all of the "
                 "GPU's and the host's memory, far more than it uses, and the limit counts those.");
    add_fix(it, "ulimit -v unlimited");
    add_fix(it, "if that is refused, have the job limited by resident memory and not by address "
                "space: no vmem, pvmem or h_vmem request, and no VSizeFactor in Slurm");
    remedy_set_limit(it, "-v", RLIMIT_AS, RLIM_INFINITY);
    add_to_key(it, "limit");
}

static void describe_sanitizer(struct context *it)
{
    const char *options =
        it->process ? strings_value(&it->process->environment, "ASAN_OPTIONS") : NULL;
    set_summary(it, "AddressSanitizer in %s keeps CUDA from starting", cuda_program(it));
    add_evidence(it,
                 "It protects a range of addresses, its shadow gap, that the driver wants. cuInit "
                 "then returns CUDA_ERROR_OUT_OF_MEMORY (2), however much memory is free.");
    add_evidence(it, "If AddressSanitizer printed a report of its own above, go by that.");
    add_fix(it, "export ASAN_OPTIONS=%sprotect_shadow_gap=0",
            options && *options ? "\"$ASAN_OPTIONS\":" : "");
    add_to_key(it, "sanitizer");
    remedy_set_variable(it, "ASAN_OPTIONS",
                        arena_printf(it->arena, "%s%sprotect_shadow_gap=0", options ? options : "",
                                     options ? ":" : ""));
}

static bool check(struct context *it)
{
    if (!cuda_match(it, CAUSE_ADDRESS_SPACE))
        return false;
    int64_t limit = cuda_address_limit(it->cuda);
    if (limit > 0 && it->cuda->call.name)
        describe_limit(it, limit);
    else
        describe_sanitizer(it);
    cuda_describe_driver(it);
    cuda_describe_actor(it, ACTOR_USER);
    return true;
}

const struct rule rule_cuda_address_space = {
    .id = "cuda-address-space",
    .check = check,
    .questions = ASK_FAILURE | ASK_WARNING | ASK_RUN,
    .precedence = PRECEDENCE_CUDA,
    .actor = ACTOR_USER,
    .facts = "call error library limit variable",
    .summary = "CUDA cannot reserve its address space",
    .explanation =
        "cuInit reserves many gigabytes of addresses, so that the host and the GPUs can share one "
        "address space. If it cannot, it says \"out of memory\", even on an empty GPU.\n"
        "There are two usual causes. A limit on address space (ulimit -v), which some batch "
        "systems set from the memory request. And AddressSanitizer, unless ASAN_OPTIONS has "
        "protect_shadow_gap=0. cudiag cannot watch a program with AddressSanitizer, so there the "
        "finding is an inference; --try-fix tests it.",
};
