/* A constructor used a kernel or a device variable that had not been registered yet. */
#include "base/text.h"
#include "rules/cuda/words.h"
#include "rules/frames.h"

static void describe_refusal(struct context *it, const struct cuda_call *start)
{
    add_evidence(
        it,
        "The constructor %s has a call of %s, but the driver was never asked for the variable. "
        "That is how it fails with cudaErrorInvalidSymbol. The constructor had started CUDA here:",
        brief_symbol(it, start->constructor), brief(it, it->cuda->use->variable_call));
    frames_describe(it, &start->backtrace);
}

static bool check(struct context *it)
{
    if (!cuda_match(it, CAUSE_BEFORE_MAIN))
        return false;
    const struct cuda_call *call = it->cuda->call.name ? &it->cuda->call : it->cuda->use->setups.at;
    bool is_variable = !it->cuda->call.name || call->result == CUDA_INVALID_SYMBOL;
    if (call->constructor_object)
        it->finding.subject = call->constructor_object;
    set_summary(it, "a constructor of %s used a %s before it was registered with CUDA",
                call->constructor_object ? path_base(call->constructor_object) : cuda_program(it),
                is_variable ? "device variable" : "kernel");
    if (it->cuda->call.name)
        cuda_describe_call(it);
    else
        describe_refusal(it, call);
    add_evidence(it,
                 "nvcc gives each source file a constructor that registers its kernels and device "
                 "variables. That one had not run yet: the order between files is the link order.");
    cuda_describe_driver(it);
    cuda_describe_actor(it, ACTOR_DEVELOPER);
    add_fix(it, "move the CUDA calls out of the global initialiser: make them from main, or on "
                "first use through a function-local static");
    add_fix(it, "as a stopgap, link the file that defines the %s before the one with the global",
            is_variable ? "variable" : "kernel");
    return true;
}

const struct rule rule_cuda_before_main = {
    .id = "cuda-before-main",
    .check = check,
    .questions = ASK_FAILURE | ASK_WARNING,
    .precedence = PRECEDENCE_CUDA,
    .actor = ACTOR_DEVELOPER,
    .facts = "call error library",
    .summary = "a constructor used a kernel before its registration",
    .explanation =
        "The CUDA runtime learns of each kernel and __device__ variable from a constructor that "
        "nvcc adds to its source file. A global object of another file may be constructed first. "
        "Its launch then fails with \"invalid resource handle\" or \"invalid device function\", "
        "and its copy with \"invalid device symbol\".\n"
        "It can appear or vanish with a change of link order, or between a static and a shared "
        "build.",
};
