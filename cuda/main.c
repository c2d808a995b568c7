/* cudiag-probe LIBCUDA NVML FIRST: opens the driver and runs the energy-grid kernel on each GPU
 * from ordinal FIRST on. NVML is an enum probe_nvml_use.
 *
 * It reports facts; src/gpu/ says what they mean. */
#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "holders.h"
#include "job.h"
#include "wire.h"

enum { MODE_EXCLUSIVE_THREAD = 1, MODE_EXCLUSIVE_PROCESS = 3 };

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

static bool load_driver(struct driver *driver, const char *libcuda)
{
    begin_step(NO_DEVICE, "dlopen");
    if (!driver_open(driver, libcuda)) {
        send_text(PROBE_RECORD_UNLOADABLE, NO_DEVICE, dlerror());
        return false;
    }
    struct link_map *map = NULL;
    char path[PATH_MAX];
    if (dlinfo(driver->library, RTLD_DI_LINKMAP, &map) == 0 && realpath(map->l_name, path))
        libcuda = path;
    send_text(PROBE_RECORD_LIBRARY, NO_DEVICE, libcuda);
    return true;
}

/* Returns the number of visible GPUs. */
static int start_driver(struct driver *driver)
{
    int version = 0;
    int count = 0;
    begin_step(NO_DEVICE, "cuInit");
    if (DRIVER_CALL(driver, cuDriverGetVersion, &version))
        send_number(PROBE_RECORD_VERSION, NO_DEVICE, version);
    if (!DRIVER_CALL(driver, cuInit, 0) || !DRIVER_CALL(driver, cuDeviceGetCount, &count)) {
        send_failure(driver, NO_DEVICE);
        return 0;
    }
    send_number(PROBE_RECORD_COUNT, NO_DEVICE, count);
    return count;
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
static bool compute_grid(struct driver *driver, int ordinal, const struct device *device)
{
    struct kernel kernel = {0};
    struct job job;
    double rate = 0;
    begin_step(ordinal, "compile");
    if (!kernel_compile(driver, energy_grid_ptx, "energy_grid", GRID_TILE, &kernel))
        return false;
    begin_step(ordinal, "upload");
    unsigned blocks = device->multiprocessors * kernel.resident_blocks;
    if (!job_upload(driver, &job, blocks * GRID_TILE))
        return false;
    begin_step(ordinal, "kernel");
    return job_run(driver, &job, &kernel, &rate) && check_grid(driver, ordinal, &job, rate);
}

static bool admits_one_process(const struct device *device)
{
    return device->compute_mode == MODE_EXCLUSIVE_THREAD ||
           device->compute_mode == MODE_EXCLUSIVE_PROCESS;
}

static void tell_holders(struct nvml *nvml, const struct device *device)
{
    struct nvml_gpu gpu = nvml_find(nvml, device);
    struct holders holders;
    holders_read(&gpu, &holders);
    holders_send(&gpu, device->ordinal, &holders);
}

/* Returns the CUresult of the call that failed, or 0. */
static int use_device(struct driver *driver, const struct device *device)
{
    int ordinal = device->ordinal;
    void *context = NULL;
    begin_step(ordinal, "context");
    bool has_context = DRIVER_CALL(driver, cuCtxCreate, &context, 0, device->handle);
    if (!has_context || !compute_grid(driver, ordinal, device))
        send_failure(driver, ordinal);
    int result = driver->result;
    if (!has_context)
        return result;
    begin_step(ordinal, "release");
    if (!DRIVER_CALL(driver, cuCtxDestroy, context))
        send_failure(driver, ordinal);
    return result;
}

static bool may_be_held(int result)
{
    return result == DRIVER_OUT_OF_MEMORY || result == DRIVER_DEVICE_UNAVAILABLE ||
           result == DRIVER_INVALID_DEVICE;
}

/* NVML is asked while the probe has no context, and so is not among the holders. */
static void probe_device(struct driver *driver, struct nvml *nvml, enum probe_nvml_use use,
                         int ordinal)
{
    struct device device;
    begin_step(ordinal, "identify");
    if (!device_identify(driver, ordinal, &device)) {
        send_failure(driver, ordinal);
        return;
    }
    send_identity(ordinal, &device);
    if (use == PROBE_NVML_ALWAYS)
        tell_holders(nvml, &device);
    if (admits_one_process(&device) && getenv(PROBE_SPARE_VARIABLE))
        send_text(PROBE_RECORD_SPARED, ordinal, "");
    else if (may_be_held(use_device(driver, &device)) && use == PROBE_NVML_IF_REFUSED)
        tell_holders(nvml, &device);
}

int main(int argc, char **argv)
{
    /* The driver starts nvidia-modprobe, which has no use for the records. */
    if (argc != 4 || fcntl(PROBE_WIRE_FD, F_SETFD, FD_CLOEXEC) != 0) {
        fputs("cudiag-probe is a part of cudiag: run cudiag --probe\n", stderr);
        return EXIT_FAILURE;
    }
    struct driver driver;
    struct nvml nvml = {0};
    int count = load_driver(&driver, argv[1]) ? start_driver(&driver) : 0;
    for (int i = (int)strtol(argv[3], NULL, 10); i < count; i++)
        probe_device(&driver, &nvml, strtol(argv[2], NULL, 10), i);
    send_text(PROBE_RECORD_END, NO_DEVICE, "");
    /* Exit handlers, the driver's or a preloaded profiler's, add only time. */
    _exit(EXIT_SUCCESS);
}
