/* Each GPU has a process of its own, so that one that hangs holds up no other. One more process
 * then copies among those that are sound: a GPU with bad memory would spoil its peers' copies. */
#include "gpu/probe_full.h"

#include <math.h>

#include "base/text.h"
#include "gpu/health/health.h"

static struct gpu_readings *blank_readings(struct arena *arena, size_t count)
{
    struct gpu_readings *all = arena_alloc(arena, count * sizeof *all);
    for (size_t i = 0; i < count; i++)
        for (int which = 0; which < READING_KINDS; which++)
            all[i].at[which] = NAN;
    return all;
}

static struct probe_task checks_task(const struct probe_reader *reader, struct probe_device *device)
{
    struct probe_task task = probe_task(reader, PROBE_TASK_CHECKS, device->ordinal);
    task.reader.device = task.reader.only_device = device;
    return task;
}

/* Without NVML, nothing would show a job that starts meanwhile. */
static void note_lost_nvml(const struct probe_task *task)
{
    const struct probe_reader *reader = &task->reader;
    struct probe_device *device = reader->device;
    if (!probe_task_ended_in_nvml(task) || !device || device->fault.cause ||
        isnan(device->relative_error))
        return;
    device->fault = (struct probe_fault){.cause = PROBE_NOT_REACHED, .step = reader->step->name};
    device->reason = arena_printf(reader->arena, "the checks were broken off (NVML: %s)",
                                  reader->probe->nvml_error);
}

/* A GPU whose turn NVML has spoilt gets the plain probe: it may be what NVML waited for. */
static void check_each(const struct probe_reader *reader, const struct probe_request *request)
{
    const struct probe_devices *devices = &reader->probe->devices;
    struct VEC(struct probe_task) tasks = {0}, again = {0};
    vec_each (device, devices)
        vec_add(reader->arena, &tasks, checks_task(reader, device));
    probe_tasks_run(request, tasks.at, tasks.count);
    vec_each (task, &tasks) {
        if (probe_task_ended_in_nvml(task) && !task->reader.only_device->fault.cause)
            vec_add(reader->arena, &again, checks_task(reader, task->reader.only_device));
        note_lost_nvml(task);
    }
    probe_tasks_run(request, again.at, again.count);
}

static bool is_sound(const struct probe_device *device)
{
    return !device->fault.cause && !isnan(device->relative_error);
}

static void note_unfinished(struct probe_device *device, const struct gpu_readings *readings)
{
    if (!is_sound(device) || readings->at[READING_COPIES_ARE_DONE] > 0)
        return;
    device->fault.cause = PROBE_NOT_REACHED;
    device->reason = "the probe ended before this GPU's copies were checked";
}

/* A wrong copy is kept: the next may be right. */
static void forget_right_copies(struct probe_device *device)
{
    size_t kept = 0;
    vec_each (peer, &device->peers)
        if (peer->wrong_words)
            device->peers.at[kept++] = *peer;
    device->peers.count = kept;
}

static struct probe_task copies_task(const struct probe_reader *reader)
{
    struct probe_task task = {.kind = PROBE_TASK_COPIES, .reader = *reader};
    vec_each (device, &reader->probe->devices)
        if (is_sound(device) && !(reader->readings[device->ordinal].at[READING_HOST_WRONG] > 0)) {
            vec_add(reader->arena, &task.ordinals, device->ordinal);
            forget_right_copies(device);
        }
    return task;
}

static void clear_fault(struct probe_device *device)
{
    device->fault = (struct probe_fault){0};
    device->reason = NULL;
}

static void charge_target(struct peer_copy copy)
{
    copy.target->fault = copy.source->fault;
    copy.target->reason = copy.source->reason;
}

/* A failed copy is charged to its source, and the rest start again without that. If its target is
 * in the next failure too, the fault is the target's. With no third GPU to tell, it is both ends'.
 * Returns the copy whose source is now only suspected. */
static struct peer_copy charge_copy(const struct probe_task *task, struct peer_copy earlier)
{
    struct peer_copy copy = task->reader.failed_copy;
    if (!earlier.source || (earlier.target != copy.source && earlier.target != copy.target)) {
        if (task->ordinals.count == 2)
            charge_target(copy);
        return copy;
    }
    if (earlier.target == copy.target) {
        charge_target(copy);
        clear_fault(copy.source);
    }
    clear_fault(earlier.source);
    return (struct peer_copy){0};
}

/* A target that died of a copy fails before the next one is tried. NVML's loss of it becomes its
 * fault only with the checks of the copies. */
static bool has_died(const struct probe_reader *reader, const struct probe_device *target)
{
    enum probe_cause cause = target->fault.cause;
    return cause >= PROBE_BAD_LIBRARY ||
           (cause && reader->readings[target->ordinal].at[READING_IS_LOST] > 0);
}

/* If one GPU brings the process down, the others start again without it. */
static void copy_among_sound(const struct probe_reader *reader, const struct probe_request *request)
{
    size_t before = SIZE_MAX;
    struct peer_copy suspected = {0};
    for (int hangs = 0; hangs < PROBE_HANG_LIMIT;) {
        struct probe_task task = copies_task(reader);
        if (!task.ordinals.count || task.ordinals.count == before)
            return;
        probe_tasks_run(request, &task, 1);
        note_lost_nvml(&task);
        before = SIZE_MAX;
        if (task.reader.failed_copy.target) {
            suspected = charge_copy(&task, suspected);
        } else if (suspected.source && has_died(reader, suspected.target)) {
            clear_fault(suspected.source);
            suspected = (struct peer_copy){0};
        } else if (task.reader.complete || !task.reader.device) {
            return;
        } else {
            before = task.ordinals.count;
        }
        hangs += task.hung;
    }
}

void probe_full_run(const struct probe_reader *reader, const struct probe_request *request)
{
    struct probe *probe = reader->probe;
    struct probe_task count = probe_task(reader, PROBE_TASK_COUNT, 0);
    probe_tasks_run(request, &count, 1);
    if (probe->fault.cause || !probe->devices.count)
        return;
    struct probe_reader full = *reader;
    full.readings = blank_readings(reader->arena, probe->devices.count);
    check_each(&full, request);
    health_check_gpus(reader->arena, probe, full.readings);
    copy_among_sound(&full, request);
    vec_each (device, &probe->devices)
        note_unfinished(device, &full.readings[device->ordinal]);
    health_check_copies(reader->arena, probe, full.readings);
}
