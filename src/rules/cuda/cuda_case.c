/* Finds the one trouble with CUDA that matters most to a process. */
#include "rules/cuda/cuda_case.h"

#include "base/text.h"
#include "rules/crash/fault.h"
#include "rules/load/blame.h"

/* A file with more fatbins than this is a framework, which keeps some for one kind of GPU. */
enum { HAND_BUILT_FATBINS = 64 };
enum { LAUNCHES_BEFORE_A_CHECK = 8 };

bool cuda_settle(struct cuda_case *it, enum cuda_cause cause, bool doubtful)
{
    it->cause = cause;
    it->doubtful = doubtful;
    return cause != CAUSE_NONE;
}

static bool is_driver_function(const char *name)
{
    return text_starts(name, "cu") && name[2] >= 'A' && name[2] <= 'Z';
}

bool cuda_lacks_driver(const struct cuda_case *it)
{
    return it->search->done ? !it->search->chosen.file.path
                            : it->probe->fault.cause == PROBE_NO_DRIVER;
}

static bool find_in_loader(struct cuda_case *it)
{
    const struct obstacle *obstacle = blame_obstacle(it->process, it->basis == BASIS_PREDICTED);
    const struct driver_file *driver = &it->search->chosen;
    if (!obstacle)
        return false;
    if (obstacle->kind == OBSTACLE_LIBRARY && text_starts(obstacle->name, "libcuda.so") &&
        !driver->file.path)
        cuda_settle(it, CAUSE_NO_DRIVER, false);
    else if (obstacle->kind == OBSTACLE_SYMBOL && is_driver_function(obstacle->name) &&
             it->cuda->libcuda && !obstacle_clue(obstacle, CLUE_OPENED_LOCAL) &&
             !obstacle_clue(obstacle, CLUE_NOT_LINKED))
        cuda_settle(it, driver->stub ? CAUSE_STUB : CAUSE_OLD_DRIVER, false);
    it->obstacle = it->cause ? obstacle : NULL;
    return it->cause != CAUSE_NONE;
}

static bool is_in_driver(const struct process *process)
{
    vec_each (frame, &process->backtrace)
        if (cuda_is_driver(frame->object))
            return true;
    return false;
}

static bool find_stall(struct cuda_case *it)
{
    const struct cuda_use *cuda = it->cuda;
    enum probe_cause probed = it->probe->fault.cause;
    bool timed_out = it->process->outcome.ending == ENDING_TIMEOUT;
    vec_each (wait, &cuda->waits)
        if (!it->wait || (wait->since_ns && wait->since_ns < it->wait->since_ns))
            it->wait = wait;
    if (!it->wait && !is_in_driver(it->process))
        return false;
    if (timed_out ? probed == PROBE_HANG : probed == PROBE_CRASH && fault_is_own(it->process))
        return cuda_settle(it, CAUSE_NODE, false);
    return timed_out && (cuda->kernels.count || (it->wait && it->wait->kernel)) &&
           cuda_settle(it, CAUSE_KERNEL_HANG, false);
}

static bool is_launch(const struct cuda_call *call)
{
    return text_starts(call->name, "cuLaunch");
}

/* A kernel that did not run stays missing from the results, whatever ran after it. */
static bool was_survived(const struct cuda_case *it, const struct cuda_call *call,
                         enum cuda_cause cause)
{
    if (call->during_exit && !it->process->fault.signal)
        return true;
    if (cause == CAUSE_KERNEL_FAULT || call->pid)
        return false;
    /* The runtime keeps a refused ordinal as its last error, which is read after a launch. */
    if (call->result == CUDA_INVALID_DEVICE && text_starts(call->name, "cuda"))
        return call->recovered || call->launches_after > LAUNCHES_BEFORE_A_CHECK;
    bool lost_kernel = is_launch(call) || cause == CAUSE_NO_IMAGE || cause == CAUSE_NEW_PTX;
    return call->recovered ||
           (call->launches_after && (!lost_kernel || cuda_is_vendor_library(call->caller)));
}

/* The first error with a cause of its own; else, if `vague_too`, the last of the others. */
static bool find_failure(struct cuda_case *it, bool vague_too)
{
    vec_each (call, &it->cuda->failures) {
        enum cuda_cause cause = cuda_cause_of(it, call);
        bool outweighs = !it->cause || it->cause == CAUSE_OTHER ||
                         (cause == CAUSE_KERNEL_FAULT && it->cause < CAUSE_NO_IMAGE);
        if (!outweighs || was_survived(it, call, cause) || (cause == CAUSE_OTHER && !vague_too))
            continue;
        it->call = *call;
        it->code = call->code.groups.count ? &call->code : NULL;
        cuda_settle(it, cause, false);
    }
    return it->cause != CAUSE_NONE;
}

static bool find_in_probe(struct cuda_case *it)
{
    const struct probe_fault *fault = &it->probe->fault;
    if (fault->cause == PROBE_NO_DRIVER)
        return cuda_settle(it, CAUSE_NO_DRIVER, true);
    if (fault->error) {
        it->call = (struct cuda_call){.name = fault->call, .result = fault->error};
        it->call_is_probes = true;
        enum cuda_cause cause = cuda_cause_of(it, &it->call);
        return cuda_settle(it, cause == CAUSE_OTHER ? CAUSE_NODE : cause, cause == CAUSE_NO_DEVICE);
    }
    if (fault->cause == PROBE_NO_DEVICE)
        return cuda_settle(it, CAUSE_NO_DEVICE, true);
    return it->probe->status == PROBE_FAILED && cuda_settle(it, CAUSE_NODE, false);
}

/* The first file with no code that fits; else the first in which some does not. */
static bool find_misfit(struct cuda_case *it)
{
    bool found = false;
    vec_each (code, &it->cuda->code) {
        struct code_fit fit = device_code_fit(code, &it->setting);
        bool total = fit.best > FIT_UNKNOWN;
        bool partial = fit.misfits && fit.fatbins <= HAND_BUILT_FATBINS &&
                       !cuda_is_vendor_library(code->object);
        if (!total && (!partial || found))
            continue;
        enum fit kind = total ? fit.best : fit.worst;
        it->code = code;
        found = cuda_settle(it, kind == FIT_NONE ? CAUSE_NO_IMAGE : CAUSE_NEW_PTX, !total);
        if (total)
            break;
    }
    return found;
}

/* For a program whose calls were not seen, what its files and the probe say would happen. */
static bool find_foreseen(struct cuda_case *it)
{
    bool predicted = it->basis == BASIS_PREDICTED;
    if (it->search->chosen.stub)
        return cuda_settle(it, CAUSE_STUB, false);
    if (cuda_lacks_driver(it))
        return cuda_settle(it, CAUSE_NO_DRIVER, predicted);
    if (cuda_driver_is_too_old(it))
        return cuda_settle(it, CAUSE_OLD_DRIVER, false);
    if (find_in_probe(it)) {
        it->doubtful &= predicted;
        return true;
    }
    if (it->cuda->address_sanitizer && !it->cuda->shadow_gap_open)
        return cuda_settle(it, CAUSE_ADDRESS_SPACE, predicted);
    return find_misfit(it);
}

/* cudiag lets go of a program with AddressSanitizer, so behind a script only the script is seen to
 * fail. */
static const struct process *process_in_question(const struct evidence *evidence,
                                                 const struct process *process)
{
    if (!process || process->cuda.used || !outcome_failed(&process->outcome))
        return process;
    vec_each_reversed (child, &evidence->processes)
        if (child->parent_pid == process->pid)
            return child->outcome.ending == ENDING_UNSEEN && child->cuda.address_sanitizer
                       ? child
                       : process;
    return process;
}

static enum basis basis_of(const struct evidence *evidence, const struct process *process)
{
    if (!process)
        return BASIS_PROBE;
    if (evidence->mode == MODE_NO_RUN)
        return BASIS_PREDICTED;
    /* The auditor can miss a driver that is loaded in an unusual way. */
    const struct cuda_use *cuda = &process->cuda;
    bool missed = cuda->opener && !cuda->libcuda && cuda->search.chosen.file.path &&
                  !cuda->search.chosen.flaw;
    return process->audited && !missed ? BASIS_SEEN : BASIS_INFERRED;
}

static bool find_cause(struct cuda_case *it)
{
    if (it->basis == BASIS_PROBE)
        return find_in_probe(it);
    if (!it->cuda->used || find_in_loader(it))
        return it->cuda->used;
    if (it->basis != BASIS_SEEN)
        return find_foreseen(it);
    return find_stall(it) || find_failure(it, false) || cuda_find_refusal(it) ||
           find_failure(it, true) || cuda_find_suspicion(it);
}

struct cuda_case cuda_case_of(const struct inquiry *inquiry)
{
    static const struct cuda_use no_use;
    const struct evidence *evidence = inquiry->evidence;
    const struct process *process = process_in_question(evidence, inquiry->process);
    struct cuda_case it = {.arena = inquiry->arena,
                           .evidence = evidence,
                           .process = process,
                           .cuda = process ? &process->cuda : &no_use,
                           .probe = &evidence->probe,
                           .node = &evidence->gpu_node,
                           .search = process ? &process->cuda.search : &evidence->gpu_node.search,
                           .setting = cuda_setting(process, &evidence->probe),
                           .basis = basis_of(evidence, process)};
    find_cause(&it);
    if ((it.cause == CAUSE_NO_IMAGE || it.cause == CAUSE_NEW_PTX) && !it.code) {
        struct cuda_case files = it;
        it.code = find_misfit(&files) ? files.code : NULL;
    }
    return it;
}
