/* The toolkit's link-time stub was loaded in place of the driver. */
#include "base/text.h"
#include "rules/cuda/advice.h"

static bool check(struct context *it)
{
    if (!cuda_match(it, CAUSE_STUB))
        return false;
    const char *path = cuda_driver_path(it->cuda);
    set_summary(it, "%s gets the toolkit's stub in place of the CUDA driver: %s", cuda_program(it),
                brief(it, path));
    cuda_describe_call(it);
    cuda_describe_driver(it);
    add_evidence(it, "The stub is there to link against on machines without a driver. Its every "
                     "function fails with CUDA_ERROR_STUB_LIBRARY.");
    if (cuda_advise_hosts_driver(it))
        return true;
    bool avoidable = cuda_advise_driver_choice(it);
    if (!avoidable)
        add_fix(it, "remove %s, or the link to it, and run ldconfig", brief(it, path));
    if (!cuda_better_driver(it)) {
        add_evidence(it, "No real driver was found on this machine either.");
        if (!cuda_advise_surroundings(it))
            add_fix(it, "then run it on a node that has a GPU and its driver");
    }
    cuda_describe_actor(it, avoidable ? ACTOR_USER : ACTOR_ADMINISTRATOR);
    return true;
}

const struct rule rule_cuda_stub_driver = {
    .id = "cuda-stub-driver",
    .check = check,
    .questions = ASK_FAILURE | ASK_WARNING | ASK_RUN,
    .precedence = PRECEDENCE_CUDA,
    .actor = ACTOR_USER,
    .facts = "call error job library scheduler variable",
    .summary = "the toolkit's stub was loaded in place of the driver",
    .explanation = "The CUDA toolkit has a libcuda.so in a folder called stubs, so that programs "
                   "can be linked where there is no driver. It does nothing. Once someone has "
                   "linked or copied it to libcuda.so.1, and its folder is on LD_LIBRARY_PATH or "
                   "in an RPATH, it hides the real driver on every node.\n"
                   "Give the stubs folder to the linker with -L or -rpath-link only, never with "
                   "-rpath or through LD_LIBRARY_PATH.",
};
