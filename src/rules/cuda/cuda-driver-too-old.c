/* The driver is older than the program needs. */
#include "base/text.h"
#include "rules/cuda/cuda_words.h"

static const char *driver_words(const struct cuda_case *it)
{
    const char *release = it->search->chosen.version;
    const char *name = release ? arena_printf(it->arena, "driver %s", release) : "the driver";
    return it->setting.driver_version
               ? arena_printf(it->arena, "%s supports only CUDA %s", name,
                              cuda_version_words(it->arena, it->setting.driver_version))
               : arena_printf(it->arena, "%s is too old for it", name);
}

static const char *tell_runtime(const struct cuda_case *it)
{
    int needed = cuda_oldest_driver_for(it->cuda->runtime_version);
    const char *version = cuda_version_words(it->arena, needed);
    const char *release = cuda_driver_release(needed);
    HEADLINE(it, "%s needs a driver for CUDA %s or later, but %s", cuda_program(it), version,
             driver_words(it));
    SAY(it, "%s has the runtime of CUDA %d, which refuses an older driver as insufficient.",
        cuda_text(it, it->cuda->runtime_object), needed / 1000);
    return release ? arena_printf(it->arena, "driver %s or later", release)
                   : arena_printf(it->arena, "a driver for CUDA %s", version);
}

static const char *tell_function(const struct cuda_case *it)
{
    const char *function = it->obstacle ? it->obstacle->name : it->call.name;
    HEADLINE(it, "%s needs a driver with %s, but %s", cuda_program(it), cuda_text(it, function),
             driver_words(it));
    if (it->obstacle && it->obstacle->chain.count)
        SAY(it, "%s refers to that function, which this libcuda does not define.",
            cuda_text(it, obstacle_needer(it->obstacle)));
    return "a driver as new as the toolkit that built the program";
}

static void tell(const struct cuda_case *it)
{
    enum source source = it->search->chosen.file.source;
    const char *wanted = cuda_driver_is_too_old(it) ? tell_runtime(it) : tell_function(it);
    bool is_the_nodes = source == SOURCE_NONE || source >= SOURCE_CACHE ||
                        text_equal(it->search->chosen.version, it->node->module_version);
    cuda_tell_call(it);
    cuda_tell_driver(it);
    bool avoidable = !is_the_nodes && cuda_better_driver(it) && cuda_fix_driver_choice(it);
    ADVISE(it, "%suse a node with %s; on a data-centre GPU, the cuda-compat package also serves",
           avoidable ? "or " : "", wanted);
    if (it->setting.driver_version)
        ADVISE(it, "or rebuild or reinstall the program for CUDA %s",
               cuda_version_words(it->arena, it->setting.driver_version));
    cuda_tell_actor(it, avoidable ? ACTOR_USER : ACTOR_ADMINISTRATOR);
}

CUDA_HOOKS(CAUSE_OLD_DRIVER, tell)

const struct rule rule_cuda_driver_too_old = {
    .id = "cuda-driver-too-old",
    .rank = RANK_CUDA,
    .summary = "the driver is older than the program needs",
    .explanation =
        "A program needs a driver for the major version of the CUDA runtime that it was built "
        "with: 450 for CUDA 11, 525 for 12, 580 for 13. Within a major version an older driver "
        "will do, so that alone is never reported. Before CUDA 11 the minor version counts too. A "
        "program that calls the driver itself needs one that has each function that it names.\n"
        "The old library may be a stray copy that hides a newer driver; the report says how it "
        "was found.",
    .explain = explain,
    .warn = warn,
};
