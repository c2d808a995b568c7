/* Finds the failing thread's stack, and measures it if the fault lay just past its end. */
#include <signal.h>
#include <sys/resource.h>

#include "base/text.h"
#include "crash/suspects.h"

/* Code may touch this much below its stack pointer, to probe or as a leaf function. */
enum { PROBE_REACH = 64 << 10, LONE_FRAME_REACH = 1 << 20 };

static const struct mapping *writable_at(const struct space *space, uint64_t address)
{
    return space_kind(space, address) >= MEMORY_DATA ? space_mapping(space, address) : NULL;
}

/* The outermost frames are surely within it. Without them, glibc keeps a thread's control block at
 * the top of its stack. */
static const struct mapping *find_stack(const struct scene *scene)
{
    const struct space *space = scene->space;
    const struct frame *const *outermost = vec_last(&scene->frames);
    const struct mapping *stack = outermost && scene->frames.count > 1
                                      ? writable_at(space, (*outermost)->stack_pointer)
                                      : NULL;
    if (stack)
        return stack;
    vec_each (mapping, &space->mappings)
        if (scene->thread == scene->process->pid
                ? text_equal(mapping->name, "[stack]")
                : mapping->start > scene->process->fault.address && mapping->permissions[1] == 'w')
            return mapping;
    return NULL;
}

static enum stack_owner owner_of(struct scene *scene, const struct mapping *stack)
{
    static const char *const workers[] = {"gomp_thread_start", "__kmp_launch_thread", NULL};
    uint64_t thread = instruction_thread_base(scene->registers);
    if (text_equal(stack->name, "[stack]"))
        return STACK_MAIN;
    if (scene->thread == scene->process->pid ||
        (thread && !extent_holds((struct extent){stack->start, stack->end}, thread)))
        return STACK_OTHER;
    /* A thread of the user's that opens a parallel region has the runtime further in. */
    vec_each_reversed (frame, &scene->frames)
        if (!(*frame)->in_runtime && (*frame)->object)
            return library_stem_is_openmp(library_stem(scene->scratch, (*frame)->object)) ||
                           scene_has_function(scene, workers)
                       ? STACK_OPENMP
                       : STACK_THREAD;
    return STACK_THREAD;
}

/* A frame's size is the distance to its caller's, unless frames between them were folded away. */
static void measure_frames(const struct scene *scene, struct overrun *overrun)
{
    const struct frames *frames = &scene->process->backtrace;
    for (size_t i = 0; i < scene->frames.count; i++) {
        const struct frame *frame = scene->frames.at[i];
        overrun->depth += 1 + (frame->omitted_after > 0 ? frame->omitted_after : 0);
        for (int within = 0; frame->repeats && within < frame->cycle; within++)
            overrun->depth += frame[-within].inlined ? 0 : frame->repeats - 1;
        if (i + 1 == scene->frames.count || frame->repeats || frame->omitted_after ||
            !frame->stack_pointer)
            continue;
        int64_t size = (int64_t)(scene->frames.at[i + 1]->stack_pointer - frame->stack_pointer);
        if (size > overrun->largest_frame) {
            overrun->largest_frame = size;
            overrun->largest_at = (int)(frame - frames->at);
        }
    }
}

static int64_t stack_limit(const struct process *process)
{
    struct rlimit limit;
    /* The program may have changed it since it started. */
    if (prlimit(process->pid, RLIMIT_STACK, NULL, &limit))
        return process->limits.stack;
    return limit.rlim_cur == RLIM_INFINITY ? -1 : (int64_t)limit.rlim_cur;
}

void overrun_examine(struct scene *scene)
{
    struct process *process = scene->process;
    const struct fault *fault = &process->fault;
    if (fault->signal != SIGSEGV || fault->sender != SENDER_KERNEL || fault->code == SI_KERNEL)
        return;
    const struct mapping *stack = find_stack(scene);
    uint64_t pointer = arch_sp(scene->registers);
    if (!stack || fault->address >= stack->start || fault->address + PROBE_REACH < pointer ||
        pointer > stack->start + PROBE_REACH)
        return;
    /* A stack pointer this far off has been overwritten, the more surely if no caller is found. */
    if (pointer < stack->start / 2 ||
        (scene->frames.count < 2 && pointer + LONE_FRAME_REACH < stack->start))
        return;
    struct overrun *overrun = &process->crash.overrun;
    *overrun = (struct overrun){
        .size = (int64_t)(stack->end - stack->start),
        .needed = (int64_t)(stack->end - (pointer < fault->address ? pointer : fault->address)),
        .limit = stack_limit(process),
        .owner = owner_of(scene, stack)};
    measure_frames(scene, overrun);
}
