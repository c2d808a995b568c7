/* cudiag-probe LIBCUDA TASK NVML [ORDINAL...]: opens the driver, and does one task with it. TASK is
 * an enum probe_task_kind, and NVML an enum probe_nvml_use.
 *
 * It reports facts; src/gpu/ says what they mean. */
#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "full/checks.h"
#include "full/copies.h"
#include "grid.h"
#include "holders.h"
#include "wire.h"

enum { LIBCUDA = 1, TASK, NVML_USE, ORDINALS };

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

static void tell_holders(struct nvml *nvml, const struct device *device)
{
    struct nvml_gpu gpu = nvml_find(nvml, device);
    struct holders holders;
    holders_read(&gpu, &holders);
    holders_send(&gpu, device->ordinal, &holders);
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
    if (!grid_identify(driver, ordinal, &device))
        return;
    if (use == PROBE_NVML_ALWAYS)
        tell_holders(nvml, &device);
    if (device_admits_one_process(&device) && getenv(PROBE_SPARE_VARIABLE))
        send_number(PROBE_RECORD_SPARED, ordinal, PROBE_SPARED_EXCLUSIVE);
    else if (may_be_held(grid_probe(driver, &device, NULL, NULL)) && use == PROBE_NVML_IF_REFUSED)
        tell_holders(nvml, &device);
}

static int number_of(const char *word)
{
    return (int)strtol(word, NULL, 10);
}

static void run_task(struct driver *driver, int visible, int argc, char **argv)
{
    struct nvml nvml = {0};
    enum probe_nvml_use use = number_of(argv[NVML_USE]);
    int ordinals[PROBE_DEVICE_LIMIT] = {0}, count = 0;
    for (; ORDINALS + count < argc && count < PROBE_DEVICE_LIMIT; count++)
        ordinals[count] = number_of(argv[ORDINALS + count]);
    switch (number_of(argv[TASK])) {
    case PROBE_TASK_GRIDS:
        for (int i = ordinals[0]; i < visible; i++)
            probe_device(driver, &nvml, use, i);
        break;
    case PROBE_TASK_CHECKS:
        checks_run(driver, use == PROBE_NVML_NEVER ? NULL : &nvml, ordinals[0]);
        break;
    case PROBE_TASK_COPIES:
        copies_run(driver, &nvml, ordinals, count);
        break;
    default:
        break;
    }
}

int main(int argc, char **argv)
{
    /* The driver starts nvidia-modprobe, which has no use for the records. */
    if (argc < ORDINALS || fcntl(PROBE_WIRE_FD, F_SETFD, FD_CLOEXEC) != 0) {
        fputs("cudiag-probe is a part of cudiag: run cudiag --probe\n", stderr);
        return EXIT_FAILURE;
    }
    struct driver driver;
    int visible = load_driver(&driver, argv[LIBCUDA]) ? start_driver(&driver) : 0;
    if (visible > 0)
        run_task(&driver, visible, argc, argv);
    send_text(PROBE_RECORD_END, NO_DEVICE, "");
    /* Exit handlers, the driver's or a preloaded profiler's, add only time. */
    _exit(EXIT_SUCCESS);
}
