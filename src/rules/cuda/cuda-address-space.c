/* The driver cannot reserve the address space that it wants. */
#include <sys/resource.h>

#include "base/text.h"
#include "rules/cuda/cuda_words.h"

static void tell_limit(const struct cuda_case *it, int64_t limit)
{
    HEADLINE(it, "CUDA cannot start under ulimit -v %lld (%s): it is out of address space",
             (long long)limit / 1024, text_size(it->arena, limit));
    cuda_tell_call(it);
    SAY(it,
        "\"Out of memory\" is misleading: the driver reserves addresses for all of the GPU's and "
        "the host's memory, far more than it uses, and the limit counts those.");
    ADVISE(it, "ulimit -v unlimited");
    ADVISE(it, "if that is refused, have the job limited by resident memory and not by address "
               "space: no vmem, pvmem or h_vmem request, and no VSizeFactor in Slurm");
    it->finding->remedy =
        (struct remedy){.sets_limit = true, .resource = RLIMIT_AS, .limit = RLIM_INFINITY};
}

static void tell_sanitizer(const struct cuda_case *it)
{
    const char *options =
        it->process ? strings_value(&it->process->environment, "ASAN_OPTIONS") : NULL;
    HEADLINE(it, "AddressSanitizer in %s keeps CUDA from starting", cuda_program(it));
    SAY(it, "It protects a range of addresses, its shadow gap, that the driver wants. cuInit then "
            "returns CUDA_ERROR_OUT_OF_MEMORY (2), however much memory is free.");
    SAY(it, "If AddressSanitizer printed a report of its own above, go by that.");
    ADVISE(it, "export ASAN_OPTIONS=%sprotect_shadow_gap=0",
           options && *options ? "\"$ASAN_OPTIONS\":" : "");
    vec_add(it->arena, &it->finding->remedy.variables,
            arena_printf(it->arena, "ASAN_OPTIONS=%s%sprotect_shadow_gap=0", options ? options : "",
                         options ? ":" : ""));
}

static void tell(const struct cuda_case *it)
{
    int64_t limit = cuda_address_limit(it);
    if (limit > 0 && it->call.name)
        tell_limit(it, limit);
    else
        tell_sanitizer(it);
    cuda_tell_driver(it);
    cuda_tell_actor(it, ACTOR_USER);
}

CUDA_HOOKS(CAUSE_ADDRESS_SPACE, tell)

const struct rule rule_cuda_address_space = {
    .id = "cuda-address-space",
    .rank = RANK_CUDA,
    .summary = "CUDA cannot reserve its address space",
    .explanation =
        "cuInit reserves many gigabytes of addresses, so that the host and the GPUs can share one "
        "address space. If it cannot, it says \"out of memory\", even on an empty GPU.\n"
        "There are two usual causes. A limit on address space (ulimit -v), which some batch "
        "systems set from the memory request. And AddressSanitizer, unless ASAN_OPTIONS has "
        "protect_shadow_gap=0. cudiag cannot watch a program with AddressSanitizer, so there the "
        "finding is an inference; --try-fix tests it.",
    .explain = explain,
    .warn = warn,
    .explain_stack = explain,
};
