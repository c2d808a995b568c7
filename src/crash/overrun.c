/* Finds the failing thread's stack, and measures it if the fault lay just past its end. */
#include "crash/overrun.h"

#include <signal.h>

#include "base/text.h"
#include "model/known_object.h"
#include "target/backtrace.h"

/* Code may touch this much below its stack pointer, to probe or as a leaf function. */
enum { PROBE_REACH = 64 << 10, LONE_FRAME_REACH = 1 << 20 };

static const struct mapping *writable_at(const struct memory *memory, uint64_t address)
{
    return memory_kind_at(memory, address) >= MEMORY_DATA ? memory_mapping(memory, address) : NULL;
}

/* The outermost frames are surely within it. Without them, glibc keeps a thread's control block at
 * the top of its stack. */
static const struct mapping *find_stack(const struct target *target)
{
    const struct memory *memory = target->memory;
    const struct frame *const *outermost = vec_last(&target->frames);
    const struct mapping *stack = outermost && target->frames.count > 1
                                      ? writable_at(memory, (*outermost)->stack_pointer)
                                      : NULL;
    if (stack)
        return stack;
    vec_each (mapping, &memory->mappings)
        if (target->thread == target->process->pid
                ? text_equal(mapping->name, "[stack]")
                : mapping->start > target->process->fault.address && mapping->permissions[1] == 'w')
            return mapping;
    return NULL;
}

static enum stack_owner owner_of(struct target *target, const struct mapping *stack)
{
    static const char *const workers[] = {"gomp_thread_start", "__kmp_launch_thread", NULL};
    uint64_t thread = arch_thread_pointer(target->registers);
    if (text_equal(stack->name, "[stack]"))
        return STACK_MAIN;
    if (target->thread == target->process->pid ||
        (thread && !extent_holds((struct extent){stack->start, stack->end}, thread)))
        return STACK_OTHER;
    /* In a team that overflows, each thread overwrites the outer frames of the next. */
    const struct frame *outermost = vec_last(&target->process->backtrace);
    if (outermost && !outermost->in_runtime && process_has_known(target->process, KNOWN_OPENMP))
        return STACK_OPENMP;
    /* A thread of the user's that opens a parallel region has the runtime further in. */
    vec_each_reversed (frame, &target->frames)
        if (!(*frame)->in_runtime && (*frame)->object)
            return known_object_is((*frame)->object, KNOWN_OPENMP) ||
                           target_has_function(target, workers)
                       ? STACK_OPENMP
                       : STACK_THREAD;
    return STACK_THREAD;
}

/* A frame's size is the distance to its caller's, unless frames between them were folded away. */
static void measure_frames(const struct target *target, struct overrun *overrun)
{
    const struct frames *frames = &target->process->backtrace;
    for (size_t i = 0; i < target->frames.count; i++) {
        const struct frame *frame = target->frames.at[i];
        overrun->depth += 1 + (frame->omitted_after > 0 ? frame->omitted_after : 0);
        for (int within = 0; frame->repeats && within < frame->cycle; within++)
            overrun->depth += frame[-within].inlined ? 0 : frame->repeats - 1;
        if (i + 1 == target->frames.count || frame->repeats || frame->omitted_after ||
            !frame->stack_pointer)
            continue;
        int64_t size = (int64_t)(target->frames.at[i + 1]->stack_pointer - frame->stack_pointer);
        if (size > overrun->largest_frame) {
            overrun->largest_frame = size;
            overrun->largest_at = (int)(frame - frames->at);
        }
    }
}

static void record(struct target *target, const struct mapping *stack, uint64_t lowest)
{
    struct overrun *overrun = &target->process->crash.overrun;
    *overrun = (struct overrun){.size = (int64_t)(stack->end - stack->start),
                                .needed = (int64_t)(stack->end - lowest),
                                .limit = target->process->limits.stack,
                                .owner = owner_of(target, stack)};
    measure_frames(target, overrun);
}

void overrun_examine(struct target *target)
{
    struct process *process = target->process;
    const struct fault *fault = &process->fault;
    if (fault->signal != SIGSEGV || fault->sender != SENDER_KERNEL || fault->code == SI_KERNEL)
        return;
    const struct mapping *stack = find_stack(target);
    uint64_t pointer = arch_sp(target->registers);
    if (!stack || fault->address >= stack->start || fault->address + PROBE_REACH < pointer ||
        pointer > stack->start + PROBE_REACH)
        return;
    /* A stack pointer this far off has been overwritten, the more surely if no caller is found. */
    bool callers_are_lost =
        frames_are_cut_short(&process->backtrace) && fault->memory == MEMORY_UNMAPPED;
    if (pointer < stack->start / 2 || (target->frames.count < 2 && !callers_are_lost &&
                                       pointer + LONE_FRAME_REACH < stack->start))
        return;
    record(target, stack, pointer < fault->address ? pointer : fault->address);
}

/* glibc keeps a thread's control block at the top of its stack. */
static const struct mapping *own_stack(const struct target *target,
                                       const struct target_thread *thread)
{
    return thread->has_registers && thread->id != target->process->pid
               ? writable_at(target->memory, arch_thread_pointer(&thread->registers))
               : NULL;
}

/* Its frames under any signal handler. */
static struct raw_stack interrupted_frames(struct target *target,
                                           const struct target_thread *thread)
{
    struct raw_stack raw = backtrace_unwind(target->memory, &thread->registers);
    size_t first = 0;
    for (size_t i = 0; i < raw.frames.count; i++)
        first = raw.frames.at[i].exact ? i : first;
    raw.frames.at += first;
    raw.frames.count -= first;
    return raw;
}

static bool lies_in(const struct mapping *stack, uint64_t address)
{
    return stack && extent_holds((struct extent){stack->start, stack->end}, address);
}

/* A coroutine's frames neither begin in the thread's stack nor end in another thread's. */
static bool has_left(struct target *target, const struct mapping *stack,
                     const struct raw_stack *raw)
{
    const struct target_threads *threads = target_threads(target);
    if (!raw->frames.count || !raw->frames.at->sp || raw->frames.at->sp >= stack->start)
        return false;
    vec_each (other, threads)
        if (lies_in(own_stack(target, other), raw->frames.at->sp))
            return true;
    return lies_in(stack, vec_last(&raw->frames)->sp);
}

static void record_leap(struct target *target, const struct target_thread *thread,
                        const struct raw_stack *raw, const struct mapping *stack)
{
    AUTO_SYMBOLIZER(symbolizer) = {.target = target};
    target->process->backtrace = backtrace_describe(&symbolizer, raw);
    target_select_thread(target, thread->id, &thread->registers);
    record(target, stack, raw->frames.at->sp);
    target->process->crash.overrun.leapt = true;
}

bool overrun_examine_others(struct target *target)
{
    const struct target_threads *threads = target_threads(target);
    vec_each (thread, threads) {
        const struct mapping *stack = own_stack(target, thread);
        if (!stack || arch_sp(&thread->registers) >= stack->start)
            continue;
        struct raw_stack raw = interrupted_frames(target, thread);
        if (has_left(target, stack, &raw)) {
            record_leap(target, thread, &raw, stack);
            return true;
        }
    }
    return false;
}
