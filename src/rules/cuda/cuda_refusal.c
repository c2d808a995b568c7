/* The runtime refuses some things by itself, and then no driver call fails. What shows is a driver
 * call that should have come, and did not. */
#include "base/text.h"
#include "rules/cuda/cuda_case.h"

enum { FIRST_EAGER_SET_DEVICE = 12000, FIRST_TO_LOG_REFUSALS = 13000 };

static bool is_vendors_own_start(const struct process *process, const struct call *call)
{
    vec_each (constructor, &process->constructors)
        if (constructor->finished && cuda_is_vendor_library(constructor->object) &&
            (uint64_t)call->time_ns - constructor->start_ns <= (uint64_t)constructor->duration_ns)
            return true;
    return false;
}

/* When the program last asked for the driver. NVIDIA's libraries also ask as they load, whether
 * anyone will use them or not. */
static int64_t last_request_ns(const struct process *process)
{
    vec_each_reversed (call, &process->calls)
        if (call->kind == CALL_DLOPEN && cuda_is_driver(call->text) &&
            !is_vendors_own_start(process, call))
            return call->time_ns;
    return 0;
}

static bool find_unfit_driver(struct cuda_case *it)
{
    const struct cuda_use *cuda = it->cuda;
    it->call.time_ns = last_request_ns(it->process);
    if (!cuda->libcuda)
        return cuda->opener && cuda_lacks_driver(it) &&
               cuda_settle(it, CAUSE_NO_DRIVER, !it->call.time_ns);
    if (cuda->launches)
        return it->probe->fault.cause == PROBE_WRONG_RESULT && cuda_settle(it, CAUSE_NODE, false);
    return cuda_driver_is_too_old(it) && cuda_settle(it, CAUSE_OLD_DRIVER, !it->call.time_ns);
}

static bool stopped_after_init(const struct cuda_use *cuda)
{
    return cuda->setups.count == 1 && !cuda->setups.at->result && !cuda->failures.count;
}

/* Since CUDA 12, a cudaSetDevice that succeeds makes a context. */
static bool refused_device(const struct cuda_use *cuda)
{
    return stopped_after_init(cuda) && text_equal(cuda->setups.at->through, "cudaSetDevice") &&
           cuda->runtime_version >= FIRST_EAGER_SET_DEVICE;
}

/* For a variable that it knows, the runtime asks the driver for the address. */
static bool refused_variable(const struct process *process)
{
    const struct cuda_call *start = process->cuda.setups.at;
    int64_t lookup_ns = process->cuda.first_variable_ns;
    if (start->result || !process->cuda.variable_call)
        return false;
    vec_each_reversed (constructor, &process->constructors)
        if (text_equal(constructor->object, start->constructor_object) &&
            constructor->start_ns <= start->time_ns)
            return !lookup_ns || lookup_ns - constructor->start_ns > constructor->duration_ns;
    return false;
}

bool cuda_find_refusal(struct cuda_case *it)
{
    const struct cuda_use *cuda = it->cuda;
    if (find_unfit_driver(it) || !cuda->setups.count)
        return it->cause != CAUSE_NONE;
    it->call.time_ns = cuda->setups.at->time_ns;
    if (refused_variable(it->process))
        return cuda_settle(it, CAUSE_BEFORE_MAIN, false);
    return (refused_device(cuda) || (cuda->counted && !cuda->gpu_count)) &&
           cuda_settle(it, CAUSE_NO_DEVICE, false);
}

/* PyTorch notices a fork by itself. A static runtime's cudaSetDevice cannot be watched. */
bool cuda_find_suspicion(struct cuda_case *it)
{
    const struct cuda_use *cuda = it->cuda;
    if (it->process->outcome.ending != ENDING_EXIT || !outcome_failed(&it->process->outcome))
        return false;
    if (cuda->inherited.name && !cuda->watched && process_has_object(it->process, "libtorch_cuda"))
        return cuda_settle(it, CAUSE_AFTER_FORK, true);
    return stopped_after_init(cuda) && cuda->runtime_version >= FIRST_EAGER_SET_DEVICE &&
           cuda->runtime_version < FIRST_TO_LOG_REFUSALS &&
           !process_has_object(it->process, "libcudart") && cuda_settle(it, CAUSE_NO_DEVICE, true);
}
