/* The only code for this GPU is PTX from a newer toolkit than the driver. */
#include "base/text.h"
#include "rules/cuda/advice.h"
#include "rules/cuda/code/rebuild.h"

static int ptx_version(struct context *it)
{
    int newest = 0;
    struct gpu_targets targets = {0};
    if (it->cuda->code)
        targets = device_code_targets(it->arena, it->cuda->code, NULL);
    vec_each (target, &targets)
        newest = target->ptx_version > newest ? target->ptx_version : newest;
    return newest;
}

static const char *ptx_words(struct context *it, int version)
{
    return version ? arena_printf(it->arena, "PTX %d.%d", version / 10, version % 10) : "PTX";
}

static bool check(struct context *it)
{
    if (!cuda_match(it, CAUSE_NEW_PTX))
        return false;
    int ptx = ptx_version(it), driver = it->cuda->setting.driver_version;
    int limit = cuda_ptx_limits(driver).possible, needed = ptx ? cuda_version_for_ptx(ptx) : 0;
    set_summary(it, "%s has only %s for %s, and that is newer than the driver can compile",
                cuda_code_words(it), ptx_words(it, ptx), cuda_gpu_words(it));
    cuda_describe_call(it);
    cuda_describe_code(it);
    if (driver)
        add_evidence(
            it, "The driver is for CUDA %s%s%s. Minor-version compatibility does not cover PTX.",
            cuda_version_words(it->arena, driver), limit ? ", and compiles up to " : "",
            limit ? ptx_words(it, limit) : "");
    cuda_describe_driver(it);
    cuda_describe_actor(it, it->cuda->setting.ptx_only ? ACTOR_USER : ACTOR_DEVELOPER);
    if (it->cuda->setting.ptx_only)
        cuda_advise_unset(it, "CUDA_FORCE_PTX_JIT");
    cuda_advise_target(it);
    if (needed > driver)
        add_fix(it, "or use a node with %s", cuda_driver_words(it, needed));
    else
        add_fix(it, "or build it with a toolkit that is no newer than the driver");
    return true;
}

const struct rule rule_cuda_ptx_too_new = {
    .id = "cuda-ptx-too-new",
    .check = check,
    .questions = ASK_FAILURE | ASK_WARNING,
    .precedence = PRECEDENCE_CUDA,
    .actor = ACTOR_DEVELOPER,
    .facts = "call error gpu library variable",
    .summary = "the PTX is newer than the driver can compile",
    .explanation =
        "The program has no machine code for this GPU, so the driver must compile its PTX. A "
        "driver knows PTX only up to that of its own CUDA version, even where it runs the programs "
        "of a later minor version.\n"
        "Machine code for the GPU avoids the compilation, and also shortens the first start.",
};
