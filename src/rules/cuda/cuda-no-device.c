/* The driver works, but the GPU that the program wants is not visible to it. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "model/cuda_setting.h"
#include "rules/cuda/advice.h"
#include "rules/cuda/node/absence.h"
#include "rules/frames.h"

static const char variable[] = "CUDA_VISIBLE_DEVICES";

static const char *flaw_of_instance(struct context *it)
{
    const struct gpu_node *node = it->cuda->node;
    if (!node->mig_instances.count)
        return node->mig_listed ? "names a MIG instance, and there is none here"
                                : "names no MIG instance that is here";
    return arena_printf(it->arena, "names no MIG instance that it may use (it may use %d of %zu)",
                        cuda_usable_instances(node), node->mig_instances.count);
}

static const char *flaw_of(struct context *it, const char *list)
{
    struct strings seen = {0}, entries = text_split(it->arena, list, ",");
    int gpus = cuda_usable_gpus(it->cuda->node);
    if (!*list)
        return "is empty, which hides every GPU";
    vec_each (entry, &entries) {
        if (strings_contain(&seen, *entry))
            return "names a GPU twice, which the driver refuses";
        vec_add(it->arena, &seen, *entry);
    }
    if (text_starts(list, "MIG-"))
        return flaw_of_instance(it);
    if (text_starts(list, "GPU-"))
        return "names no GPU that is here";
    if (!isdigit((unsigned char)*list))
        return "does not start with a GPU's number, which hides every GPU";
    if (gpus && strtol(list, NULL, 10) >= gpus)
        return arena_printf(it->arena, "is out of range: there %s %d GPU%s here, numbered from 0",
                            gpus == 1 ? "is" : "are", gpus, text_plural(gpus));
    return "leaves no GPU visible: it is out of range, or there is none";
}

static void advise_variable(struct context *it, const char *list)
{
    const struct gpu_node *node = it->cuda->node;
    if (node->in_job)
        cuda_advise_surroundings(it);
    /* In a job, the variable may be all that keeps it off the GPUs of other jobs. */
    if (node->in_job)
        add_fix(it, "leave %s as %s sets it: within a job, GPUs are numbered from 0", variable,
                node->scheduler);
    else
        cuda_advise_unset(it, variable);
    if (!node->in_job && !cuda_usable_gpus(node))
        cuda_advise_surroundings(it);
    if (cuda_names_gpu(list) && !isdigit((unsigned char)*list))
        add_fix(it, "%s nvidia-smi -L; cudiag does not see the UUIDs here",
                cuda_list_is_granted(it->cuda)
                    ? "if the scheduler did set that name, send the administrator the output of"
                    : "or take the name from");
}

static void describe_variable(struct context *it, const char *list)
{
    set_summary(it, "%s sees no GPU: %s=%s %s", cuda_program(it), variable,
                brief(it, quoted(it, list)), flaw_of(it, list));
    add_key_fact(it, "variable", variable);
    cuda_describe_call(it);
    if (it->process && !text_equal(list, strings_value(&it->process->environment, variable)))
        add_evidence(it, "The program set that value itself, after it had started.");
    advise_variable(it, list);
}

static void describe_ordinal(struct context *it, const char *list)
{
    add_to_key(it, "ordinal");
    int count =
        it->cuda->use->counted ? it->cuda->use->gpu_count : (int)it->cuda->probe->devices.count;
    const char *which = it->cuda->call.amount
                            ? arena_printf(it->arena, "GPU %lld", (long long)it->cuda->call.amount)
                            : "a GPU";
    set_summary(it, "%s asks for %s beyond those that it can see: %d %s visible", cuda_program(it),
                which, count, count == 1 ? "GPU is" : "GPUs are");
    cuda_describe_call(it);
    if (!it->cuda->call.name) {
        add_evidence(
            it, "cudaSetDevice started the driver and then made no context. That is how it refuses "
                "an ordinal: \"invalid device ordinal\", or CUDA_ERROR_INVALID_DEVICE.");
        frames_describe(it, &it->cuda->use->setups.at->backtrace);
    }
    add_evidence(it, "Ordinals count from 0 among the visible GPUs, and %s is %s.", variable,
                 list ? brief(it, quoted(it, list)) : "not set");
    add_fix(it,
            "choose an ordinal below %d, such as the local rank modulo cudaGetDeviceCount; or give "
            "the job more GPUs",
            count);
}

static void describe_suspicion(struct context *it)
{
    set_summary(it, "%s found %d GPU%s, and ended without using any", cuda_program(it),
                it->cuda->use->gpu_count, text_plural(it->cuda->use->gpu_count));
    add_evidence(it, "It may have wanted more, or given cudaSetDevice an ordinal beyond them. A "
                     "static runtime refuses that without a driver call.");
    add_fix(it,
            "if it says \"invalid device ordinal\", choose one below %d, or give the job more GPUs",
            it->cuda->use->gpu_count);
}

static void describe_absence(struct context *it, const char *list)
{
    const struct device_file *device = cuda_barring_device(it->cuda);
    set_summary(it, "%s sees no GPU: the driver finds none that it may use", cuda_program(it));
    cuda_describe_call(it);
    if (!list)
        add_evidence(it, "%s is not set, so it hides none.", variable);
    if (device)
        add_evidence(it, "%s%s %s.", brief(it, device->path),
                     cuda_absence(it->cuda) == ABSENCE_MIG_FILE ? ", for a MIG instance," : "",
                     device->state == DEVICE_ABSENT ? "does not exist" : "may not be opened");
    if (cuda_absence(it->cuda) == ABSENCE_IN_DRIVER)
        cuda_advise_silent_driver(it);
    else if (!cuda_advise_surroundings(it))
        add_fix(it, "run it on a node with a GPU, where nvidia-smi -L lists one");
}

/* No list would show a GPU whose files are out of reach. */
static bool is_about_list(struct context *it)
{
    enum absence absence = cuda_absence(it->cuda);
    return it->cuda->call.result != CUDA_NO_DEVICE || absence == ABSENCE_UNEXPLAINED ||
           absence == ABSENCE_LOST_GPU;
}

static bool is_about_ordinal(struct context *it)
{
    if (!it->cuda->call.name)
        return it->cuda->use->setups.count && (!it->cuda->use->counted || it->cuda->use->gpu_count);
    return it->cuda->call.result == CUDA_INVALID_DEVICE &&
           !text_equal(it->cuda->call.name, "cuInit");
}

static bool check(struct context *it)
{
    if (!cuda_match(it, CAUSE_NO_DEVICE))
        return false;
    const char *list = cuda_visible_list(it->cuda);
    if (it->cuda->doubtful && it->cuda->basis == BASIS_SEEN)
        describe_suspicion(it);
    else if (is_about_ordinal(it))
        describe_ordinal(it, list);
    else if (list && is_about_list(it))
        describe_variable(it, list);
    else
        describe_absence(it, list);
    cuda_describe_driver(it);
    cuda_describe_actor(it, ACTOR_USER);
    return true;
}

const struct rule rule_cuda_no_device = {
    .id = "cuda-no-device",
    .check = check,
    .questions = ASK_FAILURE | ASK_WARNING | ASK_RUN,
    .precedence = PRECEDENCE_CUDA,
    .actor = ACTOR_USER,
    .facts = "call error job library scheduler variable",
    .summary = "the GPU that the program wants is not visible",
    .explanation =
        "The driver loaded, but showed the program no GPU, or fewer than it counted on. "
        "CUDA_VISIBLE_DEVICES hides every GPU if it is empty, if its first entry is out of range "
        "or not a number, or if it names one twice. The report gives the value at the moment of "
        "cuInit, which the program may have set itself.\n"
        "Ordinals count among the visible GPUs only: with CUDA_VISIBLE_DEVICES=2,3 they are 0 and "
        "1. In a batch job or a container, the GPUs that were not asked for do not exist.",
};
