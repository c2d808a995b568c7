/* Identifies a GPU and works out its peak rates. */
#include "device.h"

#include <stdio.h>

enum { MODE_EXCLUSIVE_THREAD = 1, MODE_EXCLUSIVE_PROCESS = 3 };

static bool get(struct driver *driver, const struct device *device, enum driver_attribute attribute,
                int *value)
{
    return DRIVER_CALL(driver, cuDeviceGetAttribute, value, attribute, device->handle);
}

static void read_uuid(struct driver *driver, struct device *device)
{
    unsigned char bytes[16];
    char *end = device->uuid;
    if (!DRIVER_CALL(driver, cuDeviceGetUuid, bytes, device->handle))
        return;
    for (size_t i = 0; i < sizeof bytes; i++)
        end += sprintf(end, "%s%02x", i >= 4 && i <= 10 && i % 2 == 0 ? "-" : "", bytes[i]);
}

bool device_identify(struct driver *driver, int ordinal, struct device *device)
{
    *device = (struct device){.ordinal = ordinal};
    if (!DRIVER_CALL(driver, cuDeviceGet, &device->handle, ordinal))
        return false;
    /* The kernel can run without these. */
    read_uuid(driver, device);
    (void)DRIVER_CALL(driver, cuDeviceGetPCIBusId, device->bus_id, sizeof device->bus_id - 1,
                      device->handle);
    get(driver, device, DRIVER_CLOCK_KHZ, &device->clock_khz);
    get(driver, device, DRIVER_COMPUTE_MODE, &device->compute_mode);
    get(driver, device, DRIVER_MEMORY_KHZ, &device->memory_khz);
    get(driver, device, DRIVER_BUS_BITS, &device->bus_bits);
    get(driver, device, DRIVER_L2_BYTES, &device->l2_bytes);
    get(driver, device, DRIVER_INTEGRATED, &device->is_integrated);
    return DRIVER_CALL(driver, cuDeviceGetName, device->name, sizeof device->name - 1,
                       device->handle) &&
           get(driver, device, DRIVER_MAJOR, &device->major) &&
           get(driver, device, DRIVER_MINOR, &device->minor) &&
           get(driver, device, DRIVER_MULTIPROCESSORS, &device->multiprocessors);
}

bool device_admits_one_process(const struct device *device)
{
    return device->compute_mode == MODE_EXCLUSIVE_THREAD ||
           device->compute_mode == MODE_EXCLUSIVE_PROCESS;
}

/* For one multiprocessor. It has differed within a major version, so nothing is inferred for a
 * capability that is not listed. */
static int roots_per_clock(int major, int minor)
{
    static const struct {
        int major, minor, roots;
    } known[] = {{3, 5, 32}, {3, 7, 32}, {5, 0, 32}, {5, 2, 32}, {5, 3, 32},  {6, 0, 16},
                 {6, 1, 32}, {6, 2, 32}, {7, 0, 16}, {7, 2, 16}, {7, 5, 16},  {8, 0, 16},
                 {8, 6, 16}, {8, 7, 16}, {8, 9, 16}, {9, 0, 16}, {10, 0, 16}, {12, 0, 16}};
    for (size_t i = 0; i < sizeof known / sizeof *known; i++)
        if (known[i].major == major && known[i].minor == minor)
            return known[i].roots;
    return 0;
}

double device_peak(const struct device *device)
{
    return 1e3 * device->clock_khz * device->multiprocessors *
           roots_per_clock(device->major, device->minor);
}

/* For every kind of memory, the driver gives the clock at which the bus moves two words. */
double device_memory_peak(const struct device *device)
{
    return 2 * 1e3 * device->memory_khz * device->bus_bits / 8;
}
