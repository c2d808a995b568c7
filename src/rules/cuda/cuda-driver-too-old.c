/* The driver is older than the program needs. */
#include "base/text.h"
#include "rules/cuda/advice.h"

static const char *driver_words(struct context *it)
{
    const char *release = it->cuda->search->chosen.version;
    const char *name = release ? arena_printf(it->arena, "driver %s", release) : "the driver";
    return it->cuda->setting.driver_version
               ? arena_printf(it->arena, "%s supports only CUDA %s", name,
                              cuda_version_words(it->arena, it->cuda->setting.driver_version))
               : arena_printf(it->arena, "%s is too old for it", name);
}

static const char *describe_runtime(struct context *it)
{
    int needed = cuda_oldest_driver_for(it->cuda->use->runtime_version);
    const char *version = cuda_version_words(it->arena, needed);
    const char *release = cuda_driver_release(needed);
    set_summary(it, "%s needs a driver for CUDA %s or later, but %s", cuda_program(it), version,
                driver_words(it));
    add_evidence(it,
                 "%s has the runtime of CUDA %d, which refuses an older driver as insufficient.",
                 brief(it, it->cuda->use->runtime_object), needed / 1000);
    return release ? arena_printf(it->arena, "driver %s or later", release)
                   : arena_printf(it->arena, "a driver for CUDA %s", version);
}

static const char *describe_function(struct context *it)
{
    const char *function = it->obstacle ? it->obstacle->name : it->cuda->call.name;
    set_summary(it, "%s needs a driver with %s, but %s", cuda_program(it),
                brief_symbol(it, function), driver_words(it));
    if (it->obstacle && it->obstacle->chain.count)
        add_evidence(it, "%s refers to that function, which this libcuda does not define.",
                     brief(it, obstacle_needer(it->obstacle)));
    return "a driver as new as the toolkit that built the program";
}

static bool check(struct context *it)
{
    if (!cuda_match(it, CAUSE_OLD_DRIVER))
        return false;
    enum source source = it->cuda->search->chosen.file.source;
    const char *wanted =
        cuda_driver_is_too_old(it->cuda) ? describe_runtime(it) : describe_function(it);
    bool is_the_nodes =
        source == SOURCE_NONE || source >= SOURCE_CACHE ||
        text_equal(it->cuda->search->chosen.version, it->cuda->node->module_version);
    cuda_describe_call(it);
    add_fact(it, "symbol", it->obstacle ? it->obstacle->name : NULL);
    cuda_describe_driver(it);
    bool avoidable = !is_the_nodes && cuda_better_driver(it) && cuda_advise_driver_choice(it);
    add_fix(it, "%suse a node with %s; on a data-centre GPU, the cuda-compat package also serves",
            avoidable ? "or " : "", wanted);
    if (it->cuda->setting.driver_version)
        add_fix(it, "or rebuild or reinstall the program for CUDA %s",
                cuda_version_words(it->arena, it->cuda->setting.driver_version));
    cuda_describe_actor(it, avoidable ? ACTOR_USER : ACTOR_ADMINISTRATOR);
    return true;
}

const struct rule rule_cuda_driver_too_old = {
    .id = "cuda-driver-too-old",
    .check = check,
    .questions = ASK_FAILURE | ASK_WARNING,
    .precedence = PRECEDENCE_CUDA,
    .actor = ACTOR_ADMINISTRATOR,
    .summary = "the driver is older than the program needs",
    .explanation =
        "A program needs a driver for the major version of the CUDA runtime that it was built "
        "with: 450 for CUDA 11, 525 for 12, 580 for 13. Within a major version an older driver "
        "will do, so that alone is never reported. Before CUDA 11 the minor version counts too. A "
        "program that calls the driver itself needs one that has each function that it names.\n"
        "The old library may be a stray copy that hides a newer driver; the report says how it was "
        "found.",
};
