/* Stacks are compared as addresses, so that only one of each group has to be named. */
#include "target/threads.h"

#include "base/text.h"
#include "model/known_object.h"
#include "target/backtrace.h"
#include "target/python/merge.h"

enum { GROUP_LIMIT = 200 };

struct unwound_thread {
    const struct target_thread *thread;
    struct raw_stack stack;
    uint64_t busy_in;    /* if it is running: the start of its innermost function outside libc */
    size_t first_steady; /* the frames before this one change from moment to moment */
};

/* Threads that run one loop are each at another instruction of it, or in another call of libc. */
static void find_busy_function(struct unwound_thread *thread, struct memory *memory)
{
    vec_each (frame, &thread->stack.frames) {
        if (frame->interpreted)
            return;
        const struct loaded_file *file = memory_file(memory, frame->pc);
        if (file &&
            known_object_is(file->path, KNOWN_LIBC | KNOWN_LIBM | KNOWN_LIBMVEC | KNOWN_VDSO))
            continue;
        thread->busy_in = unwind_function_start(memory, frame->pc - !frame->exact);
        thread->first_steady = thread->busy_in ? frame - thread->stack.frames.at + 1 : 0;
        return;
    }
}

static bool are_alike(const struct unwound_thread *a, const struct unwound_thread *b)
{
    size_t count = a->stack.frames.count - a->first_steady;
    if (a->thread->activity != b->thread->activity || a->busy_in != b->busy_in ||
        count != b->stack.frames.count - b->first_steady)
        return false;
    for (size_t i = 0; i < count; i++)
        if (a->stack.frames.at[a->first_steady + i].pc !=
            b->stack.frames.at[b->first_steady + i].pc)
            return false;
    return true;
}

/* A condition or a semaphore may be waiting for a signal handler, or for another process. */
static bool waits_for_lock_or_thread(const struct frames *frames)
{
    static const char *const waiters[] = {"pthread_join",
                                          "__pthread_clockjoin",
                                          "__pthread_timedjoin",
                                          "pthread_mutex_lock",
                                          "__pthread_mutex_lock",
                                          "___pthread_mutex_lock",
                                          "__lll_lock_wait",
                                          "pthread_rwlock",
                                          "__pthread_rwlock",
                                          "pthread_once",
                                          "__pthread_once",
                                          "__cxa_guard_acquire",
                                          NULL};
    vec_each (frame, frames)
        if (frame->in_runtime && text_starts_any(frame->function, waiters))
            return true;
    return false;
}

static struct thread_group start_group(const struct unwound_thread *unwound,
                                       struct symbolizer *symbolizer)
{
    const struct target_thread *thread = unwound->thread;
    struct thread_group group = {.thread = thread->id,
                                 .name = arena_strdup(symbolizer->target->arena, thread->name),
                                 .activity = thread->activity};
    if (!thread->has_registers)
        return group;
    group.thread_pointer = arch_thread_pointer(&thread->registers);
    group.system_call = arch_system_call_name(&thread->registers);
    group.backtrace = backtrace_describe(symbolizer, &unwound->stack);
    group.waits_for_own_thread = text_equal(group.system_call, "futex") &&
                                 thread->activity == ACTIVITY_BLOCKED &&
                                 waits_for_lock_or_thread(&group.backtrace) &&
                                 !arch_system_call_argument(&thread->registers, 3);
    return group;
}

void threads_describe(struct target *target, const struct sample *earlier)
{
    AUTO_SYMBOLIZER(symbolizer) = {.target = target};
    struct unwound_thread firsts[GROUP_LIMIT];
    struct snapshot *snapshot = &target->process->snapshot;
    const struct target_threads *threads = target_threads(target);
    size_t groups = 0;
    int left_out = 0;
    motion_name_restarted_calls(target, earlier);
    vec_each (thread, threads) {
        struct unwound_thread unwound = {.thread = thread};
        if (thread->has_registers) {
            unwound.stack = backtrace_unwind_running(target->memory, &thread->registers);
            python_merge(target, &thread->registers, &unwound.stack);
        }
        if (thread->activity == ACTIVITY_RUNNING)
            find_busy_function(&unwound, target->memory);
        size_t index = 0;
        while (index < groups && !are_alike(&unwound, &firsts[index]))
            index++;
        if (index == GROUP_LIMIT) {
            left_out++;
            continue;
        }
        if (index == groups) {
            firsts[groups++] = unwound;
            vec_add(target->arena, &snapshot->threads, start_group(&unwound, &symbolizer));
            struct thread_group *group = &snapshot->threads.at[index];
            group->motion = motion_since(target, earlier, thread, &group->backtrace);
        }
        snapshot->threads.at[index].count++;
        snapshot->threads.at[index].cpu_ns += thread->cpu_ns;
    }
    if (left_out)
        vec_add(target->arena, &target->process->unseen,
                arena_printf(target->arena, "the stacks of %d more threads", left_out));
}
