/* libcuda and the kernel module belong to different drivers. */
#include <string.h>

#include "base/text.h"
#include "rules/cuda/cuda_words.h"

static void tell_versions(const struct cuda_case *it)
{
    const char *library = it->search->chosen.version, *module = it->node->module_version;
    const char *path = cuda_driver_path(it);
    library = library ? library : it->probe->driver_version;
    HEADLINE(it, "the CUDA driver library%s%s does not match the kernel module%s%s",
             library ? " " : "", library ? library : "", module ? " " : "", module ? module : "");
    cuda_tell_call(it);
    cuda_tell_driver(it);
    if (!library && it->setting.driver_version)
        SAY(it, "It is a driver for CUDA %s.",
            cuda_version_words(it->arena, it->setting.driver_version));
    if (it->call.result == CUDA_COMPAT_NOT_SUPPORTED)
        SAY(it, "It is a forward-compatibility (cuda-compat) library, and those work only on "
                "data-centre GPUs.");
    else if (path && strstr(path, "compat"))
        SAY(it, "A cuda-compat library serves only certain kernel modules older than itself.");
}

static void tell(const struct cuda_case *it)
{
    tell_versions(it);
    bool avoidable = cuda_fix_driver_choice(it);
    if (!avoidable && it->node->container) {
        ADVISE(it, "remove the driver and cuda-compat packages from the container's image: the "
                   "host's driver is mounted into it");
        avoidable = true;
    }
    if (!avoidable || !(cuda_better_driver(it) || it->node->container))
        ADVISE(it,
               "%shave the administrator reboot the node or reload the nvidia module, as is due "
               "after a driver upgrade",
               avoidable ? "if that is the node's only driver, " : "");
    cuda_tell_actor(it, avoidable ? ACTOR_USER : ACTOR_ADMINISTRATOR);
}

CUDA_HOOKS(CAUSE_MISMATCH, tell)

const struct rule rule_cuda_driver_mismatch = {
    .id = "cuda-driver-mismatch",
    .rank = RANK_CUDA,
    .summary = "libcuda does not match the kernel module",
    .explanation =
        "libcuda and the nvidia kernel module must come from the same release of the driver. "
        "cuInit returns 803 if they do not, and 804 if the library is a forward-compatibility one "
        "that this GPU does not support.\n"
        "Either another libcuda came first in the search (a cuda-compat folder, or a copy in a "
        "container image or an environment), or the driver's packages were upgraded while the old "
        "module stayed loaded.",
    .explain = explain,
    .warn = warn,
    .explain_stack = explain,
};
