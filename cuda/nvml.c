/* Opens NVML, and finds a CUDA device in it. NVML numbers the GPUs in its own order, and takes no
 * notice of CUDA_VISIBLE_DEVICES. */
#include "nvml.h"

#include <dlfcn.h>
#include <stdio.h>

#include "wire.h"

enum { GPU_IS_LOST = 15, RESET_REQUIRED = 16 };

static bool has_lost_gpu;

bool nvml_take_loss(void)
{
    bool was_lost = has_lost_gpu;
    has_lost_gpu = false;
    return was_lost;
}

bool nvml_begin(void)
{
    send_number(PROBE_RECORD_IN_NVML, NO_DEVICE, 1);
    return true;
}

bool nvml_end(int result)
{
    send_number(PROBE_RECORD_IN_NVML, NO_DEVICE, 0);
    has_lost_gpu |= result == GPU_IS_LOST || result == RESET_REQUIRED;
    return result == 0;
}

static struct nvml_list find_list(void *library, const char *kind)
{
    static const char *const versions[] = {"_v2", "", "_v3"};
    struct nvml_list list = {0};
    char name[64];
    for (size_t i = 0; i < sizeof versions / sizeof *versions && !list.read; i++) {
        snprintf(name, sizeof name, "nvmlDeviceGet%sRunningProcesses%s", kind, versions[i]);
        list.read = dlsym(library, name);
        list.entry_size = *versions[i] ? sizeof(struct nvml_process)
                                       : offsetof(struct nvml_process, gpu_instance);
    }
    return list;
}

static bool open_library(struct nvml *nvml)
{
    void *library = dlopen("libnvidia-ml.so.1", RTLD_NOW);
    if (!library) {
        send_text(PROBE_RECORD_NO_NVML, NO_DEVICE, dlerror());
        return false;
    }
#define NVML_LOOK_UP(name, ...) nvml->name = dlsym(library, "nvml" #name);
    NVML_ENTRY_POINTS(NVML_LOOK_UP)
#undef NVML_LOOK_UP
    static const char *const kinds[NVML_LISTS] = {"Compute", "Graphics", "MPSCompute"};
    for (int i = 0; i < NVML_LISTS; i++)
        nvml->lists[i] = find_list(library, kinds[i]);
    int result = nvml->Init_v2 ? nvml->Init_v2() : -1;
    char text[64];
    snprintf(text, sizeof text, "nvmlInit returned error %d", result);
    if (result)
        send_text(PROBE_RECORD_NO_NVML, NO_DEVICE, text);
    return !result;
}

/* The search goes through all GPUs, so the one that it finds lost may be another. */
static void *by_uuid(const struct nvml *nvml, const char *prefix, const struct device *device)
{
    char name[sizeof device->uuid + 8];
    void *handle = NULL;
    snprintf(name, sizeof name, "%s-%s", prefix, device->uuid);
    bool was_lost = has_lost_gpu;
    bool is_found = *device->uuid && NVML_CALL(nvml, DeviceGetHandleByUUID, name, &handle);
    has_lost_gpu = was_lost;
    return is_found ? handle : NULL;
}

static void *find_board(const struct nvml *nvml, const struct device *device)
{
    void *handle = NULL;
    if (*device->bus_id && NVML_CALL(nvml, DeviceGetHandleByPciBusId_v2, device->bus_id, &handle))
        return handle;
    return by_uuid(nvml, "GPU", device);
}

static bool is_partitioned(const struct nvml *nvml, void *board)
{
    unsigned current = 0, pending = 0;
    return NVML_CALL(nvml, DeviceGetMigMode, board, &current, &pending) && current;
}

struct nvml_gpu nvml_find(struct nvml *nvml, const struct device *device)
{
    struct nvml_gpu gpu = {.nvml = nvml};
    begin_step(device->ordinal, PROBE_NVML_STEP);
    if (!nvml->was_tried)
        nvml->works = open_library(nvml);
    nvml->was_tried = true;
    if (!nvml->works)
        return gpu;
    gpu.board = find_board(nvml, device);
    gpu.is_mig = gpu.board && is_partitioned(nvml, gpu.board);
    gpu.instance = gpu.board && !gpu.is_mig ? gpu.board : by_uuid(nvml, "MIG", device);
    gpu.is_mig |= gpu.instance && !gpu.board;
    return gpu;
}
