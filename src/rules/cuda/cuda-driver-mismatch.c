/* libcuda and the kernel module belong to different drivers. */
#include <string.h>

#include "base/text.h"
#include "rules/cuda/advice.h"

static void describe_versions(struct context *it)
{
    const char *library = it->cuda->search->chosen.version,
               *module = it->cuda->node->module_version;
    const char *path = cuda_driver_path(it->cuda);
    library = library ? library : it->cuda->probe->driver_version;
    set_summary(it, "the CUDA driver library%s%s does not match the kernel module%s%s",
                library ? " " : "", library ? library : "", module ? " " : "",
                module ? module : "");
    cuda_describe_call(it);
    cuda_describe_driver(it);
    if (!library && it->cuda->setting.driver_version)
        add_evidence(it, "It is a driver for CUDA %s.",
                     cuda_version_words(it->arena, it->cuda->setting.driver_version));
    if (it->cuda->call.result == CUDA_COMPAT_NOT_SUPPORTED)
        add_evidence(it, "It is a forward-compatibility (cuda-compat) library, and those work only "
                         "on data-centre GPUs.");
    else if (path && strstr(path, "compat"))
        add_evidence(it,
                     "A cuda-compat library serves only certain kernel modules older than itself.");
}

static bool check(struct context *it)
{
    if (!cuda_match(it, CAUSE_MISMATCH))
        return false;
    describe_versions(it);
    if (cuda_advise_hosts_driver(it))
        return true;
    bool avoidable = cuda_advise_driver_choice(it);
    if (!avoidable && it->cuda->node->container) {
        add_fix(it, "remove the driver and cuda-compat packages from the container's image: the "
                    "host's driver is mounted into it");
        avoidable = true;
    }
    if (!avoidable || !(cuda_better_driver(it) || it->cuda->node->container))
        add_fix(it,
                "%shave the administrator reboot the node or reload the nvidia module, as is due "
                "after a driver upgrade",
                avoidable ? "if that is the node's only driver, " : "");
    cuda_describe_actor(it, avoidable ? ACTOR_USER : ACTOR_ADMINISTRATOR);
    return true;
}

const struct rule rule_cuda_driver_mismatch = {
    .id = "cuda-driver-mismatch",
    .check = check,
    .questions = ASK_FAILURE | ASK_WARNING | ASK_RUN,
    .precedence = PRECEDENCE_CUDA,
    .actor = ACTOR_ADMINISTRATOR,
    .facts = "call error library variable",
    .summary = "libcuda does not match the kernel module",
    .explanation = "libcuda and the nvidia kernel module must come from the same release of the "
                   "driver. cuInit returns 803 if they do not, and 804 if the library is a "
                   "forward-compatibility one that this GPU does not support.\n"
                   "Either another libcuda came first in the search (a cuda-compat folder, or a "
                   "copy in a container image or an environment), or the driver's packages were "
                   "upgraded while the old module stayed loaded.",
};
