/* NVML keeps three lists of processes: those of CUDA, of graphics, and the clients of MPS. */
#include "holders.h"

#include <string.h>
#include <sys/param.h>

#include "wire.h"

/* A context takes more on a larger GPU. */
enum { IDLE_BYTES = 64 << 20, IDLE_PARTS = 400 };

static bool read_memory(const struct nvml_gpu *gpu, struct holders *holders)
{
    struct nvml_memory_v2 memory = {.version = sizeof memory | 2U << 24};
    struct nvml_memory old = {0};
    bool is_new = NVML_CALL(gpu->nvml, DeviceGetMemoryInfo_v2, gpu->instance, &memory);
    if (!is_new && !NVML_CALL(gpu->nvml, DeviceGetMemoryInfo, gpu->instance, &old))
        return false;
    holders->total = (int64_t)(is_new ? memory.total : old.total);
    holders->used = (int64_t)(is_new ? memory.used : old.used);
    return true;
}

static bool is_among(const struct nvml_process *processes, unsigned count, unsigned pid)
{
    for (unsigned i = 0; i < count; i++)
        if (processes[i].pid == pid)
            return true;
    return false;
}

/* A process can be in two lists. Within one, a sandbox may give all processes the same pid. */
static void add_list(const struct nvml_gpu *gpu, const struct nvml_list *list,
                     struct holders *holders)
{
    struct nvml_process entries[HOLDER_LIMIT];
    unsigned count = HOLDER_LIMIT, earlier = holders->count;
    if (!NVML_CALL(list, read, gpu->instance, &count, entries))
        return;
    for (unsigned i = 0; i < count && i < HOLDER_LIMIT && holders->count < HOLDER_LIMIT; i++) {
        struct nvml_process process = {0};
        memcpy(&process, (char *)entries + i * list->entry_size, list->entry_size);
        if (!is_among(holders->at, earlier, process.pid))
            holders->at[holders->count++] = process;
    }
}

void holders_read(const struct nvml_gpu *gpu, struct holders *holders)
{
    *holders = (struct holders){0};
    if (!gpu->instance)
        return;
    holders->has_memory = read_memory(gpu, holders);
    for (int i = 0; i < NVML_LISTS; i++)
        add_list(gpu, &gpu->nvml->lists[i], holders);
}

int64_t holders_idle_bytes(const struct holders *holders)
{
    return MAX(IDLE_BYTES, holders->total / IDLE_PARTS);
}

bool holders_show_use(const struct holders *holders)
{
    return holders->count || holders->used > holders_idle_bytes(holders);
}

void holders_send(const struct nvml_gpu *gpu, int ordinal, const struct holders *holders)
{
    unsigned minor = 0;
    if (!holders->has_memory)
        return;
    bool has_minor = gpu->board && NVML_CALL(gpu->nvml, DeviceGetMinorNumber, gpu->board, &minor);
    for (unsigned i = 0; i < holders->count; i++)
        send_record(PROBE_RECORD_HOLDER, ordinal, "",
                    &(struct probe_record){.holder = {.pid = (int32_t)holders->at[i].pid,
                                                      .bytes = (int64_t)holders->at[i].bytes}});
    send_record(PROBE_RECORD_MEMORY, ordinal, "",
                &(struct probe_record){.memory = {.total = holders->total,
                                                  .used = holders->used,
                                                  .minor = has_minor ? (int32_t)minor : -1}});
}
