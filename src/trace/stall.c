/* Only the copying is done while the threads stand still; unwinding and naming come afterwards. */
#include "trace/stall.h"

#include <stdlib.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"

enum { HALT_MS = 300, STACK_COPY = 32 * 1024, GROUP_LIMIT = 200 };

static enum activity activity_of(char state)
{
    if (state == 'R')
        return ACTIVITY_RUNNING;
    return state == 'T' || state == 't' ? ACTIVITY_STOPPED : ACTIVITY_BLOCKED;
}

/* "ID (NAME) STATE", ten more fields, then the user and system times. */
static void read_thread(struct arena *arena, struct sample *sample, pid_t pid, pid_t id)
{
    SCRATCH_ARENA(scratch);
    const char *line = proc_text(&scratch, pid, arena_printf(&scratch, "task/%d/stat", id));
    const char *name = line ? strchr(line, '(') : NULL,
               *name_end = line ? strrchr(line, ')') : NULL;
    struct strings fields = text_split(&scratch, name_end, " ");
    if (!name || fields.count < 14 || *fields.at[1] == 'Z')
        return;
    int64_t ticks = strtoll(fields.at[12], NULL, 10) + strtoll(fields.at[13], NULL, 10);
    vec_add(arena, sample,
            {.id = id,
             .name = arena_strndup(arena, name + 1, name_end - name - 1),
             .activity = activity_of(*fields.at[1]),
             .cpu_ns = ticks * (NS_PER_S / sysconf(_SC_CLK_TCK))});
}

struct sample stall_list_threads(struct arena *arena, pid_t pid)
{
    struct sample sample = {0};
    struct pids ids = proc_list(arena, proc_path(arena, pid, "task"));
    vec_each (id, &ids)
        read_thread(arena, &sample, pid, *id);
    return sample;
}

/* A stop would cut such a call short. The thread is not moving, so /proc tells enough. */
static bool rests_in_transfer(struct sampled_thread *thread, const struct arch *arch)
{
    SCRATCH_ARENA(scratch);
    uint64_t words[9] = {0}; /* the number, six arguments, sp and pc */
    struct strings fields = text_split(&scratch, proc_text(&scratch, thread->id, "syscall"), " ");
    for (size_t i = 0; fields.count == COUNT_OF(words) && i < fields.count; i++)
        words[i] = strtoull(fields.at[i], NULL, 0);
    thread->registers = arch_registers_in_call(arch, words[0], words + 1, words[7], words[8]);
    return words[8] && arch_is_in_transfer(&thread->registers);
}

void stall_halt(struct sample *sample, struct memory *memory, bool lives_on)
{
    vec_each (thread, sample)
        thread->resting = lives_on && rests_in_transfer(thread, memory->arch);
    vec_each (thread, sample)
        thread->halted = !thread->resting && ptrace(PTRACE_INTERRUPT, thread->id, NULL, NULL) == 0;
    int64_t deadline = clock_now_ns() + HALT_MS * NS_PER_MS;
    vec_each (thread, sample) {
        thread->halted =
            thread->halted && registers_await(thread->id, deadline, &thread->registers);
        struct registers restarting = thread->registers;
        /* Our own stop has made calls such as epoll_wait fail with EINTR. */
        if (thread->halted && arch_restart_interrupted_call(&restarting))
            registers_set(thread->id, &restarting);
        if (thread->halted || thread->resting)
            memory_freeze(memory, arch_sp(&thread->registers), STACK_COPY);
    }
}

void stall_release(const struct sample *sample)
{
    vec_each (thread, sample) {
        int status;
        /* It may have stopped for a signal before our request came. */
        bool signalled = thread->halted && waitpid(thread->id, &status, __WALL | WNOHANG) > 0 &&
                         WIFSTOPPED(status) && !(status >> 16);
        ptrace(PTRACE_DETACH, thread->id, NULL, signalled ? (long)WSTOPSIG(status) : 0L);
    }
}

/* Threads that run one loop are each at another instruction of it, or in another call of libc. */
static void find_busy_function(struct sampled_thread *thread, struct memory *memory)
{
    static const char *const libc[] = {"libc.so", "libc-2.", "libm.so", "libm-2.",
                                       "libmvec", "[vdso]",  NULL};
    vec_each (frame, &thread->stack.frames) {
        const struct loaded_file *file = memory_file(memory, frame->pc);
        if (file && text_starts_any(path_base(file->path), libc))
            continue;
        thread->busy_in = unwind_function_start(memory, frame->pc - !frame->exact);
        thread->first_steady = thread->busy_in ? frame - thread->stack.frames.at + 1 : 0;
        return;
    }
}

static bool are_alike(const struct sampled_thread *a, const struct sampled_thread *b)
{
    size_t count = a->stack.frames.count - a->first_steady;
    if (a->activity != b->activity || a->busy_in != b->busy_in ||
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

static struct thread_group start_group(const struct sampled_thread *thread,
                                       struct symbolizer *symbolizer)
{
    struct thread_group group = {.thread = thread->id,
                                 .name = arena_strdup(symbolizer->arena, thread->name),
                                 .activity = thread->activity};
    if (!thread->halted && !thread->resting)
        return group;
    group.system_call = arch_system_call_name(&thread->registers);
    group.backtrace = backtrace_describe(symbolizer, &thread->stack);
    group.waits_for_own_thread = text_equal(group.system_call, "futex") &&
                                 thread->activity == ACTIVITY_BLOCKED &&
                                 waits_for_lock_or_thread(&group.backtrace) &&
                                 !arch_system_call_argument(&thread->registers, 3);
    return group;
}

void stall_describe(struct sample *sample, struct symbolizer *symbolizer, struct process *process)
{
    const struct sampled_thread *firsts[GROUP_LIMIT] = {0};
    struct stall *stall = &process->stall;
    int left_out = 0;
    vec_each (thread, sample) {
        if (thread->halted || thread->resting)
            thread->stack = backtrace_unwind(symbolizer->memory, &thread->registers);
        if (thread->activity == ACTIVITY_RUNNING)
            find_busy_function(thread, symbolizer->memory);
        size_t index = 0;
        while (index < GROUP_LIMIT && firsts[index] && !are_alike(thread, firsts[index]))
            index++;
        if (index == GROUP_LIMIT) {
            left_out++;
            continue;
        }
        if (!firsts[index]) {
            firsts[index] = thread;
            vec_add(symbolizer->arena, &stall->threads, start_group(thread, symbolizer));
        }
        stall->threads.at[index].count++;
        stall->threads.at[index].cpu_ns += thread->cpu_ns;
    }
    if (left_out)
        vec_add(symbolizer->arena, &process->unseen,
                arena_printf(symbolizer->arena, "the stacks of %d more threads", left_out));
}
