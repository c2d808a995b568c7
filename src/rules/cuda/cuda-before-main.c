/* A constructor used a kernel or a device variable that had not been registered yet. */
#include "base/text.h"
#include "rules/crash/fault.h"
#include "rules/cuda/cuda_words.h"

static void tell_refusal(const struct cuda_case *it, const struct cuda_call *start)
{
    SAY(it,
        "The constructor %s has a call of %s, but the driver was never asked for the variable. "
        "That is how it fails with cudaErrorInvalidSymbol. The constructor had started CUDA here:",
        cuda_text(it, start->constructor), cuda_text(it, it->cuda->variable_call));
    fault_tell_frames(it->arena, it->finding, &start->backtrace);
}

static void tell(const struct cuda_case *it)
{
    const struct cuda_call *call = it->call.name ? &it->call : it->cuda->setups.at;
    bool is_variable = !it->call.name || call->result == CUDA_INVALID_SYMBOL;
    if (call->constructor_object)
        it->finding->subject = call->constructor_object;
    HEADLINE(it, "a constructor of %s used a %s before it was registered with CUDA",
             call->constructor_object ? path_base(call->constructor_object) : cuda_program(it),
             is_variable ? "device variable" : "kernel");
    if (it->call.name)
        cuda_tell_call(it);
    else
        tell_refusal(it, call);
    SAY(it, "nvcc gives each source file a constructor that registers its kernels and device "
            "variables. That one had not run yet: the order between files is the link order.");
    cuda_tell_driver(it);
    cuda_tell_actor(it, ACTOR_DEVELOPER);
    ADVISE(it,
           "move the CUDA calls out of the global initialiser: make them from main, or on first "
           "use through a function-local static");
    ADVISE(it, "as a stopgap, link the file that defines the %s before the one with the global",
           is_variable ? "variable" : "kernel");
}

CUDA_HOOKS(CAUSE_BEFORE_MAIN, tell)

const struct rule rule_cuda_before_main = {
    .id = "cuda-before-main",
    .rank = RANK_CUDA,
    .summary = "a constructor used a kernel before its registration",
    .explanation =
        "The CUDA runtime learns of each kernel and __device__ variable from a constructor that "
        "nvcc adds to its source file. A global object of another file may be constructed first. "
        "Its launch then fails with \"invalid resource handle\" or \"invalid device function\", "
        "and "
        "its copy with \"invalid device symbol\".\n"
        "It can appear or vanish with a change of link order, or between a static and a shared "
        "build.",
    .explain = explain,
    .warn = warn,
};
