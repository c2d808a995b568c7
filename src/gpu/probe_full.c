/* Each GPU has a process of its own, so that one that hangs holds up no other. One more process
 * then copies among those that are sound: a GPU with bad memory would spoil its peers' copies. */
#include "gpu/probe_full.h"

#include <math.h>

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

/* A GPU whose turn NVML has spoilt gets the plain probe, at least. */
static void check_each(const struct probe_reader *reader, const struct probe_request *request)
{
    const struct probe_devices *devices = &reader->probe->devices;
    struct VEC(struct probe_task) tasks = {0}, again = {0};
    vec_each (device, devices)
        vec_add(reader->arena, &tasks, checks_task(reader, device));
    probe_tasks_run(request, tasks.at, tasks.count);
    vec_each (task, &tasks)
        if (probe_task_ended_in_nvml(task))
            vec_add(reader->arena, &again, checks_task(reader, task->reader.only_device));
    probe_tasks_run(request, again.at, again.count);
}

static void note_unfinished(struct probe_device *device, const struct gpu_readings *readings)
{
    if (device->fault.cause || readings->at[READING_COPIES_ARE_DONE] > 0)
        return;
    device->fault.cause = PROBE_NOT_REACHED;
    device->reason = "the probe ended before this GPU's copies were checked";
}

/* It takes up the driver's steps again, which the report has already. */
static void copy_among_sound(const struct probe_reader *reader, const struct probe_request *request)
{
    struct probe_task task = {.kind = PROBE_TASK_COPIES, .reader = *reader};
    vec_each (device, &reader->probe->devices)
        if (!device->fault.cause && !isnan(device->relative_error))
            vec_add(reader->arena, &task.ordinals, device->ordinal);
    if (task.ordinals.count)
        probe_tasks_run(request, &task, 1);
    vec_each (ordinal, &task.ordinals)
        note_unfinished(&reader->probe->devices.at[*ordinal], &reader->readings[*ordinal]);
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
    health_check_copies(reader->arena, probe, full.readings);
}
