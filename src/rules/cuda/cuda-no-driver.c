/* No libcuda.so.1, whether the program links it or opens it. */
#include "base/text.h"
#include "rules/cuda/cuda_words.h"

static void tell_request(const struct cuda_case *it)
{
    const struct obstacle *obstacle = it->obstacle;
    const char *opener = it->cuda->opener ? cuda_text(it, it->cuda->opener) : cuda_program(it);
    if (obstacle && obstacle->chain.count)
        opener = cuda_text(it, obstacle_needer(obstacle));
    if (obstacle && obstacle->occasion == OCCASION_START)
        SAY(it, "%s is linked to libcuda.so.1, so the loader refuses to start the program.",
            opener);
    else if (it->basis == BASIS_SEEN)
        SAY(it,
            "%s asked dlopen for libcuda.so.1, and did not get it. The CUDA runtime words that as "
            "\"driver version is insufficient\", though there is no driver at all.",
            opener);
    vec_each (other, &it->search->others)
        if (other->flaw)
            SAY(it, "The loader passed over %s, which %s.", cuda_text(it, other->file.path),
                cuda_text(it, other->flaw));
    SAY(it, "That library comes with the node's NVIDIA driver, not with the CUDA toolkit: no "
            "module or package of yours can supply it, and the toolkit's stub will not do.");
}

static enum actor tell_place(const struct cuda_case *it)
{
    const struct gpu_node *node = it->node;
    if (cuda_better_driver(it) && cuda_fix_driver_choice(it))
        return ACTOR_USER;
    if (!node->container && (node->gpus || node->module_version)) {
        SAY(it, "The node has an NVIDIA GPU, but %s.",
            node->module_version   ? "of the driver only the kernel module is installed"
            : node->nouveau_loaded ? "it runs the nouveau driver, which has no CUDA"
                                   : "no NVIDIA driver is loaded");
        ADVISE(it, "have the administrator install the NVIDIA driver%s%s, with its libcuda.so.1",
               node->module_version ? " " : "", node->module_version ? node->module_version : "");
        return ACTOR_ADMINISTRATOR;
    }
    if (node->examined && !node->gpus && !node->module_version)
        SAY(it, "No NVIDIA GPU shows on this machine, as on a login node or a CPU node.");
    if (!cuda_fix_surroundings(it) || !node->scheduler)
        ADVISE(it, "run it on a node that has a GPU and its driver; nvidia-smi works on those");
    return ACTOR_USER;
}

static void tell(const struct cuda_case *it)
{
    HEADLINE(it, "%s finds no CUDA driver: libcuda.so.1 is not %s", cuda_program(it),
             cuda_better_driver(it) ? "on the library path" : "installed here");
    tell_request(it);
    cuda_tell_actor(it, tell_place(it));
    if (it->basis == BASIS_SEEN && cuda_case_is_decisive(it) &&
        it->process->outcome.stage > STAGE_LOAD)
        SAY(it, "If it can do without a GPU and printed another reason for ending, go by that.");
}

CUDA_HOOKS(CAUSE_NO_DRIVER, tell)

const struct rule rule_cuda_no_driver = {
    .id = "cuda-no-driver",
    .rank = RANK_CUDA,
    .summary = "there is no CUDA driver library here",
    .explanation =
        "libcuda.so.1 is the half of the NVIDIA driver that runs inside a program. It is "
        "installed with the kernel module, on nodes that have a GPU. It is absent on login nodes, "
        "in a container that was started without its GPU option, and on a node whose driver was "
        "never installed.\n"
        "A program that links it does not start. One that uses the CUDA runtime is told that the "
        "\"driver version is insufficient\", which sends people looking for an upgrade. A program "
        "that notices and runs on the CPU gets no finding.",
    .explain = explain,
    .warn = warn,
    .explain_stack = explain,
};
