/* No libcuda.so.1, whether the program links it or opens it. */
#include "base/text.h"
#include "rules/cuda/advice.h"

static void describe_request(struct context *it)
{
    const struct obstacle *obstacle = it->obstacle;
    const char *opener =
        it->cuda->use->opener ? brief(it, it->cuda->use->opener) : cuda_program(it);
    if (obstacle && obstacle->chain.count)
        opener = brief(it, obstacle_needer(obstacle));
    if (obstacle && obstacle->occasion == OCCASION_START)
        add_evidence(it,
                     "%s is linked to libcuda.so.1, so the loader refuses to start the program.",
                     opener);
    else if (it->cuda->basis == BASIS_SEEN)
        add_evidence(
            it,
            "%s asked dlopen for libcuda.so.1, and did not get it. The CUDA runtime words that as "
            "\"driver version is insufficient\", though there is no driver at all.",
            opener);
    vec_each (other, &it->cuda->search->others)
        if (other->flaw)
            add_evidence(it, "The loader passed over %s, which %s.", brief(it, other->file.path),
                         brief(it, other->flaw));
    add_evidence(it,
                 "That library comes with the node's NVIDIA driver, not with the CUDA toolkit: no "
                 "module or package of yours can supply it, and the toolkit's stub will not do.");
}

static enum actor describe_place(struct context *it)
{
    const struct gpu_node *node = it->cuda->node;
    if (cuda_better_driver(it) && cuda_advise_driver_choice(it))
        return ACTOR_USER;
    if (!node->container && (node->gpus || node->module_version)) {
        add_evidence(it, "The node has an NVIDIA GPU, but %s.",
                     node->module_version   ? "of the driver only the kernel module is installed"
                     : node->nouveau_loaded ? "it runs the nouveau driver, which has no CUDA"
                                            : "no NVIDIA driver is loaded");
        add_fix(it, "have the administrator install the NVIDIA driver%s%s, with its libcuda.so.1",
                node->module_version ? " " : "", node->module_version ? node->module_version : "");
        return ACTOR_ADMINISTRATOR;
    }
    if (node->examined && !node->gpus && !node->module_version)
        add_evidence(it, "No NVIDIA GPU shows on this machine, as on a login node or a CPU node.");
    if (!cuda_advise_surroundings(it) || !node->scheduler)
        add_fix(it, "run it on a node that has a GPU and its driver; nvidia-smi works on those");
    return ACTOR_USER;
}

static bool check(struct context *it)
{
    if (!cuda_match(it, CAUSE_NO_DRIVER))
        return false;
    set_summary(it, "%s finds no CUDA driver: libcuda.so.1 is not %s", cuda_program(it),
                cuda_better_driver(it) ? "on the library path" : "installed here");
    describe_request(it);
    cuda_describe_actor(it, describe_place(it));
    return true;
}

const struct rule rule_cuda_no_driver = {
    .id = "cuda-no-driver",
    .check = check,
    .questions = ASK_FAILURE | ASK_WARNING | ASK_RUN,
    .precedence = PRECEDENCE_CUDA,
    .actor = ACTOR_USER,
    .facts = "call error job library scheduler variable",
    .summary = "there is no CUDA driver library here",
    .explanation = "libcuda.so.1 is the half of the NVIDIA driver that runs inside a program. It "
                   "is installed with the kernel module, on nodes that have a GPU. It is absent on "
                   "login nodes, in a container that was started without its GPU option, and on a "
                   "node whose driver was never installed.\n"
                   "A program that links it does not start. One that uses the CUDA runtime is told "
                   "that the \"driver version is insufficient\", which sends people looking for an "
                   "upgrade. A program that notices and runs on the CPU gets no finding.",
};
