/* Programs get over CUDA errors all the time, most often by turning to the CPU. */
#include "rules/cuda/ending.h"

#include <signal.h>

#include "base/clock.h"
#include "base/text.h"
#include "model/known_object.h"

#include "rules/blame.h"

/* A program that goes on for so long, or loads so much more, has got over an error. */
enum { GRACE_S = 20, GRACE_OBJECTS = 12 };
enum { AT_ONCE_S = 3 };

/* An abort is how an assertion or an exception ends a program. Other signals have their
 * own cause. */
static bool gave_up(const struct process *process)
{
    if (process->outcome.ending == ENDING_TIMEOUT)
        return false;
    return !process->fault.signal || (process->fault.signal == SIGABRT && fault_is_own(process));
}

/* The host would have used this memory, and does so all the same if the error goes unchecked. */
static bool crashed_for_want_of_memory(const struct cuda_failure *failure)
{
    static const char *const allocators[] = {
        "cudaMallocManaged",   "cudaMallocHost", "cudaHostAlloc",  "cuMemAllocManaged",
        "cuLibraryGetManaged", "cuMemAllocHost", "cuMemHostAlloc", NULL};
    const struct process *process = failure->process;
    return process->fault.signal == SIGSEGV &&
           process->end_ns - failure->call.time_ns < AT_ONCE_S * NS_PER_S &&
           (text_starts_any(failure->call.through, allocators) ||
            text_starts_any(failure->call.name, allocators));
}

static bool went_on(const struct cuda_failure *failure)
{
    const struct process *process = failure->process;
    if (failure->basis != BASIS_SEEN || !failure->call.time_ns || failure->cause >= CAUSE_NO_IMAGE)
        return failure->cause == CAUSE_OTHER &&
               process->end_ns - failure->call.time_ns > GRACE_S * NS_PER_S;
    vec_each (call, &process->calls)
        if (call->time_ns > failure->call.time_ns &&
            process->objects.count > (size_t)call->objects_before + GRACE_OBJECTS)
            return true;
    return process->end_ns - failure->call.time_ns > GRACE_S * NS_PER_S;
}

/* A library or a program that could not be loaded later on is the nearer cause. */
static bool met_later_obstacle(const struct cuda_failure *failure)
{
    const struct obstacle *obstacle =
        blame_obstacle(failure->process, failure->basis == BASIS_PREDICTED);
    if (!obstacle || obstacle->occasion != OCCASION_DLOPEN)
        return obstacle && (obstacle->occasion != OCCASION_DLSYM || !failure->call.name);
    if (known_object_is(obstacle->attempt.caller, KNOWN_CUDA_DRIVER) ||
        known_object_is(obstacle->attempt.request, KNOWN_CUDA_DRIVER))
        return false;
    vec_each_reversed (call, &failure->process->calls)
        if (call->kind == CALL_DLOPEN && text_equal(call->text, obstacle->attempt.request))
            return call->time_ns > failure->call.time_ns && failure->cause != CAUSE_KERNEL_HANG;
    return false;
}

bool cuda_failure_is_decisive(const struct cuda_failure *failure)
{
    if (failure->doubtful || !failure->cause)
        return false;
    if (failure->obstacle || failure->basis == BASIS_PROBE)
        return true;
    if (met_later_obstacle(failure))
        return false;
    bool stalled = failure->cause == CAUSE_KERNEL_HANG ||
                   (failure->cause == CAUSE_NODE && !failure->call.name);
    return failure->basis == BASIS_PREDICTED || stalled || crashed_for_want_of_memory(failure) ||
           (gave_up(failure->process) && !went_on(failure));
}
