/* A fault just past the end of the failing thread's stack. */
#include <inttypes.h>
#include <sys/resource.h>

#include "base/text.h"
#include "rules/crash/cause.h"

enum { MEGABYTE = 1 << 20, FEWEST_REPEATS = 8, DEEP = 200, PROBED_MARGIN = 16 };
#define LARGEST_SENSIBLE (INT64_C(1) << 40)

/* The last frame of the cycle that repeats most, or NULL. */
static const struct frame *longest_cycle(const struct process *process)
{
    const struct frame *best = NULL;
    vec_each (frame, &process->backtrace)
        if (frame->repeats >= FEWEST_REPEATS && (!best || frame->repeats > best->repeats))
            best = frame;
    return best;
}

static bool is_recursion(const struct process *process)
{
    const struct overrun *overrun = &process->crash.overrun;
    return (longest_cycle(process) || overrun->depth >= DEEP) &&
           overrun->largest_frame < overrun->needed / 2;
}

/* A main thread's stack grows on demand, so it may not have come near its limit. */
static int64_t room(const struct overrun *overrun)
{
    return overrun->owner == STACK_MAIN && overrun->limit > 0 ? overrun->limit : overrun->size;
}

static bool ran_out_of_memory(const struct overrun *overrun)
{
    return overrun->owner == STACK_MAIN &&
           (overrun->limit < 0 || overrun->needed < overrun->limit - MEGABYTE);
}

/* Code that probes each page of a new frame faults at the first that is missing, and then how much
 * more it wanted is not known. */
static int64_t megabytes_to_ask(const struct overrun *overrun)
{
    int64_t megabytes = 1, needed = overrun->needed;
    bool probed = needed - room(overrun) < MEGABYTE / 16;
    while (needed < LARGEST_SENSIBLE &&
           megabytes * MEGABYTE < needed * (probed ? PROBED_MARGIN : 2))
        megabytes *= 2;
    return megabytes;
}

static void advise_limit(const struct inquiry *inquiry, struct finding *finding, const char *lead)
{
    struct arena *arena = inquiry->arena;
    const struct overrun *overrun = &inquiry->process->crash.overrun;
    int64_t megabytes = megabytes_to_ask(overrun);
    if (ran_out_of_memory(overrun)) {
        finding_fix(arena, finding, "%sgive the job more memory, or raise ulimit -v", lead);
    } else if (overrun->owner == STACK_OPENMP) {
        finding_fix(arena, finding, "%sexport OMP_STACKSIZE=%" PRId64 "M", lead, megabytes);
        vec_add(arena, &finding->remedy.variables,
                arena_printf(arena, "OMP_STACKSIZE=%" PRId64 "M", megabytes));
    } else if (overrun->owner == STACK_OTHER) {
        finding_fix(arena, finding, "%senlarge the stack that the program set up for this code",
                    lead);
    } else {
        finding_fix(arena, finding, "%sulimit -s %" PRId64 "%s", lead, megabytes * 1024,
                    overrun->owner == STACK_MAIN
                        ? " (or unlimited), in the job script"
                        : " if the thread has the default size (unlimited gives it only 2 MB), "
                          "else ask for more in pthread_attr_setstacksize");
        finding->remedy = (struct remedy){
            .sets_limit = true, .resource = RLIMIT_STACK, .limit = megabytes * MEGABYTE};
    }
}

static const char *stack_words(struct arena *arena, const struct overrun *overrun)
{
    static const char *const owners[] = {
        [STACK_MAIN] = "the main thread's stack",
        [STACK_THREAD] = "a thread's stack",
        [STACK_OPENMP] = "an OpenMP thread's stack",
        [STACK_OTHER] = "a coroutine's or signal handler's stack",
    };
    if (ran_out_of_memory(overrun))
        return "the main thread's stack, which found no memory to grow into";
    return arena_printf(arena, "%s of %s", owners[overrun->owner], text_size(arena, room(overrun)));
}

static void explain_recursion(const struct inquiry *inquiry, struct finding *finding)
{
    struct arena *arena = inquiry->arena;
    const struct process *process = inquiry->process;
    const struct frame *frame = longest_cycle(process);
    for (int left = frame ? frame->cycle : 0;
         left > 1 && frame->in_runtime && frame > process->backtrace.at; left--)
        frame--;
    finding_summary(arena, finding, "recursion through %s overflowed %s",
                    frame ? frame_words(arena, frame) : cause_place(inquiry),
                    stack_words(arena, &process->crash.overrun));
    finding_evidence(arena, finding,
                     "SIGSEGV came at the end of the stack, %" PRId64 " calls deep.",
                     process->crash.overrun.depth);
    finding_fix(arena, finding, "see why the recursion does not end: no stack is enough for that");
    advise_limit(inquiry, finding, "if it is meant to go this deep: ");
}

static void explain_large_frame(const struct inquiry *inquiry, struct finding *finding)
{
    struct arena *arena = inquiry->arena;
    const struct process *process = inquiry->process;
    const struct overrun *overrun = &process->crash.overrun;
    bool measured =
        overrun->largest_frame > 0 && (size_t)overrun->largest_at < process->backtrace.count;
    const char *place = measured ? frame_words(arena, &process->backtrace.at[overrun->largest_at])
                                 : cause_place(inquiry);
    finding_summary(arena, finding, "the local variables of %s overflowed %s", place,
                    stack_words(arena, overrun));
    finding_evidence(arena, finding,
                     "SIGSEGV came past the end of the stack: at least %s was needed%s%s.",
                     text_size(arena, overrun->needed), measured ? ", and that frame takes " : "",
                     measured ? text_size(arena, overrun->largest_frame) : "");
    if (overrun->needed < LARGEST_SENSIBLE)
        advise_limit(inquiry, finding, "");
    else
        finding_fix(arena, finding, "check the size of its arrays, which looks uninitialised");
    finding_fix(arena, finding,
                "or put its large arrays on the heap (in Fortran: allocatable, -fno-stack-arrays "
                "or -heap-arrays)");
}

static bool explain(const struct inquiry *inquiry, struct finding *finding)
{
    const struct process *process = inquiry->process;
    if (!cause_may_be_named(process) || process->crash.overrun.size <= 0 ||
        process->crash.overrun.needed <= 0)
        return false;
    if (is_recursion(process))
        explain_recursion(inquiry, finding);
    else
        explain_large_frame(inquiry, finding);
    if (process->crash.overrun.owner == STACK_OPENMP)
        finding_evidence(inquiry->arena, finding,
                         "The OpenMP runtime sizes its threads' stacks by OMP_STACKSIZE; ulimit -s "
                         "unlimited does not help them.");
    cause_tell_place(inquiry, finding);
    return true;
}

const struct rule rule_stack_overflow = {
    .id = "stack-overflow",
    .rank = RANK_FAULT,
    .summary = "a large frame or a recursion used up a stack",
    .explanation =
        "The fault lay between the stack pointer and the end of the thread's stack. Either one "
        "function has large local arrays, as Fortran's automatic arrays and temporaries often "
        "are, or a recursion went too deep.\n"
        "Each kind of stack has its own setting. The main thread's is ulimit -s, which a batch "
        "system may not pass on to the job. OpenMP threads follow OMP_STACKSIZE. Other threads "
        "get what their creator asked for, or else ulimit -s, but only 2 MB if that is unlimited.",
    .explain = explain,
};
