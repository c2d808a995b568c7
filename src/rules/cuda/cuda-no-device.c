/* The driver works, but the GPU that the program wants is not visible to it. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "rules/crash/fault.h"
#include "rules/cuda/cuda_words.h"

static const char variable[] = "CUDA_VISIBLE_DEVICES";

static const char *visible_list(const struct cuda_case *it)
{
    return it->process ? cuda_variable(it->process, variable)
                       : strings_value(&it->node->environment, variable);
}

static int usable_gpus(const struct gpu_node *node)
{
    int count = 0;
    vec_each (device, &node->devices)
        count += device->state == DEVICE_USABLE && strpbrk(device->path, "0123456789");
    return count;
}

static const char *flaw_of(const struct cuda_case *it, const char *list)
{
    struct strings seen = {0}, entries = text_split(it->arena, list, ",");
    int gpus = usable_gpus(it->node);
    if (!*list)
        return "is empty, which hides every GPU";
    vec_each (entry, &entries) {
        if (strings_contain(&seen, *entry))
            return "names a GPU twice, which the driver refuses";
        vec_add(it->arena, &seen, *entry);
    }
    if (text_starts(list, "GPU-") || text_starts(list, "MIG-"))
        return "names no GPU that is here";
    if (!isdigit((unsigned char)*list))
        return "does not start with a GPU's number, which hides every GPU";
    if (gpus && strtol(list, NULL, 10) >= gpus)
        return arena_printf(it->arena, "is out of range: there %s %d GPU%s here, numbered from 0",
                            gpus == 1 ? "is" : "are", gpus, text_plural(gpus));
    return "leaves no GPU visible: it is out of range, or there is none";
}

static void tell_variable(const struct cuda_case *it, const char *list)
{
    HEADLINE(it, "%s sees no GPU: %s=%s %s", cuda_program(it), variable,
             cuda_text(it, text_quote(it->arena, list)), flaw_of(it, list));
    cuda_tell_call(it);
    if (it->process && !text_equal(list, strings_value(&it->process->environment, variable)))
        SAY(it, "The program set that value itself, after it had started.");
    /* In a job, the variable may be all that keeps it off the GPUs of other jobs. */
    if (it->node->in_job)
        ADVISE(it, "leave %s as %s sets it: within a job, GPUs are numbered from 0", variable,
               it->node->scheduler);
    else
        cuda_fix_unset(it, variable);
    if (it->node->in_job || !usable_gpus(it->node))
        cuda_fix_surroundings(it);
}

static void tell_ordinal(const struct cuda_case *it, const char *list)
{
    int count = it->cuda->counted ? it->cuda->gpu_count : (int)it->probe->devices.count;
    const char *which =
        it->call.amount ? arena_printf(it->arena, "GPU %lld", (long long)it->call.amount) : "a GPU";
    HEADLINE(it, "%s asks for %s beyond those that it can see: %d %s visible", cuda_program(it),
             which, count, count == 1 ? "GPU is" : "GPUs are");
    cuda_tell_call(it);
    if (!it->call.name) {
        SAY(it, "cudaSetDevice started the driver and then made no context. That is how it refuses "
                "an ordinal: \"invalid device ordinal\", or CUDA_ERROR_INVALID_DEVICE.");
        fault_tell_frames(it->arena, it->finding, &it->cuda->setups.at->backtrace);
    }
    SAY(it, "Ordinals count from 0 among the visible GPUs, and %s is %s.", variable,
        list ? cuda_text(it, text_quote(it->arena, list)) : "not set");
    ADVISE(it,
           "choose an ordinal below %d, such as the local rank modulo cudaGetDeviceCount; or "
           "give the job more GPUs",
           count);
}

static void tell_suspicion(const struct cuda_case *it)
{
    HEADLINE(it, "%s found %d GPU%s, and ended without using any", cuda_program(it),
             it->cuda->gpu_count, text_plural(it->cuda->gpu_count));
    SAY(it, "It may have wanted more, or given cudaSetDevice an ordinal beyond them. A static "
            "runtime refuses that without a driver call.");
    ADVISE(it,
           "if it says \"invalid device ordinal\", choose one below %d, or give the job more GPUs",
           it->cuda->gpu_count);
}

static void tell_absence(const struct cuda_case *it)
{
    const struct device_file *device = cuda_blocking_device(it->node);
    HEADLINE(it, "%s sees no GPU: the driver finds none that it may use", cuda_program(it));
    cuda_tell_call(it);
    SAY(it, "%s is not set, so it hides none.", variable);
    if (device)
        SAY(it, "%s %s.", device->path,
            device->state == DEVICE_ABSENT ? "does not exist" : "may not be opened");
    if (!cuda_fix_surroundings(it))
        ADVISE(it, "run it on a node with a GPU, where nvidia-smi -L lists one");
}

static bool is_about_ordinal(const struct cuda_case *it)
{
    if (!it->call.name)
        return it->cuda->setups.count && (!it->cuda->counted || it->cuda->gpu_count);
    return it->call.result == CUDA_INVALID_DEVICE && !text_equal(it->call.name, "cuInit");
}

static void tell(const struct cuda_case *it)
{
    const char *list = visible_list(it);
    if (it->doubtful && it->basis == BASIS_SEEN)
        tell_suspicion(it);
    else if (is_about_ordinal(it))
        tell_ordinal(it, list);
    else if (list)
        tell_variable(it, list);
    else
        tell_absence(it);
    cuda_tell_driver(it);
    cuda_tell_actor(it, ACTOR_USER);
}

CUDA_HOOKS(CAUSE_NO_DEVICE, tell)

const struct rule rule_cuda_no_device = {
    .id = "cuda-no-device",
    .rank = RANK_CUDA,
    .summary = "the GPU that the program wants is not visible",
    .explanation =
        "The driver loaded, but showed the program no GPU, or fewer than it counted on. "
        "CUDA_VISIBLE_DEVICES hides every GPU if it is empty, if its first entry is out of range "
        "or not a number, or if it names one twice. The report gives the value at the moment of "
        "cuInit, which the program may have set itself.\n"
        "Ordinals count among the visible GPUs only: with CUDA_VISIBLE_DEVICES=2,3 they are 0 and "
        "1. In a batch job or a container, the GPUs that were not asked for do not exist.",
    .explain = explain,
    .warn = warn,
    .explain_stack = explain,
};
