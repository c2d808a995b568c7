/* Each step is announced, and so is the first call that fails. */
#include "grid.h"

#include <stdio.h>

#include "wire.h"

static void send_identity(int ordinal, const struct device *device)
{
    struct probe_record record = {.identity = {.major = device->major,
                                               .minor = device->minor,
                                               .multiprocessors = device->multiprocessors,
                                               .compute_mode = device->compute_mode,
                                               .peak = device_peak(device)}};
    snprintf(record.identity.bus_id, sizeof record.identity.bus_id, "%s", device->bus_id);
    send_record(PROBE_RECORD_DEVICE, ordinal, device->name, &record);
}

bool grid_identify(struct driver *driver, int ordinal, struct device *device)
{
    begin_step(ordinal, "identify");
    if (!device_identify(driver, ordinal, device)) {
        send_failure(driver, ordinal);
        return false;
    }
    send_identity(ordinal, device);
    return true;
}

static bool check_grid(struct driver *driver, int ordinal, const struct job *job,
                       double evals_per_second)
{
    struct accuracy accuracy;
    begin_step(ordinal, "check");
    if (!job_check(driver, job, &accuracy))
        return false;
    struct probe_record record = {.result = {.points = (int64_t)problem_points(&job->problem),
                                             .invalid_points = (int64_t)accuracy.invalid_points,
                                             .relative_error = accuracy.relative_error,
                                             .error_limit = PROBLEM_ERROR_LIMIT,
                                             .evals_per_second = evals_per_second}};
    send_record(PROBE_RECORD_RESULT, ordinal, "", &record);
    return true;
}

/* The grid fills every multiprocessor once: the least work that shows the GPU's rate, and about a
 * millisecond on a GPU of any size. */
static bool compute_grid(struct driver *driver, const struct device *device, struct grid *grid)
{
    begin_step(device->ordinal, "compile");
    if (!kernel_compile(driver, energy_grid_ptx, "energy_grid", GRID_TILE, &grid->kernel))
        return false;
    begin_step(device->ordinal, "upload");
    unsigned blocks = device->multiprocessors * grid->kernel.resident_blocks;
    if (!job_upload(driver, &grid->job, blocks * GRID_TILE))
        return false;
    begin_step(device->ordinal, "kernel");
    return job_run(driver, &grid->job, &grid->kernel, &grid->evals_per_second) &&
           check_grid(driver, device->ordinal, &grid->job, grid->evals_per_second);
}

int grid_probe(struct driver *driver, const struct device *device,
               bool (*then)(struct grid *grid, void *argument), void *argument)
{
    int ordinal = device->ordinal;
    struct grid grid = {0};
    void *context = NULL;
    begin_step(ordinal, "context");
    bool has_context = DRIVER_CALL(driver, cuCtxCreate, &context, 0, device->handle);
    if (!has_context || !compute_grid(driver, device, &grid) || (then && !then(&grid, argument)))
        send_failure(driver, ordinal);
    int result = driver->result;
    if (!has_context)
        return result;
    begin_step(ordinal, "release");
    if (!DRIVER_CALL(driver, cuCtxDestroy, context))
        send_failure(driver, ordinal);
    return result;
}
