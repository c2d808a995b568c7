/* Of the program's own text, only what it printed as it died is taken: an exception's message, or
 * glibc's reason to abort. Its buffers of output stay unread. */
#include "crash/core/postmortem.h"

#include <string.h>

#include "base/worker.h"
#include "crash/core/files.h"
#include "crash/core/init_order.h"
#include "crash/core/secrets.h"
#include "crash/core/signal.h"
#include "crash/core/tail_call.h"
#include "crash/crash.h"
#include "crash/startup.h"
#include "target/python/merge.h"
#include "target/threads.h"
#include "target/unwind_search.h"
#include "target/words/stdio.h"
#include "target/words/tail.h"

static void find_stage(struct symbolizer *symbolizer, pid_t thread)
{
    struct process *process = symbolizer->target->process;
    struct startup seen = startup_examine(symbolizer->target, &process->backtrace);
    process->culprit = seen.culprit;
    if (thread != process->pid) {
        seen = startup_examine_first_thread(symbolizer);
        process->culprit = process->culprit.known ? process->culprit : seen.culprit;
    }
    process->outcome.stage = process->image.kind == IMAGE_LIBRARY ? STAGE_EXEC : seen.stage;
    process->outcome.stage_assumed = seen.stage_assumed;
}

static void take_abort_message(struct target *target, const char *message)
{
    struct tails tails = {0};
    tail_add(target->scratch, vec_push(target->scratch, &tails), message, strlen(message), false,
             (struct tail_part){.order = ORDER_ABORT});
    target->process->last_words = tails_as_words(target->arena, &tails);
}

/* Without the environment, a secret in a message could not be masked. */
static void take_messages(struct target *target)
{
    struct process *process = target->process;
    struct exception *exception = &process->crash.exception;
    if (process->private_environment.count) {
        const char *reason = process->fault.signal == SIGABRT ? stdio_abort_message(target) : NULL;
        if (reason)
            take_abort_message(target, reason);
        core_secrets_find(target, reason);
    } else if (exception->what || exception->value) {
        exception->what = exception->value = NULL;
        vec_add(target->arena, &process->unseen,
                "the exception's message: the core lacks the environment, whose secrets it may "
                "repeat");
    }
}

/* A stack that ends in libc may be whole, or have got no further than abort. */
static bool ends_with_the_core(struct target *target, const struct raw_stack *stack)
{
    const struct core_origin *core = &target->process->core;
    const struct raw_frame *last = vec_last(&stack->frames);
    char bytes[512];
    return core->size < core->full_size &&
           (!unwind_is_whole(target->memory, stack) ||
            memory_read(target->memory, last->sp, bytes, sizeof bytes) < sizeof bytes);
}

static void examine_death(struct target *target, const struct core *core,
                          const struct target_thread *thread, struct raw_stack stack)
{
    static const struct worker_part cause = {.what = "what led to the crash"};
    AUTO_SYMBOLIZER(symbolizer) = {.target = target};
    struct process *process = target->process;
    if (!stack.frames.count)
        stack = backtrace_unwind(target->memory, &thread->registers);
    stack.cut_short |= ends_with_the_core(target, &stack);
    process->backtrace = backtrace_describe(&symbolizer, &stack);
    find_stage(&symbolizer, thread->id);
    core_tail_call_find(target, thread->id, &thread->registers);
    core_init_order_read(target);
    if (signal_is_crash(process->fault.signal))
        WORKER_PART (&cause, "")
            crash_examine(target, thread->id, &thread->registers);
    if (!process->crash.overrun.leapt && python_merge(target, &thread->registers, &stack))
        crash_replace_backtrace(process, backtrace_describe(&symbolizer, &stack));
    take_messages(target);
    core_files_examine(target, core);
}

/* One look cannot show that start-up is stuck. */
static void examine_life(struct target *target)
{
    threads_describe(target, &(struct sample){0});
    startup_examine_threads(target);
    target->process->snapshot.moving = true;
}

bool postmortem_examine(struct arena *arena, struct postmortem *it, struct error *error)
{
    SCRATCH_ARENA(scratch);
    struct core core = {.file = {.fd = it->fd, .path = it->path}};
    if (!core_file_load(&scratch, &core.file, error) ||
        !core_notes_read(&scratch, &core.file, &core.notes, error))
        return false;
    it->time_ns = core.file.time_ns;
    it->process = (struct process){.outcome.exit_code = -1};
    AUTO_TARGET(target) = core_open(arena, &it->process, &core, it->program);
    vec_add(arena, &it->process.arguments, it->process.path);
    struct raw_stack stack = {0};
    struct target_thread thread = core_signal_examine(target, &core, &stack);
    if (it->process.outcome.ending == ENDING_SIGNAL)
        examine_death(target, &core, &thread, stack);
    else
        examine_life(target);
    return true;
}
