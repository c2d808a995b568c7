/* A rank that waits in MPI spins, so neither its CPU time nor its innermost frames tell anything.
 * And a loop that mostly communicates is in the same call at every look. But while one call lasts,
 * its callers' variables stay as they are, and a loop has to count somewhere: on the stack, in a
 * register or in a global. The heap is left out, since the MPI's own polling changes it. */
#include "target/motion.h"

#include <sys/param.h>

#include "base/clock.h"
#include "base/hash.h"
#include "base/text.h"
#include "model/frame_owner.h"
#include "model/known_object.h"
#include "model/mpi_call.h"
#include "target/backtrace.h"
#include "target/python/counters.h"

enum { THREAD_LIMIT = 256, FRAME_PAGES = 64, GLOBAL_PAGES = 1024, LEAST_WORK_MS = 50 };

/* Of a range with more than so many pages, that many evenly spread, and the last. */
static uint64_t digest_range(struct memory *memory, uint64_t digest, struct extent range,
                             size_t pages)
{
    uint64_t size = range.end > range.start ? range.end - range.start : 0;
    uint64_t stride = MAX(MEMORY_PAGE, size / pages);
    for (uint64_t done = 0; done < size; done += stride) {
        uint64_t words[MEMORY_PAGE / sizeof(uint64_t)] = {0};
        uint64_t offset = size > stride && size - done <= stride ? size - MEMORY_PAGE : done;
        size_t got =
            memory_read(memory, range.start + offset, words, MIN(sizeof words, size - offset));
        for (size_t i = 0; i < howmany(got, sizeof *words); i++)
            digest = hash_number(digest, words[i]);
    }
    return digest;
}

static struct sampled_thread sample_thread(struct arena *arena, struct target *target,
                                           const struct target_thread *thread)
{
    struct memory *memory = target->memory;
    struct sampled_thread sampled = {
        thread->id, .script_digest = python_digest_counters(target, &thread->registers),
        thread->registers, thread->cpu_ns};
    struct raw_stack stack = backtrace_unwind_running(memory, &thread->registers);
    vec_each (frame, &stack.frames) {
        struct extent own = {frame->sp, frame == vec_last(&stack.frames) ? 0 : frame[1].sp};
        /* A loop that calls nothing is at another instruction each time. */
        vec_add(arena, &sampled.frames,
                {frame->exact ? 0 : frame->pc, frame->sp,
                 sampled.frames.count < UNWIND_DIGESTED_FRAMES
                     ? digest_range(memory, frame->registers_digest, own, FRAME_PAGES)
                     : 0});
    }
    return sampled;
}

/* Those of a runtime or of Python also change when some other thread wakes up. */
static const struct module *owner_of_globals(struct target *target, uint64_t pc)
{
    const struct module *module = target_module(target, pc);
    return module && !module->is_runtime &&
                   !known_object_is(module->object->path, KNOWN_C_RUNTIME | KNOWN_MPI |
                                                              KNOWN_MPI_PART | KNOWN_WITH_WORKERS |
                                                              KNOWN_PYTHON)
               ? module
               : NULL;
}

static const struct sampled_globals *globals_in(const struct sample *sample,
                                                const struct module *module)
{
    vec_each (globals, &sample->globals)
        if (module && globals->start == module->writable.start)
            return globals;
    return NULL;
}

static uint64_t digest_globals(struct target *target, const struct module *module)
{
    return digest_range(target->memory, 0, module->writable, GLOBAL_PAGES);
}

struct sample motion_sample(struct target *target)
{
    struct sample sample = {0};
    vec_each (thread, target_threads(target))
        if (thread->has_registers && sample.threads.count < THREAD_LIMIT)
            vec_add(target->arena, &sample.threads, sample_thread(target->arena, target, thread));
    vec_each (thread, &sample.threads)
        vec_each (frame, &thread->frames) {
            const struct module *module = owner_of_globals(target, frame->pc);
            if (module && !globals_in(&sample, module))
                vec_add(target->arena, &sample.globals,
                        {module->writable.start, digest_globals(target, module)});
        }
    return sample;
}

void motion_name_restarted_calls(struct target *target, const struct sample *earlier)
{
    vec_each (before, &earlier->threads)
        vec_each (thread, target_threads(target))
            if (thread->id == before->id && thread->has_registers)
                arch_name_restarted_call(&thread->registers, &before->registers);
}

/* The outermost frame of the MPI, or else of the runtime that it is blocked in; or NULL. */
static const struct frame *waiting_call(const struct target_thread *thread,
                                        const struct frames *frames)
{
    const struct frame *call = mpi_call_entry(frames);
    if (call ||
        (thread->activity == ACTIVITY_RUNNING && !arch_system_call_name(&thread->registers)))
        return call;
    vec_each (frame, frames) {
        if (frame_owner(frames, frame) > OWNER_SUPPORT)
            break;
        call = frame;
    }
    return call;
}

static bool callers_changed(const struct sampled_thread *before, const struct sampled_thread *now,
                            uint64_t call_sp)
{
    size_t earlier = before->frames.count;
    vec_each_reversed (frame, &now->frames) {
        if (frame->sp <= call_sp)
            break;
        const struct sampled_frame *same = earlier ? &before->frames.at[--earlier] : NULL;
        if (!same || same->pc != frame->pc || same->sp != frame->sp ||
            same->digest != frame->digest)
            return true;
    }
    return false;
}

/* That thread, such as a heartbeat, may be the one that writes them. */
static bool is_run_by_other_thread(struct target *target, const struct sample *sample, pid_t id,
                                   const struct module *module)
{
    vec_each (thread, &sample->threads)
        vec_each (frame, &thread->frames)
            if (thread->id != id && target_module(target, frame->pc) == module)
                return true;
    return false;
}

/* An MPI that is linked statically keeps its counters among the program's globals. */
static bool globals_changed(struct target *target, const struct sample *earlier,
                            const struct sampled_thread *now, const struct frame *call)
{
    const struct module *compared = NULL;
    vec_each (frame, &now->frames) {
        const struct module *module = owner_of_globals(target, frame->pc);
        const struct sampled_globals *before = globals_in(earlier, module);
        if (!before || module == compared ||
            (call &&
             (frame->sp <= call->stack_pointer || text_equal(call->object, module->object->path))))
            continue;
        compared = module;
        if (!is_run_by_other_thread(target, earlier, now->id, module) &&
            before->digest != digest_globals(target, module))
            return true;
    }
    return false;
}

/* A heartbeat or a logger that a look happens to find awake does none of the rank's work. */
static bool is_mostly_asleep(const struct target *target, const struct sampled_thread *before,
                             const struct target_thread *thread, const struct frames *frames)
{
    return thread->id != target->process->pid && thread->activity == ACTIVITY_RUNNING &&
           !mpi_call_entry(frames) && thread->cpu_ns - before->cpu_ns < LEAST_WORK_MS * NS_PER_MS;
}

enum motion motion_since(struct target *target, const struct sample *earlier,
                         const struct target_thread *thread, const struct frames *frames)
{
    vec_each (before, &earlier->threads) {
        if (before->id != thread->id || !before->frames.count || !frames->count)
            continue;
        struct sampled_thread now = sample_thread(target->scratch, target, thread);
        const struct frame *call = waiting_call(thread, frames);
        if (!now.frames.count || !vec_last(&now.frames)->sp ||
            is_mostly_asleep(target, before, thread, frames))
            break;
        return before->script_digest != now.script_digest ||
                       callers_changed(before, &now, call ? call->stack_pointer : 0) ||
                       globals_changed(target, earlier, &now, call)
                   ? MOTION_MOVED
                   : MOTION_STILL;
    }
    return MOTION_UNKNOWN;
}
