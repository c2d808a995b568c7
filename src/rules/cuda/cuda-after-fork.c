/* A forked child cannot use the CUDA that its parent has started. */
#include "base/text.h"
#include "model/known_object.h"
#include "rules/cuda/words.h"
#include "rules/frames.h"
#include "rules/last_message.h"

static void describe_parent(struct context *it, const struct cuda_call *start)
{
    add_evidence(it, "The parent (pid %d) had called cuInit%s%s%s%s before the fork:",
                 start->pid ? start->pid : it->process->pid, start->through ? " through " : "",
                 start->through ? start->through : "",
                 start->constructor_object ? ", in a constructor of " : "",
                 start->constructor_object ? path_base(start->constructor_object) : "");
    frames_describe(it, &start->backtrace);
}

static bool check(struct context *it)
{
    if (!cuda_match(it, CAUSE_AFTER_FORK))
        return false;
    const struct cuda_call *start =
        it->cuda->use->inherited.name ? &it->cuda->use->inherited : it->cuda->use->setups.at;
    const char *starter = start ? cuda_caller_words(it, start) : "its parent";
    set_summary(it, "a forked child of %s %s, but %s had initialised CUDA before the fork",
                cuda_program(it), it->cuda->call.name ? "used the GPU" : "was refused the GPU",
                starter);
    cuda_describe_call(it);
    if (start) {
        describe_parent(it, start);
        frames_identify(it, frames_suspect(&start->backtrace), TO_THE_LINE);
    }
    add_evidence(
        it, "The driver's state does not survive fork. Even counting the GPUs initialises it.");
    if (!it->cuda->call.name) {
        add_evidence(it, "The child was refused before it made a driver call:");
        struct message message = last_message(it->arena, it->process);
        message_quote(it, &message);
    }
    cuda_describe_driver(it);
    cuda_describe_actor(it, ACTOR_DEVELOPER);
    add_fix(it, "fork before the first CUDA call, or have the child exec");
    if (known_object_is(it->process->path, KNOWN_PYTHON))
        add_fix(it, "start the workers with multiprocessing.set_start_method(\"spawn\")");
    return true;
}

const struct rule rule_cuda_after_fork = {
    .id = "cuda-after-fork",
    .check = check,
    .questions = ASK_FAILURE | ASK_WARNING,
    .precedence = PRECEDENCE_CUDA,
    .actor = ACTOR_DEVELOPER,
    .facts = "call error function library source",
    .summary = "CUDA was used in a child forked after cuInit",
    .explanation = "Once a process has called cuInit, CUDA does not work in the children that it "
                   "forks: every call there returns \"initialization error\". The call in the "
                   "parent is often an innocent one, such as cudaGetDeviceCount or "
                   "torch.cuda.is_available(), or is made by a library; the report names it.\n"
                   "Fork first and initialise in each child, or start the children with exec.",
};
