/* The thread that matters is often not the first: a kernel may be waiting for another thread, which
 * the driver holds up until that kernel ends. */
#include "rules/cuda/waits.h"

#include "base/text.h"
#include "rules/cuda/failure.h"
#include "rules/frames.h"

enum { WITH_FRAMES = 4, INNER_FRAMES = 3, OUTER_FRAMES = 1 };

static const struct thread_group *group_of(const struct process *process,
                                           const struct cuda_wait *wait)
{
    vec_each (group, &process->snapshot.threads)
        if (group->thread == wait->thread)
            return group;
    return NULL;
}

static struct frames own_frames(struct context *it, const struct frames *all)
{
    struct frames frames = {0};
    vec_each (frame, all)
        vec_add(it->arena, &frames, *frame);
    cuda_mark_runtime_frames(&frames);
    return frames;
}

/* Threads with equal stacks are one group, in which only the first is known by its wait. */
static bool is_counted_in_group(const struct process *process, const struct cuda_wait *wait)
{
    vec_each (other, &process->cuda.waits) {
        const struct thread_group *group = group_of(process, other);
        if (!wait->thread && group && group->count > 1 && text_equal(other->call, wait->call))
            return true;
    }
    return false;
}

static const char *who_words(struct context *it, const struct thread_group *group)
{
    if (!group)
        return it->process->cuda.waits.count == 1 ? "The host was" : "A thread was";
    if (group->count > 1)
        return arena_printf(it->arena, "%d threads were", group->count);
    return group->thread == it->process->pid
               ? "The main thread was"
               : arena_printf(it->arena, "Thread %d was", group->thread);
}

static void describe(struct context *it, const struct cuda_wait *wait, size_t shown)
{
    const struct process *process = it->process;
    const struct thread_group *group = group_of(process, wait);
    int64_t waited = wait->since_ns ? process->end_ns - wait->since_ns : 0;
    bool alone = process->cuda.waits.count == 1;
    struct frames frames = own_frames(it, group   ? &group->backtrace
                                          : alone ? &process->backtrace
                                                  : &(struct frames){0});
    const struct frame *caller = shown < WITH_FRAMES ? NULL : frames_suspect(&frames);
    add_evidence(it, "%s %s %s%s%s%s%s.", who_words(it, group),
                 wait->polling ? "polling with" : "inside", brief(it, wait->call),
                 caller ? ", from " : "",
                 caller ? brief_symbol(it, frame_words(it->arena, caller)) : "",
                 waited > 0 ? ", and had been for " : "",
                 waited > 0 ? text_duration(it->arena, waited) : "");
    if (alone)
        frames_describe(it, &frames);
    else if (shown < WITH_FRAMES)
        frames_describe_some(it, &frames, INNER_FRAMES, OUTER_FRAMES);
}

static const char *remedy_of(const struct cuda_wait *wait)
{
    static const char *const memory[] = {"cuMemFree", "cuMemAlloc", "cuMemHost", NULL};
    static const char *const loading[] = {"cuModule", "cuLibrary", "cuKernelGet", "cuFuncLoad",
                                          NULL};
    if (text_starts_any(wait->call, memory) && !text_ends(wait->call, "Async"))
        return "make that call before the launch, or use cudaMallocAsync and cudaFreeAsync";
    return text_starts_any(wait->call, loading)
               ? "load all kernels at the start: export CUDA_MODULE_LOADING=EAGER"
               : NULL;
}

static void advise(struct context *it)
{
    vec_each (wait, &it->process->cuda.waits)
        if (remedy_of(wait)) {
            add_evidence(it,
                         "%s waits for the kernels in flight. If one of them is waiting for what "
                         "that thread "
                         "does next, this is a deadlock.",
                         brief(it, wait->call));
            add_fix(it, "if so, %s", remedy_of(wait));
            return;
        }
}

void waits_describe_all(struct context *it)
{
    const struct cuda_wait *longest = it->cuda->wait;
    size_t shown = 0;
    if (!longest) {
        struct frames frames = own_frames(it, &it->process->backtrace);
        add_evidence(it, "The host was inside the driver.");
        frames_describe(it, &frames);
        return;
    }
    if (!is_counted_in_group(it->process, longest))
        describe(it, longest, shown++);
    vec_each (wait, &it->process->cuda.waits)
        if (wait != longest && !is_counted_in_group(it->process, wait))
            describe(it, wait, shown++);
    advise(it);
}
